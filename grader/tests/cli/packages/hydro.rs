//! Hydro problems.

use super::*;

/// The problem `p`, with these cases numbered from 1.
pub fn hydro(config: &str, cases: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/config.yaml", config);
    for (name, n) in cases.split_whitespace().zip(1..) {
        desk.case(
            &format!("p/{name}"),
            format!("{n}\n"),
            format!("{}\n", 2 * n),
        );
    }
    desk
}

fn figures(outcome: &Outcome, field: &str) -> Vec<f64> {
    outcome
        .cases()
        .iter()
        .map(|case| case[field].as_f64().unwrap())
        .collect()
}

pub const SUBTASKS: &str = "time: 500\nmemory: 64\nsubtasks:
  - {id: 7, score: 9, if: [2], cases: [{input: 5.in, output: 5.out}]}
  - {time: 1.5s, cases: [{input: 1.in, output: 1.out, memory: 1g}, {input: 2.in, output: 2.out, time: 700ms}]}
  - {type: sum, cases: [{input: 3.in, output: 3.out}, {input: 4.in, output: 4.out}, {input: 1.in, output: 1.out}]}
  - {type: max, cases: [{input: 3.in, output: 3.out}, {input: 4.in, output: 4.out}]}\n";

#[test]
fn subtasks_share_the_points_and_pass_on_their_limits() {
    let desk = hydro(SUBTASKS, "1 2 3 4 5");
    [("a", ""), ("b", "AW"), ("c", "AAW")]
        .iter()
        .for_each(|(name, acts)| actor(&desk, &format!("{name}.c"), acts));
    let before = snapshot(&desk.path("p"));
    let outcome = desk.json("run p a.c b.c c.c").gets("AC WA WA");
    assert_eq!(of_cases(&outcome, "name"), "1 2 5 3 4 1#2 3#2 4#2");
    assert_eq!(
        figures(&outcome, "score"),
        [30.0, 30.0, 9.0, 10.0, 10.0, 10.0, 31.0, 31.0]
    );
    assert_eq!(
        figures(&outcome, "time_limit_ms")[..3],
        [1500.0, 700.0, 500.0]
    );
    assert_eq!(
        figures(&outcome, "memory_limit_bytes")[..2],
        [1 << 30, 64 << 20].map(f64::from)
    );
    assert_eq!(scores(&outcome), [100.0, 61.0, 90.0]);
    assert_eq!(snapshot(&desk.path("p")), before);
}

#[test]
fn with_no_cases_listed_the_names_tell() {
    let desk = hydro("", "a1 a2 a10");
    actor(&desk, "a.c", "");
    let outcome = desk.json("run p a.c");
    assert_eq!(
        (
            figures(&outcome, "score"),
            figures(&outcome, "time_limit_ms")[0]
        ),
        (vec![33.0, 33.0, 34.0], 1000.0)
    );

    let desk = hydro(
        "subtasks:\n  - {id: 2, score: 80}\ntime_limit_rate: {c: 3}\nshade: blue\n",
        "t1-1 t1-2 t2_1",
    );
    actor(&desk, "a.c", "AW");
    let outcome = desk.json("run p a.c").says("unknown key `shade`");
    assert_eq!(
        (scores(&outcome), figures(&outcome, "time_limit_ms")[0]),
        (vec![80.0], 3000.0)
    );
}

#[test]
fn an_export_and_an_old_ini_file_are_read() {
    let desk = hydro("", "testdata/1 testdata/2");
    desk.remove("p/config.yaml");
    desk.write("p/problem.yaml", "title: Double\npid: P1\n");
    desk.write(
        "p/testdata/config.ini",
        "2\n1.in|1.out|2|70|1024\n2.in|2.out|1|30\n",
    );
    desk.write("all.zip", bytes_of(zip_of(&desk, "p", "1/")));
    desk.judge("list all.zip")
        .exits(0)
        .says("Double")
        .says("2 s")
        .says("1 MiB");
    assert_eq!(scores(&desk.json("run p -m 64M -- echo 2")), [70.0]);
}

#[test]
fn another_programs_config_leaves_a_folder_of_tests_as_it_is() {
    let desk = hydro("theme: dark\n", "1");
    desk.json("run p -- echo ' 2'")
        .gets("AC")
        .never_says("theme");
}

#[test]
fn each_built_in_checker_forgives_what_it_should() {
    let desk = hydro("", "1");
    for (config, output, verdict) in [
        ("checker_type: default", r"2 \n\n", "AC"),
        ("checker_type: default", r" 2\n", "WA"),
        ("checker_type: strict", r"2\r\n", "AC"),
        ("checker_type: strict", "2", "AC"),
        ("checker_type: strict", r"2\n\n", "WA"),
        ("checker_type: testlib\nchecker: rcmp4", "2.0001", "AC"),
        ("checker_type: testlib\nchecker: {file: ncmp}", "+2", "WA"),
        ("checker_type: testlib\nchecker: yesno", "yes", "JE"),
    ] {
        desk.write("p/config.yaml", config);
        desk.json(&format!("run p -- printf '{output}'"))
            .gets(verdict);
    }
}

#[test]
fn a_testlib_checker_goes_by_its_words_and_has_its_own_files() {
    let config = "checker_type: testlib\nchecker: chk.c\nfilename: 007\njudge_extra_files: [key.txt]\nuser_extra_files: [hint.txt]\n";
    let desk = hydro(config, "1");
    ["key", "hint"]
        .iter()
        .for_each(|name| desk.write(&format!("p/{name}.txt"), ""));
    let parrot = r#"char line[99] = ""; fgets(line, 99, fopen(argv[2], "r")); fputs(access("key.txt", R_OK) ? "FAIL" : line, stderr);"#;
    desk.c("p/chk.c", parrot);
    let run = |words: &str| {
        desk.json(&format!(
            "run p -- sh -c 'ls 007.in hint.txt && ! ls key.txt && echo {words} > 007.out'"
        ))
    };
    run("ok").gets("AC");
    run("wrong answer").gets("WA");
    assert_eq!(scores(&run("points 0.25").gets("PC")), [25.0]);
    desk.c_with("p/chk.c", "#include \"testlib.h\"", "");
    run("ok")
        .exits(3)
        .says("put testlib.h")
        .says("in the folder of the checker's source");
}

#[test]
fn an_interactor_alone_decides() {
    let desk = hydro(
        "type: interactive\ninteractor: talk.c\nchecker_type: strict\ncases: [{input: 1.in}]\n",
        "1",
    );
    desk.c(
        "p/talk.c",
        r#"int n; puts("1"); fflush(stdout); scanf("%d", &n); fputs(n == 2 ? "ok" : "wrong answer", stderr);"#,
    );
    actor(&desk, "a.c", "A");
    actor(&desk, "w.c", "W");
    desk.json("run p a.c w.c").gets("AC WA");
}

#[test]
fn what_is_unsupported_or_wrong_is_refused_by_name() {
    for (config, message) in [
        (
            "type: communication",
            "does not support `type: communication`",
        ),
        (
            "type: submit_answer",
            "does not support `type: submit_answer`",
        ),
        ("type: objective", "does not support `type: objective`"),
        (
            "type: remote_judge",
            "does not support `type: remote_judge`",
        ),
        (
            "checker_type: hustoj",
            "does not support `checker_type: hustoj`",
        ),
        (
            "checker_type: syzoj",
            "does not support `checker_type: syzoj`",
        ),
        (
            "type: default\nmulti_pass: 2",
            "does not support Hydro's `multi_pass`",
        ),
        (
            "type: default\nuser_extra_files: [compile.sh]",
            "does not support `compile.sh`",
        ),
        ("checker_type: testlib", "needs a `checker`"),
        (
            "checker_type: testlib\nchecker: rcmp66",
            "did you mean `rcmp6`?",
        ),
        ("time: soon", "`time` is wrong"),
        ("filename: ../x", "not a plain file name"),
        (
            "cases: [{input: ../outside, output: 1.out}]",
            "leads out of the package",
        ),
        ("cases: [{input: 9.in}]", "there is no file p/9.in"),
        (
            "subtasks: [{if: [1], cases: [{input: 1.in}]}]",
            "in a circle",
        ),
        (
            "subtasks: [{if: [3], cases: [{input: 1.in}]}]",
            "`subtasks[0].if[0]` names no subtask",
        ),
        ("subtasks: [{id: 5}]", "subtask 5 has no cases"),
    ] {
        let desk = hydro(config, "1");
        ["outside", "p/compile.sh"]
            .iter()
            .for_each(|name| desk.write(name, ""));
        desk.judge("list p").exits(2).says(message);
    }
    let desk = hydro("time: 1s", "1");
    desk.write("outside", "");
    link(&desk, "p/2.in", "../outside");
    desk.judge("list p")
        .exits(2)
        .says("leads out of the package");
}

/// Lists cases, each given as its number and any further keys.
fn cases(cases: &[(u32, &str)]) -> String {
    let listed: Vec<_> = cases
        .iter()
        .map(|(n, keys)| format!("{{input: {n}.in, output: {n}.out, {keys}}}"))
        .collect();
    format!("cases: [{}]", listed.join(", "))
}

#[test]
fn points_are_shared_out_as_hydro_does() {
    let desk = hydro("", "1 2 3");
    actor(&desk, "a.c", "AAW");
    let [one, two, three] = [1, 2, 3].map(|n| cases(&[(n, "")]));
    for (config, score) in [
        (
            format!(
                "subtasks: [{{type: max, {}}}]",
                cases(&[(1, "score: 15"), (3, "")])
            ),
            15.0,
        ),
        (
            format!(
                "subtasks: [{{score: 40, {}}}]",
                cases(&[(1, "score: 25"), (2, "")])
            ),
            25.0,
        ),
        (
            format!("subtasks: [{{score: 40, {}}}]", cases(&[(1, "score: 70")])),
            40.0,
        ),
        (
            format!("subtasks: [{{score: 0, {one}}}, {{score: 75, {three}}}]"),
            25.0,
        ),
        (
            format!("subtasks: [{{id: 10, {three}}}, {{id: 9, {one}}}, {{id: 2, {two}}}]"),
            66.0,
        ),
        (
            cases(&[(3, "id: 3"), (1, "id: 1, score: 0"), (2, "id: 2")]),
            66.0,
        ),
        ("score: 30".into(), 66.0),
    ] {
        desk.write("p/config.yaml", &config);
        assert_eq!(scores(&desk.json("run p a.c")), [score], "{config}");
    }
}

#[test]
fn a_checkers_partial_result_is_scored_as_hydro_does() {
    let desk = hydro(
        "checker_type: testlib\nchecker: chk.c\ncases: [{input: 1.in, score: 35}]\n",
        "1",
    );
    desk.c(
        "p/chk.c",
        r#"char line[99] = ""; fgets(line, 99, fopen(argv[2], "r")); fputs(line, stderr);"#,
    );
    for (words, verdict, score) in [
        ("points 0.5", "PC", 17.0),
        ("partially correct (10) so so", "PC", 3.0),
        ("wrong answer score(12) near", "PC", 12.0),
        ("wrong answer status(1) score(20)", "AC", 20.0),
        ("wrong answer not score(12)", "WA", 0.0),
        ("fine", "WA", 0.0),
    ] {
        assert_eq!(
            scores(&desk.json(&format!("run p -- echo '{words}'")).gets(verdict)),
            [score],
            "{words}"
        );
    }
    desk.script("own", "exit 0");
    desk.json("run p --checker own -- echo 2").gets("AC");

    desk.write("p/config.yaml", "checker_type: kattis\nchecker: chk.c\n");
    desk.c(
        "p/chk.c",
        r#"int code; scanf("%d", &code); chdir(argv[3]); fputs("45", fopen("score.txt", "w")); return code;"#,
    );
    assert_eq!(scores(&desk.json("run p -- echo 43").gets("PC")), [45.0]);
    assert_eq!(scores(&desk.json("run p -- echo 42").gets("AC")), [100.0]);
}

#[test]
fn only_the_names_that_hydro_matches_are_cases() {
    let desk = hydro("detail: false\n", "q5_1_1 q5_1_2 q5_2_1 extra deep/3");
    actor(&desk, "a.c", "W");
    let outcome = desk
        .json("run p a.c")
        .says("p/deep/3.in")
        .says("p/extra.in");
    assert_eq!(
        (of_cases(&outcome, "name"), scores(&outcome)),
        ("q5_1_1 q5_1_2 q5_2_1".into(), vec![50.0])
    );
    hydro("time: 1s", "only")
        .judge("list p")
        .exits(2)
        .says("p/only.in")
        .says("numbered pairs");
}

#[test]
fn an_ini_file_has_as_many_cases_as_it_announces() {
    let desk = hydro("", "1 2");
    desk.remove("p/config.yaml");
    desk.write("p/config.ini", "1\n1.in|1.out|1|100\n2.in|2.out|1|20\n");
    desk.judge("run p -- echo 2")
        .exits(0)
        .says("announces 1 case but lists 2");
    desk.write("p/config.ini", "3\n1.in|1.out|1|100\n");
    desk.judge("list p")
        .exits(2)
        .says("announces 3 cases but lists 1");
}

#[test]
fn limits_have_hydros_units() {
    let desk = hydro("", "1");
    for (config, milliseconds, mebibytes) in [
        ("time: 2500000us\nmemory: 65537k", 2500.0, 65),
        ("time: '2.5'\nmemory: '128'", 2500.0, 128),
        ("time: 900m\nmemory: 0.5GB", 900.0, 512),
        ("time: 800.5\nmemory: 0", 800.5, 256),
        ("time: 2 seconds\nmemory: 64MiB", 2000.0, 64),
    ] {
        desk.write("p/config.yaml", config);
        let outcome = desk.json("run p -- echo 2");
        assert_eq!(
            figures(&outcome, "time_limit_ms"),
            [milliseconds],
            "{config}"
        );
        assert_eq!(
            figures(&outcome, "memory_limit_bytes"),
            [f64::from(mebibytes << 20)],
            "{config}"
        );
    }
}

#[test]
fn the_settings_may_lie_beside_the_folder_of_tests_or_in_it() {
    let listed = format!("time: 3s\n{}", cases(&[(1, ""), (2, "")]));
    for (place, config, folder) in [
        ("config.yaml", listed.as_str(), "data"),
        ("config.yaml", "time: 3s", "data"),
        ("config.yaml", listed.as_str(), "testdata"),
        ("testdata/config.yaml", "time: 3s", "testdata"),
        ("data/config.yml", listed.as_str(), "data"),
    ] {
        let desk = hydro("", &format!("{folder}/1 {folder}/2"));
        desk.remove("p/config.yaml");
        desk.write(&format!("p/{place}"), config);
        let outcome = desk.json("run p -- echo 2").never_says("warning:");
        assert_eq!(
            (scores(&outcome), figures(&outcome, "time_limit_ms")[0]),
            (vec![50.0], 3000.0),
            "{place}"
        );
        desk.write("p/problem.yaml", "title: Twice\n");
        desk.judge("list p").exits(0).says("Twice");
    }
}

#[test]
fn a_checker_is_built_in_its_own_language_and_dialect() {
    let desk = hydro(
        "checker_type: testlib\nchecker: {file: judge.txt, lang: c}\n",
        "1",
    );
    desk.c(
        "p/judge.txt",
        r#"fputs(__STDC_VERSION__ == 199901L ? "ok " : "wrong answer ", stderr);"#,
    );
    desk.json("run p -- echo 2").gets("AC");
}

#[test]
#[ignore = "needs g++"]
fn a_code_names_the_cpp_standard() {
    let config =
        "checker_type: testlib\nchecker: {file: chk.cc, lang: cc.cc11o2}\nlangs: [cc.cc17]\n";
    let desk = hydro(config, "1");
    desk.write(
        "p/chk.cc",
        "#include <cstdio>\nint main() { if (__cplusplus == 201103L) fputs(\"ok \", stderr); }\n",
    );
    desk.write("a.cpp", "int main() { return __cplusplus != 201703L; }\n");
    desk.json("run p a.cpp").gets("AC");
}

#[test]
fn extra_files_of_any_kind_can_be_included_and_are_not_compiled_alone() {
    let desk = hydro("user_extra_files: [twice.c, factor.txt, other.c]\n", "1");
    desk.write(
        "p/twice.c",
        "int twice(int n) { return n *\n#include \"factor.txt\"\n; }\n",
    );
    desk.write("p/factor.txt", "2\n");
    desk.c("p/other.c", "return 1;");
    desk.c_with(
        "a.c",
        "#include \"twice.c\"",
        r#"printf("%d\n", twice(1));"#,
    );
    desk.json("run p a.c").gets("AC");
}

#[test]
fn a_lemon_checker_is_told_the_points_and_writes_its_own() {
    let desk = hydro("checker_type: lemon\nchecker: chk.c\n", "1 2");
    let checker = r#"fprintf(fopen(argv[5], "w"), "%d", atoi(argv[4]) - 7);"#;
    desk.c("p/chk.c", checker);
    actor(&desk, "a.c", "");
    assert_eq!(scores(&desk.json("run p a.c").gets("PC")), [86.0]);
}
