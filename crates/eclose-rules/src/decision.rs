//! Which label a model gives for its probabilities. It never changes them.

use crate::Error;

/// When to predict the positive class of two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// When it is the likelier one. This holds for any number of classes.
    #[default]
    Likeliest,
    /// When that costs less, if missing it costs this many times as much as a false alarm.
    Cost(f64),
    /// For the riskiest rows, until they hold at least this share of it in the training set.
    Recall(f64),
    /// For the riskiest rows, as near to this share of the training set as the rules allow.
    Share(f64),
}

impl Decision {
    pub(crate) fn check(self, classes: usize) -> Result<(), Error> {
        let cause = match self {
            Decision::Likeliest => return Ok(()),
            _ if classes != 2 => "a cost, a recall or a share needs a target of two classes".into(),
            Decision::Cost(ratio) if !(1e-9..=1e9).contains(&ratio) => {
                format!("the ratio of the costs must be from 1e-9 to 1e9, not {ratio}")
            }
            Decision::Recall(share) | Decision::Share(share) if !(share > 0.0 && share <= 1.0) => {
                format!("a recall or a share must be above 0 and at most 1, not {share}")
            }
            _ => return Ok(()),
        };
        Err(Error::Learner(cause))
    }
}
