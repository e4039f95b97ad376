//! Works out who got what on which problem. The terminal, the CSV file and the web page all show
//! this one table.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use judge_base::units::short;

use super::SolutionResult;
use crate::verdict::Verdict;

/// A table of results, with a column for each problem and a row for each person or solution.
pub struct Scoreboard<'a> {
    /// The columns, in the order in which the problems first appear in the results.
    pub problems: Vec<Column<'a>>,
    /// The rows, from the highest total down. Those whose total is not known come last.
    pub rows: Vec<Row<'a>>,
}

/// One problem of a scoreboard.
pub struct Column<'a> {
    /// The name of the problem.
    pub name: &'a str,
    /// The most points that the problem can give.
    pub max_score: f64,
}

/// The results of one person, or of one solution if the results name no people.
pub struct Row<'a> {
    /// The name of the person or the solution.
    pub name: &'a str,
    /// The id that a course system gives the person.
    pub id: Option<&'a str>,
    /// One cell for each problem, which is `None` if there is no result for it.
    pub cells: Vec<Option<Cell<'a>>>,
    /// The sum of the scores. It is not known after a judge error or an interrupt.
    pub total: Option<f64>,
    /// The rank, counted from 1. Rows with equal totals share it. A row has none if it has no total,
    /// or if a row with no total could still tie with it or end on either side of it.
    pub rank: Option<usize>,
}

/// The result that counts for one row and one problem.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// The result itself.
    pub result: &'a SolutionResult,
    /// Its index among the results from which the scoreboard was made.
    pub index: usize,
}

impl<'a> Scoreboard<'a> {
    /// Arranges results as a table. If two results belong in one cell, the later counts, unless the
    /// earlier has the higher [precedence](SolutionResult::precedence).
    pub fn of(results: &'a [SolutionResult]) -> Self {
        let mut board = Self {
            problems: Vec::new(),
            rows: Vec::new(),
        };
        let mut row_by_author = BTreeMap::new();
        for (index, result) in results.iter().enumerate() {
            let column = board.column_for(result);
            let name = result.person.as_deref().unwrap_or(&result.solution);
            let row = *row_by_author.entry(result.author()).or_insert_with(|| {
                board.rows.push(Row {
                    name,
                    id: result.hand_in.person_id.as_deref(),
                    cells: Vec::new(),
                    total: None,
                    rank: None,
                });
                board.rows.len() - 1
            });
            let cells = &mut board.rows[row].cells;
            cells.resize(board.problems.len(), None);
            if cells[column]
                .is_none_or(|earlier| earlier.result.precedence() <= result.precedence())
            {
                cells[column] = Some(Cell { result, index });
            }
        }
        for row in &mut board.rows {
            row.cells.resize(board.problems.len(), None);
            let total: Option<f64> = row.cells.iter().flatten().map(Cell::score).sum();
            row.total = total.map(|total| short(total, 2));
        }
        board.sort_and_rank();
        board
    }

    /// Returns the index of the column for a result's problem. It adds the column if it is new, and
    /// raises its maximum score to the result's.
    fn column_for(&mut self, result: &'a SolutionResult) -> usize {
        let name = result.problem.as_str();
        let index = match self.problems.iter().position(|column| column.name == name) {
            Some(index) => index,
            None => {
                self.problems.push(Column {
                    name,
                    max_score: 0.0,
                });
                self.problems.len() - 1
            }
        };
        let column = &mut self.problems[index];
        column.max_score = column.max_score.max(result.max_score);
        index
    }

    fn sort_and_rank(&mut self) {
        let order = |row: &Row<'_>| row.total.unwrap_or(f64::NEG_INFINITY);
        self.rows.sort_by(|a, b| order(b).total_cmp(&order(a)));
        let undecided = self.rows.iter().filter(|row| row.total.is_none());
        let open_totals: Vec<_> = undecided
            .map(|row| row.possible_totals(&self.problems))
            .collect();
        let mut ahead = 0;
        for tied in self.rows.chunk_by_mut(|a, b| a.total == b.total) {
            let is_settled = |total: &f64| !open_totals.iter().any(|open| open.contains(total));
            let rank = tied[0].total.filter(is_settled).map(|total| {
                let surely_ahead = open_totals.iter().filter(|open| *open.start() > total);
                1 + ahead + surely_ahead.count()
            });
            for row in tied.iter_mut() {
                let mut cells = row.cells.iter().flatten();
                // `judge board` has ranked its entries already, and it breaks ties by time.
                let standing = cells.find_map(|cell| cell.result.standing.as_ref());
                row.rank = standing.map(|standing| standing.rank).or(rank);
            }
            ahead += tied.len();
        }
    }

    /// Returns the number of rows that have a total, but whose rank an undecided row could change.
    pub fn unsettled_ranks(&self) -> usize {
        let is_unsettled = |row: &&Row<'_>| row.total.is_some() && row.rank.is_none();
        self.rows.iter().filter(is_unsettled).count()
    }

    /// Returns the total of a row that has all the points.
    pub fn max_total(&self) -> f64 {
        short(
            self.problems.iter().map(|problem| problem.max_score).sum(),
            2,
        )
    }

    /// Returns every cell that has a result, row by row.
    pub fn cells(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.rows.iter().flat_map(|row| row.cells.iter().flatten())
    }

    /// Returns the mean of the totals that are known, or `None` if none is.
    pub fn mean(&self) -> Option<f64> {
        let totals: Vec<f64> = self.rows.iter().filter_map(|row| row.total).collect();
        if totals.is_empty() {
            return None;
        }
        // Dividing each total first keeps a sum of huge scores from overflowing.
        let mean = totals.iter().map(|total| total / totals.len() as f64).sum();
        Some(short(mean, 2))
    }
}

impl Row<'_> {
    /// Returns the totals that this row could have once all of its work is judged.
    fn possible_totals(&self, problems: &[Column<'_>]) -> RangeInclusive<f64> {
        let (mut least, mut most) = (0.0, 0.0);
        for (cell, problem) in self.cells.iter().zip(problems) {
            let Some(cell) = cell else { continue };
            // A problem whose maximum is 0 has no maximum.
            let ceiling = if problem.max_score > 0.0 {
                short(problem.max_score.max(cell.result.score), 2)
            } else {
                f64::INFINITY
            };
            least += cell.score().unwrap_or(0.0);
            most += cell.score().unwrap_or(ceiling);
        }
        short(least, 2)..=short(most, 2)
    }

    /// Returns whether an interrupt left some of this row's work unjudged.
    pub fn is_incomplete(&self) -> bool {
        self.cells
            .iter()
            .flatten()
            .any(|cell| cell.result.incomplete)
    }

    /// Returns whether the course system says that some of this row's work was late.
    pub fn is_late(&self) -> bool {
        self.cells
            .iter()
            .flatten()
            .any(|cell| cell.result.hand_in.late)
    }

    /// Returns the total as it is shown, or the reason why there is none.
    pub fn total_or_status(&self) -> String {
        match self.total {
            Some(total) => total.to_string(),
            None if self.is_incomplete() => "incomplete".into(),
            None => Verdict::Je.to_string(),
        }
    }
}

impl Cell<'_> {
    /// Returns the score, or `None` if the result is undecided. It is rounded as it is shown, so
    /// that a total is the sum of the numbers beside it.
    pub fn score(&self) -> Option<f64> {
        self.result.mark()
    }

    /// Returns the verdict to show. A judge error in any case outweighs an earlier failure, because
    /// the score is not known then.
    pub fn verdict(&self) -> Verdict {
        if self.result.has_judge_error() {
            Verdict::Je
        } else if self.result.incomplete {
            Verdict::Skip
        } else {
            self.result.verdict
        }
    }

    /// Returns whether the result has a final score.
    pub fn is_judged(&self) -> bool {
        self.result.is_judged()
    }

    /// Returns the code of the verdict, or a word for what kept the submission from being judged.
    pub fn status(&self) -> &'static str {
        match self.result.submission {
            Some(issue) => issue.word(),
            None if self.result.incomplete => "incomplete",
            None => self.verdict().code(),
        }
    }

    /// Returns why the judge could not decide, or why there was nothing to judge. Returns `None`
    /// for a result that was judged.
    pub fn trouble(&self) -> Option<String> {
        let cases = &self.result.cases;
        match cases.iter().find(|case| case.verdict == Verdict::Je) {
            Some(case) => Some(format!("case {}: {}", case.name, case.message)),
            None if self.is_judged() => None,
            None => Some(self.result.message.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the ranks, from the top, of people with these scores. `None` is a judge error.
    fn ranks(max_score: f64, people: &[[Option<f64>; 2]]) -> Vec<Option<usize>> {
        let mut results = Vec::new();
        for (person, scores) in people.iter().enumerate() {
            for (problem, score) in scores.iter().enumerate() {
                results.push(SolutionResult {
                    person: Some(person.to_string()),
                    problem: problem.to_string(),
                    verdict: score.map_or(Verdict::Je, |_| Verdict::Wa),
                    score: score.unwrap_or(0.0),
                    max_score,
                    ..SolutionResult::default()
                });
            }
        }
        let board = Scoreboard::of(&results);
        board.rows.iter().map(|row| row.rank).collect()
    }

    #[test]
    fn only_ranks_that_no_undecided_total_can_change_are_given() {
        let mut people = Vec::from([100.0, 75.0, 50.0, 25.0, 10.0].map(|half| [Some(half); 2]));
        assert_eq!(ranks(100.0, &people), [1, 2, 3, 4, 5].map(Some));
        // This person will have from 50 to 150 points.
        people.push([Some(50.0), None]);
        assert_eq!(
            ranks(100.0, &people),
            [Some(1), None, None, None, Some(6), None]
        );
        assert_eq!(ranks(0.0, &people), [None, None, None, None, Some(6), None]);
    }
}
