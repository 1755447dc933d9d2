//! The rows of a table that does not declare its columns: delimited text, or a sheet.

use std::collections::VecDeque;

use super::header::{column_names, has_row_names};
use super::heading::Heading;
use super::layout::Layout;
use super::non_rows::{HeaderCopies, Repeat, hides_rows, is_comment, is_ruled_line, lacks_values};
use super::record::{Record, Records};
use super::rows::{Opened, Rows, Traits};
use super::totals::{Totals, starts_with_total};
use crate::error::{Error, Result, counted, excerpt};
use crate::limits::MOST_COLUMNS;
use crate::options::ReadOptions;

const HEAD_ROWS: usize = 200;
const HEAD_BYTES: usize = 2 << 20;
/// A footer has no more lines than this.
const FOOTER_ROWS: usize = 30;
/// In a table no wider than this, a row may well have lost all its cells.
const NARROW: usize = 3;

/// Why a line is not a row of the table.
#[derive(Clone, Copy)]
enum Skip {
    Title,
    Units,
    Comment,
    RepeatedHeader,
    Ruled,
    Totals,
    Footer,
}

const SKIPS: [&str; 7] = [
    "above the table",
    "of units or descriptions",
    "of comment",
    "repeating the header",
    "of dashes",
    "of totals",
    "below the table",
];

pub(super) struct Grid<R> {
    cells: R,
    /// Rows that were read to look ahead.
    waiting: VecDeque<Record>,
    /// It is empty if there is no header.
    pub(super) names: Vec<String>,
    /// The header's main row.
    header: Option<Record>,
    copies: Option<HeaderCopies>,
    width: usize,
    /// The numbers of cells that a row may have, counting empty ones at its end.
    accepted_widths: [usize; 3],
    is_last_column_full: bool,
    is_ordered: Vec<bool>,
    totals: Totals,
    /// The lines ahead that hold nothing but separators.
    empty_rows: VecDeque<u64>,
    /// Whether those, and a sheet's empty rows, are rows of missing cells.
    keeps_empty_rows: bool,
    /// Whether those after the last row are rows too, and not what a spreadsheet left behind.
    may_end_empty: bool,
    last_line: u64,
    /// The empty lines that were skipped between rows, and the first of them.
    gaps: (u64, u64),
    /// For each [`Skip`]: how many lines, and the first one's number and text.
    skipped: [(usize, u64, String); SKIPS.len()],
}

impl<R: Records> Grid<R> {
    pub(super) fn new(mut cells: R, options: &ReadOptions, expected: &[String]) -> Result<Self> {
        let (mut head, mut bytes, mut record) = (Vec::new(), 0, Record::default());
        let mut empty_rows = VecDeque::new();
        while head.len() < HEAD_ROWS
            && (bytes < HEAD_BYTES || head.len() < 8)
            && read_filled(&mut cells, &mut record, &mut empty_rows)?
        {
            if record.len() > MOST_COLUMNS {
                let cause =
                    format!("{} columns are more than the limit of {MOST_COLUMNS}", record.len());
                return Err(Error::at(record.line, cause));
            }
            bytes += record.bytes();
            head.push(std::mem::take(&mut record));
        }
        if head.is_empty() {
            return Err(Error::Invalid("the file is empty: it has no header and no rows".into()));
        }

        let layout = Layout::find(&head, options, expected);
        let (header_rows, first_row) = (layout.header_rows.clone(), layout.header_rows.end);
        let header = layout.header.map(|at| &head[at]);
        let (mut names, used) = layout.header.map_or_else(Default::default, |main| {
            column_names(&head[header_rows.clone()], main - header_rows.start, expected)
        });
        let body = &head[first_row..];
        if names.len() + 1 == layout.width && has_row_names(body, layout.width, cells.separator()) {
            names.insert(0, String::new());
        }
        let full_width = if header.is_some() { names.len() } else { layout.width };
        // Columns at the end with no name and no cells are left by trailing separators.
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let width =
            body.iter().map(Record::extent).fold(named, usize::max).clamp(1, full_width.max(1));
        let mut grid = Self {
            cells,
            waiting: VecDeque::new(),
            last_line: head[..first_row].last().map_or(head[0].line - 1, |row| row.last_line),
            gaps: (0, 0),
            copies: HeaderCopies::new(&head[header_rows.clone()], &layout.is_ordered),
            header: header.cloned(),
            names,
            width,
            accepted_widths: [width, full_width, layout.width.max(width)],
            is_last_column_full: body
                .iter()
                .all(|row| row.len() > width || !row.get(width - 1).is_empty()),
            totals: Totals::new(body, width, &layout.is_ordered),
            empty_rows,
            keeps_empty_rows: false,
            may_end_empty: width <= NARROW
                || (0..width).all(|column| body.iter().any(|row| row.get(column).is_empty())),
            is_ordered: layout.is_ordered,
            skipped: Default::default(),
        };
        for (at, row) in head[..first_row].iter().enumerate() {
            if at < header_rows.start || !used[at - header_rows.start] {
                let is_below = layout.header.is_some_and(|main| at > main);
                grid.skip(if is_below { Skip::Units } else { Skip::Title }, row);
            }
        }
        grid.waiting = head.split_off(first_row).into();
        Ok(grid)
    }

    pub(super) fn opened<'a>(self) -> Opened<'a>
    where
        R: 'a,
    {
        let heading = |column: usize| {
            let name = self.names.get(column);
            let is_unnamed = name.is_some_and(String::is_empty);
            let name = name.cloned().unwrap_or_default();
            let header = self.header.as_ref().filter(|row| !is_unnamed && row.get(column) == name);
            let padded =
                header.map(|row| row.padded(column).to_owned()).filter(|padded| *padded != name);
            Heading { name, padded, is_unnamed, ..Heading::default() }
        };
        let has_header = self.header.is_some();
        Opened {
            headings: (0..self.width).map(heading).collect(),
            traits: Traits { has_header, is_sheet: self.is_sheet(), ..Traits::default() },
            rows: Box::new(self),
        }
    }

    /// Counts the empty lines above `record`. If one of them is a row, it takes the record's place.
    #[cold]
    fn cross_gap(&mut self, record: &mut Record) {
        let (start, mut empty) = (self.last_line + 1, Record::default());
        if self.is_sheet() {
            self.empty_rows.push_back(start);
        }
        if self.read_empty_row(&mut empty, record.line) {
            self.waiting.push_front(std::mem::replace(record, empty));
        }
        let (count, first) = self.gaps;
        self.gaps = (count + record.line - start, if count == 0 { start } else { first });
    }

    /// Reads the next empty row above the line `end`, if there is one and such rows are kept.
    fn read_empty_row(&mut self, record: &mut Record, end: u64) -> bool {
        while let Some(line) = self.empty_rows.pop_front_if(|line| *line < end) {
            if self.keeps_empty_rows && line > self.last_line {
                record.start(line);
                return true;
            }
        }
        false
    }

    fn is_sheet(&self) -> bool {
        self.cells.separator().is_none()
    }

    fn reason_to_skip(&mut self, record: &Record) -> Result<Option<Skip>> {
        if self.width == 1 {
            return Ok(None);
        }
        let is_short = record.len() < self.width;
        Ok(match self.copies.as_ref().and_then(|copies| copies.repeat(record)) {
            Some(Repeat::SameOrder) => Some(Skip::RepeatedHeader),
            Some(Repeat::OtherOrder) => {
                let cause = "the header comes again with its columns in another order; \
                             put them in one order before joining the files";
                return Err(Error::at(record.line, cause));
            }
            None if is_comment(record) && (is_short || self.is_prose(record)) => {
                Some(Skip::Comment)
            }
            None if is_short && is_ruled_line(record) => Some(Skip::Ruled),
            None if starts_with_total(record) && self.holds_totals(record)? => Some(Skip::Totals),
            None => None,
        })
    }

    /// A comment may hold as many commas as a row, but not the row's numbers.
    fn is_prose(&self, comment: &Record) -> bool {
        comment.get(0).starts_with("# ")
            && self.is_ordered.contains(&true)
            && lacks_values(comment, &self.is_ordered)
    }

    /// Whether this and all the remaining lines, which are then `waiting`, are remarks such as
    /// `Source: …` or `(300 rows)`. Unlike a row that was cut off, they have to stand apart.
    fn starts_footer(&mut self, record: &Record, follows_gap: bool) -> Result<bool> {
        if !self.is_remark(record) {
            return Ok(false);
        }
        let text = record.filled().next().unwrap_or("");
        if !(follows_gap && text.contains(' ') || text.starts_with('(') || text.contains(": ")) {
            return Ok(false);
        }
        let mut next = Record::default();
        while self.waiting.len() < FOOTER_ROWS
            && read_filled(&mut self.cells, &mut next, &mut self.empty_rows)?
        {
            self.waiting.push_back(std::mem::take(&mut next));
        }
        Ok(self.waiting.len() < FOOTER_ROWS && self.waiting.iter().all(|row| self.is_remark(row)))
    }

    #[inline]
    fn is_remark(&self, row: &Record) -> bool {
        let is_sparse = || self.width > 2 && row.get(1).is_empty() && row.extent() == 1;
        let is_wrapped_row = || {
            let pieces = |separator| row.get(0).split(char::from(separator)).count();
            self.cells.separator().map(pieces) == Some(self.width)
        };
        (row.len() < self.width || is_sparse())
            && lacks_values(row, &self.is_ordered)
            && !is_wrapped_row()
    }

    fn check_quotes(&self, record: &Record) -> Result<()> {
        match self.cells.separator() {
            Some(separator)
                if record.last_line > record.line
                    && self.width > 1
                    && hides_rows(record, separator, &self.is_ordered) =>
            {
                let cause = format!(
                    "a stray quote here and another on line {} enclose the rows between them; \
                     remove both, or write \"\"\"\" for a cell that is one quote",
                    record.last_line
                );
                Err(Error::at(record.line, cause))
            }
            _ => Ok(()),
        }
    }

    /// A row of totals is unlike the others, or else comes last and has a figure that could be a sum.
    fn holds_totals(&mut self, record: &Record) -> Result<bool> {
        if self.totals.is_unlike_data(record, &self.is_ordered) {
            return Ok(true);
        }
        if !self.totals.could_be_sums(record) {
            return Ok(false);
        }
        let mut next = Record::default();
        if self.waiting.is_empty() && read_filled(&mut self.cells, &mut next, &mut self.empty_rows)?
        {
            self.waiting.push_back(next);
        }
        Ok(self.waiting.is_empty())
    }

    fn check_width(&self, record: &Record) -> Result<()> {
        let (found, width) = (record.len(), self.width);
        let fits = found == width
            || record.extent() <= width
                && (self.accepted_widths.contains(&found)
                    || self.is_sheet()
                    || width == 1
                    // Unless the last cell is never empty, this could be a row shifted to the right.
                    || found > width && self.is_last_column_full);
        if fits {
            return Ok(());
        }
        let cure = match self.cells.separator() {
            None => "name every column, or clear the cells beside the table",
            Some(separator) if found == 1 && record.get(0).contains(char::from(separator)) => {
                "the whole line is inside one pair of quotes; remove them, or export the file again"
            }
            Some(_) if found > width && self.waiting.iter().any(|row| row.len() == found) => {
                "name every column in the header, put quotes around cells that hold the separator, set `separator`, or set `skip`"
            }
            Some(_) if found > width => {
                "put quotes around a cell that holds the separator, or set `separator`"
            }
            Some(_) => "complete the row or remove it",
        };
        let model = match &self.header {
            Some(header) => format!("the header on line {} has", header.line),
            None => "the other rows have".into(),
        };
        Err(Error::at(
            record.line,
            format!("found {}, but {model} {width}; {cure}", counted(found, "field")),
        ))
    }

    fn skip(&mut self, reason: Skip, record: &Record) {
        let (count, line, text) = &mut self.skipped[reason as usize];
        if *count == 0 {
            (*line, *text) =
                (record.line, excerpt(&record.filled().take(8).collect::<Vec<_>>().join(" ")));
        }
        *count += 1;
        self.last_line = self.last_line.max(record.last_line);
    }
}

impl<R: Records> Rows for Grid<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            match self.waiting.pop_front() {
                Some(waiting) => *record = waiting,
                None if read_filled(&mut self.cells, record, &mut self.empty_rows)? => {}
                None => return Ok(self.may_end_empty && self.read_empty_row(record, u64::MAX)),
            }
            if self.width == 1 && record.line > self.last_line + 1 {
                // With one column, an empty line between rows is a missing cell.
                self.waiting.push_front(std::mem::take(record));
                record.start(self.last_line + 1);
            }
            let follows_gap = record.line > self.last_line + 1;
            if let Some(reason) = self.reason_to_skip(record)? {
                self.skip(reason, record);
            } else if self.starts_footer(record, follows_gap)? {
                self.skip(Skip::Footer, record);
                std::mem::take(&mut self.waiting)
                    .iter()
                    .for_each(|row| self.skip(Skip::Footer, row));
            } else {
                self.check_quotes(record)?;
                self.check_width(record)?;
                if follows_gap {
                    self.cross_gap(record);
                }
                self.last_line = record.last_line;
                return Ok(true);
            }
        }
    }

    fn keep_empty_rows(&mut self) {
        self.keeps_empty_rows = true;
    }

    fn notes(&self) -> Vec<String> {
        let skipped = self.skipped.iter().zip(SKIPS).filter(|((count, ..), _)| *count > 0);
        let skipped = skipped.map(|((count, line, text), what)| {
            format!("skipped {} {what} (line {line}: {text})", counted(*count, "line"))
        });
        let (count, first) = self.gaps;
        skipped
            .chain((count > 0).then(|| {
                format!(
                    "skipped {} among the rows (line {first})",
                    counted(count as usize, "empty line")
                )
            }))
            .collect()
    }
}

/// The next row that is not empty. A lone `""` is a row: one missing cell.
/// The lines that it passes with nothing but separators are added to `empty_rows`.
fn read_filled(
    cells: &mut impl Records,
    record: &mut Record,
    empty_rows: &mut VecDeque<u64>,
) -> Result<bool> {
    while cells.read(record)? {
        if record.filled().next().is_some() || (record.len() == 1 && record.has_quotes) {
            return Ok(true);
        }
        empty_rows.extend((record.len() > 1).then_some(record.line));
    }
    Ok(false)
}
