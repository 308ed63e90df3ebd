//! Where each variable lies in the words of a packed state.

use super::loose::loose_bits;
use crate::program::Var;
use std::ops::Range;

/// A state of one word uses at most this many bits, which is what the key of a store holds.
pub(crate) const NARROW_BITS: u32 = 63;

/// The bits of one variable. They never cross from one word into the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) word: u32,
    pub(crate) shift: u32,
    /// From 0, for a constant, to 32.
    pub(crate) bits: u32,
    /// The value is this plus the bits.
    pub(crate) base: i32,
    /// Whether only the low eight bits of that sum count.
    pub(crate) wraps: bool,
    /// How many elements of its array lie in one word.
    pub(crate) per_word: u32,
}

impl Field {
    /// The greatest number that the bits can hold.
    #[inline]
    pub(crate) fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The bits for `value`, if it fits.
    pub(crate) fn encode(self, value: i32) -> Option<u64> {
        let raw = u64::from(value.wrapping_sub(self.base) as u32) & self.mask();
        (self.decode(raw) == value).then_some(raw)
    }

    /// The value of the bits `raw`.
    pub(crate) fn decode(self, raw: u64) -> i32 {
        let value = self.base.wrapping_add(raw as i32);
        if self.wraps { value & 0xff } else { value }
    }
}

/// One of the two parts of a state of several words, which a store numbers separately.
#[derive(Clone, Debug)]
pub(crate) struct Half {
    pub(crate) words: Range<usize>,
    /// Where its number lies in the state's key.
    pub(crate) shift: u32,
}

impl Half {
    /// The width of a number.
    pub(crate) const BITS: u32 = NARROW_BITS / 2;

    /// The bits of its number in a key.
    #[inline]
    pub(crate) fn mask(&self) -> u64 {
        ((1 << Self::BITS) - 1) << self.shift
    }
}

/// Consecutive variables of one width.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) first: usize,
    pub(super) bits: u32,
    pub(super) length: u32,
    /// Whether it is spread evenly over two words or more, even if one would hold it.
    pub(super) spread: bool,
}

impl Run {
    pub(super) fn size(&self) -> u64 {
        u64::from(self.bits) * u64::from(self.length)
    }

    fn per_word(&self) -> u32 {
        let most = u64::BITS / self.bits.max(1);
        if self.spread { self.length.div_ceil(self.length.div_ceil(most).max(2)) } else { most }
    }
}

/// The fields of all variables.
///
/// The elements of an array that is indexed by computed values differ only in their place. They
/// follow each other in one word or, if they are too many, fill words from bit 0, each word with
/// [`Field::per_word`] of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    fields: Vec<Field>,
    words: usize,
    loose: u64,
}

impl Layout {
    /// Places the runs in order, each with the next of `fields`. `sample` holds states that fit.
    pub(super) fn new(
        runs: &[Run],
        fields: impl Iterator<Item = Field>,
        sample: &[Vec<i32>],
    ) -> Self {
        let words = words_for(runs);
        // Words that are filled evenly compress best.
        let fill = (1..=u64::BITS).find(|&fill| place(runs, fill, |_, _| {}) <= words);
        let mut starts = Vec::with_capacity(runs.len());
        place(runs, fill.unwrap_or(u64::BITS), |word, shift| starts.push((word, shift)));
        let mut placed = vec![Field::default(); runs.iter().map(|run| run.length as usize).sum()];
        for ((run, field), (word, shift)) in runs.iter().zip(fields).zip(starts) {
            let field = Field { per_word: run.per_word(), ..field };
            for (index, place) in (0..run.length).zip(&mut placed[run.first..]) {
                *place = match run.bits {
                    0 => field,
                    bits => Field {
                        word: word + index / field.per_word,
                        shift: shift + index % field.per_word * bits,
                        ..field
                    },
                };
            }
        }
        let mut layout = Layout { fields: placed, words, loose: 0 };
        // Halves that are met together get neighbouring numbers, so a wide state's are the lowest bits.
        let narrow = sample.iter().filter(|_| words == 1).filter_map(|state| layout.pack(state));
        layout.loose = loose_bits(&narrow.flatten().collect::<Vec<u64>>());
        layout
    }

    /// How many words a state takes; at least one.
    #[inline]
    pub(crate) fn words(&self) -> usize {
        self.words
    }

    /// How many words a state takes in the CPU's batches.
    ///
    /// After a state of several words comes its key, in which the number of a half is 0 if it is not known.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.words + usize::from(self.words > 1)
    }

    /// The halves of a state of several words, or else none.
    pub(crate) fn halves(&self) -> impl Iterator<Item = Half> + use<> {
        let (middle, count) = (self.words / 2, if self.words > 1 { 2 } else { 0 });
        let halves = [(0..middle, Half::BITS), (middle..self.words, 0)];
        halves.into_iter().take(count).map(|(words, shift)| Half { words, shift })
    }

    /// The mask of the bits of a key in which many states differ from one that is otherwise the same.
    pub(crate) fn loose_bits(&self) -> u64 {
        self.loose
    }

    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn field(&self, variable: Var) -> Field {
        self.fields[variable.index()]
    }

    /// The [`Layout::stride`] words of `state`, if every value fits. Unused bits are 0.
    pub(crate) fn pack(&self, state: &[i32]) -> Option<Vec<u64>> {
        let mut words = vec![0; self.stride()];
        for (field, &value) in self.fields.iter().zip(state) {
            words[field.word as usize] |= field.encode(value)? << field.shift;
        }
        Some(words)
    }

    pub(crate) fn unpack(&self, words: &[u64]) -> Vec<i32> {
        (self.fields.iter())
            .map(|field| field.decode(words[field.word as usize] >> field.shift & field.mask()))
            .collect()
    }
}

pub(super) fn words_for(runs: &[Run]) -> usize {
    let bits: u64 = runs.iter().map(Run::size).sum();
    if bits <= NARROW_BITS.into() { 1 } else { place(runs, u64::BITS, |_, _| {}).max(2) }
}

/// Tells `start` the word and bit at which each run starts, and returns the number of words.
///
/// A word is filled beyond `fill` bits only by a single run.
fn place(runs: &[Run], fill: u32, mut start: impl FnMut(u32, u32)) -> usize {
    let (mut word, mut used) = (0, 0);
    for run in runs {
        let (per_word, size) = (run.per_word(), run.bits.saturating_mul(run.length));
        let spans_words = size > 0 && run.length > per_word;
        if used > 0 && (spans_words || size > fill.saturating_sub(used)) {
            (word, used) = (word + 1, 0);
        }
        start(word, used);
        if spans_words {
            word += (run.length - 1) / per_word;
            used = ((run.length - 1) % per_word + 1) * run.bits;
        } else {
            used += size;
        }
    }
    word as usize + 1
}
