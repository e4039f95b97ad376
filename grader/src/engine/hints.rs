//! Explains a failure from what the run left behind.

use std::fs::File;
use std::io::Seek;

use regex_lite::Regex;

use super::data::CaseData;
use crate::problem::{Procedure, Way};
use crate::program::Program;
use crate::report::SourceLine;
use crate::sandbox::{Measurement, Scratch};
use crate::text;

/// Notices a solution that used the wrong file, or a file where it should not, or none where it should.
pub fn wrong_way(
    procedure: &Procedure,
    program: &Program,
    data: &CaseData,
    scratch: &Scratch,
    stdout: &File,
    output: &File,
) -> Option<String> {
    let (input_name, output_name) = (&procedure.input.file_name, &procedure.output.file_name);
    let place = |way, stream: &str, name: &str| match way {
        Way::Auto => format!("{stream} or {name}"),
        Way::Stdio => format!("{stream} only"),
        Way::File => format!("{name} only"),
    };
    let is_empty = |file: &File| file.metadata().is_ok_and(|file| file.len() == 0);
    let mut hints = Vec::new();

    let mentioned = program.mentioned_inputs();
    let has_read_stdin = (&data.input).stream_position().is_ok_and(|offset| offset > 0);
    let may_have_read_file = procedure.input.way != Way::Stdio && mentioned.contains(input_name);
    if !has_read_stdin
        && !may_have_read_file
        && let Some(name) = mentioned.first()
    {
        hints.push(format!(
            "it seems to read {name}, but the input is on {}",
            place(procedure.input.way, "standard input", input_name)
        ));
    }
    if is_empty(output) {
        let written = scratch.files().into_iter().find(|name| name.as_os_str() != input_name.as_str());
        let is_wrong =
            |name: &std::path::PathBuf| procedure.output.way == Way::Stdio || name.as_os_str() != output_name.as_str();
        let written = written.filter(is_wrong).map(|name| text::visible(name.as_os_str().as_encoded_bytes()));
        if let Some(name) = written.or_else(|| (!is_empty(stdout)).then(|| "standard output".into())) {
            let expected = if procedure.output.way == Way::Auto && !is_empty(stdout) {
                format!("{output_name}, which it also made")
            } else {
                place(procedure.output.way, "standard output", output_name)
            };
            hints.push(format!("it wrote to {name}, but the output is read from {expected}"));
        }
    }
    (!hints.is_empty()).then(|| format!("{} (see --io and --io-name)", hints.join("; ")))
}

/// The line of the program's own source that a sanitizer or a stack trace points at.
pub fn failing_line(program: &Program, run: &Measurement) -> Option<SourceLine> {
    let sources = program.sources.as_ref()?;
    let stderr = run.stderr.text();
    // `a.cpp:12`, Python's `a.py", line 12` and Pascal's `line 12 of a.pas`.
    let pattern = Regex::new(r#"([^\s"(/]+\.\w+)(?::|", line )(\d+)|line (\d+) of (?:\S*/)?(\S+)"#).ok()?;
    let mut lines = pattern.captures_iter(&stderr).filter_map(|found| {
        let (name, number) =
            (found.get(1).or(found.get(4))?.as_str(), found.get(2).or(found.get(3))?.as_str().parse::<usize>().ok()?);
        let (file, bytes) =
            sources.files.iter().find(|(file, bytes)| crate::program::compiled_name(file, bytes).ends_with(name))?;
        let line = bytes.split(|&byte| byte == b'\n').nth(number.checked_sub(1)?)?;
        Some(SourceLine { file: file.display().to_string(), number, text: text::visible_start(line.trim_ascii(), 160) })
    });
    if stderr.contains("most recent call last") { lines.last() } else { lines.next() }
}
