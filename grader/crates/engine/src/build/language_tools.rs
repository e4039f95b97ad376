//! Chooses the compiler and the interpreter for a language, and reports one that is missing.

use std::path::Path;

use judge_base::error::{Error, ErrorKind, Result};
use judge_model::program::{Bundle, Language, SCRIPTED, SCRIPTS};

use super::Builder;
use super::toolchain::Tool;

impl Builder {
    /// Returns the compiler and the interpreter of a bundle.
    pub(super) fn tools_for(
        &self,
        bundle: &Bundle,
        language: &Language,
    ) -> Result<[Option<Tool>; 2]> {
        let mut tools = self.tools_of(language)?;
        if language.name == SCRIPTED {
            for tool in self.tools_named_in_scripts(bundle) {
                for shell in tools.iter_mut().flatten() {
                    shell.allow(tool.clone());
                }
            }
        }
        Ok(tools)
    }

    /// Returns the compilers and interpreters that a program's `build` and `run` scripts mention.
    /// The sandbox must show them, because they may be installed outside the system's folders.
    fn tools_named_in_scripts(&self, bundle: &Bundle) -> Vec<Tool> {
        let scripts = SCRIPTS
            .iter()
            .filter_map(|name| bundle.files.get(Path::new(name)));
        let text: String = scripts
            .map(|bytes| String::from_utf8_lossy(bytes))
            .collect();
        let commands = self
            .languages
            .iter()
            .flat_map(|row| [row.compile_command(false), row.run_command(false)]);
        let names = commands
            .filter_map(<[String]>::first)
            .filter(|name| text.contains(*name));
        names
            .filter_map(|name| self.toolchains.find(name))
            .collect()
    }

    /// Returns a language's compiler and its interpreter, where it has them. It fails if one is not
    /// installed. When other machines do the judging, it fails only if none of them has the
    /// language.
    pub fn tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        match &self.remote_languages {
            None => self.local_tools_of(language),
            Some(tags) if tags.contains(&language.tag()) => {
                Ok(self.local_tools_of(language).unwrap_or_default())
            }
            Some(_) => Err(Error::new(
                ErrorKind::MissingToolchain,
                format!("no worker has `{}`", language.name),
            )
            .help(format!(
                "install {} on one, and start it again",
                language.install().unwrap_or("its tools")
            ))),
        }
    }

    /// Returns a language's compiler and its interpreter on this machine.
    pub(super) fn local_tools_of(&self, language: &Language) -> Result<[Option<Tool>; 2]> {
        Ok([
            self.tool_of_command(language.compile_command(self.debug), language)?,
            self.tool_of_command(language.run_command(self.debug), language)?,
        ])
    }

    /// Returns the tool that a command starts with. A command has none if it is empty, or if it
    /// starts with a placeholder such as `{exe}`.
    fn tool_of_command(&self, command: &[String], language: &Language) -> Result<Option<Tool>> {
        let name = match command.first() {
            Some(name) if !name.starts_with('{') => name,
            _ => return Ok(None),
        };
        let Some(tool) = self.toolchains.find(name) else {
            let message = format!("`{name}` is not installed");
            let help = format!("install {}", language.install().unwrap_or(name));
            return Err(Error::new(ErrorKind::MissingToolchain, message).help(help));
        };
        Ok(Some(tool))
    }
}
