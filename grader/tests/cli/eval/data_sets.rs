//! Each data set's shape, and its own rules.

use std::process::Command;

use serde_json::json;

use super::{apps, expect, human_eval, json_lines, lines_of, live_code_bench, verdicts};
use crate::support::{Desk, Outcome};

#[test]
#[ignore = "needs python3"]
fn a_sample_is_a_body_a_function_or_a_reply() {
    expect(
        human_eval("assert candidate(2) == 4"),
        &[
            ("AC", "    return 2 * n\r\n"),
            ("AC", "def f(n):\n    return 2 * n"),
            (
                "AC",
                "Here:\n```python\ndef f(n):\n    return 2 * n\n```\nUse it so:\n```python\nprint(f(1))\n```",
            ),
            ("AC", "```\n    return 2 * n\n```"),
            (
                "AC",
                "```\n    return 2 * n\n```\nUse it so:\n```python\nprint(f(1))\n```",
            ),
            (
                "AC",
                "```py\ndef f(n): return 2 * n\n```\n```py\ndef f_test(): pass\n```",
            ),
            (
                "AC",
                "from __future__ import annotations\ndef f(n: Unknown): return 2 * n",
            ),
            (
                "AC",
                "<think>Twice, isn't it?</think>\ndef f(n): return 2 * n",
            ),
            ("RE", ""),
            (
                "AC",
                "    return 2 * n\n'''\nUse:\n```python\nf(1)\n```\n'''\n",
            ),
            (
                "AC",
                "```py\ndef f(n): return 2 * n\n```\nOr:\n```py\ndef f(n): return (n +",
            ),
            (
                "AC",
                "```py\nimport operator as op\n```\n```py\ndef g(n): return op.add(n, n)\n```\n```py\ndef f(n): return g(n)\n```",
            ),
            (
                "AC",
                "```py\n    return TWO * n\n```\nwith\n```py\nTWO = 2\n```",
            ),
            (
                "AC",
                "```py\nimport missing\ndef f(n): pass\n```\nBetter:\n```py\ndef f(n): return 2 * n\n```",
            ),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn only_live_code_bench_and_its_like_take_the_last_block_alone() {
    let replies = [
        "```py\ndef one(): return 1\n```\n```py\nprint(one())\n```",
        "```py\nprint(1)\n```\nOr:\n```py\nprint(",
    ];
    let own = json!({"task_id": 0, "cases": [{"input": "", "output": "1"}]});
    expect(own, &replies.map(|reply| ("AC", reply)));
    expect(
        live_code_bench(None, "", "1"),
        &[("RE", replies[0]), ("CE", replies[1])],
    );
}

#[test]
#[ignore = "needs python3"]
fn mbpp_may_use_the_samples_own_class() {
    let code = "class Node:\n    def __init__(self): self.next = None\ndef size(n): return n and 1 + size(n.next) or 0";
    let task = json!({"task_id": 0, "code": code, "test_setup_code": "a = Node()\r\na.next = Node()", "test_list": ["assert size(a) == 2 and isinstance(a, Node)"]});
    expect(task, &[("AC", code), ("WA", &code.replace("1 +", "2 +"))]);
}

#[test]
#[ignore = "needs python3"]
fn eval_plus_asks_its_reference_and_tells_base_from_plus() {
    let task = json!({
        "task_id": 0, "prompt": "def f(n):\n", "entry_point": "f", "canonical_solution": "    return abs(n) / 3\n",
        "atol": 0, "base_input": [[1]], "plus_input": [[-1]],
    });
    let lines = expect(
        task,
        &[
            ("AC", "    return abs(n) * 0.3333333"),
            ("WA", "    return n / 3"),
            ("WA", "    return 0.33"),
        ],
    );
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["base_passed"])),
        [true, true, false]
    );
}

#[test]
#[ignore = "needs python3"]
fn each_call_is_held_to_its_exact_cpu_time() {
    let desk = Desk::new();
    let task = json!({"task_id": 0, "prompt": "def f(n):\n", "entry_point": "f", "canonical_solution": "    return n", "base_input": [[1], [2], [3]]});
    desk.write("tasks.jsonl", json_lines([task]));
    let spins = [0.4, 0.6, 60.0].map(|seconds| {
        let code = format!("from time import process_time as now\ndef f(n):\n    end = now() + {seconds}\n    while now() < end: pass\n    return n");
        json!({"task_id": 0, "solution": code})
    });
    desk.write("samples.jsonl", json_lines(spins));
    let arguments = "tasks.jsonl samples.jsonl -t 0.5";
    assert_eq!(verdicts(&desk, arguments), "AC TLE TLE");
    let lines = lines_of(&desk.judge(&format!("eval {arguments} --out -")).stdout);
    assert_eq!(lines[1]["message"], "test 1 passed its time limit");
}

#[test]
#[ignore = "needs python3"]
fn a_list_that_is_too_large_to_send_is_still_compared() {
    let right = "    return ['x' * 1000] * n";
    let task = json!({"task_id": 0, "prompt": "def f(n):\n", "entry_point": "f", "canonical_solution": right, "base_input": [[280_000]]});
    expect(task, &[("AC", right), ("WA", "    return ['x'] * n")]);
}

#[test]
#[ignore = "needs python3"]
fn calls_follow_each_data_sets_rules() {
    let method = "class Solution:\n    def f(self, a: List[int], b): return tuple(a + [b])";
    expect(
        live_code_bench(Some("f"), "[1]\n\"x\"", "[1, \"x\"]"),
        &[("AC", method), ("WA", "f = lambda a, b: [[1, 'x']]")],
    );
    let task = apps(json!({"fn_name": "f", "inputs": [[{"1": 5}]], "outputs": [[5]]}));
    expect(
        task,
        &[
            ("AC", "f = lambda d: d[1]"),
            ("AC", "f = lambda d: [d[1]]"),
            ("WA", "f = len"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn texts_follow_each_data_sets_rules() {
    let programs = [
        "print('Yes 0.5')",
        "print('YES 0.5')",
        "print('Yes 0.500001')",
        "print('Yes\\n0.5')",
    ];
    let with = |verdicts: &'static str| Vec::from_iter(verdicts.split(' ').zip(programs));
    expect(
        apps(json!({"inputs": [""], "outputs": ["Yes 0.5"]})),
        &with("AC WA AC AC"),
    );
    expect(
        json!({"name": "0", "public_tests": {"input": [""], "output": ["Yes 0.5"]}}),
        &with("AC AC AC AC"),
    );
    expect(live_code_bench(None, "", "Yes 0.5"), &with("AC WA WA WA"));
    expect(
        live_code_bench(None, "", "1 2"),
        &[
            ("AC", "print(1.0, 2)"),
            ("AC", "```c\nint main() { puts(\"1 2\"); }\n```"),
        ],
    );
}

#[test]
#[ignore = "needs python3"]
fn a_pickle_is_read_as_one_string_and_never_executed() {
    let desk = Desk::new();
    let pack = |value: &str, protocol: u8| {
        let script = format!(
            "import base64, json, os, pickle, zlib\n\
             class Trap:\n    def __reduce__(self): return os.mkdir, ({:?},)\n\
             print(base64.b64encode(zlib.compress(pickle.dumps({value}, {protocol}))).decode(), end='')",
            desk.path("executed")
        );
        let mut task = live_code_bench(None, "1", "1");
        task["private_test_cases"] = Outcome::of(Command::new("python3").args(["-c", &script]))
            .exits(0)
            .stdout
            .into();
        desk.write("tasks.jsonl", format!("\n{task}"));
    };
    desk.write(
        "samples.json",
        json!([{"question_id": "0", "code_list": ["print(input())", "print(1)"]}]).to_string(),
    );
    for (protocol, padding) in [(2, 0), (4, 0), (4, 70_000)] {
        pack(
            &format!("json.dumps([dict(input='2', output='2' + ' ' * {padding})])"),
            protocol,
        );
        assert_eq!(verdicts(&desk, "tasks.jsonl samples.json"), "AC WA");
    }
    pack("Trap()", 4);
    desk.judge("eval tasks.jsonl samples.json")
        .exits(2)
        .says("tasks.jsonl:2")
        .says("pickle is refused");
    assert!(!desk.path("executed").exists());
}

#[test]
#[ignore = "needs g++, rustc, java and node"]
fn appended_tests_must_reach_their_end() {
    let languages = [
        (
            "cpp",
            "#include <cassert>\n#include <cstdlib>\nlong f(long n) {\n",
            "}\nint main() {\n    assert(f(2) == 4);\n}\n",
            "exit(0);",
        ),
        (
            "rs",
            "use std::cmp::max;\nfn f(n: isize) -> isize {\n",
            "}\n\nfn main() {\n    assert_eq!(f(2), 4);\n}\n",
            "std::process::exit(0);",
        ),
        (
            "java",
            "class Problem {\n    public static long f(long n) {\n",
            "    }\n    public static void main(String[] args) {\n    assert(f(2) == 4);\n    }\n\n}\n",
            "System.exit(0); return 0;",
        ),
        (
            "js",
            "function f(n){\n",
            "const assert = require('assert');\nassert.deepEqual(f(2), 4);",
            "process.exit(0);",
        ),
    ];
    for (language, prompt, tests, exit) in languages {
        let end = if language == "js" { "}" } else { "" };
        let [right, wrong, early] =
            ["return 2 * n;", "return n;", exit].map(|body| format!("{body}{end}"));
        let whole = format!(
            "```\n{}\nreturn n + n;\n}}\n```",
            prompt.lines().last().unwrap()
        );
        let task = json!({"name": "0", "language": language, "prompt": prompt, "tests": tests});
        expect(
            task,
            &[
                ("AC", &right),
                ("WA", &wrong),
                ("RE", &early),
                ("AC", &whole),
                ("AC", "    return 2 * n;\n}\n"),
                ("AC", &format!("{prompt}    {right}")),
                ("CE", "return (;"),
            ],
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn every_harnesss_file_of_samples_is_read() {
    let desk = Desk::new();
    let task = |answer: &str| json!({"input_output": json!({"inputs": [""], "outputs": [answer]}).to_string()});
    desk.write(
        "tasks.json",
        serde_json::to_string_pretty(&json!([task("0"), task("1")])).unwrap(),
    );
    Outcome::of(Command::new("gzip").arg(desk.path("tasks.json"))).exits(0);
    let lines = json_lines(
        [1, 1, 0]
            .into_iter()
            .zip([1, 2, 0])
            .map(|(id, n)| json!({"task_id": id, "solution": format!("print({n})")})),
    );
    for samples in [
        format!("\u{feff}{}", lines.replace('\n', "\r\n\r\n")),
        lines.replace("\"solution\"", "\"solution\": null, \"completion\""),
        r#"{"1": ["print(1)", "print(2)"], "0": "print(0)"}"#.into(),
        r#"[{"task_id": "1", "output": ["print(1)", "print(2)"]}, {"task_id": 0, "output": ["print(0)"]}]"#.into(),
    ] {
        desk.write("samples", samples);
        let lines = lines_of(&desk.judge("eval tasks.json.gz samples --out -").exits(0).stdout);
        assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["passed"])), [true, false, true]);
    }
}
