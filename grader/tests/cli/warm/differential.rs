//! Runs odd programs warm and cold, and compares all that judge reports of them but the figures.

use serde_json::{Value, json};

use super::{IS_WARM, system_path};
use crate::isolation::place::{Place, places};

/// The programs, each after a line `### NAME`.
const PROGRAMS: &str = include_str!("odd_programs.txt");

/// Returns the verdict, the message with the exit code, the output and standard error of each case.
fn observe(place: &Place, programs: &[String], flags: &str) -> Vec<Vec<Value>> {
    let outcome = place.run(&format!("t -j 1 -t 10s {flags} {}", programs.join(" ")));
    let essence = |case: &Value| {
        let text = json!([case["verdict"], case["message"], case["detail"]["printed"]]).to_string();
        // Below the full level, each sandbox has a folder with a random name.
        let mut parts = text.split("judge-sandbox-");
        let first = parts.next().unwrap().to_owned();
        let same = parts.fold(first, |all, part| all + part.get(6..).unwrap_or_default());
        let mut value: Value = serde_json::from_str(&same).unwrap();
        assert!(
            value[2].is_object(),
            "the case must fail, so that its output is kept: {case}"
        );
        value.take()
    };
    let of_program = |result: &Value| {
        result["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(essence)
            .collect()
    };
    outcome.results().iter().map(of_program).collect()
}

fn assert_same_both_ways(place: &Place, programs: &[String]) {
    // The fourth run that asks for the same imports finds them loaded.
    (1..=4).for_each(|n| {
        place.case(
            &format!("t/sample{n}"),
            "1 2\r\nsecond \u{e9}\n3 4 5\n",
            "never\n",
        )
    });
    let (warm, cold) = (
        observe(place, programs, ""),
        observe(place, programs, "--cold"),
    );
    let mut differences = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        assert_eq!(warm[index].len(), 4, "{program} must compile");
        if let Some((warm, cold)) = warm[index]
            .iter()
            .zip(&cold[index])
            .find(|(warm, cold)| warm != cold)
        {
            differences.push(format!("{program}\nwarm: {warm}\ncold: {cold}"));
        }
    }
    // The program that tells the two apart shows that the others could have differed.
    assert!(
        differences.len() == 1 && differences[0].starts_with("control.py"),
        "{}",
        differences.join("\n\n")
    );
}

#[test]
#[ignore = "needs Python and numpy"]
fn odd_programs_do_the_same_warm_and_cold() {
    for mut place in places().filter(|place| place.user.is_none()) {
        // To try another CPython, name its folder of executables in this variable.
        let other = std::env::var("JUDGE_TESTS_PYTHON_PATH").map(|path| ("PATH", path));
        place.environment.push(other.unwrap_or(system_path()));
        let mut programs = vec!["control.py".to_owned()];
        place.write("control.py", format!("print({IS_WARM})"));
        for section in PROGRAMS.split("### ").skip(1) {
            let (name, source) = section.split_once('\n').unwrap();
            place.write(name, source);
            // A folder's other files are the modules of its `main.py`.
            match name.split_once('/') {
                None => programs.push(name.into()),
                Some((_, "main.py")) => programs.push(name.into()),
                Some(_) => {}
            }
        }
        for (name, source) in [
            (
                "bom.py",
                &b"\xef\xbb\xbfprint(ascii('\xc3\xa9'))\r\n1 / 0\r\n"[..],
            ),
            (
                "latin.py",
                b"# coding: latin-1\nprint(ascii('\xe9'))\n1 / 0 # \xe9\n",
            ),
            (
                "a b \u{e9}.py",
                b"import sys\nprint(ascii(sys.argv))\n1 / 0",
            ),
        ] {
            place.write(name, source);
            programs.push(shell_words::quote(name).into());
        }
        assert_same_both_ways(&place, &programs);
    }
}
