//! Measures how much code programs share. It reads no files, and runs nothing.
//!
//! [`lexer`] cuts a source into tokens, by the `syntax` of its language. [`corpus`] weighs those by
//! how rare they are, and [`ranking`] chooses the pairs that [`tiling`] compares.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

pub mod corpus;
pub mod lexer;
pub mod ranking;
mod syntax;
pub mod tiling;
