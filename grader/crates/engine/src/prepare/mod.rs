//! Does what a problem's [`Preparation`](judge_model::problem::Preparation) asks for.

mod appraisal;
mod discovery;
mod generation;
mod hashes;
mod timing;

use judge_base::error::Result;
use judge_model::problem::Problem;

use crate::Engine;

impl Engine {
    /// Makes a problem ready for judging, and returns notes for the user. With `afresh`, a derived
    /// time limit is measured again even if the cache has it.
    pub fn prepare(&self, problem: &mut Problem, afresh: bool) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(discovery) = problem.preparation.discovery.take() {
            self.discover_tests(problem, &discovery)?;
        }
        if let Some(generation) = problem.preparation.generation.take() {
            self.generate_tests(problem, &generation)?;
        }
        if let Some(appraisal) = problem.preparation.appraisal.take() {
            notes.extend(self.appraise(problem, appraisal)?);
        }
        if let Some(timing) = problem.preparation.timing.clone() {
            notes.push(self.derive_time_limit(problem, &timing, afresh)?);
            problem.preparation.timing = None;
        }
        Ok(notes)
    }
}
