//! Puts a problem's cases into the groups that problem.toml declares, and shares the points among
//! them.

use std::collections::BTreeSet;
use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Case, Group, Problem, ScoreAggregation, Scoring};
use serde::Deserialize;
use toml::Spanned;

use super::FILE;
use super::toml_file::TomlFile;
use crate::error::{LoadCause, LoadError};

/// One group of cases, such as a subtask.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GroupTable {
    /// The folder of test data that holds its cases.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    name: Spanned<String>,
    /// What it is worth. The default is 0, but if no group has points, all cases share 100.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<f64>", range(min = 0, max = 1e9))
    )]
    points: Option<Spanned<f64>>,
    /// How the scores of its cases make its own. The default is `"sum"`.
    #[serde(default)]
    scoring: ScoreAggregation,
    /// Earlier groups in which every case must be accepted, or this one is skipped.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    needs: Vec<Spanned<String>>,
    /// Earlier groups whose cases count in this one too.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    includes: Vec<Spanned<String>>,
}

impl GroupTable {
    /// Whether a case belongs to this group, which holds the folder of test data with the group's
    /// name.
    pub fn holds(&self, case_name: &str) -> bool {
        Path::new(case_name).starts_with(self.name.get_ref())
    }

    /// Returns the cases of the groups that this one includes, each once, under names of its own.
    fn included_cases(&self, problem: &Problem, file: &TomlFile) -> Result<Vec<Case>> {
        let groups = earlier_groups(&self.includes, &problem.scoring, file)?;
        let mut seen = BTreeSet::new();
        let cases = problem
            .cases
            .iter()
            .filter(|case| groups.contains(&case.group) && seen.insert(&case.input));
        let twin = |case: &Case| Case {
            name: format!("{}/{}", self.name, case.name),
            ..case.clone()
        };
        Ok(cases.map(twin).collect())
    }
}

/// Returns the indices of the groups with these names, which must already be in `scoring`.
fn earlier_groups(
    names: &[Spanned<String>],
    scoring: &Scoring,
    file: &TomlFile,
) -> Result<Vec<usize>> {
    // The first group is the root, which cannot be named.
    let earlier: Vec<&String> = scoring.groups[1..]
        .iter()
        .map(|group| &group.name)
        .collect();
    let mut indices = Vec::new();
    for name in names {
        let Some(position) = earlier.iter().position(|known| *known == name.get_ref()) else {
            let error = file.error(name.span(), format!("`{name}` is not an earlier group"));
            return Err(error.suggest(name.get_ref(), &earlier).into());
        };
        indices.push(position + 1);
    }
    Ok(indices)
}

/// Adds the groups to the problem, and sorts its cases into the order of their groups.
pub fn add(problem: &mut Problem, tables: &[GroupTable], file: &TomlFile) -> Result<()> {
    let mut ungrouped = std::mem::take(&mut problem.cases);
    let has_points = tables.iter().any(|table| table.points.is_some());
    let case_count = ungrouped.len();
    for table in tables {
        let name = table.name.get_ref();
        if problem.scoring.find(name).is_some() {
            return Err(file
                .error(table.name.span(), "each group needs a name of its own")
                .into());
        }
        let group = Group {
            name: name.clone(),
            aggregation: table.scoring,
            needs: earlier_groups(&table.needs, &problem.scoring, file)?,
            ..Group::default()
        };

        let mut cases: Vec<_> = ungrouped
            .extract_if(.., |case| table.holds(&case.name))
            .collect();
        let own_count = cases.len();
        cases.extend(table.included_cases(problem, file)?);
        if cases.is_empty() {
            let message = format!("the group `{name}` has no cases");
            let help = format!(
                "its cases go in a folder `{name}` of the problem's test data; \
                 `judge gen` writes those that [cases] lists"
            );
            let error = file.error_with_cause(LoadCause::Missing, table.name.span(), message);
            return Err(error.help(help).into());
        }
        let points = match &table.points {
            Some(points) if (0.0..=1e9).contains(points.get_ref()) => *points.get_ref(),
            Some(points) => {
                return Err(file
                    .error(points.span(), "points must be from 0 to 1e9")
                    .into());
            }
            None if has_points => 0.0,
            None => 100.0 * own_count as f64 / case_count as f64,
        };
        let max_score = group.share(points, cases.len());
        let index = problem.scoring.add(group);
        for case in &mut cases {
            case.group = index;
            case.settings.max_score = max_score;
        }
        problem.cases.extend(cases);
    }
    if let Some(case) = ungrouped.first() {
        let error = LoadError::about(LoadCause::InvalidLayout, &case.input, "is in no group");
        let help =
            format!("move it into a group's folder, or add a [[group]] for its folder to {FILE}");
        return Err(error.help(help).into());
    }
    Ok(())
}
