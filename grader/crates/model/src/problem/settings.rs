//! One layer of settings for a problem. judge.toml, problem.toml and the flags each give one, and
//! they are applied in that order.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::units::{Size, Time};
use judge_compare::{Mode, Standard, Tolerance};

use super::{CaseSettings, IoMode, Objective, Problem, Protocol, TaskRules};
use crate::program::Source;

/// What comes before the name of a built-in checker.
const STANDARD_PREFIX: &str = "std::";

/// The settings that one layer gives. A field that is `None` leaves the problem's value as it is.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The limit on CPU time. It replaces a limit that would be derived from solutions.
    pub time: Option<Time>,
    /// The limit on memory.
    pub memory: Option<Size>,
    /// The limit on output.
    pub output: Option<Size>,
    /// Which differences in white space count.
    pub compare: Option<Mode>,
    /// The absolute or relative error that a number may have.
    pub tolerance: Option<f64>,
    /// Whether upper and lower case count as equal.
    pub ignore_case: Option<bool>,
    /// The language or dialect of the solutions.
    pub language: Option<String>,
    /// The path of the program that decides whether an output is right, or else `std::NAME`.
    pub checker: Option<PathBuf>,
    /// The path of the program that talks to the solution.
    pub interactor: Option<PathBuf>,
    /// How the checker and the interactor are called.
    pub protocol: Option<Protocol>,
    /// Whether the solution uses the standard streams or files.
    pub io: Option<IoMode>,
    /// The names of the input and output files, in a form that [`Self::check_io_name`] accepts.
    pub io_name: Option<String>,
    /// Whether test files are taken byte for byte, without being cleaned.
    pub raw: Option<bool>,
    /// Which scores are the better ones, if they have no ceiling.
    pub objective: Option<Objective>,
}

impl Settings {
    /// Returns the tolerance if it is valid, or else a message for the user.
    pub fn check_tolerance(tolerance: f64) -> Result<f64, String> {
        if tolerance.is_finite() && tolerance >= 0.0 {
            Ok(tolerance)
        } else {
            Err("a tolerance is a number that is not negative, such as 1e-6".into())
        }
    }

    /// Returns the name if it is a file name with no folder, or else a message for the user.
    pub fn check_file_name(name: &str) -> Result<String, String> {
        const MAX_LENGTH: usize = 200;
        if matches!(name, "" | "." | "..") || name.len() > MAX_LENGTH || name.contains(['/', '\0'])
        {
            return Err(format!(
                "`{name}` is not a plain file name; write one like \"maze\""
            ));
        }
        Ok(name.to_owned())
    }

    /// Returns the text if it is a valid `io_name`, or else a message for the user. It is either
    /// one stem, or the whole names of the input and the output with a comma between them.
    pub fn check_io_name(text: &str) -> Result<String, String> {
        if let Some((input, output)) = text.split_once(',')
            && input.trim() == output.trim()
        {
            return Err("the input and the output need names of their own".into());
        }
        for name in text.splitn(2, ',') {
            Self::check_file_name(name.trim())?;
        }
        Ok(text.to_owned())
    }

    /// Returns whether a value of `checker` stands for a built-in checker, and so is no path.
    pub fn is_standard_checker(checker: &Path) -> bool {
        checker.to_string_lossy().starts_with(STANDARD_PREFIX)
    }

    /// Returns the built-in checker that a value of `checker` names, or `None` for a path. Polygon
    /// writes such a name with `.cpp`.
    fn standard_checker(checker: &Path) -> Result<Option<Standard>> {
        let written = checker.to_string_lossy();
        let Some(name) = written.strip_prefix(STANDARD_PREFIX) else {
            return Ok(None);
        };
        let name = name.strip_suffix(".cpp").unwrap_or(name);
        let unknown = || {
            Error::input(format!("there is no standard checker `{name}`"))
                .suggest(name, &Standard::names())
        };
        Standard::named(name).map(Some).ok_or_else(unknown)
    }

    /// Changes a problem by every setting that this layer gives. It fails if the layer gives both a
    /// checker and a way of comparing.
    pub fn apply_to(&self, problem: &mut Problem) -> Result<()> {
        let ignore_case = self.ignore_case.or(problem.task.ignore_case);
        problem.task.ignore_case = ignore_case;
        for case_settings in problem.all_case_settings() {
            self.apply_to_case(case_settings, ignore_case);
        }
        if self.time.is_some() {
            problem.preparation.timing = None;
        }
        if let Some(language) = &self.language {
            problem.task.language = Some(language.clone());
        }
        if self.compare.is_some() || self.tolerance.is_some() || self.ignore_case == Some(true) {
            self.replace_checker_with_comparison(problem)?;
        }
        if let Some(checker) = &self.checker {
            match Self::standard_checker(checker)? {
                Some(standard) => {
                    problem.task.checker = None;
                    problem.task.rules.standard = Some(standard);
                }
                None => problem.task.checker = Some(Source::at(checker)),
            }
        }
        if let Some(interactor) = &self.interactor {
            problem.task.interactor = Some(Source::at(interactor));
        }
        self.apply_to_rules(&mut problem.task.rules);
        if problem.task.rules.has_no_ceiling() {
            problem.remove_ceiling();
        }
        Ok(())
    }

    /// Removes the problem's checker, with a warning, because this layer asks for a comparison.
    fn replace_checker_with_comparison(&self, problem: &mut Problem) -> Result<()> {
        if self.checker.is_some() {
            return Err(Error::input(
                "a checker replaces the comparison, so `compare`, `tolerance` and `ignore_case` cannot go with it",
            )
            .help("give one or the other"));
        }
        let checker = problem.task.checker.take();
        let standard = problem.task.rules.standard.take();
        if checker.is_some() || standard.is_some() {
            problem.warnings.push(format!(
                "{} has a checker, which the comparison that was asked for replaces",
                problem.name
            ));
        }
        Ok(())
    }

    fn apply_to_rules(&self, rules: &mut TaskRules) {
        rules.protocol = self.protocol.unwrap_or(rules.protocol);
        rules.objective = self.objective.or(rules.objective);
        rules.raw = self.raw.unwrap_or(rules.raw);
        if let Some(mode) = self.io {
            rules.input.mode = mode;
            rules.output.mode = mode;
        }
        if let Some(name) = &self.io_name {
            match name.split_once(',') {
                Some((input, output)) => {
                    rules.input.file_name = input.trim().into();
                    rules.output.file_name = output.trim().into();
                }
                None => rules.name_files(name),
            }
        }
    }

    fn apply_to_case(&self, case_settings: &mut CaseSettings, ignore_case: Option<bool>) {
        let CaseSettings { limits, rule, .. } = case_settings;
        if let Some(Time(time)) = self.time {
            limits.time = time;
        }
        if let Some(Size(bytes)) = self.memory {
            limits.memory = bytes;
        }
        if let Some(Size(bytes)) = self.output {
            limits.output = Some(bytes);
        }
        if let Some(mode) = self.compare {
            // A new mode drops the package's own rule on letter case, but not the user's.
            rule.mode = mode;
            rule.ignore_case = false;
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
