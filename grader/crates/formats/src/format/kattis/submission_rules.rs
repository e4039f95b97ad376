//! Tells what the newer formats expect of a submission, from the defaults of its folder and from
//! submissions.yaml.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Expected, Problem, Requirement, Scope};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

// Each of the format's four verdicts covers these of judge's. An accepted output with part of the
// score is its AC.
const AC: &[Verdict] = &[Ac, Pc];
const WA: &[Verdict] = &[Wa];
const TLE: &[Verdict] = &[Tle];
const RTE: &[Verdict] = &[Re, Mle, Ole];
const FAILURES: &[Verdict] = &[Wa, Tle, Re, Mle, Ole];

/// What one table of submissions.yaml, or the default of a folder, says about a submission.
#[derive(Clone, Default)]
struct Rule {
    /// The cases that the rule is about.
    scope: Scope,
    /// Every one of those cases must get one of these verdicts.
    permitted: Option<Vec<Verdict>>,
    /// At least one of those cases must get one of these verdicts.
    required: Option<Vec<Verdict>>,
    /// The allowed scores, and the groups or cases that must each score so. `None` stands for the
    /// whole problem.
    score: Option<(RangeInclusive<f64>, Vec<Option<String>>)>,
    /// A text that the validator must say about at least one of those cases.
    message: Option<String>,
    /// Whether the submission's time is a lower bound on the time limit, if the rule says so
    /// itself.
    bounds_time: Option<bool>,
    language: Option<String>,
    entry: Option<String>,
    /// Whether the submission is the model solution.
    is_model: bool,
}

/// The contents of submissions.yaml, in the order of the file.
pub struct SubmissionsYaml(Vec<Section>);

/// One top-level key of submissions.yaml, which is a pattern for the paths of submissions.
struct Section {
    pattern: String,
    glob: GlobMatcher,
    /// The rule for all cases, and then those for parts of the data.
    rules: Vec<Rule>,
}

/// All the rules that apply to one submission. The default of its folder comes first.
pub struct Rules(Vec<Rule>);

/// The label that reports show for a folder that the format defines, and that folder's rule.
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

/// Whether the format gives a meaning to this name of a folder.
pub fn is_predefined(folder: &str) -> bool {
    default_rule(folder).is_some()
}

/// Compiles a key as a pattern. An error blames `value`, which is the value under that key.
fn glob(pattern: &str, value: &Value) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(pattern.trim_end_matches('/'))
        .literal_separator(true)
        .build();
    Ok(glob
        .map_err(|error| value.error(format!("is not a pattern: {}", error.kind())))?
        .compile_matcher())
}

/// The shortest start of a path that a pattern matches, since a folder stands for everything in it.
fn matched<'a>(glob: &GlobMatcher, path: &'a str) -> Option<&'a Path> {
    Path::new(path)
        .ancestors()
        .filter(|part| *part != Path::new("") && glob.is_match(part))
        .last()
}

impl SubmissionsYaml {
    /// Reads the file, which may be absent. The problem must already have its cases and groups.
    pub fn read(package: &Package<'_>, problem: &mut Problem) -> Result<Self> {
        let file = package.yaml(Path::new("submissions"), &["submissions.yaml"])?;
        let mut sections = Vec::new();
        for (pattern, value) in file.unwrap_or_default().rest() {
            let mut table = value.table()?;
            let mut rules = vec![Rule::read(&mut table, Scope::default(), vec![None])?];
            table.take("authors");
            // Every other key is a pattern for a part of the data.
            for (part, inner) in table.rest() {
                rules.extend(Rule::read_for_part(part, &inner, problem)?);
            }
            let messages = rules.iter().filter_map(|rule| rule.message.clone());
            problem.task.rules.phrases.extend(messages);
            sections.push(Section {
                glob: glob(&pattern, &value)?,
                pattern,
                rules,
            });
        }
        Ok(Self(sections))
    }

    /// The rules for one submission. `name` is its path from submissions/, and `folder` is the
    /// first part of that.
    pub fn rules_for(&self, folder: &str, name: &str, has_defaults: bool) -> Rules {
        let mut default = match default_rule(folder) {
            Some((_, rule)) if has_defaults => rule,
            _ => Rule::default(),
        };
        let mut all = Vec::new();
        for section in self.0.iter().filter(|section| section.matches(name)) {
            // A key that is only the folder's name replaces those of the folder's defaults that it
            // sets.
            if section.pattern == folder {
                let whole = &section.rules[0];
                if whole.permitted.is_some() {
                    default.permitted = None;
                }
                if whole.required.is_some() {
                    default.required = None;
                }
            }
            all.extend(section.rules.iter().cloned());
        }
        all.insert(0, default);
        Rules(all)
    }

    /// The patterns that match none of these submissions.
    pub fn unused<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a String> {
        self.0
            .iter()
            .filter(|section| !names.iter().any(|name| section.matches(name)))
            .map(|section| &section.pattern)
    }
}

impl Section {
    fn matches(&self, submission: &str) -> bool {
        matched(&self.glob, submission).is_some()
    }
}

impl Rule {
    /// Reads the rule for the cases that `pattern` matches. If it matches none, it warns and
    /// returns `None`.
    fn read_for_part(
        pattern: String,
        value: &Value,
        problem: &mut Problem,
    ) -> Result<Option<Self>> {
        let glob = glob(&pattern, value)?;
        let mut cases = BTreeSet::new();
        let mut parts = BTreeSet::new();
        for case in &problem.cases {
            if let Some(part) = matched(&glob, &case.name) {
                cases.insert(case.name.clone());
                parts.insert(text::slashed(part));
            }
        }
        if cases.is_empty() {
            let warning = value.warning("is an unknown key and matches no case, so it is ignored");
            problem.warnings.push(warning);
            return Ok(None);
        }
        let mut table = value.table()?;
        let scope = Scope(Some((pattern, cases)));
        let rule = Self::read(&mut table, scope, parts.iter().cloned().map(Some).collect())?;
        let has_score = |name: &str| {
            problem.scoring.find(name).is_some() || problem.case_names().any(|case| case == name)
        };
        if rule.score.is_some()
            && let Some(name) = parts.iter().find(|name| !has_score(name))
        {
            let fault = format!("asks for the score of `{name}`, which is not a group");
            return Err(value.error(fault).into());
        }
        table.finish("", &mut problem.warnings);
        Ok(Some(rule))
    }

    /// Takes the keys of a rule from a table. `parts` are the groups or cases whose score a `score`
    /// key is about.
    fn read(table: &mut Table, scope: Scope, parts: Vec<Option<String>>) -> Result<Self> {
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
            score: table.get("score", score_range)?.map(|range| (range, parts)),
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
    /// Everything that the rules require of the submission's results.
    pub fn requirements(&self) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        for rule in self.0.iter().cloned() {
            if let Some(verdicts) = rule.permitted {
                requirements.push(Requirement::Every(rule.scope.clone(), verdicts));
            }
            if let Some(verdicts) = rule.required {
                requirements.push(Requirement::Any(rule.scope.clone(), verdicts));
            }
            if let Some(text) = rule.message {
                requirements.push(Requirement::Message(rule.scope, text));
            }
            if let Some((range, parts)) = rule.score {
                for part in parts {
                    requirements.push(Requirement::Score(part, range.clone()));
                }
            }
        }
        requirements
    }

    /// What is expected of the submission, which lies in `folder`. Returns `None` if the rules
    /// require nothing.
    pub fn expected(&self, folder: &str, is_scoring: bool) -> Option<Expected> {
        let requirements = self.requirements();
        let is_right = match requirements.first()? {
            Requirement::Every(Scope(None), permitted) => permitted == AC,
            _ => false,
        };
        if is_right && requirements.len() == 1 && !is_scoring {
            return Some(Expected::verdict(Ac));
        }
        let mut label = default_rule(folder).map_or(folder, |(label, _)| label);
        // That label is reserved for a solution that must pass every case.
        if label == Expected::ACCEPTED {
            label = "AC/";
        }
        let mut expected = Expected::new(label, requirements);
        if is_right && folder == "accepted" {
            expected.is_complete = Some(true);
        }
        Some(expected)
    }

    /// Whether the submission's time on a case is a lower bound on the time limit.
    ///
    /// If no rule says, it is one when `by_default` is set or when a rule forbids a time-out on
    /// that case.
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

    /// The format's code for the submission's language, from the last rule that gives one.
    pub fn language(&self) -> Option<&str> {
        self.0
            .iter()
            .rev()
            .find_map(|rule| rule.language.as_deref())
    }

    /// The submission's entry point, from the last rule that gives one.
    pub fn entry(&self) -> Option<String> {
        self.0.iter().rev().find_map(|rule| rule.entry.clone())
    }

    /// Whether the submission is the model solution, which becomes the problem's reference.
    pub fn is_model(&self) -> bool {
        self.0.iter().any(|rule| rule.is_model)
    }
}

/// Reads a list of the format's verdicts as judge's.
fn verdicts(value: &Value) -> Result<Vec<Verdict>> {
    let choices = [("AC", AC), ("WA", WA), ("TLE", TLE), ("RTE", RTE)];
    let mut verdicts = Vec::new();
    for name in value.list() {
        verdicts.extend_from_slice(name.choice(&choices)?);
    }
    Ok(verdicts)
}

/// Reads one score, or a list of the lowest and the highest.
fn score_range(value: &Value) -> Result<RangeInclusive<f64>> {
    let ends: Vec<f64> = value
        .list()
        .iter()
        .map(|end| end.number(-1e15..=1e15))
        .collect::<Result<_>>()?;
    match ends[..] {
        [score] => Ok(score..=score),
        [low, high] if low <= high => Ok(low..=high),
        _ => Err(value
            .error("must be a number or a range such as [40, 60]")
            .into()),
    }
}
