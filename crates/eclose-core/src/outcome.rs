//! What an objective answers.

use std::fmt::Display;

/// An objective's answer for one point: a value, perhaps with constraints, or a failure.
///
/// A closure may return anything that converts into one: a number, a pair of a number and its
/// constraints, or an `Option` or a `Result` of those.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    value: f64,
    // Boxed, so that the usual outcome fits in two registers.
    detail: Option<Box<Detail>>,
}

#[derive(Debug, Clone, PartialEq)]
enum Detail {
    Constraints(Vec<f64>),
    Failure(String),
}

impl Outcome {
    /// A plain value. NaN is a failure, and so is the worst infinity.
    #[inline]
    pub fn new(value: f64) -> Self {
        Self { value, detail: None }
    }

    /// A value with constraints, each of which is met when it is zero or less.
    pub fn constrained(value: f64, constraints: Vec<f64>) -> Self {
        let detail = (!constraints.is_empty()).then(|| Box::new(Detail::Constraints(constraints)));
        Self { value, detail }
    }

    /// A point that could not be evaluated, and why.
    pub fn failed(reason: impl Display) -> Self {
        Self { value: f64::NAN, detail: Some(Box::new(Detail::Failure(reason.to_string()))) }
    }

    /// The value, which is NaN after a failure.
    #[inline]
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The constraints, if there are any.
    #[inline]
    pub fn constraints(&self) -> &[f64] {
        match self.detail.as_deref() {
            Some(Detail::Constraints(constraints)) => constraints,
            _ => &[],
        }
    }

    /// The reason that was given for a failure.
    pub fn failure(&self) -> Option<&str> {
        match self.detail.as_deref() {
            Some(Detail::Failure(reason)) => Some(reason),
            _ => None,
        }
    }

    /// The sum of the constraints that are above zero, or NaN if one of them is NaN.
    #[inline]
    pub fn violation(&self) -> f64 {
        self.constraints().iter().fold(0.0, |sum, &g| if g <= 0.0 { sum } else { sum + g })
    }
}

macro_rules! outcome_from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Outcome {
            #[inline]
            fn from(value: $number) -> Self {
                Self::new(value as f64)
            }
        }
    )*};
}
outcome_from_numbers!(f64, f32, i32, i64, u32, u64, usize);

impl<C: Into<Vec<f64>>> From<(f64, C)> for Outcome {
    fn from((value, constraints): (f64, C)) -> Self {
        Self::constrained(value, constraints.into())
    }
}

impl<T: Into<Outcome>> From<Option<T>> for Outcome {
    #[inline]
    fn from(answer: Option<T>) -> Self {
        answer.map_or_else(|| Self::new(f64::NAN), Into::into)
    }
}

impl<T: Into<Outcome>, E: Display> From<Result<T, E>> for Outcome {
    #[inline]
    fn from(answer: Result<T, E>) -> Self {
        answer.map_or_else(Self::failed, Into::into)
    }
}
