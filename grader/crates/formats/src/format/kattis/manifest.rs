//! Reads problem.yaml, and the two files in which DOMjudge keeps a time limit.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::{MIB, Time};
use judge_model::problem::{HelperLimits, Problem};
use judge_model::program::BuildOverrides;

use super::{FILE, INI_FILE, language_name};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_text;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// The keys that mean nothing for judging, and so get no warning.
const HARMLESS_KEYS: &str = "uuid version author authors credits source source_url license rights_owner keywords \
    embargo_until allow_file_writing libraries";

/// The settings of problem.yaml that the rest of the reader needs.
#[derive(Default)]
pub struct Manifest {
    /// Whether the package declares the legacy format, or no version at all.
    pub is_legacy: bool,
    /// Whether solutions get points, and do not only pass or fail.
    pub is_scoring: bool,
    /// Whether the output validator talks to the solution.
    pub is_interactive: bool,
    /// Whether the package has `validation: custom`, which asks for its own output validator.
    pub is_custom: bool,
    /// Whether the package has `validation: custom score`, with which its validator gives the
    /// scores.
    pub has_own_scores: bool,
    /// The first arguments of the output validator on every case.
    pub validator_flags: Vec<String>,
    /// Whether the package states its time limit. If not, the limit is derived from its
    /// submissions.
    pub has_time_limit: bool,
    /// A derived time limit is the time of the slowest accepted run times this factor.
    pub time_factor: f64,
    /// A derived time limit is rounded up to a multiple of this.
    pub time_step: Duration,
    /// A run is surely too slow if it takes the time limit times this factor.
    pub time_margin: f64,
    /// What problem.yaml says about building programs: languages, constants and the compiler's
    /// limits.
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
    /// Reads the package's settings. Those for which the problem has a field are written straight
    /// into the problem.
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
        let is_multi_pass = manifest.read_type(&mut table)?;
        manifest.validator_flags = table
            .get("validator_flags", Value::words)?
            .unwrap_or_default();
        for key in ["grading", "scoring"] {
            let mut grading = table.table(key)?;
            if let Some(objective) = grading.take("objective")
                && objective.choice(&[("max", false), ("min", true)])?
            {
                return Err(objective.unsupported("`objective: min`").into());
            }
            grading.finish("show_test_data_groups", &mut problem.warnings);
        }
        if let Some(codes) = table.get("languages", Value::words)?
            && codes != ["all"]
        {
            let names = codes.iter().map(|code| language_name(code));
            manifest.overrides.languages = Some(names.collect());
        }
        manifest.overrides.constants = constants(table.table("constants")?)?;

        let mut limits = table.table("limits")?;
        let passes = limits.get("validation_passes", |value| value.number(1.0..=10_000.0))?;
        if is_multi_pass {
            problem.task.rules.max_passes = Some(passes.map_or(2, |passes| passes as u32));
        }
        manifest.read_times(package, &mut limits, problem)?;
        manifest.read_other_limits(&mut limits, problem)?;
        limits.finish("", &mut problem.warnings);
        table.finish(HARMLESS_KEYS, &mut problem.warnings);
        Ok(manifest)
    }

    /// Reads the keys `type` and `validation`. Returns whether the problem has several passes.
    fn read_type(&mut self, table: &mut Table) -> Result<bool> {
        const KNOWN: [&str; 7] = [
            "pass-fail",
            "scoring",
            "interactive",
            "multi-pass",
            "default",
            "custom",
            "score",
        ];
        let mut is_multi_pass = false;
        for key in ["type", "validation"] {
            let Some(value) = table.take(key) else {
                continue;
            };
            for word in value.words()? {
                match word.as_str() {
                    "pass-fail" | "default" => {}
                    "scoring" => self.is_scoring = true,
                    "custom" => self.is_custom = true,
                    "score" => self.has_own_scores = true,
                    "interactive" => self.is_interactive = true,
                    "multi-pass" => is_multi_pass = true,
                    "submit-answer" => {
                        return Err(value.unsupported("`submit-answer` problems").into());
                    }
                    _ => return Err(value.unknown(&word, &KNOWN).into()),
                }
            }
        }
        Ok(is_multi_pass)
    }

    /// Reads the time limit from any of the three files that may give it, and the factors for
    /// deriving one.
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

        let from_ini = read_ini(package, problem)?;
        let mut time_limit = limits.get("time_limit", seconds)?.or(from_ini);
        if let Some(path) = package.find(".timelimit")? {
            let from_file = parse_seconds(&read_text(&path)?, &path)?;
            if let Some(stated) = time_limit
                && stated != from_file
            {
                let fault = format!(
                    "says {}, but the package's time limit is {}",
                    Time(from_file),
                    Time(stated)
                );
                let file = package.root.join(".timelimit");
                let error = LoadError::about(LoadCause::InvalidValue, &file, fault);
                return Err(error.help("make them agree, or remove that file").into());
            }
            time_limit = Some(from_file);
        }
        if let Some(time) = time_limit {
            problem.settings.limits.time = time;
            self.has_time_limit = true;
        }
        Ok(())
    }

    /// Reads the limits on memory, output and source size, and those of the compiler and the
    /// validator.
    fn read_other_limits(&mut self, limits: &mut Table, problem: &mut Problem) -> Result<()> {
        let own = &mut problem.settings.limits;
        own.memory = limits
            .get("memory", mebibytes)?
            .unwrap_or(if self.is_legacy { 1024 } else { 2048 } * MIB);
        own.output = limits.get("output", mebibytes)?;
        // The default is only for output that a judge has to store, which what is said to an
        // interactor is not.
        if own.output.is_none() && !self.is_interactive {
            own.output = Some(8 * MIB);
        }
        self.overrides.max_bytes = limits.get("code", mebibytes)?.map(|bytes| bytes / 1024);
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

/// Whether a `problem_format_version` names the legacy format. An unknown version is an error.
fn is_legacy(version: &Value) -> Result<bool> {
    match version.text()?.as_str() {
        "legacy" | "legacy-icpc" => Ok(true),
        "2023-07-draft" | "2023-07" | "2025-09" | "2025-09-draft" => Ok(false),
        other => Err(version
            .unsupported(format!("the format version `{other}`"))
            .into()),
    }
}

/// Reads the key `name`. If it has the title in several languages, the English one is chosen.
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

/// Reads the constants by name. A variant is named `NAME.VARIANT`, and the variant `value` is also
/// plain `NAME`.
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

/// Reads DOMjudge's settings file, if there is one, and returns the time limit that it gives.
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
            ("name", name) => {
                problem.title.get_or_insert(name.into());
            }
            (key @ ("special_run" | "special_compare" | "special_compare_args"), _) => {
                return Err(LoadError::unsupported(&path, format!("`{key}`")).into());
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

/// Parses a time limit in seconds. An error names `file` as its source.
fn parse_seconds(text: &str, file: &Path) -> Result<Duration> {
    let seconds = text
        .trim()
        .parse()
        .map_err(|_| format!("`{}` is not a number of seconds", text.trim()));
    seconds
        .and_then(Time::from_seconds)
        .map(|time| time.0)
        .map_err(|fault| LoadError::in_file(LoadCause::InvalidValue, file, fault).into())
}
