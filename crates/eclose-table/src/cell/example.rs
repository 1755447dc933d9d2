//! A cell to point at in a message.

use std::fmt;

use crate::error::excerpt;

#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) line: u64,
    pub(crate) text: String,
}

impl Example {
    #[cold]
    pub(crate) fn new(line: u64, text: &str) -> Self {
        Self { line, text: text.to_owned() }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} on line {}", excerpt(&self.text), self.line)
    }
}
