//! How much of an experiment the figures show.

/// The problems that get panels.
pub(super) const MOST_PROBLEMS: usize = 48;
/// The algorithms in a figure.
pub(super) const MOST_SERIES: usize = 12;
/// The runs of a pair whose histories are drawn.
pub(super) const MOST_HISTORIES: u32 = 100;
