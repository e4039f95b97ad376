//! Puts a problem's cases into the groups that problem.toml declares, and shares the points among
//! them.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Group, Problem, ScoreAggregation, Scoring};
use serde::Deserialize;
use toml::Spanned;

use super::FILE;
use super::toml_file::TomlFile;
use crate::error::{LoadCause, LoadError};

/// One `[[group]]` table of problem.toml.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupTable {
    name: Spanned<String>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    scoring: ScoreAggregation,
    #[serde(default)]
    needs: Vec<Spanned<String>>,
}

impl GroupTable {
    /// Whether a case belongs to this group, which holds the folder of test data with the group's
    /// name.
    pub fn holds(&self, case_name: &str) -> bool {
        Path::new(case_name).starts_with(self.name.get_ref())
    }

    /// The indices of the groups that this one needs. They must already be in `scoring`.
    fn needed_groups(&self, scoring: &Scoring, file: &TomlFile) -> Result<Vec<usize>> {
        // The first group is the root, which cannot be needed.
        let earlier: Vec<&String> = scoring.groups[1..]
            .iter()
            .map(|group| &group.name)
            .collect();
        let mut indices = Vec::new();
        for needed in &self.needs {
            let Some(position) = earlier.iter().position(|name| *name == needed.get_ref()) else {
                let error =
                    file.error(needed.span(), format!("`{needed}` is not an earlier group"));
                return Err(error.suggest(needed.get_ref(), &earlier).into());
            };
            indices.push(position + 1);
        }
        Ok(indices)
    }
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
            needs: table.needed_groups(&problem.scoring, file)?,
            ..Group::default()
        };

        let mut cases: Vec<_> = ungrouped
            .extract_if(.., |case| table.holds(&case.name))
            .collect();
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
            None => 100.0 * cases.len() as f64 / case_count as f64,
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
