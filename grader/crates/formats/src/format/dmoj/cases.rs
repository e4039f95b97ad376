//! Turns the tests and batches of a DMOJ problem into cases and groups.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::{
    Case, CheckerScoring, Discovery, DiscoveryRun, Group, Problem, ScoreAggregation, Scoring,
};

use super::files::DataFiles;
use super::items::{Inherited, Item};
use super::programs::Generator;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::stem;
use crate::shared::scoring::{MAX_GROUPS, make_names_unique};
use crate::shared::yaml::Value;

/// A case that takes its input, its answer or both from a run of the generator.
struct Generated {
    case: usize,
    takes_input: bool,
    takes_answer: bool,
}

/// Adds the cases and their groups.
pub fn add(
    items: &[Item],
    generator: Option<&Value>,
    files: &DataFiles<'_>,
    problem: &mut Problem,
) -> Result<()> {
    let generator = generator
        .map(|value| Generator::read(files.package, value))
        .transpose()?;
    let (mut runs, mut generated) = (Vec::new(), Vec::new());
    let groups = add_groups(items, problem)?;
    for (item, group) in items.iter().zip(groups) {
        for test in &item.tests {
            let index = problem.cases.len();
            if let Some(generator) = &generator
                && let Some(run) = generator_run(generator, test, files, problem)?
            {
                runs.push(run);
                generated.push(Generated {
                    case: index,
                    takes_input: test.input.is_none(),
                    takes_answer: test.answer.is_none(),
                });
            }
            let file = |name: &Option<String>| match name {
                Some(name) => files.file(name),
                None => Ok(files.empty.clone()),
            };
            let mut settings = problem.settings.clone();
            settings.max_score = test.max_score();
            settings.limits.output = test.output_limit.or(settings.limits.output);
            problem.add_case(Case {
                name: (test.input.as_ref()).map_or((index + 1).to_string(), |name| case_name(name)),
                input: file(&test.input)?,
                answer: Some(file(&test.answer)?),
                group,
                settings,
                ..Case::default()
            });
        }
    }
    make_names_unique(problem);
    if let Some(generator) = generator.filter(|_| !runs.is_empty()) {
        problem.preparation.discovery = Some(Discovery {
            generator: generator.source,
            runs,
            complete: Arc::new(move |problem, results| {
                take_streams(&generated, results, problem);
                Ok(())
            }),
        });
    }
    Ok(())
}

/// The name of an input without its folder, and without its extension unless that is its number.
fn case_name(input: &str) -> String {
    let path = Path::new(input);
    match input.ends_with(|c: char| c.is_ascii_digit()) {
        true => crate::shared::files::file_name(path),
        false => stem(path),
    }
}

/// The run that a test needs, unless it names both of its files.
fn generator_run(
    generator: &Generator,
    test: &Inherited,
    files: &DataFiles<'_>,
    problem: &Problem,
) -> Result<Option<DiscoveryRun>> {
    let arguments = test.generator_arguments.clone().filter(|it| !it.is_empty());
    if let Some(input) = &test.input
        && (arguments.is_some() || test.generator_input.is_some())
    {
        let message = format!(
            "the case with `in: {input}` cannot also have `generator_args` or `generator_in`"
        );
        let path = problem.folder.join(super::FILE);
        return Err(LoadError::in_file(LoadCause::InvalidValue, &path, message).into());
    }
    if test.input.is_some() && test.answer.is_some() {
        return Ok(None);
    }
    Ok(Some(DiscoveryRun {
        arguments: arguments.unwrap_or_else(|| generator.arguments.clone()),
        stdin: (test.generator_input.as_deref())
            .map(|name| files.file(name))
            .transpose()?,
    }))
}

/// A generator writes the input to standard output, and the answer to standard error.
fn take_streams(generated: &[Generated], results: &Path, problem: &mut Problem) {
    for (run, generated) in generated.iter().enumerate() {
        let [stdout, stderr] = Discovery::streams(results, run);
        problem
            .hidden
            .files
            .extend([stdout.clone(), stderr.clone()]);
        let case = &mut problem.cases[generated.case];
        if generated.takes_input {
            case.input = stdout;
        }
        if generated.takes_answer {
            case.answer = Some(stderr);
        }
    }
}

/// Adds the groups, and returns that of each item.
///
/// In DMOJ, nothing runs after a failed test that is worth no points. So such an item is a group
/// that all later ones need, and single tests that follow it need a group too.
fn add_groups(items: &[Item], problem: &mut Problem) -> Result<Vec<usize>> {
    // DMOJ goes on after a partial score, which only a checker that counts in points can give.
    let has_partial_scores = problem.settings.scores == CheckerScoring::Points;
    let scoring = &mut problem.scoring;
    let (mut groups, mut batches) = (Vec::new(), Vec::new());
    let mut gate = None;
    // This is the group of the latest single tests, and whether they are worth no points.
    let mut singles = Some((Scoring::ROOT, false));
    let mut first_case = 1;
    for item in items {
        let is_gate = item.tests.iter().all(|test| test.max_score() == 0.0);
        let mut needs = Vec::from_iter(gate);
        for value in &item.dependencies {
            let number = value.text()?.parse::<usize>().unwrap_or(0);
            let needed = batches.get(number.wrapping_sub(1));
            needs.push(
                *needed.ok_or_else(|| value.error("must be the number of an earlier batch"))?,
            );
        }
        let group = match singles {
            _ if item.is_batch => {
                let batch = scoring.add(Group {
                    name: format!("batch{}", batches.len() + 1),
                    aggregation: ScoreAggregation::Min,
                    stops: !has_partial_scores,
                    needs,
                    ..Group::default()
                });
                batches.push(batch);
                singles = (gate.is_none() && !is_gate).then_some((Scoring::ROOT, false));
                batch
            }
            Some((group, are_gates)) if are_gates == is_gate => group,
            _ => {
                let group = scoring.add(Group {
                    name: format!("from{first_case}"),
                    stops: is_gate,
                    needs,
                    ..Group::default()
                });
                singles = Some((group, is_gate));
                group
            }
        };
        if is_gate {
            gate = Some(group);
        }
        groups.push(group);
        first_case += item.tests.len();
    }
    let path = problem.folder.join(super::FILE);
    if scoring.groups.len() > MAX_GROUPS {
        let message = format!("a problem may have {MAX_GROUPS} batches");
        return Err(LoadError::in_file(LoadCause::TooLarge, &path, message).into());
    }
    if has_partial_scores
        && let Some(value) = items.iter().flat_map(|item| &item.dependencies).next()
    {
        let warning = value.warning("is not met by a partial score here, as it is in DMOJ");
        problem.warnings.push(warning);
    }
    Ok(groups)
}
