//! Delivers the feedback pages of `judge grade`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::{output, text};
use judge_formats::class::Person;
use judge_model::problem::Problem;
use judge_model::report::{Scoreboard, SolutionResult};

use crate::render::html::FeedbackPages;

/// The folder of feedback pages, which has one page for each person.
pub struct Feedback(PathBuf);

impl Feedback {
    /// Creates the folder, and checks that it can be written and is outside the `class` folder.
    /// Call this before judging, so that no time is spent on pages that cannot be saved.
    pub fn prepare(folder: &Path, class: &Path) -> Result<Self> {
        let absolute = std::path::absolute(folder)
            .map_err(|error| Error::input(error).context("--feedback"))?;
        let class_folder = fs_err::canonicalize(class).map_err(Error::input)?;
        if resolve_links(&absolute).is_some_and(|real| real.starts_with(&class_folder)) {
            return Err(Error::input(format!(
                "{} lies among the submissions, and would be graded",
                folder.display()
            ))
            .help(format!(
                "give --feedback a folder outside {}",
                class.display()
            )));
        }
        fs_err::create_dir_all(folder).map_err(Error::input)?;
        output::prepare_folder(folder)?;
        Ok(Self(folder.to_owned()))
    }

    /// Returns a warning if the folder holds pages from an earlier run that are for none of these
    /// people.
    pub fn leftovers(&self, people: &[Person]) -> Option<String> {
        let renewed: BTreeSet<PathBuf> = people
            .iter()
            .map(|person| self.page_of(&person.name))
            .collect();
        let is_left = |page: &&PathBuf| {
            page.extension().is_some_and(|end| end == "html") && !renewed.contains(*page)
        };
        let left: Vec<String> = judge_base::folder::entries(&self.0)
            .ok()?
            .iter()
            .filter(is_left)
            .map(|page| text::path(page))
            .collect();
        if left.is_empty() {
            return None;
        }
        let pages = text::list(&left, 6);
        Some(format!(
            "for nobody in this class, so left as it was: {pages}"
        ))
    }

    fn page_of(&self, person: &str) -> PathBuf {
        self.0.join(format!("{person}.html"))
    }

    /// Writes a page for each person whose work was fully judged. If a page cannot be written, the
    /// others still are, and the first error is returned.
    pub fn write(&self, results: &[SolutionResult], problems: &[&Problem]) -> Result<()> {
        let pages = FeedbackPages::new(problems)?;
        let board = Scoreboard::of(results);
        let mut outcome = Ok(());
        for row in board.rows.iter().filter(|row| !row.is_incomplete()) {
            let page = self.page_of(row.name);
            outcome = outcome.and(output::write(&page, |out| pages.write(&board, row, out)));
        }
        outcome
    }
}

/// Returns an absolute path with the links resolved in the part of it that exists.
fn resolve_links(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.join(rest))
    })
}
