//! Gives a client the attributes of a submission that it has asked for.

use base64::prelude::{BASE64_STANDARD, Engine};
use judge_model::verdict::Verdict;
use judge_sandbox::Exit;
use judge_workflows::serve::{Code, Outcome, Record, RunOutcome, RunRequest, Work};
use serde_json::{Map, Value, json};

use super::request::{LIMITS, SWITCHES, decimal};
use super::{Call, languages};

/// The description of each status, from the id 1 on.
pub const STATUSES: [&str; 14] = [
    "In Queue",
    "Processing",
    "Accepted",
    "Wrong Answer",
    "Time Limit Exceeded",
    "Compilation Error",
    "Runtime Error (SIGSEGV)",
    "Runtime Error (SIGXFSZ)",
    "Runtime Error (SIGFPE)",
    "Runtime Error (SIGABRT)",
    "Runtime Error (NZEC)",
    "Runtime Error (Other)",
    "Internal Error",
    "Exec Format Error",
];
const DEFAULT_FIELDS: &str = "stdout,time,memory,stderr,token,compile_output,message,status";
/// The attributes beside those, the limits and the switches.
const OTHER_FIELDS: &str = "source_code,language_id,stdin,expected_output,compiler_options,command_line_arguments,\
    callback_url,additional_files,wall_time,exit_code,exit_signal,created_at,finished_at,status_id,language";
const SIGXFSZ: i32 = 25;
/// The exit code by which clients know that memory ran out.
const KILLED: i32 = 137;

/// The attributes that a client wants, and their encoding.
pub struct View {
    fields: Vec<&'static str>,
    pub is_base64: bool,
}

/// Returns the id of the status of a run that has ended.
pub fn status_id(verdict: Verdict, exit: Option<Exit>) -> usize {
    match (verdict, exit) {
        (Verdict::Ac | Verdict::Ok, _) => 3,
        (Verdict::Wa | Verdict::Pc, _) => 4,
        (Verdict::Tle, _) => 5,
        (Verdict::Ce, _) => 6,
        (Verdict::Je | Verdict::Skip, _) => 13,
        (Verdict::Ole, _) => 8,
        (Verdict::Mle, _) | (_, None | Some(Exit::Code(_))) => 11,
        (_, Some(Exit::Signal(11))) => 7,
        (_, Some(Exit::Signal(8))) => 9,
        (_, Some(Exit::Signal(6))) => 10,
        (_, Some(Exit::Signal(_))) => 12,
    }
}

impl View {
    /// Returns the view that a request's query asks for, or the message for its fault.
    pub fn of(call: &Call) -> Result<Self, String> {
        let names = DEFAULT_FIELDS.split(',').chain(OTHER_FIELDS.split(','));
        let known = Vec::from_iter(
            names
                .chain(LIMITS.iter().map(|it| it.name))
                .chain(SWITCHES.map(|it| it.0)),
        );
        let asked = call.query.get("fields").filter(|it| !it.is_empty());
        let asked = Vec::from_iter(asked.map_or(DEFAULT_FIELDS, String::as_str).split(','));
        let unknown = Vec::from_iter(
            asked
                .iter()
                .copied()
                .filter(|name| *name != "*" && !known.contains(name)),
        );
        if !unknown.is_empty() {
            return Err(format!("invalid fields: [{}]", unknown.join(", ")));
        }
        Ok(Self {
            fields: known
                .into_iter()
                .filter(|name| asked.contains(name) || asked.contains(&"*"))
                .collect(),
            is_base64: call.flag("base64_encoded"),
        })
    }

    /// Returns the view that a callback gets.
    pub fn of_callback() -> Self {
        Self {
            fields: DEFAULT_FIELDS.split(',').collect(),
            is_base64: true,
        }
    }

    /// Returns the attributes of a run, or `None` if one of them needs base64.
    pub fn show(&self, record: &Record, is_running: bool) -> Option<Value> {
        let Work::Run(request, attributes) = &record.work else {
            return None;
        };
        let outcome = match &record.outcome {
            Some(Outcome::Run(outcome)) => Some(outcome),
            _ => None,
        };
        let status = outcome.map_or(1 + usize::from(is_running), |it| {
            status_id(it.verdict, it.exit)
        });
        let ran = outcome.filter(|it| it.exit.is_some());
        let mut shown = Map::new();
        for &name in &self.fields {
            let value = match name {
                "token" => json!(record.token),
                "created_at" => json!(record.created),
                "finished_at" => json!(record.finished),
                "status_id" => json!(status),
                "status" => json!({"id": status, "description": STATUSES[status - 1]}),
                "language" => languages::summary(&attributes["language_id"]),
                "time" => json!(ran.map(|it| decimal(it.seconds))),
                "wall_time" => json!(ran.map(|it| decimal(it.wall_seconds))),
                "memory" => json!(ran.map(|it| it.memory / 1024)),
                "exit_code" => json!(ran.map(|it| code_and_signal(it).0)),
                "exit_signal" => json!(ran.and_then(|it| code_and_signal(it).1)),
                "message" => self.text(outcome.and_then(message).as_deref().map(str::as_bytes))?,
                _ => match attributes.get(name) {
                    Some(value) => value.clone(),
                    None => self.text(bytes_of(name, request, outcome))?,
                },
            };
            shown.insert(name.into(), value);
        }
        Some(shown.into())
    }

    fn text(&self, bytes: Option<&[u8]>) -> Option<Value> {
        Some(match bytes {
            None => Value::Null,
            // Ruby ends a line after every 60 characters.
            Some(bytes) if self.is_base64 => bytes
                .chunks(45)
                .map(|line| BASE64_STANDARD.encode(line) + "\n")
                .collect::<String>()
                .into(),
            Some(bytes) => str::from_utf8(bytes).ok()?.into(),
        })
    }
}

fn bytes_of<'a>(
    name: &str,
    request: &'a RunRequest,
    outcome: Option<&'a RunOutcome>,
) -> Option<&'a [u8]> {
    let printed = match name {
        "source_code" => {
            return Some(&*request.source.0).filter(|_| !matches!(request.code, Code::Scripts));
        }
        "stdin" => return Some(&request.stdin.as_ref()?.0),
        "expected_output" => return Some(&request.expected.as_ref()?.0),
        "stdout" => &outcome?.stdout,
        "stderr" => &outcome?.stderr,
        _ => outcome?.compiler_output.as_ref()?,
    };
    Some(&*printed.0).filter(|it| !it.is_empty())
}

fn code_and_signal(outcome: &RunOutcome) -> (i32, Option<i32>) {
    match (outcome.verdict, outcome.exit) {
        (Verdict::Mle, _) => (KILLED, None),
        (Verdict::Ole, _) => (0, Some(SIGXFSZ)),
        (Verdict::Tle, _) | (_, None) => (0, None),
        (_, Some(Exit::Code(code))) => (code, None),
        (_, Some(Exit::Signal(signal))) => (0, Some(signal)),
    }
}

fn message(outcome: &RunOutcome) -> Option<String> {
    Some(match (outcome.verdict, code_and_signal(outcome)) {
        (Verdict::Je, _) => outcome.message.clone(),
        (Verdict::Tle, _) if outcome.was_idle => "Time limit exceeded (wall clock)".into(),
        (Verdict::Tle, _) => "Time limit exceeded".into(),
        (_, (_, Some(signal))) => format!("Caught fatal signal {signal}"),
        (_, (0, None)) => return None,
        (_, (code, None)) => format!("Exited with error status {code}"),
    })
}
