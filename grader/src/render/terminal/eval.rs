//! Draws the screen of `judge eval`.

use judge_formats::data_set::id_key;
use judge_model::report::Report;
use judge_workflows::eval::SampleLine;

use super::results::headline;
use super::{DIM, DOUBTFUL, Table, badge, labelled, paint, plain};

/// Draws how many samples have each verdict, and the scores.
pub fn draw(report: &Report) -> Vec<String> {
    let Some(evaluation) = &report.evaluation else {
        return Vec::new();
    };
    let mut lines = vec![headline(report, evaluation.title())];
    let counts = evaluation
        .verdicts
        .iter()
        .map(|(verdict, count)| format!("{} {count}", badge(*verdict)));
    let run = paint(DIM, format!("({} run now)", evaluation.run));
    let run = (evaluation.run < evaluation.samples()).then_some(run);
    lines.push(format!(
        "  {}",
        Vec::from_iter(counts.chain(run)).join("  ")
    ));

    let all_k = Vec::from_iter(evaluation.scores().iter().map(|score| score.k));
    if !all_k.is_empty() {
        let mut table = Table::new("lr");
        let titles = all_k.iter().map(|k| format!("pass@{k} (95% CI)"));
        table.header(["".into(), "tasks".into()].into_iter().chain(titles));
        for split in &evaluation.splits {
            let scores = all_k
                .iter()
                .map(|&k| split.at(k).map(ToString::to_string).unwrap_or_default());
            table.row(
                [plain(&split.name), split.tasks.to_string()]
                    .into_iter()
                    .chain(scores),
            );
        }
        lines.push(String::new());
        lines.extend(table.lines("  "));
    }
    let omissions = evaluation.omissions().into_iter();
    lines.extend(omissions.map(|text| labelled(DOUBTFUL, "warning:", text)));
    lines
}

/// Draws the line of a sample that has not passed.
pub fn failed_sample(line: &SampleLine<'_>) -> String {
    let outcome = &line.outcome;
    let mut message = outcome.message.lines();
    let reason = message
        .clone()
        .find(|line| line.contains("rror"))
        .or(message.next());
    let case = outcome.case.as_ref().filter(|_| outcome.cases > 1);
    format!(
        "{} {} {}{}",
        badge(outcome.verdict),
        plain(id_key(line.task_id)),
        paint(
            DIM,
            format!(
                "#{}{}: ",
                line.index,
                case.map(|name| format!(", case {name}"))
                    .unwrap_or_default()
            )
        ),
        plain(reason.unwrap_or_default())
    )
}
