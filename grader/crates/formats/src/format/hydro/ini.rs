//! Reads Hydro's older config.ini, by turning it into the settings that a config.yaml would have.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;

use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_text;
use crate::shared::yaml::Table;

/// Reads a config.ini. It has a count, and then a line `input|output|seconds|score|KiB` for each
/// subtask of one case.
pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Table> {
    let text = read_text(path)?;
    let folder = path.parent().unwrap_or(path);
    let syntax_error = |line, message| LoadError::at_line(LoadCause::Syntax, path, line, message);
    let Some(count) = text.lines().next().and_then(leading_number) else {
        return Err(syntax_error(1, "expected the number of cases").into());
    };
    let lines: Vec<_> = text
        .lines()
        .zip(1..)
        .skip(1)
        .filter(|(line, _)| !line.trim().is_empty())
        .collect();
    let mismatch = format!(
        "{} announces {} but lists {}",
        text::path(path),
        text::count(count, "case"),
        lines.len()
    );
    if lines.len() < count {
        let error = LoadError::new(LoadCause::InvalidValue, path, mismatch);
        return Err(error.help("correct the count on its first line").into());
    }
    if lines.len() > count {
        warnings.push(format!(
            "{mismatch}; the later lines are ignored, as Hydro ignores them"
        ));
    }
    let mut subtasks = Vec::new();
    for &(line, number) in &lines[..count] {
        let fields: Vec<&str> = line.split('|').map(str::trim).collect();
        let [input, output, seconds, score, ref rest @ ..] = fields[..] else {
            return Err(syntax_error(number, "expected input|output|seconds|score|memory").into());
        };
        let input = locate(folder, input, ["input", "Input"]);
        let output = locate(folder, output, ["output", "Output"]);
        let kibibytes = rest.first().copied().and_then(leading_number);
        subtasks.push(serde_json::json!({
            "cases": [{ "input": input, "output": output }],
            "time": format!("{seconds}s"),
            "score": leading_number(score),
            "memory": kibibytes.map(|kibibytes| kibibytes / 1024),
        }));
    }
    Table::parse(
        path,
        &serde_json::json!({ "subtasks": subtasks }).to_string(),
    )
}

/// The path of a test file from `folder`. The file may lie in one of the `subfolders`.
fn locate(folder: &Path, name: &str, subfolders: [&str; 2]) -> String {
    for subfolder in subfolders {
        let path = format!("{subfolder}/{name}");
        if folder.join(&path).exists() {
            return path;
        }
    }
    name.to_owned()
}

/// The digits with which a field starts. Hydro reads only those, so `12.5` is 12.
fn leading_number(field: &str) -> Option<usize> {
    let digits = field.trim().split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}
