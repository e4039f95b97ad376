//! The standard checkers of testlib, which packages name instead of shipping. What testlib calls a presentation
//! error is a wrong answer here.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use judge_base::text::visible_start;
use serde::{Deserialize, Serialize};

use super::{Files, Mode, Rule, Tolerance};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standard {
    Sequence(Token),
    /// The answer's first token, and nothing after it.
    Single(Token),
    /// Integers in any order.
    Multiset,
    /// The same tokens on each line.
    TokenLines,
    /// The same lines. Only blanks may follow them.
    Lines,
    /// The same lines, and no more.
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Token {
    Word,
    /// Of this many bits, or of any size.
    Integer(Option<u32>),
    /// Within this absolute or relative error.
    Close(f64),
    /// Within this absolute error.
    Near(f64),
    YesOrNo,
}

#[derive(Debug, PartialEq)]
pub enum Objection {
    ToOutput(String),
    ToAnswer(String),
}

type Outcome = io::Result<Option<Objection>>;

const LONG: Token = Token::Integer(Some(64));
/// With a right answer, the checkers of `Case 1: …` accept just what has the same tokens.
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
    ("ncmp", Standard::Sequence(LONG)),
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
    pub fn named(name: &str) -> Option<Self> {
        NAMED
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, standard)| *standard)
    }

    pub fn names() -> Vec<&'static str> {
        NAMED.iter().map(|(name, _)| *name).collect()
    }

    /// The rule that comes nearest, by which to draw a diff.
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
                    ignore_case: token == Token::YesOrNo,
                    ..Rule::default()
                },
            },
            Self::Multiset => Rule::default(),
            Self::TokenLines => Rule {
                mode: Mode::Lines,
                ..Rule::default()
            },
            Self::Lines | Self::Strict => Rule {
                mode: Mode::Exact,
                ..Rule::default()
            },
        }
    }

    pub fn check(self, output: &File, answer: &File, raw_answer: bool) -> Outcome {
        let files = Files {
            output,
            answer,
            raw_answer,
        };
        let (mut output, mut answer) = (Reader::new(files.output()), Reader::new(files.answer()));
        if self != Self::Strict && output.source.fill_buf()?.starts_with(b"\xef\xbb\xbf") {
            output.source.consume(3);
        }
        let objection = match self {
            Self::Sequence(token) => tokens(token, u64::MAX, &mut output, &mut answer)?,
            Self::Single(token) => tokens(token, 1, &mut output, &mut answer)?,
            Self::Multiset => multiset(&mut output, &mut answer)?,
            Self::TokenLines | Self::Lines | Self::Strict => lines(self, &mut output, &mut answer)?,
        };
        if objection.is_some() {
            return Ok(objection);
        }
        let extra = if self == Self::Strict {
            output.line()?
        } else {
            output.token()?
        };
        Ok(extra.map(|extra| {
            Objection::ToOutput(format!(
                "expected the end of the output, got {}",
                quote(extra)
            ))
        }))
    }
}

struct Reader<R> {
    source: BufReader<R>,
    piece: Vec<u8>,
}

impl<R: Read> Reader<R> {
    fn new(source: R) -> Self {
        Self {
            source: BufReader::with_capacity(64 << 10, source),
            piece: Vec::new(),
        }
    }

    fn token(&mut self) -> io::Result<Option<&[u8]>> {
        self.piece.clear();
        loop {
            let buffer = self.source.fill_buf()?;
            let blanks = if self.piece.is_empty() {
                buffer.iter().take_while(|byte| is_blank(byte)).count()
            } else {
                0
            };
            let end = blanks
                + buffer[blanks..]
                    .iter()
                    .take_while(|byte| !is_blank(byte))
                    .count();
            self.piece.extend(&buffer[blanks..end]);
            let is_over = buffer.is_empty() || end < buffer.len();
            self.source.consume(end);
            if is_over {
                return Ok((!self.piece.is_empty()).then_some(&self.piece));
            }
        }
    }

    /// Without its LF or CRLF.
    fn line(&mut self) -> io::Result<Option<&[u8]>> {
        self.piece.clear();
        let length = self.source.read_until(b'\n', &mut self.piece)?;
        let line = self.piece.strip_suffix(b"\n").unwrap_or(&self.piece);
        Ok((length > 0).then(|| line.strip_suffix(b"\r").unwrap_or(line)))
    }
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

fn quote(text: &[u8]) -> String {
    format!("`{}`", visible_start(text, 60))
}

fn differs(place: String, got: Option<&[u8]>, wanted: &[u8]) -> Outcome {
    let got = got.map_or_else(|| "the end of the output".into(), quote);
    Ok(Some(Objection::ToOutput(format!(
        "{place}: expected {}, got {got}",
        quote(wanted)
    ))))
}

fn tokens(
    kind: Token,
    most: u64,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    for number in 1..=most {
        let wanted = match answer.token()? {
            Some(wanted) if kind.admits(wanted) => wanted,
            Some(other) => {
                return Ok(Some(Objection::ToAnswer(format!(
                    "{} is not {}",
                    quote(other),
                    kind.name()
                ))));
            }
            None if most == 1 => return Ok(Some(Objection::ToAnswer("it is empty".into()))),
            None => break,
        };
        let got = output.token()?;
        if !got.is_some_and(|got| kind.matches(got, wanted)) {
            return differs(format!("token {number}"), got, wanted);
        }
    }
    Ok(None)
}

fn multiset(output: &mut Reader<impl Read>, answer: &mut Reader<impl Read>) -> Outcome {
    let not_integer = |token: &[u8]| format!("{} is not {}", quote(token), LONG.name());
    let (mut wanted, mut got) = (Vec::new(), Vec::new());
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
    Ok(Some(Objection::ToOutput(
        match got.get(at).filter(|&&number| number < wanted[at]) {
            Some(number) => format!("the output has {number} more often than the answer"),
            None => format!("the output has {} less often than the answer", wanted[at]),
        },
    )))
}

fn lines(
    standard: Standard,
    output: &mut Reader<impl Read>,
    answer: &mut Reader<impl Read>,
) -> Outcome {
    fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
        line.split(|&byte| super::is_space(byte))
            .filter(|word| !word.is_empty())
    }
    for number in 1u64.. {
        let Some(wanted) = answer.line()? else { break };
        let got = output.line()?;
        let is_same = match standard {
            Standard::TokenLines => words(got.unwrap_or_default()).eq(words(wanted)),
            Standard::Lines => got.unwrap_or_default() == wanted,
            _ => got == Some(wanted),
        };
        if !is_same {
            return differs(format!("line {number}"), got, wanted);
        }
    }
    Ok(None)
}

/// No plus sign, no leading zero and no `-0`.
fn is_canonical(token: &[u8]) -> bool {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    token == b"0" || (matches!(digits, [b'1'..=b'9', ..]) && digits.iter().all(u8::is_ascii_digit))
}

fn integer(token: &[u8]) -> Option<i64> {
    str::from_utf8(token)
        .ok()
        .filter(|_| is_canonical(token))?
        .parse()
        .ok()
}

fn real(token: &[u8]) -> Option<f64> {
    let is_decimal = token
        .iter()
        .all(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte));
    str::from_utf8(token)
        .ok()
        .filter(|_| is_decimal)?
        .parse()
        .ok()
}

impl Token {
    fn name(self) -> String {
        match self {
            Self::Word => "a word".into(),
            Self::Integer(Some(bits)) => format!("a {bits}-bit integer"),
            Self::Integer(None) => "an integer".into(),
            Self::Close(_) | Self::Near(_) => "a number".into(),
            Self::YesOrNo => "YES or NO".into(),
        }
    }

    fn admits(self, token: &[u8]) -> bool {
        match self {
            Self::Word => true,
            Self::Integer(Some(bits)) => {
                integer(token).is_some_and(|number| matches!(number >> (bits - 1), 0 | -1))
            }
            Self::Integer(None) => is_canonical(token),
            Self::Close(_) | Self::Near(_) => real(token).is_some(),
            Self::YesOrNo => {
                token.eq_ignore_ascii_case(b"yes") || token.eq_ignore_ascii_case(b"no")
            }
        }
    }

    fn matches(self, got: &[u8], wanted: &[u8]) -> bool {
        const SLACK: f64 = 1e-15;
        const INFINITE: f64 = 1e300;
        let numbers = || real(got).zip(real(wanted));
        match self {
            _ if got == wanted => true,
            Self::Word | Self::Integer(_) => false,
            Self::YesOrNo => got.eq_ignore_ascii_case(wanted),
            Self::Near(error) => {
                numbers().is_some_and(|(got, wanted)| (got - wanted).abs() <= error + SLACK)
            }
            Self::Close(error) => numbers().is_some_and(|(got, wanted)| {
                if got.abs() > INFINITE || wanted.abs() > INFINITE {
                    return got.abs().min(wanted.abs()) > INFINITE && (got > 0.0) == (wanted > 0.0);
                }
                let error = error + SLACK;
                let (one, other) = (wanted * (1.0 - error), wanted * (1.0 + error));
                (got - wanted).abs() <= error || (one.min(other)..=one.max(other)).contains(&got)
            }),
        }
    }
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
