//! Draws one solution's cases, and one failing case in full.

use askama::Template;
use judge_compare::Side;
use judge_model::report::{CaseResult, Detail, SolutionResult, Speaker};
use judge_model::verdict::Verdict;

use super::{count, plain, points, size, time};

/// About how many bytes of a page the inputs, diffs and other details may take. Beyond that, a
/// failure shows only its message.
const MAX_DETAIL_BYTES: usize = 16 << 20;
/// About how many bytes of markup surround each line of a detail.
const MARKUP_BYTES_PER_LINE: usize = 40;

/// One failing case: its message, input, diff, transcript and standard error.
#[derive(Template)]
#[template(path = "html/failure.html")]
pub struct Failure<'a> {
    /// The case to show.
    pub case: &'a CaseResult,
    /// Whether the page has room for the details. If not, only the message is shown.
    pub has_room: bool,
}

/// One solution: why it failed, and a table of its cases. Each failure opens as a sheet over the
/// page.
#[derive(Template)]
#[template(path = "html/cases.html")]
pub struct Cases<'a> {
    /// The solution's result.
    pub result: &'a SolutionResult,
    /// The number that tells this solution's anchors from those of the others on the page.
    pub id: usize,
    /// The cases before this index are shown in full.
    detailed: usize,
}

impl<'a> Cases<'a> {
    /// Returns the part for each result, in order. The results share the page's room for details
    /// evenly, and what one does not need goes to the others.
    pub fn of_all(results: impl IntoIterator<Item = &'a SolutionResult>) -> Vec<Self> {
        let detail_sizes = |result: &'a SolutionResult| {
            result
                .cases
                .iter()
                .map(|case| case.detail.as_deref().map_or(0, bytes_on_page))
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
        // The smallest go first, so that the room that they leave is known when the larger ones
        // come.
        all.sort_by_cached_key(|cases| detail_sizes(cases.result).sum::<usize>());
        let total = all.len();
        let mut room = MAX_DETAIL_BYTES;
        for (position, cases) in all.iter_mut().enumerate() {
            let share = room / (total - position);
            let mut used = 0;
            for bytes in detail_sizes(cases.result) {
                if used > share {
                    break;
                }
                used += bytes;
                cases.detailed += 1;
            }
            room = room.saturating_sub(used);
        }
        all.sort_by_key(|cases| cases.id);
        all
    }

    /// Returns the `id` of the sheet that shows the case with this index.
    pub fn anchor(&self, index: impl std::fmt::Display) -> String {
        format!("s{}-{index}", self.id)
    }

    fn first_failure(&self) -> Option<Failure<'a>> {
        self.result.first_failure().map(|case| Failure {
            case,
            has_room: true,
        })
    }

    /// Returns each failing case with the anchor of its sheet.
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

/// Estimates how many bytes of the page the details of a failure take.
fn bytes_on_page(detail: &Detail) -> usize {
    let lines = detail
        .input
        .lines
        .iter()
        .chain(&detail.output.lines)
        .chain(&detail.answer.lines)
        .chain(&detail.stderr.lines);
    let lines = lines.chain(detail.diff.iter().map(|line| &line.text));
    lines
        .chain(detail.transcript.iter().map(|line| &line.text))
        .map(|line| line.len() + MARKUP_BYTES_PER_LINE)
        .sum()
}
