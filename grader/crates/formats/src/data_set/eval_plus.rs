//! Reads HumanEval+ and MBPP+. They have no answers, so the tester runs the reference beside the
//! sample.

use judge_base::error::Result;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Assembly;
use super::asserts::code_prompt;
use super::cases::CaseWriter;
use super::fields::{Fields, parse};

/// The name of the case that has the tests of the original data set.
pub const BASE_CASE: &str = "base";
/// The least time limit of a call.
const SECONDS: f64 = 4.0;

/// The tasks of MBPP+ whose arguments have types that JSON lacks, with the shape of the first
/// argument and of each other one. A letter stands for one level: `T` a tuple, `t` a tuple in place
/// of a list, `L` a list, `D` a dictionary, `S` a set, `C` a complex number and `F` a float. `*` is
/// tuples at every level.
#[rustfmt::skip]
const SHAPES: [([&str; 2], &[u32]); 12] = [
    (["T", "T"], &[2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630, 726, 740, 744, 809]),
    (["T", ""], &[250, 307, 405, 446, 617, 720, 763, 808]),
    (["", "T"], &[106, 750]),
    (["LT", "LT"], &[63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780]),
    (["LT", ""], &[75, 413, 444, 753]),
    (["TT", "TT"], &[259, 401, 445]),
    (["Tt", ""], &[278]),
    (["*", "*"], &[580, 615, 791]),
    (["LS", ""], &[115]),
    (["DT", ""], &[722]),
    (["F", "C"], &[124]),
    (["C", ""], &[252]),
];

/// The tasks that have a rule of their own, by its name in `judge_calls.py`.
#[rustfmt::skip]
const RULES: [(&str, &str, &[u32]); 5] = [
    ("set", "Mbpp", &[2, 7, 111, 140, 232, 249, 579, 769]),
    ("presence", "Mbpp", &[737, 787, 794]),
    ("digits", "Mbpp", &[558]),
    ("pyramid", "Mbpp", &[581]),
    ("root", "HumanEval", &[32]),
];

/// Reads a task as two cases: the original tests, and the added ones.
pub fn read(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let (prompt, function): (String, String) = (code_prompt(fields)?, fields.need("entry_point")?);
    let id = fields.get::<Value>("task_id")?.unwrap_or_default();
    let is_among =
        |set: &str, numbers: &[u32]| numbers.iter().any(|it| id == format!("{set}/{it}"));
    let shapes = SHAPES.iter().find(|(_, numbers)| is_among("Mbpp", numbers));
    let rule = RULES
        .iter()
        .find(|(_, set, numbers)| is_among(set, numbers));
    let plan = json!({
        "style": "reference",
        "function": function,
        "reference": prompt.clone() + &fields.need::<String>("canonical_solution")?,
        "tolerance": fields.get::<f64>("atol")?.unwrap_or(0.0),
        "shapes": shapes.map_or(["", ""], |(shapes, _)| *shapes),
        "rule": rule.map(|(name, ..)| name),
    });
    cases.limit_time(SECONDS);
    for (set, field) in [(BASE_CASE, "base_input"), ("plus", "plus_input")] {
        // One task has an empty object in place of a list.
        let Some(list) = fields
            .get::<&RawValue>(field)?
            .filter(|it| it.get() != "{}")
        else {
            continue;
        };
        for arguments in
            parse::<Vec<&RawValue>>(list.get()).map_err(|error| error.context(field))?
        {
            cases.add_call(&plan, Some(set), arguments.get())?;
        }
    }
    let mut assembly = Assembly::function(prompt, Some(function));
    if let Assembly::Function {
        starts_every_sample,
        ..
    } = &mut assembly
    {
        *starts_every_sample = false;
    }
    Ok(assembly)
}
