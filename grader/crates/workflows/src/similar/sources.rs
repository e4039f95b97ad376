//! Reads the files that are compared: a person's sources with their own modules, and the templates.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::litter::{is_build_product, is_litter};
use judge_base::os::Canonical;
use judge_base::text;
use judge_formats::class::Person;
use judge_model::program::{Language, Languages};
use judge_model::report::SourceFile;
use judge_similarity::lexer::{Lexer, Token};

/// The size of the largest file that is compared.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A file that has been read.
pub struct Code {
    /// Its path and its text.
    pub file: SourceFile,
    /// Its language, which for a header is that of the source that includes it.
    pub language: Arc<Language>,
}

/// The lexers of the languages that have been met.
#[derive(Default)]
pub struct Lexers(HashMap<String, Lexer>);

impl Lexers {
    /// Returns the tokens of each file.
    pub fn tokens(&mut self, files: &[Code]) -> Vec<Vec<Token>> {
        let lex = |Code { file, language }: &Code| {
            let lexer = self.0.entry(language.name.clone());
            lexer
                .or_insert_with(|| Lexer::of(language))
                .tokens(&file.text)
        };
        files.iter().map(lex).collect()
    }
}

impl Code {
    /// Reads the file at `path` in `folder`. The error does not name the file if it is too large.
    pub fn read(folder: &Path, path: &Path, language: &Arc<Language>) -> Result<Self> {
        let (bytes, goes_on) = text::cleaned_start(&folder.join(path), MAX_FILE_BYTES)?;
        if goes_on {
            return Err(Error::input("larger than 1 MiB"));
        }
        Ok(Self {
            file: SourceFile {
                path: text::slashed(path),
                text: String::from_utf8_lossy(&bytes).into_owned(),
            },
            language: language.clone(),
        })
    }

    /// Returns the person's headers that this file includes, and those of the `spare` sources that
    /// it uses. A source is matched by its stem, so `#include "heap.h"` brings `heap.c` too.
    pub fn modules(&self, path: &Path, person: &Person, spare: &[&Path]) -> Vec<PathBuf> {
        let language = &self.language;
        // Most files use nothing of the person's, and the patterns are slow.
        let is_include =
            |line: &str| line.contains('"') && line.contains('#') || line.contains("{$");
        let may_include = language.has_headers() && self.file.text.lines().any(is_include);
        if spare.is_empty() && !may_include {
            return Vec::new();
        }
        let code = language.without_comments(self.file.text.as_bytes());
        let imports = language.imports(&code);
        // Java and its like use a neighbour without importing it.
        let names_modules = language.has_headers() || !language.modules().is_empty();
        let mentions = if names_modules {
            imports.join(" ")
        } else {
            code.clone()
        };
        let words: HashSet<String> = mentions
            .split(|c: char| !c.is_alphanumeric() && c != '_' && (c != '-' || !names_modules))
            .map(str::to_lowercase)
            .collect();
        let is_used = |file: &&&Path| words.contains(&stem(file));
        let header = |name: &&str| {
            let beside = person.folder.join(path).with_file_name(name);
            let real = [beside, person.folder.join(name)]
                .into_iter()
                .find_map(|place| place.canonical().ok())?;
            let inside = real.strip_prefix(&person.folder).ok()?;
            (language.is_header(inside) && real.is_file()).then(|| inside.to_owned())
        };
        let sources = spare.iter().filter(is_used).map(|file| file.to_path_buf());
        imports.iter().filter_map(header).chain(sources).collect()
    }
}

/// Returns a file's name without its extension, in lower case.
pub fn stem(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default();
    stem.to_string_lossy().to_lowercase()
}

/// Reads the sources and headers that `--template` names. Each path is a file or a folder.
pub fn read_templates(paths: &[PathBuf], languages: &Languages) -> Result<Vec<Code>> {
    let mut templates = Vec::new();
    for path in paths {
        if !path.exists() {
            let message = format!("there is no template {}", text::path(path));
            return Err(Error::input(message).suggest_beside(path));
        }
        let known = templates.len();
        let walk = walkdir::WalkDir::new(path).follow_links(true).into_iter();
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !(is_litter(entry.path()) || is_build_product(entry.path()))
        };
        for entry in walk.filter_entry(is_wanted) {
            let file = entry.map_err(Error::input)?.into_path();
            let of_header = || languages.iter().find(|it| it.is_header(&file));
            if let Some(language) = languages.of_file(&file).or_else(of_header)
                && file.is_file()
            {
                let code = Code::read(Path::new(""), &file, language);
                templates.push(code.map_err(|error| Error::input(error.message).in_file(&file))?);
            }
        }
        if templates.len() == known {
            let message = format!("the template {} holds no source", text::path(path));
            let help = "give a source with its usual extension, or a folder of them";
            return Err(Error::input(message).help(help));
        }
    }
    Ok(templates)
}
