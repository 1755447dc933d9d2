//! Remembers what short cells turned out to mean, since most columns repeat a few texts.

/// The slots of all the columns together, so that they stay in the processor's cache.
const TOTAL_SLOTS: usize = 1 << 15;
const MOST_SLOTS: usize = 1 << 11;
/// A miss costs about as much as this many hits save.
const MISS_COST: i64 = 2;
/// No cell has this fingerprint.
const VACANT: u128 = u128::MAX;

/// What a cell means.
#[derive(Clone, Copy)]
pub(super) struct Meaning {
    pub(super) code: u32,
    /// Whether no note has to count the cell, so that it need not be looked at again.
    pub(super) is_plain: bool,
}

/// For each column, the last meaning that fell in each slot.
pub(super) struct Memo {
    entries: Vec<(u128, u32)>,
    /// For one column. It is a power of two.
    slots: usize,
    /// For each column, what hits have saved less what misses have cost. Below 0 it is given up.
    credits: Vec<i64>,
}

impl Memo {
    pub(super) fn new(columns: usize) -> Self {
        let slots = (TOTAL_SLOTS / columns).next_power_of_two().min(MOST_SLOTS);
        let credits = vec![4 * MISS_COST * slots as i64; columns];
        Self { entries: vec![(VACANT, 0); columns * slots], slots, credits }
    }

    /// False once a column has shown that its texts rarely repeat.
    #[inline(always)]
    pub(super) fn pays(&self, column: usize) -> bool {
        self.credits[column] >= 0
    }

    pub(super) fn give_up(&mut self, column: usize) {
        self.credits[column] = -1;
    }

    /// The code of a cell with this [fingerprint](eclose_table::RowReader::fingerprint).
    #[inline(always)]
    pub(super) fn code<E>(
        &mut self,
        column: usize,
        fingerprint: Option<u128>,
        read: impl FnOnce() -> Result<Meaning, E>,
    ) -> Result<u32, E> {
        // Fibonacci hashing: the top bits of the product depend on every byte.
        let key = fingerprint.unwrap_or(VACANT - 1);
        let hash = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> (64 - MOST_SLOTS.ilog2());
        let entry = &mut self.entries[column * self.slots + (hash as usize & (self.slots - 1))];
        if entry.0 == key {
            self.credits[column] += 1;
            return Ok(entry.1);
        }
        self.credits[column] -= MISS_COST;
        let Meaning { code, is_plain } = read()?;
        if is_plain && fingerprint.is_some() {
            *entry = (key, code);
        }
        Ok(code)
    }
}
