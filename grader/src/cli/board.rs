//! `judge board`, and the ranking that `judge submit` shows too.

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use clap::Args;

use super::Status;
use super::flags::{Machine, Outputs, Rules, Selection};
use super::plan::Plan;
use super::session::Session;
use super::solutions::{self, Named};
use crate::cache::Digest;
use crate::engine::{Engine, Manner, Task};
use crate::error::{Error, Fault, Result};
use crate::output;
use crate::problem::REFERENCE;
use crate::program::{Bundle, Source};
use crate::render::terminal;
use crate::report::{Command, SolutionResult, Standing};
use crate::store::{Clash, Entry, Store};
use crate::text;
use crate::verdict::Verdict;

/// Rank the reference and all kept submissions
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge board maze
  judge board maze --rejudge
  judge board maze --show two-queues > fast.cpp")]
pub struct Board {
    /// A problem of the workspace, or a path
    problem: String,
    /// Judge every entry again, on today's tests and limits
    #[arg(long)]
    rejudge: bool,
    /// Print a submission's source
    #[arg(long, value_name = "NAME", conflicts_with_all = ["rejudge", "remove", "json", "junit", "html"])]
    show: Option<String>,
    /// Remove a submission
    #[arg(long, value_name = "NAME")]
    remove: Option<String>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    outputs: Outputs,
}

impl Board {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let session = Session::open(&self.machine)?;
        let mut ranking = Ranking::open(&session, &self.problem, &self.rules)?;
        if let Some(name) = &self.show {
            return print_source(&ranking.source(name)?).map(|()| Status::Passed);
        }
        if let Some(name) = &self.remove {
            ranking.source(name)?;
            ranking.store.remove(&ranking.key, name)?;
        }
        let undecided = if self.rejudge { ranking.rejudge()? } else { Vec::new() };
        let standings = ranking.standings(self.rejudge)?;
        let mut report = session.report(Command::Board, &ranking.engine, standings)?;
        if report.results.iter().flat_map(|result| &result.standing).any(|standing| standing.stale) {
            report.notes.push("a stale entry was judged on older tests or limits; --rejudge refreshes it".into());
        }
        report.warnings.extend(
            undecided.iter().map(|result| format!("{} keeps its old result: {}", result.solution, result.complaint())),
        );
        let status = session.deliver(&self.outputs, &report, terminal::draw(&report, false, &|_, _| None))?;
        Ok(if undecided.is_empty() { status } else { Status::Undecided })
    }
}

/// Byte for byte, except on a terminal. Several files get a heading each.
fn print_source(bundle: &Bundle) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let is_terminal = out.is_terminal();
    let written = bundle.files.iter().try_for_each(|(name, bytes)| {
        if bundle.files.len() > 1 {
            writeln!(out, "==> {} <==", terminal::plain(name.display()))?;
        }
        if !is_terminal {
            return out.write_all(bytes);
        }
        let show = |line: &[u8]| line.split(|&byte| byte == b'\t').map(text::visible).collect::<Vec<_>>().join("\t");
        bytes.trim_ascii_end().split(|&byte| byte == b'\n').try_for_each(|line| writeln!(out, "{}", show(line)))
    });
    Ok(output::ignore_closed_pipe(written)?)
}

/// One problem's kept submissions.
pub struct Ranking {
    pub store: Store,
    pub engine: Engine,
    pub task: Arc<Task>,
    /// The problem's name in the store.
    pub key: String,
    tests_digest: Digest,
}

impl Ranking {
    pub fn open(session: &Session, problem: &str, rules: &Rules) -> Result<Self> {
        let rootless =
            |error: Error| error.remedy("submissions are kept beside it; an empty file will do: touch judge.toml");
        let root = session.workspace.require_root().map_err(rootless)?;
        let problem = session.load_one(problem, rules, &Selection::default())?;
        let engine = session.engine(session.builder(std::slice::from_ref(&problem))?)?;
        let (key, task) = (session.workspace.key_of(&problem), Task::new(problem));
        Ok(Self { store: Store::open(root)?, tests_digest: task.digest(&engine.builder)?, engine, task, key })
    }

    fn source(&self, name: &str) -> Result<Bundle> {
        let kept: Vec<String> =
            self.store.list(&self.key)?.into_iter().map(|kept| kept.name).filter(|name| name != REFERENCE).collect();
        let unknown = || {
            Error::input(format!("no submission to {} is kept as `{name}`", self.task.problem.name))
                .suggest(name, &kept)
        };
        self.store.source(&self.key, name)?.ok_or_else(unknown)
    }

    pub fn keep(&mut self, name: &str, bundle: &Bundle, result: &SolutionResult, clash: Clash) -> Result<String> {
        let (source_digest, tests_digest) = (&bundle.digest()?, &self.tests_digest);
        self.store
            .keep(&Entry { problem: &self.key, name, bundle: Some(bundle), source_digest, tests_digest, result }, clash)
    }

    /// Returns the results that could not be decided, and so were not kept.
    fn rejudge(&mut self) -> Result<Vec<SolutionResult>> {
        let (mut plan, mut digests) = (Plan { skips_missing: true, ..Plan::default() }, Vec::new());
        for kept in self.store.list(&self.key)? {
            if let Some(bundle) = self.store.source(&self.key, &kept.name)? {
                digests.push(bundle.digest()?);
                plan.add(&self.task, Named { name: kept.name, source: Source::Bundle(Arc::new(bundle)) }, None);
            }
        }
        let mut undecided = Vec::new();
        for (result, source_digest) in plan.judge(&self.engine, Manner::default(), None)?.into_iter().zip(&digests) {
            if result.has_judge_error() || result.verdict == Verdict::Skip {
                undecided.push(result);
            } else {
                let tests_digest = &self.tests_digest;
                self.store.renew(&Entry {
                    problem: &self.key,
                    name: &result.solution,
                    bundle: None,
                    source_digest,
                    tests_digest,
                    result: &result,
                })?;
            }
        }
        Ok(undecided)
    }

    /// The reference is always ranked as it is today, so it is judged again whenever it or the tests have changed.
    fn refresh_reference(&mut self, is_forced: bool) -> Result<()> {
        let Ok(reference) = solutions::reference(&self.task.problem) else {
            return self.store.remove(&self.key, REFERENCE);
        };
        let mut plan = Plan::default();
        plan.add(&self.task, reference, None);
        let source_digest = &self.engine.digest_of(&plan.entries[0].job(&self.engine)?)?;
        let current = (REFERENCE.to_owned(), source_digest.to_string(), self.tests_digest.to_string());
        if is_forced
            || !self
                .store
                .list(&self.key)?
                .into_iter()
                .any(|kept| (kept.name, kept.source_digest, kept.tests_digest) == current)
        {
            let result = &plan.judge(&self.engine, Manner::default(), None)?[0];
            if result.has_judge_error() {
                return Err(Error::judge(result.complaint()));
            }
            let tests_digest = &self.tests_digest;
            self.store.keep(
                &Entry { problem: &self.key, name: REFERENCE, bundle: None, source_digest, tests_digest, result },
                Clash::Replace,
            )?;
        }
        Ok(())
    }

    /// Best first: by score, then accepted before not, then by CPU time, then by age.
    pub fn standings(&mut self, rejudges_reference: bool) -> Result<Vec<SolutionResult>> {
        match self.refresh_reference(rejudges_reference) {
            Err(error) if matches!(error.fault, Fault::MissingToolchain | Fault::Judge) => {
                terminal::warn(format!("the reference could not be judged, so it is not ranked: {error}"));
                self.store.remove(&self.key, REFERENCE)?;
            }
            other => other?,
        }
        let mut kept = self.store.list(&self.key)?;
        let order = |result: &SolutionResult| {
            (-result.score, result.verdict != Verdict::Ac, result.cases.is_empty(), result.total_cpu_ms())
        };
        kept.sort_by(|a, b| order(&a.result).partial_cmp(&order(&b.result)).unwrap_or(std::cmp::Ordering::Equal));
        let place = |(index, kept): (usize, crate::store::Kept)| {
            let submitted = (kept.name != REFERENCE).then_some(kept.submitted);
            let standing =
                Standing { rank: index + 1, submitted, stale: kept.tests_digest != self.tests_digest.to_string() };
            SolutionResult { solution: kept.name, standing: Some(standing), file: None, ..kept.result }
        };
        Ok(kept.into_iter().enumerate().map(place).collect())
    }
}
