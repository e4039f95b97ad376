//! Fills in the placeholders of a language's commands and environment variables.
//!
//! Those for files and for the dialect are filled in when a program is built. Those for memory are
//! filled in each time that it runs, because each case may have its own limit.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use judge_base::os::SYSTEM;
use judge_base::units::MIB;
use judge_model::program::{DIALECT_PLACEHOLDER, Dialect, Language};

use super::toolchain::Tool;

/// The name of the file that `{exe}` stands for.
pub const EXECUTABLE: &str = "solution.bin";

/// The values of the placeholders for files and for the dialect.
pub struct Placeholders<'a> {
    /// The folder of the program's files as the command sees it. It is empty, or it ends in a
    /// slash.
    pub prefix: &'a str,
    /// The sources to compile. The first is the main source.
    pub units: &'a [PathBuf],
    /// The dialect whose flag is used, if the language has dialects.
    pub dialect: Option<&'a Dialect>,
}

impl Placeholders<'_> {
    /// Returns the words of a command. The path of `tool` replaces the first word.
    pub fn command(&self, template: &[String], tool: Option<&Tool>) -> Vec<OsString> {
        let mut words = Vec::new();
        let mut rest = template;
        if let Some(tool) = tool {
            words.push(OsString::from(&tool.path));
            rest = &template[1..];
        }
        for word in rest {
            match word.as_str() {
                "{sources}" => words.extend(self.units.iter().map(OsString::from)),
                DIALECT_PLACEHOLDER => {
                    if let Some(dialect) = self.dialect
                        && let Some(flag) = &dialect.flag
                    {
                        words.push(flag.into());
                    }
                }
                _ => words.push(self.fill(word).into()),
            }
        }
        words
    }

    /// Returns the language's environment variables, with `{folder}` filled in.
    pub fn environment(&self, language: &Language) -> BTreeMap<String, String> {
        let folder = format!("{}.", self.prefix);
        language
            .environment()
            .into_iter()
            .map(|(name, value)| (name, value.replace("{folder}", &folder)))
            .collect()
    }

    fn fill(&self, word: &str) -> String {
        let prefix = self.prefix;
        let main = &self.units[0];
        let main_folder = main.parent().unwrap_or(main);
        word.replace("{exe}", &format!("{prefix}{EXECUTABLE}"))
            .replace("{folder}", &format!("{prefix}."))
            .replace(
                "{main_folder}",
                &format!("{prefix}./{}", main_folder.display()),
            )
            .replace(
                "{main_stem}",
                &format!("{prefix}{}", main.with_extension("").display()),
            )
            .replace("{main}", &format!("{prefix}{}", main.display()))
    }
}

/// Fills in the placeholders of `word` that follow the memory limit, which is in bytes.
pub fn fill_memory(word: &str, limit: u64) -> String {
    // The heap leaves this much room for the run-time, so that garbage is collected before the
    // program passes the limit on resident memory.
    const RUNTIME_MIB: u64 = 48;
    let mib = (limit / MIB).max(16);
    let heap = mib.saturating_sub(RUNTIME_MIB).max(mib / 2);
    // V8 keeps two semi-spaces for new objects, and rounds their size up to a power of two. Larger
    // ones are faster, but they would take memory from a program that is near the limit.
    let semi_space = 1 << (mib / 32).clamp(1, 16).ilog2();
    // The JVM takes at most 1 GiB of stack.
    let stack = mib.min(1024);
    let values = [
        ("{heap_mib}", heap),
        ("{double_heap_mib}", 2 * heap),
        // A heap that starts small is collected in full again and again, and one that starts large
        // fills with garbage.
        ("{start_heap_mib}", (mib / 4).min(384)),
        // The young generation is small, because a large array must fit in the rest of the heap.
        ("{young_mib}", (mib / 16).clamp(2, 128)),
        ("{semi_space_mib}", semi_space),
        ("{soft_limit_mib}", heap.max(mib / 8 * 7)),
        ("{stack_mib}", stack),
        // V8 must notice an overflow before the stack reaches the kernel's limit.
        (
            "{stack_kib}",
            stack.min(SYSTEM.interpreter_stack_mib()) * 1024 * 7 / 8,
        ),
    ];
    let mut word = word.to_owned();
    for (name, value) in values {
        word = word.replace(name, &value.to_string());
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spaces_of_v8_follow_the_memory_limit() {
        let spaces = |mib: u64| fill_memory("{heap_mib} {semi_space_mib}", mib * MIB);
        assert_eq!(spaces(1), "8 1");
        assert_eq!(spaces(256), "208 8");
        assert_eq!(spaces(400), "352 8");
        assert_eq!(spaces(2048), "2000 16");
    }
}
