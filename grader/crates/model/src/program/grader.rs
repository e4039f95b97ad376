//! Joins the solution of a function task with the jury's grader, which holds the entry point.

use std::path::{Path, PathBuf};

use super::overrides::SOLUTION_MODULE;
use super::{Bundle, Files, Language};

/// The stems that the main source of a grader usually has.
const MAIN_STEMS: [&str; 3] = ["grader", "stub", "main"];

/// Adds the files of the grader for this language, and makes it the main source. The solution's main
/// source gets the name under which the grader imports it, which is `module` or else `solution`.
pub(super) fn link(bundle: &mut Bundle, language: &Language, grader: &Files, module: &str) {
    let sources: Vec<(&PathBuf, String)> = grader
        .iter()
        .filter(|(name, _)| language.is_source(name))
        .map(|(name, bytes)| (name, language.without_comments(bytes)))
        .collect();
    let is_usual = |name: &Path| {
        MAIN_STEMS.iter().any(|stem| {
            name.file_stem()
                .is_some_and(|it| it.eq_ignore_ascii_case(stem))
        })
    };
    let rank = |(name, code): &&(&PathBuf, String)| (!language.has_main(code), !is_usual(name));
    let Some((main, _)) = sources.iter().min_by_key(rank) else {
        return;
    };
    // An import is `name`, `name as other` or, in C, `name.c`.
    let imports = || sources.iter().flat_map(|(_, code)| language.imports(code));
    let import_of = |wanted: &str| {
        imports().find(|import| {
            import.split([' ', '.']).next() == Some(wanted)
                && !language.is_header(Path::new(import))
        })
    };
    let stem = if import_of(SOLUTION_MODULE).is_some() {
        SOLUTION_MODULE
    } else {
        module
    };
    let extension = main.extension().unwrap_or_default().to_string_lossy();
    let folder = bundle.main.parent().unwrap_or(Path::new("")).to_owned();
    let is_in_the_way = bundle
        .main
        .file_name()
        .is_some_and(|name| grader.contains_key(Path::new(name)));
    // A source that is only linked keeps its name, so that the compiler's messages name the user's file.
    let is_only_linked = language.has_headers() && import_of(stem).is_none();
    if (is_in_the_way || !is_only_linked)
        && let Some(source) = bundle.files.remove(&bundle.main)
    {
        bundle
            .files
            .insert(folder.join(format!("{stem}.{extension}")), source);
    }
    bundle.main = folder.join(main);
    bundle.files.extend(
        grader
            .iter()
            .map(|(name, bytes)| (folder.join(name), bytes.clone())),
    );
}
