//! Follows a run's anonymous shared mappings.
//!
//! Each counts whole, because it keeps all its pages for as long as any process maps any part of
//! it. The tracer tells the size with which each one is made, and a listing of the processes'
//! mappings tells which still exist.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use super::tree::Process;

/// The anonymous shared mappings of one run. All sizes are in bytes.
#[derive(Default)]
pub struct SharedMappings {
    /// The size of each mapping at the last listing, by inode.
    listed: BTreeMap<u64, u64>,
    /// The size of each mapping that was made since the last listing. They all have the same size,
    /// so a listing need not tell them apart.
    new_size: u64,
    /// The number of mappings that were made since the last listing.
    new_count: u64,
    /// The size of the largest mapping that is being made right now, which a listing may already
    /// show.
    pub unfinished: u64,
    /// The size of the mappings that were made while a process hid its mappings. It counts until
    /// the end of the run.
    hidden: u64,
}

impl SharedMappings {
    /// Returns the most that the mappings can hold now. Just after a listing, the figure is exact.
    pub fn bytes(&self) -> u64 {
        self.listed.values().sum::<u64>() + self.new_size * self.new_count + self.hidden
    }

    /// Returns whether a listing could lose more than the one mapping that has just been made.
    pub fn has_several_or_listed(&self) -> bool {
        self.new_count > 1 || !self.listed.is_empty()
    }

    /// Returns whether a listing must come before a mapping of this size is made.
    pub fn needs_listing_before(&self, size: u64) -> bool {
        self.new_count > 0 && size != self.new_size
    }

    /// Counts a mapping that has just been made.
    pub fn add(&mut self, size: u64) {
        self.new_size = self.new_size.max(size);
        self.new_count += 1;
    }

    /// Lists the mappings of the processes, and forgets those that have gone.
    ///
    /// `unexplained` is the memory that an untraced run has touched and no longer shows. It is
    /// shared out among the new mappings, because one may have been made, filled and cut short
    /// since the last listing.
    pub fn list(&mut self, processes: &[&Process], unexplained: u64) {
        let mut found = BTreeMap::<u64, u64>::new();
        let mut is_complete = true;
        for process in processes {
            match std::fs::read(format!("{}/maps", process.folder)) {
                Ok(maps) => {
                    for (inode, extent) in String::from_utf8_lossy(&maps)
                        .lines()
                        .filter_map(shared_mapping)
                    {
                        let size = found.entry(inode).or_default();
                        *size = extent.max(*size);
                    }
                }
                // Linux hides the mappings of a process that runs a file which it cannot read.
                Err(error) => is_complete &= error.kind() != ErrorKind::PermissionDenied,
            }
        }
        let new = found
            .keys()
            .filter(|inode| !self.listed.contains_key(inode))
            .count() as u64;
        let made_with = self
            .new_size
            .max(self.unfinished)
            .max(unexplained / new.max(1));
        for (inode, size) in &mut found {
            *size = self
                .listed
                .get(inode)
                .copied()
                .unwrap_or(made_with)
                .max(*size);
        }
        if is_complete {
            self.listed.clear();
        } else {
            self.hidden += self.new_size * self.new_count.saturating_sub(new);
        }
        self.listed.extend(found);
        self.new_size = 0;
        self.new_count = 0;
    }
}

/// Parses a line of /proc/PID/maps. For an anonymous shared mapping, it returns the inode and how
/// far into that inode the mapping reaches.
fn shared_mapping(line: &str) -> Option<(u64, u64)> {
    if !line.ends_with("/dev/zero (deleted)") && !line.contains("[anon_shmem:") {
        return None;
    }
    let fields: Vec<&str> = line
        .split([' ', '-'])
        .filter(|field| !field.is_empty())
        .collect();
    let hex = |text: &str| u64::from_str_radix(text, 16).ok();
    let device = fields.iter().position(|field| field.contains(':'))?;
    let inode = fields.get(device + 1)?.parse().ok()?;
    let offset = hex(fields[device - 1])?;
    let start = hex(fields[0])?;
    let end = hex(fields[1])?;
    Some((inode, offset + end - start))
}
