//! Arrays on huge pages, which make first use and random access several times cheaper.

/// `len` zeros. Memory is taken as they are touched.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Vec<T> {
    advised(bytemuck::zeroed_vec(len))
}

/// An empty array with room for `capacity` items. Memory is taken as it fills.
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    advised(Vec::with_capacity(capacity))
}

/// The items, in an array with room for as many as there can be.
pub fn collect<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let (least, most) = items.size_hint();
    let mut array = with_capacity(most.unwrap_or(least));
    array.extend(items);
    array
}

/// Starts to load `array[index]` into the cache. Any index is allowed.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(array: &[T], index: usize) {
    let address = array.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch of any address has no effect but on the cache.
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

/// As [`prefetch`], and takes it from the other cores' caches, which an atomic write would wait for.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch_to_write<T>(array: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it has no effect but on the cache, and an x86-64 that lacks it does nothing.
    unsafe {
        let address = array.as_ptr().wrapping_add(index);
        std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch(array, index);
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advised<T>(array: Vec<T>) -> Vec<T> {
    const HUGE_PAGE: usize = 2 << 20;
    const PAGE: usize = 4 << 10;
    let bytes = array.capacity() * size_of::<T>();
    if bytes >= HUGE_PAGE {
        // Advising only part of a mapping would split it, and growing it would then take a copy.
        let lead = array.as_ptr().addr() % PAGE;
        let start = array.as_ptr().cast::<u8>().wrapping_sub(lead).cast_mut();
        // SAFETY: this advice changes how pages are backed, never what they hold; a refusal is harmless.
        unsafe { libc::madvise(start.cast(), lead + bytes, libc::MADV_HUGEPAGE) };
    }
    array
}

#[cfg(not(target_os = "linux"))]
fn advised<T>(array: Vec<T>) -> Vec<T> {
    array
}
