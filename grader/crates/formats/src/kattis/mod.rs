//! Loads a Kattis (ICPC) package: the legacy format, the 2023-07 draft and 2025-09.
//!
//! The draft changed while in use, so every version takes the older and the newer spelling of each name.

mod data;
mod flags;
mod labels;
mod manifest;
mod rules;
mod settings;
mod submissions;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{Problem, Protocol};
use judge_model::program::{BuildOverrides, Location, SCRIPTED, SCRIPTS, Source};

use super::package::{Package, unsupported, without_build_products};
use super::{LoadMode, file_name};
use manifest::Manifest;

pub const FILE: &str = "problem.yaml";
pub const INI_FILE: &str = "domjudge-problem.ini";

pub fn load(package: &Package<'_>, name: &str, load_mode: LoadMode) -> Result<Problem> {
    let mut problem = package.problem(name);
    let manifest = Manifest::read(package, &mut problem)?;
    if package.find("static_validator")?.is_some() {
        return Err(unsupported("static validators")
            .context(text::path(&package.root.join("static_validator"))));
    }
    add_validator(package, &manifest, &mut problem)?;
    problem.task.overrides = Some(Arc::new(overrides(package, &manifest)?));
    let style = data::add_cases(package, &manifest, &mut problem)?;
    if problem.cases.is_empty() && load_mode == LoadMode::Whole {
        return Err(Error::input(format!("there are no test cases in {}", text::path(&package.root.join("data"))))
            .help("a case is a pair of files such as data/secret/1.in and 1.ans; generate them if the package does not hold them"));
    }
    submissions::add(package, &manifest, style, &mut problem)?;
    Ok(problem)
}

/// What a folder holds, but for the names that the format treats as absent.
fn entries(package: &Package<'_>, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let mut entries = package.entries(folder)?;
    entries.retain(|entry| !file_name(entry).starts_with('-'));
    Ok(entries)
}

/// Like `entries`, without the notes, headers and executables that lie among programs.
fn programs(package: &Package<'_>, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    const NOTES: [&str; 9] = [
        "txt", "md", "yaml", "json", "pdf", "tex", "in", "ans", "out",
    ];
    let is_other = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        NOTES.iter().any(|note| extension == *note)
            || package.is_header(path)
            || (extension.is_empty() && path.is_file() && !text::starts_with(path, b"#!"))
    };
    let entries = without_build_products(entries(package, folder)?, package.languages);
    Ok(entries
        .into_iter()
        .filter(|path| path.is_dir() || !is_other(path))
        .collect())
}

/// The name that judge has for one of the format's languages.
fn language_name(code: &str) -> String {
    match code {
        "python3" | "python3numpy" => "python",
        "cppgmp" => "cpp",
        "cgmp" => "c",
        "javaalgs4" => "java",
        other => other,
    }
    .to_owned()
}

/// A program's place, with its language where the extension would mislead.
fn identify(location: Location) -> Location {
    let is_python2 = || {
        String::from_utf8_lossy(&text::head(&location.path, 100))
            .lines()
            .next()
            .is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
    };
    let extension = location.path.extension().unwrap_or_default();
    let language =
        (extension == "py2" || (extension == "py" && is_python2())).then(|| "python2".into());
    Location {
        language,
        ..location
    }
}

fn add_validator(package: &Package<'_>, manifest: &Manifest, problem: &mut Problem) -> Result<()> {
    let found = find_validator(package, manifest)?;
    let is_required =
        manifest.is_custom || manifest.is_interactive || problem.task.rules.passes.is_some();
    let path = match found {
        Some(path) if is_required || !manifest.is_legacy => path,
        Some(path) => {
            let warning = format!(
                "{} is not used, since {FILE} lacks `validation: custom`",
                text::path(&path)
            );
            problem.warnings.push(warning);
            return Ok(());
        }
        None if is_required => {
            return Err(Error::input(format!(
                "{} asks for an output validator, but there is none",
                text::path(&package.root.join(FILE))
            ))
            .help(format!(
                "put it in {}/",
                if manifest.is_legacy {
                    "output_validators"
                } else {
                    "output_validator"
                }
            )));
        }
        None => return Ok(()),
    };
    let mut location = identify(package.shared_program(&path)?);
    if SCRIPTS.iter().any(|script| path.join(script).is_file()) {
        location.language = Some(SCRIPTED.into());
    }
    let BuildOverrides {
        constants,
        compile_time,
        compile_memory,
        ..
    } = manifest.overrides.clone();
    let overrides = BuildOverrides {
        constants,
        compile_time,
        compile_memory,
        default_dialects: dialects(),
        ..BuildOverrides::default()
    };
    let task = &mut problem.task;
    let role = if manifest.is_interactive {
        &mut task.interactor
    } else {
        &mut task.checker
    };
    *role = Some(Source::Path(location).with_overrides(&Arc::new(overrides)));
    task.rules.protocol = Protocol::Kattis;
    Ok(())
}

fn find_validator(package: &Package<'_>, manifest: &Manifest) -> Result<Option<PathBuf>> {
    let (own, shelf) = (
        package.root.join("output_validator"),
        package.root.join("output_validators"),
    );
    let inside = entries(package, &own)?;
    let listed = programs(package, &shelf)?;
    match (&inside[..], &listed[..]) {
        ([only], _) if only.is_dir() => Ok(Some(only.clone())),
        ([_, ..], _) => Ok(Some(own)),
        _ if SCRIPTS.iter().any(|script| shelf.join(script).is_file()) => Ok(Some(shelf)),
        (_, [_, _, ..]) if manifest.is_custom || !manifest.is_legacy => {
            Err(unsupported("more than one output validator").context(text::path(&shelf)))
        }
        _ => Ok(listed.into_iter().next()),
    }
}

/// The dialects in which problemtools builds.
fn dialects() -> BTreeMap<String, String> {
    [("c", "c17"), ("cpp", "cpp23"), ("rust", "rust2021")]
        .map(|(language, dialect)| (language.into(), dialect.into()))
        .into()
}

/// What becomes of every submission.
fn overrides(package: &Package<'_>, manifest: &Manifest) -> Result<BuildOverrides> {
    let mut overrides = BuildOverrides {
        default_dialects: dialects(),
        in_work_folder: true,
        ..manifest.overrides.clone()
    };
    // The format's own tools run Python so, and juries set their limits by them.
    overrides.preferences.insert("python".into(), "pypy".into());
    for folder in entries(package, "include")?
        .into_iter()
        .filter(|entry| entry.is_dir())
    {
        let files = package.overlay(package.files_under(&folder)?)?;
        match file_name(&folder).as_str() {
            "default" => overrides.default_overlay = files,
            code => {
                _ = overrides
                    .overlays
                    .entry(language_name(code))
                    .or_insert(files)
            }
        }
    }
    Ok(overrides)
}
