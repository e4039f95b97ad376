//! Loads a problem of a workspace: problem.toml, its solutions, and its folder of test data.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_compare::Mode;
use judge_model::problem::{
    CaseLine, Expected, GeneratorSettings, Group, IoMode, Problem, Protocol, ScoreAggregation,
    Settings, ShippedSolution,
};
use judge_model::program::{CargoTarget, Source};
use judge_model::verdict::Verdict;
use serde::Deserialize;
use toml::Spanned;

use super::config::{self, LimitsTable, TomlFile};
use super::package::without_build_products;
use super::{LoadMode, Workspace, canonical, entries, file_name, folder};

pub const FILE: &str = "problem.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ProblemToml {
    title: Option<String>,
    reference: Option<Spanned<Reference>>,
    generator: Option<Spanned<PathBuf>>,
    validator: Option<Spanned<PathBuf>>,
    stress: Option<Spanned<String>>,
    stress_size: Option<NonZeroU64>,
    checker: Option<PathBuf>,
    interactor: Option<PathBuf>,
    protocol: Option<Protocol>,
    compare: Option<Mode>,
    #[serde(deserialize_with = "config::tolerance")]
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    io: Option<IoMode>,
    #[serde(deserialize_with = "config::file_name")]
    io_name: Option<String>,
    raw: Option<bool>,
    limits: LimitsTable,
    group: Vec<GroupTable>,
    cases: BTreeMap<Spanned<String>, String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path such as \"solution.cpp\", or { cargo = \"BINARY\" }"
)]
enum Reference {
    Path(PathBuf),
    Cargo { cargo: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupTable {
    name: Spanned<String>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    scoring: ScoreAggregation,
    #[serde(default)]
    needs: Vec<Spanned<String>>,
}

pub fn load(workspace: &Workspace, name: &str, load_mode: LoadMode) -> Result<Problem> {
    let folder = workspace.problems.join(name);
    if folder.join(FILE).exists() {
        return load_folder(workspace, &canonical(&folder)?, load_mode);
    }
    let data = canonical(&workspace.testdata.join(name))?;
    let mut problem = Problem::new(name, &data);
    folder::add_cases(&mut problem, &data, load_mode)?;
    folder::score_evenly(&mut problem);
    workspace.defaults.apply_to(&mut problem)?;
    add_solutions(&mut problem, workspace, &folder)?;
    Ok(problem)
}

pub fn load_folder(workspace: &Workspace, folder: &Path, load_mode: LoadMode) -> Result<Problem> {
    let file = TomlFile::read(&folder.join(FILE))?;
    let parsed: ProblemToml = file.parse()?;
    let mut problem = Problem::new(&file_name(folder), folder);
    problem.title = parsed.title.clone();

    let is_in_workspace = workspace.root.is_some()
        && workspace
            .problems
            .join(&problem.name)
            .canonicalize()
            .is_ok_and(|listed| listed == folder);
    let data = if is_in_workspace {
        workspace.testdata.join(&problem.name)
    } else {
        folder.to_owned()
    };
    problem.hidden.hide_folder(&data);
    folder::add_cases(&mut problem, &data, load_mode).map_err(|error| {
        match parsed.cases.is_empty() || data.exists() {
            true => error,
            false => error.help(format!("make them with: judge gen {}", problem.name)),
        }
    })?;
    if parsed.group.is_empty() || load_mode == LoadMode::Programs {
        folder::score_evenly(&mut problem);
    } else {
        add_groups(&mut problem, &parsed.group, &file)?;
    }
    problem.generator_settings = parsed.generator_settings(folder, data, &file)?;

    workspace.defaults.apply_to(&mut problem)?;
    parsed
        .settings(folder)
        .apply_to(&mut problem)
        .map_err(|error| error.context(text::path(&folder.join(FILE))))?;
    if let Some(reference) = &parsed.reference {
        problem.reference = Some(match reference.get_ref() {
            Reference::Cargo { cargo } => Source::Cargo(CargoTarget::binary(
                workspace.root.as_deref().unwrap_or(folder),
                cargo,
            )),
            Reference::Path(path) => program(folder, path, reference.span(), &file)?,
        });
    }
    add_solutions(&mut problem, workspace, folder)?;
    Ok(problem)
}

fn program(folder: &Path, path: &Path, span: Range<usize>, file: &TomlFile) -> Result<Source> {
    let path = folder.join(path);
    let missing = || {
        file.error(span, format!("there is no {}", text::path(&path)))
            .help("paths start from the folder of problem.toml")
    };
    path.exists().then(|| Source::at(&path)).ok_or_else(missing)
}

impl ProblemToml {
    fn generator_settings(
        &self,
        folder: &Path,
        data_folder: PathBuf,
        file: &TomlFile,
    ) -> Result<GeneratorSettings> {
        let named = |path: &Option<Spanned<PathBuf>>| {
            path.as_ref()
                .map(|path| program(folder, path.get_ref(), path.span(), file))
                .transpose()
        };
        let words = |line: &str, span| {
            shell_words::split(line)
                .map_err(|error| file.error(span, format!("these arguments have a {error}")))
        };
        let generator = named(&self.generator)?;
        let mut lines = Vec::new();
        for (key, line) in &self.cases {
            let name = key.get_ref().clone();
            if !super::pairing::is_case_name(&name) {
                return Err(file
                    .error(key.span(), "this name would not be read back as a case")
                    .help("write one like \"secret/random-1\""));
            }
            if !self.group.is_empty()
                && !self
                    .group
                    .iter()
                    .any(|group| Path::new(&name).starts_with(group.name.get_ref()))
            {
                return Err(file.error(key.span(), "this case is in no group").help(match name.split_once('/') {
                    Some((group, _)) => format!("add a [[group]] named `{group}`"),
                    None => {
                        "start its name with a group's and a slash; if it is a setting, move it above the first table"
                            .into()
                    }
                }));
            }
            let mut arguments = words(line, key.span())?;
            let is_program = |word: &String| {
                Path::new(word).extension().is_some() && folder.join(word).is_file()
            };
            let generator = match (
                arguments.first().filter(|word| is_program(word)),
                &generator,
            ) {
                (Some(_), _) => Source::at(&folder.join(arguments.remove(0))),
                (None, Some(generator)) => generator.clone(),
                (None, None) => {
                    return Err(file
                        .error(key.span(), "there is no generator for this case")
                        .help("set `generator`, or start the line with a program's file"));
                }
            };
            lines.push(CaseLine {
                name,
                generator,
                arguments,
            });
        }
        Ok(GeneratorSettings {
            generator,
            validator: named(&self.validator)?,
            stress_arguments: self
                .stress
                .as_ref()
                .map(|line| words(line.get_ref(), line.span()))
                .transpose()?,
            stress_size: self.stress_size.map(NonZeroU64::get),
            lines,
            data_folder: Some(data_folder),
        })
    }

    fn settings(&self, folder: &Path) -> Settings {
        Settings {
            compare: self.compare,
            tolerance: self.tolerance,
            ignore_case: self.ignore_case,
            checker: self.checker.as_ref().map(|path| folder.join(path)),
            interactor: self.interactor.as_ref().map(|path| folder.join(path)),
            protocol: self.protocol,
            io: self.io,
            io_name: self.io_name.clone(),
            raw: self.raw,
            ..self.limits.settings()
        }
    }
}

/// A group is the folder of test data with its name. Cases run in the order of their groups.
fn add_groups(problem: &mut Problem, tables: &[GroupTable], file: &TomlFile) -> Result<()> {
    let mut ungrouped = std::mem::take(&mut problem.cases);
    let has_points = tables.iter().any(|table| table.points.is_some());
    let case_count = ungrouped.len();
    for table in tables {
        let name = table.name.get_ref();
        if problem.scoring.find(name).is_some() {
            return Err(file.error(table.name.span(), "each group needs a name of its own"));
        }
        let earlier: Vec<&String> = problem.scoring.groups[1..]
            .iter()
            .map(|group| &group.name)
            .collect();
        let find = |needed: &Spanned<String>| {
            let unknown = || {
                file.error(needed.span(), format!("`{needed}` is not an earlier group"))
                    .suggest(needed.get_ref(), &earlier)
            };
            earlier
                .iter()
                .position(|name| *name == needed.get_ref())
                .map(|index| index + 1)
                .ok_or_else(unknown)
        };
        let needs = table.needs.iter().map(find).collect::<Result<_>>()?;
        let group = Group {
            name: name.clone(),
            aggregation: table.scoring,
            needs,
            ..Group::default()
        };

        let mut cases: Vec<_> = ungrouped
            .extract_if(.., |case| Path::new(&case.name).starts_with(name))
            .collect();
        if cases.is_empty() {
            let empty = file.error(
                table.name.span(),
                format!("the group `{name}` has no cases"),
            );
            return Err(empty.help(format!("its cases go in a folder `{name}` of the problem's test data; `judge gen` writes those that [cases] lists")));
        }
        let points = match &table.points {
            Some(points) if (0.0..=1e9).contains(points.get_ref()) => *points.get_ref(),
            Some(points) => return Err(file.error(points.span(), "points must be from 0 to 1e9")),
            None if has_points => 0.0,
            None => 100.0 * cases.len() as f64 / case_count as f64,
        };
        let max_score = group.share(points, cases.len());
        let index = problem.scoring.add(group);
        cases
            .iter_mut()
            .for_each(|case| (case.group, case.settings.max_score) = (index, max_score));
        problem.cases.extend(cases);
    }
    ungrouped.first().map_or(Ok(()), |case| {
        Err(
            Error::input(format!("{} is in no group", text::path(&case.input))).help(format!(
                "move it into a group's folder, or add a [[group]] for its folder to {FILE}"
            )),
        )
    })
}

fn add_solutions(problem: &mut Problem, workspace: &Workspace, folder: &Path) -> Result<()> {
    let (folders, loose): (Vec<_>, Vec<_>) =
        without_build_products(entries(&folder.join("solutions"))?, &workspace.languages)
            .into_iter()
            .partition(|entry| entry.is_dir());
    let is_reference =
        |path: &Path| problem.reference.as_ref().and_then(Source::path) == Some(path);
    let unlabelled = loose
        .iter()
        .filter(|path| workspace.languages.of_file(path).is_some() && !is_reference(path));
    let warnings: Vec<String> = unlabelled
        .map(|path| {
            format!(
                "{} is not judged: move it into a folder named for its verdict, such as accepted/",
                text::path(path)
            )
        })
        .collect();
    problem.warnings.extend(warnings);
    for labelled in folders {
        let label = file_name(&labelled);
        let is_expectable = |verdict: &Verdict| !matches!(verdict, Verdict::Je | Verdict::Skip);
        let verdict = Verdict::from_name(&label)
            .filter(is_expectable)
            .ok_or_else(|| {
                let known = Verdict::ALL
                    .into_iter()
                    .filter(is_expectable)
                    .map(|verdict| verdict.meaning().replace([' ', '-'], "_"));
                Error::input(format!(
                    "{} is not named for a verdict",
                    text::path(&labelled)
                ))
                .suggest(&label, &known.collect::<Vec<_>>())
            })?;
        for path in without_build_products(entries(&labelled)?, &workspace.languages) {
            problem.hidden.programs.extend(path.canonicalize());
            let name = format!("{label}/{}", file_name(&path));
            problem.shipped.push(ShippedSolution {
                name,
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
