//! Turns what a user names (a folder, an archive, a contest or a problem of the workspace) into
//! problems.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{OutputName, Problem, Protocol, Settings};

use crate::contest;
use crate::error::{LoadCause, LoadError, amend, unsupported_message};
use crate::format::native::{self, Workspace};
use crate::format::{Format, LoadMode, ReadRequest, Reader};
use crate::shared::archive;
use crate::shared::files::{canonical, entries, file_name, stem};
use crate::shared::package::Package;

/// Loads problems by the names or paths that a user gives.
pub struct Loader<'a> {
    /// The workspace in which names are looked up.
    pub workspace: &'a Workspace,
    /// The cache into which archives are unpacked.
    pub cache: &'a Cache,
    /// The user's own settings, which are applied after those of each problem.
    pub flags: &'a Settings,
    /// How much of each problem must be there.
    pub load_mode: LoadMode,
    /// The token that stops the unpacking of an archive.
    pub cancel: &'a CancelToken,
}

impl Loader<'_> {
    /// Loads the named problems. With no names, it loads every problem of the workspace.
    pub fn load_all(&self, names: &[String]) -> Result<Vec<Problem>> {
        let names = if names.is_empty() {
            self.workspace.all_problems()?
        } else {
            names.to_vec()
        };
        let mut problems = Vec::new();
        for name in &names {
            problems.extend(self.load(name)?);
        }
        Ok(problems)
    }

    /// Loads the problem with this name or path. If the path is a contest, it loads all of the
    /// contest's problems.
    pub fn load(&self, name: &str) -> Result<Vec<Problem>> {
        let mut problems = self.find(name)?;
        for problem in &mut problems {
            self.apply_flags(problem)?;
        }
        Ok(problems)
    }

    /// Applies the last layer of settings, and refuses a task that judge cannot run.
    pub(crate) fn apply_flags(&self, problem: &mut Problem) -> Result<()> {
        self.flags.apply_to(problem)?;
        if let Some(discovery) = &mut problem.preparation.discovery {
            let (complete, flags) = (discovery.complete.clone(), self.flags.clone());
            discovery.complete = Arc::new(move |problem, folder| {
                complete(problem, folder)?;
                flags.apply_to(problem)
            });
        }
        let is_interactive = problem.task.kind().interactor().is_some();
        let rules = &mut problem.task.rules;
        // The user's own program reports by its exit code, even if the package's program reports by
        // its message.
        if self.flags.interactor.is_some() || (self.flags.checker.is_some() && !is_interactive) {
            rules.verdict_from_message = false;
        }
        let unsupported = match rules.protocol {
            Protocol::Sio2 | Protocol::Lemon if is_interactive => {
                Some("an interactor in the protocol of SIO2 or Lemon")
            }
            _ if is_interactive && rules.is_output_only => {
                Some("an interactor in an output-only task")
            }
            _ => None,
        };
        if let Some(feature) = unsupported {
            let message = format!("{}: {}", problem.name, unsupported_message(feature));
            return Err(LoadError::new(LoadCause::Unsupported, &problem.folder, message).into());
        }
        if rules.is_output_only {
            OutputName::assign(&mut problem.cases);
        }
        Ok(())
    }

    /// Reads what a name stands for. A problem of the workspace comes before a path with the same
    /// spelling.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<Problem>> {
        let known = self.workspace.problem_names()?;
        let path = Path::new(name);
        if known.iter().any(|known| known == name) {
            return Ok(only_problem(self.open_named(name)?, path));
        }
        if path.is_dir() {
            let folder = canonical(path)?;
            let home = Workspace::around(&folder)?;
            let own_name = file_name(&folder);
            // A problem's test data stands for the whole problem, with its checker and limits.
            if home.is_test_data_of(&own_name, &folder) {
                let problem = native::read_named(&home, &own_name, self.load_mode)?;
                return Ok(only_problem(problem, path));
            }
            return self.open_folder(&folder, &own_name, path);
        }
        match path.ancestors().find(|part| archive::is_archive(part)) {
            Some(archive) => self.open_archive(archive, path),
            None if !path.exists() && self.workspace.languages.of_file(path).is_some() => {
                let error = LoadError::new(
                    LoadCause::Missing,
                    path,
                    format!("there is no file `{name}`"),
                );
                Err(error.suggest_beside().into())
            }
            None => Err(no_such_problem(name, &known).into()),
        }
    }

    /// Reads a problem of the workspace.
    fn open_named(&self, name: &str) -> Result<Problem> {
        let folder = self.workspace.problems.join(name);
        let format = Format::of(&folder);
        // Only a package holds its own cases. Those of any other problem are in the workspace's
        // test data.
        if format.is_plain() || format.name == native::NAME {
            native::read_named(self.workspace, name, self.load_mode)
        } else {
            self.open_problem(&canonical(&folder)?, name, format)
        }
    }

    /// Reads a folder that is a problem or a contest. `address` is its path as the user would type
    /// it.
    fn open_folder(&self, folder: &Path, name: &str, address: &Path) -> Result<Vec<Problem>> {
        let format = Format::of(folder);
        if let Reader::Many(read) = format.read {
            return read(&self.request(folder, name), address);
        }
        if format.is_plain() {
            let members = contest::members(folder);
            if !members.is_empty() {
                return self.open_contest(folder, &members, address);
            }
        }
        Ok(only_problem(
            self.open_problem(folder, name, format)?,
            address,
        ))
    }

    /// Reads every problem of a contest. Its error lists all that cannot be loaded, and has the
    /// cause of the first.
    fn open_contest(
        &self,
        folder: &Path,
        members: &[PathBuf],
        address: &Path,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        let mut errors = Vec::new();
        for member in members {
            let address = address.join(member.strip_prefix(folder).unwrap_or(member));
            let found = if !archive::is_archive(member) {
                self.open_folder(&canonical(member)?, &file_name(member), &address)
            } else if archive::is_unpacked(member, self.cache) {
                let error = LoadError::unsupported(member, "an archive within an archive");
                Err(error.help("unpack the outer one").into())
            } else {
                self.open_archive(&address, &address)
            };
            match found {
                Ok(found) => problems.extend(found),
                Err(error) => errors.push(error),
            }
        }
        if let Some(first) = errors.first() {
            let lines: String = errors.iter().map(|error| format!("\n  {error}")).collect();
            let count = text::count(errors.len(), "problem");
            return Err(amend(first.clone(), |error| {
                error.message =
                    format!("{count} of {} cannot be loaded:{lines}", address.display());
                error.help = None;
            }));
        }
        contest::make_names_unique(&mut problems, address);
        for problem in &mut problems {
            problem.hidden.hide_folder(folder);
        }
        Ok(problems)
    }

    /// Unpacks an archive and reads it. `address` is the archive's path, or a path that goes on
    /// into the archive.
    fn open_archive(&self, archive: &Path, address: &Path) -> Result<Vec<Problem>> {
        let (entry, mut root) = archive::unpack(archive, self.cache, self.cancel)?;
        // People pack the problem's folder as often as they pack the files in it.
        if let [only] = &entries(&root)?[..]
            && only.is_dir()
            && Format::of(&root).is_plain()
        {
            root = canonical(only)?;
        }
        let inside = address.strip_prefix(archive).unwrap_or(Path::new(""));
        let name = if inside == Path::new("") {
            stem(archive)
        } else {
            file_name(inside)
        };
        let Some(folder) = Package::new(&root, &self.workspace.languages).find(inside)? else {
            let message = format!("there is no folder {}", address.display());
            return Err(LoadError::new(LoadCause::Missing, address, message).into());
        };
        // The user knows the archive, and not its copy in the cache.
        let reword = |message: &str| message.replace(&text::path(&root), &text::path(archive));
        let blame_archive = |error: &mut Error| {
            error.message = reword(&error.message);
            if let Some(file) = &error.file
                && let Ok(inner) = file.strip_prefix(&root)
            {
                error.file = Some(archive.iter().chain(inner).collect());
            }
        };
        let mut problems = self
            .open_folder(&folder, &name, address)
            .map_err(|error| amend(error, blame_archive))?;
        let entry = Arc::new(entry);
        for problem in &mut problems {
            for warning in &mut problem.warnings {
                *warning = reword(warning);
            }
            problem.hidden.hide_folder(&entry.path);
            problem.hidden.files.insert(canonical(archive)?);
            problem.generator_settings.data_folder = None;
            problem.preparation.entries.push(entry.clone());
        }
        Ok(problems)
    }

    /// Reads one problem with the reader of its format.
    fn open_problem(&self, folder: &Path, name: &str, format: &Format) -> Result<Problem> {
        match format.read {
            Reader::One(read) => read(&self.request(folder, name)),
            Reader::Many(_) => {
                let error =
                    LoadError::about(LoadCause::InvalidLayout, folder, "holds several problems");
                Err(error.help("name it by its path").into())
            }
        }
    }

    fn request<'r>(&'r self, folder: &Path, name: &'r str) -> ReadRequest<'r> {
        ReadRequest {
            package: Package::new(folder, &self.workspace.languages),
            name,
            load_mode: self.load_mode,
            workspace: self.workspace,
            is_from_archive: archive::is_unpacked(folder, self.cache),
            cache: self.cache,
            cancel: self.cancel,
        }
    }
}

/// A list of one problem, which the user has named by `address`.
fn only_problem(mut problem: Problem, address: &Path) -> Vec<Problem> {
    problem.address = text::slashed(address);
    vec![problem]
}

/// The error for a name that is no folder, no archive and none of the `known` problems of the
/// workspace.
fn no_such_problem(name: &str, known: &[String]) -> LoadError {
    let path = Path::new(name);
    if path.exists() {
        let message = format!("`{name}` is a file, not a problem");
        let help = "a PROBLEM is a name or a folder of tests, as in: judge run tests/ sol.cpp; \
            --case picks one case";
        return LoadError::new(LoadCause::InvalidLayout, path, message).help(help);
    }
    let message = format!("there is no problem or folder `{name}`");
    let error = LoadError::new(LoadCause::Missing, path, message);
    if known.is_empty() || name.contains('/') {
        let help =
            "give a folder of tests, or run judge inside a workspace (a folder with judge.toml)";
        error.help(help).suggest_beside()
    } else {
        error.suggest(name, known)
    }
}
