//! Reads a task of TPS, the Task Preparation System of the IOI. It has two layouts: the one in
//! which a task is written (`source`), and the one that TPS exports for CMS (`export`).

mod communication;
mod export;
mod gen_data;
mod solutions;
mod source;

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::Problem;

use super::ReadRequest;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{self, is_present, read_text};
use crate::shared::yaml::{Table, Value};

const FILE: &str = "problem.json";
/// The file that only the source layout has.
const SUBTASKS_FILE: &str = "subtasks.json";

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[FILE];

/// The keys of problem.json that mean nothing for judging.
const HARMLESS: &str = "code description short_name protocol_version score_precision score_mode \
    feedback_level max_submission_number max_user_test_number min_submission_interval \
    min_user_test_interval cpp_enabled java_enabled pascal_enabled python_enabled tps_web_url \
    problem_label";

/// Whether a folder has a problem.json of TPS. Other tools use that name too.
pub fn detect(folder: &Path) -> bool {
    let path = folder.join(FILE);
    is_present(&path)
        && (is_present(&folder.join(SUBTASKS_FILE))
            || read_text(&path).is_ok_and(|text| text.contains("\"task_type\"")))
}

/// Reads a task in either layout.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let mut json = read_json(&package.file(FILE)?)?;
    let mut problem = super::cms::programs::problem(package, request.name);
    match package.find(SUBTASKS_FILE)? {
        Some(_) => source::read(package, &mut json, &mut problem)?,
        None => export::read(package, &mut json, &mut problem)?,
    }
    json.finish(HARMLESS, &mut problem.warnings);
    Ok(problem)
}

/// The types of task that judge runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Batch,
    Communication,
    OutputOnly,
}

impl Kind {
    fn read(value: &Value) -> Result<Self> {
        let name = value.text()?;
        let feature = match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "batch" => return Ok(Self::Batch),
            "communication" => return Ok(Self::Communication),
            "outputonly" => return Ok(Self::OutputOnly),
            "batchandoutput" => format!("batch tasks with output-only tests ({name})"),
            _ => format!("tasks of the type {name}"),
        };
        Err(value.unsupported(feature).into())
    }
}

/// Reads a file that holds a JSON object.
fn read_json(path: &Path) -> Result<Table> {
    parse_json(path, &read_text(path)?)
}

/// Parses a JSON object. It is written out again for the YAML parser, which does not take every
/// spelling of JSON.
fn parse_json(file: &Path, text: &str) -> Result<Table> {
    let value: serde_json::Value = files::parse_json(file, text)?;
    Table::parse(file, &format!("{value:#}"))
}

/// Takes a key that `file` must have.
fn require(table: &mut Table, key: &str, file: &Path) -> Result<Value> {
    let absent = || LoadError::in_file(LoadCause::InvalidValue, file, format!("`{key}` is absent"));
    Ok(table.take(key).ok_or_else(absent)?)
}

/// The error for a program that the task must have. `name` is its usual path.
fn missing_program(root: &Path, name: &str) -> LoadError {
    LoadError::in_file(
        LoadCause::Missing,
        root,
        format!("there is no program {name}"),
    )
}
