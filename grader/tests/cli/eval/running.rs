//! The scores, the reports, bad data, and runs that are split or resumed.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{json_lines, lines_of, verdicts};
use crate::programs::{Background, eventually};
use crate::support::Desk;

const EVAL: &str = "eval tasks.jsonl samples.jsonl";

/// Returns a sample in C that prints a number.
fn printing(task: &str, number: usize) -> Value {
    json!({"task_id": task, "language": "c", "solution": format!("#include <stdio.h>\nint main() {{ puts(\"{number}\"); }}")})
}

/// The tasks `a`, `b` and `c` want 1. Of the four samples each, 1, 4 and 0 print that.
fn desk() -> Desk {
    let desk = Desk::new();
    let task = |(id, difficulty)| json!({"task_id": id, "difficulty": difficulty, "cases": [{"input": "", "output": "1"}]});
    desk.write(
        "tasks.jsonl",
        json_lines([("a", "hard"), ("b", "easy"), ("c", "hard")].map(task)),
    );
    let round = |round: usize| {
        [
            printing("c", 0),
            printing("a", round.min(1) ^ 1),
            printing("b", 1),
        ]
    };
    desk.write("samples.jsonl", json_lines((0..4).flat_map(round)));
    desk
}

fn append(desk: &Desk, file: &str, line: impl std::fmt::Display) {
    desk.write(file, format!("{}{line}\n", desk.read(file)));
}

#[test]
fn scores_are_unbiased_and_split_by_difficulty() {
    let desk = desk();
    let outcome = desk
        .json(&format!("{EVAL} -k 2,1,5 --out out.jsonl --html page.html"))
        .exits(0);
    let report = outcome
        .says("pass@5 is left out, because the task a has only 4 samples")
        .says("AC 5  WA 7")
        .report();
    assert_eq!(report["pass_at_k"], json!({"1": 1.25 / 3.0, "2": 0.5}));
    let splits = report["evaluation"]["splits"].as_array().unwrap();
    let firsts = Vec::from_iter(
        splits
            .iter()
            .map(|split| json!([split["name"], split["scores"][0]["value"]])),
    );
    assert_eq!(
        json!(firsts),
        json!([["all", 1.25 / 3.0], ["easy", 1.0], ["hard", 0.125]])
    );
    let lines = lines_of(&desk.read("out.jsonl"));
    let marks = lines.iter().map(|line| {
        format!(
            "{}{}",
            line["task_id"].as_str().unwrap(),
            u8::from(line["passed"] == true)
        )
    });
    assert_eq!(
        Vec::from_iter(marks).join(" "),
        "c0 a1 b1 c0 a0 b1 c0 a0 b1 c0 a0 b1"
    );
    assert!(desk.read("page.html").contains("41.7%"));
    desk.judge(&format!("{EVAL} -v"))
        .says(r#"WA a #4: line 1, column 1: expected "1", got "0""#);
}

#[test]
fn a_report_says_what_was_judged() {
    let desk = desk();
    append(
        &desk,
        "tasks.jsonl",
        json!({"task_id": "v", "inputs": [""], "outputs": ["1"]}),
    );
    for model in ["small", "large"] {
        let mut sample = printing("v", 1);
        sample["model"] = model.into();
        append(&desk, "samples.jsonl", sample);
    }
    let outcome = desk.json(&format!("{EVAL} --html page.html")).exits(0);
    let evaluation = &outcome.says("several models (large, small)").report()["evaluation"];
    assert_eq!(evaluation["data_set"], "plain cases + verl");
    assert_eq!(evaluation["samples_file"], "samples.jsonl");
    assert_eq!(
        evaluation["tasks"][0]["verdicts"],
        json!({"AC": 1, "WA": 3})
    );
    let page = desk.read("page.html");
    assert!(page.contains("<h1><bdi>samples.jsonl</bdi> on plain cases + verl"));
    assert!(page.contains("&nbsp;3 </td>"));
}

#[test]
#[ignore = "needs python3"]
fn a_missing_module_is_looked_for_again() {
    let desk = desk();
    append(
        &desk,
        "tasks.jsonl",
        json!({"task_id": "f", "test": "assert f()"}),
    );
    let sample = |task, code| json!({"task_id": task, "solution": code});
    let samples = [
        sample("a", "import missing"),
        sample("f", "import missing"),
        sample("a", "1 / 0"),
    ];
    desk.write("samples.jsonl", json_lines(samples));
    let run = || desk.json(EVAL).exits(0).report()["evaluation"]["run"].clone();
    assert_eq!([run(), run()], [3, 2]);
}

#[test]
fn a_program_is_run_once_until_its_task_or_its_rules_change() {
    let desk = desk();
    let run = |flags: &str| {
        desk.json(&format!("{EVAL} {flags}")).exits(0).report()["evaluation"]["run"].clone()
    };
    assert_eq!(
        [run(""), run(""), run("--no-cache"), run("-t 1s")],
        [4, 0, 4, 4]
    );
    desk.write(
        "tasks.jsonl",
        desk.read("tasks.jsonl").replacen("\"1\"", "\"0\"", 1),
    );
    assert_eq!(run(""), 2);
    assert!(verdicts(&desk, "tasks.jsonl samples.jsonl").starts_with("WA WA AC WA AC"));
}

#[test]
fn a_killed_run_resumes() {
    let desk = desk();
    let slow = json!({"task_id": "c", "language": "c", "solution": "#include <unistd.h>\nint main() { sleep(3); }"});
    append(&desk, "samples.jsonl", slow);
    let judge = Background(
        desk.command(&format!("{EVAL} -j 1 --out out.jsonl"))
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let has_outcome = |entry: walkdir::DirEntry| {
        entry.file_name() == "log" && entry.metadata().is_ok_and(|log| log.len() > 0)
    };
    eventually("an outcome is kept", || {
        walkdir::WalkDir::new(desk.cache())
            .into_iter()
            .flatten()
            .any(has_outcome)
    });
    drop(judge);
    let report = desk
        .json(&format!("{EVAL} --out out.jsonl"))
        .exits(0)
        .report();
    assert!(report["evaluation"]["run"].as_u64().unwrap() < 5);
    assert_eq!(lines_of(&desk.read("out.jsonl")).len(), 13);
}

#[test]
fn a_sample_stops_at_its_first_failure_unless_asked_not_to() {
    let desk = Desk::new();
    let cases = ["1", "2", "1"].map(|output| json!({"input": "", "output": output}));
    desk.write(
        "tasks.jsonl",
        json_lines([json!({"task_id": "a", "cases": cases})]),
    );
    desk.write("samples.jsonl", json_lines([printing("a", 1)]));
    for (flag, passed) in [("", 1), ("--no-fail-fast", 2)] {
        let line = desk
            .judge(&format!("{EVAL} --out - {flag}"))
            .exits(0)
            .report();
        assert_eq!(
            json!([line["case"], line["cases"], line["passed_cases"]]),
            json!(["2", 3, passed])
        );
    }
}

#[test]
fn what_was_not_judged_is_never_a_failure() {
    let desk = desk();
    desk.write(
        "judge.toml",
        "[languages.ruby]\nrun = \"no-such-ruby {main}\"\n",
    );
    append(
        &desk,
        "tasks.jsonl",
        json!({"task_id": "empty", "cases": []}),
    );
    append(
        &desk,
        "tasks.jsonl",
        json!({"task_id": "unsampled", "cases": []}),
    );
    append(&desk, "samples.jsonl", printing("empty", 1));
    append(
        &desk,
        "samples.jsonl",
        json!({"task_id": "b", "language": "ruby", "solution": "p 1"}),
    );
    let outcome = desk
        .json(EVAL)
        .exits(3)
        .says("no-such-ruby")
        .says("no sample for 1 of 5 tasks");
    let outcome = outcome
        .says("1 sample that judge could not decide")
        .says("1 sample of tasks that have no tests");
    assert_eq!(outcome.report()["pass_at_k"], json!({"1": 1.25 / 3.0}));
}

#[test]
fn bad_data_is_named_by_file_and_line() {
    for (file, line, message) in [
        (
            "samples.jsonl",
            r#"{"task_id": "a", "solution": "#.into(),
            "samples.jsonl:13: ",
        ),
        (
            "samples.jsonl",
            r#"{"task_id": "a", "solution": "pri"#.into(),
            "samples.jsonl:13: this is no object of JSON: it is cut off",
        ),
        (
            "samples.jsonl",
            printing("z", 1).to_string(),
            "samples.jsonl:13: tasks.jsonl has no task `z`",
        ),
        (
            "samples.jsonl",
            json!({"task_id": "a"}).to_string(),
            "samples.jsonl:13: this sample has no program",
        ),
        (
            "tasks.jsonl",
            json!({"task_id": "a", "cases": []}).to_string(),
            "tasks.jsonl:4: this is the second task",
        ),
        (
            "tasks.jsonl",
            json!({"x": 1}).to_string(),
            "tasks.jsonl:4: this is no task",
        ),
    ] {
        let desk = desk();
        append(&desk, file, line);
        desk.judge(&format!("{EVAL} --out out.jsonl"))
            .exits(2)
            .says(message);
        assert!(!desk.path("out.jsonl").exists());
    }
    desk()
        .judge(&format!("{EVAL} --out ./samples.jsonl"))
        .exits(2)
        .says("would overwrite samples.jsonl");
}

#[test]
fn shards_join_into_the_whole_run() {
    let desk = desk();
    for shard in 1..=4 {
        desk.judge(&format!(
            "{EVAL} --no-cache --shard {shard}/4 --json {shard}.json --out {shard}.jsonl"
        ))
        .exits(0);
    }
    let whole = desk
        .json(&format!("{EVAL} --no-cache --out all.jsonl"))
        .report();
    assert_eq!(
        desk.json("report 3.json 1.json 4.json 2.json")
            .exits(0)
            .report(),
        whole
    );
    let indices = Vec::from_iter(
        lines_of(&desk.read("1.jsonl"))
            .iter()
            .map(|line| line["index"].clone()),
    );
    assert_eq!(indices, [1, 4, 7, 10]);
    desk.judge("report 1.json 2.json 4.json")
        .exits(2)
        .says("3/4 is missing");
    desk.judge("report 1.json 1.json")
        .exits(2)
        .says("the same shard");
    append(&desk, "samples.jsonl", printing("a", 1));
    desk.judge(&format!("{EVAL} --shard 4/4 --json 4.json"))
        .exits(0);
    desk.judge("report 1.json 2.json 3.json 4.json")
        .exits(2)
        .says("not parts of one run");
}

#[test]
fn problems_may_be_a_workspace_or_a_folder_of_problems() {
    let desk = Desk::new();
    desk.write("space/judge.toml", "");
    for (name, answer) in [("a", "1\n"), ("b", "2\n")] {
        desk.case(&format!("space/testdata/{name}/1"), "0\n", answer);
        desk.write(&format!("contest/{name}/problem.yaml"), "name: Title\n");
        desk.write(&format!("contest/{name}/data/secret/1.in"), "0\n");
        desk.write(&format!("contest/{name}/data/secret/1.ans"), answer);
    }
    desk.write(
        "samples.jsonl",
        json_lines([printing("b", 1), printing("a", 1)]),
    );
    for problems in ["space", "space/testdata", "contest"] {
        assert_eq!(
            verdicts(&desk, &format!("{problems} samples.jsonl -t 1s")),
            "WA AC",
            "{problems}"
        );
    }
}
