//! Run-time choice of instructions, so that one build serves every processor.

/// Runs `kernel` compiled for the widest vectors, and the bit counting, that this processor has.
///
/// Only code inlined into `kernel` gains, so mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn tuned<T>(kernel: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! run_with {
            ($($feature:tt)*) => {{
                $(#[target_feature(enable = $feature)])*
                fn run<T>(kernel: impl FnOnce() -> T) -> T {
                    kernel()
                }
                if $(is_x86_feature_detected!($feature))&&* {
                    // SAFETY: every feature that `run` enables was just detected.
                    return unsafe { run(kernel) };
                }
            }};
        }
        run_with!("avx512f" "avx512bw" "avx512dq" "avx512vl" "avx512vpopcntdq" "popcnt" "bmi1" "bmi2");
        run_with!("avx2" "popcnt" "bmi1" "bmi2");
    }
    kernel()
}
