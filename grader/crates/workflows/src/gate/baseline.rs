//! Finds what has become worse since an earlier report.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_base::units::short;
use judge_model::report::{CaseResult, Command, Regression, Report, SolutionResult, json};
use judge_model::verdict::Verdict;

/// How many failing cases a regression names.
const MAX_NAMED: usize = 8;

/// The names of each problem's cases and solutions, including those that another shard judges.
#[derive(Default)]
pub struct Inventory {
    problems: BTreeMap<String, Contents>,
}

#[derive(Default)]
struct Contents {
    cases: BTreeSet<String>,
    solutions: BTreeSet<String>,
}

impl Inventory {
    /// Records that a problem exists, and that it has these cases and solutions.
    pub fn add<'a>(
        &mut self,
        problem: &str,
        cases: impl IntoIterator<Item = &'a str>,
        solutions: impl IntoIterator<Item = &'a str>,
    ) {
        let known = self.problems.entry(problem.to_owned()).or_default();
        known.cases.extend(cases.into_iter().map(str::to_owned));
        known
            .solutions
            .extend(solutions.into_iter().map(str::to_owned));
    }

    /// Returns a warning for each problem that has lost anything since `before`, which is called
    /// `since`. A missing problem counts only if this inventory is of the whole workspace.
    pub fn losses(&self, before: &Self, since: &str, is_whole: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        for (problem, old) in &before.problems {
            let Some(now) = self.problems.get(problem) else {
                if is_whole {
                    warnings.push(format!(
                        "{problem}: the whole problem was removed since {since}"
                    ));
                }
                continue;
            };
            let mut gone = Vec::from_iter(old.cases.difference(&now.cases));
            gone.extend(old.solutions.difference(&now.solutions));
            if !gone.is_empty() {
                let gone = text::list(&gone, 100);
                warnings.push(format!("{problem}: removed since {since}: {gone}"));
            }
        }
        warnings
    }
}

/// Reads a JSON report to use as a baseline, and fails if its run was interrupted.
pub fn read(path: &Path) -> Result<Report> {
    let baseline = json::read(path)?;
    if baseline.incomplete {
        let path = text::path(path);
        let message = format!("the baseline {path} is incomplete: its run was interrupted");
        let help = "write it again with --json, and let that run finish";
        return Err(Error::input(message).help(help));
    }
    Ok(baseline)
}

/// Makes the report fail only for what is worse than in `baseline`, and warns of what was removed.
pub fn apply(report: &mut Report, baseline: &Report, now: &Inventory, is_whole: bool) {
    // A merged baseline may have several results of one solution. The first with a mark counts.
    let mut known = BTreeMap::new();
    for old in &baseline.results {
        let best = known.entry(old.identity()).or_insert(old);
        if old.precedence() > best.precedence() {
            *best = old;
        }
    }
    for result in &report.results {
        let before = known.get(&result.identity()).copied();
        report.regressions.extend(regression(before, result));
    }
    report.tolerates_known_failures = true;

    let mut before = Inventory::default();
    for old in &baseline.results {
        let cases = old.cases.iter().map(|case| case.name.as_str());
        before.add(&old.problem, cases, []);
        // Only `check` judges every solution, so only there does a missing one mean a loss.
        if report.command == Command::Check {
            before.add(&old.problem, [], [old.solution.as_str()]);
        }
    }
    report
        .warnings
        .extend(now.losses(&before, "the baseline", is_whole));
    for problem in now.problems.keys() {
        if !before.problems.contains_key(problem) {
            report
                .warnings
                .push(format!("{problem}: the baseline has nothing for it"));
        }
    }
}

/// Returns how a result is worse than the earlier one of the same solution, if it is.
///
/// A failure that `before` had too is no regression. A failure on a new case or of a new solution
/// is.
pub fn regression(before: Option<&SolutionResult>, now: &SolutionResult) -> Option<Regression> {
    if now.incomplete {
        return None;
    }
    let moved = before.and_then(|before| moved_score(before, now));
    if now.passes() {
        return moved;
    }
    let Some(before) = before.filter(|before| before.verdict != Verdict::Skip) else {
        let message = format!("is new, and gets {}", now.verdict);
        return Some(Regression::of(now, message));
    };
    let old_cases: BTreeMap<&str, &CaseResult> = before
        .cases
        .iter()
        .map(|case| (case.name.as_str(), case))
        .collect();
    let is_worse = |case: &CaseResult| match old_cases.get(case.name.as_str()) {
        Some(old) if old.verdict == Verdict::Pc => case.score < old.score,
        Some(old) => old.verdict == Verdict::Ac,
        // If the solution ran on no case before, no case is known to be worse.
        None => !before.cases.is_empty(),
    };
    let failing: Vec<String> = now
        .cases
        .iter()
        .filter(|case| case.verdict.is_failure() && is_worse(case))
        .map(|case| format!("{} ({})", case.name, case.verdict))
        .collect();
    let is_old_case = |case: &CaseResult| old_cases.contains_key(case.name.as_str());
    let has_same_cases = now.cases.len() == old_cases.len() && now.cases.iter().all(is_old_case);
    let has_lost_points =
        has_same_cases && now.max_score == before.max_score && now.score < before.score;
    let message = if now.must_pass_all() && !failing.is_empty() {
        format!("now fails {}", text::list(&failing, MAX_NAMED))
    } else if before.passes() || (now.verdict == Verdict::Ce && before.verdict != Verdict::Ce) {
        format!("went from {} to {}", before.verdict, now.verdict)
    } else if now.must_pass_all() && has_lost_points && now.objective.is_none() {
        format!(
            "went from {} points to {}",
            short(before.score, 2),
            short(now.score, 2)
        )
    } else {
        return moved;
    };
    Some(Regression::of(now, message))
}

/// Returns the change in the score of a solution that is shipped as a wrong or a slow one. More points
/// are a regression too, because the tests then let more of it through.
fn moved_score(before: &SolutionResult, now: &SolutionResult) -> Option<Regression> {
    let (old, new) = (before.mark()?, now.mark()?);
    let have_run = !before.cases.is_empty() && !now.cases.is_empty();
    // A run that stopped at its first failure has no score to compare.
    let [old_failure, new_failure] =
        [before, now].map(|it| it.first_failure().map(|case| &case.name));
    let has_stopped = old_failure == new_failure && is_cut_short(before) != is_cut_short(now);
    let is_comparable =
        have_run && !has_stopped && before.max_score == now.max_score && now.objective.is_none();
    (!now.must_pass_all() && is_comparable && old != new)
        .then(|| Regression::of(now, format!("went from {old} points to {new}")))
}

/// Returns whether every case after the first failure was skipped.
fn is_cut_short(result: &SolutionResult) -> bool {
    let mut later = result
        .cases
        .iter()
        .skip_while(|case| !case.verdict.is_failure())
        .skip(1)
        .peekable();
    later.peek().is_some() && later.all(|case| case.verdict == Verdict::Skip)
}
