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

/// The contents of problem.toml. Each field is a key that the manual describes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProblemToml {
    /// The title that reports show.
    pub title: Option<String>,
    /// The address of the problem's page.
    pub url: Option<String>,
    /// The kind of task, if it is not to follow from the other keys.
    pub kind: Option<Spanned<Kind>>,
    /// How many copies of the solution a manager talks to.
    pub processes: Option<Spanned<u32>>,
    /// The grader of a function task, or the folder that has one for each language.
    pub grader: Option<Spanned<PathBuf>>,
    reference: Option<Spanned<Reference>>,
    generator: Option<Spanned<PathBuf>>,
    validator: Option<Spanned<PathBuf>>,
    stress: Option<Spanned<String>>,
    stress_size: Option<NonZeroU64>,
    checker: Option<PathBuf>,
    /// The interactor, which is called the manager in a communication task.
    #[serde(alias = "manager")]
    pub interactor: Option<PathBuf>,
    /// How the checker and the interactor are called.
    pub protocol: Option<Protocol>,
    compare: Option<Mode>,
    #[serde(deserialize_with = "toml_file::tolerance")]
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    io: Option<IoMode>,
    #[serde(deserialize_with = "toml_file::io_name")]
    io_name: Option<String>,
    raw: Option<bool>,
    objective: Option<Objective>,
    /// Whether programs get plain builds and cold starts.
    pub cold: bool,
    limits: LimitsTable,
    /// The `[[group]]` tables, in the order of the file.
    pub group: Vec<GroupTable>,
    /// The `[cases]` table, which has the generator's arguments for each name of a case.
    pub cases: BTreeMap<Spanned<String>, String>,
    /// What the shipped solutions must get.
    pub solutions: SolutionTables,
}

/// The two ways to name the reference solution.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path such as \"solution.cpp\", or { cargo = \"BINARY\" }"
)]
enum Reference {
    Path(PathBuf),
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
