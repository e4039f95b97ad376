//! The changes that a problem makes to a program before it is built. It may add files, fill in
//! constants, or refuse the program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use judge_base::patterns::pattern;
use judge_base::text;
use judge_base::units::Size;
use regex_lite::{Captures, Regex};
use serde::Serialize;

use super::{Bundle, Language};

/// The contents of some files, by their relative paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The changes that a problem makes to the build of a program.
///
/// Its serialised form is [frozen](crate#frozen-forms).
#[derive(Clone, Debug, Default, Serialize)]
pub struct BuildOverrides {
    /// For each language, the files that are put beside the main source. They replace any of the
    /// same name.
    pub overlays: BTreeMap<String, Files>,
    /// The files that are added for a language that has no entry in `overlays`.
    pub default_overlay: Files,
    /// The values that replace `{{NAME}}` in the sources, by name.
    pub constants: BTreeMap<String, String>,
    /// For each language, another one to use in its place if that is installed, such as PyPy for
    /// Python.
    pub preferences: BTreeMap<String, String>,
    /// The only languages that are allowed, or `None` if all are.
    pub languages: Option<Vec<String>>,
    /// The limit on the total size of the sources.
    #[serde(rename = "most_bytes")]
    pub max_bytes: Option<u64>,
    /// The limit on the compiler's time.
    pub compile_time: Option<Duration>,
    /// The limit on the compiler's memory, in bytes.
    pub compile_memory: Option<u64>,
    /// Files that are put beside the main source, for it to include or import. None of them is
    /// compiled by itself.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub includes: Files,
    /// The name under which the graders of a function task import the solution, unless they import
    /// `solution`. Only such a task has one, and it takes nothing but sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution_module: Option<String>,
    /// The macros that are defined for C, C++ and Pascal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub defines: Vec<String>,
    // The fields below are not serialised, because the hashes of kept submissions do not have them.
    /// The language or dialect that the user names. It applies to the programs of its own family.
    #[serde(skip)]
    pub language: Option<String>,
    /// For each language, the dialect that the package names. No other is tried.
    #[serde(skip)]
    pub dialects: BTreeMap<String, String>,
    /// For each language, the dialect that the format's own tools use. The others are tried if a
    /// source does not compile in it.
    #[serde(skip)]
    pub default_dialects: BTreeMap<String, String>,
    /// Whether the program's files are also in the folder in which it runs.
    #[serde(skip)]
    pub in_work_folder: bool,
}

/// The name under which a grader that is a script imports the solution.
pub(super) const SOLUTION_MODULE: &str = "solution";

impl BuildOverrides {
    /// Returns why the problem refuses these sources, or `None` if it takes them.
    pub fn objection(&self, bundle: &Bundle, language: &Language) -> Option<String> {
        if let Some(allowed) = &self.languages
            && !allowed.iter().any(|name| language.is(name))
        {
            let rule = match self.solution_module {
                Some(_) => "has a grader only for",
                None => "allows only",
            };
            return Some(format!(
                "the problem {rule} {}, not {}",
                text::list(allowed, 12),
                language.name
            ));
        }
        let size = bundle.files.values().map(|bytes| bytes.len() as u64).sum();
        match self.max_bytes {
            Some(limit) if size > limit => Some(format!(
                "the source has {}; the problem's limit is {}",
                Size(size),
                Size(limit)
            )),
            _ => None,
        }
    }

    /// Returns the language in the dialect that the problem wants. Returns `None` if the problem
    /// wants none, or if another has been chosen already.
    pub fn dialect(&self, language: &Language) -> Option<Language> {
        let family = language.family();
        if let Some(name) = self.dialects.get(family)
            && let Some(only) = language.only_in(name)
        {
            return Some(only);
        }
        language.defaulting_to(self.default_dialects.get(family)?)
    }

    /// Returns the sources with the problem's files added and its constants filled in.
    pub fn apply(&self, mut bundle: Bundle, language: &Language) -> Bundle {
        match &self.solution_module {
            Some(module) => {
                super::grader::link(&mut bundle, language, self.overlay(language), module)
            }
            None => self.add_overlay(&mut bundle, language),
        }
        self.add_includes(&mut bundle, language);

        if !self.constants.is_empty() {
            for bytes in bundle.files.values_mut() {
                // A source may be in any encoding, so the bytes that are not UTF-8 are kept as they
                // are.
                let mut filled = Vec::with_capacity(bytes.len());
                for chunk in bytes.utf8_chunks() {
                    filled.extend(fill_constants(chunk.valid(), &self.constants).as_bytes());
                    filled.extend(chunk.invalid());
                }
                *bytes = filled;
            }
        }
        bundle
    }

    /// Returns the files that the problem adds to every program in this language.
    pub fn overlay(&self, language: &Language) -> &Files {
        let own = self
            .overlays
            .iter()
            .find(|(name, _)| language.is(name))
            .map(|(_, files)| files);
        own.unwrap_or(&self.default_overlay)
    }

    /// Adds the files of the overlay. If one of them is a grader, it becomes the main source.
    fn add_overlay(&self, bundle: &mut Bundle, language: &Language) {
        let solution = bundle.main.clone();
        let folder = solution.parent().unwrap_or(Path::new(""));
        for (name, bytes) in self.overlay(language) {
            if language.is_source(name) {
                let stem = name.file_stem().unwrap_or_default().to_string_lossy();
                let code = language.without_comments(bytes);
                let is_solution = |name: &&str| name.split(' ').next() == Some(SOLUTION_MODULE);
                let imports_solution =
                    language.is_script() && language.imports(&code).iter().any(is_solution);
                let module = folder
                    .join(SOLUTION_MODULE)
                    .with_extension(name.extension().unwrap_or_default());
                if imports_solution
                    && !bundle.files.contains_key(&module)
                    && let Some(source) = bundle.files.remove(&solution)
                {
                    bundle.files.insert(module, source);
                }
                let has_main = !language.is_script() && language.has_main(&code);
                if imports_solution
                    || has_main
                    || stem.trim_matches('_').eq_ignore_ascii_case("main")
                {
                    bundle.main = folder.join(name);
                }
            }
            bundle.files.insert(folder.join(name), bytes.clone());
        }
    }

    /// Adds the files of `includes`, apart from sources that nothing includes.
    fn add_includes(&self, bundle: &mut Bundle, language: &Language) {
        let folder = bundle.main.parent().unwrap_or(Path::new("")).to_owned();
        // The compiler would be given such a source to compile, so it is added only once another
        // file includes it as text.
        let would_be_compiled = |name: &Path| {
            language.is_source(name) && language.modules().is_empty() && !super::java::is_java(name)
        };
        let mut waiting: Vec<_> = self
            .includes
            .iter()
            .filter(|(name, _)| folder.join(name) != bundle.main)
            .collect();
        while !waiting.is_empty() {
            let included = bundle.included_names(language);
            let ready: Vec<_> = waiting
                .extract_if(.., |(name, _)| {
                    !would_be_compiled(name) || included.contains(*name)
                })
                .collect();
            if ready.is_empty() {
                break;
            }
            bundle.files.extend(
                ready
                    .into_iter()
                    .map(|(name, bytes)| (folder.join(name), bytes.clone())),
            );
        }
    }
}

/// Replaces each `{{NAME}}` in a text with the constant of that name. Unknown names stay as they
/// are.
pub fn fill_constants(text: &str, constants: &BTreeMap<String, String>) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{([\w.]+)\}\}"));
    let value = |found: &Captures<'_>| {
        constants
            .get(&found[1])
            .map_or(&found[0], String::as_str)
            .to_owned()
    };
    NAME.replace_all(text, value).into_owned()
}
