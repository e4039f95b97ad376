//! Turns the verification files of one library into problems that ship them as solutions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use judge_base::error::Result;
use judge_base::os::Canonical;
use judge_base::text;
use judge_base::units::{MIB, Size, Time};
use judge_model::problem::{
    Case, Expected, Generation, GeneratorRun, IoMode, Obstacle, Problem, Settings, ShippedSolution,
};
use judge_model::program::{Bundle, Source};
use judge_model::verdict::Verdict;

use super::checkout::Checkout;
use super::config::Build;
use super::files::VerificationFile;
use super::marks::{Demands, Tests};
use crate::format::native::Workspace;
use crate::format::{LoadMode, library_checker, plain};
use crate::shared::files::canonical;
use crate::shared::package::Package;
use crate::shared::scoring::score_as_whole;

/// oj-verify gives each case this long, whatever the problem's own limit is.
const TIME: Duration = Duration::from_secs(60);
/// oj-verify has no memory limit, so judge sets a wide one.
const MEMORY: u64 = 4096 * MIB;

/// The files of one library that are to be verified.
#[derive(Default)]
pub struct Library {
    /// The canonical path of its root.
    pub root: PathBuf,
    /// The folders that the user has named. One may be the real root, if nothing marks that.
    pub named_folders: Vec<PathBuf>,
    pub files: Vec<VerificationFile>,
}

impl Library {
    /// Returns a problem for each set of files with the same tests and demands. If the files need a
    /// checkout and none is given, it looks for one and says so in `notes`.
    pub fn problems(
        &self,
        given: Option<&Checkout>,
        workspace: &Workspace,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Problem>> {
        let Build {
            mut tree,
            overrides,
            mut warnings,
        } = Build::read(&self.root, &workspace.languages)?;
        if !super::detect(&self.root) {
            tree.include.extend_from_slice(&self.named_folders);
        }
        let (tree, overrides) = (Arc::new(tree), Arc::new(overrides));
        let mut sets: BTreeMap<_, BTreeSet<&Path>> = BTreeMap::new();
        for file in &self.files {
            let shown = text::path(&file.path);
            let unknown = file.marks.unknown();
            warnings.extend(
                unknown.map(|key| format!("{shown}: judge does not support the mark {key}")),
            );
            sets.entry(self.needs_of(file, workspace))
                .or_default()
                .insert(&file.path);
        }
        let mut found = None;
        if given.is_none()
            && sets
                .keys()
                .any(|(tests, _)| matches!(tests, Tests::LibraryChecker(_)))
        {
            let checkout =
                found.insert(Checkout::find(&self.root, &self.named_folders, workspace)?);
            notes.push(format!(
                "the problems are those of {}",
                text::path(&checkout.root)
            ));
        }

        let mut problems = Vec::new();
        for ((tests, demands), paths) in sets {
            let mut problem = self.problem(tests, demands, given.or(found.as_ref()), workspace)?;
            problem.task.overrides = Some(overrides.clone());
            problem.preparation.source_trees.push(tree.clone());
            problem.preparation.is_of_library = true;
            problem.warnings.append(&mut warnings);
            problem.shipped = Vec::from_iter(paths.into_iter().map(|path| ShippedSolution {
                name: self.name_of(path),
                source: Source::at(path),
                expected: Expected::verdict(Verdict::Ac),
            }));
            problems.push(problem);
        }
        Ok(problems)
    }

    fn name_of(&self, path: &Path) -> String {
        text::slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// What a file is verified on. The folder of local tests is given from the library's root.
    fn needs_of(&self, file: &VerificationFile, workspace: &Workspace) -> (Tests, Demands) {
        let blocked = |tests| (tests, Demands::default());
        let unsupported = |what| {
            blocked(Tests::skipped(
                "unsupported",
                &format!("judge does not support {what}"),
            ))
        };
        let mut tests = file.marks.tests();
        let mut folders = file
            .path
            .ancestors()
            .take_while(|it| it.starts_with(&self.root));
        match workspace.languages.of_file(&file.path) {
            _ if matches!(tests, Tests::Blocked(..)) => return blocked(tests),
            None => return unsupported("its language"),
            Some(language)
                if language.is("rust") && folders.any(|it| it.join("Cargo.toml").is_file()) =>
            {
                return unsupported("a library that Cargo builds");
            }
            Some(_) => {}
        }
        if let Tests::Folder(name) = &mut tests {
            let is_beside = name.starts_with("./") || name.starts_with("../");
            let inside = name.trim_start_matches('/');
            let is_beside = is_beside || !self.root.join(inside).exists();
            let base = file
                .path
                .parent()
                .filter(|_| is_beside)
                .unwrap_or(&self.root);
            match base.join(inside).canonical() {
                Ok(real) if real.is_dir() && real.starts_with(&self.root) => {
                    *name = self.name_of(&real)
                }
                _ => {
                    let reason =
                        format!("its mark LOCALCASE names no folder of the library: `{name}`");
                    return blocked(Tests::faulty("mismarked", reason));
                }
            }
        }
        match file.marks.demands() {
            Ok(demands) => (tests, demands),
            Err(reason) => blocked(Tests::faulty("mismarked", reason)),
        }
    }

    /// Reads a problem with no solutions yet. One that cannot be read fails only its own files.
    fn problem(
        &self,
        tests: Tests,
        demands: Demands,
        checkout: Option<&Checkout>,
        workspace: &Workspace,
    ) -> Result<Problem> {
        let (name, outcome) = match &tests {
            Tests::Blocked(name, obstacle) => return Ok(self.blocked(name, obstacle.clone())),
            Tests::Standalone => ("standalone", Ok(self.standalone())),
            Tests::Folder(name) => {
                let settings = Settings::default();
                let read =
                    plain::read_folder(name, &self.root.join(name), &settings, LoadMode::Whole);
                (&**name, read.map_err(|error| error.to_string()))
            }
            Tests::LibraryChecker(name) => {
                let checkout = checkout.expect("a checkout has been found for such tests");
                let read = |folder: &Path| {
                    let package = Package::new(&canonical(folder)?, &workspace.languages);
                    library_checker::read_tests(&package, name)
                };
                let folder = checkout.problem(name);
                (
                    &**name,
                    folder.and_then(|it| read(it).map_err(|error| error.to_string())),
                )
            }
        };
        let mut problem = match outcome {
            Ok(problem) => problem,
            Err(reason) => {
                return Ok(self.blocked(
                    name,
                    Obstacle {
                        reason,
                        is_fault: true,
                    },
                ));
            }
        };
        let settings = Settings {
            time: Some(Time(demands.time.unwrap_or(TIME))),
            memory: Some(Size(demands.memory.unwrap_or(MEMORY))),
            // A checker has its own tolerance.
            tolerance: demands
                .tolerance()
                .filter(|_| problem.task.checker.is_none()),
            io: Some(IoMode::Stdio),
            ..Settings::default()
        };
        settings.apply_to(&mut problem)?;
        for case_settings in problem.all_case_settings() {
            if let Some(tolerance) = &mut case_settings.rule.tolerance {
                tolerance.covers_integers = true;
            }
        }
        Ok(problem)
    }

    /// A problem that has no folder of its own.
    fn bare(&self, name: &str) -> Problem {
        let mut problem = Problem::new(name, &self.root);
        problem.hidden = Default::default();
        problem
    }

    fn blocked(&self, name: &str, obstacle: Obstacle) -> Problem {
        let mut problem = self.bare(name);
        problem.preparation.obstacle = Some(obstacle);
        problem
    }

    /// A problem with one empty test, which accepts any output. A program that does nothing is its
    /// generator, its reference and its checker.
    fn standalone(&self) -> Problem {
        let idle = Bundle::of_source("c", "idle.c", "int main(void) { return 0; }\n".into());
        let idle = Source::Bundle(Arc::new(idle));
        let mut problem = self.bare("standalone");
        problem.cases.push(Case {
            name: "run".into(),
            answer: Some(PathBuf::new()),
            ..Case::default()
        });
        score_as_whole(&mut problem);
        problem.preparation.generation = Some(Generation {
            generators: vec![idle.clone()],
            runs: vec![GeneratorRun {
                generator: 0,
                arguments: Vec::new(),
                cases: vec![(0, Vec::new())],
            }],
            solution: Some(idle.clone()),
            unanswered: vec![0],
            ..Generation::default()
        });
        problem.task.checker = Some(idle);
        problem
    }
}
