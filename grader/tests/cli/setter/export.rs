//! `judge export`. Each test loads what it has written, and judges the same solutions on that.

use serde_json::{Value, json};

use super::{READ, desk, solution};
use crate::support::{Desk, Outcome};
use crate::tasks::{communication, function, output_only};

const READABLE: [&str; 5] = ["kattis", "domjudge", "hydro", "cms", "judge"];

/// The verdict and the score of each solution. Kattis calls a case with a part of its points accepted.
fn results(desk: &Desk, problem: &str, solutions: &str) -> Vec<(String, f64)> {
    let results = desk.json(&format!("run {problem} {solutions}")).results();
    let result = |it: &Value| {
        (
            it["verdict"].as_str().unwrap().replace("PC", "AC"),
            it["score"].as_f64().unwrap(),
        )
    };
    results.iter().map(result).collect()
}

#[track_caller]
fn round_trip(desk: &Desk, problem: &str, targets: &[&str], solutions: &str) -> Vec<(String, f64)> {
    let expected = results(desk, problem, solutions);
    for target in targets {
        let out = if *target == "domjudge" {
            format!("{target}/{problem}.zip")
        } else {
            format!("{target}/{problem}")
        };
        desk.judge(&format!("export {problem} --to {target} --out {out}"))
            .exits(0);
        assert_eq!(results(desk, &out, solutions), expected, "{target}");
    }
    expected
}

fn scores(results: &[(String, f64)]) -> Vec<f64> {
    results.iter().map(|(_, score)| *score).collect()
}

const SHIPPED: &str = "sum/solutions/accepted/right.c sum/solutions/wrong_answer/brute.c";

#[test]
fn groups_scores_limits_labels_and_the_statement_carry_over() {
    let desk = desk("", "[solutions.\"wrong_answer/brute.c\"]\nscore = 53.33\n");
    desk.case("sum/large/3", "800 1\r\n", "801");
    desk.write("sum/statement.md", "# Sum\n\nAdd $a$ & `b`.\n");
    solution(&desk, "wrong_answer/large_only.c", "a == 4 ? 0 : a + b");
    desk.c("spaced.c", &format!(r#"{READ} printf("\n %lld", a + b);"#));
    let solutions = format!("{SHIPPED} sum/solutions/wrong_answer/large_only.c spaced.c");
    assert_eq!(
        scores(&round_trip(&desk, "sum", &READABLE, &solutions)),
        [100.0, 53.333333, 0.0, 100.0]
    );

    for package in ["kattis/sum", "domjudge/sum.zip", "judge/sum"] {
        let check = desk
            .json(&format!("check {package}"))
            .exits(0)
            .says("3 of 3 solutions");
        let case = &check.cases()[0];
        assert_eq!(
            [
                &case["sample"],
                &case["time_limit_ms"],
                &case["memory_limit_bytes"]
            ],
            [&json!(true), &json!(500.0), &json!(256 << 20)]
        );
    }
    assert_eq!(
        desk.read("kattis/sum/problem_statement/problem.en.tex"),
        "\\problemname{A \"sum\"}\n\nAdd $a$ \\& \\texttt{b}.\n\n"
    );
    assert!(
        desk.read("hydro/sum/problem.md")
            .contains("````input1\n1 2\n````")
    );
    assert!(
        desk.read("judge/sum/problem.toml")
            .contains("score = 53.33")
    );

    // Each export is a source for the next.
    for source in ["kattis", "hydro", "cms"] {
        desk.judge(&format!(
            "export {source}/sum --to judge --out again/{source}"
        ))
        .exits(0);
        let found = results(&desk, &format!("again/{source}"), SHIPPED);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.1.round())),
            [100.0, 53.0],
            "{source}"
        );
    }
}

#[test]
fn each_comparison_is_kept() {
    for (keys, expected) in [
        ("compare = \"lines\"", "AC WA WA WA"),
        ("compare = \"exact\"", "WA WA WA WA"),
        ("ignore_case = true", "AC AC AC WA"),
        ("tolerance = 1e-3", "AC AC WA AC"),
        ("checker = \"std::lcmp\"", "AC WA WA WA"),
    ] {
        let desk = Desk::new();
        desk.case("say/1", "\n", "Yes 0.5\n");
        desk.write("say/problem.toml", keys);
        for (name, text) in [
            ("a", "Yes 0.5 \\n"),
            ("b", "Yes\\n0.5"),
            ("c", "YES 0.5"),
            ("d", "Yes 0.5001"),
        ] {
            desk.script(name, &format!("printf '{text}\\n'"));
        }
        let found = round_trip(
            &desk,
            "say",
            &["kattis", "hydro", "cms", "judge"],
            "a b c d",
        );
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| &*it.0)).join(" "),
            expected,
            "{keys}"
        );
    }
}

#[test]
fn a_checker_of_any_protocol_is_wrapped_with_its_partial_scores() {
    let reading = |output: &str, answer: u32| {
        format!(
            r#"long got = -1, wanted; fscanf({output}, "%ld", &got); fscanf(fopen(argv[{answer}], "r"), "%ld", &wanted);"#
        )
    };
    let (testlib, kattis, cms) = (
        reading(r#"fopen(argv[2], "r")"#, 3),
        reading("stdin", 2),
        reading(r#"fopen(argv[3], "r")"#, 2),
    );
    for (protocol, body) in [
        (
            "testlib",
            format!(
                r#"{testlib} fputs(got == wanted ? "ok" : got ? "wrong answer" : "points 0.2", stderr); return got == wanted ? 0 : got ? 1 : 7;"#
            ),
        ),
        (
            "cms",
            format!(r#"{cms} puts(got == wanted ? "1" : got ? "0" : "0.2");"#),
        ),
        (
            "sio2",
            format!(r#"{testlib} puts(got == wanted ? "OK" : got ? "WRONG" : "OK\nsome\n20");"#),
        ),
        (
            "kattis",
            format!(
                r#"{kattis} chdir(argv[3]); if (!got) fputs("0.2", fopen("score_multiplier.txt", "w")); return got && got != wanted ? 43 : 42;"#
            ),
        ),
    ] {
        let desk = desk(
            &format!("checker = \"check.c\"\nprotocol = \"{protocol}\""),
            "",
        );
        desk.c("sum/check.c", &body);
        solution(&desk, "wrong_answer/far.c", "a > 10 ? 1 : a + b");
        let targets: &[&str] = if protocol == "kattis" {
            &["kattis", "judge"]
        } else {
            &["kattis", "hydro", "cms", "judge"]
        };
        let found = round_trip(
            &desk,
            "sum",
            targets,
            &format!("{SHIPPED} sum/solutions/wrong_answer/far.c"),
        );
        assert_eq!(scores(&found), [100.0, 72.0, 30.0], "{protocol}");
        desk.judge("export sum --to domjudge --out d.zip")
            .exits(2)
            .says("a part of a case's points");
    }
}

#[test]
#[ignore = "needs python3"]
fn a_checker_in_python_is_wrapped() {
    let desk = desk("checker = \"check.py\"", "");
    desk.write("sum/check.py", "from __future__ import annotations\nimport sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n");
    assert_eq!(
        scores(&round_trip(&desk, "sum", &READABLE, SHIPPED)),
        [100.0, 65.0]
    );
}

#[test]
fn an_interactor_is_wrapped_even_as_a_manager() {
    let desk = desk("interactor = \"talk.c\"", "");
    let talk = r#"long a, b, got = -1; fscanf(fopen(argv[1], "r"), "%ld %ld", &a, &b); printf("%ld %ld\n", a, b); fflush(stdout);
        scanf("%ld", &got); fprintf(fopen(argv[2], "w"), "%ld\n", got); return got != a + b;"#;
    desk.c("sum/talk.c", talk);
    desk.c("crash.c", "abort();");
    let solutions = format!("{SHIPPED} crash.c");
    assert_eq!(
        scores(&round_trip(&desk, "sum", &READABLE, &solutions)),
        [100.0, 65.0, 0.0]
    );

    desk.c("sum/talk.c", &talk.replace("got != a + b", "0"));
    desk.write(
        "sum/problem.toml",
        format!("checker = \"std::ncmp\"\n{}", desk.read("sum/problem.toml")),
    );
    assert_eq!(
        scores(&round_trip(&desk, "sum", &["kattis", "judge"], &solutions)),
        [100.0, 65.0, 0.0]
    );
    desk.judge("export sum --to hydro --out h")
        .exits(2)
        .says("Hydro cannot express a checker that reads what an interactor writes");
}

#[test]
fn the_kinds_of_olympiads_go_where_they_can_and_are_refused_elsewhere() {
    let refused = |desk: &Desk, problem: &str, kind: &str| {
        desk.judge(&format!("export {problem} --to hydro --out h"))
            .exits(2)
            .says(kind);
        assert!(!desk.path("h").exists());
    };
    let desk = function::desk();
    assert_eq!(
        scores(&round_trip(
            &desk,
            "add",
            &["kattis", "cms", "judge"],
            "right.c"
        )),
        [100.0]
    );
    refused(&desk, "add", "a function task");
    let desk = communication::desk("processes = 2", "");
    assert_eq!(
        scores(&round_trip(&desk, "chain", &["cms", "judge"], "right.c")),
        [100.0]
    );
    refused(&desk, "chain", "a communication task");
    let desk = output_only::desk();
    round_trip(&desk, "sum", &["cms", "judge"], "right");
    refused(&desk, "sum", "an output-only task");
}

#[test]
fn an_export_replaces_only_an_unchanged_export() {
    let desk = desk("", "");
    for out in ["out", "out.zip"] {
        desk.judge(&format!("export sum --to kattis --out {out}"))
            .exits(0);
        desk.judge(&format!("export sum --to hydro --out {out}"))
            .exits(0);
    }
    assert!(desk.path("out/testdata").exists() && !desk.path("out/data").exists());
    desk.write("out/problem.md", "edited");
    desk.write("mine.zip", "mine");
    for out in ["out", "sum", "mine.zip", "."] {
        desk.judge(&format!("export sum --to hydro --out {out}"))
            .exits(2)
            .says("is not as an export left it");
    }
    assert_eq!(
        [desk.read("out/problem.md"), desk.read("mine.zip")],
        ["edited", "mine"]
    );
}

#[test]
#[ignore = "needs python3"]
fn an_autograder_runs_from_its_archive_and_hides_secret_cases() {
    let desk = desk("", "");
    desk.case("sum/large/2", "987654 1\n", "987655\n");
    desk.judge("export sum --to gradescope --out autograder.zip")
        .exits(0);
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(desk.path("autograder.zip")).unwrap()).unwrap();
    archive.extract(desk.path("box/source")).unwrap();
    assert!(
        desk.path("box/source/setup.sh").exists()
            && !desk.path("box/source/problems/sum/solutions").exists()
    );
    let leak = format!(
        r#"{READ} fprintf(stderr, "%lld", a); printf("%lld\n", a > 100 || a == 1 ? a : a + b);"#
    );
    desk.c("box/submission/my work.c", &leak);
    Outcome::of(
        std::process::Command::new("bash")
            .arg("source/run_autograder")
            .current_dir(desk.path("box")),
    )
    .exits(0);
    let text = desk.read("box/results/results.json");
    let results: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        [&results["score"], &results["tests"][1]["status"]],
        [&json!(65.0), &json!("failed")]
    );
    assert!(
        text.contains("WA on 1 of the secret cases")
            && !text.contains("98765")
            && !text.contains("large/2"),
        "{text}"
    );
}

#[test]
fn a_solution_that_needs_named_files_is_left_out_where_there_are_only_streams() {
    let desk = desk("", "");
    let add = format!(r#"{READ} printf("%lld\n", a + b);"#);
    for (name, start) in [
        (
            "reads",
            r#"if (!freopen("sum" ".in", "r", stdin)) return 1;"#,
        ),
        ("writes", r#"freopen("sum.out", "w", stdout);"#),
        (
            "either",
            r#"if (fopen("sum.in", "r")) freopen("sum.in", "r", stdin);"#,
        ),
    ] {
        desk.c(
            &format!("sum/solutions/accepted/{name}.c"),
            &format!("{start} {add}"),
        );
    }
    for target in ["kattis", "hydro", "cms"] {
        desk.judge(&format!("export sum --to {target} --out {target}/sum"))
            .exits(0)
            .says("reads.c is left out: it uses named files")
            .says("writes.c is left out: it uses named files")
            .never_says("either.c");
    }
    desk.judge("check kattis/sum")
        .exits(0)
        .says("3 of 3 solutions");
    desk.judge("export sum --to judge --out own").exits(0);
    desk.judge("check own").exits(0).says("5 of 5 solutions");
}

#[test]
#[ignore = "needs javac"]
fn kattis_gets_java_sources_under_the_names_of_their_classes() {
    let desk = desk("", "");
    let main = "public static void main(String[] words) { java.util.Scanner in = new java.util.Scanner(System.in); \
        System.out.println(in.nextLong() + in.nextLong()); }";
    for (name, start) in [
        ("public", "public class Main {"),
        ("plain", "class Pair {} class Sum { static class Inner {}"),
        ("Named", "public class Named {"),
    ] {
        desk.write(
            &format!("sum/solutions/accepted/{name}.java"),
            format!("{start} {main} }}"),
        );
    }
    desk.judge("export sum --to kattis --out out/sum -t 10")
        .exits(0);
    for file in ["public/Main.java", "plain/Sum.java", "Named.java"] {
        assert!(
            desk.path(&format!("out/sum/submissions/accepted/{file}"))
                .is_file(),
            "{file}"
        );
    }
    desk.judge("check out/sum")
        .exits(0)
        .says("5 of 5 solutions");
}

#[test]
fn an_input_validator_that_cannot_be_read_is_named() {
    let desk = desk("", "");
    desk.judge("export sum --to kattis --out out/sum").exits(0);
    desk.c("out/sum/input_validators/strict/strict.c", "return 42;");
    let link = desk.path("out/sum/input_validators/strict/shared.h");
    std::os::unix::fs::symlink("../../../common/shared.h", link).unwrap();
    desk.judge("export out/sum --to domjudge --out again.zip")
        .exits(0)
        .says("an input validator is left out")
        .says("shared.h");
}

/// Scores a folder of an export as DOMjudge does, for a solution that fails on these inputs.
fn domjudge_score(folder: &std::path::Path, failing: &[&str]) -> f64 {
    let settings = std::fs::read_to_string(folder.join("testdata.yaml")).unwrap();
    let value = |key| {
        settings
            .lines()
            .find_map(|line| line.strip_prefix(key))
            .unwrap()
    };
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path());
    let (folders, files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
    if folders.is_empty() {
        let fails = |file| failing.contains(&&*std::fs::read_to_string(file).unwrap());
        let points: f64 = value("accept_score: ").parse().unwrap();
        return if files.iter().any(fails) { 0.0 } else { points };
    }
    let scores = folders.iter().map(|it| domjudge_score(it, failing));
    match value("grader_flags: first_error ") {
        "min" => scores.fold(f64::MAX, f64::min),
        _ => scores.sum(),
    }
}

#[test]
fn domjudge_would_give_the_same_points() {
    let desk = desk("", "");
    desk.judge("export sum --to domjudge --out d")
        .exits(0)
        .says("DOMjudge 10");
    let score = |failing| domjudge_score(&desk.path("d/data"), failing);
    let scores = [score(&[]), score(&["700 300\n"]), score(&["4 5\n"])];
    assert_eq!(scores, [100.0, 65.0, 0.0]);
}

#[test]
fn an_export_warns_of_stale_tests_and_of_a_right_solution_that_fails() {
    let desk = Desk::scaffolded();
    let export = "export add --to hydro --out h";
    desk.write("problems/add/statement.md", "![a figure](fig.png)\n");
    desk.write("problems/add/fig.png", "");
    desk.judge(export)
        .exits(0)
        .never_says("has changed")
        .never_says("as right");
    assert!(desk.read("h/problem.md").contains("(file://fig.png)"));
    desk.json("check h").exits(0).gets("AC WA");

    let settings = desk.read("problems/add/problem.toml");
    desk.write(
        "problems/add/problem.toml",
        settings + "'secret/new' = '3 9 7'\n",
    );
    desk.c("problems/add/solutions/accepted/silent.c", "");
    desk.judge(export)
        .exits(0)
        .says("run `judge gen`")
        .says("silent.c is shipped as right, but gets");
}
