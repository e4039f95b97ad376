//! Resolves a command line, whose words may name the user's files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::{Canonical, is_executable};
use judge_model::program::Precedence;

use super::{BuildPlan, Builder, imports};

impl Builder {
    /// Returns the plan for a command line. The command will run in another folder, so each file
    /// that it names gets its full path.
    pub(super) fn resolve_command(&self, words: &[String]) -> Result<BuildPlan> {
        let (name, arguments) = words
            .split_first()
            .ok_or_else(|| Error::input("the command is empty"))?;
        let tool = self
            .toolchains
            .find(name)
            .ok_or_else(|| command_not_found(name))?;
        let mut files = Vec::new();
        let mut resolved = Vec::new();
        for word in arguments {
            let (option, value) = split_option(word);
            let Some(path) = users_file(value) else {
                if self.looks_like_a_source(value) {
                    return Err(Error::input(format!("there is no file {value}"))
                        .help("a command's files are named from the current folder"));
                }
                resolved.push(word.into());
                continue;
            };
            resolved.push(OsString::from_iter([option.as_ref(), path.as_os_str()]));
            match self.languages.of_file(&path) {
                Some(language) if path.is_file() => {
                    files.extend(imports::with_imports(&path, language, self)?)
                }
                _ => files.push(path),
            }
        }
        Ok(BuildPlan::Command {
            tool,
            arguments: resolved,
            files,
        })
    }

    /// Returns whether a word is meant as the name of a source, and not as code or as an option.
    fn looks_like_a_source(&self, word: &str) -> bool {
        // A shell finds a script on `PATH` too.
        self.languages.precedence_of(Path::new(word)) > Some(Precedence::Last)
            && !word.contains([' ', '\n', '('])
            && !word.starts_with('-')
    }
}

/// Splits `--option=value` after its `=`. Any other word is all value.
fn split_option(word: &str) -> (&str, &str) {
    match word.find('=') {
        Some(at) if word.starts_with('-') => word.split_at(at + 1),
        _ => ("", word),
    }
}

/// Returns the canonical path of the user's file or folder that a word names, if it names one.
///
/// `/` does not count, because it is more often an operator. Nor do paths such as `/dev/stdin`,
/// which mean something else inside the sandbox.
fn users_file(word: &str) -> Option<PathBuf> {
    let path = Path::new(word).canonical().ok()?;
    let is_root = path.parent().is_none();
    let is_of_sandbox = ["/dev/std", "/dev/fd", "/proc/"]
        .iter()
        .any(|start| word.starts_with(start));
    if is_root || is_of_sandbox || !(path.is_file() || path.is_dir()) {
        return None;
    }
    Some(path)
}

/// Returns the error for a command that cannot be found, with help for the likely mistake.
fn command_not_found(name: &str) -> Error {
    let path = Path::new(name);
    if path.is_file() && !is_executable(path) {
        Error::input(format!("{name} is not executable"))
            .help("leave out the `--` to have judge build and run it")
    } else if path.is_file() {
        Error::input(format!("there is no command `{name}`"))
            .help(format!("write ./{name} for the file in this folder"))
    } else if name.contains(' ') {
        Error::input(format!("there is no command `{name}`"))
            .help("a command runs with no shell; leave out the quotes")
    } else {
        Error::input(format!("there is no command `{name}`")).help("check its name and PATH")
    }
}
