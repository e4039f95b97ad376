//! Writes the tests of a task as the cases of a problem.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::units::MIB;
use judge_model::problem::{Case, CaseSettings, IoMode, Limits, Problem, Settings, TaskRules};
use judge_model::program::{Bundle, Host, HostRole, Source};
use serde::Deserialize;
use serde_json::{Value, json};

use super::fields::{Fields, Text, for_python};
use super::{Assembly, ReadOptions, python};
use crate::format::plain;

/// The memory limit where neither the task nor its harness has one.
const DEFAULT_MEMORY: u64 = 4096 * MIB;
/// The CPU time of all the calls that one process makes, unless one call may take longer.
const MAX_CALLS_TIME: Duration = Duration::from_secs(60);

/// A problem whose cases are being written.
pub struct CaseWriter<'a> {
    options: ReadOptions<'a>,
    problem: Problem,
    /// The settings of the cases to come.
    pub settings: CaseSettings,
    /// The input of the last case, if more calls may be added to it.
    calls: Option<BufWriter<fs_err::File>>,
    call_count: usize,
    /// Whether the tester should have numpy loaded ahead.
    tests_use_numpy: bool,
}

impl<'a> CaseWriter<'a> {
    /// Starts with no cases.
    pub fn new(options: ReadOptions<'a>) -> Self {
        let mut problem = Problem {
            folder: options.folder.to_owned(),
            ..Problem::default()
        };
        problem.task.rules.name_files("task");
        let mut writer = Self {
            options,
            problem,
            settings: CaseSettings::default(),
            calls: None,
            call_count: 0,
            tests_use_numpy: false,
        };
        writer.settings.limits.memory = DEFAULT_MEMORY;
        writer.rules().input.mode = IoMode::Stdio;
        writer.rules().output.mode = IoMode::Stdio;
        writer
    }

    /// Returns the rules of the whole task.
    pub fn rules(&mut self) -> &mut TaskRules {
        &mut self.problem.task.rules
    }

    /// Sets the time limit of each test to come, unless the user has given one.
    pub fn limit_time(&mut self, seconds: f64) {
        let own = self.options.settings.time.map(|time| time.0);
        self.settings.limits.time = own.unwrap_or(Duration::from_secs_f64(seconds));
    }

    /// Lets a solution use these files in place of the standard streams.
    pub fn offer_files(&mut self, input: &str, output: &str) -> Result<()> {
        let rules = self.rules();
        for (stream, name) in [(&mut rules.input, input), (&mut rules.output, output)] {
            if !name.is_empty() {
                stream.file_name = Settings::check_file_name(name).map_err(Error::input)?;
                stream.mode = IoMode::Auto;
            }
        }
        Ok(())
    }

    fn next_file(&self, extension: &str) -> PathBuf {
        let number = self.problem.cases.len() + 1;
        self.options.folder.join(format!("{number}.{extension}"))
    }

    fn add(&mut self, name: Option<&str>, answer: Option<PathBuf>) {
        let number = self.problem.cases.len() + 1;
        self.problem.cases.push(Case {
            name: name.map_or_else(|| number.to_string(), str::to_owned),
            input: self.next_file("in"),
            answer,
            settings: self.settings.clone(),
            ..Case::default()
        });
    }

    /// Adds a test of a whole program.
    pub fn add_texts(&mut self, input: &str, answer: &str) -> Result<()> {
        let answer_file = self.next_file("out");
        fs_err::write(self.next_file("in"), input).map_err(Error::storage)?;
        fs_err::write(&answer_file, answer).map_err(Error::storage)?;
        self.add(None, Some(answer_file));
        Ok(())
    }

    /// Adds test code. Each of `tests` runs after `set_up`. `judge_asserts.py` describes the rest.
    pub fn add_asserts(
        &mut self,
        set_up: &str,
        tests: &[String],
        must_define: &[&str],
        context: &str,
    ) -> Result<()> {
        let splits = self.options.splits_tests;
        let is_one_text = tests.len() == 1;
        for tests in tests.chunks(if splits { 1 } else { tests.len().max(1) }) {
            let mut tests = tests.join("\n");
            let mut first_line = 1;
            if !set_up.trim().is_empty() {
                tests = format!("{set_up}\n{tests}");
                first_line += set_up.split('\n').count();
            }
            let tests = tests.replace("\r\n", "\n");
            self.tests_use_numpy |= tests.contains("numpy");
            let mut asserts = Vec::new();
            if splits && is_one_text {
                asserts = python::assert_lines(&tests);
                asserts.retain(|&line| line >= first_line);
            }
            let mut plan = json!({"style": "asserts", "tests": tests, "must_define": must_define, "context": context, "asserts": asserts});
            for case in 0..asserts.len().max(1) {
                plan["only"] = json!(asserts.get(case));
                fs_err::write(self.next_file("in"), plan.to_string()).map_err(Error::storage)?;
                self.add(None, None);
            }
        }
        Ok(())
    }

    /// Adds a call of a function. `judge_calls.py` describes the plan and the test. Calls with a
    /// `set` always share one case, which has that name.
    pub fn add_call(&mut self, plan: &Value, set: Option<&str>, test: &str) -> Result<()> {
        let time = self.settings.limits.time;
        let is_new = match (set, self.problem.cases.last()) {
            (_, None) => true,
            (Some(set), Some(last)) => last.name != set,
            (None, Some(_)) => self.options.splits_tests,
        };
        self.call_count += 1;
        if is_new {
            self.end_calls()?;
            let mut plan = plan.clone();
            plan["seconds"] = time.as_secs_f64().into();
            plan["first_number"] = if set.is_some() { 1 } else { self.call_count }.into();
            let file = fs_err::File::create(self.next_file("in")).map_err(Error::storage)?;
            writeln!(self.calls.insert(BufWriter::new(file)), "{plan}")?;
            self.add(set, None);
        }
        if let (Some(file), Some(case)) = (&mut self.calls, self.problem.cases.last_mut()) {
            writeln!(file, "{}", for_python(test))?;
            // The limit of the whole process also covers the loading of the solution.
            let total = &mut case.settings.limits.time;
            *total = (*total + time).min(MAX_CALLS_TIME.max(time * 2));
        }
        Ok(())
    }

    fn end_calls(&mut self) -> Result<()> {
        Ok(self.calls.take().map_or(Ok(()), |mut file| file.flush())?)
    }

    /// Returns the problem, with the user's settings applied.
    pub fn finish(mut self, assembly: &Assembly) -> Result<Problem> {
        self.end_calls()?;
        let mut problem = self.problem;
        if let Assembly::Function { .. } = assembly {
            let needs = if self.tests_use_numpy {
                "import numpy"
            } else {
                ""
            };
            let bundle = Bundle::of_source("python", "tests.py", needs.into());
            let tester = Source::Hosted(bundle.into(), Host::new(HostRole::Tester));
            problem.task.interactor = Some(tester);
            problem.task.rules.has_tester = true;
            problem.task.rules.raw = true;
        }
        plain::score_evenly(&mut problem);
        let own = self.options.settings;
        let settings = match assembly {
            Assembly::Program(_) => own.clone(),
            _ => Settings {
                memory: own.memory,
                output: own.output,
                ..Settings::default()
            },
        };
        settings.apply_to(&mut problem)?;
        Ok(problem)
    }
}

/// Reads a list of inputs and outputs, which is judged as a folder of tests would be.
pub fn read_plain(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    #[derive(Deserialize)]
    struct Pair<'a> {
        #[serde(borrow)]
        input: Text<'a>,
        output: Text<'a>,
    }
    cases.settings.limits = Limits::default();
    for Pair { input, output } in fields.need::<Vec<_>>("cases")? {
        cases.add_texts(&input.0, &output.0)?;
    }
    Ok(Assembly::Program(Some(Host::new(HostRole::Script))))
}
