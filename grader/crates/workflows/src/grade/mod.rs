//! Judges the submissions of a class or a contest.

pub(crate) mod changes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_engine::{Engine, JudgeOptions, PreparedProblem};
use judge_formats::class::gradebook::Gradebook;
use judge_formats::class::{Assignment, Class, Person, Submission, System};
use judge_model::problem::Problem;
use judge_model::program::Source;
use judge_model::report::{Command, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::plan::{self, Plan};
use crate::{LoadOptions, NamedSolution, Session};

/// How much of each source a report keeps.
pub const MAX_SOURCE_BYTES: u64 = 64 << 10;

/// What a [`Grading`] judges.
#[derive(Clone, Default)]
pub struct GradeOptions {
    /// The download of a course system, or the folder that has a folder for each person.
    pub class: PathBuf,
    /// The names or paths of the problems. If there are none, every problem is graded.
    pub problems: Vec<String>,
    /// Whether submissions are built and judged again, although the cache has their results.
    pub measures_afresh: bool,
    /// Whether a submission's remaining cases are skipped after its first failure.
    pub fail_fast: bool,
    /// The settings and the choice of cases.
    pub load: LoadOptions,
}

impl GradeOptions {
    /// Returns whether cases may be left out, so that the scores are not the marks.
    pub fn is_partial(&self) -> bool {
        self.fail_fast || !self.load.cases.is_empty()
    }
}

/// A class whose submissions have been found. Finding and judging are two steps, so that a caller
/// can check its own arguments before the long one.
pub struct Grading<'a> {
    options: &'a GradeOptions,
    class: Class,
    problems: Vec<Arc<PreparedProblem>>,
    /// How the problems were chosen, if they are not the ones that were named.
    note: Option<String>,
}

impl<'a> Grading<'a> {
    /// Loads the problems and finds each person's submissions. It fails if there is no sandbox.
    pub fn load(session: &mut Session, options: &'a GradeOptions) -> Result<Self> {
        session.require_isolation()?;
        let mut problems = session.load(&options.problems, &options.load)?;
        let mut class = find_class(session, &options.class, &problems)?;
        let mut note = None;
        if let [whole] = &problems[..]
            && let parts = parts_of(whole)
            && class.has_worked_on_parts(&whole.name, &parts)
        {
            note = Some(format!(
                "the problems are {}, because the sources are named like these folders of {}",
                text::list(&parts, usize::MAX),
                whole.address
            ));
            let path = |part| text::slashed(Path::new(&whole.address).join(part));
            let paths = Vec::from_iter(parts.into_iter().map(path));
            problems = session.load(&paths, &options.load)?;
            class = find_class(session, &options.class, &problems)?;
        }
        Ok(Self {
            options,
            class,
            note,
            problems: problems.into_iter().map(PreparedProblem::new).collect(),
        })
    }

    /// Returns the people, in the order of the report.
    pub fn people(&self) -> &[Person] {
        &self.class.people
    }

    /// Returns the course system from which the class was downloaded.
    pub fn system(&self) -> Option<System> {
        self.class.system
    }

    /// Reads the course system's gradebook, and matches the people to its rows. `column` is the title
    /// of the column to fill in, if that is not to be worked out. It fails if marks would be lost
    /// when the gradebook is saved to `destination`.
    pub fn read_gradebook(
        &mut self,
        session: &Session,
        path: &Path,
        column: Option<&str>,
        destination: Option<&Path>,
    ) -> Result<Gradebook> {
        let problems: Vec<&str> = self.problems.iter().map(|it| &*it.problem.name).collect();
        let mut gradebook = Gradebook::read(path, column, &problems, &mut self.class)?;
        gradebook.recall(session.cache(), destination)?;
        Ok(gradebook)
    }

    /// Returns the problems, in the order of each person's results.
    pub fn problems(&self) -> Vec<&Problem> {
        self.problems.iter().map(|it| &*it.problem).collect()
    }

    /// Judges the submissions. The report has a result for each person and each problem.
    pub fn grade(&self, session: &Session) -> Result<Report> {
        let mut builder = session.builder(self.problems())?;
        builder.reuses_failures = !self.options.measures_afresh;
        let hidden = Arc::make_mut(&mut builder.hidden);
        hidden.hide(&self.options.class);
        for person in self.people() {
            hidden.hide_folder(&person.folder);
        }
        let engine = session.engine(builder)?;
        let mut report = session.report(Command::Grade, &engine, self.results(&engine)?)?;
        report.rate_scores();
        report.warnings.extend_from_slice(&self.class.warnings);
        report.warnings.extend(self.class.passed_over(|_, _| false));
        report.notes.extend(self.note.clone());
        if let Some(system) = self.class.system {
            report.notes.insert(
                0,
                format!(
                    "{} is a download from {system}",
                    text::path(&self.options.class)
                ),
            );
        }
        // A copy in the cache is gone when the command ends.
        for result in &mut report.results {
            result
                .file
                .take_if(|file| session.cache().holds(&session.folder().join(file)));
        }
        if self.options.is_partial() {
            return Ok(report);
        }
        match changes::record(session.cache(), &self.identity()?, &report.results) {
            Ok(changes) => report.changes = changes,
            Err(error) => report.warnings.push(format!(
                "the marks were not compared with the last run's: {error}"
            )),
        }
        Ok(report)
    }

    /// Returns what tells this class from others. Each download of one course has another name, but
    /// its people keep their ids, so it is known by where its problems are.
    fn identity(&self) -> Result<Digest> {
        let place = match (self.class.system, self.problems.first()) {
            (Some(_), Some(first)) => first
                .problem
                .folder
                .parent()
                .unwrap_or(&first.problem.folder)
                .to_owned(),
            _ => self.options.class.canonical()?,
        };
        let system = self.class.system.map(|system| system.to_string());
        Digest::of(&("marks", system, place.to_string_lossy()))
    }

    fn plan(&self) -> Plan {
        let mut plan = Plan {
            tolerates_bad_sources: true,
            hides_folders: true,
            ..Plan::default()
        };
        for person in self.people() {
            for (submission, prepared) in person.submissions.iter().zip(&self.problems) {
                if let Submission::Source(name, location) = submission {
                    let solution = NamedSolution {
                        name: name.clone(),
                        source: Source::Path(person.program(location)),
                    };
                    plan.add(prepared, solution, None);
                }
            }
        }
        plan
    }

    fn results(&self, engine: &Engine) -> Result<Vec<SolutionResult>> {
        let options = JudgeOptions {
            fail_fast: self.options.fail_fast,
            cache_policy: plan::cache_policy(self.options.measures_afresh),
            ..JudgeOptions::default()
        };
        let mut judged = self
            .plan()
            .judge_until_cancelled(engine, options)?
            .into_iter();
        let mut results = Vec::new();
        for person in self.people() {
            for (submission, prepared) in person.submissions.iter().zip(&self.problems) {
                let unjudged = |verdict, issue, message: &String| SolutionResult {
                    solution: format!("{}/{}", person.name, prepared.problem.name),
                    verdict,
                    submission: issue,
                    message: message.clone(),
                    ..SolutionResult::unjudged(&prepared.problem)
                };
                let mut result = match submission {
                    Submission::Source(..) => judged.next().expect("the plan has every source"),
                    Submission::Unusable(issue, message) => {
                        unjudged(Verdict::Skip, Some(*issue), message)
                    }
                    Submission::Unreadable(message) => unjudged(Verdict::Je, None, message),
                };
                result.person = Some(person.name.clone());
                result.hand_in = person.hand_in.clone();
                if let Submission::Source(_, location) = submission
                    && !location.may_hold_outputs()
                {
                    result.source = start_of(&location.path);
                }
                results.push(result);
            }
        }
        Ok(results)
    }
}

fn find_class(session: &Session, class: &Path, problems: &[Problem]) -> Result<Class> {
    let assignments = problems.iter().map(|problem| Assignment {
        name: &problem.name,
        folder: Some(&problem.folder),
        takes_outputs: problem.task.rules.is_output_only,
        has_grader: problem
            .task
            .overrides
            .as_ref()
            .is_some_and(|it| !it.overlays.is_empty()),
    });
    session.find_class(class, &Vec::from_iter(assignments))
}

/// Returns the names of the folders that hold a problem's cases, if each could be a problem of its
/// own. None could if the whole has settings, samples, or a case outside them.
fn parts_of(whole: &Problem) -> Vec<&str> {
    let has_settings = whole.generator_settings.data_folder.is_some();
    let parts = whole.cases.iter().map(|case| {
        let (part, _) = case.name.split_once('/')?;
        let is_folder = Path::new(&whole.address).join(part).is_dir();
        (is_folder && !case.is_sample && !has_settings).then_some(part)
    });
    Vec::from_iter(parts.collect::<Option<BTreeSet<_>>>().unwrap_or_default())
}

/// Returns the start of a source as text, or `None` if it cannot be read.
fn start_of(source: &Path) -> Option<String> {
    let (bytes, _) = text::cleaned_start(source, MAX_SOURCE_BYTES).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
