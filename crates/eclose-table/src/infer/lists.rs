//! Tells a column of lists, such as `R;SQL` or `2,4`, from categories and from decimal commas.
//!
//! Lists are many combinations of few items. No cell holds an item twice, and an item has no fixed
//! place, as the parts of `Paris, France` and of `2,5` have.

use foldhash::{HashMap, HashSet};

use crate::items::split_items;
use crate::labels::Labels;

/// In order of preference.
const SEPARATORS: [char; 7] = [';', '|', '\n', ',', '/', '+', ' '];
/// These also stand in names and phrases, as in `very good`, and so need more proof.
const WEAK_SEPARATORS: [char; 3] = ['/', '+', ' '];
/// This many distinct texts are looked at, if the first few leave a doubt.
const SAMPLE: usize = 1000;
const FIRST_FEW: usize = 40;
/// The rest of the items may each stand in a single list.
const LEAST_SHARE_OF_OPTIONS: f64 = 0.75;
/// Among the first few lists, even hundreds of options recur this much.
const LEAST_EARLY_SHARE: f64 = 0.1;
/// One list in this many may hold an item twice, by a slip.
const LISTS_FOR_A_SLIP: usize = 50;

/// The separator of the items, if the texts are lists. `are_numbers` if they could be that too.
pub(super) fn find_separator(texts: &Labels, are_numbers: bool) -> Option<char> {
    present(texts).filter(|&separator| !are_numbers || separator == ',').find(|&separator| {
        let lists = |count| -> Vec<Vec<&str>> {
            texts.iter().take(count).map(|text| split_items(text, &[separator]).collect()).collect()
        };
        let is_weak = WEAK_SEPARATORS.contains(&separator);
        // This saves splitting a thousand names or sentences.
        if options(&lists(FIRST_FEW)).1
            < if is_weak { LEAST_SHARE_OF_OPTIONS } else { LEAST_EARLY_SHARE }
        {
            return false;
        }
        let lists = lists(SAMPLE);
        are_lists(&lists, is_weak) && (!are_numbers || are_unlike_decimals(&lists))
    })
}

/// The separator of texts that are known to be lists.
pub(super) fn likeliest_separator(texts: &Labels) -> char {
    let first = || present(texts).find(|separator| !WEAK_SEPARATORS.contains(separator));
    find_separator(texts, false).or_else(first).unwrap_or(SEPARATORS[0])
}

fn present(texts: &Labels) -> impl Iterator<Item = char> {
    SEPARATORS.into_iter().filter(|&separator| texts.first(SAMPLE).contains(separator))
}

/// The places of each item that recurs, and their share of all. The rest were written in under
/// "other".
fn options<'t>(lists: &[Vec<&'t str>]) -> (HashMap<&'t str, Vec<usize>>, f64) {
    let mut places = HashMap::<&str, Vec<usize>>::default();
    for (place, item) in lists.iter().flat_map(|list| list.iter().enumerate()) {
        places.entry(item).or_default().push(place);
    }
    places.retain(|_, places| places.len() > 1);
    let recurring: usize = places.values().map(Vec::len).sum();
    (places, recurring as f64 / lists.iter().map(Vec::len).sum::<usize>().max(1) as f64)
}

fn are_lists(lists: &[Vec<&str>], is_weak: bool) -> bool {
    let (places, share) = options(lists);
    let moving = places.values().filter(|places| places.iter().any(|&place| place != places[0]));
    if share < LEAST_SHARE_OF_OPTIONS || moving.count() * 2 < places.len() {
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
    // The order is the point of a route, such as `JFK/LAX`.
    let are_routes = is_weak
        && sets.len() < lists.len()
        && lists.iter().all(|list| list.len() == lists[0].len());
    sets.len() > places.len() * if is_weak { 2 } else { 1 }
        && with_repeats <= lists.len() / LISTS_FOR_A_SLIP
        && !are_routes
}

/// Codes are listed in their order, or else each of them is also ticked alone.
fn are_unlike_decimals(lists: &[Vec<&str>]) -> bool {
    let alone: HashSet<&str> =
        lists.iter().filter(|list| list.len() == 1).map(|list| list[0]).collect();
    let rises = |list: &Vec<&str>| list.is_sorted_by_key(|code| (code.len(), *code));
    lists.iter().all(rises) || lists.iter().flatten().all(|code| alone.contains(code))
}
