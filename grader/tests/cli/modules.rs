//! Solutions in several files, and the local headers and modules that a source imports.

use std::os::unix::fs::symlink;

use crate::support::Desk;

/// Judges `solution` on a case whose answer is 2.
#[track_caller]
fn passes(solution: &str, files: &[(&str, &str)]) {
    let desk = Desk::with_sums(1);
    files.iter().for_each(|(name, text)| desk.write(name, text));
    desk.json(&format!("run sum -t 20s {solution}"))
        .exits(0)
        .gets("AC");
}

#[test]
fn a_folder_of_c_sources_is_one_program() {
    let main = "#include <stdio.h>\n#include \"lib/two.h\"\nint main() { printf(\"%d\", two()); }";
    let library = [
        ("sol/lib/two.h", "int two(void);"),
        ("sol/lib/two.c", "int two(void) { return 2; }"),
    ];
    passes(
        "sol",
        &[
            ("sol/z.c", main),
            library[0],
            library[1],
            ("sol/.#z.c", "litter"),
        ],
    );
}

#[test]
fn headers_are_followed_upward_through_links_and_without_extensions() {
    let desk = Desk::with_sums(1);
    desk.write("library/one.h", "#define ONE 1\n");
    desk.write("library/linked.h", "#define LINKED 1\n");
    desk.write("round/kit/all", "#include \"../../library/one.h\"\n");
    symlink("../library", desk.path("round/lib")).unwrap();
    desk.c_with(
        "round/a.c",
        "#include \"kit/all\"\n#include \"lib/linked.h\"",
        r#"printf("%d", ONE + LINKED);"#,
    );
    desk.json("run sum round/a.c").exits(0);
}

#[test]
fn only_code_is_imported() {
    let desk = Desk::with_sums(1);
    desk.write("notes", "2\n");
    symlink("sum/1.out", desk.path("answer.h")).unwrap();
    for name in ["notes", "answer.h", "sum/1.out"] {
        desk.c("a.c", &format!("printf(\"%d\",\n#include \"{name}\"\n);"));
        desk.json("run sum a.c").gets("CE").says("No such file");
    }
}

#[test]
fn an_include_with_an_unusual_extension_works_or_names_the_setting() {
    let desk = Desk::with_sums(1);
    for name in ["two.inl", "two.txt", "sum/1.out"] {
        desk.write(name, "2\n");
        let source = format!("{}.c", &name[name.len() - 3..]);
        desk.c(&source, &format!("printf(\"%d\",\n#include \"{name}\"\n);"));
    }
    desk.json("run sum inl.c txt.c")
        .gets("AC CE")
        .says("to `headers` under [languages.c]")
        .never_says("--include");
    desk.write("judge.toml", "languages.c.headers = ['txt', 'out']");
    desk.json("run sum txt.c out.c").gets("AC CE");
}

#[test]
fn another_program_in_the_folder_is_left_out_unless_it_is_needed() {
    let desk = Desk::with_sums(1);
    desk.c_with("sol/main.c", "int two(void);", r#"printf("%d", two());"#);
    desk.write("sol/two.c", "int two(void) { return 2; }");
    desk.c("sol/old.c", r#"puts("7");"#);
    // The second run takes the build from the cache.
    for _ in 0..2 {
        desk.json("run sum sol")
            .gets("AC")
            .says("main.c was built without old.c");
    }

    desk.remove("sol/old.c");
    desk.write(
        "sol/two.c",
        "int two(void) { return 2; }\n#ifdef TEST\nint main() {}\n#endif\n",
    );
    desk.json("run sum sol").gets("AC").never_says("without");
}

#[test]
fn rust_modules() {
    let main = "mod maths;\nfn main() { println!(\"{}\", maths::two::TWO) }";
    passes(
        "a.rs",
        &[
            ("a.rs", main),
            ("maths/mod.rs", "pub mod two;"),
            ("maths/two.rs", "pub const TWO: u8 = 2;"),
        ],
    );
}

#[test]
#[ignore = "needs Python 3"]
fn python_modules_and_packages() {
    let main = "import sys, one as first\nfrom kit.inner import ONE\nprint(first.ONE + ONE)";
    let files = [
        ("sol/a.py", main),
        ("sol/one.py", "ONE = 1"),
        ("sol/kit/inner.py", "from one import ONE"),
    ];
    passes("sol/a.py", &files);
    passes("sol", &files);
    passes("-- python3 sol/a.py", &files);
}

#[test]
#[ignore = "needs a JDK"]
fn java_classes_beside_and_in_packages() {
    let main = "import kit.One;\nclass Pair { static int N = 0; }\n\
        class Start { public static void main(String[] a) { System.out.println(One.N + Other.N + Pair.N); } }";
    let one = "package kit; public class One { public static int N = 1; }";
    let (other, pair) = (
        "class Other { static int N = 1; }",
        "class Pair { static int N = 7; }",
    );
    passes(
        "a.java",
        &[
            ("a.java", main),
            ("kit/One.java", one),
            ("Other.java", other),
            ("Pair.java", pair),
        ],
    );
}

#[test]
#[ignore = "needs Node.js"]
fn javascript_modules() {
    passes(
        "a.js",
        &[
            ("a.js", "console.log(require('./lib/two'))"),
            ("lib/two.js", "module.exports = 2"),
        ],
    );
    passes(
        "a.mjs",
        &[
            ("a.mjs", "import two from './two.mjs'; console.log(two)"),
            ("two.mjs", "export default 2"),
        ],
    );
}

#[test]
#[ignore = "needs Free Pascal"]
fn pascal_units() {
    let unit = "unit Maths; interface const two = 2; implementation end.";
    passes(
        "A.PAS",
        &[
            ("A.PAS", "uses math, Maths; begin writeln(two) end."),
            ("maths.pas", unit),
        ],
    );
}

#[test]
#[ignore = "needs Go"]
fn a_folder_of_go_sources() {
    let main = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(two) }";
    passes(
        "sol",
        &[
            ("sol/a.go", "package main\nconst two = 2"),
            ("sol/b.go", main),
        ],
    );
}
