//! Reads the tests of a task in the source layout: its subtasks from subtasks.json, and their tests
//! from tests/mapping or else from gen/data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::error::Result;

use super::export::stored_test;
use super::{Kind, SUBTASKS_FILE, missing_program, read_json, require};
use crate::error::{LoadCause, LoadError};
use crate::format::cms::programs;
use crate::format::cms::test_plan::{Command, Subtask, Test, TestPlan};
use crate::shared::files::read_text;
use crate::shared::package::Package;
use crate::shared::yaml::Value;

/// The indices of the tests of each subtask, by its name.
type Members = BTreeMap<String, BTreeSet<usize>>;

/// Reads the tests and the subtasks.
pub fn read(package: &Package<'_>, kind: Kind, warnings: &mut Vec<String>) -> Result<TestPlan> {
    let (mut plan, mut members) = match stored(package)? {
        Some(stored) => stored,
        None => described(package, kind)?,
    };
    let file = package.file(SUBTASKS_FILE)?;
    let mut json = read_json(&file)?;
    let mut shared = json.take_list("global_validators");
    shared.extend(json.take_list("subtask_sensitive_validators"));
    let mut subtasks = Vec::new();
    for (name, value) in require(&mut json, "subtasks", &file)?.table()?.rest() {
        let mut table = value.table()?;
        let index = table.get("index", |it| it.number(0.0..=1e9))?;
        let subtask = Subtask {
            points: require(&mut table, "score", &file)?.points()?,
            tests: members.remove(&name).unwrap_or_default(),
            name,
        };
        for value in shared.iter().chain(&table.take_list("validators")) {
            let command = validator(package, value, &subtask.name)?;
            for &test in &subtask.tests {
                plan.tests[test].validators.insert(command.clone());
            }
        }
        table.finish("text description", warnings);
        subtasks.push((index.map(|index| index as u64), subtask));
    }
    json.finish("", warnings);
    if let Some(name) = members.keys().next() {
        let message = format!("the subtask `{name}` is not in {SUBTASKS_FILE}");
        return Err(LoadError::in_file(LoadCause::InvalidValue, &plan.file, message).into());
    }
    subtasks.sort_by_key(|(index, _)| *index);
    plan.subtasks = subtasks.into_iter().map(|(_, subtask)| subtask).collect();
    Ok(plan)
}

/// Reads a command such as `validator.cpp --group {subtask}`.
fn validator(package: &Package<'_>, value: &Value, subtask: &str) -> Result<Command> {
    let words = shell_words::split(&value.text()?)
        .map_err(|error| value.error(format!("has a {error}")))?;
    let mut words = words.iter().map(|word| word.replace("{subtask}", subtask));
    let name = words.next().ok_or_else(|| value.error("is empty"))?;
    Ok(Command {
        program: program(package, &format!("validator/{name}"))?,
        arguments: words.collect(),
    })
}

/// Finds a program that is named with or without its extension.
fn program(package: &Package<'_>, name: &str) -> Result<PathBuf> {
    let found = programs::find(package, &[name.trim_end_matches(".exe")])?;
    Ok(found.ok_or_else(|| missing_program(&package.root, name))?)
}

/// Reads the tests that TPS has generated. Returns `None` unless all their inputs are there.
fn stored(package: &Package<'_>) -> Result<Option<(TestPlan, Members)>> {
    let Some(file) = package.find("tests/mapping")? else {
        return Ok(None);
    };
    let (mut tests, mut members, mut indices) = (Vec::new(), Members::new(), BTreeMap::new());
    let text = read_text(&file)?;
    for (subtask, name) in text.lines().filter_map(|line| line.trim().split_once(' ')) {
        let index = *indices.entry(name).or_insert(tests.len());
        if index == tests.len() {
            let Some(test) = stored_test(package, name)? else {
                return Ok(None);
            };
            tests.push(test);
        }
        members.entry(subtask.into()).or_default().insert(index);
    }
    let plan = TestPlan {
        file,
        tests,
        ..TestPlan::default()
    };
    Ok((!members.is_empty()).then_some((plan, members)))
}

/// Reads gen/data.
fn described(package: &Package<'_>, kind: Kind) -> Result<(TestPlan, Members)> {
    let mut reader = Reader {
        package,
        kind,
        plan: TestPlan {
            file: package.file("gen/data")?,
            frame: frame(package)?,
            ..TestPlan::default()
        },
        line: 0,
        generators: BTreeMap::new(),
        subtask_names: Vec::new(),
        test_names: BTreeSet::new(),
        prefix: String::new(),
        own_count: 0,
    };
    for line in read_text(&reader.plan.file)?.lines().map(str::trim) {
        reader.line += 1;
        if !line.is_empty() && !line.starts_with('#') {
            reader.read_line(line)?;
        }
    }
    let mut members = Members::new();
    for set in std::mem::take(&mut reader.plan.subtasks) {
        if reader.subtask_names.contains(&set.name) {
            members.entry(set.name).or_default().extend(set.tests);
        }
    }
    Ok((reader.plan, members))
}

/// Reads what is put before and after every input, if there is any.
fn frame(package: &Package<'_>) -> Result<Option<[Vec<u8>; 2]>> {
    let read = |name: &str| -> Result<Vec<u8>> {
        let Some(path) = package.find(name)? else {
            return Ok(Vec::new());
        };
        Ok(fs_err::read(&path).map_err(|error| LoadError::io(&path, error))?)
    };
    let frame = [read("gen/input.header")?, read("gen/input.footer")?];
    Ok(frame.iter().any(|part| !part.is_empty()).then_some(frame))
}

struct Reader<'a> {
    package: &'a Package<'a>,
    kind: Kind,
    /// Its subtasks are all the sets of tests so far, also those that `@testset` has opened.
    plan: TestPlan,
    /// The number of the line that is being read.
    line: usize,
    /// The paths of the generators that have been found, by name.
    generators: BTreeMap<String, PathBuf>,
    /// The names of the sets that `@subtask` has opened.
    subtask_names: Vec<String>,
    test_names: BTreeSet<String>,
    /// What the names of the current set's own tests start with.
    prefix: String,
    /// How many tests of its own the current set has.
    own_count: usize,
}

impl Reader<'_> {
    fn error(&self, message: impl std::fmt::Display) -> LoadError {
        LoadError::at_line(LoadCause::InvalidValue, &self.plan.file, self.line, message)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let words = shell_words::split(line)
            .map_err(|error| self.error(format!("the line has a {error}")))?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let tests = match words[..] {
            [keyword @ ("@subtask" | "@testset"), name, ..] => return self.open(keyword, name),
            _ if self.plan.subtasks.is_empty() => {
                return Err(self.error("this line must follow `@subtask NAME`").into());
            }
            ["@include", ref names @ ..] => self.included(names)?,
            [command, ref arguments @ ..] if !command.starts_with('@') => {
                vec![self.add_test(command, arguments)?]
            }
            _ => {
                return Err(self
                    .error(format!("`{line}` is not a command of TPS"))
                    .into());
            }
        };
        if let Some(set) = self.plan.subtasks.last_mut() {
            set.tests.extend(tests);
        }
        self.plan.check_size()
    }

    fn open(&mut self, keyword: &str, name: &str) -> Result<()> {
        (self.prefix, self.own_count) = (name.to_owned(), 0);
        if keyword == "@subtask" {
            self.prefix = self.subtask_names.len().to_string();
            self.subtask_names.push(name.to_owned());
        }
        self.plan.add_subtask(Subtask {
            name: name.to_owned(),
            ..Subtask::default()
        })
    }

    fn included(&self, names: &[&str]) -> Result<Vec<usize>> {
        let mut tests = BTreeSet::new();
        for name in names {
            let set = self.plan.subtasks.iter().find(|set| set.name == *name);
            let unknown = || self.error(format!("no earlier set of tests is called `{name}`"));
            tests.extend(&set.ok_or_else(unknown)?.tests);
        }
        Ok(Vec::from_iter(tests))
    }

    /// Adds the test that a line describes, and returns its index.
    fn add_test(&mut self, command: &str, arguments: &[&str]) -> Result<usize> {
        let index = self.plan.tests.len();
        self.own_count += 1;
        let mut test = Test {
            name: match self.kind {
                Kind::OutputOnly => format!("{:02}", index + 1),
                _ => format!("{}-{:02}", self.prefix, self.own_count),
            },
            ..Test::default()
        };
        if !self.test_names.insert(test.name.clone()) {
            return Err(self
                .error(format!("two tests are called {}", test.name))
                .into());
        }
        match (command, arguments) {
            ("manual", [name]) => test.input = self.package.file(format!("gen/manual/{name}"))?,
            ("copy", [path]) => test.input = self.package.file(Path::new("gen").join(path))?,
            ("manual" | "copy", _) => {
                return Err(self.error(format!("`{command}` takes one file")).into());
            }
            _ => {
                if !self.generators.contains_key(command) {
                    let path = program(self.package, &format!("gen/{command}"))?;
                    self.generators.insert(command.to_owned(), path);
                }
                test.input = self.package.root.join(format!("tests/{}.in", test.name));
                test.generator = Some(Command {
                    program: self.generators[command].clone(),
                    arguments: arguments.iter().map(|&word| word.to_owned()).collect(),
                });
            }
        }
        self.plan.tests.push(test);
        Ok(index)
    }
}
