//! Runs a solution several times on one case. After each pass the checker or interactor may leave the input of
//! another, and only what it keeps in its feedback folder carries over.

use super::case::{CaseRun, PassResult};
use super::checker::CheckerRun;
use super::data::CaseData;
use super::decide::{self, CheckResult, VerdictLimits};
use super::worker::PooledSandbox;
use super::{WorkerThread, interact};
use crate::error::Result;
use crate::report::Transcript;
use crate::verdict::Verdict;

impl CaseRun<'_> {
    /// The measurement has the greatest time and memory of any pass.
    pub(super) fn in_passes<'s>(
        &'s self,
        worker: &WorkerThread<'s>,
        sandbox: &mut PooledSandbox<'s>,
        limits: &VerdictLimits<'_>,
    ) -> Result<Option<PassResult>> {
        let jury = self.jury;
        let interactor = jury
            .interactor
            .as_ref()
            .map(|program| ("interactor", program));
        let helper = interactor.or(jury.checker.as_ref().map(|program| ("checker", program)));
        let (Some(most), Some(helper)) = (jury.rules.passes, helper) else {
            return Ok(None);
        };
        let mut checker_run =
            CheckerRun::new(worker, helper, &jury.rules, self.settings, self.data)?;
        let checker_resources = checker_run.sandbox.resources;
        let (mut later_data, mut peak): (Option<CaseData>, _) = (None, Default::default());
        for pass in 1.. {
            let case_run = CaseRun {
                data: later_data.as_ref().unwrap_or(self.data),
                ..*self
            };
            if pass > 1 {
                *sandbox = case_run.acquire(worker, case_run.limits().resources)?;
            }
            checker_run.sandbox.resources = checker_resources;
            let mut attempt = if interactor.is_some() {
                interact::interact(sandbox, &self.settings.arguments, &mut checker_run, limits)?
            } else {
                let (run, _, output) = case_run.produce(sandbox)?;
                let check_result = decide::failure(&run, limits).map_or_else(
                    || checker_run.examine(&output).map(|it| it.check_result),
                    Ok,
                )?;
                PassResult {
                    run,
                    check_result,
                    transcript: Transcript::default(),
                    output: Some(output),
                }
            };
            let (run, (cpu, wall, memory)) = (&mut attempt.run, peak);
            peak = (run.cpu.max(cpu), run.wall.max(wall), run.memory.max(memory));
            (run.cpu, run.wall, run.memory) = peak;
            let fault =
                |fault: String| CheckResult::new(Verdict::Je, format!("the {} {fault}", helper.0));
            match (attempt.check_result.verdict, checker_run.take_next_input()?) {
                (Verdict::Ac | Verdict::Pc, Some(input)) if pass < most => {
                    later_data = Some(self.data.with_input(&input)?);
                    continue;
                }
                (Verdict::Ac | Verdict::Pc, Some(_)) => {
                    attempt.check_result = fault(format!(
                        "asked for more than the {most} passes that the problem allows"
                    ));
                }
                (Verdict::Wa, Some(_)) => {
                    attempt.check_result = fault("rejected a pass, yet left nextpass.in".into())
                }
                (Verdict::Ac, None) => {}
                _ => {
                    attempt.check_result.message =
                        format!("pass {pass}: {}", attempt.check_result.message)
                }
            }
            return Ok(Some(attempt));
        }
        Ok(None)
    }
}
