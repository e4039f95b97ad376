//! States the limits on time and memory that applied to some cases.

use std::fmt;

use judge_base::units::{Size, Time};
use judge_model::problem::Problem;
use judge_model::report::CaseResult;

/// The limits of some cases, as text. Each is a range if it differs between cases or languages.
pub struct LimitsApplied {
    /// The limit on CPU time, such as `2 s` or `1 s to 3 s`.
    pub time: String,
    /// The limit on memory.
    pub memory: String,
}

impl LimitsApplied {
    /// Returns the limits under which these cases ran, or `None` if none did.
    pub fn to<'a>(cases: impl IntoIterator<Item = &'a CaseResult>) -> Option<Self> {
        let ran = cases.into_iter().filter(|case| case.time_limit_ms > 0.0);
        Self::spanning(ran.map(|case| (case.time_limit_ms, case.memory_limit_bytes)))
    }

    /// Returns the limits that a problem sets, before any factor for a language.
    pub fn of(problem: &Problem) -> Option<Self> {
        let limits = problem.cases.iter().map(|case| case.settings.limits);
        Self::spanning(limits.map(|it| (it.time.as_secs_f64() * 1000.0, it.memory)))
    }

    fn spanning(limits: impl Iterator<Item = (f64, u64)>) -> Option<Self> {
        let (mut times, mut sizes): (Vec<f64>, Vec<u64>) = limits.unzip();
        times.sort_by(f64::total_cmp);
        sizes.sort_unstable();
        Some(Self {
            time: range([times.first()?, times.last()?].map(|&ms| Time::from_ms(ms))),
            memory: range([sizes.first()?, sizes.last()?].map(|&bytes| Size(bytes))),
        })
    }
}

fn range(ends: [impl fmt::Display; 2]) -> String {
    let [least, most] = ends.map(|end| end.to_string());
    if least == most {
        least
    } else {
        format!("{least} to {most}")
    }
}

impl fmt::Display for LimitsApplied {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} of CPU time and {} of memory",
            self.time, self.memory
        )
    }
}
