//! Finds the Cargo targets that may be judged.
//!
//! Cargo builds outside the sandbox. So only a project in which the user works is used, and never
//! one that merely lies around a source.

use std::path::Path;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_engine::build::CargoProject;
use judge_model::program::{CargoTarget, Source};

use crate::Session;

/// Returns the targets of the workspace's project, and of the one around the session's folder. The
/// latter counts only if it has a library or a dependency, for which Cargo is needed.
pub fn project(session: &Session) -> CargoProject {
    let read = |folder: &Path| {
        let project = CargoProject::around(folder);
        if let Some(error) = &project.error {
            session.warn_once(&format!(
                "Cargo cannot read the project, so its targets are not used: {error}"
            ));
        }
        project
    };
    let root = session.workspace().root.as_deref();
    let mut project = root.map(read).unwrap_or_default();
    if let Some(folder) = CargoProject::folder_around(session.folder())
        && Some(folder) != root.and_then(CargoProject::folder_around)
    {
        let mut nearest = read(folder);
        let is_new = |target: &CargoTarget| project.targets.iter().all(|it| it.main != target.main);
        nearest.targets.retain(is_new);
        if nearest.uses_libraries {
            project.targets.extend(nearest.targets);
        }
    }
    project
}

/// Returns the target that `typed` matches, if any, and fails if it matches several.
pub fn only_target(typed: &str, targets: &[&CargoTarget]) -> Result<Option<Source>> {
    if targets.len() < 2 {
        return Ok(targets.first().map(|&target| Source::Cargo(target.clone())));
    }
    let mains = targets.iter().filter_map(|target| target.main.as_deref());
    let sources: Vec<String> = mains.map(text::path).collect();
    let sources = text::list(&sources, 8);
    let error = Error::input(format!("`{typed}` could be the Cargo targets {sources}"));
    Err(error.help("give the path of one source"))
}
