//! Limits and measurement, at the best sandbox level of this machine.

use std::fs;
use std::os::unix::fs::FileExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::programs::*;
use crate::support::{Desk, Outcome, SUM, column};

/// With `count` cases in the folder `quiet`, whose right output is nothing.
fn quiet(count: u32) -> Desk {
    let desk = Desk::new();
    (1..=count).for_each(|n| desk.case(&format!("quiet/{n}"), "0\n", ""));
    desk
}

/// Judges each body as a solution, under 64 MiB.
fn run(desk: &Desk, flags: &str, bodies: &[&str]) -> Outcome {
    let names: Vec<String> = (0..bodies.len())
        .map(|index| format!("s{index}.c"))
        .collect();
    names
        .iter()
        .zip(bodies)
        .for_each(|(name, body)| program(desk, name, body));
    desk.json(&format!("run {flags} {} -m 64MiB", names.join(" ")))
}

#[test]
fn a_huge_answer_leaves_no_trace_in_the_next_figure() {
    const BYTES: u64 = 300_000_000;
    // No figure is below the launcher's own size, and unoptimised code is several times larger.
    let most = if cfg!(debug_assertions) { 8.0 } else { 2.5 };
    let desk = quiet(2);
    let body =
        r#"long n; scanf("%ld", &n); if (n) { lseek(1, n, SEEK_SET); puts(""); usleep(50000); }"#;
    let [usual, after_huge] = [1, BYTES].map(|bytes| {
        desk.write("quiet/1.in", format!("{bytes}\n"));
        fs::File::create(desk.path("quiet/1.out"))
            .unwrap()
            .write_all_at(b"\n", bytes)
            .unwrap();
        mib(&run(&desk, "quiet -j 1", &[body]).gets("AC").cases()[1])
    });
    assert!((0.3..most).contains(&after_huge), "{after_huge} MiB");
    assert!(
        (after_huge - usual).abs() < 1.0,
        "{after_huge} MiB, and otherwise {usual}"
    );
}

#[test]
fn touched_memory_is_reported_closely() {
    let desk = quiet(1);
    program(&desk, "a.c", "touch(100);");
    let used = mib(&desk
        .json("run quiet a.c -m 256MiB -t 10s")
        .gets("AC")
        .cases()[0]);
    assert!((100.0..103.0).contains(&used), "{used}");
}

#[test]
fn a_brief_excess_of_memory_is_always_caught() {
    let cases = run(&quiet(50), "quiet -t 10s", &["touch(100); _exit(0);"])
        .exits(1)
        .cases();
    assert_eq!(column(&cases, "verdict"), ["MLE"; 50]);
}

#[test]
fn memory_hogs_are_stopped_near_the_limit() {
    let array = "static char array[200 * MIB]; fill(array, sizeof array);";
    let vector = "char *v = 0; for (long n = MIB; n < 2048 * MIB; n *= 2) { v = realloc(v, 2 * n); fill(v + n, n); }";
    let outcome = run(&quiet(3), "quiet -t 10s", &[array, vector]).gets("MLE MLE");
    for result in outcome.results() {
        let cases = result["cases"].as_array().unwrap();
        assert_eq!(column(cases, "verdict"), ["MLE"; 3]);
        // On a busy machine any one sample can come late.
        let peaks = cases.iter().flat_map(|case| case["memory_bytes"].as_u64());
        let nearest = peaks.min().unwrap();
        assert!((64 << 20..112 << 20).contains(&nearest), "{nearest}");
    }
}

#[test]
fn address_space_is_free() {
    let outcome = run(
        &quiet(1),
        "quiet",
        &["fill(malloc(1024 * MIB), MIB); usleep(50000);"],
    )
    .gets("AC");
    assert!(mib(&outcome.cases()[0]) < 8.0);
}

#[test]
fn the_memory_of_children_adds_up_but_what_they_share_counts_once() {
    let apart = "for (int i = 0; i < 4; i++) if (!fork()) { touch(25); sleep(20); _exit(0); } while (wait(0) > 0) {}";
    let shared = "touch(40); for (int i = 0; i < 4; i++) if (!fork()) { usleep(300000); _exit(0); }
        while (wait(0) > 0) {}";
    run(&quiet(1), "quiet -t 10s", &[apart, shared]).gets("MLE AC");
}

#[test]
fn the_time_of_children_and_threads_adds_up() {
    let children =
        "for (int i = 0; i < 4; i++) if (!fork()) { burn(0.2); _exit(0); } while (wait(0) > 0) {}";
    let unwaited = format!("signal(SIGCHLD, SIG_IGN); {children}");
    let orphans = "int ends[2]; pipe(ends); char byte;
        for (int i = 0; i < 4; i++) if (!fork()) { if (!fork()) burn(0.2); _exit(0); }
        close(ends[1]); read(ends[0], &byte, 1);";
    let desk = quiet(1);
    run(&desk, "quiet -t 0.4s -j 1", &[children, &unwaited, orphans])
        .gets("TLE TLE TLE")
        .never_says("idle");
    desk.c_with(
        "threads.c",
        &format!("{TOOLS} void *work(void *unused) {{ burn(0.4); return 0; }}"),
        "pthread_t t[4]; for (int i = 0; i < 4; i++) pthread_create(t + i, 0, work, 0);
         for (int i = 0; i < 4; i++) pthread_join(t[i], 0);",
    );
    desk.json("run quiet threads.c -t 1s")
        .gets("TLE")
        .never_says("idle");
}

#[test]
fn the_stack_may_use_the_whole_memory_limit_and_no_more() {
    let bodies = ["descend(40 << 10);", "descend(4 << 20);"];
    let cases = first_cases(&run(&quiet(1), "quiet -t 10s", &bodies).gets("AC MLE"));
    assert!(mib(&cases[0]) > 39.0, "{}", cases[0]);
    assert!(message(&cases[1]).contains("stack"), "{}", cases[1]);
}

#[test]
fn threads_start_under_a_limit_larger_than_the_machine() {
    let desk = quiet(1);
    let body = "pthread_t t; for (int i = 0; i < 200; i++) if (pthread_create(&t, 0, (void *)pause, 0)) return 1;";
    program(&desk, "a.c", body);
    desk.json("run quiet a.c -m 512GiB").gets("AC");
}

#[test]
fn only_what_happens_in_time_replaces_a_time_out() {
    let flood =
        "static char block[1 << 16]; for (int i = 0; i < 40; i++) write(1, block, sizeof block);";
    let named = format!(r#"signal(SIGXFSZ, SIG_IGN); freopen("quiet.out", "w", stdout); {flood}"#);
    let forks = "for (int i = 0; i < 300; i++) if (!fork()) { sleep(20); _exit(0); } sleep(20);";
    let excesses = ["touch(70);", flood, &named, forks];
    let desk = quiet(1);
    for (before, after, verdicts) in [
        ("burn(0.505);", "", "TLE TLE TLE TLE"),
        ("", "burn(30);", "MLE OLE OLE RE"),
    ] {
        let bodies = excesses.map(|excess| format!("{before} {excess} {after}"));
        run(
            &desk,
            "quiet -t 0.5s --output-limit 1MiB -j 1",
            &bodies.each_ref().map(String::as_str),
        )
        .gets(verdicts);
    }
}

#[test]
fn a_spinner_is_stopped_soon_after_a_short_limit() {
    let case = &run(&quiet(1), "quiet -t 0.1s", &["burn(30);"])
        .gets("TLE")
        .cases()[0];
    assert!((100.0..500.0).contains(&cpu_ms(case)), "{case}");
}

#[test]
fn an_idle_program_ends_at_the_wall_limit() {
    for case in first_cases(
        &run(
            &quiet(1),
            "quiet -t 0.2s",
            &["sleep(100);", "raise(SIGSTOP);"],
        )
        .gets("TLE TLE"),
    ) {
        assert!(
            message(&case).contains("idle") && cpu_ms(&case) < 100.0,
            "{case}"
        );
        assert!(case["wall_ms"].as_f64().unwrap() >= 1400.0, "{case}");
    }
}

#[test]
fn more_jobs_than_cores_change_no_verdict() {
    let cases = run(&quiet(32), "quiet -t 0.2s --jobs 8", &["burn(0.14);"])
        .exits(0)
        .cases();
    assert_eq!(column(&cases, "verdict"), ["AC"; 32]);
}

#[test]
fn a_case_that_times_out_among_others_runs_again() {
    // With no sandbox it can leave itself a note, and so be slow only the first time.
    let desk = quiet(2);
    let note = desk.path("note");
    let body = format!("if (open({note:?}, O_CREAT | O_EXCL, 0600) >= 0) burn(30);");
    run(&desk, "quiet -t 0.2s --sandbox none -j 1", &[&body]).gets("TLE");
    fs::remove_file(&note).unwrap();
    run(&desk, "quiet -t 0.2s --sandbox none -j 2", &[&body]).gets("AC");
    assert!(note.exists());
}

#[test]
fn only_a_stopped_run_that_could_be_disturbed_runs_again() {
    let topology = |cpu| {
        fs::read_to_string(format!(
            "/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"
        ))
    };
    let cores =
        std::collections::BTreeSet::from_iter((0..1024).map_while(|cpu| topology(cpu).ok()));
    let desk = quiet(2);
    let runs = |work: &str| {
        // With no sandbox it can count its own runs.
        let log = desk.path("log");
        fs::write(&log, "").unwrap();
        let body =
            format!(r#"write(open({log:?}, O_WRONLY | O_APPEND), "!", 1); {work} burn(30);"#);
        run(&desk, "quiet -t 0.2s --sandbox none -j 2", &[&body]).gets("TLE");
        desk.read("log").len()
    };
    assert_eq!(runs("touch(1);"), 3);
    if cores.len() == std::thread::available_parallelism().unwrap().get()
        && cores.len() > 1
        && crate::warm::suite::interpreter_mib() == 0
    {
        assert_eq!(runs(""), 2);
    }
}

#[test]
fn a_near_thing_is_marked_borderline() {
    let outcome = run(&quiet(1), "quiet -t 1s", &["burn(0.95);", "burn(0.1);"]).says("borderline");
    let cases = first_cases(&outcome);
    assert!(
        cases[0]["borderline"] == true && cases[1]["borderline"] == false,
        "{cases:?}"
    );
}

#[test]
fn endless_output_is_cut_off() {
    let flood = "static char block[1 << 16]; for (int i = 0; i < 1 << 16; i++) write(1, block, sizeof block);";
    let desk = quiet(1);
    program(&desk, "flood.c", flood);
    program(
        &desk,
        "deaf.c",
        &format!("signal(SIGXFSZ, SIG_IGN); {flood} burn(30);"),
    );
    program(
        &desk,
        "file.c",
        &format!(r#"freopen("quiet.out", "w", stdout); {flood}"#),
    );
    for name in ["flood", "deaf", "file"] {
        cc(&desk, &format!("-o {name} {name}.c"));
    }
    let (outcome, extra) = with_extra_memory(&desk, "run quiet flood deaf file -t 20s --json -");
    let outcome = outcome.gets("OLE OLE OLE").says("64 MiB");
    assert!(
        first_cases(&outcome)
            .iter()
            .all(|case| cpu_ms(case) < 5000.0),
        "{}",
        outcome.stdout
    );
    assert!(extra < 5.0, "{extra}");
    let kept = walkdir::WalkDir::new(desk.cache()).into_iter().flatten();
    assert!(
        kept.map(|entry| entry.path().metadata().unwrap().len())
            .sum::<u64>()
            < 1 << 20
    );
}

#[test]
fn a_flood_on_standard_error_is_bounded_and_harmless() {
    let desk = Desk::with_sums(1);
    desk.case("sum/2", "1 1\n", "3\n");
    let flood = r#"static char block[1 << 16]; memset(block, 'x', sizeof block); fputs("first words\n", stderr);
        for (int i = 0; i < 1600; i++) write(2, block, sizeof block);"#;
    desk.c("a.c", &format!("{flood} {SUM}"));
    cc(&desk, "-o a a.c");
    let (outcome, extra) = with_extra_memory(&desk, "run sum a -t 10s --json -");
    assert_eq!(column(&outcome.cases(), "verdict"), ["AC", "WA"]);
    assert!(
        outcome.stdout.len() + outcome.stderr.len() < 10_000 && extra < 5.0,
        "{extra}"
    );
    outcome.says("first words");
}

#[test]
fn no_checker_sees_the_output_of_a_failed_run() {
    let desk = Desk::with_sums(1);
    desk.c("broken.c", "abort();");
    let bodies = [
        r#"printf("2"); fflush(stdout); burn(30);"#,
        &format!("{SUM} return 1;"),
        SUM,
    ];
    run(&desk, "sum -t 0.2s -j 1 --checker broken.c", &bodies)
        .gets("TLE RE JE")
        .says("exited with code 1");
}

#[test]
fn a_crash_names_its_signal_and_what_it_means() {
    // Only x86 traps a division by zero.
    let divide = "volatile int zero = 0, seven = 7; seven /= zero; raise(SIGFPE);";
    let crashes = [
        (
            "volatile int *volatile null = 0; *null = 1;",
            "SIGSEGV (segmentation fault",
        ),
        (divide, "SIGFPE (arithmetic error: a division by zero"),
        ("abort();", "SIGABRT (aborted"),
        ("kill(getpid(), SIGKILL);", "SIGKILL (killed"),
    ];
    let outcome = run(&quiet(1), "quiet", &crashes.map(|crash| crash.0))
        .exits(1)
        .gets("RE RE RE RE");
    for (case, (_, words)) in first_cases(&outcome).iter().zip(crashes) {
        assert!(message(case).contains(words), "{case}");
    }
}

#[test]
fn large_streams_never_deadlock() {
    let (desk, text) = (Desk::new(), "123456789\n".repeat(1_000_000));
    desk.case("copy/1", &text, &text);
    desk.case("ignore/1", &text, "");
    run(
        &desk,
        "copy",
        &["char block[4096]; for (long n; (n = read(0, block, 4096)) > 0;) write(1, block, n);"],
    )
    .gets("AC");
    run(&desk, "ignore", &[""]).gets("AC");
}

#[test]
fn a_background_child_neither_delays_the_verdict_nor_survives_it() {
    let desk = Desk::with_sums(2);
    let name = own_name(&desk);
    let leave = |how: &str| {
        format!(
            "prctl(PR_SET_NAME, {name:?}); int ends[2]; pipe(ends); char byte;
            if (!fork()) {{ {how} close(ends[1]); sleep(100); puts(\"late\"); return 0; }}
            close(ends[1]); read(ends[0], &byte, 1); {SUM}"
        )
    };
    for level in ["auto", "none"] {
        let bodies = [&*leave(""), &*leave("setsid(); if (fork()) _exit(0);")];
        run(&desk, &format!("sum --sandbox {level}"), &bodies).gets("AC AC");
        assert_eq!(processes_named(&name), [0; 0]);
    }
}

#[test]
fn a_judge_that_is_signalled_leaves_nothing_behind() {
    let desk = quiet(1);
    let name = own_name(&desk);
    program(
        &desk,
        "a.c",
        &format!("prctl(PR_SET_NAME, {name:?}); if (!fork()) setsid(); sleep(200);"),
    );
    desk.write("reports/report.json", "the last report");
    fs::create_dir(desk.path("tmp")).unwrap();
    let entries = |folder| fs::read_dir(desk.path(folder)).unwrap().count();
    for level in ["auto", "none"] {
        for (signal, code) in [
            (Signal::INT, Some(130)),
            (Signal::TERM, Some(130)),
            (Signal::KILL, None),
        ] {
            let mut command = desk.command(&format!(
                "run quiet a.c -t 100s --sandbox {level} --json reports/report.json"
            ));
            command.env("TMPDIR", desk.path("tmp"));
            let mut judge = Background::start(command);
            eventually("the solution starts", || processes_named(&name).len() == 2);
            let mut family = processes_named(&name);
            family.extend(family.clone().into_iter().map(parent));
            kill_process(Pid::from_child(&judge.0), signal).unwrap();
            assert_eq!(judge.0.wait().unwrap().code(), code);
            let is_clean = || !family.iter().any(|&pid| is_alive(pid)) && entries("tmp") == 0;
            if code.is_some() {
                assert!(is_clean())
            } else {
                eventually("the launcher cleans up", is_clean)
            }
            assert_eq!(
                (
                    desk.read("reports/report.json").as_str(),
                    entries("reports")
                ),
                ("the last report", 1)
            );
        }
    }
}

#[test]
fn many_runs_among_builds_leak_no_descriptor() {
    let desk = Desk::with_sums(250);
    let check = "for (int fd = 3; fd < 64; fd++) if (fcntl(fd, F_GETFD) >= 0) return 3;";
    let names: Vec<String> = (0..8).map(|index| format!("s{index}.c")).collect();
    names
        .iter()
        .for_each(|name| desk.c(name, &format!("/* {name} */ {check} {SUM}")));
    // Were judge itself to leak one descriptor a case, it would run out.
    let judge = desk.command(&format!("run sum {} -j 4 --json -", names.join(" ")));
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", r#"ulimit -n 512 && exec "$0" "$@""#])
        .arg(judge.get_program())
        .args(judge.get_args());
    Outcome::of(like(&judge, &mut limited))
        .gets(&["AC"; 8].join(" "))
        .exits(0);
}
