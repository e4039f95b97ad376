//! Reads problems in the formats that judge knows, and the folders in which a class hands in its
//! solutions.
//!
//! [`Loader`] turns what a user names (a folder, an archive, a contest or a problem of the
//! [`Workspace`]) into problems of the one model. It prints nothing: warnings are part of each
//! problem, and a failure that is about a file is a [`LoadError`].
//!
//! [`own_tests`] finds the tests that belong to a source, [`new_case`] names a case to add, and
//! [`companion`] reads what the browser extension sends. [`data_set`] reads the tasks and samples
//! with which code models are evaluated.
//!
//! [`export`] writes a problem in the format of another judge.
//!
//! Each format has one folder in `format/`, and one row in the table of `format/mod.rs`. The code
//! that several formats use is in `shared/`.
//!
//! This crate is internal to judge, and has no stable API.

#![warn(missing_docs)]

pub mod class;
pub mod companion;
pub mod contest;
pub mod data_set;
mod error;
pub mod export;
mod format;
mod loader;
pub mod new_case;
pub mod own_tests;
mod shared;
pub mod unanswered;

pub use error::{LoadCause, LoadError};
pub use format::LoadMode;
pub use format::native::Workspace;
pub use loader::Loader;
