//! Writes the legacy Kattis package, which DOMjudge reads too.

mod data;
mod validators;

use std::path::Path;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_model::verdict::Verdict;

use super::{Draft, Target, mebibytes, quoted, tex};
use validators::{add_input_validators, add_output_validator};

/// The output limit of a package that states none.
const DEFAULT_OUTPUT: u64 = 8 * MIB;

pub(super) fn write(draft: &mut Draft<'_>) -> Result<()> {
    if draft.named_files() != [None; 2] {
        return Err(draft
            .refuse("a solution that reads or writes named files")
            .help("give --io stdio to export it without them"));
    }
    let subtasks = draft.subtasks()?;
    let validation = add_output_validator(draft, subtasks.is_pass_fail)?;
    data::add(draft, &subtasks, validation.takes_worth);
    if draft.target == Target::Domjudge && !subtasks.is_pass_fail {
        draft.warn("only DOMjudge 10 and later give points; before it, a solution passes or fails");
    }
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
        (Target::Domjudge, None) => {
            if statement.markdown.is_some() || statement.tex.is_some() {
                draft.warn(
                    "DOMjudge shows the statement as plain text; for more, make statement.pdf",
                );
            }
            let plain = statement.markdown.unwrap_or(text.clone());
            draft.tree.add("problem.txt", plain);
        }
        (_, Some(pdf)) if statement.tex.is_none() && statement.markdown.is_none() => {
            draft.tree.copy("attachments/statement.pdf", pdf, true);
            draft.warn("the statement is only a PDF, which is among the attachments");
        }
        _ => {}
    }
    draft.tree.add("problem_statement/problem.en.tex", text);
    Ok(())
}
