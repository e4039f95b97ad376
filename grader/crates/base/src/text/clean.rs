//! Reads a test file as if it had been saved cleanly: as UTF-8 with no byte-order mark (BOM), and
//! with an LF at the end of every line.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memchr_iter;

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Returns the name of the encoding whose BOM `bytes` start with, if they start with one.
pub fn byte_order_mark(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        _ if bytes.starts_with(UTF8_BOM) => Some("UTF-8"),
        _ => None,
    }
}

/// Returns a reader that drops a BOM, decodes UTF-16 that has one, turns CRLF into LF and ends the
/// last line. Everything else passes through, including invalid UTF-8 and a CR that stands alone.
pub fn cleaned<R: Read>(raw: R) -> impl Read {
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(raw);
    UnixLines {
        source: decoded,
        peeked: None,
        line_is_open: false,
    }
}

/// Returns up to `max_bytes` from the start of a file as [`cleaned`] gives it, and whether it goes on.
pub fn cleaned_start(path: &std::path::Path, max_bytes: u64) -> io::Result<(Vec<u8>, bool)> {
    let mut start = Vec::new();
    let mut reader = cleaned(fs_err::File::open(path)?);
    reader.by_ref().take(max_bytes).read_to_end(&mut start)?;
    Ok((start, reader.read(&mut [0])? > 0))
}

/// A reader that turns CRLF into LF and ends the last line. It works in the caller's buffer, so
/// that clean data is never copied.
struct UnixLines<R> {
    source: R,
    /// The byte after a CR that ended a chunk, if it was not an LF. The next read returns it.
    peeked: Option<u8>,
    /// Whether the bytes returned so far end in the middle of a line.
    line_is_open: bool,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let count = match self.peeked.take() {
            Some(byte) => {
                buffer[0] = byte;
                1
            }
            None => self.source.read(buffer)?,
        };
        if count == 0 {
            if !self.line_is_open {
                return Ok(0);
            }
            self.line_is_open = false;
            buffer[0] = b'\n';
            return Ok(1);
        }
        let count = drop_cr_before_lf(&mut buffer[..count]);
        let last = &mut buffer[count - 1];
        if *last == b'\r' {
            let mut next = [0];
            match self.source.read_exact(&mut next) {
                Ok(()) if next[0] == b'\n' => *last = b'\n',
                Ok(()) => self.peeked = Some(next[0]),
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
                Err(error) => return Err(error),
            }
        }
        self.line_is_open = *last != b'\n';
        Ok(count)
    }
}

/// Removes each CR that an LF follows, in place, and returns the new length.
fn drop_cr_before_lf(bytes: &mut [u8]) -> usize {
    let Some(first) = memchr_iter(b'\r', bytes).find(|&at| bytes.get(at + 1) == Some(&b'\n'))
    else {
        return bytes.len();
    };
    // This loop goes byte by byte and has no branches, because the lines of test data are often
    // so short that searching for each CR would be slower.
    let mut kept = first;
    let last = bytes.len() - 1;
    for at in first..last {
        let byte = bytes[at];
        let dropped = (byte == b'\r') & (bytes[at + 1] == b'\n');
        bytes[kept] = byte;
        kept += usize::from(!dropped);
    }
    bytes[kept] = bytes[last];
    kept + 1
}

#[cfg(test)]
mod tests {
    use std::io::Seek;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::text::is_clean;
    use crate::text::scan::scan;
    use crate::text::testing::{Trickle, file_of, seeded};

    fn clean(raw: &[u8], source_step: usize, step: usize) -> Vec<u8> {
        let mut reader = cleaned(Trickle(raw, source_step));
        let (mut all, mut buffer) = (Vec::new(), vec![0; step]);
        loop {
            match reader.read(&mut buffer).unwrap() {
                0 => return all,
                count => all.extend(&buffer[..count]),
            }
        }
    }

    fn naive(text: &[u8]) -> Vec<u8> {
        let mut all: Vec<u8> = (0..text.len())
            .filter(|&at| !text[at..].starts_with(b"\r\n"))
            .map(|at| text[at])
            .collect();
        if all.last().is_some_and(|&last| last != b'\n') {
            all.push(b'\n');
        }
        all
    }

    #[test]
    fn a_lone_cr_and_invalid_bytes_stay() {
        assert_eq!(
            clean(b"\xef\xbb\xbfa\rb\xff\r\nc", 99, 99),
            b"a\rb\xff\nc\n"
        );
        assert_eq!(clean(UTF8_BOM, 99, 99), b"");
    }

    #[test]
    fn is_clean_leaves_the_offset_alone() {
        let mut file = file_of(b"1 2\n");
        file.seek(io::SeekFrom::Start(1)).unwrap();
        assert!(is_clean(&file).unwrap());
        assert_eq!(file.stream_position().unwrap(), 1);
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn bytes_clean_as_in_memory(
            text in vec(select(&b"\r\r\n\n\na \xff\0"[..]), 0..16),
            bom: bool, source_step in 1..20usize, step in 1..20usize,
        ) {
            let raw = [if bom { UTF8_BOM } else { b"" }, &text].concat();
            let expected = naive(&text);
            prop_assert_eq!(&clean(&raw, source_step, step), &expected);
            prop_assert_eq!(is_clean(&file_of(&raw)).unwrap(), raw == expected);
            let in_chunks = scan(&file_of(&raw), None, step as u64 + 1).unwrap();
            prop_assert_eq!(in_chunks, raw == expected);
        }

        #[test]
        fn utf16_cleans_as_its_text(
            text in "[\r\na é語😀]{0,12}",
            big_endian: bool, source_step in 1..20usize, step in 1..20usize,
        ) {
            let to_bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            let raw: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect();
            prop_assert_eq!(clean(&raw, source_step, step), naive(text.as_bytes()));
            prop_assert!(!is_clean(&file_of(&raw)).unwrap());
        }
    }
}
