//! The settings of each format of problem.
//!
//! A file in packages/ describes one sound package. It starts with the names of the files whose
//! content does not matter, and a name may lead into a zip. Each file that is to be damaged
//! follows a line `==> NAME`.

use std::path::Path;

use judge_base::error::Result;
use judge_formats::{Loader, Workspace};
use judge_model::problem::Problem;
use judge_model::report::{CaseResult, ResultCollector};
use judge_model::verdict::Verdict;

use crate::{Desk, survives, zip_of_names, zipped};

/// Scores a solution that fails every third case, which uses all the indexes of a problem's groups.
fn score(problem: &Problem) {
    assert!(
        problem
            .scoring
            .is_sound(problem.cases.iter().map(|case| case.group))
    );
    let mut collector = ResultCollector::new(problem, false);
    for (index, case) in problem.cases.iter().enumerate() {
        let result = CaseResult {
            verdict: [Verdict::Ac, Verdict::Ac, Verdict::Wa][index % 3],
            score: case.settings.max_score,
            ..CaseResult::of(case)
        };
        collector.record(index, result);
    }
    assert_eq!(collector.finish().cases.len(), problem.cases.len());
}

fn load(loader: &Loader<'_>, path: &Path) -> Result<()> {
    loader.load(path.to_str().unwrap())?.iter().for_each(score);
    Ok(())
}

/// Damages each file of a package in turn. `folder` is the one that is loaded.
fn check(description: &str, folder: &str) {
    let desk = Desk::new();
    let description = description.replace("\r\n", "\n");
    let mut parts = description.split("==> ");
    let mut archived = Vec::new();
    for name in parts.next().unwrap().split_whitespace() {
        match name.split_once(".zip/") {
            Some((archive, inner)) => {
                archived.push((inner, &b"1\n"[..]));
                desk.write(&format!("{archive}.zip"), zipped(archived.clone()))
            }
            None => desk.write(name, "1\n"),
        };
    }
    let files = Vec::from_iter(parts.map(|part| part.split_once('\n').unwrap()));
    for (name, content) in &files {
        desk.write(name, content);
    }
    let mut refusals = 0;
    for (name, content) in files {
        eprintln!("damaging {name}");
        refusals += survives(content, 60, |copy| {
            desk.write(name, copy);
            if name == Workspace::FILE {
                Workspace::around(&desk.root)?;
            }
            let loaded = load(&desk.loader(), &desk.root.join(folder));
            if let Err(error) = &loaded {
                assert!(
                    error.file.is_some() || error.message.contains("desk"),
                    "it names no file: {error}"
                );
            }
            loaded
        });
        desk.write(name, content);
    }
    assert!(refusals >= 10, "the damage was too mild to test anything");
}

macro_rules! packages {
    ($($name:ident: $folder:literal,)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("packages/", stringify!($name), ".txt")), $folder);
        }
    )*};
}

packages! {
    cms: "p",
    cms_cases: "p",
    cms_stored: "p",
    dmoj: "p",
    dmoj_patterns: "p",
    heuristic: "p",
    hydro: "p",
    hydro_ini: "p",
    kattis: "p",
    kattis_legacy: "p",
    lemon: "p",
    library_checker: "problems/math/p",
    luogu: "p",
    native: "problems/p",
    polygon: "p",
    sinol: "abc",
    tps: "p",
    tps_export: "p",
    verification: "lib",
}

#[test]
fn the_names_of_plain_tests() {
    let desk = Desk::new();
    for names in [
        "1.in\n1.out\n02.in\n02.ans\nsample/a.in\nsample/a.out\nbig/10\nbig/10.a\nchecker.cpp",
        "input/input1.txt\noutput/output1.txt\ninput/input2.txt\noutput/output2.txt",
        "p.in.1a\np.out.1a\np.in.2\np.out.2",
    ] {
        survives(names, 60, |names| {
            load(
                &desk.loader(),
                &desk.write("p.zip", zip_of_names(names, "p")),
            )
        });
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (name, start, opening) in [
        ("problem.xml", "<problem>", "<a>"),
        ("problem.toml", "a = ", "["),
        ("problem.toml", "a = ", "{a = "),
        ("problem.yaml", "a: ", "["),
        ("problem.yaml", "a:\n", "- "),
        ("config.yaml", "time: ", "{a: "),
        ("p.cdf", "{\"contestTitle\": \"c\", \"a\": ", "["),
    ] {
        let desk = Desk::new();
        desk.write(
            &format!("p/{name}"),
            format!("{start}{}", opening.repeat(50_000)),
        );
        desk.write("p/data/1.in", "");
        let error = load(&desk.loader(), &desk.root.join("p")).unwrap_err();
        assert!(error.to_string().contains(name), "{name}: {error}");
    }
}
