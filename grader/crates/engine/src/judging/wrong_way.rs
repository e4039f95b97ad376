//! Notices a solution that reads or writes in another place than the problem asks for.
//!
//! It may use a file in place of a standard stream, a stream in place of a file, or the wrong file.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use judge_base::os;
use judge_base::text;
use judge_model::problem::{IoMode, TaskRules};
use judge_sandbox::ScratchFolder;

use super::data::CaseData;
use crate::build::Program;

/// Returns a hint, with the flag that would help, if a failed solution seems to have used the wrong
/// place.
///
/// `stdout` is what the solution printed, and `output` is what was judged. They may be the same.
pub fn hint(
    rules: &TaskRules,
    program: &Program,
    data: &CaseData,
    scratch: &dyn ScratchFolder,
    stdout: &File,
    output: &File,
) -> Option<String> {
    let has_no_output = is_empty(output);
    let mut hints = Vec::new();

    let input_name = &rules.input.file_name;
    let mentioned = program.mentioned_inputs();
    let may_have_read_file = rules.input.mode != IoMode::Stdio && mentioned.contains(input_name);
    let read = if may_have_read_file || may_have_read_stdin(rules, program, data) {
        None
    } else {
        mentioned.first().map(String::as_str)
    };
    let input_place = place(
        rules.input.mode,
        "on standard input",
        &format!("in {input_name}"),
    );
    if let Some(name) = read {
        hints.push(format!(
            "it seems to read {name}, but the input is {input_place}"
        ));
    } else if rules.input.mode == IoMode::File && !may_have_read_file && has_no_output {
        hints.push(format!("the input is {input_place}"));
    }

    let mut written = None;
    if has_no_output {
        written = stray_output(rules, program, data, scratch);
        hints.extend(output_hint(rules, written.as_deref(), !is_empty(stdout)));
    }

    if hints.is_empty() {
        return None;
    }
    let help = match io_name(rules, read, written.as_deref()) {
        Some(name) => format!("give --io-name {}", os::quote(&name)),
        None => "see --io and --io-name".into(),
    };
    Some(format!("{} ({help})", hints.join("; ")))
}

/// Says where a solution with an empty output wrote instead, if it wrote anywhere.
fn output_hint(rules: &TaskRules, written: Option<&str>, has_printed: bool) -> Option<String> {
    let used = match written {
        Some(name) => name,
        None if has_printed => "standard output",
        None => return None,
    };
    let output_name = &rules.output.file_name;
    let expected = if rules.output.mode == IoMode::Auto && has_printed {
        format!("{output_name}, which it also made")
    } else {
        place(rules.output.mode, "standard output", output_name)
    };
    Some(format!(
        "it wrote to {used}, but the output is read from {expected}"
    ))
}

/// Returns the value of `--io-name` that matches the files which the solution read and wrote.
fn io_name(rules: &TaskRules, read: Option<&str>, written: Option<&str>) -> Option<String> {
    if rules.input.mode == IoMode::Stdio {
        return None;
    }
    let input_stem = read.and_then(|name| name.strip_suffix(".in"));
    let output_stem = written.and_then(|name| name.strip_suffix(".out"));
    if let Some(stem) = input_stem.or(output_stem)
        && format!("{stem}.in") != rules.input.file_name
        && !stem.contains('/')
    {
        return Some(stem.into());
    }
    let both = format!("{},{}", read?, written?);
    if both.contains('/') { None } else { Some(both) }
}

/// Describes where a mode puts the input or looks for the output.
fn place(mode: IoMode, stream: &str, file: &str) -> String {
    match mode {
        IoMode::Auto => format!("{stream} or {file}"),
        IoMode::Stdio => format!("{stream} only"),
        IoMode::File => format!("{file} only"),
    }
}

fn is_empty(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.len() == 0)
}

fn may_have_read_stdin(rules: &TaskRules, program: &Program, data: &CaseData) -> bool {
    let has_moved = (&data.input)
        .stream_position()
        .is_ok_and(|offset| offset > 0);
    has_moved
        || (rules.input.mode != IoMode::File && (data.input_bytes == 0 || reopens_stdin(program)))
}

/// Returns the name of a file that the solution made and that does not count as its output.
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
    let TaskRules { input, output, .. } = rules;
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

/// Whether the source names `/dev/stdin`. Reading that leaves no trace on the descriptor that the
/// program was given.
fn reopens_stdin(program: &Program) -> bool {
    let mut sources = program
        .sources
        .iter()
        .flat_map(|bundle| bundle.files.values());
    sources.any(|source| memchr::memmem::find(source, b"/dev/stdin").is_some())
}
