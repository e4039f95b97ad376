//! The subtasks and cases of a Hydro problem, as config.yaml lists them or as the files' names tell.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Data, read_limits};
use crate::error::{Error, Result};
use crate::load::package::{MOST_GROUPS, needed_first, stem};
use crate::load::yaml::{Table, Value};
use crate::load::{Extent, folder, read_text};
use crate::problem::{Attachment, Case, Fold, Group, Limits, Problem, Terms};
use crate::text;

/// Stands for an empty file.
const NOTHING: &str = "/dev/null";

struct Subtask {
    id: String,
    score: Option<f64>,
    fold: Option<Fold>,
    needs: Vec<Value>,
    limits: Limits,
    /// Each with its own score.
    cases: Vec<(Case, Option<f64>)>,
}

fn score(value: &Value) -> Result<f64> {
    value.number(0.0..=1e9)
}

pub fn add(
    data: &Data<'_>,
    config: &mut Table,
    attachments: &[Attachment],
    extent: Extent,
    problem: &mut Problem,
) -> Result<()> {
    let listed: Vec<Value> = config.take("subtasks").iter().flat_map(Value::list).collect();
    let mut subtasks = Vec::new();
    for (value, position) in listed.iter().zip(1..) {
        subtasks.push(Subtask::read(data, value.table()?, position, problem)?);
    }
    let mut whole = Subtask::new("1".into(), problem.terms.limits);
    whole.read_cases(data, config, problem)?;
    if !whole.cases.is_empty() {
        subtasks = vec![Subtask { fold: Some(Fold::Sum), ..whole }];
    }
    if subtasks.iter().all(|subtask| subtask.cases.is_empty()) {
        match_names(data, &mut subtasks, extent, problem)?;
    }
    let fault = |fault: String| Error::input(fault).about(text::path(&data.folder));
    if subtasks.len() > MOST_GROUPS {
        return Err(fault(format!("a problem may have {MOST_GROUPS} subtasks")));
    }
    for (index, subtask) in subtasks.iter().enumerate() {
        if subtask.cases.is_empty() && extent == Extent::Whole {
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
    let needs: Vec<Vec<usize>> =
        subtasks.iter().map(|subtask| subtask.needs.iter().map(position).collect()).collect::<Result<_>>()?;
    let total = config.get("score", score)?.unwrap_or(100.0);
    let scores = shares(total, subtasks.iter().map(|subtask| subtask.score).collect());

    let mut groups = vec![0; subtasks.len()];
    for index in needed_first(&needs).map_err(|error| fault(error.message))? {
        let Subtask { id, fold, cases, .. } = &subtasks[index];
        let (fold, needs) = (fold.unwrap_or(Fold::Min), needs[index].iter().map(|&needed| groups[needed]).collect());
        let group = problem.scoring.add(Group { name: format!("subtask{id}"), fold, needs, ..Group::default() });
        groups[index] = group;
        let parts = shares(scores[index], cases.iter().map(|(_, score)| *score).collect());
        for ((case, _), part) in cases.iter().zip(parts) {
            let terms = Terms { worth: if fold == Fold::Sum { part } else { scores[index] }, ..case.terms.clone() };
            problem.add_case(Case { group, terms, attachments: attachments.to_vec(), ..case.clone() });
        }
    }
    name_apart(problem);
    Ok(())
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
    given.iter().map(|score| score.unwrap_or_else(&mut next)).collect()
}

/// Subtasks may list the same files.
fn name_apart(problem: &mut Problem) {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for case in &mut problem.cases {
        let count = seen.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            case.name = format!("{}#{count}", case.name);
        }
    }
}

impl Subtask {
    fn new(id: String, limits: Limits) -> Self {
        Self { id, score: None, fold: None, needs: Vec::new(), limits, cases: Vec::new() }
    }

    fn read(data: &Data<'_>, mut table: Table, position: usize, problem: &mut Problem) -> Result<Self> {
        let folds = [("min", Fold::Min), ("max", Fold::Max), ("sum", Fold::Sum)];
        let mut subtask = Self {
            id: table.get("id", Value::text)?.unwrap_or(position.to_string()),
            score: table.get("score", score)?,
            fold: table.get("type", |value| value.choice(&folds))?,
            needs: table.take("if").iter().flat_map(Value::list).collect(),
            limits: read_limits(&mut table, problem.terms.limits)?,
            cases: Vec::new(),
        };
        subtask.read_cases(data, &mut table, problem)?;
        table.finish("", &mut problem.warnings);
        Ok(subtask)
    }

    fn read_cases(&mut self, data: &Data<'_>, table: &mut Table, problem: &mut Problem) -> Result<()> {
        let file = |name: &Value| if name.text()? == NOTHING { Ok(PathBuf::from(NOTHING)) } else { data.file(name) };
        for value in table.take("cases").iter().flat_map(Value::list) {
            let mut table = value.table()?;
            let input = table.take("input").ok_or_else(|| value.error("needs an `input`"))?;
            let answer = table.get("output", file)?;
            let case = Case {
                name: stem(Path::new(&input.text()?)),
                input: file(&input)?,
                answer: answer.or_else(|| problem.method.checker.as_ref().map(|_| NOTHING.into())),
                terms: Terms { limits: read_limits(&mut table, self.limits)?, ..problem.terms.clone() },
                ..Case::default()
            };
            self.cases.push((case, table.get("score", score)?));
            table.finish("id", &mut problem.warnings);
        }
        Ok(())
    }
}

/// A name such as `a2-7` is of subtask 2, which takes the least score. All others add up in subtask 1.
fn match_names(data: &Data<'_>, subtasks: &mut Vec<Subtask>, extent: Extent, problem: &mut Problem) -> Result<()> {
    // This refuses any link that leads out.
    data.package.files_under(&data.folder)?;
    folder::add_cases(problem, &data.folder, extent)?;
    let pattern = regex_lite::Regex::new(r"^\D*0*(\d+)[-_]\d+$").expect("the pattern is valid");
    for case in std::mem::take(&mut problem.cases) {
        let (id, fold) =
            pattern.captures(&case.name).map_or(("1".into(), Fold::Sum), |found| (found[1].to_owned(), Fold::Min));
        let index = subtasks.iter().position(|subtask| subtask.id == id).unwrap_or_else(|| {
            subtasks.push(Subtask::new(id, problem.terms.limits));
            subtasks.len() - 1
        });
        let subtask = &mut subtasks[index];
        subtask.fold.get_or_insert(fold);
        subtask.cases.push((Case { terms: Terms { limits: subtask.limits, ..problem.terms.clone() }, ..case }, None));
    }
    Ok(())
}

/// The older config.ini: a count, then `input|output|seconds|score|KiB` for each case.
pub fn read_ini(path: &Path) -> Result<Table> {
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
    let mut cases = Vec::new();
    for (line, number) in text.lines().zip(1..).skip(1).filter(|(line, _)| !line.trim().is_empty()) {
        let [input, output, seconds, score, ref rest @ ..] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            return Err(Error::input(format!("{file}:{number}: expected input|output|seconds|score|memory")));
        };
        cases.push(serde_json::json!({
            "input": locate(input, ["input", "Input"]),
            "output": locate(output, ["output", "Output"]),
            "time": format!("{seconds}s"),
            "score": score,
            "memory": rest.first().filter(|kib| !kib.is_empty()).map(|kib| format!("{kib}k")),
        }));
    }
    Table::parse(file, &serde_json::json!({ "cases": cases }).to_string())
}
