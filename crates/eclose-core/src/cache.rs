//! The outcomes of points that were already evaluated.

use foldhash::HashMap;

use crate::{Outcome, Space, Stop};

/// The repeated points in a row after which a search is taken to have converged.
const MAX_REPEATS: u32 = 50_000;

/// A hash that two points share only if they are the same point. `identity` is scratch memory.
pub(crate) fn key<S: Space>(space: &S, genes: &[S::Gene], identity: &mut Vec<u8>) -> u128 {
    identity.clear();
    space.identify(genes, identity);
    xxhash_rust::xxh3::xxh3_128(identity)
}

/// Outcomes by a 128-bit hash of their point, so that an entry's size does not grow with it.
pub(crate) struct Cache {
    outcomes: HashMap<u128, Option<Outcome>>,
    space_size: Option<u64>,
    identity: Vec<u8>,
    repeats: u32,
}

impl Cache {
    pub(crate) fn new(space: &impl Space) -> Self {
        let outcomes = HashMap::default();
        Self { outcomes, space_size: space.size(), identity: Vec::new(), repeats: 0 }
    }

    /// The key of a point, and whether it is asked for here for the first time.
    pub(crate) fn request<S: Space>(&mut self, space: &S, genes: &[S::Gene]) -> (u128, bool) {
        let key = key(space, genes, &mut self.identity);
        let known = self.outcomes.len();
        self.outcomes.entry(key).or_default();
        let is_new = self.outcomes.len() > known;
        self.repeats = if is_new { 0 } else { self.repeats.saturating_add(1) };
        (key, is_new)
    }

    pub(crate) fn insert(&mut self, key: u128, outcome: Outcome) {
        self.outcomes.insert(key, Some(outcome));
    }

    pub(crate) fn get(&self, key: u128) -> Option<&Outcome> {
        self.outcomes.get(&key)?.as_ref()
    }

    /// Fails if there is no point in asking for more.
    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.space_size == Some(self.outcomes.len() as u64) {
            Err(Stop::Exhausted)
        } else if self.repeats >= MAX_REPEATS {
            Err(Stop::Converged)
        } else {
            Ok(())
        }
    }
}
