//! Splits a key into a hash of most of its bits, which loses nothing, and one of 16 members.

use crate::packed::{CANDIDATES, LOOSE_BITS};

/// How many keys share a hash.
pub(super) const MEMBERS: u32 = 1 << LOOSE_BITS;
/// A hash has its bits at the top of a word, above this many zeros.
pub(super) const SPARE_BITS: u32 = u64::BITS - CANDIDATES;

#[derive(Clone)]
pub(super) struct Splitter {
    loose: u64,
    /// Multiplying the loose bits by this gives each of their patterns other top bits.
    gather: u64,
    /// For each value of the key's top bits, those bits moved into the gaps that the loose ones leave.
    fill: [u64; MEMBERS as usize],
}

impl Splitter {
    /// Keys that differ only in the `loose` bits get one hash.
    pub(super) fn new(loose: u64) -> Self {
        let mut fill = [0u64; MEMBERS as usize];
        for at in 1..fill.len() {
            fill[at] = fill[at - 1].wrapping_sub(loose) & loose;
        }
        let mut rng = fastrand::Rng::with_seed(0);
        let separates = |gather: &u64| {
            let members = fill.iter().map(|&pattern| member(pattern, *gather));
            members.fold(0, |all, member| all | member).count_ones() == MEMBERS
        };
        let guesses =
            std::iter::repeat_with(|| rng.u64(..) & rng.u64(..) & rng.u64(..)).take(1 << 14);
        // Neighbouring bits need only a shift. Other bits would do as well, in more memory.
        let shift = 1 << (u64::BITS - LOOSE_BITS - loose.trailing_zeros());
        match std::iter::once(shift).chain(guesses).find(separates) {
            Some(gather) => Splitter { loose, gather, fill },
            None => Self::new((1 << LOOSE_BITS) - 1),
        }
    }

    /// The hash, and the member as one of the low [`MEMBERS`] bits. Different keys differ in one of them.
    #[inline]
    pub(super) fn split(&self, key: u64) -> (u64, u64) {
        let rest = key & !self.loose | self.fill[(key >> CANDIDATES) as usize % self.fill.len()];
        // Each of these steps can be undone.
        let mixed = (rest << SPARE_BITS).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = mixed ^ (mixed >> (32 + SPARE_BITS) << SPARE_BITS);
        (mixed.wrapping_mul(0xd6e8_feb8_6659_fd93), member(key & self.loose, self.gather))
    }
}

#[inline]
fn member(pattern: u64, gather: u64) -> u64 {
    1 << (pattern.wrapping_mul(gather) >> (u64::BITS - LOOSE_BITS))
}
