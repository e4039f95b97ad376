//! Counts the outcomes of a run, and says what a reader of its scores must know.

use std::collections::BTreeMap;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::text::count;
use judge_formats::data_set::id_key;
use judge_model::report::{Evaluation, EvaluationShard, Report, TaskScore};
use judge_model::verdict::Verdict;

use super::index::{Index, IndexedTask};
use super::run::Outcomes;
use super::spool::Spool;
use super::{EvalOptions, Outcome};

const USUAL_K: [usize; 3] = [1, 10, 100];
/// How many causes of judge errors are named.
const MAX_CAUSES: usize = 5;

/// Gives a report the evaluation of `tasks`, with its notes and warnings.
pub fn fill(
    report: &mut Report,
    options: &EvalOptions,
    index: &Index,
    tasks: &[&IndexedTask],
    outcomes: &Outcomes,
    spool: &Spool,
) -> Result<()> {
    let mut k = if options.k.is_empty() {
        USUAL_K.to_vec()
    } else {
        options.k.clone()
    };
    k.sort_unstable();
    k.dedup();
    let content = Digest::of(&(&index.content, options.rules_digest()?, &k))?.to_string();
    let mut evaluation = Evaluation {
        data_set: index.tasks[0].heading.data_set.into(),
        run: outcomes.run,
        tasks_without_samples: index.tasks_without_samples,
        k,
        shard: options.shard.map(|share| EvaluationShard {
            index: share.index,
            count: share.count,
            content,
        }),
        ..Evaluation::default()
    };
    // The first task that has each cause of a judge error.
    let mut causes = BTreeMap::new();
    for task in tasks {
        let mut score = TaskScore {
            task_id: task.heading.id.clone(),
            difficulty: task.heading.difficulty.clone(),
            samples: task.group.samples.len(),
            ..TaskScore::default()
        };
        for span in task
            .group
            .samples
            .iter()
            .filter_map(|(number, _)| outcomes.spans[*number])
        {
            let outcome: Outcome = spool.get(span)?;
            *evaluation.verdicts.entry(outcome.verdict).or_default() += 1;
            match outcome.verdict {
                Verdict::Je if causes.len() < MAX_CAUSES => {
                    causes
                        .entry(outcome.message)
                        .or_insert(id_key(&score.task_id));
                }
                Verdict::Je | Verdict::Skip => {}
                _ => {
                    score.judged += 1;
                    score.passed += usize::from(outcome.passed);
                    if let Some(has_passed) = outcome.base_passed {
                        *score.base_passed.get_or_insert(0) += usize::from(has_passed);
                    }
                }
            }
        }
        evaluation.tasks.push(score);
    }

    let causes = causes
        .iter()
        .map(|(cause, task)| format!("a sample of {task} has a judge error: {cause}"));
    report.warnings.extend(causes);
    report.warnings.extend(missing_samples(index));
    let fewest = index
        .tasks
        .iter()
        .map(|task| task.group.samples.len())
        .min()
        .unwrap_or(0);
    for k in options.k.iter().filter(|&&k| k > fewest) {
        let samples = count(fewest, "sample");
        report.warnings.push(format!(
            "pass@{k} is left out, because a task has only {samples}"
        ));
    }
    let is_own_samples = options.problems == options.samples;
    match index.reference_field {
        Some(field) if is_own_samples || field == "code" => {
            report.notes.push(format!("the programs were taken from the field `{field}`"));
        }
        Some(field) => report.warnings.push(format!(
            "these are the scores of the data set's own `{field}`; put a model's program in `completion` or `solution`"
        )),
        None => {}
    }
    report.set_evaluation(evaluation);
    Ok(())
}

fn missing_samples(index: &Index) -> Option<String> {
    let (missing, first) = (index.tasks_without_samples, &index.first_without_samples);
    let more = if missing > first.len() { ", …" } else { "" };
    let (all, first) = (missing + index.tasks.len(), first.join(", "));
    (missing > 0).then(|| format!("there is no sample for {missing} of {all} tasks, which the scores leave out: {first}{more}"))
}
