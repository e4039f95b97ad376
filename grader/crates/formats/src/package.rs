//! What the loaders of packages share. Every file is reached through [`Package`], which keeps paths and links inside.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use judge_base::error::{Error, Result};
use judge_base::litter::is_build_product;
use judge_base::text;
use judge_model::problem::{Expected, IoMode, Problem, ScoreAggregation, Scoring, ShippedSolution};
use judge_model::program::{ELF, Files, Languages, Location, Source};

use super::yaml::Table;
use super::{canonical, entries, file_name};

pub const MAX_GROUPS: usize = 1000;
const MAX_FILES: usize = 200_000;
const MAX_DEPTH: usize = 32;
const MAX_OVERLAY_BYTES: u64 = 32 << 20;
/// What marks the folder around a package as its contest's.
const CONTEST_FILES: [&str; 2] = ["contest.yaml", "problems.yaml"];

pub struct Package<'a> {
    /// Canonical.
    pub root: PathBuf,
    pub languages: &'a Languages,
    visited: std::cell::Cell<usize>,
}

pub fn unsupported(feature: impl Display) -> Error {
    Error::input(format!("judge does not support {feature}"))
}

impl<'a> Package<'a> {
    pub fn new(root: &Path, languages: &'a Languages) -> Self {
        Self {
            root: root.to_owned(),
            languages,
            visited: 0.into(),
        }
    }

    /// A problem with no cases yet, whose solutions use the standard streams.
    pub fn problem(&self, name: &str) -> Problem {
        let mut problem = Problem::new(name, &self.root);
        let rules = &mut problem.task.rules;
        (rules.input.mode, rules.output.mode) = (IoMode::Stdio, IoMode::Stdio);
        problem
    }

    /// The real place of a file or folder, if there is one. A relative path starts from the root.
    pub fn find(&self, path: impl AsRef<Path>) -> Result<Option<PathBuf>> {
        self.find_within(&self.root.join(path), &self.root)
    }

    fn find_within(&self, path: &Path, bound: &Path) -> Result<Option<PathBuf>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let fault = |fault: &str| Error::input(format!("{} {fault}", text::path(path)));
        let real = path.canonicalize().map_err(|_| fault("is a broken link"))?;
        if !real.starts_with(bound) {
            return Err(fault("leads out of the package").help("copy the file into the package"));
        }
        if !real.is_file() && !real.is_dir() {
            return Err(fault("is neither a regular file nor a folder"));
        }
        Ok(Some(real))
    }

    pub fn file(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        let missing = || {
            Error::input(format!(
                "there is no file {}",
                text::path(&self.root.join(&path))
            ))
        };
        self.find(&path)?
            .filter(|real| real.is_file())
            .ok_or_else(missing)
    }

    /// The first of these files in a folder, read as YAML.
    pub fn yaml(&self, folder: &Path, names: &[&str]) -> Result<Option<Table>> {
        let found = names
            .iter()
            .find_map(|name| self.find(folder.join(name)).transpose());
        found.map(|path| Table::read(&path?)).transpose()
    }

    /// What a folder holds, by the names that it has there. Links may make a small package endless, hence the caps.
    pub fn entries(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        let folder = self.root.join(folder);
        self.find(&folder)?;
        let listed = entries(&folder)?;
        self.visited.set(self.visited.get() + listed.len());
        if self.visited.get() > MAX_FILES
            || folder.iter().count() > self.root.iter().count() + MAX_DEPTH
        {
            let message =
                format!("a package may have {MAX_FILES} files, in folders {MAX_DEPTH} deep");
            return Err(Error::input(message)
                .context(text::path(&folder))
                .help("look for a link to a folder around it"));
        }
        Ok(listed)
    }

    /// The files at any depth of a folder: the name from there, and the real place.
    pub fn files_under(&self, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = Vec::new();
        for entry in self.entries(folder)? {
            let name = PathBuf::from(entry.file_name().unwrap_or_default());
            if entry.is_dir() {
                files.extend(
                    self.files_under(&entry)?
                        .into_iter()
                        .map(|(inner, real)| (name.join(inner), real)),
                );
            } else {
                files.push((name, self.file(&entry)?));
            }
        }
        Ok(files)
    }

    /// Reads files that are to be built with a program.
    pub fn overlay(&self, files: Vec<(PathBuf, PathBuf)>) -> Result<Files> {
        let size: u64 = files
            .iter()
            .flat_map(|(_, real)| real.metadata())
            .map(|file| file.len())
            .sum();
        if size > MAX_OVERLAY_BYTES {
            return Err(
                Error::input("the files that are added to a program may have 32 MiB")
                    .context(text::path(&self.root)),
            );
        }
        let read = |(name, real): (PathBuf, PathBuf)| {
            let mut bytes = fs_err::read(&real).map_err(Error::input)?;
            if self.is_code(&name) {
                std::io::Read::read_to_end(
                    &mut text::cleaned(&std::mem::take(&mut bytes)[..]),
                    &mut bytes,
                )?;
            }
            Ok((PathBuf::from(&*name.to_string_lossy()), bytes))
        };
        files.into_iter().map(read).collect()
    }

    pub fn is_header(&self, file: &Path) -> bool {
        self.languages
            .iter()
            .any(|language| language.is_header(file))
    }

    fn is_code(&self, file: &Path) -> bool {
        self.is_header(file) || self.languages.of_file(file).is_some()
    }

    /// A program of the package, which can import nothing from outside.
    pub fn program(&self, path: impl AsRef<Path>) -> Result<Location> {
        self.program_within(&self.root.join(path), &self.root)
    }

    /// Like `program`, but a contest's validators often link to one header that lies beside its packages.
    pub fn shared_program(&self, path: &Path) -> Result<Location> {
        let is_contest =
            |folder: &&Path| CONTEST_FILES.iter().any(|name| folder.join(name).is_file());
        let contest = self.root.parent().filter(is_contest);
        let leaves = |entry: &PathBuf| self.is_header(entry) && self.find(entry).is_err();
        let needs_contest = path.is_dir() && self.entries(path)?.iter().any(leaves);
        self.program_within(
            path,
            contest.filter(|_| needs_contest).unwrap_or(&self.root),
        )
    }

    fn program_within(&self, path: &Path, import_root: &Path) -> Result<Location> {
        let real = self
            .find(path)?
            .ok_or_else(|| Error::input(format!("there is no file {}", text::path(path))))?;
        for entry in walkdir::WalkDir::new(&real)
            .into_iter()
            .flatten()
            .filter(walkdir::DirEntry::path_is_symlink)
        {
            let is_header = entry
                .path()
                .canonicalize()
                .is_ok_and(|real| self.is_header(&real));
            self.find_within(
                entry.path(),
                if is_header { import_root } else { &self.root },
            )?;
        }
        Ok(Location {
            import_root: Some(import_root.to_owned()),
            is_packaged: true,
            ..Location::at(path)
        })
    }
}

/// The entries of a folder of programs, without what compilers have left among them. An executable counts as left
/// behind if it is `a.out`, or has the name of a source beside it.
pub fn without_build_products(mut entries: Vec<PathBuf>, languages: &Languages) -> Vec<PathBuf> {
    let sources = entries
        .iter()
        .filter(|path| languages.of_file(path).is_some());
    let stems: BTreeSet<PathBuf> = sources.map(|source| source.with_extension("")).collect();
    entries.retain(|path| {
        let is_named_as_product =
            path.ends_with("a.out") || stems.contains(&path.with_extension(""));
        if path.is_file() && text::starts_with(path, ELF) {
            !is_named_as_product
        } else {
            !is_build_product(path)
        }
    });
    entries
}

pub fn ship(
    problem: &mut Problem,
    name: String,
    location: Location,
    expected: Expected,
) -> Result<&mut ShippedSolution> {
    problem.hidden.programs.insert(canonical(&location.path)?);
    Ok(problem.shipped.push_mut(ShippedSolution {
        name,
        source: Source::Path(location),
        expected,
    }))
}

/// For a problem that has no points of its own: a hundred if it passes, else none.
pub fn score_as_whole(problem: &mut Problem) {
    let scoring = &mut problem.scoring;
    scoring
        .groups
        .iter_mut()
        .for_each(|group| (group.aggregation, group.reject_score) = (ScoreAggregation::Sum, 0.0));
    scoring.groups[Scoring::ROOT].aggregation = ScoreAggregation::AllOrNothing;
    let counts = |group| {
        !scoring
            .lineage(group)
            .any(|group| scoring.groups[group].is_ignored)
    };
    let count = problem
        .cases
        .iter()
        .filter(|case| counts(case.group))
        .count()
        .max(1);
    problem
        .cases
        .iter_mut()
        .for_each(|case| case.settings.max_score = 100.0 / count as f64);
}

/// The indices of groups in an order in which each comes after those that it needs.
pub fn needed_first(needs: &[Vec<usize>]) -> Result<Vec<usize>> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; needs.len()]);
    while order.len() < needs.len() {
        let is_ready = |&group: &usize| {
            !is_placed[group] && needs[group].iter().all(|&needed| is_placed[needed])
        };
        let next = (0..needs.len())
            .find(is_ready)
            .ok_or_else(|| Error::input("its groups depend on each other in a circle"))?;
        is_placed[next] = true;
        order.push(next);
    }
    Ok(order)
}

pub fn stem(path: &Path) -> String {
    file_name(&path.with_extension(""))
}
