//! Helps the readers to find the programs of a problem, and to record the solutions that come with
//! it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use judge_base::error::Result;
use judge_base::litter::is_build_product;
use judge_base::os;
use judge_model::problem::{Expected, Problem, ShippedSolution};
use judge_model::program::{Languages, Location, Precedence, Source};

use super::files::canonical;

/// Removes what compilers have left among the entries of a folder of programs.
///
/// An executable counts as left behind if it is `a.out`, or has the name of a source beside it.
pub fn without_build_products(mut entries: Vec<PathBuf>, languages: &Languages) -> Vec<PathBuf> {
    // A script with the name of an executable is more likely to start it than to be its source.
    let sources = entries.iter().filter(|path| {
        languages.of_file(path).is_some_and(|language| {
            language.precedence() == Precedence::Normal || !language.is_script()
        })
    });
    let stems: BTreeSet<PathBuf> = sources.map(|source| source.with_extension("")).collect();
    entries.retain(|path| {
        let is_named_as_product =
            path.ends_with("a.out") || stems.contains(&path.with_extension(""));
        if path.is_file() && os::is_compiled(path) {
            !is_named_as_product
        } else {
            !is_build_product(path)
        }
    });
    entries
}

/// Adds a solution that comes with the package, and hides its source from other programs.
pub fn add_shipped_solution(
    problem: &mut Problem,
    name: String,
    location: Location,
    expected: Expected,
) -> Result<&mut ShippedSolution> {
    problem.hidden.programs.insert(canonical(&location.path)?);
    Ok(problem.shipped.push_mut(ShippedSolution {
        name,
        source: Source::Path(location),
        expected,
    }))
}
