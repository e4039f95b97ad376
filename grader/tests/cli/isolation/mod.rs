//! Isolation, at each level and as each kind of user that this machine offers. The programs aim only at files,
//! processes and loopback listeners that their test made.

mod attributes;
mod files;
mod inherited;
mod languages;
mod levels;
pub mod place;
mod processes;
mod resources;
mod toolchains;
mod trees;
