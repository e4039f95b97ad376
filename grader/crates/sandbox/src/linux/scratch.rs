//! The folder in which a program runs, as the judge reaches it between runs.
//!
//! A program may leave links and pipes here, so nothing is opened in a way that would follow or
//! wait on one.

use std::ffi::{CString, OsStr};
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Dir, Mode, OFlags, ResolveFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::{NamedPipe, ScratchFolder};

/// The two folders that a program may write to: its working folder and its temporary folder.
pub struct LinuxScratch {
    work: OwnedFd,
    temporary: OwnedFd,
    /// The entries of the temporary folder on which readable paths are mounted.
    mount_points: Vec<PathBuf>,
    /// The links in the temporary folder that lead to readable paths, with their targets. A program
    /// can replace them, so each run gets new ones.
    links: Vec<(PathBuf, CString)>,
}

impl LinuxScratch {
    /// Takes over the folders from a launcher. `kept_entries` are the entries of the temporary
    /// folder that every run must find there.
    pub(super) fn new([work, temporary]: [OwnedFd; 2], kept_entries: Vec<PathBuf>) -> Self {
        let mut mount_points = Vec::new();
        let mut links = Vec::new();
        for name in kept_entries {
            match rustix::fs::readlinkat(&temporary, &name, Vec::new()) {
                Ok(target) => links.push((name, target)),
                Err(_) => mount_points.push(name),
            }
        }
        Self {
            work,
            temporary,
            mount_points,
            links,
        }
    }

    /// Returns a path that leads to the working folder.
    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}/", self.work.as_raw_fd()).into()
    }

    /// Removes all that a run left in both folders.
    pub(super) fn empty(&self) -> io::Result<()> {
        reset_folder(&self.work, &[])?;
        reset_folder(&self.temporary, &self.mount_points)?;
        for (name, target) in &self.links {
            rustix::fs::symlinkat(target, &self.temporary, name)?;
        }
        Ok(())
    }
}

impl ScratchFolder for LinuxScratch {
    fn create(&self, name: &Path) -> io::Result<File> {
        self.create_folder(name.parent().unwrap_or(Path::new("")))?;
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::openat(&self.work, name, flags, Mode::RWXU)?);
        file.set_permissions(Permissions::from_mode(0o777))?;
        Ok(file)
    }

    fn create_folder(&self, name: &Path) -> io::Result<()> {
        let mut folder = PathBuf::new();
        for part in name {
            folder.push(part);
            match rustix::fs::mkdirat(&self.work, &folder, Mode::RWXU) {
                Err(Errno::EXIST) => {}
                Err(error) => return Err(error.into()),
                Ok(()) => rustix::fs::chmodat(&self.work, &folder, 0o777.into(), AtFlags::empty())?,
            }
        }
        Ok(())
    }

    fn create_pipe(&self, name: &Path) -> io::Result<NamedPipe> {
        rustix::fs::mkfifoat(&self.work, name, Mode::RWXU)?;
        // The program may run as another user.
        rustix::fs::chmodat(&self.work, name, 0o666.into(), AtFlags::empty())?;
        Ok(NamedPipe::at(self.work.try_clone()?, name))
    }

    fn link_to_stdin(&self, name: &Path, _stdin: &File) -> io::Result<()> {
        Ok(rustix::fs::symlinkat("/proc/self/fd/0", &self.work, name)?)
    }

    fn open(&self, name: &Path) -> Option<File> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
        let file =
            File::from(rustix::fs::openat2(&self.work, name, flags, Mode::empty(), resolve).ok()?);
        if file.metadata().ok()?.is_file() {
            Some(file)
        } else {
            None
        }
    }

    fn take(&self, name: &Path) -> io::Result<Option<File>> {
        // Opening has shown that no link lies on the way.
        let Some(file) = self.open(name) else {
            return Ok(None);
        };
        rustix::fs::unlinkat(&self.work, name, AtFlags::empty())?;
        Ok(Some(file))
    }

    fn files(&self) -> Vec<PathBuf> {
        crate::scratch::file_names(&self.path())
    }
}

/// Empties a folder except for the entries in `kept`, and resets its mode and times.
fn reset_folder(folder: &OwnedFd, kept: &[PathBuf]) -> io::Result<()> {
    // A folder's mode and times could carry a message to the next run.
    rustix::fs::fchmod(folder, Mode::from(0o777))?;
    empty_folder(folder, kept)?;
    let now = Timespec {
        tv_sec: 0,
        tv_nsec: rustix::fs::UTIME_NOW,
    };
    Ok(rustix::fs::futimens(
        folder,
        &Timestamps {
            last_access: now,
            last_modification: now,
        },
    )?)
}

/// Removes all that is in a folder, except for the entries in `kept`.
///
/// A program can lock folders, and can nest them deeper than any path, stack or number of
/// descriptors would reach. So this holds one folder open at a time, and climbs back through `..`.
pub(super) fn empty_folder(top: &OwnedFd, kept: &[PathBuf]) -> io::Result<()> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let open =
        |parent: &OwnedFd, name: &Path| rustix::fs::openat(parent, name, flags, Mode::empty());
    let mut pending = remove_files(top, kept)?;
    let mut current = None;
    // For each folder above the current one, this holds its inode, the name of the subfolder that
    // was entered, and the subfolders that remain.
    let mut above = Vec::new();
    loop {
        let here = current.as_ref().unwrap_or(top);
        if let Some(name) = pending.pop() {
            let inner = match open(here, &name) {
                Err(Errno::ACCESS) => {
                    rustix::fs::chmodat(here, &name, Mode::RWXU, AtFlags::empty())
                        .and_then(|()| open(here, &name))?
                }
                opened => opened?,
            };
            // A failure does not matter: only the folder's owner needs this change, and only the
            // owner is sure to be allowed to make it.
            let _ = rustix::fs::fchmod(&inner, Mode::RWXU);
            above.push((rustix::fs::fstat(here)?.st_ino, name, pending));
            pending = remove_files(&inner, &[])?;
            current = Some(inner);
        } else if let Some((inode, name, others)) = above.pop() {
            let outer = open(here, Path::new(".."))?;
            if rustix::fs::fstat(&outer)?.st_ino != inode {
                return Err(io::Error::other(
                    "a scratch folder moved while it was being emptied",
                ));
            }
            rustix::fs::unlinkat(&outer, name, AtFlags::REMOVEDIR)?;
            current = Some(outer);
            pending = others;
        } else {
            return Ok(());
        }
    }
}

/// Removes every entry of a folder that is neither a folder nor in `kept`. Returns the names of the
/// subfolders that are still to be removed.
fn remove_files(folder: &OwnedFd, kept: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = Path::new(OsStr::from_bytes(entry.file_name().to_bytes()));
        if matches!(entry.file_name().to_bytes(), b"." | b"..")
            || kept.iter().any(|kept| kept == name)
        {
            continue;
        }
        match rustix::fs::unlinkat(folder, name, AtFlags::empty()) {
            Err(Errno::ISDIR) => folders.push(name.to_owned()),
            removed => removed?,
        }
    }
    Ok(folders)
}
