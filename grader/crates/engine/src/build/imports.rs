//! Reads a program's files and follows their imports, as far as its [`Reach`] allows.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::isolation::HiddenPaths;
use judge_model::program::{Language, Location, java};

use super::Builder;
use super::folders::{MAX_BYTES, MAX_FILES, program_files_in, too_large};
use super::reach::{Module, Reach, folder_of};
use super::source_trees::{Scanned, SourceTrees};

/// Returns the real paths of a source file and of the modules that it imports.
pub fn with_imports(file: &Path, language: &Language, builder: &Builder) -> Result<Vec<PathBuf>> {
    let path = file.canonical().map_err(Error::input)?;
    let mut gathering = Gathering::new(&Location::at(file), &path, language, builder);
    gathering.add(&path)?;
    Ok(gathering.real_paths.into_values().collect())
}

/// The files of one program, as they are collected.
pub struct Gathering<'a> {
    language: &'a Language,
    hidden: &'a HiddenPaths,
    trees: &'a SourceTrees,
    /// The program's own file or folder.
    program: &'a Path,
    reach: Reach<'a>,
    /// Whether an import was found by way of [`Reach::include_root`].
    uses_include_root: bool,
    /// The content of each file, by its place.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The real path of each source and header that has been read, by its place.
    pub real_paths: BTreeMap<PathBuf, PathBuf>,
    /// The places of the files that another file imports.
    imported: BTreeSet<PathBuf>,
    /// The places of the files that have an entry point.
    entry_points: BTreeSet<PathBuf>,
    /// The packages that have been listed and the files that have been refused. Neither is read
    /// twice.
    visited: BTreeSet<PathBuf>,
    /// The total size of the files that have been opened.
    bytes: u64,
}

impl<'a> Gathering<'a> {
    /// Starts with no files. `program` is the canonical path of the file or folder at `location`.
    pub fn new(
        location: &Location,
        program: &'a Path,
        language: &'a Language,
        builder: &'a Builder,
    ) -> Self {
        Self {
            language,
            hidden: &builder.hidden,
            trees: &builder.source_trees,
            program,
            reach: Reach::new(location, program, language, builder),
            uses_include_root: false,
            files: BTreeMap::new(),
            real_paths: BTreeMap::new(),
            imported: BTreeSet::new(),
            entry_points: BTreeSet::new(),
            visited: BTreeSet::new(),
            bytes: 0,
        }
    }

    /// Adds one of the program's own sources, and all that it imports.
    pub fn add(&mut self, first: &Path) -> Result<()> {
        let mut pending = vec![Module {
            place: first.to_owned(),
            real: first.to_owned(),
        }];
        while let Some(Module { place, real }) = pending.pop() {
            if self.files.contains_key(&place) || self.visited.contains(&place) {
                continue;
            }
            let scanned = self.scan(&real)?;
            if !place.starts_with(self.program) && !self.is_module(&place, &scanned) {
                self.visited.insert(place);
                continue;
            }
            if scanned.has_main {
                self.entry_points.insert(place.clone());
            }
            pending.extend(self.modules_of(&place, &scanned));
            self.real_paths.insert(place.clone(), real);
            self.files.insert(place, scanned.bytes.clone());
        }
        Ok(())
    }

    /// Reads a source or a header, and finds its imports.
    fn scan(&mut self, real: &Path) -> Result<Arc<Scanned>> {
        if let Some(bytes) = self.reach.generated(real) {
            return Ok(Arc::new(Scanned::of(bytes.clone(), self.language)));
        }
        let file = self.open(real)?;
        let read = || {
            let mut bytes = Vec::new();
            text::cleaned(file)
                .read_to_end(&mut bytes)
                .map_err(Error::input)?;
            Ok(bytes)
        };
        match self.reach.tree {
            Some(_) => self.trees.scan_once(real, self.language, read),
            None => Ok(Arc::new(Scanned::of(read()?, self.language))),
        }
    }

    /// Adds a file that is not code, byte for byte.
    pub fn add_data(&mut self, file: &Path) -> Result<()> {
        if !self.files.contains_key(file) && !self.hidden.files.contains(&file.canonical()?) {
            let mut bytes = Vec::new();
            self.open(file)?
                .read_to_end(&mut bytes)
                .map_err(Error::input)?;
            self.files.insert(file.to_owned(), bytes);
        }
        Ok(())
    }

    /// Returns the folder to which the names in the bundle are relative. It holds all the files.
    pub fn root(&self) -> PathBuf {
        let first = self
            .files
            .keys()
            .next()
            .and_then(|file| file.parent())
            .unwrap_or(Path::new("/"));
        let mut folder = if self.uses_include_root {
            self.reach.include_root.clone()
        } else {
            first.to_owned()
        };
        for file in self.files.keys() {
            while !file.starts_with(&folder) && folder.pop() {}
        }
        folder
    }

    /// Chooses the main source. It prefers one named `main`, then one with an entry point, then one
    /// that no other imports, and then the one nearest to the top folder.
    pub fn entry_point<'s>(&self, sources: &[&'s PathBuf]) -> Option<&'s PathBuf> {
        let rank = |file: &&PathBuf| {
            let stem = file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            let is_named_main = stem.trim_matches('_') == "main";
            (
                !is_named_main,
                !self.entry_points.contains(*file),
                self.imported.contains(*file),
                file.iter().count(),
            )
        };
        sources.iter().copied().min_by_key(rank)
    }

    /// Opens a file, and fails if it makes the program too large.
    fn open(&mut self, file: &Path) -> Result<fs_err::File> {
        let opened = fs_err::File::open(file).map_err(Error::input)?;
        self.bytes += opened.metadata()?.len();
        if self.bytes > MAX_BYTES || self.files.len() >= MAX_FILES {
            return Err(too_large(self.program));
        }
        Ok(opened)
    }

    /// Returns whether a file from outside the program may be a part of it. A compiled source with
    /// an entry point of its own is another solution, but a script or a Java class may have one for
    /// its own tests.
    fn is_module(&self, file: &Path, scanned: &Scanned) -> bool {
        if java::is_java(file) {
            return java::declares_its_name(file, &scanned.code);
        }
        self.language.is_script() || !self.language.is_source(file) || !scanned.has_main
    }

    /// Returns the files that a source's imports may mean.
    fn modules_of(&mut self, importer: &Path, scanned: &Scanned) -> Vec<Module> {
        let Scanned { code, imports, .. } = scanned;
        let mut folders = BTreeSet::from([
            folder_of(self.program),
            importer.parent().unwrap_or(importer),
        ]);
        let candidates = if java::is_java(importer) {
            folders.extend(java::source_root(importer, code));
            java::possible_sources(code)
        } else {
            imports
                .iter()
                .flat_map(|name| self.candidates(importer, name))
                .collect()
        };
        let mut folders: Vec<PathBuf> = folders.into_iter().map(Path::to_owned).collect();
        let has_outer_root = !folders.contains(&self.reach.include_root);
        if has_outer_root {
            folders.push(self.reach.include_root.clone());
        }

        let mut modules = Vec::new();
        for folder in &folders {
            for candidate in &candidates {
                let place = without_dots(&folder.join(candidate));
                let found = if !candidate.ends_with('/') {
                    match self.reach.file_at(place) {
                        Some(module) if module.place != importer => vec![module],
                        _ => Vec::new(),
                    }
                } else if place.starts_with(folder) && place != *folder {
                    self.package_at(place)
                } else {
                    Vec::new()
                };
                if has_outer_root && *folder == self.reach.include_root && !found.is_empty() {
                    self.uses_include_root = true;
                }
                modules.extend(found);
            }
        }
        self.imported
            .extend(modules.iter().map(|module| module.place.clone()));
        modules
    }

    /// Returns the relative paths that an imported name may stand for. One that ends in `/` is a
    /// whole package.
    fn candidates(&self, importer: &Path, name: &str) -> Vec<String> {
        let name = match name
            .strip_prefix('<')
            .and_then(|name| name.strip_suffix('>'))
        {
            // `<string.h>` is the system's header, even if a file of that name lies beside the
            // source.
            Some(header) if Path::new("/usr/include").join(header).is_file() => return Vec::new(),
            Some(header) => header,
            None => name,
        };
        let stem = importer.file_stem().unwrap_or_default().to_string_lossy();
        // This is the package in `package.module as alias`.
        let package = name.split([' ', '.']).next().unwrap_or(name);
        let spellings = [
            name,
            package,
            &package.to_lowercase(),
            &name.replace('.', "/"),
        ]
        .map(str::to_owned);
        let other_forms = self.language.modules().iter().map(String::as_str);
        let mut candidates = Vec::new();
        for form in std::iter::once("{}").chain(other_forms) {
            for spelling in &spellings {
                let candidate = form.replace("{stem}", &stem).replace("{}", spelling);
                if !spelling.is_empty() && !candidate.starts_with('/') {
                    candidates.push(candidate);
                }
            }
        }
        candidates
    }

    /// Returns the files of a package the first time that it is asked for, and none after that.
    fn package_at(&mut self, place: PathBuf) -> Vec<Module> {
        let folders = self.reach.folders_at(&place);
        if folders.is_empty() || !self.visited.insert(place.clone()) {
            return Vec::new();
        }
        let mut modules = Vec::new();
        // The last of two modules with one place is the one that is read.
        for folder in folders.iter().rev() {
            // A folder that is too large for a package is passed over. It only has a package's
            // name, as a folder `math/` full of tests may.
            for real in program_files_in(folder, folder, false).unwrap_or_default() {
                if let Ok(inside) = real.strip_prefix(folder)
                    && self.reach.may_import(&real)
                {
                    modules.push(Module {
                        place: place.join(inside),
                        real,
                    });
                }
            }
        }
        modules
    }
}

/// Resolves `.` and `..` but no link, so that a file keeps the name by which it was imported.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}
