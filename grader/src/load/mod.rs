//! Turns what a user names, a folder or a problem of the workspace, into a [`Problem`].

mod config;
mod folder;
mod native;
mod pairing;
mod workspace;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use workspace::Workspace;

use crate::error::{Error, Result};
use crate::problem::{Problem, Settings};

pub struct Loader<'a> {
    pub workspace: &'a Workspace,
    pub flags: &'a Settings,
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Its settings and programs are wanted, and its cases need not exist.
    Programs,
}

impl Loader<'_> {
    /// The named problems, or with no names all of the workspace's.
    pub fn load_all(&self, names: &[String]) -> Result<Vec<Problem>> {
        let names = if names.is_empty() { self.workspace.all_problems()? } else { names.to_vec() };
        names.iter().map(|name| self.load(name)).collect()
    }

    pub fn load(&self, name: &str) -> Result<Problem> {
        let mut problem = self.find(name)?;
        problem.address = name.to_owned();
        self.flags.apply_to(&mut problem)?;
        if self.extent == Extent::Whole {
            ensure_judgeable(&problem)?;
        }
        Ok(problem)
    }

    fn find(&self, name: &str) -> Result<Problem> {
        let known = self.workspace.problem_names()?;
        let path = Path::new(name);
        if known.iter().any(|known| known == name) {
            native::load(self.workspace, name, self.extent)
        } else if path.is_dir() {
            self.open_folder(&canonical(path)?)
        } else if path.exists() {
            Err(Error::input(format!("`{name}` is a file, not a problem"))
                .remedy(format!("name the problem or the folder of tests first: judge run FOLDER {name}")))
        } else if known.is_empty() || name.contains('/') {
            Err(Error::input(format!("there is no problem or folder `{name}`"))
                .remedy("give a folder of tests, or run judge inside a workspace (a folder with judge.toml)"))
        } else {
            Err(Error::input(format!("there is no problem or folder `{name}`")).suggest(name, &known))
        }
    }

    fn open_folder(&self, path: &Path) -> Result<Problem> {
        if path.join(native::FILE).is_file() {
            return native::load_folder(&Workspace::around(path)?, path, self.extent);
        }
        let mut problem = Problem::new(&file_name(path), path);
        folder::add_cases(&mut problem, path, self.extent)?;
        folder::score_evenly(&mut problem);
        self.workspace.defaults.apply_to(&mut problem)?;
        Ok(problem)
    }
}

fn ensure_judgeable(problem: &Problem) -> Result<()> {
    let unanswered = problem.cases.iter().filter(|case| case.answer.is_none() && problem.method.interactor.is_none());
    let unanswered: Vec<String> = unanswered.map(|case| crate::text::path(&case.input)).collect();
    if unanswered.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!("no answer for {}", crate::text::list(&unanswered, 5)))
        .remedy("put the answer beside each input, as NAME.out or NAME.ans, or remove the input"))
}

fn canonical(path: &Path) -> Result<PathBuf> {
    fs_err::canonicalize(path).map_err(Error::input)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What file managers, archivers and editors leave behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || name.ends_with('~')
        || matches!(name, "__MACOSX" | "__pycache__" | "Thumbs.db" | "desktop.ini")
}

/// What a folder holds, in natural order and without litter. A folder that does not exist holds nothing.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs_err::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(Error::input)?;
    paths.retain(|path| !is_litter(&file_name(path)));
    paths.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
    Ok(paths)
}

/// A settings file as text, however it was saved.
fn read_text(path: &Path) -> Result<String> {
    const MOST_BYTES: u64 = 16 << 20;
    let file = fs_err::File::open(path).map_err(Error::input)?;
    if file.metadata()?.len() > MOST_BYTES {
        return Err(Error::input("a settings file may be at most 16 MiB").about(crate::text::path(path)));
    }
    let mut bytes = Vec::new();
    crate::text::cleaned(file).read_to_end(&mut bytes).map_err(Error::input)?;
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::input(format!("{}:{line}: this is not UTF-8 text", crate::text::path(path)))
            .remedy("save the file as UTF-8")
    })
}
