//! The words, quoted texts and punctuation of one line of ARFF.

use crate::error::excerpt;

pub(super) struct Tokens<'t> {
    rest: &'t str,
}

impl<'t> Tokens<'t> {
    pub(super) fn new(line: &'t str) -> Self {
        Self { rest: line }
    }

    /// What is left, without padding; nothing once a comment starts.
    pub(super) fn rest(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        if self.rest.starts_with('%') {
            self.rest = "";
        }
        self.rest
    }

    pub(super) fn is_done(&mut self) -> bool {
        self.rest().is_empty()
    }

    /// Consumes the symbol if it comes next.
    pub(super) fn eat(&mut self, symbol: char) -> bool {
        self.rest().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn expect(&mut self, symbol: char) -> Result<(), String> {
        match self.eat(symbol) {
            true => Ok(()),
            false if self.is_done() => Err(format!("the line ends where {symbol:?} should follow")),
            false => Err(format!("expected {symbol:?} before {}", excerpt(self.rest))),
        }
    }

    /// Appends the next value to `out`, and tells whether it was quoted. A bare value ends at a
    /// comma, a brace or a comment, and at a space unless `spans_spaces`.
    pub(super) fn value(&mut self, spans_spaces: bool, out: &mut String) -> Result<bool, String> {
        let rest = self.rest();
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            return self.quoted(quote, out).map(|()| true);
        }
        let bytes = rest.as_bytes();
        let ends_at = |&at: &usize| match bytes[at] {
            b',' | b'{' | b'}' => true,
            b' ' | b'\t' => !spans_spaces || bytes.get(at + 1) == Some(&b'%'),
            _ => false,
        };
        let (value, rest) = rest.split_at((0..bytes.len()).find(ends_at).unwrap_or(bytes.len()));
        out.push_str(value.trim_end());
        self.rest = rest;
        Ok(false)
    }

    pub(super) fn word(&mut self) -> Result<String, String> {
        let mut word = String::new();
        self.value(false, &mut word).map(|_| word)
    }

    /// A word in lower case, without a comment that touches it.
    pub(super) fn keyword(&mut self) -> Result<String, String> {
        let mut word = self.word()?.to_lowercase();
        if let Some(comment) = word.find('%') {
            word.truncate(comment);
            self.skip_rest();
        }
        Ok(word)
    }

    pub(super) fn skip_rest(&mut self) {
        self.rest = "";
    }

    /// Values up to a closing brace or the end of the line. Commas part them, or else spaces.
    pub(super) fn list(&mut self) -> Result<Vec<String>, String> {
        let (has_commas, mut values) = (self.has_commas(), Vec::new());
        while !self.is_done() && !self.rest.starts_with(['{', '}']) {
            let mut value = String::new();
            if self.value(has_commas, &mut value)? || !value.is_empty() {
                values.push(value);
            }
            self.eat(',');
        }
        Ok(values)
    }

    /// Whether a comma parts two of the values that follow.
    pub(super) fn has_commas(&self) -> bool {
        let (mut ahead, mut value) = (Tokens::new(self.rest), String::new());
        while !ahead.is_done() && !ahead.rest.starts_with(['{', '}']) {
            if ahead.eat(',') {
                return !ahead.rest().starts_with('{');
            }
            if ahead.value(false, &mut value).is_err() {
                break;
            }
        }
        false
    }

    fn quoted(&mut self, quote: char, out: &mut String) -> Result<(), String> {
        let mut symbols = self.rest[1..].chars();
        while let Some(symbol) = symbols.next() {
            if symbol == quote {
                self.rest = symbols.as_str();
                return Ok(());
            }
            out.push(match (symbol == '\\').then(|| symbols.next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(escaped) => escaped,
                None => symbol,
            });
        }
        Err(format!("the quote before {} is never closed", excerpt(&self.rest[1..])))
    }
}
