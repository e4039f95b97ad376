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
use judge_base::os::{self, Canonical};
use judge_base::units::Size;
use zip::ZipArchive;

use super::files::file_name;
use crate::error::{LoadCause, LoadError};

/// The word with which the name of an unpacked archive's cache entry starts.
const CACHE_KIND: &str = "archive";
const MAX_DEPTH: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;
/// The folder of the cache entry that holds the files, so that nothing else of the cache is ever
/// beside a package.
const FOLDER: &str = "files";

/// The folders of installed libraries, which people zip along with their own work.
const INSTALLED: [&str; 2] = ["node_modules", "site-packages"];

/// What an archive may unpack to.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most files and folders.
    pub files: usize,
    /// The most bytes in all of them.
    pub bytes: u64,
    /// Whether it holds people's work, and not a package. Its links, its litter and its installed
    /// libraries are then left out, and do not count.
    pub is_strangers: bool,
}

impl Limits {
    /// The limits of a package.
    pub const PACKAGE: Self = Self {
        files: 100_000,
        bytes: 8 << 30,
        is_strangers: false,
    };

    /// Returns whether the entry with this name is left out.
    fn skips(&self, name: &str) -> bool {
        let is_unwanted = |part: &str| {
            !matches!(part, "" | "." | "..") && (is_litter(part) || INSTALLED.contains(&part))
        };
        self.is_strangers && name.split(['/', '\\']).any(is_unwanted)
    }
}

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

/// Whether a file in the top three levels of an archive has one of these names, among which `*.cdf`
/// stands for an extension. Returns `None` if the archive cannot be read.
pub fn holds_any(path: &Path, names: &[&str]) -> Option<bool> {
    let is_named = |entry: &str| {
        let fits = |name: &&str| match name.strip_prefix('*') {
            Some(extension) => entry.ends_with(extension),
            None => Path::new(entry).ends_with(name),
        };
        entry.split('/').count() <= 3 && names.iter().any(fits)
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
    let fill = |entry: &Path| extract(path, &entry.join(FOLDER), &mut { Limits::PACKAGE }, cancel);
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

/// Writes the files of the archive at `source` into the new folder `root`. What it writes is taken
/// from `limits`, so that several archives can share them.
pub fn extract(
    source: &Path,
    root: &Path,
    limits: &mut Limits,
    cancel: &CancelToken,
) -> Result<()> {
    let mut archive = open(source)?;
    take_size(source, &mut archive, limits)?;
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
        if limits.skips(&name) || (limits.is_strangers && file.is_symlink()) {
            continue;
        }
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

/// Takes the number and the declared size of an archive's files from `limits`, or refuses it.
fn take_size(source: &Path, archive: &mut Archive, limits: &mut Limits) -> Result<(), LoadError> {
    let too_large = |message: String| {
        LoadError::in_file(LoadCause::TooLarge, source, message)
            .help("unpack it yourself, and name the folder")
    };
    let mut left = *limits;
    for index in 0..archive.len() {
        let file = archive
            .by_index_data(index)
            .map_err(|error| damaged(source, error))?;
        if file.name().is_ok_and(|name| limits.skips(&name)) {
            continue;
        }
        let Limits { files, bytes, .. } = *limits;
        left.files = left
            .files
            .checked_sub(1)
            .ok_or_else(|| too_large(format!("an archive may hold at most {files} files")))?;
        left.bytes = left.bytes.checked_sub(file.size()).ok_or_else(|| {
            too_large(format!("an archive may unpack to at most {}", Size(bytes)))
        })?;
    }
    *limits = left;
    Ok(())
}

/// Makes the links of an archive, and refuses one that leads out of `root`.
fn make_links(source: &Path, root: &Path, links: &[Link]) -> Result<()> {
    for Link { name, path, target } in links {
        os::symlink(target, path).map_err(|error| write_error(source, name, error))?;
    }
    for Link { name, path, .. } in links {
        match path.canonical() {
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
