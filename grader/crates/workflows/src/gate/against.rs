//! Pairs today's solutions with those of a git revision, and reports what has become worse.

use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_engine::build::Revision;
use judge_engine::{Engine, JudgeOptions};
use judge_model::problem::{Problem, REFERENCE};
use judge_model::program::Source;
use judge_model::report::Report;
use judge_model::verdict::Verdict;

use super::baseline::{self, Inventory};
use super::trial::{Outcome, Trial};
use crate::plan::Plan;
use crate::revision;
use crate::{NamedSolution, Session, solutions};

/// The git revision with which solutions are compared, and how strictly.
#[derive(Clone)]
pub struct AgainstOptions {
    /// Any name of a revision that git knows.
    pub revision: String,
    /// The share by which a solution may become slower or larger, such as 0.1.
    pub threshold: f64,
    /// How long each changed solution is timed. It always gets the few rounds that an interval
    /// needs.
    pub budget: Duration,
}

/// The files of a git revision, ready to be compared with today's.
pub(crate) struct OldRevision<'a> {
    options: &'a AgainstOptions,
    engine: &'a Engine,
    files: Arc<Revision>,
}

impl<'a> OldRevision<'a> {
    /// Copies the revision into the cache, from the repository of the plan's first problem.
    pub fn check_out(
        session: &Session,
        options: &'a AgainstOptions,
        plan: &Plan,
        engine: &'a Engine,
    ) -> Result<Self> {
        let folder = &plan.entries[0].prepared.problem.folder;
        Ok(Self {
            options,
            engine,
            files: revision::check_out(session, folder, &options.revision)?,
        })
    }

    /// Judges the old solutions on today's cases, and times those that have changed against
    /// today's. `report` has the results of `plan`, and gets the findings.
    pub fn compare(
        &self,
        session: &Session,
        plan: &Plan,
        judge_options: JudgeOptions,
        report: &mut Report,
    ) -> Result<()> {
        let engine = self.engine;
        let revision = &self.options.revision;
        let (old_plan, indices) = self.old_plan(session, plan, report)?;
        let old_results = old_plan.judge(engine, judge_options)?;
        let trial = Trial {
            threshold: self.options.threshold,
            budget: self.options.budget,
        };
        let mut unchanged_count = 0;
        let old = old_plan.entries.iter().zip(&old_results);
        for (index, (old_entry, old_result)) in indices.into_iter().zip(old) {
            let result = &report.results[index];
            if !report.regressions.iter().any(|known| known.is_of(result)) {
                let regression = baseline::regression(Some(old_result), result);
                report.regressions.extend(regression);
            }
            if result.verdict != Verdict::Ac {
                continue;
            }
            let outcome = if old_result.verdict == Verdict::Ac {
                let old_job = old_entry.job(engine)?;
                let new_job = plan.entries[index].job(engine)?;
                if engine.digest_of(&old_job)? == engine.digest_of(&new_job)? {
                    unchanged_count += 1;
                    continue;
                }
                trial.run(engine, &old_job, &new_job)?
            } else {
                Outcome::Untimed(old_result.failure_summary())
            };
            let title = result.title();
            match outcome {
                Outcome::Worse(regression) => report.regressions.push(regression),
                Outcome::NoWorse(figures) => report.notes.push(format!("{title} takes {figures}")),
                Outcome::Untimed(reason) => report.warnings.push(format!(
                    "{title} was not timed, since it does not pass at {revision}: {reason}"
                )),
                Outcome::Undecided(figures) => report.warnings.push(format!(
                    "{title} may or may not be worse: {figures}; a longer --for may tell"
                )),
            }
        }
        if unchanged_count > 0 {
            let solutions = text::count(unchanged_count, "accepted solution");
            report
                .notes
                .push(format!("{solutions} unchanged since {revision}"));
        }
        Ok(())
    }

    /// Returns a plan of the old solutions, and for each of them the index of today's in `plan`.
    /// It tells the report what has been added and removed since the revision.
    fn old_plan(
        &self,
        session: &Session,
        plan: &Plan,
        report: &mut Report,
    ) -> Result<(Plan, Vec<usize>)> {
        let revision = &self.options.revision;
        let mut old_inventory = Inventory::default();
        if plan.is_whole
            && let Some(workspace) = revision::old_workspace(session, &self.files)?
        {
            for name in workspace.problem_names()? {
                old_inventory.add(&name, [], []);
            }
        }
        let mut old_plan = Plan {
            skips_missing: true,
            ..Plan::default()
        };
        let mut indices = Vec::new();
        let numbered = Vec::from_iter(plan.entries.iter().enumerate());
        for entries in numbered.chunk_by(|(_, a), (_, b)| Arc::ptr_eq(&a.prepared, &b.prepared)) {
            let problem = &entries[0].1.prepared.problem;
            let old_problem = revision::old_problem(session, &self.files, problem)
                .map_err(|error| error.context(format!("at {revision}")))?;
            if let Some(old) = &old_problem {
                let solutions = old.shipped.iter().map(|shipped| shipped.name.as_str());
                old_inventory.add(&problem.name, old.case_names(), solutions);
            }
            for &(index, entry) in entries {
                if let Some(old) = &old_problem
                    && let Some(solution) = old_solution(&entry.solution, problem, old)
                {
                    old_plan.add(&entry.prepared, solution, entry.expected.clone());
                    indices.push(index);
                } else {
                    report.notes.push(format!(
                        "{}: {} is new since {revision}, so it is not timed",
                        problem.name, entry.solution.name
                    ));
                }
            }
        }
        let losses = plan
            .inventory()
            .losses(&old_inventory, revision, plan.is_whole);
        report.warnings.extend(losses);
        Ok((old_plan, indices))
    }
}

/// Returns the old solution of the same name. If there is none and the solution is today's
/// reference, it returns the old reference.
fn old_solution(
    solution: &NamedSolution,
    problem: &Problem,
    old: &Problem,
) -> Option<NamedSolution> {
    if let Some(shipped) = old.shipped.iter().find(|it| it.name == solution.name) {
        return Some(NamedSolution::shipped(shipped));
    }
    let reference_path = problem.reference.as_ref().and_then(Source::path);
    let is_reference = solution.name == REFERENCE
        || (reference_path.is_some() && solution.source.path() == reference_path);
    if is_reference {
        solutions::reference(old).ok()
    } else {
        None
    }
}
