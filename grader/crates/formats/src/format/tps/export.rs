//! Reads a task as TPS exports it for CMS, with all its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{IoMode, Problem};

use super::communication::{self, Stated};
use super::{FILE, Kind, missing_program, parse_json, read_json, require, solutions};
use crate::format::cms::test_plan::{Subtask, Test, TestPlan};
use crate::format::cms::{programs, values};
use crate::shared::files::{file_name, stem};
use crate::shared::graders;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// The most tests that one warning names.
const MAX_NAMED: usize = 4;

/// Fills in a problem from its problem.json and the folders beside it.
pub fn read(package: &Package<'_>, json: &mut Table, problem: &mut Problem) -> Result<()> {
    let file = package.root.join(FILE);
    let kind = Kind::read(&require(json, "task_type", &file)?)?;
    let code = json.get("code", Value::text)?;
    let code = code.unwrap_or_else(|| problem.name.clone());
    problem.title = json.get("name", Value::text)?;
    problem.task.rules.is_output_only = kind == Kind::OutputOnly;
    let (time, memory) = (json.take("time_limit"), json.take("memory_limit"));
    if let Some(value) = time.filter(|_| kind != Kind::OutputOnly) {
        problem.settings.limits.time = values::seconds(&value)?;
    }
    if let Some(value) = memory.filter(|_| kind != Kind::OutputOnly) {
        problem.settings.limits.memory = value.number(1_048_576.0..=1e12)? as u64;
    }
    let parameters = Parameters::read(json, kind, &file)?;
    parameters.name_streams(problem)?;

    let mut paths = Vec::new();
    if parameters.has_grader()? && kind != Kind::OutputOnly {
        paths = grader_files(package, kind, &code)?;
        let files = package.flat_overlay(&paths)?;
        let is_added = graders::add(problem, &files, &code, package.languages);
        if !is_added && parameters.compilation.is_some() {
            return Err(missing_program(&package.root, "graders/grader.cpp").into());
        }
    }
    if kind == Kind::Communication {
        let manager = programs::find(package, &["graders/manager"])?
            .ok_or_else(|| missing_program(&package.root, "graders/manager.cpp"))?;
        let stated = parameters.stated()?;
        communication::set_up(package, problem, &manager, &paths, &stated, IoMode::Stdio)?;
    }
    let checker = programs::find(package, &["checker/checker"])?;
    match (checker, parameters.has_checker()?) {
        (Some(path), None | Some(true)) => programs::set_checker(package, problem, &path)?,
        (None, Some(true)) => {
            return Err(missing_program(&package.root, "checker/checker.cpp").into());
        }
        _ => {}
    }
    let solutions = solutions::in_folders(package)?;
    problem.reference = solutions::reference(&solutions);
    test_plan(package, &mut problem.warnings)?.add_to(package, problem)?;
    solutions::add(problem, solutions)
}

/// The parameters of the task's type, as far as problem.json gives them.
#[derive(Default)]
pub struct Parameters {
    compilation: Option<Value>,
    files: [Option<Value>; 2],
    evaluation: Option<Value>,
    processes: Option<Value>,
    user_io: Option<Value>,
}

impl Parameters {
    /// Reads the list that CMS itself keeps, or the older form, which is JSON in a string.
    pub fn read(json: &mut Table, kind: Kind, file: &Path) -> Result<Self> {
        let value = json.take("task_type_parameters");
        let Some(value) = value.or(json.take("task_type_params")) else {
            return Ok(Self::default());
        };
        let table = match value.text() {
            Ok(text) if text.trim().is_empty() => Table::default(),
            Ok(text) => parse_json(file, &text)?,
            Err(_) if value.is_table() => value.table()?,
            Err(_) => return Ok(Self::of_list(&value.list(), kind)),
        };
        let named = table.rest();
        let get = |end: &str| {
            let found = named.iter().find(|(key, _)| key.ends_with(end));
            found.map(|(_, value)| value.clone())
        };
        Ok(Self {
            compilation: get("_compilation"),
            files: [get("_inputfile"), get("_outputfile")],
            evaluation: None,
            processes: get("_num_processes"),
            user_io: get("_user_io"),
        })
    }

    fn of_list(items: &[Value], kind: Kind) -> Self {
        let item = |index: usize| items.get(index).cloned();
        let mut own = Self::default();
        match kind {
            Kind::Batch => {
                let files = item(1).map(|it| it.list()).unwrap_or_default();
                own.files = [files.first().cloned(), files.get(1).cloned()];
                (own.compilation, own.evaluation) = (item(0), item(2));
            }
            Kind::Communication => {
                (own.processes, own.compilation, own.user_io) = (item(0), item(1), item(2));
            }
            Kind::OutputOnly => own.evaluation = item(0),
        }
        own
    }

    /// Has solutions use the files that the parameters name.
    pub fn name_streams(&self, problem: &mut Problem) -> Result<()> {
        let rules = &mut problem.task.rules;
        let streams = [&mut rules.input, &mut rules.output];
        for (stream, value) in streams.into_iter().zip(&self.files) {
            if let Some(value) = value {
                values::name_stream(stream, value)?;
            }
        }
        Ok(())
    }

    /// What the parameters say about the processes of a communication task.
    pub fn stated(&self) -> Result<Stated> {
        Ok(Stated {
            processes: self.processes.as_ref().map(values::processes).transpose()?,
            mode: self.user_io.as_ref().map(values::user_io).transpose()?,
        })
    }

    fn has_grader(&self) -> Result<bool> {
        let choices = [("grader", true), ("stub", true), ("alone", false)];
        (self.compilation.as_ref()).map_or(Ok(true), |value| value.choice(&choices))
    }

    fn has_checker(&self) -> Result<Option<bool>> {
        let choices = [("comparator", true), ("diff", false)];
        let value = self.evaluation.as_ref();
        value.map(|value| value.choice(&choices)).transpose()
    }
}

/// The graders and their headers. If they lack the task's header, the one that contestants get is
/// taken, which declares the same functions.
fn grader_files(package: &Package<'_>, kind: Kind, code: &str) -> Result<Vec<PathBuf>> {
    let mut paths = programs::sources_in(package, "graders")?;
    let (wanted, other) = match kind {
        Kind::Communication => ("stub", "grader"),
        _ => ("grader", "stub"),
    };
    // Each of the two has an entry point, so only one of them can be built with a solution.
    let has_wanted = paths.iter().any(|path| stem(path) == wanted);
    paths.retain(|path| stem(path) != "manager" && !(has_wanted && stem(path) == other));
    let others = package.entries("graders")?.into_iter();
    paths.extend(others.filter(|path| package.is_header(path)));
    let header = format!("{code}.h");
    if !paths.iter().any(|path| file_name(path) == header) {
        let public = package.files_under(Path::new("attachments"))?.into_iter();
        let mut public = public.map(|(_, real)| real);
        paths.extend(public.find(|path| file_name(path) == header));
    }
    Ok(paths)
}

/// The test with this name, if the folder tests/ holds its input.
pub fn stored_test(package: &Package<'_>, name: &str) -> Result<Option<Test>> {
    let Some(input) = package.find(format!("tests/{name}.in"))? else {
        return Ok(None);
    };
    Ok(Some(Test {
        name: name.to_owned(),
        input,
        answer: package.find(format!("tests/{name}.out"))?,
        ..Test::default()
    }))
}

/// Reads tests/ and subtasks/. As in CMS, a subtask has those of its tests that exist.
fn test_plan(package: &Package<'_>, warnings: &mut Vec<String>) -> Result<TestPlan> {
    let mut plan = TestPlan {
        file: package.root.join("tests"),
        ..TestPlan::default()
    };
    let with_extension = |folder: &str, extension: &str| -> Result<Vec<PathBuf>> {
        let mut paths = package.entries(folder)?;
        paths.retain(|path| path.extension().is_some_and(|end| end == extension));
        Ok(paths)
    };
    for path in with_extension("tests", "in")? {
        plan.tests.extend(stored_test(package, &stem(&path))?);
    }
    let names = plan.tests.iter().map(|test| test.name.clone());
    let indices: BTreeMap<String, usize> = names.zip(0..).collect();
    let mut absent = BTreeSet::new();
    for path in with_extension("subtasks", "json")? {
        let mut table = read_json(&package.file(&path)?)?;
        let mut subtask = Subtask {
            name: stem(&path),
            points: require(&mut table, "score", &path)?.points()?,
            ..Subtask::default()
        };
        for name in require(&mut table, "testcases", &path)?.texts()? {
            match indices.get(&name) {
                Some(&index) => subtask.tests.insert(index),
                None => absent.insert(name),
            };
        }
        table.finish("", warnings);
        plan.add_subtask(subtask)?;
    }
    if plan.subtasks.is_empty() {
        plan.score_evenly(100.0);
    }
    let used: BTreeSet<&usize> = plan.subtasks.iter().flat_map(|it| &it.tests).collect();
    let unused = indices.iter().filter(|(_, index)| !used.contains(index));
    let unused: Vec<String> = unused.map(|(name, _)| name.clone()).collect();
    for (names, fault) in [
        (
            Vec::from_iter(absent),
            "that subtasks list but this folder lacks, so scores may be too high",
        ),
        (unused, "that no subtask lists"),
    ] {
        if !names.is_empty() {
            let (folder, count) = (text::path(&plan.file), text::count(names.len(), "test"));
            let names = text::list(&names, MAX_NAMED);
            warnings.push(format!(
                "{folder}: judge leaves out {count} {fault}: {names}"
            ));
        }
    }
    Ok(plan)
}
