//! The downloads and the gradebooks of course systems.

use std::path::Path;

use judge_base::error::Result;
use judge_formats::class::gradebook::Gradebook;
use judge_formats::class::{Assignment, Class, Finder};
use judge_model::isolation::IsolationLevel;
use judge_model::report::{CaseResult, Command, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::{Desk, survives, zip_of_names, zipped};

const MOODLE: &str = "Ada Lovelace_12_assignsubmission_file/sum.c
Li Wei_7_assignsubmission_file_/src/main.c
Li Wei_8_assignsubmission_file_lab_1.c
Zoë O'Neil_9_assignsubmission_onlinetext_onlinetext.html";
const CANVAS: &str = "lovelaceada_123_45678_main-2.c
lovelaceada_123_45679_add-1.h
van_dyke2_LATE_77_5_lab_1_2.c
LATE_anon_aB3xZ_6_a.c
turingalan_5_link.html";
const BLACKBOARD: &str = "Lab_1_a_love_attempt_2024-09-20-22-35-07_main.c
Lab_1_a_love_attempt_2024-09-21-01-00-00.txt
Lab_1_a_love_attempt_2024-09-21-01-00-00_my%20add.c
Lab_1_b_o_b_attempt_2024-09-19-10-00-00_a.c";
const BRIGHTSPACE: &str = "index.html
1-456 - Ada King-Noel - Sep 20, 2024 1235 AM/main.c
1-456 - Ada King-Noel - Sep 20, 2024 120 PM/main.c
2-456 - Bob - Sep 30, 2024 1035 PM - a - b.c
3-456_Cy_20 September, 2024 2235_main.c";
const FOLDERS: &str = "ann/sum.c\nbob/sum/main.c\ncy/Sum (2).c.txt\nhw-di/.git/HEAD\nhw-di/a.c";

fn discover(desk: &Desk, path: &Path) -> Result<Class> {
    let problem = Assignment {
        name: "sum",
        folder: None,
        takes_outputs: false,
        has_grader: false,
    };
    let finder = Finder {
        problems: &[problem],
        languages: &desk.workspace.languages,
        cache: &desk.cache,
        cancel: &desk.cancel,
    };
    let class = Class::discover(path, &finder)?;
    assert!(class.people.iter().all(|it| it.submissions.len() == 1));
    Ok(class)
}

#[test]
fn the_names_in_a_download() {
    let desk = Desk::new();
    for names in [MOODLE, CANVAS, BLACKBOARD, BRIGHTSPACE, FOLDERS] {
        survives(names, 60, |names| {
            discover(&desk, &desk.write("lab.zip", zip_of_names(names, "lab"))).map(drop)
        });
    }
}

#[test]
fn what_a_download_says_of_its_people() {
    let gradescope = "submission_1:\n  :submitters:\n  - :name: Ada\n    :sid: '007'\n    :email: a@example.org
  :created_at: !ruby/object:Time\n    utc: &1 2024-09-20 22:35:07.123456000 Z\n    time: *1\n  :history:\n  - :id: 5\n";
    let github = "github_username,roster_identifier,student_repository_name,submission_timestamp
ada-l,Ada Lovelace,lab-1-ada-l,2024-09-20 22:35:07 UTC\n";
    let receipt = "Name: Ada Lovelace (ada)\r\n\r\nFiles:\r\n\tOriginal: my sum.c\r
\tFilename: L_ada_attempt_2024-09-21-01-00-00_my%20sum.c\r\n";
    for (file, content, source) in [
        ("submission_metadata.yml", gradescope, "submission_1/a.c"),
        ("grades.csv", github, "lab-1-ada-l/main.c"),
        (
            "L_ada_attempt_2024-09-21-01-00-00.txt",
            receipt,
            "L_ada_attempt_2024-09-21-01-00-00_my%20sum.c",
        ),
    ] {
        let desk = Desk::new();
        desk.write(&format!("lab-1-submissions/{source}"), "1");
        let read = |copy: &[u8]| {
            let file = desk.write(&format!("lab-1-submissions/{file}"), copy);
            discover(&desk, file.parent().unwrap())
        };
        assert!(
            read(content.as_bytes()).unwrap().people[0]
                .name
                .starts_with("Ada")
        );
        survives(content, 100, |copy| read(copy).map(drop));
    }
}

#[test]
fn gradescopes_metadata_may_be_long_but_not_deep() {
    let desk = Desk::new();
    desk.write("c/submission_1/a.c", "1");
    let read = |history: String| {
        let text = format!("submission_1:\n  :history:\n  {history}\n");
        discover(
            &desk,
            desk.write("c/submission_metadata.yml", text)
                .parent()
                .unwrap(),
        )
    };
    // The parser's own limit is 250,000 values.
    let long = read("- 1\n  ".repeat(260_000)).unwrap();
    assert_eq!(long.people[0].hand_in.attempts, Some(260_001));
    let error = read("- ".repeat(50_000)).err().unwrap();
    assert!(error.message.contains("submission_metadata.yml"), "{error}");
}

#[test]
fn an_archive_within_a_download() {
    let desk = Desk::new();
    let inner = zipped([("src/sum.c", &b"1"[..]), ("src/sum.h", b"2")]);
    let outer = |inner: &[u8]| zipped([("ada_1_5_work.zip", inner), ("bob_2_6_sum.c", b"1")]);
    let read = |archive: &[u8]| discover(&desk, &desk.write("lab.zip", archive)).map(drop);
    assert!(survives(outer(&inner), 100, read) >= 10);
    // One person's broken archive must not keep the others from being graded.
    assert_eq!(survives(&inner, 100, |inner| read(&outer(inner))), 0);
}

#[test]
fn gradebooks() {
    let moodle = "\u{feff}Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed\r
Participant 12,Ada Lovelace,a@x,Submitted for grading - 2 hours late,\"3,50\",15.00,Yes\r
Participant 7,Li Wei,b@x,No submission,,15.00,No\r\n";
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Essay (788),sum (789),Final Score
,,,,,Manual Posting,,\n    Points Possible,,,,,5.00,20.00,(read only)
\"Lovelace, Ada\",123,s1,ada,A,4.00,7,80\nDyke,77,s3,cy,A,,EX,\n";
    for (sheet, names) in [(moodle, MOODLE), (canvas, CANVAS)] {
        let desk = Desk::new();
        let download = desk.write("lab.zip", zip_of_names(names.as_bytes(), "lab"));
        let refusals = survives(sheet, 100, |sheet| {
            let mut class = discover(&desk, &download).unwrap();
            let file = desk.write("sheet.csv", sheet);
            let mut book = Gradebook::read(&file, None, &["sum"], &mut class)?;
            let results = class.people.iter().map(|person| SolutionResult {
                person: Some(person.name.clone()),
                problem: "sum".into(),
                verdict: Verdict::Wa,
                score: 50.0,
                max_score: 100.0,
                cases: vec![CaseResult::default()],
                ..SolutionResult::default()
            });
            book.fill(&mut Report::new(
                Command::Grade,
                IsolationLevel::Full,
                results.collect(),
            ));
            Ok(book.write(&mut Vec::new())?)
        });
        assert!(refusals >= 5);
    }
}
