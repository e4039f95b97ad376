//! Finds the header with which a source starts.
//!
//! A precompiled header is read before the source. That changes nothing only if the source's first
//! token includes the same header. A `#define` or a `#pragma` before it could change its code.

use crate::build::BuildPlan;

/// The header that includes the whole C++ library.
pub const STANDARD_HEADER: &str = "bits/stdc++.h";

/// Returns whether a program's main source starts by including [`STANDARD_HEADER`].
pub fn starts_with_standard_header(build_plan: &BuildPlan) -> bool {
    let BuildPlan::Sources { bundle, .. } = build_plan else {
        return false;
    };
    let main = bundle.files.get(&bundle.main);
    main.is_some_and(|main| first_include(main) == Some(STANDARD_HEADER))
}

/// Returns the name that a source includes, if only comments and space come before that.
pub fn first_include(source: &[u8]) -> Option<&str> {
    let mut rest = source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source);
    loop {
        rest = rest.trim_ascii_start();
        let length = if rest.starts_with(b"//") {
            memchr::memchr2(b'\n', b'\r', rest)? + 1
        } else if rest.starts_with(b"/*") {
            memchr::memmem::find(&rest[2..], b"*/")? + 4
        } else {
            break;
        };
        if joins_lines(&rest[..length]) {
            return None;
        }
        rest = &rest[length..];
    }
    let line = rest.split(|byte| b"\r\n".contains(byte)).next()?;
    let directive = line.strip_prefix(b"#")?.trim_ascii_start();
    let (end, name) = match directive.strip_prefix(b"include")?.trim_ascii_start() {
        [b'<', name @ ..] => (b'>', name),
        [b'"', name @ ..] => (b'"', name),
        _ => return None,
    };
    str::from_utf8(&name[..memchr::memchr(end, name)?]).ok()
}

/// Returns whether a line of a comment ends in a backslash, or in the trigraph for one. The comment
/// may then end somewhere else than it seems to.
fn joins_lines(comment: &[u8]) -> bool {
    let lines = comment.split(|byte| b"\r\n".contains(byte));
    lines
        .map(<[u8]>::trim_ascii_end)
        .any(|line| line.ends_with(b"\\") || line.ends_with(b"??/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_space_may_come_before_the_include() {
        for source in [
            "#include <a.h>",
            "#include<a.h>\nint x;",
            "\u{feff} // one\r\n/* two\n*/ /*/ three */\n # include \"a.h\" // four",
        ] {
            assert_eq!(first_include(source.as_bytes()), Some("a.h"), "{source}");
        }
        for source in [
            "#define N 1\n#include <a.h>",
            "#pragma GCC optimize(\"O3\")\n#include <a.h>",
            "// one\r#define N 1\n#include <a.h>",
            "// one \\ \n#include <a.h>",
            "// one ??/\n#include <a.h>",
            "/* one *\\\n/ int x; /* */\n#include <a.h>",
            "/* #include <a.h>",
            "#\ninclude <a.h>",
            "#include_next <a.h>",
            "#include <a.h\n>",
            "",
        ] {
            assert_eq!(first_include(source.as_bytes()), None, "{source}");
        }
    }
}
