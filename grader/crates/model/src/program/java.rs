//! Handles what Java needs beyond its row of data: files must be named after their classes, and one
//! class must be chosen to run.
//!
//! judge collects every file that a source might refer to, and `javac` loads those that it really
//! needs. Every `code` in this module is a source without its comments and literals.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::patterns::pattern;
use judge_base::text;
use memchr::memmem;
use regex_lite::Regex;

use super::{Bundle, Language};

/// The keywords that the name of a new class follows.
const DECLARATIONS: [&str; 4] = ["class", "interface", "enum", "record"];

/// Returns whether a file has the extension `.java`, in any letter case.
pub fn is_java(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

fn stem(file: &Path) -> &str {
    file.file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or_default()
}

/// What one source declares and mentions.
#[derive(Default)]
struct Outline<'a> {
    /// The package, as a relative folder.
    package: PathBuf,
    /// The top-level classes, in order.
    classes: Vec<&'a str>,
    /// The first top-level class that is public.
    public_class: Option<&'a str>,
    /// The names of the classes that it declares at any depth, or imports one by one.
    known: BTreeSet<&'a str>,
    /// Every name outside the package line, with its dots, as in `lib.Adder.add` or `lib.*`.
    names: BTreeSet<&'a str>,
    /// The top-level classes that declare a `void main`, with or without parameters.
    main_classes: BTreeSet<&'a str>,
}

/// The class of a compact source, whose methods stand outside any class. `javac` names it after
/// the file, so this is also the name under which the source is built.
const IMPLICIT_CLASS: &str = "Main";
/// The version of the class files of Java 25, from which on `main` needs no parameter.
const BARE_MAIN_VERSION: u16 = 69;

impl<'a> Outline<'a> {
    fn of(code: &'a str) -> Self {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[{}]|(?:[\w$]|\.\*?|[^\x00-\x7f])+"));
        let mut outline = Self::default();
        let mut depth = 0;
        let (mut is_public, mut is_compact) = (false, false);
        let (mut previous, mut previous_end) = ("", 0);
        for found in TOKEN.find_iter(code) {
            let token = found.as_str();
            // `record` can also be the name of a variable, as in `record = Parser.next()`.
            let follows_directly = code[previous_end..found.start()].trim().is_empty();
            match (previous, token) {
                (_, "{") => depth += 1,
                (_, "}") => depth -= 1,
                (_, "public") if depth == 0 => is_public = true,
                ("void", "main") if depth == 0 => is_compact = true,
                ("void", "main") if depth == 1 => {
                    outline.main_classes.extend(outline.classes.last())
                }
                ("package", _) => outline.package = token.split('.').collect(),
                _ if follows_directly && DECLARATIONS.contains(&previous) => {
                    outline.known.insert(token);
                    if depth == 0 {
                        outline.classes.push(token);
                        if std::mem::take(&mut is_public) {
                            outline.public_class.get_or_insert(token);
                        }
                    }
                }
                _ => {
                    if previous == "import" {
                        outline.known.extend(token.rsplit('.').next());
                    }
                    outline.names.insert(token);
                }
            }
            (previous, previous_end) = (token, found.end());
        }
        // Beside a public class, it is more likely that a brace is misplaced.
        if is_compact && outline.public_class.is_none() {
            outline.classes = vec![IMPLICIT_CLASS];
            outline.public_class = Some(IMPLICIT_CLASS);
            outline.main_classes = BTreeSet::from([IMPLICIT_CLASS]);
        }
        outline
    }

    /// Returns every part of every name, such as `lib`, `Adder` and `add`.
    fn words(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().flat_map(|name| name.split('.'))
    }

    /// Returns the path under which `javac` accepts this source, and does not mistake it for the
    /// source of another class.
    fn build_name(&self, file: &Path) -> PathBuf {
        let is_misleading =
            !self.classes.contains(&stem(file)) && self.words().any(|word| word == stem(file));
        let class = match (self.public_class, self.classes.first()) {
            (Some(public), _) => public,
            (None, Some(first)) if is_misleading => first,
            (None, _) => stem(file),
        };
        self.package.join(format!("{class}.java"))
    }
}

/// Returns whether a source declares the class that its file is named after. `javac` loads no other
/// source by itself.
pub fn declares_its_name(file: &Path, code: &str) -> bool {
    Outline::of(code).classes.contains(&stem(file))
}

/// Returns the folder that holds the folders of a source's package, such as `src` for
/// `src/a/b/C.java` in the package `a.b`. Returns `None` if the source is not in such folders.
pub fn source_root<'a>(file: &'a Path, code: &str) -> Option<&'a Path> {
    let folder = file.parent()?;
    let package = Outline::of(code).package;
    if !folder.ends_with(&package) {
        return None;
    }
    folder.ancestors().nth(package.iter().count())
}

/// Returns the relative paths of all the files in which `javac` might look for a class that this
/// source uses.
pub fn possible_sources(code: &str) -> BTreeSet<String> {
    let outline = Outline::of(code);
    let names = || {
        outline
            .names
            .iter()
            .filter(|name| !name.starts_with("java.") && !name.starts_with('.'))
    };
    let packages: Vec<&str> = names().filter_map(|name| name.strip_suffix('*')).collect();
    let mut classes = BTreeSet::new();
    for name in names() {
        let first = name.split('.').next().unwrap_or(name);
        if outline.known.contains(first) {
            continue;
        }
        // In `a.b.c`, the class may be `a`, `a.b` or `a.b.c`.
        let ends = name
            .match_indices('.')
            .map(|(at, _)| at)
            .chain([name.len()]);
        classes.extend(ends.map(|end| name[..end].to_owned()));
        classes.extend(packages.iter().map(|package| format!("{package}{first}")));
    }
    classes
        .into_iter()
        .map(|class| class.replace('.', "/") + ".java")
        .collect()
}

/// The sources of a Java program, by their names in the bundle.
pub struct Sources<'a> {
    main: &'a Path,
    code: BTreeMap<&'a Path, String>,
}

impl<'a> Sources<'a> {
    /// Collects the Java sources of a bundle, and strips their comments and literals.
    pub fn of(bundle: &'a Bundle, language: &Language) -> Self {
        let sources = bundle
            .files
            .iter()
            .filter(|(file, _)| is_java(file) || **file == bundle.main);
        let code = sources.map(|(file, bytes)| (file.as_path(), language.without_comments(bytes)));
        Self {
            main: &bundle.main,
            code: code.collect(),
        }
    }

    fn outlines(&self) -> BTreeMap<&'a Path, Outline<'_>> {
        self.code
            .iter()
            .map(|(file, code)| (*file, Outline::of(code)))
            .collect()
    }

    /// Returns the name of each source in the build. If two need the same name, only one is built:
    /// the main source, or else the one that has that name already.
    pub(super) fn build_names(&self) -> BTreeMap<&'a Path, PathBuf> {
        let outlines = self.outlines().into_iter();
        let useful =
            outlines.filter(|(file, outline)| *file == self.main || !outline.classes.is_empty());
        let mut wanted: Vec<_> = useful
            .map(|(file, outline)| (file, outline.build_name(file)))
            .collect();
        wanted.sort_by_key(|(file, name)| (*file != self.main, !file.ends_with(name)));
        let mut taken = BTreeSet::new();
        wanted
            .into_iter()
            .filter(|(_, name)| taken.insert(name.clone()))
            .collect()
    }

    /// Returns the sources to name to `javac`. Those are the main one, and each one with a class
    /// that is used but that `javac` could not find, because its file has another name.
    pub(super) fn units(&self) -> Vec<&'a Path> {
        let outlines = self.outlines();
        // For each class, this holds whether its file has another name, and that file. If several
        // files declare a class, the one that is named after it wins.
        let mut class_files: BTreeMap<&str, (bool, &Path)> = BTreeMap::new();
        for (file, outline) in &outlines {
            for class in &outline.classes {
                let candidate = (stem(&outline.build_name(file)) != *class, *file);
                class_files
                    .entry(class)
                    .and_modify(|other| *other = candidate.min(*other))
                    .or_insert(candidate);
            }
        }
        let mut units = vec![self.main];
        let mut pending = vec![self.main];
        let mut reached = BTreeSet::from([self.main]);
        let mut declared = BTreeSet::<&str>::new();
        while let Some(outline) = pending.pop().and_then(|file| outlines.get(file)) {
            declared.extend(&outline.classes);
            for word in outline.words().filter(|word| !declared.contains(word)) {
                let Some(&(is_misnamed, file)) = class_files.get(word) else {
                    continue;
                };
                if is_misnamed && !outline.known.contains(word) && !units.contains(&file) {
                    units.push(file);
                }
                if reached.insert(file) {
                    pending.push(file);
                }
            }
        }
        units
    }

    /// Returns the compiled classes that have a `main` method. `built` maps the relative path of
    /// each built file to its full path.
    ///
    /// The class to run comes first. That is the public class, or else the one named like the file,
    /// or else `Main`, or else the first in the source. If the main source has any such class, only
    /// its own are listed.
    pub fn main_classes(&self, built: &BTreeMap<PathBuf, PathBuf>) -> Vec<String> {
        let main = Outline::of(&self.code[self.main]);
        let is_own = |name: &&PathBuf| {
            name.parent() == Some(&main.package) && main.classes.contains(&stem(name))
        };
        let has_main = |name: &PathBuf, path: &Path| {
            let is_declared = is_own(&name) && main.main_classes.contains(stem(name));
            can_start(&std::fs::read(path).unwrap_or_default(), is_declared)
        };
        let is_class = |name: &Path| name.extension().is_some_and(|end| end == "class");
        let mut classes: Vec<&PathBuf> = built
            .iter()
            .filter(|(name, path)| is_class(name) && has_main(name, path))
            .map(|(name, _)| name)
            .collect();
        if classes.iter().any(is_own) {
            classes.retain(is_own);
        }
        let order = [
            main.public_class.as_slice(),
            &[stem(self.main), "Main"],
            &main.classes,
        ]
        .concat();
        classes.sort_by_key(|name| {
            order
                .iter()
                .position(|class| *class == stem(name))
                .unwrap_or(usize::MAX)
        });
        classes
            .iter()
            .map(|name| text::slashed(name.with_extension("")).replace('/', "."))
            .collect()
    }
}

/// Returns whether `java` can start a compiled class. `declares_main` says whether its source has
/// any `void main`.
fn can_start(class_file: &[u8], declares_main: bool) -> bool {
    // The usual `main` has its name and its descriptor in the constant pool.
    let texts = [&b"\x01\x00\x04main"[..], b"([Ljava/lang/String;)V"];
    let has = |text: &&[u8]| memmem::find(class_file, text).is_some();
    let version = class_file.get(6..).and_then(<[u8]>::first_chunk);
    let is_recent = version.is_some_and(|bytes| u16::from_be_bytes(*bytes) >= BARE_MAIN_VERSION);
    texts.iter().all(has) || (declares_main && is_recent)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Languages;

    fn public_class(source: &str) -> Option<String> {
        let code = Languages::built_in()
            .named("java")
            .unwrap()
            .without_comments(source.as_bytes());
        Outline::of(&code).public_class.map(str::to_owned)
    }

    #[test]
    fn only_a_public_class_at_the_top_names_the_file() {
        let source = r#"// public class A
            /* public class B */ class C { String s = "} public class D"; char c = '}'; public static class E {} }
            public final class Wanted<T> {}"#;
        assert_eq!(public_class(source).as_deref(), Some("Wanted"));
        assert_eq!(public_class("class Main { public class Inner {} }"), None);
    }

    #[test]
    fn a_compact_source_is_built_as_one_class_whatever_its_name() {
        let outline = Outline::of("record Pair(int a) {} void main() { new Pair(1); }");
        assert_eq!(
            outline.build_name(Path::new("1-a.java")),
            Path::new("Main.java")
        );
        assert_eq!(outline.main_classes, BTreeSet::from(["Main"]));
    }

    #[test]
    fn a_main_with_no_parameter_starts_only_from_java_25_on() {
        let outline = Outline::of(
            "class A { int main; class Inner { void main() {} } } class B { void main() {} }",
        );
        assert_eq!(outline.main_classes, BTreeSet::from(["B"]));
        let class_file = |version| [0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, version];
        assert!(can_start(&class_file(69), true));
        assert!(!can_start(&class_file(68), true) && !can_start(&class_file(69), false));
    }

    #[test]
    fn a_variable_named_record_declares_no_class() {
        let code = "class Main { record Pair(int a) {} void f() {
            var record = Parser.next(); use(record); Helper.go(new Pair(1)); } }";
        let sources = possible_sources(code);
        assert!(sources.contains("Parser.java") && sources.contains("Helper.java"));
        assert!(!sources.contains("Pair.java"));
    }
}
