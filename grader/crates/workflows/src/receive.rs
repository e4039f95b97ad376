//! Keeps a problem that Competitive Companion has sent, with a source to start from.

use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_base::{folder, os, output, text};
use judge_formats::Workspace;
use judge_formats::companion::{self, SavedProblem, SentProblem};
use judge_model::program::Languages;

/// The folder into which problems are received.
pub struct Inbox {
    folder: PathBuf,
    /// The user's template. It is read anew for each problem.
    template: Option<PathBuf>,
    languages: Languages,
}

/// What has become of one problem.
pub struct Received {
    /// Its folder.
    pub saved: SavedProblem,
    /// The path that a source for it must have, apart from the extension.
    pub stem: PathBuf,
    /// The source that belongs to it, if there is one.
    pub source: Option<PathBuf>,
    /// What could not be taken as it was sent.
    pub warnings: Vec<String>,
}

impl Inbox {
    /// Makes the folder if it is missing. It fails now for whatever would fail each problem later,
    /// when the user is looking at the browser.
    pub fn open(workspace: &Workspace, folder: &Path) -> Result<Self> {
        if let Some(template) = &workspace.template
            && !template.is_file()
        {
            let own_file = Workspace::user_file().unwrap_or_default();
            let message = format!("the template {} is not a file", text::path(template));
            let help = format!("mend `template` in {}", own_file.display());
            return Err(Error::input(message).help(help));
        }
        output::prepare_folder(folder)?;
        if workspace.root.is_some() && os::is_same_file(folder, &workspace.problems) {
            let message = "the problems of a workspace keep their cases in another folder";
            return Err(
                Error::input(message).help("listen in a folder of its own: judge listen contest")
            );
        }
        Ok(Self {
            folder: folder.canonical().map_err(Error::input)?,
            template: workspace.template.clone(),
            languages: workspace.languages.clone(),
        })
    }

    /// Writes a problem's folder, and copies the template to a source of the same name beside it.
    /// Whatever exists is left as it is.
    pub fn receive(&self, problem: &SentProblem) -> Result<Received> {
        let saved = problem.save(&self.folder)?;
        let mut warnings = if saved.is_new {
            problem.warnings()
        } else {
            Vec::new()
        };
        if saved.differing_samples > 0 {
            warnings.push(format!(
                "{} differs from the page in {}; remove that folder to get them anew",
                text::path(&saved.folder),
                text::count(saved.differing_samples, "sample"),
            ));
        }
        let stem = self
            .folder
            .join(saved.folder.file_name().unwrap_or_default());
        let source = self
            .source_for(&saved.folder, &stem)
            .unwrap_or_else(|error| {
                warnings.push(format!("the template was not copied: {error}"));
                None
            });
        Ok(Received {
            saved,
            stem,
            source,
            warnings,
        })
    }

    /// Returns the source that the user has for a problem already, or else a copy of the template.
    fn source_for(&self, problem: &Path, stem: &Path) -> Result<Option<PathBuf>> {
        let mut files = folder::entries(&self.folder)?;
        files.retain(|file| file.file_stem() == problem.file_name());
        files.extend(folder::entries(problem)?);
        files.retain(|file| self.languages.of_file(file).is_some());
        let (Some(template), None) = (&self.template, files.first()) else {
            return Ok(files.into_iter().next());
        };
        let source = stem.with_added_extension(template.extension().unwrap_or_default());
        companion::create(&source, &fs_err::read(template)?)?;
        Ok(Some(source))
    }
}
