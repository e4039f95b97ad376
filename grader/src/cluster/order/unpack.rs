//! Turns an order back into a job, on a worker. The order comes from another machine, so it is
//! checked first.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_engine::build::{BuildPlan, Builder};
use judge_engine::{Job, PreparedProblem};
use judge_model::problem::{Attachment, Case, Problem, Settings, TaskDefinition};
use judge_model::program::{Bundle, Files, OUTPUTS, Source};

use super::{CasesOrder, OrderedCase, PackedProgram, with_name};

/// A function that returns the path of a verified file with the given hash.
pub type Fetch<'a> = &'a mut dyn FnMut(&Digest) -> Result<PathBuf>;

impl CasesOrder {
    /// Fetches the order's files, and returns its job. It fails if the order is inconsistent, or if
    /// a name in it would reach outside a sandbox.
    pub fn unpack(self, builder: &Builder, fetch: Fetch<'_>) -> Result<Job> {
        for stream in [&self.rules.input, &self.rules.output] {
            Settings::check_file_name(&stream.file_name).map_err(Error::judge)?;
        }
        if self.cases.is_empty()
            || !self
                .scoring
                .is_sound(self.cases.iter().map(|case| case.group))
        {
            return Err(Error::judge(
                "the order's cases and groups do not fit together",
            ));
        }
        let mut unpack = |program: Option<PackedProgram>| match program {
            Some(program) => program.unpack(builder, fetch).map(Some),
            None => Ok(None),
        };
        let checker = unpack(self.checker)?;
        let interactor = unpack(self.interactor)?;
        let task = TaskDefinition {
            rules: self.rules,
            ..TaskDefinition::default()
        };
        let mut problem = Problem {
            task,
            scoring: self.scoring,
            ..Problem::default()
        };
        for case in self.cases {
            problem.cases.push(case.unpack(fetch)?);
        }
        Ok(Job {
            build_plan: self.solution.unpack(builder, fetch)?,
            prepared: PreparedProblem::with_plans(problem, checker, interactor),
            name: "the solution".into(),
        })
    }
}

impl OrderedCase {
    fn unpack(self, fetch: Fetch<'_>) -> Result<Case> {
        let mut attachments = Vec::new();
        for (name, is_secret, digest) in self.attachments {
            attachments.push(Attachment {
                name: checked_name(name)?,
                is_secret,
                path: fetch(&digest)?,
            });
        }
        let input = fetch(&self.input)?;
        let answer = self.answer.as_ref().map(fetch).transpose()?;
        Ok(Case {
            name: String::new(),
            input,
            answer,
            attachments,
            is_sample: self.is_sample,
            group: self.group,
            settings: self.settings,
        })
    }
}

impl PackedProgram {
    /// Fetches the program's files, and returns how this worker builds it.
    fn unpack(self, builder: &Builder, fetch: Fetch<'_>) -> Result<BuildPlan> {
        let (name, row, main, files, limits, in_work_folder, host) = match self {
            // Whatever a `#!` line names is looked for only inside the sandbox.
            Self::Executable(digest) => {
                return Ok(BuildPlan::Executable {
                    path: fetch(&digest)?,
                    interpreter: None,
                    entry: None,
                });
            }
            Self::Outputs(files) => {
                let files = fetch_all(files, fetch)?;
                let main = files.keys().next().cloned().unwrap_or_default();
                let bundle = Bundle {
                    language: OUTPUTS.into(),
                    main,
                    files,
                };
                return builder.resolve(&Source::Bundle(bundle.into()));
            }
            Self::Sources {
                name,
                row,
                main,
                files,
                limits,
                in_work_folder,
                host,
            } => (name, row, main, files, limits, in_work_folder, host),
        };
        let main = checked_name(main)?;
        let bundle = Bundle {
            language: name.clone(),
            main,
            files: fetch_all(files, fetch)?,
        };
        // The worker finds the tools by its own definition of the language. The order's definition
        // gives only their arguments.
        let mut build_plan = builder.resolve(&Source::Bundle(bundle.into()))?;
        let row = with_name(&row, &name);
        match &mut build_plan {
            BuildPlan::Sources {
                language,
                limits: own_limits,
                in_work_folder: own_in_work_folder,
                ..
            } if language.tag() == row.tag() => {
                *language = row.into();
                *own_limits = limits;
                *own_in_work_folder = in_work_folder;
            }
            _ => {
                return Err(Error::judge(format!(
                    "the order runs `{name}` with other tools than this worker does"
                )));
            }
        }
        Ok(match (build_plan, host) {
            (
                BuildPlan::Sources {
                    bundle, language, ..
                },
                Some(host),
            ) => BuildPlan::Hosted {
                bundle,
                language,
                host,
            },
            (build_plan, _) => build_plan,
        })
    }
}

/// Fetches and reads the files with these hashes.
fn fetch_all(files: BTreeMap<PathBuf, Digest>, fetch: Fetch<'_>) -> Result<Files> {
    let read = |(path, digest)| Ok((checked_name(path)?, fs_err::read(fetch(&digest)?)?));
    files.into_iter().map(read).collect()
}

/// Returns a file name from an order, unless it could lead out of its folder.
fn checked_name(path: PathBuf) -> Result<PathBuf> {
    let is_inside = path.file_name().is_some()
        && path
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
    if is_inside {
        Ok(path)
    } else {
        Err(Error::judge(format!(
            "the order names the file {}, which is outside its folder",
            path.display()
        )))
    }
}
