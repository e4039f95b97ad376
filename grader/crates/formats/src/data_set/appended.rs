//! Reads MultiPL-E, whose tests are appended to the sample in its own language.
//!
//! Its harness takes exit code 0 for a pass, so a sample could pass by leaving early. judge makes
//! the tests print a word at their end, and looks for that.

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::text;
use judge_compare::Standard;
use judge_model::program::Bundle;

use super::cases::CaseWriter;
use super::fields::Fields;
use super::{Assembly, asserts};

/// The time limit, unless a language has its own.
const SECONDS: f64 = 15.0;

/// How the tests of one language are run.
struct Recipe {
    /// MultiPL-E's name for the language.
    key: &'static str,
    /// judge's name for the language or the dialect.
    language: &'static str,
    file_name: &'static str,
    seconds: f64,
    /// The code that prints `WORD` on a line of its own.
    ending: &'static str,
    /// That code goes before the last of these texts in the tests, counted this many times from the
    /// end. With a count of 0, it goes after the tests.
    before: (&'static str, usize),
    /// The replacements that make a failed test end the program.
    edits: &'static [(&'static str, &'static str)],
    /// What a report of a crash has if a test has failed.
    failure_sign: &'static str,
}

/// What a recipe has unless it says otherwise.
#[rustfmt::skip]
const USUAL: Recipe = Recipe {
    key: "", language: "", file_name: "", ending: "", failure_sign: "",
    seconds: SECONDS, before: ("", 0), edits: &[],
};

#[rustfmt::skip]
const RECIPES: [Recipe; 10] = [
    Recipe { key: "cpp", language: "cpp17", file_name: "main.cpp", before: ("}", 1),
        ending: r#"std::puts("\nWORD");"#, failure_sign: "Assertion", ..USUAL },
    Recipe { key: "rs", language: "rust2021", file_name: "main.rs", seconds: 5.0, before: ("}", 1),
        ending: r#"println!("\nWORD");"#, failure_sign: "assertion", ..USUAL },
    Recipe { key: "java", language: "java", file_name: "Problem.java", before: ("}", 2),
        edits: &[("assert(", "judgeAssert(")],
        ending: JAVA_ENDING, failure_sign: "AssertionError", ..USUAL },
    Recipe { key: "cs", language: "csharp", file_name: "main.cs", before: ("}", 2),
        edits: &[("Debug.Assert(", "JudgeAssert(")],
        ending: C_SHARP_ENDING, failure_sign: "Assertion failed", ..USUAL },
    Recipe { key: "go_test.go", language: "go", file_name: "main.go", seconds: 30.0,
        ending: GO_ENDING, failure_sign: "expected '", ..USUAL },
    Recipe { key: "js", language: "javascript", file_name: "main.js", seconds: 5.0,
        ending: r#";console.log("\nWORD");"#, failure_sign: "AssertionError", ..USUAL },
    Recipe { key: "ts", language: "typescript", file_name: "main.ts",
        ending: r#";console.log("\nWORD");"#, failure_sign: "AssertionError", ..USUAL },
    Recipe { key: "php", language: "php", file_name: "main.php",
        ending: r#"echo "\nWORD\n";"#, failure_sign: "Test failed!", ..USUAL },
    Recipe { key: "rb", language: "ruby", file_name: "main.rb", before: ("end", 2),
        ending: "puts \"\\nWORD\\n\"\n", failure_sign: "Failure:", ..USUAL },
    Recipe { key: "sh", language: "shell", file_name: "main.sh",
        ending: r"printf '\nWORD\n'", failure_sign: "exited with code 1", ..USUAL },
];

// Java and C# ignore their own assertions unless they are started in another way.
const JAVA_ENDING: &str = r#"System.out.println("\nWORD"); }
    static void judgeAssert(boolean holds) { if (!holds) throw new AssertionError();"#;
const C_SHARP_ENDING: &str = r#"System.Console.WriteLine("\nWORD"); }
    static void JudgeAssert(bool holds) {
        if (!holds) throw new System.Exception("Assertion failed");"#;
/// This runs the test as `go test` would.
const GO_ENDING: &str = r#"func main() {
    test := func(t *testing.T) { TEST(t); fmt.Println("\nWORD") }
    all := func(pattern, name string) (bool, error) { return true, nil }
    testing.Main(all, []testing.InternalTest{{Name: "Test", F: test}}, nil, nil)
}"#;
/// The Java tasks import a library of tuples, and use only this of it.
const JAVA_PAIR: (&str, &str) = ("org/javatuples/Pair.java", include_str!("Pair.java"));

/// The code around a sample.
pub struct Frame {
    recipe: &'static Recipe,
    prompt: String,
    tests: String,
}

/// Reads a task. One in Python is tested from another process, as HumanEval is.
pub fn read(fields: &Fields<'_>, cases: &mut CaseWriter<'_>) -> Result<Assembly> {
    let (key, mut prompt): (String, String) = (fields.need("language")?, fields.need("prompt")?);
    let mut tests: String = fields
        .get("tests")?
        .map_or_else(|| fields.need("test"), Ok)?;
    if ["py", "python"].contains(&&*key) {
        cases.limit_time(SECONDS);
        let function = super::python::definitions(&prompt)
            .pop()
            .unwrap_or_default()
            .to_owned();
        return asserts::with_prompt(prompt, function, tests, cases);
    }
    let is_named = |recipe: &&Recipe| [recipe.key, recipe.language].contains(&&*key);
    let recipe = RECIPES.iter().find(is_named).ok_or_else(|| {
        let known = text::list(&RECIPES.each_ref().map(|recipe| recipe.key), RECIPES.len());
        Error::input(format!("judge cannot run MultiPL-E's tests in `{key}`"))
            .help(format!("it knows py, {known}"))
    })?;
    let word = format!("passed-{}", Digest::of_bytes(tests.as_bytes()));
    let mut ending = recipe.ending.replace("WORD", &word);
    for (old, new) in recipe.edits {
        tests = tests.replace(old, new);
    }
    match recipe.language {
        "go" => {
            let test = tests
                .split_once("func Test")
                .and_then(|(_, rest)| rest.split_once('('));
            ending = ending.replace("TEST", &format!("Test{}", test.unwrap_or_default().0));
            prompt = format!(
                "package main\n{}",
                prompt.split_once('\n').unwrap_or_default().1
            );
        }
        // The header is precompiled only if it comes first.
        "cpp17" if prompt.contains("bits/stdc++.h") => {
            prompt.insert_str(0, "#include <bits/stdc++.h>\n")
        }
        "cpp17" => prompt.insert_str(0, "#include <cstdio>\n"),
        _ => {}
    }
    let place = match recipe.before {
        (_, 0) => Some(tests.len()),
        (text, count) => tests.rmatch_indices(text).nth(count - 1).map(|(at, _)| at),
    };
    let place = place.ok_or_else(|| Error::input("the tests do not end as MultiPL-E's do"))?;
    tests.insert_str(place, &format!("\n{ending}\n"));
    cases.limit_time(recipe.seconds);
    cases.rules().standard = Some(Standard::Includes);
    cases.add_texts("", &word)?;
    Ok(Assembly::Appended(Frame {
        recipe,
        prompt,
        tests,
    }))
}

impl Frame {
    /// Returns judge's name for the language.
    pub fn language(&self) -> &'static str {
        self.recipe.language
    }

    /// Returns what a report of a crash has if a test has failed.
    pub fn failure_sign(&self) -> &'static str {
        self.recipe.failure_sign
    }

    /// Returns the first line of the function, up to its arguments.
    pub fn signature(&self) -> &str {
        let last_line = self.prompt.trim_end().lines().last().unwrap_or_default();
        last_line
            .split_inclusive('(')
            .next()
            .unwrap_or_default()
            .trim()
    }

    /// Returns the program of a sample. That is the rest of the function, or else the whole
    /// function if it repeats the signature.
    pub fn around(&self, code: &str) -> Bundle {
        let Self {
            recipe,
            prompt,
            tests,
        } = self;
        let program = match prompt.rfind(self.signature()) {
            Some(start) if code.contains(self.signature()) => {
                self.around_whole(&prompt[..start], code)
            }
            _ => match tests.trim_start().strip_prefix('}') {
                // MultiPL-E cuts a body before its last brace, and a model does not.
                Some(rest) if balance(code) == -1 && ends_with_outer_brace(code, prompt) => {
                    format!("{prompt}{code}\n{rest}")
                }
                _ => format!("{prompt}{code}\n{tests}"),
            },
        };
        let mut bundle = Bundle::of_source(recipe.language, recipe.file_name, program);
        if prompt.contains("org.javatuples") {
            bundle.files.insert(JAVA_PAIR.0.into(), JAVA_PAIR.1.into());
        }
        bundle
    }

    /// Returns the program of a sample that has the signature. `head` is the prompt before that.
    fn around_whole(&self, head: &str, code: &str) -> String {
        const CLASS: &str = "class Problem";
        let code = code
            .trim()
            .trim_start_matches("<?php")
            .trim_end_matches("?>");
        // The tests have the main function.
        let mains = [
            "int main(",
            "fn main(",
            "func main(",
            "void main(",
            "void Main(",
        ];
        let renamed = |code: String, main: &str| code.replace(main, &main.replace('(', "_unused("));
        let code = &*mains.into_iter().fold(code.to_owned(), renamed);
        let tests = match self.tests.trim_start().strip_prefix('}') {
            Some(rest) if !self.is_left_open(code) => rest,
            _ => &self.tests,
        };
        if code.starts_with("package ") {
            let (_, rest) = code.split_once('\n').unwrap_or_default();
            let missing = ["\"fmt\"", "\"testing\""]
                .into_iter()
                .filter(|name| !rest.contains(name));
            let imports: String = missing.map(|name| format!("import {name}\n")).collect();
            return format!("package main\n{imports}{rest}\n{tests}");
        }
        let (head, code) = match (head.find(CLASS), code.contains(CLASS)) {
            // The tests go inside the class, so it must stay open.
            (Some(class), true) if !self.is_left_open(code) && balance(code) == 0 => (
                &head[..class],
                code.trim_end().strip_suffix('}').unwrap_or(code),
            ),
            (Some(class), true) => (&head[..class], code),
            _ => (head, code),
        };
        // Rust refuses an import that is repeated.
        let is_repeated = |line: &&str| line.starts_with("use ") && code.contains(line.trim_end());
        let head: String = head
            .split_inclusive('\n')
            .filter(|line| !is_repeated(line))
            .collect();
        format!("{head}\n{code}\n{tests}")
    }

    /// Returns whether the function lacks its last brace, as a prompt with its completion does. A
    /// brace may be in a string, so the indentation must say the same as the count.
    fn is_left_open(&self, code: &str) -> bool {
        let (before, function) = code.split_at(code.rfind(self.signature()).unwrap_or(0));
        let depth = indentation(before.rsplit('\n').next().unwrap_or_default());
        let closes = |line: &str| line.trim_start().starts_with('}') && indentation(line) <= depth;
        balance(function) > 0 && !function.lines().any(closes)
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Returns whether a body ends with a brace that is indented no more than the prompt's last line.
fn ends_with_outer_brace(body: &str, prompt: &str) -> bool {
    let [last, signature] =
        [body, prompt].map(|text| text.trim_end().lines().last().unwrap_or_default());
    last.trim() == "}" && indentation(last) <= indentation(signature)
}

/// Returns how many more braces a text opens than it closes.
fn balance(code: &str) -> isize {
    code.matches('{').count() as isize - code.matches('}').count() as isize
}
