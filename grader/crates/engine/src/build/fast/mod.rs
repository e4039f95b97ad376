//! Builds C and C++ faster than the language's plain command does, with the same result.
//!
//! A fast build is the plain command with more flags. It is tried once, and the plain command takes
//! over if it fails or if its program may behave differently. So no user sees its messages.
//!
//! | File | Its job |
//! |---|---|
//! | `gcc_command.rs` | It recognises a command of GCC whose every word is understood. |
//! | `header/` | It finds, asks for and makes precompiled headers. |
//! | `static_link.rs` | It decides whether a program may be linked statically. |
//! | `cross_references.rs` | It reads the linker's table of who defines and uses each name. |

mod cross_references;
mod gcc_command;
pub mod header;
mod static_link;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use judge_base::error::Result;

use super::Program;
use super::compilation::Compilation;
use super::compiler::Printed;
use gcc_command::GccCommand;
use header::Header;
use static_link::StaticLink;

/// What is added to the plain command for one program, in its default dialect.
pub struct FastBuild {
    header: Option<Arc<Header>>,
    static_link: Option<StaticLink>,
}

impl FastBuild {
    /// Returns `None` if nothing can be added.
    pub fn of(compilation: &Compilation<'_>) -> Option<Self> {
        if !compilation.builder.has_linux_fast_paths() {
            return None;
        }
        let command = GccCommand::of(compilation)?;
        // An error here only makes the build slower. The plain build reports one that matters.
        let fast = Self {
            header: Header::find_or_wish(compilation, &command).unwrap_or(None),
            static_link: StaticLink::of(compilation, &command).unwrap_or(None),
        };
        (fast.header.is_some() || fast.static_link.is_some()).then_some(fast)
    }

    /// Adds the flags to a compiler.
    pub fn add_to(&self, compiler: &mut Program) {
        if let Some(header) = &self.header {
            header.add_to(compiler);
        }
        if let Some(link) = &self.static_link {
            link.add_to(compiler);
        }
    }

    /// Returns the program's files, with those that the added flags name.
    pub fn sources<'a>(&self, plain: &BTreeMap<PathBuf, &'a [u8]>) -> BTreeMap<PathBuf, &'a [u8]> {
        let mut sources = plain.clone();
        if self.static_link.is_some() {
            sources.extend(static_link::PADDING.map(|(name, content)| (name.into(), content)));
        }
        sources
    }

    /// Returns whether the program of a fast build that succeeded may be kept.
    pub fn accepts(&self, printed: &Printed<'_>) -> bool {
        self.static_link.is_none() || static_link::keeps_behaviour(printed)
    }

    /// Takes note that the plain command has built what this could not. If the toolchain is at
    /// fault, later builds do not try the same again.
    pub fn note_defeat(&self, compilation: &Compilation<'_>) -> Result<()> {
        match &self.static_link {
            Some(link) => link.test_toolchain(compilation),
            None => Ok(()),
        }
    }
}

/// Returns whether the messages of a fast and of a plain build report the same error. The rest of
/// them differs, because it names the way to each header and the linker.
pub fn is_same_error(fast: &str, plain: &str) -> bool {
    let first_error = |message: &str| {
        let mut lines = message.lines();
        let error = lines.find_map(|line| {
            let start = ["undefined reference", "multiple definition", "error: "]
                .iter()
                .find_map(|sign| line.find(sign))?;
            line[start..].split(';').next()
        })?;
        Some(error.replace('`', "'"))
    };
    // Every failed link ends in the same words, which say nothing of the reason.
    first_error(fast)
        .is_some_and(|error| !error.contains("ld returned") && Some(error) == first_error(plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_error_of_two_messages_is_compared() {
        let failed = "collect2: error: ld returned 1 exit status";
        let gold =
            format!("/tmp/a.o:a.c:function main: error: undefined reference to 'f'\n{failed}");
        let bfd = format!("a.c:(.text+0x5): undefined reference to `f'\n{failed}");
        assert!(is_same_error(&gold, &bfd));
        assert!(is_same_error(
            "from header.h:1:\nvector:3: error: no match",
            "from a.cpp:1:\nvector:3: error: no match"
        ));
        assert!(!is_same_error("a.c:1: error: one", "a.c:1: error: two"));
        assert!(!is_same_error(&gold, failed));
        assert!(!is_same_error(failed, failed));
        assert!(!is_same_error("", ""));
    }
}
