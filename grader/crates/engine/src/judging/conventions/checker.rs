//! Finds out whether a checker means what the testlib protocol takes it to mean.

use std::fs::File;
use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::{Rule, compare};
use judge_model::program::Role;
use judge_model::verdict::Verdict;

use super::remarks::{Rejection, RejectionKind, score_fault};
use super::source::Code;
use super::{Finding, USE_EXIT_CODES, is_believed};
use crate::WorkerThread;
use crate::build::Program;
use crate::judging::checker::Examination;
use crate::judging::decide::CheckResult;
use crate::judging::{CaseData, CaseRun, CheckerRun, data, probes};

const SWAPPED: &str = "seems to take INPUT ANSWER OUTPUT, as on HUSTOJ; the testlib protocol gives \
    INPUT OUTPUT ANSWER, so swap its last two arguments";
const READS_STDIN: &str = "reads the output on standard input, as in the Kattis protocol; the \
    testlib protocol calls it as `checker INPUT OUTPUT ANSWER`, so read the file OUTPUT";

impl CaseRun<'_> {
    /// Has the checker examine an output. The result is a judge error if the checker turns out to
    /// follow another convention.
    pub(in crate::judging) fn ask_checker(
        &self,
        worker: &WorkerThread<'_>,
        checker: &Arc<Program>,
        output: &File,
    ) -> Result<CheckResult> {
        let inquiry = Inquiry {
            case: self,
            worker,
            checker,
            output,
        };
        let examination = inquiry.examine(output)?;
        if is_believed(&self.jury.rules, &examination) {
            return Ok(examination.check_result);
        }
        let finding = match examination.check_result.verdict {
            Verdict::Ac => inquiry.review_acceptance(&examination)?,
            Verdict::Wa | Verdict::Je => inquiry.review_failure(&examination)?,
            _ => Finding::Sound,
        };
        Ok(finding.apply(Role::Checker, examination.check_result))
    }
}

/// The runs of one checker that concern one output.
struct Inquiry<'a, 'w> {
    case: &'a CaseRun<'a>,
    worker: &'a WorkerThread<'w>,
    checker: &'a Arc<Program>,
    output: &'a File,
}

/// How a checker has reacted to the probes.
enum Reaction {
    /// It rejected one of them by its exit code.
    Rejects,
    /// It crashed on all nonsense, which does not show how it reports a wrong output.
    Crashes,
    /// It rejected none of them, and exited with 0 for this nonsense.
    Accepts(Vec<(File, Examination)>),
}

impl Inquiry<'_, '_> {
    /// Reviews a rejection or a crash. A checker that cannot find its files fails on every output.
    fn review_failure(&self, failure: &Examination) -> Result<Finding> {
        let code = Code::of(self.checker);
        if let Some(fault) = self.foreign_convention(&code) {
            if self.examine(&self.answer()?)?.has_accepted() {
                return Ok(Finding::Sound);
            }
            return Ok(Finding::Fault(fault));
        }
        if failure.has_rejected()
            && code.reads_output_last()
            && self.examine_as_answer(self.output)?.has_accepted()
        {
            return Ok(Finding::Fault(SWAPPED.into()));
        }
        if !failure.was_cut_short
            && self.output_is_answer()?
            && self.examine_on_stdin(self.output)?.has_accepted()
        {
            return Ok(Finding::Fault(READS_STDIN.into()));
        }
        Ok(Finding::Sound)
    }

    /// Reviews an exit code of 0.
    fn review_acceptance(&self, accepted: &Examination) -> Result<Finding> {
        let rejection = self.rejection_in(accepted)?;
        if rejection.is_none() && self.output_is_answer()? {
            return Ok(Finding::Sound);
        }
        let answer = probes::source(&self.answer()?)?;
        let reaction = self.probe(&answer)?;
        let can_reject = match &reaction {
            Reaction::Rejects => true,
            // Some problems allow any tokens, as long as there are enough of them.
            _ => self.examine(&self.worker.empty_file()?)?.has_rejected(),
        };
        let cannot_reject = !can_reject && matches!(reaction, Reaction::Accepts(_));

        if let Some(rejection) = rejection
            && (cannot_reject || self.is_meant(&rejection, can_reject)?)
        {
            return Ok(Finding::Fault(rejection.fault));
        }
        // A CMS checker has taken the answer for the output, so its full score says nothing.
        if let Some(score) = accepted.remarks.printed_full_score()
            && (cannot_reject || self.scores_the_answer(&answer)?)
        {
            return Ok(Finding::Fault(score_fault(score)));
        }
        let code = Code::of(self.checker);
        if code.reads_output_last() && self.examine_as_answer(self.output)?.has_rejected() {
            return Ok(Finding::Fault(SWAPPED.into()));
        }
        let Reaction::Accepts(nonsense) = reaction else {
            return Ok(Finding::Sound);
        };
        match self.foreign_convention(&code) {
            Some(fault) if cannot_reject => Ok(Finding::Fault(fault)),
            _ => self.explain_accepted_nonsense(accepted, &nonsense, can_reject),
        }
    }

    /// Returns a remark that looks like a rejection, unless it only repeats a line of the output.
    fn rejection_in(&self, accepted: &Examination) -> Result<Option<Rejection>> {
        let Some(rejection) = accepted.remarks.rejection() else {
            return Ok(None);
        };
        let output = probes::source(self.output)?;
        let is_echo = output
            .lines()
            .any(|line| line.trim().eq_ignore_ascii_case(&rejection.line));
        Ok(if is_echo { None } else { Some(rejection) })
    }

    /// Runs the checker on wrong outputs, until it rejects one.
    fn probe(&self, answer: &str) -> Result<Reaction> {
        let mut accepted = Vec::new();
        for token in probes::NONSENSE {
            let nonsense = probes::to_file(self.worker, &probes::nonsense(answer, token))?;
            let examination = self.examine(&nonsense)?;
            if examination.has_rejected() {
                return Ok(Reaction::Rejects);
            }
            if examination.has_exited_with_zero {
                accepted.push((nonsense, examination));
            }
        }
        let near_miss = probes::to_file(self.worker, &probes::near_miss(answer))?;
        Ok(if self.examine(&near_miss)?.has_rejected() {
            Reaction::Rejects
        } else if accepted.is_empty() {
            Reaction::Crashes
        } else {
            Reaction::Accepts(accepted)
        })
    }

    /// Whether a checker that does not always exit with 0 has still meant a remark as its verdict.
    ///
    /// Such a checker may keep its exit code for an output that it cannot read. A remark is no
    /// verdict if the jury's own answer draws one of the same sort.
    fn is_meant(&self, rejection: &Rejection, can_reject: bool) -> Result<bool> {
        let approval = self.examine(&self.answer()?)?;
        let approves = approval.has_accepted() && approval.remarks.rejection().is_none();
        Ok(match rejection.kind {
            RejectionKind::Verdict => approves || !can_reject,
            RejectionKind::Word => approves && !can_reject,
            RejectionKind::Score(score) => {
                approves && approval.remarks.has_full_score() && (score == 0.0 || !can_reject)
            }
        })
    }

    /// Whether the checker exits with 0 and prints a score of 0 when its *answer* is wrong.
    fn scores_the_answer(&self, answer: &str) -> Result<bool> {
        let nonsense = probes::NONSENSE.map(|token| probes::nonsense(answer, token));
        for probe in nonsense.into_iter().chain([probes::near_miss(answer)]) {
            let examination = self.examine_as_answer(&probes::to_file(self.worker, &probe)?)?;
            if examination.has_exited_with_zero
                && let Some(rejection) = examination.remarks.rejection()
                && rejection.kind == RejectionKind::Score(0.0)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Finds out why a checker has exited with 0 for nonsense.
    fn explain_accepted_nonsense(
        &self,
        accepted: &Examination,
        nonsense: &[(File, Examination)],
        can_reject: bool,
    ) -> Result<Finding> {
        let approval = self.examine(&self.answer()?)?;
        let noticed = nonsense
            .iter()
            .map(|(_, examination)| &examination.remarks)
            .find(|remarks| **remarks != approval.remarks);
        if let Some(remarks) = noticed {
            return Ok(if accepted.remarks == approval.remarks {
                Finding::Sound
            } else if !can_reject || accepted.remarks == *remarks {
                Finding::verdict_is_not_read(remarks)
            } else {
                Finding::accepts_nonsense()
            });
        }

        // The checker does not look at the file OUTPUT. It may look for the output elsewhere.
        let mut rejects_as_answer = nonsense.len() == probes::NONSENSE.len();
        for (file, _) in nonsense {
            let on_stdin = self.examine_on_stdin(file)?;
            let has_noticed = !on_stdin.has_accepted() || on_stdin.remarks != approval.remarks;
            if approval.has_accepted() && has_noticed {
                return Ok(Finding::Fault(format!(
                    "{READS_STDIN} and {USE_EXIT_CODES}"
                )));
            }
            let as_answer = self.examine_as_answer(file)?;
            rejects_as_answer &= if can_reject {
                as_answer.has_rejected()
            } else {
                !as_answer.has_accepted()
            };
        }
        if rejects_as_answer {
            return Ok(Finding::Fault(format!(
                "accepts nonsense as the output but not as the answer, so it {SWAPPED}"
            )));
        }
        Ok(Finding::accepts_nonsense())
    }

    fn foreign_convention(&self, code: &Code) -> Option<String> {
        code.foreign_convention(self.case.settings.checker_arguments.len())
    }

    fn output_is_answer(&self) -> Result<bool> {
        let data = self.case.data;
        Ok(compare(Rule::default(), self.output, &data.answer, data.is_raw)?.is_none())
    }

    /// Returns the jury's answer as the checker sees it.
    fn answer(&self) -> Result<File> {
        let data = self.case.data;
        data::private_copy(self.worker.backend(), &data.answer, data.is_raw)
    }

    /// Runs the checker with `file` as OUTPUT.
    fn examine(&self, file: &File) -> Result<Examination> {
        self.start(self.case.data)?.examine(file)
    }

    /// Runs the checker with `file` as ANSWER, and the jury's answer as OUTPUT.
    fn examine_as_answer(&self, file: &File) -> Result<Examination> {
        let data = self.case.data;
        let mut swapped = CaseData::new(data.input.try_clone()?, file.try_clone()?, true)?;
        swapped.attachments.clone_from(&data.attachments);
        self.start(&swapped)?.examine(&self.answer()?)
    }

    /// Runs the checker with `file` on standard input, and the jury's answer as OUTPUT.
    fn examine_on_stdin(&self, file: &File) -> Result<Examination> {
        let stdin = data::private_copy(self.worker.backend(), file, true)?;
        let mut run = self.start(self.case.data)?;
        run.give_output(&self.answer()?)?;
        run.run_on(&stdin)
    }

    fn start(&self, data: &CaseData) -> Result<CheckerRun<'_>> {
        CheckerRun::new(
            self.worker,
            Role::Checker,
            self.checker,
            &self.case.jury.rules,
            self.case.settings,
            data,
        )
    }
}
