//! `judge worker`, and the `--nats` flag of the commands that send it work.

use std::sync::Arc;

use clap::Args;
use judge_base::error::{Error, Result};
use judge_base::os;
use judge_engine::Remote;
use judge_model::isolation::IsolationLevel;
use judge_sandbox::SandboxPolicy;

use super::Status;
use super::flags::ExecutionArgs;

/// Judge the work that other machines send
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge worker --nats nats://server:4222         on each machine that judges
  judge grade class/ --nats nats://server:4222   on the one that has the work")]
pub struct Worker {
    /// The NATS server, started with `nats-server -js`
    #[arg(long, value_name = "URL")]
    nats: String,
    /// The name that reports give this worker [default: the host's, and the process id]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    execution: ExecutionArgs,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Running")]
pub struct ClusterArgs {
    /// Have the workers of this NATS server do the judging
    #[arg(long, value_name = "URL", conflicts_with = "allow_read")]
    nats: Option<String>,
}

impl ClusterArgs {
    /// Connects to the cluster, if the user has named one.
    pub fn join(&self, execution: &ExecutionArgs) -> Result<Option<Arc<dyn Remote>>> {
        let Some(url) = &self.nats else {
            return Ok(None);
        };
        let remote = support::join(url)?;
        if execution.sandbox == SandboxPolicy::Full && remote.level() < IsolationLevel::Full {
            return Err(Error::judge("a worker has less than the full sandbox")
                .help("start every worker with --sandbox full"));
        }
        Ok(Some(remote))
    }
}

impl Worker {
    pub fn execute(&self) -> Result<Status> {
        let name = match &self.name {
            Some(name) => name.clone(),
            None => format!("{}-{}", os::host_name(), std::process::id()),
        };
        support::serve(&self.nats, name, &self.execution)
    }
}

/// What needs the `cluster` feature.
#[cfg(feature = "cluster")]
mod support {
    use judge_engine::build::Builder;

    use super::{Arc, ExecutionArgs, Remote, Result, Status};
    use crate::cli::{interrupt, session};
    use crate::cluster::{Cluster, Server, Worker};
    use crate::render::terminal;

    pub fn join(url: &str) -> Result<Arc<dyn Remote>> {
        Ok(Arc::new(Cluster::join(Server::connect(
            url,
            interrupt::token(),
        )?)?))
    }

    pub fn serve(url: &str, name: String, execution: &ExecutionArgs) -> Result<Status> {
        let (mut session, screen) = session::open(execution)?;
        let server = Server::connect(url, interrupt::token())?;
        screen.end_progress();
        let engine = session.engine(Builder {
            reuses_failures: true,
            ..session.builder(&[])?
        })?;
        session.require_isolation()?;
        let log = |line: &str| drop(terminal::print(&[terminal::plain(line)], false));
        let mut worker = Worker::new(&server, &engine, name, &log)?;
        let info = &worker.info;
        let jobs = judge_base::text::count(engine.worker_count(), "job");
        log(&format!(
            "{} serves {} with {jobs}, sandbox: {}",
            info.name, server.address, info.sandbox
        ));
        match worker.serve()? {}
    }
}

/// The same functions for a build without the `cluster` feature. They only say how to get it.
#[cfg(not(feature = "cluster"))]
mod support {
    use super::{Arc, Error, ExecutionArgs, Remote, Result, Status};

    fn missing() -> Error {
        Error::input("this judge was built without support for --nats")
            .help("install it again with: cargo install --features cluster")
    }

    pub fn join(_url: &str) -> Result<Arc<dyn Remote>> {
        Err(missing())
    }

    pub fn serve(_url: &str, _name: String, _execution: &ExecutionArgs) -> Result<Status> {
        Err(missing())
    }
}
