//! Reads the solutions of a task and their verdicts, from solutions.json or from the names of their
//! folders.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Scope};
use judge_model::program::{Location, Source};
use judge_model::verdict::Verdict::{self, Ac, Mle, Pc, Re, Tle, Wa};

use super::read_json;
use crate::format::cms::expectations::{self, FAILURES};
use crate::format::cms::programs;
use crate::shared::files::file_name;
use crate::shared::package::Package;
use crate::shared::programs::add_shipped_solution;
use crate::shared::yaml::Value;

const MODEL: &str = "model_solution";

/// What a verdict of TPS means: its label, and the verdicts of judge that agree with it.
type Meaning = (&'static str, &'static [Verdict]);

/// The verdicts of TPS. It does not limit memory, so it has one result for a crash and for that.
const VERDICTS: [(&str, Meaning); 9] = [
    (MODEL, ("AC", &[Ac])),
    ("correct", ("AC", &[Ac])),
    ("incorrect", ("WA", &[Wa, Pc])),
    ("time_limit", ("TLE", &[Tle])),
    ("memory_limit", ("MLE", &[Mle, Re])),
    ("runtime_error", ("RE", &[Re, Mle])),
    (
        "time_limit_and_runtime_error",
        ("TLE or RE", &[Tle, Re, Mle]),
    ),
    ("partially_correct", ("PC", &[Pc])),
    ("failed", ("failed", FAILURES)),
];

/// A solution with the verdicts that its jury gives it.
pub struct Labelled {
    /// Its path from the folder of solutions.
    name: String,
    location: Location,
    is_model: bool,
    /// Its verdict, if it has one.
    verdict: Option<Meaning>,
    /// The subtasks in which it gets another verdict.
    exceptions: Vec<(String, Value)>,
}

/// Reads solutions.json. A solution whose file is absent is left out, with a warning.
pub fn listed(package: &Package<'_>, warnings: &mut Vec<String>) -> Result<Vec<Labelled>> {
    let Some(file) = package.find("solutions.json")? else {
        return Ok(Vec::new());
    };
    let mut solutions = Vec::new();
    for (name, value) in read_json(&file)?.rest() {
        let Some(path) = package.find(Path::new("solution").join(&name))? else {
            warnings.push(value.warning("is left out, because solution/ has no such file"));
            continue;
        };
        let mut table = value.table()?;
        let verdict = table.take("verdict");
        solutions.push(Labelled {
            name,
            location: programs::location(package, &path)?,
            is_model: verdict
                .as_ref()
                .is_some_and(|it| it.text().is_ok_and(|it| it == MODEL)),
            verdict: verdict.and_then(|it| meaning(&it, warnings)),
            exceptions: table.table("except")?.rest(),
        });
        table.finish("", warnings);
    }
    solutions.sort_by_key(|solution| !solution.is_model);
    Ok(solutions)
}

/// Looks up a verdict, and warns of one that TPS does not have.
fn meaning(value: &Value, warnings: &mut Vec<String>) -> Option<Meaning> {
    let meaning = value.choice(&VERDICTS);
    meaning.map_err(|error| warnings.push(error.message)).ok()
}

/// Reads the folders below solutions/, each of which is named for a verdict.
pub fn in_folders(package: &Package<'_>) -> Result<Vec<Labelled>> {
    let mut solutions = Vec::new();
    for folder in package
        .entries("solutions")?
        .iter()
        .filter(|it| it.is_dir())
    {
        let word = file_name(folder);
        let known = VERDICTS.iter().find(|(name, _)| *name == word);
        for path in programs::sources_in(package, folder)? {
            solutions.push(Labelled {
                name: format!("{word}/{}", file_name(&path)),
                location: programs::location(package, &path)?,
                is_model: word == MODEL,
                verdict: known.map(|(_, meaning)| *meaning),
                exceptions: Vec::new(),
            });
        }
    }
    solutions.sort_by_key(|solution| !solution.is_model);
    Ok(solutions)
}

/// The model solution, which writes the answers.
pub fn reference(solutions: &[Labelled]) -> Option<Source> {
    let model = solutions.iter().find(|solution| solution.is_model)?;
    Some(Source::Path(model.location.clone()))
}

/// Adds the solutions to a problem that has its cases.
pub fn add(problem: &mut Problem, solutions: Vec<Labelled>) -> Result<()> {
    for solution in solutions {
        let mut warnings = Vec::new();
        let expected = solution.expected(problem, &mut warnings);
        problem.warnings.extend(warnings);
        add_shipped_solution(problem, solution.name, solution.location, expected)?;
    }
    Ok(())
}

impl Labelled {
    /// Authors seldom list the subtasks that a wrong solution passes. So a failing verdict need
    /// only occur in one of the subtasks that are no exceptions.
    fn expected(&self, problem: &Problem, warnings: &mut Vec<String>) -> Expected {
        let subtasks = expectations::subtask_names(problem);
        let (mut requirements, mut may_fail) = (Vec::new(), false);
        for (name, value) in &self.exceptions {
            if !subtasks.contains(&name.as_str()) {
                warnings.push(value.warning("names no subtask"));
            } else if let Some((_, verdicts)) = meaning(value, warnings) {
                let scope = expectations::scope(problem, name, |other| other == name);
                requirements.push(expectations::requirement(scope, verdicts));
                may_fail |= verdicts != [Ac];
            }
        }
        let Some((label, verdicts)) = self.verdict else {
            return Expected {
                requirements,
                ..expectations::unlabelled()
            };
        };
        let is_other = |name: &str| self.exceptions.iter().all(|(it, _)| it != name);
        let others = match self.exceptions[..] {
            [] => Scope::default(),
            _ => expectations::scope(problem, "the other subtasks", is_other),
        };
        requirements.push(expectations::requirement(others, verdicts));
        match verdicts {
            [Ac] if may_fail => Expected {
                is_complete: self.is_model.then_some(true),
                ..Expected::new("AC in part", requirements)
            },
            [Ac] => Expected::verdict(Ac),
            _ => Expected::new(label, requirements),
        }
    }
}
