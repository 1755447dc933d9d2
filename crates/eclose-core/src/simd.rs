//! The choice of vector instructions, made once at run time.
//!
//! A kernel is a `#[simd]` function of `fearless_simd`, called with
//! `dispatch!(level(), simd => kernel(simd, ..))`. It must give the same result at every level:
//! fix the order of float sums, and do not fuse a multiplication with an addition.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best instructions of this processor. With `ECLOSE_SIMD=off` in the environment, only those
/// that every processor of its family has.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("ECLOSE_SIMD") {
        Ok(choice) if choice.eq_ignore_ascii_case("off") => Level::baseline(),
        _ => Level::new(),
    });
    *LEVEL
}

/// The lowest and the highest level of this processor, for tests that a kernel agrees with itself.
pub fn levels() -> [Level; 2] {
    [Level::baseline(), Level::new()]
}
