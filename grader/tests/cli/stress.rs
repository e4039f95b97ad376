//! `judge stress`.

use std::fs;

use crate::support::{Desk, Outcome, repository};

/// Ample on a busy machine. A search that finds something ends sooner.
pub const AMPLE: &str = "--for 10m";
const READ: &str = r#"int n; long sum = 0, x, most = 0; scanf("%d", &n);
    for (int i = 0; i < n; i++) { scanf("%ld", &x); sum += x; if (x > most) most = x; }"#;
const PRINT: &str = r#"printf("%ld\n", sum);"#;
pub const PROGRAMS: &str = "--generator generator.c --reference right.c";

/// The programs for summing a list, with no workspace. `fault` runs in `sol.c` before it prints.
pub fn desk_with(fault: &str) -> Desk {
    let desk = Desk::new();
    desk.c(
        "generator.c",
        r#"srand(atoi(argv[1])); int n = atoi(argv[2]); printf("%d\n", n);
        for (int i = 1; i <= n; i++) printf("%d%c", 1 + rand() % 1000, i < n ? ' ' : '\n');"#,
    );
    desk.c(
        "validator.c",
        r#"int n, x; if (scanf("%d", &n) != 1 || n < 1) return 3;
        while (n--) if (scanf("%d", &x) != 1 || x < 1) return 3;
        if (scanf("%d", &x) == 1) return 3;"#,
    );
    desk.c("right.c", &format!("{READ} {PRINT}"));
    desk.c("sol.c", &format!("{READ} {fault} {PRINT}"));
    desk
}

fn found(outcome: &Outcome) -> String {
    fs::read_to_string(
        outcome.report()["counterexample"]["input"]
            .as_str()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn each_kind_of_failure_is_found_and_shrunk_as_that_kind() {
    for (fault, verdict, smallest) in [
        ("if (n >= 3 && most >= 500) sum++;", "WA", "3\n1 1 500\n"),
        (
            "if (n >= 3 && most >= 500) abort(); if (most == 1 && n == 2) sum++;",
            "RE",
            "3\n1 1 500\n",
        ),
        (
            "if (n >= 2) for (volatile long i = 0; i < 100000000000; i++);",
            "TLE",
            "2\n1 1\n",
        ),
    ] {
        let line =
            format!("stress sol.c {PROGRAMS} --validator validator.c --seed 5 -t 0.1s {AMPLE}");
        let outcome = desk_with(fault)
            .json(&line.replace("--seed", "--save kept --seed"))
            .exits(1)
            .gets(verdict);
        let shown = outcome.cases()[0]["detail"]["input"]["lines"].clone();
        let mut numbers: Vec<u32> = shown[1]
            .as_str()
            .unwrap()
            .split(' ')
            .map(|number| number.parse().unwrap())
            .collect();
        numbers.sort_unstable();
        let numbers: Vec<String> = numbers.iter().map(u32::to_string).collect();
        assert_eq!(
            format!("{}\n{}\n", shown[0].as_str().unwrap(), numbers.join(" ")),
            smallest
        );
    }
}

#[test]
fn a_seed_repeats_a_search_whatever_the_jobs() {
    let desk = desk_with("if (sum % 97 == 0) sum++;");
    let first = desk
        .json(&format!(
            "stress sol.c {PROGRAMS} --max-size 6 {AMPLE} -j 3"
        ))
        .exits(1)
        .says("there is no validator");
    let seed = &first.report()["counterexample"]["seed"];
    let again = desk
        .json(&format!(
            "stress sol.c {PROGRAMS} --max-size 6 {AMPLE} -j 1 --seed {seed}"
        ))
        .exits(1);
    assert_eq!(found(&first), found(&again));
}

#[test]
fn a_saved_case_can_be_run() {
    let desk = desk_with("if (n == 4) sum++;");
    let outcome = desk
        .json(&format!(
            "stress . sol.c {PROGRAMS} --max-size 4 --save found {AMPLE}"
        ))
        .exits(1);
    assert!(found(&outcome).starts_with("4\n"));
    desk.json("run found sol.c right.c").exits(1).gets("WA AC");
}

#[test]
fn a_right_solution_passes_and_a_checker_decides_what_is_right() {
    let desk = desk_with("sum = -sum;");
    desk.c(
        "checker.c",
        r#"long a = 0, b = 0; fscanf(fopen(argv[2], "r"), "%ld", &a); fscanf(fopen(argv[3], "r"), "%ld", &b);
        return labs(a) != labs(b);"#,
    );
    desk.json(&format!("stress sol.c {PROGRAMS} --for 0.3s"))
        .exits(1);
    let outcome = desk
        .json(&format!(
            "stress sol.c {PROGRAMS} --for 0.3s --checker checker.c"
        ))
        .exits(0)
        .gets("AC");
    assert!(outcome.report().get("counterexample").is_none());
}

#[test]
fn a_failing_helper_is_never_a_find() {
    let desk = desk_with("sum++;");
    desk.c("crash.c", "abort();");
    desk.c("empty.c", r#"puts("0");"#);
    for (programs, message) in [
        (
            "--generator crash.c --reference right.c",
            "the generator failed: killed by SIGABRT",
        ),
        (
            "--generator generator.c --reference crash.c",
            "the reference failed: killed by SIGABRT",
        ),
        (
            "--generator empty.c --reference right.c --validator validator.c",
            "made an invalid input",
        ),
    ] {
        desk.judge(&format!("stress sol.c {programs}"))
            .exits(3)
            .says(message);
    }
    desk.judge("stress sol.c --reference right.c")
        .exits(2)
        .says("--generator");
    desk.judge("stress sol.c --generator generator.c")
        .exits(2)
        .says("--reference");
    desk.write("broken.c", "int main( {");
    desk.json(&format!("stress broken.c {PROGRAMS}"))
        .exits(1)
        .gets("CE");
}

/// The numbers on the first line of what a shipped solution's failure shrinks to.
fn shrunk_header(arguments: &str) -> Vec<u32> {
    let desk = Desk::new();
    let outcome = Outcome::of(
        desk.command(&format!("stress {arguments} {AMPLE} --json -"))
            .current_dir(repository()),
    );
    found(&outcome.exits(1).gets("WA"))
        .lines()
        .next()
        .unwrap()
        .split(' ')
        .map(|number| number.parse().unwrap())
        .collect()
}

#[test]
fn the_largest_grids_shrink_to_a_few_cells() {
    for arguments in [
        "bit diagonal_steps --case large/random-1",
        "maze ignores_special --case large/winding-1",
    ] {
        assert!(
            shrunk_header(arguments).iter().product::<u32>() <= 25,
            "{arguments}"
        );
    }
}

#[test]
#[ignore = "needs fpc"]
fn the_published_walk_fault_is_found_and_shrunk() {
    assert!(shrunk_header("walk visited_start --seed 777777")[0] <= 12);
}

#[test]
#[ignore = "needs python3"]
fn a_script_can_be_the_generator_and_the_reference() {
    let desk = desk_with("if (n == 3) sum++;");
    desk.write(
        "gen.py",
        "import sys\nn = int(sys.argv[1])\nprint(n)\nprint(*range(1, n + 1))\n",
    );
    desk.write(
        "brute.py",
        "input()\nprint(sum(map(int, input().split())))\n",
    );
    let line = format!(
        "stress sol.c --generator gen.py --generator-args {{size}} --reference brute.py --validator validator.c {AMPLE}"
    );
    assert_eq!(found(&desk.json(&line).exits(1)), "3\n1 1 1\n");
}

#[test]
fn a_generator_that_does_not_follow_its_seed_is_pointed_out() {
    let desk = desk_with("");
    for (body, message) in [
        ("7", "does it use its seed"),
        (
            "(int) getauxval(AT_RANDOM) >> 4 & 0xffffff",
            "cannot repeat",
        ),
    ] {
        desk.c_with(
            "generator.c",
            "#include <sys/auxv.h>",
            &format!(r#"printf("1\n%d\n", {body});"#),
        );
        desk.judge(&format!("stress sol.c {PROGRAMS} --for 0.1s"))
            .exits(0)
            .says(message);
    }
    desk.judge(&format!("stress sol.c {PROGRAMS} --generator-args {{sed}}"))
        .exits(2)
        .says("unknown placeholder");
}

#[test]
fn shrinking_keeps_only_inputs_on_which_the_checker_accepts_the_reference() {
    let desk = Desk::new();
    desk.script("generator", "echo 900");
    desk.script("validator", "read n; test \"$n\" -ge 0");
    desk.script("right", "read n; test $n -lt 7 || echo fine");
    desk.script("wrong", "echo no");
    desk.script("checker", "grep -q fine $2");
    let programs =
        "--generator generator --validator validator --reference right --checker checker";
    let found = desk
        .json(&format!("stress wrong {programs} {AMPLE}"))
        .exits(1);
    assert_eq!(found.cases()[0]["detail"]["input"]["lines"][0], "7");
}

#[test]
fn a_case_saved_beside_the_groups_is_pointed_out() {
    let desk = Desk::scaffolded();
    let save = |folder| {
        desk.judge(&format!(
            "stress add overflow --case secret --for 1ms --save {folder}"
        ))
        .exits(1)
    };
    save("testdata/add/secret").never_says("no group");
    save("testdata/add").says("no group");
}

#[test]
fn a_chosen_case_keeps_its_limits_arguments_and_files_while_it_shrinks() {
    let desk = Desk::new();
    desk.write(
        "h/config.yaml",
        "memory: 256m\nsubtasks:\n- memory: 16m\n  cases: [{input: 1.in, output: 1.out}]\n",
    );
    desk.case("h/1", "500 700\n", "1200\n");
    desk.c("right.c", crate::support::SUM);
    desk.c("large.c", &crate::shipping::holding_mib(40));
    desk.c(
        "valid.c",
        r#"int a, b; return scanf("%d %d", &a, &b) != 2;"#,
    );
    let found = desk
        .json("stress h large.c --reference right.c --validator valid.c --case '*'")
        .exits(1)
        .gets("MLE");
    assert!(
        found.cases()[0]["input_bytes"].as_u64().unwrap() < 8,
        "{found:?}"
    );

    desk.write(
        "k/problem.yaml",
        "problem_format_version: 2025-09\nname: k\nlimits: {time_limit: 5}\n",
    );
    for (name, text) in [
        ("1.in", "1 2\n"),
        ("1.ans", "3\n"),
        ("1.yaml", "args: [word]\n"),
        ("1.files/extra", ""),
    ] {
        desk.write(&format!("k/data/secret/{name}"), text);
    }
    desk.c(
        "needy.c",
        &format!(
            r#"if (argc != 2 || access("extra", R_OK)) return 1; {}"#,
            crate::support::SUM
        ),
    );
    desk.judge("stress k needy.c --reference needy.c --case '*'")
        .exits(0);
}

#[test]
fn a_checker_that_crashes_is_given_its_input_and_the_generator_is_not_blamed() {
    let desk = desk_with("");
    desk.c("crash.c", "abort();");
    let line = format!("stress sol.c {PROGRAMS} --checker crash.c");
    let outcome = desk.judge(&line).exits(3).never_says("--generator-args");
    let (_, path) = outcome.stderr.split_once("the input is in ").unwrap();
    assert!(fs::read_to_string(path.trim()).unwrap().starts_with("1\n"));
}
