//! Builds a binary or an example of the workspace's own Cargo project.
//!
//! Cargo runs outside the sandbox: it needs its registry and target folder, and the project is the user's own.
//! It is asked only when a file that the last build read has changed, since even an idle Cargo takes longer than
//! most problems' cases.

mod kept;
mod project;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_model::program::CargoTarget;
use serde::Deserialize;

use super::Builder;
use super::toolchain::{Tool, Toolchains};

pub use project::CargoProject;

/// The name of the executable in its cache entry.
pub const EXECUTABLE: &str = "solution";
const MANIFEST: &str = "Cargo.toml";
const SETTINGS: [&str; 5] = [
    MANIFEST,
    "Cargo.lock",
    ".cargo/config.toml",
    "rust-toolchain.toml",
    "build.rs",
];

/// Targets of two packages may have the same name, and so the same output file. One is built and copied at a time.
static BUILDING: Mutex<()> = Mutex::new(());

/// A target that Cargo has built.
pub struct Build {
    /// The cache entry that holds the executable.
    pub entry: Entry,
    /// The files on which the executable depends. Some of them may not exist.
    sources: BTreeSet<PathBuf>,
}

#[derive(Deserialize)]
struct Artifact {
    executable: Option<PathBuf>,
}

pub fn find(toolchains: &Toolchains) -> Result<Tool> {
    let missing = || {
        Error::new(ErrorKind::MissingToolchain, "`cargo` is not installed")
            .help("install Rust with rustup")
    };
    toolchains.find("cargo").ok_or_else(missing)
}

/// Cargo, ready to run in `folder` with the other tools of its own toolchain.
fn command(cargo: &Tool, folder: &Path) -> Result<Command> {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let search_path = std::env::join_paths(
        cargo
            .search_path
            .iter()
            .cloned()
            .chain(std::env::split_paths(&inherited)),
    );
    let mut command = Command::new(&cargo.path);
    command
        .env("PATH", search_path.map_err(Error::judge)?)
        .current_dir(folder)
        .stdin(Stdio::null());
    Ok(command)
}

/// Returns the build, or else the compiler's message.
pub fn build(
    target: &CargoTarget,
    cargo: &Tool,
    builder: &Builder,
    on_compile: &dyn Fn(),
) -> Result<Result<Build, String>> {
    let cache = &builder.cache;
    let identity = (
        target,
        builder.debug,
        cargo,
        std::env::var("RUSTFLAGS").ok(),
    );
    let record = cache.find_or_make("cargo", &Digest::of(&identity)?, |_| Ok(()))?;
    let list = record.path.join("sources.json");
    let key = |sources: &BTreeSet<PathBuf>| {
        let contents: Vec<_> = sources
            .iter()
            .map(|file| (file, Digest::of_file(file).ok()))
            .collect();
        Digest::of(&(&identity, contents))
    };
    if let Some(sources) = std::fs::read(&list)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        && let Some(entry) = cache.find("build", &key(&sources)?)?
    {
        return Ok(Ok(Build { entry, sources }));
    }

    on_compile();
    let _alone = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    let started = SystemTime::now();
    let executable = match run_cargo(target, cargo, builder.debug, cache.holds(&target.folder))? {
        Ok(executable) => executable,
        Err(message) => return Ok(Err(message)),
    };
    let sources = sources_of(target, &executable)?;
    let built_key = key(&sources)?;
    // Cargo may have read a file before it was saved, so such a build must not be found by what is there now.
    let is_saved_meanwhile = |file: &PathBuf| {
        let saved = file.metadata().and_then(|file| file.modified());
        !file.ends_with("Cargo.lock")
            && saved.is_ok_and(|saved| (started..=SystemTime::now()).contains(&saved))
    };
    let built_key = if sources.iter().any(is_saved_meanwhile) {
        Digest::of(&(built_key, started))?
    } else {
        built_key
    };
    let entry = cache.find_or_make("build", &built_key, |folder| {
        Ok(fs_err::copy(&executable, folder.join(EXECUTABLE)).map(drop)?)
    })?;
    fs_err::write(list, serde_json::to_vec(&sources).map_err(Error::input)?)?;
    Ok(Ok(Build { entry, sources }))
}

/// A copy of the project must not share the original's target folder, where Cargo would mix their files up.
fn run_cargo(
    target: &CargoTarget,
    cargo: &Tool,
    debug: bool,
    is_copy: bool,
) -> Result<Result<PathBuf, String>> {
    let output = command(cargo, &target.folder)?
        .args([
            "build",
            "--quiet",
            "--color=never",
            "--message-format=json-render-diagnostics",
        ])
        .arg(
            target
                .package
                .as_ref()
                .map_or("--workspace".into(), |package| {
                    format!("--package={package}")
                }),
        )
        .arg(format!(
            "--{}={}",
            if target.is_example { "example" } else { "bin" },
            target.name
        ))
        .arg(if debug {
            "--profile=dev"
        } else {
            "--profile=release"
        })
        .args(
            target
                .required_features
                .iter()
                .map(|feature| format!("--features={feature}")),
        )
        .args(is_copy.then_some("--target-dir=target"))
        .output()
        .map_err(|error| Error::judge(error).context("cannot run cargo"))?;

    let artifacts = output
        .stdout
        .split(|&byte| byte == b'\n')
        .flat_map(serde_json::from_slice::<Artifact>);
    let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    match artifacts
        .filter_map(|artifact| artifact.executable)
        .next_back()
    {
        Some(executable) if output.status.success() => Ok(Ok(executable)),
        // A compiler that was killed says nothing about the source.
        _ if message.contains("could not compile") && !super::reports_a_kill(&message) => {
            Ok(Err(message))
        }
        _ if message.contains("no bin target")
            || message.contains("could not find `Cargo.toml`") =>
        {
            Err(Error::input(message.trim_start_matches("error: "))
                .help("correct `reference` in problem.toml"))
        }
        _ => Err(Error::judge(format!(
            "cargo cannot build `{}`:\n{message}",
            target.name
        ))),
    }
}

/// The sources that Cargo lists beside the executable, and the settings of every folder above them.
fn sources_of(target: &CargoTarget, executable: &Path) -> Result<BTreeSet<PathBuf>> {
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
