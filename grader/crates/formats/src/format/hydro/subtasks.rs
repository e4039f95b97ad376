//! Finds the subtasks and cases of a Hydro problem, from the lists in config.yaml or else from the
//! names of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::litter::is_litter;
use judge_base::os::{self, Canonical};
use judge_base::text;
use judge_model::problem::{Attachment, Case, CaseSettings, Limits, Problem, ScoreAggregation};

use super::layout::Layout;
use super::limits;
use super::names::{self, sort_by_id};
use crate::format::LoadMode;
use crate::format::plain::role_words::looks_like_test_data;
use crate::format::plain::{self, pairing};
use crate::shared::files::{file_name, stem};
use crate::shared::yaml::{Table, Value};

/// The name by which Hydro's settings ask for an empty file.
const EMPTY_FILE: &str = "/dev/null";

/// A subtask as the problem describes it, before points are shared.
pub struct Subtask {
    /// Its `id`, or else its position in the list, counted from 1.
    pub id: String,
    /// The number by which it is sorted. It is its `id`, if it gives one that is a number.
    rank: Option<f64>,
    /// Its points, if it gives them.
    pub score: Option<f64>,
    /// How the scores of its cases add up, if it says so.
    pub aggregation: Option<ScoreAggregation>,
    /// The ids of the subtasks that must pass first.
    pub needs: Vec<Value>,
    /// The limits of those of its cases that give none.
    limits: Limits,
    /// Whether it has the key `cases`, even with an empty list.
    lists_cases: bool,
    /// Its cases, each with its points if it gives them.
    pub cases: Vec<(Case, Option<f64>)>,
}

/// Reads the key `score`. A score of 0 counts as not given.
fn take_score(table: &mut Table) -> Result<Option<f64>> {
    Ok(table
        .get("score", Value::points)?
        .filter(|&score| score != 0.0))
}

/// Reads the subtasks in the order in which Hydro runs them, and warns of the test files that none
/// of them uses.
pub fn read(
    layout: &Layout<'_>,
    config: &mut Table,
    attachments: &[Attachment],
    load_mode: LoadMode,
    problem: &mut Problem,
) -> Result<Vec<Subtask>> {
    let mut subtasks = Vec::new();
    for (value, position) in config.take_list("subtasks").iter().zip(1..) {
        subtasks.push(Subtask::read(layout, value.table()?, position, problem)?);
    }
    // A list of cases at the top level replaces all subtasks.
    let mut whole = Subtask::new("1".into(), problem.settings.limits);
    whole.read_cases(layout, config, problem)?;
    if !whole.cases.is_empty() {
        subtasks = vec![Subtask {
            aggregation: Some(ScoreAggregation::Sum),
            ..whole
        }];
    }
    let uses_file_names = subtasks.iter().all(|subtask| subtask.cases.is_empty());
    if uses_file_names {
        match_names(layout, &mut subtasks, problem)?;
    }
    sort_by_id(&mut subtasks, |subtask| subtask.rank);

    let unused = unused_files(layout, &subtasks, attachments);
    let rule = if uses_file_names {
        "Hydro takes only numbered pairs such as 1.in and 1.out, unless `cases` lists others"
    } else {
        "the problem's settings list other cases"
    };
    if subtasks.iter().all(|subtask| subtask.cases.is_empty()) && load_mode == LoadMode::Whole {
        return Err(plain::no_cases_in(&layout.package.root, &unused)
            .help(rule)
            .into());
    } else if !unused.is_empty() {
        problem.warnings.push(format!(
            "left out, because {rule}: {}",
            text::list(&unused, plain::MAX_LISTED)
        ));
    }
    Ok(subtasks)
}

/// The files of the problem that look like test data and that nothing uses.
fn unused_files(
    layout: &Layout<'_>,
    subtasks: &[Subtask],
    attachments: &[Attachment],
) -> Vec<String> {
    let cases = subtasks.iter().flat_map(|subtask| &subtask.cases);
    let files = cases.flat_map(|(case, _)| case.answer.iter().chain([&case.input]));
    let used: BTreeSet<&PathBuf> = files
        .chain(attachments.iter().map(|attachment| &attachment.path))
        .collect();
    let is_unused = |path: &Path| {
        !used.contains(&path.to_owned())
            && path
                .canonical()
                .is_ok_and(|real| !real.is_dir() && !used.contains(&real))
            && !os::is_compiled(path)
    };
    // An export keeps the downloads of its statement, such as samples, in additional_file/.
    let walk = walkdir::WalkDir::new(&layout.package.root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = walk.filter_entry(|entry| {
        !is_litter(entry.file_name()) && entry.file_name() != "additional_file"
    });
    let unused = entries
        .flatten()
        .filter(|entry| is_unused(entry.path()) && looks_like_test_data(entry.relative_path()));
    unused.map(|entry| text::path(entry.path())).collect()
}

impl Subtask {
    fn new(id: String, limits: Limits) -> Self {
        Self {
            id,
            rank: None,
            score: None,
            aggregation: None,
            needs: Vec::new(),
            limits,
            lists_cases: false,
            cases: Vec::new(),
        }
    }

    /// Reads one item of the list `subtasks`, whose position is counted from 1.
    fn read(
        layout: &Layout<'_>,
        mut table: Table,
        position: usize,
        problem: &mut Problem,
    ) -> Result<Self> {
        let aggregations = [
            ("min", ScoreAggregation::Min),
            ("max", ScoreAggregation::Max),
            ("sum", ScoreAggregation::Sum),
        ];
        let id = table.get("id", Value::text)?;
        let mut subtask = Self {
            rank: id.as_ref().and_then(|id| id.parse().ok()),
            id: id.unwrap_or(position.to_string()),
            lists_cases: table.has("cases"),
            score: take_score(&mut table)?,
            aggregation: table.get("type", |value| value.choice(&aggregations))?,
            needs: table.take_list("if"),
            limits: limits::read(&mut table, problem.settings.limits)?,
            cases: Vec::new(),
        };
        subtask.read_cases(layout, &mut table, problem)?;
        table.finish("", &mut problem.warnings);
        Ok(subtask)
    }

    /// Reads the list `cases` of a table into this subtask.
    fn read_cases(
        &mut self,
        layout: &Layout<'_>,
        table: &mut Table,
        problem: &mut Problem,
    ) -> Result<()> {
        let file = |name: &Value| match name.text()?.as_str() {
            "" | EMPTY_FILE => Ok(PathBuf::from(os::NULL_DEVICE)),
            _ => layout.file(name),
        };
        let mut cases = Vec::new();
        for value in table.take_list("cases") {
            let mut table = value.table()?;
            let input = table
                .take("input")
                .ok_or_else(|| value.error("needs an `input`"))?;
            let mut answer = table.get("output", file)?;
            // A checker may need no answer, and then gets an empty file.
            if answer.is_none() && problem.task.checker.is_some() {
                answer = Some(os::NULL_DEVICE.into());
            }
            let case = Case {
                name: stem(Path::new(&input.text()?)),
                input: file(&input)?,
                answer,
                settings: CaseSettings {
                    limits: limits::read(&mut table, self.limits)?,
                    ..problem.settings.clone()
                },
                ..Case::default()
            };
            let id = table.get("id", Value::text)?.and_then(|id| id.parse().ok());
            cases.push((id, (case, take_score(&mut table)?)));
            table.finish("", &mut problem.warnings);
        }
        sort_by_id(&mut cases, |(id, _)| *id);
        self.cases = cases.into_iter().map(|(_, case)| case).collect();
        Ok(())
    }
}

/// The names that Hydro looks at in a folder: its own files, and those in input/ and output/.
fn listing(layout: &Layout<'_>, folder: &Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for inner in ["", "input/", "output/"] {
        if !folder.join(inner).is_dir() {
            continue;
        }
        for entry in layout.package.entries(folder.join(inner))? {
            if pairing::is_test_name(&entry) {
                // This refuses a link that leads out of the package.
                layout.package.find(&entry)?;
            }
            if entry.is_file() {
                names.insert(format!("{inner}{}", file_name(&entry)));
            }
        }
    }
    Ok(names)
}

/// Adds the cases that Hydro finds by the names of the files, from the folder that has the most of
/// them.
fn match_names(
    layout: &Layout<'_>,
    subtasks: &mut Vec<Subtask>,
    problem: &mut Problem,
) -> Result<()> {
    let count = subtasks.len();
    subtasks.retain(|subtask| subtask.rank.is_some() || !subtask.lists_cases);
    if subtasks.len() < count {
        let place = text::path(layout.settings_folder());
        problem.warnings.push(format!(
            "{place}: subtasks with no `id` and no cases are ignored, as Hydro ignores them"
        ));
    }
    for subtask in subtasks.iter_mut().filter(|subtask| subtask.rank.is_some()) {
        subtask.aggregation.get_or_insert(ScoreAggregation::Min);
    }
    let listings: Vec<_> = layout
        .folders
        .iter()
        .map(|folder| listing(layout, folder))
        .collect::<Result<_>>()?;
    let mut choices = Vec::new();
    for (folder, files) in layout.folders.iter().zip(&listings) {
        let mut matches = names::find(files);
        // An input with no answer is a case only in an interactive problem that has no answers at
        // all.
        if problem.task.interactor.is_none() || matches.iter().any(|found| found.answer.is_some()) {
            matches.retain(|found| found.answer.is_some());
        }
        choices.push((folder, matches));
    }
    let most = choices
        .into_iter()
        .rev()
        .max_by_key(|(_, matches)| matches.len());
    let Some((folder, matches)) = most else {
        return Ok(());
    };

    // A case has the name that it would have in a plain folder of tests.
    let files = matches
        .iter()
        .flat_map(|found| found.answer.into_iter().chain([found.input]));
    let files: Vec<PathBuf> = files.map(PathBuf::from).collect();
    let pairs = pairing::pair(&files).pairs;
    let case_names: BTreeMap<&Path, &String> = pairs
        .iter()
        .flat_map(|pair| pair.inputs.iter().map(|&input| (input, &pair.name)))
        .collect();
    let mut indices: BTreeMap<String, usize> = subtasks
        .iter()
        .map(|subtask| subtask.id.clone())
        .zip(0..)
        .collect();
    for found in matches {
        let id = found.subtask.to_string();
        let index = *indices.entry(id.clone()).or_insert_with(|| {
            subtasks.push(Subtask::new(id, problem.settings.limits));
            subtasks.len() - 1
        });
        let subtask = &mut subtasks[index];
        subtask.rank = Some(found.subtask as f64);
        subtask.aggregation.get_or_insert(found.aggregation);
        let input = Path::new(found.input);
        let name = case_names
            .get(input)
            .map_or_else(|| stem(input), |&name| name.clone());
        let case = Case {
            is_sample: plain::is_sample(&name),
            name,
            input: layout.package.file(folder.join(input))?,
            answer: match found.answer {
                Some(answer) => Some(layout.package.file(folder.join(answer))?),
                None => None,
            },
            settings: CaseSettings {
                limits: subtask.limits,
                ..problem.settings.clone()
            },
            ..Case::default()
        };
        subtask.cases.push((case, None));
    }
    Ok(())
}
