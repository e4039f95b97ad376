//! Runs a solution several times on one case. After each pass the checker or interactor may leave the input of
//! another, and only what it keeps in its feedback folder carries over.

use super::case::{Attempt, Unit};
use super::checker::Examiner;
use super::data::CaseData;
use super::decide::{self, Bounds, Finding};
use super::slot::Lease;
use super::{Slot, interact};
use crate::error::Result;
use crate::report::Transcript;
use crate::verdict::Verdict;

impl Unit<'_> {
    /// The measurement has the greatest time and memory of any pass.
    pub(super) fn in_passes<'s>(
        &'s self,
        slot: &Slot<'s>,
        lease: &mut Lease<'s>,
        bounds: &Bounds<'_>,
    ) -> Result<Option<Attempt>> {
        let jury = self.jury;
        let interactor = jury
            .interactor
            .as_ref()
            .map(|program| ("interactor", program));
        let helper = interactor.or(jury.checker.as_ref().map(|program| ("checker", program)));
        let (Some(most), Some(helper)) = (jury.procedure.passes, helper) else {
            return Ok(None);
        };
        let mut examiner = Examiner::seat(slot, helper, &jury.procedure, self.terms, self.data)?;
        let examiners_caps = examiner.lease.caps;
        let (mut later_data, mut peak): (Option<CaseData>, _) = (None, Default::default());
        for pass in 1.. {
            let unit = Unit {
                data: later_data.as_ref().unwrap_or(self.data),
                ..*self
            };
            if pass > 1 {
                *lease = unit.lease(slot, unit.bounds().caps)?;
            }
            examiner.lease.caps = examiners_caps;
            let mut attempt = if interactor.is_some() {
                interact::interact(lease, &self.terms.arguments, &mut examiner, bounds)?
            } else {
                let (run, _, output) = unit.produce(lease)?;
                let finding = decide::failure(&run, bounds)
                    .map_or_else(|| examiner.examine(&output).map(|it| it.finding), Ok)?;
                Attempt {
                    run,
                    finding,
                    transcript: Transcript::default(),
                    output: Some(output),
                }
            };
            let (run, (cpu, wall, memory)) = (&mut attempt.run, peak);
            peak = (run.cpu.max(cpu), run.wall.max(wall), run.memory.max(memory));
            (run.cpu, run.wall, run.memory) = peak;
            let fault =
                |fault: String| Finding::new(Verdict::Je, format!("the {} {fault}", helper.0));
            match (attempt.finding.verdict, examiner.take_next_input()?) {
                (Verdict::Ac | Verdict::Pc, Some(input)) if pass < most => {
                    later_data = Some(self.data.with_input(&input)?);
                    continue;
                }
                (Verdict::Ac | Verdict::Pc, Some(_)) => {
                    attempt.finding = fault(format!(
                        "asked for more than the {most} passes that the problem allows"
                    ));
                }
                (Verdict::Wa, Some(_)) => {
                    attempt.finding = fault("rejected a pass, yet left nextpass.in".into())
                }
                (Verdict::Ac, None) => {}
                _ => attempt.finding.message = format!("pass {pass}: {}", attempt.finding.message),
            }
            return Ok(Some(attempt));
        }
        Ok(None)
    }
}
