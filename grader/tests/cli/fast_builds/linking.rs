//! Static linking.

use super::{entries, take_log};
use crate::support::{Desk, SUM};

/// Judges a source that must be accepted, and returns whether it was linked statically.
#[track_caller]
fn is_static(desk: &Desk, arguments: &str) -> bool {
    for build in entries(desk, "build-") {
        std::fs::remove_dir_all(build).unwrap();
    }
    desk.json(&format!("run sum {arguments}")).gets("AC");
    let executable = std::fs::read(entries(desk, "build-")[0].join("solution.bin")).unwrap();
    // A dynamic executable names its loader right after its headers.
    !String::from_utf8_lossy(&executable[..2048]).contains("/ld-")
}

/// Makes `tools/gcc` the compiler. It logs its arguments, and runs `first` before the real one.
fn log_compiler(desk: &Desk, first: &str) {
    let log = desk.path("log");
    desk.script(
        "tools/gcc",
        &format!("echo \"$*\" >> {log:?}\n{first}\nexec gcc \"$@\""),
    );
    desk.write(
        "judge.toml",
        "[languages.c]\ncompile = 'tools/gcc -O2 {dialect} -o {exe} {sources} -lm'",
    );
}

#[test]
fn a_program_is_static_unless_it_is_built_cold_or_for_debugging() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", SUM);
    assert!(is_static(&desk, "a.c"));
    assert!(!is_static(&desk, "a.c --cold"));
    desk.write(
        "judge.toml",
        "[languages.c]\ndebug_compile = 'gcc -g -o {exe} {sources}'",
    );
    assert!(!is_static(&desk, "a.c --debug"));
    desk.write(
        "judge.toml",
        "[languages.c]\ncompile = 'gcc -o {exe} {sources} -lrt'",
    );
    assert!(!is_static(&desk, "a.c"));
}

#[test]
fn the_c_library_never_calls_a_function_of_the_program() {
    let desk = Desk::with_sums(1);
    // A static `puts` would measure the text with this function, and print nothing of it.
    desk.write(
        "a.c",
        "int puts(const char *);\nunsigned long strlen(const char *s) { return 0; }\n\
         int main() { puts(\"2\"); }",
    );
    assert!(!is_static(&desk, "a.c"));
    // A script has no gold beside it, so this asks the other linker.
    log_compiler(&desk, "");
    assert!(!is_static(&desk, "a.c --sandbox none"));
    desk.c("b.c", SUM);
    assert!(is_static(&desk, "b.c --sandbox none"));
}

#[test]
fn a_program_that_needs_shared_libraries_gets_them() {
    let desk = Desk::with_sums(1);
    let body = r#"puts(CALL("libm.so.6", RTLD_NOW) ? "2" : "missing");"#;
    for call in ["dlopen", "JOIN(dl, open)"] {
        let globals = format!("#include <dlfcn.h>\n#define JOIN(a, b) a##b\n#define CALL {call}");
        desk.c_with("a.c", &globals, body);
        assert!(!is_static(&desk, "a.c"), "{call}");
    }
}

#[test]
fn fast_and_cold_builds_get_the_same_verdicts_and_messages() {
    let desk = Desk::with_sums(1);
    desk.c("right.c", SUM);
    desk.c("aborts.c", "abort();");
    desk.c_with("unused.c", "int f(void); int g(void) { return f(); }", SUM);
    desk.c_with(
        "huge.c",
        "char big[3000000000];",
        &format!("big[argc] = 1; {SUM}"),
    );
    desk.c("cut.c", r#"char *p = (char *)(int)strdup("2"); puts(p);"#);
    desk.c("typo.c", "nope;");
    let line = "run sum right.c aborts.c unused.c huge.c cut.c typo.c --lang c17";
    let [fast, cold] = ["", "--cold"].map(|flag| desk.json(&format!("{line} {flag}")).results());
    let verdicts = |results| crate::support::column(results, "verdict");
    assert_eq!(verdicts(&fast), verdicts(&cold));
    assert_eq!(verdicts(&fast)[..4], ["AC", "RE", "CE", "AC"]);
    assert_eq!(fast[5]["message"], cold[5]["message"]);
}

#[test]
fn a_program_that_misses_the_end_of_an_array_does_not_reach_the_c_library() {
    let desk = Desk::with_sums(1);
    // The plain program has its array last, and after it the rest of a page.
    let write = |name: &str, first: i32, end: i32| {
        let body = format!(
            "volatile int *p = a; int sum = 2; \
             for (int i = {first}; i < {end}; i++) {{ sum += p[i] != 0; p[i] = 1; }} \
             printf(\"%d\", sum);"
        );
        desk.c_with(name, "int a[1024];", &body);
    };
    write("near.c", -4, 1024 + 64);
    write("far.c", 0, 1024 + 3000);
    let body = r#"volatile int *p = a; printf("%d", 2 + p[1000] + p[1001] + p[1002] + p[1003]);"#;
    desk.c_with("valued.c", "int a[1000] = {1};", body);
    for flag in ["", "--cold"] {
        desk.json(&format!("run sum near.c far.c valued.c {flag}"))
            .gets("AC RE AC");
    }
    assert!(is_static(&desk, "near.c") && is_static(&desk, "valued.c"));
}

#[test]
fn a_function_whose_nan_would_print_differently_is_linked_plainly() {
    let desk = Desk::with_sums(1);
    for (function, is_same) in [("acos", false), ("log10f", false), ("cbrt", true)] {
        let body = format!("volatile double x = argc; x = {function}(x); {SUM}");
        desk.c_with("a.c", "#include <math.h>", &body);
        assert_eq!(is_static(&desk, "a.c"), is_same, "{function}");
    }
}

#[test]
fn a_compile_error_costs_no_further_run_of_the_compiler() {
    let desk = Desk::with_sums(1);
    log_compiler(&desk, "");
    for body in ["nope;", "int f(void); f();"] {
        desk.c("a.c", body);
        let [fast, cold] = ["", "--cold"].map(|flag| {
            desk.json(&format!("run sum a.c --sandbox none {flag}"))
                .gets("CE");
            take_log(&desk)
        });
        assert_eq!(fast.len(), cold.len(), "{body}");
        assert!(fast[0].contains("-static"));
        assert_eq!(fast[1..], cold[1..]);
    }
}

#[test]
fn a_toolchain_that_cannot_link_statically_is_asked_only_once() {
    let desk = Desk::with_sums(1);
    log_compiler(
        &desk,
        "case $* in *-static*) echo 'ld: cannot find -lc' >&2; exit 1; esac",
    );
    desk.c("a.c", SUM);
    assert!(!is_static(&desk, "a.c --sandbox none"));
    assert!(take_log(&desk).len() > 1);
    assert!(!is_static(&desk, "a.c --sandbox none"));
    assert_eq!(take_log(&desk).len(), 1);
}

#[test]
#[ignore = "needs g++"]
fn a_static_cpp_program_has_its_streams_exceptions_and_own_operators() {
    let desk = Desk::with_sums(1);
    let start = "#include <cstdlib>\n#include <iostream>\n#include <thread>\n\
        void *operator new(std::size_t size) { return std::malloc(size); }\n";
    let main = "int main() { try { throw 2; } catch (int n) { std::cout << n; } }";
    desk.write("a.cpp", format!("{start}{main}"));
    assert!(is_static(&desk, "a.cpp"));
    let main = "int main() { std::thread([] { std::cout << 2; }).join(); }";
    desk.write("a.cpp", format!("{start}{main}"));
    assert!(!is_static(&desk, "a.cpp"));
}
