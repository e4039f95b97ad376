//! The code that the readers of several formats use. Nothing here knows any one format.

pub mod archive;
pub mod files;
pub mod graders;
pub mod package;
pub mod programs;
pub mod scoring;
pub mod yaml;
