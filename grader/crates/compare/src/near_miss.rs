//! Finds the flag under which a wrong output would pass. judge cannot know how a site compares, so
//! the user must be told what to ask for.

use std::io;

use judge_base::text::{byte_order_mark, read_start};

use super::{Files, Mode, Rule, Standard, Tolerance};

/// The tolerances that problems usually allow, from the strictest.
const TOLERANCES: [&str; 6] = ["1e-9", "1e-8", "1e-7", "1e-6", "1e-5", "1e-4"];
/// The checkers that accept what no rule does, each with what it forgives. The stricter of two
/// comes first.
const BEYOND_RULES: [(&str, &str); 4] = [
    ("uncmp", "only the order of the integers differs"),
    ("rcmp9", "the numbers agree to within 1e-9"),
    ("rcmp6", "the numbers agree to within 1e-6"),
    ("rcmp4", "the numbers agree to within 1e-4"),
];
/// The checkers that only forgive what some rule forgives too.
const LIKE_RULES: [(&str, &str); 2] = [
    ("wcmp", "only white space differs"),
    ("nyesno", "only letter case differs"),
];
/// Other checkers are tried only on an answer up to this size. They are slower than a rule, and one
/// of them holds all the numbers in memory.
const MAX_ANSWER_BYTES: u64 = 4 << 20;

/// Returns a hint if something looser than the rule that failed would accept the whole output.
pub fn of_rule(files: &Files<'_>, rule: Rule) -> io::Result<Option<String>> {
    match looser_rule(files, rule)? {
        Some(hint) => Ok(Some(hint)),
        None => match rule.tolerance {
            None => other_checker(files, &BEYOND_RULES),
            // Whoever has given a tolerance has chosen the error, but may want it for integers too.
            Some(tolerance) => {
                let mut reals = BEYOND_RULES[1..].iter().zip([1e-9, 1e-6, 1e-4]);
                let allowed = tolerance.absolute.min(tolerance.relative);
                let loosest = reals.rfind(|(_, error)| *error <= allowed);
                other_checker(files, loosest.map(|(checker, _)| *checker).as_slice())
            }
        },
    }
}

/// Returns a hint if another standard checker than the one that failed would accept the output.
pub fn of_standard(files: &Files<'_>, failed: Standard) -> io::Result<Option<String>> {
    let mut others = [&LIKE_RULES[..], &BEYOND_RULES].concat();
    others.retain(|(name, _)| Standard::named(name) != Some(failed));
    other_checker(files, &others)
}

fn other_checker(files: &Files<'_>, checkers: &[(&str, &str)]) -> io::Result<Option<String>> {
    // These checkers pass over a byte-order mark, which would then be the true difference.
    let has_mark = byte_order_mark(&read_start(files.output, 3)?.0).is_some();
    if has_mark || files.answer.metadata()?.len() > MAX_ANSWER_BYTES {
        return Ok(None);
    }
    for (name, forgiven) in checkers {
        let checker = Standard::named(name).expect("the tables name known checkers");
        // Two large integers that are close are different answers, and no rounding error.
        let is_for_reals = name.starts_with("rcmp");
        if checker.objection(files)?.is_none() && (!is_for_reals || has_reals(files)?) {
            return Ok(Some(format!(
                "{forgiven}, which --checker std::{name} allows"
            )));
        }
    }
    Ok(None)
}

/// Returns whether the output starts with text in which a number has a decimal point.
fn has_reals(files: &Files<'_>) -> io::Result<bool> {
    let (start, _) = read_start(files.output, MAX_ANSWER_BYTES as usize)?;
    Ok(start.contains(&b'.'))
}

fn looser_rule(files: &Files<'_>, rule: Rule) -> io::Result<Option<String>> {
    let accepts = |looser: Rule| -> io::Result<bool> {
        Ok(looser != rule && files.first_difference(looser)?.is_none())
    };
    let within = |written: &str| {
        let error = written.parse().expect("the table holds numbers");
        Some(Tolerance {
            absolute: error,
            relative: error,
            covers_integers: false,
        })
    };
    let [.., widest] = TOLERANCES;
    let loosest = Rule {
        mode: Mode::Tokens,
        ignore_case: true,
        tolerance: rule.tolerance.or(within(widest)),
    };
    // Most wrong outputs fail this too, which saves trying each rule below.
    if !accepts(loosest)? {
        return Ok(None);
    }
    for (mode, ignore_case, hint) in [
        (
            Mode::Tokens,
            rule.ignore_case,
            "only white space differs, which --compare tokens allows",
        ),
        (
            rule.mode,
            true,
            "only letter case differs, which --ignore-case allows",
        ),
        (
            Mode::Tokens,
            true,
            "only white space and letter case differ, which --compare tokens --ignore-case allows",
        ),
    ] {
        if accepts(Rule {
            mode,
            ignore_case,
            ..rule
        })? {
            return Ok(Some(hint.into()));
        }
    }
    for written in TOLERANCES.into_iter().filter(|_| rule.tolerance.is_none()) {
        let tolerance = within(written);
        if accepts(Rule { tolerance, ..rule })? {
            return Ok(Some(format!(
                "the numbers agree to within {written}; if the problem allows an error, give --tolerance {written}"
            )));
        }
    }
    Ok(None)
}
