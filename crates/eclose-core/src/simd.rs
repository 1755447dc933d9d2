//! The choice of vector instructions, made once at run time.
//!
//! A kernel is a `#[simd]` function of `fearless_simd`, called with
//! `dispatch!(level(), simd => kernel(simd, ..))`. It must give the same result at every level:
//! fix the order of float sums, and do not fuse a multiplication with an addition.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best instructions of this processor. With `ECLOSE_SIMD=off` in the environment, only those
/// that every processor of its family has, and with `ECLOSE_SIMD=avx2`, none beyond AVX2.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("ECLOSE_SIMD") {
        Ok(choice) if choice.eq_ignore_ascii_case("off") => Level::baseline(),
        Ok(choice) if choice.eq_ignore_ascii_case("avx2") => up_to_avx2(),
        _ => Level::new(),
    });
    *LEVEL
}

/// This processor's levels from lowest to highest, for tests that a kernel agrees with itself.
pub fn levels() -> [Level; 3] {
    [Level::baseline(), up_to_avx2(), Level::new()]
}

fn up_to_avx2() -> Level {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = Level::new().as_avx2() {
        return Level::Avx2(avx2);
    }
    Level::new()
}
