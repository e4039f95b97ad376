//! Reads SAMPLES and PROBLEMS once each, and pairs every sample with its task. The texts go to the
//! spool, so that a sample takes only a few bytes of memory.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_formats::data_set::records::{self, Origin};
use judge_formats::data_set::{self, Heading, id_key, language_named, samples};
use judge_model::problem::Problem;
use serde_json::Value;

use super::EvalOptions;
use super::spool::{Span, Spool};
use crate::Session;

/// How many ids a message lists.
pub const MAX_LISTED: usize = 3;

/// The samples of one task.
pub struct Group {
    /// The task's id, as its first sample spells it.
    pub task_id: Value,
    /// The number of each sample in its file, from 0, and its text.
    pub samples: Vec<(usize, Span)>,
    /// Where the first sample is.
    origin: Origin,
}

/// Where the tests of a task are.
pub enum Tests {
    /// They are in a record of a data set, which has this hash.
    Record(Span, Origin, Digest),
    /// They are those of one of judge's own problems.
    Problem(Box<Problem>),
}

/// A task that has samples.
pub struct IndexedTask {
    pub heading: Heading,
    pub group: Group,
    pub tests: Tests,
}

/// All that is to be judged.
#[derive(Default)]
pub struct Index {
    /// The tasks that have samples, in the order of PROBLEMS.
    pub tasks: Vec<IndexedTask>,
    pub sample_count: usize,
    pub tasks_without_samples: usize,
    /// The ids of the first few of them.
    pub first_without_samples: Vec<String>,
    /// The field from which samples were taken, if it is one for a data set's own solutions.
    pub reference_field: Option<&'static str>,
    /// The first few models that the samples name.
    pub models: BTreeSet<String>,
    /// A hash of the samples, and of their tasks if those are records.
    pub content: Option<Digest>,
    /// The samples whose task has not been seen yet, by its key.
    waiting: HashMap<String, Group>,
}

impl Index {
    pub fn read(session: &mut Session, options: &EvalOptions, spool: &Spool) -> Result<Self> {
        let mut index = Self::default();
        index.read_samples(session, &options.samples, spool)?;
        if records::are_at(&options.problems) {
            index.read_records(session, options, spool)?;
        } else {
            index.read_problems(session, options)?;
        }
        index.ensure_no_unknown_task(&options.problems)?;
        Ok(index)
    }

    fn mix_in(&mut self, digest: &Digest) -> Result<()> {
        self.content = Some(Digest::of(&(&self.content, digest))?);
        Ok(())
    }

    fn read_samples(&mut self, session: &Session, path: &Path, spool: &Spool) -> Result<()> {
        records::read(path, &mut |record| {
            session.cancel_token().check()?;
            let found = samples::read(&record)?;
            self.mix_in(&Digest::of(&(&found.task_id, &found.programs))?)?;
            self.reference_field = self.reference_field.or(found.reference_field);
            if self.models.len() <= MAX_LISTED {
                self.models.extend(found.model);
            }
            for sample in &found.programs {
                if let Some(name) = &sample.language {
                    language_named(&session.workspace().languages, name)?;
                }
                let group = self
                    .waiting
                    .entry(id_key(&found.task_id))
                    .or_insert_with(|| Group {
                        task_id: found.task_id.clone(),
                        samples: Vec::with_capacity(1),
                        origin: record.origin.clone(),
                    });
                group.samples.push((self.sample_count, spool.put(sample)?));
                self.sample_count += 1;
            }
            Ok(())
        })?;
        if self.sample_count == 0 {
            return Err(Error::input(format!("{} has no samples", text::path(path))));
        }
        Ok(())
    }

    fn read_records(
        &mut self,
        session: &Session,
        options: &EvalOptions,
        spool: &Spool,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        records::read(&options.problems, &mut |record| {
            session.cancel_token().check()?;
            let heading = data_set::heading(&record.json, seen.len())?;
            let key = id_key(&heading.id);
            if !seen.insert(key.clone()) {
                let error = Error::input(format!("this is the second task with the id `{key}`"));
                return Err(
                    error.help("a sample names its task by the id, so give each task its own")
                );
            }
            let Some(group) = self.waiting.remove(&key) else {
                self.note_no_samples(key);
                return Ok(());
            };
            let digest = Digest::of_bytes(&record.json);
            self.mix_in(&digest)?;
            let span = match options.includes(self.tasks.len()) {
                true => spool.put_bytes(&record.json)?,
                false => spool.put_bytes(b"")?,
            };
            let tests = Tests::Record(span, record.origin, digest);
            self.tasks.push(IndexedTask {
                heading,
                group,
                tests,
            });
            Ok(())
        })
    }

    fn read_problems(&mut self, session: &mut Session, options: &EvalOptions) -> Result<()> {
        let is_wanted = |name: &str| self.waiting.contains_key(&id_key(&name.into()));
        for problem in session.load_folder(&options.problems, &is_wanted, &options.load)? {
            let folder = Path::new(&problem.address).file_stem().unwrap_or_default();
            let names = [problem.name.clone(), folder.to_string_lossy().into_owned()];
            let found = names
                .iter()
                .find_map(|name| self.waiting.remove(&id_key(&name.as_str().into())));
            let Some(group) = found else {
                self.note_no_samples(problem.name);
                continue;
            };
            let heading = Heading {
                data_set: "problems",
                id: problem.name.as_str().into(),
                difficulty: None,
            };
            let tests = Tests::Problem(Box::new(problem));
            self.tasks.push(IndexedTask {
                heading,
                group,
                tests,
            });
        }
        Ok(())
    }

    fn note_no_samples(&mut self, id: String) {
        self.tasks_without_samples += 1;
        if self.first_without_samples.len() < MAX_LISTED {
            self.first_without_samples.push(id);
        }
    }

    fn ensure_no_unknown_task(&self, problems: &Path) -> Result<()> {
        let Some((key, group)) = self
            .waiting
            .iter()
            .min_by_key(|(_, group)| group.samples[0].0)
        else {
            return Ok(());
        };
        let mut message = format!("{} has no task `{key}`", text::path(problems));
        if self.waiting.len() > 1 {
            message += &format!(
                ", and lacks {} more that samples name",
                self.waiting.len() - 1
            );
        }
        let sampled = self.tasks.iter().map(|task| id_key(&task.heading.id));
        let known = Vec::from_iter(
            sampled
                .chain(self.first_without_samples.clone())
                .take(MAX_LISTED),
        );
        let help = match known.is_empty() {
            true => "it has no tasks at all".into(),
            false => format!("its ids look like {}", known.join(", ")),
        };
        Err(group.origin.blame(Error::input(message).help(help)))
    }
}
