//! The summary of `judge eval`: how many samples of each task have passed, and pass@k.

use std::collections::BTreeMap;
use std::fmt;

use judge_base::text::count;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::verdict::Verdict;

/// What a file of samples has got on a data set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evaluation {
    /// The name of the data set. Those of several are joined by ` + `.
    pub data_set: String,
    /// The path of the samples.
    #[serde(default)]
    pub samples_file: String,
    /// How many samples have each verdict.
    pub verdicts: BTreeMap<Verdict, usize>,
    /// How many samples were run now. The others were identical to one of those, or in the cache.
    pub run: usize,
    /// How many tasks of the data set have no sample.
    pub tasks_without_samples: usize,
    /// The values of k that were asked for.
    pub k: Vec<usize>,
    /// The scores of all tasks, and then of parts of them.
    pub splits: Vec<Split>,
    /// Which part of a whole run this is, if the run was split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<EvaluationShard>,
    /// The tasks that have samples, in the order of the data set.
    pub tasks: Vec<TaskScore>,
}

/// One part of a run of `judge eval`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EvaluationShard {
    /// The number of this part, counted from 1.
    pub index: usize,
    /// The number of parts.
    pub count: usize,
    /// A hash of the tasks, the samples and the settings of the whole run.
    pub content: String,
}

/// What the samples of one task have got.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TaskScore {
    /// The task's id in the data set.
    pub task_id: Value,
    /// How hard the data set says that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<String>,
    /// How many samples it has.
    pub samples: usize,
    /// How many of them have each verdict.
    #[serde(default)]
    pub verdicts: BTreeMap<Verdict, usize>,
    /// How many of them have a verdict of their own, which JE and SKIP are not.
    pub judged: usize,
    /// How many of them are accepted.
    pub passed: usize,
    /// How many pass the tests of the original data set, if more have been added to those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_passed: Option<usize>,
}

/// The scores of some tasks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Split {
    /// This is `all`, `base` for the original tests alone, or a difficulty.
    pub name: String,
    /// How many of its tasks have a judged sample.
    pub tasks: usize,
    /// A score for each k that every task has enough samples for.
    pub scores: Vec<Score>,
}

/// One pass@k with its 95% confidence interval.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Score {
    /// The number of tries.
    pub k: usize,
    /// The chance that one of them passes, as the mean over the tasks.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

/// Returns the chance that k of n samples, drawn without replacement, include one of those that
/// pass. That is an unbiased estimate of pass@k.
fn pass_at_k(n: usize, passed: usize, k: usize) -> f64 {
    if n - passed < k {
        return 1.0;
    }
    let misses = (n - passed + 1..=n).map(|i| 1.0 - k as f64 / i as f64);
    1.0 - misses.product::<f64>()
}

impl Score {
    /// Returns the mean of the tasks' chances, with Wilson's interval. That takes the tasks for a
    /// random draw, and holds also at 0 and 1. With several samples for each task it errs on the
    /// wide side, because a chance varies less than a pass or a failure does.
    fn of(k: usize, chances: &[f64]) -> Option<Self> {
        const Z: f64 = 1.959_964;
        let count = chances.len() as f64;
        let value = chances.iter().sum::<f64>() / count;
        let pull = Z * Z / count;
        let middle = (value + pull / 2.0) / (1.0 + pull);
        let radius = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt() / (1.0 + pull);
        (!chances.is_empty()).then_some(Self {
            k,
            value,
            low: (middle - radius).clamp(0.0, value.max(0.0)),
            high: (middle + radius).max(value).min(1.0),
        })
    }
}

impl fmt::Display for Score {
    /// Writes percentages, such as `81.7% (75.1–86.9)`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, low, high] = [self.value, self.low, self.high].map(|share| share * 100.0);
        write!(formatter, "{value:.1}% ({low:.1}–{high:.1})")
    }
}

impl Split {
    /// Returns the score for this k.
    pub fn at(&self, k: usize) -> Option<&Score> {
        self.scores.iter().find(|score| score.k == k)
    }
}

impl Evaluation {
    /// Returns the data set's name with the numbers of tasks and samples.
    pub fn title(&self) -> String {
        let (tasks, samples) = (
            count(self.tasks.len(), "task"),
            count(self.samples(), "sample"),
        );
        let shard = self
            .shard
            .as_ref()
            .map(|it| format!(", shard {}/{}", it.index, it.count));
        format!(
            "{}: {tasks}, {samples}{}",
            self.data_set,
            shard.unwrap_or_default()
        )
    }

    /// Returns a sentence for each kind of sample that the scores leave out.
    pub fn omissions(&self) -> Vec<String> {
        let kinds = [
            (Verdict::Je, "that judge could not decide"),
            (Verdict::Skip, "of tasks that have no tests"),
        ];
        let present = kinds
            .into_iter()
            .filter(|(verdict, _)| self.count(*verdict) > 0);
        let sentence = |(verdict, kind)| {
            format!(
                "the scores leave out {} {kind}",
                count(self.count(verdict), "sample")
            )
        };
        present.map(sentence).collect()
    }

    /// Returns the number of samples.
    pub fn samples(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// Returns the number of samples that have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.verdicts.get(&verdict).copied().unwrap_or(0)
    }

    /// Returns the scores of all tasks.
    pub fn scores(&self) -> &[Score] {
        self.splits.first().map_or(&[], |all| &all.scores)
    }

    /// Computes the splits from the tasks.
    pub fn score(&mut self) {
        let judged: Vec<&TaskScore> = self.tasks.iter().filter(|task| task.judged > 0).collect();
        let fewest = judged.iter().map(|task| task.samples).min().unwrap_or(0);
        let split = |name: &str, passed: &dyn Fn(&TaskScore) -> Option<usize>| {
            let counts = Vec::from_iter(
                judged
                    .iter()
                    .filter_map(|it| Some((it.judged, passed(it)?))),
            );
            // A task whose judge errors leave it too few samples says nothing about this k.
            let score = |&k: &usize| {
                let enough = counts.iter().filter(|(n, _)| *n >= k);
                Score::of(
                    k,
                    &Vec::from_iter(enough.map(|&(n, passed)| pass_at_k(n, passed, k))),
                )
            };
            Split {
                name: name.to_owned(),
                tasks: counts.len(),
                scores: self
                    .k
                    .iter()
                    .filter(|&&k| k <= fewest)
                    .filter_map(score)
                    .collect(),
            }
        };
        let mut splits = vec![split("all", &|task| Some(task.passed))];
        splits.extend(Some(split("base", &|task| task.base_passed)).filter(|it| it.tasks > 0));
        let mut difficulties =
            Vec::from_iter(judged.iter().filter_map(|it| it.difficulty.as_ref()));
        difficulties.sort_by_key(|name| (difficulty_rank(name), *name));
        difficulties.dedup();
        for name in difficulties {
            splits.push(split(name, &|task| {
                (task.difficulty.as_ref() == Some(name)).then_some(task.passed)
            }));
        }
        self.splits = splits;
    }
}

/// Returns the place of a difficulty from the easiest on. Unknown ones come last.
fn difficulty_rank(name: &str) -> usize {
    let mut known =
        "introductory interview competition easy medium medium_hard hard very_hard harder hardest"
            .split(' ');
    known
        .position(|known| known.eq_ignore_ascii_case(name))
        .unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_at_k_is_the_share_of_draws_that_have_a_pass() {
        for passed in 0..=6 {
            for k in 1..=6 {
                let draws = Vec::from_iter((0u32..64).filter(|draw| draw.count_ones() == k));
                let lucky = draws
                    .iter()
                    .filter(|draw| *draw % (1 << passed) != 0)
                    .count();
                let share = lucky as f64 / draws.len() as f64;
                assert!((pass_at_k(6, passed, k as usize) - share).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn the_interval_is_wilsons() {
        let interval = |passed: usize, failed: usize| {
            let score = Score::of(1, &[vec![1.0; passed], vec![0.0; failed]].concat()).unwrap();
            [score.low, score.high].map(|end| (end * 1e4).round() / 1e4)
        };
        assert_eq!(interval(50, 50), [0.4038, 0.5962]);
        assert_eq!(interval(0, 10), [0.0, 0.2775]);
    }
}
