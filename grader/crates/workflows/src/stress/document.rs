//! An input as lines of tokens, which is all that the shrinker knows of any format.

pub type Token = Vec<u8>;

/// A token's line and its position in that line.
pub type Place = (usize, usize);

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

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for line in &self.lines {
            bytes.extend(line.join(&b' '));
            bytes.push(b'\n');
        }
        bytes
    }

    pub fn tokens(&self) -> impl Iterator<Item = (Place, &Token)> {
        self.lines.iter().enumerate().flat_map(|(line, tokens)| {
            tokens
                .iter()
                .enumerate()
                .map(move |(index, token)| ((line, index), token))
        })
    }

    pub fn number(&self, (line, index): Place) -> Option<i64> {
        number(self.lines.get(line)?.get(index)?)
    }

    pub fn set(&mut self, (line, index): Place, value: i64) {
        self.lines[line][index] = value.to_string().into_bytes();
    }

    /// Changes the numbers from line `first` on.
    pub fn map_numbers(&mut self, first: usize, change: impl Fn(i64) -> i64) {
        for token in self.lines.iter_mut().skip(first).flatten() {
            if let Some(new) =
                number(token).and_then(|old| Some(change(old)).filter(|new| *new != old))
            {
                *token = new.to_string().into_bytes();
            }
        }
    }
}

/// An integer as a program would print it, so `007` is a word.
pub fn number(token: &[u8]) -> Option<i64> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    let is_plain =
        digits.len() <= 18 && (token == b"0" || matches!(digits.first(), Some(b'1'..=b'9')));
    is_plain
        .then(|| str::from_utf8(token).ok()?.parse().ok())
        .flatten()
}

/// Lower is simpler: a dot, then the rest in their usual order.
pub fn rank(byte: u8) -> u16 {
    if byte == b'.' { 0 } else { u16::from(byte) + 1 }
}

/// Whether one input is shorter than another, or as long and made of simpler characters.
pub fn is_simpler(new: &[u8], old: &[u8]) -> bool {
    new.len()
        .cmp(&old.len())
        .then_with(|| {
            new.iter()
                .copied()
                .map(rank)
                .cmp(old.iter().copied().map(rank))
        })
        .is_lt()
}
