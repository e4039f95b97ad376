//! Reads the descendants of this process from /proc, and kills them. This process is a subreaper,
//! so orphans stay among its descendants.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use rustix::process::{self, Pid, Signal};

use crate::linux::sys::{self, Change, Key, Reaped, Resume, Tracee};

/// One process of a run, as a sample saw it.
pub struct Process {
    /// The id of the process, which is also that of its main thread.
    pub pid: Pid,
    /// The /proc folder of a live thread. The main thread shows no memory once it has exited.
    pub folder: String,
    /// The number of its threads.
    pub threads: u32,
    /// Whether a thread is running or waiting for a core.
    pub runnable: bool,
    /// Whether a thread is stopped for its tracer.
    pub trapped: bool,
    /// Whether any thread has not exited yet.
    pub alive: bool,
    /// The CPU time of its own threads.
    pub own_cpu: Duration,
    /// The CPU time of the children that it has waited for.
    pub reaped_cpu: Duration,
    /// The minor page faults of the process and of those children.
    pub faults: u64,
}

impl Process {
    /// Returns the process id as a number, which can be the key of a map.
    pub fn id(&self) -> i32 {
        self.pid.as_raw_pid()
    }
}

/// Reads a /proc file, and returns an empty text if the process has gone. The conversion is lossy,
/// because a process chooses its own name, which need not be UTF-8.
pub fn read(path: &str) -> String {
    let mut bytes = Vec::with_capacity(2048);
    let _ = File::open(path).and_then(|file| file.take(u64::MAX).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The children of this process that belong to no run. They are the warm interpreters.
#[derive(Clone, Default)]
pub struct Spared(pub Vec<Pid>);

impl Spared {
    /// Notes that a process has been reaped. Returns whether it was one of these.
    pub fn forget(&mut self, pid: Pid) -> bool {
        let before = self.0.len();
        self.0.retain(|spared| *spared != pid);
        self.0.len() < before
    }
}

/// Returns the children of this process, apart from the spared ones.
fn children(spared: &Spared) -> Vec<Pid> {
    let mut children = Vec::new();
    let own_folder = format!("/proc/self/task/{}", process::getpid().as_raw_pid());
    add_children(&own_folder, &mut children);
    children.retain(|child| !spared.0.contains(child));
    children
}

/// Returns every descendant of this process, apart from the spared ones. `on_runnable` is told of
/// each thread that is running or waiting for a core.
///
/// Parents are read before their children, so CPU time that moves up as a child is reaped is never
/// seen twice.
pub fn descendants(spared: &Spared, mut on_runnable: impl FnMut(Pid)) -> Vec<Process> {
    let mut pending = children(spared);
    let mut found = Vec::new();
    while let Some(pid) = pending.pop() {
        found.extend(inspect(pid, &mut pending, &mut on_runnable));
    }
    found
}

/// Adds the children of one thread to `pending`.
fn add_children(thread_folder: &str, pending: &mut Vec<Pid>) {
    let listed = read(&format!("{thread_folder}/children"));
    pending.extend(
        listed
            .split_whitespace()
            .filter_map(|pid| Pid::from_raw(pid.parse().ok()?)),
    );
}

/// Returns the fields of a `stat` file from the third on. They follow the name, which may hold
/// spaces and brackets.
fn after_name(stat: &str) -> Vec<&str> {
    stat.rsplit_once(')')
        .map_or("", |(_, rest)| rest)
        .split_whitespace()
        .collect()
}

/// Reads one process, and adds its children to `pending`. Returns `None` if it has gone.
fn inspect(pid: Pid, pending: &mut Vec<Pid>, on_runnable: &mut impl FnMut(Pid)) -> Option<Process> {
    let folder = format!("/proc/{}", pid.as_raw_pid());
    let stat = read(&format!("{folder}/stat"));
    let fields = after_name(&stat);
    // The fields are numbered as in proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let time =
        |ticks: u64| Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
    let mut process = Process {
        pid,
        threads: field(20)? as u32,
        runnable: false,
        trapped: false,
        alive: false,
        own_cpu: sys::cpu_time(pid)?,
        reaped_cpu: time(field(16)? + field(17)?),
        faults: field(10)? + field(11)?,
        folder: folder.clone(),
    };
    let mut note_thread = |thread_folder: String, state: Option<&&str>| {
        add_children(&thread_folder, pending);
        process.trapped |= state == Some(&"t");
        if state == Some(&"R") {
            process.runnable = true;
            let thread = thread_folder
                .rsplit('/')
                .next()
                .and_then(|name| Pid::from_raw(name.parse().ok()?));
            on_runnable(thread.unwrap_or(pid));
        }
        if !process.alive && !matches!(state, None | Some(&("Z" | "X"))) {
            process.alive = true;
            process.folder = thread_folder;
        }
    };
    if field(20)? == 1 {
        note_thread(
            format!("{folder}/task/{}", pid.as_raw_pid()),
            fields.first(),
        );
    } else {
        for thread in std::fs::read_dir(format!("{folder}/task")).ok()?.flatten() {
            let thread_folder = thread.path().to_string_lossy().into_owned();
            let stat = read(&format!("{thread_folder}/stat"));
            note_thread(thread_folder, after_name(&stat).first());
        }
    }
    Some(process)
}

/// Kills and reaps every descendant, apart from the spared ones. Returns how many processes and
/// threads were still there.
pub fn kill_all(key: Option<Key>, spared: &mut Spared, mut on_reaped: impl FnMut(Reaped)) -> u32 {
    // A traced thread can stop once more on its way out. The signal comes first, so that no trapped
    // call goes ahead.
    let finish_off = |thread: Pid| {
        let _ = process::kill_process(thread, Signal::KILL);
        if let Some(key) = key {
            Tracee { thread, key }.resume(Resume::Run(0));
        }
    };
    const PAUSE: Duration = Duration::from_micros(200);
    let mut most_seen = 0;
    loop {
        match sys::next_change() {
            Change::NoneLeft => return most_seen,
            Change::Ended(reaped) if spared.forget(reaped.pid) => {}
            Change::Ended(reaped) => on_reaped(reaped),
            Change::ThreadEnded(_) => {}
            Change::Trapped(thread, _) => finish_off(thread),
            // A child stays listed until it is reaped, so no process of the run can be missed.
            Change::Nothing if !spared.0.is_empty() && children(spared).is_empty() => {
                return most_seen;
            }
            Change::Nothing => {
                // Nothing is reaped until no process is alive. The dead keep their places in the
                // process limit meanwhile, so even a fork bomb runs out of processes.
                loop {
                    let processes = descendants(spared, drop);
                    most_seen =
                        most_seen.max(processes.iter().map(|process| process.threads).sum());
                    for process in &processes {
                        let _ = process::kill_process(process.pid, Signal::KILL);
                    }
                    std::thread::sleep(PAUSE);
                    while let Some((thread, _)) = sys::next_trap(None) {
                        finish_off(thread);
                    }
                    if !processes.iter().any(|process| process.alive) {
                        break;
                    }
                }
            }
        }
    }
}
