//! Copies the files of a git revision into the cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use judge_base::cache::{Cache, Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os::Canonical;
use judge_formats::{LoadMode, Loader, Workspace};
use judge_model::problem::{Problem, Settings};

use crate::Session;
use crate::session::only_problem;

/// A copy of a revision's files in the cache.
pub struct Snapshot {
    /// The canonical path of the user's work tree.
    pub work_tree: PathBuf,
    entry: Entry,
}

/// Runs git in a folder, and returns what it prints. With `index`, git uses that index file.
fn git(folder: &Path, arguments: &[&str], index: Option<&Path>) -> Result<String> {
    let mut git = Command::new("git");
    git.args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let missing = |error| {
        Error::new(
            ErrorKind::MissingToolchain,
            format!("cannot run git: {error}"),
        )
        .help("install git, which reads the old revision")
    };
    let output = git.output().map_err(missing)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(Error::input(text(&output.stderr)).context("git"))
    }
}

impl Snapshot {
    /// Copies a revision of the repository around `folder`. Git works on an index file of our own,
    /// so the user's index and work tree stay as they are.
    pub fn take(folder: &Path, revision: &str, cache: &Cache) -> Result<Self> {
        let top_level = git(folder, &["rev-parse", "--show-toplevel"], None)?;
        let work_tree = top_level.canonical()?;
        let tree_name = format!("{revision}^{{tree}}");
        let find_tree = ["rev-parse", "--verify", "--end-of-options", &tree_name];
        let tree = git(&work_tree, &find_tree, None).map_err(|_| {
            Error::input(format!("git knows no revision `{revision}`"))
                .help("`git branch --all` lists the branches; a shallow clone must fetch it first")
        })?;
        let entry = cache.find_or_make("revision", &Digest::of(&tree)?, |draft| {
            let index = draft.join("index");
            let prefix = format!("--prefix={}/tree/", draft.display());
            let read_tree = ["read-tree", "--no-sparse-checkout", &tree];
            let check_out = ["checkout-index", "--all", &prefix];
            git(&work_tree, &read_tree, Some(&index))?;
            git(&work_tree, &check_out, Some(&index))?;
            // A `.git` folder marks how far up a solution's imports may reach.
            Ok(fs_err::create_dir_all(draft.join("tree/.git"))?)
        })?;
        Ok(Self { work_tree, entry })
    }

    /// Returns the copy of the work tree.
    pub fn root(&self) -> PathBuf {
        self.entry.path.join("tree")
    }

    /// Returns the copy of a canonical path of the work tree, if it existed at the revision.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let relative = path.strip_prefix(&self.work_tree).ok()?;
        let copy = self.root().join(relative);
        copy.exists().then_some(copy)
    }

    /// Loads a problem as it was at the revision, if it existed.
    pub fn old_problem(&self, session: &Session, problem: &Problem) -> Result<Option<Problem>> {
        let Some(folder) = self.locate(&problem.folder) else {
            return Ok(None);
        };
        let workspace = Workspace::around(&folder)?;
        let address = if workspace.problem_names()?.contains(&problem.name) {
            problem.name.clone()
        } else {
            folder.display().to_string()
        };
        let no_flags = Settings::default();
        let loader = Loader {
            workspace: &workspace,
            ..session.loader(LoadMode::Programs, &no_flags)?
        };
        only_problem(&problem.name, loader.load(&address)?).map(Some)
    }
}
