//! Decides whether an output is right: by comparing it, by a standard checker, or by the problem's
//! own checker.

use std::fs::File;
use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::{Objection, Standard, compare};
use judge_model::problem::OutputCheck;
use judge_model::verdict::Verdict;

use super::CaseRun;
use super::decide::CheckResult;
use crate::WorkerThread;
use crate::build::Program;

impl CaseRun<'_> {
    pub(super) fn check_output(
        &self,
        worker: &WorkerThread<'_>,
        check: &OutputCheck<Arc<Program>>,
        output: &File,
    ) -> Result<CheckResult> {
        match check {
            OutputCheck::Compare => self.compare(output),
            OutputCheck::Standard(standard) => self.check_by_standard(*standard, output),
            OutputCheck::Checker(checker) => self.ask_checker(worker, checker, output),
            OutputCheck::Scorer(checker) => self.ask_scorer(worker, checker, output),
        }
    }

    pub(super) fn compare(&self, output: &File) -> Result<CheckResult> {
        Ok(
            match compare(
                self.settings.rule,
                output,
                &self.data.answer,
                self.data.is_raw,
            )? {
                None => CheckResult::accepted(self.settings.max_score),
                Some(mismatch) => CheckResult {
                    diff: mismatch.diff,
                    ..CheckResult::new(Verdict::Wa, mismatch.message)
                },
            },
        )
    }

    fn check_by_standard(&self, standard: Standard, output: &File) -> Result<CheckResult> {
        let (answer, is_raw) = (&self.data.answer, self.data.is_raw);
        Ok(match standard.check(output, answer, is_raw)? {
            None => CheckResult::accepted(self.settings.max_score),
            Some(Objection::ToAnswer(fault)) => CheckResult::new(
                Verdict::Je,
                format!("the answer does not suit the checker: {fault}"),
            ),
            Some(Objection::ToOutput(fault)) => {
                let mismatch = compare(standard.nearest_rule(), output, answer, is_raw)?;
                let diff = mismatch.map(|mismatch| mismatch.diff).unwrap_or_default();
                CheckResult {
                    diff,
                    ..CheckResult::new(Verdict::Wa, fault)
                }
            }
        })
    }
}
