//! Describes the tests of a problem, which are generated and then held against its hash.json.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Case, Generation, GeneratorRun, Problem, TestHashes, Validation};

use super::info::Info;
use super::{FILE, program};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{parse_json, read_text, stem};
use crate::shared::package::Package;

const HASH_FILE: &str = "hash.json";
/// The most tests that a problem may have.
const MAX_TESTS: usize = 10_000;

/// Adds the cases, and the way to make their files.
pub fn add(package: &Package<'_>, info: &Info, problem: &mut Problem) -> Result<()> {
    let path = package.root.join(FILE);
    let counts = info.tests.iter().map(|tests| tests.number);
    if !(1..=MAX_TESTS).contains(&counts.fold(0, usize::saturating_add)) {
        let message = format!("a problem must have from 1 to {MAX_TESTS} tests");
        return Err(LoadError::in_file(LoadCause::InvalidValue, &path, message).into());
    }
    let mut generation = Generation {
        solution: problem.reference.clone(),
        validators: Vec::from_iter(problem.generator_settings.validator.clone()),
        ..Generation::default()
    };
    let mut names = BTreeSet::new();
    for tests in info.tests.iter().filter(|tests| tests.number > 0) {
        let source = Path::new("gen").join(&tests.name);
        let is_stored = tests.name.ends_with(".in");
        if !is_stored {
            generation.generators.push(program(package, &source)?);
        }
        for seed in 0..tests.number {
            let name = format!("{}_{seed:02}", stem(&source));
            if !names.insert(name.clone()) {
                let message = format!("two tests are called {name}");
                return Err(LoadError::in_file(LoadCause::InvalidValue, &path, message).into());
            }
            let index = problem.cases.len();
            let input = if is_stored {
                package.file(source.with_file_name(format!("{name}.in")))?
            } else {
                generation.runs.push(GeneratorRun {
                    generator: generation.generators.len() - 1,
                    arguments: vec![seed.to_string()],
                    cases: vec![(index, Vec::new())],
                });
                package.root.join(format!("in/{name}.in"))
            };
            generation.unanswered.push(index);
            if !generation.validators.is_empty() {
                generation.validations.push(Validation {
                    case: index,
                    validator: 0,
                    arguments: Vec::new(),
                });
            }
            // The problem's whole folder is hidden, so its files need not be hidden one by one.
            problem.cases.push(Case {
                input,
                answer: Some(package.root.join(format!("out/{name}.out"))),
                is_sample: name.starts_with("example_"),
                settings: problem.settings.clone(),
                name,
                ..Case::default()
            });
        }
    }
    problem.preparation.generation = Some(generation);
    add_hashes(package, problem)
}

/// Reads hash.json, which must have the files of exactly these cases.
fn add_hashes(package: &Package<'_>, problem: &mut Problem) -> Result<()> {
    let Some(path) = package.find(HASH_FILE)? else {
        problem.warnings.push(format!(
            "{} has no {HASH_FILE}, so its tests may differ from the jury's",
            problem.name
        ));
        return Ok(());
    };
    let mut hashes: BTreeMap<String, String> = parse_json(&path, &read_text(&path)?)?;
    let mismatch = |fault: String| {
        LoadError::about(LoadCause::InvalidValue, &path, fault)
            .help("if you have changed the tests, write it again with generate.py --dev")
    };
    for case in &problem.cases {
        let mut take = |extension: &str| {
            let file = format!("{}.{extension}", case.name);
            let hash = hashes.remove(&file);
            hash.ok_or_else(|| mismatch(format!("has no hash of {file}")))
        };
        problem.preparation.hashes.push(TestHashes {
            input: take("in")?,
            answer: take("out")?,
        });
    }
    if !hashes.is_empty() {
        let files = text::list(&Vec::from_iter(hashes.keys()), 4);
        return Err(mismatch(format!("lists {files}, which {FILE} does not describe")).into());
    }
    Ok(())
}
