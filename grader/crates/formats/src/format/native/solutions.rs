//! Finds the solutions in a problem's solutions/ folder, and what each is meant to get. A subfolder
//! is named for the expected verdict, and a `[solutions."FILE"]` table states a score or more.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::problem::{Expected, Problem, Requirement, ShippedSolution};
use judge_model::program::{Languages, Precedence, Source};
use judge_model::verdict::Verdict;
use serde::Deserialize;
use toml::Spanned;

use super::toml_file::TomlFile;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{entries, file_name};
use crate::shared::programs::{verdict_folder, without_build_products};

/// The label of a solution that only its table describes.
const STATED: &str = "as stated";

/// The `[solutions."FILE"]` tables of problem.toml.
pub type SolutionTables = BTreeMap<Spanned<String>, SolutionTable>;

/// What problem.toml says that one solution must get.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SolutionTable {
    /// Its points, to two decimals, or a range such as `[20, 40]`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Score>"))]
    score: Option<Spanned<Score>>,
    /// Its verdict in some of the groups, as in `{ small = "AC", large = "TLE" }`.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    groups: BTreeMap<Spanned<String>, Spanned<String>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a score such as 30, or a range such as [20, 40]"
)]
enum Score {
    Exact(f64),
    Range([f64; 2]),
}

impl SolutionTable {
    /// Returns what the table requires. `groups` are the names of the problem's groups, if they are
    /// known.
    fn requirements(&self, groups: Option<&[String]>, file: &TomlFile) -> Result<Vec<Requirement>> {
        let mut requirements = Vec::new();
        if let Some(score) = &self.score {
            let [low, high] = match *score.get_ref() {
                Score::Exact(score) => [score; 2],
                Score::Range(ends) => ends,
            };
            if !(low.is_finite() && low <= high) {
                return Err(file
                    .error(
                        score.span(),
                        "a range of scores goes from the lower to the higher",
                    )
                    .into());
            }
            requirements.push(Requirement::Score(None, low..=high));
        }
        for (group, verdict) in &self.groups {
            if let Some(known) = groups.filter(|known| !known.contains(group.get_ref())) {
                let error = file.error(group.span(), format!("there is no group `{group}`"));
                return Err(error.suggest(group.get_ref(), known).into());
            }
            let wanted = Verdict::from_name(verdict.get_ref())
                .filter(|&it| it != Verdict::Je)
                .ok_or_else(|| {
                    let error = file.error(
                        verdict.span(),
                        format!("`{verdict}` is no verdict to expect"),
                    );
                    error.help("write one like \"AC\" or \"TLE\"")
                })?;
            requirements.push(Requirement::InGroup(group.get_ref().clone(), wanted));
        }
        Ok(requirements)
    }
}

/// Adds what the tables require to the problem's solutions. With `checks_groups`, the groups that
/// they name must exist.
pub fn apply_tables(
    problem: &mut Problem,
    tables: &SolutionTables,
    checks_groups: bool,
    file: &TomlFile,
) -> Result<()> {
    let groups = Vec::from_iter(
        problem.scoring.groups[1..]
            .iter()
            .map(|group| group.name.clone()),
    );
    let names = Vec::from_iter(problem.shipped.iter().map(|shipped| shipped.name.clone()));
    for (name, table) in tables {
        let Some(shipped) = problem
            .shipped
            .iter_mut()
            .find(|it| it.name == *name.get_ref())
        else {
            let error = file.error_with_cause(
                LoadCause::Missing,
                name.span(),
                format!("there is no solutions/{name}"),
            );
            return Err(error.suggest(name.get_ref(), &names).into());
        };
        let requirements = table.requirements(checks_groups.then_some(&groups), file)?;
        if requirements.is_empty() {
            return Err(file
                .error(name.span(), "this table states nothing")
                .help("give `score` or `groups`")
                .into());
        }
        shipped.expected.requirements.extend(requirements);
    }
    Ok(())
}

/// Adds the solutions of the problem in `folder`. One that has a table may lie anywhere below
/// solutions/. If the problem has no reference, the first accepted one becomes it.
pub fn add(
    problem: &mut Problem,
    languages: &Languages,
    folder: &Path,
    tables: &SolutionTables,
) -> Result<()> {
    let programs_in =
        |folder: &Path| entries(folder).map(|paths| without_build_products(paths, languages));
    let is_stated = |name: &str| tables.keys().any(|key| key.get_ref() == name);
    let mut found: Vec<(String, PathBuf, Expected)> = Vec::new();
    for entry in programs_in(&folder.join("solutions"))? {
        let label = file_name(&entry);
        if is_stated(&label) {
            found.push((label, entry, Expected::new(STATED, Vec::new())));
        } else if entry.is_dir() {
            let programs = programs_in(&entry)?;
            let name = |path: &Path| format!("{label}/{}", file_name(path));
            let expected = match expected_verdict(&entry) {
                Err(_)
                    if !programs.is_empty() && programs.iter().all(|it| is_stated(&name(it))) =>
                {
                    Expected::new(STATED, Vec::new())
                }
                verdict => Expected::verdict(verdict?),
            };
            found.extend(
                programs
                    .into_iter()
                    .map(|path| (name(&path), path, expected.clone())),
            );
        } else if languages.precedence_of(&entry) > Some(Precedence::Last)
            && problem.reference.as_ref().and_then(Source::path) != Some(&entry)
        {
            problem.warnings.push(format!(
                "{} is not judged: move it into a folder named for its verdict, such as accepted/",
                text::path(&entry)
            ));
        }
    }
    for (name, path, expected) in found {
        problem.hidden.programs.extend(path.canonical());
        problem.shipped.push(ShippedSolution {
            name,
            source: Source::at(&path),
            expected,
        });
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
        .map(verdict_folder)
        .collect();
    let error = LoadError::about(
        LoadCause::InvalidLayout,
        folder,
        "is not named for a verdict",
    );
    Err(error.suggest(&label, &known))
}
