//! Writes the HTML report, which is one page that loads nothing.
//!
//! Each part of the page is a type with a template of its own in `templates/html/`, so any page
//! that extends `page.html` can show it. A template calls the methods of its type, and the
//! functions that its module imports.

mod audit;
mod cases;
mod class;
mod eval;
mod feedback;
mod grid;
mod plot;
mod ratios;
mod report;
mod scale;
mod similar;

use std::io::{self, Write};

use askama::Template;
use judge_base::text::{count, plain, points};
use judge_base::units::{Size, Time};
use judge_model::report::{Command, Report};

pub use feedback::FeedbackPages;

/// Writes a report as one HTML page.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.command == Command::Grade {
        return class::ClassPage::of(report).write_into(out);
    }
    if let Some(audit) = &report.audit {
        return audit::AuditPage { report, audit }.write_into(out);
    }
    if let Some(evaluation) = &report.evaluation {
        return eval::EvalPage { report, evaluation }.write_into(out);
    }
    if let (Some(pairs), Some(evidence)) = (&report.pairs, &report.evidence) {
        return similar::SimilarPage {
            report,
            pairs,
            evidence,
        }
        .write_into(out);
    }
    report::write(report, out)
}

/// Formats milliseconds for a template, which may pass a value or a reference.
fn time(milliseconds: impl std::borrow::Borrow<f64>) -> Time {
    Time::from_ms(*milliseconds.borrow())
}

/// Formats a number of bytes for a template, which may pass a value or a reference.
fn size(bytes: impl std::borrow::Borrow<u64>) -> Size {
    Size(*bytes.borrow())
}
