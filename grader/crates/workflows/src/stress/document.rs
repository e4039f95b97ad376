//! Reads an input as lines of tokens. The shrinker knows nothing else about its format.

/// The bytes between two spaces.
pub type Token = Vec<u8>;

/// A token's line and its position in that line.
pub type Place = (usize, usize);

/// An input, split into lines and tokens.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub lines: Vec<Vec<Token>>,
}

impl Document {
    /// Splits at single spaces, so that `bytes` gives a clean file back as it was.
    pub fn parse(bytes: &[u8]) -> Self {
        let tokens = |line: &[u8]| {
            if line.is_empty() {
                Vec::new()
            } else {
                line.split(|&byte| byte == b' ')
                    .map(<[u8]>::to_vec)
                    .collect()
            }
        };
        Self {
            lines: bytes
                .split_inclusive(|&byte| byte == b'\n')
                .map(|line| tokens(line.strip_suffix(b"\n").unwrap_or(line)))
                .collect(),
        }
    }

    /// Joins the tokens into an input again.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for line in &self.lines {
            bytes.extend(line.join(&b' '));
            bytes.push(b'\n');
        }
        bytes
    }

    /// Returns every token with its place, in reading order.
    pub fn tokens(&self) -> impl Iterator<Item = (Place, &Token)> {
        self.lines.iter().enumerate().flat_map(|(line, tokens)| {
            tokens
                .iter()
                .enumerate()
                .map(move |(index, token)| ((line, index), token))
        })
    }

    /// Returns the token at a place, if there is one and it is a [`number`].
    pub fn number(&self, (line, index): Place) -> Option<i64> {
        number(self.lines.get(line)?.get(index)?)
    }

    /// Replaces the token at a place with a number.
    pub fn set(&mut self, (line, index): Place, value: i64) {
        self.lines[line][index] = value.to_string().into_bytes();
    }

    /// Changes the numbers from line `first` on.
    pub fn map_numbers(&mut self, first: usize, change: impl Fn(i64) -> i64) {
        for token in self.lines.iter_mut().skip(first).flatten() {
            if let Some(old) = number(token) {
                let new = change(old);
                if new != old {
                    *token = new.to_string().into_bytes();
                }
            }
        }
    }
}

/// Reads a token as an integer, if it is written as a program would print one. `007` is not.
pub fn number(token: &[u8]) -> Option<i64> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    let is_plain =
        digits.len() <= 18 && (token == b"0" || matches!(digits.first(), Some(b'1'..=b'9')));
    if !is_plain {
        return None;
    }
    str::from_utf8(token).ok()?.parse().ok()
}

/// Orders characters from simple to complex. A dot is the simplest, and the rest keep their order.
pub fn rank(byte: u8) -> u16 {
    if byte == b'.' { 0 } else { u16::from(byte) + 1 }
}

/// Returns whether one input is shorter than another, or as long and made of simpler characters.
pub fn is_simpler(new: &[u8], old: &[u8]) -> bool {
    if new.len() != old.len() {
        return new.len() < old.len();
    }
    let new_ranks = new.iter().copied().map(rank);
    new_ranks.lt(old.iter().copied().map(rank))
}
