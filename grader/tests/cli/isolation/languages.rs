//! Every built-in language at the partial level. Each place has an empty cache, so the compiler runs there too.

use super::place::places_at;

fn prints_ok(file: &str, source: &str) {
    // Another user cannot reach the toolchains in the home folder of the user of the tests.
    for mut place in places_at("partial").filter(|place| place.user.is_none()) {
        place.environment.retain(|(name, _)| *name != "HOME");
        place.case("t/1", "0\n", "ok\n");
        place.write("judge.toml", "[languages.pypy]\nextensions = ['pypy']\n");
        place.write(file, source);
        place.run(&format!("t {file} -t 20s")).gets("AC");
    }
}

#[test]
fn c() {
    prints_ok(
        "a.c",
        "#include <stdio.h>\nint main(void) { puts(\"ok\"); }",
    );
}

#[test]
#[ignore = "needs g++"]
fn cpp() {
    prints_ok(
        "a.cpp",
        "#include <iostream>\nint main() { std::cout << \"ok\"; }",
    );
}

#[test]
fn rust() {
    prints_ok("a.rs", r#"fn main() { println!("ok") }"#);
}

#[test]
#[ignore = "needs Free Pascal"]
fn pascal() {
    prints_ok("a.pas", "uses sysutils; begin writeln('ok') end.");
}

#[test]
#[ignore = "needs Go"]
fn go() {
    prints_ok(
        "a.go",
        "package main\nimport \"fmt\"\nfunc main() { fmt.Println(\"ok\") }",
    );
}

#[test]
#[ignore = "needs a JDK"]
fn java() {
    prints_ok(
        "A.java",
        r#"class A { public static void main(String[] a) { System.out.printf("%s%n", "ok"); } }"#,
    );
}

#[test]
#[ignore = "needs Node.js"]
fn javascript() {
    prints_ok("a.js", "require('readline'); console.log('ok')");
}

#[test]
#[ignore = "needs Python"]
fn python() {
    prints_ok("a.py", "import random, decimal, datetime\nprint('ok')");
}

#[test]
#[ignore = "needs PyPy"]
fn pypy() {
    prints_ok("a.pypy", "import __pypy__, random\nprint('ok')");
}
