//! Which of an experiment's runs one process makes.

use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::folder::{State, Store};

/// One of several equal parts of an experiment. It is written `I/N`, where I counts from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Part `index` of `count`, if there is one.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(index, count): (&str, &str)| {
            Self::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        };
        text.split_once('/')
            .and_then(read)
            .ok_or("write I/N, where I counts from 0: four shards are 0/4 to 3/4")
    }
}

/// Which runs to make.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunOptions {
    /// The runs are dealt to the shards in turn, so each gets its share of every pair.
    pub shard: Shard,
    /// Whether to make failed runs again. Otherwise a failure is a result like any other.
    pub retry_failed: bool,
    /// Once this is set, no run starts, and runs of outside commands stop where they are.
    pub interrupt: Option<&'static AtomicBool>,
}

impl RunOptions {
    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Relaxed))
    }
}

impl Store {
    /// How many runs [`run`](Self::run) would make.
    pub fn pending(&self, options: &RunOptions) -> usize {
        self.runs_of(options.shard).filter(|&index| self.is_pending(index, options)).count()
    }

    pub(crate) fn runs_of(&self, shard: Shard) -> impl Iterator<Item = usize> {
        (0..).map_while(move |turn| self.run_at(shard, turn))
    }

    /// The index of a shard's run. Skipping along [`runs_of`](Self::runs_of) would take linear time.
    pub(super) fn run_at(&self, shard: Shard, turn: usize) -> Option<usize> {
        let index = turn.checked_mul(shard.count)?.checked_add(shard.index)?;
        (index < self.plan().run_count()).then_some(index)
    }

    pub(super) fn is_pending(&self, index: usize, options: &RunOptions) -> bool {
        let state = self.state(index);
        state == State::Missing || state == State::Failed && options.retry_failed
    }
}
