//! Sets up a communication task. problem.json often leaves out how many processes there are and how
//! they reach the manager, so that is then read from the arguments that the programs use.

use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::patterns::pattern;
use judge_base::text;
use judge_model::problem::{IoMode, Problem, TaskRules};
use regex_lite::Regex;

use crate::error::LoadError;
use crate::format::cms::programs::{self, MAX_SOURCE_BYTES};
use crate::shared::package::Package;

/// What problem.json says about the processes.
#[derive(Default)]
pub struct Stated {
    /// How many there are.
    pub processes: Option<u32>,
    /// How they reach the manager.
    pub mode: Option<IoMode>,
}

/// Gives a problem its manager. `usual` is the mode for a task whose graders tell nothing.
pub fn set_up(
    package: &Package<'_>,
    problem: &mut Problem,
    manager: &Path,
    graders: &[PathBuf],
    stated: &Stated,
    usual: IoMode,
) -> Result<()> {
    // The manager gets two pipes for each process, and perhaps the name of a log after them.
    let needed = last_argument(package, manager).map_or(1, |last| (last / 2).max(1));
    if stated.processes.is_none() && needed > TaskRules::MAX_PROCESSES {
        let feature = format!("more than {} processes", TaskRules::MAX_PROCESSES);
        return Err(LoadError::unsupported(manager, feature).into());
    }
    if stated.processes.is_none() && needed > 1 {
        problem.warnings.push(format!(
            "{}: problem.json gives no number of processes; {needed} are run, because the manager \
            takes the pipes of that many",
            problem.name
        ));
    }
    // On the standard streams, a process has no argument but its index.
    let by_graders = graders.iter().filter_map(|it| last_argument(package, it));
    let mode = stated.mode.unwrap_or(match by_graders.max() {
        Some(2..) => IoMode::File,
        Some(_) => IoMode::Stdio,
        None => usual,
    });
    let processes = stated.processes.unwrap_or(needed);
    programs::set_manager(package, problem, manager, processes, mode)
}

/// The highest `N` for which a C or C++ program reads `argv[N]`, or 0 if it reads none. Returns
/// `None` for any other file.
fn last_argument(package: &Package<'_>, path: &Path) -> Option<u32> {
    let language = package.languages.of_file(path)?;
    let code = language.without_comments(&text::head(path, MAX_SOURCE_BYTES));
    if !(language.is("c") || language.is("cpp")) || !language.has_main(&code) {
        return None;
    }
    let main = pattern(r"\bmain\s*\([^,)]*,[^)]*\b(\w+)[\s\[\]]*\)");
    let Some(found) = main.captures(&code) else {
        return Some(0);
    };
    let uses = Regex::new(&format!(r"\b{}\s*\[\s*(\d+)\s*\]", &found[1])).ok()?;
    let indices = uses
        .captures_iter(&code)
        .filter_map(|it| it[1].parse().ok());
    Some(indices.max().unwrap_or(0))
}
