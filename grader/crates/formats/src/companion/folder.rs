//! Writes a sent problem as a folder with a problem.toml and its samples. It never replaces a file.

use std::io::Write;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};

use super::{SentProblem, names};
use crate::format::plain::role_words::looks_like_test_data;
use crate::format::{Format, native};
use crate::own_tests;
use crate::shared::files::{entries, file_name, is_present, read_text};

/// The folder of a problem that has been sent.
pub struct SavedProblem {
    /// Its path.
    pub folder: PathBuf,
    /// Whether it was written now. Otherwise the problem had been sent before.
    pub is_new: bool,
    /// How many of the samples that were sent now the folder lacks or has with another content.
    pub differing_samples: usize,
}

impl SentProblem {
    /// Writes the problem into a folder of its own in `parent`, unless it has one there already.
    pub fn save(&self, parent: &Path) -> Result<SavedProblem> {
        let is_own = |folder: &Path| {
            read_text(&folder.join(native::FILE)).is_ok_and(|text| self.is_described_by(&text))
        };
        let mut folders =
            names::candidates(&self.name).map(|name| own_tests::new_folder(parent, &name));
        let folder = folders
            .find(|folder| is_own(folder) || is_free(folder))
            .expect("there is no end to the names");
        let mut samples = Vec::new();
        for (number, case) in (1..).zip(&self.tests) {
            let file = |extension| folder.join(format!("sample-{number}.{extension}"));
            samples.push([(file("in"), &case.input), (file("out"), &case.output)]);
        }
        let is_new = !is_own(&folder);
        if is_new {
            fs_err::create_dir_all(&folder).map_err(Error::input)?;
            create(&folder.join(native::FILE), self.problem_toml()?.as_bytes())?;
            for (file, text) in samples.iter().flatten() {
                create(file, text.as_bytes())?;
            }
        }
        let differs = |(file, text): &(PathBuf, &String)| {
            !file.is_file() || std::fs::read(file).ok().as_deref() != Some(text.as_bytes())
        };
        Ok(SavedProblem {
            differing_samples: samples.iter().filter(|it| it.iter().any(differs)).count(),
            folder,
            is_new,
        })
    }
}

/// Returns whether a problem may be written at a path. The user may have made the folder already
/// and put sources in it, but a link could lead anywhere.
fn is_free(folder: &Path) -> bool {
    let is_harmless =
        |path: &PathBuf| path.is_file() && !looks_like_test_data(file_name(path).as_ref());
    !is_present(folder)
        || (folder.is_dir()
            && !folder.is_symlink()
            && Format::of(folder).is_plain()
            && entries(folder).is_ok_and(|paths| paths.iter().all(is_harmless)))
}

/// Writes a new file. It fails if anything has that path, even a link.
pub fn create(path: &Path, content: &[u8]) -> Result<()> {
    let file = fs_err::File::create_new(path);
    file.and_then(|mut file| file.write_all(content))
        .map_err(Error::input)
}
