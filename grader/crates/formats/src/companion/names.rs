//! Makes a file name of a problem's title.

use std::sync::LazyLock;

use judge_base::patterns::pattern;
use regex_lite::Regex;

/// The most characters of a name.
const MAX_CHARS: usize = 40;

/// Returns the letter or number with which a title starts, as in `B. Two Buttons`, in lower case.
pub fn label(title: &str) -> Option<String> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let label = r"[A-Z]{1,2}\d{0,6}|Ex|\d{1,6}";
        pattern(&format!(
            r"^(?:(?:Problem|Task) |# ?)?({label})(?:[.:：]| [-–] )"
        ))
    });
    Some(LABEL.captures(title.trim())?[1].to_lowercase())
}

/// Returns the title's letters and digits in lower case, with a hyphen between its words.
fn slug(title: &str) -> String {
    let title = title.to_lowercase().replace(['\'', '’'], "");
    let words = title.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MAX_CHARS).collect();
    match slug.trim_end_matches('-') {
        "" => "problem".into(),
        slug => slug.into(),
    }
}

/// Returns the label, then the whole title, and then that with 2, 3 and so on.
pub fn candidates(title: &str) -> impl Iterator<Item = String> + use<> {
    let whole = slug(title);
    let first = label(title).into_iter().chain([whole.clone()]);
    first.chain((2..).map(move |number: u64| format!("{whole}-{number}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_gives_a_short_name_that_is_no_path() {
        for (title, name) in [
            ("B. Two Doors", "b"),
            ("C2 - Hard Version", "c2"),
            ("Ex - Last", "ex"),
            ("Problem K: Keys", "k"),
            ("#17. Sum", "17"),
            ("1006：求和", "1006"),
            ("A + B", "a-b"),
            ("A Walk. Again", "a-walk-again"),
            ("Ann's Tree", "anns-tree"),
            ("Два пути", "два-пути"),
            ("../../etc/x", "etc-x"),
            ("-rf\0\n", "rf"),
            ("..", "problem"),
        ] {
            assert_eq!(candidates(title).next().unwrap(), name);
        }
        assert_eq!(
            Vec::from_iter(candidates("B. Up").take(3)),
            ["b", "b-up", "b-up-2"]
        );
        assert_eq!(slug(&"語".repeat(999)).chars().count(), MAX_CHARS);
    }
}
