//! What a CI gate needs beyond verdicts: shards, baselines, and comparison with a git revision.

pub(crate) mod against;
pub(crate) mod baseline;
mod evaluations;
mod merge;
mod shard;
mod trial;
pub(crate) mod warnings;

use std::path::PathBuf;

pub use against::AgainstOptions;
pub use merge::merge;
pub use shard::Share;

/// How a run takes part in a CI gate.
#[derive(Clone, Default)]
pub struct GateOptions {
    /// The path of an earlier JSON report. With one, only what has become worse since then fails.
    pub baseline: Option<PathBuf>,
    /// The part of the work that this run does. The default is all of it.
    pub shard: Option<Share>,
}
