//! Tells whether a file is clean already. Reading is all that this costs, so a large file is read from two threads.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering};

use memchr::memmem;

use super::byte_order_mark;

/// From this size on, a second thread pays for its start.
pub const LARGE: u64 = 16 << 20;
const CHUNK: u64 = 128 << 10;

/// Whether [`cleaned`](super::cleaned) would change nothing. Leaves the file's offset alone.
pub fn is_clean(file: &File) -> io::Result<bool> {
    scan(file, None, CHUNK)
}

/// Whether both files are clean, and the same byte for byte.
pub fn are_clean_twins(file: &File, twin: &File) -> io::Result<bool> {
    Ok(file.metadata()?.len() == twin.metadata()?.len() && scan(file, Some(twin), CHUNK)?)
}

/// A chunk must be long enough to hold a BOM.
pub(super) fn scan(file: &File, twin: Option<&File>, chunk: u64) -> io::Result<bool> {
    let size = file.metadata()?.len();
    let next = AtomicU64::new(0);
    let work = || -> io::Result<bool> {
        // Chunks overlap by a byte, so that none hides a CRLF at its edge.
        let [mut own, mut other] = [(); 2].map(|()| vec![0; size.min(chunk + 1) as usize]);
        while let Some(offset) =
            Some(next.fetch_add(chunk, Ordering::Relaxed)).filter(|offset| *offset < size)
        {
            let length = (size - offset).min(chunk + 1) as usize;
            let (own, other) = (&mut own[..length], &mut other[..length]);
            file.read_exact_at(own, offset)?;
            let differs = twin
                .map(|twin| twin.read_exact_at(other, offset))
                .transpose()?
                .is_some()
                && own != other;
            let has_bad_edge = (offset == 0 && byte_order_mark(own).is_some())
                || (offset + length as u64 == size && own.last() != Some(&b'\n'));
            if differs || has_bad_edge || memmem::find(own, b"\r\n").is_some() {
                next.store(size, Ordering::Relaxed);
                return Ok(false);
            }
        }
        Ok(true)
    };
    if size < LARGE {
        return work();
    }
    std::thread::scope(|scope| {
        let second = scope.spawn(work);
        Ok(work()? & second.join().unwrap_or(Ok(false))?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::testing::file_of;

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
            file.write_all_at(flaw, offset).unwrap();
            assert_eq!(is_clean(&file).unwrap(), stays_clean, "{offset}");
            assert!(!are_clean_twins(&twin, &file).unwrap(), "{offset}");
            file.write_all_at(&clean[offset as usize..][..flaw.len()], offset)
                .unwrap();
        }
    }
}
