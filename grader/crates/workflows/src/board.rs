//! Ranks the reference and the kept submissions of a problem.

use judge_base::error::{Error, Result};
use judge_model::program::Bundle;
use judge_model::report::{Command, Report};

use crate::ranking::Ranking;
use crate::{LoadOptions, Session};

/// Which board [`board`] shows, and what it changes first.
#[derive(Clone, Default)]
pub struct BoardOptions {
    /// The name or path of the problem.
    pub problem: String,
    /// The name of a submission to remove.
    pub remove: Option<String>,
    /// Whether every entry is judged again, on today's tests and limits.
    pub rejudges: bool,
    /// The settings that count as today's.
    pub load: LoadOptions,
}

/// The ranking of a problem.
pub struct Board {
    /// The results, best first.
    pub report: Report,
    /// Whether a submission could not be judged again, and so keeps its old result.
    pub has_undecided: bool,
}

/// Returns the ranking of a problem, after the changes that the options ask for.
pub fn board(session: &Session, options: &BoardOptions) -> Result<Board> {
    let mut ranking = Ranking::open(session, &options.problem, &options.load)?;
    if let Some(name) = &options.remove {
        ranking.ensure_kept(name)?;
        ranking.remove(name)?;
    }
    let undecided = if options.rejudges {
        ranking.rejudge()?
    } else {
        Vec::new()
    };
    let results = ranking.standings(session, options.rejudges)?;
    let mut standings = results.iter().flat_map(|result| &result.standing);
    let has_stale = standings.any(|standing| standing.stale);
    let mut report = session.report(Command::Board, &ranking.engine, results)?;
    if has_stale {
        let note = "a stale entry was judged on older tests or limits; --rejudge refreshes it";
        report.notes.push(note.into());
    }
    for result in &undecided {
        report.warnings.push(format!(
            "{} keeps its old result: {}",
            result.solution,
            result.failure_summary()
        ));
    }
    Ok(Board {
        report,
        has_undecided: !undecided.is_empty(),
    })
}

/// Returns the files of the submission to a problem that is kept under `name`.
pub fn source(session: &Session, problem: &str, name: &str, load: &LoadOptions) -> Result<Bundle> {
    let ranking = Ranking::open(session, problem, load)?;
    ranking.ensure_kept(name)?;
    ranking
        .source(name)?
        .ok_or_else(|| Error::input(format!("`{name}` was kept with no files")))
}
