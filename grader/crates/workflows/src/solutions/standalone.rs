//! Turns a solution into sources that a compiler alone can build, for those who must change it or
//! hand it to another judge.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_engine::Engine;
use judge_model::program::{Bundle, CargoTarget, Files, Source};

use super::NamedSolution;

/// The line between the code of a Cargo target and that of a library which has been added to it.
const LIBRARY_MARK: &str = "\n// This module is a library of the solution's Cargo project.\n";

/// Returns the length of a main source without the libraries that [`sources_of`] has added to it.
pub(crate) fn own_length(text: &str) -> usize {
    text.find(LIBRARY_MARK).unwrap_or(text.len())
}

/// Returns the sources of a solution, without the problem's grader. The libraries of a Cargo target's
/// own project become its modules. One that needs other crates will not compile in this form.
pub(crate) fn sources_of(engine: &Engine, solution: &NamedSolution) -> Result<Arc<Bundle>> {
    let mut source = &solution.source;
    while let Source::Overridden(inner, _) = source {
        source = inner;
    }
    let bundle = engine.snapshot(&solution.name, source)?;
    let Source::Cargo(target) = source else {
        return Ok(bundle);
    };
    let unfit = || {
        Error::input(format!(
            "the sources of the Cargo target `{}` cannot stand alone",
            target.name
        ))
    };
    without_cargo(target, &bundle)
        .map(Arc::new)
        .ok_or_else(unfit)
}

fn without_cargo(target: &CargoTarget, bundle: &Bundle) -> Option<Bundle> {
    let sources = bundle.authored_files();
    let is_named = |file: &Path| file.file_stem().is_some_and(|stem| *stem == *target.name);
    let is_main = |file: &Path| file.ends_with("main.rs");
    let main = sources
        .iter()
        .find(|(file, _)| is_named(file))
        .or(sources.iter().find(|(file, _)| is_main(file)));
    let (main, text) = main?;
    let name = PathBuf::from(format!("{}.rs", target.name));
    let (mut files, mut text) = (Files::new(), text.to_vec());
    let mut taken = vec![*main];
    for (root, code) in sources
        .iter()
        .filter(|(file, _)| file.ends_with("src/lib.rs"))
    {
        let folder = root.parent()?;
        let library = library_name(&target.folder.join(folder).with_file_name("Cargo.toml"))?;
        let inside = |code: &[u8]| {
            String::from_utf8_lossy(code).replace("crate::", &format!("crate::{library}::"))
        };
        text.extend(format!("{LIBRARY_MARK}mod {library} {{\n{}}}\n", inside(code)).as_bytes());
        for (file, code) in sources
            .iter()
            .filter(|(file, _)| file.starts_with(folder) && file != main)
        {
            taken.push(file);
            if file != root {
                files.insert(
                    Path::new(&library).join(file.strip_prefix(folder).ok()?),
                    inside(code).into(),
                );
            }
        }
    }
    for (file, code) in sources.iter().filter(|(file, _)| !taken.contains(file)) {
        files.insert(
            file.strip_prefix(main.parent()?).ok()?.to_owned(),
            code.to_vec(),
        );
    }
    files.insert(name.clone(), text);
    Some(Bundle {
        language: "rust".into(),
        main: name,
        files,
    })
}

/// Returns the name by which the library of the package with this manifest is used.
fn library_name(manifest: &Path) -> Option<String> {
    let manifest: toml::Table = std::fs::read_to_string(manifest).ok()?.parse().ok()?;
    let name = ["lib", "package"]
        .iter()
        .find_map(|table| manifest.get(*table)?.get("name")?.as_str());
    Some(name?.replace('-', "_"))
}
