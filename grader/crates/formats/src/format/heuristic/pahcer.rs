//! Reads the direction of the score from the settings of pahcer, a runner for these contests. Its
//! other settings are commands and files of its own, which judge does not need.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Objective, Problem};
use serde::Deserialize;

use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_toml;

/// The name of pahcer's file of settings.
pub const FILE: &str = "pahcer_config.toml";

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    problem: ProblemTable,
}

#[derive(Default, Deserialize)]
struct ProblemTable {
    objective: Option<String>,
    score_regex: Option<String>,
}

/// Gives a problem the objective that the file states, if it states one.
pub fn apply(path: &Path, problem: &mut Problem) -> Result<()> {
    let Config { problem: table } = read_toml(path)?;
    if let Some(word) = table.objective {
        problem.task.rules.objective = Some(match word.to_lowercase().as_str() {
            "max" => Objective::Max,
            "min" => Objective::Min,
            _ => {
                let message = format!("the objective `{word}` is neither \"Max\" nor \"Min\"");
                return Err(LoadError::in_file(LoadCause::InvalidValue, path, message).into());
            }
        });
    }
    if table.score_regex.is_some_and(|it| !it.contains("Score")) {
        problem.warnings.push(format!(
            "{}: score_regex is not used; judge reads the line `Score = N`",
            text::path(path)
        ));
    }
    Ok(())
}
