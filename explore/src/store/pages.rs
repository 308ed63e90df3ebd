//! Zeroed memory on huge pages that threads share.
#![allow(unsafe_code)]

use super::line::Line;
use memmap2::MmapMut;
use reglue_base::Limit;
use std::sync::atomic::AtomicU64;

const HUGE_PAGE: usize = 2 << 20;

/// Lines that start as zeros.
pub(super) struct Pages {
    map: MmapMut,
    start: *mut Line,
    lines: usize,
}

// SAFETY: `start` points into `map`, which is owned, and is used only for atomics.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub(super) fn new(lines: usize) -> Result<Self, Limit> {
        let bytes = lines * size_of::<Line>();
        let alignment = if bytes >= HUGE_PAGE { HUGE_PAGE } else { size_of::<Line>() };
        let mut map = MmapMut::map_anon(bytes + alignment).map_err(|_| {
            Limit::Size(format!("the system refused {} MiB of memory", bytes.div_ceil(1 << 20)))
        })?;
        let lead = map.as_ptr().align_offset(alignment);
        // Without huge pages it is only slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, lead, bytes);
        Ok(Pages { start: map[lead..].as_mut_ptr().cast(), map, lines })
    }

    #[inline]
    pub(super) fn lines(&self) -> &[Line] {
        // SAFETY: the mapping holds that many aligned lines from `start`, and any bits are valid.
        unsafe { std::slice::from_raw_parts(self.start, self.lines) }
    }

    #[inline]
    pub(super) fn words(&self) -> &[AtomicU64] {
        self.lines().as_flattened()
    }

    /// Gives the memory of these lines back to the system. They then hold zeros or what they held.
    pub(super) fn release(&self, lines: &[Line]) {
        #[cfg(unix)]
        if size_of_val(lines) >= HUGE_PAGE {
            let offset = lines.as_ptr().addr() - self.map.as_ptr().addr();
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the lines are atomics, so their contents may change behind a reference.
            let _ = unsafe { self.map.unchecked_advise_range(advice, offset, size_of_val(lines)) };
        }
    }
}
