//! One solution's cases, and one failing case in full.

use askama::Template;
use judge_compare::Side;
use judge_model::report::{CaseResult, Detail, SolutionResult, Speaker};
use judge_model::verdict::Verdict;

use super::{count, plain, points, size, time};

/// About how much of a page inputs, diffs and the like may take. Beyond it, a failure has only its message.
const MAX_DETAIL_BYTES: usize = 16 << 20;
const MARKUP_BYTES_A_LINE: usize = 40;

/// One failing case: its message, input, diff, transcript and standard error.
#[derive(Template)]
#[template(path = "html/failure.html")]
pub struct Failure<'a> {
    pub case: &'a CaseResult,
    pub has_room: bool,
}

/// One solution: why it failed, and a table of its cases. Each failure opens as a sheet over the page.
#[derive(Template)]
#[template(path = "html/cases.html")]
pub struct Cases<'a> {
    pub result: &'a SolutionResult,
    /// Tells its anchors from those of the page's other solutions.
    pub id: usize,
    /// The cases before this index are shown in full.
    detailed: usize,
}

impl<'a> Cases<'a> {
    /// The results share the page's room evenly, and what one does not need goes to the others.
    pub fn of_all(results: impl IntoIterator<Item = &'a SolutionResult>) -> Vec<Self> {
        let weights = |result: &'a SolutionResult| {
            result
                .cases
                .iter()
                .map(|case| case.detail.as_deref().map_or(0, weight))
        };
        let mut all: Vec<Self> = results
            .into_iter()
            .enumerate()
            .map(|(id, result)| Self {
                result,
                id,
                detailed: 0,
            })
            .collect();
        all.sort_by_cached_key(|cases| weights(cases.result).sum::<usize>());
        let (mut room, total) = (MAX_DETAIL_BYTES, all.len());
        for (position, cases) in all.iter_mut().enumerate() {
            let (share, mut used) = (room / (total - position), 0);
            for weight in weights(cases.result) {
                if used > share {
                    break;
                }
                (used, cases.detailed) = (used + weight, cases.detailed + 1);
            }
            room = room.saturating_sub(used);
        }
        all.sort_by_key(|cases| cases.id);
        all
    }

    pub fn anchor(&self, index: impl std::fmt::Display) -> String {
        format!("s{}-{index}", self.id)
    }

    fn first_failure(&self) -> Option<Failure<'a>> {
        self.result.first_failure().map(|case| Failure {
            case,
            has_room: true,
        })
    }

    fn failures(&self) -> Vec<(String, Failure<'a>)> {
        let failing = self
            .result
            .cases
            .iter()
            .enumerate()
            .filter(|(_, case)| case.verdict.is_failure());
        failing
            .map(|(index, case)| {
                (
                    self.anchor(index),
                    Failure {
                        case,
                        has_room: index < self.detailed,
                    },
                )
            })
            .collect()
    }
}

fn weight(detail: &Detail) -> usize {
    let lines = detail
        .input
        .lines
        .iter()
        .chain(&detail.output.lines)
        .chain(&detail.stderr.lines);
    let lines = lines.chain(detail.diff.iter().map(|line| &line.text));
    lines
        .chain(detail.transcript.iter().map(|line| &line.text))
        .map(|line| line.len() + MARKUP_BYTES_A_LINE)
        .sum()
}
