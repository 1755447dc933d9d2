//! Options and output that several commands share.

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use clap::Args;
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};

/// The options of every command that searches.
#[derive(Args)]
pub(crate) struct Search {
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = eclose_core::DEFAULT_SEED)]
    pub(crate) seed: u64,
    #[command(flatten)]
    pub(crate) threads: Threads,
}

#[derive(Args)]
pub(crate) struct Threads {
    /// Threads to use; the result does not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Sizes rayon's pool. Without the flag, no thread starts until one is needed.
    pub(crate) fn apply(&self) -> anyhow::Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        Ok(())
    }
}

/// From the first call on, Ctrl-C and SIGTERM set this flag and do not end the process. A hang-up
/// is left alone, so that `nohup` works.
pub(crate) fn interrupt_flag() -> &'static AtomicBool {
    static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&flag)).expect("both can be caught");
        }
        flag
    });
    &FLAG
}

/// The end of a command that the user stopped, with what to tell them.
#[derive(Debug)]
pub(crate) struct Interrupted(pub(crate) String);

impl std::fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Interrupted {}

/// Prints a result. Unlike `println!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout().lock(), "{text}")?)
}

/// Prints the one object of `--json`.
pub(crate) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string(value)?)
}
