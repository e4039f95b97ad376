//! Runs a solution with no answer, checker or interactor, so that the user can see what it prints.

use std::fs::File;
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::os::FileStamp;
use judge_model::problem::{IoMode, Problem, TaskKind, TaskRules};
use judge_model::report::{CaseResult, Detail};
use judge_model::verdict::Verdict;

use super::{Capture, CaseRun, Goal, Jury, Streams, hints};
use crate::build::Program;
use crate::{Input, WorkerThread};

/// How a run with no answer has ended.
pub struct UnjudgedRun {
    /// Its verdict is OK if it ended well within its limits. It has no name yet.
    pub result: CaseResult,
    /// The file that would be judged, if that is not standard output.
    pub output_file: Option<File>,
    /// How much it wrote to standard error. That may be more than the file of the stream holds.
    pub stderr_bytes: u64,
}

impl WorkerThread<'_> {
    /// Runs a solution once, under the limits of a problem and with its named files.
    pub fn run_unjudged(
        &self,
        problem: &Problem,
        solution: &Arc<Program>,
        input: &Input,
        streams: &Streams,
    ) -> Result<UnjudgedRun> {
        let mut rules = TaskRules {
            max_passes: None,
            ..problem.task.rules.clone()
        };
        if streams.stdin.is_some() {
            rules.input.mode = IoMode::Stdio;
        }
        let jury = Jury {
            kind: TaskKind::new(&rules, None, None),
            rules,
        };
        let data = input.unanswered(self, jury.rules.raw)?;
        let settings = input.settings(problem);
        let case_run = CaseRun {
            is_cold: true,
            capture: Capture::Whole(streams),
            ..CaseRun::new(solution, &jury, &settings, &data)
        };
        let pass = case_run.run_passes(self, Goal::WriteAnswer)?;
        let mut result = case_run.result_of(&pass);
        if result.verdict == Verdict::Ac {
            result.verdict = Verdict::Ok;
        }
        result.detail = hints::failing_line(solution, &pass.run).map(|line| {
            Box::new(Detail {
                source_line: Some(line),
                ..Detail::default()
            })
        });
        let stamp = |file: &File| file.metadata().ok().map(|it| FileStamp::of(&it));
        Ok(UnjudgedRun {
            result,
            output_file: pass
                .output
                .filter(|file| stamp(file) != stamp(&streams.stdout)),
            stderr_bytes: pass.run.stderr.total,
        })
    }
}
