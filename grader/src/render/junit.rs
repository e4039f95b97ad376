//! Writes the JUnit report, which has a test suite for each solution. Its failures are exactly
//! those that fail the command.

use std::io::{self, Write};

use askama::Template;
use judge_base::text::plain;
use judge_model::isolation::IsolationLevel;
use judge_model::report::{CaseResult, Cell, Command, Regression, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::render::terminal;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Document {
    sandbox: IsolationLevel,
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    tests: Vec<Test>,
}

/// One `testcase` element. Its texts have been through `plain`, because XML cannot hold control
/// characters, even as references.
struct Test {
    name: String,
    seconds: f64,
    outcome: Outcome,
    verdict: Verdict,
    message: String,
    details: String,
}

/// How a test ended, in JUnit's terms.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failure,
    Error,
    Skipped,
}

/// Writes a report as JUnit XML.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: Vec<Suite> = report
        .results
        .iter()
        .map(|result| Suite::of(report, result))
        .collect();
    if report.incomplete {
        suites.push(Suite::of_interruption());
    }
    let sandbox = report.sandbox;
    Document { sandbox, suites }.write_into(out)
}

impl Document {
    fn test_count(&self) -> usize {
        self.suites.iter().map(|suite| suite.tests.len()).sum()
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.suites.iter().map(|suite| suite.count(outcome)).sum()
    }
}

impl Suite {
    /// Returns the suite of one solution. If it must pass every case, each case is a test.
    /// Otherwise the one test is whether it got what it should. Each regression is a further test.
    fn of(report: &Report, result: &SolutionResult) -> Self {
        let mut tests = Vec::new();
        if result.must_pass_all() && !result.cases.is_empty() {
            tests.extend(result.cases.iter().map(|case| Test::of_case(report, case)));
        } else {
            tests.push(Test::of_solution(report, result));
        }
        for regression in report.regressions_of(result) {
            tests.push(Test::of_regression(result, regression));
        }
        Self {
            name: plain(result.title()),
            tests,
        }
    }

    /// Returns a suite with one error that says that the run was interrupted. The cases that were
    /// not judged are only skipped, so without this the report would look like a pass.
    fn of_interruption() -> Self {
        let test = Test {
            name: "the run is complete".into(),
            seconds: 0.0,
            outcome: Outcome::Error,
            verdict: Verdict::Skip,
            message: "The run was interrupted, so this report is incomplete.".into(),
            details: String::new(),
        };
        Self {
            name: "judge".into(),
            tests: vec![test],
        }
    }

    fn count(&self, outcome: Outcome) -> usize {
        self.tests
            .iter()
            .filter(|test| test.outcome == outcome)
            .count()
    }

    fn seconds(&self) -> f64 {
        self.tests.iter().fold(0.0, |sum, test| sum + test.seconds)
    }
}

impl Test {
    fn of_case(report: &Report, case: &CaseResult) -> Self {
        let outcome = Outcome::of(
            report,
            case.verdict,
            matches!(case.verdict, Verdict::Ac | Verdict::Ok),
        );
        let details = match outcome {
            Outcome::Passed => String::new(),
            _ => without_colour(&terminal::failure(case)),
        };
        Self {
            name: plain(&case.name),
            seconds: case.cpu_ms / 1000.0,
            outcome,
            verdict: case.verdict,
            message: plain(format!("{}: {}", case.verdict, case.message)),
            details,
        }
    }

    fn of_solution(report: &Report, result: &SolutionResult) -> Self {
        let verdict = Cell { result, index: 0 }.verdict();
        let name = match &result.expected {
            Some(label) => plain(format!("is {label}")),
            None => "builds".into(),
        };
        Self {
            name,
            seconds: result.total_cpu_ms() / 1000.0,
            outcome: Outcome::of(report, verdict, result.passes()),
            verdict,
            message: plain(result.failure_summary()),
            details: without_colour(&terminal::explanation(result, &|_| Vec::new())),
        }
    }

    fn of_regression(result: &SolutionResult, regression: &Regression) -> Self {
        Self {
            name: "no regression".into(),
            seconds: 0.0,
            outcome: Outcome::Failure,
            verdict: result.verdict,
            message: plain(&regression.message),
            details: String::new(),
        }
    }
}

impl Outcome {
    /// Returns the outcome of a test with this verdict. A failure that a baseline tolerates is
    /// skipped.
    fn of(report: &Report, verdict: Verdict, passes: bool) -> Self {
        let is_tolerated = report.tolerates_known_failures && report.command != Command::Grade;
        match verdict {
            Verdict::Je => Self::Error,
            Verdict::Skip => Self::Skipped,
            _ if passes => Self::Passed,
            _ if is_tolerated => Self::Skipped,
            _ => Self::Failure,
        }
    }
}

/// Joins lines that were drawn for the terminal into plain text.
fn without_colour(lines: &[String]) -> String {
    anstream::adapter::strip_str(&lines.join("\n")).to_string()
}
