//! What judge needs from Windows. `unix.rs` has the same functions.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{File, Metadata, Permissions};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use tempfile::{NamedTempFile, TempDir};
use winapi_util::sysinfo::{ComputerNameKind, get_computer_name};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_LIST_DIRECTORY, FILE_SHARE_READ, FILE_SHARE_WRITE,
    FILE_WRITE_ATTRIBUTES,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, IDLE_PRIORITY_CLASS,
};

use super::named_folder;
use crate::sync::lock;

/// The file that is always empty.
pub const NULL_DEVICE: &str = "NUL";
/// The key that ends typed input.
pub const END_OF_INPUT_KEY: &str = "Ctrl-Z and Enter";
/// PowerShell and cmd have no common way to continue a line.
pub const LINE_CONTINUATION: Option<&str> = None;
/// The commands that page through a file and that compare two. PowerShell has its own `fc`.
pub const PAGER_AND_DIFF: [&str; 2] = ["more", "fc.exe"];
/// What stands between the folders of a variable such as `PATH`.
pub const PATH_SEPARATOR: &str = ";";
/// Whether the system itself starts the interpreter that a script's `#!` line names.
pub const STARTS_SCRIPTS: bool = false;

/// The extensions of the files that can be started.
const COMMAND_EXTENSIONS: [&str; 3] = ["exe", "cmd", "bat"];

/// `seek_read` moves a file's offset. A thread holds this until it has put the offset back.
static MOVING_OFFSET: Mutex<()> = Mutex::new(());

/// Returns the name of this machine.
pub fn host_name() -> String {
    let name = get_computer_name(ComputerNameKind::DnsHostname).unwrap_or_default();
    name.to_string_lossy().into_owned()
}

pub(super) fn default_cache_folder() -> Option<PathBuf> {
    named_folder("LOCALAPPDATA")
}

pub(super) fn default_config_folder() -> Option<PathBuf> {
    named_folder("APPDATA")
}

/// Returns the names under which a command may be installed, with the best first.
pub fn command_names(name: &str) -> Vec<String> {
    if is_command(Path::new(name)) {
        return vec![name.to_owned()];
    }
    // A script's `#!` line names a folder of Unix.
    let unix_name = ["/bin/", "/usr/bin/", "/usr/local/bin/"]
        .iter()
        .find_map(|folder| name.strip_prefix(folder));
    let stems = match unix_name.unwrap_or(name) {
        "python3" | "python" => vec!["python", "python3", "py"],
        name => vec![name],
    };
    let names = |stem| COMMAND_EXTENSIONS.map(|extension| format!("{stem}.{extension}"));
    stems.into_iter().flat_map(names).collect()
}

fn is_command(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    COMMAND_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Returns whether a file that starts with these bytes is an executable of this system.
pub fn is_machine_code(start: &[u8]) -> bool {
    // A text may start with the two letters too, but it has no zero byte.
    start.starts_with(b"MZ") && start.iter().take(8).any(|&byte| byte == 0)
}

/// Returns a word as it must be typed in PowerShell. Unless it has a quote or a sign with which one
/// of the two starts a variable, cmd takes it too.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |it: char| it.is_alphanumeric() || "_-+=./\\:".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if word.contains(['"', '$', '`', '%', '“', '”', '„']) {
        let doubled = |word: String, mark: char| word.replace(mark, &format!("{mark}{mark}"));
        format!("'{}'", "'‘’‚‛".chars().fold(word.to_owned(), doubled)).into()
    } else {
        format!("\"{word}\"").into()
    }
}

/// Returns the files that an argument such as `*.cpp` stands for, or else the argument itself. The
/// shells of Windows leave that to each program.
pub fn expand_wildcards(argument: OsString) -> Vec<OsString> {
    let pattern = argument.to_str().filter(|text| text.contains(['*', '?']));
    let files = pattern.and_then(|pattern| glob::glob(pattern).ok());
    let files = Vec::from_iter(files.into_iter().flatten().flatten().map(OsString::from));
    if files.is_empty() {
        vec![argument]
    } else {
        files
    }
}

/// Renames or removes something with `change`, and tries again for a second if that is refused. A
/// virus scanner holds new files open, and an executable stays locked for a moment after its run.
pub fn patiently(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for pause in [1, 4, 15, 60, 250, 700].map(Duration::from_millis) {
        match change() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => std::thread::sleep(pause),
            outcome => return outcome,
        }
    }
    change()
}

/// Returns the reading end and the writing end of a new pipe, as files that a program can be given.
pub fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((
        OwnedHandle::from(reader).into(),
        OwnedHandle::from(writer).into(),
    ))
}

/// Returns the path of the running executable.
pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Lets the process of a command outlive this one, at the lowest priority. It gets no Ctrl-C, and
/// it does not keep the current folder busy.
pub fn detach(command: &mut Command) -> &mut Command {
    command
        .creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | IDLE_PRIORITY_CLASS)
        .current_dir(std::env::temp_dir())
}

/// A process that was [detached](detach) has the lowest priority already.
pub fn lower_priority() -> io::Result<()> {
    Ok(())
}

/// Creates a symbolic link at `link` that points to `target`. Windows allows this only to
/// administrators, and in Developer Mode.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    // The system takes no forward slash in a link.
    let target = PathBuf::from_iter(target.as_ref().components());
    let made = if link.as_ref().with_file_name(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    };
    made.map_err(|error| io::Error::other(format!("a link needs Developer Mode: {error}")))
}

/// Creates a folder and its missing parents. Only this user can enter the folders of the profile.
pub fn create_private_folder_all(path: impl AsRef<Path>) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

/// Creates a temporary folder in `parent`, whose access rights it gets. Its name starts with
/// `prefix`.
pub fn private_folder(prefix: &str, parent: &Path) -> io::Result<TempDir> {
    TempDir::with_prefix_in(prefix, parent)
}

/// Creates a temporary file in `folder` that will replace another.
pub(crate) fn draft_file(folder: &Path, _old: Option<Permissions>) -> io::Result<NamedTempFile> {
    NamedTempFile::with_prefix_in(".judge-", folder)
}

/// Returns whether this user may write to a folder.
pub(crate) fn is_writable(folder: &Path) -> bool {
    tempfile::tempfile_in(folder).is_ok()
}

/// Returns whether a path is a file that can be started.
pub fn is_executable(path: &Path) -> bool {
    // The command of a Store app is a kind of link that cannot be followed.
    is_command(path) && path.symlink_metadata().is_ok_and(|file| !file.is_dir())
}

/// Returns whether two paths lead to the same file, as hard links and symbolic links can.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}

/// A lock on a folder, which ends with the process at the latest. It is a handle that does not share
/// the right to delete, so the folder stays where it is.
#[derive(Debug)]
pub(crate) struct FolderLock(Option<File>);

impl FolderLock {
    /// Takes a lock that others may hold too. It fails while there is an exclusive one.
    pub fn shared(folder: &Path) -> Option<Self> {
        Self::open(folder, FILE_SHARE_READ | FILE_SHARE_WRITE)
    }

    /// Takes the only lock, unless there is another.
    pub fn exclusive(folder: &Path) -> Option<Self> {
        Self::open(folder, 0)
    }

    fn open(folder: &Path, shared_rights: u32) -> Option<Self> {
        let opened = File::options()
            .access_mode(FILE_LIST_DIRECTORY | FILE_WRITE_ATTRIBUTES)
            .share_mode(shared_rights)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
            .open(folder);
        Some(Self(Some(opened.ok()?)))
    }

    /// Sets the folder's time of change to now.
    pub fn touch(&self) {
        if let Some(folder) = &self.0 {
            let _ = folder.set_modified(SystemTime::now());
        }
    }

    /// Returns false once the folder has been removed from this path.
    pub fn is_still_at(&self, path: &Path) -> bool {
        path.exists()
    }

    /// Lets the holder rename or remove the folder. That ends the lock, but the move itself fails
    /// if someone else takes one meanwhile.
    pub fn allow_move(&mut self) {
        self.0 = None;
    }
}

/// Returns about how many bytes of the disk a file takes.
pub(crate) fn allocated_size(file: &Metadata) -> u64 {
    file.len().next_multiple_of(4096)
}

/// Returns a number that usually changes when another file takes this one's path.
pub(super) fn identity(file: &Metadata) -> u64 {
    file.creation_time()
}

/// Reads some bytes from `offset` and returns their number. The file's own offset does not move.
pub(crate) fn read_at(mut file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    let _moving = lock(&MOVING_OFFSET);
    let before = file.stream_position()?;
    let read = file.seek_read(buffer, offset);
    file.seek(SeekFrom::Start(before))?;
    read
}

/// Fills `buffer` with the bytes from `offset`. The file's own offset does not move.
pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    // A read of a file is short only at its end.
    if read_at(file, buffer, offset)? < buffer.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

/// Adds bytes to a file whose offset is at its end, while other threads may read it.
pub fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    let _moving = lock(&MOVING_OFFSET);
    file.write_all(bytes)
}

/// Returns whether a path is the system's name for this process's standard output. It has none.
pub(crate) fn names_stdout(_path: &Path) -> bool {
    false
}

/// Returns whether a path names a device.
pub(crate) fn names_open_file(path: &Path) -> bool {
    ["NUL", "CON"]
        .iter()
        .any(|name| path.as_os_str().eq_ignore_ascii_case(name))
}

/// Returns whether an open file is a regular one, and not a console or a pipe.
pub fn is_regular(file: &File) -> bool {
    winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk())
}

/// Returns whether standard output goes to a regular file.
pub fn stdout_is_file() -> bool {
    is_regular(winapi_util::HandleRef::stdout().as_file())
}

/// Windows has no mark for a file that may be run.
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}
