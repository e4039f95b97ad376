//! Lays a bundle out for its compiler. It decides the name that each file has in the build, and
//! which sources are named on the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::os::{SYSTEM, System};

use super::{Bundle, Language, java};

impl Bundle {
    /// Returns the name in the build of each file that takes part in it. A name that would mislead
    /// the tools is replaced.
    pub fn build_names(&self, language: &Language) -> BTreeMap<&Path, PathBuf> {
        let mut names: BTreeMap<&Path, PathBuf> = self
            .files
            .keys()
            .map(|file| (&**file, file.clone()))
            .collect();
        if java::is_java(&self.main) {
            names.retain(|file, _| !java::is_java(file));
            names.extend(java::Sources::of(self, language).build_names());
        } else if self.has_clashing_name(language) {
            let name = self
                .main
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .replace('_', "-");
            names.insert(&self.main, self.main.with_file_name(format!("main-{name}")));
        } else if SYSTEM == System::Windows && !self.main.as_os_str().is_ascii() {
            // GCC cannot open a file whose name has letters outside the system's code page.
            let plain = self.main.with_file_name("main-source");
            let extension = self.main.extension().unwrap_or_default();
            names.insert(&self.main, plain.with_extension(extension));
        }
        names
    }

    /// Returns whether the main source is named like a module that it imports, or has a name that
    /// its tools treat specially.
    fn has_clashing_name(&self, language: &Language) -> bool {
        let stem = self.main.file_stem().unwrap_or_default().to_string_lossy();
        let imports_itself = |bytes: &Vec<u8>| {
            let code = language.without_comments(bytes);
            let is_own = |name: &&str| {
                name.split([' ', '.'])
                    .next()
                    .is_some_and(|name| name.eq_ignore_ascii_case(&stem))
            };
            language.imports(&code).iter().any(is_own)
        };
        language.reserves(&stem)
            || (!language.modules().is_empty()
                && self.files.get(&self.main).is_some_and(imports_itself))
    }

    /// Returns the sources to name to a compiler: the main one, and then those that no other file
    /// includes as text.
    pub fn units(&self, language: &Language) -> Vec<&Path> {
        if java::is_java(&self.main) {
            return java::Sources::of(self, language).units();
        }
        let others = self
            .files
            .keys()
            .filter(|file| language.is_source(file) && **file != self.main);
        let mut others: Vec<&Path> = others.map(PathBuf::as_path).collect();
        if !others.is_empty() {
            let included = self.included_names(language);
            others
                .retain(|file| !included.contains(Path::new(file.file_name().unwrap_or_default())));
        }
        [vec![self.main.as_path()], others].concat()
    }

    /// Returns the names, without their folders, of all files that the bundle's files import.
    pub(super) fn included_names(&self, language: &Language) -> BTreeSet<PathBuf> {
        let mut names = BTreeSet::new();
        for bytes in self.files.values() {
            let code = language.without_comments(bytes);
            let imported = language
                .imports(&code)
                .into_iter()
                .map(|name| Path::new(name.trim_matches(['<', '>'])));
            names.extend(imported.filter_map(Path::file_name).map(PathBuf::from));
        }
        names
    }
}
