//! The processes of one run, held as a process group.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::sync::{Mutex, Once};
use std::time::Duration;

use judge_base::sync::lock;
use rustix::io::Errno;
use rustix::process::{
    Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, test_kill_process_group,
};

use super::{kernel, sys};
use crate::portable::{Ending, Sample};
use crate::{Exit, ResourceLimits};

/// A living process of a group.
pub struct Member {
    pub id: i32,
    /// Its own CPU time, without that of its children.
    pub cpu: Duration,
    /// Its memory in bytes. What it shares with other members is not counted twice.
    pub memory: u64,
    pub threads: u32,
    /// Whether it is running or waiting for a core.
    pub is_runnable: bool,
}

/// A process and those that it starts.
pub struct ProcessTree {
    leader: Pid,
    /// The CPU time at which each member was last seen.
    seen_cpu: Mutex<BTreeMap<i32, Duration>>,
}

impl ProcessTree {
    /// Starts a command as the leader of a new group.
    pub fn start(command: &mut Command, resources: &ResourceLimits) -> io::Result<Self> {
        static FIRST_START: Once = Once::new();
        FIRST_START.call_once(sys::close_descriptors_on_exec);
        let limit = |resource, value: u64| {
            let current = Some(value);
            (
                resource,
                Rlimit {
                    current,
                    ..getrlimit(resource)
                },
            )
        };
        let most_stack = getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX);
        let limits = [
            limit(Resource::Core, 0),
            // This ends a program that spins after judge itself has been killed.
            limit(Resource::Cpu, resources.cpu.as_secs() + 2),
            limit(Resource::Fsize, resources.output + 1),
            limit(Resource::Stack, resources.memory.min(most_stack)),
        ];
        sys::set_limits_at_start(command.process_group(0), limits);
        Ok(Self {
            leader: Pid::from_child(&command.spawn()?),
            seen_cpu: Mutex::default(),
        })
    }

    /// Waits for the end of the first process.
    pub fn wait(&self) -> io::Result<Ending> {
        let (status, usage) = sys::wait_for(self.leader)?;
        let duration = |time: libc::timeval| {
            Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
        };
        Ok(Ending {
            exit: match status.signal() {
                Some(signal) => Exit::Signal(signal),
                None => Exit::Code(status.code().unwrap_or_default()),
            },
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            memory: usage.ru_maxrss as u64 * kernel::PEAK_MEMORY_UNIT,
        })
    }

    /// Measures the processes that are alive now. The CPU time also has those that were seen before.
    pub fn sample(&self) -> Sample {
        // After most runs the group is gone, and this one call tells so.
        let members = match test_kill_process_group(self.leader) {
            Err(Errno::SRCH) => Vec::new(),
            _ => kernel::members(self.leader),
        };
        let mut seen_cpu = lock(&self.seen_cpu);
        seen_cpu.extend(members.iter().map(|member| (member.id, member.cpu)));
        Sample {
            cpu: seen_cpu.values().sum(),
            memory: members.iter().map(|member| member.memory).sum(),
            tasks: members.iter().map(|member| member.threads).sum(),
            is_runnable: members.iter().any(|member| member.is_runnable),
        }
    }

    /// Kills every process. The call fails harmlessly if none is left, or on macOS only zombies.
    pub fn kill(&self) {
        let _ = kill_process_group(self.leader, Signal::KILL);
    }
}
