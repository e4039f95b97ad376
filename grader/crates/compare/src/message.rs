//! Describes the first difference in one line.

use judge_base::text::{visible_end, visible_start};

use super::context::Context;
use super::number::TokenMismatch;
use super::scan::Kind;
use super::token::{is_space, leading_token, trailing_token};
use super::{Mode, Rule};

/// The number of columns that a quotation shows before the difference.
const WIDTH_BEFORE: usize = 20;
/// The number of columns that a quotation shows from the difference on.
const WIDTH_AFTER: usize = 28;

/// Returns a message such as `line 1, column 3: expected "4", got "5"`.
pub fn describe(rule: Rule, kind: Kind, output: &Context, answer: &Context) -> String {
    let mut what = match kind {
        Kind::Token(mismatch) => {
            let expected = quote_token(answer);
            let got = quote_token(output);
            format!("expected {expected}, got {got}{}", reason(mismatch))
        }
        Kind::Spacing => {
            let [expected, got] = [answer, output].map(|context| match context.byte {
                Some(b'\n') if rule.mode == Mode::Lines => "the end of the line".into(),
                _ => quote_next(context),
            });
            format!("expected {expected}, got {got}")
        }
        Kind::OutputEnds if output.total_lines == 0 => {
            format!("the output is empty: expected {}", quote_next(answer))
        }
        Kind::OutputEnds => format!("the output ends early: expected {}", quote_next(answer)),
        Kind::AnswerEnds => format!(
            "the output goes on too long: expected its end, got {}",
            quote_next(output)
        ),
    };
    let about_number = matches!(kind, Kind::Token(mismatch) if mismatch != TokenMismatch::Text);
    if rule.mode == Mode::Exact && !about_number {
        what += &differing_byte(output.byte, answer.byte);
    }
    if let Some(encoding) = output.byte_order_mark
        && answer.byte_order_mark.is_none()
    {
        what += &format!("; the output starts with a {encoding} byte-order mark (BOM)");
    }
    match (differs_outside_utf8(answer), differs_outside_utf8(output)) {
        (true, false) => what += "; the answer is not UTF-8 text, so save it as UTF-8",
        (false, true) if answer.byte.is_some_and(|byte| !byte.is_ascii()) => {
            what +=
                "; the output is not UTF-8 text, so the source may be saved in another encoding";
        }
        _ => {}
    }
    format!("line {}, column {}: {what}", output.line, output.column)
}

/// Returns whether the difference is in bytes that are not valid UTF-8.
fn differs_outside_utf8(context: &Context) -> bool {
    let is_invalid = str::from_utf8(leading_token(context.after()))
        .is_err_and(|error| error.error_len().is_some() || !context.cut_after);
    is_invalid && context.byte.is_some_and(|byte| !byte.is_ascii())
}

/// Quotes the token that holds the difference.
fn quote_token(context: &Context) -> String {
    let before = visible_end(trailing_token(context.before()), WIDTH_BEFORE);
    let after = visible_start(leading_token(context.after()), WIDTH_AFTER);
    format!("\"{before}{after}\"")
}

/// Quotes what comes next on the line: any white space, and then a token or the end of the line.
fn quote_next(context: &Context) -> String {
    let after = context.after();
    let within_line = |&&byte: &&u8| is_space(byte) && byte != b'\n';
    let spaces = after.iter().take_while(within_line).count();
    let end = spaces + leading_token(&after[spaces..]).len().max(1);
    let text = visible_start(&after[..end.min(after.len())], WIDTH_AFTER);
    format!("\"{text}\"")
}

/// Returns a note in brackets that says why the tolerance did not help, or nothing if none applied.
fn reason(mismatch: TokenMismatch) -> String {
    match mismatch {
        TokenMismatch::Text => String::new(),
        TokenMismatch::NotANumber => " (not a finite decimal number)".into(),
        TokenMismatch::Integer => " (integers in the answer are exact)".into(),
        TokenMismatch::TooFar { error, allowed } => {
            // The message shows as few digits as are needed to tell the two numbers apart.
            let digits = (3..17).find(|&digits| rounded(error, digits) != rounded(allowed, digits));
            let [error, allowed] = [error, allowed].map(|size| rounded(size, digits.unwrap_or(17)));
            format!(" (off by {error}, allowed {allowed})")
        }
    }
}

/// Formats a number with this many significant digits. A very small or large one gets an exponent.
fn rounded(size: f64, digits: usize) -> String {
    let size = format!("{size:.*e}", digits - 1).parse().unwrap_or(size);
    if size == 0.0 || (1e-3..1e6).contains(&size) {
        format!("{size}")
    } else {
        format!("{size:e}")
    }
}

/// Returns a note in brackets that names the differing bytes in hexadecimal.
fn differing_byte(got: Option<u8>, expected: Option<u8>) -> String {
    match (got, expected) {
        (Some(got), Some(expected)) => format!(" (byte {got:#04x} instead of {expected:#04x})"),
        (Some(got), None) => format!(" (byte {got:#04x} is extra)"),
        (None, Some(expected)) => format!(" (byte {expected:#04x} is missing)"),
        (None, None) => String::new(),
    }
}
