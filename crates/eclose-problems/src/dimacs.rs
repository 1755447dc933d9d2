//! DIMACS files: `p cnf`, `p wcnf`, and the weighted format of the MaxSAT Evaluations since 2022,
//! which has no header and marks hard clauses with `h`.

use std::path::Path;

use eclose_core::{Bits, Error};

use crate::formula::{Formula, Literal};
use crate::instance::{InstanceFile, Line};

struct Header {
    variables: usize,
    clauses: usize,
    weighted: bool,
    /// The weight from which a clause is hard.
    top: Option<Weight>,
}

/// A weight, with all its digits if it is whole. A float takes 2^63 - 1 for 2^63.
#[derive(Clone, Copy)]
struct Weight {
    rounded: f64,
    whole: Option<u128>,
}

impl Weight {
    fn parse(word: &str) -> Option<Self> {
        let rounded = word.parse().ok().filter(|x: &f64| x.is_finite() && *x >= 0.0)?;
        Some(Self { rounded, whole: word.parse().ok() })
    }

    fn is_below(self, top: Self) -> bool {
        self.whole.zip(top.whole).map_or(self.rounded < top.rounded, |(whole, top)| whole < top)
    }
}

impl Header {
    fn read(line: &Line<'_>) -> Result<Self, Error> {
        let weighted = line.word(1, "`cnf` or `wcnf`", |word| match &*word.to_lowercase() {
            "cnf" => Some(false),
            "wcnf" => Some(true),
            _ => None,
        })?;
        let top = || line.word(4, "the weight of a hard clause", Weight::parse);
        let top = (weighted && line.words.len() > 4).then(top).transpose()?;
        let variables = line.count(2)?;
        Bits::new(variables).map_err(|error| line.error(error))?;
        Ok(Self { variables, clauses: line.count(3)?, weighted, top })
    }

    /// The weight of the clause that begins at a word, or none if it is hard.
    fn weight(header: Option<&Self>, line: &Line<'_>, index: usize) -> Result<Option<f64>, Error> {
        if line.words[index].eq_ignore_ascii_case("h") {
            return Ok(None);
        }
        let expected =
            "a weight of 0 or more, or else a header `p cnf VARIABLES CLAUSES` before it";
        let weight = line.word(index, expected, Weight::parse)?;
        let top = header.and_then(|header| header.top);
        Ok(top.is_none_or(|top| weight.is_below(top)).then_some(weight.rounded))
    }
}

pub(crate) fn read(path: &Path) -> Result<(Bits, Formula), Error> {
    let file = InstanceFile::read(path)?;
    // SATLIB's files end with a line `%` and a line `0`, and old ones with DOS's end-of-file mark.
    // Before the header, such a line is a comment.
    let lines = file.lines().skip_while(|line| line.words[0].starts_with('%'));
    let mut lines = lines.take_while(|line| !line.words[0].starts_with(['%', '\x1a'])).peekable();
    let header = lines.next_if(|line| line.words[0].eq_ignore_ascii_case("p"));
    let header = header.map(|line| Header::read(&line)).transpose()?;
    let weighted = header.as_ref().is_none_or(|header| header.weighted);
    let most = header.as_ref().map_or(Bits::MAX, |header| header.variables);
    let promised = header.as_ref().map(|header| header.clauses);

    let mut formula = Formula::default();
    let (mut clause, mut highest) = (Vec::new(), 0);
    // The weight of the clause that is being read, which may span lines.
    let mut open: Option<Option<f64>> = None;
    for line in lines {
        for index in 0..line.words.len() {
            if open.is_none() {
                if line.words[index] == "0" && promised == Some(formula.len()) {
                    continue;
                } else if weighted {
                    open = Some(Header::weight(header.as_ref(), &line, index)?);
                    continue;
                }
                open = Some(Some(1.0));
            }
            let literal =
                line.word(index, format_args!("a literal from -{most} to {most}"), |word| {
                    word.parse().ok().filter(|literal: &isize| literal.unsigned_abs() <= most)
                })?;
            highest = highest.max(literal.unsigned_abs());
            if literal != 0 {
                clause.push(Literal::new(literal.unsigned_abs() - 1, literal > 0));
            } else if let Some(weight) = open.take() {
                formula.push(&clause, weight);
                clause.clear();
            }
        }
    }
    // The last clause often lacks its 0.
    if let Some(weight) = open {
        formula.push(&clause, weight);
    }
    match promised {
        None if formula.len() == 0 => return Err(file.error("has no clauses")),
        Some(promised) => file.check_count("clauses", promised, formula.len())?,
        // Otherwise a CNF file that lost its header would pass for a weighted one.
        None if formula.hard.len() > 0
            || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wcnf")) => {}
        None => {
            return Err(file.error(
                "has no header `p cnf VARIABLES CLAUSES`; add it, or name a weighted file *.wcnf",
            ));
        }
    }
    let smallest = formula.soft.weights().filter(|&weight| weight > 0.0).fold(1.0, f64::min);
    file.check_sum(formula.soft.weights().sum(), smallest)?;
    let variables = header.map_or(highest, |header| header.variables);
    Ok((Bits::new(variables).map_err(|error| file.error(error))?, formula))
}
