//! Precompiled headers, for `bits/stdc++.h` and `testlib.h`.
//!
//! Making one takes longer than several builds, so no build waits for it. A build that finds none
//! leaves a wish, and someone else makes the header from the wish's [`HeaderRecipe`]. That is a
//! thread of the scheduler if many builds would gain, and otherwise a process that outlives the
//! command.
//!
//! A recipe holds nothing of a solution. A later compiler may only read the header's files.
//!
//! | File | Its job |
//! |---|---|
//! | `opening.rs` | It finds the header with which a source starts. |
//! | `recipe.rs` | It describes all that goes into a header, as plain data. |
//! | `making.rs` | It compiles a header into an entry of the cache. |
//! | `record.rs` | It says what an entry was made from, or why it has no header. |
//! | `wishes.rs` | It keeps the headers that builds have missed. |

mod making;
mod opening;
mod recipe;
mod record;
mod wishes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_base::cache::{Digest, Entry, HEADER};
use judge_base::error::Result;
use judge_base::sync::lock;

use super::gcc_command::GccCommand;
use crate::build::Program;
use crate::build::compilation::Compilation;
use record::Record;

pub use opening::starts_with_standard_header;
pub use recipe::HeaderRecipe;
pub use wishes::HeaderWishes;

/// The file that is precompiled. It only includes the real header, and GCC reads it as text if it
/// cannot use the precompiled one.
const SOURCE_FILE: &str = "header.h";
/// The precompiled header. GCC looks for it under this name beside [`SOURCE_FILE`].
const COMPILED_FILE: &str = "header.h.gch";

/// The header that was used last. Opening one hashes all of it, which takes a tenth of a build.
#[derive(Default)]
pub struct LastHeader(Mutex<Option<Arc<Header>>>);

/// A precompiled header in the cache.
pub struct Header {
    key: Digest,
    entry: Entry,
    record: Record,
}

impl Header {
    /// Returns the header that a program can use. If the cache lacks it, this leaves a wish.
    pub(super) fn find_or_wish(
        compilation: &Compilation<'_>,
        command: &GccCommand,
    ) -> Result<Option<Arc<Self>>> {
        let builder = compilation.builder;
        let Some(recipe) = HeaderRecipe::of(compilation, command)? else {
            return Ok(None);
        };
        let header = Self::open(compilation, &recipe.key)?;
        let Some(header) = header.filter(|header| header.record.is_current(&builder.cache)) else {
            // An outdated entry can be replaced only when nobody holds it.
            lock(&builder.last_header.0).take_if(|last| last.key == recipe.key);
            builder.header_wishes.add(recipe);
            return Ok(None);
        };
        let Record::Made { names, .. } = &header.record else {
            return Ok(None);
        };
        if shadows_a_header(compilation, names) {
            return Ok(None);
        }
        *lock(&builder.last_header.0) = Some(header.clone());
        Ok(Some(header))
    }

    fn open(compilation: &Compilation<'_>, key: &Digest) -> Result<Option<Arc<Self>>> {
        let builder = compilation.builder;
        let last = lock(&builder.last_header.0).clone();
        if let Some(last) = last.filter(|last| last.key == *key && last.entry.use_again()) {
            return Ok(Some(last));
        }
        Ok(builder.cache.find(HEADER, key)?.and_then(|entry| {
            Some(Arc::new(Self {
                key: key.clone(),
                record: Record::read(&entry)?,
                entry,
            }))
        }))
    }

    /// Makes a compiler read this header before its source. The source's own `#include` then finds
    /// all of it defined already.
    pub(super) fn add_to(&self, compiler: &mut Program) {
        let files = self.entry.files().map(|(_, path)| path);
        compiler.spec.readable.extend(files);
        let source = self.entry.path.join(SOURCE_FILE);
        compiler.command.extend(["-include".into(), source.into()]);
    }
}

/// Returns whether the compiler would take a file of the program for one of the system's headers
/// that have these names.
fn shadows_a_header(compilation: &Compilation<'_>, names: &BTreeSet<PathBuf>) -> bool {
    let main_folder = compilation.bundle.main.parent().unwrap_or(Path::new(""));
    compilation.names.values().any(|file| {
        let is_precompiled = file
            .iter()
            .any(|part| part.as_encoded_bytes().ends_with(b".gch"));
        let beside_main = file.strip_prefix(main_folder).unwrap_or(file);
        is_precompiled || names.contains(file) || names.contains(beside_main)
    })
}
