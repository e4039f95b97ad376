//! Unpacks a zip archive into the cache. It limits the archive's size, and refuses anything that
//! leads out of it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use judge_base::cache::{Cache, Digest, Entry};
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::litter::is_litter;
use judge_base::os;
use judge_base::units::Size;
use zip::ZipArchive;

use super::files::file_name;
use crate::error::{LoadCause, LoadError};

/// The word with which the name of an unpacked archive's cache entry starts.
const CACHE_KIND: &str = "archive";
const MAX_ENTRIES: usize = 100_000;
const MAX_BYTES: u64 = 8 << 30;
const MAX_DEPTH: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;
/// The folder of the cache entry that holds the files, so that nothing else of the cache is ever
/// beside a package.
const FOLDER: &str = "files";

type Archive = ZipArchive<BufReader<File>>;

/// Whether a path is a file with the extension of an archive. A Kattis `.kpp` file is a zip archive
/// too.
pub fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "zip" || extension == "kpp") && path.is_file()
}

fn open(path: &Path) -> Result<Archive, LoadError> {
    let file = fs_err::File::open(path)
        .map_err(|error| LoadError::in_file(LoadCause::Unreadable, path, error))?;
    ZipArchive::new(BufReader::new(File::from(file))).map_err(|error| damaged(path, error))
}

fn damaged(archive: &Path, reason: impl Display) -> LoadError {
    let message = format!("cannot be unpacked: {reason}");
    LoadError::in_file(LoadCause::Unreadable, archive, message)
        .help("get the archive again, or unpack it yourself")
}

/// Whether a file in the top three levels of an archive has one of these names. Returns `None` if
/// the archive cannot be read.
pub fn holds_any(path: &Path, names: &[&str]) -> Option<bool> {
    let is_named = |entry: &str| {
        entry.split('/').count() <= 3 && names.iter().any(|name| Path::new(entry).ends_with(name))
    };
    let archive = open(path).ok()?;
    Some(archive.file_names().flatten().any(|entry| is_named(&entry)))
}

/// The paths of the files in an archive, without folders and litter. Returns `None` if the archive
/// cannot be read.
pub fn file_names(path: &Path) -> Option<Vec<String>> {
    let archive = open(path).ok()?;
    let names = archive.file_names().flatten();
    let files = names.filter(|name| !name.ends_with('/') && !name.split('/').any(is_litter));
    Some(files.map(String::from).collect())
}

/// Whether a file came out of an archive.
pub fn is_unpacked(path: &Path, cache: &Cache) -> bool {
    let is_entry = |folder: &Path| file_name(folder).starts_with(CACHE_KIND) && cache.holds(folder);
    path.ancestors()
        .any(|folder| folder.ends_with(FOLDER) && folder.parent().is_some_and(is_entry))
}

/// Unpacks an archive, unless the cache has it already.
///
/// Returns the cache entry and the folder with the archive's files. The files stay for as long as
/// the entry is held.
pub fn unpack(path: &Path, cache: &Cache, cancel: &CancelToken) -> Result<(Entry, PathBuf)> {
    let digest = Digest::of_file(path)
        .map_err(|error| LoadError::new(LoadCause::Unreadable, path, error))?;
    let fill = |entry: &Path| extract(path, &entry.join(FOLDER), cancel);
    let entry = match cache.find_or_make(CACHE_KIND, &digest, fill) {
        Ok(entry) => entry,
        Err(error) if error.cause::<LoadError>().is_some() => return Err(error),
        // An error of the cache or the disk does not name the archive yet.
        Err(error) => return Err(error.in_file(path)),
    };
    let folder = entry.path.join(FOLDER);
    Ok((entry, folder))
}

/// A symbolic link of an archive.
struct Link {
    /// Its name in the archive.
    name: String,
    /// Where it is unpacked.
    path: PathBuf,
    target: String,
}

/// Writes the files of the archive at `source` into the new folder `root`.
fn extract(source: &Path, root: &Path, cancel: &CancelToken) -> Result<()> {
    let mut archive = open(source)?;
    check_size(source, &mut archive)?;
    fs_err::create_dir(root).map_err(Error::storage)?;
    let mut links = Vec::new();
    for index in 0..archive.len() {
        cancel.check()?;
        let mut file = archive
            .by_index(index)
            .map_err(|error| damaged(source, error))?;
        let name = file
            .name()
            .map_err(|error| damaged(source, error))?
            .replace('\\', "/");
        check_name(source, &name)?;
        let path = root.join(&name);
        let written = if name.ends_with('/') {
            std::fs::create_dir_all(&path)
        } else if file.is_symlink() {
            let mut target = String::new();
            file.take(MAX_LINK_BYTES)
                .read_to_string(&mut target)
                .map_err(|error| damaged(source, error))?;
            links.push(Link {
                name: name.clone(),
                path: path.clone(),
                target,
            });
            std::fs::create_dir_all(path.parent().unwrap_or(root))
        } else {
            let size = file.size();
            write(&mut file, size, &path)
        };
        written.map_err(|error| write_error(source, &name, error))?;
    }
    // Links are made last, when their folders exist, so that nothing is ever written through a
    // link.
    make_links(source, root, &links)
}

/// Refuses an archive with too many files, or whose files declare too large a size.
fn check_size(source: &Path, archive: &mut Archive) -> Result<(), LoadError> {
    let too_large = |message: String| {
        LoadError::in_file(LoadCause::TooLarge, source, message)
            .help("unpack it yourself, and name the folder")
    };
    if archive.len() > MAX_ENTRIES {
        return Err(too_large(format!(
            "an archive may hold at most {MAX_ENTRIES} files"
        )));
    }
    let mut total = 0;
    for index in 0..archive.len() {
        let file = archive
            .by_index_data(index)
            .map_err(|error| damaged(source, error))?;
        total += u128::from(file.size());
    }
    if total > u128::from(MAX_BYTES) {
        return Err(too_large(format!(
            "an archive may unpack to at most {}",
            Size(MAX_BYTES)
        )));
    }
    Ok(())
}

/// Makes the links of an archive, and refuses one that leads out of `root`.
fn make_links(source: &Path, root: &Path, links: &[Link]) -> Result<()> {
    for Link { name, path, target } in links {
        os::symlink(target, path).map_err(|error| write_error(source, name, error))?;
    }
    for Link { name, path, .. } in links {
        match path.canonicalize() {
            Ok(real) if real.starts_with(root) && path.read_link()?.is_relative() => {}
            Ok(_) => {
                let message = format!("the link `{name}` leads out of the archive");
                return Err(LoadError::in_file(LoadCause::OutsidePackage, source, message).into());
            }
            // Nobody can tell where a broken link may lead later. It becomes a link to itself,
            // which stays broken, and is an error only if the package uses it.
            Err(_) => {
                std::fs::remove_file(path)?;
                os::symlink(path.file_name().unwrap_or_default(), path)?;
            }
        }
    }
    Ok(())
}

/// Refuses the name of an entry that leads out of the archive, or that is nested too deeply.
fn check_name(source: &Path, name: &str) -> Result<(), LoadError> {
    let path = Path::new(name);
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !path.components().all(stays_inside) {
        let message = format!("the name `{name}` leads out of the archive");
        return Err(LoadError::in_file(
            LoadCause::OutsidePackage,
            source,
            message,
        ));
    }
    if path.components().count() > MAX_DEPTH {
        let message = format!("an archive's folders may be at most {MAX_DEPTH} deep");
        return Err(LoadError::in_file(LoadCause::TooLarge, source, message));
    }
    Ok(())
}

/// Writes one file. It must have the size that the archive declares, because the limit on the total
/// relies on that.
fn write(content: &mut impl Read, size: u64, path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    let written = io::copy(&mut content.take(size + 1), &mut File::create_new(path)?)?;
    if written == size {
        Ok(())
    } else {
        Err(io::Error::other(
            "its size is not the one that the archive declares",
        ))
    }
}

/// The error for an entry that could not be written. It blames the archive, unless the disk is
/// full.
fn write_error(source: &Path, name: &str, error: io::Error) -> Error {
    let error = Error::from(error);
    if error.kind == ErrorKind::Storage {
        Error::storage(error)
    } else {
        damaged(source, format!("`{name}`: {error}")).into()
    }
}
