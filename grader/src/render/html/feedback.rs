//! The pages that people get back: sample cases in full, and of secret cases only counts and points.
//!
//! A solution chooses its own output, exit code, time and memory, so each could carry a secret input home.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use askama::Template;
use judge_base::error::{Error, Result};
use judge_base::output;
use judge_base::text::{self, Excerpt};
use judge_formats::class::Person;
use judge_model::problem::{Case, Problem, Scoring};
use judge_model::report::{CaseResult, Cell, Detail, Printed, Row, Scoreboard, SolutionResult};
use judge_model::verdict::Verdict;

use super::cases::Failure;
use super::{plain, points, size, time};

/// A folder of pages, one a person.
pub struct Feedback(PathBuf);

/// A problem, with the text of each sample at the index of its case.
struct Source<'a> {
    problem: &'a Problem,
    samples: BTreeMap<usize, Files>,
}

struct Files {
    input: Excerpt,
    answer: Excerpt,
}

#[derive(Template)]
#[template(path = "html/feedback.html")]
struct Page<'a> {
    row: &'a Row<'a>,
    max_total: f64,
    parts: Vec<Part<'a>>,
}

/// One problem of one page.
struct Part<'a> {
    cell: &'a Cell<'a>,
    groups: Vec<GroupLine<'a>>,
    samples: Vec<Sample<'a>>,
}

struct GroupLine<'a> {
    name: &'a str,
    points: String,
    counts: BTreeMap<Verdict, usize>,
}

struct Sample<'a> {
    files: &'a Files,
    /// Without the excerpts that `files` and `printed` hold in full.
    case: CaseResult,
    printed: Option<Printed>,
}

impl Feedback {
    /// Finds a folder that will not do before any time is spent on judging.
    pub fn prepare(folder: &Path, class: &Path) -> Result<Self> {
        let absolute = std::path::absolute(folder)
            .map_err(|error| Error::input(error).context("--feedback"))?;
        let real = absolute.ancestors().find_map(|outer| {
            Some(
                outer
                    .canonicalize()
                    .ok()?
                    .join(absolute.strip_prefix(outer).ok()?),
            )
        });
        if real
            .unwrap_or_default()
            .starts_with(fs_err::canonicalize(class).map_err(Error::input)?)
        {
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

    /// A warning of pages from an earlier run that this one will not renew.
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
        (!left.is_empty()).then(|| {
            format!(
                "for nobody in this class, so left as it was: {}",
                text::list(&left, 6)
            )
        })
    }

    fn page_of(&self, person: &str) -> PathBuf {
        self.0.join(format!("{person}.html"))
    }

    /// `results` has one for each person and each of `problems`, in their order. A page that cannot be written
    /// keeps no other from it. A person whose work is incomplete gets no new page.
    pub fn write(&self, results: &[SolutionResult], problems: &[&Problem]) -> Result<()> {
        let sources: Vec<Source<'_>> = problems
            .iter()
            .map(|problem| Source::read(problem))
            .collect::<Result<_>>()?;
        let board = Scoreboard::of(results);
        let write = |row: &Row<'_>| {
            let parts = row
                .cells
                .iter()
                .flatten()
                .zip(&sources)
                .map(|(cell, source)| source.part(cell))
                .collect();
            let page = Page {
                row,
                max_total: board.max_total(),
                parts,
            };
            output::write(&self.page_of(row.name), |out| page.write_into(out))
        };
        board
            .rows
            .iter()
            .filter(|row| !row.is_incomplete())
            .map(write)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }
}

impl<'a> Source<'a> {
    fn read(problem: &'a Problem) -> Result<Self> {
        let excerpt = |path: &Path| -> Result<Excerpt> {
            let (mut reader, mut start) = (text::cleaned(fs_err::File::open(path)?), Vec::new());
            reader
                .by_ref()
                .take(Printed::MAX_BYTES as u64)
                .read_to_end(&mut start)?;
            Ok(Printed::excerpt(
                &start,
                start.len() as u64 + std::io::copy(&mut reader, &mut std::io::sink())?,
            ))
        };
        let files = |(index, case): (usize, &Case)| {
            let answer = case
                .answer
                .as_deref()
                .map(excerpt)
                .transpose()?
                .unwrap_or_default();
            Ok((
                index,
                Files {
                    input: excerpt(&case.input)?,
                    answer,
                },
            ))
        };
        let samples = problem
            .cases
            .iter()
            .enumerate()
            .filter(|(_, case)| case.is_sample)
            .map(files);
        Ok(Self {
            problem,
            samples: samples.collect::<Result<_>>()?,
        })
    }

    fn part(&'a self, cell: &'a Cell<'a>) -> Part<'a> {
        let (result, scoring) = (cell.result, &self.problem.scoring);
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
    fn of(case: &CaseResult, files: &'a Files) -> Self {
        let mut case = case.clone();
        if case.verdict == Verdict::Je {
            // What a broken checker says is for its author.
            (case.message, case.detail) = (String::new(), None);
        }
        let printed = case.detail.as_deref_mut().and_then(
            |Detail {
                 input,
                 output,
                 stderr,
                 printed,
                 ..
             }| {
                (*input, *output, *stderr) = Default::default();
                printed.take()
            },
        );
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
