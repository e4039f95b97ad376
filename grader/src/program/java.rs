//! What Java asks beyond its row of data: a file named for its public class, and a class to run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem;
use regex_lite::Regex;

const DECLARATIONS: [&str; 4] = ["class", "interface", "enum", "record"];

fn is_java(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

/// The name that `javac` demands for a source.
pub fn file_name(file: &Path, source: &[u8]) -> PathBuf {
    let class = is_java(file).then(|| public_class(&String::from_utf8_lossy(source))).flatten();
    class.map_or_else(|| file.to_owned(), |class| file.with_file_name(format!("{class}.java")))
}

/// A source that has its own `Pair` does not mean the Pair.java beside it.
pub fn declared_classes<'a>(file: &Path, source: &'a str) -> BTreeSet<&'a str> {
    let tokens: Vec<&str> = if is_java(file) { tokens(source).collect() } else { Vec::new() };
    tokens.windows(2).filter(|pair| DECLARATIONS.contains(&pair[0])).map(|pair| pair[1]).collect()
}

/// Words, literals, braces and semicolons, without the comments.
fn tokens(source: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let token =
            r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{};]|(?:[\w$]|[^\x00-\x7f])+"#;
        Regex::new(token).expect("the pattern is valid")
    });
    TOKEN.find_iter(source).map(|token| token.as_str()).filter(|token| !token.starts_with('/'))
}

fn public_class(source: &str) -> Option<String> {
    let mut tokens = tokens(source);
    let (mut depth, mut is_public) = (0, false);
    while let Some(token) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            "public" if depth == 0 => is_public = true,
            _ if depth == 0 && is_public && DECLARATIONS.contains(&token) => return tokens.next().map(str::to_owned),
            _ => {}
        }
    }
    None
}

/// The compiled class that has a `main` method, by preference the one named like the main source.
pub fn main_class(built: &BTreeMap<PathBuf, PathBuf>, main_source: &Path) -> Option<String> {
    // Its constant pool holds the method's name and descriptor.
    let has_main = |path: &Path| {
        let bytes = std::fs::read(path).unwrap_or_default();
        [&b"\x01\x00\x04main"[..], b"([Ljava/lang/String;)V"].iter().all(|text| memmem::find(&bytes, text).is_some())
    };
    let classes =
        built.iter().filter(|(name, path)| name.extension().is_some_and(|end| end == "class") && has_main(path));
    let (name, _) =
        classes.min_by_key(|(name, _)| (name.file_stem() != main_source.file_stem(), !name.ends_with("Main.class")))?;
    Some(name.with_extension("").to_string_lossy().replace('/', "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_class_at_the_top_names_the_file() {
        let source = r#"// public class A
            /* public class B */ class C { String s = "} public class D"; char c = '}'; public static class E {} }
            public final class Wanted<T> {}"#;
        assert_eq!(public_class(source).as_deref(), Some("Wanted"));
        assert_eq!(public_class("class Main { public class Inner {} }"), None);
    }
}
