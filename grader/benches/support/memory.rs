//! Measures the memory of judge's own process.

use std::fs;
use std::process::Command;
use std::time::Duration;

/// Runs a command, which must succeed, and returns its peak memory. The peak that `wait4` gives is
/// the largest in the tree, which may be a compiler's.
pub fn run_for_peak_mib(command: &mut Command) -> f64 {
    let mut judge = command.spawn().expect("judge starts");
    let mut peak_mib = 0.0;
    loop {
        peak_mib = own_peak_mib(judge.id()).unwrap_or(peak_mib);
        if let Some(status) = judge.try_wait().unwrap() {
            assert!(status.success(), "judge ended with {status}");
            return peak_mib;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Returns the peak memory of a process that is running.
pub fn own_peak_mib(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: f64 = status
        .split("VmHWM:")
        .nth(1)?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(kib / 1024.0)
}
