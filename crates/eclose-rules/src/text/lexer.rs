//! Splits a model's text into words, quoted texts and symbols.

use std::borrow::Cow;
use std::fmt;

use eclose_table::excerpt;

use super::syntax::mistake;
use crate::Error;

/// Each spelling of a symbol, longest first, with the one that is printed.
const SYMBOLS: [(&str, &str); 18] = [
    ("<=", "<="),
    (">=", ">="),
    ("!=", "!="),
    ("<>", "!="),
    ("==", "="),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("{", "{"),
    ("}", "}"),
    ("[", "{"),
    ("]", "}"),
    ("(", "("),
    (")", ")"),
    (",", ","),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Bare,
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) form: Form,
    pub(super) line: usize,
}

impl Token<'_> {
    /// Whether this is a keyword, in any letter case, or a symbol.
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.form != Form::Quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.form {
            Form::End => out.write_str("the end of the file"),
            _ => out.write_str(&excerpt(&self.text)),
        }
    }
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    /// `line` is the number of the first line of `text`.
    pub(super) fn new(text: &'a str, line: usize) -> Self {
        Self { rest: text, line }
    }

    pub(super) fn next(&mut self) -> Result<Token<'a>, Error> {
        let last_line = self.line;
        self.skip_space_and_comments();
        let (text, form, length) = match self.rest.chars().next() {
            None => return Ok(Token { text: "".into(), form: Form::End, line: last_line }),
            Some('"') => self.escaped()?,
            Some(open @ '\'') => self.literal(open, '\'')?,
            Some(open @ '“') => self.literal(open, '”')?,
            Some(open @ '‘') => self.literal(open, '’')?,
            Some(first) if ends_word(first) => {
                let symbol = SYMBOLS.iter().find(|(spelling, _)| self.rest.starts_with(spelling));
                let cause = || {
                    format!("{first:?} means nothing here; put text that holds it in double quotes")
                };
                let (spelling, symbol) = symbol.ok_or_else(|| mistake(self.line, cause()))?;
                ((*symbol).into(), Form::Symbol, spelling.len())
            }
            Some(_) => {
                let length = self.rest.find(ends_word).unwrap_or(self.rest.len());
                if self.rest[length..].starts_with('#') {
                    let cause =
                        "put text that holds # in double quotes, or a space before a comment";
                    return Err(mistake(self.line, cause));
                }
                (self.rest[..length].into(), Form::Bare, length)
            }
        };
        self.rest = &self.rest[length..];
        Ok(Token { text, form, line: self.line })
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            let trimmed = self.rest.trim_start();
            self.line += self.rest[..self.rest.len() - trimmed.len()].matches('\n').count();
            self.rest = trimmed;
            if !trimmed.starts_with('#') {
                return;
            }
            self.rest = &trimmed[trimmed.find('\n').unwrap_or(trimmed.len())..];
        }
    }

    /// Text in double quotes is a JSON string.
    fn escaped(&self) -> Result<(Cow<'a, str>, Form, usize), Error> {
        let mut is_escaped = false;
        let is_end = |letter: char| {
            let is_end = letter == '\n' || (letter == '"' && !is_escaped);
            is_escaped = letter == '\\' && !is_escaped;
            is_end
        };
        let length = self.quoted_length('"', is_end)?;
        let cause =
            r#"between double quotes, write a backslash as \\, a quote as \" and a tab as \t"#;
        let text: String =
            serde_json::from_str(&self.rest[..length]).map_err(|_| mistake(self.line, cause))?;
        Ok((text.into(), Form::Quoted, length))
    }

    /// Text in other quotes, as SQL users and word processors type them, has no escapes.
    fn literal(&self, open: char, close: char) -> Result<(Cow<'a, str>, Form, usize), Error> {
        let length = self.quoted_length(open, |letter| letter == close || letter == '\n')?;
        Ok((self.rest[open.len_utf8()..length - close.len_utf8()].into(), Form::Quoted, length))
    }

    fn quoted_length(&self, open: char, is_end: impl FnMut(char) -> bool) -> Result<usize, Error> {
        match self.rest[open.len_utf8()..].match_indices(is_end).next() {
            Some((at, close)) if close != "\n" => Ok(open.len_utf8() + at + close.len()),
            _ => Err(mistake(
                self.line,
                "a quote is not closed; add the closing quote on the same line",
            )),
        }
    }
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || "\"#{}[](),<>=!≤≥≠".contains(letter)
}
