//! The keys of judge.toml. A workspace has such a file, and the user may have one of their own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::Size;
use judge_compare::Mode;
use judge_model::problem::{IoMode, Settings};
use judge_model::program::{CompilerLimits, Language};
use serde::Deserialize;
use toml::Spanned;

use super::Workspace;
use super::toml_file::{self, LimitsTable, TomlFile};

/// Whose judge.toml a file is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The file is in the user's folder of settings, and applies wherever they run judge.
    User,
    /// The file marks a workspace, which may have come from anyone.
    Workspace,
}

/// The contents of judge.toml. Each field is a key that the manual describes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JudgeToml {
    problems: Option<Spanned<PathBuf>>,
    testdata: Option<Spanned<PathBuf>>,
    allow_read: Vec<Spanned<PathBuf>>,
    template: Option<Spanned<PathBuf>>,
    cache_limit: Option<Size>,
    cold: Option<bool>,
    compare: Option<Mode>,
    #[serde(deserialize_with = "toml_file::tolerance")]
    tolerance: Option<f64>,
    ignore_case: Option<bool>,
    include: Vec<Spanned<PathBuf>>,
    io: Option<IoMode>,
    lang: Option<Spanned<Names>>,
    raw: Option<bool>,
    limits: LimitsTable,
    compiler: CompilerLimits,
    languages: BTreeMap<Spanned<String>, Language>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a name such as \"pypy\", or a list of names"
)]
enum Names {
    One(String),
    Several(Vec<String>),
}

/// Changes a workspace by every key that the judge.toml at `path` has.
pub fn apply(path: &Path, owner: Owner, workspace: &mut Workspace) -> Result<()> {
    let file = TomlFile::read(path)?;
    let mut parsed: JudgeToml = file.parse()?;
    let folder = path.parent().unwrap_or(path);
    parsed.check_owner(owner, &file)?;
    parsed.apply_languages(folder, &file, workspace)?;

    let locate = |written: &Spanned<PathBuf>| locate(written.get_ref(), folder);
    // The user does not see their own file where they work, so the error must lead them to it.
    let locate_existing = |written: &Spanned<PathBuf>| {
        let path = locate(written);
        if owner == Owner::User && !path.exists() {
            return Err(file.error(written.span(), format!("there is no {}", text::path(&path))));
        }
        Ok(path)
    };
    if let Some(problems) = &parsed.problems {
        workspace.problems = locate(problems);
    }
    if let Some(testdata) = &parsed.testdata {
        workspace.testdata = locate(testdata);
    }
    if let Some(template) = &parsed.template {
        workspace.template = Some(locate(template));
    }
    for path in &parsed.allow_read {
        workspace.allow_read.push(locate_existing(path)?);
    }
    // The first folder that has a header supplies it, and the later file must win.
    for path in parsed.include.iter().rev() {
        workspace.include.insert(0, locate_existing(path)?);
    }

    let (earlier, limits) = (&workspace.defaults, parsed.limits.settings());
    workspace.defaults = Settings {
        time: limits.time.or(earlier.time),
        memory: limits.memory.or(earlier.memory),
        output: limits.output.or(earlier.output),
        compare: parsed.compare.or(earlier.compare),
        tolerance: parsed.tolerance.or(earlier.tolerance),
        ignore_case: parsed.ignore_case.or(earlier.ignore_case),
        io: parsed.io.or(earlier.io),
        raw: parsed.raw.or(earlier.raw),
        ..Settings::default()
    };
    workspace.compiler = CompilerLimits {
        time: parsed.compiler.time.or(workspace.compiler.time),
        memory: parsed.compiler.memory.or(workspace.compiler.memory),
    };
    if let Some(Size(bytes)) = parsed.cache_limit {
        workspace.cache_limit = bytes;
    }
    workspace.is_cold = parsed.cold.unwrap_or(workspace.is_cold);
    Ok(())
}

impl JudgeToml {
    /// Refuses a key that belongs in the other kind of file. A downloaded folder must not be able
    /// to widen the sandbox, or to have one of the user's files copied.
    fn check_owner(&self, owner: Owner, file: &TomlFile) -> Result<()> {
        let (keys, place) = match owner {
            Owner::User => (
                [
                    ("problems", self.problems.as_ref()),
                    ("testdata", self.testdata.as_ref()),
                ],
                "a workspace's judge.toml",
            ),
            Owner::Workspace => (
                [
                    ("allow_read", self.allow_read.first()),
                    ("template", self.template.as_ref()),
                ],
                "your own judge.toml",
            ),
        };
        for (key, value) in keys {
            let Some(value) = value else { continue };
            let mut error = file.error(value.span(), format!("`{key}` is valid only in {place}"));
            if owner == Owner::Workspace
                && let Some(own) = Workspace::user_file()
            {
                error = error.help(format!("move it to {}", own.display()));
            }
            return Err(error.into());
        }
        Ok(())
    }

    fn apply_languages(
        &mut self,
        folder: &Path,
        file: &TomlFile,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let languages = &mut workspace.languages;
        for (name, row) in std::mem::take(&mut self.languages) {
            languages
                .change(name.get_ref(), row, folder)
                .map_err(|fault| file.error(name.span(), fault))?;
        }
        let Some(preferred) = &self.lang else {
            return Ok(());
        };
        let names = match preferred.get_ref() {
            Names::One(name) => std::slice::from_ref(name),
            Names::Several(names) => names,
        };
        for name in names {
            languages.prefer(name).map_err(|fault| {
                let mut error = file.error(preferred.span(), fault.message);
                error.help = fault.help;
                error
            })?;
        }
        Ok(())
    }
}

/// Returns the place of a path that starts at the home folder if it begins with `~/`, and
/// otherwise at `folder`.
fn locate(written: &Path, folder: &Path) -> PathBuf {
    match (written.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(written),
    }
}
