//! Finds a package's submissions, what is expected of each, and which of them set the time limit.

use std::cmp::Reverse;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::Time;
use judge_model::problem::{Problem, Timing};

use super::data::Style;
use super::manifest::Manifest;
use super::submission_rules::{self, SubmissionsYaml};
use super::{entries, labels, language_name, programs};
use crate::shared::files::file_name;
use crate::shared::package::Package;
use crate::shared::programs::add_shipped_solution;

/// The time limit of a package that gives nothing to derive one from. It is DOMjudge's default.
const FALLBACK_TIME: Duration = Duration::from_secs(10);

/// Adds the submissions as shipped solutions, and chooses the reference among them.
pub fn add(
    package: &Package<'_>,
    manifest: &Manifest,
    style: Style,
    problem: &mut Problem,
) -> Result<()> {
    let yaml = SubmissionsYaml::read(package, problem)?;
    let mut names = Vec::new();
    let mut unlabelled = Vec::new();
    // These are the solutions that bound the time limit, each with the cases on which it does.
    let mut timed = Vec::new();
    for folder in entries(package, "submissions")?
        .into_iter()
        .filter(|entry| entry.is_dir())
    {
        let label = file_name(&folder);
        // The newer formats have no `partially_accepted`. If a package keeps that folder, only
        // submissions.yaml says what is expected of it.
        let legacy = match style {
            Style::Legacy => labels::legacy(&label, manifest, problem),
            Style::New => None,
        };
        let has_defaults = !manifest.is_legacy && legacy.is_none();
        for path in programs::list(package, &folder)? {
            let name = format!("{label}/{}", file_name(&path));
            let rules = yaml.rules_for(&label, &name, has_defaults);
            names.push(name.clone());
            let expected = match legacy.clone() {
                Some(mut expected) => {
                    expected.requirements.extend(rules.requirements());
                    Some(expected)
                }
                None if has_defaults && submission_rules::is_predefined(&label) => {
                    rules.expected(&label, manifest.is_scoring)
                }
                None => rules
                    .expected(&label, manifest.is_scoring)
                    .or(labels::tagged(package, &path)?),
            };
            let Some(expected) = expected else {
                unlabelled.push(name);
                continue;
            };
            let is_timed = |&case: &usize| {
                rules.bounds_time(
                    &problem.cases[case].name,
                    legacy.is_some() && label == "accepted",
                )
            };
            let cases: Vec<usize> = (0..problem.cases.len()).filter(is_timed).collect();
            if !cases.is_empty() {
                timed.push((problem.shipped.len(), cases));
            }
            let mut location = programs::detect_language(package, package.program(&path)?);
            location.language = rules.language().map(language_name).or(location.language);
            location.entry = rules.entry();
            let shipped = add_shipped_solution(problem, name, location, expected)?;
            if rules.is_model() {
                problem.reference = Some(shipped.source.clone());
            }
        }
    }
    let folder = text::path(&package.root.join("submissions"));
    if !unlabelled.is_empty() {
        problem.warnings.push(format!(
            "{folder}: left out for want of an expected verdict: {}",
            text::list(&unlabelled, 5)
        ));
    }
    for pattern in yaml.unused(&names) {
        if !submission_rules::is_predefined(pattern) {
            problem.warnings.push(format!(
                "{folder}/submissions.yaml: `{pattern}` matches no submission"
            ));
        }
    }
    if problem.reference.is_none() {
        choose_reference(package, problem);
    }
    if !manifest.has_time_limit {
        plan_time_limit(timed, manifest, problem);
    }
    Ok(())
}

/// Makes an accepted submission the reference. It prefers the languages that are likeliest to be
/// installed.
fn choose_reference(package: &Package<'_>, problem: &mut Problem) {
    let accepted = problem
        .shipped
        .iter()
        .filter(|shipped| shipped.expected.is_right());
    let best = accepted.min_by_key(|shipped| {
        let language = shipped
            .source
            .path()
            .and_then(|path| package.languages.of_file(path));
        let rank = ["cpp", "c", "python"]
            .iter()
            .position(|name| language.is_some_and(|language| language.is(name)));
        (
            !shipped.name.starts_with("accepted/"),
            Reverse(language.map(|language| language.precedence())),
            rank.unwrap_or(usize::MAX),
        )
    });
    problem.reference = best.map(|shipped| shipped.source.clone());
}

/// Has the engine derive the time limit from these solutions, or uses the fallback if there are
/// none.
fn plan_time_limit(
    solutions: Vec<(usize, Vec<usize>)>,
    manifest: &Manifest,
    problem: &mut Problem,
) {
    let time = if solutions.is_empty() {
        FALLBACK_TIME
    } else {
        Timing::CEILING
    };
    for settings in problem.all_case_settings() {
        settings.limits.time = time;
    }
    if solutions.is_empty() {
        let cause = "has no time limit, and no accepted submission to derive one from";
        problem.warnings.push(format!(
            "{} {cause}; without -t it is {}",
            problem.name,
            Time(time)
        ));
    } else {
        problem.preparation.timing = Some(Timing {
            solutions,
            factor: manifest.time_factor,
            step: manifest.time_step,
        });
    }
}
