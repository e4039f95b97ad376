//! Draws the screen of `judge run`, and the parts of it that other screens share. It shows as many
//! cases as fit on a screen, and the first failure in full.

use judge_base::text::{self, points};
use judge_base::units::{MIB, Size, Time};
use judge_model::report::{CaseResult, Report, SolutionResult};
use judge_model::verdict::Verdict;

use super::failure::{excerpt, failure, heading};
use super::{BOLD, DIM, DOUBTFUL, Table, badge, paint, plain, style_of};

/// The most cases that are all listed for a single solution. With more, only the notable ones are.
const MAX_LISTED: usize = 50;
/// The most notable cases that are listed. A case is notable if it failed or is borderline.
const MAX_NOTABLE: usize = 8;
/// The most groups that fit on one line.
const MAX_GROUPS: usize = 12;

/// Command lines that are offered for a case, under a title that says what they do.
pub type Commands = (&'static str, Vec<String>);

/// A function that returns the commands for one case. It takes the index of the solution's result
/// in the report, and the case.
pub type Repeat<'a> = &'a dyn Fn(usize, &CaseResult) -> Vec<Commands>;

/// Draws each solution's cases, the reason for its failure, its groups and a summary.
pub fn draw(report: &Report, is_verbose: bool, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, result) in report.results.iter().enumerate() {
        if index > 0 {
            lines.push(String::new());
        }
        lines.push(headline(
            report,
            format!("{} · {}", result.problem, result.solution),
        ));
        let is_short = report.results.len() == 1 && result.cases.len() <= MAX_LISTED;
        let has_scores = result.objective.is_some();
        lines.extend(cases(result, is_verbose || is_short || has_scores));
        if is_verbose {
            lines.extend(other_stderr(result, &|case| repeat(index, case)));
        }
        lines.extend(explanation(result, &|case| repeat(index, case)));
        lines.extend(groups(result));
        lines.push(summary(result));
    }
    lines
}

/// Lists every case of a result, for `--verbose`. Set `explains` if the rest of the screen will not
/// say why the solution failed.
pub fn listing(result: &SolutionResult, explains: bool) -> Vec<String> {
    let mut lines = vec![paint(
        BOLD,
        format!("{} · {}", result.problem, result.solution),
    )];
    lines.extend(cases(result, true));
    if explains {
        lines.extend(explanation(result, &|_| Vec::new()));
    }
    lines.extend([summary(result), String::new()]);
    lines
}

/// Draws a title, with the report's level of isolation beside it.
pub fn headline(report: &Report, title: impl std::fmt::Display) -> String {
    let sandbox = paint(DIM, format!("sandbox: {}", report.sandbox));
    format!("{}  {sandbox}", paint(BOLD, title))
}

/// Draws why a solution did not pass: the compiler's message, or some of its failures in full.
pub fn explanation(
    result: &SolutionResult,
    repeat: &dyn Fn(&CaseResult) -> Vec<Commands>,
) -> Vec<String> {
    let mut lines: Vec<String> = text::plain_lines(&result.message)
        .map(|line| format!("  {line}"))
        .collect();
    for case in explained(result) {
        lines.push(String::new());
        lines.extend(failure(case));
        lines.extend(repeat(case).into_iter().flat_map(command_lines));
        lines.push(String::new());
    }
    lines
}

/// Returns the cases that are shown in full. A later crash or judge error often tells more than the
/// first failure does, so the first of each is among them.
fn explained(result: &SolutionResult) -> Vec<&CaseResult> {
    // A case that fits on the screen tells more than an earlier one that has to be cut.
    let is_cut = |case: &CaseResult| case.detail.as_ref().is_none_or(|detail| detail.cut);
    let clearest = result.first_failure().map(|first| {
        let mut alike = result.cases.iter().filter(|it| it.verdict == first.verdict);
        let whole = alike.find(|it| !is_cut(it) && first.detail.is_some());
        whole.unwrap_or(first)
    });
    let mut shown = Vec::from_iter(clearest);
    for verdict in [Verdict::Re, Verdict::Je] {
        if verdict != result.verdict {
            shown.extend(result.cases.iter().find(|case| case.verdict == verdict));
        }
    }
    shown
}

/// Draws the standard error of the cases that are not shown in full.
fn other_stderr(
    result: &SolutionResult,
    repeat: &dyn Fn(&CaseResult) -> Vec<Commands>,
) -> Vec<String> {
    let explained = explained(result);
    let mut lines = Vec::new();
    let mut first_cut = None;
    for case in &result.cases {
        if let Some(detail) = case.detail.as_ref().filter(|it| !it.stderr.is_empty())
            && explained.iter().all(|shown| shown.name != case.name)
        {
            lines.extend(excerpt(&format!("stderr of {}", case.name), &detail.stderr));
            first_cut = first_cut.or(detail.cut.then_some(case));
        }
    }
    lines.extend(
        first_cut
            .into_iter()
            .flat_map(repeat)
            .flat_map(command_lines),
    );
    lines
}

fn command_lines((title, commands): Commands) -> impl Iterator<Item = String> {
    let commands = commands.into_iter().map(|it| format!("    {}", plain(it)));
    std::iter::once(heading(title)).chain(commands)
}

/// Draws a table of all cases, or of the first few notable ones.
pub fn cases(result: &SolutionResult, lists_all: bool) -> Vec<String> {
    let is_listed = |case: &&CaseResult| lists_all || case.verdict.is_failure() || case.borderline;
    let listed: Vec<&CaseResult> = result.cases.iter().filter(is_listed).collect();
    let shown = if lists_all {
        listed.len()
    } else {
        listed.len().min(MAX_NOTABLE)
    };
    let mut table = Table::new("llrrrl").with_key_columns(2);
    for case in &listed[..shown] {
        let [time, memory] = usage(case.cpu_ms, case.memory_bytes, case).unwrap_or_default();
        let worker = case.worker.as_ref().map(|worker| paint(DIM, worker));
        let note = match case.verdict {
            Verdict::Skip => paint(DIM, &case.message),
            _ if case.borderline => paint(DOUBTFUL, "borderline"),
            _ => String::new(),
        };
        table.row([
            badge(case.verdict),
            plain(&case.name),
            result
                .objective
                .map(|_| case.shown_score())
                .unwrap_or_default(),
            time,
            memory,
            worker.unwrap_or_default(),
            note,
        ]);
    }
    let mut lines = table.lines("  ");
    let hidden = listed.len() - shown;
    if hidden > 0 {
        let remark = format!("… and {hidden} more; --verbose lists every case");
        lines.push(format!("  {}", paint(DIM, remark)));
    }
    lines
}

/// Draws a time and an amount of memory, each beside its limit in `case`. Returns `None` for a case
/// that never ran, which has no limits.
pub fn usage(cpu_ms: f64, memory_bytes: u64, case: &CaseResult) -> Option<[String; 2]> {
    if case.memory_limit_bytes == 0 {
        return None;
    }
    let time_limit = paint(DIM, format!("/ {}", Time::from_ms(case.time_limit_ms)));
    let memory_limit = paint(DIM, format!("/ {}", Size(case.memory_limit_bytes)));
    let mebibytes = memory_bytes as f64 / MIB as f64;
    Some([
        format!("{} {time_limit}", Time::from_ms(cpu_ms)),
        format!("{mebibytes:.1} MiB {memory_limit}"),
    ])
}

/// Draws the verdict and score of each group on one line, if that shows where points were lost.
fn groups(result: &SolutionResult) -> Option<String> {
    let has_lost_points =
        result.verdict != Verdict::Ac && !result.incomplete && !result.cases.is_empty();
    if !has_lost_points
        || result.objective.is_some()
        || !(2..=MAX_GROUPS).contains(&result.groups.len())
    {
        return None;
    }
    let mut parts = Vec::new();
    for group in &result.groups {
        let score = points(group.score, group.max_score);
        parts.push(format!(
            "{} {} {score}",
            plain(&group.name),
            badge(group.verdict)
        ));
    }
    Some(format!("  {}", parts.join(" · ")))
}

/// Draws the score for a table that ranks. A total with no ceiling that lacks some cases would not
/// compare with those beside it, so their number takes its place.
pub fn score_cell(result: &SolutionResult) -> String {
    let failed = result.cases.iter().filter(|case| case.verdict.is_failure());
    match failed.count() {
        failed @ 1.. if result.objective.is_some() => format!("{failed} failed"),
        _ => result.points(),
    }
}

/// Draws the score. One that has no ceiling comes with its direction, and its relative score.
fn score(result: &SolutionResult) -> String {
    if result.objective.is_some() && result.count(Verdict::Ac) == 0 {
        return "no score".into();
    }
    let mut text = format!("score {}", result.points());
    // The mark of `grade` has a maximum, and is better if it is higher.
    if let Some(objective) = result.objective.filter(|_| result.max_score == 0.0) {
        text += &format!(" ({})", objective.meaning());
        if let Some(relative) = result.shown_relative_score() {
            text += &format!(" · {relative} of the best");
        }
    }
    text
}

/// Draws a solution's last line: its verdict, the counts of its cases, its score and its peak
/// usage.
fn summary(result: &SolutionResult) -> String {
    let meaning = paint(style_of(result.verdict), result.meaning());
    let mut parts = vec![format!("{} {meaning}", badge(result.verdict))];
    if !result.cases.is_empty() {
        let total = text::count(result.cases.len(), "case");
        let mut counts = format!("{}/{total} passed", result.count(Verdict::Ac));
        for verdict in Verdict::ALL {
            let count = result.count(verdict);
            if verdict != Verdict::Ac && count > 0 {
                counts += &format!(", {count} {verdict}");
            }
        }
        parts.push(counts);
        if !result.is_undecided() {
            parts.push(score(result));
        }
    }
    if let Some(slowest) = result.slowest()
        && let Some([time, memory]) = usage(slowest.cpu_ms, result.peak_memory(), slowest)
    {
        parts.push(format!("at most {time}, {memory}"));
    }
    parts.join(" · ")
}
