//! Fills a compiler's own cache once, by compiling the language's primer.
//!
//! Go would otherwise compile its standard library for each solution. Only what the primer leaves
//! is kept, so that no solution can affect the build of another.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_model::program::{Bundle, Files};
use judge_sandbox::ScratchFolder;

use super::compilation::{Compilation, store_all};
use super::compiler::Printed;

/// The folder, inside the one in which a compiler runs, that starts as the primer left it.
pub const COMPILER_CACHE: &str = ".compiler-cache";

impl Compilation<'_> {
    /// Returns the files that the primer's build left in the compiler's cache. There are none if
    /// the language has no primer.
    pub fn primed_files(&self) -> Result<Files> {
        let Some(source) = self.language.primer() else {
            return Ok(Files::new());
        };
        let extension = self
            .language
            .extensions()
            .first()
            .map_or("", String::as_str);
        let main = Path::new("primer").with_extension(extension);
        let bundle = Bundle {
            language: self.language.name.clone(),
            main: main.clone(),
            files: [(main.clone(), source.into())].into(),
        };
        let key = self
            .builder
            .build_key(&bundle, self.language, [self.compiler, None])?;

        let mut has_hit_a_limit = false;
        let entry = self.builder.cache.find_or_make("primer", &key, |folder| {
            let mut keep = |scratch: &dyn ScratchFolder, _: &Printed<'_>| {
                let mut files = scratch.files();
                files.retain(|name| name.starts_with(COMPILER_CACHE));
                store_all(scratch, &files, folder)
            };
            let compiler = self.compiler_program(
                std::slice::from_ref(&main),
                self.language.dialects().first(),
            );
            let sources = [(main.clone(), source.as_bytes())].into();
            match self.host.compile(&compiler.into(), &sources, &mut keep)? {
                // The error keeps the entry from being made, so the next build tries again.
                Some(failure) if !failure.is_certain => {
                    has_hit_a_limit = true;
                    Err(Error::judge(failure.message))
                }
                _ => Ok(()),
            }
        });
        // A build without the primer only takes longer.
        if has_hit_a_limit {
            return Ok(Files::new());
        }
        entry?
            .files()
            .map(|(name, path)| Ok((name, fs_err::read(path)?)))
            .collect()
    }
}
