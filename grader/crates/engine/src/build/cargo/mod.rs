//! Builds a binary or an example of the workspace's own Cargo project.
//!
//! Cargo runs outside the sandbox: it needs its registry and target folder, and the project is the user's own.
//! It is asked only when a file that the last build read has changed, since even an idle Cargo takes longer than
//! most problems' cases.

mod freshness;
mod kept;
mod project;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;

use judge_base::cache::{Digest, Entry};
use judge_base::error::{Error, ErrorKind, Result};
use judge_model::program::CargoTarget;

use super::Builder;
use super::builder::BUILD_RULES_VERSION;
use super::toolchain::{Tool, Toolchains};
use freshness::{Artifact, SourceHashes, hash_sources, modified};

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

/// A target that Cargo has built.
pub struct Build {
    /// The cache entry that holds the executable.
    pub entry: Entry,
    /// The files on which the executable depends. Some of them may not exist.
    sources: BTreeSet<PathBuf>,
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
        BUILD_RULES_VERSION,
        target,
        builder.debug,
        cargo,
        std::env::var("RUSTFLAGS").ok(),
    );
    let record = cache.find_or_make("cargo", &Digest::of(&identity)?, |_| Ok(()))?;
    let list = record.path.join("sources.json");
    let key = |hashes: &SourceHashes| Digest::of(&(&identity, hashes));
    let last_sources: Option<BTreeSet<PathBuf>> = std::fs::read(&list)
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok());
    let mut hashes_before = SourceHashes::new();
    if let Some(sources) = last_sources {
        hashes_before = hash_sources(&sources);
        if let Some(entry) = cache.find("build", &key(&hashes_before)?)? {
            return Ok(Ok(Build { entry, sources }));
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
        Ok(executable) => executable,
        Err(message) => return Ok(Err(message)),
    };
    let sources = sources_of(target, &executable)?;
    let hashes = hash_sources(&sources);
    // Cargo may have read a file before it was saved, so such a build must not be found by what is there now.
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
        Ok(fs_err::copy(&executable, folder.join(EXECUTABLE)).map(drop)?)
    })?;
    fs_err::write(list, serde_json::to_vec(&sources).map_err(Error::input)?)?;
    Ok(Ok(Build { entry, sources }))
}

/// The settings with which Cargo is run for one target.
struct Invocation<'a> {
    target: &'a CargoTarget,
    cargo: &'a Tool,
    debug: bool,
    /// Whether the project is a copy in judge's cache. A copy must not share the original's target
    /// folder, where Cargo would mix their files up.
    is_copy: bool,
}

/// What one `cargo build` has reported.
struct Report {
    has_succeeded: bool,
    artifacts: Vec<Artifact>,
    /// What Cargo and the compiler printed for the user.
    message: String,
}

impl Invocation<'_> {
    /// Builds the target. If Cargo reused something that may be stale, this cleans those packages
    /// and builds again. A failed build is checked too, because a stale library can cause an error.
    fn build_from_current_sources(&self) -> Result<Report> {
        let report = self.build()?;
        let stale_packages: BTreeSet<String> = report
            .artifacts
            .iter()
            .filter(|artifact| artifact.may_be_stale())
            .map(|artifact| format!("--package={}", artifact.package()))
            .collect();
        if stale_packages.is_empty() {
            return Ok(report);
        }
        let cleaned = self.run("clean", stale_packages)?;
        if !cleaned.status.success() {
            return Err(Error::judge(format!(
                "cargo cannot remove the old build of `{}`:\n{}",
                self.target.name,
                String::from_utf8_lossy(&cleaned.stderr).trim()
            )));
        }
        self.build()
    }

    fn build(&self) -> Result<Report> {
        let target = self.target;
        let mut arguments = vec!["--message-format=json-render-diagnostics".to_owned()];
        arguments.push(match &target.package {
            Some(package) => format!("--package={package}"),
            None => "--workspace".into(),
        });
        let kind = if target.is_example { "example" } else { "bin" };
        arguments.push(format!("--{kind}={}", target.name));
        for feature in &target.required_features {
            arguments.push(format!("--features={feature}"));
        }
        let output = self.run("build", arguments)?;
        let lines = output.stdout.split(|&byte| byte == b'\n');
        Ok(Report {
            has_succeeded: output.status.success(),
            artifacts: lines.flat_map(serde_json::from_slice).collect(),
            message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        })
    }

    fn run(&self, subcommand: &str, arguments: impl IntoIterator<Item = String>) -> Result<Output> {
        let profile = if self.debug { "dev" } else { "release" };
        let mut command = command(self.cargo, &self.target.folder)?;
        command
            .args([subcommand, "--quiet", "--color=never", "--profile", profile])
            .args(arguments);
        if self.is_copy {
            command.arg("--target-dir=target");
        }
        command
            .output()
            .map_err(|error| Error::judge(error).context("cannot run cargo"))
    }
}

impl Report {
    /// Returns the path of the program, or else the compile error.
    fn executable(&self, target: &CargoTarget) -> Result<Result<PathBuf, String>> {
        let mut artifacts = self.artifacts.iter().rev();
        if self.has_succeeded
            && let Some(executable) = artifacts.find_map(|artifact| artifact.executable.clone())
        {
            return Ok(Ok(executable));
        }
        let message = &self.message;
        // A compiler that was killed says nothing about the source.
        if message.contains("could not compile") && !super::reports_a_kill(message) {
            return Ok(Err(message.clone()));
        }
        if message.contains("no bin target") || message.contains("could not find `Cargo.toml`") {
            return Err(Error::input(message.trim_start_matches("error: "))
                .help("correct `reference` in problem.toml"));
        }
        Err(Error::judge(format!(
            "cargo cannot build `{}`:\n{message}",
            target.name
        )))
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
