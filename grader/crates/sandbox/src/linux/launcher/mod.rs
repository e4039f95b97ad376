//! The launcher: the judge's own executable, started under another name.
//!
//! It forks once. The parent, which is called the keeper, only waits and then cleans up. The child
//! confines itself, and serves runs until the judge hangs up. At the full level, the child is the
//! init of a PID namespace.

mod attributes;
mod files;
mod folders;
mod landlock;
mod memory;
mod pause;
mod privileges;
mod program;
mod root;
mod seccomp;
mod shared;
mod starter;
mod supervisor;
mod tracer;
mod tree;
mod usage;
mod warm;

use judge_base::os::Canonical;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use rustix::process::{self, WaitOptions};

use super::protocol::{Channel, LAUNCHER_NAME, LaunchSpec, Reply, Request, Setup};
use super::{IsolationLevel, rlimits, sys};
use folders::Folders;
use starter::Starter;
use supervisor::{Order, Supervisor};
use tracer::Tracer;
use tree::Spared;
use warm::Interpreters;

/// The devices that programs expect.
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

/// The least time between two releases of the launcher's code from memory. Watching a run loads
/// more code, and releasing it this rarely costs too little to notice.
const SHRINK_INTERVAL: Duration = Duration::from_millis(20);

/// Returns whether this process was started as a launcher.
pub fn is_this_process() -> bool {
    std::env::args_os()
        .next()
        .is_some_and(|name| name == LAUNCHER_NAME)
}

/// Runs the launcher. Its standard input is the socket to the judge.
pub fn main() -> ExitCode {
    let socket =
        sys::close_inherited_descriptors().and_then(|()| io::stdin().as_fd().try_clone_to_owned());
    let Ok(mut channel) = socket.map(Channel::new) else {
        return ExitCode::FAILURE;
    };
    match run_keeper(&mut channel) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = channel.send(&Reply::Failed(error.to_string()), &[]);
            ExitCode::FAILURE
        }
    }
}

/// Adds the name of a step to its error, as "cannot NAME: ERROR".
fn step<T, E: Display>(name: impl Display, result: Result<T, E>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("cannot {name}: {error}")))
}

/// Reads the setup, makes the namespaces or the host folder, and forks. The child serves runs, and
/// the parent cleans up after it.
fn run_keeper(channel: &mut Channel) -> io::Result<()> {
    sys::restore_default_signals();
    step("reset the personality", sys::restore_default_personality())?;
    let (setup, _): (Setup, _) = channel.receive()?.ok_or(io::ErrorKind::UnexpectedEof)?;
    // If the machine runs out of memory, the programs under test should be the first to go.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");

    let host_folder = if setup.level == IsolationLevel::Full {
        step("create namespaces", sys::enter_namespaces())?;
        channel.send(&Reply::MapIds, &[])?;
        channel
            .receive::<Request>()?
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        if setup.makes_mirror {
            return channel.send(&Reply::Mirror, &[root::mirror()?.as_fd()]);
        }
        None
    } else {
        process::set_child_subreaper(Some(process::getpid()))?;
        let folder = folders::create_private(&setup.temporary_folder);
        Some(step("make a scratch folder", folder)?)
    };
    let Some(launcher) = sys::fork()? else {
        return serve(channel, setup, host_folder.as_deref());
    };

    process::waitpid(Some(launcher), WaitOptions::empty())?;
    if let Some(folder) = host_folder {
        // Only a launcher that was killed leaves processes behind.
        tree::kill_all(None, &mut Spared::default(), drop);
        folders::remove(&folder)?;
    }
    Ok(())
}

/// Confines this process, and then serves runs until the judge hangs up. `host_folder` holds the
/// sandbox's folders below the full level.
fn serve(channel: &mut Channel, setup: Setup, host_folder: Option<&Path>) -> io::Result<()> {
    let peak_memory_reset = File::options().write(true).open("/proc/self/clear_refs");
    let io_counters = File::open("/proc/self/io").ok();
    process::setsid()?;
    process::set_child_subreaper(Some(process::getpid()))?;
    process::umask(0o022.into());
    let Some((Request::Confine, mut attached)) = channel.receive()? else {
        return Ok(());
    };
    let spec_file = File::from(attached.pop().ok_or(rustix::io::Errno::MFILE)?);
    let spec: LaunchSpec = serde_json::from_reader(BufReader::new(spec_file))?;
    let (folders, mut program) = match host_folder {
        Some(base) => Folders::on_host(base)?,
        None => root::enter(&spec)?,
    };
    let scratch = [
        File::open(folders.work())?,
        File::open(folders.temporary())?,
    ];
    process::fchdir(&scratch[0])?;
    let mut starter = Starter::new(setup.level, environment(&spec, &folders)?);
    let base = folders.base.canonical()?;
    let code = sys::CodePages::stripe()?;
    confine(&setup, &spec, &folders, &mut starter)?;
    let is_tracing = starter.tracing_key.is_some();
    let mut supervisor = Supervisor::new(setup.level, starter, base)?;
    supervisor.io_counters = io_counters;
    let mut interpreters = Interpreters::new(folders.temporary());

    let ready = Reply::Ready {
        mount_points: folders.mount_points,
        is_tracing,
        counts_reads: supervisor.io_counters.is_some(),
    };
    channel.send(&ready, &[scratch[0].as_fd(), scratch[1].as_fd()])?;
    drop((spec, scratch));
    let shrink = || {
        code.release();
        if let Ok(mut control) = peak_memory_reset.as_ref() {
            // This value resets the peak resident memory to the current one.
            let _ = control.write_all(b"5");
        }
    };
    shrink();
    let (mut has_grown, mut last_shrink) = (false, Instant::now());

    while let Some((request, mut descriptors)) = channel.receive()? {
        match request {
            Request::Unload => step("remove the last program", program.unload())?,
            Request::Load { name } => {
                let loaded = program.load(&name, descriptors);
                step(format_args!("copy {}", name.display()), loaded)?;
                channel.send(&Reply::Loaded, &[])?;
            }
            Request::Run {
                command,
                warm_start,
                resources,
            } => {
                let stderr_copy = match descriptors.len() {
                    3 => descriptors.pop().map(File::from),
                    _ => None,
                };
                let order = Order {
                    command: &command,
                    resources,
                    stderr_copy,
                    streams: <[_; 2]>::try_from(descriptors)
                        .map_err(|_| io::Error::other("too many open files"))?,
                };
                // A warm run's figure does not start at the launcher's size.
                if has_grown && warm_start.is_none() && last_shrink.elapsed() > SHRINK_INTERVAL {
                    shrink();
                    (has_grown, last_shrink) = (false, Instant::now());
                }
                let result = match warm_start {
                    Some(start) => {
                        interpreters.run(&mut supervisor, channel, order, start, &program)?
                    }
                    None => supervisor.run(channel, order, Starter::spawn)?,
                };
                has_grown |= result.was_warm || result.wall > usage::FIRST_SAMPLE;
                channel.send(&Reply::Finished(result), &[])?;
            }
            // These were meant for a run that has ended meanwhile.
            Request::Peek | Request::Stop => {}
            Request::Confine | Request::IdsMapped => return Err(io::ErrorKind::InvalidData.into()),
        }
    }
    Ok(())
}

/// Applies the limits, the loss of privileges and the filter that the level calls for. It gives the
/// starter what must be applied to each run.
fn confine(
    setup: &Setup,
    spec: &LaunchSpec,
    folders: &Folders,
    starter: &mut Starter,
) -> io::Result<()> {
    step("set the resource limits", rlimits::set_for_all_runs())?;
    if setup.level == IsolationLevel::Partial {
        starter.landlock = Some(step(
            "use Landlock",
            landlock::ruleset(setup, &spec.readable, folders),
        )?);
        if setup.landlock_version < landlock::SCOPES_SIGNALS {
            let filter = step("build the signal filter", seccomp::own_signals_only())?;
            starter.signal_filter = Some(filter);
        }
    }
    if setup.level != IsolationLevel::None {
        step(
            "give up privileges",
            privileges::give_up(&spec.readable, folders),
        )?;
    }
    let key = sys::Key::random()?;
    let is_tracing = Tracer::is_allowed(key);
    match seccomp::install(setup.level, key, is_tracing) {
        Ok(()) if is_tracing => starter.tracing_key = Some(key),
        Ok(()) => {}
        // This level must also work on a kernel without seccomp.
        Err(_) if setup.level == IsolationLevel::None => {}
        refused => step("install the system-call filter", refused)?,
    }
    Ok(())
}

/// Returns the variables of every run, each as `NAME=value`.
fn environment(spec: &LaunchSpec, folders: &Folders) -> io::Result<Vec<CString>> {
    let work = folders.work().into_os_string().into_vec();
    let temporary = folders.temporary().into_os_string().into_vec();
    let mut variables = BTreeMap::from([
        ("LANG", b"C.UTF-8".to_vec()),
        ("HOME", temporary.clone()),
        ("TMPDIR", temporary.clone()),
    ]);
    for (name, value) in &spec.environment {
        let parts: Vec<&[u8]> = value.split("{work}").map(str::as_bytes).collect();
        variables.insert(name, parts.join(work.as_slice()));
    }
    variables
        .iter()
        .map(|(name, value)| Ok(CString::new([name.as_bytes(), b"=", value].concat())?))
        .collect()
}
