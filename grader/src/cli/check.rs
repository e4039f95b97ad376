//! `judge check`, which checks the solutions that problems ship.

use clap::Args;
use judge_base::error::Result;
use judge_workflows::check::{self, CheckOptions};

use super::against::Against;
use super::flags::{ExecutionArgs, Gate, JudgingArgs, Selection};
use super::outputs::Outputs;
use super::worker::ClusterArgs;
use super::{Status, session};

/// Check that every shipped solution gets its expected verdict
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge check                              every problem of the workspace
  judge check maze --against origin/main   also fail if a solution got slower
  judge check lib yosupo                   a library, on Library Checker
  judge check --shard 1/4 --json 1.json    one of four parts for `judge report`")]
pub struct Check {
    /// A problem of the workspace, or the path of a problem or a library [default: every problem]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Skip solutions whose toolchain is not installed, and list them
    #[arg(long)]
    skip_missing: bool,
    /// Judge everything again, and use no cached result
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    outputs: Outputs,
}

impl Check {
    pub fn execute(&self) -> Result<Status> {
        self.outputs.prepare()?;
        self.outputs
            .protect_baseline(self.gate.baseline.as_deref())?;
        let (mut session, screen) = session::open(&self.execution)?;
        session.set_remote(self.cluster.join(&self.execution)?);
        let options = CheckOptions {
            problems: self.problems.clone(),
            skips_missing: self.skip_missing,
            measures_afresh: self.no_cache,
            fail_fast: self.selection.fail_fast,
            load: self.judging.load_options(&self.selection.cases),
            gate: self.gate.options(),
            against: self.against.options(),
        };
        let judgement = check::check(&mut session, &options)?;
        screen.deliver_judgement(&self.outputs, &judgement)
    }
}
