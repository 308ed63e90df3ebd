//! One cache line of a table: fetching it early, and searching it without a branch.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;

pub(super) const SLOTS: usize = 8;

/// Slots that are 0 or have their top bit set.
pub(super) type Line = [AtomicU64; SLOTS];

/// Starts to bring what is at `address` into the cache.
#[inline]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect but on the cache, and every x86-64 has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch has no effect but on the cache.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

pub(super) use snapshot::Snapshot;

#[cfg(target_arch = "x86_64")]
mod snapshot {
    use super::Line;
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

        /// The slot that holds `stored`.
        #[inline]
        pub(in crate::store) fn find(self, stored: u64) -> Option<usize> {
            // SAFETY: every x86-64 has SSE2.
            let equal =
                self.0.map(|pair| unsafe { _mm_cmpeq_epi32(pair, _mm_set1_epi64x(stored as i64)) });
            let halves = signs(equal);
            let whole = halves & halves >> 1 & 0x5555;
            (whole != 0).then(|| whole.trailing_zeros() as usize / 2)
        }

        /// The first empty slot, or the number of slots.
        #[inline]
        pub(in crate::store) fn first_gap(self) -> usize {
            (!(signs(self.0) | 0x5555)).trailing_zeros() as usize / 2
        }
    }

    /// The top bit of each half of each slot.
    #[inline]
    fn signs([a, b, c, d]: [__m128i; 4]) -> u32 {
        // SAFETY: every x86-64 has SSE2.
        unsafe {
            _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d))) as u32
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod snapshot {
    use super::{Line, SLOTS};

    /// The slots of a line, each as it was at some recent instant.
    #[derive(Clone, Copy)]
    pub(in crate::store) struct Snapshot([u64; SLOTS]);

    impl Snapshot {
        #[inline]
        pub(in crate::store) fn of(line: &Line) -> Self {
            Snapshot(line.each_ref().map(|slot| slot.load(std::sync::atomic::Ordering::Relaxed)))
        }

        /// The slot that holds `stored`.
        #[inline]
        pub(in crate::store) fn find(self, stored: u64) -> Option<usize> {
            let equal =
                self.0.iter().rev().fold(0u32, |all, &slot| all << 1 | u32::from(slot == stored));
            (equal != 0).then(|| equal.trailing_zeros() as usize)
        }

        /// The first empty slot, or the number of slots.
        #[inline]
        pub(in crate::store) fn first_gap(self) -> usize {
            self.find(0).unwrap_or(SLOTS)
        }
    }
}
