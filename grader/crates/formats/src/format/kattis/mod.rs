//! Reads a Kattis (ICPC) package: the legacy format, the 2023-07 draft and 2025-09.
//!
//! The draft changed while it was in use, so judge accepts the older and the newer spelling of each
//! name in every version.

mod data;
mod data_settings;
mod groups;
mod labels;
mod manifest;
mod programs;
mod submission_rules;
mod submissions;
mod validator_flags;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::text;
use judge_compare::Mode;
use judge_model::problem::Problem;

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, is_present};
use crate::shared::package::Package;
use manifest::Manifest;

/// The file with a package's settings.
pub const FILE: &str = "problem.yaml";
/// The file in which DOMjudge keeps more settings.
pub const INI_FILE: &str = "domjudge-problem.ini";

/// Whether a folder has one of the format's settings files, or else its folders of cases and
/// submissions.
pub fn detect(folder: &Path) -> bool {
    let has = |name: &str| is_present(&folder.join(name));
    has(FILE) || has(INI_FILE) || (has_secret_data(folder) && has("submissions"))
}

/// Whether a folder has data/secret. Such a folder is no Polygon or Hydro package, even if it has
/// their files too.
pub fn has_secret_data(folder: &Path) -> bool {
    is_present(&folder.join("data/secret"))
}

/// Reads a Kattis package.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let mut problem = package.problem(request.name);
    let manifest = Manifest::read(package, &mut problem)?;
    let static_validator = package.root.join("static_validator");
    if package.find(&static_validator)?.is_some() {
        return Err(LoadError::unsupported(&static_validator, "static validators").into());
    }
    programs::add_validator(package, &manifest, &mut problem)?;
    programs::add_input_validators(package, &manifest, &mut problem);
    problem.task.overrides = Some(Arc::new(programs::solution_overrides(package, &manifest)?));
    let (data, style) = data::read(package, &manifest, &mut problem)?;
    groups::add(data, style, &manifest, &mut problem)?;
    if problem.cases.is_empty() && request.load_mode == LoadMode::Whole {
        let folder = package.root.join("data");
        let message = format!("there are no test cases in {}", text::path(&folder));
        let help = "a case is a pair of files such as data/secret/1.in and 1.ans; \
            generate them if the package does not hold them";
        return Err(LoadError::new(LoadCause::Missing, &folder, message)
            .help(help)
            .into());
    }
    // An exact comparison needs the files as they are: cleaning would add a last newline that an
    // answer lacks.
    problem.task.rules.raw = problem
        .cases
        .iter()
        .any(|case| case.settings.rule.mode == Mode::Exact);
    submissions::add(package, &manifest, style, &mut problem)?;
    Ok(problem)
}

/// Lists a folder without the names that start with a dash, which the format treats as absent.
fn entries(package: &Package<'_>, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut entries = package.entries(folder)?;
    entries.retain(|entry| !file_name(entry).starts_with('-'));
    Ok(entries)
}

/// The name that judge has for one of the format's languages.
fn language_name(code: &str) -> String {
    match code {
        "python3" | "python3numpy" => "python",
        "cppgmp" => "cpp",
        "cgmp" => "c",
        "bash" => "shell",
        "javaalgs4" => "java",
        other => other,
    }
    .to_owned()
}
