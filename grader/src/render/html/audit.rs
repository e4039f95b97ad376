//! Writes the page of `judge audit`.

use askama::Template;
use judge_model::report::{Audit, Report};

use super::{plain, time};

/// The page about one problem's tests and limits.
#[derive(Template)]
#[template(path = "html/audit.html")]
pub struct AuditPage<'a> {
    pub report: &'a Report,
    pub audit: &'a Audit,
}
