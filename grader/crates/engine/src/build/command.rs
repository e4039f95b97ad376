//! Resolves a command line, whose words may name the user's files.

use std::ffi::OsString;
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::os::is_executable;

use super::{BuildPlan, Builder, imports};

impl Builder {
    /// The command will run elsewhere, so each file that it names gets its full path.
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
            let (option, value) = word.split_at(if word.starts_with('-') {
                word.find('=').map_or(0, |at| at + 1)
            } else {
                0
            });
            let Some(path) = Path::new(value)
                .canonicalize()
                .ok()
                .filter(|path| is_users_file(value, path))
            else {
                if self.languages.of_file(Path::new(value)).is_some()
                    && !value.contains([' ', '\n', '('])
                    && !value.starts_with('-')
                {
                    return Err(Error::input(format!("there is no file {value}"))
                        .help("a command's files are named from the current folder"));
                }
                resolved.push(word.into());
                continue;
            };
            resolved.push(OsString::from_iter([option.as_ref(), path.as_os_str()]));
            match self.languages.of_file(&path).filter(|_| path.is_file()) {
                Some(language) => files.extend(imports::with_imports(&path, language, self)?),
                None => files.push(path),
            }
        }
        Ok(BuildPlan::Command {
            tool,
            arguments: resolved,
            files,
        })
    }
}

/// Not `/`, which is more often an operator, nor what the sandbox has its own of.
fn is_users_file(word: &str, path: &Path) -> bool {
    path.parent().is_some()
        && !["/dev/std", "/dev/fd", "/proc/"]
            .iter()
            .any(|own| word.starts_with(own))
        && (path.is_file() || path.is_dir())
}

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
