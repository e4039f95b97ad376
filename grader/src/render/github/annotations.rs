//! Turns failures and warnings into workflow commands, which GitHub shows beside the files.

use judge_base::os::Canonical;
use judge_base::text::plain;
use judge_model::report::{Report, SolutionResult};

use super::{Escapes, defuse};

/// Returns the lines of `screen`, followed by an annotation for each failure, regression and
/// warning. The lines are safe already, and must be printed as they are.
pub fn annotate(report: &Report, screen: &[String]) -> Vec<String> {
    // The runner obeys no command until it sees this token again, and a solution cannot guess it.
    let token = format!("judge-{:032x}", fastrand::u128(..));
    let mut lines = vec![format!("::stop-commands::{token}")];
    for line in screen {
        lines.push(defuse(line, Escapes::TEXT).into_owned());
    }
    lines.push(format!("::{token}::"));
    for result in &report.results {
        if report.is_failed_by(result) {
            lines.push(error(result, &result.failure_summary()));
        }
        for regression in report.regressions_of(result) {
            lines.push(error(result, &regression.message));
        }
    }
    for warning in &report.warnings {
        lines.push(format!(
            "::warning title=judge::{}",
            escape_message(warning)
        ));
    }
    lines
}

/// Returns the command that shows an error on a solution's file.
fn error(result: &SolutionResult, message: &str) -> String {
    let file = match &result.file {
        Some(file) => {
            let path = path_in_checkout(file).unwrap_or_else(|| file.clone());
            format!("file={},", escape_property(&path))
        }
        None => String::new(),
    };
    let title = escape_property(&result.title());
    format!("::error {file}title={title}::{}", escape_message(message))
}

/// Returns a file's path from the root of the checkout, which is how GitHub names files. Returns
/// `None` if the file is not in the checkout.
fn path_in_checkout(file: &str) -> Option<String> {
    let checkout = std::env::var_os("GITHUB_WORKSPACE")?;
    let file = file.canonical().ok()?;
    Some(file.strip_prefix(checkout).ok()?.display().to_string())
}

fn escape_message(text: &str) -> String {
    plain(text).replace('%', "%25").replace("##[", r"##\[")
}

/// Escapes the value of a property such as `title`, which a comma or a colon would end.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
