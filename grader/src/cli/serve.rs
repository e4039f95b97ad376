//! `judge serve`, which judges over HTTP.

use std::io::Read;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use axum::http::uri::Authority;
use clap::Args;
use judge_base::cache::Digest;
use judge_base::cancel::CancelToken;
use judge_base::error::{Error, Result};
use judge_base::text::{self, count};
use judge_workflows::serve::{ServeOptions, Service};

use super::flags::ExecutionArgs;
use super::worker::ClusterArgs;
use super::{Status, interrupt, session};
use crate::render::terminal::{self, plain};
use crate::server::{self, Callbacks, Server};

const TOKEN_VARIABLE: &str = "JUDGE_TOKEN";

/// Serve the APIs of Judge0 and SandboxFusion, and a class's page
#[derive(Args)]
#[command(mut_arg("allow_read", |flag| flag.hide(true)), after_help = "\
Examples:
  judge serve                        for programs on this machine
  judge serve --people class.txt     print a private link for each person
  judge serve --listen 0.0.0.0:2358  for other machines too

The last two need a secret in JUDGE_TOKEN. Clients send it as X-Auth-Token, or
as a bearer token. SIGTERM and Ctrl-C finish the accepted work first.")]
pub struct Serve {
    /// The address and the port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:2358", value_parser = address)]
    listen: SocketAddr,
    /// The folder in which work and results are kept [default: .judge/server]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// A file with one name on each line. Each person gets a link to the page
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// The most submissions that may wait
    #[arg(long, value_name = "N", default_value = "1000")]
    queue: NonZeroUsize,
    /// How many days a result is kept
    #[arg(long, value_name = "DAYS", default_value = "30", value_parser = days)]
    keep_days: f64,
    /// Let Judge0's callbacks go to this host, on port 80 or the given one. May be repeated
    #[arg(long, value_name = "HOST[:PORT]")]
    callback_host: Vec<Authority>,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    first.ok_or("write an address and a port, such as 0.0.0.0:2358")
}

fn days(text: &str) -> Result<f64, &'static str> {
    let days = text
        .parse()
        .ok()
        .filter(|days| *days > 0.0 && *days <= 36_500.0);
    days.ok_or("give a number above 0, and up to 36500")
}

impl Serve {
    pub fn execute(&self) -> Result<Status> {
        let token = std::env::var(TOKEN_VARIABLE).unwrap_or_default();
        let token = Some(token.trim()).filter(|it| !it.is_empty());
        self.check(token.is_some())?;
        // The signals only close the queue, so they must not cancel the session's work.
        let (mut session, _screen) = session::open_with(&self.execution, CancelToken::default())?;
        session.set_remote(self.cluster.join(&self.execution)?);
        let socket = TcpListener::bind(self.listen).map_err(|error| {
            Error::input(format!("cannot listen on {}: {error}", self.listen))
                .help("give another address with --listen")
        })?;
        let options = ServeOptions {
            state: self.state.clone(),
            people: self.people.as_deref().map(read_names).transpose()?,
            queue_length: self.queue.get(),
            kept_days: self.keep_days,
        };
        let service = Service::open(session, options)?;
        terminal::print(&greeting(&service, socket.local_addr()?)?, false)?;
        let server = Server {
            service,
            token: token.map(|it| Digest::of_bytes(it.as_bytes())),
            callbacks: Callbacks::new(self.callback_host.clone()),
        };
        server::serve(server, socket, interrupt::token())?;
        Ok(Status::Passed)
    }

    /// Fails if the flags would let strangers do too much.
    fn check(&self, has_token: bool) -> Result<()> {
        if !self.execution.allow_read.is_empty() {
            return Err(Error::input("submitted programs never get --allow-read")
                .help("install what they need for the whole machine"));
        }
        let reason = match (self.listen.ip().is_loopback(), &self.people) {
            _ if has_token => return Ok(()),
            (true, None) => return Ok(()),
            (false, _) => format!("anybody who reaches {} could run programs", self.listen),
            (true, Some(_)) => "any of the people could submit as another".into(),
        };
        Err(
            Error::input(format!("without a token, {reason}")).help(format!(
                "set one: export {TOKEN_VARIABLE}=$(openssl rand -hex 16)"
            )),
        )
    }
}

fn read_names(path: &Path) -> Result<Vec<String>> {
    let mut content = String::new();
    let file = fs_err::File::open(path).map_err(Error::input)?;
    let read = text::cleaned(file).read_to_string(&mut content);
    read.map_err(|error| {
        Error::input(error)
            .context(text::path(path))
            .help("save it as UTF-8")
    })?;
    let mut names: Vec<String> = Vec::new();
    for name in content
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|it| !it.is_empty())
    {
        if names.iter().any(|known| known == name) {
            let error = Error::input(format!("{} has `{name}` twice", text::path(path)));
            return Err(
                error.help("two people with one name would share their work, so tell them apart")
            );
        }
        names.push(name.into());
    }
    if names.is_empty() {
        return Err(Error::input(format!("{} has no names", text::path(path))));
    }
    Ok(names)
}

fn greeting(service: &Service, address: SocketAddr) -> Result<Vec<String>> {
    let host = match address.ip().is_unspecified() {
        true => format!("{}:{}", judge_base::os::host_name(), address.port()),
        false => address.to_string(),
    };
    let problems = count(service.problems.len(), "problem");
    let mut lines = vec![format!(
        "listening on {address}; {problems}, sandbox: {}",
        service.engine().level()?
    )];
    if service.people.is_empty() && !service.problems.is_empty() {
        lines.push(format!("the page is at http://{host}/page"));
    }
    for (name, key) in &service.people {
        lines.extend([plain(name), format!("  http://{host}/page#{key}")]);
    }
    Ok(lines)
}
