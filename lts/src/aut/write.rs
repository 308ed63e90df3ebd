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
    let labels: Vec<Infix> = lts.labels().iter().map(|(_, name)| Infix::new(name)).collect();
    writeln!(out, "des ({},{},{})", lts.initial(), lts.edges().len(), lts.state_count())?;
    let blocks = blocks(lts);
    let mut ready = vec![Text::default(); blocks.len().min(BLOCKS_AT_ONCE)];
    if blocks.len() <= 2 {
        ready[0].format(lts, &labels, lts.states());
        return out.write_all(ready[0].lines());
    }
    let mut next = ready.clone();
    for batch in blocks.chunks(BLOCKS_AT_ONCE).chain([&[][..]]) {
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                next.iter_mut().for_each(|text| text.length = 0);
                (batch, &mut next)
                    .into_par_iter()
                    .for_each(|(states, text)| text.format(lts, &labels, states.clone()));
            });
            ready.iter().try_for_each(|text| out.write_all(text.lines()))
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

/// A label with the punctuation around it, padded to whole pieces.
struct Infix {
    pieces: Vec<Piece>,
    length: usize,
}

/// Text is copied in pieces of a fixed size, which needs no call; the next one overwrites the padding.
type Piece = [u8; 16];

impl Infix {
    fn new(name: &str) -> Self {
        let mut text = format!(",\"{}\",", written(name)).into_bytes();
        let length = text.len();
        text.resize(length.next_multiple_of(size_of::<Piece>()), 0);
        Infix { pieces: text.as_chunks().0.to_vec(), length }
    }
}

/// Lines, and room for more that is kept from block to block.
#[derive(Clone, Default)]
struct Text {
    bytes: Vec<u8>,
    length: usize,
}

impl Text {
    fn lines(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    fn format(&mut self, lts: &Lts, labels: &[Infix], states: Range<State>) {
        const PIECE: usize = size_of::<Piece>();
        let (mut bytes, mut at) = (std::mem::take(&mut self.bytes), 0);
        for state in states {
            let (digits, source_length) = decimal(state);
            let source = (digits << 8 | u128::from(b'(')).to_le_bytes();
            for edge in lts.outgoing(state) {
                let label = &labels[edge.label.index()];
                let room = at + label.length + 3 * PIECE;
                if bytes.len() < room {
                    bytes.resize(room + room / 4, 0);
                }
                let line = &mut bytes[at..room];
                let mut put = |at: usize, piece: Piece| line[at..][..PIECE].copy_from_slice(&piece);
                put(0, source);
                for (index, &piece) in label.pieces.iter().enumerate() {
                    put(1 + source_length + index * PIECE, piece);
                }
                let (target, (digits, length)) =
                    (1 + source_length + label.length, decimal(edge.target));
                put(target, digits.to_le_bytes());
                line[target + length..][..2].copy_from_slice(b")\n");
                at += target + length + 2;
            }
        }
        *self = Text { bytes, length: at };
    }
}

/// The digits of `number` from the lowest byte up, and how many they are. Eight are converted at once.
#[inline(always)]
fn decimal(number: u32) -> (u128, usize) {
    const EIGHT: u32 = 100_000_000;
    const ZEROS: u64 = u64::MAX / 255 * b'0' as u64;
    let eight_digits = |number: u32| {
        let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
        let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
        let pairs = hundreds | (fours - 100 * hundreds) << 16;
        let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
        tens | (pairs - 10 * tens) << 8
    };
    let leading = eight_digits(if number < EIGHT { number } else { number / EIGHT });
    let skipped = (leading | 1 << 56).trailing_zeros() as usize / 8;
    let (digits, length) = (u128::from((leading | ZEROS) >> (8 * skipped)), 8 - skipped);
    if number < EIGHT {
        return (digits, length);
    }
    (digits | u128::from(eight_digits(number % EIGHT) | ZEROS) << (8 * length), length + 8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_have_their_usual_digits() {
        crate::random::for_each_seed(20, |rng| {
            let round = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
            let any = (0..5000).map(|_| rng.u32(..) >> rng.u32(..32));
            for number in round.chain([u32::MAX]).chain(any) {
                let (digits, length) = super::decimal(number);
                assert_eq!(&digits.to_le_bytes()[..length], number.to_string().as_bytes());
            }
        });
    }
}
