//! `SOLUTION@REV`.

use std::process::Command;

use crate::support::{Desk, Outcome, SUM};

pub fn commit(desk: &Desk) {
    let script = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm all";
    Outcome::of(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(desk.path("")),
    )
    .exits(0);
}

#[test]
fn a_path_is_judged_as_it_was_with_the_headers_of_then() {
    let desk = Desk::with_sums(1);
    desk.write("lib/v.h", "#define V 2");
    desk.c_with(
        "me@home/a.c",
        "#include \"../lib/v.h\"",
        r#"printf("%d", V);"#,
    );
    desk.judge("run sum me@home/a.c@main")
        .exits(2)
        .says("not a git repository");
    commit(&desk);
    desk.write("lib/v.h", "#define V 3");
    desk.c("new.c", SUM);
    desk.json("run sum me@home/a.c me@home/a.c@main 'me@home/a.c@HEAD@{0}'")
        .gets("WA AC AC");
    desk.judge("run sum new.c@main")
        .exits(2)
        .says("no file or solution `new.c` at main");
    desk.judge("run sum new.c@nope")
        .exits(2)
        .says("no revision `nope`");
    desk.judge("run sum new.c@--output=x")
        .exits(2)
        .says("no revision");
    desk.case("me@home/a/1", "", "2\n");
    desk.judge("run me@home/a.c@main")
        .exits(0)
        .says("are in me@home/a/");
    std::fs::remove_file(desk.path("me@home/a.c")).unwrap();
    desk.json("run sum me@home/a.c@main").gets("AC");
}

#[test]
fn the_reference_is_compared_with_its_old_self() {
    let desk = Desk::workspace(1);
    desk.write("problems/sum/problem.toml", "reference = 'old.c'");
    desk.c("problems/sum/old.c", SUM);
    desk.c("problems/sum/solutions/accepted/plain.c", SUM);
    commit(&desk);
    desk.write("problems/sum/problem.toml", "reference = 'new.c'");
    desk.c("problems/sum/new.c", SUM);
    let compared = desk
        .json("compare sum reference@main reference --for 1ms")
        .exits(0);
    assert_eq!(compared.results()[0]["solution"], "reference@main");
    desk.judge("submit sum plain@main")
        .exits(0)
        .never_says("kept as plain@");
    desk.c("problems/sum/new.c", "");
    desk.c("problems/sum/solutions/accepted/plain.c", "");
    desk.json("run sum reference@main reference plain@main plain.c")
        .gets("AC WA AC WA");
}
