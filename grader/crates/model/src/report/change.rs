//! Says how a person's mark differs from that of an earlier run.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One person's mark on one problem, which is not what it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    /// The name of the person.
    pub person: String,
    /// The name of the problem.
    pub problem: String,
    /// The earlier score, if the person had a mark.
    pub before: Option<f64>,
    /// The score now, if the person has a mark.
    pub after: Option<f64>,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |score: Option<f64>| score.map_or("no mark".into(), |it| it.to_string());
        let (before, after) = (shown(self.before), shown(self.after));
        let Self {
            person, problem, ..
        } = self;
        write!(formatter, "{person}, {problem}: from {before} to {after}")
    }
}
