//! Random tables and rule lists with awkward names, and a plain interpreter to check against.

use eclose_core::{Rng, seeded};
use eclose_rules::{
    Column, Condition, Feature, Kind, Model, Rule, RuleList, Table, Test, TrainingSet,
};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use rand::seq::IndexedRandom;

const CATEGORIES: [&str; 9] =
    ["a", "B b", "<script>", "it's", "\"q\"", "two\nlines", "=1+1", "then", "é\\"];
const CLASSES: [&str; 4] = ["+", "-", "-1", "'); DROP TABLE t; --"];

pub(crate) fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) struct Case {
    pub(crate) table: Table,
    pub(crate) data: TrainingSet,
    pub(crate) list: RuleList,
}

impl Case {
    pub(crate) fn new(seed: u64) -> Self {
        let rng = &mut seeded(seed);
        let rows = rng.random_range(20..140);
        let mut ordered = |scale: f64| -> Vec<f64> {
            let cell = |_| {
                if rng.random_bool(0.15) {
                    f64::NAN
                } else {
                    f64::from(rng.random_range(-30..30)) * scale
                }
            };
            (0..rows).map(cell).collect()
        };
        let (whole, fractions, dates) = (ordered(1.0), ordered(0.0625), ordered(86_400.0 * 4.25));
        let mut texts = |choices: &[&'static str], missing: f64| -> Vec<&str> {
            (0..rows)
                .map(|_| if rng.random_bool(missing) { "" } else { *choices.choose(rng).unwrap() })
                .collect()
        };
        let table = Table::new([
            Column::numbers("if", whole),
            Column::numbers("a \"b\" <i>", fractions),
            Column::dates("day's end", dates),
            Column::categories("=kind", texts(&CATEGORIES, 0.15)),
            Column::categories("flag", texts(&["yes", "no"], 0.15)),
            Column::categories("y", texts(&CLASSES, 0.0)),
        ])
        .unwrap();
        let data = TrainingSet::new(table.clone().with_target(None).unwrap()).unwrap();
        let class = |rng: &mut Rng| rng.random_range(0..data.class_count() as u32);
        let rule = |_| {
            let conditions = (0..rng.random_range(1..5)).map(|_| condition(&data, rng)).collect();
            Rule { conditions, class: class(rng) }
        };
        let rules = (0..seed % 12).map(rule).collect();
        let list = RuleList { rules, default_class: class(rng) };
        Self { table, data, list }
    }

    pub(crate) fn model(&self) -> Model {
        Model::from_rules(&self.data, self.list.clone())
    }

    /// The table as a file, with `?` for a missing cell.
    pub(crate) fn csv(&self) -> String {
        let (columns, mut writer) = (self.table.columns(), csv::Writer::from_writer(Vec::new()));
        writer.write_record(columns.iter().map(Column::name)).unwrap();
        for row in 0..self.table.rows() {
            writer
                .write_record(columns.iter().map(|column| column.text(row).unwrap_or("?".into())))
                .unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    /// Each row's label, found one condition at a time.
    pub(crate) fn interpret(&self, features: &[Feature], list: &RuleList) -> Vec<String> {
        let columns: Vec<&Column> =
            features.iter().map(|feature| self.table.column(&feature.name).unwrap()).collect();
        let holds = |row: usize, Condition { feature, test }: &Condition| {
            let column = columns[*feature];
            let number = || column.as_ordered().unwrap()[row];
            let is_named = |code: &u32| {
                column.as_categories().unwrap().get(row)
                    == Some(&features[*feature].categories()[*code as usize])
            };
            match test {
                Test::Missing => column.is_missing(row),
                _ if column.is_missing(row) => false,
                Test::Present => true,
                Test::AtMost(threshold) => number() <= *threshold,
                Test::Above(threshold) => number() > *threshold,
                Test::Below(threshold) => number() < *threshold,
                Test::AtLeast(threshold) => number() >= *threshold,
                Test::AnyOf(numbers) => numbers.contains(&number()),
                Test::NoneOf(numbers) => !numbers.contains(&number()),
                Test::In(codes) => codes.iter().any(is_named),
                Test::NotIn(codes) => !codes.iter().any(is_named),
            }
        };
        let label = |row| {
            let rule = list
                .rules
                .iter()
                .find(|rule| rule.conditions.iter().all(|condition| holds(row, condition)));
            self.data.class_names()[rule.map_or(list.default_class, |rule| rule.class) as usize]
                .clone()
        };
        (0..self.table.rows()).map(label).collect()
    }

    pub(crate) fn expected(&self) -> Vec<String> {
        self.interpret(self.data.features(), &self.list)
    }
}

fn condition(data: &TrainingSet, rng: &mut Rng) -> Condition {
    let feature = rng.random_range(0..data.features().len());
    let (kind, choice) = (&data.features()[feature].kind, rng.random_range(0..14));
    let test = match kind {
        _ if choice == 12 => Test::Missing,
        _ if choice == 13 => Test::Present,
        Kind::Category(names) => {
            let codes = (0..rng.random_range(1..=names.len()))
                .map(|_| rng.random_range(0..names.len() as u32))
                .collect();
            if choice < 6 { Test::In(codes) } else { Test::NotIn(codes) }
        }
        _ => {
            let scale = if *kind == Kind::Date {
                86_400.0 * 4.25
            } else {
                *[1.0, 0.0625, 0.37].choose(rng).unwrap()
            };
            let value = f64::from(rng.random_range(-33..33)) * scale;
            match choice {
                0..3 => Test::AtMost(value),
                3..6 => Test::Above(value),
                6..8 => Test::Below(value),
                8..10 => Test::AtLeast(value),
                _ if *kind == Kind::Date => Test::Present,
                10 => Test::AnyOf(vec![value]),
                _ => Test::NoneOf(vec![value]),
            }
        }
    };
    Condition { feature, test }
}
