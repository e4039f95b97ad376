//! Workflows as another front end would call them, on the fake back end.

use judge_base::os::Canonical;
use judge_model::verdict::Verdict;
use judge_sandbox::fake::FakeBackend;

use super::*;
use crate::run::{RunOptions, run};

#[test]
fn sessions_share_a_scheduler_but_not_their_warnings_or_cancellation() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().canonical().unwrap();
    for name in ["cache", "tests"] {
        std::fs::create_dir(folder.join(name)).unwrap();
    }
    for name in ["tests/1.in", "tests/1.out", "tests/2.in"] {
        std::fs::write(folder.join(name), "7\n").unwrap();
    }
    let backend = FakeBackend::default().program("cat", |process| {
        let line = process.read_line();
        process.print(line);
    });
    let scheduler = Arc::new(Scheduler::new(Arc::new(backend.clone()), NonZeroUsize::MIN).unwrap());
    let cache = Arc::new(Cache::in_folder(&folder.join("cache"), u64::MAX));
    let open = || {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let seen = warnings.clone();
        let observer = Arc::new(move |event: SessionEvent<'_>| {
            if let SessionEvent::Warning(warning) = event {
                lock(&seen).push(warning.to_owned());
            }
        });
        let options = SessionOptions {
            folder: folder.clone(),
            ..SessionOptions::default()
        };
        let session = Session::open(options, CancelToken::default(), observer).unwrap();
        (
            session.with_scheduler(scheduler.clone(), cache.clone()),
            warnings,
        )
    };
    let options = RunOptions {
        problem: Some(folder.join("tests").display().to_string()),
        command: vec!["cat".into()],
        load: LoadOptions {
            skips_unanswered: true,
            ..LoadOptions::default()
        },
        ..RunOptions::default()
    };

    let (cancelled, other_warnings) = open();
    let (session, warnings) = open();
    cancelled.cancel.cancel();
    let report = run(&session, &options).unwrap().report;
    assert_eq!(report.results[0].verdict, Verdict::Ac);
    assert_eq!(lock(&warnings).len(), 1);
    assert!(lock(&other_warnings).is_empty());
    assert!(run(&cancelled, &options).is_err());
    assert_eq!(backend.runs(), ["cat 7"]);
}
