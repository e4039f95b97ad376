//! Draws `judge check`: a table of solutions by groups, then whatever was not as expected.

use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::report::{Report, SolutionResult};
use judge_model::verdict::Verdict;

use super::results::{Repeat, explanation, headline};
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, badge, paint, plain};

/// More groups than this would not fit on a line.
const MAX_GROUPS: usize = 12;

pub fn table(report: &Report, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for results in report.results.chunk_by(|a, b| a.problem == b.problem) {
        let mut groups: Vec<&str> = Vec::new();
        for group in results.iter().flat_map(|result| &result.groups) {
            groups.extend((!groups.contains(&group.name.as_str())).then_some(group.name.as_str()));
        }
        // In a shard, each solution has only some of the groups.
        if let Some(outline) = report
            .shard
            .as_ref()
            .and_then(|shard| shard.problems.get(&results[0].problem))
        {
            groups.sort_by_key(|name| outline.scoring.find(name));
        }
        groups.truncate(if groups.len() > MAX_GROUPS {
            0
        } else {
            MAX_GROUPS
        });
        let mut table = Table::new("lllrrrl");
        table.header(
            ["", "solution", "verdict", "score", "slowest", "memory"]
                .iter()
                .chain(&groups),
        );
        results
            .iter()
            .for_each(|result| table.row(row(result, &groups)));
        lines.push(headline(report, &results[0].problem));
        lines.extend(table.lines(" "));
        lines.push(String::new());
    }
    for (index, result) in report.results.iter().enumerate() {
        if result.incomplete {
            lines.push(format!(
                "{} {}",
                paint(DOUBTFUL.bold(), "?"),
                paint(BOLD, result.title())
            ));
            lines.extend(explanation(result, &|case| repeat(index, case)));
        } else if result.verdict == Verdict::Skip {
            lines.push(format!(
                "{} {}: {}",
                paint(DOUBTFUL.bold(), "skipped:"),
                plain(result.title()),
                plain(&result.message)
            ));
        } else if !result.passes() || result.has_judge_error() {
            lines.push(format!(
                "{} {}",
                paint(BAD.bold(), "✗"),
                paint(BOLD, result.title())
            ));
            lines.extend(explanation(result, &|case| repeat(index, case)));
        }
    }
    lines
}

fn row(result: &SolutionResult, groups: &[&str]) -> Vec<String> {
    let mark = match result.verdict {
        _ if result.incomplete => paint(DOUBTFUL, "?"),
        Verdict::Skip => paint(DOUBTFUL, "-"),
        _ if result.passes() => paint(GOOD, "✓"),
        _ => paint(BAD.bold(), "✗"),
    };
    let mut cells = vec![mark, plain(&result.solution), badge(result.verdict)];
    if let Some(slowest) = result.slowest() {
        cells.extend([
            result.points(),
            format!(
                "{}{}",
                Time::from_ms(slowest.cpu_ms),
                slowest
                    .worker
                    .iter()
                    .map(|worker| paint(DIM, format!(" on {worker}")))
                    .collect::<String>()
            ),
            Size(result.peak_memory()).to_string(),
        ]);
        let verdict_in = |name: &&str| {
            result
                .groups
                .iter()
                .find(|group| group.name == *name)
                .map(|group| badge(group.verdict))
        };
        cells.extend(
            groups
                .iter()
                .map(|name| verdict_in(name).unwrap_or_default()),
        );
        let cached = result.cases.iter().filter(|case| case.cached).count();
        cells.extend((cached > 0).then(|| {
            paint(
                DIM,
                if result.is_cached() {
                    "cached".into()
                } else {
                    format!("{cached} cached")
                },
            )
        }));
    }
    cells
}

pub fn conclusion(report: &Report) -> String {
    let count = |is_counted: &dyn Fn(&SolutionResult) -> bool| {
        report
            .results
            .iter()
            .filter(|result| is_counted(result))
            .count()
    };
    let skipped = count(&|result| result.verdict == Verdict::Skip);
    let expected = count(&|result| result.passes() && result.verdict != Verdict::Skip);
    let missed = report.results.len() - expected - skipped;
    let mut parts = vec![format!(
        "{expected} of {} as expected",
        text::count(report.results.len(), "solution")
    )];
    let known = report.results.iter().filter(|result| {
        !result.passes()
            && !report
                .regressions
                .iter()
                .any(|regression| regression.is_of(result))
    });
    if report.tolerates_known_failures {
        parts.extend(
            Some(known.count())
                .filter(|known| *known > 0)
                .map(|known| text::count(known, "known failure")),
        );
    } else if missed > 0 {
        parts[0] += &format!(", {missed} not");
    }
    parts.extend((skipped > 0).then(|| format!("{skipped} skipped")));
    if report.tolerates_known_failures || !report.regressions.is_empty() {
        parts.push(text::count(report.regressions.len(), "regression"));
    }
    parts.extend(
        report
            .shard
            .iter()
            .map(|shard| format!("shard {}/{}", shard.index, shard.count)),
    );
    let style = if report.has_failed() { BAD } else { GOOD };
    format!(
        "{} {}",
        paint(style.bold(), format!("{}:", report.outcome())),
        parts.join(", ")
    )
}
