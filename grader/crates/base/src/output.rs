//! Writes a result to the file that the user named, so that the file is complete or left as it was.
//!
//! A regular file is written as a draft in the same folder and then renamed. Standard output, pipes
//! and devices cannot be replaced, so they are written to directly.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::os::{self, Canonical};
use crate::text::FromStart;

/// Returns whether a path stands for standard output, as `-` does.
pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || os::names_stdout(path)
}

/// Returns whether a path is standard output, a device or a pipe. Such a path must be written to,
/// and not replaced.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path)
        || path.metadata().is_ok_and(|file| !file.is_file())
        || os::names_open_file(path)
}

/// Returns whether writing to a path would replace a file that is not empty.
pub fn has_content(path: &Path) -> bool {
    !is_stream(path) && path.metadata().is_ok_and(|file| file.len() > 0)
}

/// Checks that a file can be written, and creates its folder. Call this before judging, so that no
/// time is spent on a result that cannot be saved.
pub fn prepare(path: &Path) -> Result<()> {
    if path.is_dir() {
        let error = Error::input(format!("{} is a folder", path.display()));
        return Err(error.help("name the file to write"));
    }
    if !is_stream(path) {
        draft_beside(path).map_err(|error| unwritable(path, &error))?;
    }
    Ok(())
}

/// Creates a folder if it is missing, and checks that files can be written in it.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    draft_beside(&folder.join("draft")).map_err(|error| unwritable(folder, &error))?;
    Ok(())
}

/// Writes what `render` produces to `path`. If that fails, a regular file keeps its old content.
pub fn write(path: &Path, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write_buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        render(&mut out)?;
        out.flush()
    };
    let written = if is_stdout(path) {
        ignore_closed_pipe(write_buffered(&mut io::stdout().lock()))
    } else if is_stream(path) {
        // A name such as /dev/stderr may lead to a log, which Linux opens again at its start.
        let is_log = path.is_file();
        let opened = File::options().write(true).append(is_log).open(path);
        opened.and_then(|mut stream| write_buffered(&mut stream))
    } else {
        replace_file(path, write_buffered)
    };
    written.map_err(|error| Error::judge(format!("cannot write {}: {error}", path.display())))
}

/// Writes all of an open file to `path`, as [`write()`] does.
pub fn copy(file: &File, path: &Path) -> Result<()> {
    write(path, |out| {
        io::copy(&mut FromStart::new(file), out).map(drop)
    })
}

/// Treats a closed pipe as success. A reader such as `head` closes the pipe when it has seen
/// enough, and that must not change the exit code.
pub fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Has `fill` write a draft, and then renames the draft to `path`.
fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // If the path is a symbolic link, its target is replaced, so that the link keeps working.
    let path = path.canonical().unwrap_or_else(|_| path.to_owned());
    let mut draft = draft_beside(&path)?;
    fill(&mut draft)?;
    draft.persist(&path)?;
    Ok(())
}

/// Creates a temporary file in the folder of `path`, with the permissions of the file that it will
/// replace.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    std::fs::create_dir_all(folder)?;
    os::draft_file(folder, path.metadata().ok().map(|old| old.permissions()))
}

/// Says that a path cannot be written. It shows only the kind of `error`, because the full message
/// names the draft, which the user does not know.
fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot write {}: {}", path.display(), error.kind()))
}
