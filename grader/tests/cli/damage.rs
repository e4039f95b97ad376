//! Seeded damage to everything that judge parses itself ends in a verdict or a clear error, never a panic.

use judge_base::text::testing::for_each_damaged;
use serde_json::json;

use crate::stored::{RELEASED_REPORTS, fixture};
use crate::support::{Desk, SUM};

/// Exit code 3 is only for a verdict that is undecided, and never for input that cannot be read.
fn survives(desk: &Desk, file: &str, original: &str, command: &str, cases: u64) {
    desk.write(file, original);
    let sound = desk.judge(command);
    assert_ne!(sound.code, Some(2), "{sound:#?}");
    for_each_damaged(original, cases, |content| {
        desk.write(file, content);
        let outcome = desk.judge(command);
        let is_explained = match outcome.code {
            Some(0 | 1) => true,
            Some(2) => outcome.stderr.contains("error: "),
            Some(3) => ["JE", "incomplete"]
                .iter()
                .any(|it| outcome.stdout.contains(it)),
            _ => false,
        };
        assert!(
            is_explained && !outcome.stderr.contains("panicked"),
            "{outcome:#?}"
        );
    });
    desk.write(file, original);
}

#[test]
fn settings() {
    let desk = Desk::scaffolded();
    let file = "problems/add/problem.toml";
    let settings: String = desk
        .read(file)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| [line, "\n"])
        .collect();
    survives(
        &desk,
        file,
        &format!("tolerance = 1e-6\nio_name = \"x\"\n{settings}"),
        "list add",
        150,
    );
    let settings = "cache_limit = \"1G\"\n[limits]\ntime = 2\noutput = \"9K\"\n[compiler]\nmemory = \"1G\"\n\
                    [languages.lua]\nextensions = [\"lua\"]\nrun = \"lua {main}\"\nimports = ['a(b)']\ntime_multiplier = 2\n";
    survives(&desk, "judge.toml", settings, "run add --case sample", 100);
}

#[test]
fn reports() {
    let desk = Desk::scaffolded();
    desk.judge("check --shard 1/1 --json shard.json").exits(0);
    desk.judge("compare add sum sum overflow --for 0.1s --json compare.json")
        .exits(1);
    for file in ["shard.json", "compare.json"] {
        let command = format!("report {file} --html out.html --junit out.xml --csv out.csv");
        survives(&desk, file, &desk.read(file), &command, 200);
    }
}

#[test]
fn stored_reports_and_baselines() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    for name in RELEASED_REPORTS {
        let report = std::fs::read_to_string(fixture(name)).unwrap();
        let command = "report r.json --html out.html --junit out.xml --csv out.csv";
        survives(&desk, "r.json", &report, command, 15);
    }
    let baseline = desk.json("check").exits(0).stdout;
    survives(&desk, "r.json", &baseline, "check --baseline r.json", 40);
}

#[test]
fn reports_that_have_no_results() {
    let desk = Desk::scaffolded();
    for person in ["ann", "bob", "cy"] {
        let sums = "for (int i = 0; i < argc; i++) if (argv[i][0] % 3) putchar(i * 7); else break;";
        desk.c(&format!("class/{person}/add.c"), &format!("{SUM} {sums}"));
    }
    desk.write(
        "tasks.jsonl",
        r#"{"task_id": 0, "cases": [{"input": "", "output": "1"}]}"#,
    );
    desk.write(
        "samples.jsonl",
        r#"{"task_id": 0, "language": "shell", "solution": ["echo 1", ":"]}"#,
    );
    for line in [
        "similar class",
        "eval tasks.jsonl samples.jsonl --shard 1/1",
        "audit add --for 2s",
    ] {
        let report = desk.json(line).report().to_string();
        survives(
            &desk,
            "r.json",
            &report,
            "report r.json --html out.html",
            80,
        );
    }
}

#[test]
fn impossible_counts_in_a_report_are_refused() {
    let task = json!({"task_id": 0, "samples": 2, "judged": 2, "passed": 1, "base_passed": 2});
    let evaluation = json!({"evaluation": {
        "data_set": "d", "verdicts": {"AC": 1, "WA": 1}, "run": 2, "tasks_without_samples": 0, "k": [1], "splits": [],
        "shard": {"index": 1, "count": 1, "content": ""}, "tasks": [task],
    }});
    let mutants = json!({"solution": "a", "total": 2, "killed": 1, "broken": 1});
    let audit =
        json!({"audit": {"problem": "p", "mutants": mutants, "survivors": [], "findings": []}});
    let similar = json!({
        "pairs": [{"problem": "p", "first": "a", "second": "b", "similarity": 1, "cluster": 0}],
        "evidence": {"compared": {}, "clusters": [{"problem": "p", "people": []}], "submissions": [], "left_out": []},
    });
    let desk = Desk::new();
    for (command, mut report, within, fields) in [
        ("eval", evaluation.clone(), "/evaluation", "run verdicts/AC"),
        (
            "eval",
            evaluation,
            "/evaluation/tasks/0",
            "samples judged passed base_passed",
        ),
        ("audit", audit, "/audit/mutants", "killed broken"),
        ("similar", similar, "/pairs/0", "cluster"),
    ] {
        report["schema"] = 1.into();
        report["command"] = command.into();
        report["sandbox"] = "full".into();
        report["results"] = json!([]);
        desk.write("r.json", report.to_string());
        desk.judge("report r.json --html out.html").exits(0);
        for field in fields.split(' ') {
            let mut report = report.clone();
            *report.pointer_mut(&format!("{within}/{field}")).unwrap() = u64::MAX.into();
            desk.write("r.json", report.to_string());
            desk.judge("report r.json --html out.html")
                .exits(2)
                .says("are impossible");
        }
    }
}

#[test]
fn the_record_of_generated_cases() {
    let desk = Desk::scaffolded();
    let file = "testdata/add/.generated";
    survives(&desk, file, &desk.read(file), "gen --check", 15);
}

#[test]
fn what_solutions_and_checkers_print() {
    let desk = Desk::new();
    let answer = "3 0.25 -1e3\nyes é\n";
    desk.case("echo/1", answer, answer);
    for rule in ["--compare exact", "--compare lines --tolerance 1e-6"] {
        survives(
            &desk,
            "echo/1.in",
            answer,
            &format!("run echo --raw {rule} --html out.html -- cat"),
            40,
        );
    }
    desk.script(
        "checker",
        "cat \"$1\" >&2; cp \"$1\" feedback/score.txt; exit $(grep -q points \"$1\" && echo 7 || echo 42)",
    );
    survives(
        &desk,
        "echo/1.in",
        "points 0.5 of 1",
        "run echo --checker checker -- cat",
        40,
    );
    desk.script("points", "cp \"$1\" \"$5\"");
    survives(
        &desk,
        "echo/1.in",
        "0.5 é",
        "run echo --checker points --protocol lemon -- cat",
        40,
    );
    survives(
        &desk,
        "echo/1.in",
        "12.5e0",
        "run echo --checker checker --protocol kattis -- cat",
        40,
    );
}
