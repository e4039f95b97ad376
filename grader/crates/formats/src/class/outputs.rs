//! Finds the outputs that a person has handed in for an output-only task.

use std::path::{Path, PathBuf};

use judge_model::program::Location;

use super::folder::PersonFolder;
use super::{Submission, names};

impl PersonFolder<'_> {
    /// Returns the folder or the archive that is named after `problem`. If that is the only
    /// problem, the person's only archive or their own folder will do too. No link is followed.
    pub(super) fn outputs(&self, problem: &str, is_only_problem: bool) -> Option<Submission> {
        let with_extension = |extensions: &'static [&str]| {
            let fits = move |file: &&PathBuf| {
                let extension = names::lower(file.extension().unwrap_or_default());
                extensions.contains(&&*extension) && !self.path.join(file).is_symlink()
            };
            self.files.iter().filter(fits).map(PathBuf::as_path)
        };
        let (outputs, archives) = (
            || with_extension(&["out", "txt", "ans"]),
            || with_extension(&["zip"]),
        );
        let folders = outputs().flat_map(|file| file.ancestors().skip(1));
        let named = folders
            .chain(archives())
            .find(|path| names::stem(path) == problem);
        let only_archive = || archives().next().filter(|_| archives().count() == 1);
        let own_folder = || {
            outputs()
                .next()
                .filter(|_| self.sources().is_empty() || outputs().count() > 1)
                .map(|_| Path::new(""))
        };
        let found = named.or_else(|| {
            only_archive()
                .or_else(own_folder)
                .filter(|_| is_only_problem)
        })?;
        let name = self.show(found).trim_end_matches('/').to_owned();
        Some(Submission::Source(
            name,
            Location::at(&self.path.join(found)),
        ))
    }
}
