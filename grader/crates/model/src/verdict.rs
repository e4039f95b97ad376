//! The verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Pc,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Je,
    #[default]
    Skip,
}

impl Verdict {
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

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }

    /// The verdict of several cases: that of the first to fail.
    pub fn overall(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut overall = Self::Skip;
        for verdict in verdicts {
            match verdict {
                Self::Skip => {}
                Self::Ac => overall = Self::Ac,
                failure => return failure,
            }
        }
        overall
    }

    pub fn code(self) -> &'static str {
        self.names().0
    }

    pub fn meaning(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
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

    /// Reads a code or a meaning, in any case and with any separators: `WA`, `wrong_answer`, `runtime-error`.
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
