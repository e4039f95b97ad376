//! Builds a binary or an example of the workspace's own Cargo project.
//!
//! Cargo runs outside the sandbox: it needs its registry and target folder, and the project is the
//! user's own. It is asked only when a file that the last build read has changed, since even an
//! idle Cargo takes longer than most problems' cases.

mod freshness;
mod invocation;
mod kept;
mod project;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_model::program::CargoTarget;

use super::builder::{BUILD_RULES_VERSION, Builder};
use super::outcome::Compiled;
use super::toolchain::{Tool, Toolchains};
use freshness::{SourceHashes, hash_sources, modified};
use invocation::Invocation;

pub use project::CargoProject;

/// The name of the executable in its cache entry.
pub const EXECUTABLE: &str = "solution";
const MANIFEST: &str = "Cargo.toml";
/// The files that can change a build from any folder above its sources.
const SETTINGS: [&str; 5] = [
    MANIFEST,
    "Cargo.lock",
    ".cargo/config.toml",
    "rust-toolchain.toml",
    "build.rs",
];

/// A target that Cargo has built.
pub struct Build {
    /// The cache entry that holds the executable.
    pub entry: Entry,
    /// The files on which the executable depends. Some of them may not exist.
    sources: BTreeSet<PathBuf>,
}

/// Returns Cargo, or an error that says how to install it.
pub fn find(toolchains: &Toolchains) -> Result<Tool> {
    let missing = || {
        Error::new(ErrorKind::MissingToolchain, "`cargo` is not installed")
            .help("install Rust with rustup")
    };
    toolchains.find("cargo").ok_or_else(missing)
}

/// Builds a target, or finds its build in the cache. It calls `on_compile` before it runs Cargo.
pub fn build(
    target: &CargoTarget,
    cargo: &Tool,
    builder: &Builder,
    on_compile: &dyn Fn(),
) -> Result<Compiled<Build>> {
    let cache = &builder.cache;
    let identity = (
        BUILD_RULES_VERSION,
        target,
        builder.debug,
        cargo,
        std::env::var("RUSTFLAGS").ok(),
    );
    // This entry remembers which files the last build of the target has read.
    let record = cache.find_or_make("cargo", &Digest::of(&identity)?, |_| Ok(()))?;
    let sources_file = record.path.join("sources.json");
    let key = |hashes: &SourceHashes| Digest::of(&(&identity, hashes));
    let last_sources: Option<BTreeSet<PathBuf>> = std::fs::read(&sources_file)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok());
    let mut hashes_before = SourceHashes::new();
    if let Some(sources) = last_sources {
        hashes_before = hash_sources(&sources);
        if let Some(entry) = cache.find("build", &key(&hashes_before)?)? {
            return Ok(Compiled::Done(Build { entry, sources }));
        }
    }

    on_compile();
    // Targets of two packages may have the same output file, and cleaning a package removes all of
    // its programs. So only one target of a project is built and copied at a time.
    let project = cache.find_or_make("cargo", &Digest::of(&target.folder)?, |_| Ok(()))?;
    let lock = std::fs::File::create(project.path.join("lock"))?;
    lock.lock()?;

    let started = SystemTime::now();
    let invocation = Invocation {
        target,
        cargo,
        debug: builder.debug,
        is_copy: cache.holds(&target.folder),
    };
    let report = invocation.build_from_current_sources()?;
    let executable = match report.executable(target)? {
        Compiled::Done(executable) => executable,
        Compiled::Failed(message) => return Ok(Compiled::Failed(message)),
    };
    let sources = sources_of(target, &executable)?;
    let hashes = hash_sources(&sources);
    // Cargo may have read a file before it changed, so such a build must not be found by the file's
    // present content.
    let has_changed_meanwhile = |(file, hash): (&PathBuf, &Option<String>)| {
        let was_saved =
            modified(file).is_some_and(|saved| (started..=SystemTime::now()).contains(&saved));
        let was_replaced = hashes_before.get(file).is_some_and(|before| before != hash);
        !file.ends_with("Cargo.lock") && (was_saved || was_replaced)
    };
    let mut built_key = key(&hashes)?;
    if hashes.iter().any(has_changed_meanwhile) {
        built_key = Digest::of(&(built_key, started))?;
    } else {
        for artifact in &report.artifacts {
            artifact.record(&hashes)?;
        }
    }
    let entry = cache.find_or_make("build", &built_key, |folder| {
        fs_err::copy(&executable, folder.join(EXECUTABLE))?;
        Ok(())
    })?;
    fs_err::write(
        sources_file,
        serde_json::to_vec(&sources).map_err(Error::input)?,
    )?;
    Ok(Compiled::Done(Build { entry, sources }))
}

/// Returns the sources that Cargo lists beside the executable, and the settings of every folder
/// above them.
fn sources_of(target: &CargoTarget, executable: &Path) -> Result<BTreeSet<PathBuf>> {
    // The list is a rule for Make, in which a backslash marks a space that is part of a name.
    let rule = fs_err::read_to_string(executable.with_extension("d"))?.replace("\\ ", "\0");
    let listed = rule
        .lines()
        .next()
        .and_then(|line| line.split_once(": "))
        .map_or("", |(_, sources)| sources);
    let mut sources: BTreeSet<PathBuf> = listed
        .split_whitespace()
        .map(|file| target.folder.join(file.replace('\0', " ")))
        .collect();
    let folders: BTreeSet<PathBuf> = sources
        .iter()
        .flat_map(|file| file.ancestors().skip(1))
        .chain([&*target.folder])
        .map(Path::to_owned)
        .collect();
    sources.extend(
        folders
            .iter()
            .flat_map(|folder| SETTINGS.map(|name| folder.join(name))),
    );
    Ok(sources)
}
