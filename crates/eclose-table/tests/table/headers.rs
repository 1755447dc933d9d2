use eclose_table::{RowReader, SetAside};

use crate::*;

/// Forty rows under a header. In `row`, N is a number of its own, D a digit, Y yes or no, and T a
/// tick box that says Red or nothing.
fn under(header: &str, row: &str) -> String {
    (0..40).fold(format!("{header}\n"), |file, n| {
        let row = row.replace('N', &(5000 + n * 7).to_string()).replace('D', &(n % 7).to_string());
        let row = row.replace('Y', ["yes", "no", "no"][n % 3]).replace('T', ["Red", ""][n % 2]);
        file + &row + "\n"
    })
}

#[track_caller]
fn names(table: eclose_table::Result<Table>) -> String {
    let table = table.unwrap();
    assert_eq!(table.rows(), 40, "{:?}", table.notes());
    table.columns().iter().map(|column| column.name()).collect::<Vec<_>>().join("|")
}

#[test]
fn every_row_of_a_header_is_kept_out_of_the_data_and_names_what_it_must() {
    for (header, row, expected) in [
        ("Id,Cycle?,Tram?\n,Response,Response", "N,Y,Y", "Id|Cycle?|Tram?"),
        ("Cycle?,Tram?\nResponse,Response", "Y,Y", "Cycle?|Tram?"),
        ("Id,Age,Tram?\n,,Response", "N,D,Y", "Id|Age|Tram?"),
        ("Q1,Q2,Q3\nDo you cycle?,Drive?,Walk?\n{1},{2},{3}", "Y,Y,Y", "Q1|Q2|Q3"),
        ("Id,Lines,,Tram?\n,Red,Blue,Response", "N,T,T,Y", "Id|Lines Red|Lines Blue|Tram?"),
        (
            "Id,Use,,Rank,,Tram?\n,Red,Blue,Red,Blue,Response",
            "N,T,T,D,D,Y",
            "Id|Use Red|Use Blue|Rank Red|Rank Blue|Tram?",
        ),
        ("Age,Use,,Tram?\nResponse,Red,Blue,Response", "D,T,T,Y", "Age|Use Red|Use Blue|Tram?"),
        ("Id,Tram?,Lines,\n,Response,Red,Blue", "N,Y,T,T", "Id|Tram?|Lines Red|Lines Blue"),
        ("Id,Sales,,y\n,2023,2024,", "N,D,D,Y", "Id|Sales 2023|Sales 2024|y"),
        (",2023,,2024,,\nid,q1,q2,q1,q2,y", "N,D,D,D,D,Y", "id|2023 q1|2023 q2|2024 q1|2024 q2|y"),
        (",mass,mass,y\n,min,max,\nid,,,", "N,D,D,Y", "id|mass min|mass max|y"),
        ("Who,Body,,Result\nid,height,weight,y\n,cm,kg,", "N,D,D,Y", "id|height|weight|y"),
    ] {
        let file = under(header, row);
        assert_eq!(names(read_with(&file, "")), expected, "{header}");
        assert_eq!(names(read_with(&file, "skip = 0")), expected, "{header}");
        assert_eq!(names(read_with(format!("Survey\n\n{file}"), "")), expected, "{header}");

        let wanted: Vec<&str> = expected.split('|').skip(1).collect();
        let rows = RowReader::from_reader(std::io::Cursor::new(file), &options(""), &wanted);
        assert_eq!(rows.unwrap().names().join("|"), expected, "{header}");
    }
}

#[test]
fn a_header_of_two_rows_is_skipped_where_files_were_joined() {
    let file = under("Id,Cycle?,Tram?\n,Response,Response", "N,Y,Y");
    assert_eq!(read(file.repeat(2)).rows(), 80);
}

#[test]
fn an_odd_first_row_is_still_data() {
    for (first, row) in [("maybe,", "Y,D"), ("maybe,never", "Y,Y"), ("<1,>9,", "D,D,Y")] {
        let header = if row.len() == 3 { "a,b" } else { "a,b,c" };
        assert_eq!(read(under(&format!("{header}\n{first}"), row)).rows(), 41, "{first}");
    }
    // Neither a blank among the units nor R's shorter header leaves a name for it to give.
    assert_eq!(read(under("a,b,c\ncm,kg,\n1,,3", "D,D,D")).rows(), 41);
    assert_eq!(read(under("a,b\n1,,3", "N,D,D")).rows(), 41);
}

#[test]
fn options_and_the_target_win_over_guesses() {
    let file = under("Who,Body,,Result\nid,height,weight,y", "N,D,D,Y");
    assert_eq!(names(read_for(&file, "result", "")), "id|height|weight|Result");
    assert_eq!(names(read_for(&file, "Body weight", "")), "id|height|Body weight|y");
    let file = under("a,b\nmaybe,never", "Y,Y");
    assert_eq!(names(read_with(&file, "header-rows = 2")), "a|b");
    assert_eq!(read_with(under("a,b\ncm,kg", "D,D"), "header-rows = 1").unwrap().rows(), 41);
    // A class that is given as the target by mistake does not make its row the header.
    assert!(!read_for(under("1,no", "D,Y"), "yes", "").unwrap().has_header());
}

#[test]
fn the_names_of_rows_that_r_writes_are_set_aside() {
    for (header, row) in [
        ("\"age\" \"ill\"", "\"N\" D \"Y\""),
        ("age\till", "gene-N\tD\tY"),
        ("age,ill", "N,D,Y"),
        ("age;ill", "N;D,5;Y"),
        ("age ill", "N Y Y"),
    ] {
        let file = under(header, row);
        assert_eq!(read(&file).columns()[0].set_aside(), Some(SetAside::Identifier), "{row}");
        assert_eq!(names(read_with(&file, "")), "column_1|age|ill");
    }
    assert_eq!(
        cells(&read("\"a\" \"b\"\n\"1\" 5 \"u\"\n\"2\" NA \"v\"\n\"3\" 6 \"u\"\n"), "a"),
        "5|?|6"
    );
}
