//! Gathers the sources of one program: a file with the local modules that it imports, or a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Language, Languages, Location, SCRIPTED, SCRIPTS, java};
use crate::cache::Digest;
use crate::error::{Error, Fault, Result};
use crate::litter::is_litter;
use crate::sandbox::Secrets;
use crate::text;

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 32 << 20;

/// All that a compiler gets to see, so its hash is the hash of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub language: String,
    pub main: PathBuf,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bundle {
    /// `None` if nothing there is in a known language.
    pub fn gather(location: &Location, languages: &Languages, secrets: &Secrets) -> Result<Option<Self>> {
        let path = fs_err::canonicalize(&location.path).map_err(Error::input)?;
        let bound = location.fence.as_deref().filter(|_| location.is_packaged).unwrap_or(&path);
        let own = if path.is_dir() { files_in(&path, bound)? } else { vec![path.clone()] };
        let named = location.language.as_deref().map(|name| languages.named(name).map_err(|_| unknown(name)));
        let Some(language) = &named.transpose()?.or_else(|| commonest_language(&own, languages).cloned()) else {
            return Ok(None);
        };
        let is_script = |file: &Path| language.name == SCRIPTED && SCRIPTS.iter().any(|name| file == path.join(name));
        // A language that is named outright takes a lone file whatever its extension.
        let is_source = |file: &Path| language.is_source(file) || is_script(file) || file == path;
        let mut gathering = Gathering::new(location, &path, language, secrets);
        let is_code = |file: &&PathBuf| is_source(file) || language.is_header(file);
        for file in own.iter().filter(is_code).filter(|file| !secrets.files.contains(*file)) {
            gathering.add(file)?;
        }
        for file in own.iter().filter(|file| location.is_packaged && !is_code(file)) {
            gathering.add_data(file)?;
        }
        let sources: Vec<&PathBuf> = own.iter().filter(|file| is_source(file)).collect();
        let is_entry = |file: &&&PathBuf| {
            let entry = location.entry.as_deref().unwrap_or_default();
            !entry.is_empty() && (file.ends_with(entry) || file.with_extension("").ends_with(entry.replace('.', "/")))
        };
        let main = match sources.iter().find(is_entry) {
            Some(&entry) => entry.clone(),
            None if sources.is_empty() => return Ok(None),
            None => gathering.entry_point(&sources).clone(),
        };
        let root = common_folder(gathering.files.keys().chain([&main]));
        let relative = |file: &Path| plain_name(file.strip_prefix(&root).unwrap_or(file));
        let files = gathering.files.into_iter().map(|(file, bytes)| (relative(&file), bytes)).collect();
        Ok(Some(Self { language: language.name.clone(), main: relative(&main), files }))
    }

    pub fn digest(&self) -> Result<Digest> {
        let files: Vec<_> = self.files.iter().map(|(name, bytes)| (name, Digest::of_bytes(bytes))).collect();
        Digest::of(&(&self.language, &self.main, files))
    }

    /// The sources to name to a compiler: the main one, then those that no other includes as text.
    pub fn units(&self, language: &Language) -> Vec<&Path> {
        let texts: Vec<_> = self.files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
        let included: BTreeSet<_> =
            texts.iter().flat_map(|text| language.imports(text)).flat_map(|name| Path::new(name).file_name()).collect();
        let is_unit = |file: &&PathBuf| {
            language.is_source(file)
                && **file != self.main
                && !file.file_name().is_some_and(|name| included.contains(name))
        };
        [&self.main].into_iter().chain(self.files.keys().filter(is_unit)).map(PathBuf::as_path).collect()
    }
}

/// The host paths of a source file and of the local modules that it imports.
pub fn with_imports(file: &Path, language: &Language, secrets: &Secrets) -> Result<Vec<PathBuf>> {
    let path = fs_err::canonicalize(file).map_err(Error::input)?;
    let mut gathering = Gathering::new(&Location::at(file), &path, language, secrets);
    gathering.add(&path)?;
    Ok(gathering.files.into_keys().collect())
}

struct Gathering<'a> {
    language: &'a Language,
    secrets: &'a Secrets,
    /// The program's own file or folder.
    home: &'a Path,
    reach: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    imported: BTreeSet<PathBuf>,
    bytes: u64,
}

impl<'a> Gathering<'a> {
    fn new(location: &Location, home: &'a Path, language: &'a Language, secrets: &'a Secrets) -> Self {
        let reach = reach(location, home);
        Self { language, secrets, home, reach, files: BTreeMap::new(), imported: BTreeSet::new(), bytes: 0 }
    }

    fn add(&mut self, first: &Path) -> Result<()> {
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

    fn add_data(&mut self, file: &Path) -> Result<()> {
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
        !inside.iter().any(|part| is_litter(&part.to_string_lossy()))
            && !self.secrets.files.contains(file)
            && !file.ancestors().any(is_others)
            && (self.language.is_source(file) || self.language.is_header(file) || self.is_bare_header(file))
    }

    /// A header such as `atcoder/all` has no extension, and is known by including others.
    fn is_bare_header(&self, file: &Path) -> bool {
        const START_BYTES: u64 = 4096;
        let mut start = Vec::new();
        self.language.has_headers()
            && file.extension().is_none()
            && std::fs::File::open(file).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok()
            && !self.language.imports(&String::from_utf8_lossy(&start)).is_empty()
    }

    /// The source named `main`; else the one with an entry point that no other imports.
    fn entry_point<'s>(&self, sources: &[&'s PathBuf]) -> &'s PathBuf {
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
fn files_in(folder: &Path, bound: &Path) -> Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let bound = fs_err::canonicalize(bound).map_err(Error::input)?;
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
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

fn unknown(language: &str) -> Error {
    Error::new(Fault::MissingToolchain, format!("judge does not know the language `{language}`"))
        .remedy("add it in judge.toml")
}

fn too_large(path: &Path) -> Error {
    Error::input(format!(
        "{} is too large: a program may have {MOST_FILES} files and 32 MiB of source",
        text::path(path)
    ))
}

fn commonest_language<'a>(files: &[PathBuf], languages: &'a Languages) -> Option<&'a Arc<Language>> {
    let found: Vec<&Arc<Language>> = files.iter().filter_map(|file| languages.of_file(file)).collect();
    found.iter().rev().max_by_key(|language| found.iter().filter(|other| Arc::ptr_eq(other, language)).count()).copied()
}

fn common_folder<'a>(mut files: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let mut folder = files.next().and_then(|file| file.parent()).unwrap_or(Path::new("/")).to_owned();
    for file in files {
        while !file.starts_with(&folder) && folder.pop() {}
    }
    folder
}

/// A name that compilers take: UTF-8, no option or response file, and with its extension in lower case.
fn plain_name(file: &Path) -> PathBuf {
    let name = file.to_string_lossy();
    let mut name =
        PathBuf::from(name.strip_prefix(['-', '@']).map_or_else(|| name.to_string(), |rest| format!("x{rest}")));
    if let Some(extension) =
        name.extension().filter(|extension| extension.len() > 1).map(|extension| extension.to_ascii_lowercase())
    {
        name.set_extension(extension);
    }
    name
}
