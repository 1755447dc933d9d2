//! How much of a life cycle's evaluations a specialised stage may spend.

/// The evaluations that a stage has spent.
#[derive(Default)]
pub(crate) struct Ration {
    spent: u64,
    /// The run's count of evaluations when the stage last let its turn pass.
    passed_at: Option<u64>,
}

impl Ration {
    /// Counts a step. One that the cache answered still takes time.
    pub(crate) fn charge(&mut self, evaluations: u64) {
        self.spent += evaluations.max(1);
    }

    /// Whether the stage may go on: while it has spent no more than `share` of all `evaluations`,
    /// or when no other stage made use of the turn that it passed.
    pub(crate) fn allows(&mut self, share: f64, evaluations: u64) -> bool {
        let is_alone = self.passed_at.take() == Some(evaluations);
        let may_go_on = is_alone || self.spent as f64 <= share * evaluations as f64;
        self.passed_at = (!may_go_on).then_some(evaluations);
        may_go_on
    }
}
