//! Helps the readers of packages to set up groups and points.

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
