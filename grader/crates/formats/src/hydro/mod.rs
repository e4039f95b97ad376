//! Loads a Hydro problem: test files and a config.yaml that says how to judge them.

mod languages;
mod layout;
mod limits;
mod names;
mod subtasks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_compare::{Mode, Standard};
use judge_model::problem::{
    Attachment, CheckerScoring, IoMode, Limits, Problem, Protocol, Settings,
};
use judge_model::program::{BuildOverrides, Location, Source};

use super::package::Package;
use super::yaml::{Table, Value};
use super::{LoadMode, file_name};
use layout::{Data, EXPORT_FILE, INI_FILE};

pub use layout::{FILES, is_here};

/// Larger extra files are there only while a program runs, and not while it compiles.
const MAX_INCLUDED_BYTES: u64 = 16 * MIB;

pub fn load(package: &Package<'_>, name: &str, load_mode: LoadMode) -> Result<Problem> {
    let mut problem = package.problem(name);
    let data = Data::new(package);
    let folder = &data.folders[0];
    if data.folders.len() > 1 {
        problem.title = package
            .yaml(Path::new(""), &[EXPORT_FILE])?
            .unwrap_or_default()
            .get("title", Value::text)?;
    }
    let mut config = match (
        package.yaml(folder, &FILES)?,
        package.find(folder.join(INI_FILE))?,
    ) {
        (None, Some(ini)) => subtasks::read_ini(&ini, &mut problem.warnings)?,
        (config, _) => config.unwrap_or_default(),
    };

    let defaults = Limits {
        time: Duration::from_secs(1),
        memory: 256 * MIB,
        output: None,
    };
    problem.settings.limits = limits::read(&mut config, defaults)?;
    problem.settings.rule.mode = Mode::Lines;
    let secret_files = data.extra_files(&mut config, "judge_extra_files")?;
    let jury_overrides = data.overrides(&secret_files)?;
    data.add_checker(&mut config, &jury_overrides, &mut problem)?;
    data.add_interactor(&mut config, &jury_overrides, &mut problem)?;
    if let Some(name) = config
        .take("filename")
        .filter(|name| name.text().is_ok_and(|name| !name.is_empty()))
    {
        let rules = &mut problem.task.rules;
        rules.name_files(
            &Settings::check_file_name(&name.text()?).map_err(|fault| name.error(fault))?,
        );
        (rules.input.mode, rules.output.mode) = (IoMode::File, IoMode::File);
    }
    let open_files = data.extra_files(&mut config, "user_extra_files")?;
    if let Some((script, _)) = open_files
        .iter()
        .find(|(name, _)| name.ends_with("compile.sh") || name.ends_with("execute.sh"))
    {
        return Err(super::package::unsupported(format!(
            "`{}` among `user_extra_files`",
            script.display()
        )));
    }
    let mut overrides = data.overrides(&open_files)?;
    if let Some(codes) = config
        .get("langs", Value::texts)?
        .filter(|codes| !codes.is_empty())
    {
        languages::allow(&mut overrides, &codes);
    }
    problem.task.rules.rates = languages::read_rates(&mut config, &overrides)?;
    problem.task.overrides = Some(Arc::new(overrides));

    let attach = |files: Vec<(PathBuf, PathBuf)>, is_secret| {
        files.into_iter().map(move |(name, path)| Attachment {
            name,
            path,
            is_secret,
        })
    };
    let attachments: Vec<Attachment> = attach(open_files, false)
        .chain(attach(secret_files, true))
        .collect();
    subtasks::add(&data, &mut config, &attachments, load_mode, &mut problem)?;
    if let Some(score) = config
        .take("score")
        .filter(|score| score.number(100.0..=100.0).is_err())
    {
        problem.warnings.push(
            score
                .error("is ignored, as Hydro ignores it: subtasks share 100 points")
                .message,
        );
    }
    config.finish(
        "detail validator subType target num_processes",
        &mut problem.warnings,
    );
    Ok(problem)
}

impl Data<'_> {
    fn extra_files(&self, config: &mut Table, key: &str) -> Result<Vec<(PathBuf, PathBuf)>> {
        let names = config
            .take(key)
            .iter()
            .flat_map(Value::list)
            .collect::<Vec<_>>();
        let files = names.iter().map(|name| {
            Ok((
                PathBuf::from(file_name(Path::new(&name.text()?))),
                self.file(name)?,
            ))
        });
        Ok(files
            .collect::<Result<BTreeMap<_, _>>>()?
            .into_iter()
            .collect())
    }

    /// Hydro compiles one source, with the extra files beside it for it to include or import.
    fn overrides(&self, files: &[(PathBuf, PathBuf)]) -> Result<BuildOverrides> {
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
        let (default_overlay, includes) = (
            self.package.overlay(headers)?,
            self.package.overlay(others)?,
        );
        Ok(BuildOverrides {
            default_overlay,
            includes,
            ..BuildOverrides::default()
        })
    }

    /// A checker or interactor, in the language that its `lang` or else its name gives.
    fn program(&self, value: &Value, overrides: &BuildOverrides) -> Result<Source> {
        let name = program_name(value)?;
        let path = self.locate(&name);
        self.package.file(&path)?;
        let named = if value.is_table() {
            value.table()?.get("lang", Value::text)?
        } else {
            None
        };
        let code = named
            .filter(|code| code != "auto")
            .or_else(|| languages::code_in_name(&name));
        let language = match code.as_deref() {
            Some("py.py2") => Some("python2".into()),
            // A script in a language that judge lacks, such as `bash`, may still run by its `#!` line.
            code => code
                .map(languages::language_name)
                .filter(|name| self.package.languages.named(name).is_ok()),
        };
        let mut overrides = overrides.clone();
        languages::fit_helper(&mut overrides, code.as_deref());
        Ok(Source::Path(Location {
            language,
            ..self.package.program(path)?
        })
        .with_overrides(&Arc::new(overrides)))
    }

    fn add_checker(
        &self,
        config: &mut Table,
        overrides: &BuildOverrides,
        problem: &mut Problem,
    ) -> Result<()> {
        let checker = config.take("checker");
        let Some(kind) = config.take("checker_type") else {
            problem.warnings.extend(checker.map(|checker| {
                checker
                    .error("is not used without a `checker_type`")
                    .message
            }));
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
            "testlib" => match program_name(&required()?)? {
                name if name.contains('.') => {
                    task.checker = Some(self.program(&required()?, overrides)?);
                    task.rules.verdict_from_message = true;
                }
                name => {
                    let standard = Standard::named(&name)
                        .ok_or(required()?.unknown(&name, &Standard::names()))?;
                    task.rules.standard = Some(standard);
                }
            },
            "kattis" => {
                task.checker = Some(self.program(&required()?, overrides)?);
                task.rules.protocol = Protocol::Kattis;
                problem.settings.scores = CheckerScoring::OnRejection;
            }
            other => return Err(kind.refusal(format!("`checker_type: {other}`"))),
        }
        Ok(())
    }

    fn add_interactor(
        &self,
        config: &mut Table,
        overrides: &BuildOverrides,
        problem: &mut Problem,
    ) -> Result<()> {
        if let Some(passes) = config
            .take("multi_pass")
            .filter(|passes| passes.number(0.0..=1.0).is_err())
        {
            return Err(passes.refusal("Hydro's `multi_pass`"));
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
                // No checker reads what the interactor writes.
                (task.interactor, task.checker) =
                    (Some(self.program(&interactor, overrides)?), None);
                let rules = &mut task.rules;
                (rules.standard, rules.protocol, rules.verdict_from_message) =
                    (None, Protocol::Testlib, true);
            }
            other => return Err(kind.refusal(format!("`type: {other}`"))),
        }
        Ok(())
    }
}

/// A program is a name, or `{file, lang}`.
fn program_name(value: &Value) -> Result<String> {
    if !value.is_table() {
        return value.text();
    }
    value
        .table()?
        .get("file", Value::text)?
        .ok_or_else(|| value.error("needs a `file`"))
}
