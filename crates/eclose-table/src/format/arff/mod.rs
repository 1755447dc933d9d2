//! Weka's ARFF, dense or sparse, and KEEL's variant of it.

mod attribute;
mod tokens;

use attribute::Attribute;
use tokens::Tokens;

use super::heading::Heading;
use super::lines::{Lines, too_long};
use super::record::Record;
use super::rows::{Opened, Rows, Traits};
use crate::error::{Error, Result, counted, excerpt};
use crate::limits::{MOST_COLUMNS, MOST_ROW_BYTES};
use crate::names::Names;

struct Arff<'a> {
    lines: Lines<'a>,
    row: RowParser,
}

struct RowParser {
    attributes: Vec<Attribute>,
    value: String,
}

/// Whether one of the first lines that are not comments declares a relation or an attribute.
pub(super) fn is_arff(head: &[u8]) -> bool {
    let lines = head.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let mut first = lines.filter(|line| !line.is_empty() && !line.starts_with(b"%")).take(3);
    first.any(|line| {
        let keyword = line.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        keyword.eq_ignore_ascii_case(b"@relation") || keyword.eq_ignore_ascii_case(b"@attribute")
    })
}

/// Reads the header.
pub(super) fn open(mut lines: Lines<'_>) -> Result<Opened<'_>> {
    lines.comment_sign = Some(b'%');
    let (mut attributes, mut inputs, mut outputs) = (Vec::new(), None, None);
    loop {
        let absent =
            || Error::Invalid("the ARFF header does not end; add a line with @data".into());
        let (line, number) = lines.next()?.ok_or_else(absent)?;
        let (mut tokens, at) = (Tokens::new(line), |cause| Error::at(number, cause));
        if tokens.is_done() || line.starts_with("```") {
            continue;
        }
        match tokens.keyword().map_err(at)?.as_str() {
            "@relation" => {}
            "@attribute" if attributes.len() == MOST_COLUMNS => {
                return Err(at(format!(
                    "there are more attributes than the limit of {MOST_COLUMNS}"
                )));
            }
            "@attribute" => attributes.push(Attribute::parse(&mut tokens).map_err(at)?),
            "@input" | "@inputs" => inputs = Some((number, tokens.list().map_err(at)?)),
            "@output" | "@outputs" => outputs = Some((number, tokens.list().map_err(at)?)),
            "@data" if attributes.is_empty() => {
                return Err(at("no @attribute comes before @data".into()));
            }
            "@data" if tokens.is_done() => break,
            _ => {
                return Err(at(format!(
                    "expected @attribute, or @data on a line of its own, but found {}",
                    excerpt(line)
                )));
            }
        }
    }

    let names = Names::new(attributes.iter().map(|attribute| attribute.name.as_str()));
    let find_all = |(line, listed): (u64, Vec<String>)| -> Result<Vec<usize>> {
        listed
            .iter()
            .map(|name| names.find(name).map_err(|error| Error::at(line, error.to_string())))
            .collect()
    };
    let (inputs, outputs) = (inputs.map(find_all).transpose()?, outputs.map(find_all).transpose()?);
    let heading = |attribute: &Attribute| Heading {
        name: attribute.name.clone(),
        kind: Some(attribute.kind()),
        is_nominal: attribute.is_nominal(),
        is_ignored: inputs.is_some(),
        ..Heading::default()
    };
    let mut headings: Vec<Heading> = attributes.iter().map(heading).collect();
    inputs.into_iter().flatten().for_each(|input| headings[input].is_ignored = false);
    let declared_target = outputs.and_then(|outputs| outputs.last().copied());
    let rows = Box::new(Arff { lines, row: RowParser { attributes, value: String::new() } });
    let traits = Traits { declared_target, has_usual_markers: false, ..Traits::default() };
    Ok(Opened { rows, headings, traits })
}

impl Rows for Arff<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while let Some((line, number)) = self.lines.next()? {
            let mut tokens = Tokens::new(line);
            if !tokens.is_done() && line != "```" {
                record.start(number);
                record.keeps_padding = true;
                self.row.parse(&mut tokens, record).map_err(|cause| Error::at(number, cause))?;
                return if record.text.len() > MOST_ROW_BYTES {
                    Err(too_long(number))
                } else {
                    Ok(true)
                };
            }
        }
        Ok(false)
    }
}

impl RowParser {
    fn parse(&mut self, tokens: &mut Tokens, record: &mut Record) -> Result<(), String> {
        if tokens.eat('{') {
            self.sparse(tokens, record)?
        } else {
            self.dense(tokens, record)?
        }
        while tokens.eat(',') {}
        if tokens.eat('{') {
            let text = tokens.word()?;
            let weight = text.parse().ok().filter(|weight| (0.0..f64::INFINITY).contains(weight));
            record.weight = Some(weight.ok_or_else(|| {
                format!("the weight {} is not a number from 0 up", excerpt(&text))
            })?);
            tokens.expect('}')?;
        }
        if tokens.is_done() {
            return Ok(());
        }
        let (declared, rest) =
            (counted(self.attributes.len(), "attribute"), excerpt(tokens.rest()));
        Err(format!(
            "the header declares {declared}, but the row goes on with {rest}; put quotes around a value that holds a comma"
        ))
    }

    fn dense(&mut self, tokens: &mut Tokens, record: &mut Record) -> Result<(), String> {
        let has_commas = self.attributes.len() == 1 || tokens.has_commas();
        for column in 0..self.attributes.len() {
            if column > 0 && (tokens.is_done() || tokens.rest().starts_with('{')) {
                let (found, declared) = (counted(column, "value"), self.attributes.len());
                return Err(format!(
                    "found {found}, but the header declares {declared}; write ? for a missing one"
                ));
            }
            if column > 0 && has_commas {
                tokens.expect(',')?;
            }
            self.cell(tokens, has_commas, record)?;
        }
        Ok(())
    }

    fn sparse(&mut self, tokens: &mut Tokens, record: &mut Record) -> Result<(), String> {
        let width = self.attributes.len();
        while !tokens.is_done() && !tokens.rest().starts_with('}') {
            self.value.clear();
            tokens.value(false, &mut self.value)?;
            let index =
                self.value.parse().ok().filter(|index| (record.len()..width).contains(index));
            let index = index.ok_or_else(|| {
                format!(
                    "{} is not the next index; they must rise, from 0 to {}",
                    excerpt(&self.value),
                    width - 1
                )
            })?;
            self.omit_until(index, record);
            self.cell(tokens, true, record)?;
            tokens.eat(',');
        }
        self.omit_until(width, record);
        tokens.expect('}')
    }

    fn omit_until(&self, column: usize, record: &mut Record) {
        self.attributes[record.len()..column]
            .iter()
            .for_each(|attribute| record.push(attribute.omitted()));
    }

    fn cell(
        &mut self,
        tokens: &mut Tokens,
        spans_spaces: bool,
        record: &mut Record,
    ) -> Result<(), String> {
        self.value.clear();
        let is_quoted = tokens.value(spans_spaces, &mut self.value)?;
        let attribute = &self.attributes[record.len()];
        // Weka starts a comment at any bare %. Other writers leave `5%` unquoted among the values.
        let is_last = record.len() + 1 == self.attributes.len();
        if let Some(end) = self.value.find('%')
            && is_last
            && !is_quoted
            && !attribute.declares(&self.value)
        {
            self.value.truncate(self.value[..end].trim_end().len());
            tokens.skip_rest();
        }
        if is_quoted || !matches!(self.value.as_str(), "" | "?" | "<null>") {
            attribute.write(&self.value, &mut record.text)?;
        }
        record.end_cell();
        Ok(())
    }
}
