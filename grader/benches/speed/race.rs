//! Times several ways to do the same work in interleaved rounds, and prints each as a ratio to the first.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

/// An entrant sits out further rounds once it has used this much.
const BUDGET: Duration = Duration::from_secs(25);

struct Entrant<'a> {
    name: String,
    run: Box<dyn Fn() + 'a>,
    note: String,
    seconds: Vec<f64>,
}

pub struct Race<'a> {
    folder: &'a Path,
    title: &'a str,
    rounds: usize,
    prepare: &'a dyn Fn(),
    /// The exit code that judge must have.
    exit_code: i32,
    entrants: Vec<Entrant<'a>>,
}

impl<'a> Race<'a> {
    pub fn new(folder: &'a Path, title: &'a str, rounds: usize) -> Self {
        Self {
            folder,
            title,
            rounds,
            prepare: &|| {},
            exit_code: 0,
            entrants: Vec::new(),
        }
    }

    fn enter(mut self, name: &str, note: String, run: impl Fn() + 'a) -> Self {
        self.entrants.push(Entrant {
            name: name.to_owned(),
            run: Box::new(run),
            note,
            seconds: Vec::new(),
        });
        self
    }

    /// The floor: starts each command on its input from two threads, and looks at nothing.
    pub fn bare_spawn(self, runs: Vec<(Vec<String>, String)>) -> Self {
        self.on_two_threads("bare spawn", runs, |program, _| {
            succeed(program.stdout(Stdio::null()))
        })
    }

    /// The least that a grader does: it also reads each output, and compares it with the answer.
    pub fn spawn_and_compare(self, runs: Vec<(Vec<String>, String)>) -> Self {
        self.on_two_threads("spawn and compare", runs, |program, input| {
            let answer = fs::read(input.with_extension("out")).unwrap();
            assert_eq!(program.output().unwrap().stdout, answer);
        })
    }

    fn on_two_threads(
        self,
        name: &str,
        runs: Vec<(Vec<String>, String)>,
        run: fn(&mut Command, &Path),
    ) -> Self {
        let folder = self.folder;
        self.enter(name, String::new(), move || {
            let next = AtomicUsize::new(0);
            let work = || {
                while let Some((words, input)) = runs.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let input = folder.join(input);
                    let mut program = Command::new(&words[0]);
                    program
                        .args(&words[1..])
                        .env_clear()
                        .env("OPENBLAS_NUM_THREADS", "1");
                    run(program.stdin(File::open(&input).unwrap()), &input);
                }
            };
            std::thread::scope(|scope| {
                scope.spawn(work);
                work();
            });
        })
    }

    /// Enters a time that follows from the work itself.
    pub fn ideal(self, name: &str, time: Duration) -> Self {
        self.enter(name, String::new(), move || std::thread::sleep(time))
    }

    /// Does this before each run of each entrant, off the clock.
    pub fn before_each(self, prepare: &'a dyn Fn()) -> Self {
        Self { prepare, ..self }
    }

    /// Lets judge find failing solutions.
    pub fn with_failures(self) -> Self {
        Self {
            exit_code: 1,
            ..self
        }
    }

    /// Enters this build of judge, and also the executable that `OTHER_JUDGE` names, if it is set.
    pub fn judge(self, name: &str, arguments: &str) -> Self {
        let race = self.judge_at(env!("CARGO_BIN_EXE_judge").into(), name, arguments);
        match std::env::var("OTHER_JUDGE") {
            Ok(other) => race.judge_at(other, &format!("{name}, other"), arguments),
            Err(_) => race,
        }
    }

    /// Enters this build of judge with its fast paths off.
    pub fn cold_judge(self, arguments: &str) -> Self {
        let arguments = format!("{arguments} --cold");
        self.judge_at(
            env!("CARGO_BIN_EXE_judge").into(),
            "judge --cold",
            &arguments,
        )
    }

    fn judge_at(self, executable: String, name: &str, arguments: &str) -> Self {
        let (folder, exit_code, arguments) = (self.folder, self.exit_code, arguments.to_owned());
        let judge = move || {
            let mut judge = command(folder, &executable);
            judge
                .args(arguments.split(' '))
                .args(["-j", "2", "--sandbox", "full"]);
            judge
        };
        (self.prepare)();
        let note = format!("peak {:.1} MiB", peak_mib(&mut judge()));
        self.enter(name, note, move || {
            assert_eq!(
                judge().status().unwrap().code(),
                Some(exit_code),
                "{:?}",
                judge()
            );
        })
    }

    pub fn shell(self, name: &'a str, needs: &str, line: &str) -> Self {
        if !command(self.folder, "sh")
            .args(["-c", &format!("command -v {needs}")])
            .status()
            .unwrap()
            .success()
        {
            println!("({name} is left out: {needs} is not installed)");
            return self;
        }
        let (folder, line) = (self.folder, line.to_owned());
        self.enter(name, String::new(), move || {
            succeed(command(folder, "sh").args(["-c", &line]))
        })
    }

    pub fn online_judge_tools(self, arguments: &str) -> Self {
        // A fresh record of its last check for updates keeps it off the network.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let record = format!(r#"{{"time": {now}, "version": "0.0.0"}}"#);
        let cache = self.folder.join("cache/online-judge-tools");
        fs::create_dir_all(&cache).unwrap();
        let records =
            format!(r#"{{"online-judge-tools": {record}, "online-judge-api-client": {record}}}"#);
        fs::write(cache.join("pypi.json"), records).unwrap();
        self.shell(
            "online-judge-tools",
            "oj",
            &format!("oj test -j 2 {arguments} 2>/dev/null"),
        )
    }

    pub fn run(mut self) {
        for _ in 0..self.rounds {
            for entrant in self
                .entrants
                .iter_mut()
                .filter(|entrant| entrant.seconds.iter().sum::<f64>() < BUDGET.as_secs_f64())
            {
                (self.prepare)();
                let started = Instant::now();
                (entrant.run)();
                entrant.seconds.push(started.elapsed().as_secs_f64());
            }
        }
        println!("{}", self.title);
        for Entrant {
            name,
            note,
            seconds,
            ..
        } in &self.entrants
        {
            let ratio = median(
                seconds
                    .iter()
                    .zip(&self.entrants[0].seconds)
                    .map(|(own, first)| own / first)
                    .collect(),
            );
            let milliseconds = median(seconds.clone()) * 1000.0;
            println!(
                "  {name:20}{milliseconds:9.1} ms{ratio:8.2}×  {:2} rounds  {note}",
                seconds.len()
            );
        }
    }
}

pub fn command(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("XDG_CONFIG_HOME", folder.join("config"))
        // This leaves out the shims of version managers.
        .env(
            "PATH",
            format!("/usr/bin:{}", std::env::var("PATH").unwrap()),
        )
        .env_remove("LD_LIBRARY_PATH")
        .stdout(Stdio::null());
    command
}

fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

/// In a run of its own, which also warms the caches.
fn peak_mib(command: &mut Command) -> f64 {
    let mut child = command.spawn().unwrap();
    let mut peak_kib: f64 = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let seen = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim()
                .strip_suffix(" kB")?
                .parse()
                .ok()
        });
        peak_kib = peak_kib.max(seen.unwrap_or(0.0));
        std::thread::sleep(Duration::from_micros(500));
    }
    peak_kib / 1024.0
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
