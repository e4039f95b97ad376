//! The few things that judge needs from the operating system and that differ between systems.
//!
//! Outside this module, only the sandbox's back ends may use an API of one system. To port the rest
//! of judge to another system, give each function here a body for that system.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::error::Error;

/// The mode of a folder that only its owner can list, enter and change.
const PRIVATE_FOLDER_MODE: u32 = 0o700;

/// Returns the name of this machine.
pub fn host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().into_owned()
}

/// Returns the folder that an XDG variable names, or else the one with this name in the home
/// folder. The specification says to ignore a relative path.
pub fn user_folder(variable: &str, default_name: &str) -> Option<PathBuf> {
    match std::env::var_os(variable).map(PathBuf::from) {
        Some(named) if named.is_absolute() => Some(named),
        _ => Some(std::env::home_dir()?.join(default_name)),
    }
}

/// Returns the reading end and the writing end of a new pipe, as files that a program can be given.
pub fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// Returns a path from which the running executable can be read, even after it has been replaced on
/// the disk.
pub fn own_executable() -> &'static Path {
    Path::new("/proc/self/exe")
}

/// Lets the process of a command outlive this one. It gets no signal that is meant for this
/// process's group, such as Ctrl-C, and it does not keep the current folder busy.
pub fn detach(command: &mut Command) -> &mut Command {
    command.process_group(0).current_dir("/")
}

/// Gives the lowest priority to the calling thread, and to all that it starts from now on.
pub fn lower_priority() -> io::Result<()> {
    Ok(rustix::process::setpriority_process(None, 19)?)
}

/// Creates a symbolic link at `link` that points to `target`. The target need not exist.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Creates a folder and its missing parents, so that only this user can enter them. A folder that
/// exists already keeps its permissions.
pub fn create_private_folder_all(path: impl AsRef<Path>) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(PRIVATE_FOLDER_MODE)
        .create(path)
}

/// Creates a temporary folder in `parent` that only this user can enter. Its name starts with
/// `prefix`.
pub fn private_folder(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix(prefix)
        .permissions(Permissions::from_mode(PRIVATE_FOLDER_MODE))
        .tempdir_in(parent)
}

/// Returns the permissions with which to create an ordinary file. The user's umask narrows them.
pub(crate) fn new_file_permissions() -> Permissions {
    Permissions::from_mode(0o666)
}

/// Returns whether this user may write to a file or folder.
pub(crate) fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Returns whether a path is a regular file that someone may run.
pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Returns whether two paths lead to the same file, as hard links and symbolic links can.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(one), Ok(other)) => one.dev() == other.dev() && one.ino() == other.ino(),
        _ => false,
    }
}

/// Returns whether an open file or folder is still at the path from which it was opened. It is not,
/// once it has been removed or replaced.
pub(crate) fn is_still_at(opened: &File, path: &Path) -> bool {
    match (opened.metadata(), path.metadata()) {
        (Ok(opened), Ok(named)) => opened.ino() == named.ino(),
        _ => false,
    }
}

/// Returns how many bytes of the disk a file takes, which can be more or less than its length.
pub(crate) fn allocated_size(file: &Metadata) -> u64 {
    // `st_blocks` counts units of 512 bytes, whatever the block size of the file system is.
    file.blocks() * 512
}

/// The inode, size and modification time of a file. If two stamps of one path differ, the file was
/// written or replaced between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    inode: u64,
    size: u64,
    modified_seconds: i64,
    modified_nanoseconds: i64,
}

impl FileStamp {
    /// Takes the stamp from a file's metadata, without reading the file.
    pub fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            size: file.len(),
            modified_seconds: file.mtime(),
            modified_nanoseconds: file.mtime_nsec(),
        }
    }
}

/// Reads some bytes from `offset` and returns their number. The file's own offset does not move.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Fills `buffer` with the bytes from `offset`. The file's own offset does not move.
pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

/// Returns whether a path is the system's name for this process's standard output.
pub(crate) fn names_stdout(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
}

/// Returns whether a path is the system's name for standard error, or for a file that this process
/// has open under a number.
pub(crate) fn names_open_file(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path == Path::new("/dev/stderr")
}

/// Returns whether standard output goes to a regular file, and not to a terminal or a pipe.
pub fn stdout_is_file() -> bool {
    std::fs::metadata("/proc/self/fd/1").is_ok_and(|stdout| stdout.is_file())
}

impl From<rustix::io::Errno> for Error {
    fn from(error: rustix::io::Errno) -> Self {
        Self::judge(error)
    }
}

/// Lets whoever may read a file also run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode();
    std::fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}
