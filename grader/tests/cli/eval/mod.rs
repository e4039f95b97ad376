//! `judge eval`, on small data sets in the published shapes.

mod asserts;
mod data_sets;
mod faults;
mod running;

use serde_json::{Value, json};

use crate::support::{Desk, column};

fn json_lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

fn lines_of(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Judges programs on one task, whose id must be 0. Each comes after the verdict that it must get.
#[track_caller]
fn expect(task: Value, samples: &[(&str, &str)]) -> Vec<Value> {
    let desk = Desk::new();
    desk.write("tasks.jsonl", json_lines([task]));
    desk.write(
        "samples.jsonl",
        json_lines(
            samples
                .iter()
                .map(|(_, text)| json!({"task_id": 0, "completion": text})),
        ),
    );
    let outcome = desk
        .judge("eval tasks.jsonl samples.jsonl --out -")
        .exits(0);
    let lines = lines_of(&outcome.stdout);
    assert_eq!(lines.len(), samples.len());
    for ((verdict, text), line) in samples.iter().zip(&lines) {
        assert_eq!(line["verdict"], *verdict, "{text}\n{line}");
    }
    lines
}

/// Returns the verdicts of the samples in a file of the desk, on the tasks in another.
#[track_caller]
fn verdicts(desk: &Desk, arguments: &str) -> String {
    let outcome = desk.judge(&format!("eval {arguments} --out -")).exits(0);
    column(&lines_of(&outcome.stdout), "verdict").join(" ")
}

fn human_eval(test: &str) -> Value {
    json!({"task_id": 0, "prompt": "def f(n):\n    'Doc.'\n", "entry_point": "f", "test": format!("def check(candidate):\n    {test}\n")})
}

fn live_code_bench(function: Option<&str>, input: &str, output: &str) -> Value {
    json!({
        "question_id": "0",
        "metadata": function.map_or(json!({}), |name| json!({"func_name": name})).to_string(),
        "public_test_cases": json!([{"input": input, "output": output}]).to_string(),
        "private_test_cases": "[]",
    })
}

fn apps(tests: Value) -> Value {
    json!({"problem_id": 0, "input_output": tests.to_string()})
}
