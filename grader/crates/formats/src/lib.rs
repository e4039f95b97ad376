//! Turns what a user names, a folder, a package, a contest or a problem of the workspace, into [`Problem`]s.

mod archive;
pub mod class;
mod config;
mod detect;
mod folder;
mod hydro;
mod kattis;
mod native;
mod package;
mod pairing;
mod polygon;
mod role_words;
pub mod unanswered;
mod workspace;
mod yaml;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::folder::entries;
use judge_base::litter::is_litter;
use judge_base::text;
use judge_model::problem::{Problem, Protocol, Settings};

use detect::Format;
use package::Package;

pub use workspace::Workspace;

pub struct Loader<'a> {
    pub workspace: &'a Workspace,
    pub cache: &'a Cache,
    pub cancel: &'a CancelToken,
    pub flags: &'a Settings,
    pub load_mode: LoadMode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadMode {
    Whole,
    /// Its settings and programs are wanted, and its cases need not exist.
    Programs,
}

impl Loader<'_> {
    /// The named problems, or with no names all of the workspace's.
    pub fn load_all(&self, names: &[String]) -> Result<Vec<Problem>> {
        let names = if names.is_empty() {
            self.workspace.all_problems()?
        } else {
            names.to_vec()
        };
        let mut problems = Vec::new();
        names
            .iter()
            .try_for_each(|name| self.load(name).map(|found| problems.extend(found)))?;
        Ok(problems)
    }

    /// The problem, or those of a contest.
    pub fn load(&self, name: &str) -> Result<Vec<Problem>> {
        let mut problems = self.find(name)?;
        for problem in &mut problems {
            self.flags.apply_to(problem)?;
            let task = &mut problem.task;
            // The user's own program goes by its exit code, even where the package's would not.
            if self.flags.interactor.is_some()
                || (self.flags.checker.is_some() && task.interactor.is_none())
            {
                task.rules.verdict_from_message = false;
            }
            if task.rules.protocol == Protocol::Cms && task.interactor.is_some() {
                return Err(package::unsupported("an interactor in the CMS protocol")
                    .context(&problem.name)
                    .help("write it for the testlib or the Kattis protocol"));
            }
        }
        Ok(problems)
    }

    fn find(&self, name: &str) -> Result<Vec<Problem>> {
        let known = self.workspace.problem_names()?;
        let path = Path::new(name);
        let listed = self.workspace.problems.join(name);
        let addressed = |problem| {
            Ok(vec![Problem {
                address: name.to_owned(),
                ..problem
            }])
        };
        if known.iter().any(|known| known == name) {
            match detect::format_of(&listed).filter(|&format| format != Format::Native) {
                Some(format) => {
                    addressed(self.open_problem(&canonical(&listed)?, name, Some(format))?)
                }
                None => addressed(native::load(self.workspace, name, self.load_mode)?),
            }
        } else if path.is_dir() {
            let folder = canonical(path)?;
            let (home, own_name) = (Workspace::around(&folder)?, file_name(&folder));
            // A problem's test data stands for the problem, with its checker and limits.
            if home.root.is_some()
                && home
                    .testdata
                    .join(&own_name)
                    .canonicalize()
                    .is_ok_and(|data| data == folder)
            {
                return addressed(native::load(&home, &own_name, self.load_mode)?);
            }
            self.open_folder(&folder, &own_name, path)
        } else if let Some(archive) = path
            .ancestors()
            .find(|archive| archive::is_archive(archive))
        {
            self.open_archive(archive, path)
        } else if path.exists() {
            Err(Error::input(format!("`{name}` is a file, not a problem")).help(
                "a PROBLEM is a name or a folder of tests, as in: judge run tests/ sol.cpp; --case picks one case",
            ))
        } else if known.is_empty() || name.contains('/') {
            Err(Error::input(format!("there is no problem or folder `{name}`"))
                .help("give a folder of tests, or run judge inside a workspace (a folder with judge.toml)")
                .suggest_beside(path))
        } else {
            Err(
                Error::input(format!("there is no problem or folder `{name}`"))
                    .suggest(name, &known),
            )
        }
    }

    fn open_folder(&self, folder: &Path, name: &str, address: &Path) -> Result<Vec<Problem>> {
        let format = detect::format_of(folder);
        let members = if format.is_none() {
            detect::members(folder)
        } else {
            Vec::new()
        };
        if members.is_empty() {
            let problem = self.open_problem(folder, name, format)?;
            return Ok(vec![Problem {
                address: address.display().to_string(),
                ..problem
            }]);
        }
        self.open_contest(folder, &members, address)
    }

    /// Tells of all that cannot be loaded, not only of the first.
    fn open_contest(
        &self,
        folder: &Path,
        members: &[PathBuf],
        address: &Path,
    ) -> Result<Vec<Problem>> {
        let (mut problems, mut errors) = (Vec::new(), Vec::new());
        for member in members {
            let address = address.join(member.strip_prefix(folder).unwrap_or(member));
            let found = match archive::is_archive(member) {
                true if archive::is_unpacked(member, self.cache) => {
                    Err(package::unsupported("an archive within an archive")
                        .context(text::path(member))
                        .help("unpack the outer one"))
                }
                true => self.open_archive(&address, &address),
                false => self.open_folder(&canonical(member)?, &file_name(member), &address),
            };
            match found {
                Ok(found) => problems.extend(found),
                Err(error) => errors.push(error),
            }
        }
        if let Some(first) = errors.first() {
            let lines: String = errors.iter().map(|error| format!("\n  {error}")).collect();
            let count = text::count(errors.len(), "problem");
            return Err(Error::new(
                first.kind,
                format!("{count} of {} cannot be loaded:{lines}", address.display()),
            ));
        }
        // Reports tell problems apart by name.
        let names: Vec<String> = problems
            .iter()
            .map(|problem| problem.name.clone())
            .collect();
        for problem in &mut problems {
            if names.iter().filter(|name| **name == problem.name).count() > 1 {
                let path = Path::new(&problem.address);
                problem.name = path
                    .strip_prefix(address)
                    .unwrap_or(path)
                    .display()
                    .to_string();
            }
            problem.hidden.hide_folder(folder);
        }
        Ok(problems)
    }

    /// `address` is the archive, or a path that goes on into it.
    fn open_archive(&self, archive: &Path, address: &Path) -> Result<Vec<Problem>> {
        let (entry, mut root) = archive::unpack(archive, self.cache, self.cancel)?;
        // An archive is as often made of a folder as of what is in it.
        if let [only] = &entries(&root)?[..]
            && only.is_dir()
            && detect::format_of(&root).is_none()
        {
            root = canonical(only)?;
        }
        let inside = address.strip_prefix(archive).unwrap_or(Path::new(""));
        let name = if inside == Path::new("") {
            package::stem(archive)
        } else {
            file_name(inside)
        };
        let missing = || Error::input(format!("there is no folder {}", address.display()));
        let folder = Package::new(&root, &self.workspace.languages)
            .find(inside)?
            .ok_or_else(missing)?;
        let reword = |message: &str| message.replace(&text::path(&root), &text::path(archive));
        let mut problems = self
            .open_folder(&folder, &name, address)
            .map_err(|error| Error {
                message: reword(&error.message),
                ..error
            })?;
        let entry = Arc::new(entry);
        for problem in &mut problems {
            problem
                .warnings
                .iter_mut()
                .for_each(|warning| *warning = reword(warning));
            problem.hidden.hide_folder(&entry.path);
            problem.hidden.files.insert(canonical(archive)?);
            problem.generator_settings.data_folder = None;
            problem.preparation.entries.push(entry.clone());
        }
        Ok(problems)
    }

    /// Packages keep their own defaults: those of the workspace are for what has none.
    fn open_problem(&self, folder: &Path, name: &str, format: Option<Format>) -> Result<Problem> {
        let package = Package::new(folder, &self.workspace.languages);
        match format {
            // It may name any file, and have cargo build outside the sandbox.
            Some(Format::Native) if archive::is_unpacked(folder, self.cache) => Err(
                package::unsupported(format!("{} in an archive", native::FILE))
                    .help("unpack it yourself"),
            ),
            Some(Format::Native) => {
                native::load_folder(&Workspace::around(folder)?, folder, self.load_mode)
            }
            Some(Format::Kattis) => kattis::load(&package, name, self.load_mode),
            Some(Format::Polygon) => polygon::load(&package, name),
            Some(Format::Hydro) => hydro::load(&package, name, self.load_mode),
            None => {
                let mut problem = Problem::new(name, folder);
                folder::add_cases(&mut problem, folder, self.load_mode)?;
                folder::score_evenly(&mut problem);
                self.workspace.defaults.apply_to(&mut problem)?;
                Ok(problem)
            }
        }
    }
}

fn canonical(path: &Path) -> Result<PathBuf> {
    fs_err::canonicalize(path).map_err(Error::input)
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A settings file as text, however it was saved.
fn read_text(path: &Path) -> Result<String> {
    const MAX_BYTES: u64 = 16 << 20;
    // Opening a named pipe would wait for a writer.
    let metadata = fs_err::metadata(path).map_err(Error::input)?;
    if !metadata.is_file() {
        return Err(
            Error::input(format!("{} is not a regular file", text::path(path)))
                .help("replace it with a text file, or remove it"),
        );
    }
    if metadata.len() > MAX_BYTES {
        return Err(Error::input("a settings file may be at most 16 MiB").context(text::path(path)));
    }
    let file = fs_err::File::open(path).map_err(Error::input)?;
    let mut bytes = Vec::new();
    text::cleaned(file)
        .read_to_end(&mut bytes)
        .map_err(Error::input)?;
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        Error::input(format!(
            "{}:{line}: this is not UTF-8 text",
            text::path(path)
        ))
        .help("save the file as UTF-8")
    })
}
