use crate::*;

const CLEAN: &str =
    "town,price,rooms,sold\n\"Ely, Cambs\",1.5,2,yes\nNA,12.25,3,no\nNA,?,1,yes\nRye,7,4,no\n";

#[test]
fn a_resaved_file_gives_the_clean_files_table() {
    let expected = contents(&read(CLEAN));
    assert_eq!(
        expected[..2],
        ["town categorical Ely, Cambs|NA|NA|Rye", "price numeric 1.5|12.25|?|7"]
    );
    let separated =
        |separator| CLEAN.replace(',', separator).replace(&format!("Ely{separator}"), "Ely,");
    let (header, body) = CLEAN.split_once('\n').unwrap();
    for file in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        CLEAN.trim_end().into(),
        separated(";").replace('.', ","),
        separated("\t").replace('.', ","),
        separated("|"),
        separated(" "),
        separated(",\t"),
        separated(" , ").replace('\n', "\u{a0}\n "),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\n{}", separated(";")),
        format!("Sales\n\n{CLEAN}"),
        format!("Sales, by town\nMarch, 2024\n{}", separated(";").replace('.', ",")),
        format!("Sales,,,\n,,,\n{CLEAN}"),
        format!("Exported,2024-03-01\nRows,4\n{CLEAN}"),
        format!("# one, two\n{CLEAN}# end\n"),
        format!("```csv\n{CLEAN}```\n"),
        format!("Place,House,,\n{CLEAN}"),
        format!("{header}\n,EUR,count,\n{body}"),
        format!("{header}\n{}", body.replace('\n', ",\n")),
        format!("{header},\n{body}"),
        format!("{header}\n---,---,:--,---\n{body}"),
        format!("{CLEAN}Average,6.9,2.5,\n"),
        format!("{header}\n,-,-,\n{body}"),
        format!("{CLEAN}Total,20.75,10,\n"),
        CLEAN.replace("Rye", &format!("{header}\nRye")),
        CLEAN.replace("no\nNA", "no,\nNA"),
        format!("{CLEAN}\nSales by town\nPrinted on Monday, by Ann\n"),
        format!("{CLEAN}Source: the land registry,,,\n"),
        format!(",House,,sold\ntown,price,rooms,\n{body}"),
        format!("{CLEAN}(4 rows)\n"),
        format!("{}+----+----+\n", separated("|").replacen('\n', "\n----+----\n", 1)),
        format!("# one, two, three, four\n{CLEAN}# five, six, seven, eight\n"),
        format!(
            "{header}\nWhere?,What did the buyer pay for it?,Rooms?,Sold?\nQ1,Q2,Q3,Q4\n{body}"
        ),
        CLEAN.replace("Rye", &format!("{}\nRye", header.to_uppercase())),
        CLEAN.replace("Rye", "\u{feff}\"town\",price,rooms,sold\nRye"),
    ] {
        assert_eq!(
            read_with(&file, "").map(|table| contents(&table)).map_err(|error| error.to_string()),
            Ok(expected.clone()),
            "{file:?}"
        );
    }
}

#[test]
fn skipped_lines_are_noted() {
    let table = read(format!("Sales\n{CLEAN}Total,20.75,10,\n"));
    assert_noted(table.notes(), &["above the table", "line 1", "Sales"]);
    assert_noted(table.notes(), &["totals", "line 7"]);
    let table = read(CLEAN.replace("Rye", ",,,\nRye") + "\nEnd of report\n");
    assert_noted(table.notes(), &["1 empty line", "line 5"]);
    assert_noted(table.notes(), &["below the table", "line 8"]);
}

#[test]
fn rows_that_only_resemble_other_lines_are_kept() {
    assert_eq!(read("id,address,n\n1,\"5 Mill Lane, Ely\nCambs, UK\",2\n2,Rye,3\n").rows(), 2);
    assert_eq!(read_with("a,b\nb,a\na,b\na,a\n", "header = true").unwrap().rows(), 3);
    assert_eq!(read("c,n,m\nu,unknown,unknown\nv,1,2\nv,3,4\nv,5,6\n").rows(), 4);
    assert_eq!(read("tag,n,y\n# one,1,a\n#two,2,b\nthree,3,a\n").rows(), 3);
}

#[test]
fn a_company_named_total_is_not_a_row_of_totals() {
    assert_eq!(read("firm,price,sold\nShell,1,yes\nTotal,2,no\n").rows(), 2);
    assert_eq!(read("firm,price,sold\nTotal,1,0\nShell,1,1\nTotal,2,1\n").rows(), 3);
    assert_eq!(read("firm,price,sold\nShell,1,0\nEni,1,1\nTotal,2,1\n").rows(), 2);
    assert_eq!(read("firm,price,sold\nShell,3,0\nEni,1,1\nTotal,2,1\n").rows(), 3);
    // The last figure is the largest, but no sum.
    assert_eq!(read("firm,price,sold\nBP,3,0\nEni,4,1\nShell,7,1\nTotal,9,1\n").rows(), 4);
    let sorted = (0..300).map(|n| format!("{},{n}\n", if n < 250 { "Good" } else { "Average" }));
    assert_eq!(read(format!("rating,n\n{}", sorted.collect::<String>())).rows(), 300);
    // Every row leaves that column empty.
    assert_eq!(read("firm,price,sold\nShell,3,\nTotal,2,\nEni,1,\n").rows(), 3);
}

#[test]
fn a_last_row_of_sums_is_skipped_whatever_its_label() {
    let table = read("y,x,z\na,1,5\nb,2,6\na,3,7\nb,4,1.5\nYhteensä,10,19.5\n");
    assert_noted(table.notes(), &["last row", "sums"]);
    assert_eq!(table.with_target(Some("y")).unwrap().classes(), ["a", "b"]);
    assert_eq!(read("x,z\n1,5\n2,6\n3,7\n4,1\n10,20\n").rows(), 5);
}

#[test]
fn details_as_wide_as_the_table_are_not_its_header() {
    let table = read("Name:,Survey\nDate:,2024-01-01\n\nx,y\n1,a\n2,b\n3,a\n4,b\n");
    assert_eq!(cells(&table, "x"), "1|2|3|4");
}

#[test]
fn a_header_is_told_from_data() {
    let many = |row: &str| row.repeat(15);
    for (file, has_header) in [
        ("b,30.83,+\na,58.67,-\na,?,+\n".to_owned(), false),
        ("?,?,+\na,58.67,-\na,3,+\nb,4,+\n".to_owned(), false),
        ("1,2,3\n4,5,6\n".to_owned(), false),
        ("39, State-gov, <=50K\n".to_owned(), false),
        (many("x,o,win\no,x,loss\n"), false),
        (many("unknown,a\n1,b\n2,a\n3,b\n4,a\n5,b\n"), false),
        (format!("shape,y\n{}", many("cube,a\nball,b\n")), true),
        (format!("x,y\n{}", many("1,y\n2,n\n")), true),
        (format!("2019,2020,2021,class\n{}", many("5,3,4,a\n2,7,1,b\n")), true),
        (format!("id,2019,2020,2021,class\n{}", many("1,5,3,4,0\n2,2,7,1,1\n")), true),
        (format!("0,1,2\n{}", many("0.5,0.3,1\n0.2,0.7,0\n")), true),
        ("name,colour\nAda,red\n".to_owned(), true),
        ("a,b\n".to_owned(), true),
    ] {
        let table = read(&file);
        assert_eq!(
            (table.has_header(), table.rows()),
            (has_header, file.lines().count() - usize::from(has_header)),
            "{file}"
        );
    }
}

#[test]
fn a_junk_line_above_headerless_rows_is_skipped() {
    let table = read("|1x3 Cross validator\n25, Private, <=50K.\n38, Private, >50K.\n");
    assert_eq!(cells(&table, "column_1"), "25|38");
    assert_eq!(cells(&read("Sales,,\n25,a,+\n38,b,-\n"), "column_1"), "25|38");
}

#[test]
fn options_override_the_layout() {
    assert_eq!(cells(&read_with("1,2\n3,4\n", "header = true").unwrap(), "2"), "4");
    assert_eq!(read_with("a,b\nc,d\n", "header = false").unwrap().rows(), 2);
    assert_eq!(
        cells(&read_with("x,y\na:b\n1,5:2\n", "separator = ':'\nskip = 1").unwrap(), "a"),
        "1.5"
    );
}

#[test]
fn quotes_keep_separators_quotes_and_line_breaks() {
    let table =
        read("x,y\n\"a,\"\"b\"\"\r\n\r\nc\",1\n5\" nail,2\n\"Ada\" L,3\n  \"d,e\" ,4\n\"\",5\n");
    assert_eq!(cells(&table, "x"), "a,\"b\"\n\nc|5\" nail|\"Ada\" L|d,e|?");
}

#[test]
fn a_broken_row_gets_its_line_and_cause() {
    for (file, words) in [
        ("a,b,c\n1,2,3\n\n4,5\n", &["line 4", "2 fields", "has 3"][..]),
        ("a,b,c\r1,\"x\ry\",3\r4,5,6,7\r", &["line 4", "4 fields", "quotes"]),
        ("a,b\n1,5,x\n2,5,y\n3,5,x\n", &["line 2", "3 fields", "has 2"]),
        ("a,b,c\n1,x,\n2,y,z,\n3,x,w\n", &["line 3", "4 fields"]),
        ("a;b;c\n\"1;2;3\"\n\"4;5;6\"\n", &["line 2", "1 field", "has 3", "one pair of quotes"]),
        ("a,b\n1,\"x\n2,y\n3,z\n", &["line 2", "never closed"]),
        ("a,b\n1,\"x\n2,y\n3,\"z\"\n", &["line 2", "never closed"]),
        ("a,b,c\nx,1,u\n\",2,v\ny,3,u\n\",4,v\nx,5,u\n", &["line 3", "stray quote", "line 5"]),
        ("a,b,c\n1,x,2\n3,y,4\nc,b,a\n5,x,6\n7,y,8\n9,x,1\n2,y,3\n", &["line 4", "another order"]),
        ("a,b,c\nx,1,u\ny,2,v\nNew York", &["line 4", "1 field"]),
        ("a,b,c\nx,1,u\nNote: see below\ny,2,v\n", &["line 3", "1 field"]),
        ("a,b\n1,x,5\n2,y,6\n", &["line 2", "name every column"]),
        ("\n \n", &["empty"]),
        ("[{\"a\": 1}]", &["JSON"]),
    ] {
        assert_refused(read_with(file, ""), words);
    }
}

#[test]
fn an_older_encoding_is_refused_with_the_option_that_reads_it() {
    let file = b"town,y\nBern,a\nZ\xfcrich,b\n";
    assert_refused(read_with(file, ""), &["line 3", "`encoding` to windows-1252"]);
    assert_refused(read_with(file, "encoding = 'utf-8'"), &["line 3"]);
    assert_refused(read_with(file, "encoding = 'klingon'"), &["not an encoding"]);
    assert_eq!(cells(&read_with(file, "encoding = 'latin-1'").unwrap(), "town"), "Bern|Zürich");

    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(contents(&read(&utf16)), contents(&read(CLEAN)));
    assert_refused(read_with(&utf16[2..], ""), &["`encoding` to utf-16le"]);
}

#[test]
fn repeated_and_empty_names_become_distinct() {
    let table = read("x,,x,x.1\n1,2,3,4\n5,6,7,8\n");
    let names: Vec<_> = table.columns().iter().map(|column| column.name()).collect();
    assert_eq!(names, ["x", "column_2", "x.2", "x.1"]);
    assert_noted(table.notes(), &["column 3", "x.2"]);
}

#[test]
fn a_missing_file_is_named() {
    assert_refused(
        Table::read("no-such-file.csv", &options("")),
        &["cannot open no-such-file.csv"],
    );
}
