//! Reads the folder or the zip archive of outputs that is the solution of an output-only task.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::litter::is_litter;
use judge_base::text;
use judge_base::units::{MIB, Size};
use judge_model::program::{Bundle, Files, OUTPUTS};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: u64 = 256 * MIB;

/// The outputs that have been read so far.
#[derive(Default)]
struct Outputs {
    files: Files,
    bytes: u64,
}

/// Reads the regular files of a folder or an archive. No link is followed.
pub fn read(path: &Path) -> Result<Bundle> {
    let mut outputs = Outputs::default();
    let read = if path.is_dir() {
        outputs.add_folder(path)
    } else {
        outputs.add_archive(path)
    };
    read.map_err(|error| Error::input(format!("{}: {}", text::path(path), error.message)))?;
    let Some(main) = outputs.files.keys().next().cloned() else {
        return Err(Error::input(format!(
            "{} holds no output",
            text::path(path)
        )));
    };
    Ok(Bundle {
        language: OUTPUTS.into(),
        main,
        files: outputs.files,
    })
}

impl Outputs {
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_litter(entry.file_name())) {
            let entry = entry.map_err(Error::input)?;
            if entry.file_type().is_file() {
                self.add(
                    entry.relative_path().to_owned(),
                    fs_err::File::open(entry.path())?,
                )?;
            }
        }
        Ok(())
    }

    fn add_archive(&mut self, path: &Path) -> Result<()> {
        let file = BufReader::new(fs_err::File::open(path)?);
        let mut archive = zip::ZipArchive::new(file).map_err(Error::input)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(Error::input)?;
            let Some(name) = entry.enclosed_name() else {
                return Err(Error::input("a name in it leads out of the archive"));
            };
            if entry.is_file() && !name.iter().any(is_litter) {
                self.add(name, entry)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, name: PathBuf, content: impl Read) -> Result<()> {
        let mut bytes = Vec::new();
        self.bytes += content
            .take(MAX_BYTES + 1 - self.bytes)
            .read_to_end(&mut bytes)? as u64;
        if self.bytes > MAX_BYTES || self.files.len() == MAX_FILES {
            let most = Size(MAX_BYTES);
            return Err(Error::input(format!(
                "outputs may be at most {MAX_FILES} files of {most} in all"
            )));
        }
        self.files.insert(name, bytes);
        Ok(())
    }
}
