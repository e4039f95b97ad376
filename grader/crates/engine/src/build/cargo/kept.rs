//! Keeps a Cargo target as a submission.
//!
//! The target depends on a project, a lock file and a registry, which all change. So the submission
//! holds what Cargo made, and judging it again never needs Cargo. Its sources are kept beside that,
//! for people to read.

use std::sync::Arc;

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_model::program::{Bundle, CargoTarget, Files, Source};

use super::{EXECUTABLE, SETTINGS};
use crate::build::Builder;
use crate::build::outcome::Compiled;

impl Builder {
    /// Returns the program as it is now, in a form that can be kept. A Cargo target is built for
    /// this, and `on_compile` is called before Cargo runs.
    pub(crate) fn snapshot(&self, source: &Source, on_compile: &dyn Fn()) -> Result<Arc<Bundle>> {
        match source {
            Source::Cargo(target) => self.snapshot_target(target, on_compile).map(Arc::new),
            Source::Overridden(inner, _) if matches!(**inner, Source::Cargo(_)) => {
                self.snapshot(inner, on_compile)
            }
            _ => self.bundle(source),
        }
    }

    fn snapshot_target(&self, target: &CargoTarget, on_compile: &dyn Fn()) -> Result<Bundle> {
        let cargo = super::find(&self.toolchains)?;
        let (build, sources) = match super::build(target, &cargo, self, on_compile)? {
            Compiled::Done(build) => (
                Ok(fs_err::read(build.entry.path.join(EXECUTABLE))?),
                build.sources,
            ),
            Compiled::Failed(message) => (Err(message), target.main.iter().cloned().collect()),
        };

        let root = target.folder.canonical()?;
        let mut files = Files::new();
        for source in sources
            .iter()
            .filter(|file| !SETTINGS.iter().any(|name| file.ends_with(name)))
        {
            if let Ok(real) = source.canonical()
                && let Ok(name) = real.strip_prefix(&root)
                && real.is_file()
            {
                files.insert(name.to_owned(), fs_err::read(&real)?);
            }
        }
        Ok(Bundle::of_cargo_build(files, build))
    }
}
