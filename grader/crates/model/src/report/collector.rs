//! Collects one solution's case results as they finish, and says which cases need not run. The
//! final result does not depend on the order in which the cases finished.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::path::PathBuf;

use judge_base::text;

use super::{CaseResult, SolutionResult};
use crate::problem::{Case, CaseScore, CaseSettings, CheckerScoring, Problem};
use crate::verdict::Verdict;

/// The results of one solution's cases so far.
///
/// `P` is a reference to the problem, or an `Arc` of it.
pub struct ResultCollector<P> {
    problem: P,
    fail_fast: bool,
    results: Vec<Option<CaseResult>>,
    /// The index of the case after which nothing more is run.
    last_case_to_run: usize,
    /// For each group, whether a case in it has not passed.
    has_failed: Vec<bool>,
    /// For each group, how far its cases have come.
    progress: Vec<GroupProgress>,
    /// The indices of the cases that have run, by the path of their input.
    cases_by_input: HashMap<PathBuf, Vec<usize>>,
}

/// How far the cases of one group, and of its subgroups, have come.
#[derive(Clone, Default)]
struct GroupProgress {
    /// The index of the group's last case.
    last_case: usize,
    /// The number of its cases that have no result yet.
    cases_left: usize,
    /// The index of the case after which the rest of the group is skipped.
    stopped_at: Option<usize>,
}

impl<P: Deref<Target = Problem>> ResultCollector<P> {
    /// Starts with no results. With `fail_fast`, the cases after the first that is not accepted are
    /// skipped.
    pub fn new(problem: P, fail_fast: bool) -> Self {
        let mut progress = vec![GroupProgress::default(); problem.scoring.groups.len()];
        for (index, case) in problem.cases.iter().enumerate() {
            for group in problem.scoring.lineage(case.group) {
                progress[group].last_case = index;
                progress[group].cases_left += 1;
            }
        }
        let results = vec![None; problem.cases.len()];
        let has_failed = vec![false; progress.len()];
        Self {
            problem,
            fail_fast,
            results,
            last_case_to_run: usize::MAX,
            has_failed,
            progress,
            cases_by_input: HashMap::new(),
        }
    }

    /// Returns the result of a case that need not run, because earlier results rule it out, or
    /// because the same test has run as another case. Returns `None` if the case must run.
    pub fn settled(&self, index: usize) -> Option<CaseResult> {
        if let Some(skipped) = self.skipped(index) {
            return Some(skipped);
        }
        let cases = &self.problem.cases;
        let twins = self.cases_by_input.get(&cases[index].input)?;
        twins
            .iter()
            .find_map(|&twin| carry_over(&cases[twin], self.results[twin].as_ref()?, &cases[index]))
    }

    /// Returns a SKIP result with its reason, if the results so far rule this case out.
    fn skipped(&self, index: usize) -> Option<CaseResult> {
        let case = &self.problem.cases[index];
        let scoring = &self.problem.scoring;
        let has_stopped = |group: usize| {
            self.progress[group]
                .stopped_at
                .is_some_and(|last| last < index)
        };
        let message = match scoring.blocker(case.group, &self.has_failed) {
            Some(needed) => format!("the group {} did not pass", needed.name),
            None if self.last_case_to_run < index
                || scoring.lineage(case.group).any(has_stopped) =>
            {
                "an earlier case failed".into()
            }
            None => return None,
        };
        Some(CaseResult {
            message,
            ..CaseResult::of(case)
        })
    }

    /// Records the result of a case. Call this once for each case, including those that
    /// [`Self::settled`] has answered.
    pub fn record(&mut self, index: usize, result: CaseResult) {
        let case = &self.problem.cases[index];
        let verdict = result.verdict;
        self.results[index] = Some(result);
        if verdict != Verdict::Ac {
            for group in self.problem.scoring.lineage(case.group) {
                self.has_failed[group] = true;
            }
        }
        // While a time limit is being derived, more runs of a solution that has reached the ceiling
        // would tell nothing new.
        let hit_ceiling = verdict == Verdict::Tle && self.problem.preparation.timing.is_some();
        if hit_ceiling || (self.fail_fast && verdict != Verdict::Ac) {
            self.last_case_to_run = self.last_case_to_run.min(index);
        }
        if !matches!(verdict, Verdict::Skip | Verdict::Je) {
            self.cases_by_input
                .entry(case.input.clone())
                .or_default()
                .push(index);
        }
        self.stop_groups(index, verdict.is_failure());
    }

    /// Follows a case's result up the tree, and stops each group that ends at its first failure. At
    /// each level, `fails` says whether the member that ends at the case `end` is sure to fail.
    fn stop_groups(&mut self, index: usize, mut fails: bool) {
        let scoring = &self.problem.scoring;
        let mut end = index;
        for number in scoring.lineage(self.problem.cases[index].group) {
            let group = &scoring.groups[number];
            let progress = &mut self.progress[number];
            progress.cases_left -= 1;
            if fails && group.stops {
                progress.stopped_at = Some(progress.stopped_at.map_or(end, |last| last.min(end)));
            }
            end = progress.last_case;
            // A lenient group may still be accepted until all of its cases are in.
            if group.is_lenient() {
                fails = progress.cases_left == 0
                    && scoring.totals(self.scores_so_far())[number].0.is_failure();
            }
        }
    }

    /// Returns the verdicts that have been recorded, each with a score of 0.
    fn scores_so_far(&self) -> impl Iterator<Item = CaseScore> {
        self.problem
            .cases
            .iter()
            .zip(&self.results)
            .filter_map(|(case, result)| {
                Some(CaseScore {
                    group: case.group,
                    verdict: result.as_ref()?.verdict,
                    score: 0.0,
                })
            })
    }

    /// Returns the solution's result, and leaves the collector empty.
    ///
    /// It goes through the results again in case order. So a case counts as skipped if it ran only
    /// because it started before an earlier one failed.
    pub fn finish(&mut self) -> SolutionResult {
        let problem = &*self.problem;
        let mut ordered = ResultCollector::new(problem, self.fail_fast);
        for (index, result) in std::mem::take(&mut self.results).into_iter().enumerate() {
            let mut result = ordered.skipped(index).or(result).unwrap_or_default();
            if !matches!(result.verdict, Verdict::Ac | Verdict::Pc | Verdict::Skip) {
                result.score = problem.scoring.groups[problem.cases[index].group].reject_score;
            }
            ordered.record(index, result);
        }
        let cases: Vec<CaseResult> = ordered.results.into_iter().flatten().collect();
        SolutionResult {
            verdict: Verdict::overall(cases.iter().map(|case| case.verdict)),
            ..scored(problem, cases)
        }
    }

    /// Returns the result of a solution whose run was interrupted. It is incomplete unless every
    /// case has been recorded.
    pub fn finish_early(&mut self) -> SolutionResult {
        let judged = self.results.iter().flatten().count();
        let all = self.results.len();
        if judged == all {
            return self.finish();
        }
        let unjudged = CaseResult {
            message: "not judged".into(),
            ..CaseResult::default()
        };
        let message = format!(
            "The run was interrupted after {judged} of {}.",
            text::count(all, "case")
        );
        SolutionResult {
            incomplete: true,
            message,
            ..self.finish_with_gaps(&unjudged)
        }
    }

    /// Returns a result that keeps each recorded case as it is, and has `gap` for every other case.
    /// Neither the solution nor a group is accepted while it has a gap, and the scores are only
    /// lower bounds.
    pub fn finish_with_gaps(&mut self, gap: &CaseResult) -> SolutionResult {
        let problem: &Problem = &self.problem;
        let scoring = &problem.scoring;
        let results = std::mem::take(&mut self.results)
            .into_iter()
            .zip(&problem.cases);
        let cases: Vec<CaseResult> = results
            .map(|(result, case)| result.unwrap_or_else(|| gap.clone().named_for(case)))
            .collect();
        let mut result = scored(problem, cases);
        let with_gaps = scoring
            .groups
            .iter()
            .zip(&self.progress)
            .filter(|(_, progress)| progress.cases_left > 0);
        let with_gaps: HashSet<&String> = with_gaps.map(|(group, _)| &group.name).collect();
        for group in &mut result.groups {
            if group.verdict == Verdict::Ac && with_gaps.contains(&group.name) {
                group.verdict = Verdict::Skip;
            }
        }
        result.verdict = result
            .first_failure()
            .map_or(Verdict::Skip, |case| case.verdict);
        result
    }
}

/// Returns the result that has these cases and their scores. It still lacks its verdict.
fn scored(problem: &Problem, cases: Vec<CaseResult>) -> SolutionResult {
    let case_scores = CaseResult::case_scores(problem, &cases);
    let scores = SolutionResult::scored(&problem.scoring, case_scores, problem.best_scores());
    SolutionResult {
        problem: problem.name.clone(),
        objective: problem.task.rules.objective,
        cases,
        ..scores
    }
}

/// Returns the result of `twin` as a result of `case`, which has the same input file. Groups share
/// a test in this way, by links to its files.
///
/// Returns `None` if the two cases differ in more than their maximum scores, or if the new score
/// cannot be worked out.
fn carry_over(twin: &Case, result: &CaseResult, case: &Case) -> Option<CaseResult> {
    let twin_settings = CaseSettings {
        max_score: case.settings.max_score,
        ..twin.settings.clone()
    };
    let is_same_test = twin.answer == case.answer
        && twin.attachments == case.attachments
        && twin.is_sample == case.is_sample
        && twin_settings == case.settings;
    if !is_same_test {
        return None;
    }
    let score = match (result.verdict, case.settings.scores) {
        _ if twin.settings.max_score == case.settings.max_score => result.score,
        (
            Verdict::Ac,
            CheckerScoring::Forbidden | CheckerScoring::Ignored | CheckerScoring::Share,
        ) => case.settings.max_score,
        (Verdict::Pc, CheckerScoring::Share) if twin.settings.max_score > 0.0 => {
            result.score / twin.settings.max_score * case.settings.max_score
        }
        (Verdict::Ac | Verdict::Pc, _) => return None,
        _ => 0.0,
    };
    Some(CaseResult {
        score,
        ..result.clone()
    })
}

#[cfg(test)]
mod tests {
    use judge_base::text::testing::seeded;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::problem::{Group, ScoreAggregation, VerdictAggregation};

    fn group() -> impl Strategy<Value = Group> {
        let aggregation = prop::sample::select(
            &[
                ScoreAggregation::Sum,
                ScoreAggregation::AllOrNothing,
                ScoreAggregation::Min,
                ScoreAggregation::Max,
                ScoreAggregation::Average,
            ][..],
        );
        let verdict_aggregation = prop::sample::select(
            &[
                VerdictAggregation::FirstFailure,
                VerdictAggregation::WorstFailure,
                VerdictAggregation::Accepted,
            ][..],
        );
        (aggregation, verdict_aggregation, any::<[bool; 2]>()).prop_map(
            |(aggregation, verdict_aggregation, [stops, accepts_any])| Group {
                aggregation,
                verdict_aggregation,
                stops,
                accepts_any,
                ..Group::default()
            },
        )
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn the_order_of_finishing_changes_nothing(
            groups in vec(group(), 7),
            verdicts in vec(prop::sample::select(&[Verdict::Ac, Verdict::Ac, Verdict::Wa, Verdict::Re][..]), 12),
            order in Just(Vec::from_iter(0..12usize)).prop_shuffle(),
        ) {
            // A binary tree with three cases in each of its four leaves.
            let mut problem = Problem::default();
            let placed = |(index, group): (usize, Group)| Group { parent: index.saturating_sub(1) / 2, ..group };
            problem.scoring.groups = groups.into_iter().enumerate().map(placed).collect();
            problem.cases = (0..12).map(|index| Case { group: 3 + index / 3, ..Case::default() }).collect();
            let judge = |order: &[usize]| {
                let mut collector = ResultCollector::new(&problem, false);
                for &index in order {
                    let score = if verdicts[index] == Verdict::Ac { index as f64 } else { 0.0 };
                    let ran = CaseResult { verdict: verdicts[index], score, ..CaseResult::default() };
                    collector.record(index, collector.skipped(index).unwrap_or(ran));
                }
                serde_json::to_string(&collector.finish()).unwrap()
            };
            prop_assert_eq!(judge(&order), judge(&Vec::from_iter(0..12)));
        }
    }
}
