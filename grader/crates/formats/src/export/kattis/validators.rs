//! Writes the output validator and the input validators of a Kattis package.
//!
//! A program that needs an adapter becomes a folder with the scripts `build` and `run`.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text::slashed;
use judge_compare::{Mode, Rule};
use judge_model::problem::{CheckerScoring, Protocol};
use judge_model::program::SCRIPTED;

use crate::export::adapter::{self, Callee, Caller};
use crate::export::{Draft, Program, Target};

const VALIDATOR: &str = "output_validators/validator";
const SCRIPT_START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";

/// How outputs are judged, in the words of problem.yaml.
#[derive(Default)]
pub struct Validation {
    /// The value of `validation`, which is empty for the default one.
    pub kind: String,
    pub flags: String,
    /// Whether each group must tell the adapter what its cases are worth.
    pub takes_worth: bool,
}

/// Adds the checker and the interactor as one output validator, unless the default one will do.
pub fn add_output_validator(draft: &mut Draft<'_>, is_pass_fail: bool) -> Result<Validation> {
    let (interactor, settings) = (draft.parcel.interactor.clone(), draft.settings());
    let protocol = draft.problem.task.rules.protocol;
    let mut checker = draft
        .parcel
        .checker
        .clone()
        .map(|program| (program, protocol));
    if checker.is_none() && draft.problem.task.kind().check().is_some() {
        let comparison = draft.comparison()?;
        if interactor.is_none()
            && !comparison.is_by_token_lines
            && comparison.rule.mode != Mode::Lines
        {
            return Ok(Validation {
                flags: default_flags(draft, comparison.rule),
                ..Validation::default()
            });
        }
        checker = Some((comparison.checker(), Protocol::Testlib));
    }
    let programs = [interactor.map(|program| (program, protocol)), checker];
    let all = || programs.iter().flatten();
    let takes_scores = draft.uses_checker_points()
        && !is_pass_fail
        && all().any(|(program, protocol)| program.may_give_parts(*protocol));
    let kind = format!(
        "custom{}{}",
        if programs[0].is_some() {
            " interactive"
        } else {
            ""
        },
        if takes_scores { " score" } else { "" }
    );
    if takes_scores && draft.target == Target::Domjudge {
        return Err(draft.refuse("a checker that gives a part of a case's points"));
    }
    if let [(only, Protocol::Kattis)] = Vec::from_iter(all())[..]
        && (!takes_scores || settings.scores == CheckerScoring::Absolute)
    {
        draft.add_program(VALIDATOR, only);
        return Ok(Validation {
            kind,
            flags: settings.checker_arguments.join(" "),
            takes_worth: false,
        });
    }
    let mut build = format!("{SCRIPT_START}cd \"$here\" || exit 1\n");
    let mut callees = Vec::new();
    for (entry, role) in programs.iter().zip(["interactor", "checker"]) {
        callees.push(match entry {
            Some((program, protocol)) => Some(Callee {
                command: add_scripted(draft, VALIDATOR, program, role, &mut build)?,
                protocol: *protocol,
                settings,
            }),
            None => None,
        });
    }
    let script = adapter::script(
        Caller::Kattis { takes_scores },
        callees[0].as_ref(),
        callees[1].as_ref(),
        1.0,
    );
    draft.tree.add(format!("{VALIDATOR}/build"), build);
    draft.tree.add(
        format!("{VALIDATOR}/run"),
        format!("{SCRIPT_START}{script}"),
    );
    Ok(Validation {
        kind,
        flags: String::new(),
        takes_worth: takes_scores,
    })
}

/// Returns the flags with which the format's own comparison follows a rule.
fn default_flags(draft: &mut Draft<'_>, rule: Rule) -> String {
    let mut flags = Vec::from_iter((!rule.ignore_case).then(|| "case_sensitive".to_owned()));
    flags.extend((rule.mode == Mode::Exact).then(|| "space_change_sensitive".to_owned()));
    if let Some(tolerance) = rule.tolerance {
        flags.push(match tolerance.absolute == tolerance.relative {
            true => format!("float_tolerance {:e}", tolerance.absolute),
            false => format!(
                "float_absolute_tolerance {:e} float_relative_tolerance {:e}",
                tolerance.absolute, tolerance.relative
            ),
        });
        if !tolerance.covers_integers {
            draft.warn("the tolerance now applies to the integers in an answer too");
        }
    }
    flags.join(" ")
}

/// Puts a program into a folder that has scripts, and adds its compilation to `build`. Returns the
/// command that runs it.
fn add_scripted(
    draft: &mut Draft<'_>,
    folder: &str,
    program: &Program,
    role: &str,
    build: &mut String,
) -> Result<String> {
    let bundle = &program.bundle;
    let unfit = || {
        draft.refuse(format!(
            "a {role} of another judge in the language {}",
            bundle.language
        ))
    };
    let main = slashed(&bundle.main);
    let fill = |words: &[String]| {
        let (language, mut filled) = (program.language.as_ref()?, Vec::new());
        let main_folder = bundle
            .main
            .parent()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(Path::new("."));
        for word in words {
            match &**word {
                "{dialect}" => {
                    filled.extend(language.dialects().first().and_then(|it| it.flag.clone()))
                }
                "{sources}" => filled.extend(bundle.units(language).iter().map(slashed)),
                _ => filled.push(
                    word.replace("{exe}", &format!("{role}.bin"))
                        .replace("{main_folder}", &slashed(main_folder))
                        .replace("{main}", &main),
                ),
            }
        }
        filled
            .iter()
            .all(|word| !word.contains('{'))
            .then(|| shell_words::join(filled))
    };
    let here = format!("\"$here\"/{}", shell_words::quote(&main));
    let command = match &program.language {
        None => here,
        Some(language) if language.is(SCRIPTED) => return Err(unfit()),
        Some(language) if language.is_script() => {
            format!("{} {here}", language.run_command(false)[0])
        }
        Some(language) if language.run_command(false) == ["{exe}"] => {
            *build += &format!(
                "{} || exit 1\n",
                fill(language.compile_command(false)).ok_or_else(unfit)?
            );
            format!("\"$here\"/{role}.bin")
        }
        Some(_) => return Err(unfit()),
    };
    if draft.tree.has(&Path::new(folder).join(&bundle.main)) {
        return Err(draft.refuse(format!(
            "an interactor and a checker that are both called {main}"
        )));
    }
    if draft.target == Target::Domjudge
        && folder == VALIDATOR
        && bundle.files.keys().any(|name| name.iter().count() > 1)
    {
        return Err(draft.refuse(format!("a {role} whose sources lie in several folders")));
    }
    draft.add_program(folder, program);
    Ok(command)
}

/// Adds the input validators. The format demands one, so a problem with none gets an idle one.
pub fn add_input_validators(draft: &mut Draft<'_>) -> Result<()> {
    let validators = &draft.parcel.validators;
    for (index, program) in validators.iter().enumerate() {
        let folder = format!("input_validators/validator{}", index + 1);
        // A program from a Kattis package exits with 42 already.
        if program.bundle.language == SCRIPTED {
            draft.add_program(&folder, program);
            continue;
        }
        let mut build = format!("{SCRIPT_START}cd \"$here\" || exit 1\n");
        match add_scripted(draft, &folder, program, "validator", &mut build) {
            Ok(command) => {
                draft.tree.add(format!("{folder}/build"), build);
                draft.tree.add(format!("{folder}/run"), format!("{SCRIPT_START}{command} \"$@\"\ncase $? in 0 | 42) exit 42 ;; *) exit 43 ;; esac\n"));
            }
            Err(_) => draft.warn(format!(
                "a validator in the language {} is left out",
                program.bundle.language
            )),
        }
    }
    if !draft.tree.has(Path::new("input_validators")) {
        draft
            .tree
            .add("input_validators/anything/run", "#!/bin/sh\nexit 42\n");
        draft.warn("there is no validator, so the package has one that accepts any input");
    }
    Ok(())
}
