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

#[test]
fn a_source_in_the_place_of_the_problem_gets_the_command_that_was_meant() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    desk.c("brute.c", SUM);
    for (line, meant) in [
        ("run a.c sum", "judge run sum a.c"),
        ("run a.c sum/1.in", "judge try a.c sum/1.in"),
        ("run a.c brute.c", "judge run TESTS a.c brute.c"),
        ("stress a.c brute.c", "judge stress a.c --reference brute.c"),
        ("a.c", "judge run SOURCE"),
    ] {
        desk.judge(line).exits(2).says(meant);
    }
}

#[test]
fn a_key_that_has_landed_in_a_table_is_told_where_it_belongs() {
    let desk = Desk::new();
    desk.write(
        "t/problem.toml",
        "[limits]\ntime = '1s'\ntolerance = 1e-9\n",
    );
    desk.judge("list t")
        .exits(2)
        .says("above the first [table]");
    desk.write("t/problem.toml", "[limits]\ntmie = '1s'\n");
    desk.judge("list t").exits(2).says("did you mean `time`?");
}

#[test]
fn a_tolerance_that_spares_integers_names_the_checker_that_does_not() {
    let desk = Desk::new();
    desk.case("t/1", "", "2\n");
    desk.c("a.c", r#"puts("2.00000001");"#);
    desk.judge("run t a.c --tolerance 1e-6")
        .exits(1)
        .says("std::rcmp6");
    desk.judge("run t a.c --tolerance 1e-9")
        .exits(1)
        .never_says("std::");
}

#[test]
fn the_failure_that_is_shown_is_one_that_fits_on_the_screen() {
    let desk = Desk::new();
    desk.case("t/large", "1 1\n".repeat(5000), "0\n");
    desk.case("t/small", "1 2\n", "0\n");
    desk.c("a.c", SUM);
    desk.judge("run t a.c")
        .exits(1)
        .says("WA on small")
        .never_says("WA on large");
}

#[test]
fn a_case_of_an_interactive_problem_needs_no_answer() {
    let desk = Desk::new();
    desk.write("d/problem.toml", "kind = 'interactive'");
    desk.piped("add d", "49\n").exits(0);
    assert_eq!(desk.read("d/1.in"), "49\n");
}
