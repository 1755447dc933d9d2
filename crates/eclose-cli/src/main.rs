//! The eclose command: optimise a function, mine rules, run experiments.

fn main() {}
