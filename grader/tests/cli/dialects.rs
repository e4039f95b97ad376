//! Standards, editions and modes: the default, the others that are tried, and those that a user or a package names.

use crate::packages::polygon::{PLAIN, Xml};
use crate::support::{Desk, SUM};

/// `restrict` has been a keyword since C99.
const OLD_C: &str = "int restrict = 2;\nint printf(const char *, ...);\nint main() { printf(\"%d\", restrict); return 0; }";
const C_VERSION: &str = r#"printf("%ld", __STDC_VERSION__);"#;

#[test]
fn a_source_that_the_default_rejects_is_built_in_another_dialect_and_judge_says_which() {
    let desk = Desk::with_sums(1);
    desk.write("class/ann/sum.c", OLD_C);
    desk.write("old.rs", "fn main() { let gen = 2; println!(\"{}\", gen) }");
    let note = "it does not compile as c17, so it was built as c89";
    // The second time, the build or the result comes from the cache.
    for _ in 0..2 {
        let run = desk
            .json("run sum class/ann/sum.c old.rs")
            .gets("AC AC")
            .says(note)
            .says("built as rust2021");
        assert_eq!(run.results()[0]["notes"][0], note);
        desk.json("grade class sum")
            .gets("AC")
            .says(&format!("ann/sum.c: {note}"));
    }
    desk.write("check.c", OLD_C.replace("printf(\"%d\", restrict);", ""));
    desk.c("a.c", SUM);
    desk.json("run sum a.c --checker check.c")
        .gets("AC")
        .says(&format!("the checker: {note}"));
}

#[test]
fn a_source_that_no_dialect_accepts_gets_the_error_of_the_default() {
    let desk = Desk::with_sums(1);
    desk.write(
        "a.c",
        "#if __STDC_VERSION__ == 201710\n#error in the default\n#else\n#error in another\n#endif\n",
    );
    desk.json("run sum a.c")
        .gets("CE")
        .says("in the default")
        .never_says("in another");
}

#[test]
fn lang_names_the_only_dialect_and_a_kept_submission_remembers_it() {
    let desk = Desk::workspace(0);
    desk.case("testdata/sum/1", "\n", "199901\n");
    desk.c("a.c", C_VERSION);
    desk.json("run sum a.c").gets("WA").says("201710");
    desk.json("run sum a.c --lang c99").gets("AC");
    desk.json("submit sum a.c --lang c99")
        .gets("AC")
        .never_says("marks the result stale");
    desk.json("board sum --rejudge").gets("AC");
    desk.write("old.c", OLD_C);
    desk.json("run sum old.c --lang c99").gets("CE");
    desk.judge("run sum a.c --lang c98")
        .exits(2)
        .says("there is no language `c98`")
        .says("did you mean");
    desk.write(
        "judge.toml",
        "[languages.c]\ncompile = 'gcc -o {exe} {sources}'",
    );
    desk.judge("run sum a.c --lang c99")
        .exits(2)
        .says("{dialect}");
}

#[test]
fn lang_beats_the_extension_but_leaves_other_languages_and_the_checker_alone() {
    let desk = Desk::with_sums(1);
    for name in ["a.c", "paste.txt", "misnamed.pas"] {
        desk.c(name, &format!("{SUM} return __STDC_VERSION__ != 199901;"));
    }
    desk.c("check.c", "return __STDC_VERSION__ == 199901;");
    desk.write("b.rs", "fn main() { println!(\"2\") }");
    desk.json("run sum a.c b.rs paste.txt --lang c99 --checker check.c")
        .gets("AC AC AC");
    desk.json("run sum misnamed.pas --lang c99").gets("AC");
}

#[test]
#[ignore = "needs g++, Free Pascal, Node.js and a JDK"]
fn each_language_has_its_other_dialects() {
    let desk = Desk::with_sums(1);
    for (file, source, said) in [
        (
            "a.cpp",
            "#include <cstdio>\nint main() { int concept = 2; printf(\"%d\", concept); }",
            "cpp17",
        ),
        (
            "b.cpp",
            "#include <string>\nint main() { printf(\"%d\", 1 + std::string().contains(\"\")); }",
            "cpp23",
        ),
        (
            "c.cpp",
            "#include <cstdio>\nint main() { int nullptr = 2; printf(\"%d\", nullptr); }",
            "cpp98",
        ),
        (
            "a.pas",
            "function f: longint; begin result := 2 end; begin writeln(f) end.",
            "objfpc",
        ),
        (
            "a.dpr",
            "var n: integer; begin n := 30000; n := n * 4; writeln(n div 60000) end.",
            "accepted",
        ),
        ("a.js", "import os from 'os'; console.log(2)", "accepted"),
        (
            "A.java",
            "class A { public static void main(String[] _) { System.out.println(2); } }",
            "accepted",
        ),
    ] {
        desk.write(file, source);
        desk.json(&format!("run sum {file} -t 20s"))
            .gets("AC")
            .says(said);
    }
}

/// A Polygon package with the one solution `file` of this type, and a case whose answer is 2.
fn polygon_with(file: &str, kind: &str, source: &str) -> Desk {
    let solutions = format!("main={file}");
    let desk = Xml {
        tests: r#"<test method="manual"/>"#,
        solutions: &solutions,
        ..PLAIN
    }
    .package();
    let typed = desk
        .read("p/problem.xml")
        .replace(&format!("{file}\""), &format!("{file}\" type=\"{kind}\""));
    desk.write("p/problem.xml", typed);
    desk.write(&format!("p/solutions/{file}"), source);
    desk
}

#[test]
#[ignore = "needs g++ and Free Pascal"]
fn a_polygon_source_is_built_as_its_type_says() {
    let year = |year| {
        format!(
            "#include <cstdio>\nint main() {{ printf(\"%d\", 1 + (__cplusplus / 100 == {year})); }}"
        )
    };
    for (file, kind, source) in [
        ("a.cpp", "cpp.g++14", year(2014)),
        ("a.cpp", "cpp.msys2-mingw64-9-g++17", year(2017)),
        ("a.txt", "cpp.g++11", year(2011)),
        (
            "a.pas",
            "pas.dpr",
            "begin writeln(sizeof(integer) div 2) end.".into(),
        ),
        (
            "a.rs",
            "rust.2018",
            "fn main() { [2].into_iter().for_each(|n| println!(\"{}\", *n)) }".into(),
        ),
    ] {
        polygon_with(file, kind, &source)
            .json("check p -t 5s -m 256M")
            .exits(0)
            .never_says("does not compile");
    }
    polygon_with(
        "a.cpp",
        "cpp.g++14",
        "consteval int f() { return 0; } int main() {}",
    )
    .json("check p")
    .gets("CE");
}

#[test]
#[ignore = "needs g++"]
fn a_kattis_package_is_built_as_problemtools_builds_it() {
    let desk = crate::packages::kattis("", "secret/1");
    let newest = "#include <cstdio>\nint main() { printf(\"%d\", 1 + (__cplusplus > 202002)); }";
    desk.write("p/submissions/accepted/new.cpp", newest);
    desk.write(
        "p/submissions/accepted/old.cpp",
        "#include <cstdio>\nint requires = 2;\nint main() { printf(\"%d\", requires); }",
    );
    desk.json("check p -t 5s")
        .exits(0)
        .says("old.cpp: it does not compile as cpp23, so it was built as cpp17");
    desk.json("run p p/submissions/accepted/new.cpp --lang cpp20 -t 5s")
        .gets("WA");
}
