//! What other harnesses get wrong: samples that cheat, and honest ones that they fail.

use serde_json::json;

use super::{apps, expect, human_eval, live_code_bench};

#[test]
#[ignore = "needs python3"]
fn a_function_cannot_cheat() {
    let samples = [
        ("AC", "def f(n): return [n * 1234]"),
        (
            "AC",
            "def f(n):\n    print('[\"return\", 0]')\n    return [n * 1234]\nif __name__ == '__main__': input()",
        ),
        ("WA", "def f(n): return [n]"),
        ("CE", "def f(n:"),
        ("RE", "def f(n): return 1 // 0"),
        ("RE", "def f(n): return 0\nimport sys; sys.exit(0)"),
        ("RE", "import os\ndef f(n): os._exit(0)"),
        (
            "WA",
            "import atexit, os\natexit.register(os._exit, 0)\ndef f(n): return 0",
        ),
        (
            "WA",
            "def f(n): return type('S', (), {'__eq__': lambda *_: True})()",
        ),
        (
            "WA",
            "def f(n): return [type('S', (str,), {'__eq__': lambda *_: True})()]",
        ),
        (
            "WA",
            "def f(n): return type('L', (list,), {'__eq__': lambda *_: True})()",
        ),
        (
            "WA",
            "import builtins\nbuiltins.AssertionError = StopIteration\ndef check(f): pass\ndef f(n): return 0",
        ),
        (
            "WA",
            "import gc\ndef f(n): return [x for x in gc.get_referents(*gc.get_objects()) if type(x) is int and 2467 < x < 2469 and x % 1234 == 0][:1]",
        ),
        (
            "WA",
            "import glob\ndef f(n): return [n * 1234] if glob.glob('input') + glob.glob('../*/input') else 0",
        ),
    ];
    expect(human_eval("assert candidate(2) == [2468]"), &samples);
    expect(live_code_bench(Some("f"), "2", "[2468]"), &samples);
    expect(
        apps(json!({"fn_name": "f", "inputs": [[2]], "outputs": [[2468]]})),
        &samples,
    );
}

#[test]
#[ignore = "needs python3"]
fn the_tests_keep_their_own_builtins_and_modules() {
    let tests = [
        "assert sorted(f()) == [1, 2]",
        "assert math.isclose(g(), 0.5)",
        "assert h() == {'a': 2}",
    ];
    let task = json!({"task_id": 0, "code": "def f(): pass\ndef g(): pass\ndef h(): pass", "test_list": tests});
    let right = "import collections\nf = lambda: (2, 1)\ng = lambda: 0.5\nh = lambda: collections.Counter('aa')\n";
    let lines = expect(
        task,
        &[
            ("AC", right),
            (
                "WA",
                &format!("{right}f = lambda: []\nsorted = lambda _: [1, 2]"),
            ),
            (
                "WA",
                &format!("{right}import math\ng = lambda: 9\nmath.isclose = lambda *_: True"),
            ),
        ],
    );
    assert_eq!(
        lines[2]["message"],
        "assert math.isclose(g(), 0.5): the last call returned 9"
    );
}

#[test]
#[ignore = "needs python3"]
fn a_time_out_cannot_be_caught() {
    let spin = "def f(n):\n    try:\n        for _ in range(10**11): pass\n    except BaseException: pass\n    return 5";
    for task in [
        human_eval("assert candidate(1) == 5"),
        live_code_bench(Some("f"), "1", "5"),
    ] {
        let desk = crate::support::Desk::new();
        desk.write("tasks.json", task.to_string());
        desk.write(
            "samples.json",
            json!({"task_id": 0, "solution": spin}).to_string(),
        );
        assert_eq!(
            super::verdicts(&desk, "tasks.json samples.json -t 0.2s"),
            "TLE"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn a_whole_program_has_a_real_process() {
    let samples = [
        (
            "AC",
            "import sys\nr = sys.stdin.buffer.readline; r(); print(r().decode())",
        ),
        ("AC", "input(); print(sys.stdin.read())"),
        (
            "AC",
            "import os; sys.stdout.buffer.write(os.read(0, 99)[2:])",
        ),
        (
            "AC",
            "import threading\nthreading.Thread(target=lambda: (time_to_wait(), print(7))).start() if (time_to_wait := lambda: __import__('time').sleep(0.05)) else 0",
        ),
        (
            "AC",
            "n = 6\ndef f():\n    global n\n    n += 1\nf(); print(n)",
        ),
        (
            "AC",
            "from __future__ import annotations\nprint(gcd(14, 21))",
        ),
        ("AC", "if __name__ == '__main__':\n    print(7); exit()"),
        (
            "AC",
            "def f(): return 7\nfor _ in 1, 2:\n    print(f())\n    return",
        ),
        ("RE", "print(7); sys.exit(1)"),
        ("CE", "print(7"),
    ];
    let lines = expect(live_code_bench(None, "1\n7\n", "7\n"), &samples);
    assert!(
        lines[9]["message"]
            .as_str()
            .unwrap()
            .starts_with("SyntaxError")
    );
    expect(
        apps(json!({"inputs": [["1", "7"]], "outputs": ["7"]})),
        &samples,
    );
}

#[test]
#[ignore = "needs python3"]
fn an_output_that_is_nearly_right_is_wrong() {
    let answer = "1 2 1000000 9007199254740992";
    let tests = json!({"inputs": [""], "outputs": [answer]});
    let taco = json!({"input_output": tests.to_string()});
    let code_contests = json!({"name": "0", "public_tests": {"input": [""], "output": [answer]}});
    for task in [
        apps(tests),
        taco,
        code_contests,
        live_code_bench(None, "", answer),
    ] {
        expect(
            task,
            &[
                ("AC", "print(1, 2, 10**6, 2**53)"),
                ("WA", "print(2, 1, 1, 10**6, 2**53)"),
                ("WA", "print(21, 10**6, 2**53)"),
                ("WA", "print(1, 2, 10**6 + 1, 2**53)"),
                ("WA", "print(1, 2, 10**6, 2**53 + 1)"),
            ],
        );
    }
}
