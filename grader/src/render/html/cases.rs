//! Draws one solution's cases, and one failing case in full.

use std::collections::HashMap;

use askama::Template;
use judge_base::text::Excerpt;
use judge_compare::Side;
use judge_model::report::{CaseResult, Detail, SolutionResult, Speaker};
use judge_model::verdict::Verdict;

use super::{count, plain, points, size, time};

/// About how many bytes of a page the inputs, diffs and other details may take. Beyond that, a
/// failure shows only its message.
const MAX_DETAIL_BYTES: usize = 16 << 20;
/// About how many bytes of markup surround each line of a detail.
const MARKUP_BYTES_PER_LINE: usize = 40;
/// An input with more lines comes last in a failure, so that it does not push the diff out of view.
const MAX_LEADING_LINES: usize = 12;

/// One failing case: its message, input, diff, transcript and standard error.
#[derive(Template)]
#[template(path = "html/failure.html")]
pub struct Failure<'a> {
    /// The case to show.
    pub case: &'a CaseResult,
    /// Whether the page has room for the details. If not, only the message is shown.
    pub has_room: bool,
    /// The anchor of the place where the page shows the input, if that is not here.
    pub input_anchor: Option<&'a str>,
    /// Whether the reader is the solution's author, who may not know a judge's words.
    pub is_feedback: bool,
}

/// The inputs that a page shows once for all solutions, each with its anchor. The key is the name
/// of the problem and that of the case.
pub type SharedInputs<'a> = HashMap<(&'a str, &'a str), (&'a Excerpt, String)>;

impl<'a> Failure<'a> {
    /// Returns a failure with all of its details.
    pub fn of(case: &'a CaseResult) -> Self {
        Self {
            case,
            has_room: true,
            input_anchor: None,
            is_feedback: false,
        }
    }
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
    /// For each case, the anchor of its input if the page shows that elsewhere.
    input_anchors: Vec<Option<String>>,
    /// Whether the page has a grid of cases. A closed sheet then leads back to its cell there.
    has_grid: bool,
}

impl<'a> Cases<'a> {
    /// Returns the part for each result, in order. The results share the page's room for details
    /// evenly, and what one does not need goes to the others.
    ///
    /// A page with a grid of cases has no `shared_inputs`.
    pub fn of_all(
        results: &'a [SolutionResult],
        shared_inputs: Option<&SharedInputs<'a>>,
    ) -> Vec<Self> {
        let input_anchor = |result: &'a SolutionResult, case: &'a CaseResult| {
            let (input, anchor) = shared_inputs?.get(&(&*result.problem, &*case.name))?;
            // Merged reports may have different inputs under one name.
            (case.detail.as_ref()?.input == **input).then(|| anchor.clone())
        };
        let mut all: Vec<Self> = results
            .iter()
            .enumerate()
            .map(|(id, result)| Self {
                result,
                id,
                detailed: 0,
                input_anchors: Vec::from_iter(
                    result.cases.iter().map(|case| input_anchor(result, case)),
                ),
                has_grid: shared_inputs.is_none(),
            })
            .collect();
        // The smallest go first, so that the room that they leave is known when the larger ones
        // come.
        all.sort_by_cached_key(|cases| cases.detail_sizes().iter().sum::<usize>());
        let total = all.len();
        let mut room = MAX_DETAIL_BYTES;
        for (position, cases) in all.iter_mut().enumerate() {
            let share = room / (total - position);
            let mut used = 0;
            for bytes in cases.detail_sizes() {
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

    /// Estimates how many bytes of the page the details of each case take.
    fn detail_sizes(&self) -> Vec<usize> {
        let size = |(case, anchor): (&CaseResult, &Option<String>)| {
            let detail = case.detail.as_deref();
            detail.map_or(0, |detail| bytes_on_page(detail, anchor.is_none()))
        };
        self.result
            .cases
            .iter()
            .zip(&self.input_anchors)
            .map(size)
            .collect()
    }

    fn first_failure(&self) -> Option<Failure<'a>> {
        self.result.first_failure().map(Failure::of)
    }

    /// Returns each failing case with the anchor of its sheet.
    fn failures(&self) -> Vec<(String, Failure<'_>)> {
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
                        has_room: index < self.detailed,
                        input_anchor: self.input_anchors[index].as_deref(),
                        ..Failure::of(case)
                    },
                )
            })
            .collect()
    }
}

/// Estimates how many bytes of the page the details of a failure take.
fn bytes_on_page(detail: &Detail, shows_input: bool) -> usize {
    let lines = detail
        .input
        .lines
        .iter()
        .filter(|_| shows_input)
        .chain(&detail.output.lines)
        .chain(&detail.answer.lines)
        .chain(&detail.stderr.lines);
    let lines = lines.chain(detail.diff.iter().map(|line| &line.text));
    lines
        .chain(detail.transcript.iter().map(|line| &line.text))
        .map(|line| line.len() + MARKUP_BYTES_PER_LINE)
        .sum()
}
