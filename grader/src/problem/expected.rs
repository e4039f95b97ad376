//! What a shipped solution is meant to get.

use crate::report::SolutionResult;
use crate::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Expected {
    /// As reports show it. Only a solution that must pass every case has [`Self::ACCEPTED`].
    pub label: String,
    verdict: Verdict,
}

impl Expected {
    pub const ACCEPTED: &str = "AC";

    pub fn verdict(verdict: Verdict) -> Self {
        Self { label: verdict.code().into(), verdict }
    }

    pub fn must_pass_all(&self) -> bool {
        self.label == Self::ACCEPTED
    }

    /// How a result falls short of this, if it does.
    pub fn shortfall(&self, result: &SolutionResult) -> Option<String> {
        (result.verdict != self.verdict).then(|| format!("expected {}, got {}", self.label, result.verdict))
    }
}
