//! One cache line of a table, and searching it without a branch.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;

pub(super) const SLOTS: usize = 8;

pub(super) type Line = [AtomicU64; SLOTS];

/// Some slots of a line, as every other bit.
#[derive(Clone, Copy)]
pub(super) struct Slots(u32);

impl Slots {
    /// The first of them, or [`SLOTS`] if there is none.
    #[inline]
    pub(super) fn first(self) -> usize {
        (self.0 | 1 << (2 * SLOTS)).trailing_zeros() as usize / 2
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl std::ops::BitOr for Slots {
    type Output = Slots;

    #[inline]
    fn bitor(self, other: Slots) -> Slots {
        Slots(self.0 | other.0)
    }
}

pub(super) use snapshot::Snapshot;

#[cfg(target_arch = "x86_64")]
mod snapshot {
    use super::{Line, Slots};
    use std::arch::x86_64::*;

    /// The slots of a line, each as it was at some recent instant.
    #[derive(Clone, Copy)]
    pub(in crate::store) struct Snapshot([__m128i; 4]);

    impl Snapshot {
        #[inline]
        pub(in crate::store) fn of(line: &Line) -> Self {
            let (a, b, c, d);
            // SAFETY: this reads just the line. The processor never tears an aligned word, so it
            // amounts to a relaxed load of each slot, which Rust has no vector form for.
            unsafe {
                std::arch::asm!(
                    "movdqu {a}, [{line}]",
                    "movdqu {b}, [{line} + 16]",
                    "movdqu {c}, [{line} + 32]",
                    "movdqu {d}, [{line} + 48]",
                    line = in(reg) line,
                    a = out(xmm_reg) a, b = out(xmm_reg) b, c = out(xmm_reg) c, d = out(xmm_reg) d,
                    options(nostack, readonly, preserves_flags),
                );
            }
            Snapshot([a, b, c, d])
        }

        /// The slots whose bits under `mask` are `bits`.
        #[inline]
        pub(in crate::store) fn matching(self, mask: u64, bits: u64) -> Slots {
            // SAFETY: every x86-64 has SSE2.
            let halves = unsafe {
                let (mask, bits) = (_mm_set1_epi64x(mask as i64), _mm_set1_epi64x(bits as i64));
                let [a, b, c, d] =
                    self.0.map(|two| _mm_cmpeq_epi32(_mm_and_si128(two, mask), bits));
                _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d)))
            };
            Slots((halves & halves >> 1 & 0x5555) as u32)
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod snapshot {
    use super::{Line, SLOTS, Slots};

    /// The slots of a line, each as it was at some recent instant.
    #[derive(Clone, Copy)]
    pub(in crate::store) struct Snapshot([u64; SLOTS]);

    impl Snapshot {
        #[inline]
        pub(in crate::store) fn of(line: &Line) -> Self {
            Snapshot(line.each_ref().map(|slot| slot.load(std::sync::atomic::Ordering::Relaxed)))
        }

        /// The slots whose bits under `mask` are `bits`.
        #[inline]
        pub(in crate::store) fn matching(self, mask: u64, bits: u64) -> Slots {
            Slots(
                self.0.iter().rev().fold(0, |all, slot| all << 2 | u32::from(slot & mask == bits)),
            )
        }
    }
}
