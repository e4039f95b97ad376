//! Writes the pages that people get back. They show sample cases in full, and only counts and
//! points for secret cases.
//!
//! A solution chooses its own output, exit code, time and memory. It could use any of them to leak
//! a secret input to its author, so none is shown for a secret case.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use askama::Template;
use judge_base::error::{Error, Result};
use judge_base::output;
use judge_base::text::{self, Excerpt};
use judge_formats::class::Person;
use judge_model::problem::{Problem, Scoring};
use judge_model::report::{CaseResult, Cell, Printed, Row, Scoreboard, SolutionResult};
use judge_model::verdict::Verdict;

use super::cases::Failure;
use super::{plain, points, size, time};

/// The folder of feedback pages, which has one page for each person.
pub struct Feedback(PathBuf);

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
    parts: Vec<Part<'a>>,
}

/// The part of a page that is about one problem.
struct Part<'a> {
    cell: &'a Cell<'a>,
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

impl Feedback {
    /// Creates the folder, and checks that it can be written and is outside the `class` folder.
    /// Call this before judging, so that no time is spent on pages that cannot be saved.
    pub fn prepare(folder: &Path, class: &Path) -> Result<Self> {
        let absolute = std::path::absolute(folder)
            .map_err(|error| Error::input(error).context("--feedback"))?;
        let class_folder = fs_err::canonicalize(class).map_err(Error::input)?;
        if resolve_links(&absolute).is_some_and(|real| real.starts_with(&class_folder)) {
            return Err(Error::input(format!(
                "{} lies among the submissions, and would be graded",
                folder.display()
            ))
            .help(format!(
                "give --feedback a folder outside {}",
                class.display()
            )));
        }
        fs_err::create_dir_all(folder).map_err(Error::input)?;
        output::prepare_folder(folder)?;
        Ok(Self(folder.to_owned()))
    }

    /// Returns a warning if the folder holds pages from an earlier run that are for none of these
    /// people.
    pub fn leftovers(&self, people: &[Person]) -> Option<String> {
        let renewed: BTreeSet<PathBuf> = people
            .iter()
            .map(|person| self.page_of(&person.name))
            .collect();
        let is_left = |page: &&PathBuf| {
            page.extension().is_some_and(|end| end == "html") && !renewed.contains(*page)
        };
        let left: Vec<String> = judge_base::folder::entries(&self.0)
            .ok()?
            .iter()
            .filter(is_left)
            .map(|page| text::path(page))
            .collect();
        if left.is_empty() {
            return None;
        }
        let pages = text::list(&left, 6);
        Some(format!(
            "for nobody in this class, so left as it was: {pages}"
        ))
    }

    fn page_of(&self, person: &str) -> PathBuf {
        self.0.join(format!("{person}.html"))
    }

    /// Writes a page for each person whose work was fully judged. `results` must have one result
    /// for each person and each of `problems`, in their order.
    ///
    /// If a page cannot be written, the others still are, and the first error is returned.
    pub fn write(&self, results: &[SolutionResult], problems: &[&Problem]) -> Result<()> {
        let samples: Vec<ProblemSamples<'_>> = problems
            .iter()
            .map(|problem| ProblemSamples::read(problem))
            .collect::<Result<_>>()?;
        let board = Scoreboard::of(results);
        let write = |row: &Row<'_>| {
            let parts = row
                .cells
                .iter()
                .flatten()
                .zip(&samples)
                .map(|(cell, samples)| samples.part(cell))
                .collect();
            let page = Page {
                row,
                max_total: board.max_total(),
                parts,
            };
            output::write(&self.page_of(row.name), |out| page.write_into(out))
        };
        let mut outcome = Ok(());
        for row in board.rows.iter().filter(|row| !row.is_incomplete()) {
            let written = write(row);
            outcome = outcome.and(written);
        }
        outcome
    }
}

/// Returns an absolute path with the links resolved in the part of it that exists.
fn resolve_links(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.join(rest))
    })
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
            "all cases",
            Some(Scoring::ROOT),
            result.score,
            result.max_score,
        );
        let samples = self
            .samples
            .iter()
            .filter_map(|(&index, files)| Some(Sample::of(result.cases.get(index)?, files)));
        Part {
            cell,
            groups: groups.chain([whole]).collect(),
            samples: samples.collect(),
        }
    }
}

impl<'a> Sample<'a> {
    fn of(case: &CaseResult, files: &'a SampleFiles) -> Self {
        let mut case = case.clone();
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
            case: &self.case,
            has_room: true,
        }
    }
}
