//! Saves a gradebook, and refuses to where that would lose marks.

use std::path::Path;

use judge_base::cache::Cache;
use judge_base::error::{Error, Result};
use judge_base::{output, text};

use super::memory::Memory;
use super::{Gradebook, Layout, canvas, layout_of, moodle, number};
use crate::class::MAX_NAMED;
use crate::class::sheet::Sheet;

/// The column of an English Moodle in which a teacher writes to a student.
const COMMENTS: &str = "Feedback comments";

/// A worksheet in any language has at least this many columns. A narrower table is the user's own.
const MIN_WORKSHEET_COLUMNS: usize = 7;

/// Returns whether a file is a course system's gradebook.
pub fn is_gradebook(path: &Path) -> bool {
    let Some(sheet) = existing_sheet(path) else {
        return false;
    };
    // In judge's own table, `student1` would pass for Moodle's `Participant 1`.
    let is_table = ["person", "solution"].contains(&&*sheet.cell(0, 0));
    let is_wide = sheet.columns().len() >= MIN_WORKSHEET_COLUMNS;
    let is_worksheet =
        |layout: Result<_>| (layout.is_ok() && is_wide) || sheet.column("Identifier").is_some();
    canvas::layout(&sheet, None, &[]).is_some()
        || (!is_table && moodle::layout(&sheet, None).is_some_and(is_worksheet))
}

fn existing_sheet(path: &Path) -> Option<Sheet> {
    let is_file = !output::is_stream(path) && output::has_content(path);
    is_file.then(|| Sheet::read(path).ok()).flatten()
}

impl Gradebook {
    /// Learns from the cache which marks are judge's own. It fails if saving to `destination` would
    /// lose what the teacher typed there, or the marks for a problem that is not being graded.
    pub fn recall(&mut self, cache: &Cache, destination: Option<&Path>) -> Result<()> {
        self.memory = Memory::open(cache)?;
        self.ensure_same_problems(&self.path, &self.sheet, &self.layout)?;
        let Some((path, sheet)) = destination.and_then(|it| Some((it, existing_sheet(it)?))) else {
            return Ok(());
        };
        let problems = Vec::from_iter(self.problems.iter().map(String::as_str));
        let Some(Ok(layout)) = layout_of(&sheet, self.column.as_deref(), &problems) else {
            return Ok(());
        };
        self.ensure_same_problems(path, &sheet, &layout)?;
        self.ensure_nothing_typed(path, &sheet, &layout)
    }

    /// Fails if a file has marks that count more problems than are being graded.
    fn ensure_same_problems(&self, path: &Path, sheet: &Sheet, layout: &Layout) -> Result<()> {
        for (student, target) in layout.cells() {
            let mark = number(&sheet.cell(student.row, target.column));
            let graded = target.problems(&self.problems);
            if let Some(entry) = self.memory.find(path, &student.cell(sheet, target))
                && mark.is_some()
                && entry.mark == mark
                && entry.problems.len() > graded.len()
                && graded.iter().all(|name| entry.problems.contains(name))
            {
                let message = format!(
                    "the marks in {} are for {}, and those for {} alone would replace them",
                    text::path(path),
                    text::list(&entry.problems, MAX_NAMED),
                    text::list(graded, MAX_NAMED)
                );
                return Err(Error::input(message).help(
                    "name every problem, or start from a gradebook with no marks and a new --csv",
                ));
            }
        }
        Ok(())
    }

    /// Fails if a file has marks or comments that are not in this gradebook, other than judge's own
    /// marks for the people who are being graded.
    fn ensure_nothing_typed(&self, path: &Path, sheet: &Sheet, layout: &Layout) -> Result<()> {
        let comment = |sheet: &Sheet, row| Some(sheet.cell(row, sheet.column(COMMENTS)?));
        let ours = self.layout.cells().map(|(student, target)| {
            let mark = self.sheet.cell(student.row, target.column);
            let texts = (mark, comment(&self.sheet, student.row));
            (student.cell(&self.sheet, target), texts)
        });
        let ours = std::collections::BTreeMap::from_iter(ours);
        let graded = self.matches.values().flatten();
        let graded =
            std::collections::BTreeSet::from_iter(graded.map(|&at| &self.layout.students[at].id));
        let mut names = Vec::new();
        for (student, target) in layout.cells() {
            let cell = student.cell(sheet, target);
            let (our_mark, our_comment) = ours.get(&cell).cloned().unwrap_or_default();
            let mark = sheet.cell(student.row, target.column);
            let known = [
                number(&our_mark),
                self.memory
                    .find(path, &cell)
                    .and_then(|entry| entry.mark)
                    .filter(|_| graded.contains(&student.id)),
            ];
            let is_kept = mark.is_empty()
                || mark == our_mark
                || number(&mark).is_some_and(|mark| known.contains(&Some(mark)));
            let comment = comment(sheet, student.row).filter(|text| !text.is_empty());
            if !is_kept || (comment.is_some() && comment != our_comment) {
                names.push(&student.name);
            }
        }
        names.dedup();
        if names.is_empty() {
            return Ok(());
        }
        let message = format!(
            "--csv would overwrite {}, which has marks of earlier work, or marks or comments of your own for {}",
            text::path(path),
            text::list(&names, MAX_NAMED)
        );
        Err(Error::input(message)
            .help("to keep them, give that file to --gradebook too; or give --csv another name"))
    }

    /// Writes the gradebook to a file, and remembers which of its marks are judge's.
    pub fn save(&self, path: &Path) -> Result<()> {
        output::write(path, |out| self.write(out))?;
        // The same command must replace the same marks again, if their file stays as it is.
        self.memory.keep(&self.path, &self.outcome.overruled)?;
        self.memory.keep(path, &self.outcome.entries)
    }
}
