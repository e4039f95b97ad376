//! Describes how a problem with no checker compares outputs, and writes that as a checker for a
//! target whose own comparison differs.

use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::{Mode, Rule, Standard};
use judge_model::program::{Bundle, Languages};

use super::{Draft, Program};

/// A comparison of an output with the answer.
#[derive(Clone, Copy, PartialEq)]
pub struct Comparison {
    pub rule: Rule,
    /// Whether line breaks count, although other white space does not. The mode of `rule` is then
    /// void.
    pub is_by_token_lines: bool,
}

impl Comparison {
    /// Returns whether only white space is forgiven, and in this way.
    pub fn is_plain(self, mode: Mode) -> bool {
        !self.is_by_token_lines
            && self.rule
                == Rule {
                    mode,
                    ..Rule::default()
                }
    }

    /// Returns a testlib checker in C that compares in this way.
    pub fn checker(self) -> Program {
        let Rule {
            mode,
            tolerance,
            ignore_case,
        } = self.rule;
        let mode = match mode {
            _ if self.is_by_token_lines => "TOKEN_LINES",
            Mode::Tokens => "TOKENS",
            Mode::Lines => "LINES",
            Mode::Exact => "EXACT",
        };
        let (absolute, relative, covers_integers) = tolerance.map_or((-1.0, -1.0, false), |it| {
            (it.absolute, it.relative, it.covers_integers)
        });
        let source = format!(
            "#define MODE {mode}\n#define IGNORE_CASE {}\n#define ABSOLUTE {absolute:e}\n#define RELATIVE {relative:e}\n\
            #define COVERS_INTEGERS {}\n{}",
            u8::from(ignore_case),
            u8::from(covers_integers),
            include_str!("compare.c"),
        );
        Program {
            bundle: Arc::new(Bundle::of_source("c", "compare.c", source)),
            language: Languages::built_in().named("c").ok(),
        }
    }
}

impl Draft<'_> {
    /// Returns the name in testlib of the problem's standard checker, if it has one there.
    pub(super) fn standard_name(&self) -> Option<&'static str> {
        let standard = self.problem.task.rules.standard?;
        Standard::names()
            .into_iter()
            .rfind(|name| Standard::named(name) == Some(standard))
    }

    /// Returns how outputs are compared if no checker decides.
    pub(super) fn comparison(&mut self) -> Result<Comparison> {
        let by = |rule, is_by_token_lines| {
            Ok(Comparison {
                rule,
                is_by_token_lines,
            })
        };
        match self.problem.task.rules.standard {
            None => by(self.settings().rule, false),
            Some(it @ (Standard::Sequence(_) | Standard::Single(_) | Standard::Strict)) => {
                by(it.nearest_rule(), false)
            }
            Some(Standard::Lines) => by(
                Rule {
                    mode: Mode::Lines,
                    ..Rule::default()
                },
                false,
            ),
            Some(Standard::TokenLines) => by(Rule::default(), true),
            Some(it @ (Standard::FilledLines | Standard::NumberLines(_))) => {
                self.warn("the comparison now takes any white space between two tokens");
                by(
                    Rule {
                        mode: Mode::Tokens,
                        ..it.nearest_rule()
                    },
                    false,
                )
            }
            Some(_) => {
                let name = self
                    .standard_name()
                    .map_or("of this format".into(), |name| format!("std::{name}"));
                Err(self
                    .refuse(format!("the built-in checker {name}"))
                    .help("give a checker with --checker"))
            }
        }
    }
}
