//! SandboxFusion's `/run_code`, which runs one program while its client waits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use axum::http::StatusCode;
use judge_base::error::Result;
use judge_base::units::MIB;
use judge_model::verdict::Verdict;
use judge_sandbox::Exit;
use judge_workflows::serve::{
    Bytes, Code, Outcome, Record, RunLimits, RunOutcome, RunRequest, Work, is_plain_name,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use super::call::{Call, Pending, Reply};

const DEFAULT_SECONDS: f64 = 10.0;
const MAX_SECONDS: f64 = 300.0;
const MAX_MEMORY_MIB: i64 = 4096;
const MAX_FILES: usize = 1000;
/// verl gives up 10 s after both time-outs, and tries again only on 504. So that must come earlier.
const SPARE_SECONDS: f64 = 8.0;

/// SandboxFusion's name for a language, judge's name, and the name of the source.
const LANGUAGES: [(&str, &str, &str); 13] = [
    ("python", "python", "main.py"),
    ("cpp", "cpp17", "main.cpp"),
    ("nodejs", "javascript", "main.js"),
    ("go", "go", "main.go"),
    ("java", "java", "Main.java"),
    ("php", "php", "main.php"),
    ("csharp", "csharp", "main.cs"),
    ("bash", "shell", "main.sh"),
    ("typescript", "typescript", "main.ts"),
    ("rust", "rust2021", "main.rs"),
    ("lua", "lua", "main.lua"),
    ("perl", "perl", "main.pl"),
    ("ruby", "ruby", "main.rb"),
];

#[derive(Deserialize)]
struct Request {
    code: String,
    language: String,
    stdin: Option<String>,
    compile_timeout: Option<f64>,
    run_timeout: Option<f64>,
    #[serde(rename = "memory_limit_MB")]
    memory_mib: Option<i64>,
    files: Option<BTreeMap<String, Option<Bytes>>>,
    fetch_files: Option<Vec<String>>,
}

/// The field that is wrong, and why.
type Fault = (&'static str, String);

pub fn run_code(server: &Server, call: &Call) -> Result<Reply> {
    let request = serde_json::from_slice(&call.body).map_err(|error| ("", error.to_string()));
    let (run, spellings) = match request.and_then(|request| run_of(server, request)) {
        Ok(found) => found,
        Err((field, message)) => {
            let place = Vec::from_iter(["body", field].into_iter().filter(|it| !it.is_empty()));
            let detail =
                json!([{"type": "value_error", "loc": place, "msg": message, "input": null}]);
            return Ok(Reply::json(
                StatusCode::UNPROCESSABLE_ENTITY,
                &json!({"detail": detail}),
            ));
        }
    };
    let patience = run.limits.compile_time + run.limits.wall + SPARE_SECONDS;
    let (pending, waiter) = Pending::new(Duration::from_secs_f64(patience));
    if server
        .service
        .accept("", &[Work::PassingRun(run.into())], Some(waiter))?
        .is_err()
    {
        return Ok(Reply::error(
            StatusCode::GATEWAY_TIMEOUT,
            "the queue is full or closed",
        ));
    }
    let finish = move |record: Record| match record.outcome {
        Some(Outcome::Run(outcome)) => Reply::json(StatusCode::OK, &reply_of(&outcome, &spellings)),
        _ => Reply::empty(StatusCode::INTERNAL_SERVER_ERROR),
    };
    Ok(Reply::Later(pending, Box::new(finish)))
}

/// Returns the run, and the names of its fetched files as the client has spelled them.
fn run_of(
    server: &Server,
    request: Request,
) -> Result<(RunRequest, Vec<(String, PathBuf)>), Fault> {
    let installed = Vec::from_iter(
        LANGUAGES
            .into_iter()
            .filter(|it| server.service.installed(it.1).is_some()),
    );
    let Some(&(_, language, file_name)) = installed.iter().find(|it| it.0 == request.language)
    else {
        let names = Vec::from_iter(installed.iter().map(|it| it.0));
        return Err((
            "language",
            format!("this server has only {}", names.join(", ")),
        ));
    };
    let seconds = |field, given: Option<f64>| match given.unwrap_or(DEFAULT_SECONDS) {
        seconds if seconds > 0.0 && seconds <= MAX_SECONDS => Ok(seconds),
        _ => Err((
            field,
            format!("it must be more than 0, and at most {MAX_SECONDS}"),
        )),
    };
    let path = |field, name: &str| match name.trim_start_matches("./") {
        name if is_plain_name(name) => Ok(PathBuf::from(name)),
        _ => Err((
            field,
            format!("`{name}` is not a relative path inside the program's folder"),
        )),
    };
    let (given, fetched) = (
        request.files.unwrap_or_default(),
        request.fetch_files.unwrap_or_default(),
    );
    if given.len() + fetched.len() > MAX_FILES {
        return Err(("files", format!("there may be at most {MAX_FILES} files")));
    }
    let mut files = BTreeMap::new();
    for (name, content) in given
        .into_iter()
        .filter_map(|(name, content)| Some((name, content?)))
    {
        files.insert(path("files", &name)?, content);
    }
    let spellings = fetched
        .into_iter()
        .map(|name| path("fetch_files", &name).map(|path| (name, path)));
    let spellings: Vec<_> = spellings.collect::<Result<_, _>>()?;
    let wall = seconds("run_timeout", request.run_timeout)?;
    let memory_mib = request
        .memory_mib
        .filter(|&it| it > 0)
        .map_or(MAX_MEMORY_MIB, |it| it.min(MAX_MEMORY_MIB));
    let run = RunRequest {
        code: Code::Source {
            language: language.into(),
            file_name: file_name.into(),
        },
        source: Bytes(request.code.into_bytes()),
        files,
        fetched: spellings.iter().map(|(_, path)| path.clone()).collect(),
        stdin: request.stdin.map(|text| Bytes(text.into_bytes())),
        expected: None,
        compiler_options: Vec::new(),
        arguments: Vec::new(),
        merges_stderr: false,
        runs: 1,
        limits: RunLimits {
            time: wall,
            extra_time: 0.0,
            wall,
            memory: memory_mib as u64 * MIB,
            output: 64 * MIB,
            tasks: 256,
            compile_time: seconds("compile_timeout", request.compile_timeout)?,
            kept_bytes: MIB as usize,
        },
    };
    run.check_names()
        .map_err(|error| ("files", error.message))?;
    Ok((run, spellings))
}

fn reply_of(outcome: &RunOutcome, spellings: &[(String, PathBuf)]) -> Value {
    let text = |bytes: &Bytes| String::from_utf8_lossy(&bytes.0).into_owned();
    let compile_result = outcome.compiler_output.as_ref().map(|output| {
        let code = i32::from(outcome.verdict == Verdict::Ce);
        json!({"status": "Finished", "execution_time": outcome.build_seconds, "return_code": code, "stdout": "", "stderr": text(output)})
    });
    let run_result = outcome.exit.map(|exit| {
        let (status, code) = match (outcome.verdict, exit) {
            (Verdict::Tle, _) => ("TimeLimitExceeded", None),
            (Verdict::Mle | Verdict::Ole, Exit::Code(0)) => ("Finished", Some(-9)),
            (_, Exit::Code(code)) => ("Finished", Some(code)),
            (_, Exit::Signal(signal)) => ("Finished", Some(-signal)),
        };
        json!({"status": status, "execution_time": outcome.wall_seconds, "return_code": code, "stdout": text(&outcome.stdout), "stderr": text(&outcome.stderr)})
    });
    let files = spellings
        .iter()
        .filter_map(|(name, path)| Some((name, outcome.files.get(path)?)));
    json!({
        "status": match outcome.verdict {
            Verdict::Ok => "Success",
            Verdict::Je => "SandboxError",
            _ => "Failed",
        },
        "message": outcome.message,
        "compile_result": compile_result,
        "run_result": run_result,
        "executor_pod_name": null,
        "files": BTreeMap::from_iter(files),
    })
}
