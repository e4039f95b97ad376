//! Reads the tagged solutions of a Polygon package, and the resources with which every solution is
//! built and run.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::{Attachment, Expected, Problem, Requirement, Scope};
use judge_model::program::{BuildOverrides, Precedence};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

use super::programs::{Programs, is_for_solutions, type_of};
use super::source_type;
use super::xml::Element;
use crate::shared::files::file_name;
use crate::shared::programs::add_shipped_solution;

/// Adds the package's solutions, and sets how any solution of the problem is built.
pub fn add(programs: &Programs<'_>, problem: &mut Problem) -> Result<()> {
    let Some(assets) = programs.root.first("assets") else {
        return Ok(());
    };
    problem.task.overrides = Some(Arc::new(overrides(programs)?));
    for solution in assets.all("solutions/solution") {
        add_solution(programs, solution, problem)?;
    }
    Ok(())
}

fn add_solution(
    programs: &Programs<'_>,
    solution: Element<'_>,
    problem: &mut Problem,
) -> Result<()> {
    solution.warn_of_unknown("source binary", &mut problem.warnings);
    let tag = solution.attribute("tag")?;
    if tag == "do-not-run" {
        return Ok(());
    }
    let Some(expected) = expected_for(tag) else {
        let place = solution.place();
        problem.warnings.push(format!(
            "{place}: the solution with the unknown tag `{tag}` is left out"
        ));
        return Ok(());
    };
    let location = programs.location(solution)?;
    let name = file_name(&location.path);
    let overrides = source_type::apply_overrides(type_of(solution), BuildOverrides::default());
    let shipped = add_shipped_solution(problem, name, location, expected)?;
    shipped.source = shipped.source.clone().with_overrides(&Arc::new(overrides));
    if tag == "main" {
        problem.reference = Some(shipped.source.clone());
    }
    Ok(())
}

/// What a tag expects of a solution, or `None` if the tag is unknown.
fn expected_for(tag: &str) -> Option<Expected> {
    // One of the required verdicts must occur. The tolerated ones may occur.
    let (label, required, tolerated): (&str, &[Verdict], &[Verdict]) = match tag {
        "main" | "accepted" => return Some(Expected::verdict(Ac)),
        "wrong-answer" => ("WA", &[Wa, Pc], &[]),
        "presentation-error" => ("WA", &[Wa], &[]),
        "time-limit-exceeded" => ("TLE", &[Tle], &[]),
        "memory-limit-exceeded" => ("MLE", &[Mle], &[]),
        "time-limit-exceeded-or-accepted" => ("TLE or AC", &[], &[Tle]),
        "time-limit-exceeded-or-memory-limit-exceeded" => ("TLE or MLE", &[Tle, Mle], &[]),
        "rejected" | "failed" => (tag, &[Wa, Pc, Tle, Mle, Ole, Re], &[]),
        _ => return None,
    };
    let permitted = [&[Ac], required, tolerated].concat();
    let mut requirements = vec![Requirement::Every(Scope::default(), permitted)];
    if !required.is_empty() {
        requirements.push(Requirement::Any(Scope::default(), required.to_vec()));
    }
    Some(Expected::new(label, requirements))
}

/// The `<file>` elements of the resources that are meant for solutions.
fn resources<'a>(programs: &Programs<'a>) -> Vec<Element<'a>> {
    let mut files = programs.root.all("files/resources/file");
    files.retain(|file| is_for_solutions(*file));
    files
}

/// The overrides that build each solution together with the graders and headers for its language.
fn overrides(programs: &Programs<'_>) -> Result<BuildOverrides> {
    let package = programs.package;
    let mut overrides = BuildOverrides::default();
    for file in resources(programs) {
        let path = Path::new(file.attribute("path")?);
        // A script is not compiled, so its modules are needed beside it at either stage.
        let mut languages = source_type::languages_matching(file.get("for-types").unwrap_or("*"));
        if has_stage(file, "run") && !has_stage(file, "compile") {
            match package.languages.of_file(path) {
                Some(script) if script.is_script() => {
                    if script.precedence() < Precedence::Normal {
                        languages.retain(|name| script.is(name));
                    }
                }
                _ => continue,
            }
        }
        let files = package.flat_overlay(&[path])?;
        for language in languages {
            let overlay = overrides.overlays.entry(language.into()).or_default();
            overlay.extend(files.clone());
        }
    }
    Ok(overrides)
}

/// Puts the resources of the stage `run` into the folder in which a solution runs, for every case.
pub fn attach_resources(programs: &Programs<'_>, problem: &mut Problem) -> Result<()> {
    for file in resources(programs) {
        if !has_stage(file, "run") {
            continue;
        }
        let path = Path::new(file.attribute("path")?);
        let attachment = Attachment {
            name: file_name(path).into(),
            path: programs.package.file(path)?,
            is_secret: false,
        };
        for case in &mut problem.cases {
            case.attachments.push(attachment.clone());
        }
    }
    Ok(())
}

/// Whether a resource is needed at a stage, which is `compile` or `run`.
fn has_stage(resource: Element<'_>, name: &str) -> bool {
    resource
        .all("stages/stage")
        .iter()
        .any(|stage| stage.get("name") == Some(name))
}
