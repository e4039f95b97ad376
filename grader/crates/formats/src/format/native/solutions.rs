//! Finds the solutions in a problem's solutions/ folder, where each subfolder is named for the
//! expected verdict.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Expected, Problem, ShippedSolution};
use judge_model::program::{Languages, Precedence, Source};
use judge_model::verdict::Verdict;

use crate::error::{LoadCause, LoadError};
use crate::shared::files::{entries, file_name};
use crate::shared::programs::without_build_products;

/// Adds the solutions of the problem in `folder`. If the problem has no reference, the first
/// accepted one becomes it.
pub fn add(problem: &mut Problem, languages: &Languages, folder: &Path) -> Result<()> {
    let listed = without_build_products(entries(&folder.join("solutions"))?, languages);
    let (verdict_folders, loose): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|entry| entry.is_dir());
    let reference = problem.reference.as_ref().and_then(Source::path);
    for path in &loose {
        if languages.precedence_of(path) > Some(Precedence::Last) && reference != Some(path) {
            problem.warnings.push(format!(
                "{} is not judged: move it into a folder named for its verdict, such as accepted/",
                text::path(path)
            ));
        }
    }
    for verdict_folder in verdict_folders {
        let label = file_name(&verdict_folder);
        let verdict = expected_verdict(&verdict_folder)?;
        for path in without_build_products(entries(&verdict_folder)?, languages) {
            problem.hidden.programs.extend(path.canonicalize());
            problem.shipped.push(ShippedSolution {
                name: format!("{label}/{}", file_name(&path)),
                source: Source::at(&path),
                expected: Expected::verdict(verdict),
            });
        }
    }
    if problem.reference.is_none() {
        let accepted = problem
            .shipped
            .iter()
            .find(|shipped| shipped.expected.must_pass_all());
        problem.reference = accepted.map(|shipped| shipped.source.clone());
    }
    Ok(())
}

/// The verdict for which a folder of solutions is named.
fn expected_verdict(folder: &Path) -> Result<Verdict, LoadError> {
    let label = file_name(folder);
    let can_be_expected = |verdict: &Verdict| !matches!(verdict, Verdict::Je | Verdict::Skip);
    if let Some(verdict) = Verdict::from_name(&label)
        && can_be_expected(&verdict)
    {
        return Ok(verdict);
    }
    let known: Vec<String> = Verdict::ALL
        .into_iter()
        .filter(can_be_expected)
        .map(|verdict| verdict.meaning().replace([' ', '-'], "_"))
        .collect();
    let error = LoadError::about(
        LoadCause::InvalidLayout,
        folder,
        "is not named for a verdict",
    );
    Err(error.suggest(&label, &known))
}
