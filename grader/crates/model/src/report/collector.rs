//! Collects one solution's case results, in whatever order they come, into a result that does not depend on it.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::path::PathBuf;

use judge_base::text;

use super::{CaseResult, SolutionResult};
use crate::problem::{Case, CaseScore, CaseSettings, CheckerScoring, Problem};
use crate::verdict::Verdict;

/// `P` is a reference to the problem, or an `Arc` of it.
pub struct ResultCollector<P> {
    problem: P,
    fail_fast: bool,
    results: Vec<Option<CaseResult>>,
    /// The case after which nothing more is run.
    last_wanted: usize,
    /// For each group, whether a case in it has not passed.
    has_failed: Vec<bool>,
    courses: Vec<Course>,
    /// The cases that have run, by their input.
    judged: HashMap<PathBuf, Vec<usize>>,
}

/// How far a group has come.
#[derive(Clone, Default)]
struct Course {
    last_case: usize,
    cases_left: usize,
    /// The case after which the rest of it is skipped.
    stopped_at: Option<usize>,
}

impl<P: Deref<Target = Problem> + Clone> ResultCollector<P> {
    pub fn new(problem: P, fail_fast: bool) -> Self {
        let mut courses = vec![Course::default(); problem.scoring.groups.len()];
        for (index, case) in problem.cases.iter().enumerate() {
            for group in problem.scoring.lineage(case.group) {
                courses[group].last_case = index;
                courses[group].cases_left += 1;
            }
        }
        let (results, has_failed) = (vec![None; problem.cases.len()], vec![false; courses.len()]);
        Self {
            problem,
            fail_fast,
            results,
            last_wanted: usize::MAX,
            has_failed,
            courses,
            judged: HashMap::new(),
        }
    }

    /// The result of a case that need not run: earlier ones have ruled it out, or it is the same as one of them.
    pub fn settled(&self, index: usize) -> Option<CaseResult> {
        let case = &self.problem.cases[index];
        let twins = self.judged.get(case.input.as_path()).into_iter().flatten();
        let mut repeats = twins.filter_map(|&twin| {
            repeat(
                &self.problem.cases[twin],
                self.results[twin].as_ref()?,
                case,
            )
        });
        self.skipped(index).or_else(|| repeats.next())
    }

    fn skipped(&self, index: usize) -> Option<CaseResult> {
        let (case, scoring) = (&self.problem.cases[index], &self.problem.scoring);
        let has_stopped = |group: usize| {
            self.courses[group]
                .stopped_at
                .is_some_and(|last| last < index)
        };
        let message = match scoring.blocker(case.group, &self.has_failed) {
            Some(needed) => format!("the group {} did not pass", needed.name),
            None if self.last_wanted < index || scoring.lineage(case.group).any(has_stopped) => {
                "an earlier case failed".into()
            }
            None => return None,
        };
        Some(CaseResult {
            message,
            ..CaseResult::of(case)
        })
    }

    pub fn record(&mut self, index: usize, result: CaseResult) {
        let (case, verdict) = (&self.problem.cases[index], result.verdict);
        self.results[index] = Some(result);
        if verdict != Verdict::Ac {
            self.problem
                .scoring
                .lineage(case.group)
                .for_each(|group| self.has_failed[group] = true);
        }
        // While a time limit is being derived, a solution that reaches the ceiling has nothing more to tell.
        let is_endless = verdict == Verdict::Tle && self.problem.preparation.timing.is_some();
        if is_endless || (self.fail_fast && verdict != Verdict::Ac) {
            self.last_wanted = self.last_wanted.min(index);
        }
        if !matches!(verdict, Verdict::Skip | Verdict::Je) {
            self.judged
                .entry(case.input.clone())
                .or_default()
                .push(index);
        }
        self.stop_groups(index, verdict.is_failure());
    }

    /// Follows a result up the tree. At each level, `fails` says whether the member that ends at `end` surely does.
    fn stop_groups(&mut self, index: usize, mut fails: bool) {
        let (scoring, mut end) = (&self.problem.scoring, index);
        for number in scoring.lineage(self.problem.cases[index].group) {
            let (group, course) = (&scoring.groups[number], &mut self.courses[number]);
            course.cases_left -= 1;
            if fails && group.stops {
                course.stopped_at = Some(course.stopped_at.map_or(end, |last| last.min(end)));
            }
            end = course.last_case;
            if group.is_lenient() {
                fails = course.cases_left == 0
                    && scoring.totals(self.scores_so_far())[number].0.is_failure();
            }
        }
    }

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

    /// Goes through the results again in case order, so that a case which ran only because it started early
    /// counts as skipped all the same.
    pub fn finish(&mut self) -> SolutionResult {
        let problem = &*self.problem.clone();
        let mut ordered = ResultCollector::new(problem, self.fail_fast);
        for (index, result) in std::mem::take(&mut self.results).into_iter().enumerate() {
            let mut result = ordered.skipped(index).or(result).unwrap_or_default();
            if !matches!(result.verdict, Verdict::Ac | Verdict::Pc | Verdict::Skip) {
                result.score = problem.scoring.groups[problem.cases[index].group].reject_score;
            }
            ordered.record(index, result);
        }
        let cases: Vec<CaseResult> = ordered.results.into_iter().flatten().collect();
        let mut result = SolutionResult::scored(
            &problem.scoring,
            CaseResult::case_scores(problem, &cases),
            problem.best_scores(),
        );
        result.verdict = Verdict::overall(cases.iter().map(|case| case.verdict));
        SolutionResult {
            problem: problem.name.clone(),
            cases,
            ..result
        }
    }

    /// The result of a solution whose run was interrupted. It is incomplete unless every case has been recorded.
    pub fn finish_early(&mut self) -> SolutionResult {
        let (judged, all) = (self.results.iter().flatten().count(), self.results.len());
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

    /// Keeps each recorded result as it is, and gives `gap` to the other cases. Neither the solution nor a group
    /// is accepted while it has a gap, and the scores are only lower bounds.
    pub fn finish_with_gaps(&mut self, gap: &CaseResult) -> SolutionResult {
        let (problem, scoring) = (&*self.problem, &self.problem.scoring);
        let results = std::mem::take(&mut self.results)
            .into_iter()
            .zip(&problem.cases);
        let cases: Vec<CaseResult> = results
            .map(|(result, case)| result.unwrap_or_else(|| gap.clone().named_for(case)))
            .collect();
        let mut result = SolutionResult::scored(
            scoring,
            CaseResult::case_scores(problem, &cases),
            problem.best_scores(),
        );
        let with_gaps = scoring
            .groups
            .iter()
            .zip(&self.courses)
            .filter(|(_, course)| course.cases_left > 0);
        let with_gaps: HashSet<&String> = with_gaps.map(|(group, _)| &group.name).collect();
        for group in &mut result.groups {
            if group.verdict == Verdict::Ac && with_gaps.contains(&group.name) {
                group.verdict = Verdict::Skip;
            }
        }
        let failure = cases
            .iter()
            .map(|case| case.verdict)
            .find(|verdict| verdict.is_failure());
        SolutionResult {
            problem: problem.name.clone(),
            verdict: failure.unwrap_or(Verdict::Skip),
            cases,
            ..result
        }
    }
}

/// Groups share a test by links to its files. Its result then carries over, unless the score cannot be worked out.
fn repeat(twin: &Case, result: &CaseResult, case: &Case) -> Option<CaseResult> {
    let is_same = (&twin.answer, &twin.attachments, twin.is_sample)
        == (&case.answer, &case.attachments, case.is_sample)
        && CaseSettings {
            max_score: case.settings.max_score,
            ..twin.settings.clone()
        } == case.settings;
    let score = match (result.verdict, case.settings.scores) {
        _ if twin.settings.max_score == case.settings.max_score => result.score,
        (Verdict::Ac, CheckerScoring::Forbidden | CheckerScoring::Ignored) => {
            case.settings.max_score
        }
        (Verdict::Ac | Verdict::Pc, _) => return None,
        _ => 0.0,
    };
    is_same.then(|| CaseResult {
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
