//! Names Java sources as Kattis needs them. It compiles a file under the name that it has, and runs
//! the class of that name.

use std::path::PathBuf;
use std::sync::Arc;

use judge_model::program::{Bundle, java};

use super::Program;

/// Returns a Java program with each source named after its class, unless it is so already.
pub fn named_by_classes(program: &Program) -> Option<Program> {
    let bundle = &program.bundle;
    let language = program
        .language
        .as_ref()
        .filter(|_| java::is_java(&bundle.main))?;
    let mut names = bundle.build_names(language);
    let code = language.without_comments(&bundle.files[&bundle.main]);
    let main = names.get_mut(&*bundle.main)?;
    if !java::declares_its_name(main, &code) {
        *main = main.with_file_name(file_of_main(&code)?);
    }
    let main = main.clone();
    if names.iter().all(|(old, new)| old == new) {
        return None;
    }
    let files = names
        .into_iter()
        .map(|(old, new)| (new, bundle.files[old].clone()));
    Some(Program {
        bundle: Arc::new(Bundle {
            language: bundle.language.clone(),
            main,
            files: files.collect(),
        }),
        language: program.language.clone(),
    })
}

/// Returns the file name for the top-level class that holds `main`.
fn file_of_main(code: &str) -> Option<PathBuf> {
    let is_gap = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
    let words = Vec::from_iter(code.split(is_gap).filter(|word| !word.is_empty()));
    let main = words.windows(2).position(|pair| pair == ["void", "main"])?;
    words[..main]
        .windows(2)
        .rev()
        .filter(|pair| pair[0] == "class")
        .map(|pair| PathBuf::from(format!("{}.java", pair[1])))
        .find(|file| java::declares_its_name(file, code))
}
