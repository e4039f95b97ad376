//! Languages as rows of data: the built-in ones, and judge.toml's changes to them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::Dialect;

const COMPILE_PLACEHOLDERS: &[&str] = &[
    "{main}",
    "{sources}",
    "{exe}",
    "{folder}",
    "{main_folder}",
    "{dialect}",
];
const RUN_PLACEHOLDERS: &[&str] = &[
    "{main}",
    "{exe}",
    "{folder}",
    "{dialect}",
    "{class}",
    "{heap_mib}",
    "{start_heap_mib}",
    "{young_mib}",
    "{soft_limit_mib}",
    "{stack_mib}",
    "{stack_kib}",
];
const WHOLE_WORDS: &[&str] = &["{sources}", "{class}", "{dialect}"];

/// A row as it is written. Keys that a change leaves out keep their values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    like: Option<String>,
    /// The row that `like` named.
    #[serde(skip)]
    base: Option<String>,
    extensions: Option<Vec<String>>,
    headers: Option<Vec<String>>,
    compile: Option<Template>,
    debug_compile: Option<Template>,
    run: Option<Template>,
    debug_run: Option<Template>,
    /// The first is the default. The others are tried in order when a source does not compile in it.
    pub(super) dialects: Option<Vec<Dialect>>,
    primer: Option<String>,
    install: Option<String>,
    time_multiplier: Option<f64>,
    comments: Option<String>,
    imports: Option<Vec<String>>,
    modules: Option<Vec<String>>,
    main: Option<String>,
    reserved_names: Option<String>,
    out_of_memory: Option<Vec<String>>,
    environment: Option<BTreeMap<String, String>>,
    #[serde(skip)]
    patterns: OnceLock<Patterns>,
}

/// The regular expressions that are applied to every source of a program, compiled once.
#[derive(Clone, Debug)]
struct Patterns {
    comments: Option<Regex>,
    imports: Vec<Regex>,
    main: Option<Regex>,
}

/// A command, split into words before anything is filled in, so that a file's name stays one word.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Template(Vec<String>);

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(command: String) -> Result<Self, String> {
        shell_words::split(&command)
            .map(Self)
            .map_err(|error| format!("this command has a {error}"))
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        shell_words::join(template.0)
    }
}

impl Template {
    fn check(&self, key: &str, known: &[&str]) -> Result<(), String> {
        let placeholder = Regex::new(r"\$?\{[a-z_]+\}").expect("the pattern is valid");
        for word in &self.0 {
            // `${name}` belongs to a shell.
            for name in placeholder
                .find_iter(word)
                .map(|found| found.as_str())
                .filter(|name| !name.starts_with('$'))
            {
                if !known.contains(&name) {
                    return Err(format!(
                        "`{key}` has no placeholder {name}; it takes {}",
                        known.join(", ")
                    ));
                }
                if WHOLE_WORDS.contains(&name) && word != name {
                    return Err(format!("in `{key}`, {name} must be a word of its own"));
                }
            }
        }
        Ok(())
    }
}

impl Language {
    pub fn compile_command(&self, debug: bool) -> &[String] {
        self.debug_compile
            .as_ref()
            .filter(|_| debug)
            .or(self.compile.as_ref())
            .map_or(&[], |command| &command.0)
    }

    pub fn run_command(&self, debug: bool) -> &[String] {
        self.debug_run
            .as_ref()
            .filter(|_| debug)
            .or(self.run.as_ref())
            .map_or(&[], |command| &command.0)
    }

    /// Whether it is that language, or a variant of it.
    pub fn is(&self, name: &str) -> bool {
        self.name == name || self.base.as_deref() == Some(name)
    }

    /// The name of the language that it is a variant of, or else its own name.
    pub fn family(&self) -> &str {
        self.base.as_deref().unwrap_or(&self.name)
    }

    /// Whether its source is what runs.
    pub fn is_script(&self) -> bool {
        self.run_command(false).iter().any(|word| word == "{main}")
    }

    /// The row of [`SCRIPTED`](super::SCRIPTED). The shell runs even a script that has no `#!` line.
    fn scripted() -> Self {
        let shell = |words: &[&str]| {
            Some(Template(
                ["sh", "-c"]
                    .iter()
                    .chain(words)
                    .map(|&word| word.into())
                    .collect(),
            ))
        };
        Self {
            name: super::SCRIPTED.into(),
            compile: shell(&[
                "if [ -e build ]; then ./build || exit; fi; [ -f run ] || ! echo 'build made no `run`'",
            ]),
            run: shell(&[r#"exec "$0" "$@""#, "{folder}/run"]),
            ..Self::default()
        }
    }

    /// The same on every machine that runs this language with tools of the same names.
    pub fn tag(&self) -> String {
        let tools = [self.compile_command(false), self.run_command(false)]
            .map(|command| command.first().map_or("", String::as_str));
        Digest::of_bytes([&self.name, tools[0], tools[1]].join("\0").as_bytes()).to_string()[..8]
            .to_owned()
    }

    /// A program whose build fills the compiler's own cache for all others.
    pub fn primer(&self) -> Option<&str> {
        self.primer.as_deref().filter(|source| !source.is_empty())
    }

    pub fn install(&self) -> Option<&str> {
        self.install.as_deref()
    }

    pub fn time_multiplier(&self) -> f64 {
        self.time_multiplier.unwrap_or(1.0)
    }

    pub fn environment(&self) -> BTreeMap<String, String> {
        self.environment.clone().unwrap_or_default()
    }

    pub fn out_of_memory(&self) -> &[String] {
        self.out_of_memory.as_deref().unwrap_or_default()
    }

    pub fn modules(&self) -> &[String] {
        self.modules.as_deref().unwrap_or_default()
    }

    pub fn extensions(&self) -> &[String] {
        self.extensions.as_deref().unwrap_or_default()
    }

    /// Letter case counts only for one-letter extensions: `.C` is C++.
    pub fn is_source(&self, path: &Path) -> bool {
        let extension = extension(path);
        self.extensions().iter().any(|known| {
            *known == extension || (known.len() > 1 && known.eq_ignore_ascii_case(extension))
        })
    }

    /// Whether its sources include other files as text.
    pub fn has_headers(&self) -> bool {
        self.headers
            .as_ref()
            .is_some_and(|headers| !headers.is_empty())
    }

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

    /// A source with a space in place of each comment. Imports and entry points are looked for in this text.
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

    /// The names of the modules and headers that `code` refers to. `code` has no comments.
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

    /// Whether `code` has an entry point. `code` has no comments.
    pub fn has_main(&self, code: &str) -> bool {
        self.patterns()
            .main
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(code))
    }

    /// Whether the language's tools give a special meaning to a file with this stem.
    pub fn reserves(&self, stem: &str) -> bool {
        self.reserved_names
            .iter()
            .flat_map(|text| Regex::new(text))
            .any(|pattern| pattern.is_match(stem))
    }

    /// Checks the commands, and makes a tool that is named by a relative path start from `root`.
    fn settle_commands(&mut self, root: &Path) -> Result<(), String> {
        for (key, template, known) in [
            ("compile", &mut self.compile, COMPILE_PLACEHOLDERS),
            (
                "debug_compile",
                &mut self.debug_compile,
                COMPILE_PLACEHOLDERS,
            ),
            ("run", &mut self.run, RUN_PLACEHOLDERS),
            ("debug_run", &mut self.debug_run, RUN_PLACEHOLDERS),
        ] {
            let Some(template) = template else { continue };
            template.check(key, known)?;
            if let Some(tool) = template
                .0
                .first_mut()
                .filter(|tool| tool.contains('/') && !tool.starts_with('{'))
            {
                *tool = root.join(&*tool).display().to_string();
            }
        }
        Ok(())
    }

    fn over(self, base: Self) -> Self {
        Self {
            name: self.name,
            like: None,
            base: self.like.or(base.base),
            extensions: self.extensions.or(base.extensions),
            headers: self.headers.or(base.headers),
            compile: self.compile.or(base.compile),
            debug_compile: self.debug_compile.or(base.debug_compile),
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
            environment: Some(
                base.environment
                    .into_iter()
                    .chain(self.environment)
                    .flatten()
                    .collect(),
            ),
            patterns: OnceLock::new(),
        }
    }
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

/// In the order in which they claim an extension.
#[derive(Clone, Default)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    pub fn built_in() -> Self {
        let rows: BTreeMap<String, Language> =
            toml::from_str(include_str!("languages.toml")).expect("languages.toml is valid");
        let (variants, own): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|(_, row)| row.like.is_some());
        let mut languages = Self::default();
        for (name, row) in own.into_iter().chain(variants) {
            let row = languages
                .complete(&name, row)
                .expect("languages.toml refers to its own rows");
            languages.0.push(Arc::new(row));
        }
        languages
    }

    /// Changes a language or adds one. A row that lists extensions takes them from the other rows.
    pub fn change(&mut self, name: &str, mut row: Language, root: &Path) -> Result<(), String> {
        for pattern in row
            .imports
            .iter()
            .flatten()
            .chain(&row.main)
            .chain(&row.comments)
            .chain(&row.reserved_names)
        {
            Regex::new(pattern)
                .map_err(|error| format!("`{pattern}` is not a regular expression: {error}"))?;
        }
        row.settle_commands(root)?;
        for extension in row.extensions.iter_mut().chain(&mut row.headers).flatten() {
            *extension = extension.trim_start_matches('.').into();
        }
        let claims_extensions = row.extensions.is_some();
        let row = self.complete(name, row)?;
        if row.run_command(false).is_empty() || row.extensions().is_empty() {
            let known: Vec<&str> = self.iter().map(|language| language.name.as_str()).collect();
            return Err(format!(
                "a new language needs `extensions` and `run`; the built-in ones are {}",
                known.join(", ")
            ));
        }
        if row.compile_command(false).is_empty()
            && row
                .run_command(false)
                .iter()
                .any(|word| word.contains("{exe}"))
        {
            return Err("`run` uses {exe}, so the language needs a `compile` that makes it".into());
        }
        if !(0.01..=100.0).contains(&row.time_multiplier()) {
            return Err("`time_multiplier` must be from 0.01 to 100".into());
        }
        let old_place = self.0.iter().position(|language| language.name == name);
        self.0.retain(|language| language.name != name);
        self.0.insert(
            if claims_extensions {
                0
            } else {
                old_place.unwrap_or(self.0.len())
            },
            Arc::new(row),
        );
        Ok(())
    }

    fn complete(&self, name: &str, row: Language) -> Result<Language, String> {
        let base = match &row.like {
            Some(other) => Some(self.named(other).map_err(|error| error.to_string())?),
            None => self.iter().find(|language| language.name == name).cloned(),
        };
        Ok(Language {
            name: name.to_owned(),
            ..row
        }
        .over(base.as_deref().cloned().unwrap_or_default()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter()
    }

    /// The language with this name, or the language that has a dialect of this name, in that dialect alone.
    pub fn named(&self, name: &str) -> Result<Arc<Language>> {
        if name == super::SCRIPTED {
            return Ok(Arc::new(Language::scripted()));
        }
        if let Some(language) = self.iter().find(|language| language.name == name) {
            return Ok(language.clone());
        }
        self.iter()
            .find_map(|language| language.only_in(name))
            .map(Arc::new)
            .ok_or_else(|| {
                let dialects = self
                    .iter()
                    .flat_map(|language| language.dialects())
                    .map(|dialect| &dialect.name);
                let known: Vec<&String> = self
                    .iter()
                    .map(|language| &language.name)
                    .chain(dialects)
                    .collect();
                Error::input(format!("there is no language `{name}`")).suggest(name, &known)
            })
    }

    pub fn of_file(&self, path: &Path) -> Option<&Arc<Language>> {
        self.iter().find(|language| language.is_source(path))
    }
}
