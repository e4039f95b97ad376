//! Reads testdata.yaml, test_group.yaml and a single case's YAML file.

use judge_base::error::Result;
use judge_model::problem::{Group, ScoreAggregation, VerdictAggregation};
use judge_model::program::fill_constants;

use super::manifest::Manifest;
use crate::yaml::{Table, Value};

pub const FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];
pub const LEGACY_KEYS: [&str; 5] = [
    "on_reject",
    "grader_flags",
    "accept_score",
    "reject_score",
    "range",
];
const HARMLESS: &str = "input_validator_args input_validator_flags input_visualizer_args output_visualizer_args \
    static_validator_args full_feedback hint description";
const MAX_POINTS: f64 = 1e15;

/// What a folder passes on to all below it.
#[derive(Clone, Default)]
pub struct Inherited {
    pub arguments: Vec<String>,
    pub validator_arguments: Vec<String>,
    continues: bool,
    grader_flags: Vec<String>,
    pub accept_score: Option<f64>,
    reject_score: f64,
    pub best_score: Option<f64>,
}

/// How one group scores in the newer formats.
#[derive(Clone, Default)]
pub struct Points {
    /// `Some(None)` is `unbounded`.
    pub most: Option<Option<f64>>,
    pub aggregation: Option<ScoreAggregation>,
    pub needs: Vec<Value>,
}

impl Inherited {
    pub fn read(
        &self,
        mut table: Table,
        manifest: &Manifest,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Points)> {
        let mut own = self.clone();
        let fill = |text: &String| fill_constants(text, &manifest.overrides.constants);
        let words = |value: &Value| Ok(value.words()?.iter().map(fill).collect::<Vec<_>>());
        let score = |value: &Value| {
            let number = fill(&value.text()?)
                .parse()
                .ok()
                .filter(|number: &f64| number.abs() <= MAX_POINTS);
            number.ok_or_else(|| value.error("must be a number"))
        };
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
            return Err(grading.refusal("custom graders (`grading: custom`)"));
        }
        if let Some(score) = table.take("static_validation_score") {
            return Err(score.refusal("static validators (`static_validation_score`)"));
        }
        if let Some(flags) = table.take("grader_flags") {
            own.grader_flags = flags.words()?;
            let unknown = own
                .grader_flags
                .iter()
                .filter(|flag| !apply_flag(flag, &mut Group::default()));
            warnings.extend(unknown.map(|flag| {
                flags
                    .error(format!("has the unknown flag `{flag}`, which is ignored"))
                    .message
            }));
        }
        own.accept_score = table.get("accept_score", score)?.or(own.accept_score);
        own.reject_score = table
            .get("reject_score", score)?
            .unwrap_or(own.reject_score);
        own.best_score = table.get("range", best_score)?.unwrap_or(own.best_score);

        let mut draft = table.table("scoring")?;
        let most = |value: &Value| match value.text()?.as_str() {
            "unbounded" => Ok(None),
            _ if score(value)? < 0.0 => Err(value.error("must not be negative")),
            _ => score(value).map(Some),
        };
        let aggregation = |value: &Value| {
            value.choice(&[
                ("pass-fail", ScoreAggregation::AllOrNothing),
                ("sum", ScoreAggregation::Sum),
                ("min", ScoreAggregation::Min),
            ])
        };
        let needs = [
            table.take("require_pass"),
            draft.take("require_pass"),
            draft.take("require-pass"),
        ];
        let points = Points {
            most: table.get("max_score", most)?.or(draft.get("score", most)?),
            aggregation: table
                .get("score_aggregation", aggregation)?
                .or(draft.get("aggregation", aggregation)?),
            needs: needs.iter().flatten().flat_map(Value::list).collect(),
        };
        draft.finish("", warnings);
        table.finish(HARMLESS, warnings);
        Ok((own, points))
    }

    /// A group as the legacy format's default grader treats it.
    pub fn legacy_group(&self) -> Group {
        let mut group = Group {
            stops: !self.continues,
            verdict_aggregation: VerdictAggregation::WorstFailure,
            reject_score: self.reject_score,
            ..Group::default()
        };
        self.grader_flags
            .iter()
            .for_each(|flag| _ = apply_flag(flag, &mut group));
        group
    }

    pub fn ignores_sample(&self) -> bool {
        self.grader_flags.iter().any(|flag| flag == "ignore_sample")
    }
}

impl Points {
    pub fn is_given(&self) -> bool {
        self.most.is_some() || self.aggregation.is_some() || !self.needs.is_empty()
    }
}

/// Returns whether the flag is known.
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
        [low, high] if low <= high => Ok((high.abs() <= MAX_POINTS).then_some(high)),
        _ => Err(range.error("must be two numbers, such as `0 100`")),
    }
}
