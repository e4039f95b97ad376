//! Lists the binaries and examples of the workspace's Cargo project.

use std::path::{Path, PathBuf};
use std::process::Output;

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_model::program::CargoTarget;
use serde::Deserialize;

use super::MANIFEST;
use crate::build::toolchain::Toolchains;

/// The programs that the Cargo project around a workspace can build.
#[derive(Default)]
pub struct CargoProject {
    /// The binaries and the runnable examples of all its packages.
    pub targets: Vec<CargoTarget>,
    /// Whether any of its packages has a dependency or a library. Otherwise `rustc` alone can build
    /// its targets.
    pub uses_libraries: bool,
    /// What Cargo said, if it could not read the project.
    pub error: Option<String>,
}

/// The part of `cargo metadata`'s answer that is needed.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    dependencies: Vec<serde::de::IgnoredAny>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    crate_types: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

impl CargoProject {
    /// Lists the targets of the project that holds `root`. Cargo builds and downloads nothing for
    /// this. There are no targets if there is no project or no Cargo.
    pub fn around(root: &Path) -> Self {
        if Self::folder_around(root).is_none() {
            return Self::default();
        }
        let Ok(output) = run_cargo_metadata(root) else {
            return Self::default();
        };
        let Ok(metadata) = serde_json::from_slice::<Metadata>(&output.stdout) else {
            let message = String::from_utf8_lossy(&output.stderr);
            return Self {
                error: message.lines().next().map(str::to_owned),
                ..Self::default()
            };
        };
        let mut targets = Vec::new();
        let mut uses_libraries = false;
        for package in metadata.packages {
            uses_libraries |= !package.dependencies.is_empty();
            for target in package.targets {
                uses_libraries |= target.kind.iter().any(|kind| kind.ends_with("lib"));
                let is_example = target.kind == ["example"];
                if target.kind == ["bin"] || (is_example && target.crate_types == ["bin"]) {
                    targets.push(CargoTarget {
                        folder: root.to_owned(),
                        name: target.name,
                        main: target.src_path.canonical().ok(),
                        package: Some(format!("{}@{}", package.name, package.version)),
                        is_example,
                        required_features: target.required_features,
                    });
                }
            }
        }
        Self {
            targets,
            uses_libraries,
            error: None,
        }
    }

    /// Returns the nearest folder upward that has a Cargo.toml.
    pub fn folder_around(folder: &Path) -> Option<&Path> {
        let has_manifest = |folder: &&Path| folder.join(MANIFEST).is_file();
        folder.ancestors().find(has_manifest)
    }

    /// Returns whether a path could be a target's main source or folder. Asking Cargo about other
    /// paths would waste time.
    pub fn may_hold(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "rs")
            || [MANIFEST, "main.rs"]
                .iter()
                .any(|name| path.join(name).is_file())
    }

    /// Returns the targets whose main source is this canonical path, or lies in it.
    pub fn at(&self, path: &Path) -> Vec<&CargoTarget> {
        self.targets
            .iter()
            .filter(|target| {
                target
                    .main
                    .as_ref()
                    .is_some_and(|main| main.starts_with(path))
            })
            .collect()
    }

    /// Returns the targets with this name. Several packages may have one each.
    pub fn named(&self, name: &str) -> Vec<&CargoTarget> {
        self.targets
            .iter()
            .filter(|target| target.name == name)
            .collect()
    }
}

fn run_cargo_metadata(root: &Path) -> Result<Output> {
    let cargo = super::find(&Toolchains::default())?;
    let mut command = super::invocation::command(&cargo, root)?;
    command.args([
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version=1",
        "--color=never",
    ]);
    Ok(command.output()?)
}
