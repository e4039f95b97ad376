//! Links a program statically, which makes each of its runs start sooner, unless that could change
//! what the program does.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use judge_base::cache::Digest;
use judge_base::error::{Error, Result};
use judge_base::{os, text};
use judge_sandbox::ScratchFolder;

use super::cross_references::{self, Symbol};
use super::gcc_command::GccCommand;
use crate::build::Program;
use crate::build::builder::BUILD_RULES_VERSION;
use crate::build::compilation::Compilation;
use crate::build::compiler::Printed;

/// The kind of cache entry that says whether a toolchain can link statically.
const KIND: &str = "linker";
/// The file that such an entry has if the toolchain cannot.
const CANNOT_FILE: &str = "cannot";
/// The size of the largest table of cross references that is read.
const MAX_TABLE_BYTES: u64 = 64 << 20;

/// The name of an assembly source with one page of unused variables that start as zero.
const ZERO_PADDING: &str = ".judge-bss.s";
/// The name of one whose page lies among the variables that start with a value.
const DATA_PADDING: &str = ".judge-data.s";
/// The names and the contents of those sources.
pub const PADDING: [(&str, &[u8]); 2] = [
    (
        ZERO_PADDING,
        b".bss\n.zero 4096\n.section .note.GNU-stack,\"\",%progbits\n",
    ),
    (
        DATA_PADDING,
        b".data\n.zero 4096\n.section .note.GNU-stack,\"\",%progbits\n",
    ),
];

/// Parts of the names of features that load libraries while they run, look at the executable, or
/// are only partly there in some static C libraries.
const DYNAMIC_FEATURES: &[&str] = &[
    "thread",
    "thrd_",
    "async",
    "future",
    "promise",
    "mutex",
    "call_once",
    "condition_variable",
    "dlopen",
    "dlmopen",
    "dlsym",
    "dlvsym",
    "dladdr",
    "dl_iterate",
    "getauxval",
    "backtrace",
    "iconv",
    "locale",
    "getpw",
    "getgr",
    "gethostby",
    "getaddrinfo",
    "getnameinfo",
    "getservby",
    "getprotoby",
];
/// Whole words that rule a static link out. A weak name is resolved differently in one, and the
/// linker warns of the functions, so that the attempt would be wasted.
const DYNAMIC_WORDS: &[&str] = &["weak", "__weak__", "weakref", "gets", "tmpnam", "mktemp"];
/// The functions whose NaN has another sign in the static glibc, and so prints differently. Each
/// also has versions that end in `f` and `l`.
const DIFFERING_MATH: &[&str] = &["acos", "asin", "log10", "tgamma", "y0", "y1"];
/// The functions of which only the version that ends in `l` differs.
const DIFFERING_LONG_MATH: &[&str] = &["logl", "log2l"];
/// The warnings for a pointer that may have lost its upper half. A static program has low
/// addresses, so it could survive what crashes the plain one.
const POINTER_WARNINGS: &[&str] = &[
    "-Wimplicit-function-declaration",
    "-Wint-conversion",
    "-Wint-to-pointer-cast",
    "-Wpointer-to-int-cast",
];

/// A static link that is worth a try.
pub struct StaticLink {
    /// Whether the toolchain has the linker gold, which takes half the time of the usual one.
    has_gold: bool,
    /// The key under which the cache says whether the toolchain can link in this way.
    toolchain_key: Digest,
}

impl StaticLink {
    /// Returns `None` if the command, the sources or the toolchain rule a static link out.
    pub fn of(compilation: &Compilation<'_>, command: &GccCommand) -> Result<Option<Self>> {
        let Compilation {
            builder, language, ..
        } = compilation;
        let mut sources = compilation.bundle.files.values();
        if builder.debug
            || !command.links_as_usual
            || language.run_command(false) != ["{exe}"]
            || language
                .environment()
                .keys()
                .any(|name| is_for_loader(name))
            || builder.libraries.sets("LD_LIBRARY_PATH")
            || sources.any(|source| mentions_dynamic_feature(source))
        {
            return Ok(None);
        }
        let has_gold = compilation
            .compiler
            .is_some_and(|tool| os::is_executable(&tool.path.with_file_name("ld.gold")));
        let toolchain_key = Digest::of(&(
            BUILD_RULES_VERSION,
            compilation.compiler,
            language.compile_command(false),
            language.environment(),
            builder.libraries.digest()?,
            has_gold,
        ))?;
        let known = builder.cache.find(KIND, &toolchain_key)?;
        if known.is_some_and(|entry| entry.path.join(CANNOT_FILE).exists()) {
            return Ok(None);
        }
        Ok(Some(Self {
            has_gold,
            toolchain_key,
        }))
    }

    /// Makes a compiler link statically. Its folder must also have [`PADDING`].
    ///
    /// A program that misses the end of a global array by a little finds unused zeros in a plain
    /// build, and one that misses it by much crashes. Both must stay so, although the variables of
    /// the C library are now in the same executable. So that library goes first, and padding lies
    /// around the program's variables.
    pub fn add_to(&self, compiler: &mut Program) {
        let command = &mut compiler.command;
        command.splice(1..1, ["-lc".into(), ZERO_PADDING.into()]);
        command.push(DATA_PADDING.into());
        // With this flag, the variables of the C++ library follow in the plain build too.
        if !command.iter().any(|word| word == "-static-libstdc++") {
            command.push(ZERO_PADDING.into());
        }
        // `--gc-sections` would save more space, but it hides undefined names in unused code.
        let flags = ["-static", "-s", "-Wl,--fatal-warnings,--cref,--no-demangle"];
        let linker = self.has_gold.then_some("-fuse-ld=gold");
        command.extend(flags.into_iter().chain(linker).map(OsString::from));
    }

    /// Links an empty program in this way, and records in the cache whether that works. It does
    /// nothing if the cache has the answer.
    pub fn test_toolchain(&self, compilation: &Compilation<'_>) -> Result<()> {
        let test = |folder: &Path| {
            let extension = compilation.bundle.main.extension().unwrap_or_default();
            let units = [Path::new("empty").with_extension(extension)];
            let empty = &b"int main(void) { return 0; }\n"[..];
            let mut sources = BTreeMap::from(PADDING.map(|(name, text)| (name.into(), text)));
            sources.insert(units[0].clone(), empty);
            let dialect = compilation.language.dialects().first();
            let mut compiler = compilation.compiler_program(&units, dialect);
            self.add_to(&mut compiler);
            let compiler = Arc::new(compiler);
            let mut works = false;
            let mut examine = |_: &dyn ScratchFolder, printed: &Printed<'_>| {
                works = keeps_behaviour(printed);
                Ok(())
            };
            match compilation
                .host
                .compile(&compiler, &sources, &mut examine)?
            {
                // The error keeps the entry from being made, so a later build tests again.
                Some(failure) if !failure.is_certain => Err(Error::judge(failure.message)),
                _ if works => Ok(()),
                _ => Ok(fs_err::write(folder.join(CANNOT_FILE), "")?),
            }
        };
        let cache = &compilation.builder.cache;
        cache
            .find_or_make(KIND, &self.toolchain_key, test)
            .map(drop)
    }
}

/// Returns whether a static link that succeeded has made a program that behaves as the plain one.
pub fn keeps_behaviour(printed: &Printed<'_>) -> bool {
    let warnings = printed.stderr.text();
    let is_whole = printed.stderr.total <= warnings.len() as u64;
    if !is_whole || POINTER_WARNINGS.iter().any(|name| warnings.contains(name)) {
        return false;
    }
    match text::read_start(printed.stdout, MAX_TABLE_BYTES as _) {
        Ok((table, size)) if size <= MAX_TABLE_BYTES => {
            is_harmless(&cross_references::symbols(&String::from_utf8_lossy(&table)))
        }
        _ => false,
    }
}

fn is_harmless(symbols: &[Symbol<'_>]) -> bool {
    let is_harmful = |symbol: &Symbol<'_>| {
        if symbol.is_defined_by_program() {
            // A static C library would call the program's `strlen`, where a shared one has its own.
            symbol.name != "main" && symbol.is_known_to_c_library()
        } else {
            // A macro or a system header can use a feature that the sources never name. Names with
            // an underscore first belong to the C++ library, whose streams all have a locale.
            symbol.is_known_to_program()
                && !symbol.name.starts_with('_')
                && (is_dynamic_feature(symbol.name) || is_differing_math(symbol.name))
        }
    };
    // Without this, a table that is missing or has another form would pass.
    let is_main = |symbol: &Symbol<'_>| symbol.name == "main" && symbol.is_defined_by_program();
    symbols.iter().any(is_main) && !symbols.iter().any(is_harmful)
}

/// Returns whether an environment variable steers the loader of shared libraries.
fn is_for_loader(variable: &str) -> bool {
    variable.starts_with("LD_")
}

fn is_dynamic_feature(name: &str) -> bool {
    DYNAMIC_FEATURES.iter().any(|part| name.contains(part))
}

fn is_differing_math(name: &str) -> bool {
    DIFFERING_MATH.contains(&name.strip_suffix(['f', 'l']).unwrap_or(name))
        || DIFFERING_LONG_MATH.contains(&name)
}

/// Returns whether a source names something that needs a plain link. Its includes do not count,
/// because many people start each source with a list of all headers.
fn mentions_dynamic_feature(source: &[u8]) -> bool {
    let source = String::from_utf8_lossy(source);
    let is_code = |line: &&str| !line.trim_start().starts_with("#include");
    let code = Vec::from_iter(source.lines().filter(is_code)).join("\n");
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let has_word = |word: &&str| {
        code.match_indices(word).any(|(start, _)| {
            !code[..start].ends_with(is_letter)
                && !code[start + word.len()..].starts_with(is_letter)
        })
    };
    is_dynamic_feature(&code) || DYNAMIC_WORDS.iter().any(has_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(rows: &str) -> bool {
        let table = format!("\nCross Reference Table\n\nSymbol     File\n{rows}");
        is_harmless(&cross_references::symbols(&table))
    }

    #[test]
    fn a_name_that_the_program_shares_with_the_c_library_is_found() {
        let main = "main   /tmp/cc1.o\n       /lib/crt1.o\n";
        for (rows, expected) in [
            ("puts   /lib/libc.a(ioputs.o)\n       /tmp/cc1.o", true),
            ("solve  /tmp/cc1.o\n       /tmp/cc2.o", true),
            ("_Znwm  /tmp/cc1.o\n       /lib/libstdc++.a(ios.o)", true),
            (
                "dlopen /lib/libc.a(dlopen.o)\n       /lib/libc.a(nss.o)",
                true,
            ),
            ("dlopen /lib/libc.a(dlopen.o)\n       /tmp/cc1.o", false),
            ("strlen /tmp/cc1.o\n       /a b/libc.a(ioputs.o)", false),
            ("sin    /tmp/cc1.o\n       /lib/libm-2.36.a(ccos.o)", false),
            (
                "strlen\n       /tmp/cc1.o\n       /lib/libc.a(ioputs.o)",
                false,
            ),
        ] {
            assert_eq!(passes(&format!("{main}{rows}")), expected, "{rows}");
        }
        assert!(!passes(""));
        assert!(!passes("main   /tmp/unknown.o\n       /lib/crt1.o"));
    }

    #[test]
    fn a_feature_counts_in_the_code_and_not_in_an_include() {
        for (source, expected) in [
            ("#include <thread>\nint main() { fgets(s, 9, f); }", false),
            ("int targets, weakest;", false),
            ("#include <thread>\nstd::jthread t;", true),
            ("setlocale(LC_ALL, \"\");", true),
            ("gets(s);", true),
            ("__attribute__((weak)) int f();", true),
        ] {
            let found = mentions_dynamic_feature(source.as_bytes());
            assert_eq!(found, expected, "{source}");
        }
    }
}
