//! Reads the samples in a record, in the shape of any harness.

use judge_base::error::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::code_contests;
use super::fields::{Fields, parse};
use super::records::Record;

/// The fields that may name a sample's task. The first that is there counts.
const ID_FIELDS: [&str; 5] = ["task_id", "question_id", "problem_id", "name", "id"];

/// What a field of programs holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// It holds whole programs.
    Whole,
    /// It holds what follows the task's prompt, if the task has one.
    Completion,
}

/// The fields that may hold a program or a list of them. The first that is there counts.
const PROGRAM_FIELDS: [(&str, Content); 12] = [
    ("solution", Content::Whole),
    ("completion", Content::Completion),
    ("code_list", Content::Whole),
    ("completions", Content::Completion),
    ("generation", Content::Completion),
    ("generations", Content::Completion),
    ("response", Content::Completion),
    ("responses", Content::Completion),
    ("output", Content::Whole),
    ("code", Content::Whole),
    ("canonical_solution", Content::Completion),
    ("solutions", Content::Whole),
];
/// The fields in which the data sets keep their own solutions.
const REFERENCE_FIELDS: [&str; 3] = ["code", "canonical_solution", "solutions"];

/// One program for a task.
#[derive(Deserialize, Serialize)]
pub struct Sample {
    /// The program, or a reply that has it between fences.
    pub text: String,
    /// Whether it needs no prompt before it.
    pub is_whole: bool,
    /// The language that its record names.
    pub language: Option<String>,
}

/// The samples of one record.
pub struct Samples {
    /// The id of their task, as the record spells it.
    pub task_id: Value,
    /// The programs, in order.
    pub programs: Vec<Sample>,
    /// Their field, if it is one in which a data set keeps its own solutions.
    pub reference_field: Option<&'static str>,
    /// The model that wrote them, if the record names it.
    pub model: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a program, or a list of programs")]
enum Programs {
    /// A generation that has failed may be null.
    One(Option<String>),
    Several(Vec<Option<String>>),
    /// This is how CodeContests keeps its solutions.
    InLanguages {
        language: Vec<u64>,
        solution: Vec<String>,
    },
}

impl Programs {
    fn into_samples(self, content: Content, language: Option<String>) -> Vec<Sample> {
        let sample = |text: Option<String>, language| Sample {
            text: text.unwrap_or_default(),
            is_whole: content == Content::Whole,
            language,
        };
        match self {
            Self::One(text) => vec![sample(text, language)],
            Self::Several(texts) => texts
                .into_iter()
                .map(|text| sample(text, language.clone()))
                .collect(),
            Self::InLanguages { language, solution } => {
                let names = language.into_iter().map(code_contests::language);
                let pairs = solution.into_iter().zip(names);
                pairs
                    .map(|(text, name)| sample(Some(text), name.map(String::from)))
                    .collect()
            }
        }
    }
}

/// Reads the samples of a record.
pub fn read(record: &Record) -> Result<Samples> {
    if let Some(key) = &record.key {
        let programs: Programs = parse(str::from_utf8(&record.json).map_err(Error::input)?)?;
        return Ok(Samples {
            task_id: key.as_str().into(),
            programs: programs.into_samples(Content::Whole, None),
            reference_field: None,
            model: None,
        });
    }
    let fields = Fields::parse(&record.json)?;
    let lacks = |what: &str, usual: &str| {
        Error::input(format!(
            "this sample has no {what}; it has {}",
            fields.names()
        ))
        .help(format!("give it {usual}"))
    };
    let id_field = ID_FIELDS.into_iter().find(|name| fields.has(name));
    let task_id = fields.need(id_field.ok_or_else(|| lacks("task", "`task_id`"))?)?;
    // A merged table has null in the columns that a row lacks. But a generation that has failed
    // must not give way to the data set's own solution.
    let present = || {
        PROGRAM_FIELDS
            .into_iter()
            .filter(|(name, _)| fields.has(name))
    };
    let is_filled = |name| matches!(fields.get::<&RawValue>(name), Ok(Some(_)));
    let found = present()
        .find(|(name, _)| is_filled(name) && !REFERENCE_FIELDS.contains(name))
        .or(present().next());
    let (field, content) = found.ok_or_else(|| lacks("program", "`completion` or `solution`"))?;
    let programs = if field == "solutions" {
        match str::from_utf8(fields.nested(field)?.trim_ascii()).map_err(Error::input)? {
            "" => Programs::Several(Vec::new()),
            json => parse(json)?,
        }
    } else {
        fields.get(field)?.unwrap_or(Programs::One(None))
    };
    let language = match fields.get("language")? {
        Some(Value::String(name)) => Some(name),
        Some(Value::Number(number)) => number
            .as_u64()
            .and_then(code_contests::language)
            .map(String::from),
        _ => None,
    };
    Ok(Samples {
        task_id,
        programs: programs.into_samples(content, language),
        reference_field: REFERENCE_FIELDS.contains(&field).then_some(field),
        model: fields.get("model").unwrap_or_default(),
    })
}
