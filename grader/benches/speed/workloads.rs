//! Makes the solutions and the test data.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

const SUM: &str = r#"#include <stdio.h>
int main(void) { long a, b; if (scanf("%ld %ld", &a, &b) != 2) return 1; printf("%ld\n", a + b); }"#;
/// As fast as a solution can be, so that the grader's share shows.
const COPY: &str = r#"#include <stdio.h>
int main(void) { static char b[1 << 16]; for (size_t n; (n = fread(b, 1, sizeof b, stdin));) fwrite(b, 1, n, stdout); }"#;

pub fn compile_solutions(folder: &Path) {
    compile(folder, "sum", SUM);
    compile(folder, "copy", COPY);
}

/// Writes `NAME.c`, and builds it as the dynamically linked program `NAME`.
pub fn compile(folder: &Path, name: &str, source: &str) {
    let file = format!("{name}.c");
    fs::write(folder.join(&file), source).unwrap();
    let mut compiler = Command::new("cc");
    compiler
        .args(["-O2", &file, "-o", name])
        .current_dir(folder);
    assert!(compiler.status().unwrap().success());
}

/// Pairs a command with each input of the folder `sums`. A word that starts with `./` is in `folder`.
pub fn runs(folder: &Path, command: &[&str], count: u32) -> Vec<(Vec<String>, String)> {
    let full = |word: &&str| match word.strip_prefix("./") {
        Some(name) => folder.join(name).display().to_string(),
        None => word.to_string(),
    };
    let words: Vec<String> = command.iter().map(full).collect();
    (1..=count)
        .map(|n| (words.clone(), format!("sums/{n}.in")))
        .collect()
}

fn write_case(folder: &Path, number: u32, input: &str, answer: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(format!("{number}.in")), input).unwrap();
    fs::write(folder.join(format!("{number}.out")), answer).unwrap();
}

pub fn sums(folder: &Path, name: &str, count: u32) {
    (1..=count).for_each(|n| {
        write_case(
            &folder.join(name),
            n,
            &format!("{n} {n}\n"),
            &format!("{}\n", 2 * n),
        )
    });
}

/// Writes a line to both files for each of a fixed series of numbers, until the answer has `bytes`.
fn large_case(
    folder: &Path,
    bytes: usize,
    line: impl Fn(u64, &mut String, &mut String) -> std::fmt::Result,
) {
    let (mut input, mut answer, mut number) = (String::new(), String::new(), 1);
    while answer.len() < bytes {
        number = number * 48_271 % 2_147_483_647;
        line(number, &mut input, &mut answer).unwrap();
    }
    write_case(folder, 1, &input, &answer);
}

pub fn integers(folder: &Path, name: &str, input_separator: &str) {
    large_case(&folder.join(name), 100_000_000, |number, input, answer| {
        write!(input, "{number}{input_separator}").and(writeln!(answer, "{number}"))
    });
}

pub fn floats(folder: &Path, name: &str) {
    large_case(&folder.join(name), 50_000_000, |number, input, answer| {
        let real = number as f64 / 7e6;
        writeln!(input, "{real:.7}").and(writeln!(answer, "{real:.9}"))
    });
}
