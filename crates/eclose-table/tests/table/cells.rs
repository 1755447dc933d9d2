use eclose_table::{Kind, format_date, parse_date};

use crate::*;

#[track_caller]
fn column(texts: &str) -> String {
    let table = read(file_with(texts.split('|')));
    format!("{} {}", table.columns()[0].kind(), cells(&table, "x"))
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (texts, numbers) in [
        ("1e3|-2.5E-1|+4|.5|7.|-0", "1000|-0.25|4|0.5|7|0"),
        ("1,5|1,2E+03|-,5", "1.5|1200|-0.5"),
        ("1,234|5.5|12,34,567|1,234,567.25", "1234|5.5|1234567|1234567.25"),
        ("1.234|5,5|1.234.567,25", "1234|5.5|1234567.25"),
        ("1.234|0.125", "1.234|0.125"),
        ("1\u{a0}234,5|1 000|1'234,25", "1234.5|1000|1234.25"),
        ("$1,200.50|-$3|$-4|($5)|6", "1200.5|-3|-4|-5|6"),
        ("12,5 €|7 €|3- €", "12.5|7|-3"),
        ("12%|7.5 %|0", "12|7.5|0"),
        ("70 kg|65.5kg", "70|65.5"),
        ("−3|１２．５", "-3|12.5"),
        ("1 Year|2 years|3YEARS", "1|2|3"),
        ("Rs. 1,200.50|Rs.500|Rs 7", "1200.5|500|7"),
        ("'12|'7.5|\u{202a}3\u{202c}", "12|7.5|3"),
        ("1|#####|Err:502|#¡DIV/0!|#N/D|2", "1|?|?|?|?|2"),
        ("01|02|12", "1|2|12"),
        ("00202|00043|00280", "202|43|280"),
        ("1|NA|#DIV/0!|n/a| |-|NaN|2", "1|?|?|?|?|?|?|2"),
    ] {
        assert_eq!(column(texts), format!("numeric {numbers}"), "{texts}");
    }
}

#[test]
fn what_only_looks_like_numbers_stays_text() {
    for texts in [
        "02134|10001|94105",
        "12345678901234567|12345678901234568",
        "2|3|4|5more|5more|2|3|4",
        "'02134|'10001|'94105",
        "MAR2024|MAY2024",
        "5k|10k|20k",
        "1.2.3|1.2.10|2.0.1",
        "6 months|2 years|6 months",
        "10-14|15-19|5-9",
        "NA|EU|NA",
        "+|-|+",
    ] {
        assert_eq!(column(texts), format!("categorical {texts}"));
    }
}

#[test]
fn a_number_that_could_be_read_two_ways_is_refused() {
    for texts in [["1.234", "12", "5.678"], ["1,234", "12", "5,678"]] {
        assert_refused(read_with(file_with(texts), ""), &["line 2", texts[0], "`decimal`"]);
    }
    assert_refused(read_with("x,y\n\"1,234\",a\n12,b\n", ""), &["`decimal`"]);
    assert_refused(read_with(file_with(["1.5", "2,5", "1.234"]), ""), &["line 4", "2,5"]);
    assert_refused(read_with(file_with(["1.234", "1.5"]), "decimal = ','"), &["line 2", "1.5"]);

    let file = file_with(["1.234", "12"]);
    assert_eq!(cells(&read_with(&file, "decimal = 'point'").unwrap(), "x"), "1.234|12");
    assert_eq!(cells(&read_with(&file, "decimal = 'comma'").unwrap(), "x"), "1234|12");
    assert_eq!(cells(&read("x,y\n1.234,a\n12,b\n"), "x"), "1.234|12");
    assert!(read_with(&file, "ignore = ['x']").is_ok());
}

#[test]
fn another_column_settles_the_decimal_mark_with_a_note() {
    let table = read("x;z\n1.234;0,5\n12;3\n");
    assert_eq!(cells(&table, "x"), "1234|12");
    assert_noted(table.notes(), &["1.234", "as 1234"]);
}

#[test]
fn the_last_row_can_overturn_what_the_first_rows_suggested() {
    let thousands = (100..400).map(|row| format!("1.{row}"));
    let table = read(file_with(thousands.chain(["2,5".into()])));
    assert_eq!(table.columns()[0].as_ordered().unwrap()[..2], [1100.0, 1101.0]);

    let days = (0..144).map(|row| format!("{}/{}/2024", row % 12 + 1, row / 12 + 1));
    let table = read(file_with(days.chain(["12/31/2024".into()])));
    assert_eq!(table.columns()[0].text(1).unwrap(), "2024-02-01");

    let codes = (0..3000)
        .map(|row| if row < 2800 { format!("{}.50", row % 200) } else { format!("V{}", row % 9) });
    let table = read(file_with(codes));
    assert_eq!(table.columns()[0].text(7).unwrap(), "7.50");
    assert_noted(table.notes(), &["line 2802", "`numeric`"]);

    let postcodes = (10_000..10_200).chain([2134]).map(|code| format!("{code:05}"));
    assert_eq!(read(file_with(postcodes)).columns()[0].text(200).unwrap(), "02134");
}

#[test]
fn a_few_stray_cells_are_missing_and_noted() {
    for rows in [20, 2000] {
        let texts = (0..rows)
            .map(|row| if row % (rows / 2) == 3 { "about 7".into() } else { row.to_string() });
        let table = read(file_with(texts));
        assert_eq!((table.columns()[0].kind(), table.columns()[0].missing()), (Kind::Numeric, 2));
        assert_noted(table.notes(), &["2 cells", "about 7", "line 5"]);
    }
    let texts = (0..90).map(|row| if row % 3 == 0 { "unknown".into() } else { row.to_string() });
    assert_eq!(read(file_with(texts)).columns()[0].missing(), 30);
    let texts = (0..300).map(|row| format!("{row}{}", if row % 50 == 0 { "*" } else { "" }));
    assert_eq!(read(file_with(texts)).columns()[0].missing(), 6);
    let texts = (0..30).map(|row| format!("{row} furlongs"));
    assert_noted(read(file_with(texts)).notes(), &["0 furlongs", "plain numbers"]);
}

#[test]
fn numbers_in_different_units_are_refused() {
    for (usual, odd) in [("$", "€5"), ("", "5%")] {
        let texts = (1..30).map(|row| format!("{usual}{row}")).chain([odd.into()]);
        assert_refused(read_with(file_with(texts), ""), &["line 31", odd, "same unit"]);
    }
}

#[test]
fn dates_are_read_as_people_write_them() {
    for texts in [
        "2024-01-31|2024-02-01",
        "2024/1/31|2024.02.01",
        "31/01/2024|01/02/2024",
        "1/31/2024|2/1/2024",
        "1/31/24|2/1/24",
        "31JAN2024|01FEB2024:00:00:00",
        "2024年1月31日|2024. 02. 01.",
        "2024-01-31 00:00:00 +0000 UTC|02/2024",
        "31.01.2024|1.2.2024",
        "31 Jan 2024|1-Feb-24",
        "Wednesday, January 31st, 2024|feb. 1 2024",
        "2024-01-31T00:00:00.000Z|2024-02-01 12:00 AM",
        "2024-01-31T05:30+05:30|2024-01-31 19:00:00 -0500",
    ] {
        assert_eq!(column(texts), "date 2024-01-31|2024-02-01", "{texts}");
    }
    assert_eq!(parse_date("2001-09-09 01:46:40"), Some(1e9));
    assert_eq!(format_date(-0.25), "1969-12-31 23:59:59.75");
    assert_eq!([parse_date("2023-02-29"), parse_date("01/02/2024")], [None, None]);
}

#[test]
fn day_or_month_first_is_asked_and_never_guessed() {
    let file = file_with(["01/02/2024", "03/04/2024"]);
    assert_refused(read_with(&file, ""), &["line 2", "01/02/2024", "`date-order`"]);
    assert_eq!(
        cells(&read_with(&file, "date-order = 'dmy'").unwrap(), "x"),
        "2024-02-01|2024-04-03"
    );
    assert_eq!(
        cells(&read_with(&file, "date-order = 'mdy'").unwrap(), "x"),
        "2024-01-02|2024-03-04"
    );
    assert_refused(read_with(file_with(["24-01-15", "24-02-20"]), ""), &["ymd"]);
    assert_refused(
        read_with(file_with(["13/01/2024", "01/13/2024", "01/02/2024"]), ""),
        &["line 4", "line 3"],
    );
}

#[test]
fn two_digit_years_take_the_centuries_that_keep_a_column_together() {
    for (years, expected) in [
        ("51|87|99", "1951|1987|1999"),
        ("45|72|99|05", "1945|1972|1999|2005"),
        ("31|44|60", "1931|1944|1960"),
        ("24|39|54", "2024|2039|2054"),
        ("26|36|46|62|72|82|92|02|12", "1926|1936|1946|1962|1972|1982|1992|2002|2012"),
        ("19|24", "2019|2024"),
        ("1922|35|28", "1922|1935|1928"),
        ("2061|72|65", "2061|2072|2065"),
    ] {
        let table = read(file_with(years.split('|').map(|year| format!("22 Nov {year}"))));
        assert_eq!(cells(&table, "x").replace("-11-22", ""), expected);
    }
}

#[test]
fn times_are_read_as_people_write_them() {
    assert_eq!(
        column("0:05|17:30:15.5|5:30 PM|12:10 a.m.|5pm|17h30|24:00|NA"),
        "time 00:05|17:30:15.500|17:30|00:10|17:00|17:30|24:00|?"
    );
    assert_eq!(column("36:10|101:05"), "time 36:10|101:05");
    for texts in ["2:1|0:3", "59:30|1:02:10", "1:20|1:160|1:320"] {
        assert_eq!(column(texts), format!("categorical {texts}"));
    }
}

#[test]
fn a_number_past_a_limit_lies_just_beyond_it() {
    let table = read(file_with("5|6|7,5|8|200|<5|< 5|>200|≥200|200+|<=5|<0,5 mg".split('|')));
    let [low, high] = [5f64.next_down(), 200f64.next_up()];
    let expected = [low, low, high, 200.0, 200.0, 5.0, 0.5f64.next_down()];
    assert_eq!(table.columns()[0].as_ordered().unwrap()[5..], expected);
    assert_noted(table.notes(), &["7 cells", "limit", "<5"]);
    for texts in ["<50|>=50|<50", "0|1|2|3+|3+", "<10|10-20|>20"] {
        assert_eq!(column(texts), format!("categorical {texts}"));
    }
}
