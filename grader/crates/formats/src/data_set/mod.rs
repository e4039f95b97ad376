//! Reads the data sets with which code models are evaluated, and the models' programs.
//!
//! A *task* is one problem of a data set, and a *sample* is one program for it. Each is a *record*
//! of JSON. A data set is a row of [`DATA_SETS`], which knows its records by their fields.
//!
//! | Module | Its job |
//! |---|---|
//! | `records`, `scanner`, `fields` | They cut a file into records, and read a record's fields. |
//! | `asserts`, `eval_plus`, `apps`, `code_contests`, `live_code_bench`, `appended` | Each reads the tasks of some data sets. |
//! | `cases` | It writes a task's tests as the cases of a problem. |
//! | `samples`, `fences`, `assembly` | They read samples, and make a program of each. |
//! | `python` | It tells a few things of a Python source from its lines. |

mod appended;
mod apps;
mod assembly;
mod asserts;
mod cases;
mod code_contests;
mod eval_plus;
mod fences;
mod fields;
mod live_code_bench;
mod python;
pub mod records;
pub mod samples;
mod scanner;

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_model::problem::{Problem, Settings};
use serde_json::Value;

use cases::CaseWriter;
use fields::Fields;

pub use assembly::{Assembly, language_named};
pub use eval_plus::BASE_CASE;
pub use fields::repaired;

/// One shape of record.
struct DataSet {
    name: &'static str,
    /// The fields that mark such a record. It must have them all.
    marks: &'static [&'static str],
    /// The field with a task's id. Without it, the id is the number of the record, from 0.
    id_field: &'static str,
    /// Writes a task's tests, and says how a sample becomes a program.
    read: fn(&Fields<'_>, &mut CaseWriter<'_>) -> Result<Assembly>,
}

/// Every data set, in the order of detection.
#[rustfmt::skip]
const DATA_SETS: [DataSet; 13] = [
    DataSet { name: "LiveCodeBench", marks: &["public_test_cases"], id_field: "question_id", read: live_code_bench::read },
    DataSet { name: "CodeContests", marks: &["public_tests"], id_field: "name", read: code_contests::read },
    DataSet { name: "APPS", marks: &["input_output", "problem_id"], id_field: "problem_id", read: apps::read },
    DataSet { name: "APPS", marks: &["input_output", "id"], id_field: "id", read: apps::read },
    DataSet { name: "TACO", marks: &["input_output"], id_field: "task_id", read: apps::read_taco },
    DataSet { name: "EvalPlus", marks: &["base_input"], id_field: "task_id", read: eval_plus::read },
    DataSet { name: "MBPP", marks: &["test_list"], id_field: "task_id", read: asserts::read_mbpp },
    DataSet { name: "MultiPL-E", marks: &["language", "prompt", "tests"], id_field: "name", read: appended::read },
    DataSet { name: "MultiPL-E", marks: &["language", "prompt", "test", "name"], id_field: "name", read: appended::read },
    DataSet { name: "HumanEval", marks: &["entry_point", "test"], id_field: "task_id", read: asserts::read_human_eval },
    DataSet { name: "verl", marks: &["inputs", "outputs"], id_field: "task_id", read: apps::read_verl },
    DataSet { name: "plain cases", marks: &["cases"], id_field: "task_id", read: cases::read_plain },
    DataSet { name: "plain asserts", marks: &["test"], id_field: "task_id", read: asserts::read_plain },
];

/// What is known of a task without reading its tests.
pub struct Heading {
    /// The name of its data set.
    pub data_set: &'static str,
    /// Its id, which is a text or a number.
    pub id: Value,
    /// How hard its data set says that it is.
    pub difficulty: Option<String>,
}

/// A task that is ready to be judged.
pub struct Task {
    /// Its tests and limits. It may have no cases.
    pub problem: Problem,
    /// How a sample becomes a program.
    pub assembly: Assembly,
}

/// How a task's tests become cases.
#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    /// The empty folder into which they are written.
    pub folder: &'a Path,
    /// The user's own settings. A time limit is that of one test.
    pub settings: &'a Settings,
    /// Whether each test of a function is a case. Otherwise one process makes all the calls.
    pub splits_tests: bool,
}

fn data_set_of(fields: &Fields<'_>) -> Result<&'static DataSet> {
    let matches = |data_set: &&DataSet| data_set.marks.iter().all(|mark| fields.has(mark));
    DATA_SETS.iter().find(matches).ok_or_else(|| {
        Error::input(format!("this is no task of a known data set; it has {}", fields.names()))
            .help("a task must have its tests, and PROBLEMS comes before SAMPLES; docs/eval.md lists the shapes")
    })
}

/// Reads the heading of the task in a record, which has this number in its file.
pub fn heading(json: &[u8], number: usize) -> Result<Heading> {
    let fields = Fields::parse(json)?;
    let data_set = data_set_of(&fields)?;
    let difficulty = match fields.get("difficulty")? {
        Some(Value::String(name)) => Some(name),
        Some(Value::Number(number)) => number.as_u64().map(code_contests::difficulty),
        _ => None,
    };
    Ok(Heading {
        data_set: data_set.name,
        id: fields.get(data_set.id_field)?.unwrap_or(number.into()),
        difficulty,
    })
}

/// Reads the task in a record, and writes its tests.
pub fn task(json: &[u8], options: ReadOptions<'_>) -> Result<Task> {
    let fields = Fields::parse(json)?;
    let mut cases = CaseWriter::new(options);
    let assembly = (data_set_of(&fields)?.read)(&fields, &mut cases)?;
    Ok(Task {
        problem: cases.finish(&assembly)?,
        assembly,
    })
}

/// Returns the form in which two ids of one task are equal. Harnesses write the same number as `7`,
/// `"7"`, `"0007"` and `"Mbpp/7"`.
pub fn id_key(id: &Value) -> String {
    let text = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
    let bare = ["Mbpp/", "MBPP/"]
        .iter()
        .find_map(|start| text.strip_prefix(start));
    let number = bare.unwrap_or(&text).parse::<u64>();
    number.map_or(text, |number| number.to_string())
}
