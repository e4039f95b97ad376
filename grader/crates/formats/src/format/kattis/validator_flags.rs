//! Turns the flags of the format's default output validator into a rule of comparison.

use judge_base::error::{Error, Result};
use judge_compare::{Mode, Rule, Tolerance};
use judge_model::problem::Settings;

const FLAGS: [&str; 5] = [
    "case_sensitive",
    "space_change_sensitive",
    "float_tolerance",
    "float_absolute_tolerance",
    "float_relative_tolerance",
];

/// The rule that these flags describe. Its errors do not name a file yet.
///
/// In the legacy format a later tolerance replaces an earlier one. In the newer formats that is an
/// error.
pub fn rule(flags: &[String], is_legacy: bool) -> Result<Rule> {
    let mut rule = Rule {
        ignore_case: true,
        ..Rule::default()
    };
    let mut absolute = None;
    let mut relative = None;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let bounds = match flag.as_str() {
            "case_sensitive" => {
                rule.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                rule.mode = Mode::Exact;
                continue;
            }
            "float_tolerance" => vec![&mut absolute, &mut relative],
            "float_absolute_tolerance" => vec![&mut absolute],
            "float_relative_tolerance" => vec![&mut relative],
            _ => {
                return Err(Error::input(format!(
                    "the default output validator has no flag `{flag}`"
                ))
                .suggest(flag, &FLAGS));
            }
        };
        let tolerance = flags
            .next()
            .and_then(|word| word.parse().ok())
            .unwrap_or(f64::NAN);
        let tolerance = Settings::check_tolerance(tolerance)
            .map_err(|fault| Error::input(fault).context(format!("after `{flag}`")))?;
        for bound in bounds {
            if bound.replace(tolerance).is_some() && !is_legacy {
                return Err(Error::input(format!(
                    "`{flag}` sets a tolerance that is already set"
                )));
            }
        }
    }
    if absolute.is_some() || relative.is_some() {
        rule.tolerance = Some(Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
            covers_integers: true,
        });
    }
    Ok(rule)
}
