//! Reads the program that a [`Source`] names into a [`Bundle`], once for each command.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::{self, Canonical};
use judge_base::sync::lock;
use judge_base::text;
use judge_model::program::{Bundle, Location, OUTPUTS, Source};

use super::gather::{ReadProgram, gather};
use super::{BuildPlan, Builder, imports, outputs};

/// The language of a bundle whose one file runs as it is.
pub const EXECUTABLE_LANGUAGE: &str = "executable";

/// The programs that have been read from the disk. Each is read only once, so that all the results
/// of one command come from the same program, even if its file is replaced meanwhile.
#[derive(Default)]
pub struct Gathered(Mutex<BTreeMap<Location, ReadProgram>>);

impl Builder {
    /// Returns a program as plain data, which can be kept or sent. It builds nothing, so it fails
    /// for a Cargo target, and also for a command.
    pub fn bundle(&self, source: &Source) -> Result<Arc<Bundle>> {
        match source {
            Source::Bundle(bundle) => Ok(bundle.clone()),
            Source::Path(location) => self.read_once(location),
            Source::Overridden(inner, _) => match self.resolve(source)? {
                BuildPlan::Sources { bundle, .. } => Ok(bundle),
                BuildPlan::Refused(objection) => Err(Error::input(objection)),
                _ => self.bundle(inner),
            },
            _ => Err(Error::input(
                "only a source file, a folder of sources or an executable can be kept",
            )),
        }
    }

    /// Returns the files on this machine whose change would change the program, as far as they can
    /// be found.
    pub fn files_of(&self, source: &Source) -> Vec<PathBuf> {
        match (source, self.resolve(source)) {
            (Source::Path(location), _) => {
                let mut files = self.sources_under(&location.path);
                files.push(location.path.clone());
                files
            }
            (Source::Overridden(source, _), _) => self.files_of(source),
            (Source::Cargo(target), _) => self.sources_under(&target.folder),
            (_, Ok(BuildPlan::Command { tool, files, .. })) => [files, vec![tool.path]].concat(),
            _ => Vec::new(),
        }
    }

    /// Returns the sources in any language at or below `root`, and the files that they import.
    fn sources_under(&self, root: &Path) -> Vec<PathBuf> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0
                || (entry.file_name() != "target"
                    && !is_litter(entry.path())
                    && !is_build_product(entry.path()))
        };
        let walk = walkdir::WalkDir::new(root).into_iter();
        let mut sources = Vec::new();
        for entry in walk.filter_entry(is_wanted).flatten() {
            if let Some(language) = self.languages.of_file(entry.path())
                && let Ok(files) = imports::with_imports(entry.path(), language, self)
            {
                sources.extend(files);
            }
        }
        sources
    }

    /// Returns the program at `location` as it was when it was first asked for.
    pub(super) fn read_once(&self, location: &Location) -> Result<Arc<Bundle>> {
        if let Some(program) = lock(&self.gathered.0).get(location) {
            return Ok(program.bundle.clone());
        }
        let program = self.read(location)?;
        // If another thread has read the program meanwhile, its copy is the one that counts.
        let mut known = lock(&self.gathered.0);
        let program = known.entry(location.clone()).or_insert(program);
        Ok(program.bundle.clone())
    }

    /// Returns the real path of each source of a program that has been read, by its name in the
    /// bundle.
    pub(super) fn origins_of(&self, source: &Source) -> BTreeMap<PathBuf, PathBuf> {
        match source {
            Source::Path(location) => match lock(&self.gathered.0).get(location) {
                Some(program) => program.origins.clone(),
                None => BTreeMap::new(),
            },
            Source::Overridden(source, _) => self.origins_of(source),
            _ => BTreeMap::new(),
        }
    }

    /// Reads a source, a folder of sources, an executable or a script with a `#!` line.
    fn read(&self, location: &Location) -> Result<ReadProgram> {
        let path = &location.path;
        let shown = text::path(path);
        if !path.exists() {
            return Err(Error::input(format!("there is no file {shown}")));
        }
        if !path.is_dir() && !path.is_file() {
            return Err(Error::input(format!("{shown} is not a regular file")));
        }
        if location.language.as_deref() == Some(OUTPUTS) {
            let bundle = Arc::new(outputs::read(path)?);
            return Ok(ReadProgram {
                bundle,
                origins: BTreeMap::new(),
            });
        }
        if !os::is_compiled(path) && !self.runs_by_its_first_line(location) {
            let name_file = |error: Error| {
                if error.kind == ErrorKind::MissingToolchain {
                    error.in_file(path)
                } else {
                    error
                }
            };
            if let Some(program) = gather(location, self).map_err(name_file)? {
                return Ok(program);
            }
            if !is_script(&text::head(path, 16)) {
                return Err(self.unknown_language(location));
            }
        }
        let real = path.canonical()?;
        let main = PathBuf::from(&*real.file_name().unwrap_or_default().to_string_lossy());
        let files = [(main.clone(), fs_err::read(path).map_err(Error::input)?)].into();
        Ok(ReadProgram {
            origins: [(main.clone(), real)].into(),
            bundle: Arc::new(Bundle {
                language: EXECUTABLE_LANGUAGE.into(),
                main,
                files,
            }),
        })
    }

    /// Returns whether a source has a `#!` line that asks for something else than the commands of
    /// its language.
    fn runs_by_its_first_line(&self, location: &Location) -> bool {
        let (None, Some(language)) = (&location.language, self.languages.of_file(&location.path))
        else {
            return false;
        };
        let head = text::head(&location.path, 256);
        let start = String::from_utf8_lossy(&head);
        let line = start.trim_start_matches('\u{feff}').lines().next();
        is_script(&head) && language.yields_to(line.unwrap_or_default().trim_end())
    }

    /// Returns the error for a file or folder that is in no known language.
    fn unknown_language(&self, location: &Location) -> Error {
        let shown = text::path(&location.path);
        // A package is not at fault for a language that this machine lacks.
        if location.is_packaged {
            let unknown = format!("judge does not know the language of {shown}");
            return Error::new(ErrorKind::MissingToolchain, unknown).help("add it in judge.toml");
        }
        let extensions = self
            .languages
            .iter()
            .filter_map(|language| language.extensions().first());
        let known: BTreeSet<String> = extensions.map(|end| format!(".{end}")).collect();
        let what = if location.path.is_dir() {
            "holds no source".into()
        } else {
            format!("is neither a {} executable nor a source", os::SYSTEM.name())
        };
        Error::input(format!("{shown} {what} in a known language")).help(format!(
            "judge knows {}; give --lang NAME, add a language in judge.toml, or give `judge run` a command after `--`",
            Vec::from_iter(known).join(" ")
        ))
    }
}

/// Returns whether a file starts with a `#!` line, even if a byte-order mark comes first.
pub fn is_script(start: &[u8]) -> bool {
    let mut mark = [0; 2];
    text::cleaned(start).read_exact(&mut mark).is_ok() && mark == *b"#!"
}
