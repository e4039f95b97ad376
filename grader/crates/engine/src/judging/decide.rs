//! Turns the measurements of a run into a verdict.
//!
//! This is the only place that ranks the ways in which a run can fail. It does no input or output.

use std::time::Duration;

use judge_base::units::{Size, Time};
use judge_compare::DiffLine;
use judge_model::problem::Limits;
use judge_model::program::Language;
use judge_model::verdict::Verdict;
use judge_sandbox::{CrashKind, Exit, KillReason, ResourceLimits, RunResult};

/// The share of the time limit from which a verdict could go the other way on another run.
pub const BORDERLINE: f64 = 0.9;

/// What a comparison, checker or interactor found, or how the run failed before one could look.
#[derive(Clone, Debug, Default)]
pub struct CheckResult {
    /// The verdict of the case.
    pub verdict: Verdict,
    /// The points that the case gets.
    pub score: f64,
    /// The reason for the verdict. It is often empty for an accepted case.
    pub message: String,
    /// The lines around the first difference, if the output was compared with the answer.
    pub diff: Vec<DiffLine>,
    /// Whether the solution seems to have used other files or streams than the problem's.
    pub is_wrong_way: bool,
    /// Whether the output of a failed run has the answer all the same.
    pub has_answer: bool,
}

impl CheckResult {
    /// Returns a result with no points.
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            message: message.into(),
            ..Self::default()
        }
    }

    /// Returns an accepted result with no message.
    pub fn accepted(score: f64) -> Self {
        Self {
            verdict: Verdict::Ac,
            score,
            ..Self::default()
        }
    }
}

/// The limits by which a run is judged.
#[derive(Clone, Copy)]
pub struct VerdictLimits<'a> {
    /// The most CPU time that an accepted run may take.
    pub time: Duration,
    /// The limits at which the sandbox stops the run. Their CPU time is somewhat more than `time`,
    /// to show how near a slow run came.
    pub resources: ResourceLimits,
    /// The program's language, which knows how its runtime reports a lack of memory.
    pub language: Option<&'a Language>,
}

impl<'a> VerdictLimits<'a> {
    /// Returns the limits of a compiler, checker or other helper, which is stopped right at its
    /// limit.
    pub fn of_helper(resources: ResourceLimits, language: Option<&'a Language>) -> Self {
        Self {
            time: resources.cpu,
            resources,
            language,
        }
    }

    /// Whether a run ended well, but so near the time limit that another run might not.
    pub fn is_borderline(&self, run: &RunResult) -> bool {
        run.succeeded() && run.cpu >= self.time.mul_f64(BORDERLINE)
    }

    /// Whether a small error in the figures of a run could change its verdict. A run that was
    /// stopped for its time is far beyond the limit, but memory has no such margin.
    pub fn is_near_a_limit(&self, run: &RunResult) -> bool {
        const NEAR: f64 = 0.8;
        let is_slow =
            run.cpu >= self.time.mul_f64(NEAR) || run.wall >= self.resources.wall.mul_f64(NEAR);
        (is_slow && run.kill_reason.is_none())
            || run.memory as f64 >= self.resources.memory as f64 * NEAR
    }
}

/// Returns the verdict of a run that did not end well. The output matters only if this is `None`.
pub fn failure(run: &RunResult, limits: &VerdictLimits<'_>) -> Option<CheckResult> {
    let VerdictLimits {
        time, resources, ..
    } = limits;
    let (verdict, message) = match run.kill_reason {
        Some(KillReason::Memory) => (Verdict::Mle, too_much_memory(run, limits)),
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
        Some(KillReason::Wall | KillReason::Asked) => (
            Verdict::Tle,
            format!(
                "idle: asleep, stopped or waiting for input, it used {} of CPU time in {}, and reached the wall limit",
                Time(run.cpu),
                Time(run.wall)
            ),
        ),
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

/// Returns the message for a run that was stopped at the memory limit.
fn too_much_memory(run: &RunResult, limits: &VerdictLimits<'_>) -> String {
    let limit = limits.resources.memory;
    let cause = if overflowed_stack(run, limits) {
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

/// Whether the stack took most of the memory. It can fill between two samples, so a segmentation
/// fault close to the limit counts too.
fn overflowed_stack(run: &RunResult, limits: &VerdictLimits<'_>) -> bool {
    let limit = limits.resources.memory;
    // Ruby maps its whole stack when it starts, so the size says nothing of what it used.
    let is_reserved = limits.language.is_some_and(|language| language.is("ruby"));
    let faulted = run.exit.crash() == Some(CrashKind::Segmentation);
    (run.stack > limit / 2 && !is_reserved) || (faulted && run.memory > limit / 10 * 9)
}

/// Returns the verdict and message of a run that ended by itself, with a signal or an exit code
/// other than 0. That is MLE if it ran out of memory, and RE otherwise.
fn crash(run: &RunResult, limits: &VerdictLimits<'_>) -> (Verdict, String) {
    let limit = limits.resources.memory;
    let stderr = run.stderr.text();
    // A program with no known language is taken to use the library of C++ or Rust.
    let native = ["std::bad_alloc", "memory allocation of "].map(String::from);
    let signs = limits.language.map_or(&native[..], Language::out_of_memory);
    if let Some(sign) = signs.iter().find(|sign| stderr.contains(*sign)) {
        let message = format!(
            "ran out of {} under the limit of {} ({})",
            exhausted_resource(sign),
            Size(limit),
            sign.trim()
        );
        return (Verdict::Mle, message);
    }
    let kind = run.exit.crash().unwrap_or(CrashKind::Other);
    if matches!(
        kind,
        CrashKind::Segmentation | CrashKind::StackOverflow | CrashKind::Abort
    ) && overflowed_stack(run, limits)
    {
        let message = format!(
            "the stack overflowed the limit of {}; look for runaway recursion",
            Size(limit)
        );
        return (Verdict::Mle, message);
    }
    let message = match run.exit {
        Exit::Code(code) => match run.exit.meaning() {
            Some(meaning) => format!("exited with code {code} ({meaning})"),
            None => format!("exited with code {code}"),
        },
        exit => format!(
            "killed by {} ({})",
            exit.crash_name().unwrap_or_default(),
            usual_causes(kind)
        ),
    };
    (Verdict::Re, message)
}

/// Names what has run out, going by the words in which a runtime reported it.
pub(super) fn exhausted_resource(sign: &str) -> &'static str {
    if sign.to_lowercase().contains("stack") {
        "stack"
    } else {
        "memory"
    }
}

/// Describes a kind of crash and the mistakes that usually lead to it.
fn usual_causes(kind: CrashKind) -> &'static str {
    match kind {
        CrashKind::Segmentation => {
            "segmentation fault: a null or stray pointer, an index out of range, or a stack overflow"
        }
        CrashKind::StackOverflow => {
            "stack overflow: recursion that is too deep, or a huge local array"
        }
        CrashKind::MissingLibrary => "a DLL is missing or does not fit; link with -static",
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
        CrashKind::Timer | CrashKind::Other => "a signal that it did not handle",
    }
}

/// Whether the run might have passed with the machine to itself: it only just missed, or was
/// starved.
pub fn is_near_miss(run: &RunResult, limits: &VerdictLimits<'_>) -> bool {
    run.kill_reason == Some(KillReason::Starved)
        || (run.kill_reason.is_none() && run.cpu > limits.time)
}

/// Multiplies the time and memory limits of a case, for a language that gets more of either.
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
                ..RunResult::default()
            };
            assert_eq!(
                failure(&run, &limits).map(|check_result| check_result.verdict),
                expected,
                "{run:?}"
            );
        }
    }
}
