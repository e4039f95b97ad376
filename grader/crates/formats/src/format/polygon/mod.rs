//! Reads a Polygon package. Its programs are built from source, so its Windows executables and
//! scripts are not used.

mod generation;
mod groups;
mod programs;
mod solutions;
mod source_type;
mod testset;
mod xml;

use std::path::Path;

use judge_base::error::Result;
use judge_model::problem::{IoMode, Problem, Settings, Stream};

use super::{ReadRequest, kattis};
use crate::shared::files::{is_present, read_text};
use programs::Programs;
use xml::Element;

/// The file that describes a package.
pub const FILE: &str = "problem.xml";

/// Whether a folder has a problem.xml, and has not been converted into a Kattis package.
pub fn detect(folder: &Path) -> bool {
    is_present(&folder.join(FILE)) && !kattis::has_secret_data(folder)
}

/// Reads a Polygon package.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let path = package.file(FILE)?;
    let text = read_text(&path)?;
    let document =
        roxmltree::Document::parse(&text).map_err(|error| xml::syntax_error(&path, &error))?;
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let root = Element {
        node: document.root_element(),
        file: &path,
        line_ends: &line_ends,
    };
    if root.name() != "problem" {
        let name = root.name();
        let feature = format!("a problem.xml that starts with <{name}>, which is not Polygon's");
        return Err(root.unsupported(feature).into());
    }
    let mut problem = package.problem(request.name);
    let known = "names statements tutorials judging files assets properties stresses tags \
        documents materials";
    root.warn_of_unknown(known, &mut problem.warnings);
    let names = root.all("names/name");
    let title = names
        .iter()
        .min_by_key(|name| name.get("language") != Some("english"));
    problem.title = title.and_then(|name| name.get("value")).map(str::to_owned);

    let judging = root.require("judging")?;
    if let Some(count) = judging.get("run-count").filter(|&count| count != "1") {
        let feature = format!("solutions that run more than once (`run-count=\"{count}\"`)");
        return Err(judging.unsupported(feature).into());
    }
    let rules = &mut problem.task.rules;
    name_stream(&mut rules.input, judging, "input-file")?;
    name_stream(&mut rules.output, judging, "output-file")?;

    let programs = Programs::new(package, root)?;
    programs.add_to(&mut problem)?;
    problem.generator_settings.package_validators = programs.validators().unwrap_or_default();
    solutions::add(&programs, &mut problem)?;
    let streams = [&problem.task.rules.input, &problem.task.rules.output];
    if problem.task.interactor.is_some() && streams.iter().any(|stream| stream.mode == IoMode::File)
    {
        return Err(judging
            .unsupported("an interactive problem with named files")
            .into());
    }
    testset::add(package, judging, &programs, &mut problem)?;
    solutions::attach_resources(&programs, &mut problem)?;
    Ok(problem)
}

/// Makes a solution's input or output a file, if an attribute of `<judging>` names one.
fn name_stream(stream: &mut Stream, judging: Element<'_>, attribute: &str) -> Result<()> {
    if let Some(name) = judging
        .get(attribute)
        .filter(|name| !["stdin", "stdout"].contains(name))
    {
        let file_name = Settings::check_file_name(name).map_err(|fault| judging.error(fault))?;
        *stream = Stream {
            mode: IoMode::File,
            file_name,
        };
    }
    Ok(())
}
