//! Judges one program on one case.
//!
//! `driver.rs` runs the program in the way that the kind of task asks for. `case.rs` makes a result
//! of that run, and `decide.rs` alone ranks the verdicts.

mod case;
mod checker;
mod communication;
mod conventions;
pub mod data;
pub mod decide;
mod detail;
mod driver;
mod hints;
mod interact;
mod message;
mod nearly_right;
mod output;
mod output_only;
mod prepared;
pub mod probes;
mod protocols;
mod result_cache;
mod sanitizer;
mod silence;
mod tested;
mod unjudged;
mod wiring;
mod wrong_way;

pub use case::{Capture, CaseRun, Streams, Uncertainty};
pub use checker::CheckerRun;
pub use conventions::doubt_note;
pub use data::CaseData;
pub use driver::{Goal, PassResult};
pub use message::one_line;
pub use prepared::{Jury, PreparedProblem};
pub use result_cache::{ResultCache, surroundings};
pub use unjudged::UnjudgedRun;
