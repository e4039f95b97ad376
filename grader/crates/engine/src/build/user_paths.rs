//! Puts the paths that the user knows into compilers' messages and stack traces, so that an editor
//! or a terminal can follow them.
//!
//! Builds and results are cached by content, and the same source may lie in two places. So this is
//! done to a finished result, and never before it is kept.

use std::path::Path;
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use judge_base::text;
use judge_model::program::Source;
use judge_model::report::{CaseResult, SolutionResult};
use regex_lite::Regex;

use super::{BuildPlan, Builder};

/// The names of one program's files.
#[derive(Default)]
pub struct UserPaths(Vec<FileNames>);

struct FileNames {
    /// The name that the compiler and the run-time know.
    built: String,
    /// The name in the bundle.
    bundled: String,
    /// The name to show.
    shown: String,
}

impl Builder {
    /// Returns the paths of a program's files from the current folder. Without `shows_folders`,
    /// they start at the program's own folder, which suits a reader on another machine.
    pub fn user_paths(&self, source: &Source, shows_folders: bool) -> UserPaths {
        let mut origins = self.origins_of(source);
        // A copy in the cache is no place that the user knows.
        origins.retain(|_, real| shows_folders && !self.cache.holds(real));
        let names = |bundled: &Path, built: &Path| FileNames {
            built: built.display().to_string(),
            bundled: bundled.display().to_string(),
            shown: match origins.get(bundled) {
                Some(real) => text::path(real),
                None => bundled.display().to_string(),
            },
        };
        UserPaths(match self.resolve(source) {
            Ok(BuildPlan::Sources {
                bundle, language, ..
            }) => {
                let built = bundle.build_names(&language);
                built.iter().map(|(file, to)| names(file, to)).collect()
            }
            _ => origins.keys().map(|file| names(file, file)).collect(),
        })
    }
}

impl UserPaths {
    /// Rewrites the compiler's message, and what each case has of a stack trace.
    pub fn apply(&self, result: &mut SolutionResult) {
        result.message = self.rewrite(&result.message);
        for case in &mut result.cases {
            self.apply_to_case(case);
        }
    }

    /// Rewrites what a case has of a stack trace.
    pub fn apply_to_case(&self, case: &mut CaseResult) {
        let Some(detail) = &mut case.detail else {
            return;
        };
        let printed = detail.printed.iter_mut().map(|it| &mut it.stderr);
        for excerpt in printed.chain([&mut detail.stderr]) {
            for line in &mut excerpt.lines {
                *line = self.rewrite(line);
            }
        }
        if let Some(line) = &mut detail.source_line
            && let Some(names) = self.0.iter().find(|names| names.bundled == line.file)
        {
            line.file.clone_from(&names.shown);
        }
    }

    /// Replaces each name that stands for a place in a source. The same word in a debug print or in
    /// a quoted line of source stays as it is.
    pub fn rewrite(&self, text: &str) -> String {
        let mut places = Vec::new();
        for names in &self.0 {
            for (at, name) in text.match_indices(&names.built) {
                let end = at + name.len();
                if let Some(start) = start_of_path(&text[..at], &text[end..]) {
                    places.push((start, end, &names.shown));
                }
            }
        }
        places.sort();
        let (mut rewritten, mut done) = (String::new(), 0);
        for (start, end, shown) in places {
            if start >= done {
                rewritten.extend([&text[done..start], shown]);
                done = end;
            }
        }
        rewritten + &text[done..]
    }
}

/// If the file name between two texts is a place in a source, returns where its path starts.
fn start_of_path(before: &str, after: &str) -> Option<usize> {
    /// A program runs from the sandbox's folder `program`, and is compiled in its folder `work`.
    static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?:^|[\s"'(])((?:[^\s"'(]*[/\\](?:program|work)[/\\])?(?:\.[/\\])*)$"#)
    });
    static LINE_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^(:\d|\(\d|: [A-Za-z]|", line \d| line \d)"#));
    /// How far a path may reach to either side. It keeps the cost low on one huge line.
    const REACH: usize = 300;
    let from = before.floor_char_boundary(before.len().saturating_sub(REACH));
    let folder = FOLDER.captures(&before[from..])?.get(1)?;
    let is_place = if folder.len() > "./".len() {
        !after.starts_with(char::is_alphanumeric)
    } else {
        // Free Pascal writes `line 12 of a.pas`.
        LINE_NUMBER.is_match(&after[..after.floor_char_boundary(REACH)]) || before.ends_with(" of ")
    };
    is_place.then_some(from + folder.start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_place_in_a_source_is_rewritten() {
        let names = |built: &str, shown: &str| FileNames {
            built: built.into(),
            bundled: built.into(),
            shown: shown.into(),
        };
        let paths = UserPaths(vec![
            names("b.py", "round/b.py"),
            names("lib/b.py", "../lib/b.py"),
            names("a b.c", "round/a b.c"),
        ]);
        for (text, rewritten) in [
            (
                r#"File "/tmp/x/work/../program/b.py", line 3"#,
                r#"File "round/b.py", line 3"#,
            ),
            ("at f (/x/program/lib/b.py:3)", "at f (../lib/b.py:3)"),
            ("a b.c: In function", "round/a b.c: In function"),
            ("x\n./b.py:1:2: error", "x\nround/b.py:1:2: error"),
        ] {
            assert_eq!(paths.rewrite(text), rewritten);
        }
        for text in ["#include \"b.py\"", "/usr/lib/b.py:3", "ab.py:3", "b.py"] {
            assert_eq!(paths.rewrite(text), text);
        }
    }
}
