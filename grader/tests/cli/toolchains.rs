//! How judge.toml changes languages, and how their tools are found.

use crate::support::{Desk, Outcome, SUM};

const SHELL_SUM: &str = "read a b; echo $((a + b))\n";

#[test]
fn a_changed_row_keeps_its_other_keys() {
    let desk = Desk::with_sums(1);
    desk.c(
        "a.c",
        r#"printf("%d", ONE + atoi(getenv("ONE")) * !!getenv("ASAN_OPTIONS"));"#,
    );
    desk.json("run sum a.c").gets("CE");
    desk.write(
        "judge.toml",
        "[languages.c]\ncompile = 'gcc -DONE=1 -o {exe} {sources}'\nenvironment.ONE = '1'",
    );
    desk.json("run sum a.c").exits(0);
}

#[test]
fn a_new_language_needs_no_code_and_may_have_more_time() {
    let desk = Desk::with_sums(1);
    desk.write("a.shell", SHELL_SUM);
    desk.judge("run sum a.shell")
        .exits(2)
        .says("add a language in judge.toml");
    desk.write(
        "judge.toml",
        "[languages.shell]\nextensions = ['.shell']\nrun = 'sh {main}'\ntime_multiplier = 2.5",
    );
    assert_eq!(
        desk.json("run sum a.shell -t 2s").exits(0).cases()[0]["time_limit_ms"],
        5000.0
    );
}

#[test]
fn a_time_multiplier_decides_the_verdict() {
    let desk = Desk::with_sums(1);
    desk.c(
        "a.c",
        &format!("while (clock() < CLOCKS_PER_SEC / 5) {{}} {SUM}"),
    );
    desk.json("run sum a.c -t 100ms").gets("TLE");
    desk.write("judge.toml", "[languages.c]\ntime_multiplier = 20");
    desk.json("run sum a.c -t 100ms").gets("AC");
}

#[test]
fn a_tools_relative_path_starts_from_judge_toml() {
    let desk = Desk::with_sums(1);
    desk.script("tools/interpret", "exec sh \"$1\"");
    desk.write(
        "judge.toml",
        "[languages.own]\nextensions = ['own']\nrun = 'tools/interpret {main}'",
    );
    desk.write("below/a.own", SHELL_SUM);
    Outcome::of(
        desk.command("run ../sum a.own")
            .current_dir(desk.path("below")),
    )
    .exits(0);
}

#[test]
fn a_shim_is_resolved_once_for_all_cases() {
    let desk = Desk::with_sums(8);
    desk.script("shenv/shims/interpret", "exit 1");
    desk.script("shenv/versions/interpret", "exec sh \"$1\"");
    let (log, real) = (desk.path("asked"), desk.path("shenv/versions/interpret"));
    desk.script(
        "shenv/bin/shenv",
        &format!(
            "echo \"$@\" >> '{}'; echo '{}'",
            log.display(),
            real.display()
        ),
    );
    desk.write(
        "judge.toml",
        "[languages.own]\nextensions = ['own']\nrun = 'interpret {main}'",
    );
    desk.write("a.own", SHELL_SUM);
    desk.write("b.own", SHELL_SUM);
    let path = format!("{}:/usr/bin:/bin", desk.path("shenv/shims").display());
    Outcome::of(desk.command("run sum a.own b.own").env("PATH", path)).exits(0);
    assert_eq!(desk.read("asked"), "which interpret\n");
}

#[test]
fn a_missing_toolchain_names_what_to_install() {
    let desk = Desk::with_sums(1);
    for (file, package) in [
        ("a.c", "install gcc"),
        ("a.cpp", "install g++"),
        ("a.rs", "rustup"),
        ("a.pas", "fp-compiler"),
        ("a.py", "install python3"),
        ("a.java", "jdk"),
        ("a.js", "nodejs"),
        ("a.go", "golang"),
    ] {
        desk.write(file, "\n");
        let mut command = desk.command(&format!("run sum {file}"));
        Outcome::of(command.env("PATH", desk.path("empty")))
            .exits(3)
            .says("is not installed")
            .says(package);
    }
}

#[test]
fn a_tool_may_be_named_by_way_of_a_parent_folder() {
    let desk = Desk::with_sums(1);
    desk.script("tools/interpret", "exec sh \"$1\"");
    desk.script("tools/sum", SHELL_SUM);
    desk.write(
        "work/judge.toml",
        "[languages.own]\nextensions = ['own']\nrun = '../tools/interpret {main}'",
    );
    desk.write("work/a.own", SHELL_SUM);
    for solution in ["a.own", "-- ../tools/sum", "-- sum"] {
        let mut command = desk.command(&format!("run ../sum {solution}"));
        Outcome::of(
            command
                .current_dir(desk.path("work"))
                .env("PATH", "../tools:/usr/bin:/bin"),
        )
        .exits(0);
    }
}

#[test]
fn each_build_starts_from_what_the_primer_alone_left() {
    let desk = Desk::with_sums(1);
    desk.script(
        "compile",
        "mkdir -p $STORE; cat $1 >> $STORE/seen; cp $STORE/seen $2",
    );
    let row = "[languages.own]\nextensions = ['own']\ncompile = './compile {main} {exe}'\nrun = 'sh {exe}'";
    desk.write(
        "judge.toml",
        format!("{row}\nenvironment.STORE = '{{work}}/.compiler-cache'\nprimer = \"two=2\\n\""),
    );
    desk.write("a.own", "echo $two; two=3\n");
    desk.write("b.own", "echo $two\n");
    desk.json("run sum a.own b.own -j 1").gets("AC AC");
}

#[test]
fn a_primer_that_hit_a_limit_is_tried_again() {
    let desk = Desk::with_sums(1);
    desk.c(
        "hog.c",
        "volatile char *p = malloc(64 << 20); for (int i = 0; i < 64 << 20; i += 4096) p[i] = 1;",
    );
    crate::programs::cc(&desk, "-o hog hog.c");
    desk.script(
        "compile",
        "case $1 in primer*) $HOG; mkdir $STORE; echo two=2 > $STORE/seen;; esac; cat $STORE/seen $1 > $2; true",
    );
    let row = "[languages.own]\nextensions = ['own']\ncompile = './compile {main} {exe}'\nrun = 'sh {exe}'\nprimer = 'x'";
    let environment = format!(
        "environment = {{ STORE = '{{work}}/.compiler-cache', HOG = {:?} }}",
        desk.path("hog")
    );
    for (memory, verdict) in [("32M", "WA"), ("1G", "AC")] {
        desk.write(
            "judge.toml",
            format!("compiler.memory = '{memory}'\n{row}\n{environment}"),
        );
        desk.write("a.own", format!("echo $two # {memory}\n"));
        desk.json("run sum a.own --allow-read hog").gets(verdict);
    }
}
