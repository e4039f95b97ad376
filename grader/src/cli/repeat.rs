//! Writes the command lines that repeat one failing case, show all of it, or keep it.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, CommandFactory};
use judge_base::os;
use judge_base::text;
use judge_model::program::Source;
use judge_model::report::{CaseResult, Counterexample};
use judge_workflows::JudgedSolution;

use super::Cli;
use super::flags::{ExecutionArgs, JudgingArgs, SolutionArgs};
use crate::render::terminal::Commands;

/// The file that is offered for a large output. No layout of tests would take it for an answer.
const OUTPUT_FILE: &str = "got.txt";

/// Returns the commands for one case of a solution. They have the flags of this process.
pub fn commands(judged: &JudgedSolution, case: &CaseResult) -> Vec<Commands> {
    let JudgedSolution { problem, solution } = judged;
    let (name, command) = match &solution.source {
        Source::Command(command) => (None, [&["--".into()], &command[..]].concat()),
        _ => (Some(solution.name.as_str()), Vec::new()),
    };
    // A source that has found its own tests stands for them.
    let address = Some(problem.address.as_str()).filter(|address| Some(*address) != name);
    let line = |start: &[Option<&str>], flags: Vec<String>| {
        let mut words: Vec<String> = start.iter().flatten().map(|it| it.to_string()).collect();
        if case.name.starts_with('-') {
            words.push(format!("--case={}", case.name));
        } else {
            words.extend(["--case".into(), case.name.clone()]);
        }
        format!(
            "judge {}",
            os::command_line([words, flags, command.clone()].concat())
        )
    };

    let mut whole = Vec::new();
    if let Some(detail) = case.detail.as_ref().filter(|detail| detail.cut)
        && let Some(stored) = problem.cases.iter().find(|it| it.name == case.name)
    {
        let quoted = |path| os::quote(&text::path(path)).into_owned();
        let [pager, diff] = os::PAGER_AND_DIFF;
        whole.push(format!("{pager} {}", quoted(&stored.input)));
        if problem.task.kind().interactor().is_none() {
            let start = [Some("try"), name, address.and(Some("--problem")), address];
            let try_out = line(&start, given_flags::<SolutionArgs>());
            whole.push(format!("{try_out} > {OUTPUT_FILE}"));
            let answer = stored.answer.as_ref().filter(|_| !detail.diff.is_empty());
            whole.extend(answer.map(|answer| format!("{diff} {} {OUTPUT_FILE}", quoted(answer))));
        }
    }
    let repeat = line(&[Some("run"), address, name], given_flags::<JudgingArgs>());
    let mut commands = Vec::from_iter((!whole.is_empty()).then_some(("to see it whole", whole)));
    commands.extend(
        case.verdict
            .is_failure()
            .then(|| ("to repeat", vec![repeat])),
    );
    commands
}

/// Returns the command that adds what `judge stress` has found to some tests.
pub fn addition(tests: &str, found: &Counterexample) -> Commands {
    let parts = [
        format!("judge add {}", os::quote(tests)),
        format!("--input {}", os::quote(&found.input)),
        format!("--answer {}", os::quote(&found.answer)),
    ];
    let lines = match os::LINE_CONTINUATION {
        Some(mark) => {
            let [add, input, answer] = parts;
            vec![format!("{add} {mark}"), format!("{input} {mark}"), answer]
        }
        None => vec![parts.join(" ")],
    };
    ("to keep it as a case", lines)
}

/// Returns the flags of this process that are among `Flags`, or that change how programs run. It
/// parses the arguments again, so that each value is written as the user typed it.
fn given_flags<Flags: Args>() -> Vec<String> {
    let debug = Arg::new("debug").long("debug").action(ArgAction::SetTrue);
    let flags = Flags::augment_args(clap::Command::new(""));
    let flags = ExecutionArgs::augment_args(flags).arg(debug);
    let matches = Cli::command().get_matches_from(super::flags::arguments());
    let Some((_, given)) = matches.subcommand() else {
        return Vec::new();
    };
    let mut words = Vec::new();
    for flag in flags.get_arguments() {
        let id = flag.get_id().as_str();
        let is_given = given.ids().any(|known| known == id)
            && given.value_source(id) == Some(ValueSource::CommandLine);
        if !is_given || id == "jobs" {
            continue;
        }
        let name = format!("--{}", flag.get_long().unwrap_or_default());
        if !flag.get_action().takes_values() {
            words.push(name);
            continue;
        }
        for value in given.get_raw(id).into_iter().flatten() {
            words.push(name.clone());
            words.push(value.to_string_lossy().into_owned());
        }
    }
    words
}
