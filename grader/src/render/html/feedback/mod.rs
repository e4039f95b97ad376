//! Writes the pages that people get back. They show sample cases in full, and only counts and
//! points for secret cases.
//!
//! A solution chooses its own output, exit code, time and memory. It could use any of them to leak
//! a secret input to its author, so none is shown for a secret case.

mod advice;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use askama::Template;
use judge_base::error::Result;
use judge_base::text::{self, Excerpt};
use judge_formats::class::gradebook::Mark;
use judge_model::problem::{IoMode, Problem, ScoreAggregation, Scoring};
use judge_model::report::{CaseResult, Cell, Printed, Row, Scoreboard};
use judge_model::verdict::Verdict;

use self::advice::Reason;
use super::cases::Failure;
use super::class::source::Listing;
use super::report::limits::LimitsApplied;
use super::{plain, points, size, time};

/// Draws the feedback pages of a class.
pub struct FeedbackPages<'a>(Vec<ProblemSamples<'a>>);

/// A problem with the text of its samples, which is read once for all pages.
struct ProblemSamples<'a> {
    problem: &'a Problem,
    /// The files of each sample, by the index of its case.
    samples: BTreeMap<usize, SampleFiles>,
}

/// The start of a sample's input and of its answer.
struct SampleFiles {
    input: Excerpt,
    answer: Excerpt,
}

/// The feedback for one person.
#[derive(Template)]
#[template(path = "html/feedback.html")]
struct Page<'a> {
    row: &'a Row<'a>,
    max_total: f64,
    /// What the gradebook has for the person, if there is one.
    mark: Option<Mark>,
    parts: Vec<Part<'a>>,
}

/// The part of a page that is about one problem.
struct Part<'a> {
    cell: &'a Cell<'a>,
    problem: &'a Problem,
    limits: Option<LimitsApplied>,
    /// Why the person got these points.
    reasons: Vec<Reason>,
    source: Option<Listing<'a>>,
    groups: Vec<GroupLine<'a>>,
    samples: Vec<Sample<'a>>,
}

/// One row of the table of points: a group, and how many of its cases got each verdict.
struct GroupLine<'a> {
    name: &'a str,
    points: String,
    counts: BTreeMap<Verdict, usize>,
}

/// One sample case, with what the solution made of it.
struct Sample<'a> {
    files: &'a SampleFiles,
    /// The result, without the short excerpts that `files` and `printed` hold at greater length.
    case: CaseResult,
    printed: Option<Printed>,
}

impl<'a> FeedbackPages<'a> {
    /// Reads the samples of these problems.
    pub fn new(problems: &[&'a Problem]) -> Result<Self> {
        let samples = problems.iter().map(|problem| ProblemSamples::read(problem));
        samples.collect::<Result<_>>().map(Self)
    }

    /// Writes the page of one row, which must have a result for each problem, in their order.
    pub fn write(
        &self,
        board: &Scoreboard<'_>,
        row: &Row<'_>,
        mark: Option<Mark>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let cells = row.cells.iter().flatten().zip(&self.0);
        let page = Page {
            row,
            max_total: board.max_total(),
            mark,
            parts: cells.map(|(cell, samples)| samples.part(cell)).collect(),
        };
        page.write_into(out)
    }
}

/// Reads as much of a sample's file as a page shows, and counts the bytes after that.
fn read_excerpt(path: &Path) -> Result<Excerpt> {
    let mut reader = text::cleaned(fs_err::File::open(path)?);
    let mut start = Vec::new();
    reader
        .by_ref()
        .take(Printed::MAX_BYTES as u64)
        .read_to_end(&mut start)?;
    let rest = std::io::copy(&mut reader, &mut std::io::sink())?;
    Ok(Printed::excerpt(&start, start.len() as u64 + rest))
}

impl<'a> ProblemSamples<'a> {
    fn read(problem: &'a Problem) -> Result<Self> {
        let mut samples = BTreeMap::new();
        for (index, case) in problem.cases.iter().enumerate() {
            if !case.is_sample {
                continue;
            }
            let answer = match &case.answer {
                Some(path) => read_excerpt(path)?,
                None => Excerpt::default(),
            };
            let input = read_excerpt(&case.input)?;
            samples.insert(index, SampleFiles { input, answer });
        }
        Ok(Self { problem, samples })
    }

    /// Returns the row for the cases that are in no group, if others are in one.
    fn ungrouped(&self, cell: &Cell<'_>) -> Option<GroupLine<'a>> {
        let result = cell.result;
        let (mut counts, mut score, mut max_score) = (BTreeMap::new(), 0.0, 0.0);
        for (case, judged) in self.problem.cases.iter().zip(&result.cases) {
            if case.group == Scoring::ROOT {
                *counts.entry(judged.verdict).or_default() += 1;
                score += judged.score;
                max_score += case.settings.max_score;
            }
        }
        let root = &self.problem.scoring.groups[Scoring::ROOT];
        let points = match root.aggregation {
            _ if result.has_judge_error() => "?".into(),
            ScoreAggregation::Sum => points(score, max_score),
            _ => String::new(),
        };
        (!counts.is_empty() && !result.groups.is_empty()).then_some(GroupLine {
            name: "other tests",
            points,
            counts,
        })
    }

    /// Returns what a person's page shows for this problem.
    fn part(&'a self, cell: &'a Cell<'a>) -> Part<'a> {
        let result = cell.result;
        let scoring = &self.problem.scoring;
        let line = |name, group: Option<usize>, score, max_score| {
            let mut counts = BTreeMap::new();
            for (case, judged) in self.problem.cases.iter().zip(&result.cases) {
                if scoring
                    .lineage(case.group)
                    .any(|outer| Some(outer) == group)
                {
                    *counts.entry(judged.verdict).or_default() += 1;
                }
            }
            let points = if result.has_judge_error() {
                "?".into()
            } else {
                points(score, max_score)
            };
            GroupLine {
                name,
                points,
                counts,
            }
        };
        let groups = result.groups.iter();
        let groups = groups.map(|group| {
            line(
                &group.name,
                scoring.find(&group.name),
                group.score,
                group.max_score,
            )
        });
        let whole = line(
            "all tests",
            Some(Scoring::ROOT),
            result.score,
            result.max_score,
        );
        let samples = self
            .samples
            .iter()
            .filter_map(|(&index, files)| Some(Sample::of(result.cases.get(index)?, files)));
        let limits = LimitsApplied::to(&result.cases).or_else(|| LimitsApplied::of(self.problem));
        // The line at which a solution crashes is also its own choice, so only samples mark one.
        let sample_results = self
            .samples
            .keys()
            .filter_map(|&index| result.cases.get(index));
        Part {
            cell,
            problem: self.problem,
            reasons: advice::reasons(cell, self.problem, limits.as_ref()),
            limits,
            source: Listing::of(result, sample_results, usize::MAX),
            groups: groups.chain(self.ungrouped(cell)).chain([whole]).collect(),
            samples: samples.collect(),
        }
    }
}

impl Part<'_> {
    fn compiler_message(&self) -> &str {
        advice::without_help(&self.cell.result.message)
    }

    /// Returns the file that the solution must read and the one that it must write, each with that
    /// verb, if the problem names them.
    fn named_files(&self) -> Vec<(&'static str, &str)> {
        let rules = &self.problem.task.rules;
        [("read", &rules.input), ("write", &rules.output)]
            .into_iter()
            .filter(|(_, stream)| stream.mode == IoMode::File)
            .map(|(verb, stream)| (verb, stream.file_name.as_str()))
            .collect()
    }
}

impl<'a> Sample<'a> {
    fn of(case: &CaseResult, files: &'a SampleFiles) -> Self {
        let mut case = case.clone();
        case.message = advice::without_settings(&case.message);
        if case.verdict == Verdict::Je {
            // The message of a broken checker is for the problem's author, and not for a student.
            case.message.clear();
            case.detail = None;
        }
        let mut printed = None;
        if let Some(detail) = &mut case.detail {
            detail.input = Excerpt::default();
            detail.output = Excerpt::default();
            detail.answer = Excerpt::default();
            detail.stderr = Excerpt::default();
            printed = detail.printed.take();
        }
        Self {
            files,
            case,
            printed,
        }
    }

    fn failure(&self) -> Failure<'_> {
        Failure {
            is_feedback: true,
            ..Failure::of(&self.case)
        }
    }
}
