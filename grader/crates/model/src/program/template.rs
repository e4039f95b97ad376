//! The commands of a language, with placeholders such as `{main}` that the engine fills in.

use std::path::Path;

use judge_base::patterns::pattern;
use serde::{Deserialize, Serialize};

/// The placeholders that a compile command may use. docs/languages.md explains them.
pub const COMPILE_PLACEHOLDERS: &[&str] = &[
    "{main}",
    "{sources}",
    "{exe}",
    "{folder}",
    "{main_folder}",
    "{dialect}",
];
/// The placeholders that a run command may use.
pub const RUN_PLACEHOLDERS: &[&str] = &[
    "{main}",
    "{main_stem}",
    "{exe}",
    "{folder}",
    "{dialect}",
    "{class}",
    "{heap_mib}",
    "{double_heap_mib}",
    "{start_heap_mib}",
    "{young_mib}",
    "{semi_space_mib}",
    "{soft_limit_mib}",
    "{stack_mib}",
    "{stack_kib}",
];
/// The placeholders that must be words of their own, because each is replaced as a whole.
const WHOLE_WORDS: &[&str] = &["{sources}", "{class}", "{dialect}"];

/// A command with placeholders. It is split into words before anything is filled in, so that a file
/// name with spaces stays one word.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Template(Vec<String>);

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(command: String) -> Result<Self, String> {
        shell_words::split(&command)
            .map(Self)
            .map_err(|error| format!("this command has a {error}"))
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        shell_words::join(template.0)
    }
}

impl Template {
    /// Returns the command that has `sh` run a script with these arguments, the first of which is
    /// `$0`.
    pub fn shell(script: &str, arguments: &[&str]) -> Self {
        let words = [&["sh", "-c", script], arguments].concat();
        Self(words.into_iter().map(String::from).collect())
    }

    /// Returns the tool and its arguments, with the placeholders still in them.
    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// Checks that the command uses only the `known` placeholders, and uses them correctly. `key`
    /// is the command's name in judge.toml, for the message.
    pub fn check(&self, key: &str, known: &[&str]) -> Result<(), String> {
        let placeholder = pattern(r"\$?\{[a-z_]+\}");
        for word in &self.0 {
            for found in placeholder.find_iter(word) {
                let name = found.as_str();
                // `${name}` is a variable of a shell, and not a placeholder.
                if name.starts_with('$') {
                    continue;
                }
                if !known.contains(&name) {
                    return Err(format!(
                        "`{key}` has no placeholder {name}; it takes {}",
                        known.join(", ")
                    ));
                }
                if WHOLE_WORDS.contains(&name) && word != name {
                    return Err(format!("in `{key}`, {name} must be a word of its own"));
                }
            }
        }
        Ok(())
    }

    /// Makes the tool's path start from `root`, if the command names it by a relative path.
    pub fn resolve_tool(&mut self, root: &Path) {
        if let Some(tool) = self.0.first_mut()
            && tool.contains(std::path::is_separator)
            && !tool.starts_with('{')
        {
            *tool = root.join(&*tool).display().to_string();
        }
    }
}
