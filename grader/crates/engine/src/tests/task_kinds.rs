//! The driver on each kind of task, both for judging and for writing an answer.

use judge_base::text::read_start;
use judge_model::problem::{IoMode, Protocol};
use judge_sandbox::CrashKind;

use super::*;
use crate::Input;

const ACCEPT: i32 = 42;
const REJECT: i32 = 43;

/// The jury's programs speak the Kattis protocol. `double` is the right solution in the problems
/// that have two passes.
fn jury() -> FakeBackend {
    FakeBackend::default()
        .program("double", |process| {
            let number: u32 = process.read_line().parse().unwrap();
            process.print(number * 2);
            process.use_cpu_ms(u64::from(100 / number));
        })
        .program("checker", |process| {
            let is_right = process.read_line() == process.read_file("answer");
            process.exit(if is_right { ACCEPT } else { REJECT });
        })
        // It feeds the first output back in, and checks the second.
        .program("two-pass-checker", |process| {
            let output = process.read_line();
            let goes_on = !output.is_empty() && ask_for_second_pass(process, &output);
            let is_right = goes_on || output == process.read_file("answer");
            process.exit(if is_right { ACCEPT } else { REJECT });
        })
        // It accepts any reply, and hands it to the checker.
        .program("interactor", |process| drop(converse(process)))
        .program("two-pass-interactor", |process| {
            let reply = converse(process);
            ask_for_second_pass(process, &reply);
        })
}

fn converse(process: &mut Process) -> String {
    process.print(process.read_file("input"));
    let reply = process.read_line();
    process.write_file("output", &reply);
    process.exit(if reply.is_empty() { REJECT } else { ACCEPT });
    reply
}

/// Returns false if this is the second pass already.
fn ask_for_second_pass(process: &mut Process, input: &str) -> bool {
    let is_first = process.read_file("feedback/state").is_empty();
    if is_first {
        process.write_file("feedback/state", "second");
        process.write_file("feedback/nextpass.in", input);
    }
    is_first
}

/// A problem whose only case has the input 1.
fn problem(fixture: &Fixture, answer: &str, passes: Option<u32>) -> Problem {
    let mut problem = fixture.problem(1);
    problem.cases[0].answer = Some(fixture.file(&format!("{answer}.ans"), answer));
    problem.task.rules.protocol = Protocol::Kattis;
    problem.task.rules.max_passes = passes;
    problem
}

fn prepare(
    fixture: &Fixture,
    problem: Problem,
    checker: Option<&str>,
    interactor: Option<&str>,
) -> Arc<PreparedProblem> {
    let [checker, interactor] =
        [checker, interactor].map(|name| name.map(|name| fixture.plan(name)));
    PreparedProblem::with_plans(problem, checker, interactor)
}

fn answer_by_double(
    fixture: &Fixture,
    prepared: &PreparedProblem,
) -> judge_base::error::Result<std::fs::File> {
    fixture.engine().on_one_worker(|worker| {
        let reference = worker
            .build("double", &fixture.plan("double"))?
            .into_program()?;
        worker.answer(prepared, &reference, &Input::of_bytes(worker, b"1\n")?)
    })
}

/// Each kind of task, with the answer that `double` deserves in it.
fn kinds(fixture: &Fixture) -> Vec<(Arc<PreparedProblem>, &'static str)> {
    let kind = |answer, passes, checker, interactor| {
        (
            prepare(
                fixture,
                problem(fixture, answer, passes),
                checker,
                interactor,
            ),
            answer,
        )
    };
    vec![
        kind("2", None, None, None),
        kind("2", None, Some("checker"), None),
        kind("2", None, Some("checker"), Some("interactor")),
        kind("4", Some(2), Some("two-pass-checker"), None),
        kind("4", Some(2), Some("checker"), Some("two-pass-interactor")),
    ]
}

#[test]
fn every_kind_of_task_accepts_a_right_solution_and_rejects_a_wrong_one() {
    let fixture = Fixture::new(1, jury());
    for (index, (prepared, _)) in kinds(&fixture).into_iter().enumerate() {
        let judge = |program| {
            verdicts(&fixture.judge(
                fixture.job_on(program, prepared.clone()),
                JudgeOptions::default(),
            ))
        };
        assert_eq!(
            [judge("double"), judge("echo")],
            ["AC", "WA"],
            "kind {index}"
        );
    }
}

#[test]
fn in_every_kind_of_task_the_reference_writes_the_answer_of_the_last_pass() {
    let fixture = Fixture::new(1, jury());
    for (index, (prepared, expected)) in kinds(&fixture).into_iter().enumerate() {
        let answer = answer_by_double(&fixture, &prepared);

        let (text, _) = read_start(&answer.unwrap(), 100).unwrap();
        assert_eq!(text.trim_ascii(), expected.as_bytes(), "kind {index}");
    }
}

#[test]
fn the_slowest_pass_gives_the_time() {
    let fixture = Fixture::new(1, jury());
    let prepared = prepare(
        &fixture,
        problem(&fixture, "4", Some(2)),
        Some("two-pass-checker"),
        None,
    );
    assert_eq!(
        fixture
            .judge(fixture.job_on("double", prepared), JudgeOptions::default())
            .cases[0]
            .cpu_ms,
        100.0
    );
}

#[test]
fn a_pass_too_many_is_the_checkers_fault() {
    let fixture = Fixture::new(1, jury());
    let prepared = prepare(
        &fixture,
        problem(&fixture, "4", Some(1)),
        Some("two-pass-checker"),
        None,
    );
    let result = fixture.judge(fixture.job_on("double", prepared), JudgeOptions::default());
    assert_eq!(verdicts(&result), "JE");
    assert!(
        result.cases[0]
            .message
            .starts_with("the checker asked for more than")
    );
}

#[test]
fn a_pass_that_writes_to_the_wrong_place_gets_a_hint() {
    let fixture = Fixture::new(1, jury());
    let mut problem = problem(&fixture, "4", Some(2));
    problem.task.rules.output.mode = IoMode::File;
    let prepared = prepare(&fixture, problem, Some("two-pass-checker"), None);
    let result = fixture.judge(fixture.job_on("double", prepared), JudgeOptions::default());
    let message = &result.cases[0].message;
    assert!(
        message.starts_with("pass 1: ") && message.contains("task.out"),
        "{message}"
    );
}

#[test]
fn a_crash_is_not_blamed_on_the_reply_that_it_left_out() {
    let backend = jury().program("crash", |process| process.crash(CrashKind::Segmentation));
    let fixture = Fixture::new(1, backend);
    let prepared = prepare(
        &fixture,
        problem(&fixture, "2", None),
        None,
        Some("interactor"),
    );
    assert_eq!(
        verdicts(&fixture.judge(fixture.job_on("crash", prepared), JudgeOptions::default())),
        "RE"
    );
}

#[test]
fn an_answer_from_passes_that_ended_too_early_is_refused() {
    let backend = jury().program("needs-answer", |process| {
        let output = process.read_line();
        let goes_on =
            !process.read_file("answer").is_empty() && ask_for_second_pass(process, &output);
        process.exit(if goes_on || output == process.read_file("answer") {
            ACCEPT
        } else {
            REJECT
        });
    });
    let fixture = Fixture::new(1, backend);
    let prepared = prepare(
        &fixture,
        problem(&fixture, "4", Some(2)),
        Some("needs-answer"),
        None,
    );
    let error = answer_by_double(&fixture, &prepared).unwrap_err();
    assert!(
        error.message.starts_with("the reference failed: pass 2"),
        "{error}"
    );
}
