//! Reads the checker, the interactor and the extra files of a Hydro problem.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_compare::Standard;
use judge_model::problem::{CheckerScoring, Problem, Protocol};
use judge_model::program::{BuildOverrides, Location, Source};

use super::languages;
use super::layout::Layout;
use crate::shared::files::file_name;
use crate::shared::yaml::{Table, Value};

/// The total size of the extra files that a program finds while it compiles. The others are there
/// only while it runs.
const MAX_INCLUDED_BYTES: u64 = 16 * MIB;

impl Layout<'_> {
    /// The files that a key lists, each with its bare name and its canonical path, in the order of
    /// their names.
    pub fn extra_files(&self, config: &mut Table, key: &str) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = BTreeMap::new();
        for value in config.take_list(key) {
            let name = PathBuf::from(file_name(Path::new(&value.text()?)));
            files.insert(name, self.file(&value)?);
        }
        Ok(files.into_iter().collect())
    }

    /// The overrides that build a program as Hydro does: one source, with the extra files beside it
    /// to include or import.
    pub fn overrides(&self, files: &[(PathBuf, PathBuf)]) -> Result<BuildOverrides> {
        let is_module = |name: &Path| {
            name.extension().is_some_and(|extension| extension == "py")
                && !name.ends_with("main.py")
        };
        let (headers, mut others): (Vec<_>, Vec<_>) = files
            .iter()
            .cloned()
            .partition(|(name, _)| self.package.is_header(name) || is_module(name));
        let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
        others.sort_by_cached_key(|(_, path)| size(path));
        let mut total = 0;
        others.retain(|(_, path)| {
            total += size(path);
            total <= MAX_INCLUDED_BYTES
        });
        Ok(BuildOverrides {
            default_overlay: self.package.overlay(headers)?,
            includes: self.package.overlay(others)?,
            ..BuildOverrides::default()
        })
    }

    /// The source of a checker or an interactor, in the language that its `lang` gives, or else
    /// that its name gives.
    fn program(&self, value: &Value, overrides: &BuildOverrides) -> Result<Source> {
        let name = program_name(value)?;
        let path = self.locate(&name);
        let file = self.package.file(&path)?;
        let named = if value.is_table() {
            value.table()?.get("lang", Value::text)?
        } else {
            None
        };
        let code = named
            .filter(|code| code != "auto")
            .or_else(|| languages::code_in_name(&name));
        // A shell script runs by its `#!` line, and so may one in a language that judge lacks.
        let has_shebang = judge_base::text::starts_with(&file, b"#!");
        let language = code
            .as_deref()
            .map(languages::language_name)
            .filter(|name| self.package.languages.named(name).is_ok())
            .filter(|name| name != "shell" || !has_shebang);
        let mut overrides = overrides.clone();
        languages::set_jury_dialect(&mut overrides, code.as_deref());
        Ok(Source::Path(Location {
            language,
            ..self.package.program(path)?
        })
        .with_overrides(&Arc::new(overrides)))
    }

    /// Reads the keys `checker_type` and `checker`.
    pub fn add_checker(
        &self,
        config: &mut Table,
        overrides: &BuildOverrides,
        problem: &mut Problem,
    ) -> Result<()> {
        let checker = config.take("checker");
        let Some(kind) = config.take("checker_type") else {
            if let Some(checker) = checker {
                problem
                    .warnings
                    .push(checker.warning("is not used without a `checker_type`"));
            }
            return Ok(());
        };
        let task = &mut problem.task;
        let required = || {
            checker
                .clone()
                .ok_or_else(|| kind.error("needs a `checker`"))
        };
        match kind.text()?.as_str() {
            "default" => {}
            "strict" => task.rules.standard = Some(Standard::Strict),
            "testlib" => {
                let checker = required()?;
                let name = program_name(&checker)?;
                // A name with no extension is that of one of testlib's own checkers.
                if name.contains('.') {
                    task.checker = Some(self.program(&checker, overrides)?);
                    task.rules.verdict_from_message = true;
                } else {
                    let standard = Standard::named(&name)
                        .ok_or_else(|| checker.unknown(&name, &Standard::names()))?;
                    task.rules.standard = Some(standard);
                }
            }
            "kattis" => {
                task.checker = Some(self.program(&required()?, overrides)?);
                task.rules.protocol = Protocol::Kattis;
                problem.settings.scores = CheckerScoring::OnRejection;
            }
            "lemon" => {
                task.checker = Some(self.program(&required()?, overrides)?);
                task.rules.protocol = Protocol::Lemon;
            }
            other => return Err(kind.unsupported(format!("`checker_type: {other}`")).into()),
        }
        Ok(())
    }

    /// Reads the keys `type` and `interactor`. An interactor replaces any checker.
    pub fn add_interactor(
        &self,
        config: &mut Table,
        overrides: &BuildOverrides,
        problem: &mut Problem,
    ) -> Result<()> {
        if let Some(passes) = config.take("multi_pass")
            && passes.number(0.0..=1.0).is_err()
        {
            return Err(passes.unsupported("Hydro's `multi_pass`").into());
        }
        let interactor = config.take("interactor");
        let Some(kind) = config.take("type") else {
            return Ok(());
        };
        match kind.text()?.as_str() {
            "default" => {}
            "interactive" => {
                let interactor = interactor.ok_or_else(|| kind.error("needs an `interactor`"))?;
                let task = &mut problem.task;
                task.interactor = Some(self.program(&interactor, overrides)?);
                task.rules.protocol = Protocol::Testlib;
                task.rules.verdict_from_message = true;
                // In Hydro, no checker reads what the interactor writes.
                task.checker = None;
                task.rules.standard = None;
            }
            other => return Err(kind.unsupported(format!("`type: {other}`")).into()),
        }
        Ok(())
    }
}

/// The file name of a program, which is written either as a name or as `{file, lang}`.
fn program_name(value: &Value) -> Result<String> {
    if !value.is_table() {
        return value.text();
    }
    value
        .table()?
        .get("file", Value::text)?
        .ok_or_else(|| value.error("needs a `file`").into())
}
