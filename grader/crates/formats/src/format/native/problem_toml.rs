//! The keys of problem.toml, and the settings and generators that they describe.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_compare::Mode;
use judge_model::problem::{GeneratorSettings, IoMode, Objective, Protocol, Settings};
use judge_model::program::{CargoTarget, Source};
use serde::Deserialize;
use toml::Spanned;

use super::case_lines::{self, split_arguments};
use super::groups::GroupTable;
use super::solutions::SolutionTables;
use super::task::Kind;
use super::toml_file::{self, LimitsTable, TomlFile};
use crate::error::LoadCause;

/// The settings of one problem. Paths start from the folder of the file.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "problem.toml", transform = add_alias))]
#[serde(default, deny_unknown_fields)]
pub struct ProblemToml {
    /// The title that `judge list` shows.
    pub title: Option<String>,
    /// The address of the problem's page. `judge listen` knows the problem again by it.
    pub url: Option<String>,
    /// The kind of task. By default it follows from the other keys.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Kind>"))]
    pub kind: Option<Spanned<Kind>>,
    /// How many copies of the solution a manager talks to. The default is 1.
    #[cfg_attr(feature = "schema", schemars(with = "Option<u32>", range(min = 1, max = judge_model::problem::TaskRules::MAX_PROCESSES)))]
    pub processes: Option<Spanned<u32>>,
    /// The grader of a function task, or the folder that has one for each language.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    pub grader: Option<Spanned<PathBuf>>,
    /// The solution that writes the answers. By default it is the first accepted one.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Reference>"))]
    reference: Option<Spanned<Reference>>,
    /// The program that prints an input for the arguments of a line of `[cases]`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    generator: Option<Spanned<PathBuf>>,
    /// The program that reads an input, and exits with 0 if it is valid.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    validator: Option<Spanned<PathBuf>>,
    /// The arguments of the generator for `judge stress`. The default is `"{seed} {size}"`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    stress: Option<Spanned<String>>,
    /// The largest `{size}` for `judge stress`. The default is 100.
    stress_size: Option<NonZeroU64>,
    /// The program that decides whether an output is right, or a standard checker such as
    /// `"std::rcmp6"`.
    checker: Option<PathBuf>,
    /// The program that talks to the solution. In a communication task it is called the manager.
    #[serde(alias = "manager")]
    pub interactor: Option<PathBuf>,
    /// How the checker and the interactor are called. The default is `"testlib"`.
    pub protocol: Option<Protocol>,
    /// Which differences in white space count when an output is compared with its answer. The
    /// default is `"tokens"`.
    compare: Option<Mode>,
    /// The absolute or relative error that is allowed in real numbers, such as `1e-6`.
    #[serde(deserialize_with = "toml_file::tolerance")]
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    tolerance: Option<f64>,
    /// Whether upper and lower case of ASCII letters count as equal.
    ignore_case: Option<bool>,
    /// Whether solutions use the standard streams or files. The default is `"auto"`.
    io: Option<IoMode>,
    /// The STEM of the files `STEM.in` and `STEM.out`, or both names, as in
    /// `"input.txt,output.txt"`. By default it is the name of the problem.
    #[serde(deserialize_with = "toml_file::io_name")]
    io_name: Option<String>,
    /// Whether test files are taken byte for byte, with their BOMs and CRLFs.
    raw: Option<bool>,
    /// Which scores are the better ones, if they have no ceiling.
    objective: Option<Objective>,
    /// Whether the fast paths are off for this problem, as with `--cold`.
    pub cold: bool,
    /// The limits of a solution on one case.
    limits: LimitsTable,
    /// The groups of cases, in the order in which they run. Once there is one, every case must be
    /// in one.
    pub group: Vec<GroupTable>,
    /// The name of each case that `judge gen` makes, with the arguments of the generator. A name
    /// may have a range, as in `"small/random-{1..5}" = "20 {n}"`.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    pub cases: BTreeMap<Spanned<String>, String>,
    /// What the shipped solutions must get. Each key is a path below `solutions/`.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "BTreeMap<String, super::solutions::SolutionTable>")
    )]
    pub solutions: SolutionTables,
}

/// Adds the key `manager` to the schema, because schemars leaves out serde's aliases.
#[cfg(feature = "schema")]
fn add_alias(schema: &mut schemars::Schema) {
    let keys = &mut schema.ensure_object()["properties"];
    keys["manager"] = keys["interactor"].clone();
}

/// The two ways to name the reference solution.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path such as \"solution.cpp\", or { cargo = \"BINARY\" }"
)]
enum Reference {
    /// The path of a source, or of a folder of sources.
    Path(PathBuf),
    /// A binary of the workspace's Cargo project.
    Cargo { cargo: String },
}

impl ProblemToml {
    /// The layer of settings that the file gives. Its paths start from `folder`.
    pub fn settings(&self, folder: &Path) -> Settings {
        let locate_checker = |checker: &PathBuf| {
            if Settings::is_standard_checker(checker) {
                checker.clone()
            } else {
                folder.join(checker)
            }
        };
        Settings {
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
            checker: self.checker.as_ref().map(locate_checker),
            interactor: self.interactor.as_ref().map(|path| folder.join(path)),
            protocol: self.protocol,
            io: self.io,
            io_name: self.io_name.clone(),
            raw: self.raw,
            objective: self.objective,
            ..self.limits.settings()
        }
    }

    /// The reference solution, if the file names one. A Cargo binary is looked for from
    /// `cargo_root`.
    pub fn reference(
        &self,
        folder: &Path,
        cargo_root: &Path,
        file: &TomlFile,
    ) -> Result<Option<Source>> {
        let Some(reference) = &self.reference else {
            return Ok(None);
        };
        let source = match reference.get_ref() {
            Reference::Cargo { cargo } => Source::Cargo(CargoTarget::binary(cargo_root, cargo)),
            Reference::Path(path) => program(folder, path, reference.span(), file)?,
        };
        Ok(Some(source))
    }

    /// How the problem's cases are generated and validated. New cases are written into
    /// `data_folder`.
    pub fn generator_settings(
        &self,
        folder: &Path,
        data_folder: PathBuf,
        file: &TomlFile,
    ) -> Result<GeneratorSettings> {
        let optional_program = |path: &Option<Spanned<PathBuf>>| match path {
            Some(path) => program(folder, path.get_ref(), path.span(), file).map(Some),
            None => Ok(None),
        };
        let generator = optional_program(&self.generator)?;
        let lines = case_lines::read(self, generator.as_ref(), folder, file)?;
        let validator = optional_program(&self.validator)?;
        let stress_arguments = match &self.stress {
            Some(line) => Some(split_arguments(line.get_ref(), line.span(), file)?),
            None => None,
        };
        Ok(GeneratorSettings {
            generator,
            validator,
            stress_arguments,
            stress_size: self.stress_size.map(NonZeroU64::get),
            lines,
            data_folder: Some(data_folder),
            package_validators: Vec::new(),
        })
    }
}

/// The program at a path that the file names at `span`. It must exist.
fn program(folder: &Path, path: &Path, span: Range<usize>, file: &TomlFile) -> Result<Source> {
    let path = folder.join(path);
    if !path.exists() {
        let message = format!("there is no {}", text::path(&path));
        let error = file.error_with_cause(LoadCause::Missing, span, message);
        return Err(error
            .help("paths start from the folder of problem.toml")
            .into());
    }
    Ok(Source::at(&path))
}
