//! Chooses whether a solution and its interactor talk directly or through judge's relay, and runs a
//! case again if it needs what only the relay gives.

use judge_base::error::Result;
use judge_model::problem::TaskKind;
use judge_model::report::Transcript;
use judge_model::verdict::Verdict;

use super::driver::PassResult;
use super::interact::{self, Interaction, Wiring};
use super::{CaseRun, CheckerRun, Goal};
use crate::WorkerThread;
use crate::worker::PooledSandbox;

impl<'a> CaseRun<'a> {
    /// Runs the case as [`Self::run_wired`] does, with a wiring that decides it.
    ///
    /// An interaction is first tried with no relay. Its verdict stands, so that a solution that
    /// draws lots gets only one chance, and a failing case runs again only for its transcript.
    pub fn run_passes(&self, worker: &WorkerThread<'a>, goal: Goal) -> Result<PassResult> {
        if let Some(outputs) = &self.program.outputs {
            return self.check_handed_in(worker, outputs);
        }
        let relayed = || {
            let pass = self.run_wired(worker, goal, Wiring::Relayed)?;
            Ok(pass.expect("a relay decides every conversation"))
        };
        let is_one_interaction = matches!(
            self.jury.kind,
            TaskKind::Interactive {
                max_passes: None,
                ..
            }
        );
        if !is_one_interaction || worker.builder().is_cold {
            return relayed();
        }
        let Some(mut pass) = self.run_wired(worker, goal, Wiring::Direct)? else {
            return relayed();
        };
        if pass.check_result.verdict.is_failure() {
            let repeated = relayed()?;
            pass.transcript = if repeated.check_result.verdict == pass.check_result.verdict {
                repeated.transcript
            } else {
                Transcript::unrepeatable()
            };
        }
        Ok(pass)
    }

    /// Runs one pass against the interactor. Returns `None` if this wiring cannot decide it.
    pub(super) fn run_interaction<'s>(
        &self,
        worker: &WorkerThread<'_>,
        solution: &mut PooledSandbox<'s>,
        interactor: &mut CheckerRun<'s>,
        wiring: Wiring,
    ) -> Result<Option<PassResult>> {
        if wiring == Wiring::Direct && !interactor.sandbox.counts_reads() {
            return Ok(None);
        }
        let interaction = self.converse(worker, solution, interactor, wiring)?;
        if interaction.is_undecided {
            return Ok(None);
        }
        let mut pass = interaction.pass;
        if pass.check_result.verdict.is_failure()
            && let Some(fault) =
                self.miscalled_tester(worker, interactor, interaction.examination.as_ref())?
        {
            pass.check_result = fault;
        }
        if pass.check_result.verdict == Verdict::Ac
            && let Some(accepted) = interaction.examination
        {
            let questions = || match wiring {
                Wiring::Relayed => Ok(interaction.questions),
                Wiring::Direct => {
                    let mut solution = self.acquire(worker)?;
                    let mut interactor = interactor.again(worker, self.data)?;
                    let repeated =
                        self.converse(worker, &mut solution, &mut interactor, Wiring::Relayed)?;
                    Ok(repeated.questions)
                }
            };
            pass.check_result = self.review_interactor(worker, accepted, questions)?;
        }
        Ok(Some(pass))
    }

    fn converse<'s>(
        &self,
        worker: &WorkerThread<'_>,
        solution: &mut PooledSandbox<'s>,
        interactor: &mut CheckerRun<'s>,
        wiring: Wiring,
    ) -> Result<Interaction> {
        let (arguments, cancel) = (&self.settings.arguments, worker.cancel_token());
        interact::interact(
            solution,
            arguments,
            interactor,
            &self.limits(),
            cancel,
            wiring,
        )
    }
}
