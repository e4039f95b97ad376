//! Judges a solution, keeps it, and finds its rank.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_engine::JudgeOptions;
use judge_model::problem::REFERENCE;
use judge_model::program::Source;
use judge_model::report::Command;

use crate::plan::Plan;
use crate::ranking::Ranking;
use crate::store::{self, OnNameConflict};
use crate::{Judgement, LoadOptions, NamedSolution, Session, solutions};

/// What [`submit`] judges and keeps.
#[derive(Clone, Default)]
pub struct SubmitOptions {
    /// The name or path of the problem.
    pub problem: String,
    /// The path or name of the solution.
    pub solution: String,
    /// The name to keep it under. The default is its file's name, with a number if that is taken.
    pub name: Option<String>,
    /// Whether it replaces another source that is kept under the same name.
    pub replaces: bool,
    /// The settings to judge it with.
    pub load: LoadOptions,
}

/// What [`submit`] did.
pub struct Submitted {
    /// The result, which has the name and the rank that the submission got.
    pub judgement: Judgement,
    /// Whether the submission was kept. It is not kept if the judge could not decide.
    pub is_kept: bool,
}

/// Returns the rule that a submission's name breaks, as an error.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    if name.trim().is_empty()
        || name == REFERENCE
        || name.chars().count() > 100
        || name.contains(char::is_control)
    {
        return Err("a name is up to 100 printable characters, other than `reference`");
    }
    Ok(())
}

/// Judges a solution, and keeps its source and its result in the workspace.
pub fn submit(session: &Session, options: &SubmitOptions) -> Result<Submitted> {
    if let Some(name) = &options.name {
        check_name(name).map_err(Error::input)?;
    }
    let mut ranking = Ranking::open(session, &options.problem, &options.load)?;
    let solution = find_solution(session, &ranking, &options.solution)?;
    // This copy is judged and kept, even if the file changes meanwhile.
    let task = &ranking.prepared.problem.task;
    let source = task.in_named_language(&solution.source);
    let bundle = ranking.engine.snapshot(&solution.name, &source)?;

    let name = match &options.name {
        Some(name) => name.clone(),
        None => default_name(&solution),
    };
    let on_conflict = if options.replaces {
        OnNameConflict::Replace
    } else if options.name.is_some() {
        OnNameConflict::Refuse
    } else {
        OnNameConflict::Number
    };
    if on_conflict == OnNameConflict::Refuse
        && ranking.source(&name)?.is_some_and(|kept| kept != *bundle)
    {
        return Err(store::name_taken(&name));
    }

    let copy = NamedSolution {
        source: Source::Bundle(bundle.clone()),
        ..solution
    };
    let mut plan = Plan::default();
    plan.add(&ranking.prepared, copy, None);
    let mut result = plan
        .judge(&ranking.engine, JudgeOptions::default())?
        .remove(0);
    let is_kept = !result.has_judge_error();
    let note = if is_kept {
        result.solution = ranking.keep(&name, &bundle, &result, on_conflict)?;
        let standings = ranking.standings(session, false)?;
        let ranked = standings.iter().find(|it| it.solution == result.solution);
        result.standing = ranked.and_then(|ranked| ranked.standing.clone());
        result.relative_score = ranked.and_then(|ranked| ranked.relative_score);
        let mut note = format!("kept as {}", result.solution);
        if let Some(standing) = &result.standing {
            note += &format!(", rank {} of {}", standing.rank, standings.len());
        }
        note
    } else {
        "not kept, since the judge could not decide".into()
    };
    let mut report = session.report(Command::Run, &ranking.engine, vec![result])?;
    report.notes.push(note);
    Ok(Submitted {
        judgement: plan.into_judgement(report),
        is_kept,
    })
}

/// Finds the solution to submit. Submitting a Cargo target a second time means today's source, and
/// not the submission that was kept under the target's name.
fn find_solution(session: &Session, ranking: &Ranking, typed: &str) -> Result<NamedSolution> {
    let problem = &ranking.prepared.problem;
    if let Some(kept) = ranking.source(typed)?
        && kept.is_cargo_build()
        && let Some(target) = solutions::cargo_target(session, typed)?
    {
        solutions::warn_if_language_is_ignored(session, problem, &target);
        return Ok(target);
    }
    solutions::find_one(session, problem, typed)
}

fn default_name(solution: &NamedSolution) -> String {
    let name = match &solution.source {
        Source::Cargo(target) => target.name.clone(),
        _ => {
            // A name such as `reference@HEAD` would hide that revision from then on.
            let name = solutions::without_revision(&solution.name);
            let stem = Path::new(name).file_stem().unwrap_or_default();
            stem.to_string_lossy().into_owned()
        }
    };
    match check_name(&name) {
        Ok(()) => name,
        Err(_) => "submission".into(),
    }
}
