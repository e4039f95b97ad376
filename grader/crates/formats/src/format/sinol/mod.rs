//! This format is not read yet.

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::Problem;

use super::ReadRequest;
use crate::error::LoadError;

/// The files that show that an archive is in this format.
pub const MARKER_FILES: &[&str] = &[];

/// No folder is taken yet.
pub fn detect(_: &Path) -> bool {
    false
}

/// Refuses the folder.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    Err(LoadError::unsupported(&request.package.root, "this format").into())
}
