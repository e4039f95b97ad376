//! Makes a program of a sample: it takes the code out of the reply, finds its language, and adds
//! what the task puts around it.

use std::path::Path;
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_model::program::{Bundle, Host, HostRole, Language, Languages, Source};
use judge_model::report::CaseResult;
use judge_model::verdict::Verdict;

use super::appended::Frame;
use super::fences::{self, Block};
use super::samples::Sample;

/// The name of a Python sample's file.
const PYTHON_FILE: &str = "solution.py";

/// The names that replies and records use for a language, beside judge's own and the extensions.
const ALIASES: [(&str, &str); 7] = [
    ("python", "py"),
    ("python3", "py"),
    ("c#", "cs"),
    ("golang", "go"),
    ("node", "js"),
    ("nodejs", "js"),
    ("go_test.go", "go"),
];
/// What shows beyond doubt that a program with no named language is not in Python.
const SIGNS: [(&str, &str); 5] = [
    ("#include <", "cpp"),
    ("#include<", "cpp"),
    ("public static void main", "java"),
    ("fn main(", "rs"),
    ("package main", "go"),
];

/// How the samples of a task become programs.
pub enum Assembly {
    /// A sample is a whole program in any language. One in Python 3 runs under this host, if there
    /// is one.
    Program(Option<Host>),
    /// A sample defines functions in Python.
    Function {
        /// The host that lets the tester call them.
        host: Host,
        /// What goes before a completion.
        prompt: String,
        /// Whether the prompt also goes before a whole program, which may rely on its imports.
        starts_every_sample: bool,
        /// The function that is tested, if that is known.
        name: Option<String>,
    },
    /// A sample is a function, which is built together with its tests.
    Appended(Frame),
}

/// Returns the name by which judge knows a language or a dialect, and its row.
pub fn language_named(languages: &Languages, written: &str) -> Result<(String, Arc<Language>)> {
    let lower = written.to_lowercase();
    let alias = ALIASES.iter().find(|(alias, _)| *alias == lower);
    let name = alias.map_or(&*lower, |(_, name)| name);
    let by_extension = languages.of_file(Path::new(&format!("main.{name}")));
    match (languages.named(name), by_extension) {
        (Ok(language), _) => Ok((name.to_owned(), language)),
        (_, Some(language)) => Ok((language.name.clone(), language.clone())),
        (Err(error), None) => Err(error),
    }
}

impl Assembly {
    /// Returns the assembly of functions that have no preamble.
    pub(super) fn function(prompt: String, name: Option<String>) -> Self {
        Self::Function {
            host: Host::new(HostRole::Callee),
            prompt,
            starts_every_sample: true,
            name,
        }
    }

    /// Returns the assembly of a function with this name, or of a whole program if that is empty.
    pub(super) fn hosted(host: Host, function: String) -> Self {
        if function.is_empty() {
            return Self::Program(Some(host));
        }
        Self::Function {
            host: Host {
                role: HostRole::Callee,
                ..host
            },
            prompt: String::new(),
            starts_every_sample: false,
            name: Some(function),
        }
    }

    /// Returns the program of a sample. `named` is the language that the user has named for all.
    pub fn source(
        &self,
        sample: &Sample,
        languages: &Languages,
        named: Option<&str>,
    ) -> Result<Source> {
        let text = fences::answer_of(sample.text.trim_start_matches('\u{feff}'));
        let written = sample.language.as_deref().or(named);
        match self {
            Self::Program(host) => {
                let wanted = written
                    .map(|it| language_named(languages, it))
                    .transpose()?;
                let block = best_block(text, languages, wanted.as_ref().map(|it| &*it.1), "");
                let (tag, code) = block.map_or(("", text.to_owned()), |it| (it.tag, it.code));
                let (name, language) = match wanted {
                    Some(wanted) => wanted,
                    None => language_named(languages, tag)
                        .or_else(|_| language_named(languages, guess(&code)))?,
                };
                Ok(match host {
                    Some(host) if language.is("python") => Source::Hosted(
                        Bundle::of_source(&name, PYTHON_FILE, code).into(),
                        host.clone(),
                    ),
                    _ => Source::Bundle(Bundle::of_unnamed_source(&name, &language, code).into()),
                })
            }
            Self::Function {
                host,
                prompt,
                starts_every_sample,
                name,
            } => {
                let (language_name, language) = language_named(languages, written.unwrap_or("py"))?;
                if !language.is("python") {
                    return Err(Error::input(format!(
                        "this task calls a function, which must be in Python 3 and not in {language_name}"
                    )));
                }
                let definition = name
                    .as_ref()
                    .map_or("def ".into(), |name| format!("def {name}("));
                let block = best_block(text, languages, Some(&language), &definition);
                let mut code = block.map_or_else(|| text.to_owned(), |block| block.code);
                if !sample.is_whole || *starts_every_sample {
                    code = after_prompt(prompt, &code);
                }
                Ok(Source::Hosted(
                    Bundle::of_source(&language_name, PYTHON_FILE, code).into(),
                    host.clone(),
                ))
            }
            Self::Appended(frame) => {
                let language = languages.named(frame.language())?;
                let block = best_block(text, languages, Some(&language), frame.signature());
                let code = block.as_ref().map_or(text, |block| &block.code);
                Ok(Source::Bundle(frame.around(code).into()))
            }
        }
    }

    /// Corrects the result of a case whose tests were appended. There a failed test is a crash, and
    /// a wrong output means that the tests did not reach their end.
    pub fn interpret(&self, case: &mut CaseResult) {
        let (Self::Appended(frame), Some(detail)) = (self, &case.detail) else {
            return;
        };
        let lines = detail.stderr.lines.iter().chain(&detail.output.lines);
        let sign = lines
            .chain([&case.message])
            .find(|line| line.contains(frame.failure_sign()));
        match (case.verdict, sign.map(|line| line.trim().to_owned())) {
            (Verdict::Re, Some(line)) => (case.verdict, case.message) = (Verdict::Wa, line),
            (Verdict::Wa, _) => {
                (case.verdict, case.message) = (Verdict::Re, "it ended before the tests did".into())
            }
            _ => {}
        }
    }
}

/// Puts a prompt before Python code, but after its imports from `__future__`, which must be first.
fn after_prompt(prompt: &str, code: &str) -> String {
    let lines = code.split_inclusive('\n');
    let (first, rest): (Vec<_>, Vec<_>) =
        lines.partition(|line| line.starts_with("from __future__ import"));
    format!("{}{prompt}{}", first.concat(), rest.concat())
}

/// Returns the block of a reply that is its program. That is the last one in the wanted language,
/// but one that has the `definition`, or else an indented body, beats a later example of its use.
fn best_block<'a>(
    text: &'a str,
    languages: &Languages,
    wanted: Option<&Language>,
    definition: &str,
) -> Option<Block<'a>> {
    let rank = |block: &Block<'_>| {
        let language = language_named(languages, block.tag).ok().map(|it| it.1);
        let fitness = match (language, wanted) {
            (Some(language), Some(wanted)) if language.family() == wanted.family() => 3,
            // A shell block says how to run the program.
            (Some(language), None) if !language.is("shell") => 3,
            (None, _) if block.tag.is_empty() => 2,
            (Some(_), _) => 1,
            (None, _) => 0,
        };
        let is_body = !definition.is_empty() && block.code.starts_with([' ', '\t']);
        (
            block.code.contains(definition),
            fitness > 1 && is_body,
            fitness,
        )
    };
    fences::blocks(text).into_iter().max_by_key(rank)
}

fn guess(code: &str) -> &'static str {
    let sign_of = |line: &str| {
        SIGNS
            .iter()
            .find(|(sign, _)| line.trim_start().starts_with(sign))
    };
    code.lines()
        .find_map(sign_of)
        .map_or("py", |(_, name)| name)
}
