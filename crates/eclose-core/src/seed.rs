//! Seeds, and the generator that every search draws from.

use rand::SeedableRng;

/// The generator of every search. It is named, because rand's default may change.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The seed of a run that is given none.
pub const DEFAULT_SEED: u64 = 1;

/// A generator that gives the same numbers for the same seed on every machine.
pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// The seed of one part of a job, such as a run or a fold, from the job's seed and the part's own
/// identity. It depends neither on the other parts nor on the order in which they run.
pub fn derive_seed(seed: u64, identity: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(identity.as_ref(), seed)
}
