//! `--gradebook`, and the archive of feedback.

use std::io::Read;

use super::{HALF, RIGHT, WRONG, desk_with, marks, zipped};
use crate::support::Desk;

const TITLES: &str = "\u{feff}Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
    Last modified (grade),Feedback comments\r\n";

fn moodle_desk() -> Desk {
    let desk = desk_with(&[]);
    let files = [
        ("Ada Lovelace_1_assignsubmission_file/a.c", RIGHT),
        ("Bob B_2_assignsubmission_file/a.c", HALF),
        ("Cy_3_assignsubmission_file/a.c", RIGHT),
        ("Cy_3_assignsubmission_file/b.c", WRONG),
        ("Gone_9_assignsubmission_file/a.c", WRONG),
    ];
    desk.write("lab.zip", zipped(&files));
    desk
}

#[test]
fn one_command_takes_moodles_zip_and_worksheet_to_a_worksheet_and_feedback() {
    let desk = moodle_desk();
    let sheet = |[ada, bob]: [&str; 2]| {
        format!(
            "{TITLES}Participant 1,Ada Lovelace,a@x,Submitted for grading,{ada},15.00,Yes,-,\"Good,\r\n\"\"so far\"\"\"\r\n\
            Participant 2,Bob_B,b@x,Submitted for grading - 2 hours late,{bob},15.00,Yes,-,\r\n\
            Participant 3,Cy,c@x,Submitted for grading,,15.00,Yes,-,\r\n\
            Participant 4,Di,d@x,No submission,,15.00,Yes,-,\r\n"
        )
    };
    desk.write("sheet.csv", sheet(["", "3.00"]));
    let line = "grade lab.zip sum --gradebook sheet.csv --csv sheet.csv --feedback back.zip";
    let outcome = desk.json(line).exits(0);
    assert_eq!(marks(&outcome)[1], "Bob B/2=WA late:true");
    outcome
        .says("2 marks went into Moodle's column `Grade`, out of 15")
        .says("other marks for Bob_B (3.00, now 7.50)")
        .says("fits the name and the id of Gone")
        .says("only in the gradebook, so left without a mark: Di (4)")
        .says("left for you to mark, because work is misnamed or a duplicate: Cy (3)");
    assert_eq!(desk.read("sheet.csv"), sheet(["15.00", "7.50"]));

    let mut back =
        zip::ZipArchive::new(std::fs::File::open(desk.path("back.zip")).unwrap()).unwrap();
    assert_eq!(back.len(), 4);
    let mut page = String::new();
    back.by_name("Bob B_2_assignsubmission_file_/feedback.html")
        .unwrap()
        .read_to_string(&mut page)
        .unwrap();
    assert!(page.contains("Bob B") && !page.contains("Ada"));

    desk.judge(line).exits(0).never_says("other marks");
    let download = std::fs::read(desk.path("lab.zip")).unwrap();
    desk.judge("grade lab.zip sum --feedback lab.zip")
        .exits(2)
        .says("which judge did not write");
    assert_eq!(std::fs::read(desk.path("lab.zip")).unwrap(), download);
}

#[test]
fn a_worksheet_in_another_language_keeps_its_encoding_and_its_decimal_mark() {
    let desk = moodle_desk();
    let sheet = |ada: &str, bob: &str| {
        let text = format!(
            "ID;Vollständiger Name;Matrikel;Bewertung;Bestwertung;Änderbar\n\
            Teilnehmer/in1;Ada Lovelace;7;{ada};5,00;Ja\nTeilnehmer/in2;Bob B;7;{bob};5,00;Ja\n"
        );
        Vec::from_iter(text.chars().map(|c| c as u8))
    };
    desk.write("latin1.csv", sheet("5,00", "5,00"));
    desk.judge("grade lab.zip sum --gradebook latin1.csv --csv out.csv")
        .exits(0);
    assert_eq!(
        std::fs::read(desk.path("out.csv")).unwrap(),
        sheet("5,00", "2,50")
    );
}

#[test]
fn a_teams_mark_goes_to_its_members_and_not_to_whoever_has_its_id() {
    let desk = desk_with(&[("c/Red Team_1_assignsubmission_file/a.c", RIGHT)]);
    let sheet = |mark: &str| {
        format!(
            "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,Ann,Blue,,10\n\
            Participant 2,Bob,Red Team,{mark},10\nParticipant 3,Cy,Red Team,{mark},10\n"
        )
    };
    desk.write("sheet.csv", sheet(""));
    desk.judge("grade c sum --gradebook sheet.csv --csv sheet.csv")
        .exits(0);
    assert_eq!(desk.read("sheet.csv"), sheet("10.00"));
}

#[test]
fn canvas_gets_marks_in_the_one_column_that_is_meant() {
    let desk = desk_with(&[
        ("c/lovelaceada_11_5_a.c", RIGHT),
        ("c/bbob_LATE_12_6_a.c", HALF),
        ("c/cy_13_7_a.c", RIGHT),
    ]);
    let sheet = |title: &str, [ada, bob]: [&str; 2]| {
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,Essay (788),{title} (789),Final Score\n\
            ,,,,,Manual Posting,,\n    Points Possible,,,,,5.00,20.00,(read only)\n\
            \"Lovelace, Ada\",11,s1,ada,A,4.00,{ada},80\n\"B, Bob\",12,s2,bob,A,,{bob},\nCy,13,s3,cy,A,,EX,\n"
        )
    };
    desk.write("book.csv", sheet("Lab 1", ["", ""]));
    let line = "grade c sum --gradebook book.csv --csv out.csv";
    desk.judge(line)
        .exits(2)
        .says("`Essay (788)` and `Lab 1 (789)`")
        .says("--column");
    desk.judge(&format!("{line} --column Lab"))
        .exits(2)
        .says("`Lab` is not the title of one column");
    let outcome = desk
        .json(&format!("{line} --column 'lab 1'"))
        .exits(0)
        .says("excused or locked");
    assert_eq!(
        marks(&outcome),
        ["B, Bob/12=WA late:true", "Cy/13=AC", "Lovelace, Ada/11=AC"]
    );
    assert_eq!(desk.read("out.csv"), sheet("Lab 1", ["20.00", "10.00"]));

    // A folder of people has no ids, so logins and names find the rows.
    desk.write("book.csv", sheet("Sum", ["", ""]));
    desk.write("own/Ada Lovelace/sum.c", WRONG);
    desk.write("own/bob/sum.c", RIGHT);
    desk.judge("grade own sum --gradebook book.csv --csv out.csv")
        .exits(0);
    assert_eq!(desk.read("out.csv"), sheet("Sum", ["0.00", "20.00"]));
}

#[test]
fn a_judge_error_writes_no_mark() {
    let desk = desk_with(&[("c/Ann_1_assignsubmission_file/a.c", RIGHT)]);
    desk.c("broken.c", "return 3;");
    let sheet = format!("{TITLES}Participant 1,Ann,,,7.00,10.00,Yes,-,\r\n");
    desk.write("sheet.csv", &sheet);
    desk.judge("grade c sum --checker broken.c --gradebook sheet.csv --csv sheet.csv")
        .exits(3);
    assert_eq!(desk.read("sheet.csv"), sheet);
}

#[test]
fn a_wrong_gradebook_is_refused_before_anything_is_judged() {
    let desk = moodle_desk();
    for (content, message) in [
        (
            "name,mark\nann,1\n",
            "neither Moodle's grading worksheet nor Canvas's",
        ),
        ("", "neither Moodle's"),
        (
            "Grade,Maximum grade,Identifier\n,n/a,Participant 1\n",
            "does not have one number",
        ),
        (
            "Identifier,Full name,Grade,Maximum grade\nParticipant 77,Eve,,10\n",
            "has none of the people",
        ),
        (
            "Identifier,Full name,Grade,Scale\nParticipant 1,Ada,,\"bad\ngood\"\n",
            "scale of words",
        ),
    ] {
        desk.write("sheet.csv", content);
        desk.judge("grade lab.zip sum --gradebook sheet.csv --csv out.csv")
            .exits(2)
            .says(message);
        assert!(!desk.path("out.csv").exists());
    }
}

#[test]
fn no_mark_goes_to_a_row_that_contradicts_the_download() {
    let desk = desk_with(&[
        ("c/Ada_1_assignsubmission_file/a.c", RIGHT),
        ("c/Cy_3_assignsubmission_file/a.c", RIGHT),
        (
            "g/submission_metadata.yml",
            "s1:\n  :submitters:\n  - {':name': Bob, ':email': other@x}\n",
        ),
        ("g/s1/a.c", RIGHT),
        ("g/Jose\u{301}/sum.c", RIGHT),
    ]);
    let sheet = |cy: &str, jose: &str| {
        format!(
            "Identifier,Full name,Email,Grade,Maximum grade\nParticipant 1,Bob,b@x,,10\nParticipant 2,Ada,a@x,,10\n\
            Participant 3,Cy,c@x,{cy},10\nParticipant 4,José,j@x,{jose},10\n"
        )
    };
    desk.write("sheet.csv", sheet("", ""));
    desk.judge("grade c sum --gradebook sheet.csv --csv sheet.csv")
        .says("fits the name and the id of Ada");
    desk.judge("grade g sum --gradebook sheet.csv --csv sheet.csv")
        .says("fits the name and the id of Bob");
    assert_eq!(desk.read("sheet.csv"), sheet("10.00", "10.00"));
}

#[test]
fn work_that_was_passed_over_or_handed_in_earlier_costs_no_points() {
    let desk = desk_with(&[
        ("c/A_1_assignsubmission_file/sum.c", WRONG),
        ("c/A_1_assignsubmission_file/final.c", RIGHT),
        ("c/B_2_assignsubmission_file/sum.c", RIGHT),
        ("c/B_2_assignsubmission_file/draft.rar", ""),
        ("c/C_3_assignsubmission_file/sum.c", " "),
        ("c/C_3_assignsubmission_file/mine.c.txt", RIGHT),
        ("late/B_2_assignsubmission_file/add.c", HALF),
    ]);
    let sheet = |b: &str| {
        format!(
            "Identifier,Full name,Grade,Maximum grade\nParticipant 1,A,,10\nParticipant 2,B,{b},10\nParticipant 3,C,,10\n"
        )
    };
    desk.write("sheet.csv", sheet(""));
    let run = desk.judge("grade c sum --gradebook sheet.csv --csv sheet.csv");
    run.says("passed over: A/final.c")
        .says("passed over: B/draft.rar")
        .says("because a file was passed over: A (1); C (3)");
    desk.case("add/1", "1 2\n", "3\n");
    desk.judge("grade late sum add --gradebook sheet.csv --csv sheet.csv")
        .says("the gradebook has a higher mark: B (2)");
    assert_eq!(desk.read("sheet.csv"), sheet("10.00"));
}
