//! Explains a crash from what the program left on standard error.

use std::sync::LazyLock;

use judge_base::patterns::{any_of, pattern};
use judge_base::text;
use judge_base::units::Size;
use judge_model::report::SourceLine;
use judge_model::verdict::Verdict;
use judge_sandbox::RunResult;
use regex_lite::{Captures, Regex};

use super::decide::{self, CheckResult, VerdictLimits};
use crate::build::Program;

/// The length at which a quoted line of source, or a cause, is cut.
const MAX_QUOTE_LENGTH: usize = 160;

/// Returns the line of the program's own source that a sanitizer or a stack trace points at, if the
/// run has failed.
pub fn failing_line(program: &Program, run: &RunResult) -> Option<SourceLine> {
    // This matches `a.cpp:12`, Python's `a.py", line 12`, Perl's `a.pl line 12`, PHP's
    // `a.php on line 12`, Bash's `a.sh: line 12` and Pascal's `line 12 of a.pas`.
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"([^"(/\n]+?\.[\w+]+)(?::|(?:",|:| on)? line )(\d+)|line (\d+) of (?:.*/)?(.+)"#)
    });
    let sources = program.sources.as_ref().filter(|_| !run.succeeded())?;
    // A trace gives the name under which a file was built, which may differ from the user's.
    let build_names: Vec<_> = sources
        .build_names(program.language.as_ref()?)
        .into_iter()
        .collect();
    let source_line = |found: Captures<'_>| {
        let words = found.get(1).or(found.get(4))?.as_str();
        let number: usize = found.get(2).or(found.get(3))?.as_str().parse().ok()?;
        let (file, _) = possible_names(words)
            .find_map(|name| build_names.iter().find(|(_, built)| built.ends_with(name)))?;
        let mut lines = sources.files[*file].split(|&byte| byte == b'\n');
        let line = lines.nth(number.checked_sub(1)?)?;
        Some(SourceLine {
            file: file.display().to_string(),
            number,
            text: text::visible_start(line.trim_ascii(), MAX_QUOTE_LENGTH),
        })
    };
    let stderr = run.stderr.text();
    let mut lines = PLACE.captures_iter(&stderr).filter_map(source_line);
    // Python lists the innermost call last, and the others list it first.
    if stderr.contains("most recent call last") {
        lines.last()
    } else {
        lines.next()
    }
}

/// Returns the file names that a text may end with, longest first. A name may hold spaces, so any
/// word may start it.
fn possible_names(words: &str) -> impl Iterator<Item = &str> {
    let spaces = words.match_indices([' ', '\t']);
    std::iter::once(words).chain(spaces.map(|(at, _)| &words[at + 1..]))
}

/// Returns MLE if a thread has died for lack of memory, which explains a rejected output.
///
/// Java and Python exit with 0 when a thread other than the main one dies.
pub fn thread_out_of_memory(run: &RunResult, limits: &VerdictLimits<'_>) -> Option<CheckResult> {
    let stderr = run.stderr.text();
    // Java uses the second wording when it has no memory left even for the first.
    let is_uncaught = stderr.contains("Exception in thread")
        || stderr.contains("from the UncaughtExceptionHandler");
    if !is_uncaught {
        return None;
    }
    let signs = limits.language?.out_of_memory();
    let sign = signs.iter().find(|sign| stderr.contains(*sign))?;
    let what = decide::exhausted_resource(sign);
    let message = format!(
        "a thread ran out of {what} under the limit of {} ({})",
        Size(limits.resources.memory),
        sign.trim()
    );
    Some(CheckResult::new(Verdict::Mle, message))
}

/// Returns the cause of a crash in the words of the language's runtime.
///
/// The cause is often far down a trace, beyond the part of standard error that a report shows.
pub fn cause(run: &RunResult) -> Option<String> {
    static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
        any_of(&[
            r"(Assertion .* failed)",
            r"runtime error: (.+)",
            r"ERROR: AddressSanitizer: ([\w-]+)",
            r"^terminate called after throwing an instance of '(.+)'",
            r"panicked at .*:\n(.+)",
            r"^panic: (.+)",
            r#"^Exception in thread ".*?" (.+)"#,
            r"^([\w.]*(?:Error|Exception)(?:: .*)?)$",
            r"^Runtime error (\d+) at",
            // These are the words of Mono, GHC, OCaml, Ruby, PHP, Lua, Perl and Bash.
            r"^Unhandled Exception:\n(.+)",
            r"^solution\.bin: (.+)",
            r"^Fatal error: exception (.+)",
            r"\.rb:\d+:in [`'].*?': (.+ \([A-Z][\w:]*\))$",
            r"^Fatal error: (?:Uncaught )?(.+) in \S*/",
            r"^\S*lua[\d.]*: (?:.*?\.lua:\d+: )?(.+)",
            r"^(.+) at \S*/.+\.p[lm] line \d+.*\.\n?\z",
            r"\.(?:ba)?sh: line \d+: (.+)\n?\z",
        ])
    });
    let stderr = run.stderr.text();
    let found = CAUSE.captures(&stderr)?;
    // Each pattern has one group, and only the group of the one that matched is set.
    let said = found.iter().skip(1).flatten().next()?.as_str();
    let is_number = said.bytes().all(|byte| byte.is_ascii_digit());
    let meaning = match said {
        _ if !is_number => said,
        // Only Free Pascal's numbers have a meaning. Any other is the program's own.
        _ if !found[0].starts_with("Runtime error ") => return None,
        "2" => "file not found",
        "106" => "the input is not a number",
        "200" => "division by zero",
        "201" => "index or value out of range",
        "202" => "stack overflow",
        "207" => "invalid floating-point operation",
        "215" => "arithmetic overflow",
        "216" => "access through a null or stray pointer",
        _ => return None,
    };
    Some(text::visible_start(meaning.as_bytes(), MAX_QUOTE_LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_explained_only_if_it_is_free_pascals() {
        for (stderr, expected) in [
            (
                "Runtime error 200 at $0000000000401090\n",
                Some("division by zero"),
            ),
            ("Runtime error 999 at $0000000000401090\n", None),
            ("thread 'main' panicked at a.rs:1:1:\n200\n", None),
            ("panic: 2\n", None),
            ("panic: no path\n", Some("no path")),
        ] {
            let mut run = RunResult::default();
            run.stderr.start = stderr.into();
            assert_eq!(cause(&run).as_deref(), expected, "{stderr}");
        }
    }
}
