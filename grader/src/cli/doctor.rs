//! `judge doctor`.

use clap::Args;

use super::Status;
use super::flags::ExecutionArgs;
use super::session::Session;
use crate::cache::Cache;
use crate::engine::{Isolation, SandboxPolicy, default_compiler_limits};
use crate::error::Result;
use crate::problem::Limits;
use crate::render::terminal::{self, BAD, BOLD, DOUBTFUL, GOOD, Table, paint, plain};
use crate::sandbox::{self, IsolationLevel};
use crate::units::Size;

/// Show what this machine supports, and what to change
#[derive(Args)]
#[command(after_help = "Example:\n  judge doctor")]
pub struct Doctor {}

/// Settings that refuse user namespaces: the name, the value that does, and the value that does not.
const SWITCHES: [(&str, &str, &str); 3] = [
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

impl Doctor {
    pub fn execute(&self) -> Result<Status> {
        let isolation = Isolation::new(SandboxPolicy::Auto);
        let level = isolation.level()?;
        let mut lines = vec![format!("{} {level}", paint(BOLD, "sandbox:"))];
        lines.extend(levels().lines("  "));
        lines.push(paint(BOLD, "limits:"));
        lines.extend(limits(isolation.can_trace()?).lines("  "));

        let session = Session::open(&ExecutionArgs::default())?;
        let builder = session.builder(&[])?;
        let mut languages = Table::new("l");
        for language in builder.languages.iter() {
            let (mark, note) = match builder.tools_of(language) {
                Ok([compiler, runner]) => (
                    paint(GOOD, "found"),
                    compiler
                        .or(runner)
                        .map(|tool| tool.path.display().to_string())
                        .unwrap_or_default(),
                ),
                Err(error) => (paint(DOUBTFUL, "missing"), error.help.unwrap_or_default()),
            };
            languages.row([plain(&language.name), mark, plain(note)]);
        }
        lines.push(paint(BOLD, "languages:"));
        lines.extend(languages.lines("  "));

        let cache = Cache::location().map_or("none; set XDG_CACHE_HOME".into(), |folder| {
            folder.display().to_string()
        });
        lines.push(format!(
            "{} {}, at most {}",
            paint(BOLD, "cache:"),
            plain(cache),
            Size(session.workspace.cache_limit)
        ));
        lines.push(format!(
            "{} {} by default",
            paint(BOLD, "jobs:"),
            std::thread::available_parallelism()?
        ));
        terminal::print(&lines, false)?;
        Ok(Status::Passed)
    }
}

fn levels() -> Table {
    let mut table = Table::new("l");
    let landlock = format!(
        "Landlock (version {}), seccomp and limits",
        sandbox::landlock_version()
    );
    for (level, means) in [
        (
            IsolationLevel::Full,
            "namespaces, a private root, seccomp and limits",
        ),
        (IsolationLevel::Partial, &landlock),
    ] {
        match Isolation::probe(level) {
            Ok(()) => table.row([level.to_string(), paint(GOOD, "works"), means.into()]),
            Err(error) => {
                table.row([level.to_string(), paint(BAD, "refused"), plain(error)]);
                table.row([String::new(), String::new(), help(level)]);
            }
        }
    }
    table
}

fn limits(can_trace: bool) -> Table {
    let mut table = Table::new("l");
    if can_trace {
        table.row([
            "tracing".into(),
            paint(GOOD, "works"),
            "every process and shared mapping is counted".into(),
        ]);
    } else {
        let loss = "a program can hide CPU time and memory in short-lived children, and `partial` refuses chmod";
        let help = "allow ptrace: set kernel.yama.ptrace_scope to 0 or 1, and run judge outside any debugger";
        table.row(["tracing".into(), paint(BAD, "refused"), loss.into()]);
        table.row([String::new(), String::new(), help.into()]);
    }
    // A compiler needs more of everything than a solution does, except stack.
    let resources = sandbox::ResourceLimits {
        min_stack: Limits::default().memory,
        ..default_compiler_limits()
    };
    let shortfalls = sandbox::rlimits::shortfalls(&resources);
    if shortfalls.is_empty() {
        table.row([
            "ulimit".into(),
            paint(GOOD, "works"),
            "the hard limits leave room for the default limits".into(),
        ]);
    }
    for shortfall in shortfalls {
        table.row([
            "ulimit".into(),
            paint(BAD, "too low"),
            plain(shortfall.error()),
        ]);
    }
    table
}

fn help(level: IsolationLevel) -> String {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let is_closed = |(name, closed, _): &(&str, &str, &str)| {
        read(&format!("/proc/sys/{}", name.replace('.', "/"))).trim() == *closed
    };
    if level == IsolationLevel::Partial {
        "it needs Linux 5.13 or later with `landlock` in the `lsm=` boot option, and in a container Docker 23 or later"
            .into()
    } else if let Some((name, _, open)) = SWITCHES.into_iter().find(is_closed) {
        format!("allow user namespaces with: sudo sysctl {name}={open}")
    } else if read("/proc/self/status").contains("Seccomp:\t2") {
        "a filter around judge refuses it; in Docker add: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined".into()
    } else {
        "it needs Linux 5.14 or later with unprivileged user namespaces, outside any chroot".into()
    }
}
