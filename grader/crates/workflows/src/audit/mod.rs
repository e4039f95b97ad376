//! Says how good a problem's tests and limits are.
//!
//! `shipped` times the problem's solutions, and counts the cases that catch the wrong ones. `mutation`
//! makes small changes to a right solution, and `survivors` hunts those that no test notices. `probes`
//! gives damaged files to the checker and the validator. All of them judge through `trial`.

mod mutation;
mod probes;
mod shipped;
mod survivors;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::text;
use judge_engine::{Engine, Event, PreparedProblem};
use judge_model::problem::{Case, Problem, Scoring, Settings};
use judge_model::report::{Audit, Command, Report};

use self::shipped::Lesson;
use crate::stress::{StressOptions, setup};
use crate::{LoadOptions, Session};

/// The most cases that one finding names.
const MAX_NAMED: usize = 6;
/// The shares of the remaining time that timing and counting may take before the mutants.
const TIMING_SHARE: f64 = 0.5;
const COUNTING_SHARE: f64 = 0.25;

/// What [`audit`] examines. A program that is `None` is taken from the problem.
#[derive(Clone, Default)]
pub struct AuditOptions {
    /// The name or path of the problem.
    pub problem: String,
    /// The path or name of the right solution to change.
    pub reference: Option<String>,
    /// The program that prints an input.
    pub generator: Option<PathBuf>,
    /// The generator's arguments as a shell would read them, with `{seed}` and `{size}` to fill in.
    pub generator_arguments: Option<String>,
    /// The program that accepts valid inputs.
    pub validator: Option<PathBuf>,
    /// How long the audit may take, once the problem is loaded.
    pub budget: Duration,
    /// The generator's first seed.
    pub seed: u64,
    /// Whether the inputs that are found become cases of the problem.
    pub adds_cases: bool,
    /// Settings that take priority over those of problem.toml and judge.toml.
    pub settings: Settings,
}

/// What the parts of an audit share.
struct Auditor<'a> {
    session: &'a Session,
    options: &'a AuditOptions,
    engine: Engine,
    /// The problem with each of its tests once, from the smallest input up, and with no groups. So a
    /// failure skips nothing, and most wrong programs fail early.
    prepared: Arc<PreparedProblem>,
    deadline: Instant,
    findings: Vec<String>,
    notes: Vec<String>,
}

/// Examines one problem within the time that the options allow.
pub fn audit(session: &Session, options: &AuditOptions) -> Result<Report> {
    let load = LoadOptions {
        settings: options.settings.clone(),
        ..LoadOptions::default()
    };
    let mut problem = session.load_one(&options.problem, &load)?;
    let search = StressOptions {
        generator: options.generator.clone(),
        generator_arguments: options.generator_arguments.clone(),
        validator: options.validator.clone(),
        ..StressOptions::default()
    };
    setup::apply_options(&mut problem.generator_settings, &search)?;
    let engine = session.quiet_engine(session.builder([&problem])?)?;
    // Most jobs are cut short, so the progress line names the step and counts no cases.
    session.tell(Event::Planned(0));
    let mut auditor = Auditor {
        session,
        options,
        engine,
        prepared: PreparedProblem::new(ungrouped(problem)),
        deadline: Instant::now() + options.budget,
        findings: Vec::new(),
        notes: Vec::new(),
    };
    auditor.show("probing the checker and the validator");
    auditor
        .engine
        .on_one_worker(|worker| auditor.prepared.build_jury(worker))?;
    auditor.find_duplicates()?;
    auditor.probe_checker()?;
    let validator = auditor.probe_validator()?;
    let mut timing = auditor.time_range(auditor.after_share(TIMING_SHARE))?;
    let mut catches = auditor.count_catches(auditor.after_share(COUNTING_SHARE))?;
    let (mutants, survivors) = auditor.hunt_survivors(validator)?;
    auditor.finish(&mut timing, Auditor::time_range)?;
    auditor.finish(&mut catches, Auditor::count_catches)?;

    let mut report = session.report(Command::Audit, &auditor.engine, Vec::new())?;
    report.audit = Some(Audit {
        problem: auditor.problem().name.clone(),
        time_limit: timing.time_limit,
        mutants,
        survivors,
        findings: auditor.findings,
    });
    report.notes.append(&mut auditor.notes);
    Ok(report)
}

/// Returns a problem with each test once, from the smallest input up, and with no groups.
fn ungrouped(mut problem: Problem) -> Problem {
    let mut seen = BTreeSet::new();
    problem.cases.retain(|case| seen.insert(case.input.clone()));
    problem
        .cases
        .sort_by_cached_key(|case| case.input.metadata().map_or(0, |it| it.len()));
    problem
        .cases
        .iter_mut()
        .for_each(|case| case.group = Scoring::ROOT);
    problem.scoring = Scoring::default();
    problem.preparation.measured.clear();
    problem
}

impl Auditor<'_> {
    fn problem(&self) -> &Problem {
        &self.prepared.problem
    }

    /// Names the present step on the progress line.
    fn show(&self, step: &str) {
        self.session.tell(Event::Doing(step));
    }

    /// Returns the time at which this share of the time that is left will be over.
    fn after_share(&self, share: f64) -> Instant {
        let now = Instant::now();
        now + self.deadline.saturating_duration_since(now).mul_f64(share)
    }

    /// Gives an unfinished step the time that the mutants have left, and then keeps what it has found.
    fn finish(
        &mut self,
        lesson: &mut Lesson,
        step: fn(&Self, Instant) -> Result<Lesson>,
    ) -> Result<()> {
        if lesson.is_unfinished {
            let again = step(self, self.deadline)?;
            if !again.is_unfinished {
                *lesson = again;
            }
        }
        self.findings.append(&mut lesson.findings);
        self.notes.append(&mut lesson.notes);
        Ok(())
    }

    /// Finds the cases that have the same input.
    fn find_duplicates(&mut self) -> Result<()> {
        let mut by_input: BTreeMap<Digest, Vec<&Case>> = BTreeMap::new();
        for case in &self.prepared.problem.cases {
            let digest = Digest::of_reader(text::cleaned(fs_err::File::open(&case.input)?))?;
            by_input.entry(digest).or_default().push(case);
        }
        let twins = by_input.values().filter(|cases| cases.len() > 1);
        let mut names: Vec<Vec<&str>> = twins
            .map(|cases| cases.iter().map(|it| &*it.name).collect())
            .collect();
        names.sort();
        let finding = |names: &Vec<&str>| {
            format!(
                "the cases {} are duplicates: they have the same input",
                text::list(names, MAX_NAMED)
            )
        };
        self.findings.extend(names.iter().map(finding));
        Ok(())
    }
}
