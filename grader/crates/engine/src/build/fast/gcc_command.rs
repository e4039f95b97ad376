//! Recognises a command of GCC whose every word is understood. Any other command runs only as it is
//! written, because an added flag could change what it means.

use std::path::Path;

use judge_base::os::Canonical;
use judge_model::program::DIALECT_PLACEHOLDER;

use crate::build::compilation::Compilation;

/// The starts of the flags that only affect how a source is compiled.
const COMPILE_FLAGS: &[&str] = &[
    "-O",
    "-g",
    "-std=",
    "-D",
    "-U",
    "-W",
    "-f",
    "-m",
    "-pedantic",
];
/// The starts of flags that look like those above, but that pass on other flags or read files.
const UNKNOWN_FLAGS: &[&str] = &[
    "-Wa,",
    "-Wp,",
    "-fplugin",
    "-fprofile",
    "-fauto-profile",
    "-fmodule",
];
/// The starts of the compile flags that also change how a program is linked.
const LINKING_FLAGS: &[&str] = &[
    "-fsanitize",
    "-fopen",
    "-ftree-parallelize",
    "-flto",
    "-fuse-ld",
    "-fsplit-stack",
    "-fcommon",
];

/// What the words of a compile command do.
#[derive(Debug, PartialEq)]
pub struct GccCommand {
    /// The flags with which a header must be precompiled. It is `None` if the command cannot use
    /// one, because it is not for C++ or looks for headers in further folders.
    pub header_flags: Option<Vec<String>>,
    /// Whether it links only with the standard libraries, in the usual way.
    pub links_as_usual: bool,
}

impl GccCommand {
    /// Reads the command that compiles a program in its default dialect.
    pub fn of(compilation: &Compilation<'_>) -> Option<Self> {
        let (tool, language) = (&compilation.compiler?.path, compilation.language);
        // `cc` and `c++` may be links to another compiler.
        let real = tool.canonical().ok()?;
        if real.file_name()?.to_string_lossy().contains("clang") {
            return None;
        }
        let dialect = language.dialects().first();
        let dialect_flag = dialect.and_then(|dialect| dialect.flag.as_deref());
        let words = language.compile_command(compilation.builder.debug);
        let arguments = words[1..].iter().filter_map(|word| match word.as_str() {
            DIALECT_PLACEHOLDER => dialect_flag,
            word => Some(word),
        });
        Self::parse(tool, arguments)
    }

    fn parse<'a>(tool: &Path, mut words: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut takes_header = is_for_cpp(tool)?;
        let mut links_as_usual = true;
        let mut flags = Vec::new();
        let mut input_count = 0;
        while let Some(word) = words.next() {
            let starts_with = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
            match word {
                "-o" if words.next() == Some("{exe}") => {}
                "{sources}" | "{main}" => input_count += 1,
                "-I." | "-I{folder}" | "-I{main_folder}" => {}
                "-lm" | "-lpthread" | "-s" | "-static-libstdc++" | "-static-libgcc" => {}
                "-pipe" | "-pthread" | "-w" => flags.push(word.to_owned()),
                "-static" => links_as_usual = false,
                // A flag of two letters may take the next word as its value.
                "-I" | "-l" | "-L" | "-D" | "-U" => return None,
                _ if word.contains('{') || starts_with(UNKNOWN_FLAGS) => return None,
                _ if starts_with(&["-I"]) => takes_header = false,
                _ if starts_with(&["-l", "-L", "-Wl,"]) => links_as_usual = false,
                _ if starts_with(COMPILE_FLAGS) => {
                    links_as_usual &= !starts_with(LINKING_FLAGS);
                    flags.push(word.to_owned());
                }
                _ => return None,
            }
        }
        (input_count == 1).then(|| Self {
            header_flags: takes_header.then_some(flags),
            links_as_usual,
        })
    }
}

/// Returns whether a tool is GCC's driver for C++, or the one for C. Returns `None` for any other
/// tool. The name may have a target and a version, as in `x86_64-linux-gnu-g++-13`.
fn is_for_cpp(tool: &Path) -> Option<bool> {
    let is_version = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    let mut parts = tool.file_name()?.to_str()?.rsplit('-');
    match parts.find(|part| !is_version(part))? {
        "g++" | "c++" => Some(true),
        "gcc" | "cc" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<(Option<String>, bool)> {
        let mut words = line.split(' ');
        let command = GccCommand::parse(Path::new(words.next()?), words)?;
        let flags = command.header_flags.map(|flags| flags.join(" "));
        Some((flags, command.links_as_usual))
    }

    #[test]
    fn the_flags_of_a_known_command_are_sorted_by_what_they_do() {
        for (line, header_flags, links_as_usual) in [
            (
                "g++ -O2 -I. -DA -o {exe} {sources} -lm",
                Some("-O2 -DA"),
                true,
            ),
            ("/opt/x86_64-linux-gnu-g++-13 {main}", Some(""), true),
            ("gcc -O2 {sources}", None, true),
            ("c++ -I/opt/include {sources}", None, true),
            (
                "g++ -fsanitize=address {main}",
                Some("-fsanitize=address"),
                false,
            ),
            ("g++ -static {main}", Some(""), false),
            ("g++ {main} -lgmp", Some(""), false),
            ("g++ {main} -Wl,-z,now", Some(""), false),
        ] {
            let expected = (header_flags.map(String::from), links_as_usual);
            assert_eq!(parse(line), Some(expected), "{line}");
        }
    }

    #[test]
    fn a_command_with_an_unknown_word_is_left_alone() {
        for line in [
            "clang++ {sources}",
            "sh {main}",
            "g++ -include mine.h {sources}",
            "g++ -shared {sources}",
            "g++ grader.cpp {sources}",
            "g++ -D NAME {sources}",
            "g++ -DNAME={main} {sources}",
            "g++ -Wp,-include,mine.h {sources}",
            "g++ -o other {sources}",
            "g++ -O2",
        ] {
            assert_eq!(parse(line), None, "{line}");
        }
    }
}
