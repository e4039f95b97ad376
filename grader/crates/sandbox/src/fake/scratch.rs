//! The scratch folder of a fake sandbox: a plain temporary folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{NamedPipe, ScratchFolder};

pub struct FakeScratch(TempDir);

impl FakeScratch {
    pub fn new() -> io::Result<Self> {
        TempDir::new().map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl ScratchFolder for FakeScratch {
    fn create(&self, name: &Path) -> io::Result<File> {
        self.create_folder(name.parent().unwrap_or(Path::new("")))?;
        File::create_new(self.path().join(name))
    }

    fn create_folder(&self, name: &Path) -> io::Result<()> {
        fs::create_dir_all(self.path().join(name))
    }

    fn create_pipe(&self, name: &Path) -> io::Result<NamedPipe> {
        NamedPipe::create(File::open(self.path())?, name)
    }

    fn link_to_stdin(&self, _name: &Path) -> io::Result<()> {
        Err(io::Error::other("the fake back end takes no large inputs"))
    }

    fn open(&self, name: &Path) -> Option<File> {
        File::open(self.path().join(name)).ok()
    }

    fn take(&self, name: &Path) -> io::Result<Option<File>> {
        let Some(file) = self.open(name) else {
            return Ok(None);
        };
        fs::remove_file(self.path().join(name))?;
        Ok(Some(file))
    }

    fn files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.path())
            .sort_by_file_name()
            .into_iter()
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.relative_path().to_owned())
            .collect()
    }
}
