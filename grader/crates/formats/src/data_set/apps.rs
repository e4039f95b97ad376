//! Reads the tasks that have lists of `inputs` and `outputs`: APPS, TACO and verl's ground truth.

use std::borrow::Cow;

use judge_base::error::{Error, Result};
use judge_compare::{Standard, Tolerance};
use judge_model::program::{Host, HostRole};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::cases::CaseWriter;
use super::fields::{Fields, Text, parse};
use super::{Assembly, live_code_bench};

const SECONDS: f64 = 4.0;
const VERL_SECONDS: f64 = 5.0;
const VERL_RECURSION_LIMIT: u32 = 600_000;

/// What a sample of APPS or TACO may use without importing it.
const PREAMBLE: &str = "sys time itertools collections math fractions random heapq numpy=np heapq:* \
    itertools:accumulate itertools:product itertools:permutations itertools:combinations \
    collections:Counter collections:OrderedDict collections:deque collections:defaultdict \
    collections:ChainMap functools:lru_cache typing:List typing:Tuple math:sqrt math:sin math:cos \
    math:tan math:ceil math:fabs math:floor math:gcd math:exp math:log math:log2 sys:stdin sys:stdout";

/// Reads a task of APPS.
pub fn read(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    compare_with_tolerance(cases);
    read_nested(fields, cases)
}

/// Reads a task of TACO.
pub fn read_taco(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    cases.rules().standard = Some(Standard::TrimmedLines {
        compares_decimals: false,
    });
    cases.offer_files("input.txt", "output.txt")?;
    read_nested(fields, cases)
}

/// Reads a ground truth of verl, which is APPS's `input_output` by itself.
pub fn read_verl(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    compare_with_tolerance(cases);
    cases.limit_time(VERL_SECONDS);
    let host = Host {
        recursion_limit: Some(VERL_RECURSION_LIMIT),
        ..live_code_bench::host()
    };
    read_tests(fields, cases, host)
}

fn compare_with_tolerance(cases: &mut CaseWriter<'_>) {
    cases.settings.rule.tolerance = Some(Tolerance {
        absolute: 1e-5,
        relative: 1e-5,
        covers_integers: false,
    });
}

fn read_nested(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let host = Host {
        preamble: PREAMBLE.split(' ').map(String::from).collect(),
        ..Host::new(HostRole::Script)
    };
    cases.limit_time(SECONDS);
    let json = fields.nested("input_output")?;
    if matches!(json.trim_ascii(), b"" | b"null") {
        return Ok(Assembly::Program(Some(host)));
    }
    let read = Fields::parse(&json).and_then(|tests| read_tests(&tests, cases, host));
    read.map_err(|error| error.context("`input_output`"))
}

fn read_tests(tests: &Fields<'_>, cases: &mut CaseWriter<'_>, host: Host) -> Result<Assembly> {
    let list = |name| {
        tests
            .get::<Vec<&RawValue>>(name)
            .map(Option::unwrap_or_default)
    };
    let (inputs, outputs) = (list("inputs")?, list("outputs")?);
    if inputs.len() != outputs.len() {
        let (inputs, outputs) = (inputs.len(), outputs.len());
        return Err(Error::input(format!(
            "it has {inputs} inputs, but {outputs} outputs"
        )));
    }
    let function = tests.text("fn_name")?;
    let plan = json!({"style": "answers", "function": function, "is_lenient": true});
    for (input, output) in inputs.into_iter().zip(outputs) {
        if function.is_empty() {
            cases.add_texts(&text_of(input)?, &text_of(output)?)?;
        } else if let Ok(Text(lines)) = parse(input.get()) {
            // verl keeps the arguments and the answer as LiveCodeBench does.
            let answer = parse(output.get()).map_or(output.get().into(), |Text(json)| json);
            cases.add_call(&plan, None, &live_code_bench::call(&lines, &answer))?;
        } else {
            cases.add_call(&plan, None, &format!("[{input},{output}]"))?;
        }
    }
    Ok(Assembly::hosted(host, function))
}

/// Returns a text that is given whole, or as a list of its lines.
fn text_of(value: &RawValue) -> Result<Cow<'_, str>> {
    if !value.get().starts_with('[') {
        return Ok(parse(value.get()).map_or(value.get().into(), |Text(text)| text));
    }
    let line = |line: Value| {
        line.as_str()
            .map_or_else(|| line.to_string(), str::to_owned)
    };
    let lines: Vec<String> = parse::<Vec<Value>>(value.get())?
        .into_iter()
        .map(line)
        .collect();
    Ok(lines.join("\n").into())
}
