//! Gives any bytes to both readers.
#![no_main]

#[path = "../../crates/eclose-table/tests/table/any_bytes.rs"]
mod any_bytes;

libfuzzer_sys::fuzz_target!(|file: &[u8]| any_bytes::exercise(file));
