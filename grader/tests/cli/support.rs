//! A temporary folder to work in, and what judge did there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::suite;

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

const C_HEADERS: &str = "#define _GNU_SOURCE\n#include <errno.h>\n#include <fcntl.h>\n#include <pthread.h>\n\
    #include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/stat.h>\n\
    #include <time.h>\n#include <unistd.h>\n#ifndef _WIN32\n#include <sys/mman.h>\n#include <sys/wait.h>\n#endif\n";

/// The body of a C `main` that adds two numbers.
pub const SUM: &str =
    r#"long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 9; printf("%ld\n", a + b);"#;

/// The repository, which is itself a workspace.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A current folder and a cache of one test's own.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::with_prefix("desk-").unwrap());
        fs::create_dir(desk.path("")).unwrap();
        suite::set_up(&desk);
        desk
    }

    /// With `count` cases of a + b in the folder `sum`, named from 1.
    pub fn with_sums(count: u32) -> Self {
        let desk = Self::new();
        (1..=count).for_each(|n| {
            desk.case(
                &format!("sum/{n}"),
                format!("{n} {n}\n"),
                format!("{}\n", 2 * n),
            )
        });
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("desk").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) {
        self.write(&format!("{name}.in"), input);
        self.write(&format!("{name}.out"), answer);
    }

    /// Writes a C source with the usual headers and `body` as its `main`.
    pub fn c(&self, name: &str, body: &str) {
        self.c_with(name, "", body);
    }

    pub fn c_with(&self, name: &str, globals: &str, body: &str) {
        self.write(
            name,
            suite::adapt(format!(
                "{C_HEADERS}{globals}\nint main(int argc, char **argv) {{\n{body}\nreturn 0;\n}}\n"
            )),
        );
    }

    pub fn script(&self, name: &str, body: &str) {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        judge_base::os::make_executable(&self.path(name)).unwrap();
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(JUDGE);
        command
            .args(shell_words::split(line).unwrap())
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        suite::prepare(&mut command);
        command.env("XDG_CACHE_HOME", self.cache());
        command.env("XDG_CONFIG_HOME", self.path("../config"));
        for name in [
            "COLUMNS",
            "NO_COLOR",
            "CLICOLOR_FORCE",
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn judge(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// Like `judge`, with this text on standard input, which is a pipe.
    pub fn piped(&self, line: &str, input: &str) -> Outcome {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, input.as_bytes()).unwrap();
        drop(writer);
        Outcome::of(self.command(line).stdin(reader))
    }

    /// Like `judge`, on a terminal of 80 columns at which `typed` is typed. `\x04` is Ctrl-D.
    pub fn on_terminal(&self, line: &str, typed: &str) -> Outcome {
        self.write("../typed", typed);
        let judge = self.command("");
        let line = format!("stty cols 80 rows 24; {} {line}", shell_words::quote(JUDGE));
        let mut script = Command::new("script");
        for (name, value) in judge.get_envs() {
            match value {
                Some(value) => script.env(name, value),
                None => script.env_remove(name),
            };
        }
        script
            .args(["-qec", &line, "/dev/null"])
            .env("NO_COLOR", "1");
        let typed = fs::File::open(self.path("../typed")).unwrap();
        Outcome::of(script.current_dir(self.path("")).stdin(typed))
    }

    /// Like `judge`, with the JSON report on standard output and the screen on standard error.
    pub fn json(&self, line: &str) -> Outcome {
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        self.judge(&format!("{command} --json - {rest}"))
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).expect("judge prints UTF-8");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn screen(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.screen());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.screen().contains(text),
            "no {text:?} in:\n{}",
            self.screen()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.screen().contains(text),
            "{text:?} in:\n{}",
            self.screen()
        );
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.screen()))
    }

    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        self.report()["results"].as_array().unwrap().clone()
    }

    /// The cases of the first result.
    #[track_caller]
    pub fn cases(&self) -> Vec<Value> {
        self.results()[0]["cases"].as_array().unwrap().clone()
    }

    /// Checks the verdict of each result, as in `"AC WA"`.
    #[track_caller]
    pub fn gets(self, verdicts: &str) -> Self {
        assert_eq!(
            column(&self.results(), "verdict").join(" "),
            verdicts,
            "{}",
            self.stderr
        );
        self
    }
}

/// One text field of each object.
pub fn column(objects: &[Value], field: &str) -> Vec<String> {
    objects
        .iter()
        .map(|object| object[field].as_str().unwrap().to_owned())
        .collect()
}
