//! Follows the memory of a running process tree.
//!
//! The kernel's counters are quick to read, but they count a page once for each process that shares
//! it. So they give an upper bound. The exact sum takes a walk over every mapping, which a program
//! can make as slow as it likes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::pause::Pauser;
use super::shared::SharedMappings;
use super::tracer::Tracer;
use super::tree::{Process, read};

/// The highest rate at which a program can fill memory, roughly.
const BYTES_PER_MILLISECOND: u64 = 6 << 20;
/// While the limit is out of reach, exact sums take at most one part in this many of the time.
const EXACT_SUM_SPACING: u32 = 10;

/// The memory use of one run. All sizes are in bytes.
pub struct MemoryWatch {
    limit: u64,
    /// The most resident memory that the tree is known to have held.
    pub peak: u64,
    /// The most memory that a sample has shown, apart from mapped files.
    pub data: u64,
    /// The largest stack of a main thread that was seen.
    pub stack: u64,
    /// The tree's anonymous shared mappings, which count whole.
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

/// The last exact measurement of the tree's private memory.
struct ExactSum {
    private: u64,
    /// The quick counters of each process at that time.
    counters: BTreeMap<i32, Counters>,
    next_due: Instant,
}

/// The kernel's quick counters for one process, in bytes.
#[derive(Clone, Copy, Default)]
struct Counters {
    private: u64,
    shared: u64,
    faulted: u64,
}

impl MemoryWatch {
    /// Starts to watch a run with this memory limit.
    pub fn new(limit: u64) -> Self {
        Self {
            limit,
            peak: 0,
            data: 0,
            stack: 0,
            shared: SharedMappings::default(),
            ended_faults: 0,
            unshared_bound: 0,
            known: Vec::new(),
            last_sum: None,
            vanished: 0,
        }
    }

    /// Returns the least time in which the tree could reach the limit.
    pub fn headroom(&self) -> Duration {
        let held = self.unshared_bound + self.shared.bytes();
        Duration::from_millis(self.limit.saturating_sub(held) / BYTES_PER_MILLISECOND)
    }

    /// Returns whether the upper bound on the tree's memory is above the limit.
    pub fn may_be_over_limit(&self) -> bool {
        self.unshared_bound + self.shared.bytes() > self.limit
    }

    /// Updates the peak from the quick counters. It takes an exact sum only if the tree may be over
    /// the limit, or if a sum is due and may show a new peak.
    pub fn sample(
        &mut self,
        processes: &[Process],
        tracer: Option<&Tracer>,
        pauser: &mut Pauser<'_>,
    ) {
        // Between `vfork` and `execve` a child shows its parent's memory. A new process may be such
        // a child until the tracer knows better, so it waits for the next sample.
        let has_own_memory = |process: &&Process| {
            let told = tracer.and_then(|tracer| tracer.has_own_memory(process.pid));
            told.unwrap_or_else(|| processes.len() == 1 || self.known.contains(&process.id()))
        };
        let alive: Vec<&Process> = processes.iter().filter(|process| process.alive).collect();
        let owners: Vec<&Process> = alive.iter().copied().filter(has_own_memory).collect();
        self.known = alive.iter().map(|process| process.id()).collect();

        let page = rustix::param::page_size() as u64;
        let mut counters = BTreeMap::new();
        let mut mapped_files = 0;
        for process in &owners {
            pauser.stop_runnable_if_late();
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
        self.data = self.data.max(private + self.shared.bytes());
        let beside_private = mapped_files + resident_shared.max(self.shared.bytes());
        let private_bound = match &self.last_sum {
            Some(sum) => sum.bound(&counters).min(private),
            None => private,
        };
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
        let may_be_over_limit = private_bound + beside_private > self.limit;
        if may_be_over_limit {
            pauser.stop_all();
        } else if !(is_due && may_be_new_peak) {
            return;
        }

        let started = Instant::now();
        pauser.shorten_deadline(self.headroom());
        let (private, resident_shared) = if owners.len() == 1 {
            (private, resident_shared)
        } else {
            proportional_bytes(&owners, pauser)
        };
        if must_list {
            let mut unexplained = 0;
            if tracer.is_none() {
                let faults =
                    self.ended_faults + processes.iter().map(|process| process.faults).sum::<u64>();
                let vanished = (faults * page).saturating_sub(private + resident_shared);
                unexplained = vanished.saturating_sub(self.vanished);
                self.vanished = vanished;
            }
            if tracer.is_some_and(Tracer::has_forked) {
                // A mapping could otherwise move to a new child, or to an address that the listing
                // has passed.
                pauser.stop_all();
            }
            self.shared.list(&alive, unexplained);
        }
        self.unshared_bound = private + mapped_files;
        let total = self.unshared_bound + resident_shared.max(self.shared.bytes());
        // Pages can count twice in a tree that kept running. The next sample stops the tree, and so
        // settles it.
        if total <= self.limit || may_be_over_limit {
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
    /// Returns the most private memory that there can be now. It adds up both kinds of growth,
    /// because a page that is copied on a write shows only as a fault, and a huge page shows its
    /// size only in the resident count.
    fn bound(&self, now: &BTreeMap<i32, Counters>) -> u64 {
        let growth = now.iter().map(|(pid, now)| {
            let before = self.counters.get(pid).copied().unwrap_or_default();
            now.private.saturating_sub(before.private) + now.faulted.saturating_sub(before.faulted)
        });
        self.private + growth.sum::<u64>()
    }
}

/// Returns the private and the shared resident bytes of the processes, with each page counted once.
fn proportional_bytes(processes: &[&Process], pauser: &mut Pauser<'_>) -> (u64, u64) {
    let (mut private, mut shared) = (0, 0);
    for process in processes {
        pauser.stop_all_if_late();
        let mut text = read(&format!("{}/smaps_rollup", process.folder));
        if text.is_empty() {
            // The process has either ended, or hidden its mappings. Its counters are empty only in
            // the first case.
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

/// Reads a `name: N kB` line of a /proc file, in bytes. The name must start the line, because a
/// process can put any text in its own name.
pub fn bytes(text: &str, name: &str) -> Option<u64> {
    let value = text
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(value.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
