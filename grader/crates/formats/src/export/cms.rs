//! Writes the Italian format of CMS, which task-maker reads too.

use std::collections::BTreeMap;
use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{Case, IoMode, Protocol, ScoreAggregation, TaskKind};
use judge_model::verdict::Verdict;

use super::adapter::Caller;
use super::subtasks::Subtasks;
use super::{Draft, Program, mebibytes, plain_name, quoted};
use crate::shared::programs::verdict_folder;

pub(super) fn write(draft: &mut Draft<'_>) -> Result<()> {
    let subtasks = draft.subtasks()?;
    let (limits, rules) = (draft.limits(), &draft.problem.task.rules);
    let name = draft.solution_module().cloned();
    let [input, output] = draft
        .named_files()
        .map(|name| quoted(name.unwrap_or_default()));
    let mut manifest = format!(
        "name: {}\ntitle: {}\ntime_limit: {}\nmemory_limit: {}\ninfile: {input}\noutfile: {output}\ntoken_mode: disabled\n",
        quoted(&name.unwrap_or(plain_name(&draft.problem.name))),
        quoted(draft.title()),
        limits.time.as_secs_f64(),
        mebibytes(limits.memory),
    );
    if rules.is_output_only {
        manifest += "output_only: true\n";
    }
    if draft.parcel.interactor.is_some() {
        let is_by_name = rules.protocol == Protocol::Cms && rules.input.mode == IoMode::File;
        manifest += &format!(
            "num_processes: {}\nuser_io: {}\n",
            rules.processes.unwrap_or(1),
            if is_by_name { "fifo_io" } else { "std_io" }
        );
    }
    manifest += &add_cases(draft, &subtasks)?;
    draft.tree.add("task.yaml", manifest);
    add_jury(draft)?;
    add_solutions(draft);

    let statement = draft.statement()?;
    draft.add_pictures("statement", &statement);
    for (name, text) in [
        ("statement.md", &statement.markdown),
        ("statement.tex", &statement.tex),
    ] {
        text.iter().for_each(|text| {
            draft
                .tree
                .add(Path::new("statement").join(name), text.clone())
        });
    }
    match &statement.pdf {
        Some(pdf) => draft.tree.copy("statement/statement.pdf", pdf, true),
        None => draft.warn("CMS needs statement/statement.pdf, which you must make"),
    }
    Ok(())
}

/// Writes the cases, and returns the lines of task.yaml that score them. Every group of CMS gives
/// its worst case, so a sum becomes one group for each case, and a group holds the cases that it
/// needs.
fn add_cases<'a>(draft: &mut Draft<'a>, subtasks: &Subtasks<'a>) -> Result<String> {
    let mut groups: Vec<(f64, Vec<&Case>)> = Vec::new();
    for subtask in subtasks.all.iter().filter(|it| !it.cases.is_empty()) {
        let with_needed = |cases: &[&'a Case]| [&subtasks.needed_cases(subtask), cases].concat();
        match subtask.aggregation {
            ScoreAggregation::Max => return Err(draft.refuse("a group that gives its best case")),
            ScoreAggregation::Sum if subtask.points > 0.0 => groups.extend(
                subtask
                    .cases
                    .iter()
                    .map(|case| (subtask.worth(), with_needed(&[case]))),
            ),
            _ => groups.push((subtask.points, with_needed(&subtask.cases))),
        }
    }
    let (mut numbers, mut samples) = (BTreeMap::new(), Vec::new());
    for case in groups.iter().flat_map(|(_, cases)| cases) {
        let number = numbers.len();
        if *numbers.entry(&case.input).or_insert(number) == number {
            draft.add_case(
                case,
                format!("input/input{number}.txt"),
                format!("output/output{number}.txt"),
            );
            samples.extend(case.is_sample.then(|| number.to_string()));
        }
    }
    // Counts serve only if no case is in two groups. Otherwise a pattern names the cases of each
    // group.
    let are_apart = groups.iter().map(|(_, cases)| cases.len()).sum::<usize>() == numbers.len();
    let mut lines = format!(
        "n_input: {}\npublic_testcases: \"{}\"\nscore_type: GroupMin\nscore_type_parameters:\n",
        numbers.len(),
        samples.join(",")
    );
    for (points, cases) in &groups {
        let names = Vec::from_iter(
            cases
                .iter()
                .map(|case| format!("{:03}", numbers[&case.input])),
        );
        let members = if are_apart {
            cases.len().to_string()
        } else {
            format!("\"^({})$\"", names.join("|"))
        };
        lines += &format!("  - [{points}, {members}]\n");
    }
    if groups.iter().any(|(points, _)| points.fract() != 0.0) {
        lines += "score_precision: 2\n";
    }
    draft.warn_of_parts(subtasks);
    Ok(lines)
}

fn add_jury(draft: &mut Draft<'_>) -> Result<()> {
    let (kind, protocol) = (draft.problem.task.kind(), draft.problem.task.rules.protocol);
    let (role, program, protocol) = match (&draft.parcel.interactor, &draft.parcel.checker) {
        (Some(_), _) if kind.check().is_some() => {
            return Err(draft.refuse("a checker that reads what an interactor or a manager writes"));
        }
        (Some(interactor), _) => ("manager", interactor.clone(), protocol),
        (None, Some(checker)) => ("checker", checker.clone(), protocol),
        (None, None) => match draft.comparison()? {
            it if it.is_by_token_lines => return Ok(()),
            it => ("checker", it.checker(), Protocol::Testlib),
        },
    };
    let has_answer = |case: &Case| {
        case.answer
            .as_ref()
            .is_some_and(|it| it.metadata().is_ok_and(|it| it.len() > 1))
    };
    if matches!(kind, TaskKind::Interactive { .. }) && draft.problem.cases.iter().any(has_answer) {
        draft.warn("CMS gives a manager no answer, so the interactor finds an empty one");
    }
    let program = match protocol == Protocol::Cms && draft.settings().checker_arguments.is_empty() {
        true => program,
        false => draft.adapted(&program, protocol, Caller::Cms, role == "manager")?,
    };
    add_checker(draft, role, &program)
}

/// Puts a program into check/, under the name that CMS looks for.
fn add_checker(draft: &mut Draft<'_>, role: &str, program: &Program) -> Result<()> {
    let bundle = &program.bundle;
    if bundle.main.iter().count() > 1 {
        return Err(draft.refuse(format!("a {role} whose sources lie in several folders")));
    }
    let mut name = Path::new("check").join(role);
    if !bundle.files[&bundle.main].starts_with(b"#!") && program.language.is_some() {
        name.set_extension(bundle.main.extension().unwrap_or_default());
        draft.warn(format!(
            "CMS needs check/{role} as a static executable; build it from {}, as task-maker does",
            name.display()
        ));
    }
    for (file, bytes) in &bundle.files {
        draft.tree.add(
            if *file == bundle.main {
                name.clone()
            } else {
                Path::new("check").join(file)
            },
            bytes.clone(),
        );
    }
    Ok(())
}

fn add_solutions(draft: &mut Draft<'_>) {
    for (name, bytes) in draft.graders() {
        draft.tree.add(Path::new("sol").join(name), bytes);
    }
    let mut has_reference = false;
    for solution in &draft.parcel.solutions {
        let bundle = &solution.program.bundle;
        let own = Vec::from_iter(
            bundle
                .files
                .keys()
                .filter(|name| !draft.tree.has(&Path::new("sol").join(name))),
        );
        if own.len() > 1 || solution.program.language.is_none() {
            draft.warn(format!(
                "{} is left out, because it is not one source",
                solution.name
            ));
            continue;
        }
        let stem =
            if solution.verdict == Verdict::Ac && !std::mem::replace(&mut has_reference, true) {
                "solution".to_owned()
            } else {
                let own = plain_name(&bundle.main.with_extension("").to_string_lossy());
                format!("{}-{own}", verdict_folder(solution.verdict))
            };
        let folder = Path::new("sol");
        let name = draft.tree.free_name(folder, &stem, bundle.main.extension());
        draft
            .tree
            .add(folder.join(name), bundle.files[&bundle.main].clone());
    }
    if draft.parcel.solutions.len() > 1 {
        draft.warn(
            "CMS has no labels for solutions, so those in sol/ have their verdicts in their names",
        );
    }
}
