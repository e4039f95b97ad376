//! The user's own headers and modules, and installed libraries.

use crate::support::{Desk, Outcome, SUM};

#[test]
fn include_supplies_headers_and_a_missing_one_names_the_flag() {
    let desk = Desk::workspace(1);
    desk.write(
        "../library/kit/two.h",
        "#include \"../one.h\"\n#define TWO (ONE + ONE)\n",
    );
    desk.write("../library/one.h", "#define ONE 1\n");
    desk.c_with("round/a.c", "#include <kit/two.h>", r#"printf("%d", TWO);"#);
    desk.json("run sum round/a.c")
        .gets("CE")
        .says("--include DIR");
    desk.json("run sum round/a.c -I ../library").gets("AC");
    desk.judge("run sum round/a.c -I ../libary")
        .exits(2)
        .says("did you mean `../library`");

    desk.write("judge.toml", "include = ['../library']");
    desk.json("submit sum round/a.c").gets("AC");
    desk.write("../library/one.h", "#define ONE 2\n");
    desk.json("run sum round/a.c").gets("WA");
    desk.json("board sum --rejudge").gets("AC");
}

#[test]
fn a_header_that_is_reached_in_two_ways_is_one_file() {
    let desk = Desk::with_sums(1);
    desk.write("math/two.h", "#pragma once\nint two = 2;\n");
    desk.c_with(
        "verify/a.c",
        "#include \"math/two.h\"\n#include \"../math/two.h\"",
        r#"printf("%d", two);"#,
    );
    desk.c_with(
        "verify/deep/b.c",
        "#include <math/two.h>",
        r#"printf("%d", two);"#,
    );
    desk.json("run sum verify/a.c verify/deep/b.c --include .")
        .gets("AC AC");
}

#[test]
fn include_shows_no_other_persons_work() {
    let desk = Desk::with_sums(1);
    desk.write("class/ann/two.h", "#define TWO 2\n");
    desk.c("class/ann/sum.c", SUM);
    desk.c_with(
        "class/bob/sum.c",
        "#include \"class/ann/two.h\"",
        r#"printf("%d", TWO);"#,
    );
    desk.c_with(
        "class/cyd/sum.c",
        "#include \"ann/two.h\"",
        r#"printf("%d", TWO);"#,
    );
    desk.json("grade class sum -I . -I class").gets("AC CE CE");
}

#[test]
fn a_search_variable_counts_once_its_folder_may_be_read() {
    let desk = Desk::with_sums(1);
    desk.write("one/kit.h", "#define N 1\n");
    desk.write("two/kit.h", "#define N 2\n");
    desk.c_with("a.c", "#include <kit.h>", r#"printf("%d", N);"#);
    let judge = |folder: &str, flags: &str| {
        Outcome::of(
            desk.command(&format!("run sum a.c --json - {flags}"))
                .env("C_INCLUDE_PATH", desk.path(folder)),
        )
    };
    judge("two", "").gets("CE");
    judge("two", "--allow-read one --allow-read two").gets("AC");
    judge("one", "--allow-read one --allow-read two").gets("WA");
}

#[test]
fn a_missing_crate_names_cargo() {
    let desk = Desk::with_sums(1);
    desk.write("a.rs", "use itertools::Itertools;\nfn main() {}");
    desk.json("run sum a.rs")
        .gets("CE")
        .says("a binary of a Cargo project");
}

#[test]
#[ignore = "needs Python 3, a JDK, Node.js and Free Pascal"]
fn include_supplies_modules_in_other_languages() {
    let desk = Desk::with_sums(1);
    for (file, source, module, content) in [
        (
            "a.py",
            "from kit import two\nprint(two.N)",
            "kit/two.py",
            "N = 2",
        ),
        (
            "a.js",
            "console.log(require('two'))",
            "two.js",
            "module.exports = 2",
        ),
        (
            "a.pas",
            "uses two; begin writeln(n) end.",
            "two.pas",
            "unit two; interface const n = 2; implementation end.",
        ),
        (
            "A.java",
            "import kit.Two; class A { public static void main(String[] a) { System.out.println(Two.N); } }",
            "kit/Two.java",
            "package kit; public class Two { public static int N = 2; }",
        ),
    ] {
        desk.write(&format!("round/{file}"), source);
        desk.write(&format!("library/{module}"), content);
        desk.json(&format!("run sum round/{file} -t 20s"))
            .exits(1)
            .says("--include DIR");
        desk.json(&format!("run sum round/{file} -t 20s -I library"))
            .gets("AC");
    }
}

#[test]
#[ignore = "needs Python 3"]
fn pythons_user_site_counts_once_it_may_be_read() {
    let desk = Desk::with_sums(1);
    let base = desk.path("base");
    let mut python = std::process::Command::new("python3");
    let site = Outcome::of(
        python
            .args(["-m", "site", "--user-site"])
            .env("PYTHONUSERBASE", &base),
    )
    .stdout;
    desk.write(&format!("{}/two.py", site.trim()), "N = 2");
    desk.write("a.py", "import two\nprint(two.N)");
    let judge = |flags| {
        Outcome::of(
            desk.command(&format!("run sum a.py --json - {flags}"))
                .env("PYTHONUSERBASE", &base),
        )
    };
    judge("").gets("RE");
    judge("--allow-read base/lib").gets("AC");
}
