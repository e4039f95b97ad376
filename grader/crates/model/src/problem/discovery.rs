//! Describes tests that a format can list or find only after a generator has run.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;

use super::Problem;
use crate::program::Source;

/// Completes the cases of a problem, given the folder that has what the generator wrote.
pub type Completion = Arc<dyn Fn(&mut Problem, &Path) -> Result<()> + Send + Sync>;

/// A generator of which everything is kept: the files that it writes, and both of its streams.
#[derive(Clone)]
pub struct Discovery {
    /// The generator.
    pub generator: Source,
    /// Its runs.
    pub runs: Vec<DiscoveryRun>,
    /// What the format makes of their results. It may ask for a [`Generation`](super::Generation)
    /// of the answers.
    pub complete: Completion,
}

/// One run of such a generator.
#[derive(Clone, Debug, Default)]
pub struct DiscoveryRun {
    /// The command-line arguments.
    pub arguments: Vec<String>,
    /// The file that is its standard input, unless that is empty.
    pub stdin: Option<PathBuf>,
}

impl Discovery {
    /// Returns the folder that has the files which the run with this index wrote.
    pub fn files(results: &Path, run: usize) -> PathBuf {
        results.join(format!("{}.files", run + 1))
    }

    /// Returns the files that have its standard output and its standard error.
    pub fn streams(results: &Path, run: usize) -> [PathBuf; 2] {
        ["stdout", "stderr"].map(|stream| results.join(format!("{}.{stream}", run + 1)))
    }
}

impl fmt::Debug for Discovery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Discovery")
            .field(&self.generator)
            .field(&self.runs)
            .finish()
    }
}
