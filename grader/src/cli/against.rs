//! `--against`: pairs today's solutions with those of a git revision, and reports what has become worse.

use std::sync::Arc;

use clap::Args;
use judge_base::cache::Cache;
use judge_base::error::Result;
use judge_base::text;
use judge_base::units::Time;
use judge_engine::{Engine, JudgeOptions};
use judge_formats::{LoadMode, Loader, Workspace};
use judge_model::problem::{Problem, REFERENCE, Settings};
use judge_model::program::Source;
use judge_model::report::Report;
use judge_model::verdict::Verdict;
use judge_workflows::gate::baseline::{self, Inventory};
use judge_workflows::gate::revision::Snapshot;
use judge_workflows::gate::trial::{Outcome, Trial};

use super::plan::{Entry, Plan};
use super::session::Session;
use super::solutions::{self, NamedSolution};

#[derive(Args)]
#[group(skip)]
#[command(next_help_heading = "Gating")]
pub struct Against {
    /// Also fail if a solution is worse, surely slower or surely larger than at this git revision
    #[arg(long, value_name = "GIT_REF", conflicts_with_all = ["shard", "nats"])]
    against: Option<String>,
    /// How much slower or larger it may be
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = percent, requires = "against")]
    threshold: f64,
    /// How long to time each changed solution, once it has had the few rounds that an interval needs
    #[arg(
        long = "for",
        value_name = "TIME",
        default_value = "5s",
        requires = "against"
    )]
    budget: Time,
}

fn percent(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err(format!("write {number}% or {}%", number * 100.0))
        }
        Ok(number) if (0.0..=1e6).contains(&number) => Ok(number / 100.0),
        _ => Err("write a percentage such as 10%".into()),
    }
}

impl Against {
    /// Taken before anything is judged, so that a mistyped revision costs no time.
    pub fn snapshot(&self, problem: &Problem, cache: &Cache) -> Result<Option<Snapshot>> {
        self.against
            .as_deref()
            .map(|revision| Snapshot::take(&problem.folder, revision, cache))
            .transpose()
    }

    /// Judges the solutions as they were on today's cases, and times those that have changed against today's.
    pub fn hold(
        &self,
        snapshot: &Snapshot,
        session: &Session,
        engine: &Engine,
        plan: &Plan,
        options: JudgeOptions,
        report: &mut Report,
    ) -> Result<()> {
        let revision = self.against.as_deref().unwrap_or_default();
        let (mut old_plan, mut indices) = (
            Plan {
                skips_missing: true,
                ..Plan::default()
            },
            Vec::new(),
        );
        let (mut position, mut then) = (0, Inventory::default());
        let old_root = session
            .workspace
            .root
            .as_ref()
            .and_then(|root| snapshot.locate(root))
            .filter(|root| plan.is_whole && root.join(Workspace::FILE).is_file());
        for name in old_root
            .map(|root| Workspace::around(&root)?.problem_names())
            .transpose()?
            .unwrap_or_default()
        {
            then.add(&name, [], []);
        }
        for entries in plan
            .entries
            .chunk_by(|a, b| Arc::ptr_eq(&a.prepared, &b.prepared))
        {
            let problem = &entries[0].prepared.problem;
            let old = old_problem(snapshot, problem, engine)
                .map_err(|error| error.context(format!("at {revision}")))?;
            if let Some(old) = &old {
                then.add(
                    &problem.name,
                    old.case_names(),
                    old.shipped.iter().map(|shipped| shipped.name.as_str()),
                );
            }
            for Entry {
                prepared,
                solution,
                expected,
            } in entries
            {
                match old
                    .as_ref()
                    .and_then(|old| forerunner(solution, problem, old))
                {
                    Some(old) => {
                        old_plan.add(prepared, old, expected.clone());
                        indices.push(position);
                    }
                    None => report.notes.push(format!(
                        "{}: {} is new since {revision}",
                        problem.name, solution.name
                    )),
                }
                position += 1;
            }
        }
        report
            .warnings
            .extend(plan.inventory().losses(&then, revision, plan.is_whole));
        let old_results = old_plan.judge(engine, options, None)?;
        let (trial, mut unchanged) = (
            Trial {
                threshold: self.threshold,
                budget: self.budget.0,
            },
            0,
        );
        for ((index, old_entry), old_result) in
            indices.into_iter().zip(&old_plan.entries).zip(&old_results)
        {
            let result = &report.results[index];
            if !report
                .regressions
                .iter()
                .any(|regression| regression.is_of(result))
            {
                report
                    .regressions
                    .extend(baseline::worse(Some(old_result), result));
            }
            let untimed = |why| {
                format!(
                    "{} was not timed, since it does not pass at {revision}: {why}",
                    result.title()
                )
            };
            if result.verdict != Verdict::Ac {
                continue;
            } else if old_result.verdict != Verdict::Ac {
                report.warnings.push(untimed(old_result.failure_summary()));
                continue;
            }
            let (old, new) = (old_entry.job(engine)?, plan.entries[index].job(engine)?);
            if engine.digest_of(&old)? == engine.digest_of(&new)? {
                unchanged += 1;
                continue;
            }
            match trial.run(engine, &old, &new)? {
                Outcome::Worse(regression) => report.regressions.push(regression),
                Outcome::NoWorse(figures) => report
                    .notes
                    .push(format!("{} takes {figures}", result.title())),
                Outcome::Untimed(why) => report.warnings.push(untimed(why)),
                Outcome::Undecided(figures) => report.warnings.push(format!(
                    "{} may or may not be worse: {figures}; a longer --for may tell",
                    result.title()
                )),
            }
        }
        report.notes.extend((unchanged > 0).then(|| {
            format!(
                "{} unchanged since {revision}",
                text::count(unchanged, "accepted solution")
            )
        }));
        Ok(())
    }
}

fn old_problem(snapshot: &Snapshot, problem: &Problem, engine: &Engine) -> Result<Option<Problem>> {
    let Some(folder) = snapshot.locate(&problem.folder) else {
        return Ok(None);
    };
    let (workspace, flags) = (&Workspace::around(&folder)?, &Settings::default());
    let loader = Loader {
        workspace,
        cache: &engine.builder().cache,
        cancel: engine.cancel_token(),
        flags,
        load_mode: LoadMode::Programs,
    };
    let old = loader.load(
        &if loader.workspace.problem_names()?.contains(&problem.name) {
            problem.name.clone()
        } else {
            folder.display().to_string()
        },
    )?;
    Session::only(&problem.name, old).map(Some)
}

/// What a solution was: the one of its name, or for the reference under any name the old reference.
fn forerunner(solution: &NamedSolution, problem: &Problem, old: &Problem) -> Option<NamedSolution> {
    let reference = problem.reference.as_ref().and_then(Source::path);
    let is_reference = solution.name == REFERENCE
        || reference.is_some_and(|path| solution.source.path() == Some(path));
    let namesake = old
        .shipped
        .iter()
        .find(|shipped| shipped.name == solution.name)
        .map(NamedSolution::of);
    namesake.or_else(|| solutions::reference(old).ok().filter(|_| is_reference))
}
