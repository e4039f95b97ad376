//! Tells a few things of a Python source from its lines, without parsing it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use regex_lite::Regex;

/// The start of a statement that imports, defines or assigns.
const DECLARATION: &str = r#"import [\w.]+\s*(?:$|[,;#]|as )|from [\w.]+ import\b|(?:async +)?def \w+.*[:(,]|class \w+ *[:(\[]|@\w|[\w.]+ *(?::[^=]+)?=|[rR]?(?:"""|''')"#;

/// Returns the quotes of the long string that is open after a line, given those before it.
pub fn open_quotes(line: &str, mut open: Option<&'static str>) -> Option<&'static str> {
    let (bytes, mut at) = (line.as_bytes(), 0);
    while at < bytes.len() {
        let starts = |quotes: &&str| bytes[at..].starts_with(quotes.as_bytes());
        let found = match open {
            Some(quotes) => Some(quotes).filter(starts),
            None if bytes[at] == b'#' => break,
            None => ["\"\"\"", "'''", "\"", "'"].into_iter().find(starts),
        };
        if found.is_some() {
            open = open.xor(found);
        }
        at += found.map_or(1 + usize::from(bytes[at] == b'\\'), str::len);
    }
    open.filter(|quotes| quotes.len() == 3)
}

/// Returns the lines with their numbers from 1, but no blank one, comment or rest of a long string.
fn code_lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut quotes = None;
    (1..).zip(source.lines()).filter(move |(_, line)| {
        let is_in_string = quotes.is_some();
        quotes = open_quotes(line, quotes);
        !is_in_string && !line.trim().is_empty() && !line.trim_start().starts_with('#')
    })
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

/// Returns the names of the functions and classes at the top level of a source, in order.
pub fn definitions(source: &str) -> Vec<&str> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:def|class) +(\w+)"));
    let found = DEFINITION.captures_iter(source);
    found.filter_map(|it| Some(it.get(1)?.as_str())).collect()
}

/// Returns whether a text starts as Python does, and not as a sentence.
pub fn is_code(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(
            r"^(?:{DECLARATION}|[\w.]+\(.*\)$|[\w.]+(?:, *[\w.]+)+ *=|try:|(?:if|for|while|with) .*:$)"
        ))
    });
    let first = code_lines(text.trim_start_matches('\u{feff}')).next();
    first.is_none_or(|(_, line)| START.is_match(line.trim()))
}

/// Returns whether a source goes on with a function that was started before it.
pub fn is_body(source: &str) -> bool {
    let first = code_lines(source).next();
    first.is_some_and(|(_, line)| is_indented(line))
}

/// Returns whether the top level of a source only imports, defines and assigns.
pub fn only_declares(source: &str) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"^(?:{DECLARATION}|[\s)\]}}])")));
    !is_body(source) && code_lines(source).all(|(_, line)| START.is_match(line))
}

/// Returns whether the top level of a source calls or names one of these, as an example of use does.
pub fn uses_at_once(source: &str, names: &[&str]) -> bool {
    let mut statements = code_lines(source).map(|(_, line)| line);
    statements.any(|line| {
        !is_indented(line)
            && definitions(line).is_empty()
            && words(line).any(|it| names.contains(&it))
    })
}

/// Returns the modules, functions, classes and constants that a source declares at any level.
pub fn declared_names(source: &str) -> BTreeSet<&str> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:(?:async +)?(?:def|class) +(\w+)|(?:from [\w.]+ )?import ([^#;]+)|([A-Z][A-Z\d_]+) *=)",
        )
    });
    let lists = code_lines(source).filter_map(|(_, line)| {
        let found = NAMES.captures(line.trim_start())?;
        found.iter().skip(1).flatten().next()
    });
    let items = lists.flat_map(|list| list.as_str().split(','));
    // `a.b` declares `a`, and `a.b as c` declares `c`.
    items
        .filter_map(|item| words(item.rsplit(" as ").next()?).next())
        .collect()
}

/// Returns the words of a source outside its comments and docstrings. The names that it uses are
/// among them.
pub fn used_names(source: &str) -> BTreeSet<&str> {
    static STRING_OR_COMMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^\s*[rR]?(?:"""|''').*|\s#[^'"]*$"#));
    let parts = code_lines(source).flat_map(|(_, line)| STRING_OR_COMMENT.split(line));
    parts.flat_map(words).collect()
}

fn words(source: &str) -> impl Iterator<Item = &str> {
    let parts = source.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty())
}

/// Returns the line numbers of the asserts at the top level of tests, or of their function `check`.
pub fn assert_lines(tests: &str) -> Vec<usize> {
    let (mut numbers, mut wanted_indent, mut starts_check) = (Vec::new(), 0, false);
    for (number, line) in code_lines(tests) {
        let statement = line.trim_start();
        let indent = line.len() - statement.len();
        if starts_check || (indent == 0 && !statement.starts_with([')', ']', '}'])) {
            wanted_indent = indent;
        }
        starts_check = line.starts_with("def check(");
        let is_assert = statement.starts_with("assert ") || statement.starts_with("assert(");
        // HumanEval has many of these, which test nothing.
        let is_empty = statement.split(',').next().map(str::trim) == Some("assert True");
        if indent == wanted_indent && is_assert && !is_empty {
            numbers.push(number);
        }
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_may_start_with_any_usual_statement() {
        for start in ["A, B = 1, 2", "\u{feff}import os", "for i in x:"] {
            assert!(is_code(&format!("{start}\ndef f(x):\n")), "{start}");
        }
        assert!(!is_code("Write a function, f(x), that adds 1."));
    }
}
