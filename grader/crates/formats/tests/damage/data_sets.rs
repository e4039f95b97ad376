//! The tasks and the samples of `judge eval`.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use judge_base::error::Result;
use judge_formats::data_set::samples::{self, Sample};
use judge_formats::data_set::{self, ReadOptions, Task, records};
use serde_json::json;

use crate::{Desk, survives};

/// One task of each shape, on a line of its own.
const TASKS: &str = include_str!("tasks.jsonl");

const REPLY: &str = "<think>é?</think>\nHere:\n1. ```python\n   from __future__ import annotations\n   def f(n):\n       \
    return 2 * n\n   ```\n~~~c++ title\nint main() {}\n~~~\n```java\npublic class A { }\n```\n[PYTHON]\nf(1)\n[/PYTHON]";

fn task(desk: &Desk, json: &[u8]) -> Result<Task> {
    let folder = tempfile::tempdir_in(&desk.root).unwrap();
    data_set::id_key(&data_set::heading(json, 0)?.id);
    let options = ReadOptions {
        folder: folder.path(),
        settings: &desk.flags,
        splits_tests: json.len().is_multiple_of(2),
    };
    data_set::task(json, options)
}

fn assemble(desk: &Desk, task: &Task, text: &[u8]) -> Result<()> {
    let sample = Sample {
        text: String::from_utf8_lossy(text).into(),
        is_whole: false,
        language: None,
    };
    let languages = &desk.workspace.languages;
    task.assembly.source(&sample, languages, None).map(drop)
}

#[test]
fn tasks() {
    let desk = Desk::new();
    for line in TASKS.lines() {
        let refusals = survives(line, 100, |copy| {
            records::read(&desk.write("tasks.jsonl", copy), &mut |record| {
                assemble(&desk, &task(&desk, &record.json)?, b"    return 1\n")
            })
        });
        assert!(refusals >= 10);
    }
}

#[test]
fn replies() {
    let desk = Desk::new();
    for line in TASKS.lines() {
        let task = task(&desk, line.as_bytes()).unwrap();
        survives(REPLY, 100, |reply| assemble(&desk, &task, reply));
    }
}

#[test]
fn pickled_tests() {
    let desk = Desk::new();
    let tests = br#"[{"input": "1", "output": "2"}]"#;
    let pickle = [
        b"\x80\x04\x95\x23\0\0\0\0\0\0\0\x8c\x1f",
        &tests[..],
        b"\x94.",
    ]
    .concat();
    let refusals = survives(pickle, 200, |pickle| {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(pickle).unwrap();
        let text = base64::prelude::BASE64_STANDARD.encode(packed.finish().unwrap());
        let record =
            json!({"question_id": "0", "public_test_cases": "[]", "private_test_cases": text});
        task(&desk, record.to_string().as_bytes()).map(drop)
    });
    assert!(refusals >= 10);
}

#[test]
fn files_of_samples() {
    let desk = Desk::new();
    let lines = r#"{"task_id": "Mbpp/7", "completion": "a\u00e9\ud800", "language": 3, "score": NaN}
{"name": "x", "solutions": {"language": [1, 2], "solution": ["a", "b"]}}
{"problem_id": 4, "solutions": "[\"a\"]"}"#;
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::fast());
    gzipped.write_all(lines.as_bytes()).unwrap();
    for sound in [
        lines.as_bytes(),
        &gzipped.finish().unwrap(),
        br#"[{"question_id": "0", "code_list": ["a", null]}, {"id": 1, "output": "]"}]"#,
        br#"{"0": ["a", "b"], "HumanEval/1": "c"}"#,
        b"{\n \"name\": \"a\",\n \"completions\": [\"}\"]\n}\n",
    ] {
        let refusals = survives(sound, 200, |copy| {
            let file = desk.write("samples.json", copy);
            records::read(&file, &mut |record| samples::read(&record).map(drop))
        });
        assert!(refusals >= 10);
    }
}
