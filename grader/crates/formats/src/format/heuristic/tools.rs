//! Finds the executables of the tools.
//!
//! judge never builds them. Cargo would fetch their dependencies and run build scripts outside the
//! sandbox, and a package's programs may run only inside it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::os;
use judge_base::text;
use judge_model::program::{Bundle, SCRIPTED, Source};

use crate::error::{LoadCause, LoadError};
use crate::shared::files::read_text;
use crate::shared::package::Package;

/// The folders of the package in which an executable is looked for, in order.
const BUILD_FOLDERS: [&str; 3] = ["target/release", "target/debug", ""];

/// The arguments with which Cargo puts the executables in the first of those folders.
const BUILD: &str = "build --release --target-dir target";

/// The script that prints the input for one seed. `gen` itself reads a list of seeds, and writes
/// files.
const GENERATE: &str = r#"#!/bin/sh
echo "$1" >seeds.txt && mkdir in && "${0%/*}/gen" seeds.txt >&2 && exec cat in/*
"#;

/// The Cargo package of a contest's tools.
pub struct Tools<'a> {
    /// The folder that the user named.
    pub package: &'a Package<'a>,
    /// The canonical path of the Cargo package, which is that folder or lies in it.
    pub folder: &'a Path,
    /// Whether judge has unpacked the folder from an archive.
    pub is_from_archive: bool,
}

/// Returns the path of a tool's source within the Cargo package.
pub fn source_of(name: &str) -> String {
    format!("src/bin/{name}.rs")
}

/// Returns the help that tells the user to run Cargo in a folder.
pub fn cargo_help(purpose: &str, folder: &Path, arguments: &str) -> String {
    let folder = text::path(folder);
    let folder = os::quote(&folder);
    format!("{purpose} with: (cd {folder} && cargo {arguments})")
}

impl Tools<'_> {
    /// Returns whether the contest is interactive. Some contestants add a `tester.rs` of their own
    /// that runs all seeds, but only AtCoder's takes the solution's command as its arguments.
    pub fn has_tester(&self, warnings: &mut Vec<String>) -> Result<bool> {
        let Some(source) = self.package.find(self.folder.join(source_of("tester")))? else {
            return Ok(false);
        };
        let code = read_text(&source)?;
        let is_own_runner = code.contains("Command::new")
            && !["args()", "args_os()", "clap", "structopt"]
                .iter()
                .any(|it| code.contains(it));
        if is_own_runner {
            warnings.push(format!(
                "{} takes no command, so it is not AtCoder's tester; vis gives the scores",
                text::path(&source)
            ));
        }
        Ok(!is_own_runner)
    }

    /// Returns a tool that the user has built. It warns if the sources have changed since.
    pub fn program(&self, name: &str, warnings: &mut Vec<String>) -> Result<Source> {
        let Some(executable) = self.executable(name)? else {
            let source = self.folder.join(source_of(name));
            let fault = "has not been built, and judge does not run Cargo on a package's programs";
            let help = if self.is_from_archive {
                format!("unpack the archive, and run in its tools: cargo {BUILD}")
            } else {
                cargo_help("build the tools", self.folder, BUILD)
            };
            return Err(LoadError::about(LoadCause::Missing, &source, fault)
                .help(help)
                .into());
        };
        let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        let is_newer = |source: &&str| modified(&self.folder.join(source)) > modified(&executable);
        if !self.is_from_archive && ["src/lib.rs", &source_of(name)].iter().any(is_newer) {
            let help = cargo_help("build it again", self.folder, BUILD);
            let path = text::path(&executable);
            warnings.push(format!("{path} is older than its sources; {help}"));
        }
        Ok(Source::Path(self.package.program(executable)?))
    }

    /// Returns a program that prints the input for the seed in its argument, if `gen` is built.
    pub fn generator(&self) -> Result<Option<Source>> {
        let Some(executable) = self.executable("gen")? else {
            return Ok(None);
        };
        let content = fs_err::read(&executable).map_err(|it| LoadError::io(&executable, it))?;
        Ok(Some(Source::Bundle(Arc::new(Bundle {
            language: SCRIPTED.into(),
            main: "run".into(),
            files: [("run".into(), GENERATE.into()), ("gen".into(), content)].into(),
        }))))
    }

    fn executable(&self, name: &str) -> Result<Option<PathBuf>> {
        for folder in BUILD_FOLDERS {
            let found = self.package.find(self.folder.join(folder).join(name))?;
            if let Some(file) = found.filter(|file| file.is_file()) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}
