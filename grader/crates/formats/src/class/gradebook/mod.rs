//! Fills marks into the CSV file that Moodle or Canvas gave a teacher, so that it can be uploaded
//! again.
//!
//! `moodle` and `canvas` find the [`Layout`] of a file, and `matching` finds each person's rows.
//! Only the cells of marks change. A mark that is in doubt is not written, since a zero would look
//! settled. `memory` tells judge's marks from the teacher's, and `saving` keeps those from being
//! lost.

mod canvas;
mod matching;
mod memory;
mod moodle;
mod saving;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::short;
use judge_model::report::{Cell, Report, Row, Scoreboard, SubmissionIssue};

use unicode_normalization::UnicodeNormalization;

use super::sheet::Sheet;
use super::{Class, System};
use crate::error::{LoadCause, LoadError};
use memory::{Entry, Memory};

pub use saving::is_gradebook;

/// A course system's CSV file, with each person of a class matched to their rows.
pub struct Gradebook {
    path: PathBuf,
    /// The title of the column to fill in, if the user gave one.
    column: Option<String>,
    /// The names of the problems that are being graded.
    problems: Vec<String>,
    sheet: Sheet,
    layout: Layout,
    /// The indexes in `layout.students` of each person, by the person's name. A team has several.
    matches: BTreeMap<String, Vec<usize>>,
    /// The names of the people who have files that were passed over.
    have_more: Vec<String>,
    /// What the teacher should know about the people who were not matched.
    warnings: Vec<String>,
    memory: Memory,
    outcome: Outcome,
}

/// What a gradebook has for a person, once it is filled in.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// judge wrote this mark, out of this maximum.
    Written(f64, f64),
    /// The teacher has given the mark, or has yet to.
    Teachers,
}

/// Where a course system's file has its people and takes its marks.
struct Layout {
    system: System,
    students: Vec<Student>,
    targets: Vec<Target>,
    /// The decimal mark, which follows the teacher's language.
    decimal_mark: char,
}

/// The row of one person.
#[derive(Default)]
struct Student {
    row: usize,
    id: String,
    name: String,
    /// The other cells that may name the person, such as a login, an email address or a team.
    aliases: Vec<String>,
    is_late: bool,
    /// Whether the course system would not take a new mark.
    is_locked: bool,
}

/// A column that takes marks.
struct Target {
    column: usize,
    /// The index of the problem whose score it takes, or `None` if it takes the total.
    problem: Option<usize>,
    /// The full mark, to which scores are scaled.
    maximum: Option<f64>,
}

impl Gradebook {
    /// Reads a gradebook, and matches the people of a class to its rows. They learn what only the
    /// gradebook tells: their whole names after a download from Canvas, and lateness in Moodle.
    ///
    /// `column` is the title of the column to fill in, if that is not to be worked out.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        problems: &[&str],
        class: &mut Class,
    ) -> Result<Self> {
        let sheet = Sheet::read(path)?;
        let layout = match layout_of(&sheet, column, problems) {
            Some(layout) => layout.map_err(|error| error.in_file(path))?,
            None => {
                let message = "is neither Moodle's grading worksheet nor Canvas's gradebook, which start with one row of titles and then the people";
                return Err(LoadError::about(LoadCause::Syntax, path, message)
                    .help("give the CSV file of Moodle's `Download grading worksheet`, or of Canvas's `Export`")
                    .into());
            }
        };
        let (matches, warnings) = matching::match_people(class, &layout);
        if matches.is_empty() {
            let message = "has none of the people whose work is to be graded";
            return Err(LoadError::about(LoadCause::Missing, path, message)
                .help("download it from the same course and assignment as the work")
                .into());
        }
        let have_more = class
            .people
            .iter()
            .filter(|person| !person.passed_over.is_empty());
        Ok(Self {
            have_more: have_more.map(|person| person.name.clone()).collect(),
            path: path.to_owned(),
            column: column.map(str::to_owned),
            problems: problems.iter().map(|&name| name.to_owned()).collect(),
            sheet,
            layout,
            matches,
            warnings,
            memory: Memory::default(),
            outcome: Outcome::default(),
        })
    }

    /// Returns the name and the participant id under which Moodle takes feedback for a person, if
    /// this is Moodle's worksheet. A team has one for each member.
    pub fn participants(&self, person: &str) -> Vec<(&str, &str)> {
        let students = self.matches.get(person).into_iter().flatten();
        let students = students.map(|&index| &self.layout.students[index]);
        let students = students.filter(|_| self.layout.system == System::Moodle);
        students
            .map(|student| (&*student.name, &*student.id))
            .collect()
    }

    /// Returns a person's mark after [`Self::fill`], or `None` if the gradebook has no row for them.
    pub fn mark_of(&self, person: &str) -> Option<Mark> {
        self.outcome.marks.get(person).copied()
    }

    /// Fills in the marks of a report, and adds to the report what the teacher should know of that.
    pub fn fill(&mut self, report: &mut Report) {
        let board = Scoreboard::of(&report.results);
        let mut has_work = vec![false; self.layout.students.len()];
        for row in &board.rows {
            for index in self.matches.get(row.name).cloned().unwrap_or_default() {
                has_work[index] = true;
                let targets = 0..self.layout.targets.len();
                let written = targets.map(|target| self.fill_cell(&board, row, index, target));
                let written: Option<Vec<_>> = Vec::from_iter(written).into_iter().collect();
                let mark = written.map_or(Mark::Teachers, |cells| {
                    let (marks, maxima): (Vec<f64>, Vec<f64>) = cells.into_iter().unzip();
                    Mark::Written(short(marks.iter().sum(), 2), short(maxima.iter().sum(), 2))
                });
                // The members of a team share a page, which can show only a mark that all have.
                let shared = self.outcome.marks.entry(row.name.into()).or_insert(mark);
                if *shared != mark {
                    *shared = Mark::Teachers;
                }
            }
        }
        let outcome = &self.outcome;
        let absent = self
            .layout
            .students
            .iter()
            .zip(has_work)
            .filter(|(_, has_work)| !has_work);
        let has_mark = |student: &&Student| {
            let mut targets = self.layout.targets.iter();
            targets.any(|target| !self.sheet.cell(student.row, target.column).is_empty())
        };
        let (marked, unmarked): (Vec<_>, Vec<_>) =
            absent.map(|(student, _)| student).partition(has_mark);
        let names = |students: Vec<&Student>| students.into_iter().map(Student::label).collect();

        let columns = self
            .layout
            .targets
            .iter()
            .map(|target| target.describe(&self.sheet));
        let (count, system) = (text::count(outcome.written, "mark"), self.layout.system);
        report.notes.push(format!(
            "{count} went into {system}'s column {}",
            text::list(&Vec::from_iter(columns), usize::MAX)
        ));
        report.notes.extend(naming(
            "only in the gradebook, with a mark that stays:",
            names(marked),
        ));
        report.warnings.append(&mut self.warnings);
        let mut warn = |start: &str, people| report.warnings.extend(naming(start, people));
        warn(
            "the gradebook had other marks for",
            outcome.replaced.clone(),
        );
        warn(
            "your own marks stay, until you empty their cells:",
            outcome.typed.clone(),
        );
        warn(
            "only in the gradebook, so left without a mark:",
            names(unmarked),
        );
        for (reason, people) in &outcome.in_doubt {
            warn(
                &format!("left for you to mark, because {reason}:"),
                people.clone(),
            );
        }
        warn(
            "excused or locked in the gradebook, so left as it was:",
            outcome.kept.clone(),
        );
    }

    /// Writes the mark of the student and the target with these indexes, and returns it with its
    /// maximum. Returns `None` if the mark is in doubt, or the cell must keep another.
    fn fill_cell(
        &mut self,
        board: &Scoreboard<'_>,
        row: &Row<'_>,
        student: usize,
        target: usize,
    ) -> Option<(f64, f64)> {
        let (student, target) = (&self.layout.students[student], &self.layout.targets[target]);
        let outcome = &mut self.outcome;
        let earlier = self.sheet.cell(student.row, target.column);
        let cell = student.cell(&self.sheet, target);
        let known = self.memory.find(&self.path, &cell);
        let entry = |mark| Entry {
            cell: cell.clone(),
            mark,
            problems: target.problems(&self.problems).to_vec(),
        };
        let has_more = self.have_more.iter().any(|name| name == row.name);
        let (mark, maximum) = match target.mark(board, row, has_more, number(&earlier)) {
            Ok(mark) => mark,
            Err(reason) => {
                if known.is_none() && earlier.is_empty() {
                    outcome.entries.push(entry(None));
                }
                let people = outcome.in_doubt.entry(reason).or_default();
                people.push(student.label());
                return None;
            }
        };
        if student.is_locked || earlier.eq_ignore_ascii_case("EX") {
            outcome.kept.push(student.label());
            return None;
        }
        let written = format!("{mark:.2}").replace('.', &self.layout.decimal_mark.to_string());
        let (name, before) = (&student.name, number(&earlier));
        let is_typed = !earlier.is_empty() && !self.memory.has(&self.path, &cell, before);
        outcome.entries.push(match known {
            // A typed mark stays the teacher's, even while judge agrees with it.
            Some(known) if is_typed && before == Some(mark) => known.clone(),
            _ => entry(Some(mark)),
        });
        if !earlier.is_empty() && before != Some(mark) {
            if is_typed && known.is_some() {
                let both = format!("{name} ({earlier}, and judge gives {written})");
                outcome.typed.push(both);
                return None;
            }
            let both = format!("{name} ({earlier}, now {written})");
            outcome.replaced.push(both);
            let overruled = Entry {
                mark: before,
                ..known.cloned().unwrap_or_else(|| entry(None))
            };
            outcome.overruled.push(overruled);
        }
        self.sheet.set(student.row, target.column, &written);
        outcome.written += 1;
        Some((mark, maximum))
    }

    /// Writes the gradebook.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.sheet.write(out)
    }
}

/// What became of the marks.
#[derive(Default)]
struct Outcome {
    written: usize,
    /// The people whose earlier mark was replaced, each with both marks.
    replaced: Vec<String>,
    /// The people whose mark the teacher typed, each with both marks.
    typed: Vec<String>,
    /// The people whose mark the teacher must decide, by the reason.
    in_doubt: BTreeMap<&'static str, Vec<String>>,
    kept: Vec<String>,
    /// The mark of each person, by name.
    marks: BTreeMap<String, Mark>,
    /// What to remember of the file that is written.
    entries: Vec<Entry>,
    /// The marks of the file that was read which were replaced.
    overruled: Vec<Entry>,
}

/// Returns the layout of a sheet, or `None` if it is no gradebook.
fn layout_of(sheet: &Sheet, column: Option<&str>, problems: &[&str]) -> Option<Result<Layout>> {
    canvas::layout(sheet, column, problems).or_else(|| moodle::layout(sheet, column))
}

impl Layout {
    /// Returns the row and the column of each cell that takes a mark.
    fn cells(&self) -> impl Iterator<Item = (&Student, &Target)> {
        let students = self.students.iter();
        students.flat_map(|student| self.targets.iter().map(move |target| (student, target)))
    }
}

impl Target {
    /// Returns those of the problems that count in this column.
    fn problems<'a>(&self, all: &'a [String]) -> &'a [String] {
        self.problem.map_or(all, |index| &all[index..=index])
    }

    /// Returns the mark of a row with its maximum, or else why the teacher must decide it.
    /// `has_more` says that files were passed over, and `earlier` is the gradebook's mark.
    fn mark(
        &self,
        board: &Scoreboard<'_>,
        row: &Row<'_>,
        has_more: bool,
        earlier: Option<f64>,
    ) -> Result<(f64, f64), &'static str> {
        let (cells, most) = match self.problem {
            Some(index) => (&row.cells[index..=index], board.problems[index].max_score),
            None => (&row.cells[..], board.max_total()),
        };
        let issue = |cell: &Cell<'_>| cell.result.submission;
        let is_unclear = |cell: &Cell<'_>| {
            matches!(
                issue(cell),
                Some(SubmissionIssue::Misnamed | SubmissionIssue::Duplicate)
            )
        };
        // Someone who handed in files, but no source at all, may have put the code into a document.
        let has_no_source = row
            .cells
            .iter()
            .flatten()
            .all(|cell| issue(cell) == Some(SubmissionIssue::Missing));
        if has_no_source {
            return Err("no source was found");
        }
        if cells.iter().flatten().any(is_unclear) {
            return Err("work is misnamed or a duplicate");
        }
        let score = cells
            .iter()
            .flatten()
            .map(Cell::score)
            .sum::<Option<f64>>()
            .ok_or("not everything was judged")?;
        let mark = match self.maximum {
            Some(maximum) if most > 0.0 => (score / most * maximum).clamp(0.0, maximum),
            _ => score,
        };
        // A late download may lack work that was marked before.
        let lacks_some = cells
            .iter()
            .flatten()
            .any(|cell| issue(cell) == Some(SubmissionIssue::Missing));
        if lacks_some && earlier.is_some_and(|earlier| earlier > mark) {
            return Err("work is missing, and the gradebook has a higher mark");
        }
        if has_more && score < most {
            return Err("a file was passed over");
        }
        Ok((short(mark, 2), self.maximum.unwrap_or(most)))
    }

    fn describe(&self, sheet: &Sheet) -> String {
        let title = sheet.cell(0, self.column);
        match self.maximum {
            Some(maximum) => format!("`{title}`, out of {maximum}"),
            None => format!("`{title}`, in the points of the problems, since it names no maximum"),
        }
    }
}

impl Student {
    /// Returns what names this person's cell of a column in every copy of the gradebook.
    fn cell(&self, sheet: &Sheet, target: &Target) -> String {
        format!("{} {}", self.id, sheet.cell(0, target.column))
    }

    /// Returns the name with the id, which also tells namesakes and hidden identities apart.
    fn label(&self) -> String {
        format!("{} ({})", self.name, self.id)
    }
}

/// Returns a line that names all of these people, or `None` if there are none. A name may hold a
/// comma.
fn naming(start: &str, mut people: Vec<String>) -> Option<String> {
    people.dedup();
    (!people.is_empty()).then(|| format!("{start} {}", people.join("; ")))
}

/// Reads a number with either decimal mark. A separator of thousands may stand before that.
fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, "0"));
    let digits = format!("{}.{fraction}", whole.replace(['.', ','], ""));
    let number: f64 = digits.parse().ok()?;
    (number.is_finite() && whole.ends_with(|c: char| c.is_ascii_digit())).then_some(number)
}

/// Returns the letters and digits of a name in lower case. Course systems drop or change the rest
/// when they put a name into a file's.
fn letters(name: &str) -> String {
    String::from_iter(name.nfc())
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

/// Returns the decimal mark of a cell that has a number, or else a point.
fn decimal_mark(cell: &str) -> char {
    let last = cell.chars().rfind(|c| matches!(c, '.' | ','));
    last.filter(|_| number(cell).is_some()).unwrap_or('.')
}
