//! Gathers the sources of one program: a file with the local modules that it imports, or a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::text;
use judge_model::program::{Bundle, ELF, Language, Languages, Location, SCRIPTED, SCRIPTS};

use super::Builder;
use super::imports::{Gathering, files_in};

/// `None` if nothing there is in a known language.
pub fn gather(location: &Location, builder: &Builder) -> Result<Option<Bundle>> {
    let path = fs_err::canonicalize(&location.path).map_err(Error::input)?;
    let bound = location
        .import_root
        .as_deref()
        .filter(|_| location.is_packaged)
        .unwrap_or(&path);
    // A `run` script may start what is already compiled.
    let keeps_build_products = location.language.as_deref() == Some(SCRIPTED);
    let own = if path.is_dir() {
        files_in(&path, bound, keeps_build_products)?
    } else {
        vec![path.clone()]
    };
    let named = location
        .language
        .as_deref()
        .map(|name| builder.languages.named(name).map_err(|_| unknown(name)));
    let Some(language) = &named
        .transpose()?
        .or_else(|| commonest_language(&own, &builder.languages).cloned())
    else {
        return Ok(None);
    };

    let is_script = |file: &Path| {
        language.name == SCRIPTED && SCRIPTS.iter().any(|name| file == path.join(name))
    };
    // A language that is named outright takes a lone file whatever its extension.
    let is_source = |file: &Path| language.is_source(file) || is_script(file) || file == path;
    let mut gathering = Gathering::new(location, &path, language, builder);
    let is_code = |file: &&PathBuf| is_source(file) || language.is_header(file);
    for file in own
        .iter()
        .filter(is_code)
        .filter(|file| !builder.hidden.files.contains(*file))
    {
        gathering.add(file)?;
    }
    let is_data =
        |file: &&PathBuf| !is_code(file) && (keeps_build_products || !text::starts_with(file, ELF));
    for file in own
        .iter()
        .filter(|file| location.is_packaged && is_data(file))
    {
        gathering.add_data(file)?;
    }
    let sources: Vec<&PathBuf> = own.iter().filter(|file| is_source(file)).collect();
    let is_entry = |file: &&&PathBuf| {
        let entry = location.entry.as_deref().unwrap_or_default();
        !entry.is_empty()
            && (file.ends_with(entry) || file.with_extension("").ends_with(entry.replace('.', "/")))
    };
    let Some(main) = sources
        .iter()
        .find(is_entry)
        .copied()
        .or_else(|| gathering.entry_point(&sources))
    else {
        return Ok(None);
    };
    let root = if gathering.files.contains_key(main) {
        gathering.root()
    } else {
        return Ok(None);
    };
    let relative = |file: &Path| plain_name(file.strip_prefix(&root).unwrap_or(file));
    let mut files: BTreeMap<_, _> = gathering
        .files
        .into_iter()
        .map(|(file, bytes)| (relative(&file), bytes))
        .collect();
    let mut main = relative(main);
    // A compiler goes by the extension, so a file that is named as another language gets this one's.
    if let Some(extension) = language
        .extensions()
        .first()
        .filter(|_| !language.is_source(&main))
        && let Some(bytes) = files.remove(&main)
    {
        main.add_extension(extension);
        files.insert(main.clone(), bytes);
    }
    Ok(Some(Bundle {
        language: location
            .language
            .clone()
            .unwrap_or_else(|| language.name.clone()),
        main,
        files,
    }))
}

fn unknown(language: &str) -> Error {
    Error::new(
        ErrorKind::MissingToolchain,
        format!("judge does not know the language `{language}`"),
    )
    .help("add it in judge.toml")
}

fn commonest_language<'a>(
    files: &[PathBuf],
    languages: &'a Languages,
) -> Option<&'a Arc<Language>> {
    let found: Vec<&Arc<Language>> = files
        .iter()
        .filter_map(|file| languages.of_file(file))
        .collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for language in &found {
        *counts.entry(&language.name).or_default() += 1;
    }
    found
        .into_iter()
        .rev()
        .max_by_key(|language| counts[language.name.as_str()])
}

/// A name that compilers take: UTF-8, no option or response file, and with its extension in lower case.
fn plain_name(file: &Path) -> PathBuf {
    let name = file.to_string_lossy();
    let mut name = PathBuf::from(
        name.strip_prefix(['-', '@'])
            .map_or_else(|| name.to_string(), |rest| format!("x{rest}")),
    );
    if let Some(extension) = name
        .extension()
        .filter(|extension| extension.len() > 1)
        .map(|extension| extension.to_ascii_lowercase())
    {
        name.set_extension(extension);
    }
    name
}
