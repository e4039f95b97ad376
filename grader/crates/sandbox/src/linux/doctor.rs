//! Tries each part of the Linux sandbox, and says what to change where one is refused.

use judge_model::isolation::IsolationLevel;

use super::{backend, rlimits, sys};
use crate::{HostCheck, HostReport, ResourceLimits};

/// The settings that can refuse user namespaces. Each row has the name, the value that refuses
/// them, and a value that allows them.
const NAMESPACE_SYSCTLS: [(&str, &str, &str); 3] = [
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
];

/// Checks both isolating levels, tracing, and whether the shell's hard limits allow a run with
/// `resources`.
pub fn examine(can_trace: bool, resources: &ResourceLimits) -> HostReport {
    let landlock = format!(
        "Landlock (version {}), seccomp and limits",
        sys::landlock_version()
    );
    let levels = vec![
        check_level(
            IsolationLevel::Full,
            "namespaces, a private root, seccomp and limits",
        ),
        check_level(IsolationLevel::Partial, &landlock),
    ];
    let mut limits = vec![check_tracing(can_trace)];
    let shortfalls = rlimits::shortfalls(resources);
    if shortfalls.is_empty() {
        limits.push(HostCheck::working(
            "ulimit",
            "the hard limits leave room for the default limits",
        ));
    }
    for shortfall in shortfalls {
        limits.push(HostCheck {
            failure: Some("too low"),
            ..HostCheck::working("ulimit", &shortfall.error().to_string())
        });
    }
    HostReport { levels, limits }
}

fn refused(name: &str, detail: &str, help: String) -> HostCheck {
    HostCheck {
        name: name.into(),
        failure: Some("refused"),
        detail: detail.into(),
        help: Some(help),
    }
}

/// Tries a level. `parts` says what the level is made of.
fn check_level(level: IsolationLevel, parts: &str) -> HostCheck {
    match backend::probe(level) {
        Ok(_) => HostCheck::working(&level.to_string(), parts),
        Err(error) => refused(&level.to_string(), &error.to_string(), help(level)),
    }
}

fn check_tracing(can_trace: bool) -> HostCheck {
    if can_trace {
        return HostCheck::working("tracing", "every process and shared mapping is counted");
    }
    let loss = "a program can hide CPU time and memory in short-lived children, and `partial` refuses chmod";
    let help =
        "allow ptrace: set kernel.yama.ptrace_scope to 0 or 1, and run judge outside any debugger";
    refused("tracing", loss, help.into())
}

/// Returns what the user can change to make a refused level work.
fn help(level: IsolationLevel) -> String {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let is_closed = |(name, closed, _): &(&str, &str, &str)| {
        read(&format!("/proc/sys/{}", name.replace('.', "/"))).trim() == *closed
    };
    if level == IsolationLevel::Partial {
        "it needs Linux 5.13 or later with `landlock` in the `lsm=` boot option, and in a container Docker 23 or later"
            .into()
    } else if let Some((name, _, open)) = NAMESPACE_SYSCTLS.into_iter().find(is_closed) {
        format!("allow user namespaces with: sudo sysctl {name}={open}")
    } else if read("/proc/self/status").contains("Seccomp:\t2") {
        "a filter around judge refuses it; in Docker add: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined".into()
    } else {
        "it needs Linux 5.14 or later with unprivileged user namespaces, outside any chroot".into()
    }
}
