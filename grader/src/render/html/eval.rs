//! Draws the HTML report of `judge eval`.

use askama::Template;
use judge_formats::data_set::id_key;
use judge_model::report::{Evaluation, Report, TaskScore};

use super::plain;

/// The most tasks that the page lists.
const MAX_TASKS: usize = 2000;

/// The page with the scores, and the tasks that some sample has failed.
#[derive(Template)]
#[template(path = "html/eval.html")]
pub struct EvalPage<'a> {
    pub report: &'a Report,
    pub evaluation: &'a Evaluation,
}

impl EvalPage<'_> {
    /// Returns the tasks that not every sample has passed, with the hardest first.
    fn failed_tasks(&self) -> Vec<&TaskScore> {
        let tasks = self.evaluation.tasks.iter();
        let mut tasks = Vec::from_iter(tasks.filter(|task| task.passed < task.judged));
        tasks.sort_by(|a, b| (a.passed * b.judged).cmp(&(b.passed * a.judged)));
        tasks
    }
}

fn percent(share: &f64) -> String {
    format!("{:.1}", share * 100.0)
}
