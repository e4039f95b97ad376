//! Builds the jury's programs as DMOJ does, and adds to solutions what DMOJ adds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_model::problem::Problem;
use judge_model::program::{BuildOverrides, Files, Location, Source};

use super::files::DataFiles;
use crate::shared::files::file_name;
use crate::shared::graders;
use crate::shared::package::Package;
use crate::shared::programs::add_compiler_option;
use crate::shared::yaml::{Table, Value};

/// The languages to which DMOJ adds sources. Each name is also an extension.
const C_FAMILY: [&str; 2] = ["c", "cpp"];
/// A source that turns off the buffer of standard output before `main` starts.
const UNBUFFERED: &str = "#include <stdio.h>\n\
    __attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, 0, _IONBF, 0); }\n";

/// A checker, an interactor or a generator, as init.yml describes it.
#[derive(Clone, PartialEq)]
pub struct Program {
    files: Vec<String>,
    /// The name that judge has for its language, if init.yml gives one.
    language: Option<&'static str>,
    defines: Vec<String>,
    dialects: BTreeMap<String, String>,
}

impl Program {
    /// Reads `flags`, and the keys that name the files and the language.
    pub fn read(whole: &Value, table: &mut Table, files: &str, language: &str) -> Result<Self> {
        let names = table
            .get(files, Value::texts)?
            .filter(|names| !names.is_empty());
        let mut overrides = BuildOverrides::default();
        let code = table.take(language);
        if let Some(code) = &code
            && let Some(year) = code.text()?.strip_prefix("CPP")
        {
            let year = year.replace("03", "98");
            overrides
                .default_dialects
                .insert("cpp".into(), format!("cpp{year}"));
        }
        for flag in table.take_list("flags") {
            add_compiler_option(&flag, &mut overrides)?;
        }
        Ok(Self {
            files: names.ok_or_else(|| whole.error(format!("needs `{files}`")))?,
            language: code.as_ref().map(language_name).transpose()?,
            defines: overrides.defines,
            dialects: overrides.default_dialects,
        })
    }

    /// The first file that is no header, with the others beside it.
    pub fn source(&self, package: &Package<'_>, is_unbuffered: bool) -> Result<Source> {
        let main = self
            .files
            .iter()
            .find(|name| !package.is_header(Path::new(name)));
        let main = main.unwrap_or(&self.files[0]);
        let others = Vec::from_iter(self.files.iter().filter(|name| *name != main));
        let mut overrides = BuildOverrides {
            default_overlay: package.flat_overlay(&others)?,
            defines: self.defines.clone(),
            default_dialects: self.dialects.clone(),
            ..BuildOverrides::default()
        };
        if is_unbuffered {
            unbuffer(&mut overrides);
        }
        let location = Location {
            language: self.language.map(String::from),
            ..package.program(main)?
        };
        Ok(Source::Path(location).with_overrides(&Arc::new(overrides)))
    }
}

/// The name that judge has for one of DMOJ's executors, such as `CPP17`.
fn language_name(code: &Value) -> Result<&'static str> {
    let text = code.text()?;
    Ok(match text.trim_end_matches(|c: char| c.is_ascii_digit()) {
        _ if ["PY2", "PYPY"].contains(&&*text) => "python2",
        "C" | "CLANG" => "c",
        "CPP" | "CLANGX" | "CLPP" => "cpp",
        "PY" | "PYPY" => "python",
        "JAVA" => "java",
        "RUST" => "rust",
        "PAS" => "pascal",
        "GO" => "go",
        _ => return Err(code.unsupported(format!("DMOJ's language `{text}`")).into()),
    })
}

/// The value of the key `generator`.
pub struct Generator {
    /// The program.
    pub source: Source,
    /// The arguments for a case that has none of its own.
    pub arguments: Vec<String>,
}

impl Generator {
    /// Reads a file name, a list of them, or a map.
    pub fn read(package: &Package<'_>, value: &Value) -> Result<Self> {
        let (program, arguments) = if value.is_table() {
            let mut table = value.table()?;
            let program = Program::read(value, &mut table, "source", "language")?;
            (program, table.get("args", Value::texts)?)
        } else {
            let files = value.texts()?;
            if files.is_empty() {
                return Err(value.error("needs a file").into());
            }
            let program = Program {
                files,
                language: None,
                defines: Vec::new(),
                dialects: BTreeMap::new(),
            };
            (program, None)
        };
        Ok(Self {
            source: program.source(package, false)?,
            arguments: arguments.unwrap_or_default(),
        })
    }
}

/// Makes programs in C and C++ write their output at once.
fn unbuffer(overrides: &mut BuildOverrides) {
    for language in C_FAMILY {
        let overlay = overrides.overlays.entry(language.into());
        let overlay = overlay.or_insert_with(|| overrides.default_overlay.clone());
        overlay.insert(
            format!("judge_unbuffered.{language}").into(),
            UNBUFFERED.into(),
        );
    }
}

/// Reads the keys `signature_grader` and `unbuffered`.
pub fn add_to_solutions(
    files: &DataFiles<'_>,
    config: &mut Table,
    problem: &mut Problem,
) -> Result<()> {
    if let Some(value) = config.take("signature_grader") {
        let grader = grader_files(files, &value, &mut problem.warnings)?;
        graders::add(problem, &grader, "solution", files.package.languages);
        if let Some(overrides) = &mut problem.task.overrides {
            Arc::make_mut(overrides)
                .defines
                .push("SIGNATURE_GRADER".into());
        }
    }
    if let Some(value) = config.take("unbuffered")
        && value.truth()?
        && problem.task.interactor.is_some()
    {
        unbuffer(Arc::make_mut(
            problem.task.overrides.get_or_insert_default(),
        ));
        let warning =
            value.warning("holds only for C and C++; other solutions must flush their output");
        problem.warnings.push(warning);
    }
    Ok(())
}

/// The entry and the header of a signature grader, for both C and C++. A further source includes
/// the header and then the solution, whose own `main` it renames.
fn grader_files(files: &DataFiles<'_>, value: &Value, warnings: &mut Vec<String>) -> Result<Files> {
    let mut table = value.table()?;
    let mut name = |key: &str| -> Result<String> {
        let name = table.get(key, Value::text)?;
        Ok(name.ok_or_else(|| value.error(format!("needs `{key}`")))?)
    };
    let (entry, header) = (name("entry")?, name("header")?);
    let header_name = file_name(Path::new(&header));
    let mut named = vec![(PathBuf::from(&header_name), files.file(&header)?)];
    for language in C_FAMILY {
        named.push((format!("grader.{language}").into(), files.file(&entry)?));
    }
    let mut grader = files.package.overlay(named)?;
    let rename = match table.get("allow_main", Value::truth)? {
        Some(true) => "",
        _ => "#define main main_of_the_solution\n",
    };
    for language in C_FAMILY {
        let text =
            format!("#include \"{header_name}\"\n{rename}#include \"solution.{language}\"\n");
        grader.insert(format!("submission.{language}").into(), text.into());
    }
    table.finish("", warnings);
    Ok(grader)
}
