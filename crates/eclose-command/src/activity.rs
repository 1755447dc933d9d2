//! What a program's workers are doing, for a progress line on another thread.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Live counts of a [`Program`](crate::Program)'s evaluations. They leave out those that a journal
/// or the cache answered, so they tell how fast the work goes.
#[derive(Debug, Default)]
pub struct Activity {
    running: AtomicU64,
    finished: AtomicU64,
}

impl Activity {
    /// The evaluations that are under way.
    pub fn running(&self) -> u64 {
        self.running.load(Relaxed)
    }

    /// The evaluations that have ended.
    pub fn finished(&self) -> u64 {
        self.finished.load(Relaxed)
    }

    pub(crate) fn start(&self) {
        self.running.fetch_add(1, Relaxed);
    }

    pub(crate) fn finish(&self) {
        self.running.fetch_sub(1, Relaxed);
        self.finished.fetch_add(1, Relaxed);
    }
}
