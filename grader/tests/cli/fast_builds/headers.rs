//! Precompiled headers. Most tests use a toolchain whose `bits/stdc++.h` is small, to save time.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{entries, take_log};
use crate::programs::{Background, eventually};
use crate::support::Desk;

const INCLUDE: &str = "#include <bits/stdc++.h>\n";
const SMALL_HEADER: &str = "#include <stdio.h>\n#include <nested/value.h>\n";
const MAIN: &str = r#"int main() { fprintf(stderr, "%s %d", HOW, VALUE); puts("2"); }"#;

/// A desk whose compiler defines `HOW` as `"fast"` if it is given a precompiled header, and fails
/// if it cannot use that. Where it may, it logs its arguments. Its header defines `VALUE` as 1.
fn desk_with(settings: &str, first: &str) -> Desk {
    let desk = Desk::with_sums(1);
    desk.write("tools/lib/bits/stdc++.h", SMALL_HEADER);
    desk.write("tools/lib/nested/value.h", "#define VALUE 1\n");
    let (log, library) = (desk.path("log"), desk.path("tools/lib"));
    let script = format!(
        r#"{{ echo "$*" >> {log:?}; }} 2> /dev/null
{first}
case $* in *c++-header*) how= ;; *-include*) how='-DHOW="fast"' ;; *) how='-DHOW="plain"' ;; esac
PATH=/usr/local/bin:/usr/bin:/bin exec g++ "$@" $how -isystem {library:?} -Werror=invalid-pch"#
    );
    desk.script("tools/bin/g++", &script);
    write_settings(&desk, settings);
    desk
}

fn write_settings(desk: &Desk, settings: &str) {
    let rest = "{dialect} -I. -o {exe} {sources}";
    let row =
        format!("compile = 'tools/bin/g++ -O2 {rest}'\ndebug_compile = 'tools/bin/g++ -g {rest}'");
    desk.write("judge.toml", format!("{settings}\n[languages.cpp]\n{row}"));
}

/// Returns a comment that makes a source differ from all earlier ones.
fn edit() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("\n// {}\n", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Builds a source that starts with `start`, and returns its `HOW` and its `VALUE`.
#[track_caller]
fn build(desk: &Desk, start: &str, flags: &str) -> String {
    desk.write("a.cpp", format!("{start}{MAIN}{}", edit()));
    desk.case("wrong/1", "\n", "3\n");
    let cases = desk
        .json(&format!("run wrong a.cpp {flags}"))
        .gets("WA")
        .cases();
    cases[0]["detail"]["stderr"]["lines"][0]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Returns the processes that make headers for this desk.
fn makers(desk: &Desk) -> Vec<PathBuf> {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    // Such a process reads its recipes from a file in the cache.
    let is_maker = |process: &PathBuf| {
        let input = process.join("fd/0").read_link();
        let words = std::fs::read(process.join("cmdline")).unwrap_or_default();
        input.is_ok_and(|input| input.starts_with(desk.cache())) && words.ends_with(b"headers\0")
    };
    processes
        .map(|entry| entry.path())
        .filter(is_maker)
        .collect()
}

/// Waits until no header is being made, and returns how many the cache has.
fn settle(desk: &Desk) -> usize {
    eventually("the headers are made", || makers(desk).is_empty());
    let entries = entries(desk, "header-").into_iter();
    entries
        .filter(|entry| entry.join("header.h.gch").exists())
        .count()
}

fn desk_with_header() -> Desk {
    let desk = desk_with("", "");
    assert_eq!(build(&desk, INCLUDE, ""), "plain 1");
    assert_eq!(settle(&desk), 1);
    desk
}

#[test]
#[ignore = "needs g++"]
fn a_header_serves_later_builds_with_the_same_flags() {
    let desk = desk_with_header();
    assert_eq!(
        build(&desk, &format!("/* mine */\n{INCLUDE}"), ""),
        "fast 1"
    );
    assert_eq!(build(&desk, INCLUDE, "--cold"), "plain 1");
    assert_eq!(settle(&desk), 1);
    for (flags, count) in [("--debug", 2), ("--lang cpp17", 3), ("--sandbox none", 4)] {
        assert_eq!(build(&desk, INCLUDE, flags), "plain 1");
        assert_eq!(settle(&desk), count);
        assert_eq!(build(&desk, INCLUDE, flags), "fast 1");
    }
}

#[test]
#[ignore = "needs g++"]
fn a_header_is_not_used_where_it_could_change_the_program() {
    let desk = desk_with_header();
    for first in ["#define NDEBUG", "#pragma GCC optimize(\"O3\")"] {
        assert_eq!(build(&desk, &format!("{first}\n{INCLUDE}"), ""), "plain 1");
    }
    // A file that only ends like a header of the system takes the place of none.
    desk.write("value.h", "");
    assert_eq!(
        build(&desk, &format!("{INCLUDE}#include \"value.h\"\n"), ""),
        "fast 1"
    );
    desk.write("nested/value.h", "#define VALUE 2\n");
    let own = format!("{INCLUDE}#include \"nested/value.h\"\n");
    assert_eq!(build(&desk, &own, ""), "plain 2");
    desk.write("bits/stdc++.h", "#include <stdio.h>\n#define VALUE 3\n");
    assert_eq!(build(&desk, INCLUDE, ""), "plain 3");
}

#[test]
#[ignore = "needs g++"]
fn a_library_of_the_user_is_never_precompiled() {
    let desk = desk_with("", "");
    let flags = "--allow-read tools/lib/nested";
    assert_eq!(build(&desk, INCLUDE, flags), "plain 1");
    assert_eq!((settle(&desk), entries(&desk, "header-").len()), (0, 1));
    assert_eq!(build(&desk, INCLUDE, flags), "plain 1");
}

#[test]
#[ignore = "needs g++"]
fn a_second_source_does_not_get_the_header_of_the_first() {
    let desk = desk_with_header();
    desk.write(
        "two/main.cpp",
        format!("{INCLUDE}int sum();\nint main() {{ printf(\"%d\", sum()); }}"),
    );
    desk.write(
        "two/sum.cpp",
        "#ifndef VALUE\n#define VALUE 2\n#endif\nint sum() { return VALUE; }",
    );
    desk.json("run sum two").gets("AC");
}

#[test]
#[ignore = "needs g++"]
fn an_outdated_or_damaged_header_is_made_again() {
    let desk = desk_with_header();
    let compiled = entries(&desk, "header-")[0].join("header.h.gch");
    let changes: [&dyn Fn(); 2] = [
        &|| desk.write("tools/lib/nested/value.h", "#define VALUE 22\n"),
        &|| std::fs::write(&compiled, "damaged").unwrap(),
    ];
    for change in changes {
        change();
        assert_eq!(build(&desk, INCLUDE, ""), "plain 22");
        assert_eq!(settle(&desk), 1);
        assert_eq!(build(&desk, INCLUDE, ""), "fast 22");
    }
}

#[test]
#[ignore = "needs g++"]
fn a_compiler_cannot_write_to_a_header() {
    let write = r#"for word; do case $word in /*/header.h) echo x >> "$word.gch"; esac; done"#;
    let desk = desk_with("", write);
    build(&desk, INCLUDE, "");
    assert_eq!(settle(&desk), 1);
    let compiled = entries(&desk, "header-")[0].join("header.h.gch");
    let before = std::fs::read(&compiled).unwrap();
    assert_eq!(build(&desk, INCLUDE, ""), "fast 1");
    assert!(std::fs::read(&compiled).unwrap() == before);
}

#[test]
#[ignore = "needs g++"]
fn a_header_that_fails_or_is_too_large_is_tried_once() {
    let tries = |desk: &Desk| {
        build(desk, INCLUDE, "--sandbox none");
        let made = settle(desk);
        let log = take_log(desk);
        (
            log.iter()
                .filter(|line| line.contains("c++-header"))
                .count(),
            made,
        )
    };
    let desk = desk_with("", "case $* in *c++-header*) exit 1; esac");
    assert_eq!([tries(&desk), tries(&desk)], [(1, 0), (0, 0)]);

    let desk = desk_with("cache_limit = '1MiB'", "");
    desk.write(
        "tools/lib/bits/stdc++.h",
        format!("{SMALL_HEADER}#include <iostream>\n"),
    );
    assert_eq!(tries(&desk), (0, 0));
    write_settings(&desk, "cache_limit = '64MiB'");
    assert_eq!([tries(&desk), tries(&desk)], [(1, 0), (0, 0)]);
    write_settings(&desk, "");
    assert_eq!(tries(&desk), (1, 1));
}

/// Keeps a header from ever being finished.
const STALL: &str = "case $* in *c++-header*) sleep 200; esac";

#[test]
#[ignore = "needs g++"]
fn no_command_waits_for_a_header_and_its_maker_ends_with_the_cache() {
    let desk = desk_with("[compiler]\ntime = '200s'", STALL);
    // Each command is read to the end of its output, so the maker holds no pipe of it.
    for _ in 0..2 {
        assert_eq!(build(&desk, INCLUDE, ""), "plain 1");
        eventually("one maker is left", || {
            makers(&desk).len() == 1 && entries(&desk, "draft-").len() == 1
        });
    }
    std::fs::remove_dir_all(desk.cache()).unwrap();
    assert_eq!(settle(&desk), 0);
    assert!(!desk.cache().exists());
}

#[test]
#[ignore = "needs g++"]
fn an_interrupted_command_starts_no_maker() {
    let desk = desk_with("", "");
    desk.write(
        "a.cpp",
        format!("{INCLUDE}#include <unistd.h>\nint main() {{ sleep(100); }}"),
    );
    let mut judge = Background::start(desk.command("run sum a.cpp -t 100s"));
    eventually("it is built", || !entries(&desk, "build-").is_empty());
    let id = judge.0.id().to_string();
    std::process::Command::new("sh")
        .args(["-c", "kill -INT $0", &id])
        .status()
        .unwrap();
    assert_eq!(judge.0.wait().unwrap().code(), Some(130));
    assert_eq!(settle(&desk), 0);
}

#[test]
#[ignore = "needs g++"]
fn a_class_gets_its_header_while_it_is_graded() {
    let desk = desk_with("", "");
    for person in 0..9 {
        desk.write(
            &format!("class/p{person}/sum.cpp"),
            format!("{INCLUDE}{MAIN}{}", edit()),
        );
    }
    desk.json("grade class sum -j1 --sandbox none")
        .gets(&["AC"; 9].join(" "));
    let log = take_log(&desk);
    assert!(log[1].contains("c++-header"), "{log:#?}");
    assert_eq!(
        log.iter().filter(|line| line.contains("-include")).count(),
        8
    );
}

#[test]
#[ignore = "needs g++"]
fn testlib_is_precompiled_by_its_content_and_only_for_the_jury() {
    let desk = desk_with("", "");
    let write_testlib = |value: u32| {
        let body = format!("#include <stdio.h>\n#define VALUE {value}");
        desk.write(
            "testlib.h",
            format!("#ifndef _TESTLIB_H_\n#define _TESTLIB_H_\n{body}\n#endif\n"),
        );
    };
    let include = "#include \"testlib.h\"\n";
    let check = |expected: &str| {
        let main = r#"int main() { fprintf(stderr, "%s %d", HOW, VALUE); return 1; }"#;
        desk.write("check.cpp", format!("{include}{main}{}", edit()));
        desk.json("run sum a.cpp --checker check.cpp")
            .gets("WA")
            .says(expected);
    };
    write_testlib(5);
    assert_eq!(build(&desk, include, ""), "plain 5");
    assert_eq!(settle(&desk), 0);
    check("plain 5");
    assert_eq!(settle(&desk), 1);
    check("fast 5");
    assert_eq!(build(&desk, include, ""), "plain 5");
    write_testlib(6);
    check("plain 6");
    assert_eq!(settle(&desk), 2);
}

#[test]
#[ignore = "needs g++"]
fn the_real_header_gives_the_verdicts_and_messages_of_a_cold_build() {
    let desk = Desk::with_sums(1);
    let write = |name: &str, body: &str| {
        desk.write(
            name,
            format!("{INCLUDE}using namespace std;\nint main() {{ {body} }}"),
        );
    };
    write("first.cpp", "cout << 2;");
    desk.json("run sum first.cpp").gets("AC");
    assert_eq!(settle(&desk), 1);
    write(
        "right.cpp",
        "map<int, int> m; cin >> m[0] >> m[1]; cout << m[0] + m[1];",
    );
    write("asserts.cpp", "assert(false);");
    write("typo.cpp", "list<int> l; sort(l.begin(), l.end());");
    let [fast, cold] = ["", "--cold"].map(|flag| {
        let line = format!("run sum right.cpp asserts.cpp typo.cpp --lang cpp20 {flag}");
        desk.json(&line).gets("AC RE CE").results()
    });
    assert_eq!(fast[2]["message"], cold[2]["message"]);
}
