//! Closures that run on the worker threads beside the jobs.

use std::sync::mpsc;

use judge_base::error::Error;
use judge_sandbox::CrashKind;

use super::*;
use crate::EngineError;

#[test]
fn outcomes_do_not_depend_on_the_number_of_workers() {
    for workers in [1, 4] {
        let engine = Fixture::new(workers, FakeBackend::default()).engine();
        let numbers = Vec::from_iter(0..100);
        assert_eq!(
            engine.map(&numbers, |_, number| Ok(*number)).unwrap(),
            numbers
        );
        let fail_from_40 = |number: &i32| {
            if *number < 40 {
                Ok(())
            } else {
                Err(Error::input(number))
            }
        };
        assert_eq!(
            engine
                .map(&numbers, |_, number| fail_from_40(number))
                .unwrap_err()
                .message,
            "40"
        );
        let found = engine.first(5..usize::MAX, |_, number| {
            Ok((number >= 70).then_some(number * 2))
        });
        assert_eq!(found.unwrap(), Some((70, 140)));
    }
}

#[test]
fn a_panic_is_an_error_and_the_scheduler_goes_on() {
    let fixture = Fixture::new(1, FakeBackend::default());
    let error = fixture
        .engine()
        .map::<_, ()>(&[1, 2], |_, _| panic!("a fault"))
        .unwrap_err();
    assert!(matches!(error.cause(), Some(EngineError::Panicked)));
    assert!(
        fixture
            .judge(fixture.job("echo", 1), JudgeOptions::default())
            .passes()
    );
}

#[test]
fn a_long_search_and_a_job_share_one_worker() {
    let fixture = Fixture::new(1, FakeBackend::default());
    let (engine, (sender, events)) = (fixture.engine(), mpsc::channel());
    let found = engine.first(0..100_000, |_, number| {
        if number == 0 {
            engine.try_submit(&fixture.job("echo", 3), JudgeOptions::default(), &sender);
        }
        Ok((fixture.backend.runs().len() == 3).then_some(()))
    });
    assert!(found.unwrap().is_some());
    assert!(next_result(&events).1.passes());
}

#[test]
fn a_task_does_not_wait_for_the_end_of_a_long_job() {
    let gate = Gate::default();
    let fixture = Fixture::new(1, held_at(&gate));
    let (engine, (sender, events)) = (fixture.engine(), mpsc::channel());
    engine
        .submit(fixture.job("held", 5), JudgeOptions::default(), &sender)
        .unwrap();
    gate.wait_until_holding(1);
    std::thread::scope(|scope| {
        let task = scope.spawn(|| engine.on_one_worker(|_| Ok(fixture.backend.runs())));
        while !fixture.scheduler.has_waiting_task() && !task.is_finished() {
            std::thread::yield_now();
        }
        gate.open();
        assert_eq!(task.join().unwrap().unwrap(), ["held 1"]);
    });
    assert!(next_result(&events).1.passes());
}

#[test]
fn a_generator_of_files_is_tried_again_after_a_kill() {
    let tries = AtomicUsize::new(0);
    let backend = FakeBackend::default().program("generator", move |process| {
        if tries.fetch_add(1, Ordering::Relaxed) == 0 {
            process.crash(CrashKind::Killed);
        } else {
            process.write_file("1.in", "1");
        }
    });
    let fixture = Fixture::new(1, backend);
    let prepared = fixture.job("generator", 0).prepared;
    let is_written = fixture.engine().on_one_worker(|worker| {
        let built = worker.build("generator", &fixture.plan("generator"))?;
        worker.generate_into(&prepared, &built.into_program()?, &[], |_, scratch| {
            Ok(scratch.open("1.in".as_ref()).is_some())
        })
    });
    assert!(is_written.unwrap());
    assert_eq!(fixture.backend.runs().len(), 2);
}
