//! The files of an export, and their saving as a folder or a zip archive.
//!
//! An export replaces only an earlier one that nobody has changed. The cache remembers those by
//! their content, because other judges refuse a package that has a file which they do not know.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use judge_base::cache::{Cache, Digest};
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{os, output, text};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The kind of the empty cache entry that stands for an export.
const CACHE_KIND: &str = "export";

enum Content {
    Bytes(Vec<u8>),
    /// A file on the disk, and whether it is taken byte for byte, and not cleaned.
    File(PathBuf, bool),
}

/// Files by their relative paths. One that starts with `#!` or is an executable can be run.
#[derive(Default)]
pub struct Tree(BTreeMap<PathBuf, Content>);

impl Content {
    /// Returns its bytes, and whether they are a program.
    fn open(&self) -> io::Result<(Box<dyn Read + '_>, bool)> {
        Ok(match self {
            Self::Bytes(bytes) => (Box::new(&bytes[..]), is_program(bytes)),
            Self::File(path, true) => (
                Box::new(fs_err::File::open(path)?),
                is_program(&text::head(path, 8)),
            ),
            Self::File(path, false) => (Box::new(text::cleaned(fs_err::File::open(path)?)), false),
        })
    }
}

/// Returns whether a file with this start can be run, here or on Linux, which the targets use.
fn is_program(start: &[u8]) -> bool {
    start.starts_with(b"#!") || start.starts_with(b"\x7fELF") || os::is_machine_code(start)
}

impl Tree {
    pub(super) fn add(&mut self, name: impl Into<PathBuf>, content: impl Into<Vec<u8>>) {
        self.0.insert(name.into(), Content::Bytes(content.into()));
    }

    pub(super) fn copy(&mut self, name: impl Into<PathBuf>, file: &Path, is_raw: bool) {
        self.0
            .insert(name.into(), Content::File(file.to_owned(), is_raw));
    }

    /// Returns whether there is a file or a folder at this path.
    pub(super) fn has(&self, path: &Path) -> bool {
        self.0
            .range(path.to_owned()..)
            .next()
            .is_some_and(|(next, _)| next.starts_with(path))
    }

    /// Returns a name that nothing in a folder has: the stem, perhaps a number, and the extension.
    pub(super) fn free_name(&self, folder: &Path, stem: &str, extension: Option<&OsStr>) -> String {
        let end = extension.map_or(String::new(), |it| format!(".{}", it.display()));
        let numbered = (2..).map(|number| format!("{stem}{number}{end}"));
        let mut names = [format!("{stem}{end}")].into_iter().chain(numbered);
        names
            .find(|name| !self.has(&folder.join(name)))
            .expect("there are more numbers than files")
    }

    /// Moves the files of another tree into a folder of this one.
    pub fn nest(&mut self, folder: impl AsRef<Path>, other: Self) {
        self.0.extend(
            other
                .0
                .into_iter()
                .map(|(name, content)| (folder.as_ref().join(name), content)),
        );
    }

    /// Returns whether a path is meant for an archive.
    pub fn is_archive(path: &Path) -> bool {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("zip"))
    }

    /// Fails unless a path is free, is an empty folder, or holds an unchanged export.
    pub fn ensure_replaceable(path: &Path, cache: &Cache) -> Result<()> {
        let is_empty = fs_err::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.symlink_metadata().is_err()
            || is_empty
            || cache.find(CACHE_KIND, &digest_of(path)?)?.is_some()
        {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} exists, and is not as an export left it",
            text::path(path)
        ))
        .help("give --out another path, or remove it yourself"))
    }

    /// Writes the files to a path that [is replaceable](Self::ensure_replaceable).
    pub fn save(&self, path: &Path, cache: &Cache) -> Result<()> {
        let path = path.canonical().or_else(|_| std::path::absolute(path))?;
        let parent = path.parent().unwrap_or(&path);
        output::prepare_folder(parent)?;
        let workshop = os::private_folder(".judge-", parent)?;
        let (new, old) = (workshop.path().join("new"), workshop.path().join("old"));
        match Self::is_archive(&path) {
            true => self.write_archive(File::create(&new)?)?,
            false => self.write_folder(&new)?,
        }
        cache.find_or_make(CACHE_KIND, &digest_of(&new)?, |_| Ok(()))?;
        if path.is_dir() {
            // The folder itself stays, because it may be the user's current one.
            fs_err::create_dir(&old)?;
            for (from, to) in [(&path, &old), (&new, &path)] {
                for entry in fs_err::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
                    fs_err::rename(entry.path(), to.join(entry.file_name()))?;
                }
            }
            return Ok(());
        }
        Ok(fs_err::rename(new, path)?)
    }

    fn write_folder(&self, folder: &Path) -> io::Result<()> {
        for (name, content) in &self.0 {
            let path = folder.join(name);
            fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
            let (mut bytes, is_program) = content.open()?;
            io::copy(&mut bytes, &mut fs_err::File::create(&path)?)?;
            if is_program {
                os::make_executable(&path)?;
            }
        }
        Ok(())
    }

    fn write_archive(&self, file: File) -> io::Result<()> {
        let mut archive = ZipWriter::new(io::BufWriter::new(file));
        for (name, content) in &self.0 {
            let (mut bytes, is_program) = content.open()?;
            // A plain entry ends at 4 GiB, and cleaning may make a file larger.
            let is_large =
                matches!(content, Content::File(path, _) if path.metadata()?.len() > 1 << 31);
            let options = SimpleFileOptions::default()
                .unix_permissions(if is_program { 0o755 } else { 0o644 })
                .large_file(is_large);
            archive.start_file_from_path(name, options)?;
            io::copy(&mut bytes, &mut archive)?;
        }
        io::Write::flush(&mut archive.finish()?)
    }
}

/// Returns a hash of the names and the contents of all that is at a path. Too large a folder gets
/// that of its start, which is no export's.
fn digest_of(path: &Path) -> Result<Digest> {
    const MAX_ENTRIES: usize = 500_000;
    let mut parts = Vec::new();
    for entry in walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .take(MAX_ENTRIES)
    {
        let entry = entry.map_err(Error::input)?;
        let content = entry
            .file_type()
            .is_file()
            .then(|| Digest::of_file(entry.path()))
            .transpose()?;
        parts.push((
            entry.relative_path().to_string_lossy().into_owned(),
            content,
        ));
    }
    Digest::of(&parts)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_program_for_linux_can_be_run_whatever_system_exports_it() {
        assert!(super::is_program(b"\x7fELF\x02\x01\x01\0"));
        assert!(super::is_program(b"#!/bin/sh\n"));
        assert!(!super::is_program(b"#include <stdio.h>\n"));
    }
}
