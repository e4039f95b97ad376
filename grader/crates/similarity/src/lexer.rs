//! Cuts a source into tokens, and drops what a copier can change for free: layout, comments,
//! imports, braces, semicolons and the text of strings.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use judge_model::program::Language;

use crate::syntax::{PLAIN, Syntax};

/// The length in bytes of the longest literal of one character, which is `'\u{10ffff}'`.
const MAX_CHARACTER_BYTES: usize = 12;

/// A word, a literal or a sign.
pub struct Token {
    /// A hash of its text. All strings have the same one.
    pub hash: u64,
    /// Whether it is a name, which the author was free to choose.
    pub is_name: bool,
    /// Where it is in the source.
    pub bytes: Range<usize>,
}

/// What a stretch of a source is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ignored,
    Import,
    Name,
    String,
    /// A keyword, a number or a sign, which counts as it is written.
    Verbatim,
}

/// The lexer of one language.
pub struct Lexer {
    syntax: &'static Syntax,
    words: HashMap<&'static str, Kind>,
    /// The language, if it is not built in. Its own pattern then finds the comments.
    added_language: Option<Arc<Language>>,
}

impl Lexer {
    /// Returns the lexer of a language.
    pub fn of(language: &Arc<Language>) -> Self {
        let built_in = Syntax::of(language.family());
        let syntax = built_in.unwrap_or(&PLAIN);
        let lists = [
            (syntax.keywords, Kind::Verbatim),
            (syntax.ignored, Kind::Ignored),
            (syntax.imports, Kind::Import),
        ];
        let words = lists
            .into_iter()
            .flat_map(|(list, kind)| list.split_whitespace().map(move |word| (word, kind)));
        Self {
            syntax,
            words: words.collect(),
            added_language: built_in.is_none().then(|| language.clone()),
        }
    }

    /// Returns the tokens of a source. Any text has some, whether or not it compiles.
    pub fn tokens(&self, source: &str) -> Vec<Token> {
        let comments = self.added_language.iter();
        let mut comments = comments.flat_map(|it| it.comments_in(source)).peekable();
        let mut tokens = Vec::new();
        let mut at = 0;
        while at < source.len() {
            if let Some(comment) = comments.next_if(|comment| comment.start <= at) {
                at = at.max(comment.end);
                continue;
            }
            let (kind, length) = self.next(&source[..at], &source[at..]);
            let bytes = at..at + length;
            at = bytes.end;
            let text = match kind {
                Kind::Ignored | Kind::Import => continue,
                Kind::String => "\"",
                Kind::Name | Kind::Verbatim => &source[bytes.clone()],
            };
            let mut hasher = DefaultHasher::new();
            match self.syntax.ignores_case {
                true => text.to_lowercase().hash(&mut hasher),
                false => text.hash(&mut hasher),
            }
            tokens.push(Token {
                hash: hasher.finish(),
                is_name: kind == Kind::Name,
                bytes,
            });
        }
        tokens
    }

    /// Returns the kind and the length of what `rest` starts with. `before` is the text before it.
    fn next(&self, before: &str, rest: &str) -> (Kind, usize) {
        if let Some(length) = self.comment(before, rest) {
            return (Kind::Ignored, length);
        }
        if let Some(string) = self.string(before, rest) {
            return string;
        }
        let first = rest.chars().next().unwrap_or_default();
        if !is_in_word(first) && first != '#' {
            let is_layout = first.is_whitespace() || "{};\\".contains(first);
            // The `::` of `std::` goes with that word.
            return match rest.starts_with("::") {
                true => (Kind::Ignored, 2),
                false if is_layout => (Kind::Ignored, first.len_utf8()),
                false => (Kind::Verbatim, first.len_utf8()),
            };
        }
        let tail = rest[first.len_utf8()..].trim_start_matches(is_in_word);
        let word = &rest[..rest.len() - tail.len()];
        let reserved = match self.syntax.ignores_case {
            true => self.words.get(&*word.to_lowercase()),
            false => self.words.get(word),
        };
        match reserved {
            Some(Kind::Import) if starts_after(before, &['\n', '\r', ';']) => {
                let length = rest.find(['\n', '\r', ';']).unwrap_or(rest.len());
                (Kind::Import, length)
            }
            Some(&kind) if kind != Kind::Import => (kind, word.len()),
            _ if first.is_ascii_digit() || first == '#' => (Kind::Verbatim, word.len()),
            // This is the prefix of a string, as in `f"{x}"`.
            _ if word.len() <= 2 && tail.starts_with(['"', '\'']) && self.syntax.has_docstrings => {
                (Kind::Ignored, word.len())
            }
            _ => (Kind::Name, word.len()),
        }
    }

    /// Returns the length of the comment that `rest` starts with, if it starts with one.
    fn comment(&self, before: &str, rest: &str) -> Option<usize> {
        let mut blocks = self.syntax.block_comments.iter();
        if let Some((open, close)) = blocks.find(|(open, _)| rest.starts_with(open)) {
            let (mut depth, mut at) = (1, open.len());
            while depth > 0 && at < rest.len() {
                let here = &rest.as_bytes()[at..];
                if here.starts_with(close.as_bytes()) {
                    (depth, at) = (depth - 1, at + close.len());
                } else if self.syntax.nests_comments && here.starts_with(open.as_bytes()) {
                    (depth, at) = (depth + 1, at + open.len());
                } else {
                    at += 1;
                }
            }
            return Some(at);
        }
        let mut starts = self.syntax.line_comments.iter();
        // `$#` and `${#` give a length in Perl and in the shell.
        let is_length = || before.ends_with('$') || before.ends_with("${");
        (starts.any(|start| rest.starts_with(start)) && !is_length()).then(|| line_length(rest))
    }

    /// Returns the kind and the length of the string that `rest` starts with, if it starts with one.
    fn string(&self, before: &str, rest: &str) -> Option<(Kind, usize)> {
        let syntax = self.syntax;
        let mut long = syntax.long_strings.iter();
        if let Some(&(open, close, has_escapes)) = long.find(|it| rest.starts_with(it.0)) {
            let is_comment = syntax.has_docstrings && starts_after(before, &['\n', '\r']);
            let kind = if is_comment {
                Kind::Ignored
            } else {
                Kind::String
            };
            let length = string_length(&rest[open.len()..], close, has_escapes, true);
            return Some((kind, open.len() + length));
        }
        let quote = rest.get(..1).filter(|it| ["\"", "'"].contains(it))?;
        let inside = &rest[1..];
        if quote == "'" && syntax.has_characters {
            let mut characters = inside.chars().take(MAX_CHARACTER_BYTES);
            let is_character = match characters.next() {
                Some('\\') => characters.any(|character| character == '\''),
                _ => characters.next() == Some('\''),
            };
            if !is_character {
                return None;
            }
        }
        let length = string_length(inside, quote, syntax.has_escapes, false);
        Some((Kind::String, 1 + length))
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// Whether only blanks follow the last of these characters in `before`, or its start.
fn starts_after(before: &str, characters: &[char]) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(characters)
}

/// Returns the length of a string after its opening quote. One that is never closed ends with its
/// line, or with the text if it is long.
fn string_length(inside: &str, close: &str, has_escapes: bool, is_long: bool) -> usize {
    let bytes = inside.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        match bytes[at] {
            _ if bytes[at..].starts_with(close.as_bytes()) => return at + close.len(),
            b'\n' | b'\r' if !is_long => return at,
            b'\\' if has_escapes => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use judge_model::program::Languages;
    use proptest::prelude::*;

    use super::*;

    fn lexed(language: &str, source: &str) -> String {
        let lexer = Lexer::of(&Languages::built_in().named(language).unwrap());
        let tokens = lexer.tokens(source).into_iter();
        Vec::from_iter(tokens.map(|token| &source[token.bytes])).join(" ")
    }

    #[test]
    fn every_built_in_language_has_a_syntax() {
        for language in Languages::built_in().iter() {
            assert!(Syntax::of(language.family()).is_some(), "{}", language.name);
        }
    }

    #[test]
    fn comments_and_imports_go_and_strings_stay_whole() {
        for (language, source, tokens) in [
            (
                "cpp",
                "#include <map>\nstd::f(\"//\", '\"'); /* x */ // y",
                "f ( \"//\" , '\"' )",
            ),
            ("java", "import a.*; public class A { }", "class A"),
            ("csharp", "x = @\"a\\\"; // y", "x = @\"a\\\""),
            ("kotlin", "/* a /* b */ c */ val x", "val x"),
            (
                "rust",
                "&'a x /* /* */ */ '\\'' r#\"\"\"#",
                "& ' a x '\\'' r#\"\"\"#",
            ),
            ("go", "x := `\n//` // y", "x : = `\n//`"),
            ("typescript", "let x /* y */ = 'a b'", "x = 'a b'"),
            ("php", "$x # y\n// z", "$ x"),
            ("pascal", "BEGIN { a } x := '\\'; (* b *) End", "x : = '\\'"),
            (
                "pypy",
                "import a\n  '''b\n'''\nyield from f'#' # c",
                "yield from '#'",
            ),
            ("ruby", "x\n=begin\ny\n=end\nz # w", "x z"),
            ("perl", "$#a # b", "$ #a"),
            ("shell", "echo ${#a} # b", "echo $ #a"),
            ("lua", "x --[[ a\nb ]] y -- c", "x y"),
            ("haskell", "f' x {- {- -} -} -- y", "f ' x"),
            ("ocaml", "x (* (* *) *) 'a", "x ' a"),
        ] {
            assert_eq!(lexed(language, source), tokens, "{language}");
        }
    }

    proptest! {
        #![proptest_config(judge_base::text::testing::seeded(256))]

        #[test]
        fn any_text_is_cut_between_characters(source in "[\"'`\\\\/*#(){}\\[\\]ré张 \n-]{0,40}") {
            static LANGUAGES: std::sync::LazyLock<Languages> =
                std::sync::LazyLock::new(Languages::built_in);
            for language in LANGUAGES.iter() {
                for token in Lexer::of(language).tokens(&source) {
                    prop_assert!(source.get(token.bytes).is_some_and(|text| !text.is_empty()));
                }
            }
        }
    }

    #[test]
    fn the_tokens_of_a_damaged_source_are_in_order() {
        let source = "#define A \\\n 1\nimport a.b\nR\"x(é)x\" r#\"b\"# f'{c}' '\\n' 'a 1e-9 0x1F /* /* d */ (* e *) \
            {- f -} --[[ g ]] `h${i}` // j\n=begin\nif x <= 张: # k\n";
        let lexers = Vec::from_iter(Languages::built_in().iter().map(Lexer::of));
        judge_base::text::testing::for_each_damaged(source, 100, |source| {
            let source = String::from_utf8_lossy(source);
            for lexer in &lexers {
                let mut end = 0;
                for token in lexer.tokens(&source) {
                    assert!(end <= token.bytes.start && source.get(token.bytes.clone()).is_some());
                    end = token.bytes.end;
                }
            }
        });
    }
}
