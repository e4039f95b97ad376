//! What makes a gate fail or warn.

pub mod against;
pub mod baseline;
mod expectation;
pub mod shard;
pub mod warnings;
