//! Who got what on which problem: the table that the terminal, the CSV file and the web page all show.

use std::collections::BTreeMap;

use judge_base::units::short;

use super::SolutionResult;
use crate::verdict::Verdict;

pub struct Scoreboard<'a> {
    pub problems: Vec<Column<'a>>,
    /// From the highest total down, and then those whose total is not known.
    pub rows: Vec<Row<'a>>,
}

pub struct Column<'a> {
    pub name: &'a str,
    pub max_score: f64,
}

/// A person, or else a solution.
pub struct Row<'a> {
    pub name: &'a str,
    /// One for each problem.
    pub cells: Vec<Option<Cell<'a>>>,
    /// Unknown after a judge error or an interrupt, as is the rank.
    pub total: Option<f64>,
    /// Equal totals share it.
    pub rank: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub result: &'a SolutionResult,
    /// Its place among the results.
    pub index: usize,
}

impl<'a> Scoreboard<'a> {
    /// Of two results for one cell, the later counts, unless the earlier has the higher precedence.
    pub fn of(results: &'a [SolutionResult]) -> Self {
        let mut problems: Vec<Column<'a>> = Vec::new();
        let (mut rows, mut places) = (Vec::new(), BTreeMap::new());
        for (index, result) in results.iter().enumerate() {
            let column = problems
                .iter()
                .position(|column| column.name == result.problem)
                .unwrap_or_else(|| {
                    problems.push(Column {
                        name: &result.problem,
                        max_score: 0.0,
                    });
                    problems.len() - 1
                });
            problems[column].max_score = problems[column].max_score.max(result.max_score);
            let name = result.person.as_deref().unwrap_or(&result.solution);
            let place = *places.entry(name).or_insert_with(|| {
                rows.push(Row {
                    name,
                    cells: Vec::new(),
                    total: None,
                    rank: None,
                });
                rows.len() - 1
            });
            rows[place].cells.resize(problems.len(), None);
            let cell = &mut rows[place].cells[column];
            if cell
                .is_none_or(|earlier: Cell<'_>| earlier.result.precedence() <= result.precedence())
            {
                *cell = Some(Cell { result, index });
            }
        }
        for row in &mut rows {
            row.cells.resize(problems.len(), None);
            row.total = row
                .cells
                .iter()
                .flatten()
                .map(Cell::score)
                .sum::<Option<f64>>()
                .map(|sum| short(sum, 2));
        }
        let order = |row: &Row<'_>| row.total.unwrap_or(f64::NEG_INFINITY);
        rows.sort_by(|a, b| order(b).total_cmp(&order(a)));
        let mut rank = 1;
        for equals in rows.chunk_by_mut(|a, b| a.total == b.total) {
            equals
                .iter_mut()
                .for_each(|row| row.rank = row.total.map(|_| rank));
            rank += equals.len();
        }
        // A board has ranked its entries already, by time as well.
        for row in &mut rows {
            row.rank = row
                .cells
                .iter()
                .flatten()
                .find_map(|cell| Some(cell.result.standing.as_ref()?.rank))
                .or(row.rank);
        }
        Self { problems, rows }
    }

    pub fn max_total(&self) -> f64 {
        short(
            self.problems.iter().map(|problem| problem.max_score).sum(),
            2,
        )
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.rows.iter().flat_map(|row| row.cells.iter().flatten())
    }

    /// The mean of the totals that are known.
    pub fn mean(&self) -> Option<f64> {
        let totals: Vec<f64> = self.rows.iter().filter_map(|row| row.total).collect();
        (!totals.is_empty()).then(|| {
            short(
                totals.iter().map(|total| total / totals.len() as f64).sum(),
                2,
            )
        })
    }
}

impl Row<'_> {
    /// Whether an interrupt left some of this row's work unjudged.
    pub fn is_incomplete(&self) -> bool {
        self.cells
            .iter()
            .flatten()
            .any(|cell| cell.result.incomplete)
    }

    /// The total as it is shown, or the reason why there is none.
    pub fn total_or_status(&self) -> String {
        match self.total {
            Some(total) => total.to_string(),
            None if self.is_incomplete() => "incomplete".into(),
            None => Verdict::Je.to_string(),
        }
    }
}

impl Cell<'_> {
    /// Rounded as it is shown, so that a total is the sum of what stands beside it. An undecided result has none.
    pub fn score(&self) -> Option<f64> {
        (!self.result.is_undecided()).then(|| short(self.result.score, 2))
    }

    /// A judge error in any case outweighs an earlier failure, since the score is not known.
    pub fn verdict(&self) -> Verdict {
        if self.result.has_judge_error() {
            Verdict::Je
        } else if self.result.incomplete {
            Verdict::Skip
        } else {
            self.result.verdict
        }
    }

    pub fn is_judged(&self) -> bool {
        self.result.is_judged()
    }

    /// The verdict, or what kept the submission from being judged.
    pub fn status(&self) -> &'static str {
        match self.result.submission {
            Some(issue) => issue.word(),
            None if self.result.incomplete => "incomplete",
            None => self.verdict().code(),
        }
    }

    /// Why the judge could not decide, or why there was nothing to judge.
    pub fn trouble(&self) -> Option<String> {
        match self
            .result
            .cases
            .iter()
            .find(|case| case.verdict == Verdict::Je)
        {
            Some(case) => Some(format!("case {}: {}", case.name, case.message)),
            None => (!self.is_judged()).then(|| self.result.message.clone()),
        }
    }
}
