//! Finds cases by the names of their files, with the patterns that Hydro has for a problem that
//! lists none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use judge_model::problem::ScoreAggregation;
use regex_lite::Regex;

/// An input that Hydro takes as a case.
pub struct Match<'a> {
    /// The name of the input file.
    pub input: &'a str,
    /// The answer that Hydro pairs with it, if that file exists.
    pub answer: Option<&'a str>,
    /// The number of its subtask, which is 1 if its name gives none.
    pub subtask: u64,
    /// How its subtask adds up, unless the subtask says otherwise.
    pub aggregation: ScoreAggregation,
    /// Its place in the subtask, if its name gives one.
    number: Option<u64>,
}

/// What one of Hydro's patterns reads from the name of an input.
struct Candidate {
    /// The names that its answer may have, in the order in which Hydro tries them.
    answers: Vec<String>,
    subtask: Option<u64>,
    number: Option<u64>,
}

/// The cases among the names of a folder's files, in order of their subtasks and then of their
/// numbers.
pub fn find(files: &BTreeSet<String>) -> Vec<Match<'_>> {
    let mut found = Vec::new();
    let mut aggregations = BTreeMap::new();
    for input in files {
        let candidates = candidates(input);
        let answer_of = |candidate: &Candidate| {
            candidate
                .answers
                .iter()
                .filter(|name| *name != input)
                .find_map(|name| files.get(name))
        };
        let answered = candidates
            .iter()
            .find(|candidate| answer_of(candidate).is_some());
        let unanswered = candidates.first().filter(|_| input.ends_with(".in"));
        if let Some(candidate) = answered.or(unanswered) {
            let subtask = candidate.subtask.unwrap_or(1);
            let answer = answer_of(candidate).map(String::as_str);
            // The first name of a subtask decides how it adds up.
            let by_name = if candidate.subtask.is_some() {
                ScoreAggregation::Min
            } else {
                ScoreAggregation::Sum
            };
            let aggregation = *aggregations
                .entry((subtask, answer.is_some()))
                .or_insert(by_name);
            found.push(Match {
                input,
                answer,
                subtask,
                aggregation,
                number: candidate.number,
            });
        }
    }
    found.sort_by(|a, b| {
        a.subtask
            .cmp(&b.subtask)
            .then_with(|| alphanumeric_sort::compare_str(a.input, b.input))
    });
    for subtask in found.chunk_by_mut(|a, b| a.subtask == b.subtask) {
        sort_by_id(subtask, |found| found.number.map(|number| number as f64));
    }
    found
}

/// What each of Hydro's patterns makes of a name, in the order in which Hydro tries them.
fn candidates(name: &str) -> Vec<Candidate> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"^(?<stem>[\w.-]*?(?:(?<subtask>\d*)[-_])?(?<number>\d+))\.(?:in|IN|txt|TXT|in\.txt|IN\.TXT)$",
            r"^(?<stem>\D*)\.(?<word>in|IN)(?<suffix>\d+)$",
            r"^(?<stem>\D*(?<subtask>\d+)[-_](?<number>\d+))\.(?:in|IN)$",
            r"^(?<stem>(?<number>\d+)[-_].*)\.(?:in|IN)$",
        ]
        .map(pattern)
    });
    let with_output = |name: String| {
        let renamed = name.replace("input", "output").replace("INPUT", "OUTPUT");
        [name, renamed]
    };
    let mut candidates = Vec::new();
    for (index, pattern) in PATTERNS.iter().enumerate() {
        let Some(found) = pattern.captures(name) else {
            continue;
        };
        let stem = &found["stem"];
        let answers = match index {
            // The first pattern is for names such as `a1.in`, `2-1.in` and `input1.txt`.
            0 => {
                let ends = [
                    "out", "OUT", "out.txt", "OUT.TXT", "ans", "ANS", "ans.txt", "ANS.TXT",
                ];
                let mut names: Vec<_> = ends
                    .iter()
                    .flat_map(|end| with_output(format!("{stem}.{end}")))
                    .collect();
                if stem.contains("input") {
                    names.push(format!("{}.txt", stem.replace("input", "output")));
                }
                names
            }
            // The second is for names such as `a.in1`.
            1 => {
                let ends = if &found["word"] == "in" {
                    ["ou", "out"]
                } else {
                    ["OU", "OUT"]
                };
                ends.iter()
                    .flat_map(|end| with_output(format!("{stem}.{end}{}", &found["suffix"])))
                    .collect()
            }
            _ => ["out", "ans", "OUT", "ANS"]
                .iter()
                .map(|end| format!("{stem}.{end}"))
                .collect(),
        };
        let number = |group: &str| found.name(group)?.as_str().parse().ok();
        candidates.push(Candidate {
            answers,
            subtask: number("subtask"),
            number: number("number"),
        });
    }
    candidates
}

/// Sorts items by id, as Hydro does. An item with no id keeps its place, and no other item moves
/// past it.
pub fn sort_by_id<T>(items: &mut [T], id: impl Fn(&T) -> Option<f64>) {
    for run in items.split_mut(|item| id(item).is_none()) {
        run.sort_by(|a, b| id(a).unwrap_or(0.0).total_cmp(&id(b).unwrap_or(0.0)));
    }
}
