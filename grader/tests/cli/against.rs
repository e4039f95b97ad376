//! `judge check --against`.

use std::process::Command;

use crate::shipping::{holding_mib, regressions, taking_ms, wrong_on};
use crate::support::{Desk, Outcome, SUM};

fn git(desk: &Desk, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(line.split(' '));
    git.env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .current_dir(desk.path(""));
    Outcome::of(&mut git).exits(0).stdout
}

fn commit(desk: &Desk) {
    for line in ["init -q", "add -A", "commit -qm first"] {
        git(desk, line);
    }
}

fn committed(body: &str) -> Desk {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", body);
    commit(&desk);
    desk
}

/// A long budget costs nothing, since timing stops once the answer is clear.
const CHECK: &str = "check --against HEAD --for 2m";

#[test]
fn an_unchanged_solution_is_not_timed_and_others_are_named() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    desk.ship("accepted/old.c", SUM);
    commit(&desk);
    desk.remove("problems/sum/solutions/accepted/old.c");
    desk.ship("accepted/new.c", SUM);
    let outcome = desk
        .judge(CHECK)
        .exits(0)
        .says("1 accepted solution unchanged since HEAD")
        .never_says("CPU time");
    outcome
        .says("new.c is new since HEAD")
        .says("removed since HEAD: accepted/old.c");
}

#[test]
fn a_worse_verdict_fails_and_git_is_left_as_it_was() {
    let desk = committed(SUM);
    desk.ship("accepted/a.c", "/* staged */");
    git(&desk, "add -A");
    desk.ship("accepted/a.c", &wrong_on(1));
    desk.write("untracked", "");
    let files = || {
        let all = walkdir::WalkDir::new(desk.path(""))
            .sort_by_file_name()
            .into_iter()
            .flatten();
        all.map(|file| (std::fs::read(file.path()).ok(), file.into_path()))
            .collect::<Vec<_>>()
    };
    let before = files();
    assert_eq!(
        regressions(&desk.json(CHECK).exits(1).report()),
        ["now fails 1 (WA)"]
    );
    assert!(files() == before);
}

#[test]
fn a_slower_solution_fails_unless_the_threshold_allows_it() {
    let desk = committed(&taking_ms(4));
    desk.ship("accepted/a.c", &taking_ms(80));
    desk.json(CHECK)
        .exits(1)
        .gets("AC")
        .says("regression: sum: accepted/a.c is slower");
    desk.judge(&format!("{CHECK} --threshold 10000%"))
        .exits(0)
        .says("the CPU time, from");
}

#[test]
fn a_larger_solution_fails() {
    let desk = committed(&taking_ms(60));
    desk.ship("accepted/a.c", &holding_mib(24));
    desk.judge(&format!("{CHECK} --threshold 100%"))
        .exits(1)
        .says("a.c is larger");
}

#[test]
fn a_library_above_the_workspace_is_taken_from_the_revision() {
    let desk = Desk::new();
    desk.write("verify/judge.toml", "");
    desk.write("verify/problems/sum/problem.toml", "");
    desk.case("verify/testdata/sum/1", "1 1\n", "2\n");
    let include = r#"#include "../../../../../library.h""#;
    desk.c_with(
        "verify/problems/sum/solutions/accepted/a.c",
        include,
        &format!("while (clock() < COST) {{}} {SUM}"),
    );
    desk.write("library.h", "#define COST 4000\n");
    commit(&desk);
    desk.write("library.h", "#define COST 80000\n");
    Outcome::of(desk.command(CHECK).current_dir(desk.path("verify")))
        .exits(1)
        .says("is slower");
}

/// Commits a solution whose time is set by a header in an included folder, and returns its path.
fn committed_with_library() -> (Desk, &'static str) {
    let desk = Desk::workspace(1);
    desk.write("judge.toml", "include = ['lib']");
    let solution = "problems/sum/solutions/accepted/a.c";
    let body = format!("while (clock() < COST) {{}} {SUM}");
    desk.c_with(solution, r#"#include "cost.h""#, &body);
    desk.write("lib/cost.h", "#define COST 4000\n");
    commit(&desk);
    (desk, solution)
}

#[test]
fn an_included_folder_is_taken_from_the_revision() {
    let (desk, solution) = committed_with_library();
    desk.judge(CHECK).exits(0).says("unchanged");
    desk.write("lib/cost.h", "#define COST 80000\n");
    desk.judge(CHECK).exits(1).says("is slower");
    desk.write("lib/cost.h", "#error broken\n");
    desk.json(&format!("run sum {solution} {solution}@HEAD"))
        .gets("CE AC");
}

#[test]
fn an_included_folder_that_was_renamed_is_taken_from_the_revision_too() {
    let (desk, _) = committed_with_library();
    git(&desk, "mv lib src");
    desk.write("judge.toml", "include = ['src']");
    desk.write("src/cost.h", "#define COST 80000\n");
    desk.judge(CHECK)
        .exits(1)
        .says("✗  accepted/a.c")
        .says("failed: 1 regression, 1 of 1");
}

#[test]
fn an_unknown_revision_gets_the_help_that_fits_the_clone() {
    let desk = committed(SUM);
    git(&desk, "update-ref refs/remotes/origin/trunk HEAD");
    desk.judge("check --against trunk")
        .exits(2)
        .says("did you mean `origin/trunk`?");
    desk.write(".git/shallow", git(&desk, "rev-parse HEAD"));
    desk.judge("check --against HEAD^")
        .exits(2)
        .says("this clone is shallow");
}

#[test]
fn a_solution_that_failed_then_is_said_to_be_untimed() {
    let desk = committed("nonsense");
    desk.ship("accepted/a.c", SUM);
    desk.judge(CHECK)
        .exits(0)
        .says("a.c was not timed, since it does not pass at HEAD: compile error");
}

#[test]
fn a_cargo_reference_is_built_as_it_was() {
    let desk = Desk::workspace(1);
    desk.write("problems/sum/problem.toml", "reference = { cargo = 'sum' }");
    desk.write(
        "Cargo.toml",
        "[package]\nname = 'sum'\nedition = '2024'\n[workspace]",
    );
    desk.write("src/main.rs", r#"fn main() { println!("2") }"#);
    commit(&desk);
    desk.write("src/main.rs", r#"fn main() { println!("3") }"#);
    let outcome = Outcome::of(
        desk.command("check --against HEAD --json -")
            .env_remove("CARGO_TARGET_DIR"),
    );
    assert_eq!(
        regressions(&outcome.exits(1).report()),
        ["now fails 1 (WA)"]
    );
}

#[test]
fn an_unknown_revision_or_no_repository_is_bad_input() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    Outcome::of(
        desk.command(CHECK)
            .env("GIT_CEILING_DIRECTORIES", desk.path("..")),
    )
    .exits(2)
    .says("git");
    commit(&desk);
    desk.judge("check --against nowhere")
        .exits(2)
        .says("git knows no revision `nowhere`");
    desk.judge("check --against=--all")
        .exits(2)
        .says("git knows no revision");
    desk.judge("check --against HEAD --threshold 0.1")
        .exits(2)
        .says("0.1% or 10%");
}

#[test]
fn a_renamed_reference_is_timed_against_the_old_one() {
    let desk = committed(&taking_ms(4));
    desk.remove("problems/sum/solutions/accepted/a.c");
    desk.ship("accepted/b.c", &taking_ms(80));
    desk.judge(CHECK).exits(1).says("accepted/b.c is slower");
}

#[test]
fn removed_cases_and_problems_are_named() {
    let desk = Desk::workspace(2);
    desk.ship("accepted/a.c", SUM);
    desk.judge("new add").exits(0);
    commit(&desk);
    git(
        &desk,
        "rm -rq problems/add testdata/add testdata/sum/2.in testdata/sum/2.out",
    );
    desk.judge(CHECK)
        .exits(0)
        .says("sum: removed since HEAD: 2")
        .says("add: the whole problem was removed");
    desk.judge(&format!("{CHECK} sum"))
        .exits(0)
        .never_says("add:");
}
