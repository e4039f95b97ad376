//! What the newer formats ask of a submission: the defaults of its folder, and submissions.yaml.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Requirement, Scope};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

use crate::package::Package;
use crate::yaml::{Table, Value};

/// The format's four verdicts. An accepted output with part of the score is still its AC.
const AC: &[Verdict] = &[Ac, Pc];
const WA: &[Verdict] = &[Wa];
const TLE: &[Verdict] = &[Tle];
const RTE: &[Verdict] = &[Re, Mle, Ole];
const FAILURES: &[Verdict] = &[Wa, Tle, Re, Mle, Ole];

#[derive(Clone, Default)]
pub struct Rule {
    scope: Scope,
    permitted: Option<Vec<Verdict>>,
    required: Option<Vec<Verdict>>,
    /// With the groups or cases whose score it is.
    score: Option<(RangeInclusive<f64>, Vec<Option<String>>)>,
    message: Option<String>,
    /// Whether it is a lower bound on the time limit, where that is said outright.
    bounds_time: Option<bool>,
    language: Option<String>,
    entry: Option<String>,
    is_model: bool,
}

/// Each key of submissions.yaml, with its own rule and then those for parts of the data.
pub struct Book(Vec<(String, GlobMatcher, Vec<Rule>)>);

/// All that applies to one submission.
pub struct Rules(Vec<Rule>);

/// The label that reports show for a folder, and its rule.
fn default_rule(folder: &str) -> Option<(&str, Rule)> {
    let (label, required, permitted) = match folder {
        "accepted" => (folder, None, AC.to_vec()),
        "wrong_answer" => ("WA", Some(WA.to_vec()), [AC, WA].concat()),
        "time_limit_exceeded" => ("TLE", Some(TLE.to_vec()), [AC, TLE].concat()),
        "run_time_error" => ("RE", Some(RTE.to_vec()), [AC, RTE].concat()),
        "rejected" => (folder, Some(FAILURES.to_vec()), [AC, FAILURES].concat()),
        "brute_force" => (folder, Some([TLE, RTE].concat()), [AC, TLE, RTE].concat()),
        _ => return None,
    };
    Some((
        label,
        Rule {
            required,
            permitted: Some(permitted),
            ..Rule::default()
        },
    ))
}

pub fn is_predefined(folder: &str) -> bool {
    default_rule(folder).is_some()
}

fn glob(pattern: &str, value: &Value) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(pattern.trim_end_matches('/'))
        .literal_separator(true)
        .build();
    Ok(glob
        .map_err(|error| value.error(format!("is not a pattern: {}", error.kind())))?
        .compile_matcher())
}

/// The shortest part of a path that a pattern matches. A folder stands for all that is in it.
fn matched<'a>(glob: &GlobMatcher, path: &'a str) -> Option<&'a Path> {
    Path::new(path)
        .ancestors()
        .filter(|part| *part != Path::new("") && glob.is_match(part))
        .last()
}

impl Book {
    pub fn read(package: &Package<'_>, problem: &mut Problem) -> Result<Self> {
        let mut book = Vec::new();
        for (pattern, value) in package
            .yaml(Path::new("submissions"), &["submissions.yaml"])?
            .unwrap_or_default()
            .rest()
        {
            let mut table = value.table()?;
            let mut rules = vec![Rule::read(&mut table, Scope::default(), vec![None])?];
            table.take("authors");
            for (part, inner) in table.rest() {
                let glob = glob(&part, &inner)?;
                let found = problem
                    .cases
                    .iter()
                    .filter_map(|case| Some((case.name.clone(), matched(&glob, &case.name)?)));
                let (cases, parts): (BTreeSet<_>, BTreeSet<_>) = found
                    .map(|(case, part)| (case, Some(part.display().to_string())))
                    .unzip();
                if cases.is_empty() {
                    problem.warnings.push(
                        inner
                            .error("is an unknown key and matches no case, so it is ignored")
                            .message,
                    );
                    continue;
                }
                let mut table = inner.table()?;
                let rule = Rule::read(
                    &mut table,
                    Scope(Some((part, cases))),
                    parts.into_iter().collect(),
                )?;
                let is_scored = |name: &&String| {
                    problem.scoring.find(name).is_some()
                        || problem.case_names().any(|case| case == *name)
                };
                if let Some(name) = rule
                    .score
                    .iter()
                    .flat_map(|(_, parts)| parts)
                    .flatten()
                    .find(|name| !is_scored(name))
                {
                    return Err(inner.error(format!(
                        "asks for the score of `{name}`, which is not a group"
                    )));
                }
                rules.push(rule);
                table.finish("", &mut problem.warnings);
            }
            problem
                .task
                .rules
                .phrases
                .extend(rules.iter().filter_map(|rule| rule.message.clone()));
            book.push((pattern.clone(), glob(&pattern, &value)?, rules));
        }
        Ok(Self(book))
    }

    /// `name` is a submission's path from submissions/, and `folder` the first part of it.
    pub fn rules_for(&self, folder: &str, name: &str, has_defaults: bool) -> Rules {
        let mut default = default_rule(folder)
            .filter(|_| has_defaults)
            .map(|(_, rule)| rule)
            .unwrap_or_default();
        let mut all = Vec::new();
        for (pattern, _, rules) in self
            .0
            .iter()
            .filter(|(_, glob, _)| matched(glob, name).is_some())
        {
            // A bare folder as the key replaces the defaults that it names.
            if pattern == folder {
                default.permitted.take_if(|_| rules[0].permitted.is_some());
                default.required.take_if(|_| rules[0].required.is_some());
            }
            all.extend(rules.iter().cloned());
        }
        all.insert(0, default);
        Rules(all)
    }

    /// The keys that match none of these submissions.
    pub fn unused<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a String> {
        let is_unused = |glob: &GlobMatcher| names.iter().all(|name| matched(glob, name).is_none());
        self.0
            .iter()
            .filter(move |(_, glob, _)| is_unused(glob))
            .map(|(pattern, ..)| pattern)
    }
}

impl Rule {
    fn read(table: &mut Table, scope: Scope, parts: Vec<Option<String>>) -> Result<Self> {
        let verdicts = |value: &Value| {
            let choices = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
            Ok(value
                .list()
                .iter()
                .map(|name| name.choice(&choices))
                .collect::<Result<Vec<_>>>()?
                .concat())
        };
        let range = |value: &Value| match value
            .list()
            .iter()
            .map(|end| end.number(-1e15..=1e15))
            .collect::<Result<Vec<_>>>()?[..]
        {
            [score] => Ok(score..=score),
            [low, high] if low <= high => Ok(low..=high),
            _ => Err(value.error("must be a number or a range such as [40, 60]")),
        };
        let bounds = [
            ("false", Some(false)),
            ("true", None),
            ("lower", Some(true)),
            ("upper", Some(false)),
        ];
        Ok(Self {
            scope,
            permitted: table.get("permitted", verdicts)?,
            required: table
                .get("required", verdicts)?
                .filter(|verdicts| !verdicts.is_empty()),
            score: table.get("score", range)?.map(|range| (range, parts)),
            message: table.get("message", Value::text)?,
            bounds_time: table
                .get("use_for_time_limit", |value| value.choice(&bounds))?
                .flatten(),
            language: table.get("language", Value::text)?,
            entry: table.get("entrypoint", Value::text)?,
            is_model: table
                .get("model_solution", Value::text)?
                .is_some_and(|word| word == "true"),
        })
    }
}

impl Rules {
    pub fn requirements(&self) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        for Rule {
            scope,
            permitted,
            required,
            score,
            message,
            ..
        } in self.0.iter().cloned()
        {
            requirements
                .extend(permitted.map(|verdicts| Requirement::Every(scope.clone(), verdicts)));
            requirements.extend(required.map(|verdicts| Requirement::Any(scope.clone(), verdicts)));
            requirements.extend(message.map(|text| Requirement::Message(scope.clone(), text)));
            if let Some((range, parts)) = score {
                requirements.extend(
                    parts
                        .into_iter()
                        .map(|part| Requirement::Score(part, range.clone())),
                );
            }
        }
        requirements
    }

    /// `None` if nothing is asked.
    pub fn expected(&self, folder: &str, is_scoring: bool) -> Option<Expected> {
        let requirements = self.requirements();
        let is_right = matches!(&requirements[..], [Requirement::Every(Scope(None), permitted), ..] if permitted == AC);
        if is_right && requirements.len() == 1 && !is_scoring {
            return Some(Expected::verdict(Ac));
        }
        let label = default_rule(folder).map_or(folder, |(label, _)| label);
        // Only a solution that must pass every case may have that label.
        let label = if label == Expected::ACCEPTED {
            "AC/"
        } else {
            label
        };
        let is_complete = (is_right && folder == "accepted").then_some(true);
        (!requirements.is_empty()).then(|| Expected {
            is_complete,
            ..Expected::new(label, requirements)
        })
    }

    /// Whether its time on a case is a lower bound on the time limit. `by_default` is for where no rule tells.
    pub fn bounds_time(&self, case: &str, by_default: bool) -> bool {
        let rules = || self.0.iter().filter(|rule| rule.scope.holds(case));
        let forbids_time_out = |rule: &Rule| {
            rule.permitted
                .as_ref()
                .is_some_and(|verdicts| !verdicts.contains(&Tle))
        };
        rules()
            .filter_map(|rule| rule.bounds_time)
            .min()
            .unwrap_or_else(|| by_default || rules().any(forbids_time_out))
    }

    pub fn language(&self) -> Option<&str> {
        self.0
            .iter()
            .rev()
            .find_map(|rule| rule.language.as_deref())
    }

    pub fn entry(&self) -> Option<String> {
        self.0.iter().rev().find_map(|rule| rule.entry.clone())
    }

    pub fn is_model(&self) -> bool {
        self.0.iter().any(|rule| rule.is_model)
    }
}
