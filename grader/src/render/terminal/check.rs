//! Draws the screen of `judge check`: a table of solutions by groups, and then whatever was not as
//! expected.

use std::collections::BTreeMap;

use judge_base::text;
use judge_base::units::{Size, Time, short};
use judge_model::problem::REFERENCE;
use judge_model::report::{GroupResult, Report, SolutionResult};
use judge_model::verdict::Verdict;

use super::results::{Repeat, explanation, headline};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, labelled, paint, plain};

/// The most groups that fit on a line. A problem with more has no columns for its groups.
const MAX_GROUPS: usize = 12;
/// The most solutions that are named for one reason to skip them. The JSON report has them all.
const MAX_NAMED: usize = 8;

/// Draws the tables, and explains each solution that was skipped, interrupted or not
/// as expected.
pub fn draw(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = match is_library(report) {
        true => folder_tables(report),
        false => problem_tables(report),
    };
    lines.extend(skipped(report));
    for (index, result) in report.results.iter().enumerate() {
        let symbol = if result.incomplete {
            paint(DOUBTFUL.bold(), "?")
        } else if is_skipped(result) {
            continue;
        } else if !result.passes() || result.has_judge_error() {
            paint(BAD.bold(), "✗")
        } else {
            continue;
        };
        lines.push(format!("{symbol} {}", paint(BOLD, result.title())));
        lines.extend(explanation(result, &|case| repeat(index, case)));
    }
    lines
}

/// Returns whether the results are those of a library's test files, which must all simply pass.
fn is_library(report: &Report) -> bool {
    let mut judged = report.results.iter().filter(|result| !is_skipped(result));
    let must_pass = |it: &SolutionResult| {
        // A workspace's solution would lose the name of its problem in a table of folders.
        let is_shipped = it.solution == REFERENCE || it.solution.starts_with("accepted/");
        !is_shipped && it.groups.is_empty() && it.expected.as_deref() == Some(Verdict::Ac.code())
    };
    judged.clone().any(|it| it.solution.contains(".test.")) && judged.all(must_pass)
}

fn problem_tables(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for results in report.results.chunk_by(|a, b| a.problem == b.problem) {
        if results.iter().all(is_skipped) {
            continue;
        }
        let groups = group_columns(report, results);
        let mut table = Table::new("lllrrrl").with_key_columns(2);
        let titles = ["", "solution", "verdict", "score", "slowest", "memory"];
        table.header(titles.iter().chain(&groups));
        for result in results {
            table.row(row(report, result, &result.solution, Some(&groups)));
        }
        lines.push(headline(report, &results[0].problem));
        lines.extend(table.lines(" "));
        lines.push(String::new());
    }
    lines
}

/// Draws a table for each folder of a library, which has about as many problems as files. It may have
/// hundreds of files for other sites, which [`skipped`] names.
fn folder_tables(report: &Report) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<(&str, &SolutionResult)>> = BTreeMap::new();
    for result in report.results.iter().filter(|result| !is_skipped(result)) {
        let path = &*result.solution;
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        folders.entry(folder).or_default().push((name, result));
    }
    let mut lines = Vec::new();
    for (folder, mut files) in folders {
        files.sort_by_key(|(name, _)| *name);
        let mut table = Table::new("lllrrl").with_key_columns(2);
        table.header(["", "file", "verdict", "slowest", "memory"]);
        for (name, result) in files {
            table.row(row(report, result, name, None));
        }
        lines.push(headline(report, plain(folder)));
        lines.extend(table.lines(" "));
        lines.push(String::new());
    }
    lines
}

fn is_skipped(result: &SolutionResult) -> bool {
    result.verdict == Verdict::Skip && !result.incomplete
}

/// Names the solutions that were skipped, with one line for each reason.
fn skipped(report: &Report) -> Vec<String> {
    let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for result in report.results.iter().filter(|result| is_skipped(result)) {
        let name = if result.problem == result.solution {
            result.solution.clone()
        } else {
            result.title()
        };
        by_reason.entry(&result.message).or_default().push(name);
    }
    let line = |(reason, names): (&str, Vec<String>)| {
        labelled(
            DOUBTFUL,
            "skipped:",
            format!("{}: {reason}", text::list(&names, MAX_NAMED)),
        )
    };
    by_reason.into_iter().map(line).collect()
}

/// Returns the names of the groups that get a column in the table of one problem's results.
fn group_columns<'a>(report: &Report, results: &'a [SolutionResult]) -> Vec<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    for group in results.iter().flat_map(|result| &result.groups) {
        if !names.contains(&group.name.as_str()) {
            names.push(&group.name);
        }
    }
    if names.len() > MAX_GROUPS {
        return Vec::new();
    }
    // In a shard, each solution has only some of the groups, so they may have come out of order.
    if let Some(shard) = &report.shard
        && let Some(outline) = shard.problems.get(&results[0].problem)
    {
        names.sort_by_key(|name| outline.scoring.find(name));
    }
    names
}

/// Returns the cells of one solution. With `groups`, they hold its score and its verdict in each.
fn row(
    report: &Report,
    result: &SolutionResult,
    name: &str,
    groups: Option<&[&str]>,
) -> Vec<String> {
    let symbol = match result.verdict {
        _ if result.incomplete => paint(DOUBTFUL, "?"),
        Verdict::Skip => paint(DOUBTFUL, "-"),
        _ if result.passes() && !report.has_regressed(result) => paint(GOOD, "✓"),
        _ => paint(BAD.bold(), "✗"),
    };
    let mut cells = vec![symbol, plain(name), badge(result.verdict)];
    let Some(slowest) = result.slowest() else {
        return cells;
    };
    let mut time = Time::from_ms(slowest.cpu_ms).to_string();
    if let Some(worker) = &slowest.worker {
        time += &paint(DIM, format!(" on {worker}"));
    }
    cells.extend(groups.map(|_| result.points()));
    cells.extend([time, Size(result.peak_memory()).to_string()]);
    for name in groups.unwrap_or_default() {
        let group = result.groups.iter().find(|group| group.name == *name);
        cells.push(group.map(|it| verdict_in(it, result)).unwrap_or_default());
    }
    let cached = result.cases.iter().filter(|case| case.cached).count();
    if result.is_cached() {
        cells.push(paint(DIM, "cached"));
    } else if cached > 0 {
        cells.push(paint(DIM, format!("{cached} cached")));
    }
    cells
}

/// Draws a group's verdict, with the points that it gives if those are neither none nor all. In a
/// problem that only passes or fails, they give nothing.
fn verdict_in(group: &GroupResult, result: &SolutionResult) -> String {
    match result.score > 0.0 && group.score > 0.0 && group.score < group.max_score {
        true => format!("{} {}", badge(group.verdict), short(group.score, 1)),
        false => badge(group.verdict),
    }
}

/// Draws the last line, which gives the outcome and counts the solutions that were as expected.
pub fn conclusion(report: &Report) -> String {
    let count = |is_counted: &dyn Fn(&SolutionResult) -> bool| {
        report
            .results
            .iter()
            .filter(|result| is_counted(result))
            .count()
    };
    let total = report.results.len();
    let skipped = count(&|result| result.verdict == Verdict::Skip);
    let expected = count(&|result| result.passes() && result.verdict != Verdict::Skip);
    let unexpected = total - expected - skipped;
    let solutions = text::count(total, "solution");
    let mut parts = vec![format!("{expected} of {solutions} as expected")];
    if report.tolerates_known_failures {
        let known = count(&|result| !result.passes() && !report.has_regressed(result));
        if known > 0 {
            parts.push(text::count(known, "known failure"));
        }
    } else if unexpected > 0 {
        parts.push(format!("{unexpected} not"));
    }
    if skipped > 0 {
        parts.push(format!("{skipped} skipped"));
    }
    if report.tolerates_known_failures || !report.regressions.is_empty() {
        let place = if report.regressions.is_empty() {
            parts.len()
        } else {
            0
        };
        parts.insert(place, text::count(report.regressions.len(), "regression"));
    }
    if let Some(shard) = &report.shard {
        parts.push(format!("shard {}/{}", shard.index, shard.count));
    }
    let style = if report.has_failed() { BAD } else { GOOD };
    labelled(style, &format!("{}:", report.outcome()), parts.join(", "))
}
