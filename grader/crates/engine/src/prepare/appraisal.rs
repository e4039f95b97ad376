//! Finds what cases are worth when only their checker knows, by having it examine the jury's own answers.

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_model::problem::{Appraisal, CaseSettings, CheckerScoring, Problem};
use judge_model::program::Role;
use judge_model::verdict::Verdict;

use crate::judging::{CaseData, CheckerRun, data};
use crate::{Engine, PreparedProblem};

const FILE: &str = "points.json";

impl Engine {
    /// Makes each of the cases worth the points that its answer gets. If none gets any, nothing changes.
    pub(super) fn appraise(&self, problem: &mut Problem, appraisal: Appraisal) -> Result<()> {
        let prepared = PreparedProblem::new(problem.clone());
        let key = Digest::of(&(prepared.digest(self.builder())?, &appraisal.cases))?;
        let entry = self
            .builder()
            .cache
            .find_or_make("points", &key, |folder| {
                let points = serde_json::to_vec(&self.answers_points(&prepared, &appraisal.cases)?)
                    .map_err(Error::judge)?;
                fs_err::write(folder.join(FILE), points).map_err(Error::storage)
            })?;
        let points: Vec<f64> = match serde_json::from_slice(&fs_err::read(entry.path.join(FILE))?) {
            Ok(points) => points,
            Err(_) => self.answers_points(&prepared, &appraisal.cases)?,
        };
        if points.iter().any(|&points| points > 0.0) {
            problem.scoring = appraisal.scoring;
            for (&index, points) in appraisal.cases.iter().zip(points) {
                let settings = &mut problem.cases[index].settings;
                (settings.max_score, settings.scores) = (points, CheckerScoring::Points);
            }
        }
        Ok(())
    }

    fn answers_points(&self, prepared: &PreparedProblem, cases: &[usize]) -> Result<Vec<f64>> {
        self.map(cases, |worker, &index| {
            let (jury, case) = (prepared.jury(worker)?, &prepared.problem.cases[index]);
            let Some(checker) = jury.kind.checker() else {
                return Ok(0.0);
            };
            let settings = CaseSettings {
                max_score: 0.0,
                scores: CheckerScoring::Points,
                ..case.settings.clone()
            };
            let data = CaseData::open(worker.backend(), case, jury.rules.raw)?;
            let mut checker_run = CheckerRun::new(
                worker,
                Role::Checker,
                checker,
                &jury.rules,
                &settings,
                &data,
            )?;
            let examination = checker_run.examine(&data::private_copy(
                worker.backend(),
                &data.answer,
                data.is_raw,
            )?)?;
            // A checker that was stopped says nothing about the answer, and that must not be cached as no points.
            if examination.was_cut_short {
                return Err(Error::judge(examination.check_result.message)
                    .context(format!("the answer of {}", case.name)));
            }
            Ok(if examination.check_result.verdict == Verdict::Ac {
                examination.check_result.score
            } else {
                0.0
            })
        })
    }
}
