//! Tells a column of lists, such as `R;SQL` or `2,4`, from categories and from decimal commas.
//!
//! Lists are many combinations of few items. No cell holds an item twice, and an item has no fixed
//! place, as the parts of `Paris, France` and of `2,5` have.

use foldhash::{HashMap, HashSet};

use crate::items::split_items;
use crate::labels::Labels;

/// Each separator, with how many combinations it needs for each item. Those that also stand in
/// names and phrases, as in `very good`, need more proof.
const SEPARATORS: [(char, usize); 7] =
    [(';', 1), ('|', 1), ('\n', 1), (',', 1), ('/', 2), ('+', 2), (' ', 2)];
/// This many distinct texts are looked at.
const SAMPLE: usize = 2000;
/// One list in this many may hold an item twice, by a slip.
const LISTS_FOR_A_SLIP: usize = 50;

/// The separator of the items, if the texts are lists. `are_numbers` if they could be that too.
pub(super) fn find_separator(texts: &Labels, are_numbers: bool) -> Option<char> {
    let mut candidates = present(texts).filter(|&(separator, _)| !are_numbers || separator == ',');
    let (separator, _) = candidates.find(|&(separator, combinations)| {
        let split = |text| split_items(text, &[separator]).collect();
        let lists: Vec<Vec<&str>> = texts.iter().take(SAMPLE).map(split).collect();
        are_lists(&lists, combinations) && (!are_numbers || are_unlike_decimals(&lists))
    })?;
    Some(separator)
}

/// The separator of texts that are known to be lists.
pub(super) fn likeliest_separator(texts: &Labels) -> char {
    let first = || present(texts).find(|&(_, proof)| proof == 1).unwrap_or(SEPARATORS[0]).0;
    find_separator(texts, false).unwrap_or_else(first)
}

fn present(texts: &Labels) -> impl Iterator<Item = (char, usize)> {
    let is_present = |separator| texts.iter().take(SAMPLE).any(|text| text.contains(separator));
    SEPARATORS.into_iter().filter(move |&(separator, _)| is_present(separator))
}

fn are_lists(lists: &[Vec<&str>], combinations_an_item: usize) -> bool {
    let mut places = HashMap::<&str, Vec<usize>>::default();
    for (place, item) in lists.iter().flat_map(|list| list.iter().enumerate()) {
        places.entry(item).or_default().push(place);
    }
    // What only one list holds was written in under "other".
    let mentions: usize = places.values().map(Vec::len).sum();
    places.retain(|_, places| places.len() > 1);
    let are_options = places.values().map(Vec::len).sum::<usize>() * 4 >= mentions * 3;
    let moving = places.values().filter(|places| places.iter().any(|&place| place != places[0]));
    if !are_options || moving.count() * 2 < places.len() {
        return false;
    }

    let (mut sets, mut with_repeats) = (HashSet::default(), 0);
    for list in lists {
        let mut set = list.clone();
        set.sort_unstable();
        with_repeats += usize::from(set.windows(2).any(|pair| pair[0] == pair[1]));
        set.retain(|item| places.contains_key(item));
        sets.insert(set);
    }
    // The order is the point of a ranking or a route.
    let are_sequences =
        sets.len() < lists.len() && lists.iter().all(|list| list.len() == lists[0].len());
    sets.len() > places.len() * combinations_an_item
        && with_repeats <= lists.len() / LISTS_FOR_A_SLIP
        && !are_sequences
}

/// Codes are listed in their order, or else each of them is also ticked alone.
fn are_unlike_decimals(lists: &[Vec<&str>]) -> bool {
    let alone: HashSet<&str> =
        lists.iter().filter(|list| list.len() == 1).map(|list| list[0]).collect();
    let rises = |list: &Vec<&str>| list.is_sorted_by_key(|code| (code.len(), *code));
    lists.iter().all(rises) || lists.iter().flatten().all(|code| alone.contains(code))
}
