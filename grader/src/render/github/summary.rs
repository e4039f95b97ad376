//! Writes the step summary, a page of Markdown that GitHub shows for the job.

use std::io::Write;

use judge_base::error::Result;
use judge_base::text::plain;
use judge_base::units::{Size, Time, short};
use judge_model::report::{Command, Evaluation, Report, SolutionResult};
use judge_model::verdict::Verdict;

/// The most rows in the table, and the most items in the list below it. GitHub drops a summary of
/// more than 1 MiB.
const MAX_ROWS: usize = 500;

/// Appends a table of the results to the step summary, if the job has one. What concerns a class is
/// never written there.
pub fn write_summary(report: &Report) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else {
        return Ok(());
    };
    if matches!(
        report.command,
        Command::Audit | Command::Grade | Command::Similar
    ) {
        return Ok(());
    }
    let mut page = match &report.evaluation {
        Some(evaluation) => scores(evaluation),
        None => table(report),
    };
    page += &format!("\nSandbox: {}\n", report.sandbox);
    for remark in remarks(report).take(MAX_ROWS) {
        page += &format!("\n- {}", escape_markdown(&remark));
    }
    let mut file = fs_err::OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)?;
    Ok(writeln!(file, "{page}\n")?)
}

fn table(report: &Report) -> String {
    let mut page = format!("### judge: {}\n\n", report.outcome());
    page += "| | Solution | Verdict | Score | Slowest case | Memory |\n|---|---|---|--:|--:|--:|\n";
    for result in report.results.iter().take(MAX_ROWS) {
        page += &row(report, result);
    }
    page
}

fn scores(evaluation: &Evaluation) -> String {
    let mut page = format!("### judge: {}\n", escape_markdown(&evaluation.title()));
    for score in evaluation.scores() {
        page += &format!("\n- pass@{} is {score}", score.k);
    }
    for omission in evaluation.omissions() {
        page += &format!("\n- {omission}");
    }
    page
}

/// Returns one solution's row of the table, with its newline.
fn row(report: &Report, result: &SolutionResult) -> String {
    let symbol = if result.verdict == Verdict::Skip || result.incomplete {
        "➖"
    } else if result.passes() && !report.has_regressed(result) {
        "✅"
    } else {
        "❌"
    };
    let title = escape_markdown(&result.title());
    let verdict = result.verdict;
    let score = if result.is_undecided() || result.objective.is_some() {
        result.points()
    } else {
        short(result.score, 2).to_string()
    };
    let slowest = Time::from_ms(result.slowest().map_or(0.0, |case| case.cpu_ms));
    let memory = Size(result.peak_memory());
    format!("| {symbol} | {title} | {verdict} | {score} | {slowest} | {memory} |\n")
}

/// Returns a line for each failure, then for each regression, and then for each warning.
fn remarks(report: &Report) -> impl Iterator<Item = String> {
    let failures = report
        .results
        .iter()
        .filter(|result| report.is_failed_by(result))
        .map(|result| format!("{}: {}", result.title(), result.failure_summary()));
    let regressions = report.regressions.iter().map(ToString::to_string);
    failures
        .chain(regressions)
        .chain(report.warnings.iter().cloned())
}

/// Escapes a text so that none of it has a meaning in Markdown, or in the HTML that Markdown may
/// hold.
fn escape_markdown(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_punctuation() && !",/".contains(c) {
            format!("&#{};", c as u32)
        } else {
            c.to_string()
        }
    };
    plain(text).chars().map(escape).collect()
}
