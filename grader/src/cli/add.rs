//! `judge add`, which adds a case to a folder or a problem.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::os;
use judge_base::text;
use judge_workflows::add::{AddOptions, Added, Addition};

use super::flags::{ExecutionArgs, SolutionArgs};
use super::{Status, input, session};
use crate::render::terminal::{self, DIM, GOOD, labelled, paint};

/// Add a case to a folder or a problem
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge add b.cpp                                  paste the input and answer
  judge add b.cpp --input big.in --from brute.py   a brute force answers it
  judge add tests/ --input big.in --answer big.ans --name big")]
pub struct Add {
    /// A folder of tests, a problem, or a source, which stands for its tests
    tests: String,
    /// The file with the input [default: standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The file with the answer; `-` is standard input [default: the reference writes it, or you type it]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// The solution that writes the answer. It gets ten times the time limit
    #[arg(long, value_name = "SOLUTION", conflicts_with = "answer")]
    from: Option<String>,
    /// The name of the case; GROUP/NAME also chooses its group [default: the next number]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    settings: SolutionArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

impl Add {
    pub fn execute(&self) -> Result<Status> {
        let stdin = Path::new(input::STDIN);
        for path in self.input.iter().chain(&self.answer) {
            if path != stdin && (!path.exists() || path.is_dir()) {
                return Err(Error::no_file(path));
            }
        }
        let options = AddOptions {
            tests: self.tests.clone(),
            from: self.from.clone(),
            has_answer: self.answer.is_some(),
            name: self.name.clone(),
            offered_name: None,
            settings: self.settings.settings(),
        };
        let (session, screen) = session::open(&self.execution)?;
        let addition = Addition::open(&session, &options)?;
        screen.end_progress();

        let input_path = self.input.as_deref().unwrap_or(stdin);
        let answer_path = self
            .answer
            .as_deref()
            .or(addition.needs_answer().then_some(stdin));
        let is_unasked = self.answer.is_none() || input_path == stdin;
        if answer_path == Some(stdin) && is_unasked && !input::is_keyboard() {
            let help = "give --answer FILE, or --from SOLUTION to have a brute force write it";
            return Err(Error::input("the case has no answer").help(help));
        }
        let input = ask(input_path, "input")?;
        if self.input.is_none() && input.metadata()?.len() == 0 {
            let error = Error::input("the input is empty, so no case was added");
            return Err(error.help(format!(
                "give --input FILE, or paste the input before {}",
                os::END_OF_INPUT_KEY
            )));
        }
        let add = || {
            let answer = answer_path.map(|path| ask(path, "answer")).transpose()?;
            if let Some(answer) = &answer
                && answer.metadata()?.len() == 0
            {
                terminal::warn("the answer is empty");
            }
            addition.add(&input, answer.as_ref())
        };
        let added = add().inspect_err(|_| {
            if !input_path.is_file()
                && let Ok(path) = addition.rescue(&input)
            {
                let path = os::quote(&path.to_string_lossy()).into_owned();
                terminal::warn(format!(
                    "no case was added; to use the input again, give --input {path}"
                ));
            }
        })?;
        terminal::print(&describe(&added), false)?;
        Ok(Status::Passed)
    }
}

/// Reads one side of the case. At the keyboard, it first says which.
fn ask(path: &Path, side: &str) -> Result<File> {
    if path == Path::new(input::STDIN) && input::is_keyboard() {
        let prompt = format!(
            "type or paste the {side}, and then press {} on an empty line",
            os::END_OF_INPUT_KEY
        );
        terminal::print(&[paint(DIM, prompt)], true)?;
    }
    input::read(path)
}

fn describe(added: &Added) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(answer) = &added.written_answer {
        lines.extend(terminal::excerpt("answer", answer));
    }
    let files: Vec<String> = added.files.iter().map(|file| text::path(file)).collect();
    let place = format!("case {}, in {}", added.name, text::list(&files, 2));
    lines.push(labelled(GOOD, "added:", place));
    lines
}
