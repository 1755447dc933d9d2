//! Intervals, tests and ranks for comparing runs.
//!
//! Intervals hold 95%, and tests are two-sided. The rank tests give the p-values of SciPy's
//! defaults. Give a failed run the worst infinity, so that it ranks last and is not left out.
//!
//! ```
//! use eclose_experiment::statistics::{median_interval, rank_sum};
//!
//! let (first, second) = ([1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, f64::INFINITY]);
//! assert_eq!(median_interval(&second).estimate, 8.0);
//! assert!(rank_sum(&first, &second).p_value < 0.01);
//! ```

mod basics;
mod friedman;
mod intervals;
mod significance;

pub(crate) use basics::into_sorted;
pub use basics::{ALPHA, sorted};
pub use eclose_plot::quantile;
pub use friedman::{Friedman, friedman};
pub use intervals::{
    Interval, difference_interval, expected_running_time, fold_interval, mean, mean_interval,
    median_interval, share_interval,
};
pub use significance::{RankSum, fold_test, holm, rank_sum, signed_rank};
