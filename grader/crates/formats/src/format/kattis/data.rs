//! Reads the data/ folder into a tree of folders and cases, each with the settings that apply to
//! it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Attachment, Case, CaseSettings, CheckerScoring, Problem};

use super::data_settings::{self, Inherited, Points};
use super::manifest::Manifest;
use super::{entries, validator_flags};
use crate::error::LoadError;
use crate::format::plain::compressed;
use crate::shared::files::{file_name, stem};
use crate::shared::package::Package;

/// Which version's rules the groups and the submissions' folders follow. Some draft packages still
/// follow the legacy rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Every folder is a group, which is scored by `grader_flags`.
    Legacy,
    /// Only some folders are groups, which are scored by `max_score`.
    New,
}

/// The folder data/, or a folder under it that holds cases.
pub struct Folder {
    /// Where the folder is.
    pub path: PathBuf,
    /// Its path from data/, such as `secret/small`.
    pub name: String,
    /// Whether it has a settings file of its own.
    pub has_settings: bool,
    /// Its settings, with those that it inherits.
    pub settings: Inherited,
    /// How it is scored in the newer formats.
    pub points: Points,
    /// Its cases and folders, in the order of their names.
    pub items: Vec<Item>,
}

/// One thing that a folder holds.
pub enum Item {
    /// A case, which has no group and no score yet.
    Case(Case),
    /// A folder with at least one case under it.
    Folder(Folder),
}

/// Walks through data/, and collects what it has to warn of.
struct Reader<'a> {
    package: &'a Package<'a>,
    manifest: &'a Manifest,
    /// The settings that problem.yaml gives to every case.
    case_settings: CaseSettings,
    has_validator: bool,
    /// Whether any settings file has a key of the legacy format.
    has_legacy_keys: bool,
    warnings: Vec<String>,
    /// The compressed files that may hold cases.
    compressed_tests: Vec<String>,
    /// The answers that have no input.
    lone_answers: Vec<String>,
    /// The answers that an input needs and that do not exist.
    missing_answers: Vec<String>,
}

/// Reads data/, and tells which rules it follows. The settings of data/ itself become the problem's
/// defaults.
pub fn read(
    package: &Package<'_>,
    manifest: &Manifest,
    problem: &mut Problem,
) -> Result<(Folder, Style)> {
    let mut reader = Reader {
        package,
        manifest,
        case_settings: problem.settings.clone(),
        has_validator: problem.task.checker.is_some() || problem.task.interactor.is_some(),
        has_legacy_keys: false,
        warnings: Vec::new(),
        compressed_tests: Vec::new(),
        lone_answers: Vec::new(),
        missing_answers: Vec::new(),
    };
    let root = reader.folder(
        package.root.join("data"),
        String::new(),
        &Inherited::default(),
    )?;
    problem.settings = reader.case_settings(&root.settings, &package.root)?;
    problem.warnings.extend(reader.warnings);
    if !reader.compressed_tests.is_empty() {
        let names = text::list(&reader.compressed_tests, 5);
        problem.warnings.push(compressed::warning(&names));
    }
    if !reader.lone_answers.is_empty() {
        problem.warnings.push(format!(
            "left out for want of an input: {}",
            text::list(&reader.lone_answers, 5)
        ));
    }
    if !reader.missing_answers.is_empty() {
        problem.warnings.push(format!(
            "there is no file {}",
            text::list(&reader.missing_answers, 5)
        ));
    }
    let style = if manifest.is_legacy || reader.has_legacy_keys {
        Style::Legacy
    } else {
        Style::New
    };
    Ok((root, style))
}

impl Reader<'_> {
    /// Reads a folder and everything under it. `outer` has the settings of the folder around it.
    fn folder(&mut self, path: PathBuf, name: String, outer: &Inherited) -> Result<Folder> {
        let table = self.package.yaml(&path, &data_settings::FILES)?;
        let has_settings = table.is_some();
        let table = table.unwrap_or_default();
        self.has_legacy_keys |= data_settings::LEGACY_KEYS.iter().any(|key| table.has(key));
        let (settings, points) = outer.read(table, self.manifest, &mut self.warnings)?;
        let listed: BTreeSet<PathBuf> = entries(self.package, &path)?.into_iter().collect();
        let inner_name = |entry_name: &str| {
            if name.is_empty() {
                entry_name.to_owned()
            } else {
                format!("{name}/{entry_name}")
            }
        };
        let mut items = Vec::new();
        for entry in &listed {
            let entry_name = file_name(entry);
            let extension = entry.extension().unwrap_or_default();
            let has_input = listed.contains(&entry.with_extension("in"));
            if name.is_empty() && !["sample", "secret"].contains(&entry_name.as_str()) {
                // The folders such as invalid_input/ and valid_output/ test the validators.
                if !entry_name.contains("valid_") && entry_name != "bad" && holds_inputs(entry) {
                    let place = text::path(entry);
                    self.warnings.push(format!(
                        "{place} is left out, because cases belong in data/sample or data/secret"
                    ));
                }
            } else if extension == "in" && !entry.is_dir() {
                let case = self.case(entry, inner_name(&stem(entry)), &settings)?;
                items.push((stem(entry), Item::Case(case)));
            } else if entry.is_dir() && !(extension == "files" && has_input) {
                let folder = self.folder(entry.clone(), inner_name(&entry_name), &settings)?;
                if !folder.items.is_empty() {
                    items.push((entry_name, Item::Folder(folder)));
                }
            } else if extension == "ans" && !has_input && !name.starts_with("sample") {
                self.lone_answers.push(text::path(entry));
            } else if compressed::is_compressed(entry)
                && !has_input
                && compressed::may_hold_tests(&path, Path::new(&entry_name))
            {
                self.compressed_tests.push(text::path(entry));
            }
        }
        items.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Folder {
            path,
            name,
            has_settings,
            settings,
            points,
            items: items.into_iter().map(|(_, item)| item).collect(),
        })
    }

    /// Reads the case of an input file, with its own settings file and its attached files.
    fn case(&mut self, input: &Path, name: String, outer: &Inherited) -> Result<Case> {
        let package = self.package;
        let own_file = input.with_extension("yaml");
        let may_have_settings = !self.manifest.is_legacy
            && !data_settings::FILES
                .iter()
                .any(|name| own_file.ends_with(name));
        let table = if may_have_settings {
            package.yaml(Path::new(""), &[&own_file.to_string_lossy()])?
        } else {
            None
        };
        let (settings, _) =
            outer.read(table.unwrap_or_default(), self.manifest, &mut self.warnings)?;
        let answer = input.with_extension("ans");
        let has_answer = package.find(&answer)?.is_some();
        if !has_answer && !self.manifest.is_interactive {
            self.missing_answers.push(text::path(&answer));
        }
        let attach = |(name, path)| Attachment {
            name,
            path,
            is_secret: false,
        };
        Ok(Case {
            is_sample: name.starts_with("sample/"),
            name,
            input: package.file(input)?,
            answer: if has_answer {
                Some(package.file(&answer)?)
            } else {
                None
            },
            settings: self.case_settings(&settings, input)?,
            attachments: package
                .files_under(&input.with_extension("files"))?
                .into_iter()
                .map(attach)
                .collect(),
            ..Case::default()
        })
    }

    /// The settings of a case that inherits `settings`. An error names `subject` as the file at
    /// fault.
    fn case_settings(&self, settings: &Inherited, subject: &Path) -> Result<CaseSettings> {
        let mut case_settings = CaseSettings {
            arguments: settings.arguments.clone(),
            scores: CheckerScoring::Forbidden,
            ..self.case_settings.clone()
        };
        let flags = [
            &self.manifest.validator_flags[..],
            &settings.validator_arguments,
        ]
        .concat();
        if self.has_validator {
            case_settings.checker_arguments = flags;
        } else {
            case_settings.rule = validator_flags::rule(&flags, self.manifest.is_legacy)
                .map_err(|error| LoadError::invalid_settings(subject, error))?;
        }
        Ok(case_settings)
    }
}

/// Whether a path is an input file, or a folder with one at any depth.
fn holds_inputs(path: &Path) -> bool {
    let mut files = walkdir::WalkDir::new(path).into_iter().flatten();
    files.any(|file| file.path().extension().is_some_and(|end| end == "in"))
}
