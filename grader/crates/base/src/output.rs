//! Puts a finished file where the user asked: whole, or not at all.

use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::{Error, Result};

pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout"]
        .iter()
        .any(|name| path == Path::new(name))
}

/// Whether writing there would replace anything.
pub fn has_content(path: &Path) -> bool {
    !is_stream(path) && path.metadata().is_ok_and(|file| file.len() > 0)
}

/// Finds a path that cannot be written before any time is spent on judging.
pub fn prepare(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(
            Error::input(format!("{} is a folder", path.display())).help("name the file to write")
        );
    }
    if is_stream(path) {
        return Ok(());
    }
    draft_beside(path)
        .map(drop)
        .map_err(|error| unwritable(path, &error))
}

pub fn prepare_folder(folder: &Path) -> Result<()> {
    draft_beside(&folder.join("draft"))
        .map(drop)
        .map_err(|error| unwritable(folder, &error))
}

/// Only the kind, since the error itself names the draft.
fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(format!("cannot write {}: {}", path.display(), error.kind()))
}

pub fn write(path: &Path, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        render(&mut out).and_then(|()| out.flush())
    };
    let written = if is_stdout(path) {
        ignore_closed_pipe(buffered(&mut io::stdout().lock()))
    } else if is_stream(path) {
        std::fs::File::options()
            .write(true)
            .open(path)
            .and_then(|mut file| buffered(&mut file))
    } else {
        // A link keeps pointing at the file.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        draft_beside(&path).and_then(|mut draft| {
            buffered(&mut draft).and_then(|()| Ok(draft.persist(&path).map(drop)?))
        })
    };
    written.map_err(|error| Error::judge(format!("cannot write {}: {error}", path.display())))
}

/// A reader such as `head` that has seen enough changes no verdict.
pub fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(error)
        }
    })
}

/// Whether it is standard output, a device or a pipe, which must be written to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    is_stdout(path)
        || path.metadata().is_ok_and(|file| !file.is_file())
        || path.starts_with("/dev/fd")
        || path == Path::new("/dev/stderr")
}

fn draft_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mode = path
        .metadata()
        .map_or(std::fs::Permissions::from_mode(0o666), |old| {
            old.permissions()
        });
    tempfile::Builder::new()
        .prefix(".judge-")
        .permissions(mode)
        .tempfile_in(folder)
}
