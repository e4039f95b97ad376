//! Remembers a class's marks in the cache, so that the next run can say whose have changed.

use std::collections::BTreeMap;

use judge_base::cache::{Cache, Digest, Log};
use judge_base::error::Result;
use judge_model::report::{Change, SolutionResult};

/// Marks, by the author and the problem.
pub type Marks = BTreeMap<(String, String), f64>;

/// Returns the marks that these results have. Of two for the same work, the later counts.
pub fn marks_of(results: &[SolutionResult]) -> Marks {
    results
        .iter()
        .filter_map(|result| Some((key(result), result.mark()?)))
        .collect()
}

fn key(result: &SolutionResult) -> (String, String) {
    (result.author().to_owned(), result.problem.clone())
}

/// Returns the results whose marks are not those of `before`. One that was interrupted is no change.
pub fn since<'a>(before: &Marks, results: impl Iterator<Item = &'a SolutionResult>) -> Vec<Change> {
    let change = |result: &SolutionResult| Change {
        person: result.person.clone().unwrap_or_default(),
        problem: result.problem.clone(),
        before: before.get(&key(result)).copied(),
        after: result.mark(),
    };
    let changes = results.filter(|result| !result.incomplete).map(change);
    changes
        .filter(|change| change.before != change.after)
        .collect()
}

/// Records the marks of the class with this key, and returns how they differ from those recorded
/// before. Returns `None` if none of this work was graded before.
pub fn record(
    cache: &Cache,
    class: &Digest,
    results: &[SolutionResult],
) -> Result<Option<Vec<Change>>> {
    let log = Log::<Vec<((String, String), f64)>>::open(cache, class)?;
    let before: Marks = log.records()?.flatten().collect();
    let mut new = marks_of(results);
    new.retain(|work, mark| before.get(work) != Some(mark));
    if !new.is_empty() {
        log.append(&new.into_iter().collect())?;
    }
    let is_known = results
        .iter()
        .any(|result| before.contains_key(&key(result)));
    Ok(is_known.then(|| since(&before, results.iter())))
}
