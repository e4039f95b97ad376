//! Shortens what a program has printed to a message of one line.

use judge_base::text;

/// The length at which a message is cut.
const MAX_LENGTH: usize = 400;

/// Joins the lines that are not blank with ` | `, and cuts the result short.
///
/// Of a Python traceback it keeps only the innermost place and the last line, which is the cause.
pub fn one_line(bytes: &[u8]) -> String {
    let mut lines: Vec<&[u8]> = bytes
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect();
    if let [first, .., cause] = lines[..]
        && first.starts_with(b"Traceback (most recent call last)")
    {
        lines.pop();
        let place = lines.iter().rfind(|line| line.starts_with(b"File \""));
        lines = place.copied().into_iter().chain([cause]).collect();
    }
    text::visible_start(&lines.join(&b" | "[..]), MAX_LENGTH)
}
