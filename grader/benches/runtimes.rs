//! Measures what judge's flags for the Java, Node.js and Go run-times cost, against each run-time's own defaults.
//!
//! `cargo bench --bench runtimes` needs a JDK, Node.js and Go. Each figure is a ratio of CPU times from one run.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROUNDS: usize = 3;
const LIMITS: [&str; 3] = ["128M", "256M", "1G"];
/// Each program makes 10 million small objects, and keeps only the latest of them: as many as its input says.
const KEPT_OBJECTS: [u32; 2] = [64, 200_000];

/// A file's name, its source, and the judge.toml that runs it with no flags of judge's.
const PROGRAMS: [(&str, &str, &str); 4] = [
    (
        "A.java",
        "class A { static Object[] kept; public static void main(String[] args) {
            kept = new Object[new java.util.Scanner(System.in).nextInt()];
            for (int i = 0; i < 10000000; i++) kept[i % kept.length] = new long[8]; } }",
        "languages.java.run = 'java -XX:+UseSerialGC {class}'",
    ),
    (
        "a.js",
        "const kept = new Array(Number(require('fs').readFileSync(0, 'utf8')));
        for (let i = 0; i < 1e7; i++) kept[i % kept.length] = [i, i, i, i];",
        "languages.javascript.run = 'node {main}'",
    ),
    // This one makes its objects as whole trees, which are costly if they outlive the young generation.
    (
        "trees.js",
        "const size = Math.min(Number(require('fs').readFileSync(0, 'utf8')), 1 << 15);
        const tree = n => n ? { left: tree(n >> 1), right: tree(n - 1 >> 1) } : null;
        for (let made = 0; made < 1e7; made += size) tree(size);",
        "languages.javascript.run = 'node {main}'",
    ),
    (
        "a.go",
        "package main\nimport \"fmt\"\nvar kept [][]int64
        func main() { var n int; fmt.Scan(&n); kept = make([][]int64, n)
            for i := 0; i < 10000000; i++ { kept[i%n] = make([]int64, 8) } }",
        "languages.go.run = '{exe}'",
    ),
];

fn cpu_ms(folder: &Path, settings: &str, file: &str, limit: &str) -> f64 {
    fs::write(folder.join("judge.toml"), settings).unwrap();
    let mut judge = Command::new(env!("CARGO_BIN_EXE_judge"));
    judge.args([
        "run", "tests", file, "-t", "30s", "-m", limit, "--json", "-",
    ]);
    let output = judge
        .current_dir(folder)
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .env("XDG_CONFIG_HOME", folder.join("config"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    report["results"][0]["cases"][0]["cpu_ms"].as_f64().unwrap()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("tests")).unwrap();
    fs::write(folder.join("tests/1.out"), "").unwrap();
    println!(
        "| Program | Objects kept | Defaults | {} |",
        LIMITS.join(" | ")
    );
    for (file, source, defaults) in PROGRAMS {
        fs::write(folder.join(file), source).unwrap();
        for kept in KEPT_OBJECTS {
            fs::write(folder.join("tests/1.in"), kept.to_string()).unwrap();
            let (mut plain, mut limited) = (f64::INFINITY, [f64::INFINITY; LIMITS.len()]);
            for _ in 0..ROUNDS {
                plain = plain.min(cpu_ms(folder, defaults, file, "8G"));
                for (best, limit) in limited.iter_mut().zip(LIMITS) {
                    *best = best.min(cpu_ms(folder, "", file, limit));
                }
            }
            let ratios = limited.map(|time| format!("{:.2}×", time / plain));
            println!(
                "| {file} | {kept} | {plain:.0} ms | {} |",
                ratios.join(" | ")
            );
        }
    }
}
