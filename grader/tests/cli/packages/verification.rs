//! Libraries that are verified by the marks of oj-verify and competitive-verifier.

use super::library_checker::{PROBLEM, printing, write_problem};
use super::*;

const CHECK: &str = "check lib problems";

fn mark(problem: &str) -> String {
    format!("// verification-helper: PROBLEM https://judge.yosupo.jp/problem/{problem}")
}

/// A library with two headers, and a file that verifies each on a problem of its own.
fn desk() -> Desk {
    let desk = Desk::new();
    write_problem(&desk, PROBLEM);
    write_problem(&desk, "problems/math/double");
    desk.write("lib/.verify-helper/config.toml", "");
    desk.write("lib/src/a.hpp", "#define A 2\n");
    desk.write("lib/src/b.hpp", "#define B 2\n");
    let head = format!("{}\n#include \"src/a.hpp\"", mark("double"));
    desk.write("lib/test/a.test.cpp", printing(&head, "A * n"));
    let head = "#define PROBLEM \\\r\n \"https://judge.yosupo.jp/problem/twice\"\n#include \"../../src/b.hpp\"";
    desk.write("lib/test/more/b.test.cpp", printing(head, "B * n"));
    desk
}

/// How many entries of a kind the cache has.
fn entry_count(desk: &Desk, kind: &str) -> usize {
    let entries = std::fs::read_dir(desk.cache().join("judge")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with(kind)).count()
}

#[test]
#[ignore = "needs g++"]
fn only_the_files_whose_includes_changed_cost_a_build_or_tests() {
    let desk = desk();
    desk.write("lib/src/a.hpp", "#define A 3\n");
    desk.json(CHECK).exits(1).gets("WA AC");
    for entry in std::fs::read_dir(desk.cache().join("judge"))
        .unwrap()
        .flatten()
    {
        if !entry.file_name().to_string_lossy().starts_with("results") {
            std::fs::remove_dir_all(entry.path()).unwrap();
        }
    }
    desk.json("check problems lib").exits(1).gets("WA AC");
    assert_eq!(entry_count(&desk, "build") + entry_count(&desk, "tests"), 0);

    desk.write("lib/src/a.hpp", "#error broken\n");
    desk.json(CHECK).exits(1).gets("CE AC");
    assert_eq!(entry_count(&desk, "tests"), 0);
    desk.write("lib/src/a.hpp", "#define A 2\n");
    let results = desk.json(CHECK).exits(0).gets("AC AC").results();
    assert_ne!(results[0]["cases"][0]["cached"], true);
    assert_eq!(results[1]["cases"][0]["cached"], true);
    desk.json("check lib/test/more").exits(0).gets("AC");
    desk.json("check lib/test/a.test.cpp --case example_00")
        .exits(0)
        .gets("AC");
}

#[test]
#[ignore = "needs g++"]
fn the_checker_decides_an_output_that_is_not_the_answer_itself() {
    let desk = desk();
    let spaced = printing(&mark("twice"), "2 * n").replace("%d\\n", " +%d");
    desk.write("lib/test/spaced.test.cpp", spaced);
    desk.write("lib/test/wrong.test.cpp", printing(&mark("twice"), "2"));
    for flags in ["", "--cold"] {
        desk.json(&format!("{CHECK} {flags}"))
            .exits(1)
            .gets("AC AC AC WA");
    }
}

#[test]
#[ignore = "needs g++"]
fn the_command_that_repeats_a_failure_gets_the_headers_of_the_library() {
    let desk = desk();
    desk.write("lib/src/a.hpp", "#define A 3\n");
    let repeat = "run lib/test/a.test.cpp --case example_00";
    desk.judge("check lib/test/a.test.cpp")
        .exits(1)
        .says(repeat);
    desk.json(repeat).exits(1).gets("WA");
}

#[test]
#[ignore = "needs g++"]
fn a_shard_generates_only_its_own_problems() {
    let desk = desk();
    desk.write(
        "lib/test/c.test.cpp",
        "#define PROBLEM \"https://yukicoder.me/problems/no/1\"",
    );
    // The generator of the second shard's problem does not compile.
    let generator = format!("{PROBLEM}/gen/random.cpp");
    desk.write(&generator, "#error broken");
    desk.judge(&format!("{CHECK} --shard 1/2 --json 1.json"))
        .exits(0);
    desk.judge(&format!("{CHECK} --shard 2/2 --json 2.json"))
        .says("#error broken");
    desk.json("report 1.json 2.json").gets("AC JE SKIP");
}

#[test]
#[ignore = "needs g++"]
fn the_flags_of_the_library_apply_unless_the_user_names_a_dialect() {
    let desk = desk();
    desk.write(
        "lib/.verify-helper/config.toml",
        "[[languages.cpp.environments]]\nCXX = 'clang++'\n[[languages.cpp.environments]]\nCXX = 'g++'\n\
         CXXFLAGS = ['-std=c++14', '-DTWO=2', '-I', 'vendor']",
    );
    desk.write(
        "lib/vendor/v.hpp",
        "#define V (__cplusplus == 201402L ? TWO : 0)\n",
    );
    desk.write(
        "lib/src/a.hpp",
        "#include <v.hpp>\n#ifndef ONLINE_JUDGE\n#define A V\n#endif\n",
    );
    let check = "check lib/test/a.test.cpp";
    desk.judge(check).exits(0).says("clang++");
    desk.json(&format!("{check} --lang cpp17"))
        .exits(1)
        .gets("WA");
}

#[test]
fn local_and_standalone_tests_run_and_the_other_files_are_named() {
    let desk = Desk::new();
    let write = |name: &str, marks: &[&str], code: &str| {
        let marks = marks
            .iter()
            .map(|mark| format!("// competitive-verifier: {mark}\n"));
        desk.write(&format!("lib/{name}"), String::from_iter(marks) + code);
    };
    desk.case("lib/cases/1", "1\n", "100\n");
    let near = printing("", "101");
    write("exact.c", &["LOCALCASE ./cases"], &near);
    write(
        "near.c",
        &["LOCALCASE ./cases", "ERROR 0.1", "TLE 3", "MLE 64"],
        &near,
    );
    write("unit_bad.c", &["STANDALONE"], "int main() { return 1; }");
    write("unit_good.c", &["STANDALONE"], &near);
    write(
        "aoj.c",
        &["PROBLEM https://onlinejudge.u-aizu.ac.jp/problems/ITP1_1_A"],
        "",
    );
    write("ignored.c", &["STANDALONE", "IGNORE"], "");
    write("unittest.c", &["UNITTEST RESULT"], "");
    let outcome = desk
        .json("check lib")
        .exits(1)
        .gets("WA AC RE AC SKIP SKIP SKIP");
    assert_eq!(outcome.results()[1]["cases"][0]["time_limit_ms"], 3000.0);
    outcome
        .says("marked IGNORE")
        .says("downloads no tests")
        .says("the mark UNITTEST");
    desk.judge("check lib/aoj.c")
        .exits(2)
        .says("no file can be verified");
}

#[test]
fn a_refusal_of_many_files_stays_short() {
    let desk = Desk::new();
    for number in 1..=8 {
        desk.write(&format!("lib/{number}.test.c"), mark(&format!("p{number}")));
    }
    write_problem(&desk, "lib/vendor/sample/twice");
    desk.judge("check lib lib/vendor")
        .exits(2)
        .says("5.test.c")
        .never_says("6.test.c")
        .says("and the files of 3 more problems");
}

#[test]
fn a_missing_checkout_or_a_bad_mark_never_passes() {
    let desk = Desk::new();
    desk.write("lib/a.test.c", mark("unknown"));
    desk.judge("check lib")
        .exits(2)
        .says("needs a checkout")
        .says("CHECKOUT");
    write_problem(&desk, "lib/vendor/sample/twice");
    desk.write("lib/b.test.c", "int main() {}");
    desk.write(
        "lib/c.test.c",
        "// verification-helper: STANDALONE\nint main() {}",
    );
    desk.write(
        "lib/d.test.c",
        format!("{}\n// verification-helper: TLE soon", mark("twice")),
    );
    let outcome = desk.json("check lib").gets("AC JE JE JE");
    assert_ne!(outcome.code, Some(0));
    outcome
        .says("has no problem unknown")
        .says("no mark PROBLEM")
        .says("`soon`");
    desk.judge("check lib --against HEAD")
        .exits(2)
        .says("--against for a library");
}

#[test]
#[ignore = "needs g++"]
fn the_screen_has_a_table_for_each_folder_and_no_scores() {
    desk()
        .judge(CHECK)
        .exits(0)
        .says("test/more  sandbox:")
        .says("✓  b.test.cpp  AC")
        .never_says("100/100");
}

#[test]
#[ignore = "needs g++"]
fn a_workspace_that_is_a_library_too_leaves_out_neither_kind_in_silence() {
    let desk = desk();
    desk.write("lib/judge.toml", "");
    desk.case("lib/testdata/sum/1", "1 2\n", "3\n");
    desk.c(
        "lib/problems/sum/solutions/accepted/a.c",
        crate::support::SUM,
    );
    desk.write("lib/src/a.hpp", "#define A 3\n");
    let check =
        |line| crate::support::Outcome::of(desk.command(line).current_dir(desk.path("lib")));
    check("check")
        .exits(0)
        .says("marked files are not judged")
        .says("`judge check .` judges them too");
    check("check . --json -")
        .exits(1)
        .gets("AC WA AC")
        .says("sum  sandbox");
}
