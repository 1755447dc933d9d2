use std::io::{Cursor, Write};

use eclose_table::RowReader;

use crate::*;

/// A workbook whose sheets have these names and `<row>` elements. Styles 1 to 3 are a date, a time
/// and a duration. Its one shared string is 30,000 letters long.
fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (at, (name, rows)) in sheets.iter().enumerate() {
        let (rows, merged) = rows.split_at(rows.find("<mergeCells>").unwrap_or(rows.len()));
        add(
            &format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>"),
        );
        list += &format!(r#"<sheet name="{name}" sheetId="{at}" r:id="r{at}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{at}" Type="{RELATIONS}/worksheet" Target="worksheets/{at}.xml"/>"#
        );
    }
    add(
        "_rels/.rels",
        format!(
            r#"<Relationships><Relationship Id="w" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
        ),
    );
    add(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{list}</sheets></workbook>"#),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="20"/><xf numFmtId="46"/></cellXfs></styleSheet>"#
            .into(),
    );
    add("xl/sharedStrings.xml", format!("<sst><si><t>{}</t></si></sst>", "a".repeat(30_000)));
    archive.finish().unwrap().into_inner()
}

/// Cells parted by `|`: a number, a day count after `@`, an error, or text.
fn row(number: u32, cells: &str) -> String {
    let cell = |(text, letter): (&str, char)| match text {
        "" => String::new(),
        _ if text.parse::<f64>().is_ok() => format!(r#"<c r="{letter}{number}"><v>{text}</v></c>"#),
        _ if text.starts_with('@') => {
            format!(r#"<c r="{letter}{number}" s="1"><v>{}</v></c>"#, &text[1..])
        }
        _ if text.starts_with('#') => format!(r#"<c r="{letter}{number}" t="e"><v>{text}</v></c>"#),
        _ => format!(r#"<c r="{letter}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    format!(
        r#"<row r="{number}">{}</row>"#,
        cells.split('|').zip('A'..).map(cell).collect::<String>()
    )
}

fn sales() -> String {
    let rows = [
        (1, "Sales"),
        (3, "price|day|sold"),
        (4, "1.234|@45322|yes"),
        (5, "#DIV/0!|@45323.5|no"),
        (7, "12"),
    ];
    rows.map(|(number, cells)| row(number, cells)).concat()
}

#[test]
fn a_sheet_gives_numbers_dates_and_missing_cells() {
    let expected = [
        "price numeric 1.234|?|12",
        "day date 2024-01-31|2024-02-01 12:00:00|?",
        "sold categorical yes|no|?",
    ];
    assert_eq!(contents(&read(workbook(&[("Data", sales())]))), expected);
}

#[test]
fn the_largest_sheet_is_read_unless_another_is_named() {
    let file = workbook(&[("Cover", row(1, "a|b") + &row(2, "1|2")), ("Data", sales())]);
    assert_noted(read(&file).notes(), &["sheet \"Data\"", "`sheet`"]);
    assert_eq!(cells(&read_with(&file, "sheet = 'cover'").unwrap(), "b"), "2");
    assert_refused(read_with(&file, "sheet = 'Sums'"), &["Sums", "\"Cover\", \"Data\""]);
}

#[test]
fn a_cell_in_the_far_corner_is_refused_by_its_row() {
    let corner = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    assert_refused(
        read_with(workbook(&[("Data", sales() + corner)]), ""),
        &["line 1048576", "beside the table"],
    );
}

#[test]
fn a_damaged_workbook_is_refused() {
    assert_refused(read_with(&workbook(&[("Data", sales())])[..200], ""), &["not a readable xlsx"]);
}

#[test]
fn a_cell_merged_downwards_fills_its_rows_and_a_margin_is_no_column() {
    let rows = ["|town|rooms", "|Ely|1", "||2", "||3", "|Rye|4"];
    let sheet: String = (1..).zip(rows).map(|(number, cells)| row(number, cells)).collect();
    let sheet = sheet + r#"<mergeCells><mergeCell ref="B2:B3"/></mergeCells>"#;
    let expected = ["town categorical Ely|Ely|?|Rye", "rooms numeric 1|2|3|4"];
    assert_eq!(contents(&read(workbook(&[("Data", sheet)]))), expected);
}

#[test]
fn times_and_durations_are_read_by_the_clock() {
    let styled = |style: &str| {
        let days = ["x", "@0.229166666666667", "@0.5", "@1", "@1.25"];
        let rows: String = (1..).zip(days).map(|(number, cell)| row(number, cell)).collect();
        workbook(&[("Data", rows.replace(r#"s="1""#, style))])
    };
    assert_eq!(contents(&read(styled(r#"s="2""#))), ["x time 05:30|12:00|00:00|06:00"]);
    assert_eq!(contents(&read(styled(r#"s="3""#))), ["x time 05:30|12:00|24:00|30:00"]);

    // A model that tests the column as a number gets the number that the sheet stores.
    let file = Cursor::new(styled(r#"s="2""#));
    let mut rows = RowReader::from_reader(file, &options(""), &["x"]).unwrap();
    assert!(rows.advance().unwrap() && rows.advance().unwrap());
    assert_eq!(rows.number(0).unwrap(), 0.5);
}

#[test]
fn the_sheet_whose_header_has_the_target_is_read() {
    let variables = ["name|meaning", "price|in euros", "sold|or not"].into_iter().chain(["a|b"; 9]);
    let lookup: String = (1..).zip(variables).map(|(number, cells)| row(number, cells)).collect();
    let file = workbook(&[("Codes", lookup), ("Data", sales())]);
    assert_eq!(cells(&read_for(&file, "sold", "").unwrap(), "sold"), "yes|no|?");
    let rows = RowReader::from_reader(Cursor::new(file.clone()), &options(""), &["price"]);
    assert_eq!(rows.unwrap().names(), ["price", "day", "sold"]);
    let absent = read_for(&file, "profit", "").unwrap().with_target(Some("profit"));
    assert_refused(absent, &["no column", "\"Codes\", \"Data\"", "`sheet`"]);
}

#[test]
fn a_shared_string_is_held_once_however_many_cells_have_it() {
    let cell = |number| format!(r#"<row r="{number}"><c r="A{number}" t="s"><v>0</v></c></row>"#);
    let file = workbook(&[("Data", row(1, "remark") + &(2..2000).map(cell).collect::<String>())]);
    let memory = allocation_counter::measure(|| {
        let mut rows =
            RowReader::from_reader(Cursor::new(file), &options(""), &["remark"]).unwrap();
        assert!(rows.advance().unwrap() && rows.text(0).len() == 30_000);
    });
    assert!(memory.bytes_max < 10 << 20, "{memory:?}");
}
