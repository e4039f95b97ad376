//! Adds a case to a folder or a problem.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::{Cache, Digest};
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::output;
use judge_base::text::{self, Excerpt, FromStart, SMALL_BYTES};
use judge_engine::build::Program;
use judge_engine::{Engine, Input, PreparedProblem};
use judge_formats::own_tests::{self, OwnTests, Place};
use judge_formats::{LoadMode, new_case};
use judge_model::problem::{Case, Problem, Settings};
use judge_model::program::{Role, Source};

use crate::session::only_problem;
use crate::{Session, solutions};

/// What [`Addition`] adds to.
#[derive(Clone, Default)]
pub struct AddOptions {
    /// The name or path of a problem or a folder, or a source whose tests are meant.
    pub tests: String,
    /// The path or name of the solution that writes the answer.
    pub from: Option<String>,
    /// Whether the user has an answer, so that no solution is needed.
    pub has_answer: bool,
    /// The name of the case. The default follows the names of the other cases.
    pub name: Option<String>,
    /// A name to take in place of the default, if it is free and the problem has a problem.toml.
    pub offered_name: Option<String>,
    /// Settings that take priority over those of problem.toml and judge.toml.
    pub settings: Settings,
}

/// A case that has been added.
pub struct Added {
    /// Its name.
    pub name: String,
    /// The files that hold it.
    pub files: Vec<PathBuf>,
    /// The start of its answer, if a solution has written that.
    pub written_answer: Option<Excerpt>,
}

/// A place for a new case. Opening and adding are two steps, so that whatever can fail does so
/// before the user has typed anything.
pub struct Addition<'a> {
    session: &'a Session,
    options: &'a AddOptions,
    prepared: Arc<PreparedProblem>,
    destination: Destination,
    engine: Engine,
    validator: Option<Arc<Program>>,
    /// The solution that writes the answer.
    author: Option<Arc<Program>>,
}

enum Destination {
    Files(new_case::CaseFiles),
    /// The case goes into this `.prob` file.
    Cph(PathBuf),
}

impl<'a> Addition<'a> {
    /// Finds the tests and the new case's name, and builds the programs that it needs.
    pub fn open(session: &'a Session, options: &'a AddOptions) -> Result<Self> {
        let (problem, place) = read(session, options)?;
        if session.cache().holds(&problem.folder) {
            let error = Error::input(format!("{} is an archive", options.tests));
            return Err(error.help("unpack it, and add the case to its folder"));
        }
        let destination = match place {
            Some(Place::Cph(_)) if options.name.is_some() => {
                return Err(Error::input("the cases of cph have no names").help("leave out --name"));
            }
            Some(Place::Cph(file)) => Destination::Cph(file),
            _ => Destination::Files(files_for(&problem, options)?),
        };
        let author: Option<Source> = match &options.from {
            Some(typed) => Some(solutions::find_one(session, &problem, typed)?.source),
            None if options.has_answer || !problem.task.kind().uses_answers() => None,
            None => problem.reference.clone(),
        };
        let author = author.map(|source| problem.task.apply_overrides(&source));
        let engine = session.engine(session.builder([&problem])?)?;
        let mut built = engine.build_helpers(&[
            (
                Role::Validator,
                problem.generator_settings.validator.as_ref(),
            ),
            (Role::Reference, author.as_ref()),
        ])?;
        Ok(Self {
            session,
            options,
            prepared: PreparedProblem::new(problem),
            destination,
            engine,
            author: built.pop().flatten(),
            validator: built.pop().flatten(),
        })
    }

    /// Returns whether the user must give the answer.
    pub fn needs_answer(&self) -> bool {
        let task = &self.prepared.problem.task;
        self.author.is_none() && task.kind().requires_answers() && !task.needs_interactor
    }

    /// Validates the input, has its answer written unless one is given, and keeps the case. If
    /// a case has this input and no answer, it gets the answer.
    pub fn add(&self, input: &File, answer: Option<&File>) -> Result<Added> {
        let problem = &self.prepared.problem;
        let is_raw = problem.task.rules.raw;
        let (input, answer) = self.engine.on_one_worker(|worker| {
            let input = Input::of_file(worker, input, is_raw)?;
            if let Some(validator) = &self.validator
                && let Some(fault) = worker.validate(validator, &input, self.group())?
            {
                return Err(Error::input(format!(
                    "the validator refuses the input: {fault}"
                )));
            }
            let answer = match (answer, &self.author) {
                (Some(given), _) => {
                    Some(Input::of_file(worker, given, is_raw)?.file().try_clone()?)
                }
                (None, Some(author)) => Some(worker.answer(&self.prepared, author, &input)?),
                (None, None) => None,
            };
            Ok((input, answer))
        })?;
        let twin = self.case_with(input.file())?;
        let unanswered = twin.filter(|it| it.answer.is_none() && self.options.name.is_none());
        let (name, files) = if let (Some(case), Some(answer), Destination::Files(_)) =
            (unanswered, &answer, &self.destination)
            && let path = new_case::answer_for(case)
            && path.symlink_metadata().is_err()
        {
            output::copy(answer, &path)?;
            (case.name.clone(), vec![case.input.clone(), path])
        } else {
            if let Some(twin) = twin {
                let warning = format!("case {} has the same input", twin.name);
                self.session.warn(&warning);
            }
            self.write(input.file(), answer.as_ref())?
        };
        let mut written_answer = None;
        if let (Some(answer), Some(_)) = (&answer, &self.author) {
            let (start, size) = text::read_start(answer, SMALL_BYTES)?;
            written_answer = Some(Excerpt::for_screen(&start, size));
        }
        Ok(Added {
            name,
            files,
            written_answer,
        })
    }

    /// Copies a text that could not become a case into the cache, and returns its path there.
    pub fn rescue(&self, text: &File) -> Result<PathBuf> {
        keep_in_cache(self.session.cache(), text)
    }

    /// Returns the group in whose folder the new case will lie.
    fn group(&self) -> Option<&str> {
        let Destination::Files(files) = &self.destination else {
            return None;
        };
        let folder = files.input.parent()?;
        let groups = self.prepared.problem.scoring.groups.iter().skip(1);
        groups
            .map(|group| group.name.as_str())
            .find(|name| folder.ends_with(name))
    }

    fn case_with(&self, input: &File) -> Result<Option<&Case>> {
        let (size, digest) = (
            input.metadata()?.len(),
            Digest::of_reader(FromStart::new(input))?,
        );
        let is_same = |case: &&Case| {
            case.input.metadata().is_ok_and(|file| file.len() == size)
                && Digest::of_file(&case.input).is_ok_and(|known| known == digest)
        };
        // The input has been cleaned, but the file that it came from may be one that awaits its
        // answer.
        let is_origin = |case: &&Case| {
            let cleaned = |file| Digest::of_reader(text::cleaned(file));
            case.answer.is_none()
                && File::open(&case.input)
                    .is_ok_and(|file| cleaned(file).is_ok_and(|known| known == digest))
        };
        let mut cases = self.prepared.problem.cases.iter();
        Ok(cases.find(|case| is_same(case) || is_origin(case)))
    }

    /// Writes the case, and returns its name and its files.
    fn write(&self, input: &File, answer: Option<&File>) -> Result<(String, Vec<PathBuf>)> {
        let paths = match &self.destination {
            Destination::Files(paths) => paths,
            Destination::Cph(file) => {
                let answer = answer.map(as_text).transpose()?.unwrap_or_default();
                own_tests::append_to_cph(file, &as_text(input)?, &answer)?;
                let number = self.prepared.problem.cases.len() + 1;
                return Ok((number.to_string(), vec![file.clone()]));
            }
        };
        let mut files = vec![(input, &paths.input)];
        files.extend(answer.map(|answer| (answer, &paths.answer)));
        let mut written = Vec::new();
        let was_whole = self.load_whole().is_ok();
        let mut write_and_find = || {
            // The answer comes first, so that `--watch` never sees an input without it.
            for (content, path) in files.iter().rev() {
                if path.symlink_metadata().is_ok() {
                    return Err(Error::input(format!("{} exists already", text::path(path))));
                }
                output::copy(content, path)?;
                written.insert(0, PathBuf::clone(path));
            }
            if was_whole {
                let refused = |error: Error| error.context("the case was not kept");
                self.load_whole().map_err(refused)?;
            }
            self.name_of(&paths.input)
        };
        match write_and_find() {
            Ok(name) => Ok((name, written)),
            Err(error) => {
                written.iter().try_for_each(fs_err::remove_file)?;
                Err(error)
            }
        }
    }

    /// Fails if a problem with a problem.toml cannot be loaded for judging, as when a case is in none
    /// of its groups.
    fn load_whole(&self) -> Result<()> {
        let problem = &self.prepared.problem;
        if problem.generator_settings.data_folder.is_some() {
            let loader = self
                .session
                .loader(LoadMode::Whole, &self.options.settings)?;
            loader.load(&text::slashed(&problem.folder))?;
        }
        Ok(())
    }

    /// Loads the tests again, and returns the name of the case that has this input.
    fn name_of(&self, input: &Path) -> Result<String> {
        let input = input.canonical()?;
        let (problem, _) = read(self.session, self.options)?;
        let case = problem.cases.into_iter().find(|case| case.input == input);
        case.map(|case| case.name).ok_or_else(|| {
            let (file, tests) = (text::path(&input), &self.options.tests);
            Error::input(format!(
                "{file} would not be a case of {tests}, so it was not kept"
            ))
            .help("a package that lists its tests must list it too; else try another --name")
        })
    }
}

/// Returns the files of the new case. They never continue a generated series, in which a later line
/// of problem.toml may want the same name.
fn files_for(problem: &Problem, options: &AddOptions) -> Result<new_case::CaseFiles> {
    let free = |name: &str| new_case::files(problem, Some(name)).ok();
    // Without a problem.toml, the folder may be shared, and only the series finds its source.
    if options.name.is_none() && problem.generator_settings.data_folder.is_some() {
        let numbers = match problem.generator_settings.lines[..] {
            [] => 0..0,
            _ => 1..problem.cases.len() + 2,
        };
        let mut own = numbers.map(|number| format!("own-{number}"));
        let offered = options.offered_name.as_deref().and_then(free);
        if let Some(files) = offered.or_else(|| own.find_map(|it| free(&it))) {
            return Ok(files);
        }
    }
    new_case::files(problem, options.name.as_deref())
}

/// Returns the problem that gets the case, which may have no folder yet. For a source, it also
/// returns where its tests were found.
fn read(session: &Session, options: &AddOptions) -> Result<(Problem, Option<Place>)> {
    let loader = session.loader(LoadMode::Programs, &options.settings)?;
    let (tests, path) = (&options.tests, Path::new(&options.tests));
    let folder = if loader.is_source(tests)? {
        if let Some(OwnTests { problem, place }) = loader.own_tests(path, session.folder())? {
            return Ok((problem, Some(place)));
        }
        match own_tests::first_place(path)? {
            Place::Folder(folder) => folder,
            place => return Ok((session.blank_problem(path, &options.settings)?, Some(place))),
        }
    } else {
        match loader.load(tests) {
            Ok(problems) => return Ok((only_problem(tests, problems)?, None)),
            Err(error) if !is_new_folder(session, tests)? => return Err(error),
            Err(_) => std::path::absolute(path)?,
        }
    };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut problem = Problem::new(&name, &folder);
    session.workspace().defaults.apply_to(&mut problem)?;
    options.settings.apply_to(&mut problem)?;
    Ok((problem, None))
}

/// Returns whether a name that does not load is meant as a folder to make. Where problems have
/// names, a bare word is more likely a mistyped one.
fn is_new_folder(session: &Session, name: &str) -> Result<bool> {
    let path = Path::new(name);
    let may_be_name = !name.contains('/') && !session.workspace().problem_names()?.is_empty();
    Ok(!path.exists() && path.extension().is_none() && !may_be_name)
}

/// Copies an input into the cache, and returns its path there.
pub(crate) fn keep_in_cache(cache: &Cache, input: &File) -> Result<PathBuf> {
    const NAME: &str = "input.txt";
    let key = Digest::of_reader(FromStart::new(input))?;
    let write = |folder: &Path| output::copy(input, &folder.join(NAME));
    Ok(cache.find_or_make("kept", &key, write)?.path.join(NAME))
}

fn as_text(file: &File) -> Result<String> {
    let mut text = String::new();
    let read = FromStart::new(file).read_to_string(&mut text);
    read.map_err(|error| Error::input(error).context("cph keeps only text"))?;
    Ok(text)
}
