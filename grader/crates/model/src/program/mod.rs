//! Describes programs and their languages. Solutions, checkers, interactors, generators and
//! validators are all described in the same way, and the engine builds them.

mod bundle;
mod dialect;
mod grader;
mod host;
pub mod java;
mod language;
mod language_table;
mod layout;
mod overrides;
mod precedence;
mod role;
mod source;
mod template;

pub use bundle::Bundle;
pub use dialect::{DIALECT_PLACEHOLDER, Dialect};
pub use host::{Host, HostRole};
pub use language::Language;
pub use language_table::Languages;
pub use overrides::{BuildOverrides, Files, fill_constants};
pub use precedence::Precedence;
pub use role::Role;
pub use source::{CargoTarget, CompilerLimits, Location, OUTPUTS, SCRIPTED, SCRIPTS, Source};
