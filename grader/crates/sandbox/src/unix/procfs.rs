//! Lists a process group on Linux. It stands in for `macos.rs` in the tests.

use std::time::Duration;

use rustix::process::Pid;

use super::group::Member;
use super::sys;

/// `ru_maxrss` counts KiB.
pub const PEAK_MEMORY_UNIT: u64 = 1024;
/// The first run of an executable takes no longer than the others.
pub const FIRST_RUN_DELAY: Duration = Duration::ZERO;
/// `poll` is woken by all that happens to a named pipe.
pub const NAMED_PIPE_POLL: Option<Duration> = None;

/// Returns the living processes of a group.
pub fn members(group: Pid) -> Vec<Member> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_member = |&id: &i32| sys::group_of(id) == group.as_raw_pid();
    ids.filter(is_member).filter_map(member).collect()
}

fn member(id: i32) -> Option<Member> {
    let read = |name: &str| std::fs::read_to_string(format!("/proc/{id}/{name}")).ok();
    let status = read("stat")?;
    // proc_pid_stat(5) counts the fields from 1, and the third comes after the name.
    let fields: Vec<&str> = status.rsplit_once(") ")?.1.split(' ').collect();
    let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
    if fields[0] == "Z" {
        return None;
    }
    let pages = read("smaps_rollup").unwrap_or_default();
    let share = pages.lines().find_map(|line| line.strip_prefix("Pss:"));
    let kib = share.and_then(|share| share.split_whitespace().next()?.parse().ok());
    Some(Member {
        id,
        cpu: crate::linux::cpu_time(Pid::from_raw(id)?)?,
        memory: kib.unwrap_or(0) * 1024,
        threads: number(20)? as u32,
        is_runnable: fields[0] == "R",
    })
}
