//! Writing an `.aut` file: other threads format the next lines while this one writes the last.

use crate::file::{has_extension, written};
use crate::{Lts, State};
use rayon::prelude::*;
use reglue_base::{Result, write_whole};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

const BLOCK_LINES: usize = if cfg!(test) { 4 } else { 1 << 14 };
const BLOCKS_AT_ONCE: usize = 8;

/// Writes a file whole, packing it if its name ends in `.gz`.
pub fn save(lts: &Lts, path: &Path) -> Result<()> {
    write_whole(path, |out| {
        if has_extension(path, "gz") {
            let mut packed = flate2::write::GzEncoder::new(out, flate2::Compression::fast());
            write(lts, &mut packed)?;
            packed.finish().map(drop)
        } else {
            write(lts, out)
        }
    })
}

/// Writes text that reads back as the same system. A visible `i` is spelt `i()`.
pub fn write(lts: &Lts, out: &mut dyn Write) -> io::Result<()> {
    if lts.labels().iter().any(|(_, name)| name.contains('\n') || name.trim().is_empty()) {
        return Err(io::Error::other("a label is empty or has a line break"));
    }
    let labels: Vec<String> =
        lts.labels().iter().map(|(_, name)| format!(",\"{}\",", written(name))).collect();
    writeln!(out, "des ({},{},{})", lts.initial(), lts.edges().len(), lts.state_count())?;
    let blocks = blocks(lts);
    let mut ready = vec![Vec::new(); blocks.len().min(BLOCKS_AT_ONCE)];
    if blocks.len() <= 2 {
        format(lts, &labels, lts.states(), &mut ready[0]);
        return out.write_all(&ready[0]);
    }
    let mut next = ready.clone();
    for batch in blocks.chunks(BLOCKS_AT_ONCE).chain([&[][..]]) {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                next.iter_mut().for_each(Vec::clear);
                (batch, &mut next)
                    .into_par_iter()
                    .for_each(|(states, text)| format(lts, &labels, states.clone(), text));
            });
            ready.iter().try_for_each(|text| out.write_all(text))
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// Ranges of states with about [`BLOCK_LINES`] transitions each.
fn blocks(lts: &Lts) -> Vec<Range<State>> {
    let (mut blocks, mut start) = (Vec::new(), 0);
    for state in lts.states() {
        if lts.row(state).end - lts.row(start).start >= BLOCK_LINES {
            blocks.push(start..state + 1);
            start = state + 1;
        }
    }
    blocks.push(start..lts.states().end);
    blocks
}

fn format(lts: &Lts, labels: &[String], states: Range<State>, text: &mut Vec<u8>) {
    let (mut source_digits, mut target_digits) = (itoa::Buffer::new(), itoa::Buffer::new());
    for state in states {
        let source = source_digits.format(state).as_bytes();
        for edge in lts.outgoing(state) {
            text.push(b'(');
            text.extend_from_slice(source);
            text.extend_from_slice(labels[edge.label.index()].as_bytes());
            text.extend_from_slice(target_digits.format(edge.target).as_bytes());
            text.extend_from_slice(b")\n");
        }
    }
}
