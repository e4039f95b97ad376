//! A bounded window that slides over a reader, and keeps enough behind it to reread a number.

use std::io::{self, Read};

use super::{leading_token, trailing_token};

/// Small, because most outputs are a few bytes and the buffer must be zeroed.
const FIRST_BUFFER: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// More than twice `number + 1`.
    pub buffer: usize,
    /// Longer tokens compare as text.
    pub number: usize,
}

impl Sizes {
    /// Both buffers fit in a core's own cache, and any double fits in `number` with all its digits.
    pub const NORMAL: Sizes = Sizes {
        buffer: 128 * 1024,
        number: 2048,
    };
}

pub struct Stream<'a> {
    source: &'a mut dyn Read,
    sizes: Sizes,
    buffer: Vec<u8>,
    position: usize,
    filled: usize,
    /// How many bytes have left the buffer's front.
    dropped: u64,
    ended: bool,
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a mut dyn Read, sizes: Sizes) -> Self {
        Stream {
            source,
            sizes,
            buffer: vec![0; FIRST_BUFFER.min(sizes.buffer)],
            position: 0,
            filled: 0,
            dropped: 0,
            ended: false,
        }
    }

    pub fn offset(&self) -> u64 {
        self.dropped + self.position as u64
    }

    /// What is buffered from the position on.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.position..self.filled]
    }

    pub fn previous(&self) -> Option<u8> {
        self.buffer[..self.position].last().copied()
    }

    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        if self.position == self.filled && !self.read_more()? {
            return Ok(None);
        }
        Ok(Some(self.buffer[self.position]))
    }

    /// Returns the first byte that is not skipped.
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

    /// The whole token around the position and how much of it lies behind, unless it is too long
    /// to be a number.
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

    fn oldest_kept(&self) -> usize {
        self.position.saturating_sub(self.sizes.number + 1)
    }

    /// Returns whether there was more.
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
