//! Reports to GitHub Actions, with annotations and a step summary.

mod annotations;
mod defuse;
mod summary;

pub use annotations::annotate;
pub use defuse::{Escapes, defuse, defuse_data};
pub use summary::write_summary;

/// Returns whether judge is running in a job of GitHub Actions.
pub fn is_present() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}
