//! The processes of one run, held in a job object. None can leave it, and all end with judge.

use std::io;
use std::mem::zeroed;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use judge_base::sync::lock;
use judge_base::units::MIB;
use windows_sys::Win32::Foundation::{HANDLE, WAIT_FAILED};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetExitCodeProcess, INFINITE, OpenProcess,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ, WaitForSingleObject,
};

use super::checked;
use crate::portable::{Ending, Sample};
use crate::{Exit, ResourceLimits};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The standard library does not hand out the thread that `ResumeThread` would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// A run is judged by its working set, as on Linux. Memory that it has asked for but not touched is
/// only capped, at twice the limit and this much more, to protect the machine.
const SPARE_COMMIT: u64 = 2048 * MIB;
/// Windows does not say cheaply whether a thread waits for a core. A run is taken to do so for this
/// long after its CPU time has grown.
const BUSY_SPELL: Duration = Duration::from_millis(100);
const MAX_LISTED_PROCESSES: usize = 1024;
/// The exit code of a process that judge kills.
const KILLED: u32 = 137;

/// A `JOBOBJECT_BASIC_PROCESS_ID_LIST` with room for its ids.
#[repr(C)]
struct ProcessList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_LISTED_PROCESSES],
}

/// A process and those that it starts.
pub struct ProcessTree {
    job: OwnedHandle,
    first: Child,
    /// The CPU time at the last sample, and when it was last seen to grow.
    last_growth: Mutex<(Duration, Option<Instant>)>,
}

impl ProcessTree {
    /// Starts a command in a new job.
    pub fn start(command: &mut Command, resources: &ResourceLimits) -> io::Result<Self> {
        let job = new_job(resources)?;
        // It must not run before it is in the job. Its own group keeps Ctrl-C from it.
        let mut first = command
            .creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP)
            .spawn()?;
        // SAFETY: both handles are open.
        let entered = unsafe {
            checked(AssignProcessToJobObject(
                job.as_raw_handle(),
                first.as_raw_handle(),
            ))
            .and_then(|()| match NtResumeProcess(first.as_raw_handle()) {
                0.. => Ok(()),
                status => Err(io::Error::other(format!("the status is 0x{status:08X}"))),
            })
        };
        if let Err(error) = entered {
            let _ = first.kill();
            return Err(error);
        }
        Ok(Self {
            job,
            first,
            last_growth: Mutex::default(),
        })
    }

    /// Waits for the end of the first process.
    pub fn wait(&self) -> io::Result<Ending> {
        let (process, mut code) = (self.first.as_raw_handle(), 0);
        // SAFETY: the handle is open, and the pointer is valid for the call.
        unsafe {
            checked((WaitForSingleObject(process, INFINITE) != WAIT_FAILED).into())?;
            checked(GetExitCodeProcess(process, &mut code))?;
        }
        Ok(Ending {
            exit: Exit::of_code(code as i32),
            cpu: self.cpu()?,
            memory: memory_of(process).PeakWorkingSetSize as u64,
        })
    }

    /// Measures the processes that are alive now. The CPU time also has those that have ended.
    pub fn sample(&self) -> Sample {
        // SAFETY: the list is what this class gives, and it has only numbers.
        let list = unsafe { self.query::<ProcessList>(JobObjectBasicProcessIdList) };
        let ids = list
            .as_ref()
            .map_or(&[][..], |it| &it.ids[..it.listed as usize]);
        let (mut together, mut largest_peak) = (0, 0);
        for process in ids.iter().filter_map(|&id| open_process(id as u32)) {
            let memory = memory_of(process.as_raw_handle());
            together += memory.WorkingSetSize;
            largest_peak = memory.PeakWorkingSetSize.max(largest_peak);
        }
        let cpu = self.cpu().unwrap_or_default();
        let mut last_growth = lock(&self.last_growth);
        if cpu > last_growth.0 {
            *last_growth = (cpu, Some(Instant::now()));
        }
        Sample {
            cpu,
            memory: together.max(largest_peak) as u64,
            tasks: ids.len() as u32,
            is_runnable: last_growth.1.is_some_and(|at| at.elapsed() < BUSY_SPELL),
        }
    }

    /// Kills every process.
    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), KILLED) };
    }

    fn cpu(&self) -> io::Result<Duration> {
        // SAFETY: the structure is what this class gives, and it has only numbers.
        let used: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION =
            unsafe { self.query(JobObjectBasicAccountingInformation) }?;
        let hundreds_of_nanoseconds = (used.TotalUserTime + used.TotalKernelTime) as u64;
        Ok(Duration::from_nanos(hundreds_of_nanoseconds * 100))
    }

    /// # Safety
    ///
    /// `T` must be the structure of this class, and zeros must be valid for it.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS) -> io::Result<T> {
        // SAFETY: the caller vouches for `T`, and the size is that of the buffer.
        unsafe {
            let mut answer: T = zeroed();
            let (job, size) = (self.job.as_raw_handle(), size_of::<T>() as u32);
            checked(QueryInformationJobObject(
                job,
                class,
                (&raw mut answer).cast(),
                size,
                null_mut(),
            ))?;
            Ok(answer)
        }
    }
}

fn new_job(resources: &ResourceLimits) -> io::Result<OwnedHandle> {
    let limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
        BasicLimitInformation: JOBOBJECT_BASIC_LIMIT_INFORMATION {
            LimitFlags: JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
                | JOB_OBJECT_LIMIT_ACTIVE_PROCESS
                | JOB_OBJECT_LIMIT_JOB_MEMORY,
            // With one more, a sample can see the excess and name it.
            ActiveProcessLimit: resources.tasks + 1,
            ..Default::default()
        },
        JobMemoryLimit: usize::try_from(resources.memory * 2 + SPARE_COMMIT).unwrap_or(usize::MAX),
        ..Default::default()
    };
    // SAFETY: the new handle has no other owner, and the structure is the one of its class.
    unsafe {
        let job = HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null()));
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        checked(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        Ok(job)
    }
}

fn open_process(id: u32) -> Option<OwnedHandle> {
    let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ;
    // SAFETY: the new handle has no other owner.
    let process = unsafe { HandleOrNull::from_raw_handle(OpenProcess(rights, 0, id)) };
    process.try_into().ok()
}

/// Returns the memory of a process, or zeros if that cannot be read.
fn memory_of(process: HANDLE) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the size is that of the structure.
    unsafe { GetProcessMemoryInfo(process, &mut counters, size_of_val(&counters) as u32) };
    counters
}
