//! Words the first difference as one line.

use judge_base::text::{visible_end, visible_start};

use super::number::Miss;
use super::scan::Kind;
use super::scene::Scene;
use super::{Mode, Rule, is_space, leading_token, trailing_token};

/// The columns that a quotation keeps before the differing place, and from it on.
const WIDTH_BEFORE: usize = 20;
const WIDTH_AFTER: usize = 28;

pub fn describe(rule: Rule, kind: Kind, output: &Scene, answer: &Scene) -> String {
    let mut what = match kind {
        Kind::Token(miss) => {
            let (expected, got) = (token(answer), token(output));
            format!("expected {expected}, got {got}{}", reason(miss))
        }
        Kind::Spacing => {
            let [expected, got] = [answer, output].map(|scene| match scene.byte {
                Some(b'\n') if rule.mode == Mode::Lines => "the end of the line".into(),
                _ => upcoming(scene),
            });
            format!("expected {expected}, got {got}")
        }
        Kind::OutputEnds if output.total_lines == 0 => {
            format!("the output is empty: expected {}", upcoming(answer))
        }
        Kind::OutputEnds => format!("the output ends early: expected {}", upcoming(answer)),
        Kind::AnswerEnds => format!(
            "the output goes on too long: expected its end, got {}",
            upcoming(output)
        ),
    };
    let about_number = matches!(kind, Kind::Token(miss) if miss != Miss::Text);
    if rule.mode == Mode::Exact && !about_number {
        what += &differing_byte(output.byte, answer.byte);
    }
    if let Some(encoding) = output.byte_order_mark
        && answer.byte_order_mark.is_none()
    {
        what += &format!("; the output starts with a {encoding} byte-order mark (BOM)");
    }
    match [answer, output].map(differs_outside_utf8) {
        [true, false] => what += "; the answer is not UTF-8 text, so save it as UTF-8",
        [false, true] if answer.byte.is_some_and(|byte| !byte.is_ascii()) => {
            what +=
                "; the output is not UTF-8 text, so the source may be saved in another encoding";
        }
        _ => {}
    }
    format!("line {}, column {}: {what}", output.line, output.column)
}

/// Whether the token at the difference has bytes that UTF-8 text cannot hold.
fn differs_outside_utf8(scene: &Scene) -> bool {
    let is_invalid = str::from_utf8(leading_token(scene.after()))
        .is_err_and(|error| error.error_len().is_some() || !scene.cut_after);
    is_invalid && scene.byte.is_some_and(|byte| !byte.is_ascii())
}

/// The token that holds the difference.
fn token(scene: &Scene) -> String {
    let before = visible_end(trailing_token(scene.before()), WIDTH_BEFORE);
    let after = visible_start(leading_token(scene.after()), WIDTH_AFTER);
    format!("\"{before}{after}\"")
}

/// What comes next on the line: white space and then a token, or the line's end.
fn upcoming(scene: &Scene) -> String {
    let after = scene.after();
    let within_line = |&&byte: &&u8| is_space(byte) && byte != b'\n';
    let spaces = after.iter().take_while(within_line).count();
    let end = spaces + leading_token(&after[spaces..]).len().max(1);
    let text = visible_start(&after[..end.min(after.len())], WIDTH_AFTER);
    format!("\"{text}\"")
}

fn reason(miss: Miss) -> String {
    match miss {
        Miss::Text => String::new(),
        Miss::NotANumber => " (not a finite decimal number)".into(),
        Miss::Integer => " (integers in the answer are exact)".into(),
        Miss::TooFar { error, allowed } => {
            // As few digits as tell the two apart.
            let digits = (3..17).find(|&digits| rounded(error, digits) != rounded(allowed, digits));
            let [error, allowed] = [error, allowed].map(|size| rounded(size, digits.unwrap_or(17)));
            format!(" (off by {error}, allowed {allowed})")
        }
    }
}

fn rounded(size: f64, digits: usize) -> String {
    let size = format!("{size:.*e}", digits - 1).parse().unwrap_or(size);
    if size == 0.0 || (1e-3..1e6).contains(&size) {
        format!("{size}")
    } else {
        format!("{size:e}")
    }
}

fn differing_byte(got: Option<u8>, expected: Option<u8>) -> String {
    match (got, expected) {
        (Some(got), Some(expected)) => format!(" (byte {got:#04x} instead of {expected:#04x})"),
        (Some(got), None) => format!(" (byte {got:#04x} is extra)"),
        (None, Some(expected)) => format!(" (byte {expected:#04x} is missing)"),
        (None, None) => String::new(),
    }
}
