//! Reads the test data of a Luogu problem: a flat folder of tests, with a config.yml that has a key
//! for each of them.

mod subtasks;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_compare::Mode;
use judge_model::problem::{Case, Problem};
use judge_model::program::{BuildOverrides, Source};

use super::{LoadMode, ReadRequest, plain};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, read_text, stem};
use crate::shared::graders;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};
use subtasks::Test;

const CONFIG: &str = "config.yml";
const CHECKER: &str = "checker.cpp";
/// The grader of a function task. It is empty if the solution talks to the checker itself.
const LIBRARY: &str = "interactive_lib.cpp";
/// The extension of an input, and then those of an answer.
const EXTENSIONS: [&str; 3] = ["in", "out", "ans"];

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[CONFIG, LIBRARY];

/// Whether a folder has a config.yml with a test file among its keys, or has Luogu's library and no
/// other judge's settings.
pub fn detect(folder: &Path) -> bool {
    // The text is searched, so that a file with a fault in its syntax is reported and not ignored.
    let names_test = |line: &str| {
        line.split_once(':').is_some_and(|(key, _)| {
            !key.starts_with([' ', '\t', '#', '-'])
                && is_test_file(key.trim_matches(['"', '\'', ' ']))
        })
    };
    let config = read_text(&folder.join(CONFIG)).ok();
    let has_other_settings = || match &config {
        Some(text) => !text.trim().is_empty(),
        None => super::hydro::detect(folder) || super::kattis::detect(folder),
    };
    config.iter().flat_map(|text| text.lines()).any(names_test)
        || (folder.join(LIBRARY).is_file() && !has_other_settings())
}

fn is_test_file(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// Reads a Luogu problem.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let mut problem = package.problem(request.name);
    problem.settings.limits.time = Duration::from_secs(1);
    problem.settings.limits.memory = 128 * MIB;
    problem.settings.rule.mode = Mode::Lines;
    add_programs(package, &mut problem)?;

    let mut config = package.yaml(Path::new(""), &[CONFIG])?.unwrap_or_default();
    let mut tests = Vec::new();
    for mut case in find_cases(package, &problem)? {
        let mut test = Test::default();
        for extension in EXTENSIONS {
            let mut table = config.table(&format!("{}.{extension}", case.name))?;
            let limits = &mut case.settings.limits;
            limits.time = (table.get("timeLimit", Value::milliseconds)?).unwrap_or(limits.time);
            limits.memory = (table.get("memoryLimit", Value::kibibytes)?).unwrap_or(limits.memory);
            test.score = number(&mut table, "score")?.or(test.score);
            test.subtask = number(&mut table, "subtaskId")?.map_or(test.subtask, |id| id as u32);
            table.finish("isPretest", &mut problem.warnings);
        }
        tests.push(Test { case, ..test });
    }
    if tests.is_empty() && request.load_mode == LoadMode::Whole {
        return Err(plain::no_cases_in(&package.root, &[]).into());
    }
    for (key, value) in config.rest() {
        if is_test_file(&key) && request.load_mode == LoadMode::Whole {
            let fault = value.error("names a test that is not in the folder");
            return Err(fault.help("add the test, or remove the key").into());
        }
        problem.warnings.push(value.warning("is ignored"));
    }
    subtasks::add(tests, &mut problem)?;
    Ok(problem)
}

fn number(table: &mut Table, key: &str) -> Result<Option<f64>> {
    table.get(key, |value| value.number(0.0..=1e9))
}

/// Pairs the inputs with their answers, in natural order.
fn find_cases(package: &Package<'_>, problem: &Problem) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for path in package.entries("")? {
        if !file_name(&path).ends_with(".in") {
            continue;
        }
        let out = package.find(path.with_extension("out"))?;
        let ans = package.find(path.with_extension("ans"))?;
        if out.is_some() && ans.is_some() {
            let fault = "has both an .out and an .ans file";
            let error = LoadError::about(LoadCause::InvalidLayout, &path, fault);
            return Err(error.help("remove the one that is not the answer").into());
        }
        cases.push(Case {
            name: stem(&path),
            input: package.file(&path)?,
            answer: out.or(ans).map(|path| package.file(path)).transpose()?,
            settings: problem.settings.clone(),
            ..Case::default()
        });
    }
    Ok(cases)
}

/// Adds the checker and the library. Together with a library, the checker is an interactor.
fn add_programs(package: &Package<'_>, problem: &mut Problem) -> Result<()> {
    let cpp = package.languages.named("cpp")?;
    let code = |path: &Path| Ok::<_, std::io::Error>(cpp.without_comments(&fs_err::read(path)?));
    let library = package.find(LIBRARY)?;
    if let Some(path) = package.find(CHECKER)? {
        let overrides = BuildOverrides {
            default_dialects: BTreeMap::from([("cpp".into(), "cpp14".into())]),
            ..BuildOverrides::default()
        };
        let program = Source::Path(package.program(CHECKER)?).with_overrides(&Arc::new(overrides));
        if library.is_none() {
            problem.task.checker = Some(program);
        } else if code(&path)?.contains("registerInteraction") {
            problem.task.interactor = Some(program);
        } else {
            let feature =
                format!("a checker beside {LIBRARY} that does not call `registerInteraction`");
            return Err(LoadError::unsupported(&path, feature).into());
        }
    }
    if let Some(library) = library
        && !code(&library)?
            .trim_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
            .is_empty()
    {
        let mut paths = package.entries("")?;
        paths.retain(|path| cpp.is_header(path) && !path.ends_with("testlib.h"));
        paths.push(LIBRARY.into());
        let files = package.flat_overlay(&paths)?;
        graders::add(problem, &files, "solution", package.languages);
    }
    Ok(())
}
