//! Distinct texts, numbered from 0 and stored end to end.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of texts in one allocation, so that a million of them cost little more than their bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn get(&self, code: u32) -> &str {
        let code = code as usize;
        let start = if code == 0 { 0 } else { self.ends[code - 1] };
        &self.text[start..self.ends[code]]
    }

    pub(crate) fn push(&mut self, label: &str) -> u32 {
        self.text.push_str(label);
        self.ends.push(self.text.len());
        self.ends.len() as u32 - 1
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    /// The first `count` texts, end to end.
    pub(crate) fn first(&self, count: usize) -> &str {
        &self.text[..self.ends.get(count - 1).copied().unwrap_or(self.text.len())]
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|code| self.get(code))
    }
}

/// Gives each distinct text a code, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dictionary {
    pub(crate) labels: Labels,
    codes: HashTable<u32>,
    hasher: RandomState,
}

impl Dictionary {
    #[inline]
    pub(crate) fn find(&self, label: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(label);
        self.codes.find(hash, |&code| self.labels.get(code) == label).copied()
    }

    #[inline]
    pub(crate) fn intern(&mut self, label: &str) -> u32 {
        self.find(label).unwrap_or_else(|| self.insert(label))
    }

    fn insert(&mut self, label: &str) -> u32 {
        let code = self.labels.push(label);
        let hash = |&code: &u32| self.hasher.hash_one(self.labels.get(code));
        self.codes.insert_unique(hash(&code), code, hash);
        code
    }
}
