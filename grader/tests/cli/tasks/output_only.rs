//! Output-only tasks.

use crate::packages::{bytes_of, zip_of};
use crate::support::{Desk, SUM, column};

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.case("sum/sample/0", "0 1\n", "1\n");
    desk.case("sum/secret/01", "1 1\n", "2\n");
    desk.case("sum/secret/02", "1 2\n", "3\n");
    desk.write("sum/problem.toml", "kind = \"output-only\"\n");
    for (name, text) in [("0.out", "1\n"), ("01.out", "2\r\n"), ("02.out", "3")] {
        desk.write(&format!("right/{name}"), text);
    }
    desk
}

#[test]
fn outputs_are_found_by_name_or_number_in_a_folder_or_an_archive() {
    let desk = desk();
    for (name, text) in [
        ("output_000.txt", "1"),
        ("input1.txt", "1 1"),
        ("output_001.txt", "2"),
        ("secret/02.txt", "3"),
        ("sol2.cpp", ""),
    ] {
        desk.write(&format!("numbered/{name}"), text);
    }
    desk.write("all.zip", bytes_of(zip_of(&desk, "numbered", "mine/")));
    desk.c("program.c", SUM);
    desk.json("run sum right numbered all.zip program.c")
        .gets("AC AC AC AC");

    desk.write("some/01.out", "2");
    desk.write("some/02.out", "3");
    desk.write("some/02.txt", "4");
    let run = desk.json("run sum some").exits(1);
    assert_eq!(column(&run.cases(), "verdict"), ["WA", "AC", "WA"]);
    run.says("there is no output such as 0.out, only 01.out")
        .says("02.out and 02.txt differ");

    desk.write("broken.zip", "PK");
    desk.judge("run sum broken.zip").exits(2).says("broken.zip");
}

#[test]
fn a_checker_scores_outputs_and_a_changed_output_is_judged_again() {
    let desk = desk();
    desk.script("check", "cmp -s $2 $3 && echo 1 || echo 0.5");
    desk.write("class/ann/sum/0.out", "1\n");
    let score = || {
        desk.json("grade class sum --checker check --protocol cms")
            .results()[0]["score"]
            .as_f64()
            .unwrap()
            .round()
    };
    assert_eq!(score(), 33.0);
    desk.write("class/ann/sum/1.out", "7\n");
    assert_eq!(score(), 50.0);
}

#[test]
fn a_class_hands_in_folders_archives_or_programs_and_no_link_leads_to_the_answers() {
    let desk = desk();
    let archive = bytes_of(zip_of(&desk, "right", ""));
    desk.write("class/ann/sum.zip", &archive);
    desk.c("class/bob/sum.c", SUM);
    desk.write("class/cy/01.out", "2\n");
    desk.write("class/di/notes.md", "");
    judge_base::os::symlink(desk.path("sum"), desk.path("class/di/sum")).unwrap();
    desk.write("class/ed/sum/0.out", "1\n");
    for name in ["01.out", "02.out"] {
        judge_base::os::symlink(
            desk.path("sum/secret").join(name),
            desk.path("class/ed/sum").join(name),
        )
        .unwrap();
    }
    desk.json("grade class sum").gets("AC AC WA SKIP WA");
    desk.write(
        "moodle/Ann_1_assignsubmission_file/my outputs.zip",
        &archive,
    );
    desk.json("grade moodle sum").gets("AC");
}

#[test]
fn outputs_can_be_shipped_and_kept_but_not_stressed() {
    let desk = desk();
    desk.write("judge.toml", "");
    desk.write("sum/solutions/wrong_answer/few/01.out", "2\n");
    desk.c("sum/solutions/accepted/sum.c", SUM);
    desk.json("check sum").exits(0);
    desk.judge("submit sum right --name mine").exits(0);
    std::fs::remove_dir_all(desk.path("right")).unwrap();
    desk.json("run sum mine").gets("AC");
    desk.c("gen.c", r#"puts("1 2");"#);
    desk.judge("stress sum mine --generator gen.c")
        .exits(2)
        .says("only the stored cases");
}
