//! The list of commands in `judge --help`, grouped by kind of user as the README is.
//!
//! clap has no headings for subcommands, so the list is written into its help template.

use clap::Command;
use textwrap::Options;

/// Each heading with its commands, in the order in which a user meets them.
const GROUPS: &[(&str, &[&str])] = &[
    (
        "For contestants",
        &["listen", "run", "try", "add", "stress"],
    ),
    ("For setters", &["new", "gen", "audit", "export"]),
    ("For teachers", &["grade", "similar"]),
    (
        "For library maintainers",
        &["check", "compare", "submit", "board"],
    ),
    ("For evaluators of models", &["eval"]),
    ("For hosts of a judge", &["serve", "worker"]),
    (
        "For everyone",
        &["list", "report", "doctor", "completions", "manual"],
    ),
];

const COLUMNS: usize = 80;
/// The width of the names, with the gap after the longest.
const NAME_COLUMNS: usize = 13;

/// Makes the help of `judge` list its commands by group.
pub fn with_groups(judge: Command) -> Command {
    let (header, literal) = (
        judge.get_styles().get_header(),
        judge.get_styles().get_literal(),
    );
    let mut list = String::new();
    for (heading, names) in GROUPS {
        list += &format!("{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|name| judge.find_subcommand(name)) {
            let name = command.get_name();
            let gap = " ".repeat(NAME_COLUMNS.saturating_sub(name.len()));
            list += &format!("  {literal}{name}{literal:#}{gap}{}\n", about(command));
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n\
         {list}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    judge.help_template(template)
}

/// Names `judge run` in the error for a command that is like none of judge's, such as `test`.
pub fn pointing_to_run(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue, ErrorKind};

    let has_guess = error.get(ContextKind::SuggestedSubcommand).is_some();
    if error.kind() == ErrorKind::InvalidSubcommand && !has_guess {
        let tip = "to judge a solution, use 'judge run SOURCE'".into();
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip]));
    }
    error
}

/// What a command says of itself, wrapped to fit beside the names.
fn about(command: &Command) -> String {
    let text = command.get_about().map(ToString::to_string);
    let indent = " ".repeat(2 + NAME_COLUMNS);
    let options = Options::new(COLUMNS - indent.len());
    textwrap::wrap(&text.unwrap_or_default(), options).join(&format!("\n{indent}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_is_in_exactly_one_group() {
        let judge = Cli::command();
        let mut commands: Vec<&str> = judge.get_subcommands().map(Command::get_name).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|group| group.1).copied().collect();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, commands);
    }

    #[test]
    fn every_command_is_listed_with_all_of_its_own_words() {
        let help = with_groups(Cli::command()).render_help().to_string();
        let words = help.split_whitespace().collect::<Vec<_>>().join(" ");
        for command in Cli::command().get_subcommands() {
            let entry = format!(" {} {} ", command.get_name(), command.get_about().unwrap());
            assert!(words.contains(&entry), "{entry}\n{help}");
        }
    }
}
