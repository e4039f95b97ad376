//! Reads times and sizes in Hydro's units, which are not those of judge's flags.

use judge_base::error::Result;
use judge_base::units::{MIB, Size, Time};
use judge_model::problem::Limits;

use crate::shared::yaml::{Table, Value};

/// Reads the keys `time` and `memory`. A limit that is absent or 0 is taken from `outer`.
pub fn read(table: &mut Table, outer: Limits) -> Result<Limits> {
    let mut limits = outer;
    if let Some(value) = table.take("time") {
        let wrong = |fault: &str| value.error(format!("is wrong: {fault}"));
        let units = [("", 1000.0), ("m", 1.0), ("u", 0.001)];
        // Hydro refuses a spelling such as `2 seconds`, but its meaning is clear.
        let in_judge_spelling = value
            .text()?
            .parse::<Time>()
            .ok()
            .map(|time| time.0.as_secs_f64() * 1000.0);
        let milliseconds = amount(&value, 's', &units, f64::floor)?
            .or(in_judge_spelling)
            .ok_or_else(|| wrong("Hydro takes a time such as 1s, 1500ms or 1500"))?;
        if milliseconds != 0.0 {
            limits.time = Time::from_seconds(milliseconds / 1000.0)
                .map_err(|fault| wrong(&fault))?
                .0;
        }
    }
    if let Some(value) = table.take("memory") {
        let wrong = |fault: &str| value.error(format!("is wrong: {fault}"));
        let units = [("k", 1.0 / 1024.0), ("m", 1.0), ("g", 1024.0)];
        let in_judge_spelling = value
            .text()?
            .parse::<Size>()
            .ok()
            .map(|size| size.0 as f64 / MIB as f64);
        let mebibytes = amount(&value, 'b', &units, f64::ceil)?
            .or(in_judge_spelling)
            .ok_or_else(|| wrong("Hydro takes a size such as 256m, 1g or 256"))?;
        if mebibytes != 0.0 {
            limits.memory = Size::from_bytes(mebibytes * MIB as f64)
                .map_err(|fault| wrong(&fault))?
                .0;
        }
    }
    Ok(limits)
}

/// Reads an amount as Hydro does, or returns `None` if Hydro would refuse it.
///
/// A YAML number, or a text that is a whole number, counts as it is. Any other text ends in one of
/// the `units`, perhaps followed by the `symbol`. It is multiplied by that unit's factor, and
/// rounded.
fn amount(
    value: &Value,
    symbol: char,
    units: &[(&str, f64)],
    round: fn(f64) -> f64,
) -> Result<Option<f64>> {
    let text = value.text()?.trim().to_lowercase();
    if text.is_empty() {
        return Ok(Some(0.0));
    }
    if let Ok(number) = text.parse::<f64>()
        && (value.is_number() || number.fract() == 0.0)
    {
        return Ok(Some(number));
    }
    let text = text.strip_suffix(symbol).unwrap_or(&text);
    let (number, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    );
    match (
        number.parse::<f64>(),
        units.iter().find(|(name, _)| *name == unit),
    ) {
        (Ok(number), Some((_, factor))) => Ok(Some(round(number * factor))),
        _ => Ok(None),
    }
}
