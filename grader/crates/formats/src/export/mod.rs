//! Writes a problem in the format of another judge.
//!
//! Each target has a file that turns a [`Parcel`] into a [`Tree`] of files. `subtasks` brings any
//! scoring into one flat form, `adapter` lets a checker speak another protocol, and `statement`
//! finds the text. A target refuses what would change a verdict, and warns of what it only loses.

mod adapter;
mod cms;
mod comparison;
mod gradescope;
mod hydro;
mod java;
mod kattis;
mod native;
mod statement;
mod subtasks;
mod tex;
mod tree;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::error::{Error, Result};
use judge_base::units::{MIB, Time};
use judge_model::problem::{
    Case, CaseSettings, CheckerScoring, Expected, IoMode, Limits, Problem, TaskKind,
};
use judge_model::program::{Bundle, Files, Language};
use judge_model::verdict::Verdict;
use serde::Deserialize;

pub use tree::Tree;

/// A format in which problems can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// The legacy version of the Kattis package, which problemtools accepts.
    Kattis,
    /// That package with what DOMjudge needs besides.
    Domjudge,
    /// Hydro.
    Hydro,
    /// The Italian format of CMS.
    Cms,
    /// An autograder for Gradescope, which holds judge itself.
    Gradescope,
    /// judge's own layout.
    Judge,
}

/// The sources of a program.
#[derive(Clone)]
pub struct Program {
    /// Its files.
    pub bundle: Arc<Bundle>,
    /// Its language. A script that runs as it is has none.
    pub language: Option<Arc<Language>>,
}

/// A solution that the problem ships.
pub struct Solution {
    /// Its name in the problem.
    pub name: String,
    /// Its sources, without the problem's grader.
    pub program: Program,
    /// The verdict that it gets.
    pub verdict: Verdict,
    /// All that is expected of it.
    pub expected: Expected,
}

/// A problem with the sources of all its programs.
pub struct Parcel {
    /// The problem, with all its tests made.
    pub problem: Problem,
    /// Its checker.
    pub checker: Option<Program>,
    /// Its interactor or manager.
    pub interactor: Option<Program>,
    /// Its generator.
    pub generator: Option<Program>,
    /// Its validators.
    pub validators: Vec<Program>,
    /// Its solutions. The reference is the first, if there is one.
    pub solutions: Vec<Solution>,
}

/// The files of one problem as they are being put together.
struct Draft<'a> {
    parcel: &'a Parcel,
    problem: &'a Problem,
    target: Target,
    tree: Tree,
    warnings: &'a mut Vec<String>,
}

impl Target {
    /// Returns the files of one problem, and adds to `warnings` what they lack.
    pub fn files(self, parcel: &Parcel, warnings: &mut Vec<String>) -> Result<Tree> {
        let mut draft = Draft {
            parcel,
            problem: &parcel.problem,
            target: self,
            tree: Tree::default(),
            warnings,
        };
        draft.check_common()?;
        match self {
            Self::Kattis | Self::Domjudge => kattis::write(&mut draft)?,
            Self::Hydro => hydro::write(&mut draft)?,
            Self::Cms => cms::write(&mut draft)?,
            Self::Gradescope | Self::Judge => native::write(&mut draft)?,
        }
        Ok(draft.tree)
    }

    /// Returns one autograder for these problems, each with its name and its
    /// [`files`](Self::files).
    pub fn autograder(problems: Vec<(&Parcel, Tree)>, judge: &Path) -> Tree {
        gradescope::assemble(problems, judge)
    }

    /// Returns the name that people know it by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kattis => "Kattis",
            Self::Domjudge => "DOMjudge",
            Self::Hydro => "Hydro",
            Self::Cms => "CMS",
            Self::Gradescope => "the autograder",
            Self::Judge => "problem.toml",
        }
    }
}

impl<'a> Draft<'a> {
    /// Returns the error for something that the target cannot express.
    fn refuse(&self, feature: impl Display) -> Error {
        Error::input(format!(
            "{}: {} cannot express {feature}",
            self.problem.name,
            self.target.name()
        ))
    }

    fn warn(&mut self, message: impl Display) {
        let warning = format!("{}: {message}", self.problem.name);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn title(&self) -> &'a str {
        self.problem.title.as_deref().unwrap_or(&self.problem.name)
    }

    /// Refuses the kinds of task that the target lacks, and what no target has.
    fn check_common(&mut self) -> Result<()> {
        let (problem, target) = (self.problem, self.target);
        let (kind, rules) = (problem.task.kind(), &problem.task.rules);
        let is_native = matches!(target, Target::Judge | Target::Gradescope);
        let has_kinds = is_native || target == Target::Cms;
        let has_grader = !self.graders().is_empty();
        let any_case = |has: fn(&Case) -> bool| problem.cases.iter().any(has);
        let features = [
            (
                kind.max_passes().is_some(),
                "a solution that runs more than once on a case",
            ),
            (
                any_case(|case| !case.attachments.is_empty()),
                "files that come with a case",
            ),
            (
                any_case(|case| !case.settings.arguments.is_empty()),
                "a solution's arguments",
            ),
            (
                rules.objective.is_some() && target != Target::Judge,
                "a score with no ceiling",
            ),
            (
                matches!(kind, TaskKind::Communication { .. }) && !has_kinds,
                "a communication task",
            ),
            (rules.is_output_only && !has_kinds, "an output-only task"),
            (
                has_grader && !has_kinds && target != Target::Kattis,
                "a function task, whose solutions are built with a grader",
            ),
        ];
        if let Some((_, feature)) = features.iter().find(|(is_used, _)| *is_used) {
            return Err(self.refuse(feature));
        }
        self.uniform("arguments of the checker that differ between cases", |it| {
            it.checker_arguments.clone()
        })?;
        self.uniform("a comparison that differs between cases", |it| it.rule)?;
        if !rules.rates.is_empty() {
            self.warn("the extra time and memory of some languages are left out");
        }
        if problem
            .task
            .overrides
            .as_ref()
            .is_some_and(|it| !it.constants.is_empty())
        {
            self.warn("constants such as {{n}} are not filled into solutions or the statement");
        }
        Ok(())
    }

    /// Returns the setting that all cases have, or refuses the problem if they differ.
    fn uniform<T: PartialEq>(&self, feature: &str, of: impl Fn(&CaseSettings) -> T) -> Result<T> {
        let first = of(self.settings());
        match self
            .problem
            .cases
            .iter()
            .all(|case| of(&case.settings) == first)
        {
            true => Ok(first),
            false => Err(self.refuse(feature)),
        }
    }

    /// Returns the settings of the first case.
    fn settings(&self) -> &'a CaseSettings {
        self.problem
            .cases
            .first()
            .map_or(&self.problem.settings, |case| &case.settings)
    }

    /// Returns whether the points that a checker gives count.
    fn uses_checker_points(&self) -> bool {
        use CheckerScoring::{Forbidden, Ignored};
        !matches!(self.settings().scores, Ignored | Forbidden)
    }

    /// Returns the name under which a grader imports the solution, if there is one.
    fn solution_module(&self) -> Option<&'a String> {
        self.problem
            .task
            .overrides
            .as_ref()?
            .solution_module
            .as_ref()
    }

    /// Returns the greatest limits of any case, for a target that has only one set of them.
    fn limits(&mut self) -> Limits {
        let all = || self.problem.cases.iter().map(|case| case.settings.limits);
        let greatest = all().fold(self.settings().limits, |a, b| Limits {
            time: a.time.max(b.time),
            memory: a.memory.max(b.memory),
            output: a.output.max(b.output),
        });
        if all().any(|limits| limits != greatest) {
            self.warn(format!(
                "the limits differ between cases, and all get the greatest, {}",
                Time(greatest.time)
            ));
        }
        greatest
    }

    /// Returns the files that are built with solutions, in all languages.
    fn graders(&self) -> Files {
        let overrides = self.problem.task.overrides.iter();
        let overlays = overrides.flat_map(|it| it.overlays.values().chain([&it.default_overlay]));
        overlays
            .flatten()
            .map(|(name, bytes)| (name.clone(), bytes.clone()))
            .collect()
    }

    /// Returns the names of the files that a solution must read and write, if it must use any.
    fn named_files(&self) -> [Option<&'a str>; 2] {
        let rules = &self.problem.task.rules;
        let talks = self.problem.task.interactor.is_some();
        [&rules.input, &rules.output]
            .map(|it| (it.mode == IoMode::File && !talks).then_some(&*it.file_name))
    }

    fn add_case(&mut self, case: &Case, input: impl Into<PathBuf>, answer: impl Into<PathBuf>) {
        let is_raw = self.problem.task.rules.raw;
        self.tree.copy(input, &case.input, is_raw);
        match &case.answer {
            Some(file) => self.tree.copy(answer, file, is_raw),
            None => self.tree.add(answer, ""),
        }
    }

    /// Puts a program's files into a folder, and returns the path of its main source.
    fn add_program(&mut self, folder: impl AsRef<Path>, program: &Program) -> PathBuf {
        let folder = folder.as_ref();
        for (name, bytes) in &program.bundle.files {
            self.tree.add(folder.join(name), bytes.clone());
        }
        folder.join(&program.bundle.main)
    }

    /// Puts a solution into a folder under a free name, as one file if it has only one. Returns
    /// that name.
    fn add_solution(&mut self, folder: &Path, solution: &Solution) -> String {
        let renamed = match self.target {
            Target::Kattis | Target::Domjudge => java::named_by_classes(&solution.program),
            _ => None,
        };
        let program = renamed.as_ref().unwrap_or(&solution.program);
        let bundle = &program.bundle;
        // A renamed source gets a folder, which keeps the solution's own name.
        let is_one_file =
            bundle.files.len() == 1 && program.language.is_some() && renamed.is_none()
                || bundle.language == "executable";
        let own = Path::new(if is_one_file {
            bundle.main.as_os_str()
        } else {
            solution.name.as_ref()
        });
        let stem = plain_name(&own.file_stem().unwrap_or_default().to_string_lossy());
        let extension = own.extension().filter(|_| is_one_file);
        let name = self.tree.free_name(folder, &stem, extension);
        match is_one_file {
            true => self
                .tree
                .add(folder.join(&name), bundle.files[&bundle.main].clone()),
            false => drop(self.add_program(folder.join(&name), program)),
        }
        name
    }
}

/// Returns a name of ASCII letters, digits, `_` and `-`, which every judge takes.
fn plain_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    match name.trim_matches('-') {
        "" => "x".into(),
        trimmed => trimmed.chars().take(60).collect(),
    }
}

/// Returns a text as a quoted string, which YAML and TOML both read.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(MIB)
}

#[cfg(test)]
mod tests {
    use judge_base::os::Canonical;
    use judge_model::problem::Group;
    use judge_model::program::Languages;

    use super::*;

    /// Returns the files of a problem with one case in each group, and with two wrong solutions
    /// that are both called a.c. Every input is not UTF-8, and the first is a sample.
    fn export(target: Target, groups: &[&str]) -> Tree {
        let folder = tempfile::TempDir::new().unwrap();
        let mut problem = Problem::new("p", &folder.path().canonical().unwrap());
        for (index, &name) in groups.iter().enumerate() {
            let input = problem.folder.join(format!("{index}.in"));
            std::fs::write(&input, b"1\xff\n").unwrap();
            let group = problem.scoring.add(Group {
                name: name.into(),
                ..Group::default()
            });
            problem.add_case(Case {
                name: "1".into(),
                input,
                is_sample: index == 0,
                group,
                ..Case::default()
            });
        }
        let solution = |name: &str| Solution {
            name: name.into(),
            program: Program {
                bundle: Arc::new(Bundle::of_source("c", "a.c", name.into())),
                language: Languages::built_in().named("c").ok(),
            },
            verdict: Verdict::Wa,
            expected: Expected::verdict(Verdict::Wa),
        };
        let parcel = Parcel {
            problem,
            checker: None,
            interactor: None,
            generator: None,
            validators: Vec::new(),
            solutions: vec![solution("x/a.c"), solution("y/a.c")],
        };
        target.files(&parcel, &mut Vec::new()).unwrap()
    }

    #[test]
    fn no_solution_replaces_another_of_its_name() {
        let tree = export(Target::Cms, &["a"]);
        assert!(tree.has("sol/wrong_answer-a.c".as_ref()));
        assert!(tree.has("sol/wrong_answer-a2.c".as_ref()));
    }

    #[test]
    fn no_group_replaces_another_whose_plain_name_is_the_same() {
        let tree = export(Target::Judge, &["sample", "a-3", "a", "a!"]);
        for file in ["a-3/1.in", "a/1.in", "a-3-3/1.in"] {
            assert!(tree.has(file.as_ref()), "{file}");
        }
    }

    #[test]
    fn a_sample_that_is_no_text_does_not_stop_an_export() {
        assert!(export(Target::Hydro, &["sample", "a"]).has("problem.md".as_ref()));
    }
}
