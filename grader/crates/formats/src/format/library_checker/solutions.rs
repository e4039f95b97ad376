//! Reads the solutions that info.toml lists, with the verdicts that its jury expects.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Requirement, Scope};
use judge_model::program::{BuildOverrides, Files};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};

use super::info::{Info, Solution};
use super::{FILE, REFERENCE_FILE, overrides};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::file_name;
use crate::shared::package::Package;
use crate::shared::programs::add_shipped_solution;

/// The failures that info.toml can name, each with the verdicts that it stands for. The problems'
/// own script has no limit on memory or output.
const FAILURES: [(&str, &[Verdict]); 3] = [("WA", &[Wa, Ole]), ("TLE", &[Tle]), ("RE", &[Re, Mle])];

/// Adds the reference and the listed solutions. `common` is the folder of the shared headers.
pub fn add(
    package: &Package<'_>,
    info: &Info,
    common: Option<&Path>,
    problem: &mut Problem,
) -> Result<()> {
    let mut ship = |name: &str, expected, overrides: BuildOverrides| -> Result<()> {
        let location = package.program(Path::new("sol").join(name))?;
        let shipped = add_shipped_solution(problem, name.into(), location, expected)?;
        shipped.source = shipped.source.clone().with_overrides(&Arc::new(overrides));
        Ok(())
    };
    ship(REFERENCE_FILE, Expected::verdict(Ac), overrides())?;
    for solution in info.solutions.iter().filter(|it| it.name != REFERENCE_FILE) {
        let mut overrides = overrides();
        if solution.function {
            overrides.default_overlay = grader(package, common)?;
            overrides.solution_module = Some("solution".into());
        }
        ship(&solution.name, expected_of(package, solution)?, overrides)?;
    }
    // A solution may include another, and the folder of the problem hides them all anyway.
    problem.hidden.programs.clear();
    Ok(())
}

/// Reads the grader of the function solutions, and the shared headers that it may include.
fn grader(package: &Package<'_>, common: Option<&Path>) -> Result<Files> {
    package.file("grader/grader.cpp")?;
    let mut files = Vec::new();
    if let Some(common) = common {
        let common = Package::new(common, package.languages);
        for path in common.entries("")? {
            if common.is_header(&path) && !path.ends_with("testlib.h") {
                files.push((file_name(&path).into(), common.file(&path)?));
            }
        }
    }
    let mut own = package.files_under(Path::new("grader"))?;
    own.retain(|(name, _)| package.is_header(name) || name == Path::new("grader.cpp"));
    files.extend(own);
    package.overlay(files)
}

/// The verdict of `expect` must occur, and those that `allow_…` names may occur.
fn expected_of(package: &Package<'_>, solution: &Solution) -> Result<Expected> {
    let expect = solution.expect.as_deref();
    let expect = expect.filter(|word| !["", "AC"].contains(word));
    let allowed = [solution.allow_wa, solution.allow_tle, solution.allow_re];
    let (mut words, mut permitted, mut required) = (Vec::new(), vec![Ac], None);
    for ((word, verdicts), is_allowed) in FAILURES.into_iter().zip(allowed) {
        if expect == Some(word) {
            required = Some(Requirement::Any(Scope::default(), verdicts.to_vec()));
        } else if !is_allowed {
            continue;
        }
        words.push(word);
        permitted.extend(verdicts);
    }
    let label = match expect {
        None if words.is_empty() => return Ok(Expected::verdict(Ac)),
        None => format!("{} or AC", words.join(" or ")),
        Some(word) if required.is_some() => word.to_owned(),
        Some(word) => {
            let message = format!("{} expects the unknown verdict `{word}`", solution.name);
            let path = package.root.join(FILE);
            let error = LoadError::in_file(LoadCause::InvalidValue, &path, message);
            return Err(error.suggest(word, &FAILURES.map(|(word, _)| word)).into());
        }
    };
    let mut requirements = vec![Requirement::Every(Scope::default(), permitted)];
    requirements.extend(required);
    Ok(Expected::new(&label, requirements))
}
