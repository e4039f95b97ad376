//! Writes the command line that repeats one failing case.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Args, CommandFactory};
use judge_model::program::Source;
use judge_workflows::JudgedSolution;

use super::Cli;
use super::flags::{ExecutionArgs, JudgingArgs};

/// Returns the command that judges one case of a solution again, with the flags of this process.
pub fn command(judged: &JudgedSolution, case: &str) -> String {
    let JudgedSolution { problem, solution } = judged;
    let mut words = vec!["judge".into(), "run".into(), problem.address.clone()];
    if !matches!(solution.source, Source::Command(_)) {
        words.push(solution.name.clone());
    }
    if case.starts_with('-') {
        words.push(format!("--case={case}"));
    } else {
        words.extend(["--case".into(), case.into()]);
    }
    words.extend(judging_flags());
    if let Source::Command(command) = &solution.source {
        words.push("--".into());
        words.extend_from_slice(command);
    }
    shell_words::join(words)
}

/// Returns the flags of this process that can change a verdict. It parses the arguments again, so that
/// each value is written as the user typed it.
fn judging_flags() -> Vec<String> {
    let debug = Arg::new("debug").long("debug").action(ArgAction::SetTrue);
    let flags = JudgingArgs::augment_args(clap::Command::new(""));
    let flags = ExecutionArgs::augment_args(flags).arg(debug);
    let matches = Cli::command().get_matches();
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
