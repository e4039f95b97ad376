//! Scores that have no ceiling: which of two is the better, and what a problem needs to give them.

use judge_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Group, OutputCheck, Problem, Protocol, ScoreAggregation};

/// Whether a score that has no ceiling should be high or low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// A higher score is better.
    Max,
    /// A lower score is better.
    Min,
}

impl Objective {
    /// Returns the better of two scores.
    pub fn better(self, one: f64, other: f64) -> f64 {
        match self {
            Self::Max => one.max(other),
            Self::Min => one.min(other),
        }
    }

    /// Returns how near a score is to the best of `score` and `rival`, from 0 to 1. For positive
    /// scores, that is score / best if higher is better, and best / score otherwise.
    pub fn share(self, score: f64, rival: f64) -> f64 {
        let best = self.better(score, rival);
        if score == best {
            1.0
        } else if score.signum() == best.signum() {
            score.abs().min(best.abs()) / score.abs().max(best.abs())
        } else {
            0.0
        }
    }

    /// Returns the direction in words, as in `lower is better`.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Max => "higher is better",
            Self::Min => "lower is better",
        }
    }
}

impl Problem {
    /// Takes the points off the cases and the groups, so that the jury's scores are only added up.
    pub(super) fn remove_ceiling(&mut self) {
        let groups = &self.scoring.groups;
        let is_weighted = (self.cases.windows(2))
            .any(|pair| (pair[0].settings.max_score - pair[1].settings.max_score).abs() > 1e-9);
        if is_weighted || (groups.iter()).any(|it| it.aggregation != ScoreAggregation::Sum) {
            self.warnings.push(format!(
                "{} has an objective, so the points and the scoring of its groups do not apply",
                self.name
            ));
        }
        for group in &mut self.scoring.groups {
            *group = Group {
                name: std::mem::take(&mut group.name),
                parent: group.parent,
                needs: std::mem::take(&mut group.needs),
                ..Group::default()
            };
        }
        for settings in self.all_case_settings() {
            settings.max_score = 0.0;
        }
        self.preparation.appraisal = None;
    }

    /// Fails if the problem's scores have no ceiling, and it lacks their direction or a program
    /// that can give them.
    pub fn ensure_objective_is_usable(&self) -> Result<()> {
        let (name, rules, kind) = (&self.name, &self.task.rules, self.task.kind());
        if !rules.has_no_ceiling() {
            return Ok(());
        }
        let (message, help) = if rules.objective.is_none() {
            (
                format!("{name} does not say whether a higher or a lower score is better"),
                "give --objective max or --objective min; to keep it, write objective = \"max\" \
                 in problem.toml or, for AtCoder's tools, under [problem] in pahcer_config.toml",
            )
        } else if matches!(
            kind.check(),
            Some(OutputCheck::Compare | OutputCheck::Standard(_))
        ) {
            (
                format!("{name} has an objective, and no program that gives a score"),
                "name one with `checker` or `interactor` in problem.toml, or give --checker FILE",
            )
        } else if matches!(rules.protocol, Protocol::Sio2 | Protocol::Lemon) {
            (
                format!("{name}: judge does not support an objective with SIO2 or Lemon checkers"),
                "they give only a part of a maximum; use the protocol testlib, kattis, cms or atcoder",
            )
        } else {
            return Ok(());
        };
        Err(Error::input(message).help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::Objective::{Max, Min};

    #[test]
    fn a_worse_score_has_a_smaller_share_whatever_its_sign() {
        for (objective, score, rival, share) in [
            (Max, 5.0, 20.0, 0.25),
            (Min, 20.0, 5.0, 0.25),
            (Min, 5.0, 20.0, 1.0),
            (Max, -20.0, -5.0, 0.25),
            (Min, -5.0, -20.0, 0.25),
            (Max, -1.0, 1.0, 0.0),
            (Min, 3.0, 0.0, 0.0),
            (Min, 0.0, 0.0, 1.0),
        ] {
            assert_eq!(objective.share(score, rival), share, "{score} {rival}");
        }
    }
}
