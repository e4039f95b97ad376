//! This format has no tests yet.
