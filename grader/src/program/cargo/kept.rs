//! Keeps a Cargo target as a submission.
//!
//! The target depends on a project, a lock file and a registry, which all change. So the submission holds what Cargo
//! made, and judging it again never needs Cargo. Its sources are kept beside that, for people to read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CargoTarget, EXECUTABLE, SETTINGS};
use crate::error::Result;
use crate::program::{Builder, Bundle, Files, Source};

const LANGUAGE: &str = "cargo";
/// A kept target has one of these two files.
const EXECUTABLE_FILE: &str = ".cargo-build/executable";
const ERROR_FILE: &str = ".cargo-build/error";

impl Builder {
    /// The program as it is now, in a form that can be kept. A Cargo target is built for this.
    pub fn snapshot(&self, source: &Source, on_compile: &dyn Fn()) -> Result<Arc<Bundle>> {
        match source {
            Source::Cargo(target) => self.snapshot_target(target, on_compile).map(Arc::new),
            Source::Overridden(inner, _) if matches!(**inner, Source::Cargo(_)) => {
                self.snapshot(inner, on_compile)
            }
            _ => self.bundle(source),
        }
    }

    fn snapshot_target(&self, target: &CargoTarget, on_compile: &dyn Fn()) -> Result<Bundle> {
        let (outcome, sources) =
            match target.build(&super::find(&self.toolchains)?, self, on_compile)? {
                Ok(build) => (
                    (
                        EXECUTABLE_FILE,
                        fs_err::read(build.entry.path.join(EXECUTABLE))?,
                    ),
                    build.sources,
                ),
                Err(message) => (
                    (ERROR_FILE, message.into_bytes()),
                    target.main.iter().cloned().collect(),
                ),
            };
        let root = fs_err::canonicalize(&target.folder)?;
        let mut files = Files::from([(PathBuf::from(outcome.0), outcome.1)]);
        for source in sources
            .iter()
            .filter(|file| !SETTINGS.iter().any(|name| file.ends_with(name)))
        {
            if let Ok(real) = source.canonicalize()
                && let Ok(name) = real.strip_prefix(&root)
                && real.is_file()
            {
                files.insert(name.to_owned(), fs_err::read(&real)?);
            }
        }
        Ok(Bundle {
            language: LANGUAGE.into(),
            main: outcome.0.into(),
            files,
        })
    }
}

/// For a kept Cargo target, its executable or else its compile error. For any other bundle, `None`.
pub fn kept_build(bundle: &Bundle) -> Option<Result<&[u8], String>> {
    let content = bundle
        .files
        .get(&bundle.main)
        .filter(|_| bundle.language == LANGUAGE)?;
    match bundle.main.to_str()? {
        EXECUTABLE_FILE => Some(Ok(content)),
        ERROR_FILE => Some(Err(String::from_utf8_lossy(content).into_owned())),
        _ => None,
    }
}

impl Bundle {
    /// Whether it is a kept Cargo target.
    pub fn is_cargo_build(&self) -> bool {
        kept_build(self).is_some()
    }
    /// The files that its author handed in, which are all but what Cargo made.
    pub fn authored_files(&self) -> Vec<(&Path, &[u8])> {
        let files = self
            .files
            .iter()
            .filter(|(name, _)| **name != self.main || !self.is_cargo_build());
        files
            .map(|(name, bytes)| (name.as_path(), bytes.as_slice()))
            .collect()
    }
}
