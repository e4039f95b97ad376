//! The three folders of a sandbox: the program's files, its working folder and its temporary folder.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::linux::LaunchSpec;
use crate::linux::scratch::{HOST_FOLDER_PREFIX, empty_folder};

pub struct Folders {
    pub base: PathBuf,
    /// Entries of the temporary folder that lead to readable host files.
    pub mount_points: Vec<PathBuf>,
}

impl Folders {
    pub fn on_host(base: &Path, spec: &LaunchSpec) -> io::Result<Self> {
        let folders = Self {
            base: base.to_owned(),
            mount_points: Vec::new(),
        };
        folders.copy_program(spec)?;
        folders.create_scratch()?;
        Ok(folders)
    }

    pub fn program(&self) -> PathBuf {
        self.base.join("program")
    }

    pub fn work(&self) -> PathBuf {
        self.base.join("work")
    }

    pub fn temporary(&self) -> PathBuf {
        self.base.join("tmp")
    }

    /// No other process shares this one's descriptors, so the copies can never be "Text file busy".
    pub fn copy_program(&self, spec: &LaunchSpec) -> io::Result<()> {
        fs_err::create_dir_all(self.program())?;
        for (name, source) in &spec.files {
            let copy = self.program().join(name);
            fs_err::create_dir_all(copy.parent().unwrap_or(&self.base))?;
            fs_err::copy(source, &copy)?;
            fs_err::set_permissions(&copy, Permissions::from_mode(0o755))?;
        }
        Ok(())
    }

    pub fn create_scratch(&self) -> io::Result<()> {
        for folder in [self.work(), self.temporary()] {
            fs_err::create_dir(&folder)?;
            fs_err::set_permissions(&folder, Permissions::from_mode(0o777))?;
        }
        Ok(())
    }
}

/// Makes a folder on the host that other users cannot enter.
pub fn create_private(parent: &Path) -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    Ok(builder
        .prefix(HOST_FOLDER_PREFIX)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)?
        .keep())
}

pub fn remove(folder: &Path) -> io::Result<()> {
    empty_folder(&File::open(folder)?.into(), &[])?;
    std::fs::remove_dir(folder)
}
