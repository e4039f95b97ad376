//! Judges a case on an output that was handed in, with no program to run.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::TaskKind;
use judge_model::program::Bundle;
use judge_model::verdict::Verdict;
use judge_sandbox::RunResult;

use super::decide::CheckResult;
use super::{CaseRun, PassResult};
use crate::WorkerThread;

/// The most files that one message names.
const MAX_NAMED: usize = 4;

impl CaseRun<'_> {
    /// Checks the one of these outputs that is for the case. A missing one gets no points.
    pub(super) fn check_handed_in(
        &self,
        worker: &WorkerThread<'_>,
        outputs: &Bundle,
    ) -> Result<PassResult> {
        let (TaskKind::OutputOnly { check }, Some(name)) =
            (&self.jury.kind, &self.settings.output_name)
        else {
            return Err(Error::input(
                "outputs answer only the stored cases of an output-only task",
            )
            .help("give a program"));
        };
        let all = || outputs.files.keys().map(PathBuf::as_path);
        let found = name.find(all());
        let listed = |files: &[&Path]| {
            text::list(
                &Vec::from_iter(files.iter().map(|it| it.to_string_lossy())),
                MAX_NAMED,
            )
        };
        let mut output: Option<File> = None;
        let check_result = match &found[..] {
            [] => {
                let (name, others) = (name.usual(), listed(&Vec::from_iter(all())));
                CheckResult::new(
                    Verdict::Wa,
                    format!("there is no output such as {name}, only {others}"),
                )
            }
            [first, others @ ..]
                if others
                    .iter()
                    .any(|it| outputs.files[*it] != outputs.files[*first]) =>
            {
                CheckResult::new(
                    Verdict::Wa,
                    format!("{} differ, and only one may be handed in", listed(&found)),
                )
            }
            [first, ..] => {
                let file = output.insert(worker.empty_file()?);
                file.write_all(&outputs.files[*first])?;
                file.rewind()?;
                self.check_output(worker, check, file)?
            }
        };
        Ok(PassResult {
            output,
            ..PassResult::new(RunResult::default(), check_result)
        })
    }
}
