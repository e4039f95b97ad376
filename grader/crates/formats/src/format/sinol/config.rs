//! Reads the limits and the points of a sinolpack.

use std::collections::BTreeMap;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::text;
use judge_model::problem::{Limits, Problem};

use super::cases::TestId;
use super::programs::language_name;
use crate::shared::package::Package;
use crate::shared::scoring::shares;
use crate::shared::yaml::{Table, Value};

// These are the limits that SIO2 gives a test for which there are none.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
const DEFAULT_MEMORY: u64 = 66_000 * 1024;
/// How much of a statement is searched for its memory limit.
const MAX_STATEMENT_BYTES: usize = 1 << 20;

/// The value of `sinol_contest_type`, as far as it concerns scoring.
#[derive(Clone, Copy, PartialEq)]
pub enum ContestType {
    /// A group scores what its worst test does.
    Default,
    /// On SIO2, a test also loses points once it takes half of its time limit.
    Oi,
    /// A solution passes or fails as a whole.
    Icpc,
}

/// One kind of limit, in seconds or in bytes.
struct Limit {
    general: Option<f64>,
    /// The limits of groups and of tests, by their ids.
    special: BTreeMap<String, f64>,
}

impl Limit {
    /// Reads the keys for the time and for the memory.
    fn read_both(table: &mut Table) -> Result<[Self; 2]> {
        Ok([
            Self::read(table, "time_limit", |value| {
                Ok(value.milliseconds()?.as_secs_f64())
            })?,
            Self::read(table, "memory_limit", |value| Ok(value.kibibytes()? as f64))?,
        ])
    }

    fn read(table: &mut Table, key: &str, amount: fn(&Value) -> Result<f64>) -> Result<Self> {
        let mut special = BTreeMap::new();
        for (id, value) in table.table(&format!("{key}s"))?.rest() {
            special.insert(id, amount(&value)?);
        }
        let general = table.get(key, amount)?;
        Ok(Self { general, special })
    }

    fn of(&self, test: &TestId) -> Option<f64> {
        let own = self.special.get(&test.name);
        let special = own.or_else(|| self.special.get(&test.group.to_string()));
        special.copied().or(self.general)
    }

    /// The least and the greatest factor by which a language's limit exceeds this one on some test.
    fn factors(&self, own: &Self, default: f64) -> (f64, f64) {
        let ids = self.special.keys().chain(own.special.keys());
        let tests = ids.filter_map(|id| TestId::of(id, "", ""));
        let pairs = tests.map(|test| (own.of(&test), self.of(&test)));
        let factor = |(own, usual): (Option<f64>, Option<f64>)| {
            own.map_or(1.0, |own| own / usual.unwrap_or(default))
        };
        // With no general limit on either side, every test is likely to have a special one.
        let general = (own.general.is_some() || self.general.is_some() || own.special.is_empty())
            .then_some((own.general, self.general));
        let factors = pairs.chain(general).map(factor);
        factors.fold((f64::INFINITY, 0.0), |(low, high), it| {
            (it.min(low), it.max(high))
        })
    }
}

/// What config.yml says of the tests.
pub struct Config {
    time: Limit,
    memory: Limit,
    /// The key `scores`, with the points of each group.
    scores: Option<(Value, BTreeMap<u32, f64>)>,
    /// Whether the package holds scores that sinol-make has computed.
    has_labels: bool,
    /// The groups whose tests count in each group, each with the value that names it.
    pub dependencies: BTreeMap<u32, Vec<(u32, Value)>>,
    /// How the tests are scored.
    pub contest_type: ContestType,
}

/// Reads a map whose keys are the numbers of groups.
pub fn by_group<T>(map: &Value, read: impl Fn(&Value) -> Result<T>) -> Result<BTreeMap<u32, T>> {
    let entry = |(key, value): (String, Value)| {
        let group = key
            .parse()
            .map_err(|_| value.error("must be the number of a group"))?;
        Ok((group, read(&value)?))
    };
    map.table()?.rest().into_iter().map(entry).collect()
}

/// The memory limit in bytes that the statement gives in megabytes, as in `\RAM{64}`.
pub fn memory_in_statement(package: &Package<'_>, id: &str) -> Result<Option<f64>> {
    let Some(path) = package.find(format!("doc/{id}zad.tex"))? else {
        return Ok(None);
    };
    let start = text::head(&path, MAX_STATEMENT_BYTES);
    let megabytes = String::from_utf8_lossy(&start).lines().find_map(|line| {
        let (_, rest) = line.split('%').next()?.split_once("\\RAM{")?;
        rest.split_once('}')?
            .0
            .parse::<u16>()
            .ok()
            .filter(|&it| it > 0)
    });
    // SIO2 adds one megabyte for every 32, and counts 1000 KiB to each.
    Ok(megabytes.map(|it| (f64::from(it) + f64::from(it.div_ceil(32))) * 1000.0 * 1024.0))
}

impl Config {
    /// Reads the keys, and gives the problem the general limits and the rates of languages.
    pub fn read(
        table: &mut Table,
        stated_memory: Option<f64>,
        has_labels: bool,
        problem: &mut Problem,
    ) -> Result<Self> {
        let [time, mut memory] = Limit::read_both(table)?;
        memory.general = memory.general.or(stated_memory);
        for (extension, value) in table.table("override_limits")?.rest() {
            let mut own = value.table()?;
            let [own_time, own_memory] = Limit::read_both(&mut own)?;
            own.finish("", &mut problem.warnings);
            let time = time.factors(&own_time, DEFAULT_TIME.as_secs_f64());
            let memory = memory.factors(&own_memory, DEFAULT_MEMORY as f64);
            if [time, memory].iter().any(|(low, high)| high - low > 1e-9) {
                problem.warnings.push(value.warning(
                    "is not the same multiple of every test's limit; all tests get the greatest multiple",
                ));
            }
            let rates = &mut problem.task.rules.rates;
            rates.insert(
                language_name(&extension).into(),
                (time.1.max(1e-3), memory.1.max(1e-3)),
            );
        }
        let needs = |value: &Value| {
            let need = |item: Value| Ok((item.number(0.0..=1e9)? as u32, item));
            value.list().into_iter().map(need).collect()
        };
        let types = [
            ("default", ContestType::Default),
            ("oij", ContestType::Default),
            ("oi", ContestType::Oi),
            ("talent", ContestType::Oi),
            ("icpc", ContestType::Icpc),
        ];
        let config = Self {
            time,
            memory,
            scores: table.get("scores", |map| {
                Ok((map.clone(), by_group(map, Value::points)?))
            })?,
            has_labels,
            dependencies: (table.get("subtask_dependencies", |map| by_group(map, needs))?)
                .unwrap_or_default(),
            contest_type: (table.get("sinol_contest_type", |value| value.choice(&types))?)
                .unwrap_or(ContestType::Default),
        };
        // The solution that writes the answers has these limits, so they must do for every test.
        let widest = |limit: &Limit, default: f64| {
            let special = limit.special.values().copied();
            Some(special.fold(limit.general.unwrap_or(default), f64::max))
        };
        problem.settings.limits = limits(
            widest(&config.time, DEFAULT_TIME.as_secs_f64()),
            widest(&config.memory, DEFAULT_MEMORY as f64),
        );
        Ok(config)
    }

    /// The limits of a test.
    pub fn limits(&self, test: &TestId) -> Limits {
        limits(self.time.of(test), self.memory.of(test))
    }

    /// The points of these groups, among which the samples are not.
    pub fn points(&self, groups: &[u32]) -> Result<Vec<f64>> {
        if let Some((value, scores)) = &self.scores
            && !scores.is_empty()
            && self.contest_type != ContestType::Icpc
        {
            if let Some(group) = scores.keys().find(|&it| *it != 0 && !groups.contains(it)) {
                return Err(value
                    .error(format!("has group {group}, which has no tests"))
                    .into());
            }
            let of_group = |group: &u32| {
                let missing = || value.error(format!("lacks group {group}")).into();
                scores.get(group).copied().ok_or_else(missing)
            };
            return groups.iter().map(of_group).collect();
        }
        // SIO2 spreads the remainder over the last groups, and sinol-make gives it all to the last.
        let mut given = vec![None; groups.len()];
        if self.has_labels
            && let Some((_, others)) = given.split_last_mut()
        {
            others.fill(Some((100 / groups.len()) as f64));
        }
        Ok(shares(100.0, given))
    }
}

fn limits(seconds: Option<f64>, bytes: Option<f64>) -> Limits {
    Limits {
        time: seconds.map_or(DEFAULT_TIME, Duration::from_secs_f64),
        memory: bytes.map_or(DEFAULT_MEMORY, |bytes| bytes as u64),
        output: None,
    }
}
