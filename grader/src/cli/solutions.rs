//! Finds what a SOLUTION argument means.

use std::path::Path;

use crate::error::{Error, Result};
use crate::load::Workspace;
use crate::problem::{Problem, REFERENCE, Shipped};
use crate::program::Source;
use crate::store::Store;

/// A solution with the name that reports give it, which also names it on a command line.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    pub source: Source,
}

impl Named {
    pub fn of(shipped: &Shipped) -> Self {
        Self { name: shipped.name.clone(), source: shipped.source.clone() }
    }
}

pub fn reference(problem: &Problem) -> Result<Named> {
    let source = problem.reference.clone().ok_or_else(|| {
        Error::input(format!("{} has no reference solution", problem.name))
            .remedy(format!("name a solution: judge run {} sol.cpp", shell_words::quote(&problem.address)))
    })?;
    Ok(Named { name: REFERENCE.into(), source })
}

pub fn command(words: &[String]) -> Named {
    Named { name: shell_words::join(words), source: Source::Command(words.to_vec()) }
}

/// In order: the reference, a path, a kept submission, and a shipped solution by its whole name, its file's name
/// or its stem.
pub fn find(workspace: &Workspace, problem: &Problem, typed: &str) -> Result<Named> {
    if typed == REFERENCE && (problem.reference.is_some() || !Path::new(typed).exists()) {
        return reference(problem);
    }
    if Path::new(typed).exists() {
        return Ok(Named { name: typed.into(), source: Source::at(Path::new(typed)) });
    }
    let (store, key) =
        (workspace.root.as_deref().map(Store::open_existing).transpose()?.flatten(), workspace.key_of(problem));
    if let Some(bundle) = store.as_ref().map(|store| store.source(&key, typed)).transpose()?.flatten() {
        return Ok(Named { name: typed.into(), source: Source::Bundle(bundle.into()) });
    }
    let is_meant = |name: &Path| name.ends_with(typed) || name.with_extension("").ends_with(typed);
    let meant: Vec<_> =
        problem.shipped.iter().filter(|shipped| !typed.is_empty() && is_meant(Path::new(&shipped.name))).collect();
    match meant[..] {
        [shipped] => Ok(Named::of(shipped)),
        [] => {
            let kept = store.map(|store| store.list(&key)).transpose()?.unwrap_or_default();
            Err(unknown(problem, kept.into_iter().map(|kept| kept.name).collect(), typed))
        }
        _ => {
            let names: Vec<&String> = meant.iter().map(|shipped| &shipped.name).collect();
            Err(Error::input(format!("`{typed}` could be {}", crate::text::list(&names, 8)))
                .remedy("give the whole name"))
        }
    }
}

fn unknown(problem: &Problem, mut known: Vec<String>, typed: &str) -> Error {
    let error = Error::input(format!("there is no file or solution `{typed}`"));
    let typed_path = Path::new(typed);
    if (problem.shipped.is_empty() && known.is_empty()) || typed.starts_with(['.', '/']) {
        return error
            .remedy(
                "give a source file, a folder of sources or an executable; a command goes after `--` in `judge run`",
            )
            .suggest_beside(typed_path);
    }
    let short = |name: &Path| {
        if typed_path.extension().is_some() { name.file_name() } else { name.file_stem() }
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    known.retain(|name| name != REFERENCE);
    known.extend(problem.reference.iter().map(|_| REFERENCE.into()));
    known.extend(problem.shipped.iter().map(|shipped| short(Path::new(&shipped.name))));
    error.suggest(typed, &known).suggest_beside(typed_path)
}

/// The command that judges one case of a solution again, with the flags that this one was given.
pub fn repeat_command(problem: &Problem, solution: &Named, case: &str) -> String {
    let mut words: Vec<String> = vec!["judge".into(), "run".into(), problem.address.clone()];
    let command = match &solution.source {
        Source::Command(command) => [&["--".into()], &command[..]].concat(),
        _ => {
            words.push(solution.name.clone());
            Vec::new()
        }
    };
    words.extend(if case.starts_with('-') {
        vec![format!("--case={case}")]
    } else {
        vec!["--case".into(), case.into()]
    });
    words.extend(super::flags::judging_words().into_iter().chain(command));
    shell_words::join(words)
}
