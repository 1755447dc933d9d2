//! Gives any text to the parser of models.
#![no_main]

#[path = "../../crates/eclose-rules/tests/rules/any_text.rs"]
mod any_text;

libfuzzer_sys::fuzz_target!(|text: &str| any_text::exercise(text));
