//! Compiles one bundle into an entry of the cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::toolchain::Tool;
use super::{Builder, Bundle, Compiler, Files, Language, Program, java};
use crate::cache::{Digest, Entry};
use crate::error::{Error, Result};
use crate::sandbox::Scratch;

/// What a compiler's `{exe}` is called.
const EXECUTABLE: &str = "solution.bin";
const FAILURE_FILE: &str = "message.txt";
/// The folder of a compiler's scratch that starts as the language's primer left it.
const COMPILER_CACHE: &str = ".compiler-cache";

pub struct Compilation<'a> {
    pub builder: &'a Builder,
    pub bundle: &'a Bundle,
    pub language: &'a Language,
    pub compiler: Option<&'a Tool>,
    pub place: &'a dyn Compiler,
}

impl Compilation<'_> {
    pub fn name_of(&self, file: &Path) -> PathBuf {
        self.bundle.files.get(file).map_or_else(|| file.to_owned(), |source| java::file_name(file, source))
    }

    pub fn find_or_compile(&self, key: &Digest) -> Result<Result<Entry, String>> {
        let Builder { cache, reuses_failures, .. } = self.builder;
        if let Some(entry) = cache.find("build", key)? {
            return Ok(Ok(entry));
        }
        if *reuses_failures && let Some(entry) = cache.find("failure", key)? {
            return Ok(Err(fs_err::read_to_string(entry.path.join(FAILURE_FILE))?));
        }
        let mut sources: BTreeMap<PathBuf, &[u8]> =
            self.bundle.files.iter().map(|(file, bytes)| (self.name_of(file), &bytes[..])).collect();
        if self.compiler.is_none() {
            let write = |folder: &Path| sources.iter().try_for_each(|(name, bytes)| store(folder, name, &mut &**bytes));
            return Ok(Ok(cache.find_or_make("build", key, write)?));
        }
        self.place.announce();
        let primed = self.primed()?;
        sources.extend(primed.iter().map(|(name, bytes)| (name.clone(), &bytes[..])));
        let mut entry = None;
        let mut keep = |scratch: &Scratch| {
            let files = self.products(scratch);
            if !files.is_empty() {
                entry = Some(cache.find_or_make("build", key, |folder| store_all(scratch, &files, folder))?);
            }
            Ok(())
        };
        let Some(failure) = self.place.compile(&self.compiler_program(), &sources, &mut keep)? else {
            return Ok(entry.ok_or_else(|| "the compiler made no program".into()));
        };
        if failure.is_certain && *reuses_failures {
            cache.find_or_make("failure", key, |folder| {
                Ok(fs_err::write(folder.join(FAILURE_FILE), &failure.message)?)
            })?;
        }
        Ok(Err(failure.message))
    }

    /// What the primer's build left in the compiler's cache. No solution's build is kept, so none can taint another's.
    fn primed(&self) -> Result<Files> {
        let Some(source) = self.language.primer() else { return Ok(Files::new()) };
        let main = Path::new("primer").with_extension(self.language.extensions().first().map_or("", String::as_str));
        let bundle =
            &Bundle { language: self.language.name.clone(), files: [(main.clone(), source.into())].into(), main };
        let key = self.builder.build_key(bundle, self.language, [self.compiler, None])?;
        let mut has_hit_a_limit = false;
        let entry = self.builder.cache.find_or_make("primer", &key, |folder| {
            let mut keep = |scratch: &Scratch| {
                let files = scratch.files().into_iter().filter(|name| name.starts_with(COMPILER_CACHE));
                store_all(scratch, &Vec::from_iter(files), folder)
            };
            let compiler = Compilation { bundle, ..*self }.compiler_program();
            let failure =
                self.place.compile(&compiler, &[(bundle.main.clone(), source.as_bytes())].into(), &mut keep)?;
            has_hit_a_limit = failure.as_ref().is_some_and(|failure| !failure.is_certain);
            failure.filter(|_| has_hit_a_limit).map_or(Ok(()), |failure| Err(Error::judge(failure.message)))
        });
        // Going without costs only time. A primer that hit a limit is tried again by the next build.
        if has_hit_a_limit {
            return Ok(Files::new());
        }
        entry?.files().map(|(name, path)| Ok((name, fs_err::read(path)?))).collect()
    }

    fn compiler_program(&self) -> Arc<Program> {
        let units: Vec<PathBuf> = self.bundle.units(self.language).into_iter().map(|file| self.name_of(file)).collect();
        let command = fill(self.language.compile_command(self.builder.debug), self.compiler, "", &units[0], &units);
        Arc::new(Program {
            spec: self.builder.spec(self.compiler, &[], self.language.environment()),
            command,
            ..Program::default()
        })
    }

    /// The executable alone if that is all that runs, else everything.
    fn products(&self, scratch: &Scratch) -> Vec<PathBuf> {
        let runs_executable = self.language.run_command(self.builder.debug).iter().any(|word| word.contains("{exe}"));
        let is_wanted =
            |name: &PathBuf| if runs_executable { name == EXECUTABLE } else { !name.starts_with(COMPILER_CACHE) };
        scratch.files().into_iter().filter(is_wanted).collect()
    }
}

fn store_all(scratch: &Scratch, names: &[PathBuf], folder: &Path) -> Result<()> {
    names.iter().try_for_each(|name| {
        let unreadable = || Error::judge(format!("cannot read the compiled {}", name.display()));
        store(folder, name, &mut scratch.open(name).ok_or_else(unreadable)?)
    })
}

fn store(folder: &Path, name: &Path, content: &mut impl std::io::Read) -> Result<()> {
    let path = folder.join(name);
    fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
    std::io::copy(content, &mut fs_err::File::create(path)?)?;
    Ok(())
}

/// Fills in the placeholders for files, which lie under `prefix` as the command sees them.
pub fn fill(template: &[String], tool: Option<&Tool>, prefix: &str, main: &Path, units: &[PathBuf]) -> Vec<String> {
    let mut words = Vec::from_iter(tool.map(|tool| tool.path.display().to_string()));
    for word in &template[words.len()..] {
        if word == "{sources}" {
            words.extend(units.iter().map(|unit| unit.display().to_string()));
        } else {
            let word =
                word.replace("{exe}", &format!("{prefix}{EXECUTABLE}")).replace("{folder}", &format!("{prefix}."));
            words.push(word.replace("{main}", &format!("{prefix}{}", main.display())));
        }
    }
    words
}
