//! A setter's work: expected scores, ranges of cases, `judge audit` and `judge export`.

mod audit;
mod expectations;
mod export;

use crate::support::Desk;

const READ: &str = r#"long long a, b; scanf("%lld %lld", &a, &b);"#;

/// Writes a solution that reads `a` and `b`, and prints this value.
fn solution(desk: &Desk, name: &str, value: &str) {
    desk.c(
        &format!("sum/solutions/{name}"),
        &format!("{READ}\nprintf(\"%lld\\n\", (long long)({value}));"),
    );
}

/// A problem `sum` with three groups. `keys` go before its tables, and `tables` after them.
fn desk(keys: &str, tables: &str) -> Desk {
    let desk = Desk::new();
    for (name, a, b) in [
        ("sample/1", 1, 2),
        ("small/1", 2, 3),
        ("small/2", 4, 5),
        ("large/1", 70, 30),
        ("large/2", 700, 300),
    ] {
        desk.case(
            &format!("sum/{name}"),
            format!("{a} {b}\n"),
            format!("{}\n", a + b),
        );
    }
    let groups = "[[group]]\nname = \"sample\"\npoints = 0\n\
        [[group]]\nname = \"small\"\npoints = 30\nscoring = \"all-or-nothing\"\n\
        [[group]]\nname = \"large\"\npoints = 70\nneeds = [\"small\"]\n";
    desk.write(
        "sum/problem.toml",
        format!("title = \"A \\\"sum\\\"\"\nlimits.time = \"500ms\"\n{keys}\n{groups}{tables}"),
    );
    solution(&desk, "accepted/right.c", "a + b");
    solution(&desk, "wrong_answer/brute.c", "a > 100 ? 0 : a + b");
    desk
}
