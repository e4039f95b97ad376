//! Gives safe access to the files of a package, which is a problem's folder that someone else has
//! made.
//!
//! A reader reaches every file through [`Package`], which refuses a path or a link that leads out
//! of the folder.

use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::problem::{IoMode, Problem};
use judge_model::program::{Files, Languages, Location};

use super::files::{entries, file_name};
use super::yaml::Table;
use crate::error::{LoadCause, LoadError};

/// The most entries that are listed in one package.
const MAX_FILES: usize = 200_000;
/// How deep a package's folders may be nested.
const MAX_DEPTH: usize = 32;
/// The largest total size of the files that are added to a program.
const MAX_OVERLAY_BYTES: u64 = 32 << 20;
/// The files that mark the folder around a package as the folder of its contest.
const CONTEST_FILES: [&str; 2] = ["contest.yaml", "problems.yaml"];

/// The folder of one problem.
pub struct Package<'a> {
    /// The canonical path of the folder.
    pub root: PathBuf,
    /// The languages by which sources and headers are recognised.
    pub languages: &'a Languages,
    /// How many entries have been listed so far.
    listed_count: Cell<usize>,
}

impl<'a> Package<'a> {
    /// The package in a folder, whose path must be canonical.
    pub fn new(root: &Path, languages: &'a Languages) -> Self {
        Self {
            root: root.to_owned(),
            languages,
            listed_count: 0.into(),
        }
    }

    /// A problem with no cases yet, whose solutions use the standard streams.
    pub fn problem(&self, name: &str) -> Problem {
        let mut problem = Problem::new(name, &self.root);
        let rules = &mut problem.task.rules;
        rules.input.mode = IoMode::Stdio;
        rules.output.mode = IoMode::Stdio;
        problem
    }

    /// The canonical path of a file or folder, or `None` if it does not exist. A relative path
    /// starts from the root.
    pub fn find(&self, path: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        self.find_within(&self.root.join(path), &self.root)
    }

    /// Like `find`, but the path may lead anywhere inside `boundary`.
    fn find_within(&self, path: &Path, boundary: &Path) -> Result<Option<PathBuf>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let Ok(real) = path.canonical() else {
            return Err(LoadError::about(LoadCause::Missing, path, "is a broken link").into());
        };
        if !real.starts_with(boundary) {
            let error =
                LoadError::about(LoadCause::OutsidePackage, path, "leads out of the package");
            return Err(error.help("copy the file into the package").into());
        }
        if !real.is_file() && !real.is_dir() {
            let fault = "is neither a regular file nor a folder";
            return Err(LoadError::about(LoadCause::Unreadable, path, fault).into());
        }
        Ok(Some(real))
    }

    /// The canonical path of a regular file, which must exist.
    pub fn file(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        match self.find(&path)? {
            Some(real) if real.is_file() => Ok(real),
            _ => Err(missing_file(&self.root.join(path)).into()),
        }
    }

    /// Reads the first of these YAML files that exists in a folder.
    pub fn yaml(&self, folder: &Path, names: &[&str]) -> Result<Option<Table>> {
        for name in names {
            if let Some(path) = self.find(folder.join(name))? {
                return Ok(Some(Table::read(&path)?));
            }
        }
        Ok(None)
    }

    /// Lists a folder, without resolving the links in it.
    ///
    /// Links can make a small package endless, so the number of entries and the depth are limited.
    pub fn entries(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = self.root.join(folder);
        self.find(&folder)?;
        let listed = entries(&folder)?;
        self.listed_count
            .set(self.listed_count.get() + listed.len());
        if self.listed_count.get() > MAX_FILES
            || folder.iter().count() > self.root.iter().count() + MAX_DEPTH
        {
            let message =
                format!("a package may have {MAX_FILES} files, in folders {MAX_DEPTH} deep");
            let error = LoadError::in_file(LoadCause::TooLarge, &folder, message);
            return Err(error.help("look for a link to a folder around it").into());
        }
        Ok(listed)
    }

    /// Lists the files at any depth of a folder. Each has its path from that folder, and its
    /// canonical path.
    pub fn files_under(&self, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = Vec::new();
        for entry in self.entries(folder)? {
            let name = PathBuf::from(entry.file_name().unwrap_or_default());
            if entry.is_dir() {
                files.extend(
                    self.files_under(&entry)?
                        .into_iter()
                        .map(|(inner, real)| (name.join(inner), real)),
                );
            } else {
                files.push((name, self.file(&entry)?));
            }
        }
        Ok(files)
    }

    /// Reads files that are to be built with a program. Each is given by its name and its canonical
    /// path.
    pub fn overlay(&self, files: Vec<(PathBuf, PathBuf)>) -> Result<Files> {
        let size: u64 = files
            .iter()
            .flat_map(|(_, real)| real.metadata())
            .map(|file| file.len())
            .sum();
        if size > MAX_OVERLAY_BYTES {
            let message = "the files that are added to a program may have 32 MiB";
            return Err(LoadError::in_file(LoadCause::TooLarge, &self.root, message).into());
        }
        let read = |(name, real): (PathBuf, PathBuf)| {
            let mut bytes = fs_err::read(&real).map_err(|error| LoadError::io(&real, error))?;
            if self.is_code(&name) {
                let original = std::mem::take(&mut bytes);
                text::cleaned(&original[..]).read_to_end(&mut bytes)?;
            }
            Ok((PathBuf::from(text::slashed(name)), bytes))
        };
        files.into_iter().map(read).collect()
    }

    /// Like [`Self::overlay`], for files of the package that each keep only their own file name.
    pub fn flat_overlay(&self, paths: &[impl AsRef<Path>]) -> Result<Files> {
        let named = |path: &Path| Ok((file_name(path).into(), self.file(path)?));
        let files = paths.iter().map(|path| named(path.as_ref()));
        self.overlay(files.collect::<Result<_>>()?)
    }

    /// Whether a file has the extension of a header in any language.
    pub fn is_header(&self, file: &Path) -> bool {
        self.languages
            .iter()
            .any(|language| language.is_header(file))
    }

    fn is_code(&self, file: &Path) -> bool {
        self.is_header(file) || self.languages.of_file(file).is_some()
    }

    /// The location of one of the package's programs, which can import nothing from outside the
    /// package.
    pub fn program(&self, path: impl AsRef<Path>) -> Result<Location> {
        self.program_within(&self.root.join(path), &self.root)
    }

    /// Like `program`, but the program may link to a header in the folder of its contest, as
    /// validators often do.
    pub fn shared_program(&self, path: &Path) -> Result<Location> {
        let is_contest =
            |folder: &Path| CONTEST_FILES.iter().any(|name| folder.join(name).is_file());
        let is_outside_header =
            |entry: &PathBuf| self.is_header(entry) && self.find(entry).is_err();
        let needs_contest = path.is_dir() && self.entries(path)?.iter().any(is_outside_header);
        match self.root.parent() {
            Some(contest) if needs_contest && is_contest(contest) => {
                self.program_within(path, contest)
            }
            _ => self.program_within(path, &self.root),
        }
    }

    /// The location of a program whose links to headers stay in `import_root`, and whose other
    /// links stay in the package.
    fn program_within(&self, path: &Path, import_root: &Path) -> Result<Location> {
        let real = self.find(path)?.ok_or_else(|| missing_file(path))?;
        for entry in walkdir::WalkDir::new(&real)
            .into_iter()
            .flatten()
            .filter(walkdir::DirEntry::path_is_symlink)
        {
            let is_header = entry
                .path()
                .canonical()
                .is_ok_and(|real| self.is_header(&real));
            self.find_within(
                entry.path(),
                if is_header { import_root } else { &self.root },
            )?;
        }
        Ok(Location {
            import_root: Some(import_root.to_owned()),
            is_packaged: true,
            ..Location::at(path)
        })
    }
}

fn missing_file(path: &Path) -> LoadError {
    let message = format!("there is no file {}", text::path(path));
    LoadError::new(LoadCause::Missing, path, message)
}
