//! The files of a git revision.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use judge_base::cache::{Cache, Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};

/// A revision's files, in the cache.
pub struct Snapshot {
    work_tree: PathBuf,
    entry: Entry,
}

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
        .help("--against needs git")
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
    /// Git works on an index of our own, so the user's index and work tree stay as they are.
    pub fn take(folder: &Path, revision: &str, cache: &Cache) -> Result<Self> {
        let work_tree =
            fs_err::canonicalize(git(folder, &["rev-parse", "--show-toplevel"], None)?)?;
        let tree = git(
            &work_tree,
            &[
                "rev-parse",
                "--verify",
                "--end-of-options",
                &format!("{revision}^{{tree}}"),
            ],
            None,
        )
        .map_err(|_| {
            Error::input(format!("git knows no revision `{revision}`"))
                .help("`git branch --all` lists the branches; a shallow clone must fetch it first")
        })?;
        let entry = cache.find_or_make("revision", &Digest::of(&tree)?, |draft| {
            let index = draft.join("index");
            git(
                &work_tree,
                &["read-tree", "--no-sparse-checkout", &tree],
                Some(&index),
            )?;
            git(
                &work_tree,
                &[
                    "checkout-index",
                    "--all",
                    &format!("--prefix={}/tree/", draft.display()),
                ],
                Some(&index),
            )?;
            // It marks how far up a solution's imports may reach.
            Ok(fs_err::create_dir_all(draft.join("tree/.git"))?)
        })?;
        Ok(Self { work_tree, entry })
    }

    /// Where a canonical path of the work tree was, if it existed.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        Some(
            self.entry
                .path
                .join("tree")
                .join(path.strip_prefix(&self.work_tree).ok()?),
        )
        .filter(|old| old.exists())
    }
}
