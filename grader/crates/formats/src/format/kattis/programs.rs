//! Finds the programs of a Kattis package, and says how they are built.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Problem, Protocol};
use judge_model::program::{BuildOverrides, Language, Location, SCRIPTED, SCRIPTS, Source};

use super::manifest::Manifest;
use super::{FILE, entries, language_name};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::file_name;
use crate::shared::package::Package;
use crate::shared::programs::{shebang, without_build_products};

/// The extensions of the notes and data files that lie among programs.
const NOTE_EXTENSIONS: [&str; 9] = [
    "txt", "md", "yaml", "json", "pdf", "tex", "in", "ans", "out",
];

/// Lists the programs in a folder. It leaves out the notes, headers and executables that lie among
/// them.
pub fn list(package: &Package<'_>, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let is_other = |path: &Path| {
        let extension = path.extension().unwrap_or_default();
        NOTE_EXTENSIONS.iter().any(|note| extension == *note)
            || package.is_header(path)
            || (extension.is_empty() && path.is_file() && !text::starts_with(path, b"#!"))
    };
    let mut programs = without_build_products(entries(package, folder)?, package.languages);
    programs.retain(|path| path.is_dir() || !is_other(path));
    Ok(programs)
}

/// Sets the language of a program in Python 2 or Prolog, whose extension alone would mislead.
pub fn detect_language(package: &Package<'_>, mut location: Location) -> Location {
    let path = &location.path;
    let is_prolog =
        |file: &PathBuf| file.extension().is_some_and(|end| end == "pl") && looks_like_prolog(file);
    let files = if path.is_dir() {
        entries(package, path).unwrap_or_default()
    } else {
        vec![path.clone()]
    };
    let is_perl = |language: &Arc<Language>| language.is("perl");
    if path.extension().is_some_and(|end| end == "py") && shebang(path).contains("python2") {
        location.language = Some("python2".into());
    } else if package.languages.of_folder(&files).is_some_and(is_perl)
        && files.iter().any(is_prolog)
    {
        location.language = Some("prolog".into());
    }
    location
}

/// Whether a source has a line with Prolog's `:-` after the head of a rule, or at its start.
fn looks_like_prolog(file: &Path) -> bool {
    let head = text::head(file, 64 << 10);
    let is_clause = |line: &str| {
        line.split_once(":-")
            .is_some_and(|(start, _)| !start.contains(['$', '#', '"', '\'', '/']))
    };
    !shebang(file).contains("perl") && String::from_utf8_lossy(&head).lines().any(is_clause)
}

/// Makes the package's output validator the problem's interactor or checker.
pub fn add_validator(
    package: &Package<'_>,
    manifest: &Manifest,
    problem: &mut Problem,
) -> Result<()> {
    let is_required =
        manifest.is_custom || manifest.is_interactive || problem.task.rules.max_passes.is_some();
    let path = match find_validator(package, manifest)? {
        Some(path) if is_required || !manifest.is_legacy => path,
        Some(path) => {
            let path = text::path(&path);
            problem.warnings.push(format!(
                "{path} is not used, since {FILE} lacks `validation: custom`"
            ));
            return Ok(());
        }
        None if is_required => {
            let folder = if manifest.is_legacy {
                "output_validators"
            } else {
                "output_validator"
            };
            let fault = "asks for an output validator, but there is none";
            let error = LoadError::about(LoadCause::Missing, &package.root.join(FILE), fault);
            return Err(error.help(format!("put it in {folder}/")).into());
        }
        None => return Ok(()),
    };
    let validator = jury_program(package, manifest, &path)?;
    if manifest.is_interactive {
        problem.task.interactor = Some(validator);
    } else {
        problem.task.checker = Some(validator);
    }
    problem.task.rules.protocol = Protocol::Kattis;
    Ok(())
}

/// Returns a validator of either kind, with the package's constants and its scripts.
fn jury_program(package: &Package<'_>, manifest: &Manifest, path: &Path) -> Result<Source> {
    let mut location = detect_language(package, package.shared_program(path)?);
    if has_scripts(path) {
        location.language = Some(SCRIPTED.into());
    }
    let overrides = BuildOverrides {
        constants: manifest.overrides.constants.clone(),
        compile_time: manifest.overrides.compile_time,
        compile_memory: manifest.overrides.compile_memory,
        default_dialects: default_dialects(),
        ..BuildOverrides::default()
    };
    Ok(Source::Path(location).with_overrides(&Arc::new(overrides)))
}

/// Adds the input validators. Judging does not need them, so one that cannot be read is left out.
pub fn add_input_validators(package: &Package<'_>, manifest: &Manifest, problem: &mut Problem) {
    let folders = ["input_validators", "input_format_validators"];
    let paths = folders
        .iter()
        .flat_map(|folder| list(package, folder).unwrap_or_default());
    for path in paths {
        match jury_program(package, manifest, &path) {
            Ok(source) => problem.generator_settings.package_validators.push(source),
            Err(error) => problem
                .warnings
                .push(format!("an input validator is left out: {error}")),
        }
    }
}

/// Finds the output validator in the newer folder output_validator/, or else in the legacy
/// output_validators/.
fn find_validator(package: &Package<'_>, manifest: &Manifest) -> Result<Option<PathBuf>> {
    let new_folder = package.root.join("output_validator");
    let legacy_folder = package.root.join("output_validators");
    let new_entries = entries(package, &new_folder)?;
    let legacy_programs = list(package, &legacy_folder)?;
    if let [only] = &new_entries[..]
        && only.is_dir()
    {
        return Ok(Some(only.clone()));
    }
    if !new_entries.is_empty() {
        return Ok(Some(new_folder));
    }
    if has_scripts(&legacy_folder) {
        return Ok(Some(legacy_folder));
    }
    if legacy_programs.len() > 1 && (manifest.is_custom || !manifest.is_legacy) {
        let feature = "more than one output validator";
        return Err(LoadError::unsupported(&legacy_folder, feature).into());
    }
    Ok(legacy_programs.into_iter().next())
}

/// Whether a folder is a program with its own script to build or run it.
fn has_scripts(folder: &Path) -> bool {
    SCRIPTS.iter().any(|script| folder.join(script).is_file())
}

/// The dialect of each language in which problemtools, the format's own tool, builds programs.
fn default_dialects() -> BTreeMap<String, String> {
    [("c", "c17"), ("cpp", "cpp23"), ("rust", "rust2021")]
        .map(|(language, dialect)| (language.into(), dialect.into()))
        .into()
}

/// How every solution of the package is built, with the files that include/ adds for its language.
pub fn solution_overrides(package: &Package<'_>, manifest: &Manifest) -> Result<BuildOverrides> {
    let mut overrides = BuildOverrides {
        default_dialects: default_dialects(),
        in_work_folder: true,
        ..manifest.overrides.clone()
    };
    // The format's own tools run Python with PyPy, and juries set their time limits by those tools.
    overrides.preferences.insert("python".into(), "pypy".into());
    for folder in entries(package, "include")? {
        if !folder.is_dir() {
            continue;
        }
        let files = package.overlay(package.files_under(&folder)?)?;
        let code = file_name(&folder);
        if code == "default" {
            overrides.default_overlay = files;
        } else {
            overrides
                .overlays
                .entry(language_name(&code))
                .or_insert(files);
        }
    }
    Ok(overrides)
}
