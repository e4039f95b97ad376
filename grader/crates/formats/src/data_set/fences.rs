//! Takes the code out of a reply in Markdown.

/// The text between two fences.
#[derive(Debug, PartialEq)]
pub struct Block<'a> {
    /// The word after the opening fence, which names a language. It may be empty.
    pub tag: &'a str,
    /// The code.
    pub code: String,
}

/// Returns the fenced blocks of a text, in order. A reply that was cut off may leave the last one
/// open, and one whose prompt opened a block only closes it.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    // Whether the text so far ends inside one of Python's long strings.
    let mut is_in_string = false;
    let mut open: Option<(usize, Block<'_>)> = None;
    let mut before = String::new();
    for line in text.split_inclusive('\n') {
        let bare = line.trim_start_matches(' ');
        let indent = line.len() - bare.len();
        let tag = bare
            .strip_prefix("```")
            .map(|rest| rest.trim_start_matches('`').trim());
        // Prose may have stray quotes, so a fence that names a language always opens a block.
        let may_count = |tag: &str| !is_in_string || (open.is_none() && !tag.is_empty());
        let is_fence = |tag: &&str| indent < 4 && !tag.contains('`') && may_count(tag);
        let tag = tag.filter(is_fence);
        is_in_string = tag.is_none() && is_in_string != (line.matches("\"\"\"").count() % 2 == 1);
        match (&mut open, tag) {
            (Some(_), Some("")) => blocks.extend(open.take().map(|it| it.1)),
            (Some((own_indent, block)), _) => block.code += &line[indent.min(*own_indent)..],
            (None, Some(tag)) => {
                let tag = tag.split([' ', ':', ',']).next().unwrap_or_default();
                open = Some((
                    indent,
                    Block {
                        tag,
                        code: String::new(),
                    },
                ));
            }
            (None, _) => before += line,
        }
    }
    if let Some((_, mut block)) = open {
        let is_introduction = before.trim().is_empty() || before.trim_end().ends_with(':');
        if blocks.is_empty() && block.tag.is_empty() && !is_introduction {
            block.code = before;
        }
        blocks.push(block);
    }
    blocks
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
        ] {
            let found = blocks(text);
            assert_eq!(
                Vec::from_iter(found.iter().map(|it| (it.tag, &*it.code))),
                expected,
                "{text}"
            );
        }
    }
}
