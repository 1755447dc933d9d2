//! One paper's part of `results/`: its text on the page, and its files.

use std::fmt::Display;

use eclose_plot::{Figure, TextTable};

use super::claim::Claim;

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
        let csv = self.file(name, "csv", table.to_csv());
        let markdown = self.file(name, "md", table.to_markdown());
        self.paragraph(format_args!("{title}: [CSV]({csv}), [Markdown]({markdown})."));
    }

    /// Shows a figure, and keeps its numbers as CSV.
    pub(super) fn figure(&mut self, name: &str, description: &str, figure: &Figure) {
        let svg = self.file(name, "svg", figure.to_svg());
        let csv = self.file(name, "csv", figure.numbers().to_csv());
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
