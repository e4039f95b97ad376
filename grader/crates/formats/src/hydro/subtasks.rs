//! The subtasks and cases of a Hydro problem, as config.yaml lists them or as the files' names tell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::litter::is_litter;
use judge_base::text;
use judge_model::problem::{
    Attachment, Case, CaseSettings, Group, Limits, Problem, ScoreAggregation,
};
use judge_model::program::ELF;

use super::{Data, limits, names};
use crate::package::{MAX_GROUPS, needed_first, stem};
use crate::role_words::looks_like_test_data;
use crate::yaml::{Table, Value};
use crate::{LoadMode, file_name, folder, pairing, read_text};

/// Stands for an empty file.
const NOTHING: &str = "/dev/null";
const TOTAL_POINTS: f64 = 100.0;

struct Subtask {
    id: String,
    /// Its `id`, if it gives one that is a number.
    rank: Option<f64>,
    score: Option<f64>,
    aggregation: Option<ScoreAggregation>,
    needs: Vec<Value>,
    limits: Limits,
    /// Whether it has the key `cases`, even with an empty list.
    lists_cases: bool,
    /// Each with its own score.
    cases: Vec<(Case, Option<f64>)>,
}

/// A score of 0 counts as not given.
fn take_score(table: &mut Table) -> Result<Option<f64>> {
    Ok(table
        .get("score", |value| value.number(0.0..=1e9))?
        .filter(|&score| score != 0.0))
}

/// Sorts by id. An item that has none keeps its place, and no other passes it.
pub fn sort_by_id<T>(items: &mut [T], id: impl Fn(&T) -> Option<f64>) {
    for run in items.split_mut(|item| id(item).is_none()) {
        run.sort_by(|a, b| id(a).unwrap_or(0.0).total_cmp(&id(b).unwrap_or(0.0)));
    }
}

pub fn add(
    data: &Data<'_>,
    config: &mut Table,
    attachments: &[Attachment],
    load_mode: LoadMode,
    problem: &mut Problem,
) -> Result<()> {
    let listed: Vec<Value> = config
        .take("subtasks")
        .iter()
        .flat_map(Value::list)
        .collect();
    let mut subtasks = Vec::new();
    for (value, position) in listed.iter().zip(1..) {
        subtasks.push(Subtask::read(data, value.table()?, position, problem)?);
    }
    let mut whole = Subtask::new("1".into(), problem.settings.limits);
    whole.read_cases(data, config, problem)?;
    if !whole.cases.is_empty() {
        subtasks = vec![Subtask {
            aggregation: Some(ScoreAggregation::Sum),
            ..whole
        }];
    }
    let goes_by_names = subtasks.iter().all(|subtask| subtask.cases.is_empty());
    if goes_by_names {
        match_names(data, &mut subtasks, problem)?;
    }
    sort_by_id(&mut subtasks, |subtask| subtask.rank);

    let unused = unused_files(data, &subtasks, attachments);
    let rule = match goes_by_names {
        true => {
            "Hydro takes only numbered pairs such as 1.in and 1.out, unless `cases` lists others"
        }
        false => "the problem's settings list other cases",
    };
    if subtasks.iter().all(|subtask| subtask.cases.is_empty()) && load_mode == LoadMode::Whole {
        return Err(folder::no_cases_in(&data.package.root, &unused).help(rule));
    } else if !unused.is_empty() {
        problem.warnings.push(format!(
            "left out, because {rule}: {}",
            text::list(&unused, folder::MAX_LISTED)
        ));
    }
    add_groups(data, &subtasks, attachments, load_mode, problem)?;
    name_apart(problem);
    Ok(())
}

fn add_groups(
    data: &Data<'_>,
    subtasks: &[Subtask],
    attachments: &[Attachment],
    load_mode: LoadMode,
    problem: &mut Problem,
) -> Result<()> {
    let fault = |fault: String| Error::input(fault).context(text::path(&data.folders[0]));
    if subtasks.len() > MAX_GROUPS {
        return Err(fault(format!("a problem may have {MAX_GROUPS} subtasks")));
    }
    for (index, subtask) in subtasks.iter().enumerate() {
        if subtask.cases.is_empty() && load_mode == LoadMode::Whole {
            return Err(fault(format!("subtask {} has no cases", subtask.id)));
        } else if subtasks[..index].iter().any(|other| other.id == subtask.id) {
            return Err(fault(format!("two subtasks have the id {}", subtask.id)));
        }
    }
    let position = |needed: &Value| {
        let id = needed.text()?;
        subtasks
            .iter()
            .position(|subtask| subtask.id == id)
            .ok_or_else(|| needed.error(format!("names no subtask: {id}")))
    };
    let needs: Vec<Vec<usize>> = subtasks
        .iter()
        .map(|subtask| subtask.needs.iter().map(position).collect())
        .collect::<Result<_>>()?;
    let has_program = problem.task.checker.is_some() || problem.task.interactor.is_some();
    let scores = shares(
        TOTAL_POINTS,
        subtasks.iter().map(|subtask| subtask.score).collect(),
    );

    let mut groups = vec![0; subtasks.len()];
    for index in needed_first(&needs).map_err(|error| fault(error.message))? {
        let Subtask {
            id,
            aggregation,
            cases,
            ..
        } = &subtasks[index];
        let (aggregation, needs) = (
            aggregation.unwrap_or(ScoreAggregation::Min),
            needs[index].iter().map(|&needed| groups[needed]).collect(),
        );
        let (score, given) = (scores[index], cases.iter().map(|(_, score)| *score));
        let worths = match aggregation {
            ScoreAggregation::Sum => shares(score, given.collect()),
            _ => given.map(|own| own.unwrap_or(score)).collect(),
        };
        // A checker may give a case more than it is worth.
        let could_exceed = has_program || worths.iter().all(|&max_score| max_score > score);
        let cap = Some(score).filter(|_| aggregation == ScoreAggregation::Min && could_exceed);
        let group = problem.scoring.add(Group {
            name: format!("subtask{id}"),
            aggregation,
            needs,
            cap,
            ..Group::default()
        });
        groups[index] = group;
        for ((case, _), max_score) in cases.iter().zip(worths) {
            let settings = CaseSettings {
                max_score,
                ..case.settings.clone()
            };
            problem.add_case(Case {
                group,
                settings,
                attachments: attachments.to_vec(),
                ..case.clone()
            });
        }
    }
    Ok(())
}

/// The files of the problem that look like test data and that nothing uses.
fn unused_files(data: &Data<'_>, subtasks: &[Subtask], attachments: &[Attachment]) -> Vec<String> {
    let cases = subtasks.iter().flat_map(|subtask| &subtask.cases);
    let files = cases.flat_map(|(case, _)| case.answer.iter().chain([&case.input]));
    let used: BTreeSet<&PathBuf> = files
        .chain(attachments.iter().map(|attachment| &attachment.path))
        .collect();
    let is_unused = |path: &Path| {
        !used.contains(&path.to_owned())
            && path
                .canonicalize()
                .is_ok_and(|real| !real.is_dir() && !used.contains(&real))
            && !text::starts_with(path, ELF)
    };
    // An export keeps the downloads of its statement, such as samples, in additional_file/.
    let walk = walkdir::WalkDir::new(&data.package.root)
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

/// Those without a score split what is left in whole points, and the last ones take the remainder.
fn shares(total: f64, given: Vec<Option<f64>>) -> Vec<f64> {
    let left = (total - given.iter().flatten().sum::<f64>()).max(0.0);
    let mut open = given.iter().filter(|score| score.is_none()).count() as f64;
    let each = (left / open).floor();
    let remainder = left - each * open;
    let mut next = || {
        open -= 1.0;
        each + (remainder - open).clamp(0.0, 1.0)
    };
    given
        .iter()
        .map(|score| score.unwrap_or_else(&mut next))
        .collect()
}

/// Subtasks may list the same files.
fn name_apart(problem: &mut Problem) {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for case in &mut problem.cases {
        let count = seen
            .entry(case.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count > 1 {
            case.name = format!("{}#{count}", case.name);
        }
    }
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

    fn read(
        data: &Data<'_>,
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
            needs: table.take("if").iter().flat_map(Value::list).collect(),
            limits: limits::read(&mut table, problem.settings.limits)?,
            cases: Vec::new(),
        };
        subtask.read_cases(data, &mut table, problem)?;
        table.finish("", &mut problem.warnings);
        Ok(subtask)
    }

    fn read_cases(
        &mut self,
        data: &Data<'_>,
        table: &mut Table,
        problem: &mut Problem,
    ) -> Result<()> {
        let file = |name: &Value| match name.text()?.as_str() {
            "" | NOTHING => Ok(PathBuf::from(NOTHING)),
            _ => data.file(name),
        };
        let mut cases = Vec::new();
        for value in table.take("cases").iter().flat_map(Value::list) {
            let mut table = value.table()?;
            let input = table
                .take("input")
                .ok_or_else(|| value.error("needs an `input`"))?;
            let answer = table.get("output", file)?;
            let case = Case {
                name: stem(Path::new(&input.text()?)),
                input: file(&input)?,
                answer: answer.or_else(|| problem.task.checker.as_ref().map(|_| NOTHING.into())),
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
fn listing(data: &Data<'_>, folder: &Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for inner in ["", "input/", "output/"] {
        if !folder.join(inner).is_dir() {
            continue;
        }
        for entry in data.package.entries(folder.join(inner))? {
            if pairing::is_test_name(&entry) {
                // This refuses a link that leads out of the package.
                data.package.find(&entry)?;
            }
            if entry.is_file() {
                names.insert(format!("{inner}{}", file_name(&entry)));
            }
        }
    }
    Ok(names)
}

/// Adds the cases that the names of the files make, from the folder that has the most.
fn match_names(data: &Data<'_>, subtasks: &mut Vec<Subtask>, problem: &mut Problem) -> Result<()> {
    if subtasks
        .extract_if(.., |subtask| subtask.rank.is_none() && subtask.lists_cases)
        .count()
        > 0
    {
        let place = text::path(&data.folders[0]);
        problem.warnings.push(format!(
            "{place}: subtasks with no `id` and no cases are ignored, as Hydro ignores them"
        ));
    }
    for subtask in subtasks.iter_mut().filter(|subtask| subtask.rank.is_some()) {
        subtask.aggregation.get_or_insert(ScoreAggregation::Min);
    }
    let listings: Vec<_> = data
        .folders
        .iter()
        .map(|folder| listing(data, folder))
        .collect::<Result<_>>()?;
    let mut choices = Vec::new();
    for (folder, files) in data.folders.iter().zip(&listings) {
        let mut matches = names::find(files);
        // Only the inputs of an interactive problem that has no answers at all go without one.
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
            is_sample: folder::is_sample(&name),
            name,
            input: data.package.file(folder.join(input))?,
            answer: found
                .answer
                .map(|answer| data.package.file(folder.join(answer)))
                .transpose()?,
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

/// Reads the older config.ini: a count, then `input|output|seconds|score|KiB` for each subtask of one case.
pub fn read_ini(path: &Path, warnings: &mut Vec<String>) -> Result<Table> {
    let (file, text) = (text::path(path), read_text(path)?);
    let folder = path.parent().unwrap_or(path);
    // Its files may lie in folders of their own.
    let locate = |name: &str, folders: [&str; 2]| {
        folders
            .map(|own| format!("{own}/{name}"))
            .into_iter()
            .find(|name| folder.join(name).exists())
            .unwrap_or(name.into())
    };
    // Hydro reads the digits that a field starts with, so `12.5` is 12.
    let whole_number = |text: &str| {
        text.trim()
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<usize>()
            .ok()
    };
    let count = text.lines().next().and_then(whole_number);
    let count =
        count.ok_or_else(|| Error::input(format!("{file}:1: expected the number of cases")))?;
    let lines: Vec<_> = text
        .lines()
        .zip(1..)
        .skip(1)
        .filter(|(line, _)| !line.trim().is_empty())
        .collect();
    let mismatch = format!(
        "{file} announces {} but lists {}",
        text::count(count, "case"),
        lines.len()
    );
    if lines.len() < count {
        return Err(Error::input(mismatch).help("correct the count on its first line"));
    } else if lines.len() > count {
        warnings.push(format!(
            "{mismatch}; the later lines are ignored, as Hydro ignores them"
        ));
    }
    let mut subtasks = Vec::new();
    for (line, number) in &lines[..count] {
        let [input, output, seconds, score, ref rest @ ..] =
            line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            return Err(Error::input(format!(
                "{file}:{number}: expected input|output|seconds|score|memory"
            )));
        };
        subtasks.push(serde_json::json!({
            "cases": [{ "input": locate(input, ["input", "Input"]), "output": locate(output, ["output", "Output"]) }],
            "time": format!("{seconds}s"),
            "score": whole_number(score),
            "memory": rest.first().and_then(|kib| whole_number(kib)).map(|kib| kib / 1024),
        }));
    }
    Table::parse(
        file,
        &serde_json::json!({ "subtasks": subtasks }).to_string(),
    )
}
