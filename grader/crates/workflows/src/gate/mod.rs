//! What makes a gate fail or warn.

pub mod baseline;

pub mod merge;
pub mod revision;
pub mod shard;
pub mod trial;
pub mod warnings;
