//! Loads a Polygon package. Its programs are built from source; the Windows executables and scripts are not used.

mod programs;
mod source_type;
mod testset;
mod xml;

use judge_base::error::{Error, Result};
use judge_base::text;
use judge_model::problem::{IoMode, Problem, Settings, Stream};

use super::package::{Package, unsupported};
use super::read_text;
use programs::Programs;
use xml::Element;

pub const FILE: &str = "problem.xml";

pub fn load(package: &Package<'_>, name: &str) -> Result<Problem> {
    let path = package.file(FILE)?;
    let (file, text) = (&text::path(&path), read_text(&path)?);
    let document =
        roxmltree::Document::parse(&text).map_err(|error| Error::input(error).context(file))?;
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let root = Element {
        node: document.root_element(),
        file,
        line_ends: &line_ends,
    };
    if root.name() != "problem" {
        return Err(unsupported(format!(
            "a problem.xml that starts with <{}>, which is not Polygon's",
            root.name()
        ))
        .context(root.place()));
    }
    let mut problem = package.problem(name);
    let known = "names statements tutorials judging files assets properties stresses tags documents materials";
    root.expect_only(known, &mut problem.warnings);
    let names = root.all("names/name");
    let title = names
        .iter()
        .min_by_key(|name| name.get("language") != Some("english"));
    problem.title = title.and_then(|name| name.get("value")).map(str::to_owned);

    let judging = root.require("judging")?;
    if let Some(count) = judging.get("run-count").filter(|&count| count != "1") {
        return Err(unsupported(format!(
            "solutions that run more than once (`run-count=\"{count}\"`)"
        ))
        .context(judging.place()));
    }
    let rules = &mut problem.task.rules;
    name_stream(&mut rules.input, judging, "input-file")?;
    name_stream(&mut rules.output, judging, "output-file")?;

    let programs = Programs::new(package, root)?;
    programs.add_to(&mut problem)?;
    let streams = [&problem.task.rules.input, &problem.task.rules.output];
    if problem.task.interactor.is_some() && streams.iter().any(|stream| stream.mode == IoMode::File)
    {
        return Err(unsupported("an interactive problem with named files").context(judging.place()));
    }
    testset::add(package, judging, &programs, &mut problem)?;
    programs.attach_resources(&mut problem)?;
    Ok(problem)
}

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
