//! The three folders of a sandbox: the program's files, its working folder and its temporary
//! folder.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::program::ProgramFolder;
use crate::linux::scratch::empty_folder;
use crate::scratch::HOST_FOLDER_PREFIX;

/// The places of a sandbox's folders, as the launcher sees them.
pub struct Folders {
    /// The folder that holds the three folders.
    pub base: PathBuf,
    /// The entries of the temporary folder that lead to readable host files.
    pub mount_points: Vec<PathBuf>,
}

impl Folders {
    /// Makes the three folders inside a folder of the host, for the levels that have no private
    /// root.
    pub fn on_host(base: &Path) -> io::Result<(Self, ProgramFolder)> {
        let folders = Self {
            base: base.to_owned(),
            mount_points: Vec::new(),
        };
        create_for_all(&folders.program())?;
        folders.create_scratch()?;
        let program = ProgramFolder::new(File::open(folders.program())?.into());
        Ok((folders, program))
    }

    /// Returns the folder of the program's own files.
    pub fn program(&self) -> PathBuf {
        self.base.join("program")
    }

    /// Returns the folder in which the program runs.
    pub fn work(&self) -> PathBuf {
        self.base.join("work")
    }

    /// Returns the folder that the program gets as `HOME` and `TMPDIR`.
    pub fn temporary(&self) -> PathBuf {
        self.base.join("tmp")
    }

    /// Makes the working folder and the temporary folder, and lets every user write to them.
    pub fn create_scratch(&self) -> io::Result<()> {
        create_for_all(&self.work())?;
        create_for_all(&self.temporary())
    }
}

/// Makes a folder that the launcher can still write to when it has become another user.
pub fn create_for_all(folder: &Path) -> io::Result<()> {
    fs_err::create_dir_all(folder)?;
    fs_err::set_permissions(folder, Permissions::from_mode(0o777))
}

/// Makes a folder on the host that other users cannot enter.
pub fn create_private(parent: &Path) -> io::Result<PathBuf> {
    Ok(judge_base::os::private_folder(HOST_FOLDER_PREFIX, parent)?.keep())
}

/// Removes a folder from [`create_private`], with all that a program left in it.
pub fn remove(folder: &Path) -> io::Result<()> {
    empty_folder(&File::open(folder)?.into(), &[])?;
    std::fs::remove_dir(folder)
}
