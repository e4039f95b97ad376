//! From a measurement and a finding on the output to a verdict. Pure: this is the only place that ranks them.

use std::time::Duration;

use judge_base::units::{Size, Time};
use judge_compare::DiffLine;
use judge_model::problem::Limits;
use judge_model::program::Language;
use judge_model::verdict::Verdict;
use judge_sandbox::{CrashKind, Exit, KillReason, ResourceLimits, RunResult};

/// The share of the time limit from which a verdict could go the other way on another run.
pub const BORDERLINE: f64 = 0.9;

/// What a comparison, checker or interactor found, or what went wrong before one could look.
#[derive(Clone, Debug, Default)]
pub struct CheckResult {
    pub verdict: Verdict,
    pub score: f64,
    pub message: String,
    pub diff: Vec<DiffLine>,
    /// It seems to have used other files or streams than the problem's.
    pub is_wrong_way: bool,
}

impl CheckResult {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            ..Self::default()
        }
    }

    pub fn accepted(score: f64) -> Self {
        Self {
            verdict: Verdict::Ac,
            score,
            ..Self::default()
        }
    }
}

/// The limits of one run. A run is stopped somewhat after its time limit, to learn how near it came.
#[derive(Clone, Copy)]
pub struct VerdictLimits<'a> {
    pub time: Duration,
    pub resources: ResourceLimits,
    pub language: Option<&'a Language>,
}

impl<'a> VerdictLimits<'a> {
    /// For a compiler, checker or other helper, which is stopped at its limit.
    pub fn of_helper(resources: ResourceLimits, language: Option<&'a Language>) -> Self {
        Self {
            time: resources.cpu,
            resources,
            language,
        }
    }

    pub fn is_borderline(&self, run: &RunResult) -> bool {
        run.succeeded() && run.cpu >= self.time.mul_f64(BORDERLINE)
    }
}

/// The verdict of a run that did not end well. Only if there is none does its output matter.
pub fn failure(run: &RunResult, limits: &VerdictLimits<'_>) -> Option<CheckResult> {
    let VerdictLimits {
        time, resources, ..
    } = limits;
    let (verdict, message) = match run.kill_reason {
        Some(KillReason::Memory) => (Verdict::Mle, too_much_memory(run, resources.memory)),
        Some(KillReason::Output) => (
            Verdict::Ole,
            format!("wrote more than the limit of {}", Size(resources.output)),
        ),
        Some(KillReason::Files) => (
            Verdict::Ole,
            format!(
                "filled its scratch folder, which holds {}",
                Size(resources.files)
            ),
        ),
        Some(KillReason::Tasks) => (
            Verdict::Re,
            format!(
                "went past the process limit of {} processes and threads",
                resources.tasks
            ),
        ),
        Some(KillReason::Cpu) => (
            Verdict::Tle,
            format!(
                "still running after {} of CPU time; the limit is {}",
                Time(run.cpu),
                Time(*time)
            ),
        ),
        _ if run.cpu > *time => (
            Verdict::Tle,
            format!(
                "took {} of CPU time; the limit is {}",
                Time(run.cpu),
                Time(*time)
            ),
        ),
        Some(KillReason::Wall | KillReason::Asked) => {
            let (wall, cpu) = (Time(run.wall), Time(run.cpu));
            (
                Verdict::Tle,
                format!(
                    "idle: asleep, stopped or waiting for input, it used {cpu} of CPU time in {wall}, and reached the wall limit"
                ),
            )
        }
        Some(KillReason::Starved) => (
            Verdict::Tle,
            format!(
                "got only {} of CPU time in {}; the machine may be overloaded",
                Time(run.cpu),
                Time(run.wall)
            ),
        ),
        None if run.exit == Exit::Code(0) => return None,
        None => crash(run, limits),
    };
    Some(CheckResult::new(verdict, message))
}

fn too_much_memory(run: &RunResult, limit: u64) -> String {
    let cause = if overflowed_stack(run, limit) {
        "; the stack took most of it, so look for runaway recursion"
    } else if run.shared_mappings > run.memory / 2 {
        "; most of it is shared mappings, which count whole even if they are never written"
    } else {
        ""
    };
    format!(
        "used {}; the limit is {}{cause}",
        Size(run.memory),
        Size(limit)
    )
}

/// The stack can fill between two samples, so a fault at the very limit counts too.
fn overflowed_stack(run: &RunResult, limit: u64) -> bool {
    let faulted = run.exit.crash() == Some(CrashKind::Segmentation);
    run.stack > limit / 2 || (faulted && run.memory > limit / 10 * 9)
}

fn crash(run: &RunResult, limits: &VerdictLimits<'_>) -> (Verdict, String) {
    let (stderr, limit) = (run.stderr.text(), limits.resources.memory);
    // With no language to ask, what the C++ and Rust libraries say when an allocation is refused.
    let native = ["std::bad_alloc", "memory allocation of "].map(String::from);
    let signs = limits.language.map_or(&native[..], Language::out_of_memory);
    if let Some(sign) = signs.iter().find(|sign| stderr.contains(*sign)) {
        let what = if sign.to_lowercase().contains("stack") {
            "stack"
        } else {
            "memory"
        };
        return (
            Verdict::Mle,
            format!(
                "ran out of {what} under the limit of {} ({})",
                Size(limit),
                sign.trim()
            ),
        );
    }
    let message = match (run.exit, run.exit.crash()) {
        (_, Some(CrashKind::Segmentation | CrashKind::Abort)) if overflowed_stack(run, limit) => {
            return (
                Verdict::Mle,
                format!(
                    "the stack overflowed the limit of {}; look for runaway recursion",
                    Size(limit)
                ),
            );
        }
        (Exit::Code(code), _) => format!("exited with code {code}"),
        (exit, kind) => format!(
            "killed by {} ({})",
            exit.crash_name().unwrap_or_default(),
            meaning(kind.unwrap_or(CrashKind::Other))
        ),
    };
    (Verdict::Re, message)
}

/// The usual causes of a crash.
fn meaning(kind: CrashKind) -> &'static str {
    match kind {
        CrashKind::Segmentation => {
            "segmentation fault: a null or stray pointer, an index out of range, or a stack overflow"
        }
        CrashKind::Arithmetic => "arithmetic error: a division by zero, or one that overflows",
        CrashKind::Abort => "aborted: a failed assertion, an uncaught exception or a damaged heap",
        CrashKind::IllegalInstruction => {
            "illegal instruction: undefined behaviour such as a missing return, or code for another processor"
        }
        CrashKind::Bus => "bus error: an access beyond a mapped file, or a misaligned one",
        CrashKind::Killed => "killed outright, by itself or by a system short of memory",
        CrashKind::Terminated => "terminated",
        CrashKind::BrokenPipe => "wrote to a closed pipe",
        CrashKind::ForbiddenCall => "a system call that the sandbox forbids, such as a 32-bit one",
        CrashKind::Other => "a signal that it did not handle",
    }
}

/// Whether the run might have passed with the machine to itself: it only just missed, or was starved.
pub fn is_near_miss(run: &RunResult, limits: &VerdictLimits<'_>) -> bool {
    run.kill_reason == Some(KillReason::Starved)
        || (run.kill_reason.is_none() && run.cpu > limits.time)
}

/// The limits of a case for a program whose language gets more time, or more memory.
pub fn scaled(limits: Limits, time: f64, memory: f64) -> Limits {
    Limits {
        time: limits.time.mul_f64(time),
        memory: (limits.memory as f64 * memory) as u64,
        ..limits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::resource_limits;

    #[test]
    fn priorities() {
        let second = Duration::from_secs(1);
        let limits = VerdictLimits {
            time: second,
            resources: resource_limits(second * 2, second * 3, 64 << 20, 1 << 20, 0),
            language: None,
        };
        let (clean, crashed, killed) = (
            Exit::Code(0),
            Exit::of_crash(CrashKind::Segmentation),
            Exit::of_crash(CrashKind::Killed),
        );
        for (exit, kill_reason, cpu_ms, expected) in [
            (clean, None, 1000, None),
            (clean, None, 1001, Some(Verdict::Tle)),
            (Exit::Code(1), None, 5, Some(Verdict::Re)),
            (crashed, None, 5, Some(Verdict::Re)),
            (crashed, None, 1100, Some(Verdict::Tle)),
            (clean, Some(KillReason::Memory), 5, Some(Verdict::Mle)),
            (crashed, Some(KillReason::Memory), 1100, Some(Verdict::Mle)),
            (
                Exit::Code(1),
                Some(KillReason::Output),
                5,
                Some(Verdict::Ole),
            ),
            (killed, Some(KillReason::Files), 5, Some(Verdict::Ole)),
            (killed, Some(KillReason::Wall), 5, Some(Verdict::Tle)),
            (killed, Some(KillReason::Tasks), 5, Some(Verdict::Re)),
        ] {
            let cpu = Duration::from_millis(cpu_ms);
            let run = RunResult {
                exit,
                kill_reason,
                cpu,
                wall: cpu,
                memory: 1 << 20,
                stack: 0,
                shared_mappings: 0,
                had_oversized_file: false,
                stderr: Default::default(),
            };
            assert_eq!(
                failure(&run, &limits).map(|check_result| check_result.verdict),
                expected,
                "{run:?}"
            );
        }
    }
}
