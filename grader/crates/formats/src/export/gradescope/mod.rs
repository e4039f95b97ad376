//! Puts problems in judge's own layout together with judge itself, as an autograder for Gradescope.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Parcel, Tree};

/// Each language that the autograder can install, with its command and its Ubuntu packages.
const PACKAGES: [(&str, &str, &str); 8] = [
    ("c", "gcc", "gcc libc6-dev"),
    ("cpp", "g++", "g++"),
    ("python", "python3", "python3"),
    ("java", "javac", "default-jdk-headless"),
    ("javascript", "node", "nodejs"),
    ("go", "go", "golang-go"),
    ("pascal", "fpc", "fp-compiler"),
    ("rust", "rustc", "rustc"),
];
/// The languages that are installed whatever the problems use.
const USUAL: [&str; 3] = ["c", "cpp", "python"];

/// Returns the files of the autograder. `judge` is the executable that goes into it.
pub fn assemble(problems: Vec<(&Parcel, Tree)>, judge: &Path) -> Tree {
    let mut tree = Tree::default();
    let mut families = BTreeSet::from(USUAL);
    for (parcel, files) in problems {
        let solutions = parcel.solutions.iter().map(|solution| &solution.program);
        let programs = solutions.chain(&parcel.checker).chain(&parcel.interactor);
        families.extend(programs.filter_map(|program| Some(program.language.as_ref()?.family())));
        tree.nest(Path::new("problems").join(&parcel.problem.name), files);
    }
    let wanted = PACKAGES
        .iter()
        .filter(|(family, ..)| families.contains(family));
    let needs = String::from_iter(
        wanted.map(|(_, command, packages)| format!("need {command} {packages}\n")),
    );
    tree.add(
        "setup.sh",
        include_str!("setup.sh").replace("# judge export lists the languages here.\n", &needs),
    );
    tree.add("run_autograder", include_str!("run_autograder"));
    tree.add("results.py", include_str!("results.py"));
    tree.copy("judge", judge, true);
    tree
}
