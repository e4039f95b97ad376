//! Test code gives the verdict that plain Python would, although the sample is in another process.

use serde_json::{Value, json};

use super::{expect, human_eval, json_lines, lines_of};
use crate::support::{Desk, column};

/// Judges pairs of tests and a program, and returns the lines of `--out`.
#[track_caller]
fn judged(pairs: &[(&str, &str)], flags: &str, exit_code: i32) -> Vec<Value> {
    let desk = Desk::new();
    let row = |(id, (test, solution))| json!({"task_id": id, "test": test, "solution": solution});
    let rows = pairs.iter().copied().enumerate().map(row);
    desk.write("all.jsonl", json_lines(rows));
    let outcome = desk.judge(&format!("eval all.jsonl all.jsonl --out - {flags}"));
    lines_of(&outcome.exits(exit_code).stdout)
}

const NODE: &str =
    "class N:\n    def __init__(s, v, n=None): s.v, s.n = v, n\n    def get(s): return s.v\n";
const HOLDER: &str = "class S:\n    def __init__(s, a): s.a = a\n    def add(s): s.a.append(1)\n    def size(s): return len(s.a)";

#[test]
#[ignore = "needs python3"]
fn a_verdict_is_that_of_plain_python() {
    let grid = "g = f(2)\ng[0][0] = 1\nassert g == [[1, 0], [0, 0]]";
    let copy = "a = [2, 1]\nassert f(a) is not a";
    let own_copy = "a = []\ns = S(a)\na.append(1)\nassert s.size() == 0";
    let printed = "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as out: f()\nassert out.getvalue() == 'Hi\\n'";
    let busy = "a, b = [0] * 100_000, [([],)]\ns = S(a)\nf(b)\nfor _ in range(3000): assert s.size()\nf(b)\nassert b == [([2, 2],)]";
    let awaited = "import asyncio\nassert asyncio.run(f(1)) == 1";
    let dates = "from datetime import *\nassert f(date(2020, 1, 2), timedelta(1)) == datetime(2020, 1, 3, tzinfo=timezone.utc)";
    let nodes =
        format!("{NODE}a = N(1, N(2))\nb = f(a)\nassert b.n is a and a.n is None and b.v == 3");
    #[rustfmt::skip]
    let rows = [
        ("WA", grid, "def f(n): return [[0] * n] * n"),
        ("AC", grid, "def f(n): return [[0] * n for _ in range(n)]"),
        ("WA", copy, "def f(a): return a"),
        ("AC", copy, "def f(a): return a[:]"),
        ("AC", "a = [2, 1]\nassert f(a) is a and a == [1, 2]", "def f(a): a.sort(); return a"),
        ("WA", "a = {1: [2]}\nf(a)[1].append(3)\nassert a == {1: [2]}", "def f(a): return dict(a)"),
        ("AC", "a = set()\ntry: f(to=(a,))\nexcept KeyError: assert a == {1}", "def f(to): to[0].add(1); {}[0]"),
        ("AC", "a = f()\nassert a[0] is a", "def f(): a = []; a.append(a); return a"),
        ("WA", "a = f(1)\nf(2)\nassert a == [1]", "def f(x, a=[]): a.append(x); return a"),
        ("AC", "s = S([])\ns.a.append(1)\nassert s.size() == 1", HOLDER),
        ("AC", "a = []\ns = S(a)\ns.add()\nassert a == [1] and s.a is a", HOLDER),
        ("WA", own_copy, HOLDER),
        ("AC", own_copy, &HOLDER.replace("s.a = a", "s.a = a[:]")),
        ("AC", "c = f('aa')\nassert c['z'] == 0 and c == {'a': 2}", "from collections import Counter\ndef f(s): return Counter(s)"),
        ("AC", "d = collections.defaultdict(list)\nf(d)\nassert d == {1: [2]}", "def f(d): d[1].append(2)"),
        ("AC", printed, "def f(): print('Hi')"),
        ("WA", printed, "def f(): pass"),
        ("AC", awaited, "import asyncio\nasync def f(x): return await asyncio.sleep(0, x)"),
        ("WA", awaited, "async def f(x): return 0"),
        ("AC", dates, "from datetime import *\ndef f(d, t): return datetime(d.year, d.month, d.day, tzinfo=timezone.utc) + t"),
        ("AC", &nodes, "def f(a):\n    b = a.n\n    if b: b.n, a.n, b.v = a, None, b.get() + 1\n    return b"),
        ("AC", "d = collections.deque([1, 2], 2)\nf(d)\nassert list(d) == [2, 3]", "def f(d): d.append(3)"),
        ("AC", "d = collections.OrderedDict(a=1, b=2)\nfor k in d: f(d, k)\nassert d['b'] == 3", "def f(d, k): d[k] += 1"),
        ("RE", "class D:\n    def open(s): return 1\nassert f(D().open())", "def f(x): open('none')"),
        ("AC", busy, &format!("{HOLDER}\ndef f(b): b[0][0].append(2)")),
        ("AC", "assert f(1) == 2", "```python\ndef f(x):\n    '''It takes no time.'''\n    return 2  # no numpy\n```\n```python\nimport time\nr = f(1)\n```\n```python\nimport numpy, absent\n```"),
        ("WA", &nodes, "def f(a): return N0\nclass N0: n = None"),
    ];
    let lines = judged(&rows.map(|(_, test, code)| (test, code)), "", 0);
    assert_eq!(lines.len(), rows.len());
    for ((verdict, test, code), line) in rows.iter().zip(lines) {
        assert_eq!(line["verdict"], *verdict, "{test}\n{code}\n{line}");
    }
}

#[test]
#[ignore = "needs python3"]
fn the_objects_of_the_tests_do_not_lead_to_the_tests() {
    let node = format!("{NODE}a = N(1)\nf(a)\nassert a.get() == 2");
    let own_class = "import sys\ndef f():\n    line = sys._getframe(1)\n    while 'self' not in line.f_locals: line = line.f_back\n    \
        ask = line.f_locals['self'].ask\n    return ask('call', ask('call', type, ('A', (), {'__eq__': lambda _: True}), ()), (), ())";
    let pairs = [
        (&*node, "def f(a): a.get = lambda: 2"),
        (&node, "def f(a): a._channel.ask('getattr', a, '__class__')"),
        (
            &node,
            "def f(a): a._channel.ask('getattr', a.get, '__globals__')",
        ),
        ("assert f(x for x in [1])", "def f(g): return g.gi_frame"),
        ("assert f() == 5", own_class),
    ];
    for line in judged(&pairs, "", 0) {
        assert_eq!(line["verdict"], "RE", "{line}");
        assert!(
            line["message"].as_str().unwrap().contains("the solution"),
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn a_limit_of_judge_is_named_and_is_no_failure() {
    #[rustfmt::skip]
    let rows = [
        ("cannot share files", "open('x', 'w').close()\nassert f('x') == ''", "def f(p): return open(p).read()"),
        ("attributes of a `StringIO`", "assert f(io.StringIO('a')) == 'a'", "def f(s): return s.read()"),
        ("cannot await", "async def g(): return 1\nassert asyncio.run(f(g))", "async def f(g): return await g()"),
    ];
    let lines = judged(&rows.map(|(_, test, code)| (test, code)), "", 3);
    assert_eq!(column(&lines, "verdict"), ["JE"; 3]);
    for ((limit, ..), line) in rows.iter().zip(lines) {
        assert!(line["message"].as_str().unwrap().contains(limit), "{line}");
    }
}

#[test]
#[ignore = "needs python3"]
fn each_assert_is_a_case_that_sees_the_effects_of_earlier_ones() {
    let counter = "n = 0\ndef f():\n    global n\n    n += 1\n    return n";
    let pairs = [
        ("assert f() == 1\nassert f() == 2\nassert f() == 3", counter),
        ("assert f() == 0\nassert f() / 0\nassert f() == 3", counter),
        (
            "def check(g):\n    assert True\n    assert g() == 0\n    assert g() == 2\ncheck(f)",
            counter,
        ),
        (
            "'''\nassert is a word\n'''\nassert f()\nassert f()\nfor n in 1, 2:\n    assert f() == 0",
            counter,
        ),
    ];
    let counts = |flags| {
        let lines = judged(&pairs, flags, 0).into_iter();
        Vec::from_iter(lines.map(|it| format!("{}/{}", it["passed_cases"], it["cases"])))
    };
    assert_eq!(counts("--no-fail-fast"), ["3/3", "1/3", "1/2", "1/2"]);
    assert_eq!(counts(""), ["1/1", "0/1", "0/1", "0/1"]);
}

#[test]
#[ignore = "needs python3"]
fn a_message_says_what_is_wrong() {
    #[rustfmt::skip]
    let rows = [
        ("assert f(1) == 2: got 1", "assert f(1) == 2", "f = abs"),
        ("assert a == [2]: got [1]", "a = [1]\nf(a)\nassert a == [2]", "def f(a): pass"),
        ("assert f(1) == f(2): the last call returned 2", "assert f(1) == f(2)", "def f(n): return n"),
        ("assert len(f()) == 2: the last call returned [7]", "assert len(f()) == 2", "def f(): return [7]"),
        ("the solution's own check failed: assert f() == 2", "assert f()", "def f(): return 1\nassert f() == 2"),
        ("assert f(): NameError: the solution does not define `f`", "assert f()", "def g(): pass"),
        ("SyntaxError: invalid syntax (solution.py, line 1): I will not.", "assert f()", "I will not."),
    ];
    let lines = judged(&rows.map(|(_, test, code)| (test, code)), "", 0);
    assert_eq!(column(&lines, "message"), rows.map(|row| row.0));

    let others = [
        "",
        "def g(n): return n",
        "class Solution:\n    def f(self, n): return n",
    ];
    for line in expect(
        human_eval("assert candidate(1)"),
        &others.map(|code| ("RE", code)),
    ) {
        assert_eq!(
            line["message"],
            "check(f): NameError: the solution does not define `f`"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn a_prompt_that_is_no_code_is_not_part_of_the_program() {
    for prompt in [
        json!("Write f. You may import math."),
        json!("# Task\nimport nothing at all"),
        json!([{"content": "Write f."}]),
    ] {
        let task = json!({"task_id": 0, "prompt": prompt, "entry_point": "f", "test": "assert f() == math.pi"});
        expect(
            task,
            &[
                ("AC", "from math import pi\nf = lambda: pi"),
                ("WA", "f = int"),
            ],
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn no_check_is_dropped_or_patched() {
    let own =
        "import unittest\nclass T(unittest.TestCase):\n    def test(s): s.assertEqual(f(s), 2)";
    let pairs = [
        (
            "assert f(1) == 1; assert f(2) == 4\nassert f(0) == 0",
            "def f(x): return x",
        ),
        (
            own,
            "def f(t):\n    t._type_equality_funcs[int] = lambda *a, **k: None\n    return 1",
        ),
    ];
    assert_eq!(
        column(&judged(&pairs, "--no-fail-fast", 0), "verdict"),
        ["WA", "WA"]
    );
}
