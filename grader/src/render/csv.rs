//! The scoreboard for a spreadsheet.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use judge_base::text;
use judge_model::report::{Cell, Report, Scoreboard};

/// Excel shows a longer number as `1.23457E+11`, and saves it so.
const MAX_DIGITS: usize = 11;
/// The letters that a number, a date or a time may hold.
const NUMERIC_WORDS: &str = "e t am pm sept january february march april may june july august september october \
    november december";

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Without the byte-order mark, Excel reads the file in the system's old code page.
    out.write_all("\u{feff}".as_bytes())?;
    // Quotes also keep a name whole where the spreadsheet splits at semicolons.
    let mut sheet = WriterBuilder::new()
        .terminator(Terminator::CRLF)
        .quote_style(QuoteStyle::NonNumeric)
        .from_writer(out);
    let board = Scoreboard::of(&report.results);
    let who = if report.results.iter().any(|result| result.person.is_some()) {
        "person"
    } else {
        "solution"
    };
    let problems = |suffix: &str| {
        board
            .problems
            .iter()
            .map(|problem| as_text(&[problem.name, suffix].concat()))
            .collect()
    };
    let header: [Vec<String>; 4] = [
        vec![who.into()],
        problems(""),
        vec!["total".into(), "rank".into()],
        problems(" verdict"),
    ];
    sheet.write_record(header.concat())?;
    for row in &board.rows {
        let cells = |show: &dyn Fn(&Cell<'_>) -> String| -> Vec<String> {
            row.cells
                .iter()
                .map(|cell| cell.as_ref().map(show).unwrap_or_default())
                .collect()
        };
        let record = [
            vec![as_text(row.name)],
            cells(&|cell| {
                cell.score()
                    .map_or_else(|| cell.status().to_owned(), |score| score.to_string())
            }),
            vec![
                row.total_or_status(),
                row.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            ],
            cells(&|cell| cell.status().to_owned()),
        ];
        sheet.write_record(record.concat())?;
    }
    sheet.flush()
}

/// Puts an apostrophe before what a spreadsheet would run, or would turn into another value.
fn as_text(name: &str) -> String {
    let name = if name.contains(char::is_control) {
        text::visible(name.as_bytes())
    } else {
        name.to_owned()
    };
    let word = name.trim().to_lowercase();
    let is_formula = word.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_constant = word.starts_with(['#', '\'']) || word == "true" || word == "false";
    let is_numeric_word = |part: &str| {
        part.is_empty()
            || NUMERIC_WORDS
                .split(' ')
                .any(|word| word == part || word.get(..3) == Some(part))
    };
    let is_value = word.contains(char::is_numeric)
        && word
            .split(|c: char| !c.is_alphabetic())
            .all(is_numeric_word);
    let survives = name.len() <= MAX_DIGITS
        && name
            .parse::<u64>()
            .is_ok_and(|number| number.to_string() == name);
    if is_formula || is_constant || (is_value && !survives) {
        format!("'{name}")
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_what_a_spreadsheet_would_change_is_marked() {
        let changed = "=1+1|+1|-a|@a| =1|＝1|007|1e5|1E5|1234567890123456|1.10|3-4|1/2|12:30|MAR1|50%|TRUE|#N/A|'a|１２";
        changed
            .split('|')
            .for_each(|name| assert_eq!(as_text(name), format!("'{name}")));
        "ann|May|e|s007|20240117|0|张三|ليلى|a=b|GD-0001"
            .split('|')
            .for_each(|name| assert_eq!(as_text(name), name));
        assert!(as_text("\t=1\r=2").starts_with('\\'));
    }
}
