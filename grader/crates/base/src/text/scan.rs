//! Tells whether a file is clean already, so that it can be used without a cleaned copy.
//!
//! Reading is the only real cost of this, so a large file is read by two threads.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};

use memchr::memmem;

use super::byte_order_mark;
use crate::os;

/// The file size in bytes from which a second thread saves more time than it takes to start.
pub const LARGE: u64 = 16 << 20;
/// The number of bytes that a thread reads at a time.
const CHUNK: u64 = 128 << 10;

/// Returns whether [`cleaned`](super::cleaned) would leave a file as it is. The file's offset does
/// not move.
pub fn is_clean(file: &File) -> io::Result<bool> {
    scan(file, None, CHUNK)
}

/// Returns whether two files are both clean, and the same byte for byte.
pub fn are_clean_twins(file: &File, twin: &File) -> io::Result<bool> {
    Ok(file.metadata()?.len() == twin.metadata()?.len() && scan(file, Some(twin), CHUNK)?)
}

/// Returns whether `file` is clean, and equal to `twin` if there is one. A chunk must be long
/// enough to hold a BOM.
pub(super) fn scan(file: &File, twin: Option<&File>, chunk: u64) -> io::Result<bool> {
    let size = file.metadata()?.len();
    let next_offset = AtomicU64::new(0);
    let check_chunks = || -> io::Result<bool> {
        // Chunks overlap by one byte, so that a CRLF on the border of two is seen.
        let buffer_size = size.min(chunk + 1) as usize;
        let mut buffer = vec![0; buffer_size];
        let mut twin_buffer = vec![0; buffer_size];
        loop {
            let offset = next_offset.fetch_add(chunk, Ordering::Relaxed);
            if offset >= size {
                return Ok(true);
            }
            let length = (size - offset).min(chunk + 1) as usize;
            let bytes = &mut buffer[..length];
            os::read_exact_at(file, bytes, offset)?;
            let mut differs = false;
            if let Some(twin) = twin {
                let twin_bytes = &mut twin_buffer[..length];
                os::read_exact_at(twin, twin_bytes, offset)?;
                differs = bytes != twin_bytes;
            }
            let has_bom = offset == 0 && byte_order_mark(bytes).is_some();
            let lacks_last_newline = offset + length as u64 == size && !bytes.ends_with(b"\n");
            if differs || has_bom || lacks_last_newline || memmem::find(bytes, b"\r\n").is_some() {
                // This makes the other thread stop too.
                next_offset.store(size, Ordering::Relaxed);
                return Ok(false);
            }
        }
    };
    if size < LARGE {
        return check_chunks();
    }
    std::thread::scope(|scope| {
        let helper = scope.spawn(check_chunks);
        let ours_are_clean = check_chunks()?;
        let theirs_are_clean = helper.join().unwrap_or(Ok(false))?;
        Ok(ours_are_clean && theirs_are_clean)
    })
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, SeekFrom, Write};

    use super::*;
    use crate::text::testing::file_of;

    fn overwrite(mut file: &File, offset: u64, bytes: &[u8]) {
        file.seek(SeekFrom::Start(offset)).unwrap();
        file.write_all(bytes).unwrap();
    }

    #[test]
    fn a_flaw_is_found_wherever_it_lies() {
        let clean = b"123\n".repeat(LARGE as usize / 4 + 5);
        let (file, twin, last) = (file_of(&clean), file_of(&clean), clean.len() as u64 - 1);
        assert!(are_clean_twins(&file, &twin).unwrap());
        for (offset, flaw, stays_clean) in [
            (0, &b"\xef\xbb\xbf"[..], false),
            (CHUNK - 1, b"\r\n", false),
            (last - 1, b"\r\n", false),
            (last, b"4", false),
            (77 * CHUNK, b"9", true),
            (last - 1, b"9", true),
        ] {
            overwrite(&file, offset, flaw);
            assert_eq!(is_clean(&file).unwrap(), stays_clean, "{offset}");
            assert!(!are_clean_twins(&twin, &file).unwrap(), "{offset}");
            overwrite(&file, offset, &clean[offset as usize..][..flaw.len()]);
        }
    }
}
