//! Finds a local checkout of library-checker-problems, and the problems in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::{os, text};

use crate::error::{LoadCause, LoadError};
use crate::format::library_checker::{self, COMMON_FOLDER};
use crate::format::native::Workspace;
use crate::shared::files::{canonical, entries, file_name};

/// The name that git gives a checkout.
const NAME: &str = "library-checker-problems";

/// A checkout of the problems.
pub struct Checkout {
    /// The canonical path of its folder.
    pub root: PathBuf,
    /// The folders of its problems, by name.
    problems: BTreeMap<String, Vec<PathBuf>>,
}

/// The folders in a folder. One that cannot be listed has none.
fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let mut folders = entries(folder).unwrap_or_default();
    folders.retain(|path| path.is_dir());
    folders
}

impl Checkout {
    /// Returns the checkout in this folder, or `None` if it is something else.
    pub fn at(folder: &Path) -> Option<Self> {
        if !folder.join(COMMON_FOLDER).is_dir() && !folder.ends_with(NAME) {
            return None;
        }
        let root = canonical(folder).ok()?;
        let mut problems: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for category in folders_in(&root) {
            for problem in folders_in(&category) {
                if library_checker::detect(&problem) {
                    problems
                        .entry(file_name(&problem))
                        .or_default()
                        .push(problem);
                }
            }
        }
        (!problems.is_empty()).then_some(Self { root, problems })
    }

    /// Looks in the library, beside it, among the workspace's problems, and in the tools' caches.
    /// `named` are the folders of the library that the user has named.
    pub fn find(library: &Path, named: &[PathBuf], workspace: &Workspace) -> Result<Self> {
        let mut places = Vec::new();
        for folder in [library]
            .into_iter()
            .chain(named.iter().map(PathBuf::as_path))
            .chain(library.parent())
        {
            places.push(folder.join(NAME));
            places.extend(folders_in(folder));
        }
        places.extend([workspace.problems.clone(), workspace.problems.join(NAME)]);
        places.push(library.join(".competitive-verifier/cache").join(NAME));
        let cache = os::cache_folder();
        places.extend(cache.map(|cache| cache.join("online-judge-tools").join(NAME)));
        places.iter().find_map(|place| Self::at(place)).ok_or_else(|| {
            let shown = text::path(named.first().map_or(library, PathBuf::as_path));
            let message = format!("the library in {shown} needs a checkout of {NAME}, and judge downloads nothing");
            let help = format!(
                "clone https://github.com/yosupo06/{NAME} beside the library, or name its folder: judge check {} CHECKOUT",
                os::quote(&shown)
            );
            LoadError::new(LoadCause::Missing, library, message).help(help).into()
        })
    }

    /// Returns the folder of a problem, or else the reason why there is none.
    pub fn problem(&self, name: &str) -> Result<&Path, String> {
        match self.problems.get(name).map(Vec::as_slice) {
            Some([folder]) => Ok(folder),
            Some(_) => Err(format!("the checkout has several problems called {name}")),
            None => Err(format!(
                "the checkout has no problem {name}; mend the mark, or update the checkout"
            )),
        }
    }
}
