//! The built-in checkers, which packages name instead of shipping. Most are versions of testlib's
//! standard checkers. What testlib calls a presentation error is a wrong answer here.
//!
//! `filled` has the checkers of DMOJ, and `trimmed` those of code data sets. All of them read with
//! `reader`, and `token` says when two tokens match.

mod filled;
mod reader;
mod token;
mod trimmed;

use std::fs::File;
use std::io::{self, Read};

use judge_base::text::visible_start;
use serde::{Deserialize, Serialize};

use super::token::is_space;
use super::{Files, Mode, Rule, Tolerance, near_miss};
use reader::Reader;
use token::integer;

pub use token::Token;

/// What a standard checker asks of an output.
///
/// This type is part of a problem's digest, so its serialised names are frozen, as are those of
/// [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standard {
    /// The output has the answer's tokens, in the same order.
    Sequence(Token),
    /// The output has the answer's first token, and nothing after it.
    Single(Token),
    /// The output has the answer's integers, in any order.
    Multiset,
    /// Each line of the output has the same tokens as that line of the answer.
    TokenLines,
    /// The output has the answer's lines. Only white space may follow them.
    Lines,
    /// The output has the answer's lines, and nothing more.
    Strict,
    /// The output has the answer's lines, apart from white space at the ends of each line and of
    /// the whole text.
    TrimmedLines {
        /// Whether two lines also match if they are lists of equal decimals, as `1.0` and `1` are.
        compares_decimals: bool,
    },
    /// Some token of the output is the answer's first token.
    Includes,
    /// Each line that is not blank has the same tokens as the answer's next such line.
    FilledLines,
    /// This is like `FilledLines`, but numbers may be this far off, and only a line with no
    /// characters at all is blank.
    NumberLines(Tolerance),
    /// The output has the answer's lines in any order. Empty lines do not count, and lines are
    /// compared by their tokens.
    UnorderedLines,
    /// The output has the answer's tokens, in any order.
    UnorderedTokens,
    /// The output has the answer's characters in any order and letter case, apart from white space.
    UnorderedCharacters,
}

/// Why a standard checker does not accept an output. Each variant holds the message.
#[derive(Debug, PartialEq)]
pub enum Objection {
    /// The output is wrong.
    ToOutput(String),
    /// The answer is not what the checker expects, which is the jury's fault.
    ToAnswer(String),
}

/// The result of a check, which is `None` if the output is accepted.
type Outcome = io::Result<Option<Objection>>;

const INT64: Token = Token::Integer(Some(64));
/// The checkers by their names in testlib.
///
/// The three `case…` checkers read lines such as `Case 1: …`. Given a valid answer, they accept
/// exactly the outputs with the same tokens, so they need no code of their own.
const NAMED: [(&str, Standard); 19] = [
    ("acmp", Standard::Single(Token::Near(1.5e-6))),
    ("caseicmp", Standard::Sequence(Token::Word)),
    ("casencmp", Standard::Sequence(Token::Word)),
    ("casewcmp", Standard::Sequence(Token::Word)),
    ("dcmp", Standard::Single(Token::Close(1e-6))),
    ("fcmp", Standard::Lines),
    ("hcmp", Standard::Single(Token::Integer(None))),
    ("icmp", Standard::Single(Token::Integer(Some(32)))),
    ("lcmp", Standard::TokenLines),
    ("ncmp", Standard::Sequence(INT64)),
    ("nyesno", Standard::Sequence(Token::YesOrNo)),
    ("rcmp", Standard::Single(Token::Near(1.5e-6))),
    ("rcmp4", Standard::Sequence(Token::Close(1e-4))),
    ("rcmp6", Standard::Sequence(Token::Close(1e-6))),
    ("rcmp9", Standard::Sequence(Token::Close(1e-9))),
    ("rncmp", Standard::Sequence(Token::Near(1.5e-5))),
    ("uncmp", Standard::Multiset),
    ("wcmp", Standard::Sequence(Token::Word)),
    ("yesno", Standard::Single(Token::YesOrNo)),
];

impl Standard {
    /// Returns the checker that has this name in testlib, such as `wcmp`.
    pub fn named(name: &str) -> Option<Self> {
        NAMED
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, standard)| *standard)
    }

    /// Returns every name that [`Self::named`] knows, in alphabetical order.
    pub fn names() -> Vec<&'static str> {
        NAMED.iter().map(|(name, _)| *name).collect()
    }

    /// Returns the comparison rule that is most like this checker. It is used only to draw a diff.
    pub fn nearest_rule(self) -> Rule {
        let within = |absolute, relative| {
            Some(Tolerance {
                absolute,
                relative,
                covers_integers: true,
            })
        };
        match self {
            Self::Sequence(token) | Self::Single(token) => match token {
                Token::Close(error) => Rule {
                    tolerance: within(error, error),
                    ..Rule::default()
                },
                Token::Near(error) => Rule {
                    tolerance: within(error, 0.0),
                    ..Rule::default()
                },
                _ => Rule {
                    ignore_case: matches!(token, Token::YesOrNo | Token::Loose(_)),
                    ..Rule::default()
                },
            },
            Self::Multiset
            | Self::Includes
            | Self::UnorderedLines
            | Self::UnorderedTokens
            | Self::UnorderedCharacters => Rule::default(),
            Self::NumberLines(tolerance) => Rule {
                tolerance: Some(tolerance),
                ..Rule::default()
            },
            Self::FilledLines | Self::TokenLines | Self::TrimmedLines { .. } => Rule {
                mode: Mode::Lines,
                ..Rule::default()
            },
            Self::Lines | Self::Strict => Rule {
                mode: Mode::Exact,
                ..Rule::default()
            },
        }
    }

    /// Checks an output against its answer, and returns `None` if it is accepted. The files are
    /// read as by [`compare`](crate::compare).
    pub fn check(self, output: &File, answer: &File, raw_answer: bool) -> Outcome {
        let files = Files {
            output,
            answer,
            raw_answer,
        };
        let mut objection = self.objection(&files)?;
        if let Some(Objection::ToOutput(message)) = &mut objection
            && NAMED.iter().any(|(_, named)| *named == self)
            && let Some(hint) = near_miss::of_standard(&files, self)?
        {
            *message = format!("{message}; {hint}");
        }
        Ok(objection)
    }

    /// Like [`check`](Self::check), with no hint in the message.
    pub(crate) fn objection(self, files: &Files<'_>) -> Outcome {
        let mut output = Reader::new(files.output());
        let mut answer = Reader::new(files.answer());
        if self != Self::Strict {
            output.skip_bom()?;
        }
        let objection = match self {
            Self::Sequence(token) => check_tokens(token, u64::MAX, &mut output, &mut answer)?,
            Self::Single(token) => check_tokens(token, 1, &mut output, &mut answer)?,
            Self::TrimmedLines { compares_decimals } => {
                return trimmed::check(compares_decimals, &mut output, &mut answer);
            }
            Self::Includes => return check_inclusion(&mut output, &mut answer),
            Self::FilledLines => filled::check_lines(None, &mut output, &mut answer)?,
            Self::NumberLines(tolerance) => {
                filled::check_lines(Some(tolerance), &mut output, &mut answer)?
            }
            Self::UnorderedLines => filled::check_unordered(true, &mut output, &mut answer)?,
            Self::UnorderedTokens => filled::check_unordered(false, &mut output, &mut answer)?,
            Self::UnorderedCharacters => filled::check_characters(&mut output, &mut answer)?,
            Self::Multiset => check_multiset(&mut output, &mut answer)?,
            Self::TokenLines | Self::Lines | Self::Strict => {
                check_lines(self, &mut output, &mut answer)?
            }
        };
        if objection.is_some() {
            return Ok(objection);
        }
        let extra = if self == Self::Strict {
            output.line()?
        } else {
            output.token()?
        };
        Ok(extra.map(goes_on))
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| is_space(byte))
        .filter(|word| !word.is_empty())
}

fn quote(text: &[u8]) -> String {
    format!("`{}`", visible_start(text, 60))
}

/// Returns the objection that the output has `extra` where it should end.
fn goes_on(extra: &[u8]) -> Objection {
    let extra = quote(extra);
    Objection::ToOutput(format!("expected the end of the output, got {extra}"))
}

/// Returns the objection that the output has `got` at `place`, where the answer has `wanted`.
fn differs(place: String, got: Option<&[u8]>, wanted: &[u8]) -> Outcome {
    let got = got.map_or_else(|| "the end of the output".into(), quote);
    Ok(Some(Objection::ToOutput(format!(
        "{place}: expected {}, got {got}",
        quote(wanted)
    ))))
}

/// Compares up to `max_tokens` tokens of the answer with those of the output.
fn check_tokens(
    kind: Token,
    max_tokens: u64,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    for number in 1..=max_tokens {
        let wanted = match answer.token()? {
            Some(wanted) if kind.admits(wanted) => wanted,
            Some(other) => {
                return Ok(Some(Objection::ToAnswer(format!(
                    "{} is not {}",
                    quote(other),
                    kind.name()
                ))));
            }
            None if max_tokens == 1 => return Ok(Some(Objection::ToAnswer("it is empty".into()))),
            None => break,
        };
        let got = output.token()?;
        if !got.is_some_and(|got| kind.matches(got, wanted)) {
            return differs(format!("token {number}"), got, wanted);
        }
    }
    Ok(None)
}

/// Looks for the answer's first token among those of the output.
fn check_inclusion(output: &mut Reader<impl Read>, answer: &mut Reader<impl Read>) -> Outcome {
    let wanted = answer.token()?.unwrap_or_default();
    while let Some(token) = output.token()? {
        if token == wanted {
            return Ok(None);
        }
    }
    Ok(Some(Objection::ToOutput(format!(
        "the output lacks {}",
        quote(wanted)
    ))))
}

/// Compares all integers of the answer with as many of the output, in any order.
fn check_multiset(output: &mut Reader<impl Read>, answer: &mut Reader<impl Read>) -> Outcome {
    let not_integer = |token: &[u8]| format!("{} is not {}", quote(token), INT64.name());
    let mut wanted = Vec::new();
    let mut got = Vec::new();
    while let Some(token) = answer.token()? {
        let Some(number) = integer(token) else {
            return Ok(Some(Objection::ToAnswer(not_integer(token))));
        };
        wanted.push(number);
    }
    while got.len() < wanted.len()
        && let Some(token) = output.token()?
    {
        let Some(number) = integer(token) else {
            return Ok(Some(Objection::ToOutput(not_integer(token))));
        };
        got.push(number);
    }
    wanted.sort_unstable();
    got.sort_unstable();
    let Some(at) = (0..wanted.len()).find(|&at| got.get(at) != wanted.get(at)) else {
        return Ok(None);
    };
    let message = match got.get(at) {
        Some(&number) if number < wanted[at] => {
            format!("the output has {number} more often than the answer")
        }
        _ => format!("the output has {} less often than the answer", wanted[at]),
    };
    Ok(Some(Objection::ToOutput(message)))
}

/// Compares each line of the answer with the same line of the output.
fn check_lines(
    standard: Standard,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    // testlib drops a CR that is inside a line, and so joins the words around it.
    let joined = |line: &[u8]| Vec::from_iter(line.iter().copied().filter(|&byte| byte != b'\r'));
    for number in 1u64.. {
        let Some(wanted) = answer.line()? else { break };
        let got = output.line()?;
        let is_same = match standard {
            Standard::TokenLines => {
                words(&joined(got.unwrap_or_default())).eq(words(&joined(wanted)))
            }
            Standard::Lines => joined(got.unwrap_or_default()) == joined(wanted),
            _ => got == Some(wanted),
        };
        if !is_same {
            return differs(format!("line {number}"), got, wanted);
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use judge_base::text::testing::file_of;

    use super::*;

    fn check(name: &str, output: &str, answer: &str) -> Option<Objection> {
        Standard::named(name)
            .unwrap()
            .check(
                &file_of(output.as_bytes()),
                &file_of(answer.as_bytes()),
                false,
            )
            .unwrap()
    }

    #[test]
    fn a_carriage_return_inside_a_line_parts_no_words() {
        assert!(check("lcmp", "a\rb\n", "a b\n").is_some());
        assert!(check("fcmp", "a\rb\n", "ab\n").is_none());
    }

    #[test]
    fn each_checker_accepts_and_rejects_as_testlib_does() {
        let huge = "123456789012345678901234567890";
        let table: &[(&str, &str, &[&str], &[&str])] = &[
            (
                "wcmp",
                "a b",
                &["\u{feff}a\r\n\tb  "],
                &["A b", "a", "a b c", "a\x0bb"],
            ),
            (
                "ncmp",
                "1 0",
                &["1\n0"],
                &["+1 0", "01 0", "1 -0", "1.0 0", "1", "1 0 0"],
            ),
            (
                "uncmp",
                "1 2 2",
                &["2 1 2"],
                &["1 1 2", "1 2", "1 2 2 2", "1 2 02"],
            ),
            ("icmp", "7 8", &["7"], &["7 8", "", "07"]),
            ("hcmp", huge, &[huge], &["123456789012345678901234567891"]),
            (
                "lcmp",
                "a b\n\nc\n",
                &["a  b \n\nc\n\n\n", "a b\r\n\r\nc"],
                &["a\nb\nc", "a b\nc", "a b\n\nc\nd"],
            ),
            (
                "fcmp",
                "a b\n\n",
                &["a b", "a b\r\n\r\n\n \n"],
                &["a b \n", "a  b\n"],
            ),
            (
                "rcmp4",
                "1000 0",
                &["1000.09 -1e-4", "1e3 .0"],
                &["1000.2 0", "1000 2e-4", "nan 0", "1000", "1000 0x0"],
            ),
            ("rcmp6", "-1000", &["-1000.0009"], &["-1000.002", "1000"]),
            ("rcmp9", "1e301", &["1e305"], &["-1e301", "1e300", "inf"]),
            ("dcmp", "2", &["2.0000019"], &["2.000003", "2 2"]),
            ("rcmp", "1000", &["1000.000001"], &["1000.000002"]),
            ("acmp", "1000", &["1000.000001"], &["1000.000002"]),
            ("rncmp", "1000 1", &["1000.00001 1"], &["1000.00002 1"]),
            ("yesno", "YES", &["yEs"], &["NO", "Y", "yes yes"]),
            ("nyesno", "YES no", &["yes NO"], &["yes", "yes nope"]),
            (
                "casencmp",
                "Case 1: 5 6\nCase 2:\n",
                &["Case 1:\n5 6 Case 2:"],
                &["case 1: 5 6 case 2:", "Case 1: 5 Case 2: 6"],
            ),
        ];
        for (name, answer, right, wrong) in table {
            for output in *right {
                assert_eq!(check(name, output, answer), None, "{name} {output:?}");
            }
            for output in *wrong {
                assert!(
                    matches!(check(name, output, answer), Some(Objection::ToOutput(_))),
                    "{name} {output:?}"
                );
            }
        }
    }

    #[test]
    fn a_malformed_answer_is_the_jurys_fault() {
        let too_large = "9223372036854775808";
        for (name, answer) in [
            ("ncmp", too_large),
            ("icmp", "2147483648"),
            ("icmp", ""),
            ("dcmp", "x"),
            ("yesno", "1"),
        ] {
            assert!(
                matches!(check(name, answer, answer), Some(Objection::ToAnswer(_))),
                "{name} {answer}"
            );
        }
    }

    #[test]
    fn a_token_may_span_two_reads() {
        let long = format!("{} {}", "a".repeat(65_535), "b".repeat(70_000));
        assert_eq!(check("wcmp", &format!(" {long}"), &long), None);
        assert!(check("wcmp", &long.replace(' ', ""), &long).is_some());
    }
}
