//! Helps the readers of packages to set up groups and points.

use std::collections::BTreeMap;

use judge_model::problem::{Problem, ScoreAggregation, Scoring};

/// The most groups that a package may have.
pub const MAX_GROUPS: usize = 1000;

/// The message for groups that [`dependency_order`] cannot order.
pub const CIRCULAR_GROUPS: &str = "its groups depend on each other in a circle";

/// Scores a problem that has no points of its own: a solution gets 100 points if it passes, and
/// otherwise none.
pub fn score_as_whole(problem: &mut Problem) {
    let scoring = &mut problem.scoring;
    for group in &mut scoring.groups {
        group.aggregation = ScoreAggregation::Sum;
        group.reject_score = 0.0;
    }
    scoring.groups[Scoring::ROOT].aggregation = ScoreAggregation::AllOrNothing;
    let is_ignored = |group| {
        scoring
            .lineage(group)
            .any(|group| scoring.groups[group].is_ignored)
    };
    let counted = problem.cases.iter().filter(|case| !is_ignored(case.group));
    let max_score = 100.0 / counted.count().max(1) as f64;
    for case in &mut problem.cases {
        case.settings.max_score = max_score;
    }
}

/// Orders the indices of groups so that each comes after those that it needs. Returns `None` if
/// they form a circle.
pub fn dependency_order(needs: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut order = Vec::new();
    let mut is_placed = vec![false; needs.len()];
    while order.len() < needs.len() {
        let is_ready = |&group: &usize| {
            !is_placed[group] && needs[group].iter().all(|&needed| is_placed[needed])
        };
        let next = (0..needs.len()).find(is_ready)?;
        is_placed[next] = true;
        order.push(next);
    }
    Some(order)
}

/// Fills in the scores that are not given. Those items split what is left of `total` in whole
/// points, and the last ones take the remainder.
pub fn shares(total: f64, given: Vec<Option<f64>>) -> Vec<f64> {
    let left = (total - given.iter().flatten().sum::<f64>()).max(0.0);
    let mut open = given.iter().filter(|score| score.is_none()).count() as f64;
    let each = (left / open).floor();
    let remainder = left - each * open;
    let mut next = || {
        open -= 1.0;
        each + (remainder - open).clamp(0.0, 1.0)
    };
    given
        .iter()
        .map(|score| score.unwrap_or_else(&mut next))
        .collect()
}

/// Adds `#2`, `#3` and so on to the name of a case that comes again, since groups may list the
/// same files.
pub fn make_names_unique(problem: &mut Problem) {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for case in &mut problem.cases {
        let count = seen
            .entry(case.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count > 1 {
            case.name = format!("{}#{count}", case.name);
        }
    }
}
