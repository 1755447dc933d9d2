//! The scales on which an objective may be a sum: a distance is the root of one, a reliability
//! is a product, and a rate is one over a sum.

/// A function that keeps the order of values of one sign.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Scale {
    #[default]
    Plain,
    Square,
    Root,
    Logarithm,
    Exponential,
    Reciprocal,
}

impl Scale {
    pub(super) const CURVED: [Self; 5] =
        [Self::Square, Self::Root, Self::Logarithm, Self::Exponential, Self::Reciprocal];

    /// The value on this scale, or NaN if it has none. The sign is kept apart, as the values of
    /// an objective that is maximised arrive negated.
    pub(super) fn of(self, value: f64) -> f64 {
        let size = value.abs();
        let scaled = match self {
            Self::Plain => size,
            Self::Square => size * size,
            Self::Root => size.sqrt(),
            Self::Logarithm => libm::log(size),
            Self::Exponential => libm::exp(size),
            Self::Reciprocal => -1.0 / size,
        };
        // A huge value marks a forbidden point, and would drown every other difference.
        if scaled.abs() <= 1e100 { value.signum() * scaled } else { f64::NAN }
    }
}
