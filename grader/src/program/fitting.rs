//! What a problem does to a program's sources before they are built: it may add files, fill in constants, and
//! refuse some.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex_lite::{Captures, Regex};
use serde::Serialize;

use super::{Bundle, Language};
use crate::text;
use crate::units::Size;

pub type Files = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Fitting {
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
}

impl Fitting {
    /// Why the problem does not take these sources, if it does not.
    pub fn objection(&self, bundle: &Bundle, language: &Language) -> Option<String> {
        if let Some(allowed) = self.languages.as_ref().filter(|allowed| !allowed.iter().any(|name| language.is(name))) {
            return Some(format!("the problem allows only {}, not {}", text::list(allowed, 12), language.name));
        }
        let size = bundle.files.values().map(|bytes| bytes.len() as u64).sum();
        let most = self.most_bytes.filter(|&most| size > most)?;
        Some(format!("the source has {}; the problem's limit is {}", Size(size), Size(most)))
    }

    pub fn apply(&self, mut bundle: Bundle, language: &Language) -> Bundle {
        let own = self.overlays.iter().find(|(name, _)| language.is(name)).map(|(_, files)| files);
        let folder = bundle.main.parent().unwrap_or(Path::new("")).to_owned();
        for (name, bytes) in own.unwrap_or(&self.default_overlay) {
            let stem = name.file_stem().unwrap_or_default().to_string_lossy();
            let has_main = || !language.is_script() && language.has_main(&String::from_utf8_lossy(bytes));
            if language.is_source(name) && (stem.trim_matches('_').eq_ignore_ascii_case("main") || has_main()) {
                bundle.main = folder.join(name);
            }
            bundle.files.insert(folder.join(name), bytes.clone());
        }
        if !self.constants.is_empty() {
            for bytes in bundle.files.values_mut() {
                // Not by `str`, since a source may be in any encoding.
                let pieces = bytes
                    .utf8_chunks()
                    .map(|chunk| [fill_constants(chunk.valid(), &self.constants).as_bytes(), chunk.invalid()].concat());
                *bytes = pieces.flatten().collect();
            }
        }
        bundle
    }
}

/// Unknown names stay as they are.
pub fn fill_constants(text: &str, constants: &BTreeMap<String, String>) -> String {
    static NAME: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"\{\{([\w.]+)\}\}").expect("the pattern is valid"));
    let value = |found: &Captures<'_>| constants.get(&found[1]).map_or(&found[0], String::as_str).to_owned();
    NAME.replace_all(text, value).into_owned()
}
