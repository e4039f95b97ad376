//! The kernel's resource limits. A program gets its limits from the judge and not from the user's
//! shell. Where a hard limit of the shell is too low for that, nothing is run.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use judge_base::error::{Error, ErrorKind, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{ResourceLimits, sys};

const UNLIMITED: u64 = u64::MAX;
/// How many files a program may have open. This also bounds the memory that can sit in pipes.
const OPEN_FILES: u64 = 512;
/// How much memory a program may lock. This is the lowest default of any common system.
const LOCKED_BYTES: u64 = 64 << 10;
/// The room for the judge's own threads and launchers, which also count against the user's process
/// limit.
const OWN_TASKS: u64 = 64;

/// The limits that the judge and its programs get as high as the host allows.
const RAISED: [Resource; 10] = [
    Resource::As,
    Resource::Cpu,
    Resource::Data,
    Resource::Fsize,
    Resource::Locks,
    Resource::Memlock,
    Resource::Nproc,
    Resource::Rss,
    Resource::Rttime,
    Resource::Sigpending,
];

/// A hard limit that is lower than a run needs.
pub struct Shortfall {
    /// What is limited, in the words of the error message.
    name: &'static str,
    /// The option of Bash's `ulimit` that sets the limit.
    flag: char,
    /// The hard limit, in the unit that `ulimit` uses.
    hard: u64,
    /// What the run needs, in the same unit. `None` means that it needs no limit at all.
    needed: Option<u64>,
}

impl Shortfall {
    /// Returns the error that names the limit and says how to raise it.
    pub fn error(&self) -> Error {
        let Self {
            name,
            flag,
            hard,
            needed,
        } = self;
        let needed = needed.map_or("unlimited".into(), |needed| needed.to_string());
        let message = format!(
            "the hard limit on {name} is too low for a fair run: `ulimit -H -{flag}` is {hard}"
        );
        Error::new(ErrorKind::Machine, message).help(format!(
            "start judge from a shell that allows `ulimit -{flag} {needed}`; /etc/security/limits.conf, a service \
             file or Docker's --ulimit may be what sets it"
        ))
    }
}

/// Returns this process's hard limit on a resource.
fn hard(resource: Resource) -> u64 {
    getrlimit(resource).maximum.unwrap_or(UNLIMITED)
}

/// Returns a limit whose soft and hard values are both `value`.
fn exactly(value: u64) -> Rlimit {
    let value = if value == UNLIMITED {
        None
    } else {
        Some(value)
    };
    Rlimit {
        current: value,
        maximum: value,
    }
}

/// Raises the judge's own limits as far as it may. Its launchers inherit them.
pub fn raise_own() -> io::Result<()> {
    sys::handle_limit_signals()?;
    // Only root may raise a hard limit. What stays too low is reported when a run needs it.
    for resource in RAISED {
        if setrlimit(resource, exactly(UNLIMITED)).is_err() {
            setrlimit(resource, exactly(hard(resource)))?;
        }
    }
    let _ = setrlimit(
        Resource::Stack,
        Rlimit {
            maximum: None,
            ..getrlimit(Resource::Stack)
        },
    );
    // Each idle sandbox holds a few descriptors. The usual soft limit is low only for the sake of
    // `select`, so it is safe to raise.
    let open_files = hard(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, exactly(open_files));
    let _ = setrlimit(Resource::Nofile, exactly(open_files.max(8 * OPEN_FILES)));
    // The hard limit on CPU time kills without warning, and the soft one sends a signal that can be
    // answered.
    if let Some(seconds @ 2..) = getrlimit(Resource::Cpu).maximum {
        setrlimit(
            Resource::Cpu,
            Rlimit {
                current: Some(seconds - 1),
                maximum: Some(seconds),
            },
        )?;
    }
    Ok(())
}

/// Returns the hard limits that would keep a run from using all that `resources` allows.
pub fn shortfalls(resources: &ResourceLimits) -> Vec<Shortfall> {
    let tasks = u64::from(resources.tasks);
    // Each row has the resource, its name, its `ulimit` option, that option's unit, and the need.
    let needs = [
        (Resource::As, "address space", 'v', 1024, UNLIMITED),
        (Resource::Data, "the data segment", 'd', 1024, UNLIMITED),
        (
            Resource::Stack,
            "the stack",
            's',
            1024,
            resources.min_stack.min(stack_bytes(resources)),
        ),
        (
            Resource::Fsize,
            "file size",
            'f',
            1024,
            resources.output.saturating_add(1),
        ),
        (
            Resource::Cpu,
            "CPU time",
            't',
            1,
            resources.cpu.as_secs().saturating_add(2),
        ),
        (Resource::Nofile, "open files", 'n', 1, OPEN_FILES),
        (
            Resource::Nproc,
            "processes",
            'u',
            1,
            tasks + 1 + OWN_TASKS + *TASKS_OF_USER,
        ),
        (Resource::Sigpending, "pending signals", 'i', 1, tasks),
        (Resource::Memlock, "locked memory", 'l', 1024, LOCKED_BYTES),
    ];
    let mut shortfalls = Vec::new();
    for (resource, name, flag, unit, needed) in needs {
        if hard(resource) < needed {
            shortfalls.push(Shortfall {
                name,
                flag,
                hard: hard(resource) / unit,
                needed: if needed == UNLIMITED {
                    None
                } else {
                    Some(needed.div_ceil(unit))
                },
            });
        }
    }
    shortfalls
}

/// Fails if a hard limit would keep a run from using all that `resources` allows.
pub fn ensure_enough(resources: &ResourceLimits) -> Result<()> {
    match shortfalls(resources).first() {
        Some(shortfall) => Err(shortfall.error()),
        None => Ok(()),
    }
}

/// Sets, in a launcher, the limits that are the same for every run.
pub(super) fn set_for_all_runs() -> io::Result<()> {
    let limits = [
        // A core limit of 1, unlike 0, also keeps crashes from the system's crash reporter.
        (Resource::Core, 1),
        (Resource::Cpu, UNLIMITED),
        (Resource::Memlock, LOCKED_BYTES),
        (Resource::Nice, 0),
        (Resource::Nofile, OPEN_FILES),
        (Resource::Rtprio, 0),
    ];
    for (resource, value) in limits {
        setrlimit(resource, exactly(value.min(hard(resource))))?;
    }
    Ok(())
}

/// Returns the kernel limits that depend on a run's `resources`. The kernel allows one more byte of
/// output and one more task than the run may have, so that the launcher can see the excess and name
/// it.
pub(super) fn for_run(resources: &ResourceLimits, other_tasks: u64) -> [(Resource, Rlimit); 3] {
    let tasks = u64::from(resources.tasks) + 1 + other_tasks;
    let stack = stack_bytes(resources).min(hard(Resource::Stack));
    [
        (
            Resource::Stack,
            Rlimit {
                current: Some(stack),
                ..getrlimit(Resource::Stack)
            },
        ),
        (Resource::Fsize, exactly(resources.output.saturating_add(1))),
        (Resource::Nproc, exactly(tasks.min(hard(Resource::Nproc)))),
    ]
}

/// Returns the stack limit of a run: its memory limit, but at most half of the machine's memory.
/// glibc gives each new thread a stack as large as this limit, and Linux refuses a mapping that is
/// larger than the machine's memory.
fn stack_bytes(resources: &ResourceLimits) -> u64 {
    static MACHINE_BYTES: LazyLock<u64> = LazyLock::new(|| {
        let machine = rustix::system::sysinfo();
        machine.totalram * u64::from(machine.mem_unit)
    });
    resources
        .memory
        .min((*MACHINE_BYTES / 2).next_multiple_of(1 << 20))
}

/// Returns the number of processes and threads of all users.
pub(super) fn tasks_on_machine() -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' '])
        .nth(4)
        .and_then(|total| total.parse().ok())
        .unwrap_or(u32::MAX.into())
}

/// The number of tasks that the user had before the first run. Counting them is slow, so the
/// machine's total is used if the limit leaves plenty of room.
static TASKS_OF_USER: LazyLock<u64> = LazyLock::new(|| {
    const PLENTY: u64 = 1024;
    let total = tasks_on_machine();
    if hard(Resource::Nproc) > total + PLENTY {
        return total;
    }
    let user = rustix::process::getuid().as_raw();
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes =
        entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
    // A `task` folder has two links, and one more for each thread.
    let threads = processes.flat_map(|process| process.path().join("task").metadata());
    threads
        .filter(|folder| folder.uid() == user)
        .map(|folder| folder.nlink().saturating_sub(2))
        .sum()
});
