//! Applies the keys of task.yaml that say how many tests there are and how they are scored.

use std::collections::BTreeSet;

use judge_base::error::Result;
use regex_lite::Regex;

use super::gen_files::{stored_path, stored_test};
use super::test_plan::{MAX_CASES, Subtask, TestPlan};
use crate::error::{LoadCause, LoadError};
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// The points of a task that does not state them.
const TOTAL: f64 = 100.0;

/// Changes a plan by `n_input`, `total_value`, `score_type` and `score_type_parameters`.
///
/// `has_shares` says whether a test can get a part of its points.
pub fn apply(
    package: &Package<'_>,
    yaml: &mut Table,
    has_shares: bool,
    plan: &mut TestPlan,
) -> Result<()> {
    let total = yaml.get("total_value", Value::points)?.unwrap_or(TOTAL);
    let (score_type, parameters) = (yaml.take("score_type"), yaml.take("score_type_parameters"));
    if let Some(value) = yaml.take("n_input") {
        let count = value.number(0.0..=MAX_CASES as f64)? as usize;
        let listed = plan.tests.len();
        let overrides = score_type.is_some() && parameters.is_some();
        if count != listed && !plan.subtasks.is_empty() && !overrides {
            let fault = format!("is {count}, but the subtasks have {listed} tests");
            return Err(value.error(fault).into());
        }
        resize(package, plan, count)?;
    }
    if plan.subtasks.is_empty() {
        plan.score_evenly(total);
    }
    let Some(score_type) = score_type else {
        return Ok(());
    };
    // The names in lower case are task-maker's.
    let name = score_type.text()?;
    plan.is_summed = match name.as_str() {
        "Sum" | "sum" => true,
        "GroupMin" | "min" => false,
        // A product of zeros and ones is the least of them.
        "GroupMul" if !has_shares => false,
        "GroupMul" => {
            let feature = "the score type GroupMul with a checker or a manager";
            return Err(score_type.unsupported(feature).into());
        }
        _ => {
            return Err(score_type
                .unsupported(format!("the score type {name}"))
                .into());
        }
    };
    match parameters {
        Some(each) if each.is_number() && plan.is_summed => {
            plan.score_evenly(each.points()? * plan.tests.len() as f64);
        }
        Some(list) => replace_subtasks(plan, &list)?,
        // Without subtasks, the worst of all tests decides.
        None if !plan.is_summed && plan.subtasks[0].name.is_empty() => {
            plan.subtasks[0].name = "subtask0".into();
        }
        None => {}
    }
    Ok(())
}

/// Makes a plan have this many tests. Those that it lacks must be stored.
fn resize(package: &Package<'_>, plan: &mut TestPlan, count: usize) -> Result<()> {
    plan.tests.truncate(count);
    for index in plan.tests.len()..count {
        let missing = || {
            let path = stored_path(package, "input", index);
            let fault = format!("is absent, although `n_input` is {count}");
            LoadError::about(LoadCause::Missing, &path, fault)
        };
        let test = stored_test(package, index)?.ok_or_else(missing)?;
        plan.tests.push(test);
    }
    Ok(())
}

/// Reads subtasks such as `[30, 5]`, `[30, "00[0-4]"]` or `{max_score: 30, testcases: ["000"]}`.
fn replace_subtasks(plan: &mut TestPlan, list: &Value) -> Result<()> {
    let (old, items) = (std::mem::take(&mut plan.subtasks), list.list());
    let mut counted = 0;
    for (index, item) in items.iter().enumerate() {
        let parts = if item.is_table() {
            let mut table = item.table()?;
            let keys = ["max_score", "testcases"];
            keys.iter().filter_map(|key| table.take(key)).collect()
        } else {
            item.list()
        };
        let [worth, tests, ..] = &parts[..] else {
            return Err(item
                .error("must give points and tests, as in [30, 5]")
                .into());
        };
        let named = old.get(index).filter(|_| old.len() == items.len());
        let subtask = Subtask {
            name: match named {
                Some(old) if !old.name.is_empty() => old.name.clone(),
                _ => format!("subtask{index}"),
            },
            points: worth.points()?,
            tests: select(plan, tests, &mut counted)?,
        };
        plan.add_subtask(subtask)?;
    }
    Ok(())
}

/// The tests that a count, a regular expression or a list of names stands for. `counted` is how
/// many the earlier counts have taken.
fn select(plan: &TestPlan, value: &Value, counted: &mut usize) -> Result<BTreeSet<usize>> {
    let all = 0..plan.tests.len();
    if value.is_number() {
        let start = *counted;
        *counted += value.number(0.0..=(all.end - start) as f64)? as usize;
        return Ok((start..*counted).collect());
    }
    if let Ok(pattern) = value.text() {
        let regex = Regex::new(&format!("^(?:{pattern})"))
            .map_err(|error| value.error(format!("is not a regular expression: {error}")))?;
        return Ok(all
            .filter(|&it| regex.is_match(&plan.tests[it].name))
            .collect());
    }
    let index_of = |name: &String| {
        let index = name.parse().ok().filter(|index| all.contains(index));
        Ok(index.ok_or_else(|| value.error(format!("names the unknown test `{name}`")))?)
    };
    value.texts()?.iter().map(index_of).collect()
}
