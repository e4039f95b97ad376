//! Finds compilers and interpreters on the host, and what each needs in order to run in a sandbox.

use std::collections::BTreeMap;
use std::env::consts::{EXE_EXTENSION, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::SystemTime;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os::{self, Canonical, SYSTEM, System, is_executable, is_same_file};
use judge_base::sync::lock;
use judge_base::text;
use serde::{Serialize, Serializer};

/// The number of symbolic links that are followed from a tool. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// A compiler, an interpreter or another command that is installed on this machine.
#[derive(Clone, Debug)]
pub struct Tool {
    /// The absolute path by which it is started. Links are not resolved, because the Python of a
    /// virtual environment finds that environment by the path that it was started with.
    pub path: PathBuf,
    /// The paths that a sandbox must show: its installation, and that of its interpreter if it is a
    /// script.
    pub(super) readable: Vec<PathBuf>,
    /// The folders to put on `PATH`, so that it finds the other tools of its installation.
    pub(super) search_path: Vec<PathBuf>,
    /// Its conda environment, if it is a script that expects `CONDA_PREFIX` to name that.
    pub(super) conda_prefix: Option<String>,
    /// The size and the time of change of the real file. They change when the tool is upgraded.
    stamp: (u64, Option<SystemTime>),
}

/// A tool is serialised only for the keys of the cache. Its paths need not be UTF-8, which JSON
/// would demand.
impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        (
            format!("{:?}", (&self.path, &self.readable, &self.search_path)),
            self.stamp,
        )
            .serialize(serializer)
    }
}

impl Tool {
    /// Lets this tool start `other` inside its sandbox.
    pub(super) fn allow(&mut self, other: Self) {
        self.readable.extend(other.readable);
        self.search_path.extend(other.search_path);
    }
}

/// Finds tools by name. It remembers each answer, because asking a version manager takes longer
/// than running most cases.
#[derive(Default)]
pub struct Toolchains(Mutex<BTreeMap<String, Option<Tool>>>);

impl Toolchains {
    /// Returns the tool with this name on `PATH`, or at this path if the name has a slash.
    pub(super) fn find(&self, name: &str) -> Option<Tool> {
        lock(&self.0)
            .entry(name.to_owned())
            .or_insert_with(|| describe(locate(name)?))
            .clone()
    }

    /// Returns the tool that the `#!` line of a script names, or `None` if there is no such line.
    /// It fails if the tool is not installed.
    pub(super) fn interpreter_of(&self, script: &Path) -> Result<Option<Tool>> {
        let Some(name) = interpreter_name(script) else {
            return Ok(None);
        };
        match self.find(&name) {
            Some(tool) => Ok(Some(tool)),
            None => Err(Error::new(
                ErrorKind::MissingToolchain,
                format!("it needs `{name}`, which is not installed"),
            )),
        }
    }
}

/// Returns an absolute path with no `..` in it. A sandbox may lack the folder that `..` would climb
/// out of.
fn absolute_without_parents(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    match path.ancestors().find(|start| start.ends_with("..")) {
        Some(start) => Some(start.canonical().ok()?.join(path.strip_prefix(start).ok()?)),
        None => Some(path),
    }
}

/// Returns every executable that a command name may mean, in the order of `PATH`.
fn on_path(name: &str) -> Vec<PathBuf> {
    let search_path =
        std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    let places = |name: String| -> Vec<PathBuf> {
        if name.contains(std::path::is_separator) {
            return vec![name.into()];
        }
        let folders = std::env::split_paths(&search_path);
        folders.map(|folder| folder.join(&name)).collect()
    };
    let candidates = os::command_names(name).into_iter().flat_map(places);
    let absolute = candidates.filter_map(|path| absolute_without_parents(&path));
    absolute.filter(|path| is_executable(path)).collect()
}

/// Returns the first real program with this name. A link to ccache is passed over. The shim of a
/// version manager needs the user's home and settings, so the manager is asked for the real
/// program.
fn locate(name: &str) -> Option<PathBuf> {
    // judge's Python module names the interpreter that has imported it.
    if let ("python3", Some(path)) = (name, std::env::var_os("JUDGE_INTERNAL_PYTHON")) {
        return Some(path.into());
    }
    on_path(name).into_iter().find_map(|path| {
        if is_python_launcher(&path) {
            let question = "import sys; sys.stdout.write(sys.executable)";
            return ask_for_path(Command::new(path).args(["-I", "-X", "utf8", "-c", question]));
        }
        let real = path.canonical().ok()?;
        let command = path.file_name()?.to_string_lossy().into_owned();
        if (real.ends_with("ccache") && command != "ccache") || is_bash_of_wsl(&path) {
            return None;
        }
        let Some(manager) = version_manager(&path, &real) else {
            return Some(path);
        };
        // rustup adds `.exe` itself.
        let command = command.strip_suffix(EXE_SUFFIX).unwrap_or(&command);
        // A shim of Windows, such as Scoop's, also works as it is.
        ask_for_path(Command::new(manager).args(["which", command]))
            .or((SYSTEM == System::Windows).then_some(path))
    })
}

/// Returns whether a command may only start Python, and so must be asked for the real one. Windows
/// has `py`, and a `python` that is there even if no Python is. Apple's first looks for Xcode.
fn is_python_launcher(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    match SYSTEM {
        System::Linux => false,
        System::MacOs => path == Path::new("/usr/bin/python3"),
        System::Windows => ["py", "python", "python3"].iter().any(|name| stem == *name),
    }
}

/// Returns whether a command starts Bash in WSL, where judge could not measure it.
fn is_bash_of_wsl(path: &Path) -> bool {
    let path = text::slashed(path).to_lowercase();
    path.ends_with("/system32/bash.exe") || path.ends_with("/windowsapps/bash.exe")
}

/// Runs a command that prints the path of an executable.
fn ask_for_path(command: &mut Command) -> Option<PathBuf> {
    let answer = command.stdin(Stdio::null()).output().ok()?;
    let target = PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim());
    is_executable(&target).then_some(target)
}

/// Returns the version manager of which `path` is a shim, if it is one. `real` is its canonical
/// path. rustup, Volta, mise, asdf, pyenv and the like all answer `MANAGER which COMMAND`.
fn version_manager(path: &Path, real: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    let rustup = folder.join("rustup").with_extension(EXE_EXTENSION);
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

/// Returns the tool at `path`, with each link and installation that a sandbox needs to start it.
fn describe(path: PathBuf) -> Option<Tool> {
    let file = path.metadata().ok()?;
    let mut tool = Tool {
        readable: Vec::new(),
        search_path: Vec::new(),
        conda_prefix: conda_prefix(&path),
        stamp: (file.len(), file.modified().ok()),
        path,
    };
    let interpreter = interpreter_name(&tool.path).and_then(|name| locate(&name));
    for program in [tool.path.clone()].into_iter().chain(interpreter) {
        let next_link = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        for link in std::iter::successors(Some(program), next_link).take(MAX_LINKS) {
            if let Some(prefix) = installation(&link) {
                tool.search_path.push(prefix.join("bin"));
                tool.readable.push(prefix);
            }
            tool.readable.push(link);
        }
    }
    Some(tool)
}

/// Returns the conda environment of a script that finds the real program through `CONDA_PREFIX`, as
/// conda's `kotlinc` does.
fn conda_prefix(script: &Path) -> Option<String> {
    let head = text::head(script, 256);
    if !head.starts_with(b"#!") || memchr::memmem::find(&head, b"CONDA_PREFIX").is_none() {
        return None;
    }
    let prefix = installation(&script.canonical().ok()?)?;
    prefix.into_os_string().into_string().ok()
}

/// Returns the folder above `bin/PROGRAM`, if it belongs to a toolchain and does not hold the
/// user's own files.
fn installation(program: &Path) -> Option<PathBuf> {
    let folder = program.parent()?;
    if !folder.ends_with("bin") {
        return None;
    }
    let prefix = folder.parent()?;
    let real = prefix.canonical().ok()?;
    let holds_home = std::env::home_dir()
        .and_then(|home| home.canonical().ok())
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

/// Returns the command that the `#!` line of a script names, directly or by way of `env`.
fn interpreter_name(script: &Path) -> Option<String> {
    let head = text::head(script, 256);
    let first_line = head.utf8_chunks().next()?.valid().lines().next()?;
    let mut words = first_line.strip_prefix("#!")?.split_whitespace();
    let mut name = words.next()?;
    if name.ends_with("/env") {
        // Options and variables may come first, as in `env -S NAME=VALUE python3`.
        name = words.find(|word| !word.starts_with('-') && !word.contains('='))?;
    }
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interpreter_comes_after_the_options_and_variables_of_env() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("script");
        for (line, expected) in [
            ("#!/bin/sh -e", "/bin/sh"),
            ("#!/usr/bin/env python3", "python3"),
            ("#!/usr/bin/env -S PYTHONHASHSEED=0 python3 -u", "python3"),
        ] {
            std::fs::write(&script, line).unwrap();
            assert_eq!(interpreter_name(&script).as_deref(), Some(expected));
        }
    }
}
