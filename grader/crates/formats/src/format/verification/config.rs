//! Reads how a library wants its C++ files compiled, from the config.toml of oj-verify.

use std::path::Path;

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_model::problem::SourceTree;
use judge_model::program::{BuildOverrides, Languages};
use serde::Deserialize;

use super::TOOL_FOLDERS;
use crate::shared::files::read_toml;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    languages: LanguageTables,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LanguageTables {
    cpp: Cpp,
    #[serde(flatten)]
    other: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cpp {
    environments: Vec<Environment>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
struct Environment {
    cxx: String,
    cxxflags: Vec<String>,
}

/// How the files of one library are built.
pub struct Build {
    pub tree: SourceTree,
    pub overrides: BuildOverrides,
    /// What the library asks for and does not get.
    pub warnings: Vec<String>,
}

impl Build {
    /// Reads the settings of the library in `root`.
    pub fn read(root: &Path, languages: &Languages) -> Result<Self> {
        let mut build = Self {
            tree: SourceTree {
                root: root.to_owned(),
                include: vec![root.to_owned()],
                // Libraries test this macro, and oj-verify does not define it.
                cpp_options: vec!["-UONLINE_JUDGE".into()],
                ..SourceTree::default()
            },
            overrides: BuildOverrides {
                dialects: [("cpp".into(), "cpp17".into())].into(),
                ..BuildOverrides::default()
            },
            warnings: Vec::new(),
        };
        let paths = TOOL_FOLDERS.map(|folder| root.join(folder).join("config.toml"));
        let Some(path) = paths.iter().find(|path| path.exists()) else {
            return Ok(build);
        };
        let LanguageTables { cpp, other } = read_toml::<Config>(path)?.languages;
        let mut environments = cpp.environments;
        environments.sort_by_key(|environment| environment.cxx.contains("clang"));
        for (index, Environment { cxx, cxxflags }) in environments.iter().enumerate() {
            if index > 0 {
                let warning = format!("judge runs one environment, so that of {cxx} is left out");
                build.warnings.push(warning);
                continue;
            }
            let own = languages.named("cpp")?;
            let own = own
                .compile_command(false)
                .first()
                .map_or("", String::as_str);
            if !Path::new(own).ends_with(cxx) {
                build.warnings.push(format!(
                    "{own} is used in place of {cxx}; judge.toml can name another compiler"
                ));
            }
            build.add_flags(cxxflags, languages);
        }
        for name in other.keys() {
            let warning =
                format!("judge does not support [languages.{name}], and uses its own commands");
            build.warnings.push(warning);
        }
        for warning in &mut build.warnings {
            *warning = format!("{}: {warning}", text::path(path));
        }
        Ok(build)
    }

    fn add_flags(&mut self, flags: &[String], languages: &Languages) {
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            if let Some(folder) = flag.strip_prefix("-I") {
                let next = folder.is_empty().then(|| flags.next()).flatten();
                self.include(next.map_or(folder, String::as_str));
            } else if let Some(dialect) = dialect_of(flag).filter(|it| languages.named(it).is_ok())
            {
                self.overrides.dialects.insert("cpp".into(), dialect);
            } else {
                self.tree.cpp_options.push(flag.clone());
            }
        }
    }

    /// A library that was downloaded must not open the user's other folders to its compiler.
    fn include(&mut self, folder: &str) {
        match self.tree.root.join(folder).canonical() {
            Ok(real) if real.starts_with(&self.tree.root) => self.tree.include.push(real),
            _ => self.warnings.push(format!(
                "-I {folder} is left out, because it is no folder of the library; give --include"
            )),
        }
    }
}

/// The name that judge would have for the standard that a flag selects.
fn dialect_of(flag: &str) -> Option<String> {
    let standard = flag.trim_start_matches('-').strip_prefix("std=")?;
    Some(format!("cpp{}", standard.split_once("++")?.1))
}
