//! Runs Cargo for one target, and reads what it reports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use judge_base::error::{Error, Result};
use judge_model::program::CargoTarget;

use super::freshness::Artifact;
use crate::build::messages::reports_a_kill;
use crate::build::outcome::Compiled;
use crate::build::toolchain::Tool;

/// Returns the command that runs Cargo in `folder`, with the other tools of its own toolchain first
/// on `PATH`.
pub fn command(cargo: &Tool, folder: &Path) -> Result<Command> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let search_path = std::env::join_paths(
        cargo
            .search_path
            .iter()
            .cloned()
            .chain(std::env::split_paths(&inherited)),
    );
    let mut command = Command::new(&cargo.path);
    command
        .env("PATH", search_path.map_err(Error::judge)?)
        .current_dir(folder)
        .stdin(Stdio::null());
    Ok(command)
}

/// The settings with which Cargo is run for one target.
pub struct Invocation<'a> {
    /// The binary or example to build.
    pub target: &'a CargoTarget,
    /// Cargo itself.
    pub cargo: &'a Tool,
    /// Whether to use the dev profile in place of the release profile.
    pub debug: bool,
    /// Whether the project is a copy in judge's cache. A copy must not share the original's target
    /// folder, where Cargo would mix their files up.
    pub is_copy: bool,
}

/// What one `cargo build` has reported.
pub struct Report {
    has_succeeded: bool,
    /// The crates that were compiled or reused, even if a later one failed.
    pub artifacts: Vec<Artifact>,
    /// What Cargo and the compiler printed for the user.
    message: String,
}

impl Invocation<'_> {
    /// Builds the target. If Cargo reused something that may be stale, this cleans those packages
    /// and builds again. A failed build is checked too, because a stale library can cause an error.
    pub fn build_from_current_sources(&self) -> Result<Report> {
        let report = self.build()?;
        let stale_packages: BTreeSet<String> = report
            .artifacts
            .iter()
            .filter(|artifact| artifact.may_be_stale())
            .map(|artifact| format!("--package={}", artifact.package()))
            .collect();
        if stale_packages.is_empty() {
            return Ok(report);
        }
        let cleaned = self.run("clean", stale_packages)?;
        if !cleaned.status.success() {
            return Err(Error::judge(format!(
                "cargo cannot remove the old build of `{}`:\n{}",
                self.target.name,
                String::from_utf8_lossy(&cleaned.stderr).trim()
            )));
        }
        self.build()
    }

    fn build(&self) -> Result<Report> {
        let target = self.target;
        let mut arguments = vec!["--message-format=json-render-diagnostics".to_owned()];
        arguments.push(match &target.package {
            Some(package) => format!("--package={package}"),
            None => "--workspace".into(),
        });
        let kind = if target.is_example { "example" } else { "bin" };
        arguments.push(format!("--{kind}={}", target.name));
        for feature in &target.required_features {
            arguments.push(format!("--features={feature}"));
        }
        let output = self.run("build", arguments)?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        Ok(Report {
            has_succeeded: output.status.success(),
            artifacts: lines.flat_map(serde_json::from_slice).collect(),
            message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        })
    }

    fn run(&self, subcommand: &str, arguments: impl IntoIterator<Item = String>) -> Result<Output> {
        let profile = if self.debug { "dev" } else { "release" };
        let mut command = command(self.cargo, &self.target.folder)?;
        command
            .args([subcommand, "--quiet", "--color=never", "--profile", profile])
            .args(arguments);
        if self.is_copy {
            command.arg("--target-dir=target");
        }
        command
            .output()
            .map_err(|error| Error::judge(error).context("cannot run cargo"))
    }
}

impl Report {
    /// Returns the path of the program, or else the compile error.
    pub fn executable(&self, target: &CargoTarget) -> Result<Compiled<PathBuf>> {
        let mut artifacts = self.artifacts.iter().rev();
        if self.has_succeeded
            && let Some(executable) = artifacts.find_map(|artifact| artifact.executable.clone())
        {
            return Ok(Compiled::Done(executable));
        }
        let message = &self.message;
        // A compiler that was killed says nothing about the source.
        if message.contains("could not compile") && !reports_a_kill(message) {
            return Ok(Compiled::Failed(message.clone()));
        }
        if message.contains("no bin target") || message.contains("could not find `Cargo.toml`") {
            return Err(Error::input(message.trim_start_matches("error: "))
                .help("correct `reference` in problem.toml"));
        }
        Err(Error::judge(format!(
            "cargo cannot build `{}`:\n{message}",
            target.name
        )))
    }
}
