//! Project tasks: reproduce the papers, fetch their data, and benchmark.

fn main() {}
