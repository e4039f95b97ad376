//! One language as a row of data, and what that row says about a source file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use judge_base::cache::Digest;
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::template::{COMPILE_PLACEHOLDERS, RUN_PLACEHOLDERS, Template};
use super::{Dialect, Precedence, SCRIPTED};

/// One language. Every key is optional, because a table may change only some keys of a known
/// language. A new one needs `extensions` and `run`, or `like`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// The name of the language, which is the name of its table.
    #[serde(skip)]
    pub name: String,
    /// The language to take missing keys from.
    pub(super) like: Option<String>,
    /// The language that `like` named, of which this one is a variant.
    #[serde(skip)]
    base: Option<String>,
    /// Whether a package's rules for the language of `like` leave this one out.
    separate: Option<bool>,
    /// The extensions of its sources, with no dot. They are taken from other languages.
    extensions: Option<Vec<String>>,
    /// How its sources rank against the other sources of a folder.
    precedence: Option<Precedence>,
    /// A regular expression. A source whose `#!` line does not match it runs by that line.
    shebang: Option<String>,
    /// The extensions of files that may be imported, but are not compiled by themselves.
    headers: Option<Vec<String>>,
    /// The command that builds or checks a solution, such as `"cc -O2 {sources} -o {exe}"`.
    compile: Option<Template>,
    /// The command that takes the place of `compile` under `--debug`.
    debug_compile: Option<Template>,
    /// A shell script that runs in place of the compile command, and gets it as `"$0" "$@"`.
    compile_script: Option<String>,
    /// The command that runs a solution, such as `"{exe}"` or `"lua {main}"`.
    run: Option<Template>,
    /// The command that takes the place of `run` under `--debug`.
    debug_run: Option<Template>,
    /// The dialects, with the default first. The others are tried in order when a source does not
    /// compile in the default.
    pub(super) dialects: Option<Vec<Dialect>>,
    /// The source of a program that is compiled once. What that leaves in `{work}/.compiler-cache`
    /// is there at the start of every other build.
    primer: Option<String>,
    /// What to tell a user to install when a tool is missing.
    install: Option<String>,
    /// The factor on the time limit.
    #[cfg_attr(feature = "schema", schemars(range(min = 0.01, max = 100)))]
    time_multiplier: Option<f64>,
    /// A regular expression for text in which imports do not count. A match of its first group,
    /// such as a string, is kept.
    comments: Option<String>,
    /// Regular expressions. The first group of each is an imported name, or several with commas
    /// between them.
    imports: Option<Vec<String>>,
    /// The files that an imported name may mean, besides itself. `{}` is the name, and `{stem}` is
    /// the importer's stem. A closing `/` takes a whole folder.
    modules: Option<Vec<String>>,
    /// A regular expression that finds an entry point in a source.
    main: Option<String>,
    /// A regular expression for the stems that a main source must not have while it is built.
    reserved_names: Option<String>,
    /// Texts on standard error that make a crash MLE.
    out_of_memory: Option<Vec<String>>,
    /// More variables for the compiler and the program. A value may hold `{folder}` and `{work}`.
    environment: Option<BTreeMap<String, String>>,
    #[serde(skip)]
    patterns: OnceLock<Patterns>,
    #[serde(skip)]
    reserved_pattern: OnceLock<Option<Regex>>,
}

/// The regular expressions that are applied to every source of a program, compiled once.
#[derive(Clone, Debug)]
struct Patterns {
    comments: Option<Regex>,
    imports: Vec<Regex>,
    main: Option<Regex>,
}

impl Language {
    /// Returns the words of the command that builds or checks a program, or none if the language
    /// has no such step. With `debug`, it prefers `debug_compile`.
    pub fn compile_command(&self, debug: bool) -> &[String] {
        match (&self.debug_compile, &self.compile) {
            (Some(command), _) if debug => command.words(),
            (_, Some(command)) => command.words(),
            (_, None) => &[],
        }
    }

    /// Returns the shell script that is given the compile command as `$0` and its arguments, if a
    /// build takes more than that command.
    pub fn compile_script(&self) -> Option<&str> {
        self.compile_script.as_deref()
    }

    /// Returns the words of the command that runs a program. With `debug`, it prefers `debug_run`.
    pub fn run_command(&self, debug: bool) -> &[String] {
        match (&self.debug_run, &self.run) {
            (Some(command), _) if debug => command.words(),
            (_, Some(command)) => command.words(),
            (_, None) => &[],
        }
    }

    /// Returns whether this is the language with that name, or a variant that counts as it.
    pub fn is(&self, name: &str) -> bool {
        self.name == name || (self.base.as_deref() == Some(name) && self.separate != Some(true))
    }

    /// Returns the name of the language that this one is a variant of, or else its own name.
    pub fn family(&self) -> &str {
        self.base.as_deref().unwrap_or(&self.name)
    }

    /// Returns whether the run command is given the source itself, as an interpreter is.
    pub fn is_script(&self) -> bool {
        self.run_command(false).iter().any(|word| word == "{main}")
    }

    /// Returns how the language's sources rank against other sources beside them.
    pub fn precedence(&self) -> Precedence {
        self.precedence.unwrap_or_default()
    }

    /// Returns whether a source that starts with this `#!` line is run by that line, and not by the
    /// language's commands.
    pub fn yields_to(&self, line: &str) -> bool {
        let own = self.shebang.as_ref().and_then(|own| Regex::new(own).ok());
        own.is_some_and(|own| !own.is_match(line))
    }

    /// Returns the row of [`SCRIPTED`]. Its commands go through the shell, which runs even a script
    /// that has no `#!` line.
    pub(super) fn scripted() -> Self {
        let build =
            "if [ -e build ]; then ./build || exit; fi; [ -f run ] || ! echo 'build made no `run`'";
        Self {
            name: SCRIPTED.into(),
            compile: Some(Template::shell(build, &[])),
            run: Some(Template::shell(r#"exec "$0" "$@""#, &["{folder}/run"])),
            ..Self::default()
        }
    }

    /// Returns this language, with a build in which its interpreter runs a script of the bundle.
    pub fn built_by_script(&self, script: &str) -> Self {
        let interpreter = self.run_command(false).first().map(String::as_str);
        let command = shell_words::join([interpreter.unwrap_or_default(), script]);
        Self {
            compile: command.try_into().ok(),
            debug_compile: None,
            compile_script: None,
            ..self.clone()
        }
    }

    /// Returns this language, with more words in its compile command before the sources.
    pub fn with_compiler_options(&self, options: &[String]) -> Self {
        let extended = |debug| {
            let mut words = self.compile_command(debug).to_vec();
            let is_source = |word: &String| ["{sources}", "{main}"].contains(&word.as_str());
            let place = words.iter().position(is_source).unwrap_or(words.len());
            words.splice(place..place, options.iter().cloned());
            shell_words::join(words).try_into().ok()
        };
        Self {
            compile: extended(false).or(self.compile.clone()),
            debug_compile: self.debug_compile.as_ref().and_then(|_| extended(true)),
            ..self.clone()
        }
    }

    /// Returns a short hash of the names of the language and its tools. A worker can run a program
    /// only if it has a language with the same tag.
    pub fn tag(&self) -> String {
        let compiler = self
            .compile_command(false)
            .first()
            .map_or("", String::as_str);
        let runner = self.run_command(false).first().map_or("", String::as_str);
        let identity = [&self.name, compiler, runner].join("\0");
        Digest::of_bytes(identity.as_bytes()).to_string()[..8].to_owned()
    }

    /// Returns the source of a program that is built once, to fill the compiler's own cache for all
    /// other builds.
    pub fn primer(&self) -> Option<&str> {
        self.primer.as_deref().filter(|source| !source.is_empty())
    }

    /// Returns what to tell the user to install when a tool is missing.
    pub fn install(&self) -> Option<&str> {
        self.install.as_deref()
    }

    /// Returns the factor on the time limit for programs in this language.
    pub fn time_multiplier(&self) -> f64 {
        self.time_multiplier.unwrap_or(1.0)
    }

    /// Returns the environment variables to add for the compiler and the program. Their values may
    /// hold placeholders.
    pub fn environment(&self) -> BTreeMap<String, String> {
        self.environment.clone().unwrap_or_default()
    }

    /// Returns the texts on standard error that show that a crash was for lack of memory.
    pub fn out_of_memory(&self) -> &[String] {
        self.out_of_memory.as_deref().unwrap_or_default()
    }

    /// Returns the patterns of the files that an imported name may mean, such as `{}.py`.
    pub fn modules(&self) -> &[String] {
        self.modules.as_deref().unwrap_or_default()
    }

    /// Returns the extensions of the language's sources, without their dots.
    pub fn extensions(&self) -> &[String] {
        self.extensions.as_deref().unwrap_or_default()
    }

    /// Returns whether a file has the extension of a source. Letter case counts only for extensions
    /// of one letter, because `.c` is C and `.C` is C++.
    pub fn is_source(&self, path: &Path) -> bool {
        let extension = extension(path);
        self.extensions().iter().any(|known| {
            *known == extension || (known.len() > 1 && known.eq_ignore_ascii_case(extension))
        })
    }

    /// Returns whether the language's sources include other files as text.
    pub fn has_headers(&self) -> bool {
        self.headers
            .as_ref()
            .is_some_and(|headers| !headers.is_empty())
    }

    /// Returns whether a file has the extension of a header, which is included but never compiled
    /// by itself.
    pub fn is_header(&self, path: &Path) -> bool {
        self.headers
            .iter()
            .flatten()
            .any(|known| known.eq_ignore_ascii_case(extension(path)))
    }

    fn patterns(&self) -> &Patterns {
        let compile = |text: &String| Regex::new(text).ok();
        self.patterns.get_or_init(|| Patterns {
            comments: self.comments.as_ref().and_then(compile),
            imports: self.imports.iter().flatten().filter_map(compile).collect(),
            main: self.main.as_ref().and_then(compile),
        })
    }

    /// Returns a source with a space in place of each comment. Imports and entry points are looked
    /// for in this text.
    pub fn without_comments(&self, source: &[u8]) -> String {
        let source = String::from_utf8_lossy(source);
        let Some(comments) = &self.patterns().comments else {
            return source.into_owned();
        };
        // The first group matches a string literal, which may hold what looks like a comment.
        let keep_literal = |found: &Captures<'_>| {
            found
                .get(1)
                .map_or(" ", |literal| literal.as_str())
                .to_owned()
        };
        comments.replace_all(&source, keep_literal).into_owned()
    }

    /// Returns the bytes of a source that [`without_comments`](Self::without_comments) drops.
    pub fn comments_in(&self, source: &str) -> Vec<Range<usize>> {
        let pattern = self.patterns().comments.iter();
        let found = pattern.flat_map(|pattern| pattern.captures_iter(source));
        let comments = found.filter(|found| found.get(1).is_none());
        comments
            .filter_map(|found| Some(found.get(0)?.range()))
            .collect()
    }

    /// Returns the names of the modules and headers that `code` refers to. `code` must have no
    /// comments.
    pub fn imports<'a>(&self, code: &'a str) -> Vec<&'a str> {
        let found = self
            .patterns()
            .imports
            .iter()
            .flat_map(|pattern| pattern.captures_iter(code));
        let lists = found.filter_map(|found| found.get(1));
        lists
            .flat_map(|list| list.as_str().split(','))
            .map(str::trim)
            .collect()
    }

    /// Returns whether `code` has an entry point. `code` must have no comments.
    pub fn has_main(&self, code: &str) -> bool {
        self.patterns()
            .main
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(code))
    }

    /// Returns whether the language's tools give a special meaning to a file with this stem.
    pub(crate) fn reserves(&self, stem: &str) -> bool {
        let compile = || Regex::new(self.reserved_names.as_ref()?).ok();
        let pattern = self.reserved_pattern.get_or_init(compile);
        pattern
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(stem))
    }

    /// Checks the patterns and commands of a row from judge.toml. It also makes the relative paths
    /// of tools start from `root`, and drops the leading dots of extensions.
    pub(super) fn check_and_normalise(&mut self, root: &Path) -> Result<(), String> {
        let imports = self.imports.iter().flatten();
        for pattern in imports
            .chain(&self.main)
            .chain(&self.comments)
            .chain(&self.reserved_names)
            .chain(&self.shebang)
        {
            Regex::new(pattern)
                .map_err(|error| format!("`{pattern}` is not a regular expression: {error}"))?;
        }
        for (key, template, placeholders) in [
            ("compile", &mut self.compile, COMPILE_PLACEHOLDERS),
            (
                "debug_compile",
                &mut self.debug_compile,
                COMPILE_PLACEHOLDERS,
            ),
            ("run", &mut self.run, RUN_PLACEHOLDERS),
            ("debug_run", &mut self.debug_run, RUN_PLACEHOLDERS),
        ] {
            if let Some(template) = template {
                template.check(key, placeholders)?;
                template.resolve_tool(root);
            }
        }
        for extension in self
            .extensions
            .iter_mut()
            .chain(&mut self.headers)
            .flatten()
        {
            *extension = extension.trim_start_matches('.').into();
        }
        Ok(())
    }

    /// Returns this row with the keys that it lacks taken from `base`. The environments of both are
    /// merged.
    pub(super) fn inherit_from(self, mut base: Self) -> Self {
        // A judge.toml may define one of the rarer languages in full, for tools of its own that the
        // built-in commands would not suit.
        let is_complete = self.like.is_none() && self.extensions.is_some() && self.run.is_some();
        if is_complete && base.precedence() < Precedence::Normal {
            base = Self::default();
        }
        // A script suits only the command for which it was written.
        if self.compile.is_some() {
            base.compile_script = None;
        }
        let mut environment = base.environment.unwrap_or_default();
        environment.extend(self.environment.unwrap_or_default());
        Self {
            name: self.name,
            like: None,
            base: base.base.or(self.like.map(|_| base.name)),
            separate: self.separate.or(base.separate),
            extensions: self.extensions.or(base.extensions),
            precedence: self.precedence.or(base.precedence),
            shebang: self.shebang.or(base.shebang),
            headers: self.headers.or(base.headers),
            compile: self.compile.or(base.compile),
            debug_compile: self.debug_compile.or(base.debug_compile),
            compile_script: self.compile_script.or(base.compile_script),
            run: self.run.or(base.run),
            debug_run: self.debug_run.or(base.debug_run),
            dialects: self.dialects.or(base.dialects),
            primer: self.primer.or(base.primer),
            install: self.install.or(base.install),
            time_multiplier: self.time_multiplier.or(base.time_multiplier),
            comments: self.comments.or(base.comments),
            imports: self.imports.or(base.imports),
            modules: self.modules.or(base.modules),
            main: self.main.or(base.main),
            reserved_names: self.reserved_names.or(base.reserved_names),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            environment: Some(environment),
            patterns: OnceLock::new(),
            reserved_pattern: OnceLock::new(),
        }
    }
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}
