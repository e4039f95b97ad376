//! Draws a person's source with line numbers, and marks the lines that an error points at.

use std::collections::BTreeSet;
use std::path::Path;

use askama::Template;
use judge_base::text::plain_lines;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;
use judge_workflows::grade::MAX_SOURCE_BYTES;

use super::compile_errors::is_error;

/// About how many bytes of a class's page all sources together may take.
const MAX_TOTAL_BYTES: usize = 8 << 20;

/// The source of one submission.
#[derive(Template)]
#[template(path = "html/source.html")]
pub struct Listing<'a> {
    text: &'a str,
    /// Whether the source may go on after `text`.
    is_cut: bool,
    /// The numbers of the lines at which it failed to compile, or crashed.
    marked: BTreeSet<usize>,
}

impl<'a> Listing<'a> {
    /// Returns up to `max_bytes` of a result's source, if it has one. Only crashes on `cases` are
    /// marked.
    pub fn of(
        result: &'a SolutionResult,
        cases: impl IntoIterator<Item = &'a CaseResult>,
        max_bytes: usize,
    ) -> Option<Self> {
        let source = result.source.as_deref()?;
        let name = Path::new(&result.solution).file_name()?.to_str()?;
        let crashes = cases
            .into_iter()
            .filter_map(|case| case.detail.as_ref()?.source_line.as_ref())
            .filter(|line| Path::new(&line.file).ends_with(name));
        let mut marked: BTreeSet<usize> = crashes.map(|line| line.number).collect();
        if result.verdict == Verdict::Ce {
            marked.extend(lines_with_errors(&result.message, name));
        }
        Some(Self {
            text: &source[..source.floor_char_boundary(max_bytes)],
            is_cut: source.len() > max_bytes || source.len() as u64 >= MAX_SOURCE_BYTES,
            marked,
        })
    }

    /// Returns each line, and whether it is marked.
    fn lines(&self) -> impl Iterator<Item = (String, bool)> {
        let numbered = plain_lines(self.text).zip(1..);
        numbered.map(|(line, number)| (line, self.marked.contains(&number)))
    }
}

/// Returns how many bytes of each source a class's page has room for. Only the longest are cut.
pub fn room_for_each(results: &[SolutionResult]) -> usize {
    let mut sizes = Vec::from_iter(results.iter().flat_map(|it| &it.source).map(String::len));
    sizes.sort_unstable();
    let mut room = MAX_TOTAL_BYTES;
    for (position, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - position);
        if size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// Returns the lines of the file `name` at which a compiler's message reports errors.
fn lines_with_errors(message: &str, name: &str) -> impl Iterator<Item = usize> {
    message.lines().filter_map(move |line| {
        let (before, after) = line.split_once(name)?;
        let is_whole_name = before.is_empty() || before.ends_with(['/', '"', ' ']);
        // Python names the place on a line of its own, and most compilers on that of the error.
        let place = after
            .strip_prefix("\", line ")
            .or(after.strip_prefix([':', '(']).filter(|rest| is_error(rest)))?;
        let digits = place.split(|it: char| !it.is_ascii_digit()).next()?;
        digits.parse().ok().filter(|_| is_whole_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_in_the_file_itself_are_marked() {
        let message = "a.c:3:1: warning: unused\nann/a.c:7:2: error: no\ndata.c:9:1: error: no\n  \
                       File \"a.c\", line 12\n";
        assert_eq!(Vec::from_iter(lines_with_errors(message, "a.c")), [7, 12]);
    }

    #[test]
    fn short_sources_leave_their_room_to_long_ones() {
        let of_size = |size| SolutionResult {
            source: Some("x".repeat(size)),
            ..SolutionResult::default()
        };
        assert_eq!(room_for_each(&[10, 1000].map(of_size)), usize::MAX);
        let results = [MAX_TOTAL_BYTES, 10, MAX_TOTAL_BYTES].map(of_size);
        assert_eq!(room_for_each(&results), MAX_TOTAL_BYTES / 2 - 5);
    }
}
