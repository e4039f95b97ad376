//! Finds the layout of Canvas's gradebook, which has a column `Title (789)` for each assignment.

use judge_base::error::{Error, Result};
use judge_base::text;

use super::{Layout, Student, Target, decimal_mark, letters, number};
use crate::class::System;
use crate::class::sheet::Sheet;

/// Returns `None` if the sheet is not Canvas's. `title` names the column of the total.
pub(super) fn layout(
    sheet: &Sheet,
    title: Option<&str>,
    problems: &[&str],
) -> Option<Result<Layout>> {
    let ids = sheet.column("ID")?;
    let has_names = sheet.cell(0, 0).contains("Student") || sheet.cell(0, 0) == "LastName";
    let section = sheet.column("Section").filter(|_| has_names)?;
    let maxima = sheet
        .rows()
        .find(|&row| sheet.cell(row, 0).contains("Points Possible"));
    let maximum = |column| {
        maxima
            .map(|row| sheet.cell(row, column))
            .unwrap_or_default()
    };

    let after_section = || sheet.columns().skip(section + 1);
    let is_assignment = |&column: &usize| {
        without_id(&sheet.cell(0, column)).is_some() || number(&maximum(column)).is_some()
    };
    let mut assignments: Vec<usize> = after_section().filter(is_assignment).collect();
    if assignments.is_empty() && maxima.is_none() {
        assignments.extend(after_section());
    }
    let columns = match choose(sheet, &assignments, title, problems) {
        Ok(columns) => columns,
        Err(error) => return Some(Err(error)),
    };
    let student = |row| Student {
        row,
        id: sheet.cell(row, ids),
        name: Vec::from_iter((0..ids).map(|column| sheet.cell(row, column))).join(", "),
        aliases: (ids + 1..section)
            .map(|column| sheet.cell(row, column))
            .collect(),
        ..Student::default()
    };
    let target = |&(column, problem): &(usize, Option<usize>)| Target {
        column,
        problem,
        maximum: number(&maximum(column)).filter(|&points| points > 0.0),
    };
    Some(Ok(Layout {
        system: System::Canvas,
        students: sheet
            .rows()
            .map(student)
            .filter(|student| !student.id.is_empty())
            .collect(),
        targets: columns.iter().map(target).collect(),
        decimal_mark: decimal_mark(&maximum(columns[0].0)),
    }))
}

/// Returns `Lab 1` for `Lab 1 (789)`, and `None` for a title that has no id.
fn without_id(title: &str) -> Option<&str> {
    let (name, id) = title.strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().is_ok().then_some(name)
}

/// Chooses the columns to fill in, each with the problem whose score it takes if not the total.
fn choose(
    sheet: &Sheet,
    assignments: &[usize],
    wanted: Option<&str>,
    problems: &[&str],
) -> Result<Vec<(usize, Option<usize>)>> {
    let titled = |name: &str| {
        let mut found = assignments.iter().copied().filter(|&column| {
            let title = sheet.cell(0, column);
            title == name || letters(without_id(&title).unwrap_or(&title)) == letters(name)
        });
        found.next().filter(|_| found.next().is_none())
    };
    let own_column = |(index, problem): (usize, &&str)| Some((titled(problem)?, Some(index)));
    let columns = match (wanted, assignments) {
        (Some(title), _) => titled(title).map(|column| vec![(column, None)]),
        (None, &[only]) => Some(vec![(only, None)]),
        (None, _) => problems.iter().enumerate().map(own_column).collect(),
    };
    columns.ok_or_else(|| {
        if assignments.is_empty() {
            return Error::input("the gradebook has no column of an assignment")
                .help("publish the assignment in Canvas, and export the gradebook again");
        }
        let titles = assignments
            .iter()
            .map(|&column| format!("`{}`", sheet.cell(0, column)));
        let titles = text::list(&Vec::from_iter(titles), 40);
        Error::input(match wanted {
            Some(title) => format!("`{title}` is not the title of one column; there are {titles}"),
            None => format!("the marks could go into {titles}"),
        })
        .help("name one with --column")
    })
}
