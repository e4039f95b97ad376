//! A problem as the browser extension Competitive Companion sends it. The editor cph keeps its
//! problems in the same shape.
//!
//! All of it comes from a web page, so no text in it is trusted to be a file name.

mod folder;
mod names;

use judge_base::error::{Error, Result};
use judge_base::units::{MIB, Size, Time};
use judge_model::problem::Settings;
use serde::{Deserialize, Serialize};

pub use folder::{SavedProblem, create};

/// Below this memory limit, the C library alone may cost a program its verdict.
const LEAST_SAFE_MEMORY: u64 = 8 * MIB;

/// One problem with its samples.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentProblem {
    /// The title, which often starts with the problem's letter.
    pub name: String,
    /// The address of the problem's page.
    #[serde(default)]
    pub url: String,
    /// Whether the solution talks to an interactor.
    pub interactive: Option<bool>,
    /// The time limit in milliseconds.
    time_limit: Option<f64>,
    /// The memory limit in megabytes.
    memory_limit: Option<f64>,
    /// The samples.
    pub tests: Vec<SentCase>,
    #[serde(default)]
    input: SentStream,
    #[serde(default)]
    output: SentStream,
    /// The contest with which it was sent.
    pub batch: Option<Batch>,
}

/// One sample.
#[derive(Deserialize, Serialize)]
pub struct SentCase {
    /// The input.
    pub input: String,
    /// The answer.
    pub output: String,
}

/// The problems that one click sends, each in a request of its own.
#[derive(Clone, Deserialize)]
pub struct Batch {
    /// What all of its problems have in common.
    pub id: String,
    /// How many problems it has.
    pub size: usize,
}

/// A standard stream, or the file that takes its place.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SentStream {
    file_name: Option<String>,
}

/// The keys of a problem.toml that a sent problem can have.
#[derive(Serialize)]
struct WrittenToml<'a> {
    title: &'a str,
    url: Option<&'a str>,
    kind: Option<&'static str>,
    io: Option<&'static str>,
    io_name: Option<String>,
    limits: WrittenLimits,
}

#[derive(Serialize)]
struct WrittenLimits {
    time: Option<String>,
    memory: Option<String>,
}

impl SentProblem {
    /// Reads the JSON of one problem.
    pub fn parse(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map_err(Error::input)
    }

    /// Returns whether the solution talks to an interactor.
    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }

    /// Returns the time and memory limits. One that is absent or out of range is not set.
    pub fn limits(&self) -> Settings {
        let time = |milliseconds: f64| Time::from_seconds(milliseconds / 1000.0).ok();
        let memory = |megabytes: f64| Size::from_bytes(megabytes * MIB as f64).ok();
        Settings {
            time: self.time_limit.and_then(time),
            memory: self.memory_limit.and_then(memory),
            ..Settings::default()
        }
    }

    /// Returns the value of `io_name`, if the problem names a file, or else why it cannot be used.
    pub fn io_name(&self) -> Option<Result<String, String>> {
        let (input, output) = (&self.input.file_name, &self.output.file_name);
        if input.is_none() && output.is_none() {
            return None;
        }
        let input = input.as_deref().unwrap_or("input.txt");
        let output = output.as_deref().unwrap_or("output.txt");
        Some(Settings::check_io_name(&format!("{input},{output}")))
    }

    /// Returns the text of its problem.toml.
    fn problem_toml(&self) -> Result<String> {
        let limits = self.limits();
        let io_name = self.io_name().and_then(Result::ok);
        let has_two_files = self.input.file_name.is_some() && self.output.file_name.is_some();
        let written = WrittenToml {
            title: self.name.trim(),
            url: Some(self.url.as_str()).filter(|url| !url.is_empty()),
            kind: self.is_interactive().then_some("interactive"),
            io: (has_two_files && io_name.is_some()).then_some("file"),
            io_name,
            limits: WrittenLimits {
                time: limits.time.map(|time| format!("{}s", time.0.as_secs_f64())),
                memory: (limits.memory).map(|size| format!("{}MiB", size.0 as f64 / MIB as f64)),
            },
        };
        toml::to_string(&written).map_err(Error::judge)
    }

    /// Returns whether the text of a problem.toml describes this problem. A page in another
    /// language has another title, but the same address and letter.
    fn is_described_by(&self, problem_toml: &str) -> bool {
        let table: toml::Table = toml::from_str(problem_toml).unwrap_or_default();
        let text = |key| table.get(key).and_then(toml::Value::as_str);
        let has_title = text("title") == Some(self.name.trim());
        match text("url") {
            // Some sites show a whole contest at one address.
            Some(url) => url == self.url && (has_title || self.has_label_of(text("title"))),
            None => self.url.is_empty() && has_title,
        }
    }

    fn has_label_of(&self, title: Option<&str>) -> bool {
        let label = names::label(&self.name);
        label.is_some() && label == title.and_then(names::label)
    }

    /// Returns what the user should know about settings that could not be taken as they were sent.
    pub fn warnings(&self) -> Vec<String> {
        let limits = self.limits();
        let mut warnings = Vec::new();
        for (what, is_missing) in [
            ("time", limits.time.is_none()),
            ("memory", limits.memory.is_none()),
        ] {
            if is_missing {
                warnings.push(format!(
                    "it came with no usable {what} limit, so the default applies"
                ));
            }
        }
        if let Some(size) = limits.memory.filter(|size| size.0 < LEAST_SAFE_MEMORY) {
            warnings.push(format!(
                "judge counts a program's libraries, so you may need to raise its memory limit of {size} in problem.toml"
            ));
        }
        if let Some(Err(fault)) = self.io_name() {
            warnings.push(format!("its file names are not used: {fault}"));
        }
        if self.is_interactive() && !self.tests.is_empty() {
            warnings.push(
                "its samples record a conversation; before you give --interactor, replace them with what that reads"
                    .into(),
            );
        }
        warnings
    }
}
