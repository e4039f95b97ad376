//! Finds the layout of Moodle's grading worksheet.
//!
//! Its titles are in the teacher's language, so its columns are found by what they hold. The first
//! has `Participant 123`, and the marks stand just before the maximum, which is the same in every
//! row.

use judge_base::error::{Error, Result};

use super::{Layout, Student, Target, decimal_mark, number};
use crate::class::System;
use crate::class::sheet::Sheet;

/// Returns `None` if the sheet is no worksheet. `title` names the column of the marks.
pub(super) fn layout(sheet: &Sheet, title: Option<&str>) -> Option<Result<Layout>> {
    let ids = sheet.column("Identifier").unwrap_or(0);
    let first = sheet.cell(1, ids);
    let word = first.trim_end_matches(|c: char| c.is_ascii_digit());
    let id_of = |row| {
        let id = sheet.cell(row, ids).strip_prefix(word)?.to_owned();
        id.parse::<u64>().is_ok().then_some((row, id))
    };
    let rows: Vec<(usize, String)> = sheet.rows().filter_map(id_of).collect();
    (!word.is_empty() && !rows.is_empty() && sheet.columns().len() > 2)
        .then(|| read(sheet, title, ids, rows))
}

/// Reads a worksheet whose participants are in these rows, with their ids in the column `ids`.
fn read(
    sheet: &Sheet,
    title: Option<&str>,
    ids: usize,
    rows: Vec<(usize, String)>,
) -> Result<Layout> {
    if sheet.column("Scale").is_some() {
        return Err(Error::input(
            "the assignment is graded on a scale of words, which judge cannot fill in",
        )
        .help("set its grade type to points, and download the worksheet again"));
    }
    let maximum_in = |column| {
        let mut numbers = rows
            .iter()
            .map(|(row, _)| number(&sheet.cell(*row, column)));
        numbers
            .next()?
            .filter(|&first| numbers.all(|other| other == Some(first)))
    };
    let before_maximum = || {
        Some(
            sheet
                .columns()
                .skip(2)
                .rfind(|&it| maximum_in(it).is_some())?
                - 1,
        )
    };
    let column = match title {
        Some(title) => sheet.column(title),
        None => sheet.column("Grade").or_else(before_maximum),
    };
    let column = column.ok_or_else(|| {
        Error::input("the worksheet has no column of marks in points")
            .help("grade the assignment by points, or name the column with --column")
    })?;
    let titled_maxima = sheet.column("Maximum grade");
    let maxima = titled_maxima.unwrap_or(column + 1);
    let maximum = maximum_in(maxima);
    if maximum.is_none() && titled_maxima.is_some() {
        return Err(Error::input(
            "the column `Maximum grade` does not have one number in every row",
        )
        .help("download the worksheet again"));
    }
    let says = |row, title| {
        sheet
            .column(title)
            .map(|it| sheet.cell(row, it))
            .unwrap_or_default()
    };
    // Under blind marking there is no column of names, and the status comes second.
    let is_blind = sheet.column("Status") == Some(ids + 1) || column == ids + 1;
    let names = sheet
        .column("Full name")
        .unwrap_or(ids + usize::from(!is_blind));
    let student = |(row, id): &(usize, String)| Student {
        row: *row,
        id: id.clone(),
        name: sheet.cell(*row, names),
        aliases: (names + 1..column)
            .map(|other| sheet.cell(*row, other))
            .collect(),
        is_late: says(*row, "Status")
            .split(" - ")
            .any(|part| part.ends_with(" late")),
        is_locked: says(*row, "Grade can be changed") == "No",
    };
    Ok(Layout {
        system: System::Moodle,
        students: rows.iter().map(student).collect(),
        targets: vec![Target {
            column,
            problem: None,
            maximum,
        }],
        decimal_mark: decimal_mark(&sheet.cell(rows[0].0, maxima)),
    })
}
