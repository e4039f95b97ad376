//! Annotations and the step summary of GitHub Actions.

use std::io::Write;

use crate::error::Result;
use crate::report::{Command, Report};
use crate::text::plain;
use crate::units::{Size, Time, short};
use crate::verdict::Verdict;

/// GitHub drops a summary of more than 1 MiB.
const MOST_ROWS: usize = 500;

pub fn is_present() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// The screen followed by annotations. The runner obeys `::` lines, which a solution's output could forge, so
/// it is told to ignore them meanwhile.
pub fn annotate(report: &Report, screen: &[String]) -> Vec<String> {
    let token = format!("judge-{:032x}", fastrand::u128(..));
    let mut lines = [&[format!("::stop-commands::{token}")], screen, &[format!("::{token}::")]].concat();
    let data = |text: &str| plain(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for result in &report.results {
        let file =
            result.file.iter().map(|file| format!("file={},", property(&from_checkout(file)))).collect::<String>();
        let own = report.is_failed_by(result).then(|| result.complaint());
        let regressions = report
            .regressions
            .iter()
            .filter(|regression| regression.is_of(result))
            .map(|regression| regression.message.clone());
        lines.extend(
            own.into_iter()
                .chain(regressions)
                .map(|message| format!("::error {file}title={}::{}", property(&result.title()), data(&message))),
        );
    }
    lines.extend(report.warnings.iter().map(|warning| format!("::warning title=judge::{}", data(warning))));
    lines
}

fn from_checkout(file: &str) -> String {
    let inside = || {
        Some(
            std::fs::canonicalize(file)
                .ok()?
                .strip_prefix(std::env::var_os("GITHUB_WORKSPACE")?)
                .ok()?
                .display()
                .to_string(),
        )
    };
    inside().unwrap_or_else(|| file.to_owned())
}

/// Makes every character literal in Markdown and in the HTML that it may hold.
fn literal(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_punctuation() && !",/".contains(c) { format!("&#{};", c as u32) } else { c.to_string() }
    };
    plain(text).chars().map(escape).collect()
}

pub fn write_summary(report: &Report) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| report.command != Command::Grade) else {
        return Ok(());
    };
    let mut page = format!("### judge: {}\n\n", report.outcome());
    page += "| | Solution | Verdict | Score | Slowest case | Memory |\n|---|---|---|--:|--:|--:|\n";
    for result in report.results.iter().take(MOST_ROWS) {
        let mark = if result.verdict == Verdict::Skip || result.incomplete {
            "➖"
        } else if result.passes() && !report.regressions.iter().any(|regression| regression.is_of(result)) {
            "✅"
        } else {
            "❌"
        };
        let slowest = Time::from_ms(result.slowest().map_or(0.0, |case| case.cpu_ms));
        let (title, memory) = (literal(&result.title()), Size(result.peak_memory()));
        let score = if result.is_undecided() { "?".into() } else { short(result.score, 2).to_string() };
        page += &format!("| {mark} | {title} | {} | {score} | {slowest} | {memory} |\n", result.verdict);
    }
    let regressions = report.regressions.iter().map(ToString::to_string);
    let failures = report
        .results
        .iter()
        .filter(|result| report.is_failed_by(result))
        .map(|result| format!("{}: {}", result.title(), result.complaint()));
    page.extend(
        failures
            .chain(regressions)
            .chain(report.warnings.iter().cloned())
            .take(MOST_ROWS)
            .map(|note| format!("\n- {}", literal(&note))),
    );
    Ok(writeln!(fs_err::OpenOptions::new().append(true).create(true).open(path)?, "{page}\n")?)
}
