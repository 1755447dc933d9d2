//! Times, lists, centuries, limits and exact spellings, from a file to a model and back to labels.

use crate::*;

/// Uses all that version 2 of the format added to tests and columns.
const VERSION_2: &str = include_str!("version-2.rules");

/// Each of `0..rows` once, out of order.
fn shuffled(row: usize, rows: usize) -> usize {
    row * 37 % rows
}

/// Fits a table that one condition explains, and checks it through every way to predict.
#[track_caller]
fn fit_exactly(table: &str, condition: [&str; 2]) -> Model {
    let data = training(table);
    let model = fit(&data);
    let text = model.to_string();
    assert_eq!(model.condition_count(), 1, "{text}");
    assert!(condition.iter().any(|form| text.contains(&format!("if {form}\n"))), "{text}");
    assert_eq!(text.parse::<Model>().unwrap(), model);
    assert_eq!(model.accuracy(&data).unwrap(), 1.0);
    let (_, streamed) = predict_with(&model, table, &OutputOptions::default()).unwrap();
    let whole = Table::from_reader(table.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!([streamed.accuracy, model.predict(&whole).unwrap().1.accuracy], [Some(1.0); 2]);
    model
}

#[test]
fn a_model_of_version_2_opens_predicts_and_prints_as_it_was_saved() {
    let model: Model = VERSION_2.parse().unwrap();
    assert_eq!(model.to_string(), VERSION_2);
    let table = "seen,tools,born,genes,codes
        4:10 AM,R; sql,,,
        04:10,SQL;Power BI,,,
        04:10,MySQL,,,
        ,,31/12/59,AaBb,
        ,,31/12/19,AaBb,
        ,,31/12/59,AABB,
        23:00,R,,,\"b,a\"
        23:00,R,,,\"b,A\"
        23:00,,,,a\n";
    let expected = ["high", "low", "low", "high", "low", "low", "high", "low", "low"];
    assert_eq!(labels(&model, table), expected);

    let json = model.to_json();
    assert_eq!((&json["version"], &json["columns"][0]["years_from"]), (&2.into(), &1920.into()));
    assert_eq!(json["columns"].as_array().unwrap().len(), 5);
    let has = serde_json::json!({"column": "tools", "operator": "has", "value": "SQL"});
    assert_eq!(json["rules"][0]["conditions"][1], has);
    assert!(model.to_html(None).contains(r#"lacks <bdi class="value">Power BI"#));
}

#[test]
fn a_model_that_needs_nothing_new_stays_version_1() {
    let table = csv("day,y", 60, |row| format!("2024-03-{:02},{}", row % 30 + 1, row % 30 < 12));
    assert_eq!(fit_exactly(&table, ["day < 2024-03-13", "day >= 2024-03-13"]).version(), 1);
}

#[test]
fn ticked_items_are_tested_one_at_a_time() {
    for (options, separator) in [
        (["1", "2", "4", "7", "10"], ","),
        (["1", "2", "4", "7", "9"], " "),
        (["R", "Go", "4", "Power BI", "C"], ";"),
        (["tea", "milk", "4", "red wine", "water"], ", "),
    ] {
        for most in [2, 5] {
            let ticks: Vec<u32> = (1..32u32).filter(|set| set.count_ones() <= most).collect();
            let table = csv("q,y", 120, |row| {
                let set = ticks[row % ticks.len()];
                let ticked: Vec<_> =
                    (0..5).filter(|at| set >> at & 1 == 1).map(|at| options[at]).collect();
                format!("\"{}\",{}", ticked.join(separator), set & 4 != 0)
            });
            assert_eq!(fit_exactly(&table, ["q has 4", "q lacks 4"]).version(), 2);
        }
    }
}

#[test]
fn times_of_day_are_compared_by_the_clock() {
    let forms: [fn(usize, usize) -> String; 3] = [
        |hour, minute| format!("{hour:02}:{minute:02}"),
        |hour, minute| format!("{hour}:{minute:02}:07"),
        |hour, minute| format!("{}:{minute:02} {}", (hour + 11) % 12 + 1, ["AM", "PM"][hour / 12]),
    ];
    for form in forms {
        let table = csv("time,y", 144, |row| {
            let minutes = shuffled(row, 144) * 10 + 3;
            format!("{},{}", form(minutes / 60, minutes % 60), minutes < 330)
        });
        fit_exactly(&table, ["time < 05:30", "time >= 05:30"]);
    }
}

#[test]
fn a_model_remembers_the_centuries_of_its_dates() {
    for digits in [100, 10_000] {
        let table = csv("born,y", 60, |row| {
            let year = 1945 + shuffled(row, 60);
            format!("21/06/{:02},{}", year % digits, year < 1960)
        });
        let model = fit_exactly(&table, ["born < 1960-01-01", "born >= 1960-01-01"]);
        // Alone, these years would be of one century.
        assert_eq!(labels(&model, "born\n21/06/35\n21/06/20\n"), ["true", "false"]);
        assert_eq!(labels(&model, "born\n01/02/30\n"), ["true"]);
    }
}

#[test]
fn a_number_beyond_a_limit_is_on_the_right_side_of_it() {
    let table = |is_ill: fn(usize) -> bool| {
        csv("crp,y", 240, move |row| match row % 60 {
            crp @ ..10 => format!("<10,{}", is_ill(crp)),
            crp @ 51.. => format!("> 50,{}", is_ill(crp)),
            crp => format!("{crp},{}", is_ill(crp)),
        })
    };
    fit_exactly(&table(|crp| crp < 10), ["crp < 10", "crp >= 10"]);
    fit_exactly(&table(|crp| crp > 50), ["crp > 50", "crp <= 50"]);
    let model = written("if crp > 50 then ill\notherwise well");
    let cells = "crp\n>50\n≥50\n<51\n51+\nInf\n-inf\n";
    assert_eq!(labels(&model, cells), ["ill", "well", "ill", "ill", "ill", "well"]);
}

#[test]
fn spellings_that_the_target_tells_apart_stay_apart() {
    for [one, other] in [["MW", "mW"], ["Polish", "polish"], ["3.10", "3.1"]] {
        let table = csv("x,y", 60, |row| format!("{},{}", [one, other][row % 2], row % 2));
        let model = fit_exactly(&table, [&format!("x = {one}"), &format!("x = {other}")]);
        assert!(model.to_string().contains("} exactly\n"));
    }
}

#[test]
fn a_test_that_does_not_suit_a_list_is_a_mistake() {
    for (rules, cause) in [
        ("if q has a and q = b then u", "holds lists"),
        ("column q is number\nif q has 1 then u", "holds no lists"),
        ("if q has \"a;b\" then u", "one item at a time"),
        ("if t < 05:30 and t > 3 then u", "not a time"),
    ] {
        let text = format!("eclose rules version 2\ntarget y\n{rules}\notherwise v");
        let error = text.parse::<Model>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
