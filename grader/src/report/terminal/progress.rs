//! The progress bar, on standard error and only if that is a terminal.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::plain;
use crate::engine::{Event, Observer};

/// Clears the bar when dropped.
pub struct Progress {
    bar: ProgressBar,
    failures: Arc<AtomicUsize>,
}

impl Progress {
    pub fn new() -> Self {
        // Drawing takes the processor from the programs that are being timed.
        const DRAWS_PER_SECOND: u8 = 10;
        let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::stderr_with_hz(DRAWS_PER_SECOND));
        let style = ProgressStyle::with_template("{bar:28.green/dim} {pos}/{len}  {eta} left  {wide_msg}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─"));
        Self { bar, failures: Arc::default() }
    }

    pub fn observer(&self) -> Observer {
        if !std::io::stderr().is_terminal() {
            return Box::new(|_| {});
        }
        let (bar, failures) = (self.bar.clone(), self.failures.clone());
        Box::new(move |event| match event {
            Event::Planned(count) => {
                bar.inc_length(count as u64);
                bar.enable_steady_tick(Duration::from_millis(200));
            }
            Event::Doing(what) => bar.set_message(plain(what)),
            Event::Judged(result) => {
                let is_failure = usize::from(result.verdict.is_failure());
                let failed = failures.fetch_add(is_failure, Ordering::Relaxed) + is_failure;
                bar.set_message(if failed > 0 { format!("{failed} failed") } else { String::new() });
                bar.inc(1);
            }
        })
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
