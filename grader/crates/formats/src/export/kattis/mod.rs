//! Writes the legacy Kattis package, which DOMjudge reads too.

mod validators;

use std::path::Path;

use judge_base::error::Result;
use judge_base::units::MIB;
use judge_model::problem::{Case, ScoreAggregation};
use judge_model::verdict::Verdict;

use super::subtasks::Subtasks;
use super::{Draft, Target, mebibytes, plain_name, quoted, tex};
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

/// Writes the cases. A group that needs others starts with copies of their cases, and stops if one
/// fails.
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
