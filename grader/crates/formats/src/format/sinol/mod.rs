//! Reads a sinolpack, the package of SIO2: config.yml beside the folders in/, out/ and prog/.
//!
//! Every file is named after the task's id, as in `in/abc1a.in` and `prog/abcchk.cpp`.

mod cases;
mod config;
mod labels;
mod programs;

use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::Standard;
use judge_model::problem::{CheckerScoring, Discovery, DiscoveryRun, Problem, Protocol};

use super::{LoadMode, ReadRequest};
use crate::shared::files::{entries, file_name, read_text, stem};
use crate::shared::yaml::Value;
use cases::Tests;
use config::Config;
use programs::Programs;

const CONFIG: &str = "config.yml";
/// The keys of config.yml that no other format has.
const KEYS: [&str; 4] = ["time_limit", "time_limits", "memory_limit", "scores"];

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[CONFIG, "makefile.in"];

/// Whether a folder has a key of sinol-make, or has files named after an id together with prog/ or
/// with SIO2's keys. The folders in/ and out/ alone are a plain folder of tests.
pub fn detect(folder: &Path) -> bool {
    let text = read_text(&folder.join(CONFIG)).unwrap_or_default();
    let mut keys = text
        .lines()
        .filter_map(|line| Some(line.split_once(':')?.0));
    if keys.clone().any(|key| key.starts_with("sinol_")) {
        return true;
    }
    let has_keys = keys.any(|key| KEYS.contains(&key));
    if !has_keys && !folder.join("prog").is_dir() {
        return false;
    }
    infer_id(folder).is_some_and(|id| {
        let is_own = |path: &Path| {
            ["", "ingen", "inwer", "chk"]
                .iter()
                .any(|role| stem(path) == format!("{id}{role}"))
        };
        has_keys
            || entries(&folder.join("prog")).is_ok_and(|all| all.iter().any(|path| is_own(path)))
    })
}

/// The id with which the name of the generator starts, or else the names of the inputs.
fn infer_id(folder: &Path) -> Option<String> {
    let stems = |name: &str| {
        let paths = entries(&folder.join(name)).unwrap_or_default();
        Vec::from_iter(paths.iter().map(|path| (stem(path), file_name(path))))
    };
    let of_generator = |(stem, _): &(String, String)| Some(stem.strip_suffix("ingen")?.to_owned());
    // An id may have digits, so the folder's name is tried first.
    let own_name = file_name(folder);
    let of_input = |(stem, name): &(String, String)| {
        let letters = &stem[..stem.find(|c: char| c.is_ascii_digit())?];
        [&own_name, letters]
            .into_iter()
            .find(|id| cases::TestId::of(name, id, ".in").is_some())
            .map(str::to_owned)
    };
    (stems("prog").iter().find_map(of_generator))
        .or_else(|| stems("in").iter().find_map(of_input))
        .filter(|id| !id.is_empty())
}

/// Reads a sinolpack.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let mut problem = package.problem(request.name);
    let mut table = package.yaml(Path::new(""), &[CONFIG])?.unwrap_or_default();
    let id = (table.get("sinol_task_id", Value::text)?)
        .or_else(|| infer_id(&package.root))
        .unwrap_or_else(|| request.name.to_owned());
    problem.title = table.get("title", Value::text)?;

    let programs = Programs::list(package, &id)?;
    programs.refuse_interactor()?;
    programs.add_extra_files(&mut table, &mut problem)?;
    problem.task.checker = programs.named("chk")?;
    if problem.task.checker.is_some() {
        problem.task.rules.protocol = Protocol::Sio2;
        problem.settings.scores = CheckerScoring::Points;
    } else {
        problem.task.rules.standard = Some(Standard::TokenLines);
    }
    let labels = labels::add_solutions(&programs, &mut table, &mut problem)?;
    let stated_memory = config::memory_in_statement(package, &id)?;
    let config = Config::read(&mut table, stated_memory, !labels.is_empty(), &mut problem)?;
    for (key, value) in table.rest() {
        let is_harmless = key.starts_with("title_")
            || key.starts_with("sinol_")
            || ["testrun_soc", "no_outgen", "attachments"].contains(&&*key);
        if !is_harmless {
            problem
                .warnings
                .push(value.warning("is unknown, and is ignored"));
        }
    }
    if request.load_mode == LoadMode::Programs {
        return Ok(problem);
    }

    let tests = Tests {
        inputs: cases::stored(package, &id, "in", &mut problem.warnings)?,
        answers: cases::stored(package, &id, "out", &mut problem.warnings)?,
        validator: programs.named("inwer")?,
        id: id.clone(),
        config,
        labels,
    };
    let Some(generator) = programs.generator()? else {
        tests.add(&mut problem, None)?;
        return Ok(problem);
    };
    problem.preparation.discovery = Some(Discovery {
        generator,
        runs: vec![DiscoveryRun::default()],
        complete: Arc::new(move |problem, results| {
            tests.add(problem, Some(&Discovery::files(results, 0)))
        }),
    });
    Ok(problem)
}
