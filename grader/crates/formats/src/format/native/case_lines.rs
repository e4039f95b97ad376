//! Reads the `[cases]` table of problem.toml, in which a line makes one case or a range of them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use judge_base::error::Result;
use judge_base::patterns::pattern;
use judge_model::problem::CaseLine;
use judge_model::program::Source;
use regex_lite::Regex;

use super::problem_toml::ProblemToml;
use super::toml_file::TomlFile;
use crate::error::LoadError;
use crate::format::plain::pairing;

/// The most cases that one line may make.
const MAX_RANGE: u64 = 10_000;
/// The word in a line's arguments that stands for the number of its case.
const NUMBER: &str = "{n}";

/// Returns one [`CaseLine`] for each case. If the first word of a line is a file in `folder`, that
/// file is its generator.
pub fn read(
    parsed: &ProblemToml,
    default_generator: Option<&Source>,
    folder: &Path,
    file: &TomlFile,
) -> Result<Vec<CaseLine>> {
    let range = pattern(r"\{(\d{1,15})\.\.(\d{1,15})\}");
    let (mut lines, mut names) = (Vec::new(), BTreeSet::new());
    for (key, line) in &parsed.cases {
        let fault = |message: &str, help: &str| file.error(key.span(), message).help(help);
        let mut arguments = split_arguments(line, key.span(), file)?;
        let is_program =
            |word: &String| Path::new(word).extension().is_some() && folder.join(word).is_file();
        let generator = match default_generator {
            _ if arguments.first().is_some_and(is_program) => {
                Source::at(&folder.join(arguments.remove(0)))
            }
            Some(generator) => generator.clone(),
            None => {
                let help = "set `generator`, or start the line with a program's file";
                return Err(fault("there is no generator for this case", help).into());
            }
        };
        let cases = expand(key.get_ref(), arguments, &range).map_err(|message| {
            fault(
                &message,
                r#"write one like "secret/random-{1..10}" = "100 {n}""#,
            )
        })?;
        for (name, arguments) in cases {
            check_name(&name, parsed, fault)?;
            if !names.insert(name.clone()) {
                return Err(file
                    .error(
                        key.span(),
                        format!("another line also makes the case {name}"),
                    )
                    .into());
            }
            lines.push(CaseLine {
                name,
                generator: generator.clone(),
                arguments,
            });
        }
    }
    Ok(lines)
}

/// Returns the name and the arguments of each case of a line. In `{01..10}` the zero sets the width
/// of the names.
fn expand(
    name: &str,
    arguments: Vec<String>,
    range: &Regex,
) -> Result<Vec<(String, Vec<String>)>, String> {
    let Some(found) = range.captures(name) else {
        if name.contains('{') && arguments.iter().any(|word| word.contains(NUMBER)) {
            return Err(format!(
                "{NUMBER} needs a range such as {{1..3}} in the name"
            ));
        }
        return Ok(vec![(name.to_owned(), arguments)]);
    };
    let [first, last] = [1, 2].map(|end| found[end].parse::<u64>().unwrap_or_default());
    if range.find_iter(name).count() > 1 || first > last || last - first >= MAX_RANGE {
        return Err(format!(
            "a name may have one rising range, of at most {MAX_RANGE} numbers"
        ));
    }
    if first < last && !arguments.iter().any(|word| word.contains(NUMBER)) {
        return Err(format!(
            "the arguments have no {NUMBER}, so all these cases would be the same"
        ));
    }
    let width = if found[1].starts_with('0') {
        found[1].len()
    } else {
        0
    };
    let case = |number: u64| {
        let filled = arguments
            .iter()
            .map(|word| word.replace(NUMBER, &number.to_string()));
        (
            name.replace(&found[0], &format!("{number:0width$}")),
            filled.collect(),
        )
    };
    Ok((first..=last).map(case).collect())
}

/// Refuses a name whose files would not be loaded as that case.
fn check_name(
    name: &str,
    parsed: &ProblemToml,
    fault: impl Fn(&str, &str) -> LoadError,
) -> Result<(), LoadError> {
    if !pairing::is_case_name(name) {
        return Err(fault(
            "this name would not be read back as a case",
            "write one like \"secret/random-1\"",
        ));
    }
    if parsed.group.is_empty() || parsed.group.iter().any(|group| group.holds(name)) {
        return Ok(());
    }
    let help = match name.split_once('/') {
        Some((group, _)) => format!("add a [[group]] named `{group}`"),
        None => "start its name with a group's and a slash; if it is a setting, move it above the first table".into(),
    };
    Err(fault("this case is in no group", &help))
}

/// Splits a line into words as a shell does.
pub fn split_arguments(
    line: &str,
    span: Range<usize>,
    file: &TomlFile,
) -> Result<Vec<String>, LoadError> {
    shell_words::split(line)
        .map_err(|error| file.error(span, format!("these arguments have a {error}")))
}
