//! Loads a Hydro problem: test files and a config.yaml that says how to judge them.

mod layout;
mod limits;
mod names;
mod subtasks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use layout::{Data, EXPORT_FILE, INI_FILE};
pub use layout::{FILES, is_here};

use super::package::Package;
use super::yaml::{Table, Value};
use super::{Extent, file_name};
use crate::compare::{Mode, Standard};
use crate::error::Result;
use crate::problem::{Attachment, Limits, Problem, Protocol, Scores, Settings, Way};
use crate::program::{Fitting, Source};
use crate::units::MIB;

pub fn load(package: &Package<'_>, name: &str, extent: Extent) -> Result<Problem> {
    let mut problem = package.problem(name);
    let data = Data::new(package);
    let folder = &data.folders[0];
    if data.folders.len() > 1 {
        problem.title = package.yaml(Path::new(""), &[EXPORT_FILE])?.unwrap_or_default().get("title", Value::text)?;
    }
    let mut config = match (package.yaml(folder, &FILES)?, package.find(folder.join(INI_FILE))?) {
        (None, Some(ini)) => subtasks::read_ini(&ini, &mut problem.warnings)?,
        (config, _) => config.unwrap_or_default(),
    };

    let defaults = Limits { time: Duration::from_secs(1), memory: 256 * MIB, output: None };
    problem.terms.limits = limits::read(&mut config, defaults)?;
    problem.terms.rule.mode = Mode::Lines;
    let secret_files = data.extra_files(&mut config, "judge_extra_files")?;
    let jury_fitting = Arc::new(Fitting { default_overlay: data.headers(&secret_files)?, ..Fitting::default() });
    data.add_checker(&mut config, &jury_fitting, &mut problem)?;
    data.add_interactor(&mut config, &jury_fitting, &mut problem)?;
    if let Some(name) = config.take("filename").filter(|name| name.text().is_ok_and(|name| !name.is_empty())) {
        let procedure = &mut problem.method.procedure;
        procedure.name_files(&Settings::check_file_name(&name.text()?).map_err(|fault| name.error(fault))?);
        (procedure.input.way, procedure.output.way) = (Way::File, Way::File);
    }
    problem.method.procedure.rates = read_rates(&mut config)?;
    let open_files = data.extra_files(&mut config, "user_extra_files")?;
    if let Some((script, _)) =
        open_files.iter().find(|(name, _)| name.ends_with("compile.sh") || name.ends_with("execute.sh"))
    {
        return Err(super::package::unsupported(format!("`{}` among `user_extra_files`", script.display())));
    }
    let languages = config.get("langs", Value::texts)?.filter(|codes| !codes.is_empty());
    problem.method.fitting = Some(Arc::new(Fitting {
        default_overlay: data.headers(&open_files)?,
        languages: languages.map(|codes| codes.iter().map(|code| language_name(code)).collect()),
        ..Fitting::default()
    }));

    let attach = |files: Vec<(PathBuf, PathBuf)>, is_secret| {
        files.into_iter().map(move |(name, path)| Attachment { name, path, is_secret })
    };
    let attachments: Vec<Attachment> = attach(open_files, false).chain(attach(secret_files, true)).collect();
    subtasks::add(&data, &mut config, &attachments, extent, &mut problem)?;
    if let Some(score) = config.take("score").filter(|score| score.number(100.0..=100.0).is_err()) {
        problem.warnings.push(score.error("is ignored, as Hydro ignores it: subtasks share 100 points").message);
    }
    config.finish("detail validator subType target num_processes", &mut problem.warnings);
    Ok(problem)
}

impl Data<'_> {
    fn extra_files(&self, config: &mut Table, key: &str) -> Result<Vec<(PathBuf, PathBuf)>> {
        let names = config.take(key).iter().flat_map(Value::list).collect::<Vec<_>>();
        let files = names.iter().map(|name| Ok((PathBuf::from(file_name(Path::new(&name.text()?))), self.file(name)?)));
        Ok(files.collect::<Result<BTreeMap<_, _>>>()?.into_iter().collect())
    }

    /// Hydro compiles one source, so of the files beside it only headers and Python's modules take part.
    fn headers(&self, files: &[(PathBuf, PathBuf)]) -> Result<crate::program::Files> {
        let is_module =
            |name: &Path| name.extension().is_some_and(|extension| extension == "py") && !name.ends_with("main.py");
        self.package.overlay(
            files.iter().filter(|(name, _)| self.package.is_header(name) || is_module(name)).cloned().collect(),
        )
    }

    fn program(&self, value: &Value, fitting: &Arc<Fitting>) -> Result<Source> {
        let path = self.locate(&program_name(value)?);
        self.package.file(&path)?;
        Ok(Source::Path(self.package.program(path)?).fitted(fitting))
    }

    fn add_checker(&self, config: &mut Table, fitting: &Arc<Fitting>, problem: &mut Problem) -> Result<()> {
        let checker = config.take("checker");
        let Some(kind) = config.take("checker_type") else {
            problem
                .warnings
                .extend(checker.map(|checker| checker.error("is not used without a `checker_type`").message));
            return Ok(());
        };
        let method = &mut problem.method;
        let required = || checker.clone().ok_or_else(|| kind.error("needs a `checker`"));
        match kind.text()?.as_str() {
            "default" => {}
            "strict" => method.procedure.standard = Some(Standard::Strict),
            "testlib" => match program_name(&required()?)? {
                name if name.contains('.') => {
                    method.checker = Some(self.program(&required()?, fitting)?);
                    method.procedure.goes_by_words = true;
                }
                name => {
                    let standard = Standard::named(&name).ok_or(required()?.unknown(&name, &Standard::names()))?;
                    method.procedure.standard = Some(standard);
                }
            },
            "kattis" => {
                method.checker = Some(self.program(&required()?, fitting)?);
                method.procedure.protocol = Protocol::Kattis;
                problem.terms.scores = Scores::OnRejection;
            }
            other => return Err(kind.refusal(format!("`checker_type: {other}`"))),
        }
        Ok(())
    }

    fn add_interactor(&self, config: &mut Table, fitting: &Arc<Fitting>, problem: &mut Problem) -> Result<()> {
        if let Some(passes) = config.take("multi_pass").filter(|passes| passes.number(0.0..=1.0).is_err()) {
            return Err(passes.refusal("Hydro's `multi_pass`"));
        }
        let interactor = config.take("interactor");
        let Some(kind) = config.take("type") else { return Ok(()) };
        match kind.text()?.as_str() {
            "default" => {}
            "interactive" => {
                let interactor = interactor.ok_or_else(|| kind.error("needs an `interactor`"))?;
                let method = &mut problem.method;
                // No checker reads what the interactor writes.
                (method.interactor, method.checker) = (Some(self.program(&interactor, fitting)?), None);
                let procedure = &mut method.procedure;
                (procedure.standard, procedure.protocol, procedure.goes_by_words) = (None, Protocol::Testlib, true);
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
    value.table()?.get("file", Value::text)?.ok_or_else(|| value.error("needs a `file`"))
}

fn read_rates(config: &mut Table) -> Result<BTreeMap<String, (f64, f64)>> {
    let mut rates: BTreeMap<String, (f64, f64)> = BTreeMap::new();
    for (key, is_time) in [("time_limit_rate", true), ("memory_limit_rate", false)] {
        for (code, rate) in config.table(key)?.rest() {
            let (time, memory) = rates.entry(language_name(&code)).or_insert((1.0, 1.0));
            *(if is_time { time } else { memory }) = rate.number(0.01..=100.0)?;
        }
    }
    Ok(rates)
}

/// Of a code such as `cc.cc17o2`, only the family counts.
fn language_name(code: &str) -> String {
    match code.split('.').next().unwrap_or_default() {
        "cc" => "cpp",
        "pas" => "pascal",
        "py" => "python",
        "rs" => "rust",
        "js" => "javascript",
        other => other,
    }
    .to_owned()
}
