//! Reads the tasks whose tests are Python code: HumanEval and MBPP, and their relatives.

use judge_base::error::Result;
use serde_json::Value;

use super::cases::CaseWriter;
use super::fields::Fields;
use super::python::{self, definitions};
use super::{Assembly, id_key};

/// The time limit that the harnesses of both data sets use.
const SECONDS: f64 = 3.0;
/// The time limit of EvalPlus's versions of them, which have a hundred times as many tests.
const PLUS_SECONDS: f64 = 60.0;
/// The reference of this task of MBPP needs more than the usual limit.
const SLOW_MBPP_TASK: (&str, f64) = ("123", 20.0);

fn seconds_for(tests: &str) -> f64 {
    if tests.contains("def assertion(") {
        PLUS_SECONDS
    } else {
        SECONDS
    }
}

/// Returns a task's prompt if it is the start of the program. An instruction or a chat is not.
pub fn code_prompt(fields: &Fields<'_>) -> Result<String> {
    Ok(match fields.get("prompt")? {
        Some(Value::String(prompt)) if python::is_code(&prompt) => prompt,
        _ => String::new(),
    })
}

/// Reads a task whose `test` defines `check(candidate)`.
pub fn read_human_eval(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let (function, mut tests): (String, String) =
        (fields.need("entry_point")?, fields.need("test")?);
    cases.limit_time(seconds_for(&tests));
    if definitions(&tests).contains(&"check") {
        tests += &format!("\ncheck({function})");
    }
    with_prompt(code_prompt(fields)?, function, tests, cases)
}

/// Adds the tests of a function whose start is a prompt.
pub fn with_prompt(
    prompt: String,
    function: String,
    tests: String,
    cases: &mut CaseWriter<'_>,
) -> Result<Assembly> {
    cases.add_asserts("", &[tests], &[&function], &prompt)?;
    Ok(Assembly::function(prompt, Some(function)))
}

/// Reads a task with a list of asserts. Only its reference tells which names are the sample's.
pub fn read_mbpp(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let tests: Vec<String> = match fields.get("test")? {
        Some(all) => vec![all],
        None => fields.need("test_list")?,
    };
    let (slow_task, slow_seconds) = SLOW_MBPP_TASK;
    let seconds = seconds_for(&tests.concat());
    let is_slow = fields
        .get::<Value>("task_id")?
        .is_some_and(|id| id_key(&id) == slow_task);
    cases.limit_time(if is_slow {
        seconds.max(slow_seconds)
    } else {
        seconds
    });

    let imports = fields
        .get::<Vec<String>>("test_imports")?
        .unwrap_or_default()
        .join("\n");
    let set_up = format!("{imports}\n{}", fields.text("test_setup_code")?);
    let reference = fields.text("code")?;
    let mut names = definitions(&reference);
    names.retain(|name| {
        tests
            .iter()
            .chain([&set_up])
            .any(|code| code.contains(name))
    });
    cases.add_asserts(&set_up, &tests, &names, "")?;
    let function = names.last().map(|name| name.to_string());
    let prompt = if imports.is_empty() {
        imports
    } else {
        imports + "\n"
    };
    Ok(Assembly::function(prompt, function))
}

/// Reads a task that has only test code.
pub fn read_plain(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    cases.limit_time(SECONDS);
    cases.add_asserts("", &[fields.need("test")?], &[], "")?;
    Ok(Assembly::function(String::new(), None))
}
