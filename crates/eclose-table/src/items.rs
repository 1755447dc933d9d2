//! The items in a column of lists, such as `R;SQL`.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::column::{Column, MISSING};
use crate::limits::{MOST_ITEM_CELLS, MOST_ITEMS};
use crate::matcher::label_key;

/// The items of a list, without their padding. Any of the `separators` ends one.
pub(crate) fn split_items<'t>(list: &'t str, separators: &[char]) -> impl Iterator<Item = &'t str> {
    list.split(separators).map(str::trim).filter(|item| !item.is_empty())
}

/// Tells the lists that hold one item.
#[derive(Clone, Debug)]
pub struct ItemMatcher {
    item: String,
    /// Its [`label_key`], unless only the same letters will do.
    key: Option<String>,
    separators: Vec<char>,
}

impl ItemMatcher {
    /// Any character of `separators` ends an item. Unless they are exact, items with the same
    /// [`label_key`] are one.
    pub fn new(item: &str, separators: &str, is_exact: bool) -> Self {
        let key = (!is_exact).then(|| label_key(item));
        Self { item: item.to_owned(), key, separators: separators.chars().collect() }
    }

    /// Whether the list holds the item.
    pub fn is_in(&self, list: &str) -> bool {
        // Most items differ in their first letter, which saves making their key.
        let could_match = |item: &str, key: &str| {
            let first = item.as_bytes()[0];
            !item.is_ascii() || key.as_bytes().first() == Some(&first.to_ascii_lowercase())
        };
        split_items(list, &self.separators).any(|item| match &self.key {
            _ if item == self.item => true,
            Some(key) => could_match(item, key) && label_key(item) == *key,
            None => false,
        })
    }
}

impl Column {
    /// For a column of lists: each item, with 1 in the rows that have it, 0 in those that lack it
    /// and NaN where the cell is missing. They are in the order of their text, and past the
    /// [limits](crate::limits) only the commonest are given.
    pub fn items(&self) -> Vec<(String, Vec<f64>)> {
        let (Some(lists), Some(separator)) = (self.as_categories(), self.item_separator()) else {
            return Vec::new();
        };
        let mut by_key = HashMap::<String, Item>::default();
        for ((list, rows), code) in lists.labels().zip(lists.counts()).zip(0..) {
            for text in split_items(list, &[separator]) {
                let key = if self.is_exact() { text.to_owned() } else { label_key(text) };
                let item = by_key.entry(key).or_default();
                *item.spellings.entry(text).or_default() += rows;
                item.lists.push(code);
            }
        }
        let mut items: Vec<Item> = by_key.into_values().collect();
        items.sort_by_cached_key(|item| (Reverse(item.rows()), item.name()));
        items.truncate(MOST_ITEMS.min(MOST_ITEM_CELLS / self.rows().max(1)));
        items.sort_by_cached_key(Item::name);
        let indicator = |item: Item| {
            let mut by_list = vec![0.0; lists.label_count()];
            item.lists.iter().for_each(|&list| by_list[list] = 1.0);
            let value = |&code| if code == MISSING { f64::NAN } else { by_list[code as usize] };
            (item.name().to_owned(), lists.codes().iter().map(value).collect())
        };
        items.into_iter().map(indicator).collect()
    }
}

#[derive(Default)]
struct Item<'t> {
    /// The number of rows with each.
    spellings: HashMap<&'t str, usize>,
    /// The codes of the lists that hold it.
    lists: Vec<usize>,
}

impl<'t> Item<'t> {
    fn rows(&self) -> usize {
        self.spellings.values().sum()
    }

    /// The commonest spelling.
    fn name(&self) -> &'t str {
        let spellings = self.spellings.iter();
        spellings.max_by_key(|&(text, rows)| (rows, text)).map_or("", |(text, _)| text)
    }
}
