//! Turns the data/ folder into cases and groups.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_compare::Mode;
use judge_model::problem::{
    Attachment, Case, CaseSettings, CheckerScoring, Group, Problem, ScoreAggregation, Scoring,
};

use super::manifest::Manifest;
use super::settings::{self, Inherited, Points};
use super::{entries, flags};
use crate::file_name;
use crate::package::{Package, score_as_whole, stem, unsupported};

/// Whose rules the groups and the labels follow. Some draft packages still have the legacy format's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Legacy,
    New,
}

struct Folder {
    path: PathBuf,
    /// From data/.
    name: String,
    has_settings: bool,
    settings: Inherited,
    points: Points,
    items: Vec<Item>,
}

enum Item {
    Case(Case),
    Folder(Folder),
}

struct Reader<'a> {
    package: &'a Package<'a>,
    manifest: &'a Manifest,
    case_settings: CaseSettings,
    has_validator: bool,
    has_legacy_keys: bool,
    warnings: Vec<String>,
    lone_answers: Vec<String>,
    missing_answers: Vec<String>,
}

pub fn add_cases(
    package: &Package<'_>,
    manifest: &Manifest,
    problem: &mut Problem,
) -> Result<Style> {
    let mut reader = Reader {
        package,
        manifest,
        case_settings: problem.settings.clone(),
        has_validator: problem.task.checker.is_some() || problem.task.interactor.is_some(),
        has_legacy_keys: false,
        warnings: Vec::new(),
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
    if style == Style::Legacy {
        let ignores_sample = root.settings.ignores_sample();
        add_legacy(root, None, manifest, problem);
        if let Some(sample) = problem.scoring.find("sample") {
            problem.scoring.groups[sample].is_ignored = ignores_sample;
        }
    } else {
        for item in root.items {
            if let Item::Folder(folder) = item {
                add_new(folder, Scoring::ROOT, true, manifest, problem)?;
            }
        }
    }
    if !manifest.is_scoring {
        score_as_whole(problem);
    }
    // Cleaning would add a last newline that the answer does not have.
    problem.task.rules.raw = problem
        .cases
        .iter()
        .any(|case| case.settings.rule.mode == Mode::Exact);
    Ok(style)
}

impl Reader<'_> {
    fn folder(&mut self, path: PathBuf, name: String, outer: &Inherited) -> Result<Folder> {
        let table = self.package.yaml(&path, &settings::FILES)?;
        let (has_settings, table) = (table.is_some(), table.unwrap_or_default());
        self.has_legacy_keys |= settings::LEGACY_KEYS.iter().any(|key| table.has(key));
        let (settings, points) = outer.read(table, self.manifest, &mut self.warnings)?;
        let listed: BTreeSet<PathBuf> = entries(self.package, &path)?.into_iter().collect();
        let inner_name = |own: &str| {
            if name.is_empty() {
                own.to_owned()
            } else {
                format!("{name}/{own}")
            }
        };
        let mut items = Vec::new();
        for entry in &listed {
            let (own, extension) = (file_name(entry), entry.extension().unwrap_or_default());
            let has_input = listed.contains(&entry.with_extension("in"));
            if name.is_empty() && !["sample", "secret"].contains(&own.as_str()) {
                let holds_inputs = || {
                    walkdir::WalkDir::new(entry)
                        .into_iter()
                        .flatten()
                        .any(|file| is_input(file.path()))
                };
                // The folders such as invalid_input/ and valid_output/ test the validators.
                if !own.contains("valid_") && own != "bad" && holds_inputs() {
                    let place = text::path(entry);
                    self.warnings.push(format!(
                        "{place} is left out, because cases belong in data/sample or data/secret"
                    ));
                }
            } else if extension == "in" && !entry.is_dir() {
                items.push((
                    stem(entry),
                    Item::Case(self.case(entry, inner_name(&stem(entry)), &settings)?),
                ));
            } else if entry.is_dir() && !(extension == "files" && has_input) {
                let folder = self.folder(entry.clone(), inner_name(&own), &settings)?;
                items.extend((!folder.items.is_empty()).then_some((own, Item::Folder(folder))));
            } else if extension == "ans" && !has_input && !name.starts_with("sample") {
                self.lone_answers.push(text::path(entry));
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

    fn case(&mut self, input: &Path, name: String, outer: &Inherited) -> Result<Case> {
        let package = self.package;
        let own_file = input.with_extension("yaml");
        let is_own = !self.manifest.is_legacy
            && !settings::FILES.iter().any(|name| own_file.ends_with(name));
        let table = if is_own {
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
            answer: has_answer.then(|| package.file(&answer)).transpose()?,
            settings: self.case_settings(&settings, input)?,
            attachments: package
                .files_under(&input.with_extension("files"))?
                .into_iter()
                .map(attach)
                .collect(),
            ..Case::default()
        })
    }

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
            case_settings.rule = flags::rule(&flags, self.manifest.is_legacy)
                .map_err(|error| error.context(text::path(subject)))?;
        }
        Ok(case_settings)
    }
}

fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "in")
}

/// Every folder is a group.
fn add_legacy(folder: Folder, parent: Option<usize>, manifest: &Manifest, problem: &mut Problem) {
    let has_validator = problem.task.checker.is_some() || problem.task.interactor.is_some();
    let accept_score = folder.settings.accept_score.unwrap_or(1.0);
    let (max_score, scores) = match (manifest.is_scoring, manifest.has_own_scores) {
        (true, _) if !manifest.is_legacy && has_validator => {
            (accept_score, CheckerScoring::Optional)
        }
        (true, true) => (0.0, CheckerScoring::Absolute),
        (false, true) => (0.0, CheckerScoring::Ignored),
        (_, false) => (accept_score, CheckerScoring::Forbidden),
    };
    let ceiling = folder
        .settings
        .best_score
        .filter(|_| matches!(scores, CheckerScoring::Optional | CheckerScoring::Absolute));
    let own = Group {
        name: folder.name,
        parent: parent.unwrap_or(0),
        ceiling,
        ..folder.settings.legacy_group()
    };
    if parent.is_none() {
        problem.scoring.groups.clear();
    }
    let group = problem.scoring.add(own);
    for item in folder.items {
        match item {
            Item::Case(case) => problem.add_case(Case {
                group,
                settings: CaseSettings {
                    max_score,
                    scores,
                    ..case.settings
                },
                ..case
            }),
            Item::Folder(inner) => add_legacy(inner, Some(group), manifest, problem),
        }
    }
}

/// The groups are sample/, secret/, and those of its folders that have settings.
fn add_new(
    folder: Folder,
    parent: usize,
    is_bounded: bool,
    manifest: &Manifest,
    problem: &mut Problem,
) -> Result<()> {
    let fault = |fault: &str| Error::input(format!("{} {fault}", text::path(&folder.path)));
    let (is_secret, is_sample) = (folder.name == "secret", folder.name == "sample");
    let is_scored = manifest.is_scoring && !is_sample;
    let aggregation = folder.points.aggregation.unwrap_or(if is_secret {
        ScoreAggregation::Sum
    } else {
        ScoreAggregation::AllOrNothing
    });
    let most = folder.points.most.unwrap_or(is_secret.then_some(100.0));
    if is_scored
        && most.is_none()
        && (aggregation == ScoreAggregation::AllOrNothing || (is_bounded && !is_secret))
    {
        return Err(
            fault("needs a `max_score`").help(format!("give one in its {}", settings::FILES[0]))
        );
    }
    let mut needs = Vec::new();
    for needed in &folder.points.needs {
        let name = needed.text()?;
        let found = problem
            .scoring
            .find(&name)
            .filter(|&found| found != parent && found != Scoring::ROOT);
        if found.is_none() && name != "sample" {
            return Err(needed.error(format!("names `{name}`, which is not an earlier group")));
        }
        needs.extend(found);
    }
    let is_ignored = manifest.is_scoring && is_sample;
    let own = Group {
        name: folder.name.clone(),
        parent,
        aggregation,
        needs,
        is_ignored,
        ..Group::default()
    };
    let group = problem.scoring.add(own);

    let is_group =
        |item: &Item| matches!(item, Item::Folder(inner) if is_secret && inner.has_settings);
    let has_groups = folder.items.iter().any(is_group);
    if is_scored && has_groups && !folder.items.iter().all(is_group) {
        return Err(fault("holds both groups and cases that are in no group")
            .help("move those into a group"));
    }
    let first = problem.cases.len();
    for item in folder.items {
        match (is_group(&item), item) {
            (true, Item::Folder(inner)) => {
                add_new(inner, group, most.is_some(), manifest, problem)?
            }
            (_, item) => add_flat(item, group, is_scored, problem)?,
        }
    }
    if manifest.is_scoring && !has_groups {
        let count = problem.cases.len() - first;
        let (max_score, scores) = match most {
            _ if is_sample => (0.0, CheckerScoring::Ignored),
            None => (0.0, CheckerScoring::Absolute),
            Some(most) if aggregation == ScoreAggregation::AllOrNothing => {
                (most / count as f64, CheckerScoring::Forbidden)
            }
            Some(most) => (
                problem.scoring.groups[group].share(most, count),
                CheckerScoring::Bounded,
            ),
        };
        problem.cases[first..]
            .iter_mut()
            .for_each(|case| (case.settings.max_score, case.settings.scores) = (max_score, scores));
    }
    Ok(())
}

fn add_flat(item: Item, group: usize, is_scored: bool, problem: &mut Problem) -> Result<()> {
    match item {
        Item::Case(case) => problem.add_case(Case { group, ..case }),
        Item::Folder(folder) if is_scored && folder.points.is_given() => {
            return Err(
                unsupported("a scoring group within another").context(text::path(&folder.path))
            );
        }
        Item::Folder(folder) => folder
            .items
            .into_iter()
            .try_for_each(|item| add_flat(item, group, is_scored, problem))?,
    }
    Ok(())
}
