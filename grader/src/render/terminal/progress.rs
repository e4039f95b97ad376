//! Shows a progress bar on standard error, if that is a terminal.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle, TermLike};
use judge_engine::{Event, Observer};

use super::plain;

/// A progress bar that counts the cases that are judged, and those that fail. It is erased when
/// dropped.
pub struct Progress {
    bar: ProgressBar,
    failures: Arc<AtomicUsize>,
}

impl Progress {
    /// Returns a bar with no work planned yet.
    pub fn new() -> Self {
        // The bar is drawn rarely, because drawing takes the processor from the programs being
        // timed.
        const DRAWS_PER_SECOND: u8 = 10;
        let mut target = ProgressDrawTarget::stderr();
        if !target.is_hidden() {
            let line = Box::new(BarLine(Term::buffered_stderr()));
            target = ProgressDrawTarget::term_like_with_hz(line, DRAWS_PER_SECOND);
        }
        Self {
            bar: ProgressBar::with_draw_target(Some(0), target),
            failures: Arc::default(),
        }
    }

    /// Returns the function that moves the bar as the engine reports events.
    pub fn observer(&self) -> Observer {
        let bar = self.bar.clone();
        let failures = self.failures.clone();
        Arc::new(move |event| match event {
            Event::BuildNote { .. } => {}
            Event::Stalled(reason) => bar.suspend(|| super::warn(format!("{reason}; waiting"))),
            _ if bar.is_hidden() => {}
            Event::Planned(count) => {
                bar.set_style(style(
                    "{bar:28.green/dim} {pos}/{len}  {eta} left  {wide_msg}",
                ));
                bar.inc_length(count as u64);
                bar.enable_steady_tick(Duration::from_millis(200));
            }
            Event::Doing(what) => {
                if bar.length() == Some(bar.position()) {
                    bar.set_style(style("{spinner:.green} {wide_msg}"));
                }
                bar.set_message(plain(what));
            }
            Event::Judged(result) => {
                if result.verdict.is_failure() {
                    failures.fetch_add(1, Ordering::Relaxed);
                }
                let failed = failures.load(Ordering::Relaxed);
                bar.set_message(if failed > 0 {
                    format!("{failed} failed")
                } else {
                    String::new()
                });
                bar.inc(1);
            }
        })
    }

    /// Erases the bar, so that results can be printed in its place.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("━╸─")
}

/// A terminal whose cursor rests at the start of the bar's line.
///
/// indicatif leaves the cursor at the end of the line. There, the `^C` that the terminal echoes
/// would wrap to the next line, and that line would be cleared instead of the bar.
#[derive(Debug)]
struct BarLine(Term);

impl TermLike for BarLine {
    fn flush(&self) -> io::Result<()> {
        self.0.write_str("\r")?;
        self.0.flush()
    }

    fn width(&self) -> u16 {
        self.0.width()
    }

    fn move_cursor_up(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_up(lines)
    }

    fn move_cursor_down(&self, lines: usize) -> io::Result<()> {
        self.0.move_cursor_down(lines)
    }

    fn move_cursor_right(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_right(columns)
    }

    fn move_cursor_left(&self, columns: usize) -> io::Result<()> {
        self.0.move_cursor_left(columns)
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.0.write_line(text)
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.write_str(text)
    }

    fn clear_line(&self) -> io::Result<()> {
        self.0.clear_line()
    }
}
