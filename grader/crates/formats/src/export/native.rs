//! Writes judge's own layout: one folder with problem.toml, the tests and the programs. For an
//! autograder it leaves out all that judging does not need.

use std::collections::BTreeSet;
use std::path::Path;

use judge_base::error::Result;
use judge_base::text::slashed;
use judge_base::units::Size;
use judge_model::problem::{CheckerScoring, IoMode, Requirement, ScoreAggregation, TaskKind};
use judge_model::program::SCRIPTED;
use serde::Serialize;

use super::adapter::Caller;
use super::subtasks::Subtasks;
use super::{Draft, Program, Target, mebibytes, plain_name, quoted};
use crate::shared::programs::verdict_folder;

/// The lines of problem.toml.
#[derive(Default)]
struct Lines(String);

impl Lines {
    fn set(&mut self, key: &str, value: impl Serialize) {
        let value = toml::Value::try_from(value).expect("every setting has a form in TOML");
        self.0 += &format!("{key} = {value}\n");
    }
}

pub(super) fn write(draft: &mut Draft<'_>) -> Result<()> {
    let subtasks = draft.subtasks()?;
    let mut lines = Lines::default();
    lines.set("title", draft.title());
    add_task(draft, &mut lines)?;
    let is_whole = draft.target == Target::Judge;
    if is_whole {
        add_tools(draft, &mut lines)?;
    }
    let limits = draft.limits();
    lines.0 += "\n[limits]\n";
    lines.set("time", format!("{}ms", limits.time.as_millis()));
    lines.set("memory", format!("{}MiB", mebibytes(limits.memory)));
    limits
        .output
        .into_iter()
        .for_each(|bytes| lines.set("output", Size(bytes).to_string()));
    add_groups(draft, &subtasks, &mut lines);
    if is_whole {
        add_solutions(draft, &subtasks, &mut lines);
    }
    draft.tree.add("problem.toml", lines.0);
    Ok(())
}

fn add_task(draft: &mut Draft<'_>, lines: &mut Lines) -> Result<()> {
    let (problem, settings) = (draft.problem, draft.settings());
    let rules = &problem.task.rules;
    match problem.task.kind() {
        TaskKind::OutputOnly { .. } => lines.set("kind", "output-only"),
        TaskKind::Communication { processes, .. } => {
            lines.set("kind", "communication");
            lines.set("processes", processes);
        }
        _ => {}
    }
    rules
        .objective
        .into_iter()
        .for_each(|objective| lines.set("objective", objective));
    if rules.input.mode != rules.output.mode {
        draft.warn("one of the input and the output is a named file, and now either may be");
    } else if rules.input.mode != IoMode::Auto {
        lines.set("io", rules.input.mode);
    }
    if rules.input.mode != IoMode::Stdio || rules.output.mode != IoMode::Stdio {
        lines.set(
            "io_name",
            format!("{},{}", rules.input.file_name, rules.output.file_name),
        );
    }
    if rules.raw {
        lines.set("raw", true);
    }
    let jury = [
        ("interactor", &draft.parcel.interactor),
        ("checker", &draft.parcel.checker),
    ];
    let jury = Vec::from_iter(
        jury.into_iter()
            .filter_map(|(role, program)| Some((role, program.as_ref()?))),
    );
    let has_own_scale = matches!(
        settings.scores,
        CheckerScoring::Points | CheckerScoring::Percent
    ) && rules.objective.is_none();
    let needs_adapter = !settings.checker_arguments.is_empty()
        || (has_own_scale && jury.iter().any(|(_, it)| it.may_give_parts(rules.protocol)));
    for &(role, program) in &jury {
        let program = match needs_adapter {
            true if jury.len() > 1 => {
                return Err(draft
                    .refuse("the arguments or the scale of a checker that follows an interactor"));
            }
            true => &draft.adapted(
                program,
                rules.protocol,
                Caller::Testlib,
                role == "interactor",
            )?,
            false => program,
        };
        add_program(draft, role, program, lines)?;
    }
    if !jury.is_empty() && !needs_adapter {
        lines.set("protocol", rules.protocol);
    }
    if let Some(name) = draft
        .standard_name()
        .filter(|_| draft.parcel.checker.is_none())
    {
        lines.set("checker", format!("std::{name}"));
    } else if jury.is_empty() {
        let comparison = draft.comparison()?;
        let rule = comparison.rule;
        if rule
            .tolerance
            .is_some_and(|it| it.covers_integers || it.absolute != it.relative)
        {
            add_program(draft, "checker", &comparison.checker(), lines)?;
        } else {
            lines.set("compare", rule.mode);
            rule.tolerance
                .into_iter()
                .for_each(|it| lines.set("tolerance", it.absolute));
            lines.set("ignore_case", rule.ignore_case);
        }
    }
    let graders = draft.graders();
    if !graders.is_empty() {
        lines.set("grader", "grader");
        graders
            .into_iter()
            .for_each(|(name, bytes)| draft.tree.add(Path::new("grader").join(name), bytes));
        let module = draft.solution_module();
        draft.warn(format!(
            "a grader imports the solution by the name of the problem's folder, so call that {}",
            module.unwrap_or(&problem.name)
        ));
    }
    Ok(())
}

/// Puts a program into the folder `role`, and names it under the key `role`.
fn add_program(
    draft: &mut Draft<'_>,
    role: &str,
    program: &Program,
    lines: &mut Lines,
) -> Result<()> {
    if program.bundle.language == SCRIPTED {
        return Err(draft.refuse(format!(
            "a {role} that has its own scripts to build and run it"
        )));
    }
    let main = draft.add_program(role, program);
    // A C source brings only its headers, so a program of several sources is named by its folder.
    let is_linked = program
        .language
        .as_ref()
        .is_some_and(|it| it.has_headers() && program.bundle.units(it).len() > 1);
    lines.set(
        role,
        slashed(if is_linked { Path::new(role) } else { &main }),
    );
    Ok(())
}

/// Adds what only a setter needs: the statement, the generator and the validator.
fn add_tools(draft: &mut Draft<'_>, lines: &mut Lines) -> Result<()> {
    let statement = draft.statement()?;
    draft.add_pictures("", &statement);
    for (name, text) in [
        ("statement.md", statement.markdown),
        ("statement.tex", statement.tex),
    ] {
        text.into_iter().for_each(|text| draft.tree.add(name, text));
    }
    statement
        .pdf
        .iter()
        .for_each(|pdf| draft.tree.copy("statement.pdf", pdf, true));
    let (parcel, settings) = (draft.parcel, &draft.problem.generator_settings);
    for (role, program) in [
        ("generator", parcel.generator.as_ref()),
        ("validator", parcel.validators.first()),
    ] {
        if program.is_some_and(|program| add_program(draft, role, program, lines).is_err()) {
            draft.warn(format!(
                "the {role} is left out, because it has its own scripts"
            ));
        }
    }
    if parcel.validators.len() > 1 {
        draft.warn("only the first validator is kept");
    }
    settings
        .stress_arguments
        .iter()
        .for_each(|words| lines.set("stress", shell_words::join(words)));
    settings
        .stress_size
        .into_iter()
        .for_each(|size| lines.set("stress_size", size));
    Ok(())
}

fn add_groups(draft: &mut Draft<'_>, subtasks: &Subtasks<'_>, lines: &mut Lines) {
    for subtask in subtasks.all.iter().filter(|it| !it.cases.is_empty()) {
        lines.0 += "\n[[group]]\n";
        lines.set("name", &subtask.name);
        lines.set("points", subtask.points);
        if subtask.aggregation != ScoreAggregation::Sum {
            lines.set("scoring", subtask.aggregation);
        }
        if !subtask.needs.is_empty() {
            lines.set(
                "needs",
                Vec::from_iter(subtask.needs.iter().map(|&index| &subtasks.all[index].name)),
            );
        }
        let names = Vec::from_iter(
            subtask
                .cases
                .iter()
                .map(|case| plain_name(case.name.rsplit('/').next().unwrap_or_default())),
        );
        // Numbers keep the cases apart and in order, where their own names would not.
        let are_fit = BTreeSet::from_iter(&names).len() == names.len()
            && names.is_sorted_by(|a, b| alphanumeric_sort::compare_str(a, b).is_le());
        for (index, (case, name)) in subtask.cases.iter().zip(&names).enumerate() {
            let stem = if are_fit {
                format!("{}/{name}", subtask.name)
            } else {
                format!("{}/{}-{name}", subtask.name, index + 1)
            };
            draft.add_case(case, format!("{stem}.in"), format!("{stem}.out"));
        }
    }
}

fn add_solutions(draft: &mut Draft<'_>, subtasks: &Subtasks<'_>, lines: &mut Lines) {
    for solution in &draft.parcel.solutions {
        let folder = verdict_folder(solution.verdict);
        let name = draft.add_solution(&Path::new("solutions").join(&folder), solution);
        let mut table = Lines::default();
        for requirement in &solution.expected.requirements {
            match requirement {
                Requirement::Score(None, range) if range.start() == range.end() => {
                    table.set("score", range.start())
                }
                Requirement::Score(None, range) => table.set("score", [range.start(), range.end()]),
                Requirement::InGroup(group, verdict)
                    if subtasks.all.iter().any(|it| it.name == *group) =>
                {
                    table.set(&format!("groups.{}", quoted(group)), verdict.code());
                }
                _ => {}
            }
        }
        if !table.0.is_empty() {
            lines.0 += &format!(
                "\n[solutions.{}]\n{}",
                quoted(&format!("{folder}/{name}")),
                table.0
            );
        }
    }
}
