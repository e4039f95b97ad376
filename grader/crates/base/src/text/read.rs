//! Reads files from their start, without disturbing others who use them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::os;

/// Returns up to `max_bytes` from the start of a file, so that the caller can tell what it is.
///
/// A file that cannot be read gives no bytes. Neither does a pipe or a device, because reading it
/// could wait for ever.
pub fn head(path: &Path, max_bytes: usize) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let _ = file.take(max_bytes as u64).read_to_end(&mut head);
    }
    head
}

/// Returns whether the content of a regular file starts with these bytes.
pub fn starts_with(path: &Path, start: &[u8]) -> bool {
    head(path, start.len()) == start
}

/// Returns up to `max_bytes` from the start of an open file, and its whole size. The file's offset
/// does not move.
pub fn read_start(file: &File, max_bytes: usize) -> io::Result<(Vec<u8>, u64)> {
    let size = file.metadata()?.len();
    let mut start = vec![0; size.min(max_bytes as u64) as usize];
    FromStart::new(file).read_exact(&mut start)?;
    Ok((start, size))
}

/// A reader that starts at the first byte of an open file. It does not move the file's offset,
/// which other processes may share.
pub struct FromStart<'a> {
    file: &'a File,
    offset: u64,
}

impl<'a> FromStart<'a> {
    /// Starts to read `file` at its first byte, wherever its offset is.
    pub fn new(file: &'a File) -> Self {
        Self { file, offset: 0 }
    }
}

impl Read for FromStart<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match os::read_at(self.file, buffer, self.offset) {
                Ok(count) => {
                    self.offset += count as u64;
                    return Ok(count);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}
