//! Groups the tests of a Luogu problem, and gives them their points.
//!
//! How a subtask is scored is set on Luogu's site, and is not in the data. judge infers it from the
//! points.

use std::collections::BTreeMap;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Case, Group, Problem, ScoreAggregation, Scoring};

use crate::error::{LoadCause, LoadError};
use crate::shared::scoring::{MAX_GROUPS, shares};

/// The points that a problem usually has.
const TOTAL_POINTS: f64 = 100.0;

/// One test, with what config.yml says of it.
#[derive(Default)]
pub struct Test {
    /// Its files and limits.
    pub case: Case,
    /// Its points, if they are given.
    pub score: Option<f64>,
    /// The id of its subtask.
    pub subtask: u32,
}

/// Adds the tests, in the order of their subtasks.
pub fn add(tests: Vec<Test>, problem: &mut Problem) -> Result<()> {
    let scores = shares(TOTAL_POINTS, tests.iter().map(|test| test.score).collect());
    let sum: f64 = scores.iter().sum();
    let mut subtasks: BTreeMap<u32, Vec<Case>> = BTreeMap::new();
    for (mut test, score) in tests.into_iter().zip(scores) {
        test.case.settings.max_score = score;
        subtasks.entry(test.subtask).or_default().push(test.case);
    }
    if subtasks.len() > MAX_GROUPS {
        let message = format!("a problem may have {MAX_GROUPS} subtasks");
        return Err(LoadError::in_file(LoadCause::TooLarge, &problem.folder, message).into());
    }
    let least = |cases: &Vec<Case>| {
        let scores = cases.iter().map(|case| case.settings.max_score);
        scores.fold(f64::INFINITY, f64::min)
    };
    let is_min = sum != TOTAL_POINTS && subtasks.values().map(least).sum::<f64>() == TOTAL_POINTS;
    let has_groups = is_min || subtasks.len() > 1;
    if has_groups {
        let rule = if is_min { "least" } else { "sum" };
        problem.warnings.push(format!(
            "{}: Luogu's data does not say how a subtask is scored; judge takes the {rule} of its tests' points",
            text::path(&problem.folder)
        ));
    }
    for (id, cases) in subtasks {
        let group = if has_groups {
            problem.scoring.add(Group {
                name: format!("subtask{id}"),
                aggregation: if is_min {
                    ScoreAggregation::Min
                } else {
                    ScoreAggregation::Sum
                },
                ..Group::default()
            })
        } else {
            Scoring::ROOT
        };
        for case in cases {
            problem.add_case(Case { group, ..case });
        }
    }
    Ok(())
}
