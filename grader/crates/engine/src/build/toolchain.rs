//! Finds compilers and interpreters on the host, and what each needs in order to run in a sandbox.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use judge_base::os::{is_executable, is_same_file};
use judge_base::text;
use serde::{Serialize, Serializer};

#[derive(Clone, Debug)]
pub struct Tool {
    /// Links are kept: a virtual environment's Python knows itself by the name that it is called.
    pub path: PathBuf,
    /// Its installation, and that of its interpreter if it is a script.
    pub readable: Vec<PathBuf>,
    /// Where it finds its companions.
    pub search_path: Vec<PathBuf>,
    /// Changes when it is upgraded: the real file's size and time.
    stamp: (u64, Option<SystemTime>),
}

/// A tool is serialised only for the keys of the cache. Its paths need not be UTF-8, which JSON would demand.
impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (
            format!("{:?}", (&self.path, &self.readable, &self.search_path)),
            self.stamp,
        )
            .serialize(serializer)
    }
}

impl Tool {
    /// Lets it start another tool.
    pub fn reach(&mut self, other: Self) {
        self.readable.extend(other.readable);
        self.search_path.extend(other.search_path);
    }
}

/// Remembers each answer, since asking a version manager takes longer than many a case.
#[derive(Default)]
pub struct Toolchains(Mutex<BTreeMap<String, Option<Tool>>>);

impl Toolchains {
    pub fn find(&self, name: &str) -> Option<Tool> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(name.to_owned())
            .or_insert_with(|| describe(locate(name)?))
            .clone()
    }

    /// What the `#!` line of a script names.
    pub fn interpreter_of(&self, script: &Path) -> Option<Result<Tool, String>> {
        let name = interpreter_name(script)?;
        Some(self.find(&name).ok_or(name))
    }
}

/// An absolute path with no `..`, since a sandbox lacks the folder that it would climb out of.
fn direct(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    match path.ancestors().find(|start| start.ends_with("..")) {
        Some(start) => Some(
            start
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(start).ok()?),
        ),
        None => Some(path),
    }
}

fn on_path(name: &str) -> Vec<PathBuf> {
    if name.contains('/') {
        return direct(Path::new(name))
            .into_iter()
            .filter(|path| is_executable(path))
            .collect();
    }
    let folders = std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    let candidates = std::env::split_paths(&folders).flat_map(|folder| direct(&folder.join(name)));
    candidates.filter(|path| is_executable(path)).collect()
}

/// The first real program of that name. Shims need the user's home and settings, so they are asked what they stand for.
fn locate(name: &str) -> Option<PathBuf> {
    on_path(name).into_iter().find_map(|path| {
        let real = path.canonicalize().ok()?;
        let command = path.file_name()?;
        if real.ends_with("ccache") && command != "ccache" {
            return None;
        }
        let Some(manager) = version_manager(&path, &real) else {
            return Some(path);
        };
        let answer = Command::new(manager)
            .arg("which")
            .arg(command)
            .stdin(Stdio::null())
            .output()
            .ok()?;
        Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim()))
            .filter(|real| is_executable(real))
    })
}

/// rustup, Volta, mise, asdf, pyenv and its kin all answer `MANAGER which COMMAND`.
fn version_manager(path: &Path, real: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    let rustup = folder.join("rustup");
    let is_rustup = is_same_file(&rustup, real);

    if is_rustup && path != rustup {
        Some(rustup)
    } else if real.ends_with("volta-shim") {
        Some(real.with_file_name("volta"))
    } else if folder.ends_with("shims") {
        let home = folder.parent()?;
        let name = home.file_name()?.to_str()?.trim_start_matches('.');
        let own = [home.join("bin").join(name), home.join("libexec").join(name)];
        own.into_iter()
            .find(|manager| is_executable(manager))
            .or_else(|| on_path(name).into_iter().next())
    } else {
        None
    }
}

fn describe(path: PathBuf) -> Option<Tool> {
    let file = path.metadata().ok()?;
    let mut tool = Tool {
        readable: Vec::new(),
        search_path: Vec::new(),
        stamp: (file.len(), file.modified().ok()),
        path,
    };
    let interpreter = interpreter_name(&tool.path).and_then(|name| locate(&name));
    for program in [tool.path.clone()].into_iter().chain(interpreter) {
        let next_link = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        for link in std::iter::successors(Some(program), next_link).take(40) {
            if let Some(prefix) = installation(&link) {
                tool.search_path.push(prefix.join("bin"));
                tool.readable.push(prefix);
            }
            tool.readable.push(link);
        }
    }
    Some(tool)
}

/// The folder around `bin/PROGRAM`, if it is a toolchain's own rather than one that holds the user's things.
fn installation(program: &Path) -> Option<PathBuf> {
    let prefix = program
        .parent()
        .filter(|folder| folder.ends_with("bin"))?
        .parent()?;
    let real = prefix.canonicalize().ok()?;
    let holds_home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .is_some_and(|home| home.starts_with(&real));
    let is_shared = holds_home
        || real.parent().is_none()
        || real.ends_with(".local")
        || real.ends_with(".cargo");
    let has_libraries = ["lib", "pkg", "lib-python"]
        .iter()
        .any(|folder| real.join(folder).is_dir());
    (has_libraries && !is_shared).then(|| prefix.to_owned())
}

fn interpreter_name(script: &Path) -> Option<String> {
    let head = text::head(script, 256);
    let mut words = head
        .utf8_chunks()
        .next()?
        .valid()
        .lines()
        .next()?
        .strip_prefix("#!")?
        .split_whitespace();
    let first = words.next()?;
    if first.ends_with("/env") {
        words.find(|word| !word.starts_with('-'))
    } else {
        Some(first)
    }
    .map(str::to_owned)
}
