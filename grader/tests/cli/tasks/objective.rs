//! Tasks that are scored with no ceiling.
