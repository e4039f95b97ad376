//! What has got worse between two results of the same solution.

use std::collections::{BTreeMap, BTreeSet};

use judge_base::text;
use judge_base::units::short;
use judge_model::report::{CaseResult, Command, Regression, Report, SolutionResult};
use judge_model::verdict::Verdict;

const MAX_NAMED: usize = 8;

/// What each problem has, whether or not a run takes it.
#[derive(Default)]
pub struct Inventory {
    /// By problem, the names of its cases and of its solutions.
    problems: BTreeMap<String, [BTreeSet<String>; 2]>,
}

impl Inventory {
    pub fn add<'a>(
        &mut self,
        problem: &str,
        cases: impl IntoIterator<Item = &'a str>,
        solutions: impl IntoIterator<Item = &'a str>,
    ) {
        let [known_cases, known_solutions] = self.problems.entry(problem.to_owned()).or_default();
        known_cases.extend(cases.into_iter().map(str::to_owned));
        known_solutions.extend(solutions.into_iter().map(str::to_owned));
    }

    /// A warning for each problem that has lost anything. Only the whole workspace can lack a problem.
    pub fn losses(&self, before: &Self, since: &str, is_whole: bool) -> Vec<String> {
        let loss = |(problem, old): (&String, &[BTreeSet<String>; 2])| {
            let Some(now) = self.problems.get(problem) else {
                return is_whole
                    .then(|| format!("{problem}: the whole problem was removed since {since}"));
            };
            let gone: Vec<&String> = old
                .iter()
                .zip(now)
                .flat_map(|(old, now)| old.difference(now))
                .collect();
            (!gone.is_empty()).then(|| {
                format!(
                    "{problem}: removed since {since}: {}",
                    text::list(&gone, 100)
                )
            })
        };
        before.problems.iter().filter_map(loss).collect()
    }
}

/// Makes the report's verdict depend only on what is worse than in `baseline`.
pub fn apply(report: &mut Report, baseline: &Report, now: &Inventory, is_whole: bool) {
    // A merged baseline may have several results of one solution. The first with a mark counts.
    let mut known = BTreeMap::new();
    for old in &baseline.results {
        let best = known.entry(old.identity()).or_insert(old);
        if old.precedence() > best.precedence() {
            *best = old;
        }
    }
    let before = |result: &SolutionResult| known.get(&result.identity()).copied();
    report.regressions.extend(
        report
            .results
            .iter()
            .filter_map(|result| worse(before(result), result)),
    );
    report.tolerates_known_failures = true;

    let mut then = Inventory::default();
    for old in &baseline.results {
        // `run` judges only the solutions that it is given.
        let solution = (report.command == Command::Check).then_some(old.solution.as_str());
        then.add(
            &old.problem,
            old.cases.iter().map(|case| case.name.as_str()),
            solution,
        );
    }
    report
        .warnings
        .extend(now.losses(&then, "the baseline", is_whole));
    let unknown = now
        .problems
        .keys()
        .filter(|problem| !then.problems.contains_key(*problem));
    report
        .warnings
        .extend(unknown.map(|problem| format!("{problem}: the baseline has nothing for it")));
}

/// A failure that `before` had too is no regression. One on a new case, or of a new solution, is.
pub fn worse(before: Option<&SolutionResult>, now: &SolutionResult) -> Option<Regression> {
    if now.passes() || now.incomplete {
        return None;
    }
    let Some(before) = before.filter(|before| before.verdict != Verdict::Skip) else {
        return Some(Regression::of(
            now,
            format!("is new, and gets {}", now.verdict),
        ));
    };
    let old: BTreeMap<&str, _> = before
        .cases
        .iter()
        .map(|case| (case.name.as_str(), case))
        .collect();
    // Where the case did not run before, nothing is known to be worse.
    let is_worse = |case: &&CaseResult| match old.get(case.name.as_str()) {
        _ if !case.verdict.is_failure() => false,
        Some(old) => {
            old.verdict == Verdict::Ac || (old.verdict == Verdict::Pc && case.score < old.score)
        }
        None => !before.cases.is_empty(),
    };
    let failing: Vec<String> = now
        .cases
        .iter()
        .filter(is_worse)
        .map(|case| format!("{} ({})", case.name, case.verdict))
        .collect();
    let has_same_cases = now.cases.len() == old.len()
        && now
            .cases
            .iter()
            .all(|case| old.contains_key(case.name.as_str()));
    let message = if now.must_pass_all() && !failing.is_empty() {
        format!("now fails {}", text::list(&failing, MAX_NAMED))
    } else if before.passes() || (now.verdict == Verdict::Ce && before.verdict != Verdict::Ce) {
        format!("went from {} to {}", before.verdict, now.verdict)
    } else if now.must_pass_all()
        && has_same_cases
        && now.max_score == before.max_score
        && now.score < before.score
    {
        format!(
            "went from {} points to {}",
            short(before.score, 2),
            short(now.score, 2)
        )
    } else {
        return None;
    };
    Some(Regression::of(now, message))
}
