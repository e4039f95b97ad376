//! Finds the tests of a DMOJ problem that does not list them, by the names in its archive.

use std::collections::BTreeMap;

use judge_base::error::Result;
use regex_lite::{Regex, RegexBuilder};

use super::items::{self, Inherited, Item};
use crate::shared::yaml::{Table, Value};

/// Matches a name whose last number is that of the case, perhaps after that of its batch.
const NUMBERS: &str = r".*?(?:(?:^|\W)(?P<batch>\d+)[^\d\s]+)?(?P<case>\d+)[^\d\s]*$";

/// The id of a batch or a case. DMOJ puts words before numbers.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Id {
    Word(String),
    Number(u64),
}

/// Makes the items that these names give. `table` may have patterns and points of its own.
pub fn items(
    mut table: Table,
    names: &[String],
    outer: &Inherited,
    warnings: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut found: BTreeMap<Id, (bool, BTreeMap<Id, Inherited>)> = BTreeMap::new();
    for (key, word) in [("input_format", "in"), ("output_format", "out")] {
        let own = table.get(key, own_pattern)?;
        let has_word = |name: &&String| {
            let name = name.to_lowercase();
            own.is_some() || name.starts_with(word) || name.contains(&format!(".{word}"))
        };
        let pattern = own
            .clone()
            .unwrap_or_else(|| compile(NUMBERS).expect("the pattern is valid"));
        for name in names.iter().filter(has_word) {
            let captures = pattern.captures(name);
            let id = |group| {
                let text = captures.as_ref()?.name(group)?.as_str();
                Some(
                    text.parse()
                        .map_or_else(|_| Id::Word(text.into()), Id::Number),
                )
            };
            let (batch, Some(case)) = (id("batch"), id("case")) else {
                continue;
            };
            let (is_batch, tests) = found
                .entry(batch.clone().unwrap_or(case.clone()))
                .or_default();
            *is_batch |= batch.is_some();
            let test = tests.entry(case).or_insert_with(|| outer.clone());
            *(if word == "in" {
                &mut test.input
            } else {
                &mut test.answer
            }) = Some(name.clone());
        }
    }
    let points = table.get("case_points", |list| {
        let points: Vec<f64> = list
            .list()
            .iter()
            .map(Value::points)
            .collect::<Result<_>>()?;
        if points.len() < found.len() {
            let fault = format!("needs {} numbers, one for each case or batch", found.len());
            return Err(list.error(fault).into());
        }
        Ok(points)
    })?;
    items::finish(table, warnings)?;
    let item = |(index, (is_batch, tests)): (usize, (bool, BTreeMap<Id, Inherited>))| {
        let points = points.as_ref().map(|all| all[index]).or(outer.points);
        Item {
            tests: tests
                .into_values()
                .map(|test| Inherited { points, ..test })
                .collect(),
            is_batch,
            ..Item::default()
        }
    };
    Ok(found.into_values().enumerate().map(item).collect())
}

/// Compiles a pattern that must match at the start of a name, in any letter case.
fn compile(pattern: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(&format!("^(?:{pattern})"))
        .case_insensitive(true)
        .build()
}

fn own_pattern(value: &Value) -> Result<Regex> {
    let text = value.text()?;
    let pattern = compile(&text)
        .map_err(|fault| value.unsupported(format!("the pattern `{text}`: {fault}")))?;
    if !pattern.capture_names().any(|name| name == Some("case")) {
        return Err(value.error("needs a group named `case`").into());
    }
    Ok(pattern)
}
