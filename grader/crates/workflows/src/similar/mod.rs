//! Ranks the pairs of a class's submissions by how much code they share. It runs none of them.
//!
//! `work` finds each person's files, and `sources` reads them. The crate `judge_similarity` compares
//! them.

mod sources;
mod work;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use judge_base::error::Result;
use judge_base::text;
use judge_model::isolation::IsolationLevel;
use judge_model::report::{
    Cluster, Command, Evidence, LeftOut, Report, SimilarPair, Span, SubmittedCode,
};
use judge_similarity::corpus::{Corpus, Program};
use judge_similarity::lexer::Token;
use judge_similarity::ranking::{self, Match};
use judge_similarity::tiling;

use crate::Session;
use sources::{Code, Lexers};
use work::Work;

/// The most pairs that are listed for a problem, besides one for each person.
const MAX_PAIRS: usize = 5000;
/// The most pairs whose passages and sources the report keeps.
const MAX_SHOWN_PAIRS: usize = 100;
/// The most source text in those pairs. A file counts once for each pair that it is in.
const MAX_SHOWN_BYTES: usize = 3 << 20;
/// A program that weighs less than this has too little code of its own to tell much.
const LITTLE_WEIGHT: f64 = 40.0;
/// The most people or files that one message names.
const MAX_NAMED: usize = 8;

/// What [`find_similar`] compares.
#[derive(Clone, Default)]
pub struct SimilarOptions {
    /// The class, as `judge grade` takes it.
    pub class: PathBuf,
    /// The names or paths of the problems. If there are none, they follow from what was handed in.
    pub problems: Vec<String>,
    /// The files and folders of code that was handed out, and does not count.
    pub templates: Vec<PathBuf>,
}

/// One problem whose submissions have been compared.
struct Compared<'a> {
    name: &'a str,
    /// The files of each person.
    submissions: &'a [Vec<Code>],
    programs: Vec<Program>,
    matches: Vec<Match>,
    /// The index in the report of the cluster of each person who is in one.
    cluster_of: HashMap<usize, usize>,
}

/// Compares the submissions of a class, problem by problem.
pub fn find_similar(session: &Session, options: &SimilarOptions) -> Result<Report> {
    let mut lexers = Lexers::default();
    let templates = sources::read_templates(&options.templates, &session.workspace().languages)?;
    let templates = lexers.tokens(&templates);
    let work = Work::read(session, options)?;
    let mut report = Report::new(Command::Similar, IsolationLevel::None, Vec::new());
    report.warnings.clone_from(&work.warnings);
    report.notes.extend(work.notes());
    let mut evidence = Evidence {
        left_out: work.left_out.clone(),
        ..Evidence::default()
    };

    let mut problems = Vec::new();
    for (name, submissions) in &work.problems {
        let mut corpus = Corpus::discounting(&templates);
        for (person, files) in submissions.iter().enumerate() {
            session.cancel_token().check()?;
            if !files.is_empty() {
                corpus.add(person, &lexers.tokens(files));
            }
        }
        let programs = corpus.into_programs();
        let mut problem = Compared {
            name,
            submissions,
            matches: ranking::rank(&programs, session.cancel_token())?,
            programs,
            cluster_of: HashMap::new(),
        };
        problem.sum_up(&work.people, &mut evidence, &mut report.notes);
        problems.push(problem);
    }

    let all = problems
        .iter()
        .flat_map(|it| it.matches.iter().map(move |found| (it, found)));
    let mut ranked = Vec::from_iter(all);
    ranked.sort_by(|a, b| b.1.similarity.total_cmp(&a.1.similarity));
    let mut pairs = Vec::from_iter(
        ranked
            .iter()
            .map(|(it, found)| it.pair(found, &work.people)),
    );

    let mut room = MAX_SHOWN_BYTES;
    let mut shown = BTreeMap::new();
    for index in SimilarPair::leading(&pairs, MAX_SHOWN_PAIRS) {
        let (problem, found) = ranked[index];
        let files = found.people.map(|person| &problem.submissions[person][..]);
        let bytes = files.iter().copied().flatten().map(|it| it.file.text.len());
        let Some(left) = room.checked_sub(bytes.sum()) else {
            continue;
        };
        room = left;
        let tokens = files.map(|files| spans_of(&lexers.tokens(files)));
        pairs[index].passages = problem.passages(found, &tokens);
        for (side, tokens) in tokens.iter().enumerate() {
            let code = || problem.code(found, side, tokens, &work.people);
            shown
                .entry((problem.name, found.people[side]))
                .or_insert_with(code);
        }
    }
    evidence.submissions = shown.into_values().collect();
    report.pairs = Some(pairs);
    report.evidence = Some(evidence);
    Ok(report)
}

impl Compared<'_> {
    /// Records who was compared and who was not, finds the clusters, and drops the surplus pairs.
    fn sum_up(&mut self, people: &[String], evidence: &mut Evidence, notes: &mut Vec<String>) {
        let problem = self.name;
        let names = |group: &[usize]| Vec::from_iter(group.iter().map(|&it| people[it].clone()));
        let mut compared = 0;
        for program in &self.programs {
            let authors = names(&program.authors);
            if program.weight == 0.0 {
                let reason = match program.sorted.is_empty() {
                    true => format!("too little code for {problem}"),
                    false => format!("only handed-out code for {problem}"),
                };
                evidence
                    .left_out
                    .extend(authors.into_iter().map(|name| LeftOut {
                        name,
                        reason: reason.clone(),
                    }));
                continue;
            }
            compared += authors.len();
            if authors.len() > 2 && tiling::similarity(program, program) < ranking::CLOSE {
                notes.push(format!(
                    "{problem}: {} have the same program, which is too short or too common to \
                     count for much",
                    text::list(&authors, MAX_NAMED)
                ));
            }
        }
        evidence.compared.insert(problem.to_owned(), compared);
        for group in ranking::clusters(&self.matches, people.len()) {
            let index = evidence.clusters.len();
            self.cluster_of
                .extend(group.iter().map(|&person| (person, index)));
            evidence.clusters.push(Cluster {
                problem: problem.to_owned(),
                people: names(&group),
            });
        }
        let limit = MAX_PAIRS + compared;
        if self.matches.len() > limit {
            self.drop_surplus(limit, people.len());
            notes.push(format!("{problem}: the report keeps only {limit} pairs"));
        }
    }

    /// Keeps `limit` pairs: each person's closest, and then the highest of the others.
    fn drop_surplus(&mut self, limit: usize, people: usize) {
        let mut is_seen = vec![false; people];
        let is_closest = |found: &Match| {
            let were_seen = found
                .people
                .map(|it| std::mem::replace(&mut is_seen[it], true));
            were_seen.contains(&false)
        };
        let closest = Vec::from_iter(self.matches.iter().map(is_closest));
        let mut room = limit - closest.iter().filter(|&&it| it).count();
        let mut closest = closest.into_iter();
        self.matches.retain(|_| {
            closest.next() == Some(true) || room.checked_sub(1).inspect(|&it| room = it).is_some()
        });
    }

    fn pair(&self, found: &Match, people: &[String]) -> SimilarPair {
        let [first, second] = found.people.map(|person| people[person].clone());
        let [ours, theirs] = found
            .people
            .map(|person| self.cluster_of.get(&person).copied());
        let is_little = |&program: &usize| self.programs[program].weight < LITTLE_WEIGHT;
        SimilarPair {
            problem: self.name.to_owned(),
            first,
            second,
            similarity: found.similarity,
            little_code: found.programs.iter().any(is_little),
            cluster: ours.filter(|_| ours == theirs),
            passages: Vec::new(),
        }
    }

    /// Returns what a pair shares, in the first person's order. `tokens` has each one's tokens.
    fn passages(&self, found: &Match, tokens: &[Vec<Span>; 2]) -> Vec<[Span; 2]> {
        // Tiling breaks ties by the order of its programs, which must be the one that was scored.
        let [a, b] = found.programs;
        let mut tiles = tiling::tiles(&self.programs[a.min(b)], &self.programs[a.max(b)]);
        if a > b {
            tiles.iter_mut().for_each(|tile| tile.starts.reverse());
        }
        tiles.sort_by_key(|tile| tile.starts);
        let passage = |tile: &tiling::Tile| {
            [0, 1].map(|it| span(&tokens[it], tile.starts[it]..tile.starts[it] + tile.length))
        };
        tiles.iter().map(passage).collect()
    }

    /// Returns the submission on one side of a pair.
    fn code(
        &self,
        found: &Match,
        side: usize,
        tokens: &[Span],
        people: &[String],
    ) -> SubmittedCode {
        let person = found.people[side];
        let is_discounted = &self.programs[found.programs[side]].is_discounted;
        let marked = Vec::from_iter((0..tokens.len()).filter(|&it| is_discounted[it]));
        let runs = marked.chunk_by(|&a, &b| a + 1 == b && tokens[a].file == tokens[b].file);
        SubmittedCode {
            problem: self.name.to_owned(),
            person: people[person].clone(),
            files: self.submissions[person]
                .iter()
                .map(|it| it.file.clone())
                .collect(),
            discounted: runs
                .map(|run| span(tokens, run[0]..run[0] + run.len()))
                .collect(),
        }
    }
}

/// Returns where each token of a submission is.
fn spans_of(files: &[Vec<Token>]) -> Vec<Span> {
    let in_files = files.iter().enumerate().flat_map(|(file, tokens)| {
        tokens.iter().map(move |token| Span {
            file,
            start: token.bytes.start,
            end: token.bytes.end,
        })
    });
    in_files.collect()
}

/// Returns where a run of tokens is. They must be in one file.
fn span(tokens: &[Span], run: Range<usize>) -> Span {
    Span {
        end: tokens[run.end - 1].end,
        ..tokens[run.start]
    }
}
