//! Prints what the reader understands of a table: `describe FILE [TARGET]`.

use eclose_table::{ReadOptions, Table};

fn main() {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or("-".into());
    let table = Table::read(path, &ReadOptions::default());
    match table.and_then(|table| table.with_target(arguments.next().as_deref())) {
        Ok(data) => println!("{}", data.summary()),
        Err(error) => {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }
}
