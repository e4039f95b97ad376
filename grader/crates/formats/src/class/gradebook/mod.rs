//! Fills marks into the CSV file that Moodle or Canvas gave a teacher, so that it can be uploaded
//! again.
//!
//! `moodle` and `canvas` find the [`Layout`] of a file, and `matching` finds each person's rows.
//! Only the cells of marks change. A mark that is in doubt is not written, since a zero would look
//! settled.

mod canvas;
mod matching;
mod moodle;

use std::io::{self, Write};
use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::short;
use judge_model::report::{Cell, Report, Row, Scoreboard, SubmissionIssue};

use unicode_normalization::UnicodeNormalization;

use super::sheet::Sheet;
use super::{Class, System};
use crate::error::{LoadCause, LoadError};

/// A course system's CSV file, with each person of a class matched to their rows.
pub struct Gradebook {
    sheet: Sheet,
    layout: Layout,
    /// The indexes in `layout.students` of each person, by the person's name. A team has several.
    matches: std::collections::BTreeMap<String, Vec<usize>>,
    /// The names of the people who have files that were passed over.
    have_more: Vec<String>,
    /// What the teacher should know about the people who were not matched.
    warnings: Vec<String>,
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
        let layout = match canvas::layout(&sheet, column, problems)
            .or_else(|| moodle::layout(&sheet, column))
        {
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
            sheet,
            layout,
            matches,
            warnings,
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

    /// Fills in the marks of a report, and adds to the report what the teacher should know of that.
    pub fn fill(&mut self, report: &mut Report) {
        let board = Scoreboard::of(&report.results);
        let mut outcome = Outcome::default();
        let mut has_work = vec![false; self.layout.students.len()];
        for row in &board.rows {
            for &index in self.matches.get(row.name).into_iter().flatten() {
                has_work[index] = true;
                for target in &self.layout.targets {
                    let earlier = number(
                        &self
                            .sheet
                            .cell(self.layout.students[index].row, target.column),
                    );
                    let has_more = self.have_more.iter().any(|name| name == row.name);
                    let mark = target.mark(&board, row, has_more, earlier);
                    outcome.write(
                        &mut self.sheet,
                        &self.layout,
                        &self.layout.students[index],
                        target,
                        mark,
                    );
                }
            }
        }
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
        let mut notes = vec![format!(
            "{count} went into {system}'s column {}",
            text::list(&Vec::from_iter(columns), usize::MAX)
        )];
        notes.extend(naming(
            "the gradebook had other marks for",
            outcome.replaced,
        ));
        notes.extend(naming(
            "only in the gradebook, with a mark that stays:",
            names(marked),
        ));
        report.notes.append(&mut notes);
        report.warnings.append(&mut self.warnings);
        report.warnings.extend(naming(
            "only in the gradebook, so left without a mark:",
            names(unmarked),
        ));
        report.warnings.extend(naming(
            "the gradebook is left as it was for work that you must look at:",
            outcome.in_doubt,
        ));
        report.warnings.extend(naming(
            "excused or locked in the gradebook, so left as it was:",
            outcome.kept,
        ));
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
    in_doubt: Vec<String>,
    kept: Vec<String>,
}

impl Outcome {
    /// Writes one mark, unless it is in doubt or the course system keeps another.
    fn write(
        &mut self,
        sheet: &mut Sheet,
        layout: &Layout,
        student: &Student,
        target: &Target,
        mark: Option<f64>,
    ) {
        let earlier = sheet.cell(student.row, target.column);
        let Some(mark) = mark else {
            return self.in_doubt.push(student.label());
        };
        if student.is_locked || earlier.eq_ignore_ascii_case("EX") {
            return self.kept.push(student.label());
        }
        let written = format!("{mark:.2}").replace('.', &layout.decimal_mark.to_string());
        if !earlier.is_empty() && number(&earlier) != Some(mark) {
            self.replaced
                .push(format!("{} ({earlier}, now {written})", student.name));
        }
        sheet.set(student.row, target.column, &written);
        self.written += 1;
    }
}

impl Target {
    /// Returns the mark of a row, or `None` if the teacher must decide it. `has_more` says that
    /// files were passed over, and `earlier` is the mark that the gradebook has.
    fn mark(
        &self,
        board: &Scoreboard<'_>,
        row: &Row<'_>,
        has_more: bool,
        earlier: Option<f64>,
    ) -> Option<f64> {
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
        if has_no_source || cells.iter().flatten().any(is_unclear) {
            return None;
        }
        let score = cells
            .iter()
            .flatten()
            .map(Cell::score)
            .sum::<Option<f64>>()?;
        let mark = match self.maximum {
            Some(maximum) if most > 0.0 => (score / most * maximum).clamp(0.0, maximum),
            _ => score,
        };
        // A late download may lack work that was marked before.
        let lacks_some = cells
            .iter()
            .flatten()
            .any(|cell| issue(cell) == Some(SubmissionIssue::Missing));
        let loses_points = lacks_some && earlier.is_some_and(|earlier| earlier > mark);
        (!loses_points && (!has_more || score >= most)).then(|| short(mark, 2))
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
