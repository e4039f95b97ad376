//! The folders of a program and of its runs, as plain folders in the host's temporary folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use judge_base::os::{self, Canonical};
use judge_base::text::FromStart;
use tempfile::TempDir;

use super::{streams, without_starts};
use crate::scratch::{HOST_FOLDER_PREFIX, file_names, regular_files};
use crate::{NamedPipe, ScratchFolder, native};

/// A folder that holds `program`, `work` and `tmp`. It is removed when dropped.
pub struct PlainFolder {
    base: PathBuf,
    _owner: TempDir,
}

impl PlainFolder {
    /// Makes the folders, which are empty.
    pub fn new() -> io::Result<Self> {
        let owner = os::private_folder(HOST_FOLDER_PREFIX, &std::env::temp_dir())?;
        let folder = Self {
            base: native::plain_path(&owner.canonical()?),
            _owner: owner,
        };
        folder.empty()?;
        Ok(folder)
    }

    /// The folder in which the program runs.
    pub fn work(&self) -> PathBuf {
        self.base.join("work")
    }

    /// The program's folder for temporary files.
    pub fn temporary(&self) -> PathBuf {
        self.base.join("tmp")
    }

    /// Replaces the program's own files.
    pub fn load(&self, files: &BTreeMap<PathBuf, PathBuf>) -> io::Result<()> {
        let folder = self.base.join("program");
        make_empty(&folder)?;
        for (name, source) in files {
            let (mut source, path) = (fs_err::File::open(source)?, folder.join(name));
            without_starts(|| io::copy(&mut source, &mut create_executable(&path)?))?;
        }
        Ok(())
    }

    /// Removes all that a run has left.
    pub fn empty(&self) -> io::Result<()> {
        make_empty(&self.work())?;
        make_empty(&self.temporary())
    }

    /// Returns the folders to which a run may write.
    pub fn writable(&self) -> [PathBuf; 2] {
        [self.work(), self.temporary()]
    }
}

impl Drop for PlainFolder {
    fn drop(&mut self) {
        let _ = os::patiently(|| fs::remove_dir_all(&self.base));
    }
}

/// Returns the size of each regular file below some folders.
pub fn file_sizes(folders: &[PathBuf]) -> BTreeMap<PathBuf, u64> {
    // On Windows a folder's listing has old sizes for the files that are open.
    let sized = |path: PathBuf| Some((path.metadata().ok()?.len(), path));
    let files = folders.iter().flat_map(|folder| regular_files(folder));
    let sizes = files.filter_map(|entry| sized(entry.into_path()));
    sizes.map(|(size, path)| (path, size)).collect()
}

fn make_empty(folder: &Path) -> io::Result<()> {
    match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
        Ok(true) => return Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        _ => os::patiently(|| fs_err::remove_dir_all(folder))?,
    }
    fs_err::create_dir(folder)
}

/// Makes a new file that may be run, with the folders above it.
fn create_executable(path: &Path) -> io::Result<File> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    let file = fs_err::File::create_new(path)?;
    os::make_executable(path)?;
    Ok(file.into())
}

impl ScratchFolder for PlainFolder {
    fn create(&self, name: &Path) -> io::Result<File> {
        create_executable(&self.work().join(name))
    }

    fn create_folder(&self, name: &Path) -> io::Result<()> {
        fs_err::create_dir_all(self.work().join(name))
    }

    fn create_pipe(&self, name: &Path) -> io::Result<NamedPipe> {
        NamedPipe::create(&self.work(), name)
    }

    fn link_to_stdin(&self, name: &Path, stdin: &File) -> io::Result<()> {
        let mut copy = io::BufWriter::with_capacity(1 << 20, self.create(name)?);
        io::copy(&mut FromStart::new(stdin), &mut copy)?;
        copy.flush()
    }

    fn open(&self, name: &Path) -> Option<File> {
        let path = self.work().join(name);
        let is_regular = path.symlink_metadata().ok()?.is_file();
        is_regular.then(|| File::open(path).ok())?
    }

    fn open_output(&self, name: &Path) -> io::Result<Option<File>> {
        match self.open(name) {
            Some(file) if native::HAS_TEXT_MODE => {
                let mut text = tempfile::tempfile()?;
                streams::read_text(file, |bytes| text.write_all(bytes))?;
                text.rewind()?;
                Ok(Some(text))
            }
            file => Ok(file),
        }
    }

    fn take(&self, name: &Path) -> io::Result<Option<File>> {
        let file = self.open_output(name)?;
        if file.is_some() {
            fs_err::remove_file(self.work().join(name))?;
        }
        Ok(file)
    }

    fn files(&self) -> Vec<PathBuf> {
        file_names(&self.work())
    }
}
