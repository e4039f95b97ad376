//! Reads a DMOJ problem, which init.yml describes. What needs DMOJ's own Python is refused.

mod cases;
mod checker;
mod files;
mod items;
mod patterns;
mod programs;

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::{Size, Time};
use judge_model::problem::{IoMode, Problem, Settings};

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_text;
use crate::shared::yaml::{Table, Value};
use files::DataFiles;
use items::Inherited;

const FILE: &str = "init.yml";
/// The keys of which a problem has at least one.
const KEYS: [&str; 4] = [
    "test_cases",
    "archive",
    "custom_judge",
    "pretest_test_cases",
];
/// DMOJ's default for `output_limit_length`.
const OUTPUT_LIMIT: u64 = 24 << 20;

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[FILE];

/// Whether a folder has an init.yml with one of DMOJ's keys.
pub fn detect(folder: &Path) -> bool {
    let is_key = |line: &str| {
        let key = line.split_once(':').map_or("", |(key, _)| key);
        KEYS.contains(&key.trim_matches([' ', '{', '"', '\'', '+']))
    };
    read_text(&folder.join(FILE)).is_ok_and(|text| text.lines().any(is_key))
}

/// Reads a DMOJ problem.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let path = package.file(FILE)?;
    let mut config = Table::read(&path)?;
    let mut problem = package.problem(request.name);
    for (key, feature) in [
        (
            "custom_judge",
            "`custom_judge`, which needs DMOJ's own Python",
        ),
        ("file_io", "`file_io`"),
        ("output_only", "`output_only`"),
    ] {
        if let Some(value) = config.take(key) {
            return Err(value.unsupported(feature).into());
        }
    }
    set_limits(request, &path, &mut problem);
    read_links(&mut config, &mut problem)?;
    problem.task.rules.raw = config.get("binary_data", Value::truth)?.unwrap_or(false);

    let files = DataFiles::open(request, config.take("archive"), &mut problem)?;
    let outermost = Inherited::default().with(&mut config)?;
    let items = items::read(&mut config, &outermost, &files, &mut problem.warnings)?;
    let tests = Vec::from_iter(items.iter().flat_map(|item| &item.tests));
    match config.take("interactive") {
        Some(value) => checker::add_interactor(package, &value, &tests, &mut problem)?,
        None => checker::add(package, &outermost, &tests, &mut problem)?,
    }
    programs::add_to_solutions(&files, &mut config, &mut problem)?;
    let generator = config.take("generator");
    items::finish(config, &mut problem.warnings)?;
    if request.load_mode == LoadMode::Whole {
        if tests.is_empty() {
            return Err(LoadError::about(LoadCause::Missing, &path, "gives no test cases").into());
        }
        cases::add(&items, generator.as_ref(), &files, &mut problem)?;
    }
    Ok(problem)
}

/// DMOJ keeps the limits in its site's database, so those of the workspace apply.
fn set_limits(request: &ReadRequest<'_>, path: &Path, problem: &mut Problem) {
    let Settings { time, memory, .. } = request.workspace.defaults;
    let limits = &mut problem.settings.limits;
    limits.time = time.map_or(limits.time, |time| time.0);
    limits.memory = memory.map_or(limits.memory, |size| size.0);
    limits.output = Some(OUTPUT_LIMIT);
    problem.warnings.push(format!(
        "{}: DMOJ keeps the limits elsewhere; they are {} and {} unless -t and -m say otherwise",
        text::path(path),
        Time(limits.time),
        Size(limits.memory)
    ));
}

/// Reads `symlinks`, with which a solution may use files in place of its standard streams.
fn read_links(config: &mut Table, problem: &mut Problem) -> Result<()> {
    let rules = &mut problem.task.rules;
    for (name, target) in config.table("symlinks")?.rest() {
        let stream = match target.text()?.as_str() {
            "/dev/stdin" if rules.input.mode == IoMode::Stdio => &mut rules.input,
            "/dev/stdout" if rules.output.mode == IoMode::Stdio => &mut rules.output,
            _ => {
                let feature = "`symlinks` other than one to /dev/stdin and one to /dev/stdout";
                return Err(target.unsupported(feature).into());
            }
        };
        stream.mode = IoMode::Auto;
        stream.file_name = Settings::check_file_name(&name).map_err(|fault| target.error(fault))?;
    }
    Ok(())
}
