//! Reads the tools of an AtCoder heuristic contest: a Cargo package with the inputs in `in/`, and
//! the programs `gen`, `vis` and perhaps `tester`. The folder is that package, or the contest's
//! folder, which has it as `tools/`.

mod pahcer;
mod tools;

use std::path::Path;

use judge_base::error::Result;
use judge_base::text;
use judge_base::units::MIB;
use judge_model::problem::{Case, Problem, Protocol};

use super::{LoadMode, ReadRequest};
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, stem};
use crate::shared::package::Package;
use tools::Tools;

/// The files that show that an archive is in this format. An archive of tools has only sources,
/// which judge does not build, so there are none.
pub const MARKER_FILES: &[&str] = &[];

/// The folder of the package within a contest's folder.
const TOOLS: &str = "tools";
/// The folder of the inputs within the package.
const INPUTS: &str = "in";
/// AtCoder's usual limit on memory. The tools state no limits.
const MEMORY: u64 = 1024 * MIB;

/// Whether a folder is the package of tools, or has it.
pub fn detect(folder: &Path) -> bool {
    is_tools(folder) || is_tools(&folder.join(TOOLS))
}

fn is_tools(folder: &Path) -> bool {
    let has_source = |name| folder.join(tools::source_of(name)).is_file();
    (has_source("vis") || has_source("tester"))
        && (folder.join("seeds.txt").is_file() || folder.join(INPUTS).is_dir())
}

/// Reads the tools as one problem, with a case for each input.
pub fn read(request: &ReadRequest<'_>) -> Result<Problem> {
    let package = &request.package;
    let root = &package.root;
    let folder = match package.find(TOOLS)? {
        Some(inner) if !is_tools(root) => inner,
        _ => root.clone(),
    };
    // Every contest's package has the same name, so the folder around it stands for the contest.
    let around = root
        .parent()
        .filter(|_| folder == *root && request.name == TOOLS);
    let around = around.filter(|_| !request.is_from_archive);
    let mut problem = package.problem(&around.map_or(request.name.into(), file_name));
    // The rest of a contest's folder is the user's own work.
    problem.hidden = Default::default();
    problem.hidden.hide_folder(&folder);

    add_cases(&mut problem, package, &folder, request.load_mode)?;
    for settings in problem.all_case_settings() {
        settings.limits.memory = MEMORY;
    }
    request.workspace.defaults.apply_to(&mut problem)?;

    let mut config = package.find(pahcer::FILE)?;
    config = config.or(package.find(folder.join(pahcer::FILE))?);
    if let (None, Some(around)) = (&config, around) {
        config = Some(around.join(pahcer::FILE)).filter(|file| file.is_file());
    }
    if let Some(config) = config {
        pahcer::apply(&config, &mut problem)?;
    }

    let tools = Tools {
        package,
        folder: &folder,
        is_from_archive: request.is_from_archive,
    };
    problem.task.rules.protocol = Protocol::Atcoder;
    if tools.has_tester(&mut problem.warnings)? {
        problem.task.interactor = Some(tools.program("tester", &mut problem.warnings)?);
    } else {
        problem.task.checker = Some(tools.program("vis", &mut problem.warnings)?);
    }
    if request.load_mode == LoadMode::Programs {
        problem.generator_settings.generator = tools.generator()?;
        problem.generator_settings.stress_arguments = Some(vec!["{seed}".into()]);
    }
    Ok(problem)
}

/// Adds a case for each `in/NAME.txt`. The files in `out/` are a solution's, and no answers.
fn add_cases(
    problem: &mut Problem,
    package: &Package<'_>,
    folder: &Path,
    load_mode: LoadMode,
) -> Result<()> {
    let inputs = folder.join(INPUTS);
    let mut left_out = Vec::new();
    for file in package.entries(&inputs)? {
        if file.extension().is_some_and(|end| end == "txt") {
            problem.add_case(Case {
                name: stem(&file),
                input: package.file(&file)?,
                ..Case::default()
            });
        } else if !file_name(&file).ends_with("Zone.Identifier") {
            // Windows leaves such a mark beside each file of a download.
            left_out.push(text::path(&file));
        }
    }
    if !left_out.is_empty() {
        let names = text::list(&left_out, 5);
        let warning = format!("left out, because an input is a file NAME.txt: {names}");
        problem.warnings.push(warning);
    }
    if problem.cases.is_empty() && load_mode == LoadMode::Whole {
        let help = tools::cargo_help("make them", folder, "run --release --bin gen seeds.txt");
        let error = LoadError::about(LoadCause::Missing, &inputs, "has no inputs");
        return Err(error.help(help).into());
    }
    Ok(())
}
