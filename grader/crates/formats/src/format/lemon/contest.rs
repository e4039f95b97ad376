//! Reads the `.cdf` file of a Lemon contest, which LemonLime writes as JSON.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use serde::Deserialize;

use crate::error::LoadError;
use crate::shared::files::{entries, parse_json, read_text};

/// The folder of a contest that has its tests and checkers.
pub const DATA: &str = "data";
/// The first bytes of the binary files of older versions.
const BINARY: &[u8] = b"\x20\x11\x11\x27";
/// What follows the number of a subtask, in an item of `inputFiles` that names a dependency.
const DEPENDENCY: &str = "_lemon_SUbtaskDEPENDENCE_fLAg";

/// A whole contest.
#[derive(Deserialize)]
pub struct Contest {
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub contestants: Vec<Contestant>,
}

/// One task. The fields are named as in the file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub problem_title: String,
    pub source_file_name: String,
    pub input_file_name: String,
    pub output_file_name: String,
    pub standard_input_check: bool,
    pub standard_output_check: bool,
    pub task_type: u32,
    pub comparison_mode: u32,
    pub test_cases: Vec<Subtask>,
    pub real_precision: Option<u8>,
    #[serde(default)]
    pub sub_folder_check: bool,
    #[serde(default)]
    pub special_judge: String,
    #[serde(default)]
    pub answer_file_extension: String,
    #[serde(default)]
    pub interactor: String,
    #[serde(default)]
    pub interactor_name: String,
    #[serde(default)]
    pub grader: String,
}

/// What Lemon calls a test case: some tests, of which the least score counts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subtask {
    pub full_score: u32,
    /// It is in milliseconds.
    pub time_limit: f64,
    /// It is in MiB.
    pub memory_limit: f64,
    input_files: Vec<String>,
    pub output_files: Vec<String>,
}

/// A contestant's stored results. Each list has one item for each task.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Contestant {
    pub contestant_name: String,
    pub check_judged: Vec<bool>,
    pub compile_state: Vec<u32>,
    pub source_file: Vec<String>,
    /// The points by task, subtask and test.
    pub score: Vec<Vec<Vec<i64>>>,
}

/// The contest files in a folder. Other programs use their extension too, so their content counts.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    if !folder.join(DATA).is_dir() {
        return Vec::new();
    }
    let mut files = entries(folder).unwrap_or_default();
    files.retain(|path| {
        path.extension().is_some_and(|end| end == "cdf")
            && (text::starts_with(path, BINARY)
                || read_text(path).is_ok_and(|text| text.contains("\"contestTitle\"")))
    });
    files
}

/// The path that a contest file gives for something below data/, from the contest's folder.
pub fn data_path(name: &str) -> PathBuf {
    Path::new(DATA).join(name.replace('\\', "/"))
}

impl Contest {
    /// Reads a contest file.
    pub fn read(path: &Path) -> Result<Self> {
        if text::starts_with(path, BINARY) {
            let error = LoadError::unsupported(path, "the binary contest files of older Lemons");
            return Err(error.help("open it in LemonLime, and save it").into());
        }
        Ok(parse_json(path, &read_text(path)?)?)
    }
}

impl Task {
    /// The name that contestants give their sources, or else the title.
    pub fn name(&self) -> &str {
        match self.source_file_name.as_str() {
            "" => &self.problem_title,
            name => name,
        }
    }

    /// The deepest folder that holds all inputs, as a path from the contest's folder.
    pub fn folder(&self) -> PathBuf {
        let mut inputs = self.test_cases.iter().flat_map(Subtask::inputs);
        let mut folder = inputs.next().unwrap_or_default();
        folder.pop();
        for input in inputs {
            while !input.starts_with(&folder) && folder.pop() {}
        }
        folder
    }
}

impl Subtask {
    /// The paths of its inputs, from the contest's folder.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let names = self.input_files.iter();
        names
            .filter(|name| !name.ends_with(DEPENDENCY))
            .map(|name| data_path(name))
    }

    /// The numbers of the subtasks that it depends on, as they are spelled. They count from 1.
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        let names = self.input_files.iter();
        names.filter_map(|name| name.strip_suffix(DEPENDENCY))
    }
}
