//! Chooses among the languages of files that lie together, so that a helper script is not taken for
//! the program beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Language, Languages};

/// How a language's sources rank against the other sources of a folder. The greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Precedence {
    /// The language is mostly used for scripts that build or start other programs.
    Last,
    /// The language gives way to each one of normal precedence.
    Low,
    /// The language gives way to no other.
    #[default]
    Normal,
}

impl Languages {
    /// Returns the precedence of a file's language, or `None` if the file is no source.
    pub fn precedence_of(&self, file: &Path) -> Option<Precedence> {
        self.of_file(file).map(|language| language.precedence())
    }

    /// Returns the language of the program in a folder with these files. It is the one that most of
    /// the sources that count are in. In a tie, the earliest file decides.
    pub fn of_folder(&self, files: &[PathBuf]) -> Option<&Arc<Language>> {
        let precedence = self.precedence_in(files)?;
        let found: Vec<&Arc<Language>> = files
            .iter()
            .filter_map(|file| self.of_file(file))
            .filter(|language| language.precedence() == precedence)
            .collect();
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for language in &found {
            *counts.entry(&language.name).or_default() += 1;
        }
        found
            .into_iter()
            .rev()
            .max_by_key(|language| counts[language.name.as_str()])
    }

    /// Returns the precedence of the sources that count among the files of a folder.
    fn precedence_in(&self, files: &[PathBuf]) -> Option<Precedence> {
        let is_main = |file: &&PathBuf| {
            file.file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("main"))
        };
        let precedence_of = |file: &PathBuf| self.precedence_of(file);
        let of_main = files.iter().filter(is_main).filter_map(precedence_of).max();
        match files.iter().filter_map(precedence_of).max()? {
            _ if of_main == Some(Precedence::Low) => of_main,
            // The scripts may be there to build the other files, whose language is unknown.
            Precedence::Last if files.iter().any(|file| self.of_file(file).is_none()) => of_main,
            highest => Some(highest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_script_does_not_decide_the_language_of_a_folder() {
        let languages = Languages::built_in();
        for (files, wanted) in [
            ("build.sh compile.sh run.sh sol.cpp", Some("cpp")),
            ("main.sh sol.cpp", Some("cpp")),
            ("check.pl gen.pl sol.cpp", Some("cpp")),
            ("a.py b.py main.cpp", Some("python")),
            ("build.sh run.sh sol.pl", Some("perl")),
            ("gen.py Main.kt", Some("kotlin")),
            ("main.js main.ts", Some("javascript")),
            ("build.sh main.zig", None),
            ("main.sh notes.txt", Some("shell")),
            ("sol.sh", Some("shell")),
        ] {
            let paths: Vec<PathBuf> = files.split(' ').map(PathBuf::from).collect();
            let found = languages.of_folder(&paths).map(|language| &*language.name);
            assert_eq!(found, wanted, "{files}");
        }
    }
}
