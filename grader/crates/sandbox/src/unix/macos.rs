//! Lists a process group on macOS. This is all that the back end has for macOS alone.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::mem::zeroed;
use std::time::Duration;

use rustix::process::Pid;

use super::group::Member;

/// `ru_maxrss` counts bytes.
pub const PEAK_MEMORY_UNIT: u64 = 1;
/// The system scans a new executable before its first run, which takes wall-clock time.
pub const FIRST_RUN_DELAY: Duration = Duration::from_secs(3);
/// A writer that fills a named pipe does not wake `poll`, so that must look again this often.
pub const NAMED_PIPE_POLL: Option<Duration> = Some(Duration::from_millis(1));
/// A group with more processes is far past every limit on them.
const MAX_MEMBERS: usize = 4096;

/// Returns the living processes of a group.
pub fn members(group: Pid) -> Vec<Member> {
    let mut ids = [0; MAX_MEMBERS];
    // SAFETY: the size is that of the buffer, in bytes. The result is a number of ids.
    let count = unsafe {
        libc::proc_listpgrppids(
            group.as_raw_pid(),
            ids.as_mut_ptr().cast(),
            size_of_val(&ids) as c_int,
        )
    };
    let listed = ids.into_iter().take(count.max(0) as usize);
    listed.filter_map(member).collect()
}

/// Measures a process. A zombie has no task, and gives `None`.
#[allow(
    deprecated,
    reason = "libc points to another crate for `mach_timebase_info`"
)]
fn member(id: i32) -> Option<Member> {
    // SAFETY: zeros are valid for these structures, and each is the one that its call fills in.
    let (task, usage, tick) = unsafe {
        let mut task: libc::proc_taskinfo = zeroed();
        let mut usage: libc::rusage_info_v2 = zeroed();
        let mut tick: libc::mach_timebase_info = zeroed();
        let size = size_of_val(&task) as c_int;
        let is_alive =
            libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size) == size
                && libc::proc_pid_rusage(id, libc::RUSAGE_INFO_V2, (&raw mut usage).cast()) == 0
                && libc::mach_timebase_info(&mut tick) == 0;
        is_alive.then_some((task, usage, tick))?
    };
    let ticks = usage.ri_user_time + usage.ri_system_time;
    Some(Member {
        id,
        cpu: Duration::from_nanos(ticks * u64::from(tick.numer) / u64::from(tick.denom)),
        // Unlike the resident size, the footprint has compressed pages, and no shared libraries.
        memory: usage.ri_phys_footprint,
        threads: task.pti_threadnum as u32,
        is_runnable: task.pti_numrunning > 0,
    })
}
