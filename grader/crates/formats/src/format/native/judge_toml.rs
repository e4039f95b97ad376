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

/// The settings of a workspace, or your own. Paths start from the folder of the file, or from your
/// home if they begin with `~/`.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "judge.toml"))]
#[serde(default, deny_unknown_fields)]
pub struct JudgeToml {
    /// The folder of problems. Only a workspace may set it. The default is `"problems"`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    problems: Option<Spanned<PathBuf>>,
    /// The folder of test data. Only a workspace may set it. The default is `"testdata"`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    testdata: Option<Spanned<PathBuf>>,
    /// Paths that sandboxed programs may read. Only your own file may set it.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<PathBuf>"))]
    allow_read: Vec<Spanned<PathBuf>>,
    /// The source that `judge listen` copies for each problem. Only your own file may set it.
    #[cfg_attr(feature = "schema", schemars(with = "Option<PathBuf>"))]
    template: Option<Spanned<PathBuf>>,
    /// The size to which the cache is trimmed. The default is `"1GiB"`.
    cache_limit: Option<Size>,
    /// Whether the fast paths are off, as with `--cold`.
    cold: Option<bool>,
    /// Which differences in white space count when an output is compared with its answer. The
    /// default is `"tokens"`.
    compare: Option<Mode>,
    /// The absolute or relative error that is allowed in real numbers, such as `1e-6`.
    #[serde(deserialize_with = "toml_file::tolerance")]
    #[cfg_attr(feature = "schema", schemars(range(min = 0)))]
    tolerance: Option<f64>,
    /// Whether upper and lower case of ASCII letters count as equal.
    ignore_case: Option<bool>,
    /// Folders of your own headers and modules.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<PathBuf>"))]
    include: Vec<Spanned<PathBuf>>,
    /// Whether solutions use the standard streams or files. The default is `"auto"`.
    io: Option<IoMode>,
    /// A language or a dialect, or a list of them. Each becomes the first choice for its own
    /// extensions.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Names>"))]
    lang: Option<Spanned<Names>>,
    /// Whether test files are taken byte for byte, with their BOMs and CRLFs.
    raw: Option<bool>,
    /// The default limits of a solution on one case.
    limits: LimitsTable,
    /// The limits of one build.
    compiler: CompilerLimits,
    /// Each table changes the language of its name, or adds one.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Language>"))]
    languages: BTreeMap<Spanned<String>, Language>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
