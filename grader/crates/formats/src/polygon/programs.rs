//! The programs of a Polygon package: checker, interactor, validators, generators and tagged solutions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::Result;
use judge_compare::Standard;
use judge_model::problem::{Attachment, Expected, Problem, Requirement, Scope};
use judge_model::program::{BuildOverrides, Location, Source};
use judge_model::verdict::Verdict::{self, Ac, Mle, Ole, Pc, Re, Tle, Wa};

use super::source_type;
use super::xml::Element;
use crate::file_name;
use crate::package::{Package, ship, stem, unsupported};

/// Each tag with its label, the verdicts of which one must occur, and the failures that may.
const TAGS: [(&str, &str, &[Verdict], &[Verdict]); 8] = [
    ("wrong-answer", "WA", &[Wa, Pc], &[]),
    ("presentation-error", "WA", &[Wa], &[]),
    ("time-limit-exceeded", "TLE", &[Tle], &[]),
    ("memory-limit-exceeded", "MLE", &[Mle], &[]),
    ("time-limit-exceeded-or-accepted", "TLE or AC", &[], &[Tle]),
    (
        "time-limit-exceeded-or-memory-limit-exceeded",
        "TLE or MLE",
        &[Tle, Mle],
        &[],
    ),
    ("rejected", "rejected", &[Wa, Pc, Tle, Mle, Ole, Re], &[]),
    ("failed", "failed", &[Wa, Pc, Tle, Mle, Ole, Re], &[]),
];

pub struct Programs<'a> {
    package: &'a Package<'a>,
    root: Element<'a>,
    /// Polygon builds the jury's programs among its resources, such as testlib.h.
    resources: BuildOverrides,
}

impl<'a> Programs<'a> {
    pub fn new(package: &'a Package<'a>, root: Element<'a>) -> Result<Self> {
        let mut headers = Vec::new();
        for file in root
            .all("files/resources/file")
            .into_iter()
            .filter(|file| !is_for_solutions(*file))
        {
            let path = Path::new(file.attribute("path")?);
            if package.is_header(path) {
                headers.extend(
                    package
                        .find(path)?
                        .map(|real| (PathBuf::from(file_name(path)), real)),
                );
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

    pub fn add_to(&self, problem: &mut Problem) -> Result<()> {
        let Some(assets) = self.root.first("assets") else {
            return Ok(());
        };
        assets.expect_only(
            "checker interactor validator validators solutions programs scorer",
            &mut problem.warnings,
        );
        if let Some(scorer) = assets.first("scorer") {
            return Err(unsupported("scorers").context(scorer.place()));
        }
        match assets
            .first("checker")
            .map(|checker| (checker, self.standard(checker)))
        {
            Some((_, Some(standard))) => problem.task.rules.standard = Some(standard),
            Some((checker, None)) => problem.task.checker = Some(self.helper(checker)?),
            None => {}
        }
        problem.task.interactor = assets
            .first("interactor")
            .map(|interactor| self.helper(interactor))
            .transpose()?;
        problem.task.overrides = Some(Arc::new(self.solution_overrides()?));
        assets
            .all("solutions/solution")
            .into_iter()
            .try_for_each(|solution| self.add_solution(solution, problem))
    }

    fn source_text(&self, program: Element<'_>) -> Option<String> {
        let path = self
            .package
            .file(program.first("source")?.get("path")?)
            .ok()?;
        crate::read_text(&path).ok()
    }

    /// Spares compiling testlib, unless what is shipped under a standard name is plainly something else.
    fn standard(&self, checker: Element<'_>) -> Option<Standard> {
        let standard = Standard::named(
            checker
                .get("name")?
                .strip_prefix("std::")?
                .strip_suffix(".cpp")?,
        )?;
        self.source_text(checker)
            .is_none_or(|text| text.contains("testlib.h"))
            .then_some(standard)
    }

    /// Others may refuse the arguments that tell.
    pub fn checker_asks_for_group(&self) -> bool {
        let text = self
            .root
            .first("assets/checker")
            .and_then(|checker| self.source_text(checker))
            .unwrap_or_default();
        text.contains("checker.group(") || text.contains("checker.testset(")
    }

    fn location(&self, program: Element<'_>) -> Result<Location> {
        let source = program.require("source")?;
        let path = source.attribute("path")?;
        self.package
            .file(path)
            .map_err(|error| error.context(source.place()))?;
        // The type counts where the extension would mislead.
        let by_extension = self.package.languages.of_file(Path::new(path));
        let language = source_type::language(type_of(program));
        let language =
            language.filter(|name| by_extension.is_none_or(|language| !language.is(name)));
        Ok(Location {
            language: language.map(str::to_owned),
            ..self.package.program(path)?
        })
    }

    fn helper(&self, program: Element<'_>) -> Result<Source> {
        let overrides = source_type::apply_overrides(type_of(program), self.resources.clone());
        Ok(Source::Path(self.location(program)?).with_overrides(&Arc::new(overrides)))
    }

    pub fn validators(&self) -> Result<Vec<Source>> {
        let validators = [
            self.root.all("assets/validators/validator"),
            self.root.all("assets/validator"),
        ]
        .concat();
        validators
            .into_iter()
            .map(|validator| self.helper(validator))
            .collect()
    }

    /// `test` is the one whose command names it.
    pub fn generator(&self, name: &str, test: Element<'_>) -> Result<Source> {
        let executables = self.root.all("files/executables/executable");
        let stem_of =
            |program: &Element<'_>| Some(stem(Path::new(program.first("source")?.get("path")?)));
        let found = executables
            .iter()
            .find(|program| stem_of(program).as_deref() == Some(name.trim_end_matches(".exe")));
        let known: Vec<String> = executables.iter().filter_map(stem_of).collect();
        self.helper(*found.ok_or_else(|| {
            test.error(format!("there is no generator `{name}`"))
                .suggest(name, &known)
        })?)
    }

    fn solutions_resources(&self) -> impl Iterator<Item = Element<'a>> {
        self.root
            .all("files/resources/file")
            .into_iter()
            .filter(|file| is_for_solutions(*file))
    }

    /// Graders and their headers.
    fn solution_overrides(&self) -> Result<BuildOverrides> {
        let mut overrides = BuildOverrides::default();
        for file in self.solutions_resources() {
            let path = file.attribute("path")?;
            // A script is not compiled, so its modules are needed beside it at either stage.
            let is_module = self
                .package
                .languages
                .of_file(Path::new(path))
                .is_some_and(|language| language.is_script());
            if has_stage(file, "run") && !has_stage(file, "compile") && !is_module {
                continue;
            }
            let files = self.package.overlay(vec![(
                file_name(Path::new(path)).into(),
                self.package.file(path)?,
            )])?;
            for language in source_type::languages_matching(file.get("for-types").unwrap_or("*")) {
                overrides
                    .overlays
                    .entry(language.into())
                    .or_default()
                    .extend(files.clone());
            }
        }
        Ok(overrides)
    }

    /// Puts the resources of the stage `run` into the folder in which a solution runs.
    pub fn attach_resources(&self, problem: &mut Problem) -> Result<()> {
        for file in self
            .solutions_resources()
            .filter(|file| has_stage(*file, "run"))
        {
            let path = file.attribute("path")?;
            let name = file_name(Path::new(path)).into();
            let attachment = Attachment {
                name,
                path: self.package.file(path)?,
                is_secret: false,
            };
            problem
                .cases
                .iter_mut()
                .for_each(|case| case.attachments.push(attachment.clone()));
        }
        Ok(())
    }

    fn add_solution(&self, solution: Element<'_>, problem: &mut Problem) -> Result<()> {
        solution.expect_only("source binary", &mut problem.warnings);
        let tag = solution.attribute("tag")?;
        let expected = match (tag, TAGS.iter().find(|(name, ..)| *name == tag)) {
            ("do-not-run", _) => return Ok(()),
            ("main" | "accepted", _) => Expected::verdict(Ac),
            (_, Some(&(_, label, required, tolerated))) => {
                let mut requirements = vec![Requirement::Every(
                    Scope::default(),
                    [&[Ac], required, tolerated].concat(),
                )];
                requirements.extend(
                    (!required.is_empty())
                        .then(|| Requirement::Any(Scope::default(), required.to_vec())),
                );
                Expected::new(label, requirements)
            }
            (_, None) => {
                problem.warnings.push(format!(
                    "{}: the solution with the unknown tag `{tag}` is left out",
                    solution.place()
                ));
                return Ok(());
            }
        };
        let location = self.location(solution)?;
        let name = file_name(&location.path);
        let shipped = ship(problem, name, location, expected)?;
        shipped.source =
            shipped
                .source
                .clone()
                .with_overrides(&Arc::new(source_type::apply_overrides(
                    type_of(solution),
                    BuildOverrides::default(),
                )));

        if tag == "main" {
            problem.reference = Some(shipped.source.clone());
        }
        Ok(())
    }
}

fn is_for_solutions(resource: Element<'_>) -> bool {
    resource
        .all("assets/asset")
        .iter()
        .any(|asset| asset.get("name") == Some("solution"))
}

fn has_stage(resource: Element<'_>, name: &str) -> bool {
    resource
        .all("stages/stage")
        .iter()
        .any(|stage| stage.get("name") == Some(name))
}

fn type_of<'a>(program: Element<'a>) -> &'a str {
    program
        .first("source")
        .and_then(|source| source.get("type"))
        .unwrap_or_default()
}
