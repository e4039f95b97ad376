//! The user's own judge.toml.

use crate::support::{Desk, SUM};

const OWN_FILE: &str = "../config/judge/judge.toml";

#[test]
fn it_applies_everywhere_and_a_workspace_beats_it() {
    let desk = Desk::with_sums(1);
    desk.write(
        "../config/judge/library/add.h",
        "#define ADD(a, b) (a + b)\n",
    );
    desk.c_with("a.c", "#include <add.h>", r#"printf("%d", ADD(1, 1));"#);
    desk.write(
        OWN_FILE,
        "include = ['library']\n[limits]\ntime = '5s'\nmemory = '99MiB'",
    );
    desk.judge("run sum a.c").exits(0).says("/ 5 s");
    desk.write("judge.toml", "[limits]\ntime = '7s'");
    desk.judge("run sum a.c")
        .exits(0)
        .says("/ 7 s")
        .says("/ 99 MiB");
    desk.judge("doctor")
        .says("config/judge/judge.toml")
        .says("desk/judge.toml");
}

#[test]
fn it_names_a_dialect_once_and_for_all() {
    let desk = Desk::new();
    desk.case("t/1", "", "199901\n");
    desk.c("a.c", r#"printf("%ld", __STDC_VERSION__);"#);
    desk.write(OWN_FILE, "lang = ['cpp17', 'c99']");
    desk.judge("run t a.c").exits(0);
    desk.judge("run t a.c --lang c11").exits(1).says("201112");
    desk.write(OWN_FILE, "lang = 'c98'");
    desk.judge("run t a.c").exits(2).says("judge/judge.toml:1");
}

#[test]
#[ignore = "needs PyPy"]
fn it_names_pypy_for_every_python_source() {
    let desk = Desk::with_sums(1);
    desk.write("a.py", "import __pypy__\nprint(2)");
    desk.c("a.c", SUM);
    desk.write(OWN_FILE, "lang = 'pypy'");
    desk.json("run sum a.py a.c").gets("AC AC");
}

#[test]
fn only_it_may_widen_the_sandbox() {
    let desk = Desk::with_sums(1);
    desk.write("data/two", "2\n");
    let file = desk.path("data/two").display().to_string();
    desk.script("a", &format!("cat {file}"));
    desk.c("a.c", SUM);
    desk.judge("run sum a").exits(1);
    desk.write(OWN_FILE, format!("allow_read = ['{file}']"));
    desk.judge("run sum a").exits(0);
    for key in [
        format!("allow_read = ['{file}']"),
        format!("template = '{file}'"),
    ] {
        desk.write("judge.toml", key);
        desk.judge("run sum a.c")
            .exits(2)
            .says("valid only in your own judge.toml");
    }
}
