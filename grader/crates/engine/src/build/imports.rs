//! Reads a program's files and follows their imports, as far as a source that is not trusted may
//! reach.
//!
//! The `--include` folders are treated as if their content lay in the program's own folder. So a
//! file has two paths: its place in the program, and its real path on the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::isolation::HiddenPaths;
use judge_model::problem::SourceTree;
use judge_model::program::{Language, Location, java};

use super::Builder;
use super::folders::{MAX_BYTES, MAX_FILES, program_files_in, too_large};
use super::source_trees::{Scanned, SourceTrees};

/// Returns the real paths of a source file and of the modules that it imports.
pub fn with_imports(file: &Path, language: &Language, builder: &Builder) -> Result<Vec<PathBuf>> {
    let path = file.canonical().map_err(Error::input)?;
    let mut gathering = Gathering::new(&Location::at(file), &path, language, builder);
    gathering.add(&path)?;
    Ok(gathering.real_paths.into_values().collect())
}

/// A file that an import may mean.
struct Module {
    /// The path at which the program expects the file.
    place: PathBuf,
    /// The path from which the file is read. It differs for a file of an included folder.
    real: PathBuf,
}

/// The files of one program, as they are collected.
pub struct Gathering<'a> {
    language: &'a Language,
    hidden: &'a HiddenPaths,
    trees: &'a SourceTrees,
    /// The source tree that the program lies in.
    tree: Option<&'a SourceTree>,
    /// The folders that the source tree and `--include` name.
    included: Vec<PathBuf>,
    /// The program's own file or folder.
    program: &'a Path,
    /// The folder beyond which nothing is imported, apart from the included folders.
    boundary: PathBuf,
    /// The folder in which the content of the included folders appears.
    include_root: PathBuf,
    /// Whether an import was found by way of `include_root`.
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
        let tree = builder.source_trees.around(program);
        let mut included = tree.map(|tree| tree.include.clone()).unwrap_or_default();
        let of_its_time = |folder: &PathBuf| builder.revisions.folder_for(program, folder);
        included.extend(builder.libraries.included.iter().map(of_its_time));
        // A header that is reached both as "../a.h" and as "lib/a.h" must stay one file, for
        // `#pragma once`.
        let is_included =
            |folder: &&Path| language.has_headers() && included.iter().any(|known| known == folder);
        let folder = folder_of(program);
        Self {
            language,
            hidden: &builder.hidden,
            trees: &builder.source_trees,
            tree,
            program,
            boundary: match tree {
                Some(tree) if location.import_root.is_none() => tree.root.clone(),
                _ => import_boundary(location, program),
            },
            include_root: folder
                .ancestors()
                .filter(is_included)
                .last()
                .unwrap_or(folder)
                .to_owned(),
            included,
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
        if let Some(bytes) = self.generated(real) {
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
        match self.tree {
            Some(_) => self.trees.scan_once(real, self.language, read),
            None => Ok(Arc::new(Scanned::of(read()?, self.language))),
        }
    }

    /// Returns the content of the header that the source tree has at this path in place of a file.
    fn generated(&self, path: &Path) -> Option<&'a Vec<u8>> {
        let tree = self.tree?;
        tree.generated.get(path.strip_prefix(&tree.root).ok()?)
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
            self.include_root.clone()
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
        let has_outer_root = !folders.contains(&self.include_root);
        if has_outer_root {
            folders.push(self.include_root.clone());
        }

        let mut modules = Vec::new();
        for folder in &folders {
            for candidate in &candidates {
                let place = without_dots(&folder.join(candidate));
                let found = if !candidate.ends_with('/') {
                    match self.file_at(place) {
                        Some(module) if module.place != importer => vec![module],
                        _ => Vec::new(),
                    }
                } else if place.starts_with(folder) && place != *folder {
                    self.package_at(place)
                } else {
                    Vec::new()
                };
                if has_outer_root && *folder == self.include_root && !found.is_empty() {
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

    /// Returns the real paths that a place may stand for: the place itself, and then the same
    /// relative path in each included folder.
    fn real_paths_of(&self, place: &Path) -> Vec<PathBuf> {
        let mut paths = vec![place.to_owned()];
        if let Ok(inside) = place.strip_prefix(&self.include_root) {
            paths.extend(self.included.iter().map(|folder| folder.join(inside)));
        }
        paths
    }

    /// Returns the first file at this place that the program may import.
    fn file_at(&self, place: PathBuf) -> Option<Module> {
        let real = self
            .real_paths_of(&place)
            .into_iter()
            .find(|path| self.generated(path).is_some() || self.may_import(path))?;
        Some(Module { place, real })
    }

    /// Returns the files of a package the first time that it is asked for, and none after that.
    fn package_at(&mut self, place: PathBuf) -> Vec<Module> {
        let mut folders = self.real_paths_of(&place);
        folders.retain(|folder| folder.is_dir() && !is_build_product(folder));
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
                    && self.may_import(&real)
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

    /// Returns whether the program may import a file. The source is not trusted, so the file must
    /// be code, lie within the boundary or an included folder, and be neither a test nor part of
    /// another solution.
    fn may_import(&self, path: &Path) -> bool {
        if !path.is_file() {
            return false;
        }
        let Ok(file) = path.canonical() else {
            return false;
        };
        let is_under = |top: &Path| {
            file.strip_prefix(top)
                .is_ok_and(|inside| !inside.iter().any(is_litter))
        };
        // As with `--allow-read`, a hidden folder such as a class's is cut out of a larger folder
        // that is named.
        let is_included = |top: &PathBuf| {
            let mut below_top = file.ancestors().take_while(|folder| folder != top);
            is_under(top) && !below_top.any(|folder| self.hidden.folders.contains(folder))
        };
        let is_other_solution =
            |path: &Path| self.hidden.programs.contains(path) && !self.program.starts_with(path);
        (is_under(&self.boundary) || self.included.iter().any(is_included))
            && !self.hidden.files.contains(&file)
            && !file.ancestors().any(is_other_solution)
            && (self.language.is_source(&file)
                || self.language.is_header(&file)
                || self.is_bare_header(&file))
    }

    /// Returns whether a file is a header with no extension, such as `atcoder/all`. Such a header
    /// is recognised by its own includes.
    fn is_bare_header(&self, file: &Path) -> bool {
        self.language.has_headers()
            && file.extension().is_none()
            && !self
                .language
                .imports(&String::from_utf8_lossy(&text::head(file, 4096)))
                .is_empty()
    }
}

/// Returns the folder that a program is, or else the one that holds it.
fn folder_of(program: &Path) -> &Path {
    if program.is_dir() {
        program
    } else {
        program.parent().unwrap_or(program)
    }
}

/// Returns the folder within which imports are followed: the project that holds the source, or else
/// the source's own folder.
fn import_boundary(location: &Location, path: &Path) -> PathBuf {
    if let Some(root) = &location.import_root {
        return root.clone();
    }
    let own = folder_of(path);
    let home = std::env::home_dir().and_then(|home| home.canonical().ok());
    let current = std::env::current_dir().ok();
    let below_home = own
        .ancestors()
        .take_while(|folder| folder.parent().is_some() && Some(*folder) != home.as_deref());
    let is_project = |folder: &&Path| {
        Some(*folder) == current.as_deref()
            || [".git", "judge.toml"]
                .iter()
                .any(|mark| folder.join(mark).exists())
    };
    below_home
        .filter(is_project)
        .last()
        .unwrap_or(own)
        .to_owned()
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
