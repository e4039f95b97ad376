//! Tasks of TPS, in its source layout and as it exports them for CMS.

use super::cms::{CHECKER, DECLARATION, ECHO, GRADER, MANAGER, PIPE_STUB, STREAM_STUB, function};
use super::{actor, of_cases, scores, snapshot, unexpected};
use crate::support::Desk;

/// The task `p` in the source layout. `keys` go into its problem.json.
fn source(keys: &str) -> Desk {
    let desk = Desk::new();
    let limits = "\"time_limit\": 0.2,\r\n\t\"memory_limit\": 64";
    let json = format!("\u{feff}{{\r\n\t\"name\": \"p\", {limits}, {keys}}}");
    desk.write("p/problem.json", json);
    let subtasks = r#"{"subtask_sensitive_validators": ["bound.c {subtask}"], "subtasks": {
        "small": {"index": 1, "score": 30}, "samples": {"index": 0, "score": 0},
        "full": {"index": 2, "score": 70, "validators": []}}}"#;
    desk.write("p/subtasks.json", subtasks);
    let data = "@subtask samples\nmanual one\n\n@testset pair\n# even\necho\t2\n\
        @subtask small\n@include samples pair\n@subtask full\n@include small\necho 30\n";
    desk.write("p/gen/data", data);
    desk.write("p/gen/manual/one", "1\r\n");
    desk.c("p/gen/echo.c", ECHO);
    let validator = r#"int n; scanf("%d", &n); return n > 9 && strcmp(argv[1], "full");"#;
    desk.c("p/validator/bound.c", validator);
    let solutions = r#"{"model.c": {"verdict": "model_solution"}}"#;
    desk.write("p/solutions.json", solutions);
    function(&desk, "p/solution/model.c", "2 * n");
    desk
}

/// The exported task `p`, with the tests 1-01 and 2-01 in two subtasks.
fn export(task_type: &str, parameters: &str) -> Desk {
    let desk = Desk::new();
    let json = format!(
        r#"{{"code": "p", "name": "P", "time_limit": 0.2, "memory_limit": 67108864,
        "task_type": "{task_type}", "task_type_params": {parameters}}}"#
    );
    desk.write("p/problem.json", json);
    desk.case("p/tests/1-01", "1\n", "2\n");
    desk.case("p/tests/2-01", "2\n", "4\n");
    let (one, two) = (r#"["1-01"]"#, r#"["1-01", "2-01"]"#);
    for (name, score, tests) in [("a", 40, one), ("b", 60, two)] {
        let json = format!(r#"{{"score": {score}, "testcases": {tests}}}"#);
        desk.write(&format!("p/subtasks/{name}.json"), json);
    }
    desk
}

#[test]
fn tests_are_generated_and_verdicts_hold_by_subtask() {
    let desk = source(r#""type": "Batch""#);
    desk.write("p/grader/cpp/p.h", DECLARATION);
    desk.c_with("p/grader/cpp/grader.c", "#include \"p.h\"", GRADER);
    desk.c("p/checker/checker.c", CHECKER);
    let solutions = r#"{"model.c": {"verdict": "model_solution"}, "gone.c": {"verdict": "correct"},
        "a.c": {"verdict": "partially_correct", "except": {"small": "correct"}},
        "b.c": {"verdict": "incorrect", "except": {"small": "correct"}},
        "c.c": {"verdict": "time_limit"}}"#;
    desk.write("p/solutions.json", solutions);
    function(&desk, "p/solution/a.c", "n > 9 ? -1 : 2 * n");
    function(&desk, "p/solution/b.c", "2");
    function(&desk, "p/solution/c.c", "0");
    let before = snapshot(&desk.path("p"));
    let check = desk.json("check p").gets("AC PC WA WA").exits(1);
    assert_eq!(scores(&check), [100.0, 65.0, 0.0, 0.0]);
    assert_eq!(unexpected(&check), "b.c c.c");
    let names = "samples/0-01 small/0-01 small/pair-01 full/0-01 full/pair-01 full/2-01";
    assert_eq!(of_cases(&check, "name"), names);
    check.says("`gone.c` is left out");
    assert_eq!(snapshot(&desk.path("p")), before);

    // The header turns the input 1 into 11, which is too large for the samples.
    desk.write("p/gen/input.header", "1");
    desk.judge("check p").says("the validator refuses it");
}

#[test]
fn tests_that_tps_has_generated_are_used() {
    let desk = source(r#""type": "Batch", "has_grader": false, "has_checker": false"#);
    desk.write("p/tests/mapping", "small x\nfull x\nfull y\n");
    desk.case("p/tests/x", "1\n", "2\n");
    desk.case("p/tests/y", "2\n", "4\n");
    actor(&desk, "a.c", "AW");
    let run = desk.json("run p a.c");
    assert_eq!(of_cases(&run, "name"), "small/x full/x full/y");
    assert_eq!(scores(&run), [30.0]);
}

#[test]
fn only_old_scripts_run_a_checker_after_the_manager() {
    let desk = source(r#""type": "Communication", "num_processes": 2"#);
    desk.c("p/grader/manager.c", MANAGER);
    desk.c_with("p/grader/cpp/grader.c", DECLARATION, PIPE_STUB);
    desk.c("p/checker/checker.c", r#"puts("0.5");"#);
    assert_eq!(scores(&desk.json("check p")), [50.0]);
    desk.write("p/scripts/internal/problem_data.sh", "has_checker");
    assert_eq!(scores(&desk.json("check p")), [100.0]);
}

#[test]
fn an_export_may_lack_tests_and_its_header() {
    let desk = export("Batch", r#""{}""#);
    let subtask = r#"{"score": 40, "testcases": ["1-01", "1-02"]}"#;
    desk.write("p/subtasks/a.json", subtask);
    desk.case("p/tests/spare", "1\n", "9\n");
    desk.write("p/attachments/cpp/p.h", DECLARATION);
    desk.c_with("p/graders/grader.c", "#include \"p.h\"", GRADER);
    function(&desk, "p/solutions/model_solution/a.c", "2 * n");
    function(&desk, "p/solutions/incorrect/b.c", "2");
    function(&desk, "p/solutions/other/c.c", "0");
    function(&desk, "p/solutions/runtime_error/d.c", "0");
    let check = desk.json("check p");
    assert_eq!(scores(&check), [100.0, 40.0, 0.0, 0.0]);
    assert_eq!(unexpected(&check), "runtime_error/d.c");
    check.says("too high: 1-02").says("no subtask lists: spare");
}

#[test]
fn the_programs_tell_what_the_parameters_leave_out() {
    let stated = r#""{\"task_type_parameters_Communication_num_processes\": 2}""#;
    for (parameters, stub, is_inferred) in [
        (r#""{}""#, STREAM_STUB, true),
        (stated, PIPE_STUB, false),
        (r#"[2, "stub", "std_io"]"#, STREAM_STUB, false),
    ] {
        let desk = export("Communication", parameters);
        desk.c("p/graders/manager.c", MANAGER);
        desk.c_with("p/graders/grader.c", DECLARATION, GRADER);
        desk.c_with("p/graders/stub.c", DECLARATION, stub);
        function(&desk, "a.c", "2 * n");
        let run = desk.json("run p a.c").gets("AC");
        match is_inferred {
            true => run.says("2 are run"),
            false => run.never_says("are run"),
        };
    }
}

#[test]
fn outputs_have_the_names_of_cms() {
    let desk = export("OutputOnly", r#"["diff"]"#);
    desk.write("mine/output_1-01.txt", "2\n");
    let run = desk.json("run p mine");
    assert_eq!(of_cases(&run, "verdict"), "AC AC WA");
}

#[test]
fn what_cannot_be_judged_is_refused_by_name() {
    let refuses = |desk: Desk, message: &str| {
        desk.write("a.c", "");
        desk.judge("run p a.c").exits(2).says(message);
    };
    refuses(source(r#""type": "TwoSteps""#), "type TwoSteps");
    refuses(source(r#""type": "Batch""#), "\"has_grader\": false");
    refuses(source(r#""type": "Batch","#), "problem.json: trailing");
    refuses(source(r#""type": "OutputOnly""#), "\"has_checker\": false");
    refuses(export("BatchAndOutput", "null"), "output-only tests");
    refuses(export("Batch", r#"["grader"]"#), "graders/grader.cpp");
    refuses(export("Communication", "null"), "graders/manager.cpp");
    refuses(export("OutputOnly", r#"["comparator"]"#), "checker.cpp");
    for (data, message) in [
        ("echo 1", "data:1: this line must follow"),
        ("@subtask full\n@include small", "called `small`"),
        ("@subtask full\nother 1", "no program gen/other"),
        ("@subtask huge\necho 1", "`huge` is not in subtasks.json"),
        ("@subtask full\ncopy ../../a.c", "leads out of the package"),
    ] {
        let desk = source(r#""type": "OutputOnly", "has_checker": false"#);
        desk.write("p/gen/data", data);
        refuses(desk, message);
    }
}
