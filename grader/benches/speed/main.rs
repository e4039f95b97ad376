//! How judge's speed compares with the floor and with other graders. docs/performance.md has the method.
//!
//! `cargo bench --bench speed [-- WORKLOAD...]`. bubblewrap and online-judge-tools take part if they are on PATH.

mod everyday;
mod race;
mod workloads;

use std::path::Path;

use race::Race;

type Workload = (&'static str, fn(&Path));

const WORKLOADS: [Workload; 13] = [
    ("edit", everyday::edit_cpp),
    ("python", everyday::python),
    ("numpy", everyday::numpy),
    ("class", everyday::class),
    ("interaction", everyday::interaction),
    ("timeouts", everyday::time_outs),
    ("stress", everyday::stress),
    ("cases", many_cases),
    ("scale", ten_times_the_cases),
    ("equal", equal_integers),
    ("spaces", other_white_space),
    ("floats", other_digits),
    ("one", one_case),
];

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    for (name, run) in WORKLOADS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            let folder = tempfile::tempdir().expect("a temporary folder");
            workloads::compile_solutions(folder.path());
            run(folder.path());
        }
    }
}

const XARGS: &str = r#"ls sums/*.in | xargs -P 2 -n 1 sh -c '$0 < "$1" | cmp -s - "${1%.in}.out"'"#;
const BWRAP: &str = "bwrap --unshare-all --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
                     --proc /proc --dev /dev --ro-bind sum /sum /sum";

fn many_cases(folder: &Path) {
    workloads::sums(folder, "sums", 1000);
    Race::new(folder, "1,000 a+b cases", 15)
        .bare_spawn(workloads::runs(folder, &["./sum"], 1000))
        .spawn_and_compare(workloads::runs(folder, &["./sum"], 1000))
        .judge("judge", "run sums ./sum")
        .judge("judge, from source", "run sums sum.c")
        .shell("xargs + cmp", "xargs", &format!("{XARGS} ./sum"))
        .shell("bubblewrap + cmp", "bwrap", &format!("{XARGS} '{BWRAP}'"))
        .online_judge_tools("-c ./sum -d sums")
        .run();
}

fn ten_times_the_cases(folder: &Path) {
    workloads::sums(folder, "few", 1000);
    workloads::sums(folder, "many", 10_000);
    Race::new(folder, "10,000 against 1,000 cases", 5)
        .judge("1,000", "run few ./sum")
        .judge("10,000", "run many ./sum")
        .run();
}

fn equal_integers(folder: &Path) {
    workloads::integers(folder, "big", "\n");
    Race::new(folder, "100 MB of equal integers", 15)
        .shell(
            "solution | cmp",
            "cmp",
            "./copy < big/1.in | cmp - big/1.out",
        )
        .judge("judge", "run big ./copy")
        .online_judge_tools("-c ./copy -d big")
        .run();
}

fn other_white_space(folder: &Path) {
    workloads::integers(folder, "big", " \n");
    Race::new(folder, "100 MB that differs in white space", 5)
        .judge("judge", "run big ./copy")
        .online_judge_tools("-c ./copy -d big --ignore-spaces-and-newlines")
        .run();
}

fn other_digits(folder: &Path) {
    workloads::floats(folder, "big");
    Race::new(folder, "50 MB of floats with other digits", 5)
        .judge("judge", "run big ./copy --tolerance 1e-6")
        .online_judge_tools("-c ./copy -d big -e 1e-6")
        .run();
}

fn one_case(folder: &Path) {
    workloads::sums(folder, "sums", 1);
    Race::new(folder, "one case, whole command", 41)
        .shell(
            "solution | cmp",
            "cmp",
            "./sum < sums/1.in | cmp - sums/1.out",
        )
        .judge("judge", "run sums ./sum")
        .shell(
            "bubblewrap | cmp",
            "bwrap",
            &format!("{BWRAP} < sums/1.in | cmp - sums/1.out"),
        )
        .online_judge_tools("-c ./sum -d sums")
        .run();
}
