//! Runs a solution whose functions a tester calls. The two are joined by plain pipes, and each ends
//! when its input does.

use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::os;
use judge_base::text;
use judge_base::units::MIB;
use judge_model::verdict::Verdict;
use judge_sandbox::{CrashKind, Exit, KillReason, RunResult};

use super::decide::{self, CheckResult, VerdictLimits};
use super::{CaseRun, PassResult, data, one_line};
use crate::build::Program;
use crate::worker::{self, PooledSandbox, WorkerThread};

/// The tester's CPU time, unless twice the solution's is more. It may have to run a reference.
const TIME: Duration = Duration::from_secs(60);
const MEMORY: u64 = 4096 * MIB;
/// A tester that took this long may be the reason why the solution was idle.
const NOTABLE_TIME: Duration = Duration::from_millis(200);
/// The file from which the tester reads its tests.
const INPUT: &str = "input";
/// The length at which the tester's message is cut.
const MAX_MESSAGE_LENGTH: usize = 400;

/// The tester's exit codes, as `judge_tester.py` has them.
const VERDICTS: [(i32, Verdict); 6] = [
    (0, Verdict::Ac),
    (10, Verdict::Wa),
    (11, Verdict::Re),
    (12, Verdict::Mle),
    (13, Verdict::Re),
    (14, Verdict::Je),
];

impl CaseRun<'_> {
    /// Runs the solution against the tester.
    pub(super) fn run_tested(
        &self,
        worker: &WorkerThread<'_>,
        solution: &mut PooledSandbox<'_>,
        tester: &Arc<Program>,
    ) -> Result<PassResult> {
        let time = TIME.max(solution.resources.cpu * 2);
        // The tester is idle for as long as the solution runs or waits for a core.
        let wall = time + solution.resources.wall * 20;
        let resources = worker::resource_limits(time, wall, MEMORY, MIB, self.data.input_bytes);
        let mut tester = worker.acquire(tester, resources)?;
        data::give(tester.scratch(), INPUT, &self.data.input)?;

        let (solution_in, tester_out) = os::pipe()?;
        let (tester_in, solution_out) = os::pipe()?;
        tester.launch(&[], &tester_in, &tester_out)?;
        solution.launch(&[], &solution_in, &solution_out)?;
        drop((solution_in, solution_out, tester_in, tester_out));
        let tester_run = tester.finish()?;
        let mut run = solution.finish()?;
        if run.kill_reason == Some(KillReason::Wall) && tester_run.cpu > NOTABLE_TIME {
            run.kill_reason = Some(KillReason::Starved);
        }
        let finding = self.finding(&tester_run, &VerdictLimits::of_helper(resources, None));
        let check_result = match decide::failure(&run, &self.limits()) {
            _ if finding.verdict == Verdict::Je => finding,
            Some(_) if run.exit.crash() == Some(CrashKind::Timer) => {
                let place = finding
                    .message
                    .split_once(": ")
                    .map_or("a call", |(place, _)| place);
                CheckResult::new(Verdict::Tle, format!("{place} passed its time limit"))
            }
            Some(failure) => failure,
            None => finding,
        };
        Ok(PassResult::new(run, check_result))
    }

    /// Returns what the tester has found. The tests of a data set are light, so one that passes a
    /// limit has been given a huge value, and that must not turn a failure into a judge error.
    fn finding(&self, run: &RunResult, limits: &VerdictLimits<'_>) -> CheckResult {
        let is_known = |(code, _): &&(i32, Verdict)| run.exit == Exit::Code(*code);
        let message = || text::visible_start(&run.stderr.start, MAX_MESSAGE_LENGTH);
        let overwhelmed = |verdict, what| {
            CheckResult::new(
                verdict,
                format!("the tests ran out of {what} on what it returned"),
            )
        };
        match (run.kill_reason, VERDICTS.iter().find(is_known)) {
            (None, Some((_, Verdict::Ac))) => CheckResult::accepted(self.settings.max_score),
            (None, Some((_, verdict))) => CheckResult::new(*verdict, message()),
            (Some(KillReason::Cpu), _) => overwhelmed(Verdict::Tle, "time"),
            (Some(KillReason::Memory), _) => overwhelmed(Verdict::Mle, "memory"),
            _ => {
                let failure = decide::failure(run, limits).unwrap_or_default().message;
                let said = one_line(&run.stderr.start);
                CheckResult::new(Verdict::Je, format!("the tester failed: {failure}; {said}"))
            }
        }
    }
}
