//! Checks the attributes of a new submission, as loosely as Judge0 does and with its messages.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use judge_workflows::serve::{Bytes, RunLimits, RunRequest, Work};
use serde_json::{Map, Value, json};

use super::languages::{self, FIRST_ACTIVE, Language, MULTI_FILE};
use super::{Server, archive};

const MAX_WORDS_LENGTH: usize = 512;
const COMPILE_SECONDS: f64 = 15.0;

/// A number that a client may set.
pub struct Limit {
    pub name: &'static str,
    pub default: f64,
    least: f64,
    pub most: f64,
    /// Whether it is a decimal, and not an integer.
    pub is_decimal: bool,
}

#[rustfmt::skip]
pub const LIMITS: [Limit; 8] = [
    Limit { name: "cpu_time_limit", default: 5.0, least: 0.0, most: 15.0, is_decimal: true },
    Limit { name: "cpu_extra_time", default: 1.0, least: 0.0, most: 5.0, is_decimal: true },
    Limit { name: "wall_time_limit", default: 10.0, least: 1.0, most: 20.0, is_decimal: true },
    Limit { name: "memory_limit", default: 128_000.0, least: 2048.0, most: 512_000.0, is_decimal: false },
    Limit { name: "stack_limit", default: 64_000.0, least: 0.0, most: 128_000.0, is_decimal: false },
    Limit { name: "max_processes_and_or_threads", default: 60.0, least: 1.0, most: 120.0, is_decimal: false },
    Limit { name: "max_file_size", default: 1024.0, least: 0.0, most: 4096.0, is_decimal: false },
    Limit { name: "number_of_runs", default: 1.0, least: 1.0, most: 20.0, is_decimal: false },
];

/// The switches that a client may set, each with the message if judge refuses to turn it on.
#[rustfmt::skip]
pub const SWITCHES: [(&str, Option<&str>); 4] = [
    ("redirect_stderr_to_stdout", None),
    ("enable_network", Some("enabling network is not allowed")),
    // Clients set these two to get round cgroup v1. judge always limits the sum over all processes.
    ("enable_per_process_and_thread_time_limit", None),
    ("enable_per_process_and_thread_memory_limit", None),
];

/// The attributes of one request while they are checked.
struct Reader<'a> {
    given: &'a Map<String, Value>,
    /// What the client will get back, apart from the texts that the run itself has.
    kept: Map<String, Value>,
    faults: BTreeMap<&'static str, Vec<String>>,
}

/// Returns the work that the attributes ask for, or the object with all their faults.
pub fn read(server: &Server, given: &Map<String, Value>, is_base64: bool) -> Result<Work, Value> {
    let mut reader = Reader {
        given,
        kept: Map::new(),
        faults: BTreeMap::new(),
    };
    let bytes = |name| {
        text_of(given.get(name)).map(|text| {
            Bytes(if is_base64 {
                decoded(&text)
            } else {
                text.into_bytes()
            })
        })
    };
    let language = reader.language(server);
    let [time, extra_time, wall, memory, _, tasks, output, runs] =
        LIMITS.each_ref().map(|limit| reader.number(limit));
    let [merges_stderr, ..] = SWITCHES.map(|(name, refusal)| reader.switch(name, refusal));
    let compiler_options = reader.words("compiler_options");
    if !compiler_options.is_empty() && language.is_some_and(|it| !it.is_compiled(&server.service)) {
        reader.fault(
            "compiler_options",
            "setting compiler options is only allowed for compiled languages",
        );
    }
    let arguments = reader.words("command_line_arguments");
    if reader
        .text("callback_url")
        .is_some_and(|url| !server.callbacks.allows(&url))
    {
        reader.fault("callback_url", "setting callback is not allowed");
    }
    let source = bytes("source_code").unwrap_or_default();
    let zip = reader.text("additional_files");
    let is_multi_file = language.is_some_and(|it| it.id == MULTI_FILE);
    match (is_multi_file, source.0.trim_ascii().is_empty()) {
        (true, false) => reader.fault("source_code", "must be blank"),
        (false, true) => reader.fault("source_code", "can't be blank"),
        _ => {}
    }
    let files = match zip.map(|zip| archive::unzip(&decoded(&zip))) {
        None if is_multi_file => Err("can't be blank".into()),
        files => files.unwrap_or(Ok(BTreeMap::new())),
    };
    let files = files.map_err(|message| reader.fault("additional_files", message));
    let (Some(language), Ok(files), true) = (language, files, reader.faults.is_empty()) else {
        return Err(json!(reader.faults));
    };
    let run = RunRequest {
        code: language.code(),
        source,
        files,
        fetched: Vec::new(),
        stdin: bytes("stdin"),
        expected: bytes("expected_output"),
        compiler_options,
        arguments,
        merges_stderr,
        runs: runs as u32,
        limits: RunLimits {
            // In Judge0's sandbox, 0 means that only the wall clock counts.
            time: if time > 0.0 { time } else { wall },
            extra_time,
            wall,
            memory: memory as u64 * 1024,
            output: output as u64 * 1024,
            tasks: tasks as u32,
            compile_time: COMPILE_SECONDS,
            kept_bytes: output as usize * 1024,
        },
    };
    run.check_names()
        .map_err(|error| json!({"additional_files": [error.message]}))?;
    Ok(Work::Run(run.into(), reader.kept))
}

impl Reader<'_> {
    fn fault(&mut self, name: &'static str, message: impl Into<String>) {
        self.faults.entry(name).or_default().push(message.into());
    }

    /// Returns an attribute that is not blank, and keeps it for the client.
    fn text(&mut self, name: &str) -> Option<String> {
        let text = text_of(self.given.get(name));
        self.kept.insert(name.into(), json!(text));
        text.filter(|text| !text.trim().is_empty())
    }

    fn language(&mut self, server: &Server) -> Option<&'static Language> {
        const NAME: &str = "language_id";
        let Some(text) = self.text(NAME) else {
            self.fault(NAME, "can't be blank");
            self.fault(NAME, "language with id  doesn't exist");
            return None;
        };
        let id = text.trim().parse::<f64>().unwrap_or(0.0) as i64;
        self.kept.insert(NAME.into(), id.into());
        let language = languages::find(&server.service, id);
        match (language, id) {
            (Some(_), _) => {}
            (None, 1..FIRST_ACTIVE) => self.fault(
                NAME,
                format!("language with id {id} is archived and cannot be used anymore"),
            ),
            (None, _) => self.fault(NAME, format!("language with id {id} doesn't exist")),
        }
        language
    }

    fn number(&mut self, limit: &Limit) -> f64 {
        let Limit {
            name,
            least,
            most,
            is_decimal,
            ..
        } = *limit;
        let given = self
            .text(name)
            .map_or(Ok(limit.default), |text| text.trim().parse());
        let number = given
            .ok()
            .filter(|it: &f64| it.is_finite())
            .map(|it| if is_decimal { it } else { it.trunc() });
        match number {
            None => self.fault(name, "is not a number"),
            Some(..1.0) if !is_decimal && least == 1.0 => {
                self.fault(name, "must be greater than 0")
            }
            Some(number) if number < least => {
                self.fault(name, format!("must be greater than or equal to {least}"))
            }
            Some(number) if number > most => {
                let end = if is_decimal { ".0" } else { "" };
                self.fault(name, format!("must be less than or equal to {most}{end}"));
            }
            Some(_) => {}
        }
        let number = number.unwrap_or(limit.default);
        self.kept.insert(
            name.into(),
            if is_decimal {
                decimal(number)
            } else {
                (number as i64).into()
            },
        );
        number
    }

    fn switch(&mut self, name: &'static str, refusal: Option<&str>) -> bool {
        let is_off = |text: String| ["false", "f", "0", "off"].contains(&&*text.to_lowercase());
        let is_on = !self.text(name).is_none_or(is_off);
        if let (true, Some(refusal)) = (is_on, refusal) {
            self.fault(name, refusal);
        }
        self.kept.insert(name.into(), is_on.into());
        is_on
    }

    /// Splits an attribute into words as a shell does. No shell ever sees them.
    fn words(&mut self, name: &'static str) -> Vec<String> {
        let text = self.text(name).unwrap_or_default();
        if text.chars().count() > MAX_WORDS_LENGTH {
            self.fault(
                name,
                format!("is too long (maximum is {MAX_WORDS_LENGTH} characters)"),
            );
        }
        let words =
            shell_words::split(&text.replace(['$', '&', ';', '<', '>', '|', '`', '\0'], ""));
        words
            .map_err(|_| self.fault(name, "has a quote that is not closed"))
            .unwrap_or_default()
    }
}

fn text_of(value: Option<&Value>) -> Option<String> {
    match value? {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// Returns a decimal as Judge0 writes it: a string with one to three places.
pub fn decimal(number: f64) -> Value {
    format!("{:?}", (number * 1000.0).round() / 1000.0).into()
}

/// Decodes base64, and passes over whatever is not in its alphabet.
fn decoded(text: &str) -> Vec<u8> {
    const LOOSE: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let mut digits = Vec::from_iter(
        text.bytes()
            .filter(|it| it.is_ascii_alphanumeric() || b"+/".contains(it)),
    );
    // One digit alone is less than a byte.
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    GeneralPurpose::new(&base64::alphabet::STANDARD, LOOSE)
        .decode(digits)
        .unwrap_or_default()
}
