//! One layer of settings. judge.toml, problem.toml and the flags each give one, and are applied in that order.

use std::path::PathBuf;

use super::{Problem, Protocol, Terms, Way};
use crate::compare::{Mode, Tolerance};
use crate::error::{Error, Result};
use crate::program::Source;
use crate::units::{Size, Time};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
    pub compare: Option<Mode>,
    pub tolerance: Option<f64>,
    pub ignore_case: Option<bool>,
    pub language: Option<String>,
    pub checker: Option<PathBuf>,
    pub interactor: Option<PathBuf>,
    pub protocol: Option<Protocol>,
    pub io: Option<Way>,
    pub io_name: Option<String>,
    pub raw: Option<bool>,
}

impl Settings {
    pub fn check_tolerance(tolerance: f64) -> Result<f64, String> {
        let is_valid = tolerance.is_finite() && tolerance >= 0.0;
        is_valid
            .then_some(tolerance)
            .ok_or_else(|| "a tolerance is a number that is not negative, such as 1e-6".into())
    }

    pub fn check_file_name(name: &str) -> Result<String, String> {
        let is_valid =
            !matches!(name, "" | "." | "..") && name.len() <= 200 && !name.contains(['/', '\0']);
        is_valid
            .then(|| name.to_owned())
            .ok_or_else(|| format!("`{name}` is not a plain file name; write one like \"maze\""))
    }

    /// A stem, or the input's and the output's whole names with a comma between.
    pub fn check_io_name(text: &str) -> Result<String, String> {
        match text.split_once(',') {
            Some((input, output)) if input.trim() == output.trim() => {
                Err("the input and the output need names of their own".into())
            }
            _ => text
                .splitn(2, ',')
                .try_for_each(|name| Self::check_file_name(name.trim()).map(drop))
                .map(|()| text.to_owned()),
        }
    }

    pub fn apply_to(&self, problem: &mut Problem) -> Result<()> {
        let ignore_case = self.ignore_case.or(problem.method.ignore_case);
        problem.method.ignore_case = ignore_case;
        problem
            .all_terms()
            .for_each(|terms| self.apply_to_terms(terms, ignore_case));
        if self.time.is_some() {
            problem.preparation.timing = None;
        }
        let method = &mut problem.method;
        method.language = self.language.clone().or(method.language.take());
        if self.compare.is_some() || self.tolerance.is_some() || self.ignore_case == Some(true) {
            if self.checker.is_some() {
                return Err(Error::input(
                    "a checker replaces the comparison, so `compare`, `tolerance` and `ignore_case` cannot go with it",
                )
                .remedy("give one or the other"));
            }
            if method.checker.take().is_some() | method.procedure.standard.take().is_some() {
                problem.warnings.push(format!(
                    "{} has a checker, which the comparison that was asked for replaces",
                    problem.name
                ));
            }
        }
        method.checker = self
            .checker
            .as_deref()
            .map(Source::at)
            .or(method.checker.take());
        method.interactor = self
            .interactor
            .as_deref()
            .map(Source::at)
            .or(method.interactor.take());
        let procedure = &mut method.procedure;
        procedure.protocol = self.protocol.unwrap_or(procedure.protocol);
        procedure.raw = self.raw.unwrap_or(procedure.raw);
        if let Some(way) = self.io {
            (procedure.input.way, procedure.output.way) = (way, way);
        }
        match self
            .io_name
            .as_deref()
            .map(|name| (name, name.split_once(',')))
        {
            Some((_, Some((input, output)))) => {
                (procedure.input.file_name, procedure.output.file_name) =
                    (input.trim().into(), output.trim().into())
            }
            Some((stem, None)) => procedure.name_files(stem),
            None => {}
        }
        Ok(())
    }

    fn apply_to_terms(&self, terms: &mut Terms, ignore_case: Option<bool>) {
        let Terms { limits, rule, .. } = terms;
        limits.time = self.time.map_or(limits.time, |time| time.0);
        limits.memory = self.memory.map_or(limits.memory, |size| size.0);
        limits.output = self.output.map(|size| size.0).or(limits.output);
        if let Some(mode) = self.compare {
            (rule.mode, rule.ignore_case) = (mode, false);
        }
        rule.ignore_case = ignore_case.unwrap_or(rule.ignore_case);
        if let Some(error) = self.tolerance {
            rule.tolerance = Some(Tolerance {
                absolute: error,
                relative: error,
                covers_integers: false,
            });
        }
    }
}
