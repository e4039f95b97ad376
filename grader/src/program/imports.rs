//! Reads a program's files and follows their imports, as far as a source that is not trusted may reach.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::{Language, Location, java};
use crate::error::{Error, Result};
use crate::litter::is_litter;
use crate::sandbox::Secrets;
use crate::text;

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 32 << 20;

/// The host paths of a source file and of the local modules that it imports.
pub fn with_imports(file: &Path, language: &Language, secrets: &Secrets) -> Result<Vec<PathBuf>> {
    let path = fs_err::canonicalize(file).map_err(Error::input)?;
    let mut gathering = Gathering::new(&Location::at(file), &path, language, secrets);
    gathering.add(&path)?;
    Ok(gathering.files.into_keys().collect())
}

pub struct Gathering<'a> {
    language: &'a Language,
    secrets: &'a Secrets,
    /// The program's own file or folder.
    home: &'a Path,
    reach: PathBuf,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    imported: BTreeSet<PathBuf>,
    bytes: u64,
}

impl<'a> Gathering<'a> {
    pub fn new(location: &Location, home: &'a Path, language: &'a Language, secrets: &'a Secrets) -> Self {
        let reach = reach(location, home);
        Self { language, secrets, home, reach, files: BTreeMap::new(), imported: BTreeSet::new(), bytes: 0 }
    }

    pub fn add(&mut self, first: &Path) -> Result<()> {
        let mut pending = vec![first.to_owned()];
        while let Some(file) = pending.pop() {
            if self.files.contains_key(&file) {
                continue;
            }
            let bytes = self.read(&file)?;
            let text = String::from_utf8_lossy(&bytes);
            // A source with its own entry point is another solution, not a module.
            if file != first && !file.starts_with(self.home) && self.is_other_program(&file, &text) {
                continue;
            }
            let own_classes = java::declared_classes(&file, &text);
            let names: BTreeSet<&str> = self.language.imports(&text).into_iter().collect();
            for name in names.difference(&own_classes) {
                let found = self.resolve(&file, name);
                self.imported.extend(found.iter().filter(|module| **module != file).cloned());
                pending.extend(found);
            }
            self.files.insert(file, bytes);
        }
        Ok(())
    }

    pub fn add_data(&mut self, file: &Path) -> Result<()> {
        if !self.files.contains_key(file) && !self.secrets.files.contains(&fs_err::canonicalize(file)?) {
            let mut bytes = Vec::new();
            self.open(file)?.read_to_end(&mut bytes).map_err(Error::input)?;
            self.files.insert(file.to_owned(), bytes);
        }
        Ok(())
    }

    fn open(&mut self, file: &Path) -> Result<fs_err::File> {
        let opened = fs_err::File::open(file).map_err(Error::input)?;
        self.bytes += opened.metadata()?.len();
        if self.bytes > MOST_BYTES || self.files.len() >= MOST_FILES {
            return Err(too_large(self.home));
        }
        Ok(opened)
    }

    fn read(&mut self, file: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        text::cleaned(self.open(file)?).read_to_end(&mut bytes).map_err(Error::input)?;
        Ok(bytes)
    }

    /// Scripts are spared: a module of theirs often has a main block for its own tests.
    fn is_other_program(&self, file: &Path, text: &str) -> bool {
        !self.language.is_script() && self.language.is_source(file) && self.language.has_main(text)
    }

    /// The files that an import means, from beside the importer or beside the program.
    fn resolve(&self, importer: &Path, name: &str) -> Vec<PathBuf> {
        let stem = importer.file_stem().unwrap_or_default().to_string_lossy();
        // Of `package.module as alias`, the package.
        let package = name.split([' ', '.']).next().unwrap_or(name);
        let spellings = [name, package, &package.to_lowercase(), &name.replace('.', "/")].map(str::to_owned);
        let forms = ["{}"].into_iter().chain(self.language.modules().iter().map(String::as_str));
        let candidates: BTreeSet<String> = forms
            .flat_map(|form| spellings.iter().filter(|name| !name.is_empty()).map(move |name| (form, name)))
            .map(|(form, name)| form.replace("{stem}", &stem).replace("{}", name))
            .filter(|candidate| !candidate.starts_with('/'))
            .collect();
        let program_folder = if self.home.is_dir() { Some(self.home) } else { self.home.parent() };
        let mut found = Vec::new();
        for folder in BTreeSet::from([importer.parent(), program_folder]).into_iter().flatten() {
            for candidate in &candidates {
                let path = without_dots(&folder.join(candidate));
                if path.is_file() {
                    found.push(path);
                } else if candidate.ends_with('/') && path.starts_with(folder) && path != folder {
                    // A folder too large for a package only shares its name with one, as `math/` full of tests may.
                    found.extend(files_in(&path, &path).unwrap_or_default());
                }
            }
        }
        found.retain(|file| file.canonicalize().is_ok_and(|real| self.may_import(&real)));
        found
    }

    /// The source is not trusted, so it gets only code, from within reach, that is no other solution's.
    fn may_import(&self, file: &Path) -> bool {
        let Ok(inside) = file.strip_prefix(&self.reach) else { return false };
        let is_others = |path: &Path| self.secrets.programs.contains(path) && !self.home.starts_with(path);
        !inside.iter().any(is_litter)
            && !self.secrets.files.contains(file)
            && !file.ancestors().any(is_others)
            && (self.language.is_source(file) || self.language.is_header(file) || self.is_bare_header(file))
    }

    /// A header such as `atcoder/all` has no extension, and is known by including others.
    fn is_bare_header(&self, file: &Path) -> bool {
        self.language.has_headers()
            && file.extension().is_none()
            && !self.language.imports(&String::from_utf8_lossy(&text::head(file, 4096))).is_empty()
    }

    /// The source named `main`; else the one with an entry point that no other imports.
    pub fn entry_point<'s>(&self, sources: &[&'s PathBuf]) -> &'s PathBuf {
        let rank = |file: &&&PathBuf| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let has_main =
                || self.files.get(**file).is_some_and(|bytes| self.language.has_main(&String::from_utf8_lossy(bytes)));
            (stem.trim_matches('_') != "main", sources.len() > 1 && !has_main(), self.imported.contains(**file))
        };
        sources.iter().min_by_key(rank).unwrap_or(&sources[0])
    }
}

/// How far imports are followed: within the project that holds the source, or else its own folder.
fn reach(location: &Location, path: &Path) -> PathBuf {
    let own = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let current = std::env::current_dir().ok();
    let below_home = own.ancestors().take_while(|folder| folder.parent().is_some() && Some(*folder) != home.as_deref());
    let is_project = |folder: &&Path| {
        Some(*folder) == current.as_deref() || [".git", "judge.toml"].iter().any(|mark| folder.join(mark).exists())
    };
    location.fence.clone().unwrap_or_else(|| below_home.filter(is_project).last().unwrap_or(own).to_owned())
}

/// Resolves `.` and `..` but no link, so that a file keeps the name by which it was imported.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
        plain
    })
}

/// The regular files of a folder. Links count only if they stay inside `bound`.
pub fn files_in(folder: &Path, bound: &Path) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let bound = fs_err::canonicalize(bound).map_err(Error::input)?;
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_litter(entry.file_name())) {
        let path = entry.map_err(Error::input)?.into_path();
        if path.canonicalize().is_ok_and(|real| real.starts_with(&bound) && real.is_file()) {
            files.push(path);
        }
        if files.len() > MOST_FILES {
            return Err(too_large(folder));
        }
    }
    Ok(files)
}

fn too_large(path: &Path) -> Error {
    Error::input(format!(
        "{} is too large: a program may have {MOST_FILES} files and 32 MiB of source",
        text::path(path)
    ))
}
