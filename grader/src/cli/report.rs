//! `judge report`, which merges JSON reports and shows them again.

use std::path::PathBuf;

use clap::Args;
use judge_base::error::Result;
use judge_base::text;
use judge_model::report::json;
use judge_workflows::gate::merge;

use super::Status;
use super::outputs::Outputs;

/// Merge JSON reports, and render them in any format
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge report shard-*.json --junit all.xml   fails if a shard is missing
  judge report run.json --html run.html")]
pub struct Report {
    /// A report that --json wrote
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Report {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        let mut reports = Vec::new();
        for file in &self.files {
            reports.push((text::path(file), json::read(file)?));
        }
        let report = merge(reports)?;
        self.outputs.ensure_suitable(&report)?;
        self.outputs.deliver(&report, &|_, _| Vec::new())
    }
}
