//! Deals with the inputs that have no answer, so that they do not keep the other cases from being judged.

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{Case, Problem};

const MAX_LISTED: usize = 20;

/// Takes the cases that have no answer out of the problems, and returns the warnings that list them.
///
/// Such a case is an error if it is to be judged, unless `skips` is set. With no `patterns`, every case is.
pub fn set_aside(
    problems: &mut Vec<Problem>,
    patterns: &[String],
    skips: bool,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for problem in problems.iter_mut() {
        if problem.cases.iter().all(|case| problem.can_judge(case)) {
            continue;
        }
        let mut wanted = vec![patterns.is_empty(); problem.cases.len()];
        for pattern in patterns {
            problem
                .matching(pattern)?
                .into_iter()
                .for_each(|index| wanted[index] = true);
        }
        let unanswered = problem
            .cases
            .iter()
            .zip(wanted)
            .filter(|(case, wanted)| *wanted && !problem.can_judge(case));
        let inputs: Vec<String> = unanswered
            .map(|(case, _)| text::path(&case.input))
            .collect();
        if !inputs.is_empty() {
            let listed = text::list(&inputs, MAX_LISTED);
            if !skips {
                let help = format!(
                    "{}, or give --skip-unanswered to judge the other cases",
                    how_to_answer(problem)
                );
                return Err(Error::input(format!("no answer for {listed}")).help(help));
            }
            warnings.push(format!(
                "skipped {} with no answer: {listed}",
                text::count(inputs.len(), "input")
            ));
        }
        remove_unanswered(problem, skips);
    }
    match problems.first() {
        Some(first) if problems.iter().all(|problem| problem.cases.is_empty()) => {
            return Err(
                Error::input(format!("no input of {} has an answer", first.name))
                    .help(how_to_answer(first)),
            );
        }
        _ => problems.retain(|problem| !problem.cases.is_empty()),
    }
    Ok(warnings)
}

fn how_to_answer(problem: &Problem) -> String {
    match problem
        .generator_settings
        .data_folder
        .as_ref()
        .and(problem.reference.as_ref())
    {
        Some(_) => format!(
            "have the reference write it: judge gen {}",
            shell_words::quote(&problem.address)
        ),
        None => "put the answer beside each input, as NAME.out or NAME.ans".into(),
    }
}

/// If the cases shared a hundred points evenly and `shares_again` is set, those that are left share them.
fn remove_unanswered(problem: &mut Problem, shares_again: bool) {
    let share = 100.0 / problem.cases.len() as f64;
    let was_even = problem
        .cases
        .iter()
        .all(|case| (case.settings.max_score - share).abs() < 1e-9);
    let (mut kept, mut new_indices): (Vec<Case>, _) = (Vec::new(), Vec::new());
    for case in std::mem::take(&mut problem.cases) {
        if problem.can_judge(&case) {
            new_indices.push(Some(kept.len()));
            kept.push(case);
        } else {
            new_indices.push(None);
            problem.unselected.push(case.name);
        }
    }
    if was_even && shares_again {
        let share = 100.0 / kept.len() as f64;
        kept.iter_mut()
            .for_each(|case| case.settings.max_score = share);
    }
    problem.cases = kept;
    for (_, cases) in problem
        .preparation
        .timing
        .iter_mut()
        .flat_map(|timing| &mut timing.solutions)
    {
        *cases = cases
            .iter()
            .filter_map(|&index| new_indices[index])
            .collect();
    }
}
