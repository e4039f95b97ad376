//! Sets the stack size of an executable. On Windows that is a field of the file's header, and the
//! parent cannot choose it. Changing the field in judge's copy serves every compiler.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use judge_base::text;
use judge_base::units::MIB;

/// Where the file holds the offset of its PE header.
const HEADER_OFFSET_AT: usize = 0x3c;
/// Where the kind of the executable, and then `SizeOfStackReserve`, lie from the start of that header.
const KIND_AT: usize = 24;
const STACK_AT: usize = KIND_AT + 72;

/// Lets a program's own executable use this much stack. Any other file stays as it is.
pub fn allow_stack(executable: &Path, bytes: u64) -> io::Result<()> {
    let head = text::head(executable, 4096);
    let Some((at, size)) = new_stack_field(&head, bytes) else {
        return Ok(());
    };
    let mut file = File::options().write(true).open(executable)?;
    file.seek(SeekFrom::Start(at as u64))?;
    file.write_all(&size)
}

/// Returns where the field lies and its new content, unless it is large enough already.
fn new_stack_field(head: &[u8], bytes: u64) -> Option<(usize, Vec<u8>)> {
    let start = u32::from_le_bytes(*head.get(HEADER_OFFSET_AT..)?.first_chunk()?) as usize;
    let header = head.get(start..).filter(|it| it.starts_with(b"PE\0\0"))?;
    // Every thread reserves this much address space, of which a 32-bit program has only 2 GiB.
    let (width, most) = match header.get(KIND_AT..)?.first_chunk()? {
        [0x0b, 0x02] => (8, 4096 * MIB),
        [0x0b, 0x01] => (4, 256 * MIB),
        _ => return None,
    };
    let mut old = [0; 8];
    old[..width].copy_from_slice(header.get(STACK_AT..STACK_AT + width)?);
    let new = bytes.min(most).next_multiple_of(MIB);
    (u64::from_le_bytes(old) < new).then(|| (start + STACK_AT, new.to_le_bytes()[..width].to_vec()))
}
