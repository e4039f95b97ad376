//! Writes the scoreboard as CSV, in a form that spreadsheets open without changing any name.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, WriterBuilder};
use judge_base::text;
use judge_model::report::{Report, Row, Scoreboard};

/// The most digits that Excel keeps. It shows a longer number as `1.23457E+11`, and saves it so.
const MAX_DIGITS: usize = 11;
/// The words that a number, a date or a time may hold. The first three letters of each count too.
const NUMERIC_WORDS: &str = "e t am pm sept january february march april may june july august september october \
    november december";

/// Writes one row for each person or solution, with a score and a verdict for each problem.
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
    let is_download = board.rows.iter().any(|row| row.id.is_some());
    let further = if is_download { 3 } else { 0 };
    let titles = ["id", "submitted", "late"].map(String::from).into_iter();
    sheet.write_record(header(&board, who).into_iter().chain(titles.take(further)))?;
    for row in &board.rows {
        sheet.write_record(
            record(row)
                .into_iter()
                .chain(hand_in(row).into_iter().take(further)),
        )?;
    }
    sheet.flush()
}

/// Returns the titles of the columns. `who` is the title of the first.
fn header(board: &Scoreboard<'_>, who: &str) -> Vec<String> {
    let names = || board.problems.iter().map(|problem| problem.name);
    let mut titles = vec![who.to_owned()];
    titles.extend(names().map(as_text));
    titles.extend(["total".into(), "rank".into()]);
    titles.extend(names().map(|name| as_text(&format!("{name} verdict"))));
    titles
}

/// Returns the fields of one row: the name, the scores, the total, the rank and the verdicts.
fn record(row: &Row<'_>) -> Vec<String> {
    let mut scores = Vec::new();
    let mut verdicts = Vec::new();
    for cell in &row.cells {
        let status = cell.map_or("", |cell| cell.status());
        scores.push(match cell.and_then(|cell| cell.score()) {
            Some(score) => score.to_string(),
            None => status.to_owned(),
        });
        verdicts.push(status.to_owned());
    }
    let mut fields = vec![as_text(row.name)];
    fields.extend(scores);
    fields.push(row.total_or_status());
    fields.push(row.rank.map(|rank| rank.to_string()).unwrap_or_default());
    fields.extend(verdicts);
    fields
}

/// Returns what a course system's download tells of a row: the id, the time and whether it was late.
fn hand_in(row: &Row<'_>) -> [String; 3] {
    let times = row
        .cells
        .iter()
        .flatten()
        .filter_map(|it| it.result.hand_in.submitted.as_deref());
    let late = if row.is_late() { "late" } else { "" };
    [
        row.id.unwrap_or_default(),
        times.max().unwrap_or_default(),
        late,
    ]
    .map(as_text)
}

/// Makes a name stay text in a spreadsheet. An apostrophe is put before a name that would be run as
/// a formula, or be turned into another value.
fn as_text(name: &str) -> String {
    let name = if name.contains(char::is_control) {
        text::visible(name.as_bytes())
    } else {
        name.to_owned()
    };
    let word = name.trim().to_lowercase();
    let is_formula = word.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_constant = word.starts_with(['#', '\'']) || word == "true" || word == "false";
    if is_formula || is_constant || (looks_numeric(&word) && !is_plain_integer(&name)) {
        format!("'{name}")
    } else {
        name
    }
}

/// Returns whether a spreadsheet could read a lower-case text as a number, a date or a time.
fn looks_numeric(text: &str) -> bool {
    let is_numeric_word = |part: &str| {
        part.is_empty()
            || NUMERIC_WORDS
                .split(' ')
                .any(|word| word == part || word.get(..3) == Some(part))
    };
    text.contains(char::is_numeric)
        && text
            .split(|c: char| !c.is_alphabetic())
            .all(is_numeric_word)
}

/// Returns whether a name is an integer that a spreadsheet shows and saves just as it is written.
fn is_plain_integer(name: &str) -> bool {
    name.len() <= MAX_DIGITS
        && name
            .parse::<u64>()
            .is_ok_and(|number| number.to_string() == name)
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
