//! Finds the solution that the user means by a path or a name.
//!
//! `cargo` knows the targets of Cargo projects, and `at_revision` reads `SOLUTION@REV`.

mod at_revision;
mod cargo;
mod standalone;

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::os::{self, Canonical};
use judge_base::text;
use judge_engine::build::CargoProject;
use judge_model::problem::{Problem, REFERENCE, ShippedSolution};
use judge_model::program::{Bundle, Source};

use crate::Session;
use crate::store::Store;
use cargo::only_target;

pub(crate) use at_revision::without_revision;
pub(crate) use standalone::{own_length, sources_of};

/// A solution with the name that reports give it.
#[derive(Clone)]
pub struct NamedSolution {
    /// The name, by which a later command can find the solution again.
    pub name: String,
    /// Where its program is.
    pub source: Source,
}

impl NamedSolution {
    fn new(name: &str, source: Source) -> Self {
        Self {
            name: name.to_owned(),
            source,
        }
    }

    /// Returns a solution that a problem ships.
    pub(crate) fn shipped(shipped: &ShippedSolution) -> Self {
        Self::new(&shipped.name, shipped.source.clone())
    }

    /// Returns the solution that runs a command line.
    pub(crate) fn command(words: &[String]) -> Self {
        Self::new(&shell_words::join(words), Source::Command(words.to_vec()))
    }
}

/// Returns the problem's reference solution, and fails if it has none.
pub(crate) fn reference(problem: &Problem) -> Result<NamedSolution> {
    let Some(source) = &problem.reference else {
        let address = os::quote(&problem.address);
        let error = Error::input(format!("{} has no reference solution", problem.name));
        return Err(error.help(format!("name a solution: judge run {address} sol.cpp")));
    };
    Ok(NamedSolution::new(REFERENCE, source.clone()))
}

/// Finds the solutions to judge, and applies the language that the user has named.
///
/// That language applies to the files of its own family. If there are none, or if nothing tells a
/// file's language, the file is taken to be in the named language.
pub(crate) fn find_all(
    session: &Session,
    problem: &Problem,
    typed: &[String],
) -> Result<Vec<NamedSolution>> {
    let mut found = Vec::new();
    for typed in typed {
        found.push(find(session, problem, typed)?);
    }
    let Some(language) = &problem.task.language else {
        return Ok(found);
    };
    let languages = &session.workspace().languages;
    let wanted = languages.named(language)?;
    let family = wanted.family();
    let family_of = |path: &Path| languages.of_file(path).map(|language| language.family());
    let has_file_of_family = found
        .iter()
        .any(|solution| solution.source.path().and_then(family_of) == Some(family));
    let is_unknown = |path: &Path| family_of(path).is_none() && !text::starts_with(path, b"#!");
    for solution in &mut found {
        warn_if_language_is_ignored(session, problem, solution);
        if let Source::Path(location) = &mut solution.source
            && location.path.is_file()
            && (!has_file_of_family || is_unknown(&location.path))
        {
            location.language = Some(language.clone());
        }
    }
    Ok(found)
}

/// Like [`find_all`], for a workflow that judges one solution.
pub(crate) fn find_one(session: &Session, problem: &Problem, typed: &str) -> Result<NamedSolution> {
    Ok(find_all(session, problem, &[typed.to_owned()])?.remove(0))
}

/// Warns if the user has named a language, and the solution is one that judge does not compile.
pub(crate) fn warn_if_language_is_ignored(
    session: &Session,
    problem: &Problem,
    solution: &NamedSolution,
) {
    let Some(language) = &problem.task.language else {
        return;
    };
    let reason = match &solution.source {
        Source::Command(_) => "a command runs as it is",
        Source::Cargo(_) => "Cargo builds it as its Cargo.toml says",
        Source::Bundle(bundle) if bundle.is_cargo_build() => "Cargo has already built it",
        _ => return,
    };
    session.warn_once(&format!(
        "--lang {language} does not apply to `{}`, because {reason}",
        solution.name
    ));
}

/// Finds one solution. It tries the reference, a path, a kept submission, a shipped solution, a
/// Cargo target and `SOLUTION@REV`, in that order.
pub(crate) fn find(session: &Session, problem: &Problem, typed: &str) -> Result<NamedSolution> {
    let path = Path::new(typed);
    if typed == REFERENCE && (problem.reference.is_some() || !path.exists()) {
        return reference(problem);
    }
    if path.exists() {
        return Ok(NamedSolution::new(
            typed,
            source_at(session, problem, path)?,
        ));
    }

    let store = match &session.workspace().root {
        Some(root) => Store::open_existing(root)?,
        None => None,
    };
    let key = session.workspace().key_of(problem);
    if let Some(store) = &store
        && let Some(bundle) = store.source(&key, typed)?
    {
        warn_if_target_has_changed(session, typed, &bundle);
        return Ok(NamedSolution::new(typed, Source::Bundle(bundle.into())));
    }
    if let Some(shipped) = find_shipped(problem, typed)? {
        return Ok(NamedSolution::shipped(shipped));
    }
    let project = cargo::project(session);
    if let Some(source) = only_target(typed, &project.named(typed))? {
        return Ok(NamedSolution::new(typed, source));
    }
    if let Some(source) = at_revision::find(session, problem, typed)? {
        return Ok(NamedSolution::new(typed, source));
    }

    let mut known = Vec::new();
    if let Some(store) = &store {
        known.extend(store.list(&key)?.into_iter().map(|kept| kept.name));
    }
    known.extend(project.targets.into_iter().map(|target| target.name));
    Err(unknown_solution(problem, known, typed))
}

/// Finds a shipped solution by its whole name, the name of its file, or that name's stem.
fn find_shipped<'a>(problem: &'a Problem, typed: &str) -> Result<Option<&'a ShippedSolution>> {
    if typed.is_empty() {
        return Ok(None);
    }
    let is_meant = |shipped: &&ShippedSolution| {
        let name = Path::new(&shipped.name);
        name.ends_with(typed) || name.with_extension("").ends_with(typed)
    };
    let matches: Vec<&ShippedSolution> = problem.shipped.iter().filter(is_meant).collect();
    if matches.len() > 1 {
        let names: Vec<&String> = matches.iter().map(|shipped| &shipped.name).collect();
        let error = Error::input(format!("`{typed}` could be {}", text::list(&names, 8)));
        return Err(error.help("give the whole name"));
    }
    Ok(matches.first().copied())
}

/// Warns if a kept submission hides a Cargo target of the same name that has been edited since.
fn warn_if_target_has_changed(session: &Session, name: &str, kept: &Bundle) {
    let Some(root) = &session.workspace().root else {
        return;
    };
    let has_changed = |(file, content): &(&Path, &[u8])| {
        std::fs::read(root.join(file)).ok().as_deref() != Some(content)
    };
    if !kept.is_cargo_build() || !kept.authored_files().iter().any(has_changed) {
        return;
    }
    if let Some(target) = cargo::project(session).named(name).first()
        && let Some(main) = &target.main
    {
        session.warn(&format!(
            "`{name}` is the kept submission; for today's source, give {}",
            text::path(main)
        ));
    }
}

/// Returns the Cargo target that has this name, if there is one.
pub(crate) fn cargo_target(session: &Session, name: &str) -> Result<Option<NamedSolution>> {
    let source = only_target(name, &cargo::project(session).named(name))?;
    Ok(source.map(|source| NamedSolution::new(name, source)))
}

/// Returns the program at a path. It is a Cargo target if the user's project has one there.
fn source_at(session: &Session, problem: &Problem, path: &Path) -> Result<Source> {
    let canonical = path.canonical().map_err(Error::input)?;
    // A shipped solution must be built as `judge check` builds it.
    let is_shipped = canonical
        .ancestors()
        .any(|path| problem.hidden.programs.contains(path));
    // A package's grader cannot be added to a Cargo target.
    let overrides = problem.task.overrides.as_ref();
    let has_grader = overrides.is_some_and(|overrides| overrides.overlays.contains_key("rust"));
    let is_outputs = problem.task.rules.is_output_only && path.is_dir();
    if CargoProject::may_hold(&canonical) && !is_shipped && !has_grader && !is_outputs {
        let project = cargo::project(session);
        if let Some(target) = only_target(&text::path(path), &project.at(&canonical))? {
            return Ok(target);
        }
    }
    Ok(Source::at(path))
}

/// Returns the error for a name that means nothing. `known` has the kept submissions and the
/// targets.
fn unknown_solution(problem: &Problem, mut known: Vec<String>, typed: &str) -> Error {
    let error = Error::input(format!("there is no file or solution `{typed}`"));
    let typed_path = Path::new(typed);
    if (problem.shipped.is_empty() && known.is_empty()) || typed.starts_with(['.', '/']) {
        let help = "give a source file, a folder of sources or an executable; a command goes after `--` in `judge run`";
        return error.help(help).suggest_beside(typed_path);
    }
    known.retain(|name| name != REFERENCE);
    if problem.reference.is_some() {
        known.push(REFERENCE.into());
    }
    for shipped in &problem.shipped {
        let path = Path::new(&shipped.name);
        let name = match typed_path.extension() {
            Some(_) => path.file_name(),
            None => path.file_stem(),
        };
        known.push(name.unwrap_or_default().to_string_lossy().into_owned());
    }
    error.suggest(typed, &known).suggest_beside(typed_path)
}
