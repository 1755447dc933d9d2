//! The progress bar, which shows only on a terminal.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use eclose_command::Note;
use eclose_core::{Progress, Space};
use eclose_plot::rounded;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TEMPLATE: &str = "{elapsed_precise} {bar:24} {human_pos}/{human_len}  {wide_msg}";

pub(super) struct Bar {
    bar: ProgressBar,
    /// The bar is updated when these bits of the count of evaluations are zero.
    skip_mask: u64,
}

impl Bar {
    /// A bar that is updated too rarely to slow the cheapest objective.
    pub(super) fn for_fast_objective() -> Self {
        Self::new(1023)
    }

    /// A bar that shows every evaluation, and whose clock runs between them.
    pub(super) fn for_slow_objective() -> Self {
        let bar = Self::new(0);
        if !bar.bar.is_hidden() {
            bar.bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar
    }

    fn new(skip_mask: u64) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { skip_mask: if bar.is_hidden() { u64::MAX } else { skip_mask }, bar }
    }

    #[inline]
    pub(super) fn show<S: Space>(&self, progress: &Progress<'_, S>) {
        if progress.evaluations & self.skip_mask == 0 {
            self.update(progress);
        }
    }

    #[cold]
    fn update<S: Space>(&self, progress: &Progress<'_, S>) {
        let mut message = match progress.best {
            Some((_, best)) if best.violation > 0.0 => {
                format!("infeasible by {}", rounded(best.violation, 4))
            }
            Some((_, best)) => format!("best {}", rounded(best.value, 6)),
            None => "no valid value yet".to_owned(),
        };
        if progress.failures > 0 {
            message += &format!(", {} failed", progress.failures);
        }
        self.bar.update(|state| {
            state.set_len(progress.budget);
            state.set_pos(progress.evaluations);
        });
        self.bar.set_message(message);
    }

    /// Prints lines above the bar. A closed standard error does not end the run.
    pub(super) fn note(&self) -> Note {
        let bar = self.bar.clone();
        Arc::new(move |line| bar.suspend(|| _ = writeln!(io::stderr(), "{line}")))
    }

    pub(super) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
