//! The libraries that a user lets programs use, and what to tell a user whose program lacks one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_model::program::Language;
use regex_lite::Regex;

/// The variables in which compilers, interpreters and the loader look for libraries.
const SEARCH_VARIABLES: [&str; 8] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "CLASSPATH",
    "NODE_PATH",
];
/// The folder under which `pip install --user` installs.
const PYTHON_USER_BASE: &str = "PYTHONUSERBASE";

/// What `--allow-read` and `--include` have named.
#[derive(Default)]
pub struct Libraries {
    /// The absolute paths that every program may read.
    pub allowed: Vec<PathBuf>,
    /// The canonical folders in which imports are looked for.
    pub included: Vec<PathBuf>,
    /// The user's search variables, cut down to the entries that programs may read.
    variables: BTreeMap<&'static str, String>,
    digest: OnceLock<Result<Digest>>,
}

impl Libraries {
    /// Fails if one of the paths does not exist.
    pub fn new(allowed: &[PathBuf], included: &[PathBuf]) -> Result<Self> {
        let mut libraries = Self::default();
        let mut readable = Vec::new();
        for path in allowed {
            readable.push(
                fs_err::canonicalize(path)
                    .map_err(|error| Error::input(error).context("--allow-read"))?,
            );
            libraries.allowed.push(std::path::absolute(path)?);
        }
        for path in included {
            let folder = path.canonicalize().ok().filter(|folder| folder.is_dir());
            let missing =
                || Error::input(format!("there is no folder {} to include", path.display()));
            libraries
                .included
                .push(folder.ok_or_else(|| missing().suggest_beside(path))?);
        }
        let if_readable = |entry: PathBuf| {
            let real = entry.canonicalize().ok()?;
            let overlaps = readable
                .iter()
                .any(|path| real.starts_with(path) || path.starts_with(&real));
            real.into_os_string()
                .into_string()
                .ok()
                .filter(|_| overlaps)
        };
        for name in SEARCH_VARIABLES {
            let value = std::env::var_os(name).unwrap_or_default();
            let entries: Vec<String> = std::env::split_paths(&value)
                .filter_map(if_readable)
                .collect();
            libraries
                .variables
                .extend((!entries.is_empty()).then(|| (name, entries.join(":"))));
        }
        let named_base = std::env::var_os(PYTHON_USER_BASE).map(PathBuf::from);
        let base = named_base.or_else(|| Some(std::env::home_dir()?.join(".local")));
        libraries.variables.extend(
            base.and_then(if_readable)
                .map(|base| (PYTHON_USER_BASE, base)),
        );
        Ok(libraries)
    }

    /// Adds the search variables to a program's environment, after the entries that its language sets.
    pub fn extend_environment(&self, environment: &mut BTreeMap<String, String>) {
        for (&name, entries) in &self.variables {
            match environment.get_mut(name) {
                Some(_) if name == PYTHON_USER_BASE => {}
                Some(value) => *value = format!("{value}:{entries}"),
                None => drop(environment.insert(name.into(), entries.clone())),
            }
        }
    }

    /// A hash that changes when a readable file or a search variable does. The files are scanned only once.
    pub fn digest(&self) -> Result<Digest> {
        let stamp = |file: PathBuf| {
            let metadata = file.metadata().ok()?;
            Some((
                metadata.len(),
                metadata.modified().ok(),
                file.into_os_string(),
            ))
        };
        let scan = || {
            let stamps: Vec<_> = super::files_under(&self.allowed)
                .into_iter()
                .filter_map(stamp)
                .collect();
            Digest::of(&(stamps, &self.variables))
        };
        self.digest.get_or_init(scan).clone()
    }
}

/// If a compiler's or an interpreter's message says that an import is missing, returns how to supply it.
pub fn missing_import_help(message: &str) -> Option<&'static str> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| {
        let signs = [
            r"fatal error: .*(No such file or directory|file not found)",
            r"ModuleNotFoundError",
            r"Cannot find (module|package)",
            r"error: package \S+ does not exist",
            r"Can't find unit",
        ];
        Regex::new(&signs.join("|")).expect("the patterns are valid")
    });
    let crate_signs = [
        "unlinked crate",
        "can't find crate",
        "missing crate",
        "undeclared crate",
    ];
    static JSON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"Cannot find module '[^'\n]*\.json'").expect("the pattern is valid")
    });
    if JSON.is_match(message) {
        Some(
            "to import a .json file, set `headers = [\"json\"]` under [languages.javascript] in judge.toml",
        )
    } else if MODULE.is_match(message) {
        Some(
            "give --include DIR for your own headers and modules, or --allow-read DIR for an installed library",
        )
    } else if crate_signs.iter().any(|sign| message.contains(sign)) {
        Some(
            "to use a crate, make the source a binary of a Cargo project, and put a judge.toml beside its Cargo.toml",
        )
    } else {
        None
    }
}

/// If a compiler's message says that an included file is missing, and the language may not import
/// files with its extension, returns how to allow them.
pub fn unlisted_header_help(message: &str, language: &Language) -> Option<String> {
    static MISSING_FILE: LazyLock<Regex> = LazyLock::new(|| {
        // These are the words of GCC, Clang and Free Pascal.
        let signs = [
            r"fatal error: (.+): No such file or directory",
            r"fatal error: '(.+)' file not found",
            r#"Cannot open include file "(.+)""#,
        ];
        Regex::new(&signs.join("|")).expect("the patterns are valid")
    });
    let groups = MISSING_FILE.captures(message)?;
    let file = Path::new(groups.iter().skip(1).flatten().next()?.as_str());
    if language.is_source(file) || language.is_header(file) {
        return None;
    }
    Some(format!(
        "a .{0} file is not a header; to include one, add \"{0}\" to `headers` under [languages.{1}] in judge.toml (test files are never included)",
        file.extension()?.display(),
        language.name
    ))
}
