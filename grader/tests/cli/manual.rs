//! The manual tells the truth: its commands run, its links lead somewhere, and it names every key and field.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::packages::library_checker;
use crate::support::{Desk, JUDGE, Outcome, SUM, repository};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut pages: Vec<PathBuf> = docs.chain([repository().join("README.md")]).collect();
    pages.sort();
    pages
}

fn read(page: &str) -> String {
    fs::read_to_string(repository().join("docs").join(page)).unwrap()
}

fn shell_blocks(page: &str) -> String {
    page.split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}

fn shell(desk: &Desk, script: &str) -> Outcome {
    let path = format!(
        "{}:{}",
        Path::new(JUDGE).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", script])
        .current_dir(desk.path(""));
    Outcome::of(
        shell
            .env("PATH", path)
            .env("XDG_CACHE_HOME", desk.cache())
            .env("XDG_CONFIG_HOME", desk.path("../config"))
            .env_remove("GITHUB_ACTIONS"),
    )
}

/// The headings of `judge --help`, each with the names of its commands.
fn command_groups(desk: &Desk) -> Vec<(String, Vec<String>)> {
    let help = desk.judge("--help").exits(0).stdout;
    let groups = help
        .split("\n\n")
        .filter(|part| part.starts_with("For "))
        .map(|part| {
            let (heading, lines) = part.split_once(":\n").unwrap();
            // A description's second line is indented further, and so gives an empty name.
            let names = lines.lines().filter_map(|line| line[2..].split(' ').next());
            let names = names.filter(|name| !name.is_empty()).map(str::to_owned);
            (heading.to_owned(), names.collect())
        });
    let groups: Vec<_> = groups.collect();
    assert!(!groups.is_empty(), "{help}");
    groups
}

pub fn command_names(desk: &Desk) -> Vec<String> {
    let groups = command_groups(desk).into_iter();
    groups.flat_map(|(_, names)| names).collect()
}

#[test]
fn the_readme_groups_the_commands_as_the_help_does() {
    let readme = read("../README.md");
    let sections: Vec<&str> = readme
        .split("\n## ")
        .filter(|section| section.starts_with("For "))
        .collect();
    let mut groups = command_groups(&Desk::new());
    groups.retain(|(heading, _)| heading != "For everyone");
    assert_eq!(sections.len(), groups.len());
    for (section, (heading, names)) in sections.iter().zip(groups) {
        assert_eq!(section.lines().next().unwrap(), heading);
        for name in names {
            assert!(section.contains(&format!("judge {name}")), "{name}");
        }
    }
}

#[test]
fn every_way_to_ask_for_help_gives_the_same_help() {
    let desk = Desk::new();
    let help = |line: &str| desk.judge(line).exits(0).stdout;
    assert_eq!(help("help"), help("--help"));
    assert_eq!(desk.judge("").exits(2).stderr, help("--help"));
    for name in command_names(&desk) {
        let own = help(&format!("help {name}"));
        assert!(own.contains(&format!("Usage: judge {name}")), "{own}");
        assert_eq!(own, help(&format!("{name} --help")));
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("../README.md");
    let tables = readme.split_once("\n## Manual\n").unwrap().1;
    for page in pages().iter().filter(|page| !page.ends_with("README.md")) {
        let link = format!("](docs/{})", page.file_name().unwrap().display());
        assert!(tables.contains(&link), "{link}");
    }
}

/// The words in a picture of a run, without those that depend on the machine.
fn words_in_picture(svg: &str) -> Vec<&str> {
    let texts = svg.split('<').filter_map(|part| part.split_once('>'));
    let words: Vec<&str> = texts.flat_map(|it| it.1.split_whitespace()).collect();
    let is_measured = |after: &str| ["ms", "MiB"].contains(&after);
    let kept = (0..words.len()).filter(|&index| {
        let before = index.checked_sub(1).map_or("", |it| words[it]);
        let after = words.get(index + 1).copied().unwrap_or("");
        before != "sandbox:" && (before == "/" || !is_measured(after))
    });
    kept.map(|index| words[index]).collect()
}

#[test]
#[ignore = "needs g++ and python3"]
fn the_picture_shows_what_judge_prints() {
    let script = repository().join("docs/draw_run.py");
    let drawn = Outcome::of(Command::new("python3").arg(script).arg(JUDGE));
    let drawn = drawn.exits(0).says("4000000000").stdout;
    assert_eq!(
        words_in_picture(&read("run.svg")),
        words_in_picture(&drawn),
        "draw it again with docs/draw_run.py"
    );
}

/// The lines of `judge` commands in every page and every `--help`, in order.
fn examples(desk: &Desk) -> Vec<String> {
    let blocks: String = pages()
        .iter()
        .filter(|page| !page.ends_with("tutorial.md"))
        .map(|page| shell_blocks(&fs::read_to_string(page).unwrap()))
        .collect();
    let mut lines: Vec<String> = blocks
        .lines()
        .filter(|line| line.starts_with("judge "))
        .map(str::to_owned)
        .collect();
    for name in command_names(desk) {
        let help = desk.judge(&format!("{name} --help")).exits(0).stdout;
        let own = help
            .split_once("\nExample")
            .unwrap_or_else(|| panic!("`{name} --help` has no example"))
            .1;
        lines.extend(
            own.lines()
                .filter_map(|line| line.strip_prefix("  judge "))
                .map(|line| format!("judge {}", line.split("  ").next().unwrap())),
        );
    }
    lines
}

#[test]
fn the_tutorial_works_from_top_to_bottom() {
    let desk = Desk::new();
    let outcome = shell(&desk, &shell_blocks(&read("tutorial.md")))
        .exits(0)
        .says("3 of 3 solutions as expected");
    let screen = outcome.stdout + &outcome.stderr;
    let warnings = Vec::from_iter(screen.lines().filter(|line| line.contains("warning")));
    let are_of_the_export = warnings.iter().all(|line| line.contains("DOMjudge"));
    assert!(warnings.len() == 2 && are_of_the_export, "{warnings:?}");
    let saved = fs::read_dir(desk.path("testdata/add/secret"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let saved: Vec<PathBuf> = saved
        .filter(|path| {
            path.to_string_lossy().contains("/stress-") && path.extension().unwrap() == "in"
        })
        .collect();
    assert!(fs::read_to_string(&saved[0]).unwrap().starts_with("25\n"));
}

/// The files that the manual shows in blocks marked `file=NAME`, and the class of the teacher's guide.
fn files_of_the_guides() -> Desk {
    let desk = Desk::new();
    for page in pages() {
        for block in fs::read_to_string(page).unwrap().split("```") {
            let (head, content) = block.split_once('\n').unwrap_or_default();
            if let Some((_, name)) = head.split_once(" file=") {
                desk.write(name, content);
            }
        }
    }
    for (case, number) in [
        ("sample/1", 1),
        ("small/1", 2),
        ("large/1", 3),
        ("large/2", -4),
    ] {
        desk.case(
            &format!("sum/{case}"),
            format!("1\n{number}\n"),
            format!("{number}\n"),
        );
    }
    for (person, function) in [("Ann Lee_1", "int"), ("Bob Ray_2", "abs")] {
        desk.write(
            &format!("{person}_assignsubmission_file/sol.py"),
            format!("input()\nprint({function}(sum(map(int, input().split()))))\n"),
        );
    }
    desk.write(
        "sheet.csv",
        "Identifier,Full name,Grade,Maximum grade\nParticipant 1,Ann Lee,,10\nParticipant 2,Bob Ray,,10\n",
    );
    shell(
        &desk,
        "python3 -m zipfile -c lab.zip *_assignsubmission_file",
    )
    .exits(0);
    desk
}

#[test]
#[ignore = "needs python3"]
fn the_guides_show_what_their_commands_print() {
    let desk = files_of_the_guides();
    let without_level = |text: &str| text.replace("sandbox: partial", "sandbox: full");
    for page in ["grading.md", "eval.md"].map(read) {
        let (before, after) = page.split_once("```\n\n```text\n").unwrap();
        let command = before.rsplit("```sh\n").next().unwrap();
        let printed = shell(&desk, &format!("exec 2>&1\n{command}"))
            .exits(0)
            .stdout;
        assert_eq!(without_level(&printed), after.split("```").next().unwrap());
    }
}

/// Every name that the examples use. Most stand for the small problem that `judge new` makes.
fn stage() -> Desk {
    let desk = files_of_the_guides();
    desk.write("valid.py", "input()\n");
    library_checker::write_problem(&desk, "yosupo/sample/twice");
    desk.write("lib/.verify-helper/config.toml", "");
    let mark = "#define PROBLEM \"https://judge.yosupo.jp/problem/twice\"";
    desk.write("lib/a.test.cpp", library_checker::printing(mark, "2 * n"));
    for name in ["sol.py", "b.py", "brute.py"] {
        desk.write(name, "input()\nprint(sum(map(int, input().split())))\n");
    }
    let script = r#"
        judge new maze && judge new walk
        cd problems/maze
        printf '[[group]]\nname = "large"\n' >> problem.toml
        sed -i 's|^\[cases\]|&\n"large/random-1" = "30 1000000000 9"|' problem.toml
        cd ../..
        judge gen
        mv problems/walk/solutions/wrong_answer/{overflow,visited_start}.c
        for name in sol a old new fast; do cp problems/maze/solutions/accepted/sum.c $name.cpp; done
        cp sol.cpp sol.c
        cp sol.cpp b.cpp
        mkdir b && cp testdata/maze/sample/* b && printf '2\n40 2\n' > big.in && echo 42 > big.ans
        cp -r testdata/maze tests
        mkdir -p library class/ann tests/sum home/.local/{lib/python3.13,share/bash-completion/completions} home/.config/fish/completions
        cp tests/sample/* tests/sum
        for name in maze sum; do cp sol.cpp class/ann/$name.cpp; done
        mkdir -p late/cy && cp sol.py late/cy/sum.py
        mkdir -p contest/a/{data/secret,submissions/accepted}
        echo 'name: A' > contest/a/problem.yaml
        cp tests/sample/1.in contest/a/data/secret/ && cp tests/sample/1.out contest/a/data/secret/1.ans
        cp sol.cpp contest/a/submissions/accepted/
        (cd contest/a && python3 -m zipfile -c ../../package.zip *)
        echo '{"task_id": "a", "solution": "input(); print(sum(map(int, input().split())))"}' > samples.jsonl
        echo '{"task_id": "a", "entry_point": "f", "test": "assert f()"}' | gzip > HumanEval.jsonl.gz
        echo '{"task_id": 1, "code": "f = 1", "test_list": ["assert f"]}' > mbpp.jsonl
        judge run maze --json run.json
        for shard in 1 2; do judge check --shard $shard/2 --json shard-$shard.json; done
        git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test
        git branch -M main && git update-ref refs/remotes/origin/main HEAD"#;
    shell(&desk, script).exits(0);
    desk
}

#[test]
#[ignore = "needs g++, python3 and git"]
fn every_example_runs() {
    let desk = stage();
    // The tests of watching, listening and the cluster start these as the servers that they are.
    let runs_to_an_end = |line: &String| {
        !["--watch", "--nats", "| man", "judge listen", "judge serve"]
            .iter()
            .any(|part| line.contains(part))
    };
    for line in examples(&desk).into_iter().filter(runs_to_an_end) {
        let line = line
            .split(" #")
            .next()
            .unwrap()
            .replace("~/", "home/")
            .replace(" --for 30s", " --for 1s");
        // A user would type these.
        let line = match line.trim_end() {
            "judge try b.cpp" => format!("{line} < big.in"),
            "judge add b.cpp" => format!("{line} --answer big.ans < big.in"),
            _ => line,
        };
        let is_stress = line.starts_with("judge stress");
        let outcome = shell(
            &desk,
            &format!("{line}{}", if is_stress { " --for 1s" } else { "" }),
        );
        assert!(
            outcome.code == Some(0) || (is_stress && outcome.code == Some(1)),
            "{line}\n{outcome:#?}"
        );
    }
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', ',', ':', '.', '+', '#'], "")
            };
            let leads_there = fs::read_to_string(target).is_ok_and(|target| {
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                heading.is_empty() || headings.any(|line| slug(line) == heading)
            });
            if !leads_there {
                broken.push(format!("{link} in {}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn field_names(value: &Value, names: &mut Vec<String>) {
    names.extend(
        value
            .as_object()
            .into_iter()
            .flat_map(|object| object.keys().cloned()),
    );
    let inner = value
        .as_object()
        .into_iter()
        .flat_map(|object| object.values())
        .chain(value.as_array().into_iter().flatten());
    inner.for_each(|value| field_names(value, names));
}

#[test]
fn every_field_and_key_is_documented() {
    let (desk, mut names) = (Desk::new(), Vec::new());
    desk.judge("new add").exits(0);
    desk.write("class/ann/add.c", "");
    for person in ["ann", "bob", "cy"] {
        desk.write(&format!("copies/{person}/add.c"), SUM.repeat(2));
    }
    desk.write("copies/dan/add.txt", "");
    desk.write(
        "samples.jsonl",
        r#"{"task_id": "add", "solution": "", "language": "c"}"#,
    );
    for command in [
        "eval . samples.jsonl --shard 1/1",
        "check",
        "try --problem add --case sample -- cat",
        "compare add sum sum --for 0.1s",
        "stress add overflow",
        "submit add overflow",
        "grade class",
        "similar copies",
        "grade class",
        "audit add --for 10s",
    ] {
        field_names(&desk.json(command).report(), &mut names);
    }
    let page = read("reports.md");
    // These are keys of maps.
    names.retain(|name| !["1", "CE", "add"].contains(&name.as_str()));
    assert!(names.len() > 100);
    names
        .iter()
        .for_each(|name| assert!(page.contains(&format!("`{name}`")), "{name}"));

    // The error for an unknown key lists the known ones.
    let page = read("problems.md") + &read("languages.md");
    for (file, table) in [
        ("problems/add/problem.toml", "[[group]]"),
        ("problems/add/problem.toml", ""),
        ("judge.toml", ""),
        ("judge.toml", "[languages.c]"),
    ] {
        desk.write(file, format!("{table}\nqqqqqqqqqqqq = 1\n"));
        let error = desk.judge("run add").exits(2).stderr;
        let keys: Vec<&str> = error
            .split_once("choose from: ")
            .unwrap()
            .1
            .split([',', ' ', '\n'])
            .filter(|key| !["", "and"].contains(key))
            .collect();
        let is_described = |key| {
            ["`KEY`", "[KEY]", "[KEY."]
                .iter()
                .any(|form| page.contains(&form.replace("KEY", key)))
        };
        keys.iter()
            .for_each(|key| assert!(is_described(key), "{key}"));
    }
}

#[test]
fn completions_and_manual_pages_cover_every_command() {
    let desk = Desk::new();
    shell(
        &desk,
        "judge completions bash > judge.bash; source judge.bash; complete -p judge",
    )
    .exits(0);
    desk.judge("manual").exits(0).says(".TH judge 1");
    desk.judge("manual pages").exits(0);
    for name in command_names(&desk) {
        assert!(desk.read("judge.bash").contains(&format!("judge,{name})")));
        assert!(
            desk.read(&format!("pages/judge-{name}.1"))
                .contains("Example")
        );
    }
}
