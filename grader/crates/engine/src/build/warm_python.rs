//! Decides which Python programs may start as forks of a warm interpreter, and what that
//! interpreter may import for them. The sandbox does the rest, and checks the interpreter itself.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use judge_base::cache::Digest;
use judge_base::error::Result;
use judge_base::patterns::pattern;
use judge_model::program::{Bundle, Language};
use judge_sandbox::{PROGRAM_FOLDER, SandboxSpec, WarmStart};
use regex_lite::Regex;

use super::compilation::Compilation;
use super::toolchain::Tool;
use super::{Builder, Program};

/// The variables of the built-in row. Any other that starts with `PYTHON` may change the start-up.
const KNOWN_VARIABLES: [(&str, &str); 3] = [
    ("PYTHONHASHSEED", "0"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
];

/// Words of programs that look at their own process, and so could tell a fork from a new one.
#[rustfmt::skip]
const SIGNS_OF_INTROSPECTION: [&str; 14] = [
    "/proc", "psutil", "getrusage", "process_time", "thread_time", "CPUTIME", "os.times",
    "settrace", "setprofile", "sys.monitoring", "addaudithook", "tracemalloc",
    "_ncallbacks", ".__del__",
];

/// The module of the garbage collector. A collection costs far less in a fork, which leaves the
/// interpreter's own objects alone.
const COLLECTOR: &[u8] = b"gc";

/// The modules that every interpreter has imported, or that cost nothing to import.
const FREE_MODULES: [&str; 6] = ["__future__", "io", "os", "os.path", "sys", "time"];

/// The standard modules whose import changes nothing outside them, and keeps nothing of the process
/// that a fork would have otherwise.
#[rustfmt::skip]
const QUICK_MODULES: [&str; 28] = [
    "abc", "array", "bisect", "builtins", "cmath", "collections", "collections.abc", "copy",
    "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "graphlib", "heapq",
    "itertools", "json", "math", "operator", "pprint", "queue", "random", "re", "statistics",
    "string", "threading", "typing",
];

/// The installed packages of which the same is true.
#[rustfmt::skip]
const SLOW_MODULES: [&str; 13] = [
    "networkx", "numpy", "numpy.fft", "numpy.linalg", "numpy.random", "scipy", "scipy.optimize",
    "scipy.signal", "scipy.sparse", "scipy.sparse.csgraph", "scipy.spatial", "scipy.special",
    "sympy",
];

impl Builder {
    /// Returns how a program may start warm, or `None` if each run needs a new process.
    pub(super) fn warm_start(
        &self,
        bundle: &Bundle,
        language: &Language,
        runner: Option<&Tool>,
    ) -> Option<WarmStart> {
        let is_plain_command =
            matches!(language.run_command(self.debug), [_, word] if word == "{main}");
        let mentions = |word: &&str| {
            let finder = memchr::memmem::Finder::new(word);
            bundle
                .files
                .values()
                .any(|bytes| finder.find(bytes).is_some())
        };
        let uses_collector = |source: &Vec<u8>| {
            let mut words = source.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
            words.any(|word| word == COLLECTOR)
        };
        if !is_plain_command
            || !self.can_be_warm(language, runner?)
            || SIGNS_OF_INTROSPECTION.iter().any(mentions)
            || bundle.files.values().any(uses_collector)
        {
            return None;
        }
        if mentions(&"modules") {
            return Some(WarmStart::default());
        }
        let modules = first_imports(&language.without_comments(&bundle.files[&bundle.main]));
        Some(WarmStart {
            is_slow_to_import: modules
                .iter()
                .any(|name| SLOW_MODULES.contains(&name.as_str())),
            modules,
        })
    }

    /// Returns whether a tool is a CPython that starts in the usual way.
    fn can_be_warm(&self, language: &Language, tool: &Tool) -> bool {
        let name = tool.path.file_name().unwrap_or_default();
        let is_known = |(name, value): (&String, &String)| {
            !name.starts_with("PYTHON") || KNOWN_VARIABLES.contains(&(name, value))
        };
        self.has_linux_fast_paths()
            && language.is("python")
            && name.as_encoded_bytes().starts_with(b"python")
            && language.environment().iter().all(is_known)
    }
}

impl Compilation<'_> {
    /// Returns Python's syntax check as a script, if that can start warm. `units` are its sources.
    ///
    /// The script's folder holds nothing else, so it imports none of the user's files, just as with
    /// the `-I` of the plain command.
    pub fn warm_syntax_check(&self, units: &[PathBuf]) -> Result<Option<Program>> {
        const SCRIPT: &str = "check.py";
        let builder = self.builder;
        let command = self.language.compile_command(builder.debug);
        let words: Vec<&str> = command.iter().map(String::as_str).collect();
        let (Some(python), [_, "-I", "-c", code, "{main}"]) = (self.compiler, &words[..]) else {
            return Ok(None);
        };
        if !builder.can_be_warm(self.language, python) {
            return Ok(None);
        }
        let key = Digest::of_bytes(code.as_bytes());
        let entry = builder.cache.find_or_make("script", &key, |folder| {
            Ok(fs_err::write(folder.join(SCRIPT), code)?)
        })?;
        Ok(Some(Program {
            spec: SandboxSpec {
                files: BTreeMap::from_iter(entry.files()),
                ..builder.spec(Some(python), &[], self.language.environment())
            },
            command: vec![
                python.path.clone().into(),
                format!("{PROGRAM_FOLDER}/{SCRIPT}").into(),
                units[0].clone().into(),
            ],
            warm_start: Some(WarmStart::default()),
            _entry: Some(Arc::new(entry)),
            ..Program::default()
        }))
    }
}

/// Returns the known modules that a script imports before it does anything that an import could
/// notice, in sorted order. `code` must have no comments and no strings.
fn first_imports(code: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"^import\s+([\w., ]+)$",
            r"^from\s+([\w.]+)\s+import\s*(?:[\w, *]+|\([\w, ]+\))$",
            // These lines often stand between the imports of a contest's solution.
            r"^(?:\w+\s*=\s*(?:sys\.)?stdin(?:\.\w+)*|(?:sys\.)?setrecursionlimit\((?:\d{4,}|10\s*\*\*\s*[3-9])[\d *+]*\))$",
        ]
        .map(pattern)
    });
    let [import, from_import, harmless] = &*PATTERNS;
    let mut modules = Vec::new();
    let statements = code.lines().flat_map(|line| line.split(';'));
    'script: for statement in statements.map(str::trim) {
        if statement.is_empty() || harmless.is_match(statement) {
            continue;
        }
        let Some(found) = import
            .captures(statement)
            .or_else(|| from_import.captures(statement))
        else {
            break;
        };
        for item in found[1].split(',') {
            let name = item.split_whitespace().next().unwrap_or_default();
            if QUICK_MODULES.contains(&name) || SLOW_MODULES.contains(&name) {
                modules.push(name.to_owned());
            } else if !FREE_MODULES.contains(&name) {
                break 'script;
            }
        }
    }
    modules.sort();
    modules.dedup();
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_imports_before_any_work_are_loaded_ahead() {
        for (code, expected) in [
            (
                "import sys, numpy as np\nfrom heapq import *\n",
                "heapq numpy",
            ),
            (
                "import sys; input = sys.stdin.readline\nimport re\r\n",
                "re",
            ),
            ("import sys\nsys.setrecursionlimit(10**6)\nimport re", "re"),
            ("import sys\nsys.setrecursionlimit(20)\nimport re", ""),
            ("import math\nprint(1)\nimport numpy", "math"),
            ("import os\nos.environ[ ] = \nimport numpy", ""),
            ("import helper, numpy", ""),
            ("from . import math\nimport re", ""),
            ("if x:\n    import numpy", ""),
            ("import numpy.f2py.__main__", ""),
        ] {
            assert_eq!(first_imports(code).join(" "), expected, "{code}");
        }
    }
}
