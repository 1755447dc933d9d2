//! The folder in which an experiment's runs are kept.

mod folder;
mod index;
mod layout;
mod line;
mod listing;
mod manifest;
mod merge;
mod rebuild;
mod recheck;
mod replay;
mod runner;
mod shard;
mod writer;

pub use folder::Store;
pub(crate) use layout::run_id;
pub use replay::Replay;
pub use shard::{RunOptions, Shard};
