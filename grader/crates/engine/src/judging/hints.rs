//! Explains a failure from what the run left behind.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::text;
use judge_base::units::Size;
use judge_model::problem::{IoMode, TaskRules};
use judge_model::report::SourceLine;
use judge_model::verdict::Verdict;
use judge_sandbox::{RunResult, ScratchFolder};
use regex_lite::Regex;

use super::data::CaseData;
use super::decide::{CheckResult, VerdictLimits};
use crate::build::Program;

/// Notices a solution that used the wrong file, or a file where it should not, or none where it should.
pub fn wrong_way(
    rules: &TaskRules,
    program: &Program,
    data: &CaseData,
    scratch: &dyn ScratchFolder,
    stdout: &File,
    output: &File,
) -> Option<String> {
    let (input_name, output_name) = (&rules.input.file_name, &rules.output.file_name);
    let place = |mode, stream: &str, name: &str| match mode {
        IoMode::Auto => format!("{stream} or {name}"),
        IoMode::Stdio => format!("{stream} only"),
        IoMode::File => format!("{name} only"),
    };
    let is_empty = |file: &File| file.metadata().is_ok_and(|file| file.len() == 0);
    let mut hints = Vec::new();

    let written = is_empty(output)
        .then(|| stray_output(rules, program, data, scratch))
        .flatten();
    let mentioned = program.mentioned_inputs();
    let may_have_read_stdin = (&data.input)
        .stream_position()
        .is_ok_and(|offset| offset > 0)
        || (rules.input.mode != IoMode::File && (data.input_bytes == 0 || reopens_stdin(program)));
    let may_have_read_file = rules.input.mode != IoMode::Stdio && mentioned.contains(input_name);
    let read = mentioned
        .first()
        .filter(|_| !may_have_read_stdin && !may_have_read_file);
    let input_place = place(
        rules.input.mode,
        "on standard input",
        &format!("in {input_name}"),
    );
    if let Some(name) = read {
        hints.push(format!(
            "it seems to read {name}, but the input is {input_place}"
        ));
    } else if rules.input.mode == IoMode::File && !may_have_read_file && is_empty(output) {
        hints.push(format!("the input is {input_place}"));
    }
    let printed = (is_empty(output) && !is_empty(stdout)).then_some("standard output");
    if let Some(name) = written.as_deref().or(printed) {
        let expected = if rules.output.mode == IoMode::Auto && printed.is_some() {
            format!("{output_name}, which it also made")
        } else {
            place(rules.output.mode, "standard output", output_name)
        };
        hints.push(format!(
            "it wrote to {name}, but the output is read from {expected}"
        ));
    }

    let stem = read
        .and_then(|name| name.strip_suffix(".in"))
        .or_else(|| written.as_deref()?.strip_suffix(".out"));
    let other_stem = stem.filter(|stem| format!("{stem}.in") != *input_name && !stem.contains('/'));
    let help = match other_stem {
        Some(stem) if rules.input.mode != IoMode::Stdio => {
            format!("give --io-name {}", shell_words::quote(stem))
        }
        _ => match read
            .zip(written.as_ref())
            .filter(|(read, written)| !read.contains('/') && !written.contains('/'))
        {
            Some((read, written)) if rules.input.mode != IoMode::Stdio => {
                format!(
                    "give --io-name {}",
                    shell_words::quote(&format!("{read},{written}"))
                )
            }
            _ => "see --io and --io-name".into(),
        },
    };
    (!hints.is_empty()).then(|| format!("{} ({help})", hints.join("; ")))
}

/// A file that the solution made and that does not count as its output.
fn stray_output(
    rules: &TaskRules,
    program: &Program,
    data: &CaseData,
    scratch: &dyn ScratchFolder,
) -> Option<String> {
    let attached = data.attachments.iter().map(|attachment| &attachment.name);
    let given: BTreeSet<&PathBuf> = program
        .work_files()
        .map(|(name, _)| name)
        .chain(attached)
        .collect();
    let (input, output) = (&rules.input, &rules.output);
    let is_stray = |name: &PathBuf| {
        !given.contains(name)
            && *name != Path::new(&input.file_name)
            && (output.mode == IoMode::Stdio || *name != Path::new(&output.file_name))
    };
    scratch
        .files()
        .into_iter()
        .find(is_stray)
        .map(|name| text::visible(name.as_os_str().as_encoded_bytes()))
}

/// Reading `/dev/stdin` leaves no trace on the descriptor that the program was given.
fn reopens_stdin(program: &Program) -> bool {
    let mut sources = program
        .sources
        .iter()
        .flat_map(|bundle| bundle.files.values());
    sources.any(|source| memchr::memmem::find(source, b"/dev/stdin").is_some())
}

/// The line of the program's own source that a sanitizer or a stack trace points at.
pub fn failing_line(program: &Program, run: &RunResult) -> Option<SourceLine> {
    // `a.cpp:12`, Python's `a.py", line 12` and Pascal's `line 12 of a.pas`.
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([^"(/\n]+?\.[\w+]+)(?::|", line )(\d+)|line (\d+) of (?:.*/)?(.+)"#)
            .expect("the pattern is valid")
    });
    let sources = program.sources.as_ref()?;
    let names = sources.build_names(program.language.as_ref()?);
    let compiled: Vec<_> = names
        .into_iter()
        .map(|(file, name)| (name, file, &sources.files[file]))
        .collect();
    let stderr = run.stderr.text();
    let mut lines = PLACE.captures_iter(&stderr).filter_map(|found| {
        let (words, number) = (
            found.get(1).or(found.get(4))?.as_str(),
            found
                .get(2)
                .or(found.get(3))?
                .as_str()
                .parse::<usize>()
                .ok()?,
        );
        // A name may hold spaces, so any of the last words may start it.
        let mut names = [words].into_iter().chain(
            words
                .match_indices([' ', '\t'])
                .map(|(at, _)| &words[at + 1..]),
        );
        let (_, file, bytes) =
            names.find_map(|name| compiled.iter().find(|(file, ..)| file.ends_with(name)))?;
        let line = bytes
            .split(|&byte| byte == b'\n')
            .nth(number.checked_sub(1)?)?;
        Some(SourceLine {
            file: file.display().to_string(),
            number,
            text: text::visible_start(line.trim_ascii(), 160),
        })
    });
    if stderr.contains("most recent call last") {
        lines.last()
    } else {
        lines.next()
    }
}

/// Java and Python exit with 0 when a thread other than the main one dies. If it died for lack of memory, that
/// explains a rejected output.
pub fn thread_out_of_memory(run: &RunResult, limits: &VerdictLimits<'_>) -> Option<CheckResult> {
    let stderr = run.stderr.text();
    // Java uses the second wording when it has no memory left even for the first.
    let is_uncaught = stderr.contains("Exception in thread")
        || stderr.contains("from the UncaughtExceptionHandler");
    let sign = limits
        .language?
        .out_of_memory()
        .iter()
        .find(|sign| is_uncaught && stderr.contains(*sign))?;
    let what = if sign.to_lowercase().contains("stack") {
        "stack"
    } else {
        "memory"
    };
    let message = format!(
        "a thread ran out of {what} under the limit of {} ({})",
        Size(limits.resources.memory),
        sign.trim()
    );
    Some(CheckResult::new(Verdict::Mle, message))
}

/// What a run-time said of a crash. It is often far down a trace, beyond the part of standard error that is shown.
pub fn cause(run: &RunResult) -> Option<String> {
    static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
        let causes = [
            r"(Assertion .* failed)",
            r"runtime error: (.+)",
            r"ERROR: AddressSanitizer: ([\w-]+)",
            r"^terminate called after throwing an instance of '(.+)'",
            r"panicked at .*:\n(.+)",
            r"^panic: (.+)",
            r#"^Exception in thread ".*?" (.+)"#,
            r"^([\w.]*(?:Error|Exception)(?:: .*)?)$",
            r"^Runtime error (\d+) at",
        ];
        Regex::new(&format!("(?m){}", causes.join("|"))).expect("the patterns are valid")
    });
    let stderr = run.stderr.text();
    let said = CAUSE
        .captures(&stderr)?
        .iter()
        .skip(1)
        .flatten()
        .next()?
        .as_str();
    let meaning = match said {
        // Free Pascal gives only a number.
        "2" => "file not found",
        "106" => "the input is not a number",
        "200" => "division by zero",
        "201" => "index or value out of range",
        "202" => "stack overflow",
        "207" => "invalid floating-point operation",
        "215" => "arithmetic overflow",
        "216" => "access through a null or stray pointer",
        _ if said.bytes().all(|byte| byte.is_ascii_digit()) => return None,
        _ => said,
    };
    Some(text::visible_start(meaning.as_bytes(), 160))
}
