//! The workspace's problems as a server has them: read once, with a board for each.

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_base::text;
use judge_engine::{Engine, Job, JobEvent, JudgeOptions, PreparedProblem};
use judge_model::problem::Problem;
use judge_model::program::{Bundle, Source};
use judge_model::report::{CaseResult, SolutionResult};
use serde::{Deserialize, Serialize};

use crate::Session;
use crate::ranking::Ranking;

/// The files in which the formats keep a statement as text. The first that is there counts.
#[rustfmt::skip]
const STATEMENTS: [&str; 9] = [
    "statement.md", "problem.md", "statement.txt", "statement/problem.en.md", "statement/problem.en.tex",
    "problem_statement/problem.en.md", "problem_statement/problem.en.tex", "problem_statement/problem.tex",
    "statements/english/problem.tex",
];
/// The most that is shown of a statement, or of one file of a sample.
const MAX_SHOWN_BYTES: u64 = 64 << 10;

/// A solution to a problem. Its serialised form is stored, so fields may only be added.
#[derive(Clone, Serialize, Deserialize)]
pub struct SubmissionRequest {
    /// The name of the problem.
    pub problem: String,
    /// The name of a language or a dialect.
    pub language: String,
    /// The program.
    pub source: String,
    /// The name under which it competes on the board, if it does.
    #[serde(default)]
    pub name: Option<String>,
}

/// One problem that clients may submit to.
pub struct ServedProblem {
    /// The text of its statement, if it has one.
    pub statement: Option<String>,
    prepared: Arc<PreparedProblem>,
    ranking: Mutex<Ranking>,
}

impl ServedProblem {
    pub(super) fn open(session: &Session, problem: Problem, engine: &Arc<Engine>) -> Result<Self> {
        // A problem with no settings has its tests' folder as its own.
        let folders = [
            problem.folder.clone(),
            session.workspace().problems.join(&problem.name),
        ];
        let mut files = folders
            .iter()
            .flat_map(|folder| STATEMENTS.map(|name| folder.join(name)));
        let statement = files.find_map(|file| shown(&file).ok());
        let ranking = Ranking::of(session, problem, engine.clone())?;
        Ok(Self {
            statement,
            prepared: ranking.prepared.clone(),
            ranking: Mutex::new(ranking),
        })
    }

    /// Returns the problem.
    pub fn problem(&self) -> &Problem {
        &self.prepared.problem
    }

    /// Returns the name, the input and the answer of each sample.
    pub fn samples(&self) -> Result<Vec<(&str, String, String)>> {
        let mut samples = Vec::new();
        for case in self.problem().cases.iter().filter(|case| case.is_sample) {
            let answer = case.answer.as_deref().map(shown).transpose()?;
            samples.push((&*case.name, shown(&case.input)?, answer.unwrap_or_default()));
        }
        Ok(samples)
    }

    /// Returns the kept results, best first.
    pub fn board(&self) -> Result<Vec<SolutionResult>> {
        lock(&self.ranking).kept_standings()
    }

    /// Judges a solution, and puts it on the board if it is the best so far under its name.
    pub(super) fn judge(
        &self,
        engine: &Engine,
        request: &SubmissionRequest,
        mut on_case: impl FnMut(CaseResult),
    ) -> Result<SolutionResult> {
        let language = engine.builder().languages.named(&request.language)?;
        let source = request
            .source
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n");
        let bundle = Arc::new(Bundle::of_unnamed_source(
            &request.language,
            &language,
            source,
        ));
        let source = self
            .problem()
            .task
            .apply_overrides(&Source::Bundle(bundle.clone()));
        let job = Job {
            prepared: self.prepared.clone(),
            name: request.name.clone().unwrap_or("submission".into()),
            build_plan: engine.builder().resolve(&source)?,
        };
        let result = if engine.remote().is_some() {
            engine.judge(&[job], JudgeOptions::default())?.remove(0)
        } else {
            let (sender, events) = mpsc::channel();
            engine.submit(job, JudgeOptions::default(), &sender)?;
            loop {
                match events.recv().map_err(Error::judge)? {
                    JobEvent::CaseFinished { result, .. } => on_case(*result),
                    JobEvent::Finished { result, .. } => break *result?,
                }
            }
        };
        if let (Some(name), true) = (&request.name, result.is_judged()) {
            lock(&self.ranking).keep_if_best(name, &bundle, &result)?;
        }
        Ok(result)
    }
}

fn shown(path: &Path) -> Result<String> {
    let (start, goes_on) = text::cleaned_start(path, MAX_SHOWN_BYTES)?;
    let end = if goes_on { "…" } else { "" };
    Ok(format!("{}{end}", String::from_utf8_lossy(&start)))
}
