//! How a program is run.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Receives a line for the user.
pub type Note = Arc<dyn Fn(&str) + Send + Sync>;

/// How a [`Program`](crate::Program) is run.
#[derive(Clone)]
pub struct Options {
    /// The most copies of the program that run at once. Each finds its number, from 0, in the
    /// environment variable `ECLOSE_WORKER`. The default is 1.
    pub workers: usize,
    /// How long an answer may take, from when the program reads the point. The default is no limit.
    pub timeout: Option<Duration>,
    /// Where the program runs. The default is the current directory.
    pub directory: Option<PathBuf>,
    /// Setting this flag, as on Ctrl-C, ends the run at once. Evaluations under way do not count.
    pub interrupt: Option<&'static AtomicBool>,
    /// Receives each failure with its point, and the hint to flush. By default they go to
    /// standard error.
    pub note: Note,
    /// Whether `note` also receives all the program's log. Otherwise only its end is
    /// kept, to explain a failure.
    pub show_stderr: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            workers: 1,
            timeout: None,
            directory: None,
            interrupt: None,
            note: Arc::new(|line| eprintln!("{line}")),
            show_stderr: false,
        }
    }
}

impl Options {
    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Relaxed))
    }
}
