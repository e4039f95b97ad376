//! The colours of the terminal, and the functions that apply them.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use judge_base::text::plain;
use judge_model::verdict::Verdict;

/// The style of titles and of what matters most in a line.
pub const BOLD: Style = Style::new().bold();
/// The style of secondary text, such as limits and column titles.
pub const DIM: Style = Style::new().dimmed();
/// The style of what passed.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// The style of what failed.
pub const BAD: Style = AnsiColor::Red.on_default();
/// The style of warnings, and of results that are neither plainly right nor plainly wrong.
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// Returns text in a style. Control characters in it are escaped, so users' text may be passed as
/// it is.
pub fn paint(style: Style, text: impl Display) -> String {
    match plain(text) {
        text if text.is_empty() => text,
        text => format!("{style}{text}{style:#}"),
    }
}

/// Returns the colour in which a verdict is shown.
pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Ac | Verdict::Ok => GOOD,
        Verdict::Wa | Verdict::Ce => BAD,
        Verdict::Pc | Verdict::Tle | Verdict::Mle | Verdict::Ole => DOUBTFUL,
        Verdict::Re => AnsiColor::Magenta.on_default(),
        Verdict::Je => AnsiColor::Cyan.on_default(),
        Verdict::Skip => DIM,
    }
}

/// Returns the code of a verdict in bold and in its colour.
pub fn badge(verdict: Verdict) -> String {
    paint(style_of(verdict).bold(), verdict)
}

/// Returns a line such as `warning: TEXT`, with the label in bold and the text escaped.
pub fn labelled(style: Style, label: &str, text: impl Display) -> String {
    format!("{} {}", paint(style.bold(), label), plain(text))
}
