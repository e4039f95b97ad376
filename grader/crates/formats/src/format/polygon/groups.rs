//! Reads the groups of a Polygon test set, and gives the cases their points.

use std::collections::BTreeMap;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{
    Appraisal, Case, CheckerScoring, Group, Problem, ScoreAggregation, Scoring,
};

use super::xml::Element;
use crate::error::LoadCause;
use crate::shared::scoring::{CIRCULAR_GROUPS, MAX_GROUPS, dependency_order, score_as_whole};

const MAX_POINTS: f64 = 1e9;
/// How much of a checker's source is searched for a sign that it gives points.
const MAX_CHECKER_BYTES: usize = 32 << 20;

/// The `points` of a test or a group. One with no element has none.
pub fn points(element: Option<Element<'_>>) -> Result<Option<f64>> {
    if let Some(element) = element
        && let Some(text) = element.get("points")
    {
        return Ok(Some(element.number(text, 0.0..=MAX_POINTS)?));
    }
    Ok(None)
}

/// Adds the groups that the tests use or that the test set declares, each after those that it
/// depends on.
///
/// Returns the points of the groups that declare their own, by the index of the group.
pub fn add<'a>(
    testset: Element<'a>,
    used: impl Iterator<Item = &'a str>,
    scoring: &mut Scoring,
) -> Result<BTreeMap<usize, f64>> {
    let declared = testset.all("groups/group");
    let mut names: Vec<&str> = Vec::new();
    for name in used.chain(declared.iter().filter_map(|group| group.get("name"))) {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() > MAX_GROUPS {
            let message = format!("a problem may have {MAX_GROUPS} groups");
            return Err(testset
                .error_with_cause(LoadCause::TooLarge, message)
                .into());
        }
    }
    let element_of = |name: &str| {
        declared
            .iter()
            .copied()
            .find(|group| group.get("name") == Some(name))
    };
    let needs: Vec<Vec<usize>> = names
        .iter()
        .map(|name| dependencies(element_of(name), &names))
        .collect::<Result<_>>()?;
    let order = dependency_order(&needs).ok_or_else(|| testset.error(CIRCULAR_GROUPS))?;
    let mut group_points = BTreeMap::new();
    for index in order {
        let element = element_of(names[index]);
        let needs = needs[index]
            .iter()
            .filter_map(|&needed| scoring.find(names[needed]))
            .collect();
        let group = scoring.add(Group {
            name: names[index].into(),
            aggregation: aggregation(element)?,
            needs,
            ..Group::default()
        });
        if let Some(points) = points(element)? {
            group_points.insert(group, points);
        }
    }
    Ok(group_points)
}

/// The positions in `names` of the groups that a group depends on. A group that is not declared
/// depends on none.
fn dependencies(group: Option<Element<'_>>, names: &[&str]) -> Result<Vec<usize>> {
    let Some(group) = group else {
        return Ok(Vec::new());
    };
    let mut positions = Vec::new();
    for dependency in group.all("dependencies/dependency") {
        let name = dependency.attribute("group")?;
        match names.iter().position(|known| *known == name) {
            Some(position) => positions.push(position),
            None => {
                return Err(dependency
                    .error(format!("there is no group `{name}`"))
                    .into());
            }
        }
    }
    Ok(positions)
}

/// How a group's `points-policy` adds up the scores of its tests.
fn aggregation(group: Option<Element<'_>>) -> Result<ScoreAggregation> {
    let Some(group) = group else {
        return Ok(ScoreAggregation::Sum);
    };
    match group.get("points-policy") {
        None | Some("each-test") => Ok(ScoreAggregation::Sum),
        Some("complete-group") => Ok(ScoreAggregation::AllOrNothing),
        Some(other) => Err(group
            .unsupported(format!("the points policy `{other}`"))
            .into()),
    }
}

/// Shares each group's points among its cases, unless they have their own, and sets how the
/// checker's points count.
pub fn give_points(
    group_points: &BTreeMap<usize, f64>,
    scores: CheckerScoring,
    problem: &mut Problem,
) {
    for (&group, points) in group_points {
        let cases: Vec<&mut Case> = problem
            .cases
            .iter_mut()
            .filter(|case| case.group == group)
            .collect();
        if cases.iter().all(|case| case.settings.max_score == 0.0) {
            let max_score = points / cases.len() as f64;
            for case in cases {
                case.settings.max_score = max_score;
            }
        }
    }
    let without_points: Vec<usize> = (0..problem.cases.len())
        .filter(|&index| problem.cases[index].settings.max_score == 0.0)
        .collect();
    let has_no_points = without_points.len() == problem.cases.len();
    if scores == CheckerScoring::Points && !without_points.is_empty() && may_award_points(problem) {
        problem.preparation.appraisal = Some(Appraisal {
            cases: without_points,
            scoring: problem.scoring.clone(),
        });
    }
    if has_no_points {
        score_as_whole(problem);
    } else {
        for case in &mut problem.cases {
            case.settings.scores = scores;
        }
    }
}

/// Whether the checker's source has the word `points`, or testlib's function for giving them.
fn may_award_points(problem: &Problem) -> bool {
    let Some(path) = problem
        .task
        .checker
        .as_ref()
        .and_then(|checker| checker.path())
    else {
        return false;
    };
    let source = text::head(path, MAX_CHECKER_BYTES).to_ascii_lowercase();
    ["points", "quitp"]
        .iter()
        .any(|word| memchr::memmem::find(&source, word.as_bytes()).is_some())
}
