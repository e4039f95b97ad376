//! Copies the files of a git revision into the cache.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os::Canonical;
use judge_engine::build::Revision;
use judge_formats::{LoadMode, Loader, Workspace};
use judge_model::problem::{Problem, Settings};

use crate::Session;
use crate::session::only_problem;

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

/// Copies a revision of the repository around `folder`. The copy lasts as long as the session. Git
/// works on an index file of our own, so the user's index and work tree stay as they are.
pub fn check_out(session: &Session, folder: &Path, name: &str) -> Result<Arc<Revision>> {
    let work_tree = git(folder, &["rev-parse", "--show-toplevel"], None)?.canonical()?;
    let tree = tree_of(&work_tree, name).ok_or_else(|| unknown_revision(&work_tree, name))?;
    let copy = |draft: &Path| {
        let index = draft.join("index");
        let prefix = format!("--prefix={}/tree/", draft.display());
        let read_tree = ["read-tree", "--no-sparse-checkout", &tree];
        git(&work_tree, &read_tree, Some(&index))?;
        git(
            &work_tree,
            &["checkout-index", "--all", &prefix],
            Some(&index),
        )?;
        // A `.git` folder marks how far up a solution's imports may reach.
        Ok(fs_err::create_dir_all(draft.join("tree/.git"))?)
    };
    let key = Digest::of(&tree)?;
    let entry = session.cache().find_or_make("revision", &key, copy)?;
    let mut revision = Revision {
        root: entry.path.join("tree"),
        work_tree,
        included: Vec::new(),
        entry,
    };
    // Old settings that cannot be read are reported when a problem is loaded with them.
    if let Ok(Some(workspace)) = old_workspace(session, &revision) {
        let included = workspace.include.iter().flat_map(|it| it.canonical());
        revision.included = included
            .filter(|it| it.starts_with(&revision.root))
            .collect();
    }
    let revision = Arc::new(revision);
    session.revisions.add(revision.clone());
    Ok(revision)
}

/// Returns the hash of a revision's files.
fn tree_of(work_tree: &Path, name: &str) -> Option<String> {
    let tree = format!("{name}^{{tree}}");
    let arguments = ["rev-parse", "--verify", "--end-of-options", &tree];
    git(work_tree, &arguments, None).ok()
}

fn unknown_revision(work_tree: &Path, name: &str) -> Error {
    let error = Error::input(format!("git knows no revision `{name}`"));
    let is_shallow = git(work_tree, &["rev-parse", "--is-shallow-repository"], None);
    if tree_of(work_tree, &format!("origin/{name}")).is_some() {
        error.help(format!("did you mean `origin/{name}`?"))
    } else if is_shallow.is_ok_and(|answer| answer == "true") {
        error.help("this clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`")
    } else {
        error.help("`git branch --all` lists the branches")
    }
}

/// Reads the session's workspace as it was at a revision, if it existed.
pub fn old_workspace(session: &Session, revision: &Revision) -> Result<Option<Workspace>> {
    let root = session.workspace().root.as_ref();
    root.and_then(|root| revision.locate(root))
        .filter(|root| root.join(Workspace::FILE).is_file())
        .map(|root| Workspace::around(&root))
        .transpose()
}

/// Loads a problem as it was at a revision, if it existed.
pub fn old_problem(
    session: &Session,
    revision: &Revision,
    problem: &Problem,
) -> Result<Option<Problem>> {
    let Some(folder) = revision.locate(&problem.folder) else {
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
