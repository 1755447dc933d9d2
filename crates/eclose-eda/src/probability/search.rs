//! The outer loop that the algorithms with a probability vector share.

use eclose_core::{Bits, Cost, Evaluator, Findings, Model, ModelStage, Rng, Search, Stage, Stop};

use super::ProbabilityVector;

/// What an algorithm does between two tests of convergence.
pub(crate) trait Round: 'static {
    /// Samples the vector, evaluates, and updates the vector.
    fn play(
        &mut self,
        vector: &mut ProbabilityVector,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop>;
}

/// A search that repeats `round` until every probability is 0 or 1.
pub(crate) fn until_converged(
    vector: ProbabilityVector,
    round: impl Round,
) -> Box<dyn Stage<Bits>> {
    let space = vector.space;
    Box::new(ModelStage::new(VectorSearch { vector, round }, &space))
}

struct VectorSearch<R> {
    vector: ProbabilityVector,
    round: R,
}

impl<R: Round> Search<Bits> for VectorSearch<R> {
    #[inline]
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        self.round.play(&mut self.vector, evaluator, rng)?;
        if self.vector.has_converged() { Err(Stop::Converged) } else { Ok(()) }
    }

    fn report(&self, findings: &mut Findings<u64>) {
        findings.final_point = Some(self.vector.likeliest_point());
    }
}

impl<R: Round> Model<Bits> for VectorSearch<R> {
    /// A vector learns slowly, so it carries on from its last turn unless it has converged.
    fn begin_turn(&mut self, _genes: &[u64], _cost: Cost, _rng: &mut Rng) {
        if self.vector.has_converged() {
            self.vector.reset();
        }
    }
}
