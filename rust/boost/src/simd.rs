//! Pieces for kernels that are compiled once per instruction set.

pub(crate) use votary_simd::dispatch;
#[cfg(target_arch = "x86_64")]
pub(crate) use votary_simd::{Level, level};

/// Runs `kernel` with the instructions that [`Level::Avx2`] stands for.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
pub(crate) fn with_avx2(kernel: impl FnOnce()) {
    kernel()
}

/// The same for [`Level::Avx512`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
pub(crate) fn with_avx512(kernel: impl FnOnce()) {
    kernel()
}

/// Evaluates an expression compiled for the best instruction set.
///
/// Only inlined code gains, so the functions that it calls are `#[inline(always)]`.
macro_rules! vectorised {
    ($kernel:expr) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || $kernel,
        )
    };
}
pub(crate) use vectorised;

/// Added to a number below 2^51 in size, it leaves the nearest integer in the low bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The nearest integer to a number below 2^51 in size. Unlike `as`, it vectorises on any CPU.
#[inline(always)]
pub(crate) fn to_integer(value: f64) -> i64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

/// The inverse of [`to_integer`].
#[inline(always)]
pub(crate) fn to_float(value: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add(value as u64)) - ROUNDER
}

/// `to_float(value >> bits)`, without the signed shift that only AVX-512 has for 64 bits.
#[inline(always)]
pub(crate) fn shifted_to_float(value: i64, bits: u32) -> f64 {
    const BIAS: u64 = 1 << 63;
    to_float(((value as u64 ^ BIAS) >> bits).wrapping_sub(BIAS >> bits) as i64)
}

/// As [`prefetch`], but not into the first-level cache.
#[inline(always)]
pub(crate) fn prefetch_far<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
