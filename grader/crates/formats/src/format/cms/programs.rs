//! Finds the jury's programs, and sets up a task with the conventions of CMS, which TPS shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_compare::Standard;
use judge_model::problem::{IoMode, Problem, Protocol};
use judge_model::program::{BuildOverrides, Bundle, Location, Source};

use crate::shared::files::{file_name, stem};
use crate::shared::package::Package;
use crate::shared::programs::shebang;

/// The files with a task's constraints, which task-maker puts in the folder in which its programs
/// run.
const CONSTRAINT_FILES: [&str; 2] = ["limiti.yaml", "constraints.yaml"];

/// How much of a source is searched.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Returns a problem with no cases yet, whose solutions are built and compared as CMS does it.
pub fn problem(package: &Package<'_>, name: &str) -> Problem {
    let mut problem = package.problem(name);
    problem.task.overrides = Some(Arc::new(with_eval()));
    problem.task.rules.standard = Some(Standard::TokenLines);
    // CMS has no limit where a task names none, as an output-only one does.
    problem.settings.limits.time = Duration::from_secs(60);
    problem.settings.limits.memory = 2 << 30;
    problem
}

fn with_eval() -> BuildOverrides {
    BuildOverrides {
        defines: vec!["EVAL".into()],
        ..BuildOverrides::default()
    }
}

/// The sources in a folder, in natural order.
pub fn sources_in(package: &Package<'_>, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut paths = package.entries(folder)?;
    paths.retain(|path| package.languages.of_file(path).is_some() && !path.is_dir());
    Ok(paths)
}

/// Finds the first of these programs, each of which is a path without an extension. A source is
/// preferred to the executable that was built from it, which may be for another machine.
pub fn find(package: &Package<'_>, names: &[&str]) -> Result<Option<PathBuf>> {
    for name in names {
        let bare = package.root.join(name);
        let sources = sources_in(package, bare.parent().unwrap_or(&package.root))?;
        let source = sources.into_iter().find(|it| stem(it) == file_name(&bare));
        if let Some(path) = source.or_else(|| bare.is_file().then_some(bare)) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The location of a program. A Python source gets the version that its `#!` line asks for.
pub fn location(package: &Package<'_>, path: &Path) -> Result<Location> {
    let mut location = package.program(path)?;
    let line = shebang(path);
    if path.extension().is_some_and(|end| end == "py") && !line.is_empty() {
        // The name `pypy` alone is that of PyPy for Python 2.
        let is_old = line.contains("python2") || line.contains("pypy") && !line.contains('3');
        location.language = Some(if is_old { "python2" } else { "python" }.into());
    }
    Ok(location)
}

/// The source of a checker, a manager, a generator or a validator.
pub fn jury_program(package: &Package<'_>, path: &Path) -> Result<Source> {
    // Some tasks link to /bin/echo as their generator, or to /bin/true as their validator.
    let target = path.read_link().unwrap_or_default();
    if let Some(tool @ ("echo" | "true")) =
        target.to_string_lossy().rsplit_once("/bin/").map(|it| it.1)
        && target.is_absolute()
    {
        let script = Bundle::of_source("shell", "main.sh", format!("{tool} \"$@\"\n"));
        return Ok(Source::Bundle(Arc::new(script)));
    }
    check_imports(package, path)?;
    let mut constraints = Vec::new();
    for name in CONSTRAINT_FILES {
        let found = package.find(path.with_file_name(name))?;
        constraints.extend(found.map(|real| (name.into(), real)));
    }
    let overrides = BuildOverrides {
        in_work_folder: !constraints.is_empty(),
        includes: package.overlay(constraints)?,
        ..with_eval()
    };
    Ok(Source::Path(location(package, path)?).with_overrides(&Arc::new(overrides)))
}

/// Refuses a program that imports a link which leads out of the package. The program would
/// otherwise fail as if that file did not exist.
fn check_imports(package: &Package<'_>, path: &Path) -> Result<()> {
    let (Some(language), Some(folder)) = (package.languages.of_file(path), path.parent()) else {
        return Ok(());
    };
    let code = language.without_comments(&text::head(&package.file(path)?, MAX_SOURCE_BYTES));
    for import in language.imports(&code) {
        let name = import.split(' ').next().unwrap_or(import);
        for link in [folder.join(name), folder.join(format!("{name}.py"))] {
            if link.is_symlink() {
                package.find(link)?;
            }
        }
    }
    Ok(())
}

/// Has a checker decide on each output.
pub fn set_checker(package: &Package<'_>, problem: &mut Problem, path: &Path) -> Result<()> {
    problem.task.checker = Some(jury_program(package, path)?);
    problem.task.rules.standard = None;
    problem.task.rules.protocol = Protocol::Cms;
    Ok(())
}

/// Makes a problem a communication task. The mode `File` gives each process its pipes as arguments.
pub fn set_manager(
    package: &Package<'_>,
    problem: &mut Problem,
    path: &Path,
    processes: u32,
    mode: IoMode,
) -> Result<()> {
    problem.task.interactor = Some(jury_program(package, path)?);
    let rules = &mut problem.task.rules;
    rules.standard = None;
    rules.protocol = Protocol::Cms;
    rules.processes = Some(processes).filter(|&count| count > 1);
    (rules.input.mode, rules.output.mode) = (mode, mode);
    Ok(())
}
