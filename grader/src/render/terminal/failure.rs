//! Draws one failing case in full.

use anstyle::Style;
use judge_base::text::Excerpt;
use judge_base::units::Size;
use judge_compare::{DiffLine, Side};
use judge_model::report::{CaseResult, Speaker};

use super::{BAD, BOLD, DIM, GOOD, badge, paint, plain};

/// A failure with more lines than this may not fit on the screen with what follows it.
const MAX_LINES_IN_VIEW: usize = 18;

/// Draws a case's verdict and message, and then whichever of its input, output, diff, transcript,
/// standard error and source line it has. After a long one, it repeats the message.
pub fn failure(case: &CaseResult) -> Vec<String> {
    let cause = format!(
        "  {} on {}: {}",
        badge(case.verdict),
        paint(BOLD, &case.name),
        plain(&case.message)
    );
    let mut lines = vec![cause.clone()];
    let Some(detail) = &case.detail else {
        return lines;
    };
    lines.extend(excerpt("input", &detail.input.on_screen()));
    lines.extend(excerpt("output", &detail.output.on_screen()));
    lines.extend(excerpt("answer", &detail.answer.on_screen()));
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
            paint(DIM, "(> from the solution, < from the interactor)")
        ));
        lines.extend(detail.transcript.iter().map(|line| match line.speaker {
            Speaker::Solution => format!("    > {}", paint(BOLD, &line.text)),
            Speaker::Interactor => format!("    < {}", plain(&line.text)),
            Speaker::Omitted => omission(&line.text),
        }));
    }
    lines.extend(excerpt("stderr", &detail.stderr));
    if lines.len() > MAX_LINES_IN_VIEW {
        lines.push(format!(
            "  {} {}",
            paint(DIM, "as said above,"),
            cause.trim_start()
        ));
    }
    if let Some(source) = &detail.source_line {
        lines.push(heading(&format!("at {}:{}", source.file, source.number)));
        lines.push(format!("    {}", paint(BOLD, &source.text)));
    }
    lines
}

/// Draws the title of one part of an explanation.
pub fn heading(title: &str) -> String {
    format!("  {}", paint(DIM.underline(), title))
}

/// Draws a remark about something that is left out.
fn omission(what: &str) -> String {
    format!("    {}", paint(DIM, format!("… {what}")))
}

/// Draws an excerpt under a title. An empty excerpt gives no lines at all.
pub fn excerpt(title: &str, excerpt: &Excerpt) -> Vec<String> {
    if excerpt.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![heading(title)];
    for line in &excerpt.lines {
        lines.push(format!("    {}", plain(line)));
    }
    if excerpt.omitted_bytes > 0 {
        lines.push(omission(&format!("{} more", Size(excerpt.omitted_bytes))));
    }
    lines
}

/// Draws one row of a diff, with its line number padded to `width` and its mark in inverse video.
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
