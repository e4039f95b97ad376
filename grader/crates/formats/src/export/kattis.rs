//! Writes the legacy Kattis package, which DOMjudge reads too.
//!
//! A program that needs an adapter becomes a folder with the scripts `build` and `run`.

use std::path::Path;

use judge_base::error::Result;
use judge_base::text::slashed;
use judge_base::units::MIB;
use judge_compare::Mode;
use judge_model::problem::{Case, CheckerScoring, Protocol, ScoreAggregation};
use judge_model::program::SCRIPTED;
use judge_model::verdict::Verdict;

use super::adapter::{self, Callee, Caller};
use super::subtasks::Subtasks;
use super::{Draft, Program, Target, mebibytes, plain_name, quoted, tex};

const VALIDATOR: &str = "output_validators/validator";
/// The output limit of a package that states none.
const DEFAULT_OUTPUT: u64 = 8 * MIB;
const SCRIPT_START: &str = "#!/bin/sh\nhere=$(dirname \"$0\")\n";

/// How outputs are judged, in the words of problem.yaml.
#[derive(Default)]
struct Validation {
    /// The value of `validation`, which is empty for the default one.
    kind: String,
    flags: String,
    /// Whether each group must tell the adapter what its cases are worth.
    takes_worth: bool,
}

pub(super) fn write(draft: &mut Draft<'_>) -> Result<()> {
    if draft.named_files() != [None; 2] {
        return Err(draft
            .refuse("a solution that reads or writes named files")
            .help("give --io stdio to export it without them"));
    }
    let subtasks = draft.subtasks()?;
    let validation = add_output_validator(draft, subtasks.is_pass_fail)?;
    add_data(draft, &subtasks, validation.takes_worth);
    add_input_validators(draft)?;
    add_solutions(draft);
    add_graders(draft);
    add_statement(draft)?;

    let limits = draft.limits();
    let answers = draft
        .problem
        .cases
        .iter()
        .filter_map(|case| case.answer.as_ref()?.metadata().ok());
    let output = limits.output.unwrap_or(
        answers
            .map(|it| 2 * it.len())
            .fold(DEFAULT_OUTPUT, u64::max),
    );
    let mut manifest = format!("name: {}\n", quoted(draft.title()));
    let kind = if subtasks.is_pass_fail { "" } else { "scoring" };
    for (key, value) in [
        ("type", kind),
        ("validation", &validation.kind),
        ("validator_flags", &validation.flags),
    ] {
        if !value.is_empty() {
            manifest += &format!("{key}: {}\n", quoted(value));
        }
    }
    manifest += &format!(
        "limits:\n  time_multiplier: 2\n  memory: {}\n  output: {}\n",
        mebibytes(limits.memory),
        mebibytes(output)
    );
    if !subtasks.is_pass_fail {
        manifest += "grading:\n  show_test_data_groups: true\n";
    }
    draft.tree.add("problem.yaml", manifest);
    let seconds = limits.time.as_secs_f64();
    draft.tree.add(".timelimit", format!("{seconds}\n"));
    match draft.target {
        Target::Domjudge => draft.tree.add("domjudge-problem.ini", format!("timelimit = {seconds}\n")),
        _ => draft.warn("the time limit is in .timelimit; problemtools derives its own, at twice the slowest accepted run"),
    }
    Ok(())
}

/// Writes the cases. A group that needs others starts with copies of their cases, and stops if one fails.
fn add_data(draft: &mut Draft<'_>, subtasks: &Subtasks<'_>, takes_worth: bool) {
    // problemtools holds a sum against its range with no slack, so only exact sums get one.
    let is_exact = subtasks
        .all
        .iter()
        .all(|it| (it.worth() * 1024.0).fract() == 0.0);
    let settings = |stops: bool, fold: &str, points: f64| {
        let range = if is_exact {
            format!("range: 0 {points}\n")
        } else {
            String::new()
        };
        format!(
            "on_reject: {}\ngrader_flags: first_error {fold}\n{range}",
            if stops { "break" } else { "continue" }
        )
    };
    let names_groups = draft.problem.generator_settings.validator.is_some();
    let add_folder = |draft: &mut Draft<'_>,
                      folder: &str,
                      cases: &[&Case],
                      aggregation,
                      worth: f64,
                      is_needed: bool| {
        for (index, case) in cases.iter().enumerate() {
            let own = plain_name(case.name.rsplit('/').next().unwrap_or_default());
            let stem = format!(
                "{folder}/{:0width$}-{own}",
                index + 1,
                width = cases.len().to_string().len()
            );
            draft.add_case(case, format!("{stem}.in"), format!("{stem}.ans"));
        }
        if subtasks.is_pass_fail || cases.is_empty() {
            return;
        }
        let fold = match aggregation {
            ScoreAggregation::Min | ScoreAggregation::AllOrNothing => "min",
            ScoreAggregation::Max => "max",
            _ => "sum",
        };
        let points = if fold == "sum" {
            worth * cases.len() as f64
        } else {
            worth
        };
        let mut text = format!(
            "{}accept_score: {worth}\n",
            settings(is_needed, fold, points)
        );
        if takes_worth {
            let whole = if aggregation == ScoreAggregation::AllOrNothing {
                " whole"
            } else {
                ""
            };
            text += &format!("output_validator_flags: \"{worth}{whole}\"\n");
        }
        let group = &draft.problem.scoring.groups[cases[0].group].name;
        if names_groups
            && !is_needed
            && !group.is_empty()
            && *group == plain_name(group)
            && cases.iter().all(|it| it.group == cases[0].group)
        {
            text += &format!("input_validator_flags: \"--group {group}\"\n");
        }
        draft.tree.add(format!("{folder}/testdata.yaml"), text);
    };
    for (index, subtask) in subtasks.all.iter().enumerate() {
        let mut folder = match (index, subtasks.all.len()) {
            (0, _) => "data/sample".to_owned(),
            (_, 2) => "data/secret".to_owned(),
            _ => format!("data/secret/{index:02}-{}", subtask.name),
        };
        if !subtask.needs.is_empty() && !subtasks.is_pass_fail {
            draft.tree.add(
                format!("{folder}/testdata.yaml"),
                settings(true, "sum", subtask.points),
            );
            let needed = subtasks.needed_cases(subtask);
            add_folder(
                draft,
                &format!("{folder}/1-needed"),
                &needed,
                ScoreAggregation::AllOrNothing,
                0.0,
                true,
            );
            folder += "/2-own";
        }
        add_folder(
            draft,
            &folder,
            &subtask.cases,
            subtask.aggregation,
            subtask.worth(),
            false,
        );
    }
    if !subtasks.is_pass_fail {
        let total = |from: usize| subtasks.all[from..].iter().map(|it| it.points).sum();
        draft
            .tree
            .add("data/testdata.yaml", settings(false, "sum", total(0)));
        if subtasks.all.len() > 2 {
            draft.tree.add(
                "data/secret/testdata.yaml",
                settings(false, "sum", total(1)),
            );
        }
    }
}

fn add_output_validator(draft: &mut Draft<'_>, is_pass_fail: bool) -> Result<Validation> {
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
fn default_flags(draft: &mut Draft<'_>, rule: judge_compare::Rule) -> String {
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

fn add_input_validators(draft: &mut Draft<'_>) -> Result<()> {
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

fn add_solutions(draft: &mut Draft<'_>) {
    for solution in &draft.parcel.solutions {
        let folder = match solution.verdict {
            Verdict::Ac => "accepted",
            Verdict::Pc => "partially_accepted",
            Verdict::Wa => "wrong_answer",
            Verdict::Tle => "time_limit_exceeded",
            Verdict::Re | Verdict::Mle => "run_time_error",
            other => {
                draft.warn(format!(
                    "{} is left out, because there is no label for {other}",
                    solution.name
                ));
                continue;
            }
        };
        draft.add_solution(&Path::new("submissions").join(folder), solution);
    }
    if !draft.tree.has(Path::new("submissions/accepted")) {
        draft.warn("there is no accepted solution, which problemtools demands");
    }
}

fn add_graders(draft: &mut Draft<'_>) {
    let overrides = draft.problem.task.overrides.iter();
    for (language, files) in overrides.flat_map(|it| &it.overlays) {
        // Kattis cannot give a solution the name under which a grader imports it.
        if draft.solution_module().is_some() && !["c", "cpp"].contains(&&**language) {
            draft.warn(format!("the grader for {language} is left out"));
            continue;
        }
        let folder = Path::new("include").join(if language == "python" {
            "python3"
        } else {
            language
        });
        files
            .iter()
            .for_each(|(name, bytes)| draft.tree.add(folder.join(name), bytes.clone()));
    }
}

fn add_statement(draft: &mut Draft<'_>) -> Result<()> {
    let statement = draft.statement()?;
    let converted = || {
        tex::title(draft.title())
            + &tex::of_markdown(statement.markdown.as_deref().unwrap_or_default())
    };
    let text = statement.tex.clone().unwrap_or_else(converted);
    draft.add_pictures("problem_statement", &statement);
    match (draft.target, &statement.pdf) {
        (Target::Domjudge, Some(pdf)) => draft.tree.copy("problem.pdf", pdf, true),
        (Target::Domjudge, None) => draft
            .tree
            .add("problem.txt", statement.markdown.unwrap_or(text.clone())),
        (_, Some(pdf)) if statement.tex.is_none() && statement.markdown.is_none() => {
            draft.tree.copy("attachments/statement.pdf", pdf, true);
            draft.warn("the statement is only a PDF, which is among the attachments");
        }
        _ => {}
    }
    draft.tree.add("problem_statement/problem.en.tex", text);
    Ok(())
}
