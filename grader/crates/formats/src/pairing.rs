//! Pairs inputs with answers by their names alone, in the layouts that judges and contests publish.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::role_words::{self, Reading, Role};

#[derive(Default)]
pub struct Pair<'a> {
    pub name: String,
    pub inputs: Vec<&'a Path>,
    pub answers: Vec<&'a Path>,
}

impl<'a> Pair<'a> {
    fn files(&self) -> impl Iterator<Item = &'a Path> {
        self.inputs.iter().chain(&self.answers).copied()
    }
}

pub struct Paired<'a> {
    /// In natural order. Each has an input.
    pub pairs: Vec<Pair<'a>>,
    /// The files that look like test data and are in no pair.
    pub unpaired: Vec<&'a Path>,
}

fn role_of(word: &str) -> Option<Role> {
    match word.to_ascii_lowercase().as_str() {
        "in" | "inp" | "input" => Some(Role::Input),
        "out" | "ou" | "output" | "ans" | "answer" | "ok" | "expected" => Some(Role::Answer),
        _ => None,
    }
}

fn role_of_folder(name: &str) -> Option<Role> {
    let name = name.strip_prefix("test_").unwrap_or(name);
    role_of(name).or_else(|| role_of(name.strip_suffix(['s', 'S'])?))
}

/// Splits `out12a` into the answer's role and `12a`.
fn role_and_number(text: &str) -> Option<(Role, &str)> {
    let (word, number) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    Some((role_of(word.trim_end_matches(['.', '-', '_']))?, number))
}

/// Finds the role in `1_in` or `sample_input_1`. Short words such as `in` count only at the end.
fn role_among_words(name: &str) -> Option<(Role, String)> {
    if let Some((stem, word)) = name.rsplit_once(['_', '-'])
        && let Some(role) = role_of(word)
    {
        return Some((role, stem.to_owned()));
    }
    name.split_inclusive(['_', '-']).find_map(|word| {
        let role = role_of(
            word.strip_suffix(['_', '-'])
                .filter(|word| word.len() >= "input".len())?,
        )?;
        Some((role, name.replacen(word, "", 1)))
    })
}

fn without_txt(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("txt"))
        .map(|(stem, _)| stem)
}

/// A file's role as its name tells it, and the name without the part that tells.
fn read_name(name: &str) -> (Option<Role>, String) {
    let (name, is_txt) = without_txt(name).map_or((name, false), |stem| (stem, true));
    let parts: Vec<&str> = name.split('.').collect();
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let is_plain = is_txt || parts.len() == 1;
    let told = match parts[..] {
        // 1.in, 01.a, t.ou1
        [ref stem @ .., extension] if !stem.is_empty() => {
            (role_of(extension)
                .or(matches!(extension, "a" | "A" | "sol" | "SOL").then_some(Role::Answer)))
            .map(|role| (role, stem.join(".")))
            .or_else(|| {
                role_and_number(extension)
                    .map(|(role, number)| (role, format!("{}.{number}", stem.join("."))))
            })
        }
        _ => None,
    };
    let told = told.or_else(|| match parts[..] {
        ["I" | "i", number] if is_number(number) => Some((Role::Input, number.to_owned())),
        ["O" | "o", number] if is_number(number) => Some((Role::Answer, number.to_owned())),
        // t.in.1a, input.1
        [ref stem @ .., word, number] if is_number(number) => {
            Some((role_of(word)?, [stem, &[number]].concat().join(".")))
        }
        _ if !is_plain => None,
        // input.txt, input00.txt, 1_input.txt, sample_input_1.txt
        _ => (role_of(name)
            .map(|role| (role, ""))
            .or_else(|| role_and_number(name)))
        .map(|(role, rest)| (role, rest.to_owned()))
        .or_else(|| role_among_words(name).filter(|_| is_txt)),
    });
    told.map_or_else(
        || (None, name.to_owned()),
        |(role, rest)| (Some(role), rest),
    )
}

/// Whether files `NAME.in` and `NAME.out` would stay inside their folder, and be found there as the case `NAME`.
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

pub fn is_test_name(path: &Path) -> bool {
    read_name(&super::file_name(path)).0.is_some()
}

/// Where a file lies. A folder such as `in` or `output` tells a role and is no part of the case's name.
struct Place {
    role: Option<Role>,
    folders: Vec<String>,
    file_name: String,
}

impl Place {
    fn of(path: &Path) -> Self {
        let mut place = Self {
            role: None,
            folders: Vec::new(),
            file_name: super::file_name(path),
        };
        for folder in path
            .parent()
            .into_iter()
            .flatten()
            .map(|folder| folder.to_string_lossy())
        {
            match role_of_folder(&folder) {
                Some(told) => place.role = place.role.or(Some(told)),
                None => place.folders.push(folder.into_owned()),
            }
        }
        place
    }

    /// The file's role and the name of its case. A name that is in both `in` and `out` tells no role.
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
        (
            role.or(self.role),
            if parts.is_empty() {
                "input".into()
            } else {
                parts.join("/")
            },
        )
    }
}

pub fn pair(files: &[PathBuf]) -> Paired<'_> {
    let mut cases: BTreeMap<String, Pair<'_>> = BTreeMap::new();
    let (mut answers, mut untold) = (Vec::new(), BTreeMap::new());
    let places: Vec<Place> = files.iter().map(|file| Place::of(file)).collect();
    let sorted_by_folder: BTreeSet<_> = places
        .iter()
        .filter_map(|place| Some((place.role?, &place.folders, &place.file_name)))
        .collect();
    for (file, place) in files.iter().map(PathBuf::as_path).zip(&places) {
        let is_under = |role| sorted_by_folder.contains(&(role, &place.folders, &place.file_name));
        match place.read(place.role.is_some() && is_under(Role::Input) && is_under(Role::Answer)) {
            (Some(Role::Input), name) => cases.entry(name).or_default().inputs.push(file),
            (Some(Role::Answer), name) => answers.push((name, file)),
            (None, name) => drop(untold.insert(name, file)),
        }
    }
    let by_lower_case: BTreeMap<String, String> = cases
        .keys()
        .map(|name| (name.to_lowercase(), name.clone()))
        .collect();
    let mut folders_of_bare_inputs = BTreeSet::new();
    for (mut name, answer) in answers {
        if !cases.contains_key(&name) {
            if let Some(other_case) = by_lower_case.get(&name.to_lowercase()) {
                name.clone_from(other_case);
            } else if let Some(input) = untold.remove(&name) {
                // Polygon's `01` beside `01.a`, or an input beside a folder of answers.
                folders_of_bare_inputs.insert(input.parent());
                cases.entry(name.clone()).or_default().inputs.push(input);
            }
        }
        if let Some(case) = cases.get_mut(&name) {
            case.answers.push(answer);
        }
    }
    // Among such inputs, another bare number is one whose answer is missing.
    for (name, file) in untold {
        if folders_of_bare_inputs.contains(&file.parent())
            && super::file_name(file)
                .bytes()
                .all(|byte| byte.is_ascii_digit())
        {
            cases.entry(name).or_default().inputs.push(file);
        }
    }
    pair_by_words(files, &mut cases);
    // A lone input.txt beside real cases is somebody's scratch file.
    if cases.len() > 1
        && cases.get("input").is_some_and(|case| {
            case.answers.is_empty() && case.inputs[0].extension().is_some_and(|end| end == "txt")
        })
    {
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

/// Among the files that are in no whole case yet, pairs those whose paths differ only in a word for their role.
fn pair_by_words<'a>(files: &'a [PathBuf], cases: &mut BTreeMap<String, Pair<'a>>) {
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
    let (mut inputs, mut answers) = (Vec::new(), BTreeMap::<String, BTreeSet<&Path>>::new());
    for file in left {
        for (rank, reading) in role_words::readings(file).into_iter().enumerate() {
            match reading.role {
                Role::Input => inputs.push((rank, reading, file)),
                Role::Answer => _ = answers.entry(reading.key).or_default().insert(file),
            }
        }
    }
    inputs.sort_by_key(|(rank, ..)| *rank);
    let without_digits = |reading: &Reading| reading.key.replace(|c: char| c.is_ascii_digit(), "");
    let (mut found, mut taken, mut series) = (Vec::new(), HashSet::new(), HashSet::new());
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
            pair.inputs[0].display().to_string()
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

    /// Each pair as `name: inputs = answers`.
    fn pairs(files: &str) -> Vec<String> {
        let files: Vec<PathBuf> = files.split(' ').map(PathBuf::from).collect();
        let show = |files: &[&Path]| {
            files
                .iter()
                .map(|file| file.display().to_string())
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
