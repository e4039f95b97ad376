//! Describes problems, programs and results, and computes scores. It runs nothing.
//!
//! This crate is internal to judge, and has no stable API.
//!
//! # Frozen forms
//!
//! Users keep data that depends on how some types here are serialised.
//!
//! - [`CaseSettings`](problem::CaseSettings), [`TaskRules`](problem::TaskRules),
//!   [`Scoring`](problem::Scoring) and [`BuildOverrides`](program::BuildOverrides) are hashed as JSON,
//!   with all the types inside them. Kept submissions and shards store those hashes. So the
//!   serialised names and the order of their fields are frozen: a change would mark every kept
//!   submission stale, and stop shards from merging. `tests/cli/digests.rs` pins the hashes.
//! - [`Report`](report::Report) and the types inside it are the JSON report, which users parse and
//!   judge reads back. It may gain fields, but no field may be renamed or removed.
//!
//! To rename such a field in Rust, keep its old name with `#[serde(rename)]`. Give a new field
//! `#[serde(default, skip_serializing_if = ...)]`, so that old data still loads, and a problem that
//! does not use the field keeps its hash.

#![warn(missing_docs)]

pub mod isolation;
pub mod problem;
pub mod program;
pub mod report;
pub mod verdict;
