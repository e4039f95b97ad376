//! Finds signs that a problem's limits or tests are too weak, although every solution got its
//! verdict.

use judge_base::units::Time;
use judge_model::report::{CaseResult, SolutionResult};
use judge_model::verdict::Verdict;

/// A solution that is meant to be too slow should need at least this many time limits.
pub const SLOW_MARGIN: f64 = 1.5;
/// An accepted solution should stay under this share of the time limit.
pub const TIME_MARGIN: f64 = 0.5;
/// An accepted solution should stay under this share of the memory limit.
const MEMORY_MARGIN: f64 = 0.9;

/// Returns the warnings about a solution that got its expected verdict. Any other has none.
pub fn about(result: &SolutionResult) -> Vec<String> {
    if result.as_expected != Some(true) {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    if !result.message.is_empty() && !result.cases.is_empty() {
        warnings.push(result.message.clone());
    }
    warnings.extend(about_time(result));
    warnings.extend(about_memory(result));
    warnings.extend(about_tests(result));
    warnings
        .into_iter()
        .map(|warning| format!("{}: {} {warning}", result.problem, result.solution))
        .collect()
}

fn about_time(result: &SolutionResult) -> Option<String> {
    let share = |case: &CaseResult| case.cpu_ms / case.time_limit_ms.max(1e-9);
    let case = result
        .cases
        .iter()
        .max_by(|a, b| share(a).total_cmp(&share(b)))?;
    let finding = match result.verdict {
        Verdict::Ac if share(case) > TIME_MARGIN => "is near the time limit",
        Verdict::Tle if (1.0..SLOW_MARGIN).contains(&share(case)) => "barely misses the time limit",
        _ => return None,
    };
    Some(format!(
        "{finding}: {} of {} on {}",
        Time::from_ms(case.cpu_ms),
        Time::from_ms(case.time_limit_ms),
        case.name
    ))
}

fn about_memory(result: &SolutionResult) -> Option<String> {
    if result.verdict != Verdict::Ac {
        return None;
    }
    let is_near = |case: &&CaseResult| {
        case.memory_bytes as f64 > case.memory_limit_bytes as f64 * MEMORY_MARGIN
    };
    let case = result.cases.iter().find(is_near)?;
    Some(format!("is near the memory limit on {}", case.name))
}

fn about_tests(result: &SolutionResult) -> Option<String> {
    // A skipped case counts here, because it might have caught the solution too.
    let is_not_passed = |case: &&CaseResult| case.verdict != Verdict::Ac;
    let not_passed: Vec<&CaseResult> = result.cases.iter().filter(is_not_passed).collect();
    match not_passed[..] {
        [case] if result.cases.len() > 1 => {
            Some(format!("is caught by only one case, {}", case.name))
        }
        _ => None,
    }
}
