//! Named variables of mixed types, as a space that every real-vector algorithm can search.

mod domain;
mod values;
mod variable;

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use crate::{Error, Reals, suggest};
use domain::{Domain, Range};
pub use values::Values;
pub use variable::Variable;

/// Named real, integer, choice, boolean and fixed variables.
///
/// Algorithms search the box that [`space`](Self::space) gives, with one coordinate for each
/// variable. [`read`](Self::read) turns a point of that box into the variables' values:
///
/// ```
/// use eclose_core::{Run, Variable, Variables, random};
///
/// let variables = Variables::new([
///     Variable::real("rate", 1e-5, 10.0).log().start(0.01),
///     Variable::integer("depth", 1, 12),
///     Variable::choice("kernel", ["linear", "cubic"]),
/// ])?;
/// let report = Run::new(variables.space()).budget(500).minimize(&random::Params::default(), |x| {
///     let point = variables.read(x);
///     let penalty = if point.choice("kernel") == "cubic" { 0.0 } else { 5.0 };
///     point.real("rate").log10().abs() + point.integer("depth") as f64 + penalty
/// })?;
/// assert_eq!(variables.read(&report.best_point).integer("depth"), 1);
/// # Ok::<(), eclose_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Variables {
    search_box: Reals,
    named: Arc<Named>,
}

/// What the coordinates of a [`Reals`] stand for.
#[derive(Debug, PartialEq)]
pub(crate) struct Named {
    coordinates: Vec<Coordinate>,
    positions: HashMap<String, usize>,
}

#[derive(Debug, PartialEq)]
struct Coordinate {
    name: String,
    domain: Domain,
    start: Option<f64>,
}

impl Coordinate {
    fn guess(&self) -> f64 {
        self.start.unwrap_or_else(|| self.domain.middle())
    }
}

impl Variables {
    /// Checks the variables. An error names the one that is wrong.
    pub fn new(variables: impl IntoIterator<Item = Variable>) -> Result<Self, Error> {
        let mut named = Named { coordinates: Vec::new(), positions: HashMap::default() };
        for variable in variables {
            let coordinate = variable.check()?;
            if named.positions.insert(coordinate.name.clone(), named.coordinates.len()).is_some() {
                return Err(Error::variable(coordinate.name, "is listed twice"));
            }
            named.coordinates.push(coordinate);
        }
        let search_box = Reals::mixed(named.coordinates.iter().map(|c| c.domain.interval()))?;
        Ok(Self { search_box, named: Arc::new(named) })
    }

    /// The space to give to [`Run::new`](crate::Run::new). If any variable has a start, the run
    /// evaluates that guess first, with the other variables in the middle of their ranges.
    pub fn space(&self) -> Reals {
        self.search_box.clone().with_names(Arc::clone(&self.named))
    }

    /// The variables' values at a point of [`space`](Self::space).
    pub fn read<'a>(&'a self, point: &'a [f64]) -> Values<'a> {
        self.named.read(point)
    }
}

impl Named {
    pub(crate) fn read<'a>(&'a self, genes: &'a [f64]) -> Values<'a> {
        Values { named: self, genes }
    }

    /// The genes of a JSON object of values. Only a guess may leave variables out.
    pub(crate) fn genes(&self, point: &Value, is_guess: bool) -> Result<Vec<f64>, Error> {
        let Some(values) = point.as_object() else {
            return Err(Error::parameter("start", "must be an object with each variable's value"));
        };
        for name in values.keys() {
            self.position(name)?;
        }
        let gene = |coordinate: &Coordinate| {
            let gene = match values.get(&coordinate.name) {
                Some(value) => coordinate.domain.gene(value),
                None if is_guess => Ok(coordinate.guess()),
                None => Err("has no value".into()),
            };
            gene.map_err(|problem| Error::variable(&coordinate.name, problem))
        };
        self.coordinates.iter().map(gene).collect()
    }

    pub(crate) fn start(&self) -> Option<Vec<f64>> {
        let guessed = self.coordinates.iter().any(|c| c.start.is_some());
        guessed.then(|| self.coordinates.iter().map(Coordinate::guess).collect())
    }

    pub(crate) fn size(&self) -> Option<u64> {
        self.coordinates.iter().try_fold(1u64, |size, c| size.checked_mul(c.domain.size()?))
    }

    /// Many genes of a log-scaled variable give one value, and are then one point.
    pub(crate) fn identify(&self, genes: &[f64], identity: &mut Vec<u8>) {
        let numbers = self.coordinates.iter().zip(genes).map(|(c, &gene)| c.domain.number(gene));
        identity.extend(numbers.flat_map(f64::to_le_bytes));
    }

    pub(crate) fn round(&self, genes: &mut [f64]) {
        for (coordinate, gene) in self.coordinates.iter().zip(genes) {
            if let Domain::Range(Range { whole: true, log: true, .. }) = coordinate.domain {
                *gene = libm::log(coordinate.domain.number(*gene));
            }
        }
    }

    pub(crate) fn describe(&self) -> Vec<Value> {
        self.coordinates.iter().map(|c| c.domain.describe(&c.name)).collect()
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        self.positions.get(name).copied().ok_or_else(|| {
            let cure = suggest(name, self.coordinates.iter().map(|c| c.name.as_str()));
            Error::variable(name, format!("is not in the space; {cure}"))
        })
    }
}
