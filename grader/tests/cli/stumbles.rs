//! Slips that users make, which must not change a verdict unseen.

use crate::support::{Desk, SUM, column};

#[test]
fn a_problems_test_folder_stands_for_the_problem() {
    let desk = Desk::scaffolded();
    desk.c("problems/add/lenient.c", "");
    desk.write(
        "problems/add/problem.toml",
        format!(
            "checker = \"lenient.c\"\n{}",
            desk.read("problems/add/problem.toml")
        ),
    );
    desk.json("run testdata/add/ overflow").exits(0).gets("AC");
    desk.json("run add overflow --compare tokens")
        .exits(1)
        .says("add has a checker");
}

#[test]
fn a_baseline_is_never_overwritten_by_the_run_that_uses_it() {
    let desk = Desk::scaffolded();
    desk.judge("check --json base.json").exits(0);
    desk.judge("check --baseline base.json --json ./base.json")
        .exits(2)
        .says("overwrite the baseline");
}

#[test]
fn a_solution_outside_a_verdicts_folder_is_named() {
    let desk = Desk::scaffolded();
    desk.c("problems/add/solutions/loose.c", "");
    desk.judge("check").exits(0).says("loose.c is not judged");
}

#[test]
fn input_txt_and_output_txt_can_be_named_and_a_teacher_is_told() {
    let desk = Desk::with_sums(2);
    desk.c(
        "class/ann/sum.c",
        &format!(r#"freopen("input.txt", "r", stdin); freopen("output.txt", "w", stdout); {SUM}"#),
    );
    desk.judge("grade class sum")
        .exits(0)
        .says("wrong files: ann/sum.c")
        .says("--io-name input.txt,output.txt");
    desk.json("grade class sum --io-name input.txt,output.txt")
        .exits(0)
        .gets("AC");
}

#[test]
fn a_problem_that_nobody_handed_in_is_pointed_out() {
    let desk = Desk::new();
    desk.case("tests/1", "1 2\n", "3\n");
    ["ann", "bo"]
        .iter()
        .for_each(|person| desk.c(&format!("class/{person}/sum.c"), SUM));
    desk.judge("grade class tests")
        .exits(0)
        .says("nobody has handed in tests.EXT");
}

#[test]
fn a_crash_is_explained_even_after_a_wrong_answer() {
    let desk = Desk::with_sums(2);
    desk.c("sol.c", "if (getchar() == '2') abort();");
    desk.judge("run sum sol.c")
        .exits(1)
        .says("WA on 1")
        .says("RE on 2");
}

#[test]
fn near_names_and_completed_file_names_are_understood() {
    let desk = Desk::with_sums(12);
    desk.c("sol.c", SUM);
    desk.judge("run sums sol.c")
        .exits(2)
        .says("did you mean `sum`");
    desk.judge("run sum sol.cc")
        .exits(2)
        .says("did you mean `sol.c`");
    assert_eq!(
        column(
            &desk
                .json("run sum sol.c --case 2.in --case sum/3.in")
                .exits(0)
                .cases(),
            "name"
        ),
        ["2", "3"]
    );
}

#[test]
fn a_report_replaces_only_its_own_kind() {
    let desk = Desk::scaffolded();
    desk.c("mine.c", SUM);
    for flag in ["json", "junit", "html", "csv"] {
        for victim in ["mine.c", "judge.toml", "testdata/add/sample/1.out"] {
            let before = desk.read(victim);
            desk.judge(&format!("run add --{flag} {victim}"))
                .exits(2)
                .says("would overwrite");
            assert_eq!(desk.read(victim), before);
        }
        (0..2).for_each(|_| {
            drop(
                desk.judge(&format!("run add --case sample --{flag} as-{flag}"))
                    .exits(0),
            )
        });
    }
}

#[test]
fn samples_are_selected_by_that_word_whatever_their_names() {
    let desk = Desk::with_sums(1);
    ["sample-1", "sample-2"]
        .iter()
        .for_each(|name| desk.case(&format!("sum/{name}"), "1 2\n", "3\n"));
    desk.c("sol.c", SUM);
    assert_eq!(
        column(
            &desk.json("run sum sol.c --case sample").exits(0).cases(),
            "name"
        ),
        ["sample-1", "sample-2"]
    );
}

#[test]
fn a_slip_gets_the_remedy_that_fits_it() {
    let desk = Desk::scaffolded();
    desk.judge("stress add")
        .exits(2)
        .says("judge stress PROBLEM SOLUTION");
    for flag in ["generator", "validator"] {
        desk.judge(&format!("stress add sum --{flag} problems/add/{flag}.cc"))
            .exits(2)
            .says("there is no file")
            .says("did you mean");
    }
    desk.write("testdata/add/secret/mine.in", "1\n7\n");
    desk.judge("check").exits(2).says("judge gen add");
    desk.write(
        "problems/add/problem.toml",
        "[[group]]\nname = 'secret'\nneeds = 'sample'",
    );
    desk.judge("check").exits(2).says("in square brackets");
}

#[test]
fn a_teacher_is_told_of_near_twins_old_pages_and_unknown_languages() {
    let desk = Desk::with_sums(1);
    ["bob", "Bob"]
        .iter()
        .for_each(|person| desk.c(&format!("class/{person}/sum.c"), SUM));
    desk.write("class/lu/sum.zip", "PK");
    desk.write("pages/kim.html", "");
    desk.write("pages/bob.html", "");
    let outcome = desk.judge("grade class sum --feedback pages").exits(0);
    outcome
        .says("only in letter case")
        .says("as it was: pages/kim.html\n")
        .says("lu/sum.zip (in no language");
}
