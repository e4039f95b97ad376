//! Gives damaged outputs to the checker, and damaged inputs to the validator.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::{ErrorKind, Result};
use judge_base::text;
use judge_engine::build::{BuildPlan, Program};
use judge_engine::{Input, Job, JudgeOptions, PreparedProblem};
use judge_model::problem::{Case, OutputName, Problem, TaskKind};
use judge_model::program::{Bundle, OUTPUTS, Role, Source};
use judge_model::verdict::Verdict;

use super::Auditor;

/// How many cases are damaged. A single damaged output may be right by chance, so only damage that is
/// accepted on all of them is a finding.
const CASES: usize = 6;
/// A larger file is not damaged.
const MAX_BYTES: u64 = 1 << 20;
const HUGE: &str = "999999999999999999999999999999";

/// A way to spoil a text, with the words for its result. It gives `None` if it does not apply.
type Damage = (&'static str, fn(&str) -> Option<String>);

const DAMAGES: [Damage; 9] = [
    ("that is empty", |_| Some(String::new())),
    ("whose last token is cut off", |text| {
        Some(replace(
            text,
            tokens(text).nth(1).and(tokens(text).next_back())?,
            "",
        ))
    }),
    ("with more tokens at its end", |text| {
        Some(format!("{text}7 x\n"))
    }),
    ("whose first token is nonsense", |text| {
        Some(replace(text, tokens(text).next()?, "?x?"))
    }),
    ("whose last token is nonsense", |text| {
        Some(replace(text, tokens(text).next_back()?, "?x?"))
    }),
    ("whose first number is huge", |text| {
        Some(replace(text, numbers(text).next()?, HUGE))
    }),
    ("whose last number is huge", |text| {
        Some(replace(text, numbers(text).next_back()?, HUGE))
    }),
    ("whose last number is far below zero", |text| {
        Some(replace(
            text,
            numbers(text).next_back()?,
            "-2000000000000000007",
        ))
    }),
    ("whose last number is `nan`", |text| {
        Some(replace(text, numbers(text).next_back()?, "nan"))
    }),
];

fn tokens(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_ascii_whitespace()
}

fn numbers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    tokens(text).filter(|token| token.parse::<f64>().is_ok_and(f64::is_finite))
}

/// Replaces `token`, which must be a slice of `text`.
fn replace(text: &str, token: &str, new: &str) -> String {
    let start = token.as_ptr().addr() - text.as_ptr().addr();
    format!("{}{new}{}", &text[..start], &text[start + token.len()..])
}

/// Returns the text of a small file that is not blank.
fn small_text(path: &Path) -> Option<String> {
    let (bytes, goes_on) = text::cleaned_start(path, MAX_BYTES).ok()?;
    let content = String::from_utf8(bytes).ok()?;
    (!goes_on && !content.trim().is_empty()).then_some(content)
}

/// Returns a few cases, spread over the sizes, each with the text of one of its files.
fn some_cases(problem: &Problem, file_of: fn(&Case) -> Option<&Path>) -> Vec<(&Case, String)> {
    let cases = problem
        .cases
        .iter()
        .step_by(problem.cases.len().div_ceil(CASES).max(1));
    cases
        .filter_map(|case| Some((case, small_text(file_of(case)?)?)))
        .collect()
}

impl Auditor<'_> {
    /// Finds the damage that the checker accepts or crashes on.
    pub(super) fn probe_checker(&mut self) -> Result<()> {
        let kind = self.prepared.problem.task.kind();
        let is_plain = matches!(
            kind,
            TaskKind::Batch {
                max_passes: None,
                ..
            } | TaskKind::OutputOnly { .. }
        );
        if !is_plain {
            self.notes.push("judge does not probe an interactor, a manager, or a checker that asks for more passes".into());
        }
        if !is_plain || kind.checker().is_none() {
            return Ok(());
        }
        // The damaged answers are handed in as if the task were output-only.
        let answers = some_cases(&self.prepared.problem, |case| case.answer.as_deref());
        let mut problem = Problem::clone(&self.prepared.problem);
        problem.task.rules.is_output_only = true;
        problem.cases.clear();
        let prepared = PreparedProblem::new(problem);
        let (mut accepted, mut crashes) = (Vec::new(), Vec::new());
        for (damage, spoil) in DAMAGES {
            let spoilt = answers
                .iter()
                .filter_map(|(case, text)| Some((Case::clone(case), spoil(text)?)));
            let (mut cases, outputs): (Vec<Case>, Vec<String>) = spoilt.unzip();
            let Some(main) = cases.first().map(|case| case.name.clone().into()) else {
                continue;
            };
            OutputName::assign(&mut cases);
            let files = cases
                .iter()
                .zip(outputs)
                .map(|(case, text)| (case.name.clone().into(), text.into()))
                .collect();
            let build_plan = BuildPlan::Outputs(Arc::new(Bundle {
                language: OUTPUTS.into(),
                main,
                files,
            }));
            let job = Job {
                prepared: prepared.with_cases(cases),
                name: damage.into(),
                build_plan,
            };
            let result = self
                .engine
                .judge(&[job], JudgeOptions::default())?
                .remove(0);
            if let Some(case) = result.cases.iter().find(|case| case.verdict == Verdict::Je) {
                crashes.push((damage, format!("on {}: {}", case.name, case.message)));
            } else if result.verdict == Verdict::Ac {
                accepted.push(damage);
            }
        }
        if !accepted.is_empty() {
            self.findings.push(format!(
                "the checker accepts an output {}",
                accepted.join(", or one ")
            ));
        }
        if let Some((_, example)) = crashes.first() {
            let damages =
                Vec::from_iter(crashes.iter().map(|(damage, _)| *damage)).join(", or one ");
            self.findings.push(format!(
                "the checker crashes or fails on an output {damages}; first {example}"
            ));
        }
        Ok(())
    }

    /// Finds the damage that every validator accepts. Returns the first validator that works.
    pub(super) fn probe_validator(&mut self) -> Result<Option<Arc<Program>>> {
        let problem = self.prepared.problem.clone();
        let inputs = some_cases(&problem, |case| Some(&case.input));
        let settings = &problem.generator_settings;
        let sources: Vec<&Source> = match &settings.validator {
            Some(own) => vec![own],
            None => settings.package_validators.iter().collect(),
        };
        let mut validators = Vec::new();
        for source in &sources {
            let trouble = match self
                .engine
                .on_one_worker(|worker| worker.build_helper(Role::Validator, source))
            {
                Ok(program) => {
                    let faults =
                        self.faults(&program, inputs.iter().map(|(_, text)| text.clone()))?;
                    let refusal = inputs
                        .iter()
                        .zip(faults)
                        .find_map(|((case, _), fault)| Some((&case.name, fault?)));
                    validators.extend(refusal.is_none().then_some(program));
                    refusal.map(|(case, fault)| format!("it refuses the case {case}: {fault}"))
                }
                Err(error)
                    if matches!(error.kind, ErrorKind::Judge | ErrorKind::MissingToolchain) =>
                {
                    Some(error.message)
                }
                Err(error) => return Err(error),
            };
            self.notes.extend(trouble.map(|reason| {
                format!(
                    "a validator is not used, because {}",
                    reason.lines().next().unwrap_or_default()
                )
            }));
        }
        if sources.is_empty() {
            self.findings.push("the problem has no validator, so nothing shows that its inputs keep to the statement".into());
        }
        let mut accepted = Vec::new();
        for (damage, spoil) in DAMAGES
            .iter()
            .filter(|_| !validators.is_empty() && validators.len() == sources.len())
        {
            let spoilt = Vec::from_iter(inputs.iter().filter_map(|(_, text)| spoil(text)));
            let mut is_accepted = !spoilt.is_empty();
            for validator in &validators {
                is_accepted &= self
                    .faults(validator, spoilt.iter().cloned())?
                    .iter()
                    .all(Option::is_none);
            }
            accepted.extend(is_accepted.then_some(*damage));
        }
        if !accepted.is_empty() {
            self.findings.push(format!(
                "the validator accepts an input {}",
                accepted.join(", or one ")
            ));
        }
        Ok(validators.into_iter().next())
    }

    /// Returns why a validator refuses each of these inputs, if it does. Passing a limit is a refusal.
    fn faults(
        &self,
        validator: &Arc<Program>,
        inputs: impl Iterator<Item = String>,
    ) -> Result<Vec<Option<String>>> {
        self.engine.map(&Vec::from_iter(inputs), |worker, text| {
            match worker.validate(validator, &Input::of_bytes(worker, text.as_bytes())?, None) {
                Err(error) if error.kind == ErrorKind::Judge => Ok(Some(error.message)),
                outcome => outcome,
            }
        })
    }
}
