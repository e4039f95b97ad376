//! Connects a workflow's session to the terminal: its current folder, its Ctrl-C and its progress bar.

use std::sync::Arc;

use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_model::report::Report;
use judge_workflows::{Judgement, Session, SessionEvent, SessionOptions};

use super::flags::ExecutionArgs;
use super::outputs::Outputs;
use super::{Status, interrupt, repeat};
use crate::render::terminal::{self, Progress};

/// The terminal while a workflow runs. Dropping it clears the progress bar.
pub struct Screen {
    progress: Progress,
}

/// Opens a session in the current folder. Its warnings and its progress appear on the screen.
pub fn open(execution: &ExecutionArgs) -> Result<(Session, Screen)> {
    open_with(execution, interrupt::token().clone())
}

/// Like [`open`], but this token stops the session's work, and Ctrl-C does not.
pub fn open_with(execution: &ExecutionArgs, cancel: CancelToken) -> Result<(Session, Screen)> {
    let folder = std::env::current_dir()
        .map_err(|error| Error::input(error).context("the current folder"))?;
    let options = SessionOptions {
        folder,
        workers: execution.jobs,
        sandbox: execution.sandbox,
        allow_read: execution.allow_read.clone(),
        include: execution.include.clone(),
        is_cold: execution.cold,
        makes_headers_afterwards: true,
    };
    let progress = Progress::new();
    let show_progress = progress.observer();
    let observer = Arc::new(move |event: SessionEvent<'_>| match event {
        SessionEvent::Warning(message) => terminal::warn(message),
        SessionEvent::Progress(event) => show_progress(event),
    });
    let session = Session::open(options, cancel, observer)?;
    Ok((session, Screen { progress }))
}

impl Screen {
    /// Removes the progress bar for good.
    pub fn end_progress(&self) {
        self.progress.clear();
    }

    /// Shows and writes a report, and returns how the command ends.
    pub fn deliver(&self, outputs: &Outputs, report: &Report) -> Result<Status> {
        self.end_progress();
        outputs.deliver(report, &|_, _| Vec::new())
    }

    /// Like [`deliver`](Self::deliver), and shows with each failure the command that repeats it.
    pub fn deliver_judgement(&self, outputs: &Outputs, judgement: &Judgement) -> Result<Status> {
        self.end_progress();
        outputs.deliver(&judgement.report, &|index, case| {
            let judged = judgement.solutions.get(index);
            judged.map_or_else(Vec::new, |judged| repeat::commands(judged, case))
        })
    }
}
