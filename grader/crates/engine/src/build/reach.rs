//! Decides which files a source may import. The source is not trusted.
//!
//! The `--include` folders are treated as if their content lay in the program's own folder. So a
//! file has two paths: its place in the program, and its real path on the disk.

use std::path::{Path, PathBuf};

use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::isolation::HiddenPaths;
use judge_model::problem::SourceTree;
use judge_model::program::{Language, Location};

use super::Builder;

/// A file that an import may mean.
pub struct Module {
    /// The path at which the program expects the file.
    pub place: PathBuf,
    /// The path from which the file is read. It differs for a file of an included folder.
    pub real: PathBuf,
}

/// The files that one program may import.
pub struct Reach<'a> {
    language: &'a Language,
    hidden: &'a HiddenPaths,
    /// The source tree that the program lies in.
    pub tree: Option<&'a SourceTree>,
    /// The folders that the source tree and `--include` name.
    included: Vec<PathBuf>,
    /// The program's own file or folder.
    program: &'a Path,
    /// The folder beyond which nothing is imported, apart from the included folders.
    boundary: PathBuf,
    /// The folder in which the content of the included folders appears.
    pub include_root: PathBuf,
}

impl<'a> Reach<'a> {
    /// `program` is the canonical path of the file or folder at `location`.
    pub fn new(
        location: &Location,
        program: &'a Path,
        language: &'a Language,
        builder: &'a Builder,
    ) -> Self {
        let tree = builder.source_trees.around(program);
        let mut included = tree.map(|tree| tree.include.clone()).unwrap_or_default();
        included.extend(
            builder
                .revisions
                .included_by(program, &builder.libraries.included),
        );
        // A header that is reached both as "../a.h" and as "lib/a.h" must stay one file, for
        // `#pragma once`.
        let is_included =
            |folder: &&Path| language.has_headers() && included.iter().any(|known| known == folder);
        let folder = folder_of(program);
        Self {
            language,
            hidden: &builder.hidden,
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
        }
    }

    /// Returns the content of the header that the source tree has at this path in place of a file.
    pub fn generated(&self, path: &Path) -> Option<&'a Vec<u8>> {
        let tree = self.tree?;
        tree.generated.get(path.strip_prefix(&tree.root).ok()?)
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
    pub fn file_at(&self, place: PathBuf) -> Option<Module> {
        let real = self
            .real_paths_of(&place)
            .into_iter()
            .find(|path| self.generated(path).is_some() || self.may_import(path))?;
        Some(Module { place, real })
    }

    /// Returns the real folders that may hold a package at this place.
    pub fn folders_at(&self, place: &Path) -> Vec<PathBuf> {
        let mut folders = self.real_paths_of(place);
        folders.retain(|folder| folder.is_dir() && !is_build_product(folder));
        folders
    }

    /// Returns whether the program may import a file. The source is not trusted, so the file must
    /// be code, lie within the boundary or an included folder, and be neither a test nor part of
    /// another solution.
    pub fn may_import(&self, path: &Path) -> bool {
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
pub fn folder_of(program: &Path) -> &Path {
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
