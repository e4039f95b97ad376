//! Finds the workspace, which is the nearest folder upward that has a judge.toml, and lists its
//! problems.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::units::Size;
use judge_base::{cache, text};
use judge_compare::Mode;
use judge_model::problem::{IoMode, Problem, Settings};
use judge_model::program::{CompilerLimits, Language, Languages};
use serde::Deserialize;
use toml::Spanned;

use super::toml_file::{self, LimitsTable, TomlFile};
use crate::error::{LoadCause, LoadError};
use crate::format::Format;
use crate::shared::files::{entries, file_name};

/// The contents of judge.toml. Each field is a key that the manual describes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JudgeToml {
    problems: Option<PathBuf>,
    testdata: Option<PathBuf>,
    cache_limit: Option<Size>,
    cold: bool,
    compare: Option<Mode>,
    #[serde(deserialize_with = "toml_file::tolerance")]
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    include: Vec<PathBuf>,
    io: Option<IoMode>,
    raw: Option<bool>,
    limits: LimitsTable,
    compiler: CompilerLimits,
    languages: BTreeMap<Spanned<String>, Language>,
}

/// A folder of problems, with the settings that its judge.toml gives to all of them.
pub struct Workspace {
    /// The folder that has the judge.toml. If there is none, this is `None` and every other field
    /// has its default.
    pub root: Option<PathBuf>,
    /// The folder that holds a folder for each problem, with its settings and programs.
    pub problems: PathBuf,
    /// The folder that holds a folder of cases for each problem.
    pub testdata: PathBuf,
    /// The first layer of settings. It does not apply to packages, which have defaults of their
    /// own.
    pub defaults: Settings,
    /// The built-in languages, with the changes that judge.toml makes.
    pub languages: Languages,
    /// The folders of the user's own headers and modules.
    pub include: Vec<PathBuf>,
    /// The limits on each run of a compiler.
    pub compiler: CompilerLimits,
    /// The size in bytes to which the cache is trimmed.
    pub cache_limit: u64,
    /// Whether programs get plain builds and cold starts.
    pub is_cold: bool,
}

impl Workspace {
    /// The name of the file that marks a workspace.
    pub const FILE: &str = "judge.toml";

    /// Reads the workspace that `folder` lies in. Outside any workspace, it returns one with no
    /// root.
    pub fn around(folder: &Path) -> Result<Self> {
        let root = folder
            .ancestors()
            .find(|folder| folder.join(Self::FILE).exists());
        let mut languages = Languages::built_in();
        let mut parsed = JudgeToml::default();
        if let Some(root) = root {
            let file = TomlFile::read(&root.join(Self::FILE))?;
            parsed = file.parse()?;
            for (name, row) in std::mem::take(&mut parsed.languages) {
                languages
                    .change(name.get_ref(), row, root)
                    .map_err(|fault| file.error(name.span(), fault))?;
            }
        }
        let base = root.unwrap_or(folder);
        Ok(Self {
            root: root.map(Path::to_owned),
            problems: base.join(parsed.problems.unwrap_or_else(|| "problems".into())),
            testdata: base.join(parsed.testdata.unwrap_or_else(|| "testdata".into())),
            defaults: Settings {
                compare: parsed.compare,
                tolerance: parsed.tolerance,
                ignore_case: parsed.ignore_case,
                io: parsed.io,
                raw: parsed.raw,
                ..parsed.limits.settings()
            },
            languages,
            include: parsed
                .include
                .iter()
                .map(|folder| base.join(folder))
                .collect(),
            compiler: parsed.compiler,
            cache_limit: parsed
                .cache_limit
                .map_or(cache::DEFAULT_LIMIT, |size| size.0),
            is_cold: parsed.cold,
        })
    }

    /// The names of the workspace's problems, in natural order.
    ///
    /// A problem is a package, or it has a problem.toml, test data or both.
    pub fn problem_names(&self) -> Result<Vec<String>> {
        if self.root.is_none() {
            return Ok(Vec::new());
        }
        let described = entries(&self.problems)?
            .into_iter()
            .filter(|folder| !Format::of(folder).is_plain());
        let with_data = entries(&self.testdata)?
            .into_iter()
            .filter(|folder| folder.is_dir());
        let mut names: Vec<String> = described
            .chain(with_data)
            .map(|folder| file_name(&folder))
            .collect();
        names.sort_by(|a, b| alphanumeric_sort::compare_str(a, b));
        names.dedup();
        Ok(names)
    }

    /// Like [`Self::problem_names`], but it is an error if there is no workspace or no problem.
    pub fn all_problems(&self) -> Result<Vec<String>> {
        let help = "name a folder of tests as the command's PROBLEM, \
            or start a workspace with `judge new NAME`";
        self.require_root().map_err(|error| error.help(help))?;
        let names = self.problem_names()?;
        if names.is_empty() {
            let message = format!("there are no problems in {}", text::path(&self.problems));
            let error = LoadError::new(LoadCause::Missing, &self.problems, message);
            return Err(error.help("make one with `judge new NAME`").into());
        }
        Ok(names)
    }

    /// The name under which a problem's submissions are stored.
    ///
    /// It is the problem's own name if the problem belongs to the workspace, and otherwise its
    /// path.
    pub fn key_of(&self, problem: &Problem) -> String {
        let is_in = |parent: &Path| leads_to(&parent.join(&problem.name), &problem.folder);
        if is_in(&self.problems) || is_in(&self.testdata) {
            return problem.name.clone();
        }
        let inside = self
            .root
            .as_ref()
            .and_then(|root| problem.folder.strip_prefix(root).ok());
        Path::new(".")
            .join(inside.unwrap_or(&problem.folder))
            .display()
            .to_string()
    }

    /// The folder that has the judge.toml. It is an error if there is none.
    pub fn require_root(&self) -> Result<&Path> {
        self.root
            .as_deref()
            .ok_or_else(|| Error::input("there is no judge.toml in this folder or above it"))
    }

    /// Whether a canonical path is the folder of the workspace's problem with this name.
    pub(crate) fn is_folder_of(&self, name: &str, folder: &Path) -> bool {
        self.root.is_some() && leads_to(&self.problems.join(name), folder)
    }

    /// Whether a canonical path is the test data of the workspace's problem with this name.
    pub(crate) fn is_test_data_of(&self, name: &str, folder: &Path) -> bool {
        self.root.is_some() && leads_to(&self.testdata.join(name), folder)
    }
}

fn leads_to(path: &Path, canonical: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == canonical)
}
