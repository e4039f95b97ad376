//! Counts the outcomes of a run, and says what a reader of its scores must know.

use std::collections::BTreeMap;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::text::{self, count};
use judge_formats::data_set::id_key;
use judge_model::report::{Evaluation, EvaluationShard, Report, TaskScore};
use judge_model::verdict::Verdict;

use super::index::{Index, IndexedTask, MAX_LISTED};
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
        data_set: data_sets(index),
        samples_file: text::path(&options.samples).to_string(),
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
            *score.verdicts.entry(outcome.verdict).or_default() += 1;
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
    report.warnings.extend(mixed_models(index));
    if let Some(task) = index
        .tasks
        .iter()
        .min_by_key(|task| task.group.samples.len())
    {
        let (id, fewest) = (id_key(&task.heading.id), task.group.samples.len());
        for k in options.k.iter().filter(|&&k| k > fewest) {
            let samples = count(fewest, "sample");
            report.warnings.push(format!(
                "pass@{k} is left out, because the task {id} has only {samples}"
            ));
        }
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

/// Returns the name of each data set that has a task with samples.
fn data_sets(index: &Index) -> String {
    let mut names = Vec::new();
    for task in &index.tasks {
        if !names.contains(&task.heading.data_set) {
            names.push(task.heading.data_set);
        }
    }
    names.join(" + ")
}

fn mixed_models(index: &Index) -> Option<String> {
    let models = Vec::from_iter(index.models.iter().take(MAX_LISTED).map(String::as_str));
    let more = if index.models.len() > MAX_LISTED {
        ", …"
    } else {
        ""
    };
    (models.len() > 1).then(|| format!("the scores pool the samples of several models ({}{more}); give each model a file of its own", models.join(", ")))
}

fn missing_samples(index: &Index) -> Option<String> {
    let (missing, first) = (index.tasks_without_samples, &index.first_without_samples);
    let more = if missing > first.len() { ", …" } else { "" };
    let (all, first) = (missing + index.tasks.len(), first.join(", "));
    (missing > 0).then(|| format!("there is no sample for {missing} of {all} tasks, which the scores leave out: {first}{more}"))
}
