//! Draws the grid of solutions by cases, and the strip that shows one row of it at a glance.

use std::collections::BTreeMap;

use askama::Template;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use super::cases::Cases;
use super::{plain, size, time};

/// A table with a row for each solution and a column for each case.
#[derive(Template)]
#[template(path = "html/grid.html")]
pub struct Grid<'a> {
    /// The name of the case in each column.
    names: Vec<&'a str>,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    cases: &'a Cases<'a>,
    /// For each column, the index of the case in the result and the case, if the solution has it.
    cells: Vec<Option<(usize, &'a CaseResult)>>,
}

impl<'a> Grid<'a> {
    /// Returns the grid of one problem's solutions. Cases are matched to columns by name, because
    /// shards and stale submissions may each have different cases.
    pub fn of(solutions: &'a [Cases<'a>]) -> Self {
        let mut names = Vec::new();
        let mut columns = BTreeMap::new();
        for case in solutions.iter().flat_map(|cases| &cases.result.cases) {
            columns.entry(case.name.as_str()).or_insert_with(|| {
                names.push(case.name.as_str());
                names.len() - 1
            });
        }
        let row = |cases: &'a Cases<'a>| {
            let mut cells = vec![None; names.len()];
            for (index, case) in cases.result.cases.iter().enumerate() {
                cells[columns[case.name.as_str()]] = Some((index, case));
            }
            Row { cases, cells }
        };
        Self {
            rows: solutions
                .iter()
                .filter(|cases| !cases.result.cases.is_empty())
                .map(row)
                .collect(),
            names,
        }
    }

    /// Returns the verdicts that occur in the grid, for its legend.
    fn verdicts(&self) -> Vec<Verdict> {
        let occurs = |verdict: &Verdict| {
            self.rows
                .iter()
                .any(|row| row.cases.result.count(*verdict) > 0)
        };
        Verdict::ALL.into_iter().filter(occurs).collect()
    }
}

/// Returns the character that stands for a verdict, so that it can be read without colour.
fn sign(verdict: impl std::borrow::Borrow<Verdict>) -> &'static str {
    match verdict.borrow() {
        Verdict::Ac | Verdict::Ok => "✓",
        Verdict::Skip => "–",
        failure => &failure.code()[..1],
    }
}

/// A small picture of a solution's verdicts, with its cases from left to right. Failures are drawn
/// taller.
#[derive(Template)]
#[template(path = "html/strip.html")]
pub struct Strip<'a> {
    result: &'a SolutionResult,
}

impl<'a> Strip<'a> {
    /// Returns the strip of one solution.
    pub fn of(result: &'a SolutionResult) -> Self {
        Self { result }
    }

    /// Returns an SVG path for each verdict, with one rectangle for each run of cases that have it.
    fn paths(&self) -> BTreeMap<Verdict, String> {
        let mut paths = BTreeMap::<Verdict, String>::new();
        let mut left = 0;
        for run in self.result.cases.chunk_by(|a, b| a.verdict == b.verdict) {
            let verdict = run[0].verdict;
            let width = run.len();
            let (top, height) = if verdict.is_failure() { (0, 3) } else { (1, 1) };
            *paths.entry(verdict).or_default() +=
                &format!("M{left} {top}h{width}v{height}h-{width}z");
            left += width;
        }
        paths
    }
}
