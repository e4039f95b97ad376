//! Reads files and folders, with errors that carry the path.

use std::io::Read;
use std::path::{Path, PathBuf};

use judge_base::cache::{Cache, Digest, Entry};
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::text;
use serde::de::DeserializeOwned;

use crate::error::{LoadCause, LoadError};

/// The size of the largest settings file that is read.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// The absolute path of a file or folder, with every link resolved.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    Ok(path
        .canonical()
        .map_err(|error| LoadError::io(path, error))?)
}

/// Whether anything has this path, even a broken link.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// What a folder holds, in natural order and without litter. A folder that does not exist holds
/// nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    judge_base::folder::entries(folder)
        .map_err(|error| LoadError::new(LoadCause::Unreadable, folder, error).into())
}

/// The error for a step that failed in a walk of `root`. The library's own message does not give
/// the cause.
pub fn walk_error(root: &Path, error: &walkdir::Error) -> LoadError {
    let path = error.path().unwrap_or(root);
    let about = |fault: String| LoadError::about(LoadCause::Unreadable, path, fault);
    let Some(cause) = error.io_error() else {
        return about("is a link to a folder that holds it".into()).help("remove the link");
    };
    match path.read_link() {
        Ok(target) => about(format!(
            "is a link to {}, which cannot be read: {cause}",
            target.display()
        ))
        .help("mend the link, or remove it"),
        Err(_) => about(format!("cannot be read: {cause}"))
            .help("make it readable, or move it out of the folder"),
    }
}

/// The last part of a path, as text.
pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The last part of a path without its extension, as text.
pub fn stem(path: &Path) -> String {
    file_name(&path.with_extension(""))
}

/// Reads a settings file as text, with its byte order mark and its line ends normalised.
pub fn read_text(path: &Path) -> Result<String> {
    let unreadable = |error| LoadError::io(path, error);
    // The type of the file is checked first, because opening a named pipe would wait for a writer.
    let metadata = fs_err::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        let error = LoadError::about(LoadCause::Unreadable, path, "is not a regular file");
        return Err(error
            .help("replace it with a text file, or remove it")
            .into());
    }
    if metadata.len() > MAX_TEXT_BYTES {
        let message = "a settings file may be at most 16 MiB";
        return Err(LoadError::in_file(LoadCause::TooLarge, path, message).into());
    }
    let file = fs_err::File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    text::cleaned(file)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    String::from_utf8(bytes).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        LoadError::at_line(LoadCause::Syntax, path, line, "this is not UTF-8 text")
            .help("save the file as UTF-8")
            .into()
    })
}

/// The line of the byte at an offset, counted from 1.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count()
}

/// Reads another tool's TOML file into the type that describes its keys.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?;
    toml::from_str(&text).map_err(|error| {
        let line = line_at(text.as_bytes(), error.span().unwrap_or_default().start);
        LoadError::at_line(LoadCause::Syntax, path, line, error.message()).into()
    })
}

/// Parses the JSON that `file` holds.
pub fn parse_json<T: DeserializeOwned>(file: &Path, text: &str) -> Result<T, LoadError> {
    serde_json::from_str(text).map_err(|error| LoadError {
        line: Some(error.line()),
        ..LoadError::in_file(LoadCause::Syntax, file, error)
    })
}

/// Returns the path of an empty file, and the cache entry that must be held while it is used.
pub fn empty_file(cache: &Cache) -> Result<(PathBuf, Entry)> {
    let fill = |entry: &Path| fs_err::write(entry.join("empty"), "").map_err(Error::storage);
    let entry = cache.find_or_make("empty", &Digest::of_bytes(b""), fill)?;
    Ok((entry.path.join("empty"), entry))
}
