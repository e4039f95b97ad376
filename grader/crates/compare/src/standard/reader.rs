//! Reads a file token by token or line by line, as testlib does.

use std::io::{self, BufRead, BufReader, Read};

use crate::token::is_space;

/// A buffered reader of tokens and lines.
pub struct Reader<R> {
    source: BufReader<R>,
    /// The token or line that was read last.
    current: Vec<u8>,
}

impl<R: Read> Reader<R> {
    /// Starts at the first byte of `source`.
    pub fn new(source: R) -> Self {
        Self {
            source: BufReader::with_capacity(64 << 10, source),
            current: Vec::new(),
        }
    }

    /// Moves past a UTF-8 byte-order mark, if one comes next.
    pub fn skip_bom(&mut self) -> io::Result<()> {
        const BOM: &[u8] = b"\xef\xbb\xbf";
        if self.source.fill_buf()?.starts_with(BOM) {
            self.source.consume(BOM.len());
        }
        Ok(())
    }

    /// Returns the next token, or `None` if only white space is left.
    pub fn token(&mut self) -> io::Result<Option<&[u8]>> {
        self.current.clear();
        loop {
            let buffer = self.source.fill_buf()?;
            let blanks = if self.current.is_empty() {
                buffer.iter().take_while(|byte| is_blank(byte)).count()
            } else {
                0
            };
            let end = blanks
                + buffer[blanks..]
                    .iter()
                    .take_while(|byte| !is_blank(byte))
                    .count();
            self.current.extend(&buffer[blanks..end]);
            let is_complete = buffer.is_empty() || end < buffer.len();
            self.source.consume(end);
            if is_complete {
                return Ok((!self.current.is_empty()).then_some(&self.current));
            }
        }
    }

    /// Returns the next line that is not empty, where a CR ends a line as an LF does.
    pub fn filled_line(&mut self) -> io::Result<Option<&[u8]>> {
        self.current.clear();
        loop {
            let buffer = self.source.fill_buf()?;
            let (end, length) = (memchr::memchr2(b'\n', b'\r', buffer), buffer.len());
            self.current.extend(&buffer[..end.unwrap_or(length)]);
            self.source.consume(end.map_or(length, |end| end + 1));
            if length == 0 || (end.is_some() && !self.current.is_empty()) {
                return Ok((!self.current.is_empty()).then_some(&self.current));
            }
        }
    }

    /// Moves past any white space.
    pub fn skip_space(&mut self) -> io::Result<()> {
        loop {
            let buffer = self.source.fill_buf()?;
            let count = buffer.iter().take_while(|&&byte| is_space(byte)).count();
            if count == 0 {
                return Ok(());
            }
            self.source.consume(count);
        }
    }

    /// Returns the next line without its LF or CRLF, or `None` at the end of the file.
    pub fn line(&mut self) -> io::Result<Option<&[u8]>> {
        self.current.clear();
        if self.source.read_until(b'\n', &mut self.current)? == 0 {
            return Ok(None);
        }
        let line = self.current.strip_suffix(b"\n").unwrap_or(&self.current);
        Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
    }
}

/// Returns whether testlib takes a byte for white space. It does not take `\v` or `\f`.
fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}
