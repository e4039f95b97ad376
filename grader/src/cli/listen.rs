//! `judge listen`, which receives problems from the browser.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use judge_base::error::Result;
use judge_base::os;
use judge_base::sync::lock;
use judge_base::text;
use judge_formats::companion::SentProblem;
use judge_workflows::receive::{Inbox, Received};

use super::flags::ExecutionArgs;
use super::{Status, interrupt, session};
use crate::listener::{Delivery, Listener};
use crate::render::terminal::{self, BOLD, DIM, GOOD, labelled, paint, plain};

/// Receive problems from the browser extension Competitive Companion
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge listen                 each problem gets a folder here
  judge listen round --once    end after one problem, or one whole contest")]
pub struct Listen {
    /// The folder in which each problem gets a folder of its own
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The port on this machine [default: the first free one that the extension knows]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// End after the problem or the contest that one click sends
    #[arg(long)]
    once: bool,
}

impl Listen {
    pub fn execute(&self) -> Result<Status> {
        let (session, _) = session::open(&ExecutionArgs::default())?;
        let listener = Listener::bind(self.port)?;
        let inbox = Inbox::open(session.workspace(), &self.folder)?;
        let greeting = [
            format!("listening on {}; Ctrl-C ends", listener.address()?),
            paint(
                DIM,
                "click Competitive Companion's plus on a problem or a contest",
            ),
        ];
        terminal::print(&greeting, false)?;

        let (stop, ends_once) = (interrupt::token().child(), self.once);
        let batches = Mutex::new(Batches::default());
        listener.serve(stop.clone(), move |delivery| {
            let problem = match delivery {
                Delivery::Problem(problem) => problem,
                Delivery::Refused(reason) => {
                    terminal::warn(format!("a request was refused: {reason}"));
                    return Ok(());
                }
            };
            let received = inbox.receive(&problem).inspect_err(terminal::show_error)?;
            terminal::print(&describe(&problem, &received), false)?;
            for warning in &received.warnings {
                terminal::warn(warning);
            }
            if let Some(all) = lock(&batches).add(&problem, received) {
                terminal::print(&[conclusion(&all)], false)?;
                if ends_once {
                    stop.cancel();
                }
            }
            Ok(())
        })?;
        interrupt::token().check().map(|()| Status::Passed)
    }
}

/// The problems of the batches that are not complete yet.
#[derive(Default)]
struct Batches(BTreeMap<String, Vec<Received>>);

impl Batches {
    /// Records a problem. If it completes its batch, this returns the whole batch.
    fn add(&mut self, problem: &SentProblem, received: Received) -> Option<Vec<Received>> {
        let Some(batch) = &problem.batch else {
            return Some(vec![received]);
        };
        let arrived = self.0.entry(batch.id.clone()).or_default();
        arrived.push(received);
        if arrived.len() < batch.size {
            return None;
        }
        self.0.remove(&batch.id)
    }
}

fn describe(problem: &SentProblem, received: &Received) -> Vec<String> {
    let mut parts = vec![text::visible_start(problem.name.trim().as_bytes(), 60)];
    if received.saved.is_new {
        let limits = problem.limits();
        parts.push(text::count(problem.tests.len(), "sample"));
        parts.extend(limits.time.map(|time| time.to_string()));
        parts.extend(limits.memory.map(|memory| memory.to_string()));
        parts.extend(problem.io_name().and_then(Result::ok).map(plain));
        parts.extend(problem.is_interactive().then(|| "interactive".into()));
    } else {
        parts.push("here already, and left as it is".into());
    }
    let folder = format!("{}/", text::path(&received.saved.folder));
    vec![format!("{}  {}", paint(BOLD, folder), parts.join(" · "))]
}

/// Says that a batch is complete, and what to do next.
fn conclusion(batch: &[Received]) -> String {
    let first = batch.iter().min_by_key(|it| &it.saved.folder);
    let next = first.map(|first| match &first.source {
        Some(source) => (false, text::path(source)),
        None => (true, text::path(&first.stem.with_added_extension("cpp"))),
    });
    let (is_missing, source) = next.unwrap_or_default();
    let verb = if is_missing {
        "write a solution such as"
    } else {
        "edit"
    };
    let (count, word) = (text::count(batch.len(), "problem"), os::quote(&source));
    labelled(
        GOOD,
        "received:",
        format!("{count}; {verb} {source}, and then: judge run {word}"),
    )
}
