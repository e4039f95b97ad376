//! `judge doctor`, which shows the sandbox, the limits and the languages of this machine.

use clap::Args;
use judge_base::cache::Cache;
use judge_base::error::Result;
use judge_base::text;
use judge_base::units::Size;
use judge_engine::build::default_compiler_limits;
use judge_formats::Workspace;
use judge_model::problem::Limits;
use judge_sandbox::{HostCheck, ResourceLimits, SandboxPolicy};

use super::flags::ExecutionArgs;
use super::{Status, session};
use crate::render::terminal::{self, BAD, BOLD, DIM, DOUBTFUL, GOOD, Table, paint, plain};

/// Show what this machine supports, and what to change
#[derive(Args)]
#[command(after_help = "Example:\n  judge doctor")]
pub struct Doctor {}

impl Doctor {
    pub fn execute(&self) -> Result<Status> {
        let backend = judge_sandbox::native_backend(SandboxPolicy::Auto);
        // A compiler needs more of everything than a solution does, except stack.
        let resources = ResourceLimits {
            min_stack: Limits::default().memory,
            ..default_compiler_limits()
        };
        let host = backend.examine_host(&resources)?;
        let mut lines = vec![format!("{} {}", paint(BOLD, "sandbox:"), backend.level()?)];
        lines.extend(table(&host.levels).lines("  "));
        lines.push(paint(BOLD, "limits:"));
        lines.extend(table(&host.limits).lines("  "));

        let (session, _) = session::open(&ExecutionArgs::default())?;
        let builder = session.builder(&[])?;
        let mut languages = Table::new("l");
        for language in builder.languages.iter() {
            let (mark, note) = match builder.tools_of(language) {
                Ok([compiler, runner]) => (
                    paint(GOOD, "found"),
                    compiler
                        .or(runner)
                        .map(|tool| text::slashed(tool.path))
                        .unwrap_or_default(),
                ),
                Err(error) => (paint(DOUBTFUL, "missing"), error.help.unwrap_or_default()),
            };
            languages.row([plain(&language.name), mark, plain(note)]);
        }
        lines.push(paint(BOLD, "languages:"));
        lines.extend(languages.lines("  "));

        lines.push(paint(BOLD, "settings:"));
        lines.extend(settings_files(session.workspace()).lines("  "));

        let cache = Cache::location().map_or("none; set XDG_CACHE_HOME".into(), text::slashed);
        lines.push(format!(
            "{} {}, at most {}",
            paint(BOLD, "cache:"),
            plain(cache),
            Size(session.workspace().cache_limit)
        ));
        lines.push(format!(
            "{} {} by default",
            paint(BOLD, "jobs:"),
            std::thread::available_parallelism()?
        ));
        terminal::print(&lines, false)?;
        Ok(Status::Passed)
    }
}

/// Names the two judge.toml files, in the order in which they are applied.
fn settings_files(workspace: &Workspace) -> Table {
    let in_workspace = workspace
        .root
        .as_ref()
        .map(|root| root.join(Workspace::FILE));
    let mut table = Table::new("l");
    for (owner, file) in [
        ("yours", Workspace::user_file()),
        ("workspace", in_workspace),
    ] {
        let mark = match &file {
            Some(file) if file.exists() => paint(GOOD, "found"),
            _ => paint(DIM, "none"),
        };
        let path = file
            .map(|file| plain(text::slashed(file)))
            .unwrap_or_default();
        table.row([owner.into(), mark, path]);
    }
    table
}

/// Lays out checks of the machine, with the remedy under each one that has failed.
fn table(checks: &[HostCheck]) -> Table {
    let mut table = Table::new("l");
    for check in checks {
        let mark = match check.failure {
            Some(failure) => paint(BAD, failure),
            None => paint(GOOD, "works"),
        };
        table.row([plain(&check.name), mark, plain(&check.detail)]);
        if let Some(help) = &check.help {
            table.row([String::new(), String::new(), plain(help)]);
        }
    }
    table
}
