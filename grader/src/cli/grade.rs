//! `judge grade`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use judge_base::error::Result;
use judge_engine::build::Builder;
use judge_engine::{CachePolicy, Engine, JudgeOptions, PreparedProblem};
use judge_formats::class::{Class, Submission};
use judge_model::program::Source;
use judge_model::report::{Command, SolutionResult};
use judge_model::verdict::Verdict;

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::plan::Plan;
use super::session::Session;
use super::solutions::NamedSolution;
use super::worker::ClusterArgs;
use crate::render::html::Feedback;

/// Grade a class or a contest
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge grade class/ --csv marks.csv            every problem of the workspace
  judge grade class/ tests/sum --html all.html  class/ann/sum.c and the like, on a folder of tests
  judge grade class/ maze --feedback pages/     a page to give to each person

Finished work is kept: run it again to resume, or to judge only what has changed.")]
pub struct Grade {
    /// Holds PERSON/PROBLEM.EXT or PERSON/PROBLEM/PROBLEM.EXT
    #[arg(value_name = "DIR")]
    class: PathBuf,
    /// A problem of the workspace, or a path [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Write a page for each person here, with sample cases in full and nothing from secret ones
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Measure everything afresh
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Grade {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let mut session = Session::open(&self.execution)?;
        session.remote = self.cluster.join(&self.execution)?;
        session.require_isolation()?;
        let problems = session.load(&self.problems, &self.judging, &self.selection)?;
        let class = Class::discover(&self.class, &problems, &session.workspace.languages)?;
        let feedback = self
            .feedback
            .as_deref()
            .map(|folder| Feedback::prepare(folder, &self.class))
            .transpose()?;
        let mut builder = Builder {
            reuses_failures: !self.no_cache,
            ..session.builder(&problems)?
        };
        let hidden = Arc::make_mut(&mut builder.hidden);
        hidden.hide_folder(&self.class);
        class
            .people
            .iter()
            .for_each(|person| hidden.hide_folder(&person.folder));
        let engine = session.engine(builder)?;
        let prepared_problems: Vec<Arc<PreparedProblem>> =
            problems.into_iter().map(PreparedProblem::new).collect();
        let mut report = session.report(
            Command::Grade,
            &engine,
            self.judge(&engine, &class, &prepared_problems)?,
        )?;
        report.warnings.extend(class.warnings.iter().cloned());
        report.warnings.extend(
            feedback
                .as_ref()
                .and_then(|feedback| feedback.leftovers(&class.people)),
        );
        session.end_progress();
        let problems = Vec::from_iter(prepared_problems.iter().map(|prepared| &*prepared.problem));
        let pages = || {
            feedback.map_or(Ok(()), |feedback| {
                feedback.write(&report.results, &problems)
            })
        };
        self.outputs.deliver_with(&report, &|_, _| None, pages)
    }

    /// A result for each person and each problem, person by person.
    fn judge(
        &self,
        engine: &Engine,
        class: &Class,
        prepared_problems: &[Arc<PreparedProblem>],
    ) -> Result<Vec<SolutionResult>> {
        let everything = || {
            let people = class.people.iter();
            people.flat_map(|person| {
                person
                    .submissions
                    .iter()
                    .zip(prepared_problems)
                    .map(move |work| (person, work))
            })
        };
        let mut plan = Plan {
            outlasts_bad_sources: true,
            ..Plan::default()
        };
        for (_, (submission, prepared)) in everything() {
            if let Submission::Source(name, location) = submission {
                plan.add(
                    prepared,
                    NamedSolution {
                        name: name.clone(),
                        source: Source::Path(location.clone()),
                    },
                    None,
                );
            }
        }
        let cache_policy = if self.no_cache {
            CachePolicy::WriteOnly
        } else {
            CachePolicy::ReadWrite
        };
        let options = JudgeOptions {
            fail_fast: self.selection.fail_fast,
            cache_policy,
            ..JudgeOptions::default()
        };
        let mut judged = plan
            .judge_until_cancelled(engine, options, None)?
            .into_iter();
        let results = everything().filter_map(|(person, (submission, prepared))| {
            let unjudged = |verdict, submission, message: &String| SolutionResult {
                solution: format!("{}/{}", person.name, prepared.problem.name),
                verdict,
                submission,
                message: message.clone(),
                ..SolutionResult::unjudged(&prepared.problem)
            };
            let result = match submission {
                Submission::Source(..) => judged.next()?,
                Submission::Unusable(issue, message) => {
                    unjudged(Verdict::Skip, Some(*issue), message)
                }
                Submission::Unreadable(message) => unjudged(Verdict::Je, None, message),
            };
            Some(SolutionResult {
                person: Some(person.name.clone()),
                ..result
            })
        });
        Ok(results.collect())
    }
}
