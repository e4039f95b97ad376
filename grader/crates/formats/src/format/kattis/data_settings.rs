//! Reads the settings files under data/: testdata.yaml, test_group.yaml and the YAML file of a
//! single case.

use judge_base::error::Result;
use judge_model::problem::{Group, ScoreAggregation, VerdictAggregation};
use judge_model::program::fill_constants;

use super::manifest::Manifest;
use crate::shared::yaml::{Table, Value};

/// The names of a folder's settings file, with the newer name first.
pub const FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
/// The keys that show that a package's groups follow the legacy format.
pub const LEGACY_KEYS: [&str; 5] = [
    "on_reject",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
/// The keys that mean nothing for judging, and so get no warning.
const HARMLESS_KEYS: &str = "input_validator_args input_validator_flags input_visualizer_args output_visualizer_args \
    static_validator_args full_feedback hint description";
const MAX_POINTS: f64 = 1e15;

/// The settings that a folder passes on to everything under it.
#[derive(Clone, Default)]
pub struct Inherited {
    /// The arguments with which a solution is run.
    pub arguments: Vec<String>,
    /// The arguments of the output validator, which follow those from problem.yaml.
    pub validator_arguments: Vec<String>,
    /// Whether a legacy group goes on after a failing case.
    continues: bool,
    grader_flags: Vec<String>,
    /// The score of an accepted case in the legacy format.
    pub accept_score: Option<f64>,
    reject_score: f64,
    /// The upper end of the legacy format's `range`, if it has one.
    pub best_score: Option<f64>,
}

/// How one group is scored in the newer formats. Nothing under the group inherits this.
#[derive(Clone, Default)]
pub struct Points {
    /// The group's `max_score`, if it gives one.
    pub max_score: Option<MaxScore>,
    /// The group's `score_aggregation`, if it gives one.
    pub aggregation: Option<ScoreAggregation>,
    /// The names of the groups that must pass first.
    pub needs: Vec<Value>,
}

/// The value of a `max_score` key.
#[derive(Clone, Copy)]
pub enum MaxScore {
    /// The group scores at most this many points.
    Bounded(f64),
    /// The validator's scores count as they are.
    Unbounded,
}

impl Inherited {
    /// Reads a settings file. Returns these settings with the file's changes, and the points that
    /// the file gives.
    pub fn read(
        &self,
        mut table: Table,
        manifest: &Manifest,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Points)> {
        let mut own = self.clone();
        let fill = |text: &String| fill_constants(text, &manifest.overrides.constants);
        let words = |value: &Value| Ok(value.words()?.iter().map(fill).collect::<Vec<_>>());
        let score = |value: &Value| read_score(value, manifest);
        own.arguments = table.get("args", words)?.unwrap_or(own.arguments);
        for key in ["output_validator_flags", "output_validator_args"] {
            own.validator_arguments = table.get(key, words)?.unwrap_or(own.validator_arguments);
        }
        let continues = table.get("on_reject", |value| {
            value.choice(&[("break", false), ("continue", true)])
        })?;
        own.continues = continues.unwrap_or(own.continues);
        if let Some(grading) = table.take("grading")
            && grading.choice(&[("default", false), ("custom", true)])?
        {
            return Err(grading
                .unsupported("custom graders (`grading: custom`)")
                .into());
        }
        if let Some(score) = table.take("static_validation_score") {
            return Err(score
                .unsupported("static validators (`static_validation_score`)")
                .into());
        }
        if let Some(flags) = table.take("grader_flags") {
            own.grader_flags = flags.words()?;
            for flag in &own.grader_flags {
                if !apply_flag(flag, &mut Group::default()) {
                    warnings.push(
                        flags.warning(format!("has the unknown flag `{flag}`, which is ignored")),
                    );
                }
            }
        }
        own.accept_score = table.get("accept_score", score)?.or(own.accept_score);
        own.reject_score = table
            .get("reject_score", score)?
            .unwrap_or(own.reject_score);
        own.best_score = table.get("range", best_score)?.unwrap_or(own.best_score);

        let points = Points::read(&mut table, manifest, warnings)?;
        table.finish(HARMLESS_KEYS, warnings);
        Ok((own, points))
    }

    /// A group that is scored as the legacy format's default grader would score it with these
    /// settings.
    pub fn legacy_group(&self) -> Group {
        let mut group = Group {
            stops: !self.continues,
            verdict_aggregation: VerdictAggregation::WorstFailure,
            reject_score: self.reject_score,
            ..Group::default()
        };
        for flag in &self.grader_flags {
            apply_flag(flag, &mut group);
        }
        group
    }

    /// Whether the samples are left out of the verdict and the score.
    pub fn ignores_sample(&self) -> bool {
        self.grader_flags.iter().any(|flag| flag == "ignore_sample")
    }
}

impl Points {
    /// Takes the keys about points from a settings file. The draft had them in a table `scoring`.
    fn read(table: &mut Table, manifest: &Manifest, warnings: &mut Vec<String>) -> Result<Self> {
        let mut draft = table.table("scoring")?;
        let max_score = |value: &Value| {
            if value.text()? == "unbounded" {
                return Ok(MaxScore::Unbounded);
            }
            let score = read_score(value, manifest)?;
            if score < 0.0 {
                return Err(value.error("must not be negative").into());
            }
            Ok(MaxScore::Bounded(score))
        };
        let aggregation = |value: &Value| {
            value.choice(&[
                ("pass-fail", ScoreAggregation::AllOrNothing),
                ("sum", ScoreAggregation::Sum),
                ("min", ScoreAggregation::Min),
            ])
        };
        let needs = [
            table.take_list("require_pass"),
            draft.take_list("require_pass"),
            draft.take_list("require-pass"),
        ];
        let points = Self {
            max_score: table
                .get("max_score", max_score)?
                .or(draft.get("score", max_score)?),
            aggregation: table
                .get("score_aggregation", aggregation)?
                .or(draft.get("aggregation", aggregation)?),
            needs: needs.concat(),
        };
        draft.finish("", warnings);
        Ok(points)
    }

    /// Whether the settings file has any key about points.
    pub fn is_given(&self) -> bool {
        self.max_score.is_some() || self.aggregation.is_some() || !self.needs.is_empty()
    }
}

/// Applies one of the legacy `grader_flags` to a group. Returns whether the flag is known.
fn apply_flag(flag: &str, group: &mut Group) -> bool {
    match flag {
        "worst_error" | "no_errors" => group.verdict_aggregation = VerdictAggregation::WorstFailure,
        "first_error" => group.verdict_aggregation = VerdictAggregation::FirstFailure,
        "always_accept" => group.verdict_aggregation = VerdictAggregation::Accepted,
        "accept_if_any_accepted" => group.accepts_any = true,
        "sum" => group.aggregation = ScoreAggregation::Sum,
        "avg" => group.aggregation = ScoreAggregation::Average,
        "min" => group.aggregation = ScoreAggregation::Min,
        "max" => group.aggregation = ScoreAggregation::Max,
        _ => return flag == "ignore_sample",
    }
    true
}

/// The upper end of a range, if it has one.
fn best_score(range: &Value) -> Result<Option<f64>> {
    let ends: Vec<f64> = range
        .words()?
        .iter()
        .map(|word| word.parse().unwrap_or(f64::NAN))
        .collect();
    match ends[..] {
        [low, high] if low <= high => {
            let is_bounded = high.abs() <= MAX_POINTS;
            Ok(is_bounded.then_some(high))
        }
        _ => Err(range.error("must be two numbers, such as `0 100`").into()),
    }
}

/// Reads a score, which may use the package's constants.
fn read_score(value: &Value, manifest: &Manifest) -> Result<f64> {
    match fill_constants(&value.text()?, &manifest.overrides.constants).parse::<f64>() {
        Ok(score) if score.abs() <= MAX_POINTS => Ok(score),
        _ => Err(value.error("must be a number").into()),
    }
}
