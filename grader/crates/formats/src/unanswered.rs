//! Sets aside the inputs that have no answer, so that they do not keep the other cases from being
//! judged.

use judge_base::error::Result;
use judge_base::os;
use judge_base::text;
use judge_model::problem::{Case, Problem};

use crate::error::{LoadCause, LoadError};
use crate::format::Format;

/// The most inputs that one message names.
const MAX_LISTED: usize = 20;

/// Takes the cases that lack a required answer out of the problems, and returns the warnings that
/// list them.
///
/// `patterns` name the cases that the user wants judged, and no patterns mean all cases. A wanted
/// case that lacks its answer is an error, unless `may_skip` is set.
pub fn set_aside(
    problems: &mut Vec<Problem>,
    patterns: &[String],
    may_skip: bool,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for problem in problems.iter_mut() {
        if !problem.task.kind().requires_answers()
            || problem.cases.iter().all(|case| case.answer.is_some())
        {
            continue;
        }
        let wanted = wanted_unanswered(problem, patterns)?;
        if let Some(first) = wanted.first() {
            let inputs: Vec<String> = wanted.iter().map(|case| text::path(&case.input)).collect();
            let listed = text::list(&inputs, MAX_LISTED);
            if !may_skip {
                let message = format!("no answer for {listed}");
                let help = format!(
                    "{}; or give --skip-unanswered to judge the other cases",
                    how_to_answer(problem)
                );
                return Err(LoadError::new(LoadCause::Missing, &first.input, message)
                    .help(help)
                    .into());
            }
            let count = text::count(inputs.len(), "input");
            warnings.push(format!("skipped {count} with no answer: {listed}"));
        }
        remove_unanswered(problem, may_skip);
    }
    let is_empty =
        |problem: &Problem| problem.cases.is_empty() && problem.preparation.discovery.is_none();
    if let Some(first) = problems.first()
        && problems.iter().all(is_empty)
    {
        let message = format!("no input of {} has an answer", first.name);
        let error = LoadError::new(LoadCause::Missing, &first.folder, message);
        return Err(error.help(how_to_answer(first)).into());
    }
    problems.retain(|problem| !is_empty(problem));
    Ok(warnings)
}

/// The cases that the user wants judged and that have no answer.
fn wanted_unanswered<'a>(problem: &'a Problem, patterns: &[String]) -> Result<Vec<&'a Case>> {
    let mut is_wanted = vec![patterns.is_empty(); problem.cases.len()];
    for pattern in patterns {
        for index in problem.matching(pattern)? {
            is_wanted[index] = true;
        }
    }
    let mut cases = Vec::new();
    for (case, is_wanted) in problem.cases.iter().zip(is_wanted) {
        if is_wanted && case.answer.is_none() {
            cases.push(case);
        }
    }
    Ok(cases)
}

/// The help that tells the user how to get the missing answers of this problem.
fn how_to_answer(problem: &Problem) -> String {
    const BY_HAND: &str = "put the answer beside each input, as NAME.out or NAME.ans";
    let address = os::quote(&problem.address);
    let has_settings = problem.generator_settings.data_folder.is_some();
    if has_settings && problem.reference.is_some() {
        format!("have the reference write it: judge gen {address}")
    } else if has_settings || Format::of(&problem.folder).is_plain() {
        let settings = text::path(&problem.folder.join("problem.toml"));
        format!(
            "{BY_HAND}; or have your solution write them: put a line like \
             reference = \"../sol.py\" into {settings}, and run `judge gen {address}`"
        )
    } else {
        BY_HAND.into()
    }
}

/// Removes the cases that have no answer.
///
/// If all cases shared 100 points evenly and `shares_again` is set, the cases that are left share
/// those points.
fn remove_unanswered(problem: &mut Problem, shares_again: bool) {
    let share = 100.0 / problem.cases.len() as f64;
    let was_even = problem
        .cases
        .iter()
        .all(|case| (case.settings.max_score - share).abs() < 1e-9);
    let mut kept = Vec::new();
    let mut new_indices = Vec::new();
    for case in std::mem::take(&mut problem.cases) {
        if case.answer.is_some() {
            new_indices.push(Some(kept.len()));
            kept.push(case);
        } else {
            new_indices.push(None);
            problem.unselected.push(case.name);
        }
    }
    if was_even && shares_again {
        let share = 100.0 / kept.len() as f64;
        for case in &mut kept {
            case.settings.max_score = share;
        }
    }
    problem.cases = kept;
    if let Some(timing) = &mut problem.preparation.timing {
        for (_, cases) in &mut timing.solutions {
            *cases = cases
                .iter()
                .filter_map(|&index| new_indices[index])
                .collect();
        }
    }
}
