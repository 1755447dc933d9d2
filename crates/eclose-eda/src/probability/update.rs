//! What an algorithm asks a probability vector to learn from a sample.

/// Some rows of a sample, and the steps that each of their ones is worth.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Pull<'a> {
    pub(crate) rows: &'a [usize],
    pub(crate) steps: f64,
}

/// A change of every probability: up for each one in `towards`, down for each one in `away`, and
/// by `drift` steps whatever the bits are.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Update<'a> {
    pub(crate) towards: Pull<'a>,
    pub(crate) away: Pull<'a>,
    pub(crate) drift: f64,
}
