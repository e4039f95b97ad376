//! What a shipped solution is meant to get.

use crate::verdict::Verdict;

#[derive(Clone, Debug)]
pub struct Expected {
    pub verdict: Verdict,
}

impl Expected {
    pub fn verdict(verdict: Verdict) -> Self {
        Self { verdict }
    }
}
