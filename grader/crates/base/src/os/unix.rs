//! What judge needs from Linux and macOS. `windows.rs` has the same functions.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use tempfile::{NamedTempFile, TempDir};

use super::{SYSTEM, System};

/// The file that is always empty.
pub const NULL_DEVICE: &str = "/dev/null";
/// The key that ends typed input.
pub const END_OF_INPUT_KEY: &str = "Ctrl-D";
/// What ends a line of a shell command that goes on in the next.
pub const LINE_CONTINUATION: Option<&str> = Some("\\");
/// The commands that page through a file and that compare two.
pub const PAGER_AND_DIFF: [&str; 2] = ["less", "diff"];
/// What stands between the folders of a variable such as `PATH`.
pub const PATH_SEPARATOR: &str = ":";
/// Whether the system itself starts the interpreter that a script's `#!` line names.
pub const STARTS_SCRIPTS: bool = true;

/// The mode of a folder that only its owner can list, enter and change.
const PRIVATE_FOLDER_MODE: u32 = 0o700;

/// Returns the name of this machine.
pub fn host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().into_owned()
}

/// Returns the user's folder for caches, if no variable names one.
pub(super) fn default_cache_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".cache"))
}

/// Returns the user's folder for settings, if no variable names one.
pub(super) fn default_config_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".config"))
}

/// Returns the names under which a command may be installed, with the best first.
pub fn command_names(name: &str) -> Vec<String> {
    // Apple's `g++` is Clang. Homebrew installs GCC, which contests use, with its version.
    let is_apples = SYSTEM == System::MacOs && name == "g++";
    let versions = (11..=20).rev().filter(|_| is_apples);
    let versioned = versions.map(|version| format!("{name}-{version}"));
    versioned.chain([name.to_owned()]).collect()
}

/// Returns whether a file that starts with these bytes is an executable of this system.
pub fn is_machine_code(start: &[u8]) -> bool {
    match SYSTEM {
        // These are Mach-O for one processor, and for several.
        System::MacOs => {
            matches!(start, [0xcf, 0xfa, 0xed, 0xfe, ..])
                || matches!(start, [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 1..=9, ..])
        }
        _ => start.starts_with(b"\x7fELF"),
    }
}

/// Returns a word as it must be typed in the user's shell.
pub fn quote(word: &str) -> Cow<'_, str> {
    shell_words::quote(word)
}

/// Returns the words that an argument stands for. The shell has expanded its wildcards already.
pub fn expand_wildcards(argument: OsString) -> Vec<OsString> {
    vec![argument]
}

/// Renames or removes something with `change`. Here an open file never hinders that.
pub fn patiently(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    change()
}

/// Returns the reading end and the writing end of a new pipe, as files that a program can be given.
pub fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

/// Returns the path of the running executable. On Linux it can be read there even after it has been
/// replaced on the disk.
pub fn own_executable() -> io::Result<PathBuf> {
    match SYSTEM {
        System::Linux => Ok("/proc/self/exe".into()),
        _ => std::env::current_exe(),
    }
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

/// Creates a temporary file in `folder` that will replace another. It gets that file's permissions,
/// or else those of an ordinary new file.
pub(crate) fn draft_file(folder: &Path, old: Option<Permissions>) -> io::Result<NamedTempFile> {
    let draft = tempfile::Builder::new()
        .prefix(".judge-")
        .permissions(old.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder)?;
    if let Some(old) = old {
        // The umask has taken some away. A file system that has no permissions may refuse this.
        let _ = draft.as_file().set_permissions(old);
    }
    Ok(draft)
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

/// A lock on a folder, which ends with the process at the latest.
#[derive(Debug)]
pub(crate) struct FolderLock(File);

impl FolderLock {
    /// Takes a lock that others may hold too. It waits for an exclusive one to end.
    pub fn shared(folder: &Path) -> Option<Self> {
        let opened = File::open(folder).ok()?;
        opened.lock_shared().ok().map(|()| Self(opened))
    }

    /// Takes the only lock, unless there is another.
    pub fn exclusive(folder: &Path) -> Option<Self> {
        let opened = File::open(folder).ok()?;
        opened.try_lock().ok().map(|()| Self(opened))
    }

    /// Sets the folder's time of change to now.
    pub fn touch(&self) {
        let _ = self.0.set_modified(SystemTime::now());
    }

    /// Returns false once the folder has been removed from this path, or replaced.
    pub fn is_still_at(&self, path: &Path) -> bool {
        match (self.0.metadata(), path.metadata()) {
            (Ok(opened), Ok(named)) => opened.ino() == named.ino(),
            _ => false,
        }
    }

    /// Lets the holder rename or remove the folder. Here a lock never hinders that.
    pub fn allow_move(&mut self) {}
}

/// Returns how many bytes of the disk a file takes, which can be more or less than its length.
pub(crate) fn allocated_size(file: &Metadata) -> u64 {
    // `st_blocks` counts units of 512 bytes, whatever the block size of the file system is.
    file.blocks() * 512
}

/// Returns a number that changes when another file takes this one's path.
pub(super) fn identity(file: &Metadata) -> u64 {
    file.ino()
}

/// Reads some bytes from `offset` and returns their number. The file's own offset does not move.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Fills `buffer` with the bytes from `offset`. The file's own offset does not move.
pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

/// Adds bytes to a file whose offset is at its end, while other threads may read it.
pub fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)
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

/// Returns whether an open file is a regular one, and not a terminal or a pipe.
pub fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|file| file.is_file())
}

/// Returns whether standard output goes to a regular file.
pub fn stdout_is_file() -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned();
    stdout.is_ok_and(|stdout| is_regular(&stdout.into()))
}

/// Lets whoever may read a file also run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode();
    std::fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsRawFd;

    use super::*;
    use crate::output;

    #[test]
    fn a_replaced_file_keeps_its_permissions_whatever_the_umask() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("marks.csv");
        std::fs::write(&path, "old").unwrap();
        for mode in [0o666, 0o664, 0o600] {
            std::fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
            output::write(&path, |out| out.write_all(b"new")).unwrap();
            assert_eq!(path.metadata().unwrap().mode() & 0o777, mode);
        }
    }

    #[test]
    fn writing_to_an_open_log_keeps_what_it_holds() {
        let mut log = NamedTempFile::new().unwrap();
        log.write_all(b"earlier\n").unwrap();
        let path = format!("/dev/fd/{}", log.as_raw_fd());
        output::write(Path::new(&path), |out| out.write_all(b"report\n")).unwrap();
        assert_eq!(std::fs::read(log.path()).unwrap(), b"earlier\nreport\n");
    }
}
