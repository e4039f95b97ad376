//! A second run must lose no mark that a gradebook has.

use super::{HALF, RIGHT, WRONG, desk_with};
use crate::support::Desk;

fn sheet(ann: &str, bob: &str) -> String {
    format!(
        "Identifier,Full name,Grade,Maximum grade,Feedback comments\n\
        Participant 1,Ann,{ann},20,\nParticipant 2,Bob,{bob},20,\n"
    )
}

const BOBS: &str = "c/Bob_2_assignsubmission_file/sum.c";

fn desk() -> Desk {
    desk_with(&[
        ("c/Ann_1_assignsubmission_file/sum.c", HALF),
        (BOBS, WRONG),
        ("sheet.csv", &sheet("", "")),
    ])
}

#[test]
fn some_cases_give_no_marks() {
    let desk = desk();
    desk.judge("grade c sum").exits(0);
    for flag in ["--case 1", "--fail-fast"] {
        desk.judge(&format!(
            "grade c sum --gradebook sheet.csv --csv x.csv {flag}"
        ))
        .exits(2)
        .says("needs the marks for all cases");
        desk.judge(&format!("grade c sum {flag}"))
            .exits(0)
            .never_says("changed");
    }
    desk.judge("grade c sum --case 2").exits(0);
    assert!(!desk.path("x.csv").exists());
    desk.judge("grade c sum").says("same marks");
}

#[test]
fn a_mark_that_the_teacher_typed_stays_and_judges_own_is_renewed() {
    let desk = desk();
    let fill = "grade c sum --gradebook sheet.csv --csv filled.csv";
    desk.judge(fill).exits(0);
    desk.write(BOBS, HALF);
    desk.judge(fill).exits(0);
    assert_eq!(desk.read("filled.csv"), sheet("10.00", "10.00"));

    let commented = sheet("10.00", "10.00").replacen("20,\n", "20,Good\n", 1);
    for edited in [commented, sheet("18", "10.00")] {
        desk.write("filled.csv", &edited);
        desk.judge(fill).exits(2).says("of your own for Ann\n");
        assert_eq!(desk.read("filled.csv"), edited);
    }
    desk.write(BOBS, RIGHT);
    desk.write("copy.csv", desk.read("filled.csv"));
    for file in ["copy.csv", "filled.csv", "filled.csv"] {
        desk.judge(&format!(
            "grade c sum --gradebook {file} --csv {file} --feedback pages"
        ))
        .exits(0)
        .says("empty their cells: Ann (18, and judge gives 10.00)\n");
        assert_eq!(desk.read(file), sheet("18", "20.00"));
    }
    assert!(desk.read("pages/Ann.html").contains("Your teacher decides"));
    let page = desk.read("pages/Bob.html");
    assert!(page.contains("20 / 20 <small>from 100 of 100 points"));

    desk.write("filled.csv", sheet("", "20.00"));
    desk.judge("grade c sum --gradebook filled.csv --csv filled.csv")
        .never_says("your own");
    assert_eq!(desk.read("filled.csv"), sheet("10.00", "20.00"));
}

#[test]
fn the_same_command_writes_the_same_marks() {
    let desk = desk();
    desk.write("sheet.csv", sheet("3", ""));
    for _ in 0..2 {
        desk.judge("grade c sum --gradebook sheet.csv --csv filled.csv")
            .says("warning: the gradebook had other marks for Ann (3, now 10.00)");
        assert_eq!(desk.read("filled.csv"), sheet("10.00", "0.00"));
    }
}

#[test]
fn a_plain_table_replaces_no_gradebook() {
    let desk = desk();
    desk.write("canvas.csv", "Student,ID,Section,Lab (7)\nAnn,1,A,\n");
    for file in ["sheet.csv", "canvas.csv"] {
        let before = desk.read(file);
        desk.judge(&format!("grade c sum --csv {file}"))
            .exits(2)
            .says("with a plain table");
        assert_eq!(desk.read(file), before);
    }
    desk.write("own/student1/sum.c", RIGHT);
    for _ in 0..2 {
        desk.judge("grade own sum --csv table.csv").exits(0);
    }
}

#[test]
fn one_problem_does_not_replace_the_marks_for_two() {
    let desk = desk();
    desk.case("add/1", "1 2\n", "3\n");
    desk.judge("grade c sum add --gradebook sheet.csv --csv filled.csv")
        .exits(0);
    for file in ["sheet.csv", "filled.csv"] {
        desk.judge(&format!("grade c sum --gradebook {file} --csv filled.csv"))
            .exits(2)
            .says("the marks in filled.csv are for sum and add");
    }
    assert_eq!(desk.read("filled.csv"), sheet("5.00", "0.00"));
}

#[test]
fn problems_count_by_their_points() {
    let desk = desk();
    for (problem, points) in [("w/sum", 8), ("w/add", 12)] {
        desk.case(&format!("{problem}/sample/1"), "5 5\n", "10\n");
        desk.case(&format!("{problem}/secret/1"), "1 2\n", "3\n");
        desk.write(
            &format!("{problem}/problem.toml"),
            format!(
                "group = [{{ name = \"sample\" }}, {{ name = \"secret\", points = {points} }}]"
            ),
        );
    }
    desk.write("c/Bob_2_assignsubmission_file/add.c", RIGHT);
    desk.judge("grade c w/sum w/add --gradebook sheet.csv --csv sheet.csv")
        .exits(0);
    assert_eq!(desk.read("sheet.csv"), sheet("8.00", "12.00"));
}

#[test]
fn a_mark_that_went_through_the_course_system_is_still_judges_own() {
    let desk = desk();
    for (work, mark) in [(WRONG, "0.00"), (HALF, "10.00"), (RIGHT, "20.00")] {
        desk.write(BOBS, work);
        desk.judge("grade c sum --gradebook sheet.csv --csv filled.csv")
            .exits(0);
        assert_eq!(desk.read("filled.csv"), sheet("10.00", mark));
        desk.write("sheet.csv", desk.read("filled.csv"));
    }
}

#[test]
fn a_typed_mark_stays_after_judge_has_agreed_with_it() {
    let desk = desk();
    let fill = "grade c sum --gradebook sheet.csv --csv sheet.csv";
    desk.judge(fill).exits(0);
    desk.write("sheet.csv", sheet("10.00", "20.00"));
    for work in [RIGHT, HALF] {
        desk.write(BOBS, work);
        desk.judge(fill).exits(0);
        assert_eq!(desk.read("sheet.csv"), sheet("10.00", "20.00"));
    }
}

#[test]
fn a_later_download_does_not_blank_the_marks_of_those_who_are_not_in_it() {
    let desk = desk();
    let fill = "grade c sum --gradebook sheet.csv --csv filled.csv";
    desk.judge(fill).exits(0);
    std::fs::remove_dir_all(desk.path(BOBS).parent().unwrap()).unwrap();
    desk.judge(fill).exits(2).says("for Bob");
    assert_eq!(desk.read("filled.csv"), sheet("10.00", "0.00"));
}

#[test]
fn a_table_of_the_users_own_is_no_gradebook() {
    let desk = desk();
    desk.write(
        "own.csv",
        "id,name,lab1,weight\ns101,Ann,3,1\ns102,Bob,4,1\n",
    );
    desk.judge("grade c sum --csv own.csv").exits(0);
}
