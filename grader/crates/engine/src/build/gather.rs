//! Gathers the sources of one program: a file with the local modules that it imports, or a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, ErrorKind, Result};
use judge_base::os::{self, Canonical};
use judge_base::text;
use judge_model::program::{Bundle, Language, Location, SCRIPTED, SCRIPTS};

use super::Builder;
use super::folders::program_files_in;
use super::imports::Gathering;

/// A program that has been read from the disk.
#[derive(Clone)]
pub struct ReadProgram {
    pub bundle: Arc<Bundle>,
    /// The real path of each source and header, by its name in the bundle.
    pub origins: BTreeMap<PathBuf, PathBuf>,
}

/// Reads the program at `location`. Returns `None` if nothing there is in a known language.
pub fn gather(location: &Location, builder: &Builder) -> Result<Option<ReadProgram>> {
    let path = location.path.canonical().map_err(Error::input)?;
    // A link in a package's program may lead anywhere in the package. Others must stay inside.
    let bound = match &location.import_root {
        Some(root) if location.is_packaged => root,
        _ => &path,
    };
    // A `run` script may start what is already compiled.
    let keeps_build_products = location.language.as_deref() == Some(SCRIPTED);
    let own_files = if path.is_dir() {
        program_files_in(&path, bound, keeps_build_products)?
    } else {
        vec![path.clone()]
    };
    let language = match &location.language {
        Some(name) => builder.languages.named(name).map_err(|_| unknown(name))?,
        None => match builder.languages.of_folder(&own_files) {
            Some(language) => language.clone(),
            None => return Ok(None),
        },
    };

    let is_script = |file: &Path| {
        language.name == SCRIPTED && SCRIPTS.iter().any(|name| file == path.join(name))
    };
    // A single file is a source whatever its extension, since its language may have been named.
    let is_source = |file: &Path| language.is_source(file) || is_script(file) || file == path;
    let is_code = |file: &Path| is_source(file) || language.is_header(file);
    let mut gathering = Gathering::new(location, &path, &language, builder);
    for file in &own_files {
        if is_code(file) && !builder.hidden.files.contains(file) {
            gathering.add(file)?;
        }
    }
    // Only a package's programs bring files that are not code.
    if location.is_packaged {
        for file in &own_files {
            if !is_code(file) && (keeps_build_products || !os::is_compiled(file)) {
                gathering.add_data(file)?;
            }
        }
    }

    let sources: Vec<&PathBuf> = own_files.iter().filter(|file| is_source(file)).collect();
    let main = named_entry(location, &sources).or_else(|| gathering.entry_point(&sources));
    match main {
        Some(main) if gathering.files.contains_key(main) => {
            Ok(Some(into_bundle(gathering, main, location, &language)))
        }
        _ => Ok(None),
    }
}

/// Returns the source that a package names as the entry point, by its file or its module name.
fn named_entry<'a>(location: &Location, sources: &[&'a PathBuf]) -> Option<&'a PathBuf> {
    let entry = location.entry.as_deref()?;
    if entry.is_empty() {
        return None;
    }
    let module_path = entry.replace('.', "/");
    sources
        .iter()
        .copied()
        .find(|file| file.ends_with(entry) || file.with_extension("").ends_with(&module_path))
}

/// Makes a bundle of the gathered files, under relative names that compilers take.
fn into_bundle(
    gathering: Gathering<'_>,
    main: &Path,
    location: &Location,
    language: &Language,
) -> ReadProgram {
    let root = gathering.root();
    let relative = |file: &Path| plain_name(file.strip_prefix(&root).unwrap_or(file));
    let mut files: BTreeMap<_, _> = gathering
        .files
        .into_iter()
        .map(|(file, bytes)| (relative(&file), bytes))
        .collect();
    let mut origins: BTreeMap<_, _> = gathering
        .real_paths
        .into_iter()
        .map(|(file, real)| (relative(&file), real))
        .collect();
    let mut main = relative(main);
    // A compiler goes by the extension, so a file that is named as another language gets this
    // one's.
    if !language.is_source(&main)
        && let Some(extension) = language.extensions().first()
        && let Some(bytes) = files.remove(&main)
    {
        let origin = origins.remove(&main);
        main.add_extension(extension);
        files.insert(main.clone(), bytes);
        origins.extend(origin.map(|origin| (main.clone(), origin)));
    }
    let bundle = Bundle {
        language: location
            .language
            .clone()
            .unwrap_or_else(|| language.name.clone()),
        main,
        files,
    };
    ReadProgram {
        bundle: Arc::new(bundle),
        origins,
    }
}

fn unknown(language: &str) -> Error {
    Error::new(
        ErrorKind::MissingToolchain,
        format!("judge does not know the language `{language}`"),
    )
    .help("add it in judge.toml")
}

/// Returns a name that compilers take. It is UTF-8, it does not look like an option or a response
/// file, and its extension is in lower case.
fn plain_name(file: &Path) -> PathBuf {
    let name = text::slashed(file);
    let mut name = match name.strip_prefix(['-', '@']) {
        Some(rest) => PathBuf::from(format!("x{rest}")),
        None => PathBuf::from(&*name),
    };
    // An extension of one letter keeps its case, because `.c` is C and `.C` is C++.
    if let Some(extension) = name.extension()
        && extension.len() > 1
    {
        let extension = extension.to_ascii_lowercase();
        name.set_extension(extension);
    }
    name
}
