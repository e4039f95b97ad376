//! Reads a problem of Library Checker. It holds no tests: they are generated into the cache, and
//! held against the problem's hashes.

mod cases;
mod info;
mod solutions;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_model::problem::{Problem, SourceTree};
use judge_model::program::{BuildOverrides, Source};

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{is_present, read_toml};
use crate::shared::package::Package;
use crate::shared::scoring::score_as_whole;
use info::Info;

/// The file that describes a problem.
pub const FILE: &str = "info.toml";
/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[FILE];
/// The folder of a checkout that has the headers of all problems.
pub const COMMON_FOLDER: &str = "common";

const REFERENCE_FILE: &str = "correct.cpp";
/// The format has no memory limit, so judge sets one.
const MEMORY: u64 = 1024 * MIB;
/// The longest time limit, in seconds.
const MAX_SECONDS: f64 = 3600.0;

/// Whether a folder has an info.toml, and one of the folders that go with it.
pub fn detect(folder: &Path) -> bool {
    is_present(&folder.join(FILE)) && ["gen", "sol"].iter().any(|name| folder.join(name).is_dir())
}

/// Reads a problem with its solutions and its verifier.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let (mut problem, info) = read_programs(package, request.name)?;
    let verifier = info.verifier.as_deref().unwrap_or("verifier.cpp");
    if info.verifier.is_some() || package.find(verifier)?.is_some() {
        problem.generator_settings.validator = Some(program(package, verifier.as_ref())?);
    }
    let common = common_folder(&package.root);
    solutions::add(package, &info, common.as_deref(), &mut problem)?;
    if request.load_mode == LoadMode::Whole {
        cases::add(package, &info, &mut problem)?;
        score_as_whole(&mut problem);
    }
    Ok(problem)
}

/// Reads only what a library needs of a problem. The jury has verified the inputs and checked the
/// answers that have its hashes, so neither is done again.
pub fn read_tests(package: &Package<'_>, name: &str) -> Result<Problem> {
    let (mut problem, info) = read_programs(package, name)?;
    cases::add(package, &info, &mut problem)?;
    score_as_whole(&mut problem);
    problem.reference = None;
    problem.preparation.trusts_answers = !problem.preparation.hashes.is_empty();
    Ok(problem)
}

/// Reads the limits, the checker and the reference.
fn read_programs(package: &Package<'_>, name: &str) -> Result<(Problem, Info)> {
    let path = package.file(FILE)?;
    let info: Info = read_toml(&path)?;
    let mut problem = package.problem(name);
    problem.title.clone_from(&info.title);
    problem.warnings = info.warnings(&path);
    problem.settings.limits.memory = MEMORY;
    problem.settings.limits.time = time_limit(info.timelimit).ok_or_else(|| {
        let message = format!("`timelimit` must be above 0 and at most {MAX_SECONDS} seconds");
        LoadError::in_file(LoadCause::InvalidValue, &path, message)
    })?;
    let checker = info.checker.as_deref().unwrap_or("checker.cpp");
    problem.task.checker = Some(program(package, checker.as_ref())?);
    problem.reference = Some(program(package, &Path::new("sol").join(REFERENCE_FILE))?);

    let common = common_folder(&package.root);
    if common.is_none() && package.find("testlib.h")?.is_none() {
        problem.warnings.push(format!(
            "{name} lies in no checkout with a folder {COMMON_FOLDER}/, so its programs lack testlib.h and random.h"
        ));
    }
    problem.preparation.source_trees.push(Arc::new(SourceTree {
        root: package.root.clone(),
        include: Vec::from_iter(common),
        generated: [("params.h".into(), info.params_header(&path)?.into_bytes())].into(),
        ..SourceTree::default()
    }));
    Ok((problem, info))
}

/// Returns a number of seconds as a time limit, if it can be one.
pub fn time_limit(seconds: f64) -> Option<Duration> {
    (seconds > 0.0 && seconds <= MAX_SECONDS).then(|| Duration::from_secs_f64(seconds))
}

/// Finds the shared headers of the checkout around a problem. A link to them does not count,
/// because it could lead anywhere.
fn common_folder(problem: &Path) -> Option<PathBuf> {
    let mut candidates = problem.ancestors().take(4).map(|it| it.join(COMMON_FOLDER));
    let is_common = |folder: &PathBuf| folder.is_dir() && !folder.is_symlink();
    let has_testlib = |folder: &PathBuf| is_common(folder) && folder.join("testlib.h").is_file();
    candidates
        .clone()
        .find(has_testlib)
        .or_else(|| candidates.find(is_common))
}

/// The problems' own script builds everything as C++17.
fn overrides() -> BuildOverrides {
    BuildOverrides {
        default_dialects: [("cpp".into(), "cpp17".into())].into(),
        ..BuildOverrides::default()
    }
}

fn program(package: &Package<'_>, path: &Path) -> Result<Source> {
    Ok(Source::Path(package.program(path)?).with_overrides(&Arc::new(overrides())))
}
