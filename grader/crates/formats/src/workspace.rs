//! The workspace: the nearest folder upward that has a judge.toml.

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

use super::config::{self, LimitsTable, TomlFile};
use super::{detect, entries, file_name};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JudgeToml {
    problems: Option<PathBuf>,
    testdata: Option<PathBuf>,
    cache_limit: Option<Size>,
    compare: Option<Mode>,
    #[serde(deserialize_with = "config::tolerance")]
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    include: Vec<PathBuf>,
    io: Option<IoMode>,
    raw: Option<bool>,
    limits: LimitsTable,
    compiler: CompilerLimits,
    languages: BTreeMap<Spanned<String>, Language>,
}

pub struct Workspace {
    /// `None` where there is no judge.toml. Everything else then has its default.
    pub root: Option<PathBuf>,
    pub problems: PathBuf,
    pub testdata: PathBuf,
    pub defaults: Settings,
    pub languages: Languages,
    /// The folders of the user's own headers and modules.
    pub include: Vec<PathBuf>,
    pub compiler: CompilerLimits,
    pub cache_limit: u64,
}

impl Workspace {
    pub const FILE: &str = "judge.toml";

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
        })
    }

    /// A problem is a package, or has a problem.toml, or test data, or both.
    pub fn problem_names(&self) -> Result<Vec<String>> {
        if self.root.is_none() {
            return Ok(Vec::new());
        }
        let described = entries(&self.problems)?
            .into_iter()
            .filter(|folder| detect::format_of(folder).is_some());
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

    /// Like `problem_names`, for commands to which none at all is an error.
    pub fn all_problems(&self) -> Result<Vec<String>> {
        self.require_root().map_err(|error| {
            error.help("name a folder of tests as the command's PROBLEM, or start a workspace with `judge new NAME`")
        })?;
        let names = self.problem_names()?;
        if names.is_empty() {
            return Err(Error::input(format!(
                "there are no problems in {}",
                text::path(&self.problems)
            ))
            .help("make one with `judge new NAME`"));
        }
        Ok(names)
    }

    /// The name under which a problem's submissions are kept: its own, or for one elsewhere its path.
    pub fn key_of(&self, problem: &Problem) -> String {
        let is_at = |parent: &PathBuf| {
            parent
                .join(&problem.name)
                .canonicalize()
                .is_ok_and(|folder| folder == problem.folder)
        };
        if is_at(&self.problems) || is_at(&self.testdata) {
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

    pub fn require_root(&self) -> Result<&Path> {
        self.root
            .as_deref()
            .ok_or_else(|| Error::input("there is no judge.toml in this folder or above it"))
    }
}
