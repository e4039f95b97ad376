//! Reads a library by the marks of oj-verify and competitive-verifier. Each marked file becomes a
//! solution that is shipped with the problem that it names.
//!
//! | File | Its job |
//! |---|---|
//! | `files.rs` | It finds the marked files, and the root of their library. |
//! | `marks.rs` | It reads the marks of one file. |
//! | `config.rs` | It reads the library's compiler flags. |
//! | `checkout.rs` | It finds the problems of Library Checker on this machine. |
//! | `library.rs` | It makes the problems. |

mod checkout;
mod config;
mod files;
mod library;
mod marks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::problem::Problem;

use super::{Format, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::own_tests::{OwnTests, Place};
use crate::shared::files::canonical;
use crate::{Loader, contest};
use checkout::Checkout;
use files::VerificationFile;
use library::Library;

/// No file shows that an archive holds a library.
pub const MARKER_FILES: &[&str] = &[];

/// The folders in which the two tools keep their settings, at the root of a library.
const TOOL_FOLDERS: [&str; 2] = [".verify-helper", ".competitive-verifier"];

/// Whether a folder is the root of a library, by the folder of either tool.
pub fn detect(folder: &Path) -> bool {
    TOOL_FOLDERS.iter().any(|name| folder.join(name).is_dir())
}

/// Reads a whole library, with the checkout that is found for it.
pub fn read(request: &ReadRequest<'_>, address: &Path) -> Result<Vec<Problem>> {
    let root = request.package.root.clone();
    let library = Library {
        files: files::find(&root, request.package.languages)?,
        root,
        ..Library::default()
    };
    if library.files.is_empty() {
        let error = LoadError::about(LoadCause::Missing, address, "has no verification files");
        return Err(error.help("such a file has a mark PROBLEM").into());
    }
    library.problems(None, request.workspace, &mut Vec::new())
}

impl Loader<'_> {
    /// Like [`load_all`](Self::load_all), but a name may also be a library, a part of one, or the
    /// checkout of its problems. With no names, a library around `current` stands in for a
    /// workspace that has no problems. It also returns notes for the user.
    pub fn load_with_libraries(
        &self,
        names: &[String],
        current: &Path,
    ) -> Result<(Vec<Problem>, Vec<String>)> {
        let known = self.workspace.problem_names()?;
        let mut libraries: BTreeMap<PathBuf, Library> = BTreeMap::new();
        let mut add_library = |path: &Path| -> Result<bool> {
            let files = self.verification_files(path)?;
            if !files.iter().any(|file| file.marks.names_tests()) {
                return Ok(false);
            }
            let root = files::root_of(path, current);
            let library = libraries.entry(root.clone()).or_default();
            library.root = root;
            library.files.extend(files);
            library
                .named_folders
                .extend(path.is_dir().then(|| path.to_owned()));
            Ok(true)
        };
        let (mut others, mut checkouts) = (Vec::new(), Vec::new());
        for name in names {
            let path = Path::new(name);
            if let Some(checkout) = Checkout::at(path) {
                checkouts.push(checkout);
            } else if !known.is_empty() && self.is_workspace(path) {
                add_library(&canonical(path)?)?;
                others.extend_from_slice(&known);
            } else if known.contains(name) || !path.exists() || !add_library(&canonical(path)?)? {
                others.push(name.clone());
            }
        }
        let root = files::root_of(current, current);
        let may_be_library = names.is_empty() && (detect(&root) || root.join(".git").exists());
        if may_be_library && known.is_empty() {
            add_library(&root)?;
        }
        if libraries.is_empty() {
            let mut problems = self.load_all(if checkouts.is_empty() { &others } else { names })?;
            if let (true, Some(first)) = (may_be_library, problems.first_mut()) {
                first.warnings.extend(self.unverified_files(&root));
            }
            return Ok((problems, Vec::new()));
        }
        if let [_, second, ..] = &checkouts[..] {
            let error = LoadError::about(
                LoadCause::InvalidLayout,
                &second.root,
                "is a second checkout",
            );
            return Err(error.help("give a library only one").into());
        }
        let (mut problems, mut notes) = (Vec::new(), Vec::new());
        for library in libraries.values() {
            problems.extend(library.problems(checkouts.first(), self.workspace, &mut notes)?);
        }
        for problem in &mut problems {
            self.apply_flags(problem)?;
        }
        for name in &others {
            problems.extend(self.load(name)?);
        }
        notes.dedup();
        Ok((problems, notes))
    }

    /// Returns whether a path is the root of the workspace, and is no problem itself.
    fn is_workspace(&self, path: &Path) -> bool {
        let mut root = self.workspace.root.iter();
        root.any(|root| judge_base::os::is_same_file(root, path))
            && (detect(path) || Format::of(path).is_plain())
    }

    /// Returns a warning if a library has marked files, which a check of the workspace's own
    /// problems leaves out.
    fn unverified_files(&self, root: &Path) -> Option<String> {
        let mut files = files::find(root, &self.workspace.languages).ok()?;
        // Without a tool's folder, a mark in a file of another name may be only a quotation.
        let has_tool_folder = detect(root);
        let is_meant = |path: &Path| has_tool_folder || text::slashed(path).contains(".test.");
        files.retain(|it| it.marks.names_tests() && is_meant(&it.path));
        files.retain(|it| !it.path.starts_with(&self.workspace.problems));
        let names = Vec::from_iter(files.iter().map(|file| text::path(&file.path)));
        (!names.is_empty()).then(|| {
            format!(
                "marked files are not judged: {}; `judge check {}` judges them too",
                text::list(&names, 3),
                judge_base::os::quote(&text::path(root))
            )
        })
    }

    /// Returns the tests that the marks of a source name, or `None` if it has no such mark.
    pub fn marked_tests(&self, source: &Path, current: &Path) -> Result<Option<OwnTests>> {
        let path = source.canonical().ok().filter(|path| path.is_file());
        let Some(path) = path else {
            return Ok(None);
        };
        let library = Library {
            root: files::root_of(&path, current),
            files: self.verification_files(&path)?,
            named_folders: Vec::new(),
        };
        if !library.files.iter().any(|file| file.marks.names_tests()) {
            return Ok(None);
        }
        let mut problem = library
            .problems(None, self.workspace, &mut Vec::new())?
            .remove(0);
        if problem
            .preparation
            .obstacle
            .as_ref()
            .is_some_and(|it| !it.is_fault)
        {
            return Ok(None);
        }
        self.apply_flags(&mut problem)?;
        Ok(Some(OwnTests {
            place: Place::Folder(problem.folder.clone()),
            problem,
        }))
    }

    /// Returns the verification files at a canonical path. A package or a contest has none,
    /// although its solutions may have marks.
    fn verification_files(&self, path: &Path) -> Result<Vec<VerificationFile>> {
        let holds_packages = || !Format::of(path).is_plain() || !contest::members(path).is_empty();
        if path.is_dir() && !detect(path) && holds_packages() {
            return Ok(Vec::new());
        }
        files::find(path, &self.workspace.languages)
    }
}
