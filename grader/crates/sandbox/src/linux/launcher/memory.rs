//! Follows the memory of a running process tree.
//!
//! The kernel's counters are quick to read, but they count a page once for each process that shares it. So they give
//! an upper bound. The exact sum takes a walk over every mapping, which a program can make as slow as it likes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::shared::SharedMappings;
use super::tracer::{Brake, Tracer};
use super::tree::{Process, read};

/// About the fastest that a program can fill memory.
const BYTES_PER_MILLISECOND: u64 = 6 << 20;
/// While the cap is out of reach, exact sums take at most one part in this many of the time.
const EXACT_SUM_SPACING: u32 = 10;

pub struct MemoryWatch {
    cap: u64,
    pub peak: u64,
    pub stack: u64,
    pub shared: SharedMappings,
    /// The page faults of the processes that have ended.
    pub ended_faults: u64,
    /// The most that the tree can have held at the last sample, apart from its shared mappings.
    unshared_bound: u64,
    /// The processes of the last sample.
    known: Vec<i32>,
    last_sum: Option<ExactSum>,
    /// At the last listing, the bytes that an untraced tree had faulted in and no longer showed.
    vanished: u64,
}

struct ExactSum {
    private: u64,
    counters: BTreeMap<i32, Counters>,
    next_due: Instant,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    private: u64,
    shared: u64,
    faulted: u64,
}

impl MemoryWatch {
    pub fn new(cap: u64) -> Self {
        Self {
            cap,
            peak: 0,
            stack: 0,
            shared: SharedMappings::default(),
            ended_faults: 0,
            unshared_bound: 0,
            known: Vec::new(),
            last_sum: None,
            vanished: 0,
        }
    }

    /// How long the tree would need to reach the cap.
    pub fn headroom(&self) -> Duration {
        let held = self.unshared_bound + self.shared.bytes();
        Duration::from_millis(self.cap.saturating_sub(held) / BYTES_PER_MILLISECOND)
    }

    pub fn may_be_over_cap(&self) -> bool {
        self.unshared_bound + self.shared.bytes() > self.cap
    }

    pub fn sample(
        &mut self,
        processes: &[Process],
        tracer: Option<&Tracer>,
        brake: &mut Brake<'_>,
    ) {
        // Between `vfork` and `execve` a child shows its parent's memory. A new process may be such a child until the
        // tracer knows better, so it waits for the next sample.
        let has_own_memory = |process: &&Process| {
            let told = tracer.and_then(|tracer| tracer.has_own_memory(process.pid));
            told.unwrap_or_else(|| processes.len() == 1 || self.known.contains(&process.id()))
        };
        let alive: Vec<&Process> = processes.iter().filter(|process| process.alive).collect();
        let owners: Vec<&Process> = alive.iter().copied().filter(has_own_memory).collect();
        self.known = alive.iter().map(|process| process.id()).collect();

        let page = rustix::param::page_size() as u64;
        let (mut counters, mut mapped_files) = (BTreeMap::new(), 0);
        for process in &owners {
            brake.slow_down();
            let status = read(&format!("{}/status", process.folder));
            let field = |name| bytes(&status, name).unwrap_or(0);
            self.peak = self.peak.max(field("VmHWM"));
            self.stack = self.stack.max(field("VmStk"));
            mapped_files = mapped_files.max(field("RssFile"));
            let (private, shared) = (field("RssAnon"), field("RssShmem"));
            counters.insert(
                process.id(),
                Counters {
                    private,
                    shared,
                    faulted: process.faults * page,
                },
            );
        }
        let private: u64 = counters.values().map(|counters| counters.private).sum();
        let resident_shared: u64 = counters.values().map(|counters| counters.shared).sum();
        let beside_private = mapped_files + resident_shared.max(self.shared.bytes());
        let private_bound = self
            .last_sum
            .as_ref()
            .map_or(private, |sum| sum.bound(&counters).min(private));
        self.unshared_bound = private_bound + mapped_files;

        // Only a listing can show that an untraced tree has shared mappings.
        let must_list = tracer.is_none() || self.shared.bytes() > 0;
        if owners.len() == 1 && !must_list {
            self.peak = self.peak.max(private + beside_private);
            return;
        }
        let is_due = self
            .last_sum
            .as_ref()
            .is_none_or(|sum| Instant::now() >= sum.next_due);
        let may_be_new_peak = tracer.is_none() || private + beside_private > self.peak;
        let may_be_over_cap = private_bound + beside_private > self.cap;
        if may_be_over_cap {
            brake.apply();
        } else if !(is_due && may_be_new_peak) {
            return;
        }

        let started = Instant::now();
        brake.tighten(self.headroom());
        let (private, resident_shared) = if owners.len() == 1 {
            (private, resident_shared)
        } else {
            shares(&owners, brake)
        };
        if must_list {
            let mut unexplained = 0;
            if tracer.is_none() {
                let faults =
                    self.ended_faults + processes.iter().map(|process| process.faults).sum::<u64>();
                let vanished = (faults * page).saturating_sub(private + resident_shared);
                unexplained =
                    vanished.saturating_sub(std::mem::replace(&mut self.vanished, vanished));
            }
            if tracer.is_some_and(Tracer::has_forked) {
                // A mapping could otherwise move to a new child, or to an address that the listing has passed.
                brake.apply();
            }
            self.shared.list(&alive, unexplained);
        }
        self.unshared_bound = private + mapped_files;
        let total = self.unshared_bound + resident_shared.max(self.shared.bytes());
        // Pages can count twice in a tree that kept running. The next sample stops the tree, and so settles it.
        if total <= self.cap || may_be_over_cap {
            self.peak = self.peak.max(total);
        }
        self.last_sum = Some(ExactSum {
            private,
            counters,
            next_due: started + started.elapsed() * EXACT_SUM_SPACING,
        });
    }
}

impl ExactSum {
    /// The most private memory that there can be now. A page that is copied on a write shows only as a fault, and a
    /// huge page shows its size only in the resident count.
    fn bound(&self, now: &BTreeMap<i32, Counters>) -> u64 {
        let growth = now.iter().map(|(pid, now)| {
            let before = self.counters.get(pid).copied().unwrap_or_default();
            now.private.saturating_sub(before.private) + now.faulted.saturating_sub(before.faulted)
        });
        self.private + growth.sum::<u64>()
    }
}

/// The private and the shared resident bytes of the processes, with each page counted once.
fn shares(processes: &[&Process], brake: &mut Brake<'_>) -> (u64, u64) {
    let (mut private, mut shared) = (0, 0);
    for process in processes {
        brake.check();
        let mut text = read(&format!("{}/smaps_rollup", process.folder));
        if text.is_empty() {
            // The process has either ended, or hidden its mappings. Its counters are empty only in the first case.
            text = read(&format!("{}/status", process.folder));
        }
        private += bytes(&text, "Pss_Anon")
            .or(bytes(&text, "RssAnon"))
            .unwrap_or(0);
        shared += bytes(&text, "Pss_Shmem")
            .or(bytes(&text, "RssShmem"))
            .unwrap_or(0);
    }
    (private, shared)
}

/// A `name: N kB` line of a /proc file. Only the start of a line counts, since a process can name itself.
fn bytes(text: &str, name: &str) -> Option<u64> {
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(value.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
