//! Says what white space is, and finds the tokens that it separates.

/// Returns whether a byte separates tokens. Those are the space, `\t`, `\n`, `\v`, `\f` and `\r`.
#[inline]
pub fn is_space(byte: u8) -> bool {
    (byte == b' ') | (b'\t'..=b'\r').contains(&byte)
}

/// Returns whether `Mode::Lines` ignores a byte at the end of a line.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}

/// Returns the bytes before the first white space: a token, or the rest of one.
#[inline]
pub fn leading_token(bytes: &[u8]) -> &[u8] {
    let length = bytes.iter().position(|&byte| is_space(byte));
    &bytes[..length.unwrap_or(bytes.len())]
}

/// Returns the bytes after the last white space: a token, or the start of one.
#[inline]
pub fn trailing_token(bytes: &[u8]) -> &[u8] {
    let space = bytes.iter().rposition(|&byte| is_space(byte));
    &bytes[space.map_or(0, |at| at + 1)..]
}
