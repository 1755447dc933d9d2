//! One paper's part of `results/`: its text on the page, and its files.

use std::fmt::Display;

use eclose_plot::{Figure, TextTable, rounded};

use super::claim::Claim;

/// The significant digits of a figure's numbers. The last digits of an interval depend on the
/// system's mathematical library, and the files must not.
const DIGITS: usize = 6;

pub(super) struct Section {
    folder: &'static str,
    pub(super) text: String,
    /// Each file's name in the paper's folder, and its contents.
    pub(super) files: Vec<(String, String)>,
    /// A line for each claim, for the terminal.
    pub(super) verdicts: String,
}

impl Section {
    pub(super) fn new(folder: &'static str) -> Self {
        Self { folder, text: String::new(), files: Vec::new(), verdicts: String::new() }
    }

    pub(super) fn heading(&mut self, title: impl Display) {
        self.paragraph(format_args!("### {title}"));
    }

    pub(super) fn paragraph(&mut self, markdown: impl Display) {
        self.text += &format!("\n{}\n", markdown.to_string().trim_end());
    }

    /// Shows a table, and keeps it as CSV and Markdown.
    pub(super) fn table(&mut self, name: &str, table: &TextTable) {
        self.paragraph(table.to_markdown());
        self.linked_table(name, "This table", table);
    }

    /// Keeps a table that is too long for the page, and links to it.
    pub(super) fn linked_table(&mut self, name: &str, title: &str, table: &TextTable) {
        let csv = self.file(name, "csv", with_split_intervals(table).to_csv());
        let markdown = self.file(name, "md", table.to_markdown());
        self.paragraph(format_args!("{title}: [CSV]({csv}), [Markdown]({markdown})."));
    }

    /// Shows a figure, and keeps its numbers as CSV.
    pub(super) fn figure(&mut self, name: &str, description: &str, figure: &Figure) {
        let svg = self.file(name, "svg", figure.to_svg());
        let mut numbers = figure.numbers();
        let first = numbers.header.iter().take_while(|title| *title != "y").count();
        for cell in numbers.rows.iter_mut().flat_map(|row| &mut row[first..]) {
            if let Ok(number) = cell.parse() {
                *cell = rounded(number, DIGITS);
            }
        }
        let csv = self.file(name, "csv", numbers.to_csv());
        self.paragraph(format_args!("![{description}]({svg})\n\n{description}. [Numbers]({csv})."));
    }

    /// Shows each claim's verdict, and keeps every comparison behind them.
    pub(super) fn claims(&mut self, claims: &[Claim]) {
        let mut table = TextTable::new(["claim", "published", "measured", "met in", "verdict"]);
        for claim in claims {
            let (count, verdict) = (claim.count(), claim.verdict());
            table.push([claim.id, claim.published, &claim.measured(), &count, verdict]);
            self.verdicts +=
                &format!("{:4}{verdict:14}{count:>9}  {}\n", claim.id, claim.published);
        }
        self.heading("Claims");
        self.paragraph(
            "\"Measured\" gives the lowest and the highest figure among a claim's settings. \
             A difference is the subject's mean less its rival's, or less the published figure.",
        );
        self.table("claims", &table);
        let evidence = Claim::evidence(claims);
        self.linked_table("evidence", "Every comparison behind the verdicts", &evidence);
    }

    /// Adds a file, and returns its path from the page.
    fn file(&mut self, name: &str, extension: &str, contents: String) -> String {
        self.files.push((format!("{name}.{extension}"), contents));
        format!("{}/{name}.{extension}", self.folder)
    }
}

/// The table for other programs: a column of `7.1 [6.9, 7.3]` becomes three columns of numbers.
fn with_split_intervals(table: &TextTable) -> TextTable {
    fn parts(cell: &str) -> Vec<&str> {
        cell.split([' ', '[', ',', ']', '–']).filter(|part| !part.is_empty()).collect()
    }
    let has_intervals = |column: usize| {
        let mut cells = table.rows.iter().map(|row| row[column].as_str());
        cells.clone().flat_map(parts).all(|part| part.parse::<f64>().is_ok())
            && cells.any(|cell| cell.ends_with(']'))
    };
    let mut split = TextTable { header: Vec::new(), rows: vec![Vec::new(); table.rows.len()] };
    for (column, title) in table.header.iter().enumerate() {
        let cells = split.rows.iter_mut().zip(table.rows.iter().map(|row| &row[column]));
        if has_intervals(column) {
            split.header.extend(["", " low", " high"].map(|end| format!("{title}{end}")));
            for (row, cell) in cells {
                row.extend(parts(cell).into_iter().chain([""; 3]).take(3).map(String::from));
            }
        } else {
            split.header.push(title.clone());
            cells.for_each(|(row, cell)| row.push(cell.clone()));
        }
    }
    split
}

#[test]
fn intervals_become_columns_of_numbers() {
    let mut table = TextTable::new(["sizes", "mean"]);
    table.push(["2, 4, 8", "-1.5 [-2.0, 1e-3]"]);
    table.push(["2", "–"]);
    let csv = "sizes,mean,mean low,mean high\n\"2, 4, 8\",-1.5,-2.0,1e-3\n2,,,\n";
    assert_eq!(with_split_intervals(&table).to_csv(), csv);
}
