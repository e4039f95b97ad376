//! The table of all languages: the built-in rows, with the changes that judge.toml makes to them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::os::{SYSTEM, System};

use super::{Language, SCRIPTED};

/// All known languages. If two of them list the same extension, the earlier one gets it.
#[derive(Clone, Default)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// Returns the languages of `languages.toml`, which is compiled into judge.
    pub fn built_in() -> Self {
        Self::built_in_for(SYSTEM)
    }

    /// Returns the built-in languages with the changes that a system needs.
    fn built_in_for(system: System) -> Self {
        let parse = |text| -> BTreeMap<String, Language> {
            toml::from_str(text).expect("the tables of languages are valid")
        };
        let mut rows = parse(include_str!("languages.toml"));
        let changes = match system {
            System::Linux => "",
            System::MacOs => include_str!("languages.macos.toml"),
            System::Windows => include_str!("languages.windows.toml"),
        };
        for (name, change) in parse(changes) {
            let row = rows
                .remove(&name)
                .expect("only a known language is changed");
            let like = row.like.clone();
            let mut changed = change.inherit_from(row);
            changed.like = like;
            rows.insert(name, changed);
        }
        // A variant takes its missing keys from another row, so that one must be added first.
        let (variants, originals): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|(_, row)| row.like.is_some());
        let mut languages = Self::default();
        for (name, row) in originals.into_iter().chain(variants) {
            let language = languages
                .complete(&name, row)
                .expect("languages.toml refers to its own rows");
            languages.0.push(Arc::new(language));
        }
        languages
    }

    /// Changes or adds a language by a row from the judge.toml in the folder `root`. A row that
    /// lists extensions takes them from the other languages. The error is a message for the user.
    pub fn change(&mut self, name: &str, mut row: Language, root: &Path) -> Result<(), String> {
        row.check_and_normalise(root)?;
        let claims_extensions = !row.extensions().is_empty();
        let language = self.complete(name, row)?;
        self.check_usable(&language)?;
        let old_position = self.0.iter().position(|known| known.name == name);
        self.0.retain(|known| known.name != name);
        let position = if claims_extensions {
            0
        } else {
            old_position.unwrap_or(self.0.len())
        };
        self.0.insert(position, Arc::new(language));
        Ok(())
    }

    /// Makes a language the one for its extensions. For the name of a dialect, it also makes that
    /// the default of its language, and the other dialects are still tried after it.
    pub fn prefer(&mut self, name: &str) -> Result<()> {
        let named = self.named(name)?;
        let Some(position) = self.iter().position(|known| known.name == named.name) else {
            return Ok(());
        };
        let language = self.0.remove(position);
        let changed = language.defaulting_to(name).map(Arc::new);
        self.0.insert(0, changed.unwrap_or(language));
        Ok(())
    }

    /// Returns the languages in the order in which they claim an extension.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    /// Returns the language with this name. For the name of a dialect, it returns that dialect's
    /// language, in that dialect alone.
    pub fn named(&self, name: &str) -> Result<Arc<Language>> {
        if name == SCRIPTED {
            return Ok(Arc::new(Language::scripted()));
        }
        if let Some(language) = self.iter().find(|language| language.name == name) {
            return Ok(language.clone());
        }
        if let Some(language) = self.iter().find_map(|language| language.only_in(name)) {
            return Ok(Arc::new(language));
        }
        let mut known: Vec<&String> = self.iter().map(|language| &language.name).collect();
        let dialects = self.iter().flat_map(|language| language.dialects());
        known.extend(dialects.map(|dialect| &dialect.name));
        Err(Error::input(format!("there is no language `{name}`")).suggest(name, &known))
    }

    /// Returns the language of a source file, by its extension.
    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.is_source(path))
    }

    /// Names a row and fills in its missing keys. They come from the language that its `like`
    /// names, or else from the language that it changes.
    fn complete(&self, name: &str, mut row: Language) -> Result<Language, String> {
        let base = match &row.like {
            Some(other) => Some(self.named(other).map_err(|error| error.to_string())?),
            None => self.iter().find(|language| language.name == name).cloned(),
        };
        row.name = name.to_owned();
        Ok(row.inherit_from(base.as_deref().cloned().unwrap_or_default()))
    }

    /// Checks that a completed row has all that is needed to build and run a program.
    fn check_usable(&self, language: &Language) -> Result<(), String> {
        let run = language.run_command(false);
        if run.is_empty() || language.extensions().is_empty() {
            let known: Vec<&str> = self.iter().map(|known| known.name.as_str()).collect();
            return Err(format!(
                "a new language needs `extensions` and `run`; the built-in ones are {}",
                known.join(", ")
            ));
        }
        let runs_executable = run.iter().any(|word| word.contains("{exe}"));
        if runs_executable && language.compile_command(false).is_empty() {
            return Err("`run` uses {exe}, so the language needs a `compile` that makes it".into());
        }
        if !(0.01..=100.0).contains(&language.time_multiplier()) {
            return Err("`time_multiplier` must be from 0.01 to 100".into());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_of_a_variant_or_a_dialect_keeps_its_family() {
        let mut languages = Languages::built_in();
        for (like, family) in [("pypy", "python"), ("cpp17", "cpp")] {
            let row = toml::from_str(&format!("like = '{like}'")).unwrap();
            languages
                .change(&format!("my-{like}"), row, Path::new(""))
                .unwrap();
            assert_eq!(
                languages.named(&format!("my-{like}")).unwrap().family(),
                family
            );
        }
    }

    #[test]
    fn a_comment_that_is_never_closed_is_searched_once() {
        let languages = Languages::built_in();
        for (name, opening) in [
            ("c", "/*"),
            ("java", "/*"),
            ("pascal", "{"),
            ("haskell", "{-"),
        ] {
            let source = format!("{opening} \"a\" 'b' ").repeat(3);
            let comments = languages.named(name).unwrap().comments_in(&source);
            assert_eq!(comments.first(), Some(&(0..source.len())), "{name}");
        }
    }

    #[test]
    fn a_system_changes_only_what_it_names() {
        for system in [System::MacOs, System::Windows] {
            let languages = Languages::built_in_for(system);
            let named = |name| languages.named(name).unwrap();
            assert!(named("pypy").is("python") && named("cpp").is_source(Path::new("a.cc")));
            assert_eq!(named("python").environment()["PYTHONHASHSEED"], "0");
            assert!(
                !named("cpp")
                    .compile_command(false)
                    .contains(&"-static-libgcc".into())
            );
            for language in languages.iter() {
                Language::clone(language)
                    .check_and_normalise(Path::new(""))
                    .unwrap();
                assert!(
                    !language.install().unwrap().contains("Debian"),
                    "{}",
                    language.name
                );
            }
        }
    }
}
