//! The order of work, the limits of the queue, and what is skipped or run again.

use std::sync::mpsc;

use judge_base::error::ErrorKind;
use judge_model::problem::Group;
use judge_model::verdict::Verdict;
use judge_sandbox::CrashKind;

use super::*;
use crate::CachePolicy;

fn wrong_on(case: &'static str) -> FakeBackend {
    FakeBackend::default().program("wrong", move |process| {
        if echo(process) == case {
            process.print("extra");
        }
    })
}

#[test]
fn the_cases_of_a_built_solution_go_before_the_next_solution() {
    let fixture = Fixture::new(1, wrong_on("2"));
    let jobs = [fixture.job("wrong", 2), fixture.job("echo", 2)];
    let results = fixture
        .engine()
        .judge(&jobs, JudgeOptions::default())
        .unwrap();
    assert_eq!(
        Vec::from_iter(results.iter().map(verdicts)),
        ["AC WA", "AC AC"]
    );
    assert_eq!(
        fixture.backend.runs(),
        ["wrong 1", "wrong 2", "echo 1", "echo 2"]
    );
}

#[test]
fn every_worker_takes_a_case_of_one_job() {
    let gate = Gate::default();
    let fixture = Fixture::new(3, held_at(&gate));
    let (sender, events) = mpsc::channel();
    fixture.submit("held", 5, &sender);
    gate.wait_until_holding(3);
    assert_eq!(fixture.backend.runs().len(), 3);
    gate.open();
    assert_eq!(verdicts(&next_result(&events).1), "AC AC AC AC AC");
}

#[test]
fn a_case_is_reported_while_its_job_still_runs() {
    let gate = Gate::default();
    let held = gate.clone();
    let backend = FakeBackend::default().program("slow", move |process| {
        if echo(process) == "2" {
            process.wait_at(&held);
        }
    });
    let fixture = Fixture::new(1, backend);
    let (sender, events) = mpsc::channel();
    fixture.submit("slow", 2, &sender);
    assert!(
        matches!(next_event(&events), JobEvent::CaseFinished { result, .. } if result.name == "1")
    );
    gate.open();
    assert_eq!(verdicts(&next_result(&events).1), "AC AC");
}

#[test]
fn a_second_client_is_served_while_the_first_is_busy() {
    let gate = Gate::default();
    let fixture = Fixture::new(2, held_at(&gate));
    let (sender, events) = mpsc::channel();
    fixture.submit("held", 1, &sender);
    gate.wait_until_holding(1);
    assert_eq!(
        verdicts(&fixture.judge(fixture.job("echo", 2), JudgeOptions::default())),
        "AC AC"
    );
    gate.open();
    assert_eq!(verdicts(&next_result(&events).1), "AC");
}

#[test]
fn a_full_queue_refuses_jobs_until_a_result_has_been_read() {
    let fixture = Fixture::with_capacity(1, 2, FakeBackend::default());
    let (engine, job) = (fixture.engine(), fixture.job("echo", 0));
    let (sender, events) = mpsc::channel();
    let try_submit = || {
        engine
            .try_submit(&job, JudgeOptions::default(), &sender)
            .is_some()
    };
    assert!(try_submit() && try_submit());
    let (first, _second) = (next_event(&events), next_event(&events));
    // Both jobs have ended, but their reader still holds the results.
    assert!(!try_submit());
    drop(first);
    assert!(try_submit());
    assert!(!try_submit());
}

#[test]
fn many_jobs_pass_through_a_small_queue_from_two_clients() {
    let fixture = Fixture::with_capacity(2, 1, wrong_on("1"));
    let jobs = Vec::from_iter((0..20).map(|index| fixture.job(["echo", "wrong"][index % 2], 1)));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let results = fixture
                    .engine()
                    .judge(&jobs, JudgeOptions::default())
                    .unwrap();
                assert_eq!(
                    Vec::from_iter(results.iter().map(verdicts)),
                    ["AC", "WA"].repeat(10)
                );
            });
        }
    });
}

#[test]
fn nothing_is_kept_of_a_job_that_has_ended() {
    let fixture = Fixture::new(1, FakeBackend::default());
    let job = fixture.job("echo", 3);
    let problem = Arc::downgrade(&job.prepared.problem);
    fixture.judge(job, JudgeOptions::default());
    // The only thread gets to this after it has let go of the job.
    fixture.engine().on_one_worker(|_| Ok(())).unwrap();
    assert!(problem.upgrade().is_none());
}

#[test]
fn a_job_with_no_cases_ends() {
    let fixture = Fixture::new(2, FakeBackend::default());
    let result = fixture.judge(fixture.job("echo", 0), JudgeOptions::default());
    assert!(result.cases.is_empty() && !result.incomplete);
}

#[test]
fn a_compile_error_runs_nothing() {
    let fixture = Fixture::new(1, FakeBackend::default());
    let job = Job {
        build_plan: BuildPlan::Refused("no semicolon".into()),
        ..fixture.job("echo", 2)
    };
    let result = fixture.judge(job, JudgeOptions::default());
    assert_eq!(
        (result.verdict, &*result.message),
        (Verdict::Ce, "no semicolon")
    );
    assert!(fixture.backend.runs().is_empty());
}

#[test]
fn a_missing_input_ends_the_batch_with_its_error() {
    let fixture = Fixture::new(1, FakeBackend::default());
    let jobs = [fixture.job("echo", 3), fixture.job("echo", 3)];
    std::fs::remove_file(&jobs[0].prepared.problem.cases[1].input).unwrap();
    let error = fixture
        .engine()
        .judge(&jobs, JudgeOptions::default())
        .unwrap_err();
    assert_eq!(error.kind, ErrorKind::Input);
    assert_eq!(fixture.backend.runs(), ["echo 1"]);
    assert_eq!(
        verdicts(&fixture.judge(fixture.job("echo", 1), JudgeOptions::default())),
        "AC"
    );
}

#[test]
fn fail_fast_skips_a_later_case_even_if_it_has_already_run() {
    let gate = Gate::default();
    let held = gate.clone();
    let backend = FakeBackend::default().program("wrong", move |process| {
        if echo(process) == "1" {
            process.wait_at(&held);
            process.print("extra");
        }
    });
    let fixture = Fixture::new(2, backend);
    let (sender, events) = mpsc::channel();
    let options = JudgeOptions {
        fail_fast: true,
        ..JudgeOptions::default()
    };
    fixture
        .engine()
        .submit(fixture.job("wrong", 2), options, &sender)
        .unwrap();
    assert!(
        matches!(next_event(&events), JobEvent::CaseFinished { result, .. } if result.verdict == Verdict::Ac)
    );
    gate.open();
    assert_eq!(verdicts(&next_result(&events).1), "WA SKIP");
}

#[test]
fn a_failure_skips_the_rest_of_its_group_and_the_groups_that_need_it() {
    let fixture = Fixture::new(1, wrong_on("1"));
    let mut problem = fixture.problem(4);
    let mut add = |name: &str, needs| {
        problem.scoring.add(Group {
            name: name.into(),
            stops: true,
            needs,
            ..Group::default()
        })
    };
    let small = add("small", vec![]);
    let groups = [
        small,
        small,
        add("large", vec![small]),
        add("other", vec![]),
    ];
    for (case, group) in problem.cases.iter_mut().zip(groups) {
        case.group = group;
    }
    let result = fixture.judge(
        fixture.job_on("wrong", PreparedProblem::new(problem)),
        JudgeOptions::default(),
    );
    assert_eq!(verdicts(&result), "WA SKIP SKIP AC");
    assert_eq!(result.cases[2].message, "the group small did not pass");
    assert_eq!(fixture.backend.runs(), ["wrong 1", "wrong 4"]);
}

#[test]
fn a_near_miss_runs_again_only_if_it_may_have_had_company() {
    for (workers, expected, runs) in [(2, "AC AC", 3), (1, "TLE AC", 2)] {
        let tries = AtomicUsize::new(0);
        let backend = FakeBackend::default().program("near", move |process| {
            if echo(process) == "1" && tries.fetch_add(1, Ordering::Relaxed) == 0 {
                process.use_cpu_ms(2100);
            }
        });
        let fixture = Fixture::new(workers, backend);
        assert_eq!(
            verdicts(&fixture.judge(fixture.job("near", 2), JudgeOptions::default())),
            expected
        );
        assert_eq!(fixture.backend.runs().len(), runs);
    }
}

#[test]
fn a_case_that_runs_again_has_the_machine_to_itself() {
    let (running, tries) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let backend = FakeBackend::default().program("crowded", move |process| {
        let mut has_company = running.fetch_add(1, Ordering::SeqCst) > 0;
        let is_watched = echo(process) == "2";
        for _ in 0..200 {
            std::thread::yield_now();
            has_company |= running.load(Ordering::SeqCst) > 1;
        }
        if is_watched && (tries.fetch_add(1, Ordering::SeqCst) == 0 || has_company) {
            process.use_cpu_ms(2100);
        }
        running.fetch_sub(1, Ordering::SeqCst);
    });
    let fixture = Fixture::new(4, backend);
    assert_eq!(
        fixture
            .judge(fixture.job("crowded", 30), JudgeOptions::default())
            .verdict,
        Verdict::Ac
    );
}

#[test]
fn a_solution_that_is_far_too_slow_runs_again_only_once() {
    let fixture = Fixture::new(
        2,
        FakeBackend::default().program("endless", |process| process.use_cpu_ms(99_000)),
    );
    assert_eq!(
        verdicts(&fixture.judge(fixture.job("endless", 4), JudgeOptions::default())),
        "TLE TLE TLE TLE"
    );
    assert_eq!(fixture.backend.runs().len(), 5);
}

#[test]
fn on_a_core_of_its_own_a_stopped_run_counts_unless_it_is_large() {
    for (cores, kib, runs) in [(2, 159, 4), (2, 160, 5), (1, 159, 5)] {
        let backend = FakeBackend::default()
            .with_cores(cores)
            .program("endless", move |process| {
                process.use_memory(kib << 10);
                process.use_cpu_ms(99_000);
            });
        let fixture = Fixture::new(2, backend);
        let result = fixture.judge(fixture.job("endless", 4), JudgeOptions::default());
        assert_eq!(verdicts(&result), "TLE TLE TLE TLE");
        assert_eq!(
            fixture.backend.runs().len(),
            runs,
            "{cores} cores, {kib} KiB"
        );
    }
}

#[test]
fn a_kill_is_tried_again_and_counts_only_if_it_always_happens() {
    for (kills, expected) in [(2, "AC"), (3, "RE")] {
        let tries = AtomicUsize::new(0);
        let backend = FakeBackend::default().program("victim", move |process| {
            echo(process);
            if tries.fetch_add(1, Ordering::Relaxed) < kills {
                process.crash(CrashKind::Killed);
            }
        });
        let fixture = Fixture::new(1, backend);
        assert_eq!(
            verdicts(&fixture.judge(fixture.job("victim", 1), JudgeOptions::default())),
            expected
        );
        assert_eq!(fixture.backend.runs().len(), 3);
    }
}

#[test]
fn a_sandbox_that_keeps_failing_spoils_only_its_own_case() {
    let backend =
        FakeBackend::default().program("unlucky", |process| assert_ne!(echo(process), "2"));
    let fixture = Fixture::new(1, backend);
    assert_eq!(
        verdicts(&fixture.judge(fixture.job("unlucky", 3), JudgeOptions::default())),
        "AC JE AC"
    );
}

#[test]
fn the_result_cache_keeps_only_what_is_certain() {
    let backend = FakeBackend::default().program("mixed", |process| match &*echo(process) {
        "2" => process.use_cpu_ms(2100),
        "3" => process.exit(1),
        _ => {}
    });
    let fixture = Fixture::new(1, backend);
    let options = JudgeOptions {
        cache_policy: CachePolicy::ReadWrite,
        ..JudgeOptions::default()
    };
    for _ in 0..2 {
        assert_eq!(
            verdicts(&fixture.judge(fixture.job("mixed", 3), options)),
            "AC TLE RE"
        );
    }
    assert_eq!(
        fixture.backend.runs(),
        ["mixed 1", "mixed 2", "mixed 3", "mixed 2"]
    );
}
