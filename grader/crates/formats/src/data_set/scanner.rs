//! Cuts a stream of JSON into values without parsing them, so that only one is in memory at a time.

use std::io::BufRead;

use judge_base::error::{Error, Result};
use judge_base::units::Size;
use memchr::{memchr_iter, memchr2};

/// The size of the largest record or test.
const MAX_VALUE_BYTES: usize = 1 << 30;

/// A reader that knows its line.
pub struct Scanner<R> {
    reader: R,
    /// The line of the next byte, counted from 1.
    pub line: usize,
}

impl<R: BufRead> Scanner<R> {
    /// Starts at the first byte.
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1 }
    }

    /// Returns the next bytes without moving. There are none only at the end.
    fn ahead(&mut self) -> Result<&[u8]> {
        self.reader.fill_buf().map_err(Error::input)
    }

    /// Moves past this many of the bytes ahead, and adds them to `taken`.
    fn take(&mut self, count: usize, taken: &mut Vec<u8>) -> Result<()> {
        let bytes = &self.reader.fill_buf()?[..count];
        self.line += memchr_iter(b'\n', bytes).count();
        taken.extend_from_slice(bytes);
        self.reader.consume(count);
        if taken.len() > MAX_VALUE_BYTES {
            let limit = Size(MAX_VALUE_BYTES as u64);
            return Err(Error::input(format!("this record is larger than {limit}")));
        }
        Ok(())
    }

    /// Moves past white space, and returns the byte that follows it.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let ahead = self.ahead()?;
            let blanks = ahead.len() - ahead.trim_ascii_start().len();
            if blanks == 0 {
                return Ok(ahead.first().copied());
            }
            self.take(blanks, &mut Vec::new())?;
        }
    }

    /// Moves past a sign if it comes next, and returns whether it did.
    fn skip(&mut self, sign: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(sign);
        self.take(is_next.into(), &mut Vec::new())?;
        Ok(is_next)
    }

    /// Moves past a sign, which must come next.
    pub fn expect(&mut self, sign: u8) -> Result<()> {
        match self.peek()? {
            None => Err(cut_off()),
            _ if self.skip(sign)? => Ok(()),
            _ => Err(Error::input(format!("expected `{}`", char::from(sign)))),
        }
    }

    /// Returns the rest of the line.
    pub fn rest_of_line(&mut self) -> Result<Vec<u8>> {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") && !self.ahead()?.is_empty() {
            let ahead = self.ahead()?;
            let count = memchr::memchr(b'\n', ahead).map_or(ahead.len(), |end| end + 1);
            self.take(count, &mut line)?;
        }
        Ok(line)
    }

    /// Returns the next value. It ends where its brackets or quotes close.
    pub fn value(&mut self) -> Result<Vec<u8>> {
        self.peek()?;
        let (mut value, mut depth) = (Vec::new(), 0usize);
        loop {
            let ahead = self.ahead()?;
            let is_sign = |byte: &u8| b"\"[]{}".contains(byte) || (depth == 0 && *byte == b',');
            let plain = ahead.iter().position(is_sign).unwrap_or(ahead.len());
            match *ahead.first().ok_or_else(cut_off)? {
                _ if plain > 0 => {
                    self.take(plain, &mut value)?;
                    continue;
                }
                b'"' => self.string(&mut value)?,
                b'[' | b'{' => {
                    depth += 1;
                    self.take(1, &mut value)?;
                }
                _ if depth == 0 => {}
                _ => {
                    depth -= 1;
                    self.take(1, &mut value)?;
                }
            }
            if depth == 0 {
                return Ok(value);
            }
        }
    }

    fn string(&mut self, value: &mut Vec<u8>) -> Result<()> {
        self.take(1, value)?;
        loop {
            let ahead = self.ahead()?;
            let sign = memchr2(b'"', b'\\', ahead).map(|at| (at, ahead[at]));
            let count = sign.map_or(ahead.len(), |(at, _)| at + 1);
            self.take(count, value)?;
            match sign {
                Some((_, b'"')) => return Ok(()),
                _ if self.ahead()?.is_empty() => return Err(cut_off()),
                Some(_) => self.take(1, value)?,
                None => {}
            }
        }
    }

    /// Calls `on_item` for each item of the list or object that comes next, and which these two
    /// signs enclose. `on_item` must read the item.
    pub fn items(
        &mut self,
        [open, close]: [u8; 2],
        mut on_item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        while !self.skip(close)? {
            on_item(self)?;
            if self.peek()? != Some(close) {
                self.expect(b',')?;
            }
        }
        Ok(())
    }
}

fn cut_off() -> Error {
    Error::input("the JSON ends too early")
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::*;

    #[test]
    fn values_are_the_same_wherever_the_buffer_ends() {
        let items = [
            r#"{"a": ["]", {"\"}": "\\"}]}"#,
            r#""x,\\\"""#,
            "12",
            "[]",
            "null",
        ];
        let text = format!("[\n{}]", items.join(",\n"));
        for capacity in 1..20 {
            let mut scanner = Scanner::new(BufReader::with_capacity(capacity, text.as_bytes()));
            let mut found = Vec::new();
            let read = |scanner: &mut Scanner<_>| scanner.value().map(|it| found.push(it));
            scanner.items(*b"[]", read).unwrap();
            assert_eq!(found, items.map(str::as_bytes));
            assert_eq!(scanner.line, 6);
        }
        for end in 0..text.len() {
            let mut scanner = Scanner::new(&text.as_bytes()[..end]);
            assert!(scanner.items(*b"[]", |it| it.value().map(drop)).is_err());
        }
    }
}
