//! Finds the verification files at or below a path, and the library that they belong to.

use std::io::Read;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::program::Languages;

use super::checkout::Checkout;
use super::detect;
use super::marks::Marks;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, walk_error};

/// The most entries that are looked at. A home folder that is named by mistake has more.
const MAX_ENTRIES: usize = 200_000;
/// Marks are looked for in this much of a file.
const MAX_BYTES: u64 = 4 << 20;
/// The extensions of the files that lie beside a verification file and share its name.
const OTHER_EXTENSIONS: [&str; 9] = ["md", "html", "txt", "in", "out", "ans", "json", "bin", "d"];

/// A file that is meant to be verified.
pub struct VerificationFile {
    /// Its canonical path.
    pub path: PathBuf,
    pub marks: Marks,
}

/// Returns the files that have a mark of tests, or `.test.` in their names. `path` is canonical.
pub fn find(path: &Path, languages: &Languages) -> Result<Vec<VerificationFile>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        let is_checkout = || entry.file_type().is_dir() && Checkout::at(path).is_some();
        entry.depth() == 0 || !(is_litter(path) || is_build_product(path) || is_checkout())
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path).into_iter();
    for (count, entry) in walk.filter_entry(is_wanted).enumerate() {
        let entry = entry.map_err(|error| walk_error(path, &error))?;
        if count == MAX_ENTRIES {
            let message = format!("a library may have {MAX_ENTRIES} files");
            return Err(LoadError::in_file(LoadCause::TooLarge, path, message).into());
        }
        let file = entry.path();
        let language = languages.of_file(file);
        let is_header = languages.iter().any(|language| language.is_header(file));
        let is_named = file_name(file).contains(".test.")
            && !is_header
            && !OTHER_EXTENSIONS
                .iter()
                .any(|end| file.extension() == Some(end.as_ref()));
        if !file.is_file() || !(is_named || language.is_some()) {
            continue;
        }
        let mut bytes = Vec::new();
        fs_err::File::open(file)
            .and_then(|opened| text::cleaned(opened.take(MAX_BYTES)).read_to_end(&mut bytes))
            .map_err(|error| LoadError::io(file, error))?;
        let marks = Marks::read(&String::from_utf8_lossy(&bytes), language.map(|it| &**it));
        if marks.names_tests() || (is_named && language.is_some()) {
            files.push(VerificationFile {
                path: entry.into_path(),
                marks,
            });
        }
    }
    Ok(files)
}

/// Returns the root of the library around a canonical path. That is the nearest folder with the
/// settings of a tool or of git, or else the current folder if it holds the path.
pub fn root_of(path: &Path, current: &Path) -> PathBuf {
    let own = if path.is_dir() {
        path
    } else {
        path.parent().unwrap_or(path)
    };
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    let is_below_home =
        |folder: &&Path| folder.parent().is_some() && Some(*folder) != home.as_deref();
    let around = || own.ancestors().take_while(is_below_home);
    around()
        .find(|folder| detect(folder) || folder.join(".git").exists())
        .or_else(|| around().find(|folder| *folder == current))
        .unwrap_or(own)
        .to_owned()
}
