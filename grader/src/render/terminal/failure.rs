//! Draws one failing case in full.

use anstyle::Style;
use judge_base::text::Excerpt;
use judge_base::units::Size;
use judge_compare::{DiffLine, Side};
use judge_model::report::{CaseResult, Speaker};

use super::{BAD, BOLD, DIM, GOOD, badge, paint, plain};

pub fn failure(case: &CaseResult) -> Vec<String> {
    let mut lines = vec![format!(
        "  {} on {}: {}",
        badge(case.verdict),
        paint(BOLD, &case.name),
        plain(&case.message)
    )];
    let Some(detail) = &case.detail else {
        return lines;
    };
    if let Some(source) = &detail.source_line {
        lines.push(heading(&format!("at {}:{}", source.file, source.number)));
        lines.push(format!("    {}", paint(BOLD, &source.text)));
    }
    lines.extend(excerpt("input", &detail.input));
    lines.extend(excerpt("output", &detail.output));
    if !detail.diff.is_empty() {
        lines.push(format!(
            "{} {} {}",
            heading("diff"),
            paint(GOOD, "- answer"),
            paint(BAD, "+ output")
        ));
        let width = detail
            .diff
            .iter()
            .map(|line| line.number.to_string().len())
            .max()
            .unwrap_or(0);
        lines.extend(detail.diff.iter().map(|line| diff_line(line, width)));
    }
    if !detail.transcript.is_empty() {
        lines.push(format!(
            "{} {}",
            heading("transcript"),
            paint(DIM, "> solution < interactor")
        ));
        lines.extend(detail.transcript.iter().map(|line| match line.speaker {
            Speaker::Solution => format!("    > {}", paint(BOLD, &line.text)),
            Speaker::Interactor => format!("    < {}", plain(&line.text)),
            Speaker::Omitted => omission(&line.text),
        }));
    }
    lines.extend(excerpt("stderr", &detail.stderr));
    lines
}

pub fn heading(title: &str) -> String {
    format!("  {}", paint(DIM.underline(), title))
}

fn omission(what: &str) -> String {
    format!("    {}", paint(DIM, format!("… {what}")))
}

pub fn excerpt(title: &str, excerpt: &Excerpt) -> Vec<String> {
    if excerpt.is_empty() {
        return Vec::new();
    }
    let shown = excerpt
        .lines
        .iter()
        .map(|line| format!("    {}", plain(line)));
    let rest = (excerpt.omitted_bytes > 0)
        .then(|| omission(&format!("{} more", Size(excerpt.omitted_bytes))));
    [heading(title)]
        .into_iter()
        .chain(shown)
        .chain(rest)
        .collect()
}

fn diff_line(line: &DiffLine, width: usize) -> String {
    let (sign, style) = match line.side {
        Side::Omitted => return omission(&line.text),
        Side::Both => (' ', Style::new()),
        Side::Answer => ('-', GOOD),
        Side::Output => ('+', BAD),
    };
    let (before, marked, after) = line.parts();
    let number = paint(DIM, format!("{:width$}", line.number));
    format!(
        "    {number} {}{}{}",
        paint(style, format!("{sign} {before}")),
        paint(style.invert(), marked),
        paint(style, after)
    )
}
