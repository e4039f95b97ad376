//! The tools of AtCoder's heuristic contests. C programs stand in for the built tools.

use std::process::Command;

use crate::support::{Desk, Outcome, column};
use crate::tasks::objective::{TESTER, VIS, scores, solution};

const GEN: &str = r#"unsigned long seed; fscanf(fopen(argv[1], "r"), "%lu", &seed);
    fprintf(fopen("in/0000.txt", "w"), "%lu\n", seed % 7 + 1);"#;

/// The folder `ahc`, with tools that are not built yet, and a solution that prints its input.
fn contest() -> Desk {
    let desk = Desk::new();
    desk.write("ahc/tools/seeds.txt", "0\n1\n");
    desk.write("ahc/tools/src/bin/vis.rs", "");
    desk.write("ahc/tools/in/0000.txt", "30\r\n");
    desk.write("ahc/tools/in/0001.txt", "400\n");
    desk.write("ahc/tools/in/0001.txt:Zone.Identifier", "");
    desk.write("ahc/tools/out/0000.txt", "an old output\n");
    solution(&desk, "ahc/main.c", "n");
    desk
}

fn build(desk: &Desk, name: &str, body: &str) {
    desk.c("tool.c", body);
    desk.write("ahc/tools/target/release/.cargo-lock", "");
    let executable = format!("ahc/tools/target/release/{name}");
    let mut compiler = Command::new("cc");
    compiler.args(["-w", "tool.c", "-o", &executable]);
    Outcome::of(compiler.current_dir(desk.path(""))).exits(0);
}

#[test]
fn each_missing_step_is_named_until_the_tools_give_scores() {
    let desk = contest();
    let run = || desk.judge("run ahc ahc/main.c");
    run().exits(2).says("cd ahc/tools && cargo build --release");
    build(&desk, "vis", VIS);
    run().exits(2).says("--objective max");
    desk.judge("run ahc ahc/main.c --objective max")
        .exits(0)
        .says("higher is better");
    desk.write("ahc/pahcer_config.toml", "[problem]\nobjective = 'Least'\n");
    run().exits(2).says("`Least` is neither");
    desk.write(
        "ahc/pahcer_config.toml",
        "\u{feff}[problem]\r\nobjective = 'Min'\r\n[test]\r\nthreads = 0\r\n",
    );
    for folder in ["ahc", "ahc/tools"] {
        let outcome = desk.json(&format!("run {folder} ahc/main.c")).exits(0);
        assert_eq!(column(&outcome.cases(), "name"), ["0000", "0001"]);
        assert_eq!(scores(&outcome), [30.0, 400.0]);
        outcome
            .says("ahc · ")
            .says("430 (lower is better)")
            .never_says("warning");
    }
    desk.judge("run ahc ahc/main.c --objective max")
        .says("higher is better");

    desk.write("ahc/tools/src/lib.rs", "");
    run().exits(0).says("older than its sources");
    std::fs::remove_dir_all(desk.path("ahc/tools/in")).unwrap();
    run().exits(2).says("--bin gen seeds.txt");
}

#[test]
fn a_tester_makes_the_contest_interactive_unless_it_is_the_users_own_runner() {
    let desk = contest();
    build(&desk, "vis", r#"puts("Score = 1");"#);
    let run = || desk.json("run ahc ahc/main.c --objective max");
    desk.write("ahc/tools/src/bin/tester.rs", "Command::new(\"./a.out\")");
    assert_eq!(scores(&run().says("not AtCoder's tester")), [1.0, 1.0]);
    desk.write(
        "ahc/tools/src/bin/tester.rs",
        "Command::new(std::env::args().nth(1))",
    );
    run().exits(2).says("tester.rs has not been built");
    build(&desk, "tester", TESTER);
    assert_eq!(scores(&run().exits(0)), [30.0, 400.0]);
}

#[test]
fn stress_takes_its_inputs_from_gen() {
    let desk = contest();
    build(&desk, "vis", VIS);
    solution(&desk, "less.c", "n - 1");
    desk.judge("stress ahc less.c")
        .exits(2)
        .says("no generator");
    build(&desk, "gen", GEN);
    desk.judge("stress ahc less.c --seed 1")
        .exits(1)
        .says("Out of range");
}
