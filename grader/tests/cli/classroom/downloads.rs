//! Each course system's layout, and what people put into it.

use super::{RIGHT, WRONG, desk_with, marks, zipped};

/// Grades these files as a zip, as a zip with a wrapping folder, and unpacked. All must agree.
#[track_caller]
fn graded(files: &[(&str, &str)]) -> Vec<String> {
    let desk = desk_with(&[]);
    desk.write("flat.zip", zipped(files));
    let wrapped: Vec<(String, &str)> = files
        .iter()
        .map(|(name, text)| (format!("Lab 1/{name}"), *text))
        .collect();
    let wrapped: Vec<(&str, &str)> = wrapped
        .iter()
        .map(|(name, text)| (&**name, *text))
        .collect();
    desk.write("wrapped.zip", zipped(&wrapped));
    for (name, text) in files {
        desk.write(&format!("folder/{name}"), text);
    }
    let grade = |class| {
        marks(
            &desk
                .json(&format!("grade {class} sum"))
                .exits(0)
                .never_says("not graded"),
        )
    };
    let expected = grade("folder");
    assert_eq!(grade("flat.zip"), expected);
    assert_eq!(grade("wrapped.zip"), expected);
    expected
}

#[test]
fn moodle_with_and_without_folders() {
    let files = [
        (
            "Ada Lovelace_12_assignsubmission_file/my answer (2).c",
            RIGHT,
        ),
        (
            "Ada Lovelace_12_assignsubmission_onlinetext/onlinetext.html",
            "<p>hi</p>",
        ),
        ("Li Wei_7_assignsubmission_file_/src/main.c", WRONG),
        ("Li Wei_8_assignsubmission_file_lab_1.c", RIGHT),
        (
            "Zoë O'Neil_9_assignsubmission_onlinetext_onlinetext.html",
            "int main",
        ),
    ];
    let expected = [
        "Ada Lovelace/12=AC",
        "Li Wei (7)/7=WA",
        "Li Wei (8)/8=AC",
        "Zoë O'Neil/9=missing",
    ];
    assert_eq!(graded(&files), expected);
}

#[test]
fn canvas_tells_lateness_and_its_counters_are_undone() {
    let uses_header = "#include \"add.h\"\n";
    let files = [
        ("lovelaceada_123_45678_main-2.c", uses_header),
        ("lovelaceada_123_45679_add-1.h", RIGHT),
        ("van_dyke2_LATE_77_5_lab_1_2.c", WRONG),
        ("LATE_anon_aB3xZ_6_a.c", RIGHT),
        ("turingalan_5_link.html", "<a>"),
        ("team_2_16_45680_a.c", RIGHT),
        ("wu_8_45681_20240920_a.c", RIGHT),
    ];
    let expected = [
        "anon/aB3xZ=AC late:true",
        "lovelaceada/123=AC",
        "team_2/16=AC",
        "turingalan/5=missing",
        "van_dyke2/77=WA late:true",
        "wu/8=AC",
    ];
    assert_eq!(graded(&files), expected);
}

#[test]
fn blackboard_takes_names_from_receipts_and_the_last_attempt() {
    let receipt = "\u{feff}Nom: Ada Lovelace (a_love)\r\n\r\nFichiers:\r\n\tOriginal: my add.h\r\n\
        \tNom: Lab_1_a_love_attempt_2024-09-21-01-00-00_my%20add.h\r\n";
    let files = [
        ("Lab_1_a_love_attempt_2024-09-20-22-35-07_main.c", WRONG),
        ("Lab_1_a_love_attempt_2024-09-21-01-00-00.txt", receipt),
        (
            "Lab_1_a_love_attempt_2024-09-21-01-00-00_new.c",
            "#include \"my add.h\"\n",
        ),
        ("Lab_1_a_love_attempt_2024-09-21-01-00-00_my%20add.h", RIGHT),
        ("Lab_1_b_o_b_attempt_2024-09-19-10-00-00_a.c", RIGHT),
        ("Lab_1_b_o_b_attempt_2024-09-19-11-00-00_essay.pdf", "%PDF"),
    ];
    let expected = [
        "Ada Lovelace/a_love=AC attempts:2 submitted:2024-09-21 01:00",
        "b_o_b/b_o_b=misnamed attempts:2 submitted:2024-09-19 11:00",
    ];
    assert_eq!(graded(&files), expected);
}

#[test]
fn brightspace_orders_attempts_by_time_and_guesses_no_order() {
    let files = [
        ("index.html", "<html>"),
        ("1-456 - Ada King-Noel - Sep 20, 2024 1235 AM/main.c", WRONG),
        ("1-456 - Ada King-Noel - Sep 20, 2024 1150 AM/main.c", WRONG),
        ("1-456 - Ada King-Noel - Sep 20, 2024 120 PM/main.c", RIGHT),
        ("2-456 - Bob - Sep 30, 2024 1035 PM - a - b.c", WRONG),
        ("2-456 - Bob - Oct 1, 2024 905 AM - a - b.c", RIGHT),
        ("3-456_Cy_20 September, 2024 2235_main.c", RIGHT),
        ("4-456 - Di - 1 mei 2024 1000/main.c", RIGHT),
        ("4-456 - Di - 2 okt 2024 1000/main.c", WRONG),
    ];
    let expected = [
        "Ada King-Noel/1=AC attempts:3 submitted:2024-09-20 13:20",
        "Bob/2=AC attempts:2 submitted:2024-10-01 09:05",
        "Cy/3=AC submitted:2024-09-20 22:35",
        "Di/4=duplicate attempts:2",
    ];
    assert_eq!(graded(&files), expected);
}

#[test]
fn gradescope_gives_a_team_one_mark() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.org
  - :name: Bob
    :sid:
    :email: bob@example.org
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2024-09-20 22:35:07.123456000 Z
    time: *1
  :score: 0.0
  :history:
  - :id: 5
submission_2:
  :submitters:
  :created_at: 2024-09-21 01:02:03.000000000 Z
submission_3:
  :submitters:
  - :name: Cy
    :sid: 12345
";
    let files = [
        ("assignment_9_export/submission_metadata.yml", metadata),
        ("assignment_9_export/submission_1/a.c", RIGHT),
        ("assignment_9_export/submission_2/a.c", WRONG),
        ("assignment_9_export/submission_3/a.c", RIGHT),
    ];
    let expected = [
        "Ada Lovelace/007=AC attempts:2 submitted:2024-09-20 22:35",
        "Bob/bob@example.org=AC attempts:2 submitted:2024-09-20 22:35",
        "Cy/12345=AC",
        "submission_2/submission_2=WA submitted:2024-09-21 01:02",
    ];
    assert_eq!(graded(&files), expected);
}

#[test]
fn github_classroom_clones_are_known_by_their_folder_or_their_shared_start() {
    let grades = "github_username,roster_identifier,student_repository_name,submission_timestamp\n\
        ada-l,Ada Lovelace,lab-1-ada-l,2024-09-20 22:35:07 UTC\n";
    let files = [
        ("lab-1-submissions/grades.csv", grades),
        ("lab-1-submissions/lab-1-ada-l/src/main.c", RIGHT),
        ("lab-1-submissions/lab-1-ada-l/tests/check.c", WRONG),
        ("lab-1-submissions/lab-1-ada-m/main.c", WRONG),
    ];
    assert_eq!(
        graded(&files),
        [
            "Ada Lovelace/ada-l=AC submitted:2024-09-20 22:35",
            "ada-m/ada-m=WA"
        ]
    );

    let desk = desk_with(&[
        ("c/hw-ann/.git/HEAD", ""),
        ("c/hw-ann/a.c", RIGHT),
        ("c/hw-bob/.git/HEAD", ""),
        ("c/hw-bob/a.c", WRONG),
    ]);
    assert_eq!(
        marks(&desk.json("grade c sum")),
        ["ann/ann=AC", "bob/bob=WA"]
    );
}

#[test]
fn only_a_source_that_no_other_could_replace_is_chosen() {
    let (header, helper) = (
        "int add(int, int);\n",
        "int add(int a, int b) { return a + b; }\n",
    );
    let main = RIGHT
        .replace("a+b", "add(a,b)")
        .replace("int main", "#include \"add.h\"\nint main");
    let files = [
        ("A_1_assignsubmission_file/lab.c", &*main),
        ("A_1_assignsubmission_file/add.h", header),
        ("A_1_assignsubmission_file/add.c", helper),
        ("A_1_assignsubmission_file/run.sh", "cc *.c"),
        ("B_2_assignsubmission_file/first.c", WRONG),
        ("B_2_assignsubmission_file/final.c", RIGHT),
        ("C_3_assignsubmission_file/project/old.c", WRONG),
        ("C_3_assignsubmission_file/project/Sum.c", RIGHT),
        ("D_4_assignsubmission_file/main.c", " \n"),
        ("E_5_assignsubmission_file/main.c", &*main),
        ("E_5_assignsubmission_file/add.h", header),
        ("E_5_assignsubmission_file/sum.h", ""),
        ("E_5_assignsubmission_file/sum.c", helper),
        ("F_6_assignsubmission_file/old/sum.c", WRONG),
        ("F_6_assignsubmission_file/sum_final.c", RIGHT),
    ];
    assert_eq!(
        graded(&files),
        [
            "A/1=AC",
            "B/2=duplicate",
            "C/3=AC",
            "D/4=empty",
            "E/5=AC",
            "F/6=duplicate"
        ]
    );
}

#[test]
#[ignore = "needs Python"]
fn a_script_is_told_from_its_modules_and_its_unit_tests() {
    let files = [
        (
            "A_1_assignsubmission_file/lab.py",
            "from añadir import add\nprint(add(input()))\n",
        ),
        (
            "A_1_assignsubmission_file/añadir.py",
            "add = lambda line: sum(map(int, line.split()))\n",
        ),
        ("A_1_assignsubmission_file/test_lab.py", "import lab\n"),
        ("A_1_assignsubmission_file/venv/pyvenv.cfg", ""),
        (
            "A_1_assignsubmission_file/venv/bin/activate_this.py",
            "pass\n",
        ),
        ("B_2_assignsubmission_file/one.py", "print(3)\n"),
        ("B_2_assignsubmission_file/two.py", "print(4)\n"),
    ];
    assert_eq!(graded(&files), ["A/1=AC", "B/2=duplicate"]);
}

#[test]
fn with_several_problems_a_file_or_its_folder_must_name_one() {
    let desk = desk_with(&[
        ("c/A_1_assignsubmission_file/sum/main.c", RIGHT),
        ("c/A_1_assignsubmission_file/week/add.c", WRONG),
        ("c/B_2_assignsubmission_file/main.c", RIGHT),
    ]);
    desk.case("add/1", "1 2\n", "3\n");
    assert_eq!(
        marks(&desk.json("grade c sum add")),
        ["A/1=AC", "A/1=WA", "B/2=misnamed", "B/2=misnamed"]
    );
}

#[test]
fn archives_of_people_are_opened_within_limits_and_the_rest_are_named() {
    let desk = desk_with(&[("c/Open_7_assignsubmission_file/sum.c", RIGHT)]);
    let hand_in = |person: &str, name: &str, bytes: Vec<u8>| {
        desk.write(&format!("c/{person}_assignsubmission_file/{name}"), bytes);
    };
    let good = zipped(&[("Lab/main.c", RIGHT), ("__MACOSX/Lab/._main.c", "x")]);
    let wrap = |inner: Vec<u8>| zipped(&[("inner.zip", inner)]);
    hand_in("Good_1", "lab.ZIP", wrap(good.clone()));
    hand_in("Deep_2", "lab.zip", wrap(wrap(good.clone())));
    hand_in(
        "Bomb_3",
        "lab.zip",
        zipped(&[("a.c", vec![b' '; 65 << 20])]),
    );
    hand_in("Slip_4", "lab.zip", zipped(&[("../../../out.c", RIGHT)]));
    hand_in("Cut_5", "lab.zip", good[..40].to_vec());
    hand_in("Rar_6", "lab.rar", b"Rar!".to_vec());
    hand_in("Open_7", "old.zip", zipped(&[("sum.c", WRONG)]));
    let outcome = desk.json("grade c sum").exits(0);
    let expected = "Bomb/3=misnamed Cut/5=misnamed Deep/2=misnamed Good/1=AC Open/7=AC Rar/6=misnamed Slip/4=misnamed";
    assert_eq!(marks(&outcome).join(" "), expected);
    outcome
        .says("Bomb/lab.zip (not opened: an archive may unpack to at most 64 MiB)")
        .says("Cut/lab.zip (not opened: cannot be unpacked")
        .says("it lies inside 2 other archives")
        .says("Rar/lab.rar (not opened: judge opens only zip archives)")
        .says("leads out of the archive");
    assert!(
        desk.path("c/Good_1_assignsubmission_file/lab.ZIP")
            .is_file()
    );
}

#[test]
fn a_folder_of_people_keeps_its_rules_zipped_or_beside_a_download() {
    let files = [("class/ann/sum.c", RIGHT), ("class/bob/main.c", RIGHT)];
    let desk = desk_with(&files);
    desk.write("class/ann/CMakeCache.txt", "");
    desk.write("class/notes_1_2_old.txt", "");
    desk.write("class.zip", zipped(&files));
    for class in ["class", "class.zip"] {
        assert_eq!(
            marks(&desk.json(&format!("grade {class} sum"))),
            ["ann/=AC", "bob/=misnamed"]
        );
    }
    desk.write("one.zip", zipped(&[("ann/sum/sum.c", RIGHT)]));
    assert_eq!(marks(&desk.json("grade one.zip sum")), ["ann/=AC"]);
    desk.write(
        "mixed.zip",
        zipped(&[
            ("ann/sum.c", RIGHT),
            ("Bo_1_assignsubmission_file/a.c", RIGHT),
        ]),
    );
    assert_eq!(
        marks(&desk.json("grade mixed.zip sum")),
        ["Bo/1=AC", "ann/=AC"]
    );

    desk.write("class.rar", "Rar!");
    desk.judge("grade class.rar sum")
        .exits(2)
        .says("neither a folder nor a zip archive");
}

#[test]
fn files_under_other_names_are_named_with_the_name_that_they_need() {
    let desk = desk_with(&[
        ("c/A_1_assignsubmission_file/ex1.c", RIGHT),
        ("c/B_2_assignsubmission_file/sum.py.txt", ""),
        ("c/C_3_assignsubmission_file/essay.docx", ""),
    ]);
    desk.case("add/1", "1 2\n", "3\n");
    desk.judge("grade c sum add")
        .says("misnamed: found A/ex1.c, but no source named add.c\n")
        .says("but no source named sum.py\n")
        .says("passed over: C/essay.docx");
}

#[test]
fn work_on_another_problem_is_not_judged_as_the_only_one() {
    let desk = desk_with(&[
        ("c/D_4_assignsubmission_file/add.c", WRONG),
        ("c/E_5_assignsubmission_file/mine.c", RIGHT),
    ]);
    for person in ["A_1", "B_2", "C_3"] {
        desk.write(&format!("c/{person}_assignsubmission_file/sum.c"), RIGHT);
        desk.write(&format!("c/{person}_assignsubmission_file/add.c"), WRONG);
    }
    let outcome = desk.json("grade c sum").says("judged as sum: E/mine.c\n");
    assert_eq!(marks(&outcome)[3..], ["D/4=misnamed", "E/5=AC"]);
}
