//! The folder in which a program runs, as the judge reaches it between runs.
//!
//! A program may leave links and pipes here, so nothing is opened in a way that would follow or wait on one.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Dir, Mode, OFlags, ResolveFlags, Timespec, Timestamps};
use rustix::io::Errno;

pub struct Scratch {
    work: OwnedFd,
    temporary: OwnedFd,
    mount_points: Vec<PathBuf>,
}

impl Scratch {
    /// Bounds the work of collecting what a program left.
    const MOST_FILES: usize = 10_000;

    pub(super) fn new([work, temporary]: [OwnedFd; 2], mount_points: Vec<PathBuf>) -> Self {
        Self { work, temporary, mount_points }
    }

    /// Makes a file that the program may read, change, run and remove, whichever user it runs as.
    pub fn create(&self, name: impl AsRef<Path>) -> io::Result<File> {
        let name = name.as_ref();
        self.create_folder(name.parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::openat(&self.work, name, flags, Mode::RWXU)?);
        file.set_permissions(Permissions::from_mode(0o777))?;
        Ok(file)
    }

    pub fn create_folder(&self, name: impl AsRef<Path>) -> io::Result<()> {
        let mut folder = PathBuf::new();
        for part in name.as_ref() {
            folder.push(part);
            match rustix::fs::mkdirat(&self.work, &folder, Mode::RWXU) {
                Err(Errno::EXIST) => {}
                made => made.and_then(|()| rustix::fs::chmodat(&self.work, &folder, 0o777.into(), AtFlags::empty()))?,
            }
        }
        Ok(())
    }

    /// Makes `name` another way to the program's standard input.
    pub fn link_to_stdin(&self, name: &str) -> io::Result<()> {
        Ok(rustix::fs::symlinkat("/proc/self/fd/0", &self.work, name)?)
    }

    /// The regular file of that name, if the program left one.
    pub fn open(&self, name: impl AsRef<Path>) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        let file = File::from(rustix::fs::openat2(&self.work, name.as_ref(), flags, Mode::empty(), resolve).ok()?);
        file.metadata().ok()?.is_file().then_some(file)
    }

    /// The names of the regular files at any depth.
    pub fn files(&self) -> Vec<PathBuf> {
        let walk = walkdir::WalkDir::new(path_of(&self.work)).sort_by_file_name().into_iter();
        let files = walk.take(Self::MOST_FILES).flatten().filter(|entry| entry.file_type().is_file());
        files.map(|entry| entry.relative_path().to_owned()).collect()
    }

    pub(super) fn empty(&self) -> io::Result<()> {
        empty_folder(&self.work, &[])?;
        empty_folder(&self.temporary, &self.mount_points)
    }
}

fn path_of(folder: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}/", folder.as_raw_fd()).into()
}

fn empty_folder(folder: &OwnedFd, kept: &[PathBuf]) -> io::Result<()> {
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = Path::new(OsStr::from_bytes(entry.file_name().to_bytes()));
        if matches!(entry.file_name().to_bytes(), b"." | b"..") || kept.iter().any(|kept| kept == name) {
            continue;
        }
        match rustix::fs::unlinkat(folder, name, AtFlags::empty()) {
            Err(Errno::ISDIR) => std::fs::remove_dir_all(path_of(folder).join(name))?,
            removed => removed?,
        }
    }
    // A folder's mode and times could carry a message to the next run.
    let now = Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    rustix::fs::fchmod(folder, Mode::from(0o777))?;
    Ok(rustix::fs::futimens(folder, &Timestamps { last_access: now, last_modification: now })?)
}
