//! Reads the lists `pretest_test_cases` and `test_cases`, whose items are tests and batches of
//! tests.

use judge_base::error::Result;

use super::checker::Checker;
use super::files::DataFiles;
use super::patterns;
use crate::shared::yaml::{Table, Value};

/// The keys that mean nothing for a verdict or a score.
const HARMLESS: &str = "hints output_prefix_length wall_time_factor short_circuit meta";
/// The keys that judge reads only at the top level.
const TOP_LEVEL: [&str; 3] = ["generator", "binary_data", "symlinks"];

/// The keys of a test. It inherits each from its batch, and the batch from the top level.
#[derive(Clone, Default)]
pub struct Inherited {
    /// The key `in`.
    pub input: Option<String>,
    /// The key `out`.
    pub answer: Option<String>,
    /// The key `points`.
    pub points: Option<f64>,
    /// The key `checker`.
    pub checker: Option<Checker>,
    /// The key `generator_args`.
    pub generator_arguments: Option<Vec<String>>,
    /// The key `generator_in`.
    pub generator_input: Option<String>,
    /// The key `output_limit_length`.
    pub output_limit: Option<u64>,
}

impl Inherited {
    /// Returns these keys, with those that a table has in their place.
    pub fn with(&self, table: &mut Table) -> Result<Self> {
        let outer = self.clone();
        let bytes = |value: &Value| Ok(value.number(1.0..=1e12)? as u64);
        Ok(Self {
            input: table.get("in", Value::text)?.or(outer.input),
            answer: table.get("out", Value::text)?.or(outer.answer),
            points: table.get("points", Value::points)?.or(outer.points),
            checker: table.get("checker", Checker::read)?.or(outer.checker),
            generator_arguments: (table.get("generator_args", Value::texts)?)
                .or(outer.generator_arguments),
            generator_input: table
                .get("generator_in", Value::text)?
                .or(outer.generator_input),
            output_limit: table
                .get("output_limit_length", bytes)?
                .or(outer.output_limit),
        })
    }

    /// The points of the test, which are 1 unless a key says otherwise.
    pub fn max_score(&self) -> f64 {
        self.points.unwrap_or(1.0)
    }
}

/// A single test or a batch.
#[derive(Default)]
pub struct Item {
    /// Its tests.
    pub tests: Vec<Inherited>,
    /// Whether it is a batch.
    pub is_batch: bool,
    /// The numbers of the batches that must pass first, counted from 1.
    pub dependencies: Vec<Value>,
}

/// Reads all items, with the pretests first. Those are worth no points.
pub fn read(
    config: &mut Table,
    outer: &Inherited,
    files: &DataFiles<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    for value in config.take_list("pretest_test_cases") {
        let mut item = read_item(&value, outer, warnings)?;
        for test in &mut item.tests {
            test.points = Some(0.0);
        }
        items.push(item);
    }
    match config.take("test_cases") {
        Some(list) if !list.is_table() => {
            for value in list.list() {
                items.push(read_item(&value, outer, warnings)?);
            }
        }
        map => {
            let table = map.map(|map| map.table()).transpose()?.unwrap_or_default();
            items.extend(patterns::items(
                table,
                &files.archived_names(),
                outer,
                warnings,
            )?);
        }
    }
    Ok(items)
}

fn read_item(value: &Value, outer: &Inherited, warnings: &mut Vec<String>) -> Result<Item> {
    let mut table = value.table()?;
    let own = outer.with(&mut table)?;
    let mut item = Item {
        is_batch: table.has("batched"),
        ..Item::default()
    };
    if item.is_batch {
        item.dependencies = table.take_list("dependencies");
        for inner in table.take_list("batched") {
            let mut table = inner.table()?;
            if table.has("batched") {
                return Err(inner.error("is a batch within a batch").into());
            }
            item.tests.push(own.with(&mut table)?);
            finish(table, warnings)?;
        }
    } else {
        item.tests.push(own);
    }
    finish(table, warnings)?;
    if item.tests.is_empty() {
        return Err(value.error("has no test cases").into());
    }
    Ok(item)
}

/// Refuses the keys that are left in a table and would change a result, and warns of the others.
pub fn finish(table: Table, warnings: &mut Vec<String>) -> Result<()> {
    for (key, value) in table.clone().rest() {
        if key.ends_with('+') {
            return Err(value
                .unsupported(format!("`{key}`, whose value is Python code"))
                .into());
        }
        if TOP_LEVEL.contains(&&*key) {
            return Err(value
                .unsupported(format!("`{key}` on a single case or batch"))
                .into());
        }
    }
    table.finish(HARMLESS, warnings);
    Ok(())
}
