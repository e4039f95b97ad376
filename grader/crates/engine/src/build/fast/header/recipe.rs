//! Describes all that goes into a precompiled header, as plain data that another process can read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::units::MIB;
use judge_model::isolation::{HiddenPaths, IsolationLevel};
use judge_model::program::CompilerLimits;
use judge_sandbox::SandboxSpec;
use serde::{Deserialize, Serialize};

use super::opening::{STANDARD_HEADER, first_include};
use super::{COMPILED_FILE, SOURCE_FILE};
use crate::build::Program;
use crate::build::builder::BUILD_RULES_VERSION;
use crate::build::compilation::Compilation;
use crate::build::fast::gcc_command::GccCommand;

/// The library for checkers and the like, of which each package has its own copy.
const TESTLIB: &str = "testlib.h";
/// The file in which the compiler lists the headers that it has read.
pub const DEPENDENCY_FILE: &str = "header.d";
/// No header is smaller than this, so a cache with less room for one does not try.
const MIN_BYTES: u64 = 16 * MIB;

/// How to make one precompiled header.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeaderRecipe {
    /// The key of the header's entry in the cache.
    pub(super) key: Digest,
    /// The isolation that the compiler must have.
    pub level: IsolationLevel,
    /// The folder of the cache that is to hold the header.
    pub cache_folder: PathBuf,
    /// The limit of that cache, in bytes.
    pub cache_limit: u64,
    pub(super) limits: CompilerLimits,
    /// The content of each file that the compiler starts with.
    pub(super) files: BTreeMap<PathBuf, Vec<u8>>,
    /// The canonical paths of the user's libraries.
    pub(super) libraries: Vec<PathBuf>,
    tool: PathBuf,
    flags: Vec<String>,
    readable: Vec<PathBuf>,
    tool_folders: Vec<PathBuf>,
    environment: BTreeMap<String, String>,
    hidden_folders: BTreeSet<PathBuf>,
    hidden_files: BTreeSet<PathBuf>,
}

impl HeaderRecipe {
    /// Returns the recipe of the header with which a program starts, if it may be precompiled.
    pub(super) fn of(compilation: &Compilation<'_>, command: &GccCommand) -> Result<Option<Self>> {
        let Compilation {
            builder,
            bundle,
            language,
            ..
        } = compilation;
        let (Some(tool), Some(flags), Some(files)) = (
            compilation.compiler,
            &command.header_flags,
            header_files(compilation),
        ) else {
            return Ok(None);
        };
        let environment = language.environment();
        // `-include` applies to every source. A search path could lead to the program's own files.
        if bundle.units(language).len() > 1
            || environment.keys().any(|name| name.ends_with("PATH"))
            || builder.cache.is_temporary()
            || builder.cache.header_limit() < MIN_BYTES
        {
            return Ok(None);
        }

        let level = compilation.host.level()?;
        let contents = files.values().map(|bytes| Digest::of_bytes(bytes));
        let key = Digest::of(&(
            BUILD_RULES_VERSION,
            Vec::from_iter(contents),
            tool,
            flags,
            &environment,
            builder.libraries.digest()?,
            builder.limits,
            level,
        ))?;
        let spec = builder.spec(Some(tool), &[], environment);
        let libraries = builder.libraries.allowed.iter();
        Ok(Some(Self {
            key,
            level,
            cache_folder: builder.cache.folder()?.to_owned(),
            cache_limit: builder.cache.limit(),
            limits: builder.limits,
            files,
            libraries: libraries.flat_map(|path| path.canonical()).collect(),
            tool: tool.path.clone(),
            flags: flags.clone(),
            readable: spec.readable,
            tool_folders: spec.tool_folders,
            environment: spec.environment,
            hidden_folders: spec.hidden.folders.clone(),
            hidden_files: spec.hidden.files.clone(),
        }))
    }

    /// Returns whether this is for `bits/stdc++.h`, which solutions may use.
    pub(super) fn is_standard(&self) -> bool {
        !self.files.contains_key(Path::new(TESTLIB))
    }

    /// Returns the compiler that makes the header.
    pub(super) fn compiler(&self) -> Arc<Program> {
        // `-v` lists the folders in which headers are looked for. Each header is then listed as one
        // of those folders, followed by the name by which it was included.
        let listing = [
            "-v",
            "-fno-canonical-system-headers",
            "-MD",
            "-MF",
            DEPENDENCY_FILE,
        ];
        let task = ["-x", "c++-header", SOURCE_FILE, "-o", COMPILED_FILE];
        let mut command = vec![self.tool.clone().into()];
        command.extend(self.flags.iter().map(Into::into));
        command.extend(listing.iter().chain(&task).map(Into::into));
        let hidden = HiddenPaths {
            folders: self.hidden_folders.clone(),
            files: self.hidden_files.clone(),
            ..HiddenPaths::default()
        };
        Arc::new(Program {
            spec: SandboxSpec {
                readable: self.readable.clone(),
                hidden: Arc::new(hidden),
                tool_folders: self.tool_folders.clone(),
                environment: self.environment.clone(),
                ..SandboxSpec::default()
            },
            command,
            ..Program::default()
        })
    }
}

/// Returns the files from which the first header of a program is precompiled, if it is one of the
/// two that can be.
fn header_files(compilation: &Compilation<'_>) -> Option<BTreeMap<PathBuf, Vec<u8>>> {
    let bundle = compilation.bundle;
    let main = bundle.files.get(&bundle.main)?;
    let source = |line: String| (SOURCE_FILE.into(), line.into_bytes());
    match first_include(main)? {
        STANDARD_HEADER => Some([source(format!("#include <{STANDARD_HEADER}>\n"))].into()),
        TESTLIB if compilation.host.builds_for_jury() => {
            // With only one copy, it does not matter where the compiler looks first.
            let mut copies = bundle
                .files
                .iter()
                .filter(|(name, _)| name.ends_with(TESTLIB));
            let (name, content) = copies.next().filter(|_| copies.next().is_none())?;
            // The source includes it again, which is harmless only if it has its guard.
            let is_guarded = memchr::memmem::find(content, b"#ifndef _TESTLIB_H_").is_some();
            let is_near = name.parent() == bundle.main.parent() || name == Path::new(TESTLIB);
            let include = source(format!("#include \"{TESTLIB}\"\n"));
            (is_guarded && is_near).then(|| [include, (TESTLIB.into(), content.clone())].into())
        }
        _ => None,
    }
}
