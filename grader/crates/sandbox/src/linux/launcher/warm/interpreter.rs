//! One warm interpreter: a traced child of the launcher that stays stopped, except while it forks.
//!
//! It never sees a script, an argument or a stream of any run, because a fork gets those only after
//! it has been made. An interpreter that has been sent any signal is never used again.

use std::ffi::{CString, OsString, c_int};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{RecvFlags, recv};
use rustix::process::{self, Pid, Resource};

use super::Kind;
use crate::linux::launcher::program::ProgramFolder;
use crate::linux::launcher::starter::Starter;
use crate::linux::launcher::supervisor::{Order, Supervisor};
use crate::linux::launcher::tracer::AT_CALL;
use crate::linux::launcher::{memory, tree};
use crate::linux::protocol::{Channel, send_packet, socket_pair};
use crate::linux::sys::{self, Launch, OWN_PID, Resume, Tracee};
use crate::linux::{KillReason, ResourceLimits, RunResult};

/// The path that the interpreter takes for its script. `fork_server.py` has it too.
const SCRIPT: &str = "/proc/self/fd/9";
/// The module through which the interpreter finds the fork server. It is short, so that all the
/// work before its first stop is that of any Python. Then it gives way to the installation's own
/// module of that name. If there is none, the last line fails in the way that `site` expects.
const SITECUSTOMIZE: &str = "import os, sys, _signal
os.kill(os.getpid(), _signal.SIGSTOP)
usual = set(sys.modules) - {'sitecustomize'}
import fork_server
for name in set(sys.modules) - usual: del sys.modules[name]
import sitecustomize
";
/// The first script of each interpreter. It checks what depends on the versions of CPython and of
/// the C library. Its argument is the launcher's id.
const TRIAL: &str = "import os, sys
assert os.getppid() == int(sys.argv[1]) and __file__ == sys.argv[0] == sys._getframe().f_code.co_filename
";

/// An interpreter that is ready to fork.
pub struct Interpreter {
    process: Tracee,
    /// The launcher's end of the socket on which a fork waits for its request.
    socket: OwnedFd,
    /// The forks' end of that socket.
    forks_socket: OwnedFd,
    /// The names of the modules that it has looked for since its start-up.
    imports: Vec<String>,
    /// What a new process would need beyond a fork.
    saving: Cost,
    /// The private memory that each fork starts with.
    inherited_bytes: u64,
}

/// CPU time, and resident memory in bytes.
#[derive(Clone, Copy, Default)]
struct Cost {
    cpu: Duration,
    memory: u64,
}

/// How the start of an interpreter has ended.
pub enum StartUp {
    Ready(Interpreter),
    /// The judge has stopped the run meanwhile, which then has this result.
    Stopped(RunResult),
    Failed,
}

impl Interpreter {
    /// Starts an interpreter and tries it. Its files are in `temporary` only during this call.
    pub fn start(
        supervisor: &mut Supervisor,
        channel: &mut Channel,
        kind: &Kind,
        resources: ResourceLimits,
        temporary: &Path,
    ) -> io::Result<StartUp> {
        let folder = temporary.join(".judge-warm");
        fs_err::create_dir(&folder)?;
        fs_err::write(folder.join("sitecustomize.py"), SITECUSTOMIZE)?;
        fs_err::write(
            folder.join("fork_server.py"),
            include_str!("fork_server.py"),
        )?;
        let trial = folder.join("trial.py");
        fs_err::write(&trial, TRIAL)?;
        let start_up = match Self::spawn(&mut supervisor.starter, kind, &resources, &folder)? {
            Some(interpreter) => {
                let launcher = process::getpid().as_raw_pid().to_string();
                let command = [kind.executable.clone(), trial.into(), launcher.into()];
                interpreter.try_out(supervisor, channel, &command, resources)?
            }
            None => StartUp::Failed,
        };
        fs_err::remove_dir_all(folder)?;
        Ok(start_up)
    }

    /// Starts the process. Returns `None` if it cannot be traced.
    fn spawn(
        starter: &mut Starter,
        kind: &Kind,
        resources: &ResourceLimits,
        folder: &Path,
    ) -> io::Result<Option<Self>> {
        let Some(key) = starter.tracing_key else {
            return Ok(None);
        };
        let confinement = match starter.landlock {
            Some(_) => "confined",
            None => "plain",
        };
        let mut words = vec![kind.executable.clone(), SCRIPT.into(), confinement.into()];
        words.extend(kind.modules.iter().map(OsString::from));
        let command = words
            .into_iter()
            .map(|word| CString::new(word.into_vec()))
            .collect::<Result<Vec<_>, _>>()?;
        let (socket, forks_socket) = socket_pair()?;
        // The other limits are set on each fork.
        let mut limits = starter.limits(resources).to_vec();
        limits.retain(|(resource, _)| *resource == Resource::Stack);
        let thread = starter.launch(Launch {
            command: &command,
            environment: &with_module_folder(&starter.environment, folder)?,
            streams: [forks_socket.as_fd(); 3],
            limits: &limits,
            landlock: starter.landlock.as_ref().map(AsFd::as_fd),
            filter: None,
        });
        let Ok(thread) = thread else {
            tree::kill_all(Some(key), &mut starter.spared, drop);
            return Ok(None);
        };
        starter.spared.0.push(thread);
        Ok(Some(Self {
            process: Tracee { thread, key },
            socket,
            forks_socket,
            imports: Vec::new(),
            saving: Cost::default(),
            inherited_bytes: 0,
        }))
    }

    /// Waits for the end of the start-up, and runs the trial script.
    fn try_out(
        mut self,
        supervisor: &mut Supervisor,
        channel: &mut Channel,
        command: &[OsString],
        resources: ResourceLimits,
    ) -> io::Result<StartUp> {
        let start_up = self.wait_until_ready(&supervisor.child_signals, resources.wall);
        let mut failure = StartUp::Failed;
        if let Some(start_up) = start_up
            && let Some(fork) = self.fork(&supervisor.starter)
        {
            let nothing = || File::open("/dev/null").map(OwnedFd::from);
            let order = Order {
                command,
                resources,
                streams: [nothing()?, nothing()?],
                stderr_copy: None,
            };
            match self.run(fork, supervisor, channel, order) {
                Ok(trial) if trial.succeeded() && trial.stderr.total == 0 => {
                    // A fork shows a part of the interpreter's memory as its own.
                    let memory = start_up.memory.saturating_sub(trial.memory);
                    self.saving = Cost { memory, ..start_up };
                    return Ok(StartUp::Ready(self));
                }
                Ok(trial) if trial.kill_reason == Some(KillReason::Asked) => {
                    failure = StartUp::Stopped(trial);
                }
                _ => {}
            }
        }
        self.end(&mut supervisor.starter);
        Ok(failure)
    }

    /// Lets the start-up run, and returns its cost without that of loading the fork server. Returns
    /// `None` if it prints anything, starts a thread or a process, or takes too long. No fork could
    /// repeat those.
    fn wait_until_ready(&mut self, child_signals: &OwnedFd, time: Duration) -> Option<Cost> {
        let deadline = Instant::now() + time;
        let before_server = self.wait_for_stop(child_signals, deadline)?;
        self.process.resume(Resume::Run(0));
        let after_server = self.wait_for_stop(child_signals, deadline)?;
        self.process.resume(Resume::Run(0));
        let ready = self.wait_for_stop(child_signals, deadline)?;

        let message = receive(&self.socket)?;
        let imports = message.strip_prefix("ready")?.split_whitespace();
        self.imports = imports.map(str::to_owned).collect();
        Some(Cost {
            cpu: (before_server.cpu + ready.cpu).saturating_sub(after_server.cpu),
            memory: (before_server.memory + ready.memory).saturating_sub(after_server.memory),
        })
    }

    /// Waits until the interpreter stops itself, and returns its cost so far.
    fn wait_for_stop(&mut self, child_signals: &OwnedFd, deadline: Instant) -> Option<Cost> {
        let pid = self.process.thread;
        loop {
            match sys::next_trap(Some(pid)).map(|(_, status)| status) {
                Some(libc::SIGSTOP) => break,
                Some(status) if is_event(status, libc::PTRACE_EVENT_SECCOMP) => {
                    self.process.resume(Resume::Run(0));
                }
                Some(_) => return None,
                None if sys::has_ended(pid) => return None,
                None => {
                    let left = deadline.checked_duration_since(Instant::now())?;
                    let mut watched = [PollFd::new(child_signals, PollFlags::IN)];
                    let _ = poll(&mut watched, Timespec::try_from(left).ok().as_ref());
                    let mut signal = [0; size_of::<libc::signalfd_siginfo>()];
                    let _ = rustix::io::read(child_signals, &mut signal);
                }
            }
        }
        let status = tree::read(&format!("/proc/{}/status", pid.as_raw_pid()));
        self.inherited_bytes = memory::bytes(&status, "RssAnon")?;
        Some(Cost {
            cpu: sys::cpu_time(pid)?,
            memory: memory::bytes(&status, "VmHWM")?,
        })
    }

    /// Returns whether a new process would have taken one of the imported modules from the
    /// program's own files.
    pub fn would_import_from(&self, program: &ProgramFolder) -> bool {
        self.imports
            .iter()
            .any(|name| program.may_have_module(name))
    }

    /// Makes a fork, which is a child of the launcher and stays stopped until it is run. Returns
    /// `None` if the interpreter is of no more use.
    pub fn fork(&self, starter: &Starter) -> Option<Pid> {
        if !starter.spared.0.contains(&self.process.thread) {
            return None;
        }
        loop {
            self.process.resume(Resume::UntilCall);
            match sys::wait_for_trap(self.process.thread)? {
                AT_CALL => self.process.fork_as_sibling().ok()?,
                status if is_event(status, libc::PTRACE_EVENT_FORK) => {
                    return self.process.new_child();
                }
                _ => return None,
            }
        }
    }

    /// Carries out a run in a fork, and charges it what the fork has saved.
    pub fn run(
        &self,
        fork: Pid,
        supervisor: &mut Supervisor,
        channel: &mut Channel,
        order: Order<'_>,
    ) -> io::Result<RunResult> {
        let result = supervisor.run(channel, order, |starter, command, resources, streams| {
            self.hand_over(fork, starter, command, resources, streams)?;
            Ok(fork)
        });
        // A fork that was stopped early has left its request, which must not reach the next one.
        receive(&self.forks_socket);
        if let Some(message) = receive(&self.socket) {
            let reason = format!("cannot start a warm Python: {message}; try --cold");
            return Err(io::Error::other(reason));
        }
        let result = result?;
        Ok(RunResult {
            cpu: result.cpu + self.saving.cpu,
            wall: result.wall + self.saving.cpu,
            memory: result.memory + self.saving.memory,
            data: result.data.saturating_sub(self.inherited_bytes),
            was_warm: true,
            ..result
        })
    }

    /// Sets the limits of a fork, and sends it the rest of what [`Starter::spawn`] gives a new
    /// process. The request has the filter in hexadecimal and then the command, parted by zeros.
    fn hand_over(
        &self,
        fork: Pid,
        starter: &Starter,
        command: &[OsString],
        resources: &ResourceLimits,
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<()> {
        for (resource, limit) in starter.limits(resources) {
            self.process.key.set_limit(fork, resource, limit)?;
        }
        let mut request = Vec::new();
        for instruction in starter.signal_filter.iter().flatten() {
            let k = match instruction.k {
                OWN_PID => fork.as_raw_pid() as u32,
                k => k,
            };
            let jumps = [instruction.jt, instruction.jf];
            for byte in [
                &instruction.code.to_ne_bytes()[..],
                &jumps,
                &k.to_ne_bytes(),
            ]
            .concat()
            {
                request.extend(format!("{byte:02x}").bytes());
            }
        }
        for word in command {
            request.push(0);
            request.extend(word.as_bytes());
        }
        let mut descriptors = streams.to_vec();
        descriptors.extend(starter.landlock.as_ref().map(AsFd::as_fd));
        send_packet(self.socket.as_fd(), &request, &descriptors)
    }

    /// Kills the interpreter, and whatever it may have started.
    pub fn end(self, starter: &mut Starter) {
        // An id that is no longer spared has been reaped, and may be another process's by now.
        if starter.spared.forget(self.process.thread) {
            self.process.kill();
        }
        tree::kill_all(starter.tracing_key, &mut starter.spared, drop);
    }
}

/// Returns whether the status of a stop is that of this `PTRACE_EVENT_*`.
fn is_event(status: c_int, event: c_int) -> bool {
    status >> 8 == event
}

/// Takes the next packet from a socket, if there is one. Its descriptors are closed.
fn receive(socket: &OwnedFd) -> Option<String> {
    let mut buffer = [0; 16 << 10];
    let (length, _) = recv(socket, &mut buffer, RecvFlags::DONTWAIT).ok()?;
    Some(String::from_utf8_lossy(&buffer[..length]).into_owned())
}

/// Returns the variables with `folder` at the start of PYTHONPATH.
fn with_module_folder(environment: &[CString], folder: &Path) -> io::Result<Vec<CString>> {
    const NAME: &[u8] = b"PYTHONPATH=";
    let mut variables = environment.to_vec();
    let own = [NAME, folder.as_os_str().as_bytes()].concat();
    let existing = variables
        .iter_mut()
        .find(|variable| variable.as_bytes().starts_with(NAME));
    match existing {
        Some(variable) => {
            let others = &variable.as_bytes()[NAME.len()..];
            *variable = CString::new([&own, &b":"[..], others].concat())?;
        }
        None => variables.push(CString::new(own)?),
    }
    Ok(variables)
}
