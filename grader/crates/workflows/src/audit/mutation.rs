//! Lists the small mistakes that could be made in a source: a comparison, a bound or a constant that is
//! off by one, an integer that is too narrow, or an operator in place of its opposite.
//!
//! It reads tokens, and knows no grammar. A mutant that does not compile only costs some time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use judge_model::program::Language;
use regex_lite::Regex;

const COMPARISONS: [(&str, &str); 6] = [
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
];
/// The pairs of operators and names that are mistaken for each other. They come after the other mutants.
const OPPOSITES: [[&str; 2]; 6] = [
    ["&&", "||"],
    ["and", "or"],
    ["+", "-"],
    ["min", "max"],
    ["true", "false"],
    ["True", "False"],
];
/// The wide types of all languages, each with the next narrower one.
const WIDTHS: [(&str, &str); 17] = [
    ("long long", "int"),
    ("long", "int"),
    ("int64_t", "int32_t"),
    ("uint64_t", "uint32_t"),
    ("__int128", "long long"),
    ("long double", "double"),
    ("double", "float"),
    ("i128", "i64"),
    ("u128", "u64"),
    ("i64", "i32"),
    ("u64", "u32"),
    ("i32", "i16"),
    ("u32", "u16"),
    ("f64", "f32"),
    ("int64", "int32"),
    ("uint64", "uint32"),
    ("Long", "Int"),
];
/// The lines that only name other code or steer the compiler.
const DIRECTIVES: [&str; 8] = [
    "#include", "#pragma", "#if", "#[", "#![", "import ", "use ", "from ",
];

/// One changed source.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// The bytes that are replaced, in order. There are several only for a type.
    pub places: Vec<Range<usize>>,
    /// What replaces each of them.
    pub to: String,
}

impl Mutant {
    /// Returns the source with this change.
    pub fn apply(&self, source: &str) -> String {
        let mut changed = source.to_owned();
        for place in self.places.iter().rev() {
            changed.replace_range(place.clone(), &self.to);
        }
        // A narrowed type must still be read and printed rightly, or the mutant fails for that.
        if self.to == "int" && !changed.contains("long") {
            changed = changed
                .replace("%lld", "%d")
                .replace("%llu", "%u")
                .replace("%ld", "%d");
        }
        changed
    }
}

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl Token<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Returns the mutants of a source. Those of each line are spread over the list, so that any start of
/// it covers the whole source.
pub fn mutants_of(source: &str, language: &Language) -> Vec<Mutant> {
    let tokens = tokens_of(source, language);
    let brackets = type_brackets(&tokens);
    let mut mutants = Vec::new();
    let mut types: BTreeMap<(&str, &str), Vec<Range<usize>>> = BTreeMap::new();
    for (index, token) in tokens
        .iter()
        .enumerate()
        .filter(|(index, _)| !brackets.contains(index))
    {
        let mut add = |place: Range<usize>, to: String| {
            mutants.push(Mutant {
                places: vec![place],
                to,
            })
        };
        let own = token.start..token.end();
        let before = index.checked_sub(1).map_or("", |it| tokens[it].text);
        let words =
            Vec::from_iter(token.text.split_whitespace().filter(|word| *word != "int")).join(" ");
        if before == "define" {
            // In `#define double long double`, the first word is a name and no type.
        } else if let Some((_, to)) = COMPARISONS.iter().find(|(from, _)| *from == token.text) {
            add(own, (*to).into());
        } else if let Some(&width) = WIDTHS
            .iter()
            .find(|(from, _)| *from == words && !language.is_script())
        {
            types.entry(width).or_default().push(own);
        } else if language.is("rust")
            && matches!(token.text, ".." | "..=")
            && !matches!(
                tokens.get(index + 1).map(|it| it.text),
                Some("]" | ")" | "}")
            )
        {
            add(own, if token.text == ".." { "..=" } else { ".." }.into());
        } else if language.is("python") && token.text == "range" {
            for (place, step) in range_end(&tokens[index + 1..])
                .into_iter()
                .flat_map(|it| [(it.clone(), "+"), (it, "-")])
            {
                add(place.clone(), format!("{} {step} 1", &source[place]));
            }
        } else if before != "." && !(before == "return" && token.text == "0") {
            other_constants(token.text)
                .into_iter()
                .for_each(|to| add(own.clone(), to));
        }
    }
    // A type is changed throughout, because a mix of widths often does not compile.
    let mut widths = Vec::new();
    for ((_, to), places) in types {
        if places.len() > 1 && language.has_headers() {
            mutants.extend(places.iter().map(|place| Mutant {
                places: vec![place.clone()],
                to: to.into(),
            }));
        }
        widths.push(Mutant {
            places,
            to: to.into(),
        });
    }
    let mut seen: BTreeMap<usize, usize> = BTreeMap::new();
    let mut turn = |mutant: &Mutant| {
        let line_start = source[..mutant.places[0].start].rfind('\n').unwrap_or(0);
        *seen
            .entry(line_start)
            .and_modify(|count| *count += 1)
            .or_default()
    };
    let mut ranked = Vec::from_iter(mutants.into_iter().map(|mutant| (turn(&mutant), mutant)));
    ranked.sort_by_key(|(turn, _)| *turn);
    let opposite = |token: &Token<'_>| {
        let pair = OPPOSITES.iter().find(|pair| pair.contains(&token.text))?;
        let to = pair[usize::from(pair[0] == token.text)];
        Some(Mutant {
            places: std::iter::once(token.start..token.end()).collect(),
            to: to.into(),
        })
    };
    widths
        .into_iter()
        .chain(ranked.into_iter().map(|(_, mutant)| mutant))
        .chain(tokens.iter().filter_map(opposite))
        .collect()
}

/// Returns the tokens outside comments and directives. A string is one token, and so is `long long int`.
fn tokens_of<'a>(source: &'a str, language: &Language) -> Vec<Token<'a>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#""(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'|\blong(?:[ \t]+long)?(?:[ \t]+(?:int|double))?\b|"#,
            r"\d[\d.]*[eE][-+]\d+|\d[\w']*(?:\.\d\w*)?|\w+|<=>|===?|!==?|\.\.=?|<<=?|>>=?|[<>]=|->|=>|<-|&&|\|\||\+\+|--|::|\S"
        ))
    });
    let mut hidden = language.comments_in(source);
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        if DIRECTIVES
            .iter()
            .any(|word| line.trim_start().starts_with(word))
        {
            hidden.push(start..start + line.len());
        }
        start += line.len();
    }
    hidden.sort_by_key(|range| range.start);
    let (mut tokens, mut from) = (Vec::new(), 0);
    for range in hidden
        .into_iter()
        .chain(std::iter::once(source.len()..source.len()))
    {
        let code = &source[from..range.start.max(from)];
        tokens.extend(TOKEN.find_iter(code).map(|it| Token {
            text: it.as_str(),
            start: from + it.start(),
        }));
        from = from.max(range.end);
    }
    tokens
}

/// Returns the indices of the `<` and `>` that enclose the arguments of a type, as in `vector<int>`.
fn type_brackets(tokens: &[Token<'_>]) -> std::collections::BTreeSet<usize> {
    let (mut brackets, mut open) = (std::collections::BTreeSet::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let follows_name = index > 0
            && (tokens[index - 1].end() == token.start || tokens[index - 1].text == "template");
        match token.text {
            "<" if follows_name => open.push(index),
            ">" | ">>" => {
                for opening in open.split_off(open.len().saturating_sub(token.text.len())) {
                    brackets.extend([opening, index]);
                }
            }
            ";" | "{" | "}" | "&&" | "||" | "=" | "==" | "?" | ":" | "and" | "or" => open.clear(),
            _ => {}
        }
    }
    brackets
}

/// Returns the place of the end in Python's `range(END)` or `range(START, END)`. `tokens` start at `(`.
fn range_end(tokens: &[Token<'_>]) -> Option<Range<usize>> {
    let (mut depth, mut commas, mut start) = (0, 0, tokens.get(1)?.start);
    tokens.first().filter(|first| first.text == "(")?;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match (token.text, depth) {
            (",", 0) if commas == 0 => (commas, start) = (1, tokens.get(index + 1)?.start),
            ("," | ")", 0) => {
                return Some(start..tokens[index - 1].end()).filter(|place| !place.is_empty());
            }
            ("(" | "[" | "{", _) => depth += 1,
            (")" | "]" | "}", _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Returns the wrong values for a decimal constant. A large one is a size or stands for infinity, and
/// is wrong if it is too small.
fn other_constants(token: &str) -> Vec<String> {
    let digits = token
        .find(|c: char| !c.is_ascii_digit() && c != '_' && c != '\'')
        .unwrap_or(token.len());
    let (number, suffix) = token.split_at(digits);
    let value = number
        .replace(['_', '\''], "")
        .parse::<u128>()
        .ok()
        .filter(|_| token.starts_with(|c: char| c.is_ascii_digit()));
    let values = match (
        value,
        suffix.strip_prefix(['e', 'E']).map(str::parse::<u32>),
    ) {
        (Some(_), Some(Ok(exponent @ 1..))) => return vec![format!("{number}e{}", exponent / 2)],
        (None, _) | (_, Some(_)) => vec![],
        _ if suffix.starts_with(['.', 'x', 'X', 'b', 'B', 'o']) => vec![],
        (Some(0), _) => vec![1],
        (Some(small @ ..100), _) => vec![small + 1, small - 1],
        (Some(large), _) => vec![large - 1, large / 2],
    };
    let mut others = Vec::from_iter(values.into_iter().map(|value| format!("{value}{suffix}")));
    others.extend(suffix.eq_ignore_ascii_case("ll").then(|| number.to_owned()));
    others
}

#[cfg(test)]
mod tests {
    use judge_model::program::Languages;

    use super::mutants_of;

    #[track_caller]
    fn check(language: &str, source: &str, expected: &[&str]) {
        let mutants = mutants_of(source, &Languages::built_in().named(language).unwrap());
        assert_eq!(
            Vec::from_iter(mutants.iter().map(|it| it.apply(source))),
            expected
        );
    }

    #[test]
    fn comments_strings_includes_and_the_brackets_of_types_stay() {
        let source =
            "#include <x.h>\nmap<int, set<int>> m; // a < 1\nputs(\"1 < 2\"); p->q << r; return 0;";
        check("cpp", source, &[]);
        check("rust", "fn f<'a>(v: Vec<u8>) -> &[u8] { &v[..]; t.0 }", &[]);
        check("python", "print('a < 1')  # 2", &[]);
    }

    #[test]
    fn comparisons_bounds_and_constants_are_off_by_one() {
        check(
            "c",
            "i<n && j>=m",
            &["i<=n && j>=m", "i<n && j>m", "i<n || j>=m"],
        );
        check(
            "rust",
            "for i in 0..n",
            &["for i in 1..n", "for i in 0..=n"],
        );
        check(
            "python",
            "range(a, f(b, c))",
            &["range(a, f(b, c) + 1)", "range(a, f(b, c) - 1)"],
        );
        check(
            "c",
            "a[200]; 1e18; 0.5; 0xff; 1e-9",
            &[
                "a[199]; 1e18; 0.5; 0xff; 1e-9",
                "a[100]; 1e18; 0.5; 0xff; 1e-9",
                "a[200]; 1e9; 0.5; 0xff; 1e-9",
            ],
        );
    }

    #[test]
    fn a_type_is_narrowed_throughout_with_its_formats() {
        let source = "long long a; long  long int b; f(\"%lld\");";
        let expected = [
            "int a; int b; f(\"%d\");",
            "int a; long  long int b; f(\"%lld\");",
            "long long a; int b; f(\"%lld\");",
        ];
        check("c", source, &expected);
        check(
            "rust",
            "let a: i64 = b as i64;",
            &["let a: i32 = b as i32;"],
        );
        check("c", "1LL", &["2LL", "0LL", "1"]);
        check(
            "cpp",
            "#define double long double",
            &["#define double double"],
        );
    }

    #[test]
    fn truth_values_are_swapped_in_each_spelling() {
        check("c", "seen = true;", &["seen = false;"]);
        check("python", "seen = False", &["seen = True"]);
    }

    #[test]
    fn each_mutant_of_a_damaged_source_differs_from_it() {
        let source = "#include <x.h>\nlong long f(map<int, set<int>> é) { // a < 1\n\
            for (i = 0..n; i <= 1e9 && a[200] > 0.5; i++) range(a, min(b, 1LL)) % 0xff; \"%lld\"; 'c'; }";
        let languages = Languages::built_in();
        for name in ["cpp", "rust", "python", "pascal"] {
            let language = languages.named(name).unwrap();
            judge_base::text::testing::for_each_damaged(source, 100, |source| {
                let source = String::from_utf8_lossy(source);
                for mutant in mutants_of(&source, &language).iter().take(100) {
                    assert_ne!(mutant.apply(&source), source);
                }
            });
        }
    }
}
