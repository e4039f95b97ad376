//! Slips that users make, which must not change a verdict unseen.

use crate::support::{Desk, SUM, column};

fn workspace() -> Desk {
    let desk = Desk::new();
    desk.judge("new add").exits(0);
    desk
}

#[test]
fn a_problems_test_folder_stands_for_the_problem() {
    let desk = workspace();
    desk.c("problems/add/lenient.c", "");
    desk.write(
        "problems/add/problem.toml",
        format!("checker = \"lenient.c\"\n{}", desk.read("problems/add/problem.toml")),
    );
    desk.json("run testdata/add/ overflow").exits(0).gets("AC");
    desk.json("run add overflow --compare tokens").exits(1).says("add has a checker");
}

#[test]
fn a_baseline_is_never_overwritten_by_the_run_that_uses_it() {
    let desk = workspace();
    desk.judge("check --json base.json").exits(0);
    desk.judge("check --baseline base.json --json ./base.json").exits(2).says("overwrite the baseline");
}

#[test]
fn a_solution_outside_a_verdicts_folder_is_named() {
    let desk = workspace();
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
    desk.judge("grade class sum").exits(0).says("wrong files: ann/sum.c").says("--io-name input.txt,output.txt");
    desk.json("grade class sum --io-name input.txt,output.txt").exits(0).gets("AC");
}

#[test]
fn a_problem_that_nobody_handed_in_is_pointed_out() {
    let desk = Desk::new();
    desk.case("tests/1", "1 2\n", "3\n");
    ["ann", "bo"].iter().for_each(|person| desk.c(&format!("class/{person}/sum.c"), SUM));
    desk.judge("grade class tests").exits(0).says("nobody has handed in tests.EXT");
}

#[test]
fn a_crash_is_explained_even_after_a_wrong_answer() {
    let desk = Desk::with_sums(2);
    desk.c("sol.c", "if (getchar() == '2') abort();");
    desk.judge("run sum sol.c").exits(1).says("WA on 1").says("RE on 2");
}

#[test]
fn near_names_and_completed_file_names_are_understood() {
    let desk = Desk::with_sums(12);
    desk.c("sol.c", SUM);
    desk.judge("run sums sol.c").exits(2).says("did you mean `sum`");
    desk.judge("run sum sol.cc").exits(2).says("did you mean `sol.c`");
    assert_eq!(column(&desk.json("run sum sol.c --case 2.in --case sum/3.in").exits(0).cases(), "name"), ["2", "3"]);
}
