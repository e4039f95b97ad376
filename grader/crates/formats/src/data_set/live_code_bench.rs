//! Reads LiveCodeBench. Its private tests may be a pickle of one string, which is read as data and
//! never executed.

use std::io::{BufRead, BufReader, Read};

use base64::engine::general_purpose::STANDARD;
use base64::read::DecoderReader;
use flate2::read::ZlibDecoder;
use judge_base::error::{Error, Result};
use judge_base::units::Size;
use judge_compare::Standard;
use judge_model::program::{Host, HostRole};
use serde_json::{Value, json};

use super::Assembly;
use super::cases::CaseWriter;
use super::fields::{Fields, Text, repaired};
use super::scanner::Scanner;

const SECONDS: f64 = 6.0;
const RECURSION_LIMIT: u32 = 50_000;
/// The most that the private tests of one task may inflate to.
const MAX_INFLATED_BYTES: u64 = 2 << 30;

/// The modules whose names a sample may use without importing them. A later one wins.
const MODULES: &str = "string re datetime collections heapq bisect copy math random statistics \
    itertools functools operator io sys json";

/// Returns the host with LiveCodeBench's preamble.
pub fn host() -> Host {
    let members = MODULES
        .split(' ')
        .chain(["builtins", "typing"])
        .map(|name| format!("{name}:*"));
    Host {
        role: HostRole::Script,
        preamble: members
            .chain(MODULES.split(' ').map(String::from))
            .collect(),
        recursion_limit: Some(RECURSION_LIMIT),
    }
}

/// Returns the test of a call, from a line of JSON for each argument and the JSON of the answer.
pub fn call(arguments: &str, answer: &str) -> String {
    let arguments: Vec<&str> = arguments
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    format!("[[{}],{answer}]", arguments.join(","))
}

/// Reads a task, with its public tests first.
pub fn read(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let function = match fields.nested("metadata")?.trim_ascii() {
        [] => String::new(),
        metadata => Fields::parse(metadata)?.text("func_name")?,
    };
    let plan = json!({"style": "answers", "function": function, "is_lenient": false});
    cases.limit_time(SECONDS);
    cases.rules().standard = Some(Standard::TrimmedLines {
        compares_decimals: true,
    });
    for field in ["public_test_cases", "private_test_cases"] {
        let plan = Some(&plan).filter(|_| !function.is_empty());
        let read = match fields.nested(field)?.trim_ascii() {
            [] => Ok(()),
            list @ [b'[', ..] => read_tests(list, plan, cases),
            packed => read_pickle(packed, |list| read_tests(list, plan, cases)),
        };
        read.map_err(|error| error.context(format!("`{field}`")))?;
    }
    Ok(Assembly::hosted(host(), function))
}

/// Reads a list of tests. They are calls if there is a plan.
fn read_tests(list: impl BufRead, plan: Option<&Value>, cases: &mut CaseWriter<'_>) -> Result<()> {
    let mut scanner = Scanner::new(list);
    scanner.items(*b"[]", |scanner| {
        let json = repaired(scanner.value()?);
        let test = Fields::parse(&json)?;
        let (Text(input), Text(output)) = (test.need("input")?, test.need("output")?);
        match plan {
            Some(plan) => cases.add_call(plan, None, &call(&input, &output)),
            None => cases.add_texts(&input, &output),
        }
    })?;
    match scanner.peek()? {
        Some(_) => Err(Error::input("something follows the list of tests")),
        None => Ok(()),
    }
}

/// Gives `read` the string that is pickled, compressed and in base64. Any other pickle is refused.
fn read_pickle(packed: &[u8], read: impl FnOnce(&mut dyn BufRead) -> Result<()>) -> Result<()> {
    // These are pickle's opcodes.
    const PROTO: u8 = 0x80;
    const FRAME: u8 = 0x95;
    const SHORT_BINUNICODE: u8 = 0x8c;
    const BINUNICODE: u8 = b'X';
    const BINUNICODE8: u8 = 0x8d;
    const MEMOIZE: u8 = 0x94;
    const BINPUT: u8 = b'q';
    const STOP: u8 = b'.';
    let refused = || {
        Error::input(
            "this pickle is refused: it is not just one string, and judge executes no pickle",
        )
    };
    let mut pickle = BufReader::new(ZlibDecoder::new(DecoderReader::new(packed, &STANDARD)));
    let mut number = |length: usize| {
        let mut bytes = [0; 8];
        let read = pickle.read_exact(&mut bytes[..length]);
        read.map_err(|error| {
            Error::input(format!(
                "it is neither JSON nor a compressed pickle: {error}"
            ))
        })?;
        Ok::<_, Error>(u64::from_le_bytes(bytes))
    };
    if number(2)? as u8 != PROTO {
        return Err(refused());
    }
    let mut opcode = number(1)? as u8;
    if opcode == FRAME {
        number(8)?;
        opcode = number(1)? as u8;
    }
    let length = match opcode {
        SHORT_BINUNICODE => number(1)?,
        BINUNICODE => number(4)?,
        BINUNICODE8 => number(8)?,
        _ => return Err(refused()),
    };
    if length > MAX_INFLATED_BYTES {
        let limit = Size(MAX_INFLATED_BYTES);
        return Err(Error::input(format!("it inflates to more than {limit}")));
    }
    // A pickle that does more may start with a string too, and its end tells the cause.
    let mut string = pickle.by_ref().take(length);
    let outcome = read(&mut string);
    std::io::copy(&mut string, &mut std::io::sink()).map_err(Error::input)?;
    let mut end = Vec::new();
    pickle.take(8).read_to_end(&mut end).map_err(Error::input)?;
    match end[..] {
        [STOP] | [MEMOIZE, STOP] | [BINPUT, _, STOP] => outcome,
        _ => Err(refused()),
    }
}
