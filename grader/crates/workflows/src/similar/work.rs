//! Decides which problems are compared, and which of each person's files belong to each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::litter::is_build_product;
use judge_base::os::Canonical;
use judge_base::text;
use judge_formats::class::{Assignment, Class, Person, Submission};
use judge_formats::contest;
use judge_model::program::Languages;
use judge_model::report::LeftOut;

use super::sources::{Code, stem};
use super::{MAX_NAMED, SimilarOptions};
use crate::Session;

/// The code that a class has handed in.
#[derive(Default)]
pub struct Work {
    /// The people's names, which all differ.
    pub people: Vec<String>,
    /// Each problem's name, with the files of each person. Someone who has none has an empty list.
    pub problems: Vec<(String, Vec<Vec<Code>>)>,
    /// The people and files that belong to no problem, or cannot be read.
    pub left_out: Vec<LeftOut>,
    /// What the teacher should know about the class's folder.
    pub warnings: Vec<String>,
    /// The files that were taken for a problem although they lack its name, by that problem.
    misnamed: BTreeMap<String, Vec<String>>,
}

/// How a person's files are parted into submissions.
#[derive(Clone, Copy, PartialEq)]
enum Parting {
    /// Each problem has the source that `judge grade` would judge.
    AsGraded,
    /// Each problem has the sources with its name as their stem.
    ByStem,
    /// There is one problem, which has all the sources.
    Whole,
}

impl Work {
    /// Finds the class, and reads its code.
    pub fn read(session: &Session, options: &SimilarOptions) -> Result<Self> {
        let (class, mut names) = find_class(session, options)?;
        let mut parting = Parting::AsGraded;
        if names.is_empty() {
            (parting, names) = infer_problems(&class, &options.class);
        }
        // Each source is either compared, or listed as left out.
        let passed_over = class.passed_over(|person, file| person.sources.contains(file));
        let mut work = Self {
            people: distinct_names(&class.people),
            problems: names.into_iter().map(|name| (name, Vec::new())).collect(),
            warnings: [class.warnings.clone(), passed_over].concat(),
            ..Self::default()
        };
        let mains = Vec::from_iter(class.people.iter().map(|it| work.main_files(it, parting)));
        // A stem that several people have beside all that is asked for is of another problem.
        let complete = class.people.iter().zip(&mains);
        let complete = complete.filter(|(_, mains)| mains.iter().all(|files| !files.is_empty()));
        let mut foreign = count_stems(complete.map(|(person, _)| person));
        foreign.retain(|_, people| *people > 1);
        let languages = &session.workspace().languages;
        for (index, (person, mains)) in class.people.iter().zip(mains).enumerate() {
            session.cancel_token().check()?;
            work.add(index, person, mains, &foreign, languages);
        }
        Ok(work)
    }

    /// Says which files were taken for a problem although they lack its name.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.misnamed.iter().map(|(problem, files)| {
            format!("compared as {problem}: {}", text::list(files, MAX_NAMED))
        })
    }

    /// Returns the person's files that are named for each problem.
    fn main_files(&self, person: &Person, parting: Parting) -> Vec<Vec<PathBuf>> {
        let of_problem = |(index, (name, _)): (usize, &(String, _))| {
            if parting != Parting::AsGraded {
                let is_its = |file: &&Path| parting == Parting::Whole || stem(file) == *name;
                return own_sources(person)
                    .filter(is_its)
                    .map(Path::to_owned)
                    .collect();
            }
            let Submission::Source(_, location) = &person.submissions[index] else {
                return Vec::new();
            };
            let real = location.path.canonical().unwrap_or(location.path.clone());
            vec![
                real.strip_prefix(&person.folder)
                    .unwrap_or(&real)
                    .to_owned(),
            ]
        };
        self.problems.iter().enumerate().map(of_problem).collect()
    }

    /// Reads one person's submissions, and records what is left over.
    fn add(
        &mut self,
        index: usize,
        person: &Person,
        mut mains: Vec<Vec<PathBuf>>,
        foreign: &BTreeMap<String, usize>,
        languages: &Languages,
    ) {
        let name = self.people[index].clone();
        let shown = |file: &Path| format!("{name}/{}", file.display());
        let named: HashSet<PathBuf> = mains.iter().flatten().cloned().collect();
        let modules = Vec::from_iter(own_sources(person).filter(|file| !named.contains(*file)));
        let mut used = HashSet::new();
        // The problems that have a named source go first, so that only what they leave is guessed at.
        let mut order = Vec::from_iter(0..mains.len());
        order.sort_by_key(|&problem| mains[problem].is_empty());
        let missing = mains.iter().filter(|files| files.is_empty()).count();
        for problem in order {
            let title = self.problems[problem].0.clone();
            let files = &mut mains[problem];
            if files.is_empty() {
                let spare = modules.iter().filter(|file| !used.contains(**file));
                let lower = title.to_lowercase();
                let (near, mut others): (Vec<&Path>, Vec<&Path>) =
                    spare.partition(|file| file.to_string_lossy().to_lowercase().contains(&lower));
                others.retain(|file| missing == 1 && !foreign.contains_key(&stem(file)));
                let guessed = if near.is_empty() { others } else { near };
                for file in guessed {
                    if stem(file) != lower {
                        self.misnamed
                            .entry(title.clone())
                            .or_default()
                            .push(shown(file));
                    }
                    files.push(file.to_owned());
                }
            }
            if files.is_empty() {
                self.leave_out(name.clone(), format!("no source for {title}"));
            }
            let mut seen: HashSet<PathBuf> = files.iter().cloned().collect();
            let mut pending = VecDeque::from_iter(files.drain(..).map(|file| (file, None)));
            let mut submission = Vec::new();
            while let Some((file, importer)) = pending.pop_front() {
                let Some(language) = languages.of_file(&file).or(importer) else {
                    self.leave_out(shown(&file), "in no known language".into());
                    continue;
                };
                match Code::read(&person.folder, &file, language) {
                    Ok(code) => {
                        let found = code.modules(&file, person, &modules).into_iter();
                        let new = found.filter(|module| seen.insert(module.clone()));
                        pending.extend(new.map(|module| (module, Some(language))));
                        submission.push(code);
                    }
                    Err(error) => self.leave_out(shown(&file), error.message),
                }
            }
            used.extend(seen);
            self.problems[problem].1.push(submission);
        }
        for file in person.sources.iter().filter(|file| !used.contains(*file)) {
            let reason = match is_installed(person, file) {
                true => "installed or built, not written",
                false => "part of no problem that was compared",
            };
            self.leave_out(shown(file), reason.into());
        }
    }

    fn leave_out(&mut self, name: String, reason: String) {
        self.left_out.push(LeftOut { name, reason });
    }
}

/// Finds the class, and returns it with the names of its problems. With no problem named, those are
/// the workspace's problems that somebody has handed in, which may be none.
fn find_class(session: &Session, options: &SimilarOptions) -> Result<(Class, Vec<String>)> {
    let find = |problems: &[(String, Option<PathBuf>)]| {
        let assignments = problems.iter().map(|(name, folder)| Assignment {
            takes_outputs: false,
            has_grader: false,
            name,
            folder: folder.as_deref(),
        });
        session.find_class(&options.class, &Vec::from_iter(assignments))
    };
    let known = session.workspace().problem_names()?;
    let mut problems = Vec::new();
    for name in &options.problems {
        match known.contains(name) {
            true => problems.push((name.clone(), None)),
            false => problems.extend(problems_at(name)?),
        }
    }
    if options.problems.is_empty() && !known.is_empty() {
        let all = Vec::from_iter(known.into_iter().map(|name| (name, None)));
        let people = find(&all)?.people;
        for (index, problem) in all.into_iter().enumerate() {
            let has_it = |it: &Person| matches!(it.submissions[index], Submission::Source(..));
            problems.extend(people.iter().any(has_it).then_some(problem));
        }
    }
    let class = find(&problems)?;
    Ok((class, problems.into_iter().map(|(name, _)| name).collect()))
}

/// Returns the name and the folder of each problem that a path or a bare name stands for. It reads
/// no tests.
fn problems_at(name: &str) -> Result<Vec<(String, Option<PathBuf>)>> {
    let path = Path::new(name);
    let Ok(real) = path.canonical() else {
        if path.components().count() != 1 {
            return Err(Error::input(format!("there is no problem `{name}`")).suggest_beside(path));
        }
        return Ok(vec![(title_of(path), None)]);
    };
    let mut members = contest::members(&real);
    if members.is_empty() {
        members.push(real);
    }
    Ok(Vec::from_iter(
        members.into_iter().map(|it| (title_of(&it), Some(it))),
    ))
}

/// Returns the name of a folder, or the stem of anything else.
fn title_of(path: &Path) -> String {
    let name = if path.is_dir() {
        path.file_name()
    } else {
        path.file_stem()
    };
    name.unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

/// Takes the problems from the names of the files. Stems part the work only if people have several
/// of the shared ones each. Otherwise a copy under another name would never meet its original.
fn infer_problems(class: &Class, path: &Path) -> (Parting, Vec<String>) {
    let enough = class.people.len().div_ceil(4).max(2);
    let mut shared = count_stems(class.people.iter());
    shared.retain(|_, people| *people >= enough);
    let has_several = |person: &&Person| {
        let stems = stems(person).into_iter();
        stems.filter(|stem| shared.contains_key(stem)).count() > 1
    };
    if class.people.iter().filter(has_several).count() >= enough {
        (Parting::ByStem, shared.into_keys().collect())
    } else if shared.len() == 1 {
        (Parting::Whole, shared.into_keys().collect())
    } else {
        let path = path.canonical().unwrap_or(path.to_owned());
        (Parting::Whole, vec![title_of(&path)])
    }
}

/// Returns how many of the people have a source with each stem.
fn count_stems<'a>(people: impl Iterator<Item = &'a Person>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for stem in people.flat_map(stems) {
        *counts.entry(stem).or_default() += 1;
    }
    counts
}

fn stems(person: &Person) -> BTreeSet<String> {
    own_sources(person).map(stem).collect()
}

fn own_sources(person: &Person) -> impl Iterator<Item = &Path> {
    let sources = person.sources.iter().map(PathBuf::as_path);
    sources.filter(|file| !is_installed(person, file))
}

/// Whether a source lies in a folder such as `node_modules`.
fn is_installed(person: &Person, file: &Path) -> bool {
    let mut folders = file.ancestors().skip(1);
    folders.any(|it| !it.as_os_str().is_empty() && is_build_product(&person.folder.join(it)))
}

/// Returns the people's names. Namesakes are told apart by their ids, or else by their places.
fn distinct_names(people: &[Person]) -> Vec<String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for person in people {
        *counts.entry(&person.name).or_default() += 1;
    }
    let name = |(person, place): (&Person, usize)| match &person.hand_in.person_id {
        _ if counts[&*person.name] == 1 => person.name.clone(),
        Some(id) => format!("{} ({id})", person.name),
        None => format!("{} ({place})", person.name),
    };
    people.iter().zip(1..).map(name).collect()
}
