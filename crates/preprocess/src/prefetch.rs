//! Fetching ahead, where the CPU cannot tell what is read next.

/// An image of more pixels is not in the cache.
pub(crate) const CACHED: usize = 1 << 19;

#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    values.iter().step_by(64 / size_of::<T>()).chain(values.last()).for_each(prefetch_line);
}

#[inline(always)]
pub(crate) fn prefetch_line<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it changes nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
