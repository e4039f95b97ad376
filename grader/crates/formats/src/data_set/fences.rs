//! Takes the code out of a reply in Markdown.

use std::sync::LazyLock;

use judge_base::patterns::pattern;
use regex_lite::Regex;

use super::python::open_quotes;

/// The text between two fences.
#[derive(Debug, PartialEq)]
pub struct Block<'a> {
    /// The word after the opening fence, which names a language. It may be empty.
    pub tag: &'a str,
    /// The code.
    pub code: String,
    /// Whether the reply ends before the block does.
    pub is_cut_off: bool,
}

/// What one line is to Markdown.
#[derive(Clone, Copy)]
enum Line<'a> {
    Text(&'a str),
    /// A fence, with the text before it on its line, and its tag.
    Fence(&'a str, &'a str),
}

/// Returns a reply without a model's reasoning, and without the tags around its answer.
pub fn answer_of(reply: &str) -> &str {
    let is_reasoning = reply.trim_start().starts_with("<think>") || reply.contains("</think>\n");
    let rest = match reply.rsplit_once("</think>") {
        Some((_, rest)) if is_reasoning && !rest.trim().is_empty() => rest,
        _ => reply,
    };
    let tagged = rest.trim_end().strip_suffix("</answer>");
    tagged
        .and_then(|it| it.rsplit_once("<answer>"))
        .map_or(rest, |(_, answer)| answer)
}

/// Returns the fenced blocks of a text, in order. A reply that was cut off may leave the last one
/// open, and one whose prompt opened a block starts inside it.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let lines = lines(text);
    let mut blocks = Vec::new();
    let empty = |tag| Block {
        tag,
        code: String::new(),
        is_cut_off: false,
    };
    // The open block, after the indentation of its fence.
    let mut open = starts_inside(&lines).then(|| (0, empty("")));
    let mut last_words = "";
    for line in lines {
        let unindented = |line: &'_ str, most: usize| {
            (line.len() - line.trim_start_matches(' ').len()).min(most)
        };
        match (&mut open, line) {
            (Some((indent, block)), Line::Text(line)) => {
                block.code += &line[unindented(line, *indent)..]
            }
            (Some((indent, block)), Line::Fence(before, "")) => {
                if !before.trim().is_empty() {
                    block.code += &before[unindented(before, *indent)..];
                }
                blocks.extend(open.take().map(|(_, block)| block));
                last_words = "";
            }
            (_, Line::Fence(before, tag)) => {
                let is_example = ["input", "output"].contains(&&*label(last_words));
                let tag = if tag.is_empty() && is_example {
                    "text"
                } else {
                    tag
                };
                let indent = if before.trim().is_empty() {
                    before.len()
                } else {
                    0
                };
                // A fence with a tag cannot close a block, so the writer forgot to.
                blocks.extend(open.replace((indent, empty(tag))).map(|(_, block)| block));
            }
            (None, Line::Text(line)) if !line.trim().is_empty() => last_words = line,
            (None, Line::Text(_)) => {}
        }
    }
    blocks.extend(open.map(|(_, block)| Block {
        is_cut_off: true,
        ..block
    }));
    blocks
}

/// Returns the last word of a short line such as `**Sample output 1:**`, in lower case.
fn label(line: &str) -> String {
    let words = Vec::from_iter(
        line.split(|c: char| !c.is_alphabetic())
            .filter(|word| !word.is_empty()),
    );
    match words[..] {
        [word] | [_, word] => word.to_lowercase(),
        _ => String::new(),
    }
}

/// Returns whether the first fence closes a block.
fn starts_inside(lines: &[Line<'_>]) -> bool {
    let (mut tags, mut before) = (Vec::new(), "");
    for line in lines {
        match *line {
            Line::Fence(_, tag) => tags.push(tag),
            Line::Text(text) if tags.is_empty() && !text.trim().is_empty() => before = text.trim(),
            Line::Text(_) => {}
        }
    }
    let is_unpaired = tags.len() % 2 == 1 || tags.get(1).is_some_and(|tag| !tag.is_empty());
    tags.first() == Some(&"") && is_unpaired && !before.is_empty() && !before.ends_with(':')
}

/// Finds the fences. One inside a long string of Python is text.
fn lines<'a>(text: &'a str) -> Vec<Line<'a>> {
    static FENCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:([ \t]*)(?:```+ ?([\w+#]*)[^`]*|~~~([a-z][\w+#]*)?\s*)|([^`]*)```([\w+#]*)\s*)$",
        )
    });
    static STRING_START: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^\s*(?:[\w.]+ *[=(] *|return +)?[rf]?(?:"""|''')"#));
    let (mut quotes, mut is_in_block) = (None, false);
    // Whether the open string starts as one in a program does, and has an end.
    let (mut is_real_string, mut rest) = (false, text);
    let classify = |line: &'a str| {
        rest = &rest[line.len()..];
        let has_fence = line.contains("```") || line.contains("~~~");
        let fence = has_fence
            .then(|| FENCE.captures(line))
            .flatten()
            .map(|found| {
                let first_of = |groups: &[usize]| {
                    groups
                        .iter()
                        .find_map(|&at| found.get(at))
                        .map_or("", |it| it.as_str())
                };
                (first_of(&[1, 4]), first_of(&[2, 3, 5]))
            });
        let counts = |&(before, tag): &(&str, &str)| {
            let is_comment = before.contains('#') || before.contains("//");
            // Prose may have stray quotes, but a docstring's example is indented.
            let opens_after_prose = !is_in_block && before.is_empty() && !tag.is_empty();
            let is_in_string = open_quotes(before, quotes).is_some();
            !is_comment && (!is_in_string || (opens_after_prose && !is_real_string))
        };
        match fence.filter(counts) {
            Some((before, tag)) => {
                (quotes, is_in_block) = (None, !is_in_block || !tag.is_empty());
                Line::Fence(before, tag)
            }
            None => {
                let was_open = quotes.is_some();
                quotes = open_quotes(line, quotes);
                if let (false, Some(quotes)) = (was_open, quotes) {
                    is_real_string = STRING_START.is_match(line) && rest.contains(quotes);
                }
                Line::Text(line)
            }
        }
    };
    text.split_inclusive('\n').map(classify).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replies_give_their_blocks_and_plain_code_gives_none() {
        for (text, expected) in [
            ("x = 1\n", vec![]),
            ("s = \"\"\"\n```\na\n```\n\"\"\"\n", vec![]),
            (
                "Here:\n```py\nx\n```\nand\n```\ny\n```",
                vec![("py", "x\n"), ("", "y\n")],
            ),
            (
                "1. Code\r\n   ```c++ title\r\n   a\r\n     b\r\n   ```\r\n",
                vec![("c++", "a\r\n  b\r\n")],
            ),
            ("Use ```x``` so:\n```python\ncut", vec![("python", "cut")]),
            (
                "    return 1\n```\nThat is all.",
                vec![("", "    return 1\n")],
            ),
            ("Code:\n```\ncut", vec![("", "cut")]),
            ("It's so: ```py\nx```", vec![("py", "x")]),
            ("1. So\n\n    ```py\n    x\n    ```", vec![("py", "x\n")]),
            ("  x\n'''\nUse:\n```py\ny\n```\n'''\n", vec![]),
            (
                "Use ''' so:\n```py\n'''a'''\n```",
                vec![("py", "'''a'''\n")],
            ),
            ("~~~py\nx\n~~~", vec![("py", "x\n")]),
            (
                "```py\nq = '\"\"\"'\n```\nDone",
                vec![("py", "q = '\"\"\"'\n")],
            ),
            ("s = '''\n  ```py\n  a\n  ```\n'''\n# ```\n", vec![]),
            (
                "x\n```\nUse:\n```py\ny\n```",
                vec![("", "x\n"), ("py", "y\n")],
            ),
            (
                "```\nx\n```\n**Output:**\n```\n1\n```",
                vec![("", "x\n"), ("text", "1\n")],
            ),
            (
                "<think>```py\ny</think><answer>```py\nx```</answer>",
                vec![("py", "x")],
            ),
            ("<think>\n```py\ny\n```\n</think>\nx", vec![]),
        ] {
            let found = blocks(answer_of(text));
            assert_eq!(
                Vec::from_iter(found.iter().map(|it| (it.tag, &*it.code))),
                expected,
                "{text}"
            );
        }
    }
}
