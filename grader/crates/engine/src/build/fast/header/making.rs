//! Compiles a header into an entry of the cache.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use judge_base::cache::HEADER;
use judge_base::error::{Error, Result};
use judge_base::os::Canonical;
use judge_sandbox::ScratchFolder;

use super::recipe::DEPENDENCY_FILE;
use super::record::{self, Record};
use super::{COMPILED_FILE, HeaderRecipe};
use crate::WorkerThread;
use crate::build::compiler::{CompilerHost, Printed, SandboxedCompiler};

impl WorkerThread<'_> {
    /// Makes a precompiled header, or records why that cannot be done. It does nothing if the cache
    /// has the answer, or if another judge is at work on it.
    pub fn make_header(&self, recipe: &HeaderRecipe) -> Result<()> {
        let cache = &self.builder().cache;
        let Some(_claim) = cache.claim(&recipe.key) else {
            return Ok(());
        };
        if self.backend().level()? != recipe.level {
            return Ok(());
        }
        if let Some(entry) = cache.find(HEADER, &recipe.key)? {
            if Record::read(&entry).is_some_and(|record| record.is_current(cache)) {
                return Ok(());
            }
            entry.remove_unless_in_use();
        }
        let fill = |folder: &Path| {
            let record = self.compile_header(recipe, folder);
            self.cancel_token().check()?;
            let record = record.unwrap_or_else(|_| {
                let _ = std::fs::remove_file(folder.join(COMPILED_FILE));
                Record::Failed(SystemTime::now())
            });
            record.write(folder)
        };
        cache.find_or_make(HEADER, &recipe.key, fill).map(drop)
    }

    /// Runs the compiler, and copies the header into `folder` if the cache has room for it.
    fn compile_header(&self, recipe: &HeaderRecipe, folder: &Path) -> Result<Record> {
        let mut record = None;
        let mut keep = |scratch: &dyn ScratchFolder, printed: &Printed<'_>| {
            let open = |name: &str| {
                let missing = || Error::judge(format!("the compiler made no {name}"));
                scratch.open(Path::new(name)).ok_or_else(missing)
            };
            let mut compiled = open(COMPILED_FILE)?;
            let size = compiled.metadata()?.len();
            if !self.builder().cache.has_room_for_header(size) {
                record = Some(Record::TooLarge(size));
                return Ok(());
            }
            let mut rule = String::new();
            open(DEPENDENCY_FILE)?.read_to_string(&mut rule)?;
            let made = describe(recipe, &rule, &printed.stderr.text())?;
            // No folder is created here, so a cache that has been deleted stays deleted.
            let mut copy = fs_err::File::create(folder.join(COMPILED_FILE))?;
            io::copy(&mut compiled, copy.file_mut())?;
            for (name, content) in &recipe.files {
                fs_err::write(folder.join(name), content)?;
            }
            record = Some(made);
            Ok(())
        };
        let files = recipe.files.iter();
        let sources = files.map(|(name, bytes)| (name.clone(), &bytes[..]));
        let host = SandboxedCompiler::new(self, "a header", recipe.limits);
        host.compile(&recipe.compiler(), &sources.collect(), &mut keep)?;
        record.ok_or_else(|| Error::judge("the header does not compile"))
    }
}

/// Returns the record of a header, from the Make rule and the messages that its compiler wrote. It
/// fails unless all that the compiler read is in the recipe or is a header of the system.
fn describe(recipe: &HeaderRecipe, rule: &str, messages: &str) -> Result<Record> {
    let folders: Vec<&Path> = messages
        .lines()
        .skip_while(|line| !line.starts_with("#include <...>"))
        .skip(1)
        .map_while(|line| line.strip_prefix(' ').map(Path::new))
        .collect();
    let mut names = BTreeSet::new();
    let mut paths: BTreeSet<PathBuf> = folders.iter().map(PathBuf::from).collect();
    // Make escapes a space and continues a line as a shell does. The first word is the target.
    for word in shell_words::split(rule)
        .map_err(Error::judge)?
        .iter()
        .skip(1)
    {
        let header = Path::new(word);
        if recipe.files.contains_key(header) {
            continue;
        }
        let real = header.canonical()?;
        let is_users = recipe.libraries.iter().any(|path| real.starts_with(path));
        let own_names = folders
            .iter()
            .flat_map(|folder| header.strip_prefix(folder));
        let own_names: Vec<PathBuf> = own_names.map(PathBuf::from).collect();
        if is_users || own_names.is_empty() || header.is_relative() {
            return Err(Error::judge(format!("{word} is no header of the system")));
        }
        names.extend(own_names);
        paths.extend(header.ancestors().take(2).map(PathBuf::from));
    }
    Ok(Record::Made {
        names,
        stamp: record::stamp(&paths)?,
        paths,
    })
}
