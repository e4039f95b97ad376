//! Bytes as people save and read them: cleaning test files, and showing any bytes safely.

mod clean;
mod excerpt;
mod scan;
mod visible;
mod words;

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

pub use clean::cleaned;
pub use excerpt::Excerpt;
pub use scan::{LARGE, are_clean_twins, is_clean};
pub use visible::{plain, plain_lines, visible, visible_end, visible_start};
pub use words::{count, list, path, people, points};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// The name of the byte-order mark that `bytes` start with.
pub fn byte_order_mark(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        _ => bytes.starts_with(UTF8_BOM).then_some("UTF-8"),
    }
}

/// Up to `most` bytes of a file, by which to tell what it is. One that cannot be read has none, and nor
/// has a pipe or a device, which could keep its reader waiting.
pub fn head(path: &Path, most: usize) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(most as u64).read_to_end(&mut head));
    }
    head
}

pub fn starts_with(path: &Path, start: &[u8]) -> bool {
    head(path, start.len()) == start
}

/// Returns up to `max_bytes` from the start of an open file, and its whole size. The file's offset does not move.
pub fn read_start(file: &File, max_bytes: usize) -> io::Result<(Vec<u8>, u64)> {
    let size = file.metadata()?.len();
    let mut start = vec![0; size.min(max_bytes as u64) as usize];
    FromStart::new(file).read_exact(&mut start)?;
    Ok((start, size))
}

/// Reads a file from its start without moving its offset, which other processes may share.
pub struct FromStart<'a> {
    file: &'a File,
    offset: u64,
}

impl<'a> FromStart<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, offset: 0 }
    }
}

impl Read for FromStart<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.file.read_at(buffer, self.offset) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.inspect(|&count| self.offset += count as u64),
            }
        }
    }
}

#[cfg(any(test, feature = "testing"))]
pub mod testing {
    //! What the tests of readers and comparisons share.

    use std::fs::File;
    use std::io::{self, Read, Write};

    use proptest::test_runner::{Config, RngSeed};

    pub fn seeded(cases: u32) -> Config {
        Config {
            cases,
            rng_seed: RngSeed::Fixed(2024),
            failure_persistence: None,
            ..Config::default()
        }
    }

    /// A file whose offset is at its end, as a solution leaves it.
    pub fn file_of(bytes: &[u8]) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        file
    }

    /// Gives at most this many of the bytes a read.
    pub struct Trickle<'a>(pub &'a [u8], pub usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let count = buffer.len().min(self.1);
            self.0.read(&mut buffer[..count])
        }
    }
}
