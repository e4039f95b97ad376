//! Reads the usual JSON export of CodeContests.

use judge_base::error::{Error, Result};
use judge_base::units::{MIB, Size, Time};
use judge_compare::{Standard, Token};
use judge_model::program::{Host, HostRole};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Assembly;
use super::cases::CaseWriter;
use super::fields::{Fields, Text, parse};

const DEFAULT_SECONDS: f64 = 10.0;
const DEFAULT_MEMORY: u64 = (256 + 32) * MIB;

#[derive(Deserialize)]
struct Tests<'a> {
    #[serde(borrow)]
    input: Vec<&'a RawValue>,
    output: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TimeLimit {
    seconds: f64,
    nanos: f64,
}

/// Reads a task with its own limits.
pub fn read(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let TimeLimit { seconds, nanos } = fields.get("time_limit")?.unwrap_or_default();
    let time = Time::from_seconds(seconds + nanos / 1e9);
    cases.limit_time(time.map_or(DEFAULT_SECONDS, |time| time.0.as_secs_f64()));
    let memory = Size::from_bytes(fields.get("memory_limit_bytes")?.unwrap_or(0.0));
    cases.settings.limits.memory = memory.map_or(DEFAULT_MEMORY, |size| size.0);
    cases.rules().standard = Some(Standard::Sequence(Token::Loose(1e-5)));
    cases.offer_files(&fields.text("input_file")?, &fields.text("output_file")?)?;
    for field in ["public_tests", "private_tests", "generated_tests"] {
        let Some(Tests { input, output }) = fields.get(field)? else {
            continue;
        };
        if input.len() != output.len() {
            return Err(Error::input(format!(
                "`{field}` has not as many inputs as outputs"
            )));
        }
        for (input, output) in input.into_iter().zip(output) {
            let (Text(input), Text(output)) = (parse(input.get())?, parse(output.get())?);
            cases.add_texts(&input, &output)?;
        }
    }
    Ok(Assembly::Program(Some(Host::new(HostRole::Script))))
}

/// Returns the name of a difficulty. From 7 on, it is the problem's letter in its contest.
pub fn difficulty(number: u64) -> String {
    const NAMES: [&str; 7] = [
        "unknown", "easy", "medium", "hard", "harder", "hardest", "external",
    ];
    match number {
        0..7 => NAMES[number as usize].into(),
        7..33 => char::from(b'A' + (number - 7) as u8).into(),
        _ => number.to_string(),
    }
}

/// Returns judge's name for the language that has this number.
pub fn language(number: u64) -> Option<&'static str> {
    ["python2", "cpp", "py", "java"]
        .get(number.checked_sub(1)? as usize)
        .copied()
}
