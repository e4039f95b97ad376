//! Reads the folder sol/, which has the graders, the official solution and any others.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::Glob;
use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Expected, Problem, Requirement, Scope};
use judge_model::program::Source;
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

use super::expectations;
use super::programs::{self, MAX_SOURCE_BYTES};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, stem};
use crate::shared::graders;
use crate::shared::package::Package;
use crate::shared::programs::add_shipped_solution;

const FOLDER: &str = "sol";

/// The words after `@check-`, each with its label and its verdicts.
const CHECKS: [(&str, &str, &[Verdict]); 8] = [
    ("accepted", "AC", &[Ac]),
    ("partial-score", "PC", &[Pc]),
    ("wrong-answer", "WA", &[Wa]),
    ("time-limit-exceeded", "TLE", &[Tle]),
    ("wall-time-limit-exceeded", "TLE", &[Tle]),
    ("memory-limit-exceeded", "MLE", &[Mle]),
    ("runtime-error", "RE", &[Re]),
    ("zero", "zero", &[Wa, Tle, Mle, Ole, Re]),
];

fn is_official(path: &Path) -> bool {
    ["solution", "soluzione"].contains(&stem(path).as_str())
}

/// Has every solution built with the grader whose stem is `name`. Returns whether there is one.
pub fn add_graders(
    package: &Package<'_>,
    problem: &mut Problem,
    name: &str,
    module: &str,
) -> Result<bool> {
    let mut paths = package.entries(FOLDER)?;
    paths.retain(|path| {
        package.is_header(path) || (package.languages.of_file(path).is_some() && stem(path) == name)
    });
    if paths
        .iter()
        .any(|path| path.ends_with(format!("{name}.pas")))
    {
        let sources = programs::sources_in(package, FOLDER)?;
        paths.extend(sources.into_iter().filter(|path| is_pascal_library(path)));
    }
    let files = package.flat_overlay(&paths)?;
    Ok(graders::add(problem, &files, module, package.languages))
}

/// Whether this is a Pascal unit that CMS takes for a header.
fn is_pascal_library(path: &Path) -> bool {
    file_name(path).ends_with("lib.pas")
}

/// The solutions, with the official ones first. A file that also has another name is listed once.
fn paths(package: &Package<'_>) -> Result<Vec<PathBuf>> {
    let mut sources = programs::sources_in(package, FOLDER)?;
    sources.retain(|path| {
        let stem = stem(path);
        !["grader", "stub", "__init__"].contains(&stem.as_str())
            && !stem.starts_with("template")
            && !is_pascal_library(path)
    });
    let is_cpp = |path: &Path| path.extension().is_some_and(|end| end == "cpp");
    sources.sort_by_key(|path| (!is_official(path), !(is_official(path) && is_cpp(path))));
    let (mut paths, mut seen) = (Vec::new(), BTreeSet::new());
    for path in sources {
        if seen.insert(package.file(&path)?) {
            paths.push(path);
        }
    }
    Ok(paths)
}

/// The official solution, which writes the answers.
pub fn reference(package: &Package<'_>) -> Result<Option<Source>> {
    let official = paths(package)?.into_iter().find(|path| is_official(path));
    let location = official.map(|path| programs::location(package, &path));
    Ok(location.transpose()?.map(Source::Path))
}

/// Adds the solutions to a problem that has its cases.
pub fn add(package: &Package<'_>, problem: &mut Problem) -> Result<()> {
    for path in paths(package)? {
        let location = programs::location(package, &path)?;
        let expected = match (checks(problem, &path)?, is_official(&path)) {
            (Some(expected), true) => Expected {
                is_complete: Some(true),
                ..expected
            },
            (Some(expected), false) => expected,
            (None, true) => Expected::verdict(Ac),
            (None, false) => expectations::unlabelled(),
        };
        add_shipped_solution(problem, file_name(&path), location, expected)?;
    }
    Ok(())
}

/// Reads task-maker's comments such as `@check-accepted: small line*`, if a source has any.
fn checks(problem: &mut Problem, path: &Path) -> Result<Option<Expected>> {
    let source = String::from_utf8_lossy(&text::head(path, MAX_SOURCE_BYTES)).into_owned();
    let (mut requirements, mut labels, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let mut accepted = BTreeSet::new();
    let mut subtasks = expectations::subtask_names(problem);
    if subtasks.is_empty() {
        subtasks.push("");
    }
    for (line, number) in source.lines().zip(1..) {
        let Some((word, patterns)) = line
            .split_once("@check-")
            .and_then(|(_, check)| check.split_once(':'))
        else {
            continue;
        };
        let error = |message| LoadError::at_line(LoadCause::InvalidValue, path, number, message);
        let Some(&(_, label, verdicts)) = CHECKS.iter().find(|check| check.0 == word) else {
            let error = error(format!("there is no check `{word}`"));
            return Err(error.suggest(word, &CHECKS.map(|check| check.0)).into());
        };
        for pattern in patterns.split_whitespace().filter(|word| *word != "*/") {
            let matcher = Glob::new(pattern).ok().map(|glob| glob.compile_matcher());
            let fits = |name: &&&str| {
                **name == pattern || matcher.as_ref().is_some_and(|it| it.is_match(name))
            };
            let named: Vec<&str> = subtasks.iter().filter(fits).copied().collect();
            if named.is_empty() {
                warnings.push(error(format!("`{pattern}` fits no subtask")).message);
            }
            for name in named {
                let scope = match name {
                    "" => Scope::default(),
                    _ => expectations::scope(problem, name, |other| other == name),
                };
                if verdicts == [Pc] {
                    requirements.push(Requirement::Every(scope.clone(), vec![Ac, Pc]));
                }
                requirements.push(expectations::requirement(scope, verdicts));
                if verdicts == [Ac] {
                    accepted.insert(name);
                } else if !labels.contains(&label) {
                    labels.push(label);
                }
            }
        }
    }
    let expected = match &labels[..] {
        [] if requirements.is_empty() => None,
        [] if accepted.len() == subtasks.len() => Some(Expected::verdict(Ac)),
        [] => Some(Expected::new("AC in part", requirements)),
        _ => Some(Expected::new(&labels.join(" and "), requirements)),
    };
    problem.warnings.extend(warnings);
    Ok(expected)
}
