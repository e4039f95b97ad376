//! Reads what decides on an output in DMOJ: a built-in checker, a bridged one or an interactor.

use judge_base::error::Result;
use judge_compare::{Mode, Standard, Tolerance};
use judge_model::problem::{CheckerScoring, Problem};

use super::items::Inherited;
use super::programs::Program;
use crate::error::LoadError;
use crate::shared::package::Package;
use crate::shared::yaml::{Table, Value};

/// The arguments that testlib's programs take, as DMOJ spells them.
const TESTLIB_ARGUMENTS: &str = "{input_file} {output_file} {answer_file}";

/// The value of the key `checker`.
#[derive(Clone, PartialEq)]
pub enum Checker {
    /// One of judge's own comparisons does what it does.
    BuiltIn(Standard),
    /// The output must be the answer, byte for byte.
    Identical,
    /// A program decides.
    Bridged(Bridged),
}

/// A checker or an interactor that is a program of its own.
#[derive(Clone, PartialEq)]
pub struct Bridged {
    program: Program,
    /// Whether its `type` is `testlib`, which may give a part of the points.
    is_testlib: bool,
    /// Whether it has an `args_format_string`, which is then [`TESTLIB_ARGUMENTS`].
    names_arguments: bool,
}

impl Bridged {
    fn read(value: &Value, table: &mut Table) -> Result<Self> {
        let kind = table.get("type", Value::text)?.unwrap_or("default".into());
        if kind != "default" && kind != "testlib" {
            return Err(value
                .unsupported(format!("a bridged program of `type: {kind}`"))
                .into());
        }
        let arguments = table.get("args_format_string", Value::text)?;
        if arguments
            .as_ref()
            .is_some_and(|it| it.trim() != TESTLIB_ARGUMENTS)
        {
            return Err(value
                .unsupported("an `args_format_string` of a problem's own")
                .into());
        }
        Ok(Self {
            program: Program::read(value, table, "files", "lang")?,
            is_testlib: kind == "testlib",
            names_arguments: arguments.is_some(),
        })
    }

    fn set_scoring(&self, problem: &mut Problem) {
        if self.is_testlib {
            problem.settings.scores = CheckerScoring::Points;
        }
    }
}

impl Checker {
    /// Reads a name, or `{name, args}`.
    pub fn read(value: &Value) -> Result<Self> {
        let (name, mut arguments) = if value.is_table() {
            let mut table = value.table()?;
            let name = table.get("name", Value::text)?;
            (
                name.ok_or_else(|| value.error("needs a `name`"))?,
                table.table("args")?,
            )
        } else {
            (value.text()?, Table::default())
        };
        let standard = match name.as_str() {
            "identical" => return Ok(Self::Identical),
            "bridged" => return Ok(Self::Bridged(Bridged::read(value, &mut arguments)?)),
            "standard" => Standard::FilledLines,
            "floats" => {
                let modes = [
                    ("default", (1.0, 1.0)),
                    ("absolute", (1.0, 0.0)),
                    ("relative", (0.0, 1.0)),
                ];
                let bounds = arguments.get("error_mode", |mode| mode.choice(&modes))?;
                numbers(&mut arguments, bounds.unwrap_or((1.0, 1.0)))?
            }
            "floatsabs" => numbers(&mut arguments, (1.0, 0.0))?,
            "floatsrel" => numbers(&mut arguments, (0.0, 1.0))?,
            "sorted" => {
                let ways = [
                    ("lines", Standard::UnorderedLines),
                    ("whitespace", Standard::UnorderedTokens),
                ];
                (arguments.get("split_on", |way| way.choice(&ways))?)
                    .unwrap_or(Standard::UnorderedLines)
            }
            "unordered" => Standard::UnorderedTokens,
            "easy" => Standard::UnorderedCharacters,
            _ if name.contains('.') => {
                let feature = format!("the checker `{name}`, which needs DMOJ's own Python");
                return Err(value.unsupported(feature).into());
            }
            _ => return Err(value.unsupported(format!("DMOJ's checker `{name}`")).into()),
        };
        Ok(Self::BuiltIn(standard))
    }
}

/// Reads `precision`. The two factors say whether it bounds the absolute and the relative error.
fn numbers(arguments: &mut Table, (absolute, relative): (f64, f64)) -> Result<Standard> {
    let digits = arguments.get("precision", |value| value.number(0.0..=300.0))?;
    let error = 10f64.powi(-(digits.unwrap_or(6.0) as i32));
    Ok(Standard::NumberLines(Tolerance {
        absolute: absolute * error,
        relative: relative * error,
        covers_integers: true,
    }))
}

/// Gives the problem the checker that all of its tests have.
pub fn add(
    package: &Package<'_>,
    outermost: &Inherited,
    tests: &[&Inherited],
    problem: &mut Problem,
) -> Result<()> {
    let default = Checker::BuiltIn(Standard::FilledLines);
    let of = |test: &Inherited| test.checker.clone().unwrap_or_else(|| default.clone());
    let checker = of(tests.first().copied().unwrap_or(outermost));
    if tests.iter().any(|test| of(test) != checker) {
        let feature = "cases with different checkers";
        return Err(LoadError::unsupported(&package.root.join(super::FILE), feature).into());
    }
    match checker {
        Checker::BuiltIn(standard) => problem.task.rules.standard = Some(standard),
        Checker::Identical => problem.settings.rule.mode = Mode::Exact,
        Checker::Bridged(bridged) => {
            problem.task.checker = Some(bridged.program.source(package, false)?);
            bridged.set_scoring(problem);
        }
    }
    Ok(())
}

/// Reads the key `interactive`. No checker runs after an interactor.
pub fn add_interactor(
    package: &Package<'_>,
    value: &Value,
    tests: &[&Inherited],
    problem: &mut Problem,
) -> Result<()> {
    let mut table = value.table()?;
    let bridged = Bridged::read(value, &mut table)?;
    // The second argument of such an interactor is the answer, where testlib has a file to write.
    if !bridged.is_testlib
        && !bridged.names_arguments
        && tests.iter().any(|test| test.answer.is_some())
    {
        return Err(value
            .unsupported("an interactor of `type: default` with `out` files")
            .into());
    }
    let is_unbuffered = table.get("unbuffered", Value::truth)?.unwrap_or(true);
    problem.task.interactor = Some(bridged.program.source(package, is_unbuffered)?);
    bridged.set_scoring(problem);
    let harmless = "feedback preprocessing_time memory_limit compiler_time_limit";
    table.finish(harmless, &mut problem.warnings);
    Ok(())
}
