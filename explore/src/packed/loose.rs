//! Finds the bits of a state that vary most freely: those in which many states differ, and in no other.

/// How many such bits there are. States that differ only in them share one slot of a store.
pub(crate) const LOOSE_BITS: u32 = 4;
/// They are among this many low bits of a key.
pub(crate) const CANDIDATES: u32 = super::NARROW_BITS - LOOSE_BITS;

/// The mask of [`LOOSE_BITS`] bits without which the fewest of `states` differ, picked greedily.
pub(super) fn loose_bits(states: &[u64]) -> u64 {
    let mut rests: rustc_hash::FxHashSet<u64> = states.iter().copied().collect();
    let mut loose = 0;
    for _ in 0..LOOSE_BITS {
        let mut pairs = [0; u64::BITS as usize];
        for &rest in &rests {
            let mut ones = rest;
            while ones != 0 {
                let bit = ones.trailing_zeros();
                pairs[bit as usize] += u32::from(rests.contains(&(rest ^ 1 << bit)));
                ones &= ones - 1;
            }
        }
        let free = (0..CANDIDATES).rev().filter(|bit| loose >> bit & 1 == 0);
        loose |= 1 << free.max_by_key(|&bit| pairs[bit as usize]).expect("there are more bits");
        rests = rests.iter().map(|rest| rest & !loose).collect();
    }
    loose
}

#[cfg(test)]
mod tests {
    #[test]
    fn independent_bits_are_preferred_to_those_that_move_together() {
        let spread = |n: u64| (n & 3) * 0b1_0001 + ((n >> 2 & 3) << 20) + ((n >> 4) << 40);
        let states: Vec<u64> = (0..64).map(spread).collect();
        assert_eq!(super::loose_bits(&states), 3 << 20 | 3 << 40);
    }
}
