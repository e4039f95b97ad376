//! Turns a job into orders, on the client.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_engine::build::{BuildOutcome, BuildPlan};
use judge_engine::{Engine, Job, JudgeOptions};
use judge_model::problem::Case;
use judge_model::program::{Bundle, CompilerLimits, Host, Language, Role, Source};

use super::{CasesOrder, OrderedCase, PackedProgram};

/// Where the content of a file that must be uploaded is.
pub enum Content {
    /// It is in this file.
    File(PathBuf),
    /// It is in memory.
    Bytes(Vec<u8>),
}

/// Makes orders, and collects the files that they name.
pub struct Packer<'a> {
    engine: &'a Engine,
    /// Every file that the orders so far name, by its hash.
    pub contents: BTreeMap<Digest, Content>,
    /// The hashes of the files that have been read, so that none is read twice.
    file_digests: BTreeMap<PathBuf, Digest>,
    /// The programs that were built here. Holding them keeps them in the cache for as long as they
    /// may have to be sent again.
    built: Vec<Arc<judge_engine::build::Program>>,
}

impl<'a> Packer<'a> {
    /// Returns a packer that has collected no files yet.
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            contents: BTreeMap::new(),
            file_digests: BTreeMap::new(),
            built: Vec::new(),
        }
    }

    /// Returns an order for each range of the job's cases. The inner error is the compiler's
    /// message if the solution has to be built here and does not compile.
    pub fn pack(
        &mut self,
        job: &Job,
        ranges: &[Range<usize>],
        options: JudgeOptions,
    ) -> Result<Result<Vec<CasesOrder>, String>> {
        let problem = &job.prepared.problem;
        let solution = match self.pack_program(&job.name, &job.build_plan)? {
            Ok(program) => program,
            Err(message) => return Ok(Err(message)),
        };
        let checker = self.pack_helper(Role::Checker, &problem.task.checker)?;
        let interactor = self.pack_helper(Role::Interactor, &problem.task.interactor)?;
        let mut orders = Vec::new();
        for range in ranges {
            let cases = problem.cases[range.clone()]
                .iter()
                .map(|case| self.pack_case(case))
                .collect::<Result<_>>()?;
            orders.push(CasesOrder {
                solution: solution.clone(),
                checker: checker.clone(),
                interactor: interactor.clone(),
                rules: problem.task.rules.clone(),
                scoring: problem.scoring.clone(),
                cases,
                options,
            });
        }
        Ok(Ok(orders))
    }

    /// Packs a checker or an interactor, if the problem has one.
    fn pack_helper(
        &mut self,
        role: Role,
        source: &Option<Source>,
    ) -> Result<Option<PackedProgram>> {
        let Some(source) = source else {
            return Ok(None);
        };
        let build_plan = self.engine.builder().resolve_helper(role, source)?;
        match self.pack_program(&role.to_string(), &build_plan)? {
            Ok(program) => Ok(Some(program)),
            Err(message) => Err(Error::judge(message)),
        }
    }

    /// Packs a program's sources, or else builds it here. The inner error is the compiler's
    /// message.
    fn pack_program(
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
            } => Ok(Ok(self.pack_sources(
                bundle,
                language,
                *limits,
                *in_work_folder,
                None,
            ))),
            BuildPlan::Hosted {
                bundle,
                language,
                host,
            } => {
                let limits = CompilerLimits::default();
                Ok(Ok(self.pack_sources(
                    bundle,
                    language,
                    limits,
                    true,
                    Some(host),
                )))
            }
            BuildPlan::Outputs(bundle) => Ok(Ok(PackedProgram::Outputs(self.add_bundle(bundle)))),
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
                    let packed = PackedProgram::Executable(self.add_file(file)?);
                    self.built.push(program);
                    Ok(Ok(packed))
                }
            },
        }
    }

    fn pack_sources(
        &mut self,
        bundle: &Bundle,
        language: &Language,
        limits: CompilerLimits,
        in_work_folder: bool,
        host: Option<&Host>,
    ) -> PackedProgram {
        let files = self.add_bundle(bundle);
        PackedProgram::Sources {
            name: language.name.clone(),
            row: Box::new(language.clone()),
            main: bundle.main.clone(),
            files,
            limits,
            in_work_folder,
            host: host.cloned(),
        }
    }

    /// Adds the files of a bundle to those that must be uploaded, and returns their hashes.
    fn add_bundle(&mut self, bundle: &Bundle) -> BTreeMap<PathBuf, Digest> {
        let mut files = BTreeMap::new();
        for (path, bytes) in &bundle.files {
            let digest = Digest::of_bytes(bytes);
            let content = self.contents.entry(digest.clone());
            content.or_insert_with(|| Content::Bytes(bytes.clone()));
            files.insert(path.clone(), digest);
        }
        files
    }

    fn pack_case(&mut self, case: &Case) -> Result<OrderedCase> {
        let mut attachments = Vec::new();
        for file in &case.attachments {
            attachments.push((
                file.name.clone(),
                file.is_secret,
                self.add_file(&file.path)?,
            ));
        }
        let input = self.add_file(&case.input)?;
        let answer = case.answer.as_deref().map(|it| self.add_file(it));
        Ok(OrderedCase {
            input,
            answer: answer.transpose()?,
            attachments,
            is_sample: case.is_sample,
            group: case.group,
            settings: case.settings.clone(),
        })
    }

    /// Adds a file to those that must be uploaded, and returns its hash.
    fn add_file(&mut self, path: &Path) -> Result<Digest> {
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
