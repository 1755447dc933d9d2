//! Matches a cell of any type to categories or items, as `predict` matches its text.
//!
//! `predict`'s own matcher is asked which kinds of spelling it accepts for each category.

use std::collections::{BTreeMap, BTreeSet};

use eclose_table::{LabelMatcher, MISSING_TEXTS, label_key};
use unicode_normalization::UnicodeNormalization;

use super::cell::{Cell, Refusal};
use super::expression::{all, any, is_in, number};
use super::number::is_decimal;
use crate::Kind;

/// SQLite before 3.46 cannot parse calls nested much over 25 deep, and the cell takes some of those.
const MOST_REPLACEMENTS: usize = 8;
/// Stands for every separator of a list. It is the picture of ASCII's unit separator.
const ITEM_END: &str = "␟";
/// The typographic forms of what ASCII has one sign for.
const TYPOGRAPHIC: &str = "‘’“”‐‑‒–—−";
/// `predict` takes these off the ends too. They are too rare to be worth that in every condition.
const RARE_PADDING: &str = "\u{b}\u{c}\u{1a}\u{85}\u{1680}\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\
    \u{2006}\u{2007}\u{2008}\u{2009}\u{200a}\u{200b}\u{200e}\u{200f}\u{2028}\u{2029}\u{202a}\u{202b}\
    \u{202d}\u{202e}\u{202c}\u{202f}\u{205f}\u{2060}\u{3000}\u{feff}\n\r";

pub(super) struct Category<'a> {
    cell: &'a Cell<'a>,
    known: &'a [String],
    matcher: LabelMatcher,
}

impl<'a> Category<'a> {
    pub(super) fn new(cell: &'a Cell<'a>) -> Self {
        let known = cell.feature.categories();
        let loose = LabelMatcher::new("", known);
        let matcher = if cell.source.is_exact(cell.feature) { loose.exactly() } else { loose };
        Self { cell, known, matcher }
    }

    pub(super) fn compared(&mut self, operator: &str, values: &[String]) -> String {
        let (present, markers) = (self.is_present(), self.markers());
        match operator {
            "is missing" => format!("({present}) IS NOT TRUE"),
            "is not missing" => present,
            "has" => format!("{present}\n    AND {}", self.has(&values[0])),
            "lacks" => format!("{present}\n    AND NOT {}", self.has(&values[0])),
            "!=" | "not in" => {
                format!("{present}\n    AND ({}) IS NOT TRUE", self.is_one_of(values))
            }
            _ if markers.iter().any(|marker| self.matcher.code(marker).is_some()) => {
                format!("{present}\n    AND {}", self.is_one_of(values))
            }
            _ => self.is_one_of(values),
        }
    }

    /// Refuses a cell with rare padding, or in full-width letters that no category has.
    pub(super) fn refusal(&self) -> Option<Refusal> {
        let mut ends = BTreeSet::new();
        for key in self.known.iter().map(|known| label_key(known)) {
            let letters = key.chars().take(1).filter(char::is_ascii_graphic);
            let cases = letters.flat_map(|letter| [letter, letter.to_ascii_uppercase()]);
            ends.extend(cases.filter_map(|letter| char::from_u32(letter as u32 + 0xfee0)));
        }
        let (cell, text) = (self.cell, self.cell.text());
        let mut ends: String = ends.into_iter().chain(RARE_PADDING.chars()).collect();
        ends.retain(|letter| {
            !cell.padding().contains(letter) && self.written().all(|known| known != letter)
        });
        (!cell.is_typed).then(|| Refusal {
            when: format!("{} <> {text}", cell.sql.trim(&text, &ends)),
            why: "starts or ends with an invisible or full-width character",
        })
    }

    /// The texts that are missing.
    fn markers(&self) -> Vec<String> {
        let usual = if self.cell.is_typed { &[][..] } else { &MISSING_TEXTS };
        let given = self.cell.source.missing.iter().map(|marker| marker.trim());
        let mut markers: Vec<String> =
            usual.iter().copied().chain(given).map(String::from).collect();
        markers.extend(self.cell.source.missing_numbers().map(|number| format!("{number:?}")));
        markers.retain(|marker| !self.known.contains(marker));
        markers
    }

    fn is_present(&self) -> String {
        match &self.literals(self.markers())[..] {
            [] => format!("{} IS NOT NULL", self.cell.column),
            markers => format!("{} NOT IN ({})", self.cell.text(), markers.join(", ")),
        }
    }

    fn is_one_of(&mut self, values: &[String]) -> String {
        let (mut verbatim, mut keys, mut numbers) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for value in values {
            let code = self.matcher.code(value);
            let mut stands_for_it = |text: &str| self.matcher.code(text) == code;
            let key = label_key(value);
            let mut spellings: Vec<String> = ["true", "false"].map(String::from).into();
            spellings.retain(|truth| stands_for_it(truth));
            if !self.cell.is_typed && stands_for_it(&format!(" {key}")) {
                spellings.extend([key.nfd().collect(), key]);
                let with_period = |key: &String| [key.clone(), format!("{key}.")];
                keys.extend(
                    spellings.iter().flat_map(with_period).filter(|key| stands_for_it(key)),
                );
            } else {
                verbatim.extend(spellings.into_iter().chain([value.clone()]));
            }
            for candidate in [value.parse().unwrap_or(f64::NAN), 0.0, 1.0] {
                let is_anothers = |known: &String| known != value && known.parse() == Ok(candidate);
                if candidate.is_finite()
                    && stands_for_it(&format!("{candidate}e0"))
                    && !self.known.iter().any(is_anothers)
                    && !numbers.contains(&number(candidate))
                {
                    if self.cell.is_typed && value.parse::<f64>().is_err() {
                        // This is a boolean, as SQLite and MySQL store it.
                        verbatim.extend([number(candidate), format!("{candidate:?}")]);
                    } else {
                        numbers.push(number(candidate));
                    }
                }
            }
        }

        let (sql, text, mut ways) = (self.cell.sql, self.cell.text(), Vec::new());
        if !verbatim.is_empty() {
            // A model that was learnt from columns in memory can tell categories by their padding.
            let is_padded = self.known.iter().any(|known| known.trim() != known);
            ways.push(is_in(
                if is_padded { &self.cell.raw } else { &text },
                &self.literals(verbatim),
            ));
        }
        if !keys.is_empty() {
            let keys: Vec<String> = keys.iter().map(|key| plain_sigma(key)).collect();
            let has_spaces = keys.iter().any(|key| key.contains(' '));
            ways.push(self.has_key(
                &if has_spaces { self.spaced(text.clone()) } else { text.clone() },
                &keys,
            ));
        }
        if !numbers.is_empty() {
            let unsigned = sql.trim_start(&text, "+");
            let value = format!(
                "CASE WHEN {} THEN {} END",
                is_decimal(sql, &unsigned),
                sql.double(&unsigned)
            );
            ways.push(is_in(&value, &numbers));
        }
        any(&ways)
    }

    /// Whether the cell lists an item, which then stands between two separators.
    fn has(&self, item: &str) -> String {
        let Kind::Item { separators, .. } = &self.cell.feature.kind else {
            unreachable!("only a list has items")
        };
        let (sql, is_exact) = (self.cell.sql, self.cell.source.is_exact(self.cell.feature));
        let key = plain_sigma(&label_key(item));
        let mut forms: BTreeSet<String> = match is_exact {
            true => [item.to_owned()].into(),
            false => [format!("{key}."), key.nfd().collect(), key.clone()].into(),
        };
        forms.retain(|form| !form.ends_with("..") || *form == key || form == item);

        let ends =
            |text: String, separator: char| sql.replace(&text, &separator.to_string(), ITEM_END);
        let mut list = self.spaced(separators.chars().fold(self.cell.raw.clone(), ends));
        if !is_exact {
            list = self.folded(&list, &self.replacements(&Vec::from_iter(forms.iter().cloned())));
        }
        list = sql.concat(&[sql.literal(ITEM_END), list, sql.literal(ITEM_END)]);
        for padded in [format!(" {ITEM_END}"), format!("{ITEM_END} ")] {
            list = sql.replace(&list, &padded, ITEM_END);
        }
        let found = |form: &String| sql.contains(&list, &format!("{ITEM_END}{form}{ITEM_END}"));
        format!("({})", any(&forms.iter().map(found).collect::<Vec<_>>()))
    }

    /// The cell's `text` with one space for each run of blanks.
    fn spaced(&self, text: String) -> String {
        let sql = self.cell.sql;
        let written = self.written();
        let blanks: BTreeSet<char> = self
            .cell
            .padding()
            .chars()
            .chain(written)
            .filter(|&letter| letter.is_whitespace() && letter != ' ')
            .collect();
        let text =
            blanks.iter().fold(text, |text, blank| sql.replace(&text, &blank.to_string(), " "));
        // No tab is left, so one can mark each space that another follows.
        [(" ", " \t"), ("\t ", ""), ("\t", "")]
            .iter()
            .fold(text, |text, (from, to)| sql.replace(&text, from, to))
    }

    /// Whether `text` is one of `keys`, but for its letter case and typography.
    fn has_key(&self, text: &str, keys: &[String]) -> String {
        let replacements = self.replacements(keys);
        if replacements.len() <= MOST_REPLACEMENTS || keys.concat().chars().count() == 1 {
            return is_in(&self.folded(text, &replacements), &self.literals(keys));
        }
        let [key] = keys else {
            let (some, others) = keys.split_at(keys.len() / 2);
            return any(&[self.has_key(text, some), self.has_key(text, others)]);
        };
        // A few letters at a time need few replacements.
        let letters: Vec<char> = key.chars().collect();
        let pieces = letters.chunks(MOST_REPLACEMENTS).enumerate().map(|(index, piece)| {
            let (start, piece) = (index * MOST_REPLACEMENTS + 1, [String::from_iter(piece)]);
            let text = format!("SUBSTR({text}, {start}, {})", piece[0].chars().count());
            is_in(&self.folded(&text, &self.replacements(&piece)), &self.literals(&piece))
        });
        all(&pieces
            .chain([format!("SUBSTR({text}, {}) = ''", letters.len() + 1)])
            .collect::<Vec<_>>())
    }

    /// The characters beyond ASCII that fold to a part of some key, and what they fold to. `LOWER`
    /// knows them in some databases and locales only.
    fn replacements(&self, keys: &[String]) -> BTreeMap<char, String> {
        let capitals = keys.iter().flat_map(|key| key.chars().flat_map(char::to_uppercase));
        let written = self.written();
        let candidates = capitals.chain(written).chain(TYPOGRAPHIC.chars()).chain(['ς']);
        candidates
            .filter(|letter| !letter.is_ascii() && !letter.is_whitespace())
            .map(|letter| (letter, plain_sigma(&label_key(&letter.to_string()))))
            .filter(|(letter, folded)| {
                *folded != letter.to_string() && keys.iter().any(|key| key.contains(folded))
            })
            .collect()
    }

    /// The characters of the categories, or of the item.
    fn written(&self) -> impl Iterator<Item = char> {
        self.known.iter().map(String::as_str).chain(self.cell.feature.item()).flat_map(str::chars)
    }

    fn folded(&self, text: &str, replacements: &BTreeMap<char, String>) -> String {
        let replace = |text: String, (from, to): (&char, &String)| {
            self.cell.sql.replace(&text, &from.to_string(), to)
        };
        format!("LOWER({})", replacements.iter().fold(text.to_owned(), replace))
    }

    fn literals(&self, texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
        texts.into_iter().map(|text| self.cell.sql.literal(text.as_ref())).collect()
    }
}

/// The one letter whose lower case depends on its place in the word.
fn plain_sigma(key: &str) -> String {
    key.replace('ς', "σ")
}
