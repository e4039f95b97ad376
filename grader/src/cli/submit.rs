//! `judge submit`.

use std::path::Path;

use clap::Args;
use judge_base::error::Result;
use judge_engine::JudgeOptions;
use judge_model::problem::REFERENCE;
use judge_model::program::Source;
use judge_model::report::Command;
use judge_workflows::store::{self, OnNameConflict};

use super::Status;
use super::flags::{ExecutionArgs, JudgingArgs};
use super::outputs::Outputs;
use super::plan::Plan;
use super::ranking::Ranking;
use super::session::Session;
use super::solutions::{self, NamedSolution};

/// Judge a solution, keep it, and show its rank
#[derive(Args)]
#[command(after_help = "\
Example:
  judge submit maze fast.cpp --name two-queues")]
pub struct Submit {
    /// A problem of the workspace, or a path
    problem: String,
    /// A source file, a folder of sources, an executable, or a solution's name
    solution: String,
    /// The name to keep it under [default: the file's, with a number if that is taken]
    #[arg(long, value_parser = name)]
    name: Option<String>,
    /// Replace what is kept under that name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    outputs: Outputs,
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_valid = !text.trim().is_empty()
        && text != REFERENCE
        && text.chars().count() <= 100
        && !text.contains(char::is_control);
    is_valid
        .then(|| text.to_owned())
        .ok_or("a name is up to 100 printable characters, other than `reference`")
}

impl Submit {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let session = Session::open(&self.execution)?;
        let mut ranking = Ranking::open(&session, &self.problem, &self.judging)?;
        let (workspace, problem) = (&session.workspace, &ranking.prepared.problem);
        // A second `judge submit maze alt` means today's source, and not what the first one kept under that name.
        let is_kept = ranking
            .store
            .source(&ranking.key, &self.solution)?
            .is_some_and(|kept| kept.is_cargo_build());
        let target = if is_kept {
            solutions::cargo_target(workspace, &self.solution)?
        } else {
            None
        };
        let solution = match target {
            Some(source) => NamedSolution {
                name: self.solution.clone(),
                source,
            },
            None => solutions::find_one(workspace, problem, &self.solution)?,
        };
        // What is judged is this copy, even if the file changes meanwhile.
        let bundle = ranking.engine.snapshot(
            &solution.name,
            &problem.task.in_named_language(&solution.source),
        )?;

        let stem = match &solution.source {
            Source::Cargo(target) => target.name.clone(),
            _ => Path::new(&solution.name)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        };

        let wanted = self
            .name
            .clone()
            .or_else(|| name(&stem).ok())
            .unwrap_or_else(|| "submission".into());
        let on_conflict = match (self.replace, &self.name) {
            (true, _) => OnNameConflict::Replace,
            (false, Some(_)) => OnNameConflict::Refuse,
            (false, None) => OnNameConflict::Number,
        };
        if on_conflict == OnNameConflict::Refuse
            && ranking
                .store
                .source(&ranking.key, &wanted)?
                .is_some_and(|kept| kept != *bundle)
        {
            return Err(store::name_taken(&wanted));
        }

        let mut plan = Plan::default();
        plan.add(
            &ranking.prepared,
            NamedSolution {
                source: Source::Bundle(bundle.clone()),
                ..solution
            },
            None,
        );
        let mut result = plan
            .judge(&ranking.engine, JudgeOptions::default(), None)?
            .remove(0);
        let mut notes = Vec::new();
        if result.has_judge_error() {
            notes.push("not kept, since the judge could not decide".into());
        } else {
            result.solution = ranking.keep(&wanted, &bundle, &result, on_conflict)?;
            let standings = ranking.standings(false)?;
            result.standing = standings
                .iter()
                .find(|kept| kept.solution == result.solution)
                .and_then(|kept| kept.standing.clone());
            let rank = result
                .standing
                .iter()
                .map(|standing| format!(", rank {} of {}", standing.rank, standings.len()));
            notes.push(format!(
                "kept as {}{}",
                result.solution,
                rank.collect::<String>()
            ));
            notes.extend(self.judging.caveat());
        }
        let mut report = session.report(Command::Run, &ranking.engine, vec![result])?;
        report.notes.extend(notes);
        session.deliver(&self.outputs, &report, &|index, case| {
            plan.repeat_command(index, case)
        })
    }
}
