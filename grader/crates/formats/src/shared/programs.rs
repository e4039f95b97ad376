//! Helps the readers to find the programs of a problem, and to record the solutions that come with
//! it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::litter::is_build_product;
use judge_base::{os, text};
use judge_model::problem::{Expected, Problem, ShippedSolution};
use judge_model::program::{BuildOverrides, Languages, Location, Precedence, Source};
use judge_model::verdict::Verdict;

use super::files::canonical;
use super::yaml::Value;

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

/// Takes over a package's option for the compiler of C or C++, or refuses it. Options that only
/// optimise or warn are dropped.
pub fn add_compiler_option(value: &Value, overrides: &mut BuildOverrides) -> Result<()> {
    let option = value.text()?;
    let is_harmless = ["-O", "-g"].iter().any(|start| option.starts_with(start))
        || (option.starts_with("-W") && !option.contains(','))
        || ["-lm", "-static", "-s", "-w"].contains(&&*option);
    if let Some(name) = option.strip_prefix("-D").filter(|name| !name.is_empty()) {
        if !overrides.defines.iter().any(|known| known == name) {
            overrides.defines.push(name.into());
        }
    } else if let Some((_, year)) = option
        .strip_prefix("-std=")
        .and_then(|it| it.split_once("++"))
    {
        overrides
            .default_dialects
            .insert("cpp".into(), format!("cpp{year}"));
    } else if !is_harmless {
        return Err(value
            .unsupported(format!("the compiler option `{option}`"))
            .into());
    }
    Ok(())
}

/// The `#!` line of a file, which is empty if the file has none.
pub fn shebang(file: &Path) -> String {
    let head = text::head(file, 256);
    let head = String::from_utf8_lossy(&head);
    let line = head.lines().next().filter(|line| line.starts_with("#!"));
    line.unwrap_or_default().to_owned()
}

/// Returns the name of the folder for the solutions that get a verdict, such as `wrong_answer`.
pub fn verdict_folder(verdict: Verdict) -> String {
    verdict.meaning().replace([' ', '-'], "_")
}
