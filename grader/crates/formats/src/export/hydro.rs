//! Writes a problem as Hydro imports it: problem.yaml, the statement, and testdata/ with
//! config.yaml.

use std::collections::BTreeMap;
use std::path::Path;

use judge_base::error::Result;
use judge_compare::Mode;
use judge_model::problem::{Protocol, ScoreAggregation};

use super::adapter::Caller;
use super::subtasks::Subtasks;
use super::{Draft, Program, mebibytes, quoted};
use crate::shared::files::read_text;
use crate::shared::programs::verdict_folder;

const DATA: &str = "testdata";
/// Hydro gives a subtask with no points what is left of this.
const TOTAL: f64 = 100.0;
/// A larger sample is not put into the statement, and nor is one that is no text.
const MAX_SAMPLE_BYTES: u64 = 16 << 10;

pub(super) fn write(draft: &mut Draft<'_>) -> Result<()> {
    let subtasks = draft.subtasks()?;
    let limits = draft.settings().limits;
    let mut config = format!(
        "time: {}ms\nmemory: {}m\n",
        limits.time.as_millis(),
        mebibytes(limits.memory)
    );
    match draft.named_files() {
        [None, None] => {}
        [Some(input), Some(output)]
            if input
                .strip_suffix(".in")
                .is_some_and(|stem| output == format!("{stem}.out")) =>
        {
            config += &format!("filename: {}\n", quoted(input.trim_end_matches(".in")));
        }
        _ => return Err(draft.refuse("named files other than NAME.in and NAME.out")),
    }
    config += &add_jury(draft)?;
    config += &add_subtasks(draft, &subtasks);
    draft.tree.add(format!("{DATA}/config.yaml"), config);
    draft.tree.add(
        "problem.yaml",
        format!("title: {}\n", quoted(draft.title())),
    );
    add_statement(draft, &subtasks)?;
    for solution in &draft.parcel.solutions {
        draft.add_solution(
            &Path::new("solutions").join(verdict_folder(solution.verdict)),
            solution,
        );
    }
    if !draft.parcel.solutions.is_empty() {
        draft.warn("Hydro imports no labelled solutions; they are in solutions/, by verdict");
    }
    Ok(())
}

/// Adds the checker or the interactor, and returns its lines of config.yaml.
fn add_jury(draft: &mut Draft<'_>) -> Result<String> {
    let protocol = draft.problem.task.rules.protocol;
    let has_check = draft.problem.task.kind().check().is_some();
    let (start, program, protocol) = match (&draft.parcel.interactor, &draft.parcel.checker) {
        (Some(_), _) if has_check => {
            return Err(draft.refuse("a checker that reads what an interactor writes"));
        }
        (Some(interactor), _) => (
            "type: interactive\ninteractor",
            interactor.clone(),
            protocol,
        ),
        (None, Some(checker)) => ("checker_type: testlib\nchecker", checker.clone(), protocol),
        (None, None) => {
            let standard = |name| format!("checker_type: testlib\nchecker: {name}\n");
            if let Some(name) = draft.standard_name() {
                return Ok(standard(name));
            }
            match draft.comparison()? {
                it if it.is_plain(Mode::Lines) => return Ok(String::new()),
                it if it.is_plain(Mode::Tokens) => return Ok(standard("wcmp")),
                it => {
                    return Ok(format!(
                        "checker_type: testlib\nchecker: {}",
                        add_flat(draft, &it.checker())?
                    ));
                }
            }
        }
    };
    // Hydro goes by testlib's words, and not by the exit code.
    let speaks_testlib = draft.problem.task.rules.verdict_from_message
        || (protocol == Protocol::Testlib
            && program.mentions("testlib.h")
            && !program.may_give_parts(protocol));
    let program = match speaks_testlib && draft.settings().checker_arguments.is_empty() {
        true => program,
        false => draft.adapted(
            &program,
            protocol,
            Caller::Testlib,
            draft.parcel.interactor.is_some(),
        )?,
    };
    Ok(format!("{start}: {}", add_flat(draft, &program)?))
}

/// Adds a program's files beside the tests. Returns its name, and the line that lists the others.
fn add_flat(draft: &mut Draft<'_>, program: &Program) -> Result<String> {
    let bundle = &program.bundle;
    if program.language.is_none() || bundle.files.keys().any(|name| name.iter().count() > 1) {
        return Err(draft
            .refuse("a checker or an interactor that is no source, or lies in several folders"));
    }
    draft.add_program(DATA, program);
    let others = bundle.files.keys().filter(|name| **name != bundle.main);
    let others = Vec::from_iter(others.map(|name| quoted(&name.to_string_lossy())));
    let listed = if others.is_empty() {
        String::new()
    } else {
        format!("judge_extra_files: [{}]\n", others.join(", "))
    };
    Ok(format!(
        "{}\n{listed}",
        quoted(&bundle.main.to_string_lossy())
    ))
}

fn add_subtasks(draft: &mut Draft<'_>, subtasks: &Subtasks<'_>) -> String {
    let is_short = subtasks.all.iter().map(|it| it.points).sum::<f64>() < TOTAL - 1e-3;
    let is_kept = |index: &usize| {
        !subtasks.all[*index].cases.is_empty() && (subtasks.all[*index].points > 0.0 || !is_short)
    };
    let (mut config, mut numbers) = ("subtasks:\n".to_owned(), BTreeMap::new());
    let usual = draft.settings().limits;
    for (index, subtask) in subtasks.all.iter().enumerate() {
        if !is_kept(&index) {
            if !subtask.cases.is_empty() {
                draft.warn(format!("the group {} is left out, because Hydro would give it the points that are left of 100", subtask.name));
            }
            continue;
        }
        let kind = match subtask.aggregation {
            ScoreAggregation::Sum => "sum",
            ScoreAggregation::Max => "max",
            _ => "min",
        };
        config += &format!(
            "  - id: {} # {}\n    score: {}\n    type: {kind}\n",
            index + 1,
            subtask.name,
            subtask.points
        );
        let needs = Vec::from_iter(
            subtask
                .needs
                .iter()
                .copied()
                .filter(is_kept)
                .map(|index| index + 1),
        );
        if !needs.is_empty() {
            config += &format!("    if: {needs:?}\n");
        }
        config += "    cases:\n";
        for case in &subtask.cases {
            let next = numbers.len() + 1;
            let number = *numbers.entry(&case.input).or_insert(next);
            draft.add_case(
                case,
                format!("{DATA}/{number}.in"),
                format!("{DATA}/{number}.ans"),
            );
            let mut keys = format!("input: {number}.in, output: {number}.ans");
            if subtask.aggregation == ScoreAggregation::Sum && subtask.worth().fract() != 0.0 {
                keys += &format!(", score: {}", subtask.worth());
            }
            let limits = case.settings.limits;
            if limits != usual {
                keys += &format!(
                    ", time: {}ms, memory: {}m",
                    limits.time.as_millis(),
                    mebibytes(limits.memory)
                );
            }
            config += &format!("      - {{{keys}}}\n");
        }
    }
    draft.warn_of_parts(subtasks);
    config
}

/// Writes the statement, with the samples in the blocks that Hydro shows side by side.
fn add_statement(draft: &mut Draft<'_>, subtasks: &Subtasks<'_>) -> Result<()> {
    let statement = draft.statement()?;
    if statement.markdown.is_none() && statement.tex.is_some() {
        draft.warn("the statement is LaTeX, of which Hydro shows only the mathematics rightly");
    }
    let mut text = statement
        .markdown
        .clone()
        .or(statement.tex.clone())
        .unwrap_or_default();
    if let Some(pdf) = statement.pdf.as_ref().filter(|_| text.is_empty()) {
        draft.tree.copy("additional_file/statement.pdf", pdf, true);
        text += "@[pdf](file://statement.pdf)\n";
    }
    draft.add_pictures("additional_file", &statement);
    for (name, _) in &statement.pictures {
        text = text.replace(&format!("]({name}"), &format!("](file://{name}"));
    }
    for (number, case) in subtasks.all[0].cases.iter().enumerate() {
        for (role, file) in [
            ("input", Some(&case.input)),
            ("output", case.answer.as_ref()),
        ] {
            let file = file.filter(|it| it.metadata().is_ok_and(|it| it.len() <= MAX_SAMPLE_BYTES));
            if let Some(sample) = file.and_then(|file| read_text(file).ok()) {
                text += &format!("\n````{role}{}\n{sample}````\n", number + 1);
            }
        }
    }
    draft.tree.add("problem.md", text);
    Ok(())
}
