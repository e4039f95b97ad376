//! What Competitive Companion sends, and what cph keeps of it.

use judge_formats::companion::SentProblem;

use crate::{Desk, survives};

const SENT: &str = r#"{"name": "A. Sum", "url": "https://judge.example/a", "interactive": false, "memoryLimit": 64,
"timeLimit": 1500, "tests": [{"id": 1, "input": "1 2\n", "output": "3\n"}, {"input": "5", "output": "5"}],
"input": {"type": "file", "fileName": "a.txt"}, "output": {"type": "file", "fileName": "b.txt"},
"batch": {"id": "x", "size": 1}, "srcPath": "a.c", "customCheckerPath": "check.py"}"#;

#[test]
fn a_sent_problem_that_is_saved_can_be_loaded() {
    let desk = Desk::new();
    let refusals = survives(SENT, 150, |json| {
        let parent = tempfile::tempdir_in(&desk.root).unwrap();
        let sent = SentProblem::parse(json)?;
        let saved = sent.save(parent.path())?;
        if !sent.tests.is_empty() {
            desk.loader().load(saved.folder.to_str().unwrap()).unwrap();
        }
        Ok(())
    });
    assert!(refusals >= 10);
}

#[test]
fn a_file_of_cph() {
    let desk = Desk::new();
    let source = desk.write("a.c", "");
    let refusals = survives(SENT, 200, |json| {
        let file = desk.write(".cph/.a.c_0a.prob", json);
        let read = desk.loader().own_tests(&source, &desk.root);
        judge_formats::own_tests::append_to_cph(&file, "1", "2").and(read.map(drop))
    });
    assert!(refusals >= 10);
}
