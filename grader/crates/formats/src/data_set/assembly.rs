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
use super::python;
use super::samples::Sample;

/// The name of a Python sample's file.
const PYTHON_FILE: &str = "solution.py";
/// How many other blocks of a reply may be joined to its program.
const MAX_HELPERS: usize = 20;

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

    /// Returns whether a program is one block of a reply, even one that is cut off. That is the
    /// rule of LiveCodeBench's and verl's harnesses, and so of the tasks that have a preamble.
    fn takes_one_block(&self) -> bool {
        matches!(self, Self::Program(Some(host)) | Self::Function { host, .. } if !host.preamble.is_empty())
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
        let blocks = fences::blocks(text);
        let best_block = |wanted: Option<&Language>, definition: &str| {
            let is_whole = |block: &Block<'_>| !block.is_cut_off || self.takes_one_block();
            let rank =
                |block: &&Block<'_>| (rank(block, languages, wanted, definition), is_whole(block));
            blocks.iter().max_by_key(rank)
        };
        match self {
            Self::Program(host) => {
                let wanted = written
                    .map(|it| language_named(languages, it))
                    .transpose()?;
                let block = best_block(wanted.as_ref().map(|it| &*it.1), "");
                let (tag, code) =
                    block.map_or(("", text.to_owned()), |it| (it.tag, it.code.clone()));
                let (name, language) = match wanted {
                    Some(wanted) => wanted,
                    None => language_named(languages, tag)
                        .or_else(|_| language_named(languages, guess(&code)))?,
                };
                let code = match block {
                    Some(block) if language.is("python") => {
                        self.with_helpers(block, &blocks, languages)
                    }
                    _ => code,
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
                let block = best_block(Some(&language), &definition);
                let mut code = block.map_or_else(
                    || text.to_owned(),
                    |block| self.with_helpers(block, &blocks, languages),
                );
                if !sample.is_whole || *starts_every_sample {
                    code = after_prompt(prompt, &code, name.as_deref());
                }
                Ok(Source::Hosted(
                    Bundle::of_source(&language_name, PYTHON_FILE, code).into(),
                    host.clone(),
                ))
            }
            Self::Appended(frame) => {
                let language = languages.named(frame.language())?;
                let block = best_block(Some(&language), frame.signature());
                let code = block.map_or(text, |block| &block.code);
                Ok(Source::Bundle(frame.around(code).into()))
            }
        }
    }

    /// Returns a block of Python, with the other blocks that declare what it uses and lacks.
    fn with_helpers(
        &self,
        main: &Block<'_>,
        blocks: &[Block<'_>],
        languages: &Languages,
    ) -> String {
        let mut code = main.code.clone();
        if self.takes_one_block() || blocks.len() == 1 {
            return code;
        }
        let is_python = |tag: &str| {
            tag.is_empty() || language_named(languages, tag).is_ok_and(|it| it.1.is("python"))
        };
        let own = python::definitions(&main.code);
        let candidates = blocks.iter().rev().filter(|block| {
            *block != main
                && !block.is_cut_off
                && is_python(block.tag)
                && python::only_declares(&block.code)
                && !python::uses_at_once(&block.code, &own)
        });
        let mut helpers = Vec::from_iter(
            candidates
                .take(MAX_HELPERS)
                .map(|it| (&it.code, python::declared_names(&it.code))),
        );
        let (is_body, mut declared) = (
            python::is_body(&main.code),
            python::declared_names(&main.code),
        );
        let mut used = python::used_names(&main.code);
        if let (
            Self::Function {
                name: Some(name), ..
            },
            true,
        ) = (self, is_body)
        {
            declared.insert(name);
        }
        while let Some(at) = helpers
            .iter()
            .position(|(_, names)| names.difference(&declared).any(|name| used.contains(name)))
        {
            let (helper, names) = helpers.remove(at);
            declared.extend(names);
            used.extend(python::used_names(helper));
            code = match is_body {
                true => format!("{code}\n{helper}"),
                false => after_prompt(&format!("{helper}\n"), &code, None),
            };
        }
        code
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
///
/// If the code neither continues nor defines the tested `function`, the prompt's stub is deleted.
/// The tests then say that the function is missing, and not that it returned `None`.
fn after_prompt(prompt: &str, code: &str, function: Option<&str>) -> String {
    let is_stub = |name: &&str| {
        let defines = |source| python::definitions(source).contains(name);
        prompt.trim_end().ends_with(['"', '\''])
            && defines(prompt)
            && !defines(code)
            && !python::is_body(code)
    };
    let deletion = function
        .filter(is_stub)
        .map(|name| format!("\ndel {name}\n"));
    let lines = code.split_inclusive('\n');
    let (first, rest): (Vec<_>, Vec<_>) =
        lines.partition(|line| line.starts_with("from __future__ import"));
    [
        first.concat(),
        prompt.into(),
        deletion.unwrap_or_default(),
        rest.concat(),
    ]
    .concat()
}

/// Returns how likely a block is the program of its reply. One in the wanted language is, but one
/// that has the `definition`, or else an indented body, beats an example of its use.
fn rank(
    block: &Block<'_>,
    languages: &Languages,
    wanted: Option<&Language>,
    definition: &str,
) -> (bool, bool, u8) {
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
