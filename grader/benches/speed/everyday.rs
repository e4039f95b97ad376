//! The work that people wait for most: compilers, interpreters, interactors and time-outs.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::race::{Race, command};
use crate::workloads;

const PYTHON: &str = "/usr/bin/python3";
const PYTHON_SUM: &str = "a, b = map(int, input().split())\nprint(a + b)\n";

const CPP_SUM: &str = "#include <bits/stdc++.h>
using namespace std;
int main() {
    vector<long> numbers(2);
    for (long &number : numbers) cin >> number;
    cout << accumulate(numbers.begin(), numbers.end(), 0L) << endl;
}
";

const ASKER: &str = r#"#include <stdio.h>
int main(void) {
    for (int n = 0, reply; n < 50000; n++) {
        printf("%d\n", n); fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != n + 1) return 1;
    }
}"#;
const INTERACTOR: &str = r#"#include <stdio.h>
int main(void) {
    for (int n = 0, query; n < 50000; n++) {
        if (scanf("%d", &query) != 1 || query != n) return 1;
        printf("%d\n", query + 1); fflush(stdout);
    }
    fputs("ok", stderr);
}"#;

fn write(folder: &Path, name: &str, content: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn edit_cpp(folder: &Path) {
    workloads::sums(folder, "sums", 1);
    let edits = Cell::new(0);
    let edit = || {
        write(
            folder,
            "a.cpp",
            &format!("{CPP_SUM}int edit = {};", edits.replace(edits.get() + 1)),
        )
    };
    let sanitizers = "-std=gnu++20 -O1 -g -fsanitize=address,undefined";
    let by_hand = |flags: &str| format!("g++ {flags} a.cpp -o a && ./a < sums/1.in");
    let race = Race::new(folder, "edit a C++ solution, to its verdict", 7)
        .before_each(&edit)
        .shell("g++ -O2, C++20", "g++", &by_hand("-O2 -std=gnu++20"))
        .shell("g++ -O2", "g++", &by_hand("-O2"))
        .judge("judge", "run sums a.cpp")
        .cold_judge("run sums a.cpp");
    wait_for_headers(folder, 1);
    race.run();
    let race = Race::new(folder, "the same with --debug", 5)
        .before_each(&edit)
        .shell("g++ with sanitizers", "g++", &by_hand(sanitizers))
        .judge("judge", "run sums a.cpp --debug");
    wait_for_headers(folder, 2);
    race.run();
}

/// judge has run once when it entered a race, and has left a header to be made in the background.
fn wait_for_headers(folder: &Path, count: usize) {
    for _ in 0..600 {
        let entries = fs::read_dir(folder.join("cache/judge")).unwrap().flatten();
        let is_header = |entry: &fs::DirEntry| {
            entry.file_name().to_string_lossy().starts_with("header-")
                && entry.path().join("header.h.gch").exists()
        };
        if entries.filter(is_header).count() >= count {
            return;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("no precompiled header was made");
}

pub fn python(folder: &Path) {
    python_cases(folder, "1,000 cases of a Python a+b", PYTHON_SUM);
}

pub fn numpy(folder: &Path) {
    python_cases(
        folder,
        "the same with numpy",
        &format!("import numpy\n{PYTHON_SUM}"),
    );
}

fn python_cases(folder: &Path, title: &str, source: &str) {
    workloads::sums(folder, "sums", 1000);
    write(folder, "a.py", source);
    Race::new(folder, title, 3)
        .bare_spawn(workloads::runs(folder, &[PYTHON, "./a.py"], 1000))
        .judge("judge", "run sums a.py")
        .run();
}

pub fn class(folder: &Path) {
    workloads::sums(folder, "sums", 3);
    let mut runs = Vec::new();
    for person in 0..300 {
        let name = format!("./class/person{person}/sums.py");
        write(folder, &name, &format!("person = {person}\n{PYTHON_SUM}"));
        runs.extend(workloads::runs(folder, &[PYTHON, &name], 3));
    }
    let empty_cache = || drop(fs::remove_dir_all(folder.join("cache")));
    Race::new(folder, "grade 300 Python programs on 3 cases", 5)
        .before_each(&empty_cache)
        .bare_spawn(runs)
        .judge("judge", "grade class sums")
        .run();
}

pub fn interaction(folder: &Path) {
    workloads::compile(folder, "asker", ASKER);
    workloads::compile(folder, "interactor", INTERACTOR);
    write(folder, "talk/1.in", "1\n");
    let by_hand = "rm -f pipe; mkfifo pipe; ./asker < pipe | ./interactor > pipe 2> /dev/null";
    let arguments = "run talk ./asker --interactor ./interactor";
    Race::new(folder, "an interaction of 50,000 exchanges", 15)
        .shell("plain pipes", "mkfifo", by_hand)
        .judge("judge", arguments)
        .cold_judge(arguments)
        .run();
}

pub fn time_outs(folder: &Path) {
    workloads::sums(folder, "sums", 1);
    let mut arguments = String::from("run sums -t 0.5s");
    for number in 0..20 {
        let source =
            format!("int main(void) {{ for (volatile unsigned n = {number};; n++) {{}} }}");
        write(folder, &format!("{number}.c"), &source);
        arguments += &format!(" {number}.c");
    }
    Race::new(folder, "20 programs that time out at 0.5 s", 3)
        .with_failures()
        .ideal("0.5 s × 20 ÷ 2", Duration::from_secs(5))
        .judge("judge", &arguments)
        .run();
}

/// Prints how many inputs a second `judge stress` tries, with a Python generator and brute force.
pub fn stress(folder: &Path) {
    write(folder, "brute.py", PYTHON_SUM);
    let generator = "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randrange(10**9), random.randrange(10**9))";
    write(folder, "gen.py", generator);
    println!("stress with a Python generator and brute force");
    let other = std::env::var("OTHER_JUDGE").map(|other| ("judge, other", other));
    for (name, judge) in [("judge", env!("CARGO_BIN_EXE_judge").into())]
        .into_iter()
        .chain(other)
    {
        let line = "stress sum.c --generator gen.py --reference brute.py -j 2 --for 10s";
        let mut stress = command(folder, &judge);
        let output = stress
            .args(line.split(' '))
            .stdout(Stdio::piped())
            .output()
            .unwrap();
        assert!(output.status.success());
        let screen = String::from_utf8_lossy(&output.stdout);
        let rate = screen.split(['(', ')']).nth(1).unwrap();
        println!("  {name:20}{rate}");
    }
}
