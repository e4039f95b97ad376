//! What makes a gate fail or warn, beyond a solution's own verdict.

pub mod against;
pub mod baseline;
pub mod shard;
pub mod warnings;
