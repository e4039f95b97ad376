//! Gathers the sources of one program: a file with the local modules that it imports, or a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::imports::{Gathering, files_in};
use super::{ELF, Language, Languages, Location, SCRIPTED, SCRIPTS};
use crate::cache::Digest;
use crate::error::{Error, Fault, Result};
use crate::sandbox::Secrets;

/// All that a compiler gets to see, so its hash is the hash of the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub language: String,
    pub main: PathBuf,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bundle {
    /// `None` if nothing there is in a known language.
    pub fn gather(location: &Location, languages: &Languages, secrets: &Secrets) -> Result<Option<Self>> {
        let path = fs_err::canonicalize(&location.path).map_err(Error::input)?;
        let bound = location.fence.as_deref().filter(|_| location.is_packaged).unwrap_or(&path);
        let own = if path.is_dir() { files_in(&path, bound)? } else { vec![path.clone()] };
        let named = location.language.as_deref().map(|name| languages.named(name).map_err(|_| unknown(name)));
        let Some(language) = &named.transpose()?.or_else(|| commonest_language(&own, languages).cloned()) else {
            return Ok(None);
        };
        let is_script = |file: &Path| language.name == SCRIPTED && SCRIPTS.iter().any(|name| file == path.join(name));
        // A language that is named outright takes a lone file whatever its extension.
        let is_source = |file: &Path| language.is_source(file) || is_script(file) || file == path;
        let mut gathering = Gathering::new(location, &path, language, secrets);
        let is_code = |file: &&PathBuf| is_source(file) || language.is_header(file);
        for file in own.iter().filter(is_code).filter(|file| !secrets.files.contains(*file)) {
            gathering.add(file)?;
        }
        for file in own.iter().filter(|file| location.is_packaged && !is_code(file)) {
            gathering.add_data(file)?;
        }
        let sources: Vec<&PathBuf> = own.iter().filter(|file| is_source(file)).collect();
        let is_entry = |file: &&&PathBuf| {
            let entry = location.entry.as_deref().unwrap_or_default();
            !entry.is_empty() && (file.ends_with(entry) || file.with_extension("").ends_with(entry.replace('.', "/")))
        };
        let main = match sources.iter().find(is_entry) {
            Some(&entry) => entry.clone(),
            None if sources.is_empty() => return Ok(None),
            None => gathering.entry_point(&sources).clone(),
        };
        let root = common_folder(gathering.files.keys().chain([&main]));
        let relative = |file: &Path| plain_name(file.strip_prefix(&root).unwrap_or(file));
        let files = gathering.files.into_iter().map(|(file, bytes)| (relative(&file), bytes)).collect();
        Ok(Some(Self { language: language.name.clone(), main: relative(&main), files }))
    }

    pub fn is_compiled(&self) -> bool {
        self.files.get(&self.main).is_some_and(|bytes| bytes.starts_with(ELF))
    }

    pub fn digest(&self) -> Result<Digest> {
        let files: Vec<_> = self.files.iter().map(|(name, bytes)| (name, Digest::of_bytes(bytes))).collect();
        Digest::of(&(&self.language, &self.main, files))
    }

    /// The sources to name to a compiler: the main one, then those that no other includes as text.
    pub fn units(&self, language: &Language) -> Vec<&Path> {
        let texts: Vec<_> = self.files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
        let included: BTreeSet<_> =
            texts.iter().flat_map(|text| language.imports(text)).flat_map(|name| Path::new(name).file_name()).collect();
        let is_unit = |file: &&PathBuf| {
            language.is_source(file)
                && **file != self.main
                && !file.file_name().is_some_and(|name| included.contains(name))
        };
        [&self.main].into_iter().chain(self.files.keys().filter(is_unit)).map(PathBuf::as_path).collect()
    }
}

fn unknown(language: &str) -> Error {
    Error::new(Fault::MissingToolchain, format!("judge does not know the language `{language}`"))
        .remedy("add it in judge.toml")
}

fn commonest_language<'a>(files: &[PathBuf], languages: &'a Languages) -> Option<&'a Arc<Language>> {
    let found: Vec<&Arc<Language>> = files.iter().filter_map(|file| languages.of_file(file)).collect();
    found.iter().rev().max_by_key(|language| found.iter().filter(|other| Arc::ptr_eq(other, language)).count()).copied()
}

fn common_folder<'a>(mut files: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let mut folder = files.next().and_then(|file| file.parent()).unwrap_or(Path::new("/")).to_owned();
    for file in files {
        while !file.starts_with(&folder) && folder.pop() {}
    }
    folder
}

/// A name that compilers take: UTF-8, no option or response file, and with its extension in lower case.
fn plain_name(file: &Path) -> PathBuf {
    let name = file.to_string_lossy();
    let mut name =
        PathBuf::from(name.strip_prefix(['-', '@']).map_or_else(|| name.to_string(), |rest| format!("x{rest}")));
    if let Some(extension) =
        name.extension().filter(|extension| extension.len() > 1).map(|extension| extension.to_ascii_lowercase())
    {
        name.set_extension(extension);
    }
    name
}
