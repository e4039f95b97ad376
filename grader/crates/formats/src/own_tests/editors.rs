//! Reads the cases that the editors cph and CP Editor keep beside a source.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::os::{self, Canonical};
use judge_base::{output, text};
use judge_model::problem::{Case, Problem};
use serde::Deserialize;
use serde_json::{Value, json};

use super::shared_folder::SharedFolder;
use super::{OwnTests, Owner, Place};
use crate::Loader;
use crate::companion::SentProblem;
use crate::error::{LoadCause, LoadError};
use crate::format::LoadMode;
use crate::format::plain::MAX_LISTED;
use crate::shared::files::{canonical, empty_file, entries, file_name, parse_json, read_text};

/// The contents of a `.prob` file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProbFile {
    #[serde(flatten)]
    problem: SentProblem,
    #[serde(default)]
    src_path: PathBuf,
    custom_checker_path: Option<String>,
}

fn parse<T: serde::de::DeserializeOwned>(file: &Path) -> Result<T> {
    let help = "save the cases again in cph, or remove the file";
    parse_json(file, &read_text(file)?).map_err(|error| error.help(help).into())
}

/// Reads the cases of `.cph/.NAME_HASH.prob`. The engine reads files, so they are copied into the
/// cache.
pub fn read_cph(loader: &Loader<'_>, owner: &Owner) -> Result<Option<OwnTests>> {
    let Some(file) = find_prob(owner)? else {
        return Ok(None);
    };
    let ProbFile {
        problem: sent,
        custom_checker_path,
        ..
    } = parse(&file)?;
    let numbered = || (1..).zip(&sent.tests);
    let write = |folder: &Path| {
        numbered()
            .try_for_each(|(number, case)| {
                fs_err::write(folder.join(format!("{number}.in")), &case.input)?;
                fs_err::write(folder.join(format!("{number}.out")), &case.output)
            })
            .map_err(Error::storage)
    };
    let entry = (loader.cache).find_or_make("cph", &Digest::of(&sent.tests)?, write)?;
    let mut problem = owner.blank_problem(&owner.folder);
    for (number, case) in numbered() {
        let has_answer = !case.output.trim().is_empty();
        problem.add_case(Case {
            name: format!("{number}"),
            input: entry.path.join(format!("{number}.in")),
            answer: has_answer.then(|| entry.path.join(format!("{number}.out"))),
            ..Case::default()
        });
    }
    problem.preparation.entries.push(Arc::new(entry));
    problem.hidden.files.insert(canonical(&file)?);
    problem.title = Some(sent.name.clone());
    problem.task.needs_interactor = sent.is_interactive();
    if let Some(checker) = custom_checker_path.filter(|path| !path.trim().is_empty())
        && loader.flags.checker.is_none()
    {
        problem.warnings.push(format!(
            "cph's checker {checker} is not used; --checker takes one in testlib's convention"
        ));
    }
    let mut tests = editor_tests(loader, owner, problem, Place::Cph(file))?;
    if let Some(tests) = &mut tests {
        sent.limits().apply_to(&mut tests.problem)?;
    }
    Ok(tests)
}

/// Finds a source's `.prob` file. The hash in its name is of the source's absolute path, so a
/// folder that has moved may have several.
pub fn find_prob(owner: &Owner) -> Result<Option<PathBuf>> {
    let start = format!(".{}_", owner.file_name);
    let is_for_source = |file: &PathBuf| {
        let name = file_name(file);
        let hash = name
            .strip_prefix(&start)
            .and_then(|it| it.strip_suffix(".prob"));
        hash.is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let listing = std::fs::read_dir(owner.folder.join(".cph"))
        .into_iter()
        .flatten();
    let files = listing.flatten().map(|entry| entry.path());
    let files: BTreeSet<PathBuf> = files.filter(is_for_source).collect();
    if files.len() < 2 {
        return Ok(files.into_iter().next());
    }
    let source = canonical(&owner.folder.join(&owner.file_name))?;
    for file in &files {
        let written = parse::<ProbFile>(file)?.src_path;
        if written.canonical().is_ok_and(|path| path == source) {
            return Ok(Some(file.clone()));
        }
    }
    let names: Vec<String> = files.iter().map(|file| text::path(file)).collect();
    let message = format!(
        "cph keeps cases for {} in {}, all from other folders",
        owner.file_name,
        text::list(&names, MAX_LISTED)
    );
    let error = LoadError::new(LoadCause::InvalidLayout, &source, message);
    Err(error.help("remove all but one").into())
}

/// Adds a case to a `.prob` file, and leaves all else in it as it is.
pub fn append_to_cph(file: &Path, input: &str, answer: &str) -> Result<()> {
    let mut prob: Value = parse(file)?;
    let Some(tests) = prob.get_mut("tests").and_then(Value::as_array_mut) else {
        return Err(LoadError::about(LoadCause::Syntax, file, "has no list of tests").into());
    };
    let last_id = tests.iter().filter_map(|test| test["id"].as_u64()).max();
    let id = last_id.unwrap_or(0).saturating_add(1);
    tests.push(json!({"id": id, "input": input, "output": answer}));
    output::write(file, |out| Ok(serde_json::to_writer(out, &prob)?))
}

/// Reads the cases `STEM_1.in` and `STEM_1.ans`. CP Editor writes no file for an empty side.
pub fn read_cp_editor(loader: &Loader<'_>, owner: &Owner) -> Result<Option<OwnTests>> {
    let start = format!("{}_", owner.stem);
    let mut numbers = Vec::new();
    let mut files = BTreeSet::new();
    let mut has_answer = false;
    for file in entries(&owner.folder)? {
        let name = file_name(&file);
        if let Some((number, extension @ ("in" | "ans"))) = name
            .strip_prefix(&start)
            .and_then(|rest| rest.split_once('.'))
            && number.parse::<u32>().is_ok()
        {
            has_answer |= extension == "ans";
            numbers.push(number.to_owned());
            files.extend([file.with_extension("out"), file]);
        }
    }
    if !has_answer {
        return Ok(None);
    }
    numbers.dedup();
    let (empty, entry) = empty_file(loader.cache)?;
    let mut problem = owner.blank_problem(&owner.folder);
    for number in numbers {
        let name = format!("{start}{number}");
        let file = |extension| {
            owner
                .folder
                .join(format!("{name}.{extension}"))
                .canonical()
                .ok()
        };
        problem.add_case(Case {
            input: file("in").unwrap_or_else(|| empty.clone()),
            answer: file("ans").or_else(|| file("out")),
            name,
            ..Case::default()
        });
    }
    problem.preparation.entries.push(Arc::new(entry));
    // The user may have put further cases beside the editor's.
    let shared = SharedFolder::new(owner, &loader.workspace.languages)?;
    shared.add_cases(&mut problem, &owner.folder, &|file| files.contains(file))?;
    let place = Place::CpEditor(owner.folder.join(&owner.stem));
    editor_tests(loader, owner, problem, place)
}

/// Finishes an editor's problem. People keep inputs with no answer in an editor only to look at the
/// output, so those do not keep the other cases from being judged.
fn editor_tests(
    loader: &Loader<'_>,
    owner: &Owner,
    mut problem: Problem,
    place: Place,
) -> Result<Option<OwnTests>> {
    let is_judged = loader.load_mode == LoadMode::Whole
        && loader.flags.interactor.is_none()
        && !problem.task.needs_interactor;
    let unanswered = problem
        .cases
        .extract_if(.., |case| is_judged && case.answer.is_none());
    problem.unselected = unanswered.map(|case| case.name).collect();
    if let Some(first) = problem.unselected.first() {
        let source = text::path(&owner.folder.join(&owner.file_name));
        let source = os::quote(&source);
        let advice = format!("`judge try {source} --case {first}` shows the output");
        if problem.cases.is_empty() {
            return Err(Error::input(format!("no case in {place} has an answer")).help(advice));
        }
        let names = text::list(&problem.unselected, MAX_LISTED);
        problem.warnings.push(format!(
            "left out for want of an answer: case {names}; {advice}"
        ));
    }
    loader.plain_tests(problem, place)
}
