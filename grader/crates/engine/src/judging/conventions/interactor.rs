//! Finds out whether an interactor means what the testlib protocol takes it to mean.
//!
//! No right conversation is known to compare with. So the probes are made from what the solution
//! said, and the interactor reads each of them from a file.

use std::time::Duration;

use judge_base::error::Result;
use judge_model::program::Role;
use judge_model::verdict::Verdict;

use super::remarks::RejectionKind;
use super::{Finding, Remarks, is_believed};
use crate::WorkerThread;
use crate::judging::checker::Examination;
use crate::judging::decide::CheckResult;
use crate::judging::{CaseRun, probes};

/// The CPU time that an interactor gets for a probe, on top of twice what the solution cost it.
/// Some interactors never end when their input does.
const PROBE_TIME: Duration = Duration::from_secs(2);

/// How often a probe of plain nonsense repeats its line, so as to use up a limit on queries.
const NONSENSE_LINES: usize = 10_000;

impl CaseRun<'_> {
    /// Returns the result of an interactor that has accepted a conversation, in which the solution
    /// said what `questions` returns. It is a judge error if the interactor turns out to follow
    /// another convention.
    pub(in crate::judging) fn review_interactor(
        &self,
        worker: &WorkerThread<'_>,
        accepted: Examination,
        questions: impl FnOnce() -> Result<String>,
    ) -> Result<CheckResult> {
        if is_believed(&self.jury.rules, &accepted)
            || accepted.check_result.verdict != Verdict::Ac
            || accepted.remarks.is_empty()
        {
            return Ok(accepted.check_result);
        }
        let finding = self.probe_interactor(worker, &accepted, &questions()?)?;
        Ok(finding.apply(Role::Interactor, accepted.check_result))
    }

    fn probe_interactor(
        &self,
        worker: &WorkerThread<'_>,
        accepted: &Examination,
        questions: &str,
    ) -> Result<Finding> {
        let mut rejection = accepted.remarks.rejection();
        // An interactor that hands over to a checker need not reject, and its files are not
        // verdicts.
        if self.jury.kind.check().is_some() {
            let last_line = accepted.remarks.stderr.trim_end().lines().next_back();
            let printed = Remarks {
                stderr: last_line.unwrap_or_default().into(),
                ..Remarks::default()
            };
            rejection = printed.rejection();
            if !matches!(&rejection, Some(it) if it.kind == RejectionKind::Verdict) {
                return Ok(Finding::Sound);
            }
        }

        let [low, high] = probes::NONSENSE;
        let wrong_conversations = [
            format!("{low}\n").repeat(NONSENSE_LINES),
            probes::nonsense(questions, high),
            probes::near_miss(questions),
            probes::map_numbers(questions, |number| number + 1.0),
            probes::map_numbers(questions, |number| number * 1000.0 + 1000.0),
            String::new(),
        ];
        let mut passed = Vec::new();
        for conversation in &wrong_conversations {
            if conversation
                .split_whitespace()
                .eq(questions.split_whitespace())
            {
                continue;
            }
            let Some(examination) = self.replay(worker, conversation, accepted.cpu)? else {
                break;
            };
            if examination.has_rejected() {
                return Ok(match rejection {
                    Some(rejection) if rejection.kind == RejectionKind::Verdict => {
                        Finding::Doubt(rejection.fault)
                    }
                    _ => Finding::Sound,
                });
            }
            if examination.has_exited_with_zero {
                passed.push(examination.remarks);
            }
        }

        // A crash shows nothing, and one changed conversation may be right by chance.
        let passes_wrong_ones = passed.len() >= 2;
        match rejection {
            Some(rejection) if passes_wrong_ones => return Ok(Finding::Fault(rejection.fault)),
            Some(rejection) => return Ok(Finding::Doubt(rejection.fault)),
            None => {}
        }
        // Words that judge does not know are a weaker sign, so they need more evidence.
        let alike = passed.iter().filter(|it| it.is_like(&accepted.remarks));
        Ok(if alike.count() >= 3 {
            Finding::verdict_is_not_read(&accepted.remarks)
        } else if passes_wrong_ones {
            Finding::accepts_nonsense()
        } else {
            Finding::Sound
        })
    }

    /// Runs the interactor on a fixed text. It returns `None` if the interactor had to be stopped.
    fn replay(
        &self,
        worker: &WorkerThread<'_>,
        conversation: &str,
        usual_cpu: Duration,
    ) -> Result<Option<Examination>> {
        let Some(interactor) = self.jury.kind.interactor() else {
            return Ok(None);
        };
        let mut run = self.checker_run(worker, Role::Interactor, interactor)?;
        let resources = &mut run.sandbox.resources;
        resources.cpu = resources.cpu.min(PROBE_TIME + usual_cpu * 2);
        let examination = run.run_on(&probes::to_file(worker, conversation)?)?;
        if examination.was_cut_short {
            return Ok(None);
        }
        Ok(Some(examination))
    }
}
