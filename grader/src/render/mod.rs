//! Draws a report in each output format. No module here decides a verdict or a score.
//!
//! The JSON form is in `judge_model::report::json`, because the libraries read it too.

pub mod csv;
pub mod github;
pub mod html;
pub mod junit;
pub mod terminal;
