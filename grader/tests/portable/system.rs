//! What each system does in its own way must come out the same.

use std::fs;
use std::process::Command;

use judge_base::os::{SYSTEM, System};

use crate::programs::{Background, cc, cpu_ms, eventually, first_cases, message, mib, program};
use crate::support::{Desk, Outcome, SUM, column};

const IS_WINDOWS: bool = matches!(SYSTEM, System::Windows);

/// Judges each body as a solution whose right output is nothing.
fn run(flags: &str, bodies: &[&str]) -> Outcome {
    let desk = Desk::new();
    desk.case("quiet/1", "0\n", "");
    let mut names = String::new();
    for (index, body) in bodies.iter().enumerate() {
        program(&desk, &format!("s{index}.c"), body);
        names += &format!(" s{index}.c");
    }
    desk.json(&format!("run quiet {names} {flags}"))
}

#[test]
fn every_report_states_that_there_is_no_sandbox() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    let outcome = desk.json("run sum a.c --html r.html --junit r.xml");
    let outcome = outcome
        .gets("AC")
        .says("sandbox: none")
        .never_says("warning");
    assert_eq!(outcome.report()["sandbox"], "none");
    assert!(desk.read("r.html").contains("limits only"));
    assert!(
        desk.read("r.xml")
            .contains(r#"name="sandbox" value="none""#)
    );
    desk.judge("doctor")
        .exits(0)
        .says("sandbox: none")
        .says("absent");
}

#[test]
fn strangers_programs_run_only_on_request() {
    let desk = Desk::with_sums(1);
    desk.c("class/ann/sum.c", SUM);
    desk.write(
        "samples.jsonl",
        r#"{"task_id": "sum", "solution": "", "language": "c"}"#,
    );
    for line in [
        "grade class sum",
        "eval sum samples.jsonl",
        "serve --listen 127.0.0.1:0",
        "run sum class/ann/sum.c --sandbox full",
    ] {
        let way = if IS_WINDOWS { "WSL2" } else { "Linux" };
        desk.judge(line).exits(3).says("no sandbox").says(way);
    }
    desk.json("grade class sum --sandbox none")
        .exits(0)
        .gets("AC");
}

#[test]
fn cpu_time_is_counted_and_limited() {
    let cases = first_cases(&run("-t 0.5s -j 1", &["burn(0.2);", "burn(30);"]).gets("AC TLE"));
    assert!((150.0..500.0).contains(&cpu_ms(&cases[0])), "{}", cases[0]);
    assert!(!message(&cases[1]).contains("idle"), "{}", cases[1]);
}

#[test]
fn an_idle_program_is_stopped() {
    run("-t 0.2s", &["sleep(100);"]).gets("TLE").says("idle");
}

#[test]
fn touched_memory_counts_and_reserved_memory_does_not() {
    let bodies = [
        "touch(40); usleep(300000);",
        "fill(malloc(1024 * MIB), MIB); usleep(300000);",
        "touch(200); sleep(20);",
    ];
    let cases = first_cases(&run("-m 128MiB -t 10s", &bodies).gets("AC AC MLE"));
    assert!((40.0..70.0).contains(&mib(&cases[0])), "{}", cases[0]);
}

#[test]
fn the_stack_may_use_the_memory_limit() {
    run("-m 128MiB -t 20s", &["descend(40 << 10);"]).gets("AC");
}

#[test]
fn runaway_recursion_passes_the_memory_limit() {
    run("-m 128MiB -t 20s", &["descend(4 << 20);"]).gets("MLE");
}

#[test]
fn the_exit_codes_of_windows_are_explained() {
    let crashes = [
        ("_exit(0xC00000FD);", "0xC00000FD (stack overflow"),
        ("_exit(0xC0000135);", "a DLL is missing"),
        (
            "volatile int zero = 0, seven = 7; seven /= zero;",
            "a division by zero",
        ),
    ];
    let outcome = run("-t 10s", &crashes.map(|crash| crash.0)).gets("RE RE RE");
    for (case, (_, words)) in first_cases(&outcome).iter().zip(crashes) {
        assert!(message(case).contains(words), "{case}");
    }
}

#[test]
fn a_checker_gets_the_files_and_gives_the_verdict() {
    let desk = Desk::with_sums(2);
    desk.c("a.c", r#"puts("2");"#);
    desk.c("check.c", r#"int got = 0, right = 1;
        fscanf(fopen(argv[2], "r"), "%d", &got); fscanf(fopen(argv[3], "r"), "%d", &right);
        fputs(got == right ? "ok same\n" : "wrong answer not the same\n", stderr); return got != right;"#);
    let cases = desk.json("run sum a.c --checker check.c").cases();
    assert_eq!(column(&cases, "verdict"), ["AC", "WA"]);
    assert_eq!(message(&cases[1]), "wrong answer not the same");
}

#[test]
fn endless_output_is_cut_off() {
    let flood = "static char block[1 << 16]; for (int i = 0; i < 1 << 14; i++) fwrite(block, 1, sizeof block, stdout);";
    let named = format!(r#"freopen("quiet.out", "w", stdout); {flood}"#);
    run("-t 20s --output-limit 1MiB", &[flood, &named]).gets("OLE OLE");
}

#[test]
fn a_crash_is_explained_in_words() {
    let crashes = [
        (
            "volatile int *volatile null = 0; *null = 1;",
            "segmentation fault",
        ),
        ("__builtin_trap();", "illegal instruction"),
        ("abort();", "a failed assertion"),
        ("return 7;", "exited with code 7"),
        ("return -1;", "exited with code"),
    ];
    let outcome = run("-t 10s", &crashes.map(|crash| crash.0)).gets("RE RE RE RE RE");
    for (case, (_, words)) in first_cases(&outcome).iter().zip(crashes) {
        assert!(message(case).contains(words), "{case}");
    }
}

/// Writes a program that starts a copy of itself, which adds to the file `beats` for a minute. The
/// first process goes on with `rest` once the copy has begun.
fn leaving_a_child(desk: &Desk, rest: &str) {
    let beats = desk.path("beats");
    let start = "#ifdef _WIN32\n#include <process.h>\n#define START spawnl(P_NOWAIT, argv[0], \"copy\", \"child\", NULL)\n\
        #else\n#define START if (!fork()) execl(argv[0], \"copy\", \"child\", NULL)\n#endif";
    let body = format!(
        r#"if (argc > 1) for (int i = 0; i < 3000; i++) {{
            FILE *f = fopen({beats:?}, "a"); fputc('.', f); fclose(f); usleep(20000);
        }} else {{
            START; for (int i = 0; i < 3000 && access({beats:?}, F_OK); i++) usleep(20000); {rest}
        }}"#
    );
    desk.c_with("a.c", start, &body);
}

fn has_stopped_beating(desk: &Desk) -> bool {
    let before = desk.read("beats");
    std::thread::sleep(std::time::Duration::from_secs(1));
    desk.read("beats") == before
}

#[test]
fn the_whole_tree_ends_with_its_first_process() {
    let desk = Desk::with_sums(1);
    leaving_a_child(&desk, SUM);
    desk.json("run sum a.c -t 20s").gets("AC");
    assert!(has_stopped_beating(&desk));
}

#[test]
fn the_whole_tree_ends_when_judge_is_killed() {
    let desk = Desk::with_sums(1);
    leaving_a_child(&desk, "sleep(60);");
    let judge = Background::start(desk.command("run sum a.c -t 100s"));
    eventually("the child starts", || desk.path("beats").exists());
    drop(judge);
    assert!((0..20).any(|_| has_stopped_beating(&desk)));
}

#[test]
fn names_may_have_spaces_and_any_letters() {
    let desk = Desk::new();
    desk.case("мои тесты/group one/первый тест", "1 2\n", "3\n");
    desk.case("мои тесты/group one/第二", "1 2\n", "4\n");
    desk.c("мой код/решение 一.c", SUM);
    fs::create_dir(desk.path("tmp é")).unwrap();
    let mut judge = desk.command("run 'мои тесты' 'мой код/решение 一.c' --json -");
    for name in ["TMPDIR", "TMP"] {
        judge.env(name, desk.path("tmp é"));
    }
    let outcome = Outcome::of(&mut judge).gets("WA");
    let names = ["group one/первый тест", "group one/第二"];
    assert_eq!(column(&outcome.cases(), "name"), names);
    assert_eq!(column(&outcome.cases(), "verdict"), ["AC", "WA"]);
    let quote = if IS_WINDOWS { '"' } else { '\'' };
    outcome.says(&format!("{quote}group one/第二{quote}"));
    assert_eq!(fs::read_dir(desk.path("tmp é")).unwrap().count(), 0);
}

#[test]
fn an_executable_is_a_solution_and_a_command() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    cc(&desk, "-o sum.exe a.c");
    desk.json("run sum sum.exe").gets("AC");
    desk.json("run sum -- ./sum.exe").gets("AC");
}

#[test]
fn what_programs_write_has_line_feeds() {
    let desk = Desk::scaffolded();
    desk.judge("gen").exits(0);
    for file in walkdir::WalkDir::new(desk.path("testdata"))
        .into_iter()
        .flatten()
    {
        assert!(
            !fs::read(file.path()).unwrap_or_default().contains(&b'\r'),
            "{file:?}"
        );
    }
    desk.case("lines/1", "\n", "a\nb\n");
    desk.c("out.c", r#"puts("a\nb");"#);
    desk.c("file.c", r#"fputs("a\nb\n", fopen("lines.out", "w"));"#);
    desk.json("run lines out.c file.c --compare exact")
        .gets("AC AC");
}

#[test]
#[ignore = "needs Python"]
fn python_reads_and_writes_any_letters() {
    let desk = Desk::new();
    desk.case("t/1", "żółć 一\n", "ŻÓŁĆ 一\n");
    desk.write("a é.py", "print(input().upper())\n");
    desk.write("script", "#!/usr/bin/env python3\nimport sys\nsys.stdout.buffer.write(sys.stdin.buffer.read().decode().upper().encode())\n");
    desk.write("bad.py", "print(1 // 0)\n");
    let outcome = desk
        .json("run t 'a é.py' script bad.py -t 20s")
        .gets("AC AC RE");
    outcome.says(r#"File "bad.py", line 1"#);
}

#[test]
#[ignore = "needs Python"]
fn python_is_found_through_its_launcher() {
    let desk = Desk::with_sums(1);
    let mut question = Command::new("python");
    let python = Outcome::of(question.args(["-c", "import sys; print(end=sys.executable)"])).stdout;
    // It knows only how to name the interpreter, so a run through it would fail.
    desk.c("py.c", &format!("fputs({python:?}, stdout);"));
    fs::create_dir(desk.path("launcher")).unwrap();
    cc(&desk, "-o launcher/py.exe py.c");
    desk.write("a.py", "print(sum(map(int, input().split())))\n");
    let mut judge = desk.command("run sum a.py -t 20s --json -");
    Outcome::of(judge.env("PATH", desk.path("launcher"))).gets("AC");
}

#[test]
#[ignore = "needs a C++ compiler"]
fn cpp_has_the_header_of_contests() {
    let desk = Desk::with_sums(1);
    let main = "int main() { long a, b; std::cin >> a >> b; std::cout << std::max(a + b, 0L) << std::endl; }";
    desk.write("a.cpp", format!("#include <bits/stdc++.h>\n{main}\n"));
    desk.json(
        "run sum *.cpp"
            .replace('*', if IS_WINDOWS { "*" } else { "a" })
            .as_str(),
    )
    .gets("AC");
}
