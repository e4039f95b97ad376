//! Tasks in the Italian format of CMS.

use super::{actor, of_cases, scores, snapshot, unexpected};
use crate::support::Desk;

const STREAMS: &str = "infile: ''\noutfile: ''\n";

/// Prints its first argument.
pub const ECHO: &str = "puts(argv[1]);";
/// Calls `twice`, and compiles only with `EVAL`.
pub const GRADER: &str = r#"int n = EVAL; scanf("%d", &n); printf("%d\n", twice(n));"#;
/// Gives half the points to the output -1.
pub const CHECKER: &str = r#"int want, got = 0;
    fscanf(fopen(argv[2], "r"), "%d", &want); fscanf(fopen(argv[3], "r"), "%d", &got);
    puts(got == want ? "1" : got == -1 ? "0.5" : "0");"#;
/// Sends the input to two processes, and wants each to reply with it times its index plus one.
pub const MANAGER: &str = r#"int n, a = 0, b = 0; scanf("%d", &n);
    FILE *to = fopen(argv[2], "w"), *from = fopen(argv[1], "r");
    fprintf(to, "%d\n", n); fflush(to); fscanf(from, "%d", &a);
    to = fopen(argv[4], "w"), from = fopen(argv[3], "r");
    fprintf(to, "%d\n", n); fflush(to); fscanf(from, "%d", &b);
    printf("%d\n", a == n && b == 2 * n);"#;
/// Answers that manager through named pipes.
pub const PIPE_STUB: &str = r#"FILE *in = fopen(argv[1], "r"), *out = fopen(argv[2], "w");
    int n; fscanf(in, "%d", &n); fprintf(out, "%d\n", atoi(argv[3]) ? twice(n) : n);"#;
/// Answers that manager on the standard streams.
pub const STREAM_STUB: &str =
    r#"int n; scanf("%d", &n); printf("%d\n", atoi(argv[1]) ? twice(n) : n);"#;
pub const DECLARATION: &str = "int twice(int n);\n";

/// Writes a solution of a function task.
pub fn function(desk: &Desk, name: &str, result: &str) {
    desk.write(name, format!("int twice(int n) {{ return {result}; }}\n"));
}

/// The task `p` with `count` stored tests.
fn task(yaml: &str, count: u32) -> Desk {
    let desk = Desk::new();
    let keys = "name: p\ntitle: P\ntime_limit: 0.2\nmemory_limit: 64\ntoken_mode: disabled\n";
    desk.write("p/task.yaml", format!("{keys}{yaml}"));
    for n in 1..=count {
        desk.write(&format!("p/input/input{}.txt", n - 1), format!("{n}\n"));
        let answer = format!("{}\n", 2 * n);
        desk.write(&format!("p/output/output{}.txt", n - 1), answer);
    }
    desk
}

#[test]
fn a_subtask_of_gen_scores_by_its_worst_test() {
    let desk = task(&format!("{STREAMS}colour: red\n"), 4);
    let list = "\u{feff}# N\r\n# ST: 0\r\n#COPY: x\r\n#ST: 40\r\n2 # even\r\n3\r\n#ST: 60\r\n4\r\n";
    desk.write("p/gen/GEN", list);
    desk.c("p/check/checker.c", CHECKER);
    desk.write("p/check/checker", "built for another machine");
    actor(&desk, "half.c", "AWAA");
    actor(&desk, "crash.c", "AAAR");
    let run = desk.json("run p half.c crash.c").gets("PC RE");
    assert_eq!(scores(&run), [80.0, 40.0]);
    let names = "subtask0/000 subtask1/001 subtask1/002 subtask2/003";
    assert_eq!(of_cases(&run, "name"), names);
    run.says("unknown key `colour`");
    desk.json("run p crash.c --case sample").gets("AC");
}

#[test]
fn files_are_the_default_and_lines_count() {
    let desk = task("total_value: 50\n", 2);
    let body = r#"int n; freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout);
        scanf("%d", &n); printf(n == 1 ? " %d \n\n" : "\n%d\n", 2 * n);"#;
    desk.c("files.c", body);
    actor(&desk, "streams.c", "");
    let run = desk.json("run p files.c");
    assert_eq!(of_cases(&run, "verdict"), "AC WA");
    assert_eq!(scores(&run), [25.0]);
    desk.json("run p files.c --compare tokens").gets("AC");
    desk.json("run p streams.c").exits(1);
    desk.json("run p streams.c --io stdio").gets("AC");
}

#[test]
fn score_type_overrides_gen() {
    for (score_type, parameters, score) in [
        ("Sum", "7", 14.0),
        ("GroupMin", "[[30, 1], [70, 2]]", 30.0),
        ("GroupMul", "[[30, '00[01]'], [70, '000|002']]", 70.0),
        ("GroupMin", "[{max_score: 9, testcases: ['002']}]", 9.0),
    ] {
        let keys = format!("score_type: {score_type}\nscore_type_parameters: {parameters}\n");
        let desk = task(&format!("{STREAMS}n_input: 3\n{keys}"), 3);
        desk.write("p/gen/GEN", "#ST: 100\n1\n");
        actor(&desk, "a.c", "AWA");
        assert_eq!(scores(&desk.json("run p a.c")), [score], "{parameters}");
    }
}

#[test]
fn absent_tests_are_generated_and_check_comments_hold() {
    let desk = task(STREAMS, 0);
    let list =
        "#ST: 30\n#STNAME: small\n#COPY: gen/one\n#ST: 70\n#STNAME: big\n#STDEP: small\n50\n";
    desk.write("p/gen/GEN", list);
    desk.write("p/gen/one", "1\n");
    desk.c("p/gen/generatore.c", ECHO);
    let validator = r#"int n; fscanf(fopen(argv[1], "r"), "%d", &n);
        if (n > (atoi(argv[2]) == 1 ? 9 : 99)) return 1;"#;
    desk.c("p/gen/valida.c", validator);
    desk.write("p/sol/p.h", DECLARATION);
    desk.c_with("p/sol/grader.c", "#include \"p.h\"", GRADER);
    desk.write("p/sol/template.c", "not a solution");
    function(&desk, "p/sol/soluzione.c", "2 * n");
    function(&desk, "p/sol/unlabelled.c", "0");
    let checks = "/* @check-accepted: sm* */\n// @check-wrong-answer: big\n";
    function(&desk, "p/sol/honest.c", &format!("2 {checks}"));
    function(&desk, "p/sol/liar.c", &format!("2 * n {checks}"));
    let before = snapshot(&desk.path("p"));
    let check = desk.json("check p").gets("AC WA AC WA").exits(1);
    assert_eq!(unexpected(&check), "liar.c");
    assert_eq!(scores(&check), [100.0, 30.0, 100.0, 0.0]);
    assert_eq!(of_cases(&check, "name"), "small/000 big/000 big/001");
    assert_eq!(snapshot(&desk.path("p")), before);

    desk.write("p/gen/one", "10\n");
    desk.judge("check p").says("the validator refuses it");
}

#[test]
fn cases_gen_chooses_generators_and_validators() {
    let desk = task("", 0);
    desk.write("p/task.yaml.orig", "title: P\ntime_limit: 1\n");
    let list = ": GEN default gen/echo.sh N\n:GEN next gen/next.c\n: VAL same gen/same.c $N\n\
        : CONSTRAINT 1 <= $N\n: SUBTASK 10 a\n: VAL same\n1\n\
        : SUBTASK 90 b # the rest\n: GEN next\n1\n: RUN default '3'\n";
    desk.write("p/gen/cases.gen", list);
    super::link(&desk, "p/gen/echo.sh", "/bin/echo");
    desk.c("p/gen/next.c", r#"printf("%d\n", atoi(argv[1]) + 1);"#);
    let validator = r#"int n; scanf("%d", &n); return n != atoi(argv[1]);"#;
    desk.c("p/gen/same.c", validator);
    actor(&desk, "p/sol/solution.c", "");
    actor(&desk, "a.c", "AWR");
    let run = desk.json("run p a.c");
    assert_eq!(of_cases(&run, "verdict"), "AC WA RE");
    assert_eq!(scores(&run), [10.0]);
}

#[test]
fn a_manager_makes_a_communication_task() {
    for (keys, stub) in [("", PIPE_STUB), ("user_io: std_io\n", STREAM_STUB)] {
        let desk = task(&format!("num_processes: 2\n{keys}"), 1);
        desk.c("p/check/manager.c", MANAGER);
        desk.c_with("p/sol/stub.c", DECLARATION, stub);
        function(&desk, "right.c", "2 * n");
        function(&desk, "wrong.c", "n");
        desk.json("run p right.c wrong.c").gets("AC WA");
    }
}

#[test]
fn outputs_have_the_names_of_cms() {
    let desk = task("output_only: True\n", 3);
    desk.write("mine/output_000.txt", "2\n");
    desk.write("mine/output_002.txt", "6\n");
    assert_eq!(of_cases(&desk.json("run p mine"), "verdict"), "AC WA AC");
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    for (yaml, file, content, message) in [
        ("output_only_testcases: 0, 1", "x", "", "output-only tests"),
        ("score_type: GroupThreshold", "x", "", "GroupThreshold"),
        ("score_type: GroupMul", "check/checker.c", "", "GroupMul"),
        ("", "sol/manager.c", "", "TwoSteps"),
        ("", "check/controller.c", "", "controller"),
        ("max_score: 9", "managers/generator.py", "", "Terry"),
        ("n_input: 2", "x", "", "input1.txt is absent"),
        ("n_input: 2", "gen/GEN", "#ST: 100\n1", "subtasks have 1"),
        ("", "gen/GEN", "1\n2", "GEN:2: there is no input/input1.txt"),
        ("", "gen/GEN", "#ST: many", "`many` is not a number"),
        ("", "gen/GEN", "#ST: 1\n1\n#ST: 99", "but no tests"),
        (
            "",
            "gen/GEN",
            "1\n#COPY: ../a.c",
            "leads out of the package",
        ),
        ("", "input/input1.txt", "2", "001 has no answer"),
        ("", "sol/a.c", "// @check-acepted: *", "accepted"),
    ] {
        let desk = task(yaml, 1);
        desk.write(&format!("p/{file}"), content);
        desk.write("a.c", "");
        desk.judge("run p a.c").exits(2).says(message);
    }
}

#[test]
fn a_generator_may_not_import_from_outside() {
    let desk = task(STREAMS, 0);
    desk.write("p/gen/GEN", "1\n");
    desk.c_with("p/gen/generator.c", "#include \"shared.h\"", ECHO);
    desk.write("shared.h", "");
    super::link(&desk, "p/gen/shared.h", "../../shared.h");
    actor(&desk, "p/sol/solution.c", "");
    let check = desk.judge("check p").exits(2);
    check.says("shared.h leads out of the package");
}

#[test]
fn a_folder_of_tests_may_have_another_tools_task_yaml() {
    let desk = Desk::with_sums(1);
    desk.write("sum/task.yaml", "steps: []\n");
    desk.write("sum/problem.json", "{\"name\": \"sum\"}");
    desk.c("a.c", crate::support::SUM);
    desk.json("run sum a.c").gets("AC");
}
