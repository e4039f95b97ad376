//! Finds the layout of Moodle's grading worksheet.
//!
//! Its titles are in the teacher's language, so its columns are found by what they hold. The first has
//! `Participant 123`, and the marks stand just before the maximum, which is the same in every row.

use judge_base::error::{Error, Result};

use super::{Layout, Student, Target, decimal_mark, number};
use crate::class::System;
use crate::class::sheet::Sheet;

/// Returns `None` if the sheet is no worksheet. `title` names the column of the marks.
pub(super) fn layout(sheet: &Sheet, title: Option<&str>) -> Option<Result<Layout>> {
    let rows: Vec<usize> = sheet
        .rows()
        .filter(|&row| !sheet.cell(row, 0).is_empty())
        .collect();
    let id_of = |&row: &usize| {
        let cell = sheet.cell(row, 0);
        let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
        (!word.is_empty() && word != cell).then(|| (word.to_owned(), cell[word.len()..].to_owned()))
    };
    let ids: Vec<(String, String)> = rows.iter().map(id_of).collect::<Option<_>>()?;
    if ids.is_empty() || ids.iter().any(|(word, _)| *word != ids[0].0) || sheet.columns().len() < 3
    {
        return None;
    }
    let maximum_in = |column| {
        let maximum = number(&sheet.cell(rows[0], column))?;
        rows.iter()
            .all(|&row| number(&sheet.cell(row, column)) == Some(maximum))
            .then_some(maximum)
    };
    let column = match title {
        Some(title) => sheet.column(title),
        None => sheet.column("Grade").or_else(|| {
            sheet
                .columns()
                .skip(2)
                .rfind(|&column| maximum_in(column).is_some())
                .map(|it| it - 1)
        }),
    };
    let Some(column) = column else {
        let error = Error::input("the worksheet has no column of marks in points");
        return Some(Err(error.help(
            "grade the assignment by points, or name the column with --column",
        )));
    };
    if sheet.cell(0, column + 1) == "Scale" {
        let error = Error::input(
            "the assignment is graded on a scale of words, which judge cannot fill in",
        );
        return Some(Err(error.help(
            "set its grade type to points, and download the worksheet again",
        )));
    }
    let says = |row, title| {
        sheet
            .column(title)
            .map(|it| sheet.cell(row, it))
            .unwrap_or_default()
    };
    // Under blind marking there is no column of names, and the status comes second.
    let is_blind = sheet.column("Status") == Some(1) || column == 1;
    let student = |(&row, (_, id)): (&usize, (String, String))| Student {
        row,
        id,
        name: sheet.cell(row, usize::from(!is_blind)),
        aliases: (2..column).map(|other| sheet.cell(row, other)).collect(),
        is_late: says(row, "Status")
            .split(" - ")
            .any(|part| part.ends_with(" late")),
        is_locked: says(row, "Grade can be changed") == "No",
    };
    let maximum = maximum_in(column + 1);
    Some(Ok(Layout {
        system: System::Moodle,
        students: rows.iter().zip(ids).map(student).collect(),
        targets: vec![Target {
            column,
            problem: None,
            maximum,
        }],
        decimal_mark: decimal_mark(&sheet.cell(rows[0], column + 1)),
    }))
}
