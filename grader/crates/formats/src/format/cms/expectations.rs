//! Builds the expectations of a jury that labels its solutions subtask by subtask.

use judge_model::problem::{Expected, Problem, Requirement, Scope};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

/// Every verdict of a case that does not get all its points.
pub const FAILURES: &[Verdict] = &[Wa, Pc, Tle, Mle, Ole, Re];

/// The expectation for a solution of which the jury says nothing. It is run for its score.
pub fn unlabelled() -> Expected {
    Expected::new("any", Vec::new())
}

/// The names of a problem's subtasks.
pub fn subtask_names(problem: &Problem) -> Vec<&str> {
    let groups = problem.scoring.groups.iter().skip(1);
    groups.map(|group| group.name.as_str()).collect()
}

/// The cases of the subtasks that `is_wanted` takes. Messages call them `name`.
pub fn scope(problem: &Problem, name: &str, is_wanted: impl Fn(&str) -> bool) -> Scope {
    let cases = problem.cases.iter();
    let cases = cases.filter(|case| is_wanted(&problem.scoring.groups[case.group].name));
    let names = cases.map(|case| case.name.clone()).collect();
    Scope(Some((name.to_owned(), names)))
}

/// Requires that every case in the scope passes, or that some case gets one of these failures.
pub fn requirement(scope: Scope, verdicts: &[Verdict]) -> Requirement {
    match verdicts {
        [Ac] => Requirement::Every(scope, vec![Ac]),
        _ => Requirement::Any(scope, verdicts.to_vec()),
    }
}
