//! Keeps the launcher's own code out of its resident memory.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// The start and length of each mapping of the launcher's own code. Linux starts a child's peak
/// memory at its parent's, so the launcher keeps as little of its code resident as it can.
pub struct CodePages(Vec<(usize, usize)>);

impl CodePages {
    /// Finds the code, and splits it into many small mappings, or stripes. Only the parts that are
    /// resident are split, because the rest is the judge's, and each stripe takes time.
    ///
    /// A page fault loads much of the file around it, but never goes past the end of a mapping. So
    /// after [`release`](Self::release), only the stripes in use come back. A stripe becomes a
    /// mapping of its own when it gets other `madvise` advice than its neighbours.
    pub fn stripe() -> io::Result<Self> {
        let stripe = rustix::param::page_size().max(16 << 10);
        let page_map = File::open("/proc/self/pagemap");
        let mut ranges = Vec::new();
        for mapping in std::fs::read_to_string("/proc/self/maps")?.lines() {
            let Some((range, file)) = mapping.split_once(" r-xp ") else {
                continue;
            };
            let bounds: Vec<usize> = range
                .split('-')
                .flat_map(|bound| usize::from_str_radix(bound, 16))
                .collect();
            let [start, end] = bounds[..] else {
                continue;
            };
            if !file.contains('/') {
                continue;
            }
            // Each page has 8 bytes, whose top bit tells whether it is resident.
            let page = rustix::param::page_size();
            let mut pages = vec![[u8::MAX; 8]; (end - start) / page];
            if let Ok(page_map) = &page_map {
                let _ = page_map.read_at(pages.as_flattened_mut(), (start / page * 8) as u64);
            }
            let is_resident =
                |address: &usize| u64::from_ne_bytes(pages[(address - start) / page]) >> 63 == 1;
            for first in (start..end).step_by(2 * stripe).filter(is_resident) {
                // SAFETY: this advice changes no content.
                unsafe {
                    libc::madvise(
                        first as *mut c_void,
                        stripe.min(end - first),
                        libc::MADV_RANDOM,
                    )
                };
            }
            ranges.push((start, end - start));
        }
        Ok(Self(ranges))
    }

    /// Drops the code from this process's resident memory.
    pub fn release(&self) {
        for &(start, length) in &self.0 {
            // SAFETY: code is an unchanged mapping of its file, so each page comes back as it was
            // when touched.
            unsafe { libc::madvise(start as *mut c_void, length, libc::MADV_DONTNEED) };
        }
    }
}
