//! One layer of settings. judge.toml, problem.toml and the flags each give one, and are applied in that order.

use std::path::PathBuf;

use judge_base::error::{Error, Result};
use judge_base::units::{Size, Time};
use judge_compare::{Mode, Tolerance};

use super::{CaseSettings, IoMode, Problem, Protocol};
use crate::program::Source;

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
    pub io: Option<IoMode>,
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
        let ignore_case = self.ignore_case.or(problem.task.ignore_case);
        problem.task.ignore_case = ignore_case;
        problem
            .all_case_settings()
            .for_each(|case_settings| self.apply_to_case(case_settings, ignore_case));
        if self.time.is_some() {
            problem.preparation.timing = None;
        }
        let task = &mut problem.task;
        task.language = self.language.clone().or(task.language.take());
        if self.compare.is_some() || self.tolerance.is_some() || self.ignore_case == Some(true) {
            if self.checker.is_some() {
                return Err(Error::input(
                    "a checker replaces the comparison, so `compare`, `tolerance` and `ignore_case` cannot go with it",
                )
                .help("give one or the other"));
            }
            if task.checker.take().is_some() | task.rules.standard.take().is_some() {
                problem.warnings.push(format!(
                    "{} has a checker, which the comparison that was asked for replaces",
                    problem.name
                ));
            }
        }
        task.checker = self
            .checker
            .as_deref()
            .map(Source::at)
            .or(task.checker.take());
        task.interactor = self
            .interactor
            .as_deref()
            .map(Source::at)
            .or(task.interactor.take());
        let rules = &mut task.rules;
        rules.protocol = self.protocol.unwrap_or(rules.protocol);
        rules.raw = self.raw.unwrap_or(rules.raw);
        if let Some(mode) = self.io {
            (rules.input.mode, rules.output.mode) = (mode, mode);
        }
        match self
            .io_name
            .as_deref()
            .map(|name| (name, name.split_once(',')))
        {
            Some((_, Some((input, output)))) => {
                (rules.input.file_name, rules.output.file_name) =
                    (input.trim().into(), output.trim().into())
            }
            Some((stem, None)) => rules.name_files(stem),
            None => {}
        }
        Ok(())
    }

    fn apply_to_case(&self, case_settings: &mut CaseSettings, ignore_case: Option<bool>) {
        let CaseSettings { limits, rule, .. } = case_settings;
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
