//! Finds the programs in the folder prog/ of a sinolpack, and the files that are built with
//! solutions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_base::os;
use judge_model::problem::Problem;
use judge_model::program::{BuildOverrides, Bundle, Files, Source};

use crate::error::LoadError;
use crate::shared::files::{file_name, stem};
use crate::shared::package::Package;
use crate::shared::programs::add_compiler_option;
use crate::shared::yaml::{Table, Value};

const FOLDER: &str = "prog";

/// The name that judge has for the language of an extension.
pub fn language_name(extension: &str) -> &str {
    match extension {
        "cc" => "cpp",
        "py" => "python",
        "pas" => "pascal",
        "rs" => "rust",
        other => other,
    }
}

/// The programs of a package.
pub struct Programs<'a> {
    /// The package.
    pub package: &'a Package<'a>,
    /// The task's id, with which their names start.
    pub id: &'a str,
    /// The sources in prog/, with those that are compiled first.
    pub sources: Vec<PathBuf>,
}

impl<'a> Programs<'a> {
    /// Lists the folder prog/.
    pub fn list(package: &'a Package<'a>, id: &'a str) -> Result<Self> {
        let is_script = |path: &PathBuf| package.languages.of_file(path).map(|it| it.is_script());
        let mut sources = package.entries(FOLDER)?;
        sources.retain(|path| is_script(path).is_some() && !package.is_header(path));
        sources.sort_by_key(is_script);
        Ok(Self {
            package,
            id,
            sources,
        })
    }

    /// The sources of the program whose name is the id followed by `role`.
    fn paths(&self, role: &str) -> impl Iterator<Item = &PathBuf> {
        let name = format!("{}{role}", self.id);
        self.sources.iter().filter(move |path| stem(path) == name)
    }

    /// The program with this role. As in sinol-make, the macro `_INGEN` or `_INWER` names that
    /// role.
    pub fn named(&self, role: &str) -> Result<Option<Source>> {
        let Some(path) = self.paths(role).next() else {
            return Ok(None);
        };
        let source = Source::Path(self.package.program(path)?);
        if role == "chk" {
            return Ok(Some(source));
        }
        Ok(Some(source.with_overrides(&Arc::new(BuildOverrides {
            defines: vec![format!("_{}", role.to_uppercase())],
            ..BuildOverrides::default()
        }))))
    }

    /// Refuses an interactive task, whose interactor has a protocol of its own.
    pub fn refuse_interactor(&self) -> Result<()> {
        match self.paths("soc").next() {
            Some(path) => Err(LoadError::unsupported(path, "SIO2's interactors").into()),
            None => Ok(()),
        }
    }

    /// The program `ingen`. A shell script comes first, and starts in in/, beside a copy of prog/.
    pub fn generator(&self) -> Result<Option<Source>> {
        let is_script = |path: &&PathBuf| path.extension().is_some_and(|end| end == "sh");
        let Some(script) = self.paths("ingen").find(is_script) else {
            return self.named("ingen");
        };
        let path = format!("{FOLDER}/{}", file_name(script));
        let start = format!(
            "cp -R \"$(dirname \"$0\")\"/{FOLDER} . && chmod -R u+rwx {FOLDER} && mkdir in && cd in &&\n\
            exec bash \"$OLDPWD\"/{}\n",
            os::quote(&path)
        );
        let mut bundle = Bundle::of_source("shell", "start.sh", start);
        let files = self.package.files_under(Path::new(FOLDER))?.into_iter();
        let files = files.map(|(name, real)| (Path::new(FOLDER).join(name), real));
        bundle.files.extend(self.package.overlay(files.collect())?);
        Ok(Some(Source::Bundle(Arc::new(bundle))))
    }

    /// Reads the files that the values name, each under its bare name.
    fn files(&self, names: &[Value]) -> Result<Files> {
        let path = |name: &Value| Ok(Path::new(FOLDER).join(name.text()?));
        let paths: Vec<PathBuf> = names.iter().map(path).collect::<Result<_>>()?;
        self.package.flat_overlay(&paths)
    }

    /// Reads `extra_compilation_files`, `extra_compilation_args` and `extra_execution_files`.
    pub fn add_extra_files(&self, table: &mut Table, problem: &mut Problem) -> Result<()> {
        let mut overrides = BuildOverrides {
            includes: self.files(&table.take_list("extra_compilation_files"))?,
            ..BuildOverrides::default()
        };
        for (extension, arguments) in table.table("extra_compilation_args")?.rest() {
            let is_option = |value: &Value| value.text().is_ok_and(|text| text.starts_with('-'));
            let (options, sources): (Vec<_>, Vec<_>) =
                arguments.list().into_iter().partition(is_option);
            for option in &options {
                add_compiler_option(option, &mut overrides)?;
            }
            let language = language_name(&extension);
            for source in sources {
                let name = PathBuf::from(source.text()?);
                let files = match overrides.includes.get(&name) {
                    Some(bytes) => Files::from([(name, bytes.clone())]),
                    None => self.files(&[source])?,
                };
                let overlay = overrides.overlays.entry(language.into()).or_default();
                for (mut name, bytes) in files {
                    // The compiler of C++ takes a source in C for one of its own.
                    if language == "cpp" && name.extension().is_some_and(|end| end == "c") {
                        name.set_extension("cpp");
                    }
                    overlay.insert(name, bytes);
                }
            }
        }
        for (_, names) in table.table("extra_execution_files")?.rest() {
            let files = self.files(&names.list())?;
            overrides.in_work_folder |=
                (files.keys()).any(|name| self.package.languages.of_file(name).is_none());
            overrides.includes.extend(files);
        }
        problem.task.overrides = Some(Arc::new(overrides));
        Ok(())
    }
}
