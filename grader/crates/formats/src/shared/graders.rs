//! Makes a problem a function task, in which each solution is built with the jury's grader.

use std::sync::Arc;

use judge_model::problem::Problem;
use judge_model::program::{Files, Languages};

/// Sorts the sources and headers of the graders by language, and has every solution built with
/// those of its own. A solution in a language that has no grader is refused.
///
/// `module` is the name under which a grader imports the solution. Returns false, and changes
/// nothing, if none of the files is a source.
pub fn add(problem: &mut Problem, files: &Files, module: &str, languages: &Languages) -> bool {
    let mut overrides = problem
        .task
        .overrides
        .as_deref()
        .cloned()
        .unwrap_or_default();
    let mut families = Vec::new();
    for language in files.keys().filter_map(|name| languages.of_file(name)) {
        let own = files
            .iter()
            .filter(|(name, _)| language.is_source(name) || language.is_header(name));
        let own = own
            .map(|(name, bytes)| (name.clone(), bytes.clone()))
            .collect();
        if overrides
            .overlays
            .insert(language.family().to_owned(), own)
            .is_none()
        {
            families.push(language.family().to_owned());
        }
    }
    if families.is_empty() {
        return false;
    }
    overrides.languages = Some(families);
    overrides.solution_module = Some(module.to_owned());
    problem.task.overrides = Some(Arc::new(overrides));
    true
}
