//! Parses and formats times, sizes and scores in the way that people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The number of bytes in a mebibyte.
pub const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// A time, such as `"1.5s"` or `"500ms"`. A bare number up to 60 is seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(transform = accept("s|sec|second|seconds|ms|m|min|h", 60)))]
#[serde(try_from = "Written", into = "Written")]
pub struct Time(pub Duration);

/// A number of bytes, such as `"256MiB"`. `M`, `MB` and `MiB` all mean 2^20, and so does a bare
/// number up to 16384.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(transform = accept("b|k|kb|kib|m|mb|mib|megabytes|g|gb|gib", 16384)))]
#[serde(try_from = "Written", into = "Written")]
pub struct Size(pub u64);

/// A time or a size as it stands in a file: a text with a unit, or a bare number.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(inline))]
#[serde(
    untagged,
    expecting = "expected a number with a unit, such as \"1.5s\" or \"256MiB\""
)]
enum Written {
    Text(String),
    Number(f64),
}

/// Narrows the schema of [`Written`] to texts with one of these units, and to bare numbers up to
/// `max_bare`.
#[cfg(feature = "schema")]
fn accept(units: &str, max_bare: u32) -> impl FnMut(&mut schemars::Schema) {
    // The patterns of a schema have no flag that ignores case.
    let either_case = |letter: char| match letter {
        '|' => letter.to_string(),
        _ => format!("[{letter}{}]", letter.to_ascii_uppercase()),
    };
    let units: String = units.chars().map(either_case).collect();
    move |schema| {
        *schema = schemars::json_schema!({
            "description": schema.get("description"),
            "type": ["string", "number"],
            "pattern": format!(r"^\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*({units})?\s*$"),
            "exclusiveMinimum": 0,
            "maximum": max_bare,
        });
    }
}

impl fmt::Display for Written {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}

/// Splits a text such as `1.5 MB` into its number and its unit in lower case. Returns `None` unless
/// the text starts with a positive number.
fn split_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let unit_start = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = text.split_at(unit_start.unwrap_or(text.len()));
    let number: f64 = number.parse().ok()?;
    (number > 0.0).then(|| (number, unit.trim().to_lowercase()))
}

impl Time {
    /// Returns a limit of this many seconds, or a message if that is not between 1 ms and 24 h.
    pub fn from_seconds(seconds: f64) -> Result<Self, String> {
        if (0.001..=86_400.0).contains(&seconds) {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err(format!(
                "{seconds} s is out of range; a time must be from 1 ms to 24 h"
            ))
        }
    }

    /// Converts a measured number of milliseconds. A negative or invalid number gives zero.
    pub fn from_ms(milliseconds: f64) -> Self {
        Self(Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default())
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid =
            || format!("`{text}` is not a time; write one like \"2s\", \"1.5s\" or \"500ms\"");
        let (number, unit) = split_unit(text).ok_or_else(invalid)?;
        Self::from_seconds(match unit.as_str() {
            "" if number > 60.0 => {
                return Err(format!(
                    "`{text}` needs a unit: \"{number}ms\" or \"{number}s\""
                ));
            }
            "" | "s" | "sec" | "second" | "seconds" => number,
            "ms" => number / 1000.0,
            "m" | "min" => number * 60.0,
            "h" => number * 3600.0,
            _ => return Err(invalid()),
        })
    }
}

impl Size {
    /// Returns a limit of this many bytes, or a message if that is not between 1 byte and 1024 GiB.
    pub fn from_bytes(bytes: f64) -> Result<Self, String> {
        if (1.0..=(1u64 << 40) as f64).contains(&bytes) {
            Ok(Self(bytes as u64))
        } else {
            Err(format!(
                "{bytes} bytes is out of range; a size must be from 1 byte to 1024 GiB"
            ))
        }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid =
            || format!("`{text}` is not a size; write one like \"256MiB\", \"1G\" or \"64KiB\"");
        let (number, unit) = split_unit(text).ok_or_else(invalid)?;
        let power = match unit.as_str() {
            "" if number > 16384.0 => {
                return Err(format!(
                    "`{text}` needs a unit: \"{number}KiB\" or \"{number}B\""
                ));
            }
            "b" => 0,
            "k" | "kb" | "kib" => 10,
            "" | "m" | "mb" | "mib" | "megabytes" => 20,
            "g" | "gb" | "gib" => 30,
            _ => return Err(invalid()),
        };
        Self::from_bytes(number * f64::from(1 << power))
    }
}

impl From<Time> for Written {
    fn from(time: Time) -> Self {
        Self::Text(format!("{}s", time.0.as_secs_f64()))
    }
}

impl From<Size> for Written {
    fn from(size: Size) -> Self {
        Self::Text(format!("{}B", size.0))
    }
}

impl TryFrom<Written> for Time {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.to_string().parse()
    }
}

impl TryFrom<Written> for Size {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        written.to_string().parse()
    }
}

/// Rounds a number to at most `decimals` decimals, so that it prints short. The result is always
/// finite.
pub fn short(number: f64, decimals: i32) -> f64 {
    // A float of this size or more has no decimals to round.
    const WHOLE: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let scale = 10f64.powi(decimals);
    if number.abs() < WHOLE {
        // Adding zero turns -0 into 0.
        (number * scale).round() / scale + 0.0
    } else {
        finite::clamp(number)
    }
}

/// Stores scores in a form that JSON can hold, for use with `#[serde(with)]`.
///
/// serde_json writes infinity as `null`, and cannot read that back as a number.
pub mod finite {
    use serde::{Deserialize, Deserializer, Serializer};

    const MAX_SCORE: f64 = 1e308;

    /// Returns the nearest score that can be stored. NaN becomes 0.
    pub fn clamp(score: f64) -> f64 {
        if score.is_nan() {
            0.0
        } else {
            score.clamp(-MAX_SCORE, MAX_SCORE)
        }
    }

    /// Writes a score as a number, even if it is infinite or NaN.
    pub fn serialize<S: Serializer>(score: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(clamp(*score))
    }

    /// Reads a score. It also accepts `null`, which earlier versions stored for a score that had
    /// overflowed.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(MAX_SCORE, clamp))
    }
}

/// Converts a duration to milliseconds, keeping whole microseconds.
pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match milliseconds(self.0) {
            ms @ ..9.95 => format!("{ms:.1} ms"),
            ms @ ..999.5 => format!("{ms:.0} ms"),
            ms => format!("{} s", short(ms / 1000.0, 2)),
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scaled = |power: u32| short(self.0 as f64 / f64::from(1 << power), 1);
        formatter.pad(&match self.0 {
            0..1024 => format!("{} B", self.0),
            1024..MIB => format!("{} KiB", scaled(10)),
            MIB..GIB => format!("{} MiB", scaled(20)),
            _ => format!("{} GiB", scaled(30)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_mebibyte_is_binary() {
        for text in [
            "256", "256M", "256MB", "256 MiB", "256mb", "0.25G", "262144K",
        ] {
            assert_eq!(text.parse(), Ok(Size(256 * MIB)), "{text}");
        }
    }

    #[test]
    fn times_take_units_and_default_to_seconds() {
        for text in ["1.5", "1.5s", "1500ms", "1.5 S", "0.025m"] {
            assert_eq!(
                text.parse(),
                Ok(Time(Duration::from_millis(1500))),
                "{text}"
            );
        }
    }

    #[test]
    fn doubtful_and_impossible_values_are_refused() {
        for text in [
            "fast", "", "0", "-1s", "1000", "1,5s", "1e9s", "nan", "99999h",
        ] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
        for text in ["big", "0M", "268435456", "1.2.3M", "9999G"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
