//! Draws a report in each format. None of them decides a verdict or a score.

pub mod csv;
pub mod github;
pub mod html;

pub mod junit;
pub mod terminal;
