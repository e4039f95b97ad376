//! The JUnit report: a suite for each solution. Its failures are exactly what fails the command.

use std::io::{self, Write};

use askama::Template;
use judge_base::text::plain;
use judge_model::report::{Cell, Command, Report, SolutionResult};
use judge_model::verdict::Verdict;

use crate::render::terminal;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Document {
    suites: Vec<Suite>,
}

struct Suite {
    name: String,
    tests: Vec<Test>,
}

struct Test {
    name: String,
    seconds: f64,
    /// The element that it holds: `failure`, `error`, `skipped`, or none.
    element: &'static str,
    verdict: Verdict,
    message: String,
    details: String,
}

impl Suite {
    fn count(&self, element: &str) -> usize {
        self.tests
            .iter()
            .filter(|test| test.element == element)
            .count()
    }

    fn seconds(&self) -> f64 {
        self.tests.iter().fold(0.0, |sum, test| sum + test.seconds)
    }
}

impl Document {
    fn total(&self, element: &str) -> usize {
        self.suites
            .iter()
            .map(|suite| {
                if element == "any" {
                    suite.tests.len()
                } else {
                    suite.count(element)
                }
            })
            .sum()
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: Vec<Suite> = report
        .results
        .iter()
        .map(|result| suite(report, result))
        .collect();
    if report.incomplete {
        suites.push(interruption());
    }
    Document { suites }.write_into(out)
}

/// Cases that were not judged are `skipped`, which alone would look like a pass.
fn interruption() -> Suite {
    let test = Test {
        name: "the run is complete".into(),
        seconds: 0.0,
        element: "error",
        verdict: Verdict::Skip,
        message: "The run was interrupted, so this report is incomplete.".into(),
        details: String::new(),
    };
    Suite {
        name: "judge".into(),
        tests: vec![test],
    }
}

fn suite(report: &Report, result: &SolutionResult) -> Suite {
    let is_tolerated = report.tolerates_known_failures && report.command != Command::Grade;
    let element = |verdict, passes| match verdict {
        Verdict::Je => "error",
        Verdict::Skip => "skipped",
        _ if passes => "",
        _ if is_tolerated => "skipped",
        _ => "failure",
    };
    // XML cannot hold control characters even as references.
    let test =
        |name: &str, milliseconds: f64, verdict, element, message: &str, lines: Vec<String>| Test {
            name: plain(name),
            seconds: milliseconds / 1000.0,
            element,
            verdict,
            message: plain(message),
            details: anstream::adapter::strip_str(&lines.join("\n")).to_string(),
        };
    let mut tests = Vec::new();
    if result.must_pass_all() && !result.cases.is_empty() {
        for case in &result.cases {
            let element = element(case.verdict, case.verdict == Verdict::Ac);
            let lines = if element.is_empty() {
                Vec::new()
            } else {
                terminal::failure(case)
            };
            tests.push(test(
                &case.name,
                case.cpu_ms,
                case.verdict,
                element,
                &format!("{}: {}", case.verdict, case.message),
                lines,
            ));
        }
    } else {
        let verdict = Cell { result, index: 0 }.verdict();
        let name = result
            .expected
            .as_ref()
            .map_or("builds".into(), |label| format!("is {label}"));
        let lines = terminal::explanation(result, &|_| None);
        tests.push(test(
            &name,
            result.total_cpu_ms(),
            verdict,
            element(verdict, result.passes()),
            &result.failure_summary(),
            lines,
        ));
    }
    for regression in report
        .regressions
        .iter()
        .filter(|regression| regression.is_of(result))
    {
        tests.push(test(
            "no regression",
            0.0,
            result.verdict,
            "failure",
            &regression.message,
            Vec::new(),
        ));
    }
    Suite {
        name: plain(result.title()),
        tests,
    }
}
