//! A program or a launcher that is killed from outside costs no mark.

use crate::support::{Desk, SUM};

/// C code that runs `act` only the first time, which a file outside the program's folder remembers.
fn once(desk: &Desk, mark: &str, act: &str) -> String {
    format!(
        "if (open({:?}, O_CREAT | O_EXCL | O_WRONLY, 0666) >= 0) {{ {act} }}",
        desk.path(mark)
    )
}

#[test]
fn a_solution_that_is_killed_once_runs_again() {
    let desk = Desk::with_sums(1);
    let deaths = [
        "raise(SIGKILL);",
        "raise(SIGTERM);",
        "raise(SIGHUP);",
        "raise(SIGINT);",
        "return 137;",
        "abort();",
    ];
    for (number, death) in deaths.iter().enumerate() {
        desk.c(
            &format!("class/{number}/sum.c"),
            &format!("{} {SUM}", once(&desk, &number.to_string(), death)),
        );
    }
    desk.json("grade class sum --sandbox none")
        .exits(0)
        .gets("AC AC AC AC AC RE");
}

#[test]
fn a_solution_that_always_dies_so_gets_re_which_is_not_cached() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", "raise(SIGKILL);");
    desk.c("class/bob/sum.c", "abort();");
    desk.judge("grade class sum").exits(0);
    let results = desk
        .json("grade class sum")
        .exits(0)
        .gets("RE RE")
        .says("SIGKILL")
        .results();
    assert_eq!(
        [
            &results[0]["cases"][0]["cached"],
            &results[1]["cases"][0]["cached"]
        ],
        [false, true]
    );
}

#[test]
fn a_killed_checker_interactor_or_launcher_is_tried_again() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    for role in ["checker", "interactor"] {
        desk.c(
            "helper.c",
            &format!(r#"{} puts("1 1");"#, once(&desk, role, "raise(SIGKILL);")),
        );
        desk.json(&format!("run sum a.c --{role} helper.c --sandbox none"))
            .exits(0)
            .gets("AC");
        assert!(desk.path(role).exists());
    }
    desk.c("helper.c", "raise(SIGKILL);");
    desk.json("run sum a.c --checker helper.c")
        .exits(3)
        .gets("JE")
        .says("SIGKILL");

    desk.c(
        "b.c",
        &format!(
            "{} {SUM}",
            once(&desk, "launcher", "kill(getppid(), SIGKILL); return 1;")
        ),
    );
    desk.json("run sum b.c --sandbox none").exits(0).gets("AC");
}
