//! Describes how a problem's inputs are made and checked.

use std::path::PathBuf;

use crate::program::Source;

/// The programs and arguments with which `judge gen` and `judge stress` make inputs.
#[derive(Clone, Debug, Default)]
pub struct GeneratorSettings {
    /// The program that writes an input.
    pub generator: Option<Source>,
    /// The program that decides whether an input is valid.
    pub validator: Option<Source>,
    /// The validators that a package ships. Only `audit` and `export` use them, because they may need
    /// arguments that judge does not know.
    pub package_validators: Vec<Source>,
    /// The generator's arguments for a stress test, with the placeholders `{size}` and `{seed}`.
    pub stress_arguments: Option<Vec<String>>,
    /// The largest value that a stress test gives to `{size}`.
    pub stress_size: Option<u64>,
    /// The cases that the problem asks to have generated.
    pub lines: Vec<CaseLine>,
    /// The folder that generated cases are written to. A package has none.
    pub data_folder: Option<PathBuf>,
}

/// The instructions for one generated case.
#[derive(Clone, Debug)]
pub struct CaseLine {
    /// The name that the case gets.
    pub name: String,
    /// The program that writes its input.
    pub generator: Source,
    /// The command-line arguments of that program.
    pub arguments: Vec<String>,
}
