//! What has got worse between two results of the same solution.

use std::collections::{BTreeMap, BTreeSet};

use crate::report::{Regression, Report, SolutionResult};
use crate::text;
use crate::units::short;
use crate::verdict::Verdict;

const MOST_NAMED: usize = 8;

/// Makes the report's verdict depend only on what is worse than in `baseline`. `all_cases` has the problem and
/// name of every case that exists now, whether or not this run took it.
pub fn apply(report: &mut Report, baseline: &Report, all_cases: &BTreeSet<(String, String)>) {
    let before = |result: &SolutionResult| baseline.results.iter().find(|old| old.identity() == result.identity());
    report.regressions.extend(report.results.iter().filter_map(|result| worse(before(result), result)));
    report.tolerates_known_failures = true;

    let mut removed: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for old in baseline.results.iter().filter(|old| report.results.iter().any(|result| result.problem == old.problem)) {
        let gone = old.cases.iter().filter(|case| !all_cases.contains(&(old.problem.clone(), case.name.clone())));
        gone.for_each(|case| _ = removed.entry(&old.problem).or_default().insert(&case.name));
    }
    for (problem, names) in removed {
        report
            .warnings
            .push(format!("{problem}: removed since the baseline: {}", text::list(&Vec::from_iter(names), 100)));
    }
}

/// A failure that `before` had too is no regression. One on a new case, or of a new solution, is.
pub fn worse(before: Option<&SolutionResult>, now: &SolutionResult) -> Option<Regression> {
    if now.passes() {
        return None;
    }
    let Some(before) = before.filter(|before| before.verdict != Verdict::Skip) else {
        return Some(Regression::of(now, format!("is new, and gets {}", now.verdict)));
    };
    let old: BTreeMap<&str, _> = before.cases.iter().map(|case| (case.name.as_str(), case)).collect();
    // Where the case did not run before, nothing is known to be worse.
    let is_worse = |case: &&crate::report::CaseResult| match old.get(case.name.as_str()) {
        _ if !case.verdict.is_failure() => false,
        Some(old) => old.verdict == Verdict::Ac || (old.verdict == Verdict::Pc && case.score < old.score),
        None => !before.cases.is_empty(),
    };
    let failing: Vec<String> =
        now.cases.iter().filter(is_worse).map(|case| format!("{} ({})", case.name, case.verdict)).collect();
    let has_same_cases =
        now.cases.len() == old.len() && now.cases.iter().all(|case| old.contains_key(case.name.as_str()));
    let message = if now.must_pass_all() && !failing.is_empty() {
        format!("now fails {}", text::list(&failing, MOST_NAMED))
    } else if before.passes() || (now.verdict == Verdict::Ce && before.verdict != Verdict::Ce) {
        format!("went from {} to {}", before.verdict, now.verdict)
    } else if now.must_pass_all() && has_same_cases && now.max_score == before.max_score && now.score < before.score {
        format!("went from {} points to {}", short(before.score, 2), short(now.score, 2))
    } else {
        return None;
    };
    Some(Regression::of(now, message))
}
