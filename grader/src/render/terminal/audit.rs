//! Draws the screen of `judge audit`: the time limit, the mutants that survive, and the other findings.

use judge_base::text;
use judge_base::units::Time;
use judge_model::report::{Audit, Report, Survivor, TimeRange};

use super::results::headline;
use super::{BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, excerpt, labelled, paint, plain};

/// The most survivors without an input that are listed.
const MAX_UNPROVEN: usize = 12;
/// How many characters of a line are shown on each side of a change.
const CONTEXT: usize = 28;

/// Draws the whole screen.
pub fn draw(report: &Report) -> Vec<String> {
    let Some(audit) = &report.audit else {
        return Vec::new();
    };
    let mut lines = vec![headline(report, format!("{} · audit", audit.problem))];
    lines.extend(audit.time_limit.iter().flat_map(time_limit));
    if !audit.mutants.solution.is_empty() {
        lines.extend(mutants(audit));
    }
    lines.push(String::new());
    lines.extend(
        audit
            .findings
            .iter()
            .map(|finding| labelled(DOUBTFUL, "finding:", finding)),
    );
    lines.push(conclusion(audit));
    lines
}

/// Draws the last line. It is green only if the audit found nothing and left no mutant untried.
fn conclusion(audit: &Audit) -> String {
    let (proven, findings) = (audit.proven_and_unproven().0.len(), audit.findings.len());
    let counts = &audit.mutants;
    let untried = counts
        .total
        .saturating_sub(counts.killed + counts.broken + audit.survivors.len());
    let mutants = match proven {
        1 => "1 wrong mutant passes the tests".into(),
        _ => format!("{proven} wrong mutants pass the tests"),
    };
    match (proven, findings) {
        (0, 0) if untried > 0 => labelled(
            DOUBTFUL,
            "unfinished:",
            format!(
                "no weakness was proven, with {} left to try",
                text::count(untried, "mutant")
            ),
        ),
        (0, 0) => labelled(GOOD, "audited:", "no weakness was proven"),
        (0, _) => labelled(BAD, "weak:", text::count(findings, "finding")),
        (_, 0) => labelled(BAD, "weak:", mutants),
        _ => labelled(
            BAD,
            "weak:",
            format!("{mutants}, {}", text::count(findings, "other finding")),
        ),
    }
}

fn time_limit(range: &TimeRange) -> Vec<String> {
    let style = if range.holds_current() {
        GOOD
    } else {
        DOUBTFUL
    };
    let mut table = Table::new("llrl").with_key_columns(1);
    table.header(["solution", "shipped as", "time", "on"]);
    for it in &range.solutions {
        let time = format!(
            "{}{}",
            if it.at_least { "≥ " } else { "" },
            Time::from_ms(it.cpu_ms)
        );
        let role = if it.slow { "slow" } else { "accepted" };
        table.row(vec![
            plain(&it.solution),
            role.into(),
            time,
            paint(DIM, &it.case),
        ]);
    }
    [
        vec![String::new(), labelled(style, "time:", range.advice())],
        table.lines("  "),
    ]
    .concat()
}

fn mutants(audit: &Audit) -> Vec<String> {
    let title = format!("mutants of {}:", audit.mutants.solution);
    let mut lines = vec![String::new(), labelled(BOLD, &title, audit.coverage())];
    let (proven, unproven) = audit.proven_and_unproven();
    let mut shown = Vec::new();
    for first in proven {
        if shown.contains(&&first.input) {
            continue;
        }
        shown.push(&first.input);
        lines.push(String::new());
        for survivor in proven.iter().filter(|it| it.input == first.input) {
            lines.push(format!("{} {}", paint(BAD.bold(), "✗"), change(survivor)));
            lines.push(format!("    {}", paint(DIM, &survivor.failure)));
        }
        lines.extend(
            first
                .excerpt
                .iter()
                .flat_map(|input| excerpt("input that no test has", input)),
        );
        lines.extend(
            first
                .input
                .iter()
                .map(|path| format!("  {}", paint(DIM, text::path(path.as_ref())))),
        );
    }
    if !unproven.is_empty() {
        lines.push(String::new());
        let title = match unproven.iter().any(|it| it.tried > 0) {
            true => "No input was found for these, so they may be harmless:",
            false => "These pass every test, and no input was searched for:",
        };
        lines.push(paint(DIM, title));
        lines.extend(
            unproven
                .iter()
                .take(MAX_UNPROVEN)
                .map(|it| format!("{} {}", paint(DOUBTFUL, "?"), change(it))),
        );
        if unproven.len() > MAX_UNPROVEN {
            lines.push(paint(
                DIM,
                format!(
                    "  {} more are in --html and --json",
                    unproven.len() - MAX_UNPROVEN
                ),
            ));
        }
    }
    lines
}

/// Draws a line of the source with its change marked, as in `12: if (i [< → <=] n)`.
fn change(survivor: &Survivor) -> String {
    let [before, from, after] = &survivor.code;
    let scope = if survivor.everywhere {
        " everywhere"
    } else {
        ""
    };
    format!(
        "{:>3}: {}{}{}",
        survivor.line,
        text::visible_end(before.as_bytes(), CONTEXT),
        paint(BOLD, format!("[{from} → {}{scope}]", survivor.to)),
        text::visible_start(after.as_bytes(), CONTEXT),
    )
}
