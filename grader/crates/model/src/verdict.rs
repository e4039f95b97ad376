//! The verdicts that a case or a solution can get, and their names. docs/verdicts.md says when
//! each is given.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The outcome of a case, a group or a whole solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted: the output is right.
    Ac,
    /// Ran cleanly: the solution ended well, and there was no answer to compare with. Only `try`
    /// gives this.
    Ok,
    /// Partly correct: the checker gave only some of the points.
    Pc,
    /// Wrong answer: the output is not right.
    Wa,
    /// Time limit exceeded: the solution ran for too long.
    Tle,
    /// Memory limit exceeded: the solution needed too much memory.
    Mle,
    /// Output limit exceeded: the solution wrote too much.
    Ole,
    /// Run-time error: the solution crashed, or exited with a code other than 0.
    Re,
    /// Compile error: the solution could not be built.
    Ce,
    /// Judge error: the judge or a program of the jury failed, so the true verdict is not known.
    Je,
    /// Skipped: the solution was not run.
    #[default]
    Skip,
}

impl Verdict {
    /// Every verdict that judging can give, in the order in which reports list them.
    pub const ALL: [Self; 10] = [
        Self::Ac,
        Self::Pc,
        Self::Wa,
        Self::Tle,
        Self::Mle,
        Self::Ole,
        Self::Re,
        Self::Ce,
        Self::Je,
        Self::Skip,
    ];

    /// Returns whether this is any verdict other than AC, OK and SKIP.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Ok | Self::Skip)
    }

    /// Returns the verdict of several cases, which is that of the first to fail. If none fails it
    /// is that of those that ran, or SKIP if none did.
    pub fn overall(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut overall = Self::Skip;
        for verdict in verdicts {
            match verdict {
                Self::Skip => {}
                Self::Ac | Self::Ok => overall = verdict,
                failure => return failure,
            }
        }
        overall
    }

    /// Returns the short name, such as `WA`.
    pub fn code(self) -> &'static str {
        self.names().0
    }

    /// Returns the name in words, such as `wrong answer`.
    pub fn meaning(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
            Self::Ok => ("OK", "ran cleanly"),
            Self::Pc => ("PC", "partly correct"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Re => ("RE", "run-time error"),
            Self::Ce => ("CE", "compile error"),
            Self::Je => ("JE", "judge error"),
            Self::Skip => ("SKIP", "skipped"),
        }
    }

    /// Parses a code or a meaning, in any letter case and with any separators, such as `WA`,
    /// `wrong_answer` or `runtime-error`.
    pub fn from_name(name: &str) -> Option<Self> {
        let letters = |text: &str| text.to_lowercase().replace(['_', '-', ' '], "");
        Self::ALL.into_iter().find(|verdict| {
            [verdict.code(), verdict.meaning()]
                .map(letters)
                .contains(&letters(name))
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.code())
    }
}
