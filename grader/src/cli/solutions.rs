//! Finds what a SOLUTION argument means.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::build::CargoProject;
use judge_formats::Workspace;
use judge_model::problem::{Problem, REFERENCE, ShippedSolution};
use judge_model::program::{CargoTarget, Source};
use judge_workflows::store::Store;

use crate::render::terminal;

/// A solution with the name that reports give it, which also names it on a command line.
#[derive(Clone)]
pub struct NamedSolution {
    pub name: String,
    pub source: Source,
}

impl NamedSolution {
    pub fn of(shipped: &ShippedSolution) -> Self {
        Self {
            name: shipped.name.clone(),
            source: shipped.source.clone(),
        }
    }
}

pub fn reference(problem: &Problem) -> Result<NamedSolution> {
    let source = problem.reference.clone().ok_or_else(|| {
        Error::input(format!("{} has no reference solution", problem.name)).help(format!(
            "name a solution: judge run {} sol.cpp",
            shell_words::quote(&problem.address)
        ))
    })?;
    Ok(NamedSolution {
        name: REFERENCE.into(),
        source,
    })
}

pub fn command(words: &[String]) -> NamedSolution {
    NamedSolution {
        name: shell_words::join(words),
        source: Source::Command(words.to_vec()),
    }
}

/// The solutions that a command judges. `--lang` applies to those of its own family. If there are none, or if a file's
/// extension tells nothing, the file is taken to be in that language.
pub fn find_all(
    workspace: &Workspace,
    problem: &Problem,
    typed: &[String],
) -> Result<Vec<NamedSolution>> {
    let mut found: Vec<NamedSolution> = typed
        .iter()
        .map(|typed| find(workspace, problem, typed))
        .collect::<Result<_>>()?;
    let Some(name) = &problem.task.language else {
        return Ok(found);
    };
    let wanted = workspace.languages.named(name)?;
    let family_of = |path: &Path| {
        workspace
            .languages
            .of_file(path)
            .map(|language| language.family())
    };
    let is_applied = found
        .iter()
        .any(|named| named.source.path().and_then(family_of) == Some(wanted.family()));
    for named in &mut found {
        if let Source::Path(location) = &mut named.source
            && location.path.is_file()
            && (!is_applied
                || (family_of(&location.path).is_none()
                    && !text::starts_with(&location.path, b"#!")))
        {
            location.language = Some(name.clone());
        }
    }
    Ok(found)
}

/// Like `find_all`, for a command that judges one solution.
pub fn find_one(workspace: &Workspace, problem: &Problem, typed: &str) -> Result<NamedSolution> {
    Ok(find_all(workspace, problem, &[typed.to_owned()])?.remove(0))
}

/// Tries in order: the reference, a path, a kept submission, a shipped solution by its whole name, its file's name
/// or its stem, and a target of the workspace's Cargo project.
pub fn find(workspace: &Workspace, problem: &Problem, typed: &str) -> Result<NamedSolution> {
    if typed == REFERENCE && (problem.reference.is_some() || !Path::new(typed).exists()) {
        return reference(problem);
    }
    if Path::new(typed).exists() {
        return Ok(NamedSolution {
            name: typed.into(),
            source: source_at(workspace, problem, Path::new(typed))?,
        });
    }
    let (store, key) = (
        workspace
            .root
            .as_deref()
            .map(Store::open_existing)
            .transpose()?
            .flatten(),
        workspace.key_of(problem),
    );
    if let Some(bundle) = store
        .as_ref()
        .map(|store| store.source(&key, typed))
        .transpose()?
        .flatten()
    {
        let has_changed = |(name, kept): &(&Path, &[u8])| {
            workspace
                .root
                .as_ref()
                .is_some_and(|root| std::fs::read(root.join(name)).ok().as_deref() != Some(kept))
        };
        if bundle.is_cargo_build()
            && bundle.authored_files().iter().any(has_changed)
            && let Some(main) = cargo_project(workspace)
                .named(typed)
                .first()
                .and_then(|target| target.main.as_ref())
        {
            terminal::warn(format!(
                "`{typed}` is the kept submission; for today's source, give {}",
                text::path(main)
            ));
        }
        return Ok(NamedSolution {
            name: typed.into(),
            source: Source::Bundle(bundle.into()),
        });
    }

    let is_meant = |name: &Path| name.ends_with(typed) || name.with_extension("").ends_with(typed);
    let meant: Vec<_> = problem
        .shipped
        .iter()
        .filter(|shipped| !typed.is_empty() && is_meant(Path::new(&shipped.name)))
        .collect();
    match meant[..] {
        [shipped] => Ok(NamedSolution::of(shipped)),
        [] => {
            let project = cargo_project(workspace);
            if let Some(source) = only_target(typed, &project.named(typed))? {
                return Ok(NamedSolution {
                    name: typed.into(),
                    source,
                });
            }
            let kept = store
                .map(|store| store.list(&key))
                .transpose()?
                .unwrap_or_default();
            let names = kept
                .into_iter()
                .map(|kept| kept.name)
                .chain(project.targets.into_iter().map(|target| target.name));
            Err(unknown(problem, names.collect(), typed))
        }
        _ => {
            let names: Vec<&String> = meant.iter().map(|shipped| &shipped.name).collect();
            Err(
                Error::input(format!("`{typed}` could be {}", text::list(&names, 8)))
                    .help("give the whole name"),
            )
        }
    }
}

/// The target of the workspace's Cargo project that has this name, if there is one.
pub fn cargo_target(workspace: &Workspace, name: &str) -> Result<Option<Source>> {
    only_target(name, &cargo_project(workspace).named(name))
}

/// Cargo builds outside the sandbox, so only the project of the user's own workspace counts.
fn cargo_project(workspace: &Workspace) -> CargoProject {
    let project = workspace
        .root
        .as_deref()
        .map(CargoProject::around)
        .unwrap_or_default();
    if let Some(error) = &project.error {
        terminal::warn(format!(
            "Cargo cannot read the workspace's project, so its targets are not used: {error}"
        ));
    }
    project
}

fn only_target(typed: &str, targets: &[&CargoTarget]) -> Result<Option<Source>> {
    if targets.len() < 2 {
        return Ok(targets.first().map(|&target| Source::Cargo(target.clone())));
    }
    let sources: Vec<String> = targets
        .iter()
        .filter_map(|target| target.main.as_deref())
        .map(text::path)
        .collect();
    Err(Error::input(format!(
        "`{typed}` could be the Cargo targets {}",
        text::list(&sources, 8)
    ))
    .help("give the path of one source"))
}

/// The program at a path. It is a Cargo target if the workspace's project has one there.
fn source_at(workspace: &Workspace, problem: &Problem, path: &Path) -> Result<Source> {
    let real = fs_err::canonicalize(path).map_err(Error::input)?;
    // A shipped solution is built as `judge check` builds it, and a package's grader cannot be added to a Cargo target.
    let is_shipped = real
        .ancestors()
        .any(|path| problem.hidden.programs.contains(path));
    let has_grader = problem
        .task
        .overrides
        .as_ref()
        .is_some_and(|overrides| overrides.overlays.contains_key("rust"));
    if CargoProject::may_hold(&real) && !is_shipped && !has_grader {
        let project = cargo_project(workspace);
        if let Some(target) = only_target(&text::path(path), &project.at(&real))? {
            return Ok(target);
        }
    }
    Ok(Source::at(path))
}

fn unknown(problem: &Problem, mut known: Vec<String>, typed: &str) -> Error {
    let error = Error::input(format!("there is no file or solution `{typed}`"));
    let typed_path = Path::new(typed);
    if (problem.shipped.is_empty() && known.is_empty()) || typed.starts_with(['.', '/']) {
        return error
            .help(
                "give a source file, a folder of sources or an executable; a command goes after `--` in `judge run`",
            )
            .suggest_beside(typed_path);
    }
    let short = |name: &Path| {
        if typed_path.extension().is_some() {
            name.file_name()
        } else {
            name.file_stem()
        }
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
    };
    known.retain(|name| name != REFERENCE);
    known.extend(problem.reference.iter().map(|_| REFERENCE.into()));
    known.extend(
        problem
            .shipped
            .iter()
            .map(|shipped| short(Path::new(&shipped.name))),
    );
    error.suggest(typed, &known).suggest_beside(typed_path)
}

/// The command that judges one case of a solution again, with the flags that this one was given.
pub fn repeat_command(problem: &Problem, solution: &NamedSolution, case: &str) -> String {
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
