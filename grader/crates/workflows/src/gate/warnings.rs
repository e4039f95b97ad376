//! Signs that a problem's limits or tests are too weak to trust, although every solution got its verdict.

use judge_base::units::Time;
use judge_model::report::SolutionResult;
use judge_model::verdict::Verdict;

/// A too-slow solution should need this many time limits.
pub const SLOW_MARGIN: f64 = 1.5;
/// An accepted solution should stay under this share of each limit.
const TIME_MARGIN: f64 = 0.5;
const MEMORY_MARGIN: f64 = 0.9;

pub fn about(result: &SolutionResult) -> Vec<String> {
    if result.as_expected != Some(true) {
        return Vec::new();
    }
    let mut warnings = Vec::from_iter(
        Some(result.message.clone())
            .filter(|remark| !remark.is_empty() && !result.cases.is_empty()),
    );
    let share =
        |case: &&judge_model::report::CaseResult| case.cpu_ms / case.time_limit_ms.max(1e-9);
    if let Some(case) = result
        .cases
        .iter()
        .max_by(|a, b| share(a).total_cmp(&share(b)))
    {
        let usage = format!(
            "{} of {} on {}",
            Time::from_ms(case.cpu_ms),
            Time::from_ms(case.time_limit_ms),
            case.name
        );
        if result.verdict == Verdict::Ac && share(&case) > TIME_MARGIN {
            warnings.push(format!("is near the time limit: {usage}"));
        } else if result.verdict == Verdict::Tle && (1.0..SLOW_MARGIN).contains(&share(&case)) {
            warnings.push(format!("barely misses the time limit: {usage}"));
        }
    }
    let is_near = |case: &&judge_model::report::CaseResult| {
        case.memory_bytes as f64 > case.memory_limit_bytes as f64 * MEMORY_MARGIN
    };
    if let Some(case) = result
        .cases
        .iter()
        .find(is_near)
        .filter(|_| result.verdict == Verdict::Ac)
    {
        warnings.push(format!("is near the memory limit on {}", case.name));
    }
    // A skipped case might have caught it too.
    if let [case] = result
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Ac)
        .collect::<Vec<_>>()[..]
        && result.cases.len() > 1
    {
        warnings.push(format!("is caught by only one case, {}", case.name));
    }
    warnings
        .into_iter()
        .map(|warning| format!("{}: {} {warning}", result.problem, result.solution))
        .collect()
}
