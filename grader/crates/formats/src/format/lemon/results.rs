//! Ships the sources that Lemon has judged, each with its stored score as its label.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Expected, Problem, Requirement};
use judge_model::verdict::Verdict;

use super::contest::Contest;
use crate::shared::package::Package;
use crate::shared::programs::add_shipped_solution;

// These are values of `compileState`.
const COMPILED: u32 = 0;
const COMPILE_ERROR: u32 = 2;

/// Adds the judged sources for the task with this index. One that is no longer there is left out.
pub fn add(
    package: &Package<'_>,
    contest: &Contest,
    index: usize,
    problem: &mut Problem,
) -> Result<()> {
    let task = &contest.tasks[index];
    let full_score: i64 = task
        .test_cases
        .iter()
        .map(|it| i64::from(it.full_score))
        .sum();
    for contestant in &contest.contestants {
        let (Some(true), Some(&state), Some(source), Some(scores)) = (
            contestant.check_judged.get(index),
            contestant.compile_state.get(index),
            contestant.source_file.get(index),
            contestant.score.get(index),
        ) else {
            continue;
        };
        // A negative number marks a dependency that has failed, and is no score.
        let least = |tests: &Vec<i64>| tests.iter().copied().filter(|&it| it >= 0).min();
        let score = scores.iter().filter_map(least).fold(0, i64::saturating_add);
        let expected = match state {
            COMPILE_ERROR => Expected::verdict(Verdict::Ce),
            COMPILED => {
                let points = score as f64;
                let requirement = Requirement::Score(None, points..=points);
                Expected {
                    is_complete: (score == full_score).then_some(true),
                    ..Expected::new(&format!("{score}/{full_score}"), vec![requirement])
                }
            }
            _ => continue,
        };
        let mut path = Path::new("source").join(&contestant.contestant_name);
        if task.sub_folder_check {
            path.push(task.name());
        }
        path.push(source);
        // A contestant's link may lead anywhere, and must not keep the contest from loading.
        if package.file(&path).is_ok() {
            let name = format!("{}/{source}", contestant.contestant_name);
            let mut location = package.program(&path)?;
            location.import_root = package.find(path.parent().unwrap_or(&path))?;
            add_shipped_solution(problem, name, location, expected)?;
        }
    }
    Ok(())
}
