//! `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::programs::Background;
use crate::support::Desk;

struct Watcher {
    judge: Background,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(desk: &Desk, line: &str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let judge = desk
            .command(line)
            .stdout(writer.try_clone().unwrap())
            .stderr(Stdio::from(writer))
            .spawn()
            .unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|l| sender.send(l))
        });
        Self {
            judge: Background(judge),
            lines,
        }
    }

    /// Waits for a round that says `text` to end.
    #[track_caller]
    fn awaits(&self, text: &str) {
        let mut seen = String::new();
        loop {
            let Ok(line) = self.lines.recv_timeout(Duration::from_secs(60)) else {
                panic!("no {text:?} in:\n{seen}")
            };
            if line.contains("watching") && seen.contains(text) {
                return;
            }
            seen += &format!("{line}\n");
        }
    }
}

#[test]
fn every_kind_of_save_is_judged_until_ctrl_c() {
    let desk = Desk::with_sums(1);
    desk.c_with("a.c", "#include \"value.h\"", r#"printf("%d", VALUE);"#);
    let mut watcher = Watcher::start(&desk, "run sum a.c --watch");
    watcher.awaits("compile error");
    desk.write("value.h", "#define VALUE 11\n");
    watcher.awaits("got \"11\"");
    desk.write(".value.h.new", "#define VALUE 2\n");
    std::fs::rename(desk.path(".value.h.new"), desk.path("value.h")).unwrap();
    watcher.awaits("1/1 case passed");
    desk.write("sum/more/1.in", "\n");
    watcher.awaits("no answer for");
    desk.write("sum/more/1.out", "2\n");
    watcher.awaits("2/2 cases passed");
    desk.write("sum/1.out", "33\n");
    watcher.awaits("expected \"33\"");
    kill_process(Pid::from_child(&watcher.judge.0), Signal::INT).unwrap();
    assert_eq!(watcher.judge.0.wait().unwrap().code(), Some(130));
}

#[test]
fn with_nothing_to_watch_it_ends() {
    Desk::new().judge("run nothing a.c --watch").exits(2);
}

#[test]
fn a_source_alone_is_watched_with_the_cases_of_its_editor() {
    let desk = Desk::new();
    desk.c("b.c", r#"puts("1");"#);
    let keep = |answer| {
        desk.write(
            ".cph/.b.c_0a.prob",
            crate::own_tests::prob("b.c", &[("", answer)]),
        )
    };
    keep("1");
    let watcher = Watcher::start(&desk, "run b.c --watch");
    watcher.awaits("1/1 case passed");
    keep("22");
    watcher.awaits("expected \"22\"");
    desk.c("b.c", r#"puts("22");"#);
    watcher.awaits("1/1 case passed");
}
