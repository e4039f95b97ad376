//! Recognises the download of a course system, and tells whose each of its files is.
//!
//! Each system is one function in [`SYSTEMS`], which claims the entries that are named in its way.
//! `staging` then gives each person one folder, as a class that a teacher arranged by hand has.

mod blackboard;
mod brightspace;
mod github;
mod gradescope;
mod prefixed;
pub mod staging;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use judge_base::error::Result;

use crate::shared::files::entries;

/// A course system whose download judge reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Moodle, with or without a folder for each person.
    Moodle,
    /// Canvas.
    Canvas,
    /// Blackboard Learn.
    Blackboard,
    /// D2L Brightspace.
    Brightspace,
    /// Gradescope.
    Gradescope,
    /// GitHub Classroom, as a folder of clones.
    GitHub,
}

/// Returns what a system makes of a folder and its entries.
type Reader = fn(&Path, &[PathBuf]) -> Result<Claim>;

const SYSTEMS: [(System, Reader); 6] = [
    (System::Gradescope, gradescope::claim),
    (System::Moodle, prefixed::claim_moodle),
    (System::Blackboard, blackboard::claim),
    (System::Brightspace, brightspace::claim),
    (System::Canvas, prefixed::claim_canvas),
    (System::GitHub, github::claim),
];

/// The entries of a folder that one system has put there.
#[derive(Default)]
struct Claim {
    uploads: Vec<Upload>,
    /// The system's own files, such as receipts, which are nobody's work.
    paperwork: Vec<PathBuf>,
}

/// One file or folder that a person has handed in.
#[derive(Clone, Default)]
pub struct Upload {
    /// Its place in the download.
    pub path: PathBuf,
    /// The name that the person gave a file. A folder has none.
    pub file_name: Option<String>,
    /// The person's name.
    pub person: String,
    /// The id that the system gives the person.
    pub id: String,
    /// What tells its attempt from the person's others. It is empty if the system keeps only one.
    pub attempt: String,
    /// When it was handed in, as in `2024-09-20 22:35:07`, so that later times sort last.
    pub time: Option<String>,
    /// Whether the system says that it was late.
    pub is_late: bool,
    /// How many earlier attempts the system tells of, without their files.
    pub earlier_attempts: usize,
}

/// A folder that a course system made.
pub struct Download {
    /// The system.
    pub system: System,
    /// The uploads of each person.
    pub people: Vec<Vec<Upload>>,
    /// The entries that the system did not make, such as a folder that the teacher added.
    pub others: Vec<PathBuf>,
}

impl Download {
    /// Reads a folder as a download. Returns `None` unless one system made most of it.
    pub fn recognise(root: &Path) -> Result<Option<Self>> {
        let all = entries(root)?;
        for (system, claim) in SYSTEMS {
            let Claim { uploads, paperwork } = claim(root, &all)?;
            let paths = uploads.iter().map(|upload| &upload.path).chain(&paperwork);
            let claimed: std::collections::BTreeSet<&PathBuf> = paths.collect();
            let others = all.iter().filter(|path| !claimed.contains(path));
            let others: Vec<PathBuf> = others.cloned().collect();
            if uploads.is_empty() || uploads.len() < others.iter().filter(|it| it.is_dir()).count()
            {
                continue;
            }
            let mut people: BTreeMap<String, Vec<Upload>> = BTreeMap::new();
            for upload in uploads {
                people.entry(upload.id.clone()).or_default().push(upload);
            }
            let people = people.into_values().collect();
            return Ok(Some(Self {
                system,
                people,
                others,
            }));
        }
        Ok(None)
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GitHub => formatter.write_str("GitHub Classroom"),
            other => write!(formatter, "{other:?}"),
        }
    }
}

/// Returns the longest start that all the names share and that ends in `separator`.
fn shared_start<'a>(mut names: impl Iterator<Item = &'a str>, separator: char) -> &'a str {
    let up_to_last = |name: &'a str| &name[..name.rfind(separator).map_or(0, |at| at + 1)];
    let mut start = up_to_last(names.next().unwrap_or_default());
    for name in names {
        while !name.starts_with(start) {
            start = up_to_last(&start[..start.len() - 1]);
        }
    }
    start
}
