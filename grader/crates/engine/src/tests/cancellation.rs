//! Cancelling a job, a client or the whole scheduler.

use std::sync::mpsc;

use judge_base::error::ErrorKind;

use super::*;

#[test]
fn a_running_job_is_killed_and_keeps_the_results_so_far() {
    let gate = Gate::default();
    let held = gate.clone();
    let backend = FakeBackend::default().program("stuck", move |process| {
        if echo(process) == "2" {
            process.wait_at(&held);
        }
    });
    let fixture = Fixture::new(1, backend);
    let (sender, events) = mpsc::channel();
    let handle = fixture.submit("stuck", 3, &sender);
    gate.wait_until_holding(1);
    handle.cancel();
    let (_, result) = next_result(&events);
    assert!(result.incomplete && !result.passes());
    assert_eq!(verdicts(&result), "AC SKIP SKIP");
    gate.wait_until_holding(0);
    assert_eq!(fixture.backend.runs(), ["stuck 1", "stuck 2"]);
}

#[test]
fn a_queued_job_ends_at_once_and_leaves_the_others_alone() {
    let gate = Gate::default();
    let fixture = Fixture::new(1, held_at(&gate));
    let (sender, events) = mpsc::channel();
    let submit = |program| fixture.submit(program, 1, &sender);
    let (running, queued) = (submit("held"), submit("echo"));
    gate.wait_until_holding(1);
    queued.cancel();
    let (id, result) = next_result(&events);
    assert!(id == queued.id() && result.incomplete);
    gate.open();
    let (id, result) = next_result(&events);
    assert!(id == running.id() && result.passes());
    assert_eq!(fixture.backend.runs(), ["held 1"]);
}

#[test]
fn a_cancelled_client_gets_a_result_for_every_job_and_spares_other_clients() {
    let gate = Gate::default();
    let fixture = Fixture::with_capacity(1, 2, held_at(&gate));
    let engine = fixture.engine();
    let jobs = ["echo", "held", "echo", "echo", "echo"].map(|program| fixture.job(program, 1));
    let results = std::thread::scope(|scope| {
        let judging = scope.spawn(|| engine.judge_until_cancelled(&jobs, JudgeOptions::default()));
        gate.wait_until_holding(1);
        engine.cancel_token().cancel();
        judging.join().unwrap().unwrap()
    });
    assert_eq!(
        Vec::from_iter(results.iter().map(verdicts)),
        ["AC", "SKIP", "SKIP", "SKIP", "SKIP"]
    );
    assert!(results[1..].iter().all(|result| result.incomplete));
    assert_eq!(
        engine
            .judge(&jobs, JudgeOptions::default())
            .unwrap_err()
            .kind,
        ErrorKind::Cancelled
    );
    assert!(
        fixture
            .judge(fixture.job("echo", 1), JudgeOptions::default())
            .passes()
    );
}

#[test]
fn cancelling_frees_a_client_that_waits_for_a_place() {
    let gate = Gate::default();
    let fixture = Fixture::with_capacity(1, 1, held_at(&gate));
    let (sender, _events) = mpsc::channel();
    fixture.submit("held", 1, &sender);
    let engine = fixture.engine();
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| {
            engine
                .submit(fixture.job("echo", 1), JudgeOptions::default(), &sender)
                .err()
        });
        gate.wait_until_holding(1);
        engine.cancel_token().cancel();
        assert_eq!(waiting.join().unwrap().unwrap().kind, ErrorKind::Cancelled);
    });
}

#[test]
fn a_job_stops_when_its_reader_has_gone() {
    let fixture = Fixture::with_capacity(1, 1, FakeBackend::default());
    let (sender, _) = mpsc::channel();
    fixture.submit("echo", 5, &sender);
    // This job gets the only place after the first has ended.
    fixture.judge(fixture.job("echo", 0), JudgeOptions::default());
    assert_eq!(fixture.backend.runs(), ["echo 1"]);
}

#[test]
fn dropping_the_scheduler_ends_every_job() {
    let gate = Gate::default();
    let fixture = Fixture::new(1, held_at(&gate));
    let (sender, events) = mpsc::channel();
    for _ in 0..3 {
        fixture.submit("held", 2, &sender);
    }
    gate.wait_until_holding(1);
    drop(fixture.scheduler);
    let is_cut_short =
        |event| matches!(event, JobEvent::Finished { result: Ok(result), .. } if result.incomplete);
    assert_eq!(
        Vec::from_iter(events.try_iter().map(is_cut_short)),
        [true; 3]
    );
    gate.wait_until_holding(0);
}

#[test]
fn a_cancelled_client_does_not_wait_for_the_jobs_before_its_own() {
    let (first, second) = (Gate::default(), Gate::default());
    let held = second.clone();
    let fixture = Fixture::new(
        1,
        held_at(&first).program("later", move |process| process.wait_at(&held)),
    );
    let (sender, _events) = mpsc::channel();
    for program in ["held", "later"] {
        fixture.submit(program, 1, &sender);
    }
    first.wait_until_holding(1);
    let (engine, (sender, events)) = (fixture.engine(), mpsc::channel());
    engine
        .submit(fixture.job("echo", 1), JudgeOptions::default(), &sender)
        .unwrap();
    engine.cancel_token().cancel();
    first.open();
    assert!(next_result(&events).1.incomplete);
}
