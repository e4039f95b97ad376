//! Annotations and the step summary of GitHub Actions.

use std::borrow::Cow;
use std::io::Write;

use judge_base::error::Result;
use judge_base::text::plain;
use judge_base::units::{Size, Time, short};
use judge_model::report::{Command, Report};
use judge_model::verdict::Verdict;

/// GitHub drops a summary of more than 1 MiB.
const MAX_ROWS: usize = 500;

pub fn is_present() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// How a format spells the `[` of `##[` and the first `:` of `::`, so that the runner does not know them.
#[derive(Clone, Copy)]
pub struct Escapes {
    bracket: &'static str,
    colon: &'static str,
}

impl Escapes {
    /// For the terminal and for CSV, which have no escapes of their own.
    pub const TEXT: Self = Self {
        bracket: r"\[",
        colon: r"\:",
    };
    /// For JSON, where both occur only inside strings.
    pub const JSON: Self = Self {
        bracket: r"\u005b",
        colon: r"\u003a",
    };
    /// For XML and HTML.
    pub const MARKUP: Self = Self {
        bracket: "&#91;",
        colon: "&#58;",
    };
}

/// On GitHub Actions, escapes what the runner would obey: `::` at the start of a line, and `##[` anywhere in one.
///
/// `::stop-commands::` alone would not do. The runner reads the two streams in no fixed order, so a guard that ends
/// on one stream can end in the middle of the other's text.
pub fn defuse(text: &str, escapes: Escapes) -> Cow<'_, str> {
    if !is_present() {
        return text.into();
    }
    let mut safe = String::new();
    for line in text.split_inclusive(['\n', '\r']) {
        // Colours may be stripped later, which would join what they keep apart.
        let bare = anstream::adapter::strip_str(line).to_string();
        let is_command = bare.trim_start().starts_with("::");
        if is_command || bare.contains("##[") {
            let bare = bare.replace("##[", &format!("##{}", escapes.bracket));
            safe += &bare.replacen(':', escapes.colon, usize::from(is_command));
        } else {
            safe += line;
        }
    }
    safe.into()
}

/// Like `defuse`, for data on standard output. That stays as it is if it goes to a file, which the runner never sees.
pub fn defuse_data(bytes: &[u8], escapes: Escapes) -> Cow<'_, [u8]> {
    let text = String::from_utf8_lossy(bytes);
    let safe = defuse(&text, escapes);
    let goes_to_file = || std::fs::metadata("/proc/self/fd/1").is_ok_and(|stdout| stdout.is_file());
    if safe == text || goes_to_file() {
        bytes.into()
    } else {
        safe.into_owned().into_bytes().into()
    }
}

/// The screen followed by annotations, ready to be printed as they are.
pub fn annotate(report: &Report, screen: &[String]) -> Vec<String> {
    let token = format!("judge-{:032x}", fastrand::u128(..));
    let mut lines = vec![format!("::stop-commands::{token}")];
    lines.extend(
        screen
            .iter()
            .map(|line| defuse(line, Escapes::TEXT).into_owned()),
    );
    lines.push(format!("::{token}::"));
    let data = |text: &str| plain(text).replace('%', "%25").replace("##[", r"##\[");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for result in &report.results {
        let file = result
            .file
            .iter()
            .map(|file| format!("file={},", property(&from_checkout(file))))
            .collect::<String>();
        let own = report
            .is_failed_by(result)
            .then(|| result.failure_summary());
        let regressions = report
            .regressions
            .iter()
            .filter(|regression| regression.is_of(result))
            .map(|regression| regression.message.clone());
        lines.extend(own.into_iter().chain(regressions).map(|message| {
            format!(
                "::error {file}title={}::{}",
                property(&result.title()),
                data(&message)
            )
        }));
    }
    lines.extend(
        report
            .warnings
            .iter()
            .map(|warning| format!("::warning title=judge::{}", data(warning))),
    );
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
        if c.is_ascii_punctuation() && !",/".contains(c) {
            format!("&#{};", c as u32)
        } else {
            c.to_string()
        }
    };
    plain(text).chars().map(escape).collect()
}

pub fn write_summary(report: &Report) -> Result<()> {
    let Some(path) =
        std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| report.command != Command::Grade)
    else {
        return Ok(());
    };
    let mut page = format!("### judge: {}\n\n", report.outcome());
    page += "| | Solution | Verdict | Score | Slowest case | Memory |\n|---|---|---|--:|--:|--:|\n";
    for result in report.results.iter().take(MAX_ROWS) {
        let mark = if result.verdict == Verdict::Skip || result.incomplete {
            "➖"
        } else if result.passes()
            && !report
                .regressions
                .iter()
                .any(|regression| regression.is_of(result))
        {
            "✅"
        } else {
            "❌"
        };
        let slowest = Time::from_ms(result.slowest().map_or(0.0, |case| case.cpu_ms));
        let (title, memory) = (literal(&result.title()), Size(result.peak_memory()));
        let score = if result.is_undecided() {
            "?".into()
        } else {
            short(result.score, 2).to_string()
        };
        page += &format!(
            "| {mark} | {title} | {} | {score} | {slowest} | {memory} |\n",
            result.verdict
        );
    }
    let regressions = report.regressions.iter().map(ToString::to_string);
    let failures = report
        .results
        .iter()
        .filter(|result| report.is_failed_by(result))
        .map(|result| format!("{}: {}", result.title(), result.failure_summary()));
    page.extend(
        failures
            .chain(regressions)
            .chain(report.warnings.iter().cloned())
            .take(MAX_ROWS)
            .map(|note| format!("\n- {}", literal(&note))),
    );
    Ok(writeln!(
        fs_err::OpenOptions::new()
            .append(true)
            .create(true)
            .open(path)?,
        "{page}\n"
    )?)
}
