//! Finds the signs of another judge's convention in the source of a checker.

use std::sync::LazyLock;

use judge_base::patterns::pattern;
use regex_lite::Regex;

use super::USE_EXIT_CODES;
use crate::build::Program;

/// The main source of a checker without its comments, and with `argv` as the name of its arguments.
pub struct Code(String);

impl Code {
    /// Reads the code of a checker. It is empty if the checker has no source or uses testlib.
    pub fn of(checker: &Program) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s:/\*.*?\*/)|//.*|#.*"));
        static MAIN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\bmain\s*\([^,)]*,[^)]*?(\w+)[\s\[\]]*[,)]"));

        let bundle = checker.sources.as_ref();
        let Some(source) = bundle.and_then(|bundle| bundle.files.get(&bundle.main)) else {
            return Self(String::new());
        };
        if memchr::memmem::find(source, b"registerTestlibCmd").is_some() {
            return Self(String::new());
        }
        let source = String::from_utf8_lossy(source);
        let code = COMMENT.replace_all(&source, "");
        match MAIN.captures(&code) {
            Some(main) => {
                let arguments = pattern(&format!(r"\b{}\[", &main[1]));
                Self(arguments.replace_all(&code, "argv[").into_owned())
            }
            None => Self(code.to_string()),
        }
    }

    /// Whether the code gives its third argument a name that suggests the solution's output.
    pub fn reads_output_last(&self) -> bool {
        static SIGN: LazyLock<Regex> = LazyLock::new(|| {
            let name = r"(user|usr|contestant|participant|student)\w*";
            pattern(&format!(
                r"(?i){name}\s*[=(][^;,\[\n]*arg[sv]\[3\]|argv\[3\][^\[\n]* as \w*{name}"
            ))
        });
        SIGN.is_match(&self.0)
    }

    /// Describes the fault of code that uses files or arguments which only another judge supplies.
    ///
    /// `extra_arguments` is the number of arguments that the problem adds to the protocol's three.
    pub fn foreign_convention(&self, extra_arguments: usize) -> Option<String> {
        static LEMON: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)arg[sv]\[[56]\]|paramstr\([56]\)|registerLemonChecker"));

        let code = &self.0;
        let only_defines_check = code.lines().any(|line| line.starts_with("def check"))
            && !code.contains("argv")
            && !code.contains("argparse");
        if extra_arguments < 2 && LEMON.is_match(code) {
            let fault = "seems to be written for Lemon, which reads a score from a file";
            return Some(format!("{fault}; give --protocol lemon"));
        }
        let judge = if code.contains("\"user_out\"") || code.contains("'user_out'") {
            "SYZOJ, which puts the output in the file user_out"
        } else if only_defines_check {
            "DMOJ, which calls a function `check`"
        } else {
            return None;
        };
        Some(format!(
            "seems to be written for {judge}; the testlib protocol calls it as `checker INPUT \
             OUTPUT ANSWER`, so read those files and {USE_EXIT_CODES}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_for_a_lemon_checker_is_its_protocol() {
        let code = Code("fopen(argv[5], \"w\");".into());
        let fault = code.foreign_convention(0).unwrap();
        assert!(fault.ends_with("give --protocol lemon"), "{fault}");
        assert_eq!(code.foreign_convention(2), None);
    }
}
