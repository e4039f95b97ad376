//! Finds the [`SourceTree`] that a program lies in, and remembers what is in the files of such
//! trees. Hundreds of programs may import one header there, and scanning it is slow.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::sync::lock;
use judge_model::problem::{Problem, SourceTree};
use judge_model::program::{Language, Source};

use super::BuildPlan;

/// A source or a header, with what gathering needs to know of it.
pub(super) struct Scanned {
    pub bytes: Vec<u8>,
    /// Its text without comments.
    pub code: String,
    pub has_main: bool,
    pub imports: Vec<String>,
}

impl Scanned {
    pub fn of(bytes: Vec<u8>, language: &Language) -> Self {
        let code = language.without_comments(&bytes);
        Self {
            has_main: language.has_main(&code),
            imports: Vec::from_iter(language.imports(&code).into_iter().map(str::to_owned)),
            code,
            bytes,
        }
    }
}

/// The source trees of the problems of one command.
#[derive(Default)]
pub struct SourceTrees {
    by_root: BTreeMap<PathBuf, Arc<SourceTree>>,
    /// The files that have been scanned, by their real path and their language.
    scanned: Mutex<BTreeMap<(PathBuf, String), Arc<Scanned>>>,
}

impl SourceTrees {
    /// Adds the trees of a problem.
    pub fn add(&mut self, problem: &Problem) {
        for tree in &problem.preparation.source_trees {
            self.by_root.insert(tree.root.clone(), tree.clone());
        }
    }

    /// Returns the innermost tree around a canonical path.
    pub(super) fn around(&self, path: &Path) -> Option<&SourceTree> {
        let tree = path.ancestors().find_map(|folder| self.by_root.get(folder));
        tree.map(|tree| &**tree)
    }

    /// Returns a file as it was when it was first asked for. `read` gives its content.
    pub(super) fn scan_once(
        &self,
        file: &Path,
        language: &Language,
        read: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Arc<Scanned>> {
        let key = (file.to_owned(), language.name.clone());
        if let Some(known) = lock(&self.scanned).get(&key) {
            return Ok(known.clone());
        }
        let scanned = Arc::new(Scanned::of(read()?, language));
        Ok(lock(&self.scanned).entry(key).or_insert(scanned).clone())
    }

    /// Adds the compiler options of the tree that a program lies in to the program's plan.
    pub(super) fn add_options(&self, source: &Source, build_plan: &mut BuildPlan) {
        if !self.by_root.is_empty()
            && let BuildPlan::Sources { language, .. } = build_plan
            && language.is("cpp")
            && let Some(path) = source.path().and_then(|path| path.canonical().ok())
            && let Some(tree) = self.around(&path)
            && !tree.cpp_options.is_empty()
        {
            *language = Arc::new(language.with_compiler_options(&tree.cpp_options));
        }
    }
}
