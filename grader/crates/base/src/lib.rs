//! Code that every part of judge shares, and that knows nothing of judging.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

pub mod cache;
pub mod cancel;
pub mod error;
pub mod folder;
pub mod litter;
pub mod os;
pub mod output;
pub mod patterns;
pub mod statistics;
pub mod sync;
pub mod text;
pub mod units;
