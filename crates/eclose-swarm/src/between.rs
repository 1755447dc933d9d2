//! Clamping inside vector kernels.

/// `f64::clamp` without its check of the bounds, which would keep a loop from being vectorised.
#[inline(always)]
pub(crate) fn between(value: f64, low: f64, high: f64) -> f64 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}
