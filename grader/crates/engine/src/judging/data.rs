//! The input and answer of one case, open and ready to hand to programs.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text::{self, FromStart};
use judge_model::problem::{Attachment, Case};
use judge_sandbox::{Backend, ScratchFolder};

/// A larger input is copied only where it must be.
pub const LARGEST_COPY: u64 = 16 << 20;

pub struct CaseData {
    /// As the solution gets it: clean, and beyond change.
    pub input: File,
    pub input_bytes: u64,
    /// As it is stored.
    pub answer: File,
    pub answer_bytes: u64,
    pub is_raw: bool,
    pub is_sample: bool,
    pub attachments: Vec<Attachment>,
}

impl CaseData {
    /// `input` is clean and beyond change already.
    pub fn new(input: File, answer: File, is_raw: bool) -> Result<Self> {
        let (input_bytes, answer_bytes) = (input.metadata()?.len(), answer.metadata()?.len());
        Ok(Self {
            input,
            input_bytes,
            answer,
            answer_bytes,
            is_raw,
            is_sample: false,
            attachments: Vec::new(),
        })
    }

    pub fn open(backend: &dyn Backend, case: &Case, is_raw: bool) -> Result<Self> {
        let open = |path: &Path| {
            fs_err::File::open(path)
                .map(File::from)
                .map_err(Error::input)
        };
        let answer = case
            .answer
            .as_deref()
            .map_or_else(|| Ok(backend.temporary_file()?), open)?;
        let stored = open(&case.input)?;
        let is_large = stored.metadata()?.len() > LARGEST_COPY;
        let input = match is_large
            .then(|| in_place(backend, &stored, &case.input, is_raw))
            .flatten()
        {
            Some(input) => input,
            None => private_copy(backend, &stored, is_raw)?,
        };
        Ok(Self {
            is_sample: case.is_sample,
            attachments: case.attachments.clone(),
            ..Self::new(input, answer, is_raw)?
        })
    }

    /// The same case with an input that a program wrote, and that is therefore taken as it is.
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

    pub fn attached_bytes(&self) -> u64 {
        self.attachments
            .iter()
            .flat_map(|attachment| attachment.path.metadata())
            .map(|file| file.len())
            .sum()
    }

    /// Copies the secret attachments, or else the others.
    pub fn attach(&self, scratch: &dyn ScratchFolder, secret: bool) -> Result<()> {
        for attachment in self
            .attachments
            .iter()
            .filter(|attachment| attachment.is_secret == secret)
        {
            let file = fs_err::File::open(&attachment.path).map_err(Error::input)?;
            copy(file.file(), &scratch.create(&attachment.name)?, true)?;
        }
        Ok(())
    }

    /// The input, ready to be read from its start.
    pub fn stdin(&self) -> Result<&File> {
        (&self.input).rewind()?;
        Ok(&self.input)
    }
}

/// The stored file itself, if it needs no cleaning and can be handed over read-only.
fn in_place(backend: &dyn Backend, stored: &File, path: &Path, is_raw: bool) -> Option<File> {
    std::thread::scope(|scope| {
        let mirrored = scope.spawn(|| backend.open_read_only(path));
        let is_usable = is_raw || text::is_clean(stored).unwrap_or(false);
        mirrored.join().unwrap_or_default().filter(|_| is_usable)
    })
}

/// A sealed copy of a file.
pub fn private_copy(backend: &dyn Backend, file: &File, is_raw: bool) -> Result<File> {
    let private = backend.temporary_file()?;
    copy(file, &private, is_raw)?;
    Ok(backend.seal(&private)?)
}

/// Copies a whole file, cleaning it unless it is raw.
pub fn copy(from: &File, to: &File, is_raw: bool) -> io::Result<()> {
    // `io::copy` alone would move 8 KiB at a time.
    const CHUNK: u64 = 256 << 10;
    let mut buffer = vec![0; from.metadata()?.len().clamp(64, CHUNK) as usize + 2];
    let mut pump = |reader: &mut dyn Read| loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(()),
            length => (&*to).write_all(&buffer[..length])?,
        }
    };
    if is_raw {
        pump(&mut FromStart::new(from))
    } else {
        pump(&mut text::cleaned(FromStart::new(from)))
    }
}
