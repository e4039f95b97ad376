//! Tells a source's language and dialect from its Polygon type, such as `cpp.g++17`.

use judge_model::program::BuildOverrides;

/// Each row has the start of a type, and judge's name for its language.
const FAMILIES: [(&str, &str); 17] = [
    ("cpp", "cpp"),
    ("c.", "c"),
    ("python", "python"),
    ("java", "java"),
    ("pas", "pascal"),
    ("delphi", "pascal"),
    ("rust", "rust"),
    ("go", "go"),
    ("js", "javascript"),
    ("node", "javascript"),
    ("kotlin", "kotlin"),
    ("csharp", "csharp"),
    ("haskell", "haskell"),
    ("ocaml", "ocaml"),
    ("perl", "perl"),
    ("php", "php"),
    ("ruby", "ruby"),
];

/// Each row has a language, the words in a type that name one of its dialects, and that dialect.
const NAMED_DIALECTS: [(&str, &[&str], &str); 11] = [
    ("cpp", &["++23"], "cpp23"),
    ("cpp", &["++20"], "cpp20"),
    ("cpp", &["++17"], "cpp17"),
    ("cpp", &["++14"], "cpp14"),
    ("cpp", &["++11", "++0x"], "cpp11"),
    ("c", &["gcc11"], "c11"),
    ("rust", &["2024"], "rust2024"),
    ("rust", &["2021"], "rust2021"),
    ("rust", &["2018"], "rust2018"),
    ("pascal", &["dpr", "delphi"], "delphi"),
    ("pascal", &["tp"], "turbo"),
];

/// Each row has the start of a type that names no dialect, and the dialect that is nearest to its
/// compiler. The first row that matches is used.
const DEFAULT_DIALECTS: [(&str, &str); 5] = [
    ("cpp.ms2017", "cpp17"),
    ("cpp", "cpp14"),
    ("c.", "c11"),
    ("rust", "rust2021"),
    ("pas.fpc", "delphi"),
];

/// The name that judge has for a type's language, or `None` if judge has no such language built in.
pub fn language(source_type: &str) -> Option<&'static str> {
    if source_type.starts_with("python.2") || source_type.starts_with("python.pypy2") {
        return Some("python2");
    }
    FAMILIES
        .iter()
        .find(|(start, _)| source_type.starts_with(start))
        .map(|(_, language)| *language)
}

/// The languages that a resource's `for-types` covers. It holds patterns such as `c.*:cpp.*`.
pub fn languages_matching(patterns: &str) -> Vec<&'static str> {
    let starts = patterns
        .split([';', ':', ','])
        .map(str::trim)
        .filter(|pattern| !pattern.is_empty());
    let starts: Vec<&str> = starts
        .map(|pattern| pattern.split('*').next().unwrap_or_default())
        .collect();
    let is_covered = |family: &str| {
        starts.iter().any(|start| {
            start.is_empty() || start.starts_with(family) || *start == family.trim_end_matches('.')
        })
    };
    let mut languages: Vec<&str> = FAMILIES
        .iter()
        .filter(|(family, _)| is_covered(family))
        .map(|(_, language)| *language)
        .collect();
    if languages.contains(&"python") {
        languages.push("python2");
    }
    languages
}

/// Changes `overrides` so that they build a source as its type says.
pub fn apply_overrides(source_type: &str, mut overrides: BuildOverrides) -> BuildOverrides {
    let Some(language) = language(source_type) else {
        return overrides;
    };
    if source_type.contains("pypy") {
        overrides.preferences.insert("python".into(), "pypy".into());
    }
    let is_named = |words: &[&str]| words.iter().any(|word| source_type.contains(word));
    if let Some((.., dialect)) = NAMED_DIALECTS
        .iter()
        .find(|(own, words, _)| *own == language && is_named(words))
    {
        overrides
            .dialects
            .insert(language.into(), (*dialect).into());
    } else if let Some((_, dialect)) = DEFAULT_DIALECTS
        .iter()
        .find(|(start, _)| source_type.starts_with(start))
    {
        overrides
            .default_dialects
            .insert(language.into(), (*dialect).into());
    }
    overrides
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_names_its_dialect() {
        for (source_type, dialect) in [
            ("cpp.g++11", "cpp11"),
            ("cpp.msys2-mingw64-9-g++17", "cpp17"),
            ("cpp.gcc11-64-winlibs-g++20", "cpp20"),
            ("cpp.gcc14-64-msys2-g++23", "cpp23"),
            ("rust.2021", "rust2021"),
            ("pas.dpr", "delphi"),
            ("delphi.7", "delphi"),
        ] {
            assert_eq!(
                Vec::from_iter(
                    apply_overrides(source_type, BuildOverrides::default())
                        .dialects
                        .values()
                ),
                [dialect],
                "{source_type}"
            );
        }
        assert_eq!(
            apply_overrides("rust", BuildOverrides::default()).default_dialects["rust"],
            "rust2021"
        );
    }

    #[test]
    fn a_type_names_a_built_in_language() {
        let languages = judge_model::program::Languages::built_in();
        for (source_type, name) in [
            ("kotlin16", "kotlin"),
            ("csharp.mono", "csharp"),
            ("haskell.ghc", "haskell"),
            ("ocaml", "ocaml"),
            ("perl.5", "perl"),
            ("php.5", "php"),
            ("ruby.3", "ruby"),
            ("python.2", "python2"),
        ] {
            assert_eq!(language(source_type), Some(name));
            assert!(languages.named(name).is_ok(), "{name}");
        }
        assert_eq!(languages_matching("python.*"), ["python", "python2"]);
    }

    #[test]
    fn for_types_may_use_any_separator() {
        for patterns in ["c.*:cpp.*", "c.*;cpp.*", "c.gcc, cpp.g++17;"] {
            assert_eq!(languages_matching(patterns), ["cpp", "c"], "{patterns}");
        }
    }
}
