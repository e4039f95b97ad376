//! Follows the memory and the files of a running process tree.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::tree::{Process, read};

#[derive(Default)]
pub struct MemoryWatch {
    pub peak: u64,
    pub stack: u64,
    previous_total: u64,
    samples: u32,
    /// The sizes of anonymous shared mappings, by inode. They count whole: a program can drop their pages from
    /// its own figures and still have them.
    shared: BTreeMap<u64, u64>,
    /// The page faults of the processes that the launcher has reaped.
    pub reaped_faults: u64,
    /// At the last listing, the bytes that the tree had faulted in and no longer showed.
    vanished: u64,
}

impl MemoryWatch {
    /// Listing a process's mappings is slow, so without a sign of shared memory it is done only now and then.
    const SAMPLES_PER_LISTING: u32 = 4;
    const SUSPICIOUS_BYTES: u64 = 1 << 20;

    pub fn sample(&mut self, processes: &[Process]) {
        let alive: Vec<&Process> = processes.iter().filter(|process| process.alive).collect();
        let (mut private, mut mapped_files, mut resident_shared) = (0, 0, 0);
        for process in &alive {
            let status = read(&format!("{}/status", process.folder));
            let field = |name| bytes(&status, name).unwrap_or(0);
            self.peak = self.peak.max(field("VmHWM"));
            self.stack = self.stack.max(field("VmStk"));
            // Pages that forked processes still share count once.
            let shares =
                if alive.len() > 1 { read(&format!("{}/smaps_rollup", process.folder)) } else { String::new() };
            private += bytes(&shares, "Pss_Anon").unwrap_or(field("RssAnon"));
            resident_shared += bytes(&shares, "Pss_Shmem").unwrap_or(field("RssShmem"));
            mapped_files = mapped_files.max(field("RssFile"));
        }
        let faults = self.reaped_faults + processes.iter().map(|process| process.faults).sum::<u64>();
        let vanished = (faults * rustix::param::page_size() as u64).saturating_sub(private + resident_shared);
        let newly_vanished = vanished.saturating_sub(self.vanished);
        let is_suspected = resident_shared > 0 || !self.shared.is_empty() || newly_vanished > Self::SUSPICIOUS_BYTES;
        if is_suspected || self.samples.is_multiple_of(Self::SAMPLES_PER_LISTING) {
            self.list_shared(&alive, newly_vanished);
            self.vanished = vanished;
        }
        self.samples += 1;
        let total = private + mapped_files + resident_shared.max(self.shared.values().sum());
        // Between `vfork` and `execve` two processes show the same memory, so a sum must be seen twice running.
        self.peak = self.peak.max(if alive.len() > 1 { total.min(self.previous_total) } else { total });
        self.previous_total = total;
    }

    /// A mapping can be made, filled and cut short between two listings, and it keeps the pages that were cut off.
    /// So the new ones also answer for what has vanished meanwhile.
    fn list_shared(&mut self, processes: &[&Process], newly_vanished: u64) {
        let before = std::mem::take(&mut self.shared);
        for process in processes {
            for (inode, extent) in read(&format!("{}/maps", process.folder)).lines().filter_map(shared_mapping) {
                let size = self.shared.entry(inode).or_insert(before.get(&inode).copied().unwrap_or(0));
                *size = extent.max(*size);
            }
        }
        let new: Vec<&mut u64> =
            self.shared.iter_mut().filter(|(inode, _)| !before.contains_key(inode)).map(|(_, size)| size).collect();
        let share = newly_vanished / new.len().max(1) as u64;
        new.into_iter().for_each(|size| *size = share.max(*size));
    }
}

/// A `name: N kB` line of a /proc file. Only the start of a line counts, since a process can name itself.
fn bytes(text: &str, name: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(value.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

/// The inode of an anonymous shared mapping, and how far into it the mapping reaches.
fn shared_mapping(line: &str) -> Option<(u64, u64)> {
    if !line.ends_with("/dev/zero (deleted)") && !line.contains("[anon_shmem:") {
        return None;
    }
    let fields: Vec<&str> = line.split([' ', '-']).filter(|field| !field.is_empty()).collect();
    let hex = |text: &str| u64::from_str_radix(text, 16).ok();
    let device = fields.iter().position(|field| field.contains(':'))?;
    Some((fields.get(device + 1)?.parse().ok()?, hex(fields[device - 1])? + hex(fields[1])? - hex(fields[0])?))
}

/// The bytes in the working folder's own file system.
pub fn bytes_in_file_system() -> u64 {
    rustix::fs::statvfs(".").map_or(0, |usage| (usage.f_blocks - usage.f_bfree) * usage.f_frsize)
}

/// The bytes in scratch folders on the host, and in their deleted files that are still open. What cannot be
/// measured, being locked or too deep for a path, could hold anything, and so counts as more than any cap.
pub fn bytes_in_folders(base: &Path, processes: &[Process]) -> u64 {
    /// What even an empty file is charged, which bounds their number and so this walk.
    const LEAST: u64 = 4096;
    let folders = ["work", "tmp"].into_iter().flat_map(|name| walkdir::WalkDir::new(base.join(name)).min_depth(1));
    let mut named = Vec::new();
    for entry in folders {
        match entry.map_err(io::Error::from).and_then(|entry| entry.path().symlink_metadata()) {
            Ok(file) => named.push(file),
            // The program is changing the folder meanwhile.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(_) => return u64::MAX,
        }
    }
    let open =
        processes.iter().flat_map(|process| std::fs::read_dir(format!("{}/fd", process.folder))).flatten().flatten();
    let in_scratch = open.filter(|link| link.path().read_link().is_ok_and(|target| target.starts_with(base)));
    let deleted = in_scratch.filter_map(|link| link.path().metadata().ok());
    let sizes: BTreeMap<u64, u64> =
        named.into_iter().chain(deleted).map(|file| (file.ino(), LEAST.max(file.blocks() * 512))).collect();
    sizes.values().sum()
}
