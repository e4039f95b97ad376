//! `judge worker`, and the `--nats` flag of the commands that send it work.

use std::sync::Arc;

use clap::Args;

use super::Status;
use super::flags::Machine;
use crate::engine::{Policy, Remote};
use crate::error::{Error, Result};
use crate::sandbox::Level;

/// Judge for other machines
#[derive(Args)]
#[command(after_help = "\
Examples:
  judge worker --nats nats://server:4222             on each machine that should judge
  judge grade class/ --nats nats://server:4222       on the one that has the submissions")]
pub struct Worker {
    /// The NATS server, started with `nats-server -js`
    #[arg(long, value_name = "URL")]
    nats: String,
    /// The name that reports give this worker [default: the host's, and the process id]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Running")]
pub struct Elsewhere {
    /// Have the workers of this NATS server do the judging
    #[arg(long, value_name = "URL", conflicts_with = "allow_read")]
    nats: Option<String>,
}

impl Elsewhere {
    pub fn join(&self, machine: &Machine) -> Result<Option<Arc<dyn Remote>>> {
        let remote = self.nats.as_deref().map(support::join).transpose()?;
        if machine.sandbox == Policy::Full
            && remote
                .as_ref()
                .is_some_and(|remote| remote.level() < Level::Full)
        {
            return Err(Error::judge("a worker has less than the full sandbox")
                .remedy("start every worker with --sandbox full"));
        }
        Ok(remote)
    }
}

impl Worker {
    pub fn execute(&self) -> Result<Status> {
        let host = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let name = self
            .name
            .clone()
            .unwrap_or_else(|| format!("{host}-{}", std::process::id()));
        support::serve(&self.nats, name, &self.machine)
    }
}

#[cfg(feature = "cluster")]
mod support {
    use super::{Arc, Machine, Remote, Result, Status};
    use crate::cli::session::Session;
    use crate::cluster::{Cluster, Server, Worker};
    use crate::program::Builder;
    use crate::render::terminal;

    pub fn join(url: &str) -> Result<Arc<dyn Remote>> {
        Ok(Arc::new(Cluster::join(Server::connect(url)?)?))
    }

    pub fn serve(url: &str, name: String, machine: &Machine) -> Result<Status> {
        let (mut session, server) = (Session::open(machine)?, Server::connect(url)?);
        session.end_progress();
        let engine = session.engine(Builder {
            reuses_failures: true,
            ..session.builder(&[])?
        })?;
        session.require_isolation()?;
        let log = |line: &str| drop(terminal::print(&[terminal::plain(line)], false));
        let mut worker = Worker::new(&server, &engine, name, &log)?;
        let (presence, jobs) = (&worker.presence, crate::text::count(engine.jobs(), "job"));
        log(&format!(
            "{} serves {} with {jobs}, sandbox: {}",
            presence.name, server.address, presence.sandbox
        ));
        match worker.serve()? {}
    }
}

#[cfg(not(feature = "cluster"))]
mod support {
    use super::{Arc, Error, Machine, Remote, Result, Status};

    fn missing() -> Error {
        Error::input("this judge was built without support for --nats")
            .remedy("install it again with: cargo install --features cluster")
    }

    pub fn join(_url: &str) -> Result<Arc<dyn Remote>> {
        Err(missing())
    }

    pub fn serve(_url: &str, _name: String, _machine: &Machine) -> Result<Status> {
        Err(missing())
    }
}
