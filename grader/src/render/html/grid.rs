//! The solution-by-case grid, and the strip that shows one row of it at a glance.

use std::collections::BTreeMap;

use askama::Template;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

use super::cases::Cases;
use super::{plain, size, time};

#[derive(Template)]
#[template(path = "html/grid.html")]
pub struct Grid<'a> {
    names: Vec<&'a str>,
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    cases: &'a Cases<'a>,
    /// For each column, the case and its index in the result.
    cells: Vec<Option<(usize, &'a CaseResult)>>,
}

impl<'a> Grid<'a> {
    /// Columns go by name, since shards and stale submissions have cases of their own.
    pub fn of(solutions: &'a [Cases<'a>]) -> Self {
        let (mut names, mut columns) = (Vec::new(), BTreeMap::new());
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

    fn verdicts(&self) -> Vec<Verdict> {
        let occurs = |verdict: &Verdict| {
            self.rows
                .iter()
                .any(|row| row.cases.result.count(*verdict) > 0)
        };
        Verdict::ALL.into_iter().filter(occurs).collect()
    }
}

/// What tells verdicts apart without colour.
fn sign(verdict: impl std::borrow::Borrow<Verdict>) -> &'static str {
    match verdict.borrow() {
        Verdict::Ac => "✓",
        Verdict::Skip => "–",
        failure => &failure.code()[..1],
    }
}

/// A solution's cases from left to right. Failures stand taller.
#[derive(Template)]
#[template(path = "html/strip.html")]
pub struct Strip<'a> {
    result: &'a SolutionResult,
}

impl<'a> Strip<'a> {
    pub fn of(result: &'a SolutionResult) -> Self {
        Self { result }
    }

    fn paths(&self) -> BTreeMap<Verdict, String> {
        let (mut paths, mut left) = (BTreeMap::<Verdict, String>::new(), 0);
        for run in self.result.cases.chunk_by(|a, b| a.verdict == b.verdict) {
            let (verdict, width) = (run[0].verdict, run.len());
            let (top, height) = if verdict.is_failure() { (0, 3) } else { (1, 1) };
            *paths.entry(verdict).or_default() +=
                &format!("M{left} {top}h{width}v{height}h-{width}z");
            left += width;
        }
        paths
    }
}
