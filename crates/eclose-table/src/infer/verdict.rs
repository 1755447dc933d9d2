//! Decides whether a column's cells are numbers, dates or categories.

use crate::cell::{Tally, unguarded};

/// With no more distinct numbers than this, the numbers may be codes like any other label.
const FEW_NUMBERS: usize = 10;
/// Beside no more numbers than this, a recurring `4+` or `>3` is one more level, and no measure.
const FEW_LEVELS: usize = 4;

/// Whether the tallied cells are of the tally's kind, the rest being missing.
/// `distinct` counts the different values among them, without those such as `<5`.
pub(super) fn is_of_kind(tally: &Tally, distinct: usize) -> bool {
    let (values, strays) = (tally.values, tally.strays);
    if distinct < 2 {
        return distinct == 1 && strays + tally.placeholders + tally.censored == 0;
    }
    if tally.mixes_clocks() || (distinct <= FEW_LEVELS && tally.censored > 1) {
        return false;
    }
    let are_slips = tally.strays_with_digits <= 3.max(values / 20);
    let are_few = (strays * 9 <= values && are_slips)
        || (strays == 1 && values >= 2 + tally.strays_with_digits);
    if distinct > FEW_NUMBERS {
        are_few || tally.has_only_stock_words()
    } else {
        // Beside 1, 2 and 3, a recurring `5more` is one more level.
        are_few && tally.strays_with_digits <= tally.stray_examples.len()
    }
}

/// Watches for digits that are codes, whose zeros or last digits a number would lose.
#[derive(Clone, Debug, Default)]
pub(super) struct DigitCodes {
    is_ruled_out: bool,
    shortest: usize,
    longest: usize,
    cells: usize,
    with_zero: usize,
    with_two_zeros: usize,
}

impl DigitCodes {
    /// Takes a number that `count` cells hold.
    #[inline]
    pub(super) fn add(&mut self, text: &str, count: usize) {
        if self.is_ruled_out {
            return;
        }
        let text = unguarded(text);
        self.shortest = if self.cells == 0 { text.len() } else { self.shortest.min(text.len()) };
        self.longest = self.longest.max(text.len());
        self.is_ruled_out = self.shortest < 3 || !text.bytes().all(|byte| byte.is_ascii_digit());
        self.cells += count;
        self.with_zero += count * usize::from(text.starts_with('0'));
        self.with_two_zeros += count * usize::from(text.starts_with("00"));
    }

    /// Postcodes have a leading zero now and then. A count padded to a fixed width has several in
    /// nearly every cell, and is a number.
    pub(super) fn are_codes(&self) -> bool {
        let is_padded = self.shortest > 3 && self.with_two_zeros * 10 >= self.cells * 9;
        !self.is_ruled_out && (self.shortest > 15 || (self.with_zero > 0 && !is_padded))
    }
}
