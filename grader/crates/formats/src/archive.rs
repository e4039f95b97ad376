//! Unpacks a zip archive into the cache, within caps, and with nothing that leads out of it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use judge_base::cache::{Cache, Digest, Entry};
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_base::units::Size;
use zip::ZipArchive;

const KIND: &str = "archive";
const MAX_ENTRIES: usize = 100_000;
const MAX_BYTES: u64 = 8 << 30;
const MAX_DEPTH: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;
/// The folder of the entry that holds the files, so that nothing else of the cache is ever beside a package.
const FOLDER: &str = "files";

type Archive = ZipArchive<BufReader<File>>;

pub fn is_archive(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    (extension == "zip" || extension == "kpp") && path.is_file()
}

fn open(path: &Path) -> Result<Archive> {
    let file = File::from(fs_err::File::open(path).map_err(Error::input)?);
    ZipArchive::new(BufReader::new(file)).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot be unpacked: {cause}"))
        .help("get the archive again, or unpack it yourself")
}

/// Whether a file near its top has one of these names. `None` if it cannot be read.
pub fn holds_any(path: &Path, names: &[&str]) -> Option<bool> {
    let is_named = |entry: &str| {
        entry.split('/').count() <= 3 && names.iter().any(|name| Path::new(entry).ends_with(name))
    };
    Some(
        open(path)
            .ok()?
            .file_names()
            .flatten()
            .any(|entry| is_named(&entry)),
    )
}

/// Whether a file came out of an archive.
pub fn is_unpacked(path: &Path, cache: &Cache) -> bool {
    let is_entry =
        |folder: &Path| super::file_name(folder).starts_with(KIND) && cache.holds(folder);
    path.ancestors()
        .any(|folder| folder.ends_with(FOLDER) && folder.parent().is_some_and(is_entry))
}

/// Returns the entry, which must be kept, and the folder that stands for the archive.
pub fn unpack(path: &Path, cache: &Cache, cancel: &CancelToken) -> Result<(Entry, PathBuf)> {
    let fill = |entry: &Path| extract(&mut open(path)?, &entry.join(FOLDER), cancel);
    let digest = Digest::of_file(path).map_err(Error::input)?;
    let entry = cache
        .find_or_make(KIND, &digest, fill)
        .map_err(|error| error.context(text::path(path)))?;
    let folder = entry.path.join(FOLDER);
    Ok((entry, folder))
}

fn extract(archive: &mut Archive, root: &Path, cancel: &CancelToken) -> Result<()> {
    let too_large =
        |what: String| Error::input(what).help("unpack it yourself, and name the folder");
    if archive.len() > MAX_ENTRIES {
        return Err(too_large(format!(
            "an archive may hold at most {MAX_ENTRIES} files"
        )));
    }
    let sizes = (0..archive.len()).map(|index| {
        archive
            .by_index_data(index)
            .map(|file| u128::from(file.size()))
    });
    if sizes
        .sum::<zip::result::ZipResult<u128>>()
        .map_err(damaged)?
        > u128::from(MAX_BYTES)
    {
        return Err(too_large(format!(
            "an archive may unpack to at most {}",
            Size(MAX_BYTES)
        )));
    }
    fs_err::create_dir(root).map_err(Error::storage)?;
    let mut links = Vec::new();
    for index in 0..archive.len() {
        cancel.check()?;
        let mut file = archive.by_index(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.replace('\\', "/");
        let (path, size) = (root.join(enclosed(&name)?), file.size());
        let written = if name.ends_with('/') {
            std::fs::create_dir_all(&path)
        } else if file.is_symlink() {
            let mut target = String::new();
            file.take(MAX_LINK_BYTES)
                .read_to_string(&mut target)
                .map_err(damaged)?;
            links.push((name.clone(), path.clone(), target));
            std::fs::create_dir_all(path.parent().unwrap_or(root))
        } else {
            write(&mut file, size, &path)
        };
        written.map_err(|error| failure(&name, error))?;
    }
    // Links come last, and their folders exist by then, so nothing is ever written through one.
    for (name, path, target) in &links {
        std::os::unix::fs::symlink(target, path).map_err(|error| failure(name, error))?;
    }
    for (name, path, _) in &links {
        match path.canonicalize() {
            Ok(real) if real.starts_with(root) && path.read_link()?.is_relative() => {}
            Ok(_) => {
                return Err(Error::input(format!(
                    "the link `{name}` leads out of the archive"
                )));
            }
            // Where it leads cannot be told. It is made to stay broken, and matters only if the package uses it.
            Err(_) => std::fs::remove_file(path).and_then(|()| {
                std::os::unix::fs::symlink(path.file_name().unwrap_or_default(), path)
            })?,
        }
    }
    Ok(())
}

fn enclosed(name: &str) -> Result<&Path> {
    let path = Path::new(name);
    if !path
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    {
        return Err(Error::input(format!(
            "the name `{name}` leads out of the archive"
        )));
    }
    if path.components().count() > MAX_DEPTH {
        return Err(Error::input(format!(
            "an archive's folders may be at most {MAX_DEPTH} deep"
        )));
    }
    Ok(path)
}

/// The caps go by the sizes that the archive declares, so a file must keep to its own.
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

fn failure(name: &str, error: io::Error) -> Error {
    let error = Error::from(error);
    if error.kind == ErrorKind::Storage {
        Error::storage(error)
    } else {
        damaged(format!("`{name}`: {error}"))
    }
}
