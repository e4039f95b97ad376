//! What the reference solvers share: checked input, and the way from standard input to an exit code.

use std::io::{self, Write};
use std::process::ExitCode;
use std::str::SplitAsciiWhitespace;

/// The words of an input. Every error is a message for the user.
pub struct Input<'a>(SplitAsciiWhitespace<'a>);

impl<'a> Input<'a> {
    /// Reads a number from 1 to `max`.
    pub fn number(&mut self, name: &str, max: usize) -> Result<usize, String> {
        let word = self.word(name)?;
        word.parse()
            .ok()
            .filter(|number| (1..=max).contains(number))
            .ok_or_else(|| format!("{name} must be a number from 1 to {max}, not {word:?}"))
    }

    /// Reads a grid's size and rows. Returns its width, and its cells row after row.
    pub fn grid(&mut self, max_side: usize, alphabet: &str) -> Result<(usize, Vec<u8>), String> {
        let height = self.number("n", max_side)?;
        let width = self.number("m", max_side)?;
        let mut cells = Vec::with_capacity(height * width);
        for number in 1..=height {
            let row = self.word(&format!("row {number}"))?;
            if let Some(stray) = row.chars().find(|&cell| !alphabet.contains(cell)) {
                return Err(format!(
                    "row {number} has {stray:?}, which is not one of {alphabet:?}"
                ));
            }
            if row.len() != width {
                return Err(format!(
                    "row {number} has length {}, not {width}",
                    row.len()
                ));
            }
            cells.extend(row.bytes());
        }
        Ok((width, cells))
    }

    fn word(&mut self, name: &str) -> Result<&'a str, String> {
        self.0
            .next()
            .ok_or_else(|| format!("the input ends before {name}"))
    }
}

/// Turns an input into its answer, without the last newline.
pub type Solve = fn(&mut Input) -> Result<String, String>;

/// Runs a solver on the standard streams. A failure is a message and exit code 1.
pub fn run(solve: Solve) -> ExitCode {
    match answer(solve) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn answer(solve: Solve) -> Result<(), String> {
    let text = io::read_to_string(io::stdin())
        .map_err(|error| format!("cannot read the input: {error}"))?;
    let mut input = Input(text.trim_start_matches('\u{feff}').split_ascii_whitespace());
    let answer = solve(&mut input)?;
    if let Some(extra) = input.0.next() {
        return Err(format!("expected the end of the input, found {extra:?}"));
    }
    writeln!(io::stdout(), "{answer}").map_err(|error| format!("cannot write the answer: {error}"))
}
