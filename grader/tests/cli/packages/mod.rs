//! Packages in other judges' formats. In most, case `n` has the input `n` and the answer `2n`.

mod added_files;
mod archives;
mod cms;
mod damage;
mod dmoj;
mod heuristic;
mod hydro;
mod lemon;
pub mod library_checker;
mod luogu;
mod sinol;
mod tps;
mod verification;

mod kattis;
mod kattis_programs;
mod kattis_scoring;
pub mod polygon;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::support::{Desk, Outcome, column};

const NEW: &str = "problem_format_version: 2025-09\n";

/// A solution that does on input `n` what the `n`th letter says: Accept, Wrong, Time out, cRash or Memory.
fn actor(desk: &Desk, name: &str, acts: &str) {
    let body = format!(
        r#"int n; if (scanf("%d", &n) != 1) return 9;
        char act = n <= {} ? "{acts}"[n - 1] : 'A';
        if (act == 'T') while (clock() < 20 * CLOCKS_PER_SEC) {{}}
        if (act == 'R') return 1;
        if (act == 'M') for (volatile char *p = malloc(1 << 28), *end = p + (1 << 28); p < end; p += 4096) *p = 1;
        printf("%d\n", act == 'W' ? -1 : 2 * n);"#,
        acts.len()
    );
    desk.c(name, &body);
}

/// The Kattis package `p`, with a time limit of 0.1 s and these cases below data/, numbered from 1.
pub fn kattis(manifest: &str, cases: &str) -> Desk {
    let desk = Desk::new();
    desk.write("p/problem.yaml", manifest);
    desk.write("p/.timelimit", "0.1\n");
    for (name, n) in cases.split_whitespace().zip(1..) {
        desk.write(&format!("p/data/{name}.in"), format!("{n}\n"));
        desk.write(&format!("p/data/{name}.ans"), format!("{}\n", 2 * n));
    }
    desk
}

fn link(desk: &Desk, name: &str, target: impl AsRef<Path>) {
    std::fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
    judge_base::os::symlink(target, desk.path(name)).unwrap();
}

/// One field of the first result's cases, as in `"AC WA"`.
fn of_cases(outcome: &Outcome, field: &str) -> String {
    column(&outcome.cases(), field).join(" ")
}

fn scores(outcome: &Outcome) -> Vec<f64> {
    outcome
        .results()
        .iter()
        .map(|result| result["score"].as_f64().unwrap())
        .collect()
}

/// The solutions that did not get their labels.
fn unexpected(outcome: &Outcome) -> String {
    let results: Vec<_> = outcome
        .results()
        .into_iter()
        .filter(|result| result["as_expected"] != true)
        .collect();
    column(&results, "solution").join(" ")
}

/// Everything under a folder, with its time of change and content.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (std::time::SystemTime, Vec<u8>)> {
    let paths = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let state = |path: &Path| {
        (
            path.symlink_metadata().unwrap().modified().unwrap(),
            std::fs::read(path).unwrap_or_default(),
        )
    };
    paths.map(|path| (path.clone(), state(&path))).collect()
}

type ZipWriter = zip::ZipWriter<std::io::Cursor<Vec<u8>>>;

/// An archive of a folder, whose names start with `prefix`. More may be added.
pub fn zip_of(desk: &Desk, folder: &str, prefix: &str) -> ZipWriter {
    let (mut zip, options) = (
        ZipWriter::new(Default::default()),
        zip::write::SimpleFileOptions::default(),
    );
    for entry in walkdir::WalkDir::new(desk.path(folder))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
    {
        let name = format!("{prefix}{}", entry.relative_path().display());
        if let Ok(target) = entry.path().read_link() {
            zip.add_symlink(name, target.to_str().unwrap(), options)
                .unwrap();
        } else if entry.path().is_file() {
            zip.start_file(name, options).unwrap();
            zip.write_all(&std::fs::read(entry.path()).unwrap())
                .unwrap();
        }
    }
    zip
}

pub fn bytes_of(zip: ZipWriter) -> Vec<u8> {
    zip.finish().unwrap().into_inner()
}
