//! Reads problem.yaml, and the two files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_base::units::{MIB, Time};
use judge_model::problem::{HelperLimits, Problem};
use judge_model::program::BuildOverrides;

use super::{FILE, INI_FILE, language_name};
use crate::package::Package;
use crate::read_text;
use crate::yaml::{Table, Value};

const HARMLESS: &str = "uuid version author authors credits source source_url license rights_owner keywords \
    embargo_until allow_file_writing libraries";

#[derive(Default)]
pub struct Manifest {
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub is_interactive: bool,
    /// `validation: custom`.
    pub is_custom: bool,
    /// `validation: custom score`.
    pub has_own_scores: bool,
    pub validator_flags: Vec<String>,
    pub has_time_limit: bool,
    /// From the slowest accepted run to the time limit.
    pub time_factor: f64,
    pub time_step: Duration,
    /// From the time limit to a run that is surely too slow.
    pub time_margin: f64,
    pub overrides: BuildOverrides,
}

fn seconds(value: &Value) -> Result<Duration> {
    value.number(0.001..=86_400.0).map(Duration::from_secs_f64)
}

fn mebibytes(value: &Value) -> Result<u64> {
    value
        .number(0.001..=1_048_576.0)
        .map(|count| (count * MIB as f64) as u64)
}

fn factor(value: &Value) -> Result<f64> {
    value.number(1.0..=1000.0)
}

impl Manifest {
    /// What the problem has a place for goes straight there.
    pub fn read(package: &Package<'_>, problem: &mut Problem) -> Result<Self> {
        let mut table = package.yaml(Path::new(""), &[FILE])?.unwrap_or_default();
        let is_legacy = table
            .get("problem_format_version", is_legacy)?
            .unwrap_or(true);
        let mut manifest = Self {
            is_legacy,
            ..Self::default()
        };
        problem.title = table.get("name", title)?.flatten();
        let mut is_multi_pass = false;
        for value in ["type", "validation"]
            .map(|key| table.take(key))
            .iter()
            .flatten()
        {
            for word in value.words()? {
                match word.as_str() {
                    "pass-fail" | "default" => {}
                    "scoring" => manifest.is_scoring = true,
                    "custom" => manifest.is_custom = true,
                    "score" => manifest.has_own_scores = true,
                    "interactive" => manifest.is_interactive = true,
                    "multi-pass" => is_multi_pass = true,
                    "submit-answer" => return Err(value.refusal("`submit-answer` problems")),
                    _ => {
                        let known = [
                            "pass-fail",
                            "scoring",
                            "interactive",
                            "multi-pass",
                            "default",
                            "custom",
                            "score",
                        ];
                        return Err(value.unknown(&word, &known));
                    }
                }
            }
        }
        manifest.validator_flags = table
            .get("validator_flags", Value::words)?
            .unwrap_or_default();
        for key in ["grading", "scoring"] {
            let mut grading = table.table(key)?;
            if let Some(objective) = grading.take("objective")
                && objective.choice(&[("max", false), ("min", true)])?
            {
                return Err(objective.refusal("`objective: min`"));
            }
            grading.finish("show_test_data_groups", &mut problem.warnings);
        }
        let languages = table
            .get("languages", Value::words)?
            .filter(|codes| *codes != ["all"]);
        manifest.overrides.languages =
            languages.map(|codes| codes.iter().map(|code| language_name(code)).collect());
        manifest.overrides.constants = constants(table.table("constants")?)?;

        let mut limits = table.table("limits")?;
        let passes = limits.get("validation_passes", |value| value.number(1.0..=10_000.0))?;
        problem.task.rules.passes =
            is_multi_pass.then_some(passes.map_or(2, |passes| passes as u32));
        manifest.read_times(package, &mut limits, problem)?;
        manifest.read_other_limits(&mut limits, problem)?;
        limits.finish("", &mut problem.warnings);
        table.finish(HARMLESS, &mut problem.warnings);
        Ok(manifest)
    }

    fn read_times(
        &mut self,
        package: &Package<'_>,
        limits: &mut Table,
        problem: &mut Problem,
    ) -> Result<()> {
        let mut multipliers = limits.table("time_multipliers")?;
        let given = multipliers
            .get("ac_to_time_limit", factor)?
            .or(limits.get("time_multiplier", factor)?);
        let margin = multipliers
            .get("time_limit_to_tle", factor)?
            .or(limits.get("time_safety_margin", factor)?);
        multipliers.finish("", &mut problem.warnings);
        self.time_factor = given.unwrap_or(if self.is_legacy { 5.0 } else { 2.0 });
        self.time_margin = margin.unwrap_or(if self.is_legacy { 2.0 } else { 1.5 });
        self.time_step = limits
            .get("time_resolution", seconds)?
            .unwrap_or(Duration::from_secs(1));

        let ini = read_ini(package, problem)?;
        let stated = limits.get("time_limit", seconds)?.or(ini);
        let own_file = package
            .find(".timelimit")?
            .map(|path| parse_seconds(&read_text(&path)?, &path))
            .transpose()?;
        if let Some((stated, other)) = stated
            .zip(own_file)
            .filter(|(stated, other)| stated != other)
        {
            let file = text::path(&package.root.join(".timelimit"));
            return Err(Error::input(format!(
                "{file} says {}, but the package's time limit is {}",
                Time(other),
                Time(stated)
            ))
            .help("make them agree, or remove that file"));
        }
        if let Some(time) = stated.or(own_file) {
            (problem.settings.limits.time, self.has_time_limit) = (time, true);
        }
        Ok(())
    }

    fn read_other_limits(&mut self, limits: &mut Table, problem: &mut Problem) -> Result<()> {
        let own = &mut problem.settings.limits;
        own.memory = limits
            .get("memory", mebibytes)?
            .unwrap_or(if self.is_legacy { 1024 } else { 2048 } * MIB);
        // What is said to an interactor is not output that a judge has to store.
        own.output = limits
            .get("output", mebibytes)?
            .or((!self.is_interactive).then_some(8 * MIB));
        self.overrides.most_bytes = limits.get("code", mebibytes)?.map(|bytes| bytes / 1024);
        self.overrides.compile_time = limits.get("compilation_time", seconds)?;
        self.overrides.compile_memory = limits.get("compilation_memory", mebibytes)?;
        problem.task.rules.helper_limits = HelperLimits {
            time: Some(
                limits
                    .get("validation_time", seconds)?
                    .unwrap_or(Duration::from_secs(60)),
            ),
            memory: limits.get("validation_memory", mebibytes)?,
            output: limits.get("validation_output", mebibytes)?,
        };
        Ok(())
    }
}

fn is_legacy(version: &Value) -> Result<bool> {
    match version.text()?.as_str() {
        "legacy" | "legacy-icpc" => Ok(true),
        "2023-07-draft" | "2023-07" | "2025-09" | "2025-09-draft" => Ok(false),
        other => Err(version.refusal(format!("the format version `{other}`"))),
    }
}

/// In English, if there is a choice.
fn title(name: &Value) -> Result<Option<String>> {
    if !name.is_table() {
        return Ok(name.text().ok());
    }
    let names = name.table()?.rest();
    Ok(names
        .iter()
        .min_by_key(|(language, _)| language != "en")
        .and_then(|(_, name)| name.text().ok()))
}

fn constants(table: Table) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for (name, value) in table.rest() {
        let variants = if value.is_table() {
            value.table()?.rest()
        } else {
            vec![("value".into(), value)]
        };
        for (variant, value) in variants {
            constants.insert(format!("{name}.{variant}"), value.text()?);
            if variant == "value" {
                constants.insert(name.clone(), value.text()?);
            }
        }
    }
    Ok(constants)
}

/// Returns its time limit.
fn read_ini(package: &Package<'_>, problem: &mut Problem) -> Result<Option<Duration>> {
    let Some(path) = package.find(INI_FILE)? else {
        return Ok(None);
    };
    let mut time = None;
    for line in read_text(&path)?
        .lines()
        .filter(|line| !line.trim_start().starts_with([';', '#']))
    {
        let Some((key, value)) = line.split_once('=') else {
            continue;
        };
        let value = match value.trim().split_at_checked(1) {
            Some((quote @ ("\"" | "'"), rest)) => rest.split(quote).next(),
            _ => value.split(';').next(),
        };
        match (key.trim(), value.unwrap_or_default().trim()) {
            (_, "") => {}
            ("timelimit", value) => time = Some(parse_seconds(value, &path)?),
            ("name", name) => _ = problem.title.get_or_insert(name.into()),
            (key @ ("special_run" | "special_compare" | "special_compare_args"), _) => {
                return Err(
                    crate::package::unsupported(format!("`{key}`")).context(text::path(&path))
                );
            }
            (
                "probid" | "short-name" | "externalid" | "color" | "points" | "allow_submit"
                | "allow_judge",
                _,
            ) => {}
            (key, _) => problem.warnings.push(format!(
                "{}: unknown key `{key}` is ignored",
                text::path(&path)
            )),
        }
    }
    Ok(time)
}

fn parse_seconds(text: &str, file: &Path) -> Result<Duration> {
    let seconds = text
        .trim()
        .parse()
        .map_err(|_| format!("`{}` is not a number of seconds", text.trim()));
    seconds
        .and_then(Time::from_seconds)
        .map(|time| time.0)
        .map_err(|fault| Error::input(fault).context(text::path(file)))
}
