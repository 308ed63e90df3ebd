//! Parsing a block of whole lines, with a fast path for lines as tools write them.

use super::line;
use crate::{Edge, Label, State};
use rustc_hash::FxHashMap;

/// Zeros after a block's text, so that a word can be loaded at any place in a line.
const PADDING: usize = 64;

/// Consecutive transitions of one source.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) source: State,
    /// The position of the first.
    pub(super) start: u32,
}

/// A fault, and the offset of its line in the block.
pub(super) type Fault = (usize, String);

/// One thread's buffers. Labels have the thread's own numbers, which last from block to block.
#[derive(Default)]
pub(super) struct Block {
    pub(super) text: Vec<u8>,
    pub(super) edges: Vec<Edge>,
    pub(super) runs: Vec<Run>,
    pub(super) lines: usize,
    /// The labels that this thread first met in this block, each with the offset of its line.
    pub(super) new_labels: Vec<(String, usize)>,
    labels: FxHashMap<Box<[u8]>, Label>,
    /// Labels under 16 bytes, keyed by those bytes and the closing quote.
    short_labels: FxHashMap<u128, Label>,
}

impl Block {
    pub(super) fn parse(&mut self, states: u32) -> Result<(), Fault> {
        self.edges.clear();
        self.runs.clear();
        let mut text = std::mem::take(&mut self.text);
        let end = text.len();
        text.resize(end + PADDING, 0);
        let outcome = self.parse_lines(&text, end, states);
        text.truncate(end);
        self.text = text;
        outcome
    }

    fn parse_lines(&mut self, text: &[u8], end: usize, states: u32) -> Result<(), Fault> {
        let (mut at, mut lines, mut last_source) = (0, 0, State::MAX);
        while at < end {
            lines += 1;
            let (source, edge) = match self.usual_line(text, at) {
                Some((source, edge, next)) if source.max(edge.target) < states => {
                    at = next;
                    (source, edge)
                }
                _ => match self.any_line(&text[..end], &mut at, states)? {
                    Some(transition) => transition,
                    None => continue,
                },
            };
            if source != last_source {
                self.runs.push(Run { source, start: self.edges.len() as u32 });
                last_source = source;
            }
            self.edges.push(edge);
        }
        self.lines = lines;
        Ok(())
    }

    /// A line with a known, quoted label and at most a blank after each comma, and where the next one starts.
    #[inline(always)]
    fn usual_line(&self, text: &[u8], at: usize) -> Option<(State, Edge, usize)> {
        let (source, at) = number(text, after(text, at, b"(")?)?;
        let at = after(text, at, b",\"").or_else(|| after(text, at, b", \""))?;
        let (label, at) = match short_label(u128::from_le_bytes(load(text, at)?)) {
            Some((key, length)) => (self.short_labels.get(&key)?, at + length),
            None => {
                let length = memchr::memchr2(b'"', b'\n', &text[at..])?;
                (self.labels.get(&text[at..at + length])?, at + length)
            }
        };
        let at = after(text, at, b"\", ").or_else(|| after(text, at, b"\","))?;
        let (target, at) = number(text, at)?;
        let at = after(text, at, b")\n").or_else(|| after(text, at, b")\r\n"))?;
        Some((source, Edge { label: *label, target }, at))
    }

    #[inline(never)]
    fn any_line(
        &mut self,
        text: &[u8],
        at: &mut usize,
        states: u32,
    ) -> Result<Option<(State, Edge)>, Fault> {
        let start = *at;
        *at = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
        let line = &text[start..*at];
        let found = line::transition(line, states).map_err(|cause| {
            let cut_off = !line.ends_with(b"\n") && !line.trim_ascii_end().ends_with(b")");
            (start, if cut_off { format!("the file is cut off: {cause}") } else { cause })
        })?;
        Ok(found.map(|(source, name, target)| {
            (source, Edge { label: self.label(name, start), target })
        }))
    }

    fn label(&mut self, name: &str, line_start: usize) -> Label {
        if let Some(&label) = self.labels.get(name.as_bytes()) {
            return label;
        }
        let label = Label(self.labels.len() as u32);
        self.labels.insert(name.as_bytes().into(), label);
        self.new_labels.push((name.to_owned(), line_start));
        if name.len() < 16 && !name.contains('"') {
            let mut key = [0; 16];
            key[..name.len()].copy_from_slice(name.as_bytes());
            key[name.len()] = b'"';
            self.short_labels.insert(u128::from_le_bytes(key), label);
        }
        label
    }
}

#[inline(always)]
fn load<const N: usize>(text: &[u8], at: usize) -> Option<[u8; N]> {
    text.get(at..at + N)?.try_into().ok()
}

#[inline(always)]
fn after<const N: usize>(text: &[u8], at: usize, expected: &[u8; N]) -> Option<usize> {
    (load(text, at)? == *expected).then_some(at + N)
}

/// The bytes of `word` up to and including its first quote, and how many precede the quote.
#[inline(always)]
fn short_label(word: u128) -> Option<(u128, usize)> {
    const ONES: u128 = u128::MAX / 255;
    let others = word ^ (ONES * b'"' as u128);
    let quotes = others.wrapping_sub(ONES) & !others & (ONES << 7);
    (quotes != 0).then(|| (word & (quotes ^ (quotes - 1)), quotes.trailing_zeros() as usize / 8))
}

/// A number of one to nine digits, the first eight of them converted at once.
#[inline(always)]
fn number(text: &[u8], at: usize) -> Option<(u32, usize)> {
    const ONES: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(load(text, at)?) ^ (ONES * b'0' as u64);
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES << 7);
    let length = others.trailing_zeros() as usize / 8;
    if length == 0 {
        return None;
    }
    let digits = digits << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    if length == 8
        && let Some(ninth @ b'0'..=b'9') = text.get(at + 8)
    {
        return Some((value * 10 + u32::from(ninth - b'0'), at + 9));
    }
    Some((value, at + length))
}
