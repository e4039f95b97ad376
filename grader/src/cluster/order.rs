//! A piece of work as plain data: one solution on some cases, with every file named by its hash.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_engine::build::{BuildOutcome, BuildPlan, Builder};
use judge_engine::{Engine, Job, JudgeOptions, PreparedProblem};
use judge_model::isolation::IsolationLevel;
use judge_model::problem::{
    Attachment, Case, CaseSettings, Problem, Scoring, Settings, TaskDefinition, TaskRules,
};
use judge_model::program::{Bundle, CompilerLimits, Language, Role, Source};
use judge_model::report::SolutionResult;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Order {
    solution: PackedProgram,
    checker: Option<PackedProgram>,
    interactor: Option<PackedProgram>,
    rules: TaskRules,
    scoring: Scoring,
    cases: Vec<OrderedCase>,
    pub options: JudgeOptions,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub sandbox: IsolationLevel,
    pub result: SolutionResult,
}

#[derive(Clone, Serialize, Deserialize)]
struct OrderedCase {
    input: Digest,
    answer: Option<Digest>,
    /// Each with its name, and whether it is kept from the solution.
    attachments: Vec<(PathBuf, bool, Digest)>,
    is_sample: bool,
    group: usize,
    settings: CaseSettings,
}

/// A program in transit.
#[derive(Clone, Serialize, Deserialize)]
enum PackedProgram {
    Sources {
        name: String,
        row: Box<Language>,
        main: PathBuf,
        files: BTreeMap<PathBuf, Digest>,
        limits: CompilerLimits,
        #[serde(default)]
        in_work_folder: bool,
    },
    Executable(Digest),
}

/// The tag of compiled programs: only a worker with the same kind of processor takes them.
pub fn executable_tag() -> String {
    std::env::consts::ARCH.to_owned()
}

impl Order {
    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    /// The tags of what a worker must have, in order.
    pub fn toolchains(&self) -> Vec<String> {
        let tag = |parcel: &PackedProgram| match parcel {
            PackedProgram::Sources { name, row, .. } => named(row, name).tag(),
            PackedProgram::Executable(_) => executable_tag(),
        };
        let mut tags: Vec<String> = [&self.solution]
            .into_iter()
            .chain(&self.checker)
            .chain(&self.interactor)
            .map(tag)
            .collect();
        tags.sort();
        tags.dedup();
        tags
    }
}

pub enum Content {
    File(PathBuf),
    Bytes(Vec<u8>),
}

/// Makes orders, and notes the files that they name.
pub struct Packer<'a> {
    engine: &'a Engine,
    pub contents: BTreeMap<Digest, Content>,
    file_digests: BTreeMap<PathBuf, Digest>,
    /// Built programs stay in the cache for as long as they may have to be sent again.
    built: Vec<Arc<judge_engine::build::Program>>,
}

impl<'a> Packer<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            contents: BTreeMap::new(),
            file_digests: BTreeMap::new(),
            built: Vec::new(),
        }
    }

    /// An order for each range of the job's cases, or else why the solution does not compile.
    pub fn pack(
        &mut self,
        job: &Job,
        ranges: &[Range<usize>],
        options: JudgeOptions,
    ) -> Result<Result<Vec<Order>, String>> {
        let problem = &job.prepared.problem;
        let solution = match self.parcel(&job.name, &job.build_plan)? {
            Ok(parcel) => parcel,
            Err(message) => return Ok(Err(message)),
        };
        let (checker, interactor) = (
            self.helper(Role::Checker, &problem.task.checker)?,
            self.helper(Role::Interactor, &problem.task.interactor)?,
        );
        let mut order = |range: &Range<usize>| {
            Ok(Order {
                solution: solution.clone(),
                checker: checker.clone(),
                interactor: interactor.clone(),
                rules: problem.task.rules.clone(),
                scoring: problem.scoring.clone(),
                cases: problem.cases[range.clone()]
                    .iter()
                    .map(|case| self.case(case))
                    .collect::<Result<_>>()?,
                options,
            })
        };
        ranges.iter().map(&mut order).collect::<Result<_>>().map(Ok)
    }

    fn helper(&mut self, role: Role, source: &Option<Source>) -> Result<Option<PackedProgram>> {
        let Some(source) = source else {
            return Ok(None);
        };
        let build_plan = self.engine.builder().resolve_helper(role, source)?;
        self.parcel(&role.to_string(), &build_plan)?
            .map(Some)
            .map_err(Error::judge)
    }

    fn parcel(
        &mut self,
        name: &str,
        build_plan: &BuildPlan,
    ) -> Result<Result<PackedProgram, String>> {
        match build_plan {
            BuildPlan::Sources {
                bundle,
                language,
                limits,
                in_work_folder,
                ..
            } => {
                let mut note = |bytes: &Vec<u8>| {
                    let digest = Digest::of_bytes(bytes);
                    self.contents
                        .entry(digest.clone())
                        .or_insert_with(|| Content::Bytes(bytes.clone()));
                    digest
                };
                let files = bundle
                    .files
                    .iter()
                    .map(|(path, bytes)| (path.clone(), note(bytes)))
                    .collect();
                let (name, row) = (language.name.clone(), Box::new(Language::clone(language)));
                Ok(Ok(PackedProgram::Sources {
                    name,
                    row,
                    main: bundle.main.clone(),
                    files,
                    limits: *limits,
                    in_work_folder: *in_work_folder,
                }))
            }
            // A Cargo target is built here, where its project is.
            _ => match self
                .engine
                .on_one_worker(|worker| worker.build(name, build_plan))?
            {
                BuildOutcome::CompileError(message) => Ok(Err(message)),
                BuildOutcome::Built(program) => {
                    let file = program.spec.files.values().next().ok_or_else(|| {
                        Error::input("a command cannot be sent to another machine")
                    })?;
                    let parcel = PackedProgram::Executable(self.file(file)?);
                    self.built.push(program);
                    Ok(Ok(parcel))
                }
            },
        }
    }

    fn case(&mut self, case: &Case) -> Result<OrderedCase> {
        let attach =
            |file: &Attachment| Ok((file.name.clone(), file.is_secret, self.file(&file.path)?));
        Ok(OrderedCase {
            attachments: case.attachments.iter().map(attach).collect::<Result<_>>()?,
            input: self.file(&case.input)?,
            answer: case
                .answer
                .as_ref()
                .map(|answer| self.file(answer))
                .transpose()?,
            is_sample: case.is_sample,
            group: case.group,
            settings: case.settings.clone(),
        })
    }

    fn file(&mut self, path: &Path) -> Result<Digest> {
        if let Some(digest) = self.file_digests.get(path) {
            return Ok(digest.clone());
        }
        let digest = Digest::of_file(path)?;
        self.contents
            .entry(digest.clone())
            .or_insert_with(|| Content::File(path.to_owned()));
        self.file_digests.insert(path.to_owned(), digest.clone());
        Ok(digest)
    }
}

/// Gives the path of a verified file with this hash.
pub type Fetch<'a> = &'a mut dyn FnMut(&Digest) -> Result<PathBuf>;

impl Order {
    /// The order comes from elsewhere, so no name in it may reach outside a sandbox.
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
        let mut unpack = |program: Option<PackedProgram>| {
            program
                .map(|program| program.unpack(builder, fetch))
                .transpose()
        };
        let (checker, interactor) = (unpack(self.checker)?, unpack(self.interactor)?);
        let task = TaskDefinition {
            rules: self.rules,
            ..TaskDefinition::default()
        };
        let mut problem = Problem {
            task,
            scoring: self.scoring,
            ..Problem::default()
        };
        for OrderedCase {
            input,
            answer,
            attachments,
            is_sample,
            group,
            settings,
        } in self.cases
        {
            let attach = |(name, is_secret, digest): (PathBuf, bool, Digest)| {
                Ok(Attachment {
                    name: inside(name)?,
                    is_secret,
                    path: fetch(&digest)?,
                })
            };
            let attachments = attachments.into_iter().map(attach).collect::<Result<_>>()?;
            let (input, answer) = (
                fetch(&input)?,
                answer.as_ref().map(&mut *fetch).transpose()?,
            );
            problem.cases.push(Case {
                name: String::new(),
                input,
                answer,
                attachments,
                is_sample,
                group,
                settings,
            });
        }
        Ok(Job {
            build_plan: self.solution.unpack(builder, fetch)?,
            prepared: PreparedProblem::with_plans(problem, checker, interactor),
            name: "the solution".into(),
        })
    }
}

impl PackedProgram {
    fn unpack(self, builder: &Builder, fetch: Fetch<'_>) -> Result<BuildPlan> {
        let (name, row, main, files, limits, in_work_folder) = match self {
            // Whatever a `#!` line names is looked for only inside the sandbox.
            Self::Executable(digest) => {
                return Ok(BuildPlan::Executable {
                    path: fetch(&digest)?,
                    interpreter: None,
                    entry: None,
                });
            }
            Self::Sources {
                name,
                row,
                main,
                files,
                limits,
                in_work_folder,
            } => (name, row, main, files, limits, in_work_folder),
        };
        let read =
            |(path, digest): (PathBuf, Digest)| Ok((inside(path)?, fs_err::read(fetch(&digest)?)?));
        let bundle = Bundle {
            language: name.clone(),
            main: inside(main)?,
            files: files.into_iter().map(read).collect::<Result<_>>()?,
        };
        // The tools are found by this worker's own row. The order's row gives only their arguments.
        let mut build_plan = builder.resolve(&Source::Bundle(bundle.into()))?;
        let row = named(&row, &name);
        match &mut build_plan {
            BuildPlan::Sources {
                language,
                limits: own_limits,
                in_work_folder: own_place,
                ..
            } if language.tag() == row.tag() => {
                (*language, *own_limits, *own_place) = (row.into(), limits, in_work_folder)
            }
            _ => {
                return Err(Error::judge(format!(
                    "the order runs `{name}` with other tools than this worker does"
                )));
            }
        }
        Ok(build_plan)
    }
}

/// A row is written without its name.
fn named(row: &Language, name: &str) -> Language {
    let mut row = row.clone();
    name.clone_into(&mut row.name);
    row
}

fn inside(path: PathBuf) -> Result<PathBuf> {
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
