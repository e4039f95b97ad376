//! Runs a Python source under one of judge's own programs, a *host*.
//!
//! A host is built once, and the source is only a file in the folder of each run. So a million
//! samples cost no syntax check and no entry of the cache. The Python files here are the hosts:
//! `host.py` starts the module of one role, which is `judge_script`, `judge_callee` or
//! `judge_tester`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::sync::lock;
use judge_model::program::{Bundle, Host, HostRole, Language};
use judge_sandbox::{Exit, RunResult, WarmStart};

use super::compiler::CompilerHost;
use super::outcome::Compiled;
use super::{Builder, Program};

const MAIN: &str = "host.py";
const PACKER: &str = "pack.py";
#[rustfmt::skip]
const FILES: [(&str, &str); 11] = [
    (MAIN, include_str!("host.py")),
    (PACKER, include_str!("pack.py")),
    ("judge_asserts.py", include_str!("judge_asserts.py")),
    ("judge_callee.py", include_str!("judge_callee.py")),
    ("judge_calls.py", include_str!("judge_calls.py")),
    ("judge_channel.py", include_str!("judge_channel.py")),
    ("judge_failure.py", include_str!("judge_failure.py")),
    ("judge_mirror.py", include_str!("judge_mirror.py")),
    ("judge_script.py", include_str!("judge_script.py")),
    ("judge_solution.py", include_str!("judge_solution.py")),
    ("judge_tester.py", include_str!("judge_tester.py")),
];

/// The exit code and the first words with which a host reports a syntax error.
const DOES_NOT_COMPILE: (i32, &str) = (86, "it does not compile: ");

/// What a warm interpreter imports for a host. It is the same for nearly all sources, so that a few
/// interpreters serve them all.
#[rustfmt::skip]
const USUAL_MODULES: [&str; 14] = [
    "__future__", "bisect", "collections", "copy", "functools", "heapq", "itertools", "json", "math",
    "operator", "random", "re", "string", "typing",
];

/// The hosts that have been built, by the name of their language.
#[derive(Default)]
pub struct Hosts(Mutex<BTreeMap<String, Arc<Program>>>);

impl Builder {
    /// Returns the program that runs a bundle under a host.
    pub(super) fn build_hosted(
        &self,
        bundle: &Arc<Bundle>,
        language: &Arc<Language>,
        host: &Host,
        compiler: &dyn CompilerHost,
    ) -> Result<Program> {
        let built = self.host_program(language, compiler)?;
        let mut command = built.command.clone();
        command.extend([host.role.name().into(), bundle.main.clone().into()]);
        command.push(host.recursion_limit.unwrap_or(0).to_string().into());
        command.push(OsString::from(host.preamble.join(" ")));
        let [_, runner] = self.local_tools_of(language)?;
        let own_start = self.warm_start(bundle, language, runner.as_ref());
        Ok(Program {
            spec: built.spec.clone(),
            command,
            warm_start: own_start.map(|start| warm_start(start, bundle, host)),
            language: Some(language.clone()),
            sources: Some(bundle.clone()),
            in_work_folder: host.role != HostRole::Tester,
            is_hosted: true,
            key: Some(self.hosted_key(bundle, language, host)?),
            _entry: built._entry.clone(),
            ..Program::default()
        })
    }

    /// Returns a hash of all that decides how a hosted program behaves, apart from judge itself.
    pub(super) fn hosted_key(
        &self,
        bundle: &Bundle,
        language: &Language,
        host: &Host,
    ) -> Result<Digest> {
        let build = self.build_key(
            bundle,
            language,
            [None, self.tools_of(language)?[1].as_ref()],
        )?;
        Digest::of(&(build, host, language.time_multiplier()))
    }

    fn host_program(
        &self,
        language: &Language,
        compiler: &dyn CompilerHost,
    ) -> Result<Arc<Program>> {
        let mut hosts = lock(&self.hosts.0);
        if let Some(built) = hosts.get(&language.name) {
            return Ok(built.clone());
        }
        let language = Arc::new(language.built_by_script(PACKER));
        let bundle = Arc::new(Bundle {
            language: language.name.clone(),
            main: MAIN.into(),
            files: FILES.map(|(name, text)| (name.into(), text.into())).into(),
        });
        let [packer, runner] = self.local_tools_of(&language)?;
        let tools = [packer.as_ref(), runner.as_ref()];
        match self.build_sources(&bundle, &language, tools, false, compiler)? {
            Compiled::Done(built) => Ok(hosts
                .entry(language.name.clone())
                .or_insert(built.into())
                .clone()),
            Compiled::Failed(message) => Err(Error::judge(message)
                .context(format!("{} cannot run judge's host", language.name))
                .help("it needs Python 3.9 or later")),
        }
    }
}

/// Returns what an interpreter imports ahead for a hosted source, given what it would for that
/// source alone.
fn warm_start(own: WarmStart, bundle: &Bundle, host: &Host) -> WarmStart {
    if host.role == HostRole::Script && host.preamble.is_empty() {
        return own;
    }
    let mut modules = Vec::from(USUAL_MODULES.map(String::from));
    let whole_modules = host
        .preamble
        .iter()
        .filter_map(|word| word.strip_suffix(":*"));
    modules.extend(whole_modules.map(String::from));
    let source = &bundle.files[&bundle.main];
    if ["numpy", "np."]
        .iter()
        .any(|sign| memchr::memmem::find(source, sign.as_bytes()).is_some())
    {
        modules.push("numpy".into());
    }
    modules.sort();
    modules.dedup();
    WarmStart {
        modules,
        is_slow_to_import: true,
    }
}

impl Program {
    /// Returns the syntax error that a host has found in its source, if a run ended with one.
    pub(crate) fn syntax_error(&self, run: &RunResult) -> Option<String> {
        let (code, start) = DOES_NOT_COMPILE;
        if !self.is_hosted || run.exit != Exit::Code(code) {
            return None;
        }
        let stderr = run.stderr.text();
        Some(stderr.rsplit_once(start)?.1.to_owned())
    }
}
