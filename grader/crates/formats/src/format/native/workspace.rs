//! Finds the workspace, which is the nearest folder upward that has a judge.toml, and lists its
//! problems.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{cache, os, text};
use judge_model::problem::{Problem, Settings};
use judge_model::program::{CompilerLimits, Languages};

use super::judge_toml::{self, Owner};
use crate::error::{LoadCause, LoadError};
use crate::format::Format;
use crate::shared::files::{entries, file_name};

/// A folder of problems, with the settings that its judge.toml and the user's own give to all of
/// them.
pub struct Workspace {
    /// The folder that has the judge.toml. If there is none, only the user's own file applies.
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
    /// The files and folders that the user lets every program read.
    pub allow_read: Vec<PathBuf>,
    /// The source with which the user starts each new solution.
    pub template: Option<PathBuf>,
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
        let user_file = Self::user_file().filter(|file| file.exists());
        let is_root = |folder: &&Path| {
            let file = folder.join(Self::FILE);
            file.exists() && !user_file.iter().any(|own| os::is_same_file(own, &file))
        };
        let root = folder.ancestors().find(is_root);
        let base = root.unwrap_or(folder);
        let mut workspace = Self {
            root: root.map(Path::to_owned),
            problems: base.join("problems"),
            testdata: base.join("testdata"),
            defaults: Settings::default(),
            languages: Languages::built_in(),
            include: Vec::new(),
            allow_read: Vec::new(),
            template: None,
            compiler: CompilerLimits::default(),
            cache_limit: cache::DEFAULT_LIMIT,
            is_cold: false,
        };
        if let Some(file) = &user_file {
            judge_toml::apply(file, Owner::User, &mut workspace)?;
        }
        if let Some(root) = root {
            judge_toml::apply(&root.join(Self::FILE), Owner::Workspace, &mut workspace)?;
        }
        Ok(workspace)
    }

    /// Where the user's own judge.toml belongs. It may not exist.
    pub fn user_file() -> Option<PathBuf> {
        let folder = os::config_folder()?;
        Some(folder.join("judge").join(Self::FILE))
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
        let help = "name a folder of tests as the command's PROBLEM, or a source such as a.cpp, \
                    or start a workspace with `judge new NAME`";
        self.require_root().map_err(|error| error.help(help))?;
        let names = self.problem_names()?;
        if names.is_empty() {
            let message = "there are no problems in this workspace";
            let help = format!(
                "put a problem's cases in {}/NAME/, or make one with `judge new NAME`",
                text::path(&self.testdata)
            );
            let error = LoadError::new(LoadCause::Missing, &self.problems, message);
            return Err(error.help(help).into());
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
        judge_base::text::slashed(Path::new(".").join(inside.unwrap_or(&problem.folder)))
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
    path.canonical().is_ok_and(|real| real == canonical)
}
