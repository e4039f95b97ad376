//! A buffer of bounded size that slides over a reader. It keeps enough bytes behind the position to
//! read a number again from its start.

use std::io::{self, Read};

use super::token::{leading_token, trailing_token};

/// The size that the buffer starts with. It is small, because most outputs have only a few bytes
/// and the buffer must be zeroed.
const FIRST_BUFFER_SIZE: usize = 256;

/// The size limits of a [`Stream`]. Tests make them tiny, to reach the edges of the buffer.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The size to which the buffer may grow. It must be more than twice `number + 1`.
    pub buffer: usize,
    /// The length of the longest token that is read as a number. Longer tokens are compared as
    /// text.
    pub number: usize,
}

impl Sizes {
    /// The sizes for real use. The buffers of both files fit in one core's cache, and any double
    /// fits in `number` with all its digits.
    pub const NORMAL: Sizes = Sizes {
        buffer: 128 * 1024,
        number: 2048,
    };
}

/// One side of a comparison, with a position that only moves forward.
pub struct Stream<'a> {
    source: &'a mut dyn Read,
    sizes: Sizes,
    buffer: Vec<u8>,
    /// The index in the buffer of the next byte to compare.
    position: usize,
    /// The number of bytes in the buffer that hold data.
    filled: usize,
    /// The number of bytes that have been dropped from the front of the buffer.
    dropped: u64,
    /// Whether the source has been read to its end.
    ended: bool,
}

impl<'a> Stream<'a> {
    /// Starts at the first byte of `source`, without reading anything yet.
    pub fn new(source: &'a mut dyn Read, sizes: Sizes) -> Self {
        Stream {
            source,
            sizes,
            buffer: vec![0; FIRST_BUFFER_SIZE.min(sizes.buffer)],
            position: 0,
            filled: 0,
            dropped: 0,
            ended: false,
        }
    }

    /// Returns the position as an offset from the start of the source.
    pub fn offset(&self) -> u64 {
        self.dropped + self.position as u64
    }

    /// Returns the buffered bytes from the position on. The source may have more.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.position..self.filled]
    }

    /// Returns the byte before the position, or `None` at the start.
    pub fn previous(&self) -> Option<u8> {
        self.buffer[..self.position].last().copied()
    }

    /// Moves past `count` bytes, which must be in [`Self::ahead`].
    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    /// Returns the byte at the position, or `None` at the end of the source.
    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.position == self.filled && !self.read_more()? {
            return Ok(None);
        }
        Ok(Some(self.buffer[self.position]))
    }

    /// Moves past the bytes for which `skipped` holds. Returns the next byte, or `None` at the end.
    #[inline]
    pub fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.ahead();
            if let Some(count) = ahead.iter().position(|&byte| !skipped(byte)) {
                let byte = ahead[count];
                self.advance(count);
                return Ok(Some(byte));
            }
            self.position = self.filled;
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    /// Returns the whole token around the position, and how many of its bytes lie before the
    /// position. Returns `None` if the token is too long to be a number.
    #[inline]
    pub fn short_token(&mut self) -> io::Result<Option<(&[u8], usize)>> {
        let behind = trailing_token(&self.buffer[self.oldest_kept()..self.position]).len();
        loop {
            let ahead = leading_token(self.ahead()).len();
            if behind + ahead > self.sizes.number {
                return Ok(None);
            }
            if ahead < self.ahead().len() || !self.read_more()? {
                let token = &self.buffer[self.position - behind..self.position + ahead];
                return Ok(Some((token, behind)));
            }
        }
    }

    /// Returns the index of the first byte that [`Self::short_token`] may still need.
    fn oldest_kept(&self) -> usize {
        self.position.saturating_sub(self.sizes.number + 1)
    }

    /// Reads more bytes into the buffer, and returns whether there were any.
    #[cold]
    fn read_more(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        if self.filled == self.buffer.len() {
            let unneeded = self.oldest_kept();
            self.buffer.copy_within(unneeded.., 0);
            self.dropped += unneeded as u64;
            self.position -= unneeded;
            self.filled -= unneeded;
            self.buffer
                .resize((self.buffer.len() * 8).min(self.sizes.buffer), 0);
        }
        let count = self.source.read(&mut self.buffer[self.filled..])?;
        self.filled += count;
        self.ended = count == 0;
        Ok(!self.ended)
    }
}
