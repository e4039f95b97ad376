//! Finds the jury's programs in a Polygon package: the checker, the interactor, the validators and
//! the generators.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::Standard;
use judge_model::problem::Problem;
use judge_model::program::{BuildOverrides, Location, Source};

use super::source_type;
use super::xml::Element;
use crate::error::{LoadCause, LoadError};
use crate::shared::files::{file_name, read_text, stem};
use crate::shared::package::Package;

/// Turns the elements of problem.xml that describe programs into sources.
pub struct Programs<'a> {
    /// The package that holds the programs.
    pub package: &'a Package<'a>,
    /// The `<problem>` element.
    pub root: Element<'a>,
    /// The overrides that put the package's headers, such as testlib.h, beside each of the jury's
    /// programs.
    resources: BuildOverrides,
}

impl<'a> Programs<'a> {
    /// Reads the headers that the jury's programs may include.
    pub fn new(package: &'a Package<'a>, root: Element<'a>) -> Result<Self> {
        let mut headers = Vec::new();
        for file in root
            .all("files/resources/file")
            .into_iter()
            .filter(|file| !is_for_solutions(*file))
        {
            let path = Path::new(file.attribute("path")?);
            if package.is_header(path)
                && let Some(real) = package.find(path)?
            {
                headers.push((PathBuf::from(file_name(path)), real));
            }
        }
        Ok(Self {
            package,
            root,
            resources: BuildOverrides {
                default_overlay: package.overlay(headers)?,
                ..BuildOverrides::default()
            },
        })
    }

    /// Gives the problem its checker and its interactor.
    pub fn add_to(&self, problem: &mut Problem) -> Result<()> {
        let Some(assets) = self.root.first("assets") else {
            return Ok(());
        };
        assets.warn_of_unknown(
            "checker interactor validator validators solutions programs scorer",
            &mut problem.warnings,
        );
        if let Some(scorer) = assets.first("scorer") {
            return Err(scorer.unsupported("scorers").into());
        }
        if let Some(checker) = assets.first("checker") {
            match self.standard(checker) {
                Some(standard) => problem.task.rules.standard = Some(standard),
                None => problem.task.checker = Some(self.jury_program(checker)?),
            }
        }
        if let Some(interactor) = assets.first("interactor") {
            problem.task.interactor = Some(self.jury_program(interactor)?);
        }
        Ok(())
    }

    /// The text of a program's source, or `None` if it cannot be read.
    fn source_text(&self, program: Element<'_>) -> Option<String> {
        let path = self
            .package
            .file(program.first("source")?.get("path")?)
            .ok()?;
        read_text(&path).ok()
    }

    /// The built-in equal of a checker with a name such as `std::wcmp.cpp`, which saves compiling
    /// testlib.
    fn standard(&self, checker: Element<'_>) -> Option<Standard> {
        let name = checker.get("name")?.strip_prefix("std::")?;
        let standard = Standard::named(name.strip_suffix(".cpp")?)?;
        match self.source_text(checker) {
            // The package ships something else under the standard name.
            Some(text) if !text.contains("testlib.h") => None,
            _ => Some(standard),
        }
    }

    /// Whether the checker's source asks for a test's group or test set. Other checkers may refuse
    /// the arguments that give them.
    pub fn checker_asks_for_group(&self) -> bool {
        let text = self
            .root
            .first("assets/checker")
            .and_then(|checker| self.source_text(checker))
            .unwrap_or_default();
        text.contains("checker.group(") || text.contains("checker.testset(")
    }

    /// Where a program's source is. Its language is set only if its extension would give another
    /// than its type does.
    pub fn location(&self, program: Element<'_>) -> Result<Location> {
        let source = program.require("source")?;
        let path = source.attribute("path")?;
        if let Err(error) = self.package.file(path) {
            let cause = error
                .cause::<LoadError>()
                .map_or(LoadCause::Missing, |typed| typed.cause);
            let located = source.error_with_cause(cause, error.message);
            return Err(LoadError {
                help: error.help,
                ..located
            }
            .into());
        }
        let mut location = self.package.program(path)?;
        let by_extension = self.package.languages.of_file(Path::new(path));
        if let Some(by_type) = source_type::language(type_of(program))
            && by_extension.is_none_or(|language| !language.is(by_type))
        {
            location.language = Some(by_type.to_owned());
        }
        Ok(location)
    }

    /// The source of one of the jury's programs, which is built among the package's headers.
    fn jury_program(&self, program: Element<'_>) -> Result<Source> {
        let overrides = source_type::apply_overrides(type_of(program), self.resources.clone());
        Ok(Source::Path(self.location(program)?).with_overrides(&Arc::new(overrides)))
    }

    /// The programs that check each input.
    pub fn validators(&self) -> Result<Vec<Source>> {
        let validators = [
            self.root.all("assets/validators/validator"),
            self.root.all("assets/validator"),
        ]
        .concat();
        validators
            .into_iter()
            .map(|validator| self.jury_program(validator))
            .collect()
    }

    /// The generator with this name. An error blames `test`, whose command names it.
    pub fn generator(&self, name: &str, test: Element<'_>) -> Result<Source> {
        let executables = self.root.all("files/executables/executable");
        let stem_of =
            |program: &Element<'_>| Some(stem(Path::new(program.first("source")?.get("path")?)));
        let found = executables
            .iter()
            .find(|program| stem_of(program).as_deref() == Some(name.trim_end_matches(".exe")));
        if let Some(&generator) = found {
            return self.jury_program(generator);
        }
        let known: Vec<String> = executables.iter().filter_map(stem_of).collect();
        let error = test.error(format!("there is no generator `{name}`"));
        Err(error.suggest(name, &known).into())
    }
}

/// Whether a resource is meant for solutions, as a grader is, and not for the jury's programs.
pub fn is_for_solutions(resource: Element<'_>) -> bool {
    resource
        .all("assets/asset")
        .iter()
        .any(|asset| asset.get("name") == Some("solution"))
}

/// The type of a program's source, such as `cpp.g++17`. It is empty if none is given.
pub fn type_of<'a>(program: Element<'a>) -> &'a str {
    program
        .first("source")
        .and_then(|source| source.get("type"))
        .unwrap_or_default()
}
