//! The folder of the program's own files. Programs can only read it, and the launcher fills it anew
//! for each program that it serves.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::linux::scratch::empty_folder;

/// The launcher's way to write to the folder.
pub struct ProgramFolder {
    folder: OwnedFd,
    /// The name of each file and folder in it, at any depth, up to its first dot.
    stems: BTreeSet<OsString>,
}

impl ProgramFolder {
    /// Takes over an empty folder.
    pub fn new(folder: OwnedFd) -> Self {
        Self {
            folder,
            stems: BTreeSet::new(),
        }
    }

    /// Removes all files.
    pub fn unload(&mut self) -> io::Result<()> {
        self.stems.clear();
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let listable = rustix::fs::openat(&self.folder, ".", flags, Mode::empty())?;
        empty_folder(&listable, &[])
    }

    /// Copies the one file of `attached` to `name`. No other process shares the launcher's
    /// descriptors, so running the copy can never fail with "Text file busy".
    pub fn load(&mut self, name: &Path, mut attached: Vec<OwnedFd>) -> io::Result<()> {
        let source = attached.pop().ok_or(Errno::MFILE)?;
        let mode = Mode::from(0o755);
        let mut parent = PathBuf::new();
        for part in name.parent().unwrap_or(Path::new("")) {
            parent.push(part);
            match rustix::fs::mkdirat(&self.folder, &parent, mode) {
                Ok(()) | Err(Errno::EXIST) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let stems = name.iter().filter_map(|part| Path::new(part).file_prefix());
        self.stems.extend(stems.map(OsString::from));
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let copy = rustix::fs::openat(&self.folder, name, flags, mode)?;
        io::copy(&mut File::from(source), &mut File::from(copy)).map(drop)
    }

    /// Returns whether the program has a file or folder that an interpreter could take for the
    /// module with this name.
    pub fn may_have_module(&self, name: &str) -> bool {
        self.stems.contains(Path::new(name).as_os_str())
    }
}
