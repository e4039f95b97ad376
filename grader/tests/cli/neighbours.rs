//! What is not part of a program: comments, neighbouring files, what tools leave behind, and the file's own name.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::programs::cc;
use crate::support::{Desk, Outcome, SUM};

/// A desk with these files, and a case whose answer is 2.
fn desk_with(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::with_sums(1);
    files.iter().for_each(|(name, text)| desk.write(name, text));
    desk
}

#[track_caller]
fn passes(solution: &str, files: &[(&str, &str)]) -> Outcome {
    desk_with(files)
        .json(&format!("run sum -t 20s '{solution}'"))
        .gets("AC")
}

fn java(class: &str, body: &str) -> String {
    format!("class {class} {{ public static void main(String[] args) {{ {body} }} }}")
}

const PRINT_TWO: &str = "System.out.println(2);";

#[test]
fn a_comment_neither_adds_nor_removes_a_c_source() {
    let main = "#include <stdio.h>\n/*\n#include \"two.c\"\n*/\nint two(void);\nint main() { printf(\"%d\", two()); }";
    passes(
        "sol",
        &[
            ("sol/a.c", main),
            ("sol/two.c", "int two(void) { return 2; }"),
        ],
    );
    let main = "#include <stdio.h>\nchar *s = \"/*\";\n#include \"two.c\"\nint main() { printf(\"%d\", two); } /* */";
    passes(
        "a.c",
        &[
            ("a.c", main),
            ("two.c", "// Call it from main().\nint two = 2;"),
        ],
    );
}

#[test]
fn a_neighbour_does_not_replace_a_system_header() {
    passes(
        "a.c",
        &[
            ("a.c", "#include <stdio.h>\nint main() { puts(\"2\"); }"),
            ("stdio.h", "#error not this one"),
        ],
    );
}

#[test]
fn what_compilers_leave_among_shipped_solutions_is_passed_over() {
    let desk = Desk::workspace(1);
    desk.ship("accepted/a.c", SUM);
    for output in [
        "-o problems/sum/solutions/accepted/a",
        "-c -o problems/sum/solutions/accepted/a.o",
    ] {
        cc(
            &desk,
            &format!("{output} problems/sum/solutions/accepted/a.c"),
        );
    }
    desk.write(
        "problems/sum/solutions/accepted/Main.class",
        b"\xca\xfe\xba\xbe",
    );
    desk.ship("accepted/folder/a.c", SUM);
    desk.write(
        "problems/sum/solutions/accepted/folder/build/CMakeCache.txt",
        "",
    );
    desk.ship("accepted/folder/build/main.c", "return 1;");
    desk.json("check").exits(0).gets("AC AC");
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_program_is_what_javac_would_load() {
    let unfinished = "class Draft { int x = ";
    let mentions = java(
        "Main",
        &format!("/* Draft */ String s = \"Draft\"; int Draft = 1, N = Draft; {PRINT_TWO}"),
    );
    passes(
        "Main.java",
        &[
            ("Main.java", &mentions),
            ("Draft.java", unfinished),
            ("N.java", &java("Main", "")),
        ],
    );

    let uses = format!(
        "import kit.*;\n{}",
        java(
            "Main",
            "System.out.println(One.N + far.away.One.N + tool.n);"
        )
    );
    let one = |package, n| {
        format!("package {package}; public class One {{ public static int N = {n}; }}")
    };
    let tool = "class tool { static int n = 0; public static void main(String[] a) {} }";
    let (near, far) = (one("kit", 1), one("far.away", 1));
    let library = [
        ("kit/One.java", &*near),
        ("far/away/One.java", &far),
        ("kit/Draft.java", unfinished),
    ];
    passes(
        "Main.java",
        &[&[("Main.java", &*uses), ("tool.java", tool)], &library[..]].concat(),
    );

    let packaged = format!(
        "package app; import kit.One; {}",
        java("Start", "System.out.println(2 * One.N);")
    );
    passes(
        "src/app/Start.java",
        &[
            ("src/app/Start.java", &packaged),
            ("src/kit/One.java", &near),
        ],
    );

    let main = java("Main", "System.out.println(Pair.N);");
    let helpers = "class Pair { static int N = 2; }";
    passes(
        "sol",
        &[
            ("sol/Main.java", &main),
            ("sol/Helpers.java", helpers),
            ("sol/Draft.java", unfinished),
        ],
    );

    let scans = format!(
        "import java.util.*; {}",
        java(
            "Main",
            "System.out.println(2 * new Scanner(System.in).nextInt());"
        )
    );
    passes("Scanner.java", &[("Scanner.java", &scans)]);
}

#[test]
#[ignore = "needs a JDK"]
fn judge_says_which_of_two_main_classes_it_runs() {
    let source = java("Zeta", PRINT_TWO) + &java("Alpha", "");
    passes("a.java", &[("a.java", &source)])
        .says("a main method in Zeta and Alpha, and Zeta was run");
    let source = java("Alpha", "") + &java("Main", PRINT_TWO);
    passes("a.java", &[("a.java", &source)]).says("Main was run");
}

#[test]
#[ignore = "needs a JDK"]
fn a_stale_class_file_in_a_package_is_not_run() {
    let desk = crate::packages::kattis("", "secret/1");
    desk.write("old/Main.java", java("Main", ""));
    desk.write(
        "p/submissions/accepted/sum/solve.java",
        java("Sum", PRINT_TWO),
    );
    for folder in ["p/submissions/accepted", "p/submissions/accepted/sum"] {
        Outcome::of(
            Command::new("javac")
                .args(["-d", folder, "old/Main.java"])
                .current_dir(desk.path("")),
        )
        .exits(0);
    }
    desk.json("check p -t 20s").exits(0).gets("AC");
}

#[test]
#[ignore = "needs Python 3"]
fn no_name_changes_what_a_python_source_does() {
    let source = "import dataclasses, heapq, random  # import inspect\nfrom os import stat\nprint(heapq.nlargest(1, [2])[0])";
    for name in [
        "token.py",
        "heapq.py",
        "random.py",
        "py_compile.py",
        "importlib.py",
    ] {
        passes(
            name,
            &[
                (name, source),
                ("inspect.py", "1 / 0"),
                ("stat.py", "1 / 0"),
            ],
        );
    }
    let environment = [
        ("sol/.venv/x.py", ""),
        ("sol/env/pyvenv.cfg", ""),
        ("sol/env/lib/pip/__main__.py", "1 / 0"),
    ];
    passes(
        "sol",
        &[&[("sol/total.py", "print(2)")], &environment[..]].concat(),
    );
}

#[test]
#[ignore = "needs Go, Free Pascal and Node.js"]
fn no_name_changes_the_build_in_other_languages() {
    for name in ["a_test.go", "_a.go", "a_windows.go", "a b.go"] {
        passes(
            name,
            &[(
                name,
                "package main\nimport \"fmt\"\nfunc main() { fmt.Println(2) }",
            )],
        );
    }
    let pascal = "uses math; begin writeln(max(1, 2)) end.";
    for name in ["math.pas", "system.pas", "sysutils.pas", "a.b c.pas"] {
        passes(name, &[(name, pascal)]);
    }
    passes(
        "a.pas",
        &[
            ("a.pas", pascal),
            (
                "math.pas",
                "{ another solution } var n: integer; begin end.",
            ),
        ],
    );
    let modules = [
        ("sol/node_modules/two/index.js", "module.exports = 2"),
        ("sol/node_modules/x/main.js", ""),
    ];
    passes(
        "sol",
        &[&[("sol/a.js", "console.log(require('two'))")], &modules[..]].concat(),
    );
}

#[test]
fn a_script_saved_on_windows_runs() {
    let desk = Desk::with_sums(1);
    desk.write(
        "sum.sh",
        "\u{feff}#!/bin/sh\r\nread a b\r\necho $((a + b))\r\n",
    );
    desk.write("check.sh", "#!/bin/sh\r\ncmp -s \"$2\" \"$3\"\r\n");
    desk.json("run sum sum.sh --checker check.sh").gets("AC");
}

#[test]
#[ignore = "needs a JDK, Python 3 and Go"]
fn a_source_that_is_not_utf8_gets_one_plain_message() {
    let desk = Desk::with_sums(1);
    let comment = b"\xd1\xf3\xec\xec\xe0\n";
    for (name, start, rest) in [
        ("A.java", "\n// ", java("A", PRINT_TWO)),
        ("a.py", "\n# ", "print(2)".into()),
        ("a.rs", "\n// ", "fn main() {}".into()),
        ("a.go", "package main\n// ", "func main() {}".into()),
    ] {
        desk.write(name, [start.as_bytes(), comment, rest.as_bytes()].concat());
        let result = &desk.json(&format!("run sum {name}")).gets("CE").results()[0];
        assert_eq!(
            result["message"],
            format!("{name}:2: this is not UTF-8 text; save the file as UTF-8")
        );
    }
    desk.write(
        "b.py",
        [b"# coding: cp1251\n# ", &comment[..], b"print(2)"].concat(),
    );
    desk.json("run sum b.py").gets("AC");
}

#[test]
#[ignore = "needs a JDK and Python 3"]
fn a_thread_that_dies_for_lack_of_memory_is_mle() {
    let in_thread = |body| java("A", &format!("new Thread(() -> {{ {body} }}).start();"));
    let desk = desk_with(&[
        (
            "big/A.java",
            &in_thread("System.out.println(new long[1 << 28].length);"),
        ),
        (
            "late/A.java",
            &in_thread(&format!("{PRINT_TWO} long[] big = new long[1 << 28];")),
        ),
        (
            "null/A.java",
            &in_thread("Object none = null; none.toString();"),
        ),
        (
            "a.py",
            "import threading\nthreading.Thread(target=lambda: [0] * 2 ** 50).start()",
        ),
    ]);
    desk.json("run sum big/A.java late/A.java null/A.java a.py -t 20s")
        .gets("MLE AC WA MLE");
}

#[test]
fn a_command_runs_in_a_folder_whose_name_is_not_utf8() {
    let desk = Desk::with_sums(1);
    desk.script("plain/sum", "read a b; echo $((a + b))");
    let folder = desk.path("").join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::rename(desk.path("plain"), &folder).unwrap();
    for command in ["./sum", "sh sum"] {
        Outcome::of(
            desk.command(&format!("run ../sum -- {command}"))
                .current_dir(&folder),
        )
        .exits(0);
    }
}
