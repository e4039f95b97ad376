//! What `judge similar` found: the pairs of submissions that share code, and the evidence for them.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

/// Two people's submissions to one problem that share code.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SimilarPair {
    /// The name of the problem.
    pub problem: String,
    /// The name of the person who comes first in the class.
    pub first: String,
    /// The name of the other person.
    pub second: String,
    /// The share of their code that they have in common, from 0 to 1.
    pub similarity: f64,
    /// Whether either has so little code of its own that they may well be alike by chance.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub little_code: bool,
    /// The index of the cluster that holds both people, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<usize>,
    /// Each shared passage, as the first and the second person have it. Only the pairs that the
    /// page shows have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passages: Vec<[Span; 2]>,
}

/// A stretch of one of a submission's files.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Span {
    /// The index of the file.
    pub file: usize,
    /// The offset of the first byte in the file's text.
    pub start: usize,
    /// The offset after the last byte.
    pub end: usize,
}

/// All that `judge similar` reports besides the pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Evidence {
    /// The number of people who were compared, by the name of the problem.
    pub compared: BTreeMap<String, usize>,
    /// The groups of three or more people whom close pairs link.
    pub clusters: Vec<Cluster>,
    /// The submissions of the pairs that have passages.
    pub submissions: Vec<SubmittedCode>,
    /// The people and files that were not compared.
    pub left_out: Vec<LeftOut>,
}

/// People who are each close to at least one other of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cluster {
    /// The name of the problem.
    pub problem: String,
    /// Their names, in the order of the class.
    pub people: Vec<String>,
}

/// What one person wrote for one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SubmittedCode {
    /// The name of the problem.
    pub problem: String,
    /// The name of the person.
    pub person: String,
    /// The files that were compared.
    pub files: Vec<SourceFile>,
    /// The code that was handed out, or that most of the class has.
    pub discounted: Vec<Span>,
}

/// A file of a submission.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceFile {
    /// Its path from the person's folder.
    pub path: String,
    /// Its content.
    pub text: String,
}

/// A person or a file that was not compared.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LeftOut {
    /// The person's name, followed by the file's path if it is about one file.
    pub name: String,
    /// Why it was not compared.
    pub reason: String,
}

impl Evidence {
    /// What every view of the pairs tells its reader.
    pub const CAUTION: &str = "Similarity is evidence for a person to read, not a verdict. \
        Short tasks, shared lessons and allowed teamwork also make programs alike.";

    /// Returns the names of what was left out, by the reason.
    pub fn left_out_by_reason(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut names: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for LeftOut { name, reason } in &self.left_out {
            names.entry(reason).or_default().push(name);
        }
        names
    }
}

impl SimilarPair {
    /// Returns the similarity in whole per cent. It is rounded down, so that 100 means all.
    pub fn percent(&self) -> u32 {
        (self.similarity * 100.0 + 1e-6) as u32
    }

    /// Returns the indices of at most `limit` of the ranked pairs, to be read first.
    ///
    /// One cluster must not crowd out the rest. So it gets at most a quarter of the places, and
    /// after its first few pairs only those that bring in another person.
    pub fn leading(pairs: &[Self], limit: usize) -> Vec<usize> {
        /// This is the number of pairs among four people.
        const FIRST_FEW: usize = 6;
        let mut places: HashMap<usize, usize> = HashMap::new();
        let mut seen = HashSet::new();
        let is_leading = |&index: &usize| {
            let pair = &pairs[index];
            let Some(cluster) = pair.cluster else {
                return true;
            };
            let is_new = seen.insert((cluster, &pair.first)) | seen.insert((cluster, &pair.second));
            let taken = places.entry(cluster).or_default();
            let has_place = *taken < FIRST_FEW || (is_new && *taken < limit / 4);
            *taken += usize::from(has_place);
            has_place
        };
        (0..pairs.len()).filter(is_leading).take(limit).collect()
    }
}
