//! Counts the processor's cores that do not slow each other down.

use std::collections::BTreeSet;
use std::path::Path;

use rustix::thread::{CpuSet, sched_getaffinity};

/// Returns how many of this process's cores are as fast as the fastest, with the hardware threads
/// of a core counted once. It is 1 if the kernel does not tell.
pub fn independent() -> usize {
    let Ok(allowed) = sched_getaffinity(None) else {
        return 1;
    };
    let threads = (0..CpuSet::MAX_CPU).filter(|&thread| allowed.is_set(thread));
    count(Path::new("/sys/devices/system/cpu"), threads)
}

fn count(folder: &Path, threads: impl Iterator<Item = usize>) -> usize {
    let mut cores = BTreeSet::new();
    for thread in threads {
        let read = |name| std::fs::read_to_string(folder.join(format!("cpu{thread}/{name}")));
        let Ok(siblings) = read("topology/thread_siblings_list") else {
            return 1;
        };
        // Only a processor with cores of several kinds needs to have this file.
        let capacity = read("cpu_capacity").unwrap_or_default();
        cores.insert((capacity.trim().parse::<u32>().unwrap_or(0), siblings));
    }
    let fastest = cores.last().map(|(capacity, _)| *capacity);
    let is_fastest = |(capacity, _): &&(u32, String)| Some(*capacity) == fastest;
    cores.iter().filter(is_fastest).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hardware_threads_and_slow_cores_do_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let threads = [("0-1", 1024), ("0-1", 1024), ("2", 1024), ("3", 446)];
        for (thread, (siblings, capacity)) in threads.into_iter().enumerate() {
            let cpu = folder.path().join(format!("cpu{thread}"));
            std::fs::create_dir_all(cpu.join("topology")).unwrap();
            std::fs::write(cpu.join("topology/thread_siblings_list"), siblings).unwrap();
            std::fs::write(cpu.join("cpu_capacity"), format!("{capacity}\n")).unwrap();
        }
        assert_eq!(count(folder.path(), 0..2), 1);
        assert_eq!(count(folder.path(), 0..4), 2);
        assert_eq!(count(folder.path(), 0..5), 1);
    }
}
