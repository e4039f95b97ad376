//! Notices AtCoder's `vis` or `tester` in a problem that has an objective and names no protocol.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_model::problem::Protocol;
use judge_model::program::Role;
use judge_model::verdict::Verdict;

use crate::WorkerThread;
use crate::build::Program;
use crate::judging::checker::Examination;
use crate::judging::decide::CheckResult;
use crate::judging::protocols::{atcoder, testlib};
use crate::judging::{CaseRun, CheckerRun};

/// The time that an interactor gets to show that it starts its arguments as a command.
const PROBE_TIME: Duration = Duration::from_secs(2);

const IS_A_TESTER: &str = "the interactor starts the solution itself, as AtCoder's tester does; \
    set protocol = \"atcoder\" in problem.toml, or give --protocol atcoder";

impl CaseRun<'_> {
    /// Has a checker score an output. `vis` refuses the third argument of the testlib protocol, so
    /// a checker that has given no sign of a protocol is also tried with two.
    pub(in crate::judging) fn ask_scorer(
        &self,
        worker: &WorkerThread<'_>,
        checker: &Arc<Program>,
        output: &File,
    ) -> Result<CheckResult> {
        let rules = &self.jury.rules;
        let examine = |protocol| {
            let mut run = self.checker_run(worker, Role::Checker, checker)?;
            run.protocol = protocol;
            run.examine(output)
        };
        let has_score =
            |it: &Examination| atcoder::score_in(&it.remarks.stdout, &it.remarks.stderr).is_some();
        let first = examine(rules.protocol)?;
        if rules.protocol != Protocol::Testlib
            || first.was_cut_short
            || testlib::has_spoken(&first.remarks.stderr)
            || (first.has_exited_with_zero && has_score(&first))
        {
            return Ok(first.check_result);
        }
        let second = examine(Protocol::Atcoder)?;
        let shows_usage = |it: &Examination| {
            let printed = format!("{}{}", it.remarks.stdout, it.remarks.stderr);
            printed.to_lowercase().contains("usage")
        };
        Ok(
            match (
                has_score(&second),
                shows_usage(&first),
                shows_usage(&second),
            ) {
                (true, ..) | (_, true, false) => second.check_result,
                (_, true, true) => {
                    let said = first.check_result.message;
                    let fault = "the checker takes neither INPUT OUTPUT ANSWER nor INPUT OUTPUT";
                    CheckResult::new(Verdict::Je, format!("{fault}: {said}"))
                }
                _ => first.check_result,
            },
        )
    }

    /// Returns the judge error for an interactor that has failed a solution because it is a
    /// `tester`, and was called as testlib would call it. `examination` is what it reported, if it
    /// ended.
    pub(in crate::judging) fn miscalled_tester(
        &self,
        worker: &WorkerThread<'_>,
        interactor: &CheckerRun<'_>,
        examination: Option<&Examination>,
    ) -> Result<Option<CheckResult>> {
        let rules = &self.jury.rules;
        if !rules.has_no_ceiling()
            || rules.protocol != Protocol::Testlib
            || examination.is_some_and(|it| testlib::has_spoken(&it.remarks.stderr))
        {
            return Ok(None);
        }
        let mut probe = interactor.again(worker, self.data)?;
        let resources = &mut probe.sandbox.resources;
        (resources.cpu, resources.wall) = (PROBE_TIME, PROBE_TIME);
        let command = ["/bin/sh", "-c", ": >started"].map(String::from);
        probe.sandbox.run(&command, self.data.stdin()?)?;
        let started = probe.sandbox.scratch().open(Path::new("started"));
        Ok(started.map(|_| CheckResult::new(Verdict::Je, IS_A_TESTER)))
    }
}
