//! Finds what cases are worth when only their checker knows, by having it examine the jury's own answers.

use super::checker::Examiner;
use super::data::{self, CaseData};
use super::{Engine, Task};
use crate::cache::Digest;
use crate::error::{Error, Result};
use crate::problem::{Appraisal, Problem, Scores, Terms};
use crate::verdict::Verdict;

const FILE: &str = "points.json";

impl Engine {
    /// Makes each of the cases worth the points that its answer gets. If none gets any, nothing changes.
    pub(super) fn appraise(&self, problem: &mut Problem, appraisal: Appraisal) -> Result<()> {
        let task = Task::new(problem.clone());
        let key = Digest::of(&(task.digest(&self.builder)?, &appraisal.cases))?;
        let entry = self.builder.cache.find_or_make("points", &key, |folder| {
            let points = serde_json::to_vec(&self.answers_points(&task, &appraisal.cases)?)
                .map_err(Error::judge)?;
            fs_err::write(folder.join(FILE), points).map_err(Error::storage)
        })?;
        let points: Vec<f64> = match serde_json::from_slice(&fs_err::read(entry.path.join(FILE))?) {
            Ok(points) => points,
            Err(_) => self.answers_points(&task, &appraisal.cases)?,
        };
        if points.iter().any(|&points| points > 0.0) {
            problem.scoring = appraisal.scoring;
            for (&index, points) in appraisal.cases.iter().zip(points) {
                let terms = &mut problem.cases[index].terms;
                (terms.worth, terms.scores) = (points, Scores::Points);
            }
        }
        Ok(())
    }

    fn answers_points(&self, task: &Task, cases: &[usize]) -> Result<Vec<f64>> {
        self.map(cases, |slot, &index| {
            let (jury, case) = (task.jury(slot)?, &task.problem.cases[index]);
            let Some(checker) = &jury.checker else {
                return Ok(0.0);
            };
            let terms = Terms {
                worth: 0.0,
                scores: Scores::Points,
                ..case.terms.clone()
            };
            let data = CaseData::open(case, jury.procedure.raw, &self.isolation)?;
            let mut examiner =
                Examiner::seat(slot, ("checker", checker), &jury.procedure, &terms, &data)?;
            let examination = examiner.examine(&data::private_copy(&data.answer, data.is_raw)?)?;
            // A checker that was stopped says nothing about the answer, and that must not be cached as no points.
            if examination.was_cut_short {
                return Err(Error::judge(examination.finding.message)
                    .about(format!("the answer of {}", case.name)));
            }
            Ok(if examination.finding.verdict == Verdict::Ac {
                examination.finding.score
            } else {
                0.0
            })
        })
    }
}
