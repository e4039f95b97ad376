//! Describes tests whose very names are known only after a generator has run.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;

use super::Problem;
use crate::program::Source;

/// Adds the cases to a problem, given the folder that has the files which the generator wrote.
pub type Completion = Arc<dyn Fn(&mut Problem, &Path) -> Result<()> + Send + Sync>;

/// A generator that runs once, with no arguments, and writes as many inputs as it likes.
#[derive(Clone)]
pub struct Discovery {
    /// The generator.
    pub generator: Source,
    /// What the format makes of its files. It may ask for a [`Generation`](super::Generation) of
    /// their answers.
    pub complete: Completion,
}

impl fmt::Debug for Discovery {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Discovery")
            .field(&self.generator)
            .finish()
    }
}
