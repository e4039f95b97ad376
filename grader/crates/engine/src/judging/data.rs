//! Opens the input and answer of a case, and copies them for the programs that need them.
//!
//! A file is *cleaned* as it is copied, which mends its encoding and line ends. A *raw* file is
//! copied byte for byte.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text::{self, FromStart};
use judge_model::problem::{Attachment, Case};
use judge_sandbox::{Backend, ScratchFolder};

/// The size of the largest input that is always copied. A larger one is used in place if it can be.
pub const MAX_COPY_BYTES: u64 = 16 << 20;

/// The open files of one case.
pub struct CaseData {
    /// The input as the solution gets it. It is already cleaned, and no program can change it.
    pub input: File,
    /// The size of `input`.
    pub input_bytes: u64,
    /// The answer as it is stored, before any cleaning. It is empty if the case has none.
    pub answer: File,
    /// The size of `answer`.
    pub answer_bytes: u64,
    /// Whether the case's files are taken byte for byte, without cleaning.
    pub is_raw: bool,
    /// Whether the case is a sample, whose result keeps more of what the solution printed.
    pub is_sample: bool,
    /// The other files that the solution or the checker gets with this case.
    pub attachments: Vec<Attachment>,
}

impl CaseData {
    /// Makes a case of two open files. `input` must already be cleaned and safe from change.
    pub fn new(input: File, answer: File, is_raw: bool) -> Result<Self> {
        Ok(Self {
            input_bytes: input.metadata()?.len(),
            input,
            answer_bytes: answer.metadata()?.len(),
            answer,
            is_raw,
            is_sample: false,
            attachments: Vec::new(),
        })
    }

    /// Opens the files of a stored case.
    pub fn open(backend: &dyn Backend, case: &Case, is_raw: bool) -> Result<Self> {
        let open = |path: &Path| {
            fs_err::File::open(path)
                .map(File::from)
                .map_err(Error::input)
        };
        let answer = match &case.answer {
            Some(path) => open(path)?,
            None => backend.temporary_file()?,
        };
        let stored = open(&case.input)?;
        let input = if stored.metadata()?.len() > MAX_COPY_BYTES
            && let Some(input) = in_place(backend, &stored, &case.input, is_raw)
        {
            input
        } else {
            private_copy(backend, &stored, is_raw)?
        };
        Ok(Self {
            is_sample: case.is_sample,
            attachments: case.attachments.clone(),
            ..Self::new(input, answer, is_raw)?
        })
    }

    /// Returns the same case with another input. A program wrote that input, so it is not cleaned.
    pub fn with_input(&self, backend: &dyn Backend, input: &File) -> Result<Self> {
        let data = Self::new(
            private_copy(backend, input, true)?,
            self.answer.try_clone()?,
            self.is_raw,
        )?;
        Ok(Self {
            is_sample: self.is_sample,
            attachments: self.attachments.clone(),
            ..data
        })
    }

    /// Returns the total size of the attachments.
    pub fn attached_bytes(&self) -> u64 {
        self.attachments
            .iter()
            .flat_map(|attachment| attachment.path.metadata())
            .map(|file| file.len())
            .sum()
    }

    /// Copies attachments into a scratch folder: the secret ones if `secret` is set, or else the
    /// others.
    pub fn attach(&self, scratch: &dyn ScratchFolder, secret: bool) -> Result<()> {
        for attachment in self
            .attachments
            .iter()
            .filter(|attachment| attachment.is_secret == secret)
        {
            let file = fs_err::File::open(&attachment.path).map_err(Error::input)?;
            give(scratch, &attachment.name, file.file())?;
        }
        Ok(())
    }

    /// Returns the input, ready to be read from its start.
    pub fn stdin(&self) -> Result<&File> {
        (&self.input).rewind()?;
        Ok(&self.input)
    }
}

/// Returns the stored file itself, if it needs no cleaning and can be handed over read-only.
///
/// Finding out either takes time, so the two are done at once.
fn in_place(backend: &dyn Backend, stored: &File, path: &Path, is_raw: bool) -> Option<File> {
    std::thread::scope(|scope| {
        let read_only = scope.spawn(|| backend.open_read_only(path));
        let is_usable = is_raw || text::is_clean(stored).unwrap_or(false);
        read_only.join().unwrap_or_default().filter(|_| is_usable)
    })
}

/// Returns a copy of a file that no program can change. It is cleaned unless `is_raw` is set.
pub fn private_copy(backend: &dyn Backend, file: &File, is_raw: bool) -> Result<File> {
    let private = backend.temporary_file()?;
    copy(file, &private, is_raw)?;
    Ok(backend.seal(&private)?)
}

/// Puts an exact copy of a file in a scratch folder.
pub fn give(scratch: &dyn ScratchFolder, name: impl AsRef<Path>, file: &File) -> io::Result<()> {
    copy(file, &scratch.create(name.as_ref())?, true)
}

/// Puts an exact copy of a file at a path in the cache.
pub fn store(file: &File, path: &Path) -> Result<()> {
    let stored = fs_err::File::create(path).map_err(Error::storage)?;
    copy(file, stored.file(), true).map_err(Error::storage)
}

/// Copies a whole file, whatever its position. It is cleaned unless `is_raw` is set.
pub fn copy(from: &File, to: &File, is_raw: bool) -> io::Result<()> {
    // This has a loop of its own, because `io::copy` would move only 8 KiB at a time.
    const MAX_CHUNK_BYTES: u64 = 256 << 10;
    let mut buffer = vec![0; from.metadata()?.len().clamp(64, MAX_CHUNK_BYTES) as usize + 2];
    let mut copy_from = |reader: &mut dyn Read| loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            length => (&*to).write_all(&buffer[..length])?,
        }
    };
    if is_raw {
        copy_from(&mut FromStart::new(from))
    } else {
        copy_from(&mut text::cleaned(FromStart::new(from)))
    }
}
