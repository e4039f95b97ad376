//! Draws the results of `judge run`: as much as fits on a screen, and the first failure in full.

use judge_base::text::{self, points};
use judge_base::units::{Size, Time};
use judge_model::report::{CaseResult, Report, SolutionResult};
use judge_model::verdict::Verdict;

use super::failure::{failure, heading};
use super::{BOLD, DIM, DOUBTFUL, Table, badge, paint, plain, style_of};

/// A lone solution with more cases than this lists only those that need a look.
const MAX_LISTED: usize = 50;
const MAX_NOTABLE: usize = 8;

/// Gives the command that runs one case of the result with this index again.
pub type Repeat<'a> = &'a dyn Fn(usize, &CaseResult) -> Option<String>;

pub fn results(report: &Report, is_verbose: bool, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, result) in report.results.iter().enumerate() {
        lines.extend((index > 0).then(String::new));
        lines.push(headline(
            report,
            format!("{} · {}", result.problem, result.solution),
        ));
        lines.extend(cases(
            result,
            is_verbose || (report.results.len() == 1 && result.cases.len() <= MAX_LISTED),
        ));
        lines.extend(explanation(result, &|case| repeat(index, case)));
        lines.extend(groups(result));
        lines.push(summary(result));
    }
    lines
}

/// Every case of a result. `explains` is for a screen that does not say by itself why it failed.
pub fn listing(result: &SolutionResult, explains: bool) -> Vec<String> {
    let title = paint(BOLD, format!("{} · {}", result.problem, result.solution));
    let reasons = if explains {
        explanation(result, &|_| None)
    } else {
        Vec::new()
    };
    [
        vec![title],
        cases(result, true),
        reasons,
        vec![summary(result), String::new()],
    ]
    .concat()
}

pub fn headline(report: &Report, title: impl std::fmt::Display) -> String {
    format!(
        "{}  {}",
        paint(BOLD, title),
        paint(DIM, format!("sandbox: {}", report.sandbox))
    )
}

/// Why a solution did not pass: the compiler's message, or its first failure, crash and judge error.
pub fn explanation(
    result: &SolutionResult,
    repeat: &dyn Fn(&CaseResult) -> Option<String>,
) -> Vec<String> {
    let mut lines: Vec<String> = text::plain_lines(&result.message)
        .map(|line| format!("  {line}"))
        .collect();
    // A later crash or judge error tells more than the first failure does.
    let first = |verdict: Verdict| {
        result
            .cases
            .iter()
            .find(|case| case.verdict == verdict && result.verdict != verdict)
    };
    for case in result
        .first_failure()
        .into_iter()
        .chain(first(Verdict::Re))
        .chain(first(Verdict::Je))
    {
        lines.push(String::new());
        lines.extend(failure(case));
        lines.extend(
            repeat(case)
                .into_iter()
                .flat_map(|command| [heading("to repeat"), format!("    {}", plain(command))]),
        );
        lines.push(String::new());
    }
    lines
}

fn cases(result: &SolutionResult, lists_all: bool) -> Vec<String> {
    let is_listed = |case: &&CaseResult| lists_all || case.verdict.is_failure() || case.borderline;
    let listed: Vec<&CaseResult> = result.cases.iter().filter(is_listed).collect();
    let shown = if lists_all {
        listed.len()
    } else {
        listed.len().min(MAX_NOTABLE)
    };
    let mut table = Table::new("llrrl");
    for case in &listed[..shown] {
        let [time, memory] = usage(case.cpu_ms, case.memory_bytes, case);
        let note = match case.verdict {
            Verdict::Skip => paint(DIM, &case.message),
            _ if case.borderline => paint(DOUBTFUL, "borderline"),
            _ => String::new(),
        };
        table.row([
            badge(case.verdict),
            plain(&case.name),
            time,
            memory,
            case.worker
                .iter()
                .map(|worker| paint(DIM, worker))
                .collect(),
            note,
        ]);
    }
    let mut lines = table.lines("  ");
    if shown < listed.len() {
        lines.push(format!(
            "  {}",
            paint(
                DIM,
                format!(
                    "… and {} more; --verbose lists every case",
                    listed.len() - shown
                )
            )
        ));
    }
    lines
}

/// Time and memory, each beside the case's limit.
pub fn usage(cpu_ms: f64, memory_bytes: u64, case: &CaseResult) -> [String; 2] {
    if case.memory_limit_bytes == 0 {
        return Default::default();
    }
    let of = |limit: String| paint(DIM, format!("/ {limit}"));
    [
        format!(
            "{} {}",
            Time::from_ms(cpu_ms),
            of(Time::from_ms(case.time_limit_ms).to_string())
        ),
        format!(
            "{:.1} MiB {}",
            memory_bytes as f64 / f64::from(1 << 20),
            of(Size(case.memory_limit_bytes).to_string())
        ),
    ]
}

fn groups(result: &SolutionResult) -> Option<String> {
    const MOST: usize = 12;
    let is_telling = result.verdict != Verdict::Ac
        && !result.incomplete
        && !result.cases.is_empty()
        && (2..=MOST).contains(&result.groups.len());
    let groups = result.groups.iter().map(|group| {
        format!(
            "{} {} {}",
            plain(&group.name),
            badge(group.verdict),
            points(group.score, group.max_score)
        )
    });
    is_telling.then(|| format!("  {}", groups.collect::<Vec<_>>().join(" · ")))
}

pub fn summary(result: &SolutionResult) -> String {
    let mut parts = vec![format!(
        "{} {}",
        badge(result.verdict),
        paint(style_of(result.verdict), result.meaning())
    )];
    if !result.cases.is_empty() {
        let others = Verdict::ALL[1..]
            .iter()
            .filter(|&&verdict| result.count(verdict) > 0);
        let others: String = others
            .map(|&verdict| format!(", {} {verdict}", result.count(verdict)))
            .collect();
        parts.push(format!(
            "{}/{} passed{others}",
            result.count(Verdict::Ac),
            text::count(result.cases.len(), "case")
        ));
        parts.extend(
            (!result.is_undecided())
                .then(|| format!("score {}", points(result.score, result.max_score))),
        );
    }
    let usage = result
        .slowest()
        .map(|slowest| usage(slowest.cpu_ms, result.peak_memory(), slowest));
    parts.extend(
        usage
            .filter(|[time, _]| !time.is_empty())
            .map(|[time, memory]| format!("at most {time}, {memory}")),
    );
    parts.join(" · ")
}
