//! Pieces of misbehaving C programs, and ways to watch them from outside. Every loop in them has an end.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Desk, Outcome};

pub const TOOLS: &str = r#"
#ifdef __linux__
#include <sys/prctl.h>
#endif
#define MIB (1L << 20)
static void fill(volatile char *memory, long bytes) { for (long at = 0; at < bytes; at += 4096) memory[at] = 1; }
static void touch(long mib) { fill(malloc(mib * MIB), mib * MIB); }
/* Until this thread has used that much CPU time. */
static void burn(double seconds) {
    struct timespec now;
    do {
        for (volatile int step = 0; step < 20000; step++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while (now.tv_sec + now.tv_nsec / 1e9 < seconds);
}
/* 1 KiB of stack a level. */
static long descend(long depth) {
    volatile char frame[1000];
    frame[0] = frame[999] = 1;
    return depth ? descend(depth - 1) + frame[depth % 2 * 999] : 0;
}
"#;

/// Writes a C source that may use [`TOOLS`].
pub fn program(desk: &Desk, name: &str, body: &str) {
    desk.c_with(name, TOOLS, body);
}

/// Runs the C compiler outside judge.
pub fn cc(desk: &Desk, arguments: &str) {
    Outcome::of(
        Command::new("cc")
            .args(arguments.split(' '))
            .current_dir(desk.path("")),
    )
    .exits(0);
}

pub fn mib(case: &Value) -> f64 {
    let mib = case["memory_bytes"].as_f64().unwrap() / f64::from(1 << 20);
    mib - f64::from(crate::suite::interpreter_mib())
}

pub fn cpu_ms(case: &Value) -> f64 {
    case["cpu_ms"].as_f64().unwrap()
}

pub fn message(case: &Value) -> &str {
    case["message"].as_str().unwrap()
}

/// The first case of each solution.
pub fn first_cases(outcome: &Outcome) -> Vec<Value> {
    outcome
        .results()
        .iter()
        .map(|result| result["cases"][0].clone())
        .collect()
}

/// A process name that no other test uses.
pub fn own_name(desk: &Desk) -> String {
    desk.cache()
        .parent()
        .unwrap()
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .to_owned()
}

/// The living processes of that name.
pub fn processes_named(name: &str) -> Vec<u32> {
    let pids = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|&pid| status(pid, "Name").as_deref() == Some(name) && is_alive(pid))
        .collect()
}

pub fn is_alive(pid: u32) -> bool {
    status(pid, "State").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

pub fn parent(pid: u32) -> u32 {
    status(pid, "PPid").unwrap().parse().unwrap()
}

fn status(pid: u32, field: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    text.lines().find_map(|line| {
        Some(
            line.strip_prefix(field)?
                .strip_prefix(':')?
                .trim()
                .to_owned(),
        )
    })
}

/// The patience is for a busy machine, and is shorter than the life of any program that is waited on.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(
            started.elapsed() < Duration::from_secs(90),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A judge that goes on while the test does, and no longer.
pub struct Background(pub Child);

impl Background {
    pub fn start(mut command: Command) -> Self {
        Self(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs judge, and also returns how many more MiB it held than for a tiny wrong answer. Most of its
/// own size is unoptimised code, which says nothing of how it treats data.
pub fn with_extra_memory(desk: &Desk, line: &str) -> (Outcome, f64) {
    desk.case("../tiny/1", "1\n", "2\n");
    let (tiny, usual) = with_peak_memory(desk, "run ../tiny --json - -- cat");
    tiny.gets("WA");
    let (outcome, peak) = with_peak_memory(desk, line);
    (outcome, peak - usual)
}

/// Runs judge, and also returns the most MiB that it or any process below it held.
fn with_peak_memory(desk: &Desk, line: &str) -> (Outcome, f64) {
    // Started straight from here, judge's figure would begin at the peak of the test binary.
    let body = r#"if (!fork()) { execv(argv[1], argv + 1); _exit(127); }
        int status; struct rusage usage; wait3(&status, 0, &usage);
        fprintf(fopen("peak.txt", "w"), "%ld", usage.ru_maxrss); return WEXITSTATUS(status);"#;
    desk.c_with("peak.c", "#include <sys/resource.h>", body);
    cc(desk, "-o peak peak.c");
    let judge = desk.command(line);
    let mut command = Command::new(desk.path("peak"));
    command.arg(judge.get_program()).args(judge.get_args());
    let outcome = Outcome::of(like(&judge, &mut command));
    (
        outcome,
        desk.read("peak.txt").parse::<f64>().unwrap() / 1024.0,
    )
}

/// Gives a command the folder and environment of another.
pub fn like<'a>(model: &Command, command: &'a mut Command) -> &'a mut Command {
    for (name, value) in model.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
        .current_dir(model.get_current_dir().unwrap())
        .stdin(Stdio::null())
}
