//! Reads the list of tests in gen/GEN, or in task-maker's richer gen/cases.gen.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};

use super::programs;
use super::test_plan::{Command, Subtask, Test, TestPlan};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_text;
use crate::shared::package::Package;

/// The name under which cases.gen declares the program that is used unless another is chosen.
const DEFAULT: &str = "default";
/// A validator expects the name of a file, and judge gives it the input on standard input.
const INPUT_FILE: &str = "/dev/stdin";

/// Reads the tests and subtasks. Without a list, the tests are the files in input/.
pub fn read(package: &Package<'_>) -> Result<TestPlan> {
    let mut reader = Reader {
        package,
        plan: TestPlan::default(),
        line: 0,
        generators: Declared::default(),
        validators: Declared::default(),
        inclusions: Vec::new(),
    };
    if let Some(file) = package.find("gen/cases.gen")? {
        reader.read_lines(file, Reader::cases_line)?;
    } else if let Some(file) = package.find("gen/GEN")? {
        if let Some(path) = programs::find(package, &["gen/generator", "gen/generatore"])? {
            reader.generators.declare(DEFAULT, path, &[]);
        }
        if let Some(path) = programs::find(package, &["gen/validator", "gen/valida"])? {
            let arguments = ["$INPUT", "$ST_NUM_FROM_1"];
            reader.validators.declare(DEFAULT, path, &arguments);
        }
        reader.read_lines(file, Reader::gen_line)?;
    } else {
        reader.plan.file = package.root.join("input");
        while let Some(test) = stored_test(package, reader.plan.tests.len())? {
            reader.plan.tests.push(test);
        }
    }
    Ok(reader.plan)
}

/// The path that the input or the output of a test has in the package. `kind` says which.
pub fn stored_path(package: &Package<'_>, kind: &str, index: usize) -> PathBuf {
    package.root.join(format!("{kind}/{kind}{index}.txt"))
}

/// The test with this index, if the package holds its input.
pub fn stored_test(package: &Package<'_>, index: usize) -> Result<Option<Test>> {
    let Some(input) = package.find(stored_path(package, "input", index))? else {
        return Ok(None);
    };
    Ok(Some(Test {
        name: format!("{index:03}"),
        input,
        answer: package.find(stored_path(package, "output", index))?,
        ..Test::default()
    }))
}

/// The generators or the validators of a list.
#[derive(Default)]
struct Declared {
    /// The programs by name. A generator's arguments are the names of its parameters.
    commands: BTreeMap<String, Command>,
    /// The name of the one that the current subtask has chosen.
    chosen: Option<String>,
}

impl Declared {
    fn declare(&mut self, name: &str, program: PathBuf, arguments: &[&str]) {
        let arguments = arguments.iter().map(|&word| word.to_owned()).collect();
        let command = Command { program, arguments };
        self.commands.insert(name.to_owned(), command);
    }

    fn current(&self) -> Option<Command> {
        let name = self.chosen.as_deref().unwrap_or(DEFAULT);
        self.commands.get(name).cloned()
    }
}

/// Where an input comes from, if the package does not hold it.
enum Origin<'a> {
    /// The input is a copy of this file.
    Copy(&'a str),
    /// This generator, if there is one, writes the input when it gets these arguments.
    Run(Option<Command>, Vec<String>),
}

struct Reader<'a> {
    package: &'a Package<'a>,
    plan: TestPlan,
    /// The number of the line that is being read.
    line: usize,
    generators: Declared,
    validators: Declared,
    /// The index of a subtask, the name of one whose tests it also has, and the line that says so.
    inclusions: Vec<(usize, String, usize)>,
}

impl Reader<'_> {
    fn read_lines(&mut self, file: PathBuf, read: fn(&mut Self, &str) -> Result<()>) -> Result<()> {
        let text = read_text(&file)?;
        self.plan.file = file;
        for line in text.lines() {
            self.line += 1;
            read(self, line.trim())?;
        }
        self.resolve_inclusions()
    }

    fn error(&self, message: impl Display) -> Error {
        LoadError::at_line(LoadCause::InvalidValue, &self.plan.file, self.line, message).into()
    }

    fn gen_line(&mut self, line: &str) -> Result<()> {
        let mut parts = line.split('#').map(str::trim);
        let (test, comment) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
        if !test.is_empty() {
            let arguments = test.split_whitespace().map(str::to_owned).collect();
            return self.add_test(Origin::Run(self.generators.current(), arguments));
        }
        match comment.split_once(':') {
            Some(("ST", points)) => self.open_subtask(points.trim(), ""),
            Some(("STNAME", name)) if !name.trim().is_empty() => {
                self.subtask()?.name = name.trim().to_owned();
                Ok(())
            }
            Some(("STDEP", names)) => self.include(names),
            Some(("COPY", path)) => self.add_test(Origin::Copy(path.trim())),
            _ => Ok(()),
        }
    }

    fn cases_line(&mut self, line: &str) -> Result<()> {
        let line = line.split('#').next().unwrap_or("");
        let Some(command) = line.strip_prefix(':') else {
            return match line {
                "" => Ok(()),
                _ => self.add_test(Origin::Run(self.generators.current(), self.words(line)?)),
            };
        };
        let (keyword, rest) = first_word(command);
        let (first, others) = first_word(rest);
        match keyword {
            "GEN" | "VAL" => self.declare_or_choose(keyword == "GEN", first, others),
            "SUBTASK" => self.open_subtask(first, others),
            "STDEP" => self.include(rest),
            "COPY" => self.add_test(Origin::Copy(rest)),
            "RUN" => {
                let generator = self.generators.commands.get(first).cloned();
                self.add_test(Origin::Run(generator, self.words(others)?))
            }
            // A constraint only guards the author against a mistyped argument.
            "CONSTRAINT" => Ok(()),
            _ => Err(self.error(format!("there is no command `{keyword}`"))),
        }
    }

    fn words(&self, text: &str) -> Result<Vec<String>> {
        shell_words::split(text).map_err(|error| self.error(format!("the line has a {error}")))
    }

    /// Declares a program if `rest` has its path, and otherwise chooses it for the subtask.
    fn declare_or_choose(&mut self, is_generator: bool, name: &str, rest: &str) -> Result<()> {
        let declared = match is_generator {
            true => &mut self.generators,
            false => &mut self.validators,
        };
        match Vec::from_iter(rest.split_whitespace())[..] {
            [] if declared.commands.contains_key(name) => declared.chosen = Some(name.to_owned()),
            [] => return Err(self.error(format!("`{name}` has not been declared"))),
            [path] if !is_generator => {
                declared.declare(name, self.package.root.join(path), &["$INPUT", "$ST_NUM"]);
            }
            [path, ref words @ ..] => declared.declare(name, self.package.root.join(path), words),
        }
        Ok(())
    }

    fn open_subtask(&mut self, points: &str, name: &str) -> Result<()> {
        let Ok(points @ 0.0..=1e9) = points.parse() else {
            return Err(self.error(format!("`{points}` is not a number of points")));
        };
        if self.plan.subtasks.is_empty() && !self.plan.tests.is_empty() {
            return Err(self.error("there are tests before the first subtask"));
        }
        (self.generators.chosen, self.validators.chosen) = (None, None);
        self.plan.add_subtask(Subtask {
            name: match name {
                "" => format!("subtask{}", self.plan.subtasks.len()),
                _ => name.to_owned(),
            },
            points,
            ..Subtask::default()
        })
    }

    fn subtask(&mut self) -> Result<&mut Subtask> {
        match self.plan.subtasks.len() {
            0 => Err(self.error("this line must follow the start of a subtask")),
            count => Ok(&mut self.plan.subtasks[count - 1]),
        }
    }

    /// Notes that the current subtask also has the tests of these others.
    fn include(&mut self, names: &str) -> Result<()> {
        self.subtask()?;
        for name in names.split_whitespace() {
            let subtask = self.plan.subtasks.len() - 1;
            self.inclusions.push((subtask, name.into(), self.line));
        }
        Ok(())
    }

    /// Adds to each subtask the tests of all that it includes, directly or not. A name may be that
    /// of a later subtask, and `*` stands for all.
    fn resolve_inclusions(&mut self) -> Result<()> {
        let own = self.plan.subtasks.clone();
        let mut included = vec![BTreeSet::new(); own.len()];
        for (subtask, name, line) in std::mem::take(&mut self.inclusions) {
            let named =
                Vec::from_iter((0..own.len()).filter(|&it| name == "*" || own[it].name == name));
            if named.is_empty() {
                self.line = line;
                return Err(self.error(format!("no subtask is called `{name}`")));
            }
            included[subtask].extend(named);
        }
        for subtask in 0..own.len() {
            let (mut pending, mut is_seen) = (vec![subtask], vec![false; own.len()]);
            while let Some(next) = pending.pop() {
                self.plan.subtasks[subtask].tests.extend(&own[next].tests);
                let is_new = |other: &&usize| !std::mem::replace(&mut is_seen[**other], true);
                pending.extend(included[next].iter().filter(is_new));
            }
            self.plan.check_size()?;
        }
        Ok(())
    }

    fn add_test(&mut self, origin: Origin<'_>) -> Result<()> {
        let index = self.plan.tests.len();
        let test = match stored_test(self.package, index)? {
            Some(test) => test,
            None => self.absent_test(index, origin)?,
        };
        self.plan.tests.push(test);
        if let Some(subtask) = self.plan.subtasks.last_mut() {
            subtask.tests.insert(index);
        }
        self.plan.check_size()
    }

    /// Describes how to make a test that input/ does not hold.
    fn absent_test(&self, index: usize, origin: Origin<'_>) -> Result<Test> {
        let mut test = Test {
            name: format!("{index:03}"),
            input: stored_path(self.package, "input", index),
            ..Test::default()
        };
        let count = self.plan.subtasks.len();
        let name = self.plan.subtasks.last().map_or("", |it| &it.name);
        let mut variables = BTreeMap::from([
            ("$INPUT".to_owned(), INPUT_FILE.to_owned()),
            ("$ST_NUM".into(), count.saturating_sub(1).to_string()),
            ("$ST_NUM_FROM_1".into(), count.max(1).to_string()),
            ("$ST_NAME".into(), name.into()),
        ]);
        match origin {
            Origin::Copy(path) => {
                test.input = self.package.file(Path::new(path))?;
                test.answer = (self.package).find(stored_path(self.package, "output", index))?;
            }
            Origin::Run(Some(generator), arguments) => {
                let parameters = generator.arguments.iter().map(|name| format!("${name}"));
                variables.extend(parameters.zip(arguments.clone()));
                test.generator = Some(Command {
                    arguments,
                    ..generator
                });
            }
            Origin::Run(None, _) => {
                let message =
                    format!("there is no input/input{index}.txt, and no generator for it");
                return Err(self.error(message));
            }
        }
        if let Some(mut validator) = self.validators.current() {
            for word in &mut validator.arguments {
                if let Some(value) = variables.get(word) {
                    word.clone_from(value);
                }
            }
            test.validators.insert(validator);
        }
        Ok(test)
    }
}

/// Splits a text into its first word and the rest, both without white space around them.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (first, rest.trim())
}
