//! Draws reports for a terminal, with one module for each command's screen.
//!
//! A screen is a list of lines that are always drawn in colour. [`print()`] strips the colours
//! where they are not wanted. Users' text must go through [`paint`] or [`plain`], which escape it.

mod audit;
mod board;
mod check;
mod compare;
mod echo;
mod eval;
mod failure;
mod grade;
mod print;
mod progress;
mod results;
mod similar;
mod stress;
mod style;
mod table;
mod tried;
mod wrap;

use judge_base::text::count;
use judge_model::report::{Command, Report};

use style::{badge, style_of};

pub use echo::Echo;
pub use eval::failed_sample;
pub use failure::{excerpt, failure};
pub use judge_base::text::plain;
pub use print::{print, print_verbatim, show_error, warn};
pub use progress::Progress;
pub use results::{Commands, Repeat, explanation};
pub use style::{BAD, BOLD, DIM, DOUBTFUL, GOOD, labelled, paint};
pub use table::Table;

/// Returns the screen for a report, in the form that suits the command that made it. With
/// `is_verbose`, it lists every case.
pub fn draw(report: &Report, is_verbose: bool, repeat: Repeat<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    // The screen of `run` lists the cases itself.
    if is_verbose && report.command != Command::Run {
        let only_ranks = matches!(report.command, Command::Board | Command::Grade);
        for result in &report.results {
            lines.extend(results::listing(result, only_ranks || result.passes()));
        }
    }
    lines.extend(match report.command {
        Command::Run => results::draw(report, is_verbose, repeat),
        Command::Try => tried::draw(report),
        Command::Check => check::draw(report, repeat),
        Command::Compare => compare::draw(report, repeat),
        Command::Stress => stress::draw(report, repeat),
        Command::Board => board::draw(report),
        Command::Grade => grade::draw(report),
        Command::Similar => similar::draw(report),
        Command::Audit => audit::draw(report),
        Command::Eval => eval::draw(report),
    });
    for note in &report.notes {
        lines.push(labelled(DIM, "note:", note));
    }
    for warning in &report.warnings {
        lines.push(labelled(DOUBTFUL, "warning:", warning));
    }
    for regression in &report.regressions {
        lines.push(labelled(BAD, "regression:", regression));
    }
    if report.incomplete {
        let finished = report
            .results
            .iter()
            .filter(|result| !result.incomplete)
            .count();
        let solutions = count(report.results.len(), "solution");
        let text = format!("the run was interrupted, with {finished} of {solutions} fully judged");
        lines.push(labelled(DOUBTFUL, "incomplete:", text));
    } else if report.command == Command::Check || report.tolerates_known_failures {
        lines.push(check::conclusion(report));
    }
    lines
}
