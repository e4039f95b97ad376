//! What a problem does to a program's sources before they are built: it may add files, fill in constants, and
//! refuse some.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::text;
use judge_base::units::Size;
use regex_lite::{Captures, Regex};
use serde::Serialize;

use super::{Bundle, Language};

pub type Files = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct BuildOverrides {
    /// By language, the files that go beside the main source. They replace any of the same name.
    pub overlays: BTreeMap<String, Files>,
    /// For the languages that have none.
    pub default_overlay: Files,
    /// Each replaces its name in double braces.
    pub constants: BTreeMap<String, String>,
    /// Languages to use instead of others, where they are installed.
    pub preferences: BTreeMap<String, String>,
    /// The only languages that are allowed.
    pub languages: Option<Vec<String>>,
    pub most_bytes: Option<u64>,
    pub compile_time: Option<Duration>,
    pub compile_memory: Option<u64>,
    /// Files that lie beside the main source, for it to include or import. None is compiled by itself.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub includes: Files,
    // Kept submissions store a hash of the serialised fields, so the fields below are left out of it.
    /// The language or dialect that the user names. It applies to the programs of its own family.
    #[serde(skip)]
    pub language: Option<String>,
    /// By language, the dialect that the package names. No other is tried.
    #[serde(skip)]
    pub dialects: BTreeMap<String, String>,
    /// By language, the dialect of the format's own tools. The others are tried if a source does not compile in it.
    #[serde(skip)]
    pub default_dialects: BTreeMap<String, String>,
    /// Whether the program's files are also in the folder in which it runs.
    #[serde(skip)]
    pub in_work_folder: bool,
}

/// The name under which a grader that is a script imports the solution.
const SOLUTION_MODULE: &str = "solution";

impl BuildOverrides {
    /// Why the problem does not take these sources, if it does not.
    pub fn objection(&self, bundle: &Bundle, language: &Language) -> Option<String> {
        if let Some(allowed) = self
            .languages
            .as_ref()
            .filter(|allowed| !allowed.iter().any(|name| language.is(name)))
        {
            return Some(format!(
                "the problem allows only {}, not {}",
                text::list(allowed, 12),
                language.name
            ));
        }
        let size = bundle.files.values().map(|bytes| bytes.len() as u64).sum();
        let most = self.most_bytes.filter(|&most| size > most)?;
        Some(format!(
            "the source has {}; the problem's limit is {}",
            Size(size),
            Size(most)
        ))
    }

    /// The language in the dialect that the problem wants. `None` if the problem wants none, or one is chosen already.
    pub fn dialect(&self, language: &Language) -> Option<Language> {
        let family = language.family();
        let named = self
            .dialects
            .get(family)
            .and_then(|name| language.only_in(name));
        named.or_else(|| language.defaulting_to(self.default_dialects.get(family)?))
    }

    /// The sources with the problem's files and constants.
    pub fn apply(&self, mut bundle: Bundle, language: &Language) -> Bundle {
        self.add_overlay(&mut bundle, language);
        self.add_includes(&mut bundle, language);

        if !self.constants.is_empty() {
            for bytes in bundle.files.values_mut() {
                // Not by `str`, since a source may be in any encoding.
                let pieces = bytes.utf8_chunks().map(|chunk| {
                    [
                        fill_constants(chunk.valid(), &self.constants).as_bytes(),
                        chunk.invalid(),
                    ]
                    .concat()
                });
                *bytes = pieces.flatten().collect();
            }
        }
        bundle
    }

    /// The files that the problem adds to every program in this language.
    pub fn overlay(&self, language: &Language) -> &Files {
        let own = self
            .overlays
            .iter()
            .find(|(name, _)| language.is(name))
            .map(|(_, files)| files);
        own.unwrap_or(&self.default_overlay)
    }

    /// A grader among the added files becomes the entry point.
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

    fn add_includes(&self, bundle: &mut Bundle, language: &Language) {
        let folder = bundle.main.parent().unwrap_or(Path::new("")).to_owned();
        // A compiler would be handed such a source to compile, unless another file includes it as text.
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

/// Unknown names stay as they are.
pub fn fill_constants(text: &str, constants: &BTreeMap<String, String>) -> String {
    static NAME: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"\{\{([\w.]+)\}\}").expect("the pattern is valid"));
    let value = |found: &Captures<'_>| {
        constants
            .get(&found[1])
            .map_or(&found[0], String::as_str)
            .to_owned()
    };
    NAME.replace_all(text, value).into_owned()
}
