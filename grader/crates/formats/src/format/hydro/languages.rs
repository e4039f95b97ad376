//! Reads Hydro's language codes. A code such as `cc.cc17o2` has a family, and may have a dot and
//! one of its toolchains.

use std::collections::{BTreeMap, BTreeSet};

use judge_base::error::Result;
use judge_model::program::BuildOverrides;

use crate::shared::yaml::Table;

/// Each row has a language, and the dialect in which Hydro builds a program whose code is only the
/// family.
const DEFAULT_DIALECTS: [(&str, &str); 3] = [("c", "c99"), ("cpp", "cpp14"), ("rust", "rust2015")];
/// The C++ standards that a code may name, with the one that judge prefers first.
const CPP_STANDARDS: [&str; 6] = ["20", "23", "17", "14", "11", "98"];
/// Hydro's code for PyPy.
const PYPY: &str = "py.pypy3";

/// The name that judge has for the language of a code.
pub fn language_name(code: &str) -> String {
    match code.split('.').next().unwrap_or_default() {
        "cc" => "cpp",
        "pas" => "pascal",
        "py" if code == "py.py2" => "python2",
        "py" => "python",
        "rs" => "rust",
        "js" => "javascript",
        "ts" => "typescript",
        "kt" => "kotlin",
        "cs" => "csharp",
        "hs" => "haskell",
        "ml" => "ocaml",
        "rb" => "ruby",
        "pl" => "perl",
        "bash" | "sh" => "shell",
        other => other,
    }
    .to_owned()
}

/// The C++ standard that a code names, such as the `17` of `cc.cc17o2`.
fn cpp_standard(code: &str) -> Option<&'static str> {
    let named = code.strip_prefix("cc.cc")?.trim_end_matches("o2");
    CPP_STANDARDS
        .into_iter()
        .find(|standard| *standard == named)
}

/// The code of two parts in which a file's name ends, as `chk.cc.cc17` and `chk@py.py3` do.
pub fn code_in_name(name: &str) -> Option<String> {
    let mut parts = name.rsplit(['.', '@']);
    let (toolchain, family) = (parts.next()?, parts.next()?);
    let code = format!("{family}.{toolchain}");
    let is_known =
        cpp_standard(&code).is_some() || ["py.py2", "py.py3", PYPY].contains(&code.as_str());
    is_known.then_some(code)
}

/// Sets the dialect of a checker or an interactor to the one that Hydro uses for this code, or for
/// no code.
pub fn set_jury_dialect(overrides: &mut BuildOverrides, code: Option<&str>) {
    overrides.default_dialects = DEFAULT_DIALECTS
        .map(|(language, dialect)| (language.into(), dialect.into()))
        .into();
    if let Some(standard) = code.and_then(cpp_standard) {
        overrides
            .dialects
            .insert("cpp".into(), format!("cpp{standard}"));
    } else if code == Some(PYPY) {
        overrides.preferences.insert("python".into(), "pypy".into());
    }
}

/// Allows only the languages of these codes. If the codes leave out judge's own dialect, one of
/// theirs is used.
pub fn allow(overrides: &mut BuildOverrides, codes: &[String]) {
    overrides.languages = Some(codes.iter().map(|code| language_name(code)).collect());
    let standards: BTreeSet<&str> = codes.iter().filter_map(|code| cpp_standard(code)).collect();
    if let Some(preferred) = CPP_STANDARDS
        .into_iter()
        .find(|standard| standards.contains(standard))
    {
        let dialects = if standards.len() == 1 {
            &mut overrides.dialects
        } else {
            &mut overrides.default_dialects
        };
        dialects.insert("cpp".into(), format!("cpp{preferred}"));
    }
    let has = |wanted: &str| codes.iter().any(|code| code == wanted);
    if has(PYPY) && !has("py.py3") {
        overrides.preferences.insert("python".into(), "pypy".into());
    }
}

/// Reads the factors on the time limit and on the memory limit, by language.
///
/// A rate belongs to one exact code. So each language takes the rate of the toolchain that judge
/// uses for a solution with these `overrides`.
pub fn read_rates(
    config: &mut Table,
    overrides: &BuildOverrides,
) -> Result<BTreeMap<String, (f64, f64)>> {
    let mut read = |key: &str| -> Result<BTreeMap<String, f64>> {
        let rates = config
            .table(key)?
            .rest()
            .into_iter()
            .filter(|(_, rate)| rate.number(0.0..=0.0).is_err());
        rates
            .map(|(code, rate)| Ok((code, rate.number(0.01..=100.0)?)))
            .collect()
    };
    let times = read("time_limit_rate")?;
    let memories = read("memory_limit_rate")?;
    let mut languages: BTreeSet<String> = times
        .keys()
        .chain(memories.keys())
        .map(|code| language_name(code))
        .collect();
    // PyPy would otherwise take the rate of CPython, whose variant it is.
    if languages.contains("python") {
        languages.insert("pypy".into());
    }
    let dialect = overrides
        .dialects
        .get("cpp")
        .or(overrides.default_dialects.get("cpp"));
    let standard = dialect.map_or(CPP_STANDARDS[0], |dialect| {
        dialect.trim_start_matches("cpp")
    });
    let rate = |rates: &BTreeMap<String, f64>, language: &str| {
        let codes = match language {
            "cpp" => vec![
                format!("cc.cc{standard}o2"),
                format!("cc.cc{standard}"),
                "cc".into(),
            ],
            "python" => vec!["py.py3".into(), "py".into()],
            "pypy" => vec![PYPY.into()],
            _ => rates
                .keys()
                .filter(|code| language_name(code) == language)
                .cloned()
                .collect(),
        };
        codes
            .iter()
            .find_map(|code| rates.get(code).copied())
            .unwrap_or(1.0)
    };
    Ok(languages
        .into_iter()
        .map(|name| (name.clone(), (rate(&times, &name), rate(&memories, &name))))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_names_a_built_in_language() {
        let languages = judge_model::program::Languages::built_in();
        for (code, name) in [
            ("kt.jvm", "kotlin"),
            ("cs", "csharp"),
            ("hs", "haskell"),
            ("rb", "ruby"),
            ("php", "php"),
            ("bash", "shell"),
            ("py.py2", "python2"),
            ("py.py3", "python"),
        ] {
            assert_eq!(languages.named(&language_name(code)).unwrap().name, name);
        }
    }

    #[test]
    fn a_language_takes_the_rate_of_the_toolchain_that_runs() {
        let rates = |allowed: &[String]| {
            let text = "time_limit_rate: {py.py3: 5, cc.cc14: 4, cc.cc20o2: 2, cc.cc98: 9, java: 3, go: 0}";
            let mut overrides = BuildOverrides::default();
            allow(&mut overrides, allowed);
            let rates = read_rates(
                &mut Table::parse("config.yaml".as_ref(), text).unwrap(),
                &overrides,
            )
            .unwrap();
            rates
                .iter()
                .map(|(name, (time, _))| format!("{name} {time}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        assert_eq!(rates(&[]), "cpp 2, java 3, pypy 1, python 5");
        assert_eq!(
            rates(&["cc.cc14".into()]),
            "cpp 4, java 3, pypy 1, python 5"
        );
    }
}
