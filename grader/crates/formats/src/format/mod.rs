//! The problem formats that judge reads. Each has one folder here, and one row in [`FORMATS`].
//!
//! To add a format, make a folder whose module has a `detect` and a `read` function, and add its
//! row to the table.

mod cms;
mod dmoj;
mod heuristic;
mod hydro;
mod kattis;
mod lemon;
mod library_checker;
mod luogu;
pub mod native;
pub mod plain;
mod polygon;
mod sinol;
mod tps;
mod verification;

use std::path::Path;

use judge_base::cache::Cache;
use judge_base::cancel::CancelToken;
use judge_base::error::Result;
use judge_model::problem::Problem;

use crate::shared::package::Package;
use native::Workspace;

/// One way to lay out a problem in a folder.
pub struct Format {
    /// The name that tells this format from the others.
    pub name: &'static str,
    /// The names of the files that show that an archive holds such a problem, without unpacking it.
    pub marker_files: &'static [&'static str],
    /// Returns whether a folder is in this format. It is asked only if no earlier row has taken the
    /// folder.
    pub detect: fn(&Path) -> bool,
    /// Reads a folder that `detect` has taken.
    pub read: Reader,
}

/// The function that reads a folder.
#[derive(Clone, Copy)]
pub enum Reader {
    /// The folder is one problem.
    One(fn(&ReadRequest<'_>) -> Result<Problem>),
    /// The folder holds several problems. The function also gets the folder's path as the user
    /// typed it, from which it gives each problem its address.
    Many(fn(&ReadRequest<'_>, &Path) -> Result<Vec<Problem>>),
}

/// Every format, in the order of detection. The last row takes any folder, so a new row goes above
/// it.
pub static FORMATS: &[Format] = &[
    Format {
        name: native::NAME,
        marker_files: &[native::FILE],
        detect: native::detect,
        read: Reader::One(native::read),
    },
    Format {
        name: "polygon",
        marker_files: &[polygon::FILE],
        detect: polygon::detect,
        read: Reader::One(polygon::read),
    },
    Format {
        name: "library-checker",
        marker_files: library_checker::MARKER_FILES,
        detect: library_checker::detect,
        read: Reader::One(library_checker::read),
    },
    Format {
        name: "tps",
        marker_files: tps::MARKER_FILES,
        detect: tps::detect,
        read: Reader::One(tps::read),
    },
    Format {
        name: "cms",
        marker_files: cms::MARKER_FILES,
        detect: cms::detect,
        read: Reader::One(cms::read),
    },
    Format {
        name: "sinol",
        marker_files: sinol::MARKER_FILES,
        detect: sinol::detect,
        read: Reader::One(sinol::read),
    },
    Format {
        name: "dmoj",
        marker_files: dmoj::MARKER_FILES,
        detect: dmoj::detect,
        read: Reader::One(dmoj::read),
    },
    Format {
        name: "luogu",
        marker_files: luogu::MARKER_FILES,
        detect: luogu::detect,
        read: Reader::One(luogu::read),
    },
    Format {
        name: "hydro",
        marker_files: &hydro::CONFIG_FILES,
        detect: hydro::detect,
        read: Reader::One(hydro::read),
    },
    Format {
        name: "kattis",
        marker_files: &[kattis::FILE, kattis::INI_FILE],
        detect: kattis::detect,
        read: Reader::One(kattis::read),
    },
    Format {
        name: "lemon",
        marker_files: lemon::MARKER_FILES,
        detect: lemon::detect,
        read: Reader::Many(lemon::read),
    },
    Format {
        name: "heuristic",
        marker_files: heuristic::MARKER_FILES,
        detect: heuristic::detect,
        read: Reader::One(heuristic::read),
    },
    Format {
        name: "verification",
        marker_files: verification::MARKER_FILES,
        detect: verification::detect,
        read: Reader::Many(verification::read),
    },
    Format {
        name: plain::NAME,
        marker_files: &[],
        detect: plain::detect,
        read: Reader::One(plain::read),
    },
];

impl Format {
    /// The format of a folder, which is the first in the table that detects it.
    pub fn of(folder: &Path) -> &'static Self {
        FORMATS
            .iter()
            .find(|format| (format.detect)(folder))
            .expect("the last format takes any folder")
    }

    /// Whether this is the format of a folder that nothing marks as a problem.
    pub fn is_plain(&self) -> bool {
        self.name == plain::NAME
    }
}

/// What the reader of a format is given.
pub struct ReadRequest<'a> {
    /// The folder of the problem.
    pub package: Package<'a>,
    /// The name that the problem gets.
    pub name: &'a str,
    /// How much of the problem must be there.
    pub load_mode: LoadMode,
    /// The workspace in which judge runs. Its defaults are only for a format that has none of its
    /// own.
    pub workspace: &'a Workspace,
    /// Whether judge has unpacked the folder from an archive.
    pub is_from_archive: bool,
    /// The cache, into which a format may unpack an archive that holds its tests.
    pub cache: &'a Cache,
    /// The token that stops such unpacking.
    pub cancel: &'a CancelToken,
}

/// How much of a problem must be there for it to load.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadMode {
    /// The problem is going to be judged, so it must have cases.
    Whole,
    /// Only the problem's settings and programs are wanted, so its cases need not exist.
    Programs,
}
