//! How a problem's inputs are made and checked.

use std::path::PathBuf;

use crate::program::Source;

#[derive(Clone, Debug, Default)]
pub struct GeneratorSettings {
    pub generator: Option<Source>,
    pub validator: Option<Source>,
    /// The generator's arguments for a stress test, with `{size}` and `{seed}`.
    pub stress_arguments: Option<Vec<String>>,
    /// The largest `{size}`.
    pub stress_size: Option<u64>,
    pub lines: Vec<CaseLine>,
    /// Where the cases go. Only a problem that is not a package has one.
    pub data_folder: Option<PathBuf>,
}

/// One generated case.
#[derive(Clone, Debug)]
pub struct CaseLine {
    pub name: String,
    pub generator: Source,
    pub arguments: Vec<String>,
}
