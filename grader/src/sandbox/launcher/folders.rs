//! The three folders of a sandbox: the program's files, its working folder and its temporary folder.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::sandbox::Spec;

pub struct Folders {
    pub base: PathBuf,
    /// Entries of the temporary folder that lead to readable host files.
    pub mount_points: Vec<PathBuf>,
}

impl Folders {
    pub fn on_host(base: &Path, spec: &Spec) -> io::Result<Self> {
        let folders = Self { base: base.to_owned(), mount_points: Vec::new() };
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
    pub fn copy_program(&self, spec: &Spec) -> io::Result<()> {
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

/// Removes a folder even if a program made parts of it unreadable.
pub fn remove(folder: &Path) {
    let mut pending = vec![folder.to_owned()];
    while let Some(next) = pending.pop() {
        let _ = std::fs::set_permissions(&next, Permissions::from_mode(0o700));
        let entries = std::fs::read_dir(&next).into_iter().flatten().flatten();
        pending.extend(
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
        );
    }
    let _ = std::fs::remove_dir_all(folder);
}
