//! Delivers the feedback pages of `judge grade`, in a folder or in an archive that Moodle takes back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{output, text};
use judge_formats::class::gradebook::{Gradebook, Mark};
use judge_formats::class::{Person, System};
use judge_model::problem::Problem;
use judge_model::report::{Row, Scoreboard, SolutionResult};
use judge_workflows::grade::Grading;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::render::html::FeedbackPages;

/// The comment of an archive that judge wrote, and so may replace.
const COMMENT: &str = "Feedback from judge";

/// The folder or archive of feedback pages.
pub struct Feedback {
    path: PathBuf,
    is_archive: bool,
    /// The names of each person's page in it. Moodle needs a copy for each member of a team.
    pages: BTreeMap<String, Vec<String>>,
}

impl Feedback {
    /// Checks that the pages can be written, and would not land on or among the submissions. Call this
    /// before judging, so that no time is spent on pages that cannot be saved.
    pub fn prepare(
        path: &Path,
        class: &Path,
        grading: &Grading<'_>,
        gradebook: Option<&Gradebook>,
    ) -> Result<Self> {
        let is_archive = !path.is_dir()
            && path
                .extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("zip"));
        if is_archive {
            ensure_replaceable(path)?;
            output::prepare(path)?;
        } else {
            ensure_outside(path, class)?;
            fs_err::create_dir_all(path).map_err(Error::input)?;
            output::prepare_folder(path)?;
        }
        let names = |person: &Person| {
            let mut participants = gradebook
                .map(|it| it.participants(&person.name))
                .unwrap_or_default();
            if participants.is_empty() && grading.system() == Some(System::Moodle) {
                participants.extend(
                    person
                        .hand_in
                        .person_id
                        .as_deref()
                        .map(|id| (&*person.name, id)),
                );
            }
            let names = match is_archive && !participants.is_empty() {
                true => participants.into_iter().map(moodle_name).collect(),
                false => vec![format!("{}.html", person.name.replace('/', "-"))],
            };
            (person.name.clone(), names)
        };
        let pages = grading.people().iter().map(names).collect();
        Ok(Self {
            path: path.to_owned(),
            is_archive,
            pages,
        })
    }

    /// Returns what the teacher should know before the pages are handed out.
    pub fn warnings(&self, problems: &[&Problem], gradebook: Option<&Gradebook>) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.leftovers());
        let all_secret = problems
            .iter()
            .filter(|problem| !problem.cases.iter().any(|case| case.is_sample));
        let names = Vec::from_iter(all_secret.map(|problem| &problem.name));
        if !names.is_empty() {
            warnings.push(format!(
                "the feedback shows no test of {}; to show one, move it into a folder sample/",
                text::list(&names, 6)
            ));
        }
        let is_open =
            |name: &&String| gradebook.and_then(|it| it.mark_of(name)) == Some(Mark::Teachers);
        let names = Vec::from_iter(self.pages.keys().filter(is_open));
        if !names.is_empty() {
            warnings.push(format!(
                "the feedback gives no mark, and says that you decide it, for {}",
                text::list(&names, usize::MAX)
            ));
        }
        warnings
    }

    /// Returns a warning if the folder holds pages from an earlier run that are for nobody in the class.
    fn leftovers(&self) -> Option<String> {
        let renewed: BTreeSet<PathBuf> = self
            .pages
            .values()
            .flatten()
            .map(|name| self.path.join(name))
            .collect();
        let is_left = |page: &&PathBuf| {
            page.extension().is_some_and(|end| end == "html") && !renewed.contains(*page)
        };
        let left: Vec<String> = judge_base::folder::entries(&self.path)
            .ok()?
            .iter()
            .filter(is_left)
            .map(|page| text::path(page))
            .collect();
        let pages = text::list(&left, 6);
        (!left.is_empty()).then(|| format!("for nobody in this class, so left as it was: {pages}"))
    }

    /// Writes a page for each person whose work was fully judged. If a page cannot be written to the
    /// folder, the others still are, and the first error is returned.
    pub fn write(
        &self,
        results: &[SolutionResult],
        problems: &[&Problem],
        gradebook: Option<&Gradebook>,
    ) -> Result<()> {
        let pages = FeedbackPages::new(problems)?;
        let board = Scoreboard::of(results);
        let finished = board.rows.iter().filter(|row| !row.is_incomplete());
        let named =
            finished.flat_map(|row| self.pages[row.name].iter().map(move |name| (name, row)));
        let draw = |row: &Row<'_>, out: &mut dyn Write| {
            let mark = gradebook.and_then(|it| it.mark_of(row.name));
            pages.write(&board, row, mark, out)
        };
        if !self.is_archive {
            let written =
                named.map(|(name, row)| output::write(&self.path.join(name), |out| draw(row, out)));
            return Vec::from_iter(written).into_iter().collect();
        }
        output::write(&self.path, |out| {
            let mut archive = ZipWriter::new(io::Cursor::new(Vec::new()));
            archive.set_comment(COMMENT)?;
            for (name, row) in named {
                archive.start_file(name, SimpleFileOptions::default())?;
                draw(row, &mut archive)?;
            }
            out.write_all(archive.finish()?.get_ref())
        })
    }
}

/// Returns the name under which Moodle takes a participant's page. It splits the folder's name at each
/// `_`, and before version 4.1 it needs the last one.
fn moodle_name((name, id): (&str, &str)) -> String {
    let name = name.replace(['_', '/', '\\'], " ");
    format!(
        "{}_{id}_assignsubmission_file_/feedback.html",
        name.trim_start_matches(['.', '~'])
    )
}

/// Fails if a path holds another archive than one of feedback, such as the download itself.
fn ensure_replaceable(path: &Path) -> Result<()> {
    let archive = std::fs::File::open(path)
        .ok()
        .and_then(|file| ZipArchive::new(file).ok());
    if output::has_content(path) && archive.is_none_or(|it| it.comment() != COMMENT.as_bytes()) {
        let message = format!(
            "--feedback would overwrite {}, which judge did not write",
            path.display()
        );
        return Err(Error::input(message).help("give --feedback another name"));
    }
    Ok(())
}

/// Fails if a folder lies inside that of the class, where the next run would take it for a person's.
fn ensure_outside(folder: &Path, class: &Path) -> Result<()> {
    let absolute =
        std::path::absolute(folder).map_err(|error| Error::input(error).context("--feedback"))?;
    let class_folder = class.canonical().map_err(Error::input)?;
    if resolve_links(&absolute).is_some_and(|real| real.starts_with(&class_folder)) {
        let message = format!(
            "{} lies among the submissions, and would be graded",
            folder.display()
        );
        let help = format!("give --feedback a folder outside {}", class.display());
        return Err(Error::input(message).help(help));
    }
    Ok(())
}

/// Returns an absolute path with the links resolved in the part of it that exists.
fn resolve_links(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonical().ok()?.join(rest))
    })
}
