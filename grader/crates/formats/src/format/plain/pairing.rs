//! Pairs inputs with answers by their names alone, in the layouts that judges and contests publish.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::file_names::{Role, read_name, role_of_folder, without_txt};
use super::role_words::{self, Reading};
use crate::shared::files::file_name;
use judge_base::text;

/// The files of one case.
#[derive(Default)]
pub struct Pair<'a> {
    /// The name of the case.
    pub name: String,
    /// The files that could be its input. There is usually one.
    pub inputs: Vec<&'a Path>,
    /// The files that could be its answer. There is usually one, but there may be none.
    pub answers: Vec<&'a Path>,
}

impl<'a> Pair<'a> {
    fn files(&self) -> impl Iterator<Item = &'a Path> {
        self.inputs.iter().chain(&self.answers).copied()
    }
}

/// The cases that a list of files makes, and the files that are left over.
pub struct Paired<'a> {
    /// The cases, in natural order. Each has an input.
    pub pairs: Vec<Pair<'a>>,
    /// The files that look like test data and are in no pair.
    pub unpaired: Vec<&'a Path>,
}

/// Whether files `NAME.in` and `NAME.out` would stay inside their folder, and be found there as the
/// case `NAME`.
pub fn is_case_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty() && !judge_base::litter::is_litter(part) && !part.contains(char::is_control)
    };
    let files = ["in", "out"].map(|extension| PathBuf::from(format!("{name}.{extension}")));
    name.split('/').all(is_plain)
        && pair(&files)
            .pairs
            .iter()
            .any(|pair| pair.name == name && !pair.answers.is_empty())
}

/// Whether a file's name says that it is an input or an answer.
pub fn is_test_name(path: &Path) -> bool {
    read_name(&file_name(path)).0.is_some()
}

/// Whether a file is in a folder with a name such as `in` or `output`.
pub fn is_in_role_folder(path: &Path) -> bool {
    Place::of(path).role.is_some()
}

/// A file's path, split into the parts that matter for pairing.
struct Place {
    /// The role that the first folder with a name such as `in` or `output` gives to the file.
    role: Option<Role>,
    /// The folders that give no role. Only they are part of the case's name.
    folders: Vec<String>,
    file_name: String,
}

impl Place {
    fn of(path: &Path) -> Self {
        let mut place = Self {
            role: None,
            folders: Vec::new(),
            file_name: file_name(path),
        };
        for folder in path
            .parent()
            .into_iter()
            .flatten()
            .map(|folder| folder.to_string_lossy())
        {
            match role_of_folder(&folder) {
                Some(role) => place.role = place.role.or(Some(role)),
                None => place.folders.push(folder.into_owned()),
            }
        }
        place
    }

    /// The file's role and the name of its case.
    ///
    /// `has_twin` says that the same name is in both an input folder and an answer folder. The name
    /// then gives no role.
    fn read(&self, has_twin: bool) -> (Option<Role>, String) {
        let name = self.file_name.as_str();
        let (role, stem) = if has_twin {
            (None, without_txt(name).unwrap_or(name).into())
        } else {
            read_name(name)
        };
        let parts: Vec<&str> = self
            .folders
            .iter()
            .chain([&stem])
            .map(String::as_str)
            .filter(|part| !part.is_empty())
            .collect();
        let case_name = if parts.is_empty() {
            "input".into()
        } else {
            parts.join("/")
        };
        (role.or(self.role), case_name)
    }
}

/// The cases that have been found so far, by name.
type Cases<'a> = BTreeMap<String, Pair<'a>>;

/// Sorts files into cases. The paths are relative to the folder of tests.
pub fn pair(files: &[PathBuf]) -> Paired<'_> {
    let mut cases = pair_by_layouts(files);
    pair_by_words(files, &mut cases);
    // An input.txt with no answer beside real cases is somebody's scratch file.
    let is_scratch = |case: &Pair<'_>| {
        case.answers.is_empty() && case.inputs[0].extension().is_some_and(|end| end == "txt")
    };
    if cases.len() > 1 && cases.get("input").is_some_and(is_scratch) {
        cases.remove("input");
    }
    let used: HashSet<&Path> = cases.values().flat_map(Pair::files).collect();
    let mut unpaired: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    unpaired.retain(|file| !used.contains(file) && role_words::looks_like_test_data(file));
    let mut pairs: Vec<Pair<'_>> = cases
        .into_iter()
        .map(|(name, pair)| Pair { name, ..pair })
        .collect();
    for pair in &mut pairs {
        pair.inputs.sort();
        pair.answers.sort();
    }
    pairs.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    unpaired.sort();
    Paired { pairs, unpaired }
}

/// Pairs the files whose names follow one of the published layouts.
fn pair_by_layouts(files: &[PathBuf]) -> Cases<'_> {
    let mut cases = Cases::new();
    let mut answers = Vec::new();
    let mut without_role = BTreeMap::new();
    let places: Vec<Place> = files.iter().map(|file| Place::of(file)).collect();
    let in_role_folders: BTreeSet<_> = places
        .iter()
        .filter_map(|place| Some((place.role?, &place.folders, &place.file_name)))
        .collect();
    for (file, place) in files.iter().map(PathBuf::as_path).zip(&places) {
        let is_under = |role| in_role_folders.contains(&(role, &place.folders, &place.file_name));
        let has_twin = place.role.is_some() && is_under(Role::Input) && is_under(Role::Answer);
        match place.read(has_twin) {
            (Some(Role::Input), name) => cases.entry(name).or_default().inputs.push(file),
            (Some(Role::Answer), name) => answers.push((name, file)),
            (None, name) => {
                without_role.insert(name, file);
            }
        }
    }
    let by_lower_case: BTreeMap<String, String> = cases
        .keys()
        .map(|name| (name.to_lowercase(), name.clone()))
        .collect();
    let mut folders_of_bare_inputs = BTreeSet::new();
    for (mut name, answer) in answers {
        if !cases.contains_key(&name) {
            if let Some(other_spelling) = by_lower_case.get(&name.to_lowercase()) {
                name.clone_from(other_spelling);
            } else if let Some(input) = without_role.remove(&name) {
                // This is an input such as Polygon's `01` beside `01.a`, or one beside a folder of
                // answers.
                folders_of_bare_inputs.insert(input.parent());
                cases.entry(name.clone()).or_default().inputs.push(input);
            }
        }
        if let Some(case) = cases.get_mut(&name) {
            case.answers.push(answer);
        }
    }
    // Beside such inputs, any other file whose name is a bare number is an input whose answer is
    // missing.
    for (name, file) in without_role {
        if folders_of_bare_inputs.contains(&file.parent())
            && file_name(file).bytes().all(|byte| byte.is_ascii_digit())
        {
            cases.entry(name).or_default().inputs.push(file);
        }
    }
    cases
}

/// Pairs the files whose paths differ only in a word for their role. It leaves alone the cases that
/// have an answer.
fn pair_by_words<'a>(files: &'a [PathBuf], cases: &mut Cases<'a>) {
    let whole: HashSet<&Path> = cases
        .values()
        .filter(|case| !case.answers.is_empty())
        .flat_map(Pair::files)
        .collect();
    let mut left: Vec<&Path> = files
        .iter()
        .map(PathBuf::as_path)
        .filter(|file| !whole.contains(file))
        .collect();
    left.sort();
    let mut inputs = Vec::new();
    let mut answers: BTreeMap<String, BTreeSet<&Path>> = BTreeMap::new();
    for file in left {
        for (rank, reading) in role_words::readings(file).into_iter().enumerate() {
            match reading.role {
                Role::Input => inputs.push((rank, reading, file)),
                Role::Answer => {
                    answers.entry(reading.key).or_default().insert(file);
                }
            }
        }
    }
    inputs.sort_by_key(|(rank, ..)| *rank);
    let without_digits = |reading: &Reading| reading.key.replace(|c: char| c.is_ascii_digit(), "");
    let mut found = Vec::new();
    let mut taken = HashSet::new();
    let mut series = HashSet::new();
    for (_, reading, input) in &inputs {
        let is_free = |file: &&Path| file != input && !taken.contains(file);
        let own: Vec<&Path> = answers
            .get(&reading.key)
            .into_iter()
            .flatten()
            .copied()
            .filter(is_free)
            .collect();
        if !own.is_empty() && taken.insert(*input) {
            taken.extend(&own);
            series.insert(without_digits(reading));
            found.push(Pair {
                name: reading.name.clone(),
                inputs: vec![input],
                answers: own,
            });
        }
    }
    for case in cases.values_mut() {
        case.inputs.retain(|input| !taken.contains(input));
    }
    cases.retain(|_, case| !case.inputs.is_empty());
    // An input that differs from a paired one only in its number is one whose answer is missing.
    taken.extend(cases.values().flat_map(Pair::files));
    for (_, reading, input) in &inputs {
        if series.contains(&without_digits(reading))
            && !cases.contains_key(&reading.name)
            && taken.insert(*input)
        {
            found.push(Pair {
                name: reading.name.clone(),
                inputs: vec![input],
                answers: Vec::new(),
            });
        }
    }
    for pair in found {
        let name = if cases.contains_key(&pair.name) {
            text::slashed(pair.inputs[0])
        } else {
            pair.name
        };
        let case = cases.entry(name).or_default();
        case.inputs.extend(pair.inputs);
        case.answers.extend(pair.answers);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs the files in a list with spaces between them, and shows each pair as
    /// `name: inputs = answers`.
    fn pairs(files: &str) -> Vec<String> {
        let files: Vec<PathBuf> = files.split(' ').map(PathBuf::from).collect();
        let show = |files: &[&Path]| {
            files
                .iter()
                .map(text::slashed)
                .collect::<Vec<_>>()
                .join(" ")
        };
        pair(&files)
            .pairs
            .iter()
            .map(|pair| {
                format!(
                    "{}: {} = {}",
                    pair.name,
                    show(&pair.inputs),
                    show(&pair.answers)
                )
            })
            .collect()
    }

    #[test]
    fn published_layouts_pair_up() {
        for (input, answer, name) in [
            ("test/sample-1.in", "test/sample-1.out", "test/sample-1"),
            ("1.in", "1.ans", "1"),
            ("T1.IN", "t1.OUT", "T1"),
            ("1.in.txt", "1.out.txt", "1"),
            ("input/input00.txt", "output/output00.txt", "00"),
            ("test_in/big.txt", "test_out/big.txt", "big"),
            ("in/01_hand.txt", "out/01_hand.txt", "01_hand"),
            ("in/max_ans.txt", "out/max_ans.txt", "max_ans"),
            ("in/hand.in", "out/hand.in", "hand.in"),
            ("in/input_check.txt", "out/input_check.txt", "input_check"),
            ("sample_input_1.txt", "sample_output_1.txt", "sample_1"),
            ("input-big.txt", "output-big.txt", "big"),
            ("01", "01.A", "01"),
            ("t1.in", "t1.sol", "t1"),
            ("a/in/x", "a/out/x", "a/x"),
            ("x.txt", "out/x.txt", "x"),
            ("I.1", "O.1", "1"),
            ("t.in.1a", "t.out.1a", "t.1a"),
            ("t.dummy.in.1", "t.dummy.out.1", "t.dummy.1"),
            ("t.in1", "t.ou1", "t.1"),
            ("in/abc1a.in", "out/abc1a.out", "abc1a"),
            ("tests/01", "tests/01.a", "tests/01"),
            ("7/input.txt", "7/output.txt", "7"),
            ("input.txt", "output.txt", "input"),
            ("3_input.txt", "3_output.txt", "3"),
            ("in1.in", "in1.out", "in1"),
            ("v1.2.in", "v1.2.out", "v1.2"),
            ("add_input0.txt", "add_output0.txt", "add_0"),
            ("007.dat", "007.ans", "007"),
            ("big.dat", "big.res", "big"),
            ("in_huge.txt", "out_huge.txt", "huge"),
            ("t-in-2", "t-out-2", "t-2"),
            ("case1Input.txt", "case1Expected.txt", "case1"),
            ("addin3.txt", "addout3.txt", "add3"),
            ("input_4.txt", "expected_output_4.txt", "4"),
            ("5.stdin", "5.stdout", "5"),
            ("5.in", "5.exp", "5"),
            ("in6.in", "out6.out", "6"),
            ("test7.txt", "answer7.txt", "7"),
            ("Add_In8.TXT", "add_out8.txt", "Add_8"),
            ("my_inputs/input9.txt", "my_outputs/output9.txt", "my/9"),
            ("input1.csv", "output1.csv", "1.csv"),
            ("样例_in_1.txt", "样例_out_1.txt", "样例_1"),
        ] {
            assert_eq!(
                pairs(&format!("{answer} README.md sol.cpp in2post.py {input}")),
                [format!("{name}: {input} = {answer}")]
            );
        }
    }

    #[test]
    fn an_input_of_a_series_without_its_answer_is_not_dropped() {
        assert_eq!(
            pairs("1.dat 1.ans 2.dat"),
            ["1: 1.dat = 1.ans", "2: 2.dat = "]
        );
    }

    #[test]
    fn two_layouts_with_the_same_numbers_stay_apart() {
        assert_eq!(
            pairs("1.in 1.out 1_in 1_out"),
            ["1: 1.in = 1.out", "1_in: 1_in = 1_out"]
        );
    }

    #[test]
    fn only_unused_files_that_look_like_test_data_are_named() {
        let data = ["2.in.gz", "3.dat", "4.txt", "in_big.txt", "stdout"];
        let others = "1.in 1.out README.txt notes.txt input.md output.md read_input.py read_output.py out.json run2.json \
            Makefile CMakeLists.txt main.cpp sol2.o main";
        let files: Vec<PathBuf> = others.split(' ').chain(data).map(PathBuf::from).collect();
        let paired = pair(&files);
        assert_eq!(
            (paired.pairs.len(), paired.unpaired),
            (1, data.map(Path::new).to_vec())
        );
    }

    #[test]
    fn cases_come_in_natural_order() {
        assert_eq!(
            pairs("10.in 2.in 1.in 1.out"),
            ["1: 1.in = 1.out", "2: 2.in = ", "10: 10.in = "]
        );
    }

    #[test]
    fn names_that_differ_in_case_stay_apart() {
        assert_eq!(
            pairs("a.in A.in a.out A.out"),
            ["A: A.in = A.out", "a: a.in = a.out"]
        );
    }

    #[test]
    fn a_bare_input_without_its_answer_is_not_dropped() {
        assert_eq!(pairs("01 01.a 02"), ["01: 01 = 01.a", "02: 02 = "]);
    }
}
