//! Zip archives, and contests of folders and archives.

use zip::write::SimpleFileOptions;

use super::*;

fn package() -> Desk {
    let desk = kattis("name: Double\n", "sample/1 secret/2");
    ["in", "ans"].iter().for_each(|end| {
        link(
            &desk,
            &format!("p/data/secret/3.{end}"),
            format!("../sample/1.{end}"),
        )
    });
    link(&desk, "p/problem.pdf", "../../nowhere.pdf");
    actor(&desk, "p/submissions/accepted/a.c", "");
    desk
}

#[test]
fn an_archive_is_judged_with_or_without_a_folder_in_it() {
    let desk = package();
    for (name, prefix) in [
        ("flat.zip", ""),
        ("wrapped.kpp", "any/"),
        ("windows.ZIP", "any\\"),
    ] {
        desk.write(name, bytes_of(zip_of(&desk, "p", prefix)));
        let before = snapshot(&desk.path(""));
        let outcome = desk.json(&format!("check {name}")).exits(0);
        assert_eq!(of_cases(&outcome, "name"), "sample/1 secret/2 secret/3");
        assert_eq!(
            outcome.results()[0]["problem"],
            name.split('.').next().unwrap()
        );
        assert_eq!(snapshot(&desk.path("")), before);
    }
    desk.write("tests.zip", bytes_of(zip_of(&desk, "p/data/sample", "")));
    desk.judge("run tests.zip -- echo 3")
        .exits(1)
        .says("judge run tests.zip --case 1");
}

#[test]
fn programs_see_neither_an_archive_nor_what_it_unpacks_to() {
    let desk = package();
    desk.write("p.zip", bytes_of(zip_of(&desk, "p", "")));
    desk.judge("list p.zip").exits(0);
    let answer = snapshot(&desk.cache())
        .into_keys()
        .find(|path| path.ends_with("secret/2.ans"))
        .unwrap();
    let (around, own) = (
        desk.cache().parent().unwrap().to_owned(),
        desk.path("p/problem.yaml"),
    );
    for (file, verdict) in [(answer, "RE"), (desk.path("p.zip"), "RE"), (own, "WA")] {
        desk.c(
            "peek.c",
            &format!("return !fopen(\"{}\", \"r\");", file.display()),
        );
        desk.json(&format!(
            "run p.zip peek.c --allow-read {}",
            around.display()
        ))
        .gets(verdict);
    }
}

#[test]
fn nothing_in_an_archive_leads_out_of_it() {
    let desk = package();
    let (options, outside) = (SimpleFileOptions::default(), desk.path("outside"));
    desk.write("outside/kept", "");
    let absolute = outside.to_str().unwrap();
    let before = snapshot(&outside);
    for (link, file, message) in [
        (None, "../escaped".to_owned(), "leads out of the archive"),
        (
            None,
            "data\\..\\..\\escaped".to_owned(),
            "leads out of the archive",
        ),
        (
            None,
            format!("{absolute}/escaped"),
            "leads out of the archive",
        ),
        (None, "deep/".repeat(50) + "file", "at most 40 deep"),
        (
            Some(absolute),
            "other".to_owned(),
            "the link `door` leads out",
        ),
        (
            Some("../.."),
            "other".to_owned(),
            "the link `door` leads out",
        ),
        (
            Some(absolute),
            "door/escaped".to_owned(),
            "cannot be unpacked: `door`",
        ),
    ] {
        let mut zip = zip_of(&desk, "p", "");
        link.iter()
            .for_each(|target| zip.add_symlink("door", target, options).unwrap());
        zip.start_file(&file, options).unwrap();
        desk.write("p.zip", bytes_of(zip));
        desk.judge("check p.zip")
            .exits(2)
            .says("p.zip: ")
            .says(message);
    }
    assert_eq!(snapshot(&outside), before);
    assert!(
        !snapshot(&desk.cache())
            .keys()
            .any(|path| path.ends_with("escaped") || path.ends_with("1.in"))
    );
}

/// Rewrites the unpacked size that each file's headers declare.
fn declaring(mut zip: Vec<u8>, size: u32) -> Vec<u8> {
    for (signature, offset) in [(b"PK\x03\x04", 22), (b"PK\x01\x02", 24)] {
        for at in memchr::memmem::find_iter(&zip.clone(), signature) {
            zip[at + offset..][..4].copy_from_slice(&size.to_le_bytes());
        }
    }
    zip
}

#[test]
fn an_archive_keeps_within_the_caps() {
    let desk = package();
    let honest = bytes_of(zip_of(&desk, "p", ""));
    desk.write("large.zip", declaring(honest.clone(), 3 << 30));
    desk.judge("check large.zip").exits(2).says("at most 8 GiB");
    desk.write("lying.zip", declaring(honest, 1));
    desk.judge("check lying.zip")
        .exits(2)
        .says("cannot be unpacked");
    let mut many = ZipWriter::new(Default::default());
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    (0..=100_000).for_each(|number| many.start_file(number, options).unwrap());
    desk.write("many.zip", bytes_of(many));
    desk.judge("check many.zip")
        .exits(2)
        .says("at most 100000 files");
}

#[test]
fn a_folder_of_packages_and_archives_is_a_contest() {
    let desk = package();
    desk.write("contest/b.zip", bytes_of(zip_of(&desk, "p", "")));
    desk.write("contest/final/b.zip", bytes_of(zip_of(&desk, "p", "")));
    desk.write(
        "contest/slides.zip",
        bytes_of(zip_of(&desk, "p/submissions", "")),
    );
    desk.write("contest/tools/notes.txt", "");
    std::fs::rename(desk.path("p"), desk.path("contest/a")).unwrap();
    for command in ["check", "run"] {
        let outcome = desk.json(&format!("{command} contest")).exits(0);
        assert_eq!(
            column(&outcome.results(), "problem"),
            ["a", "b.zip", "final/b.zip"]
        );
    }
    desk.judge("list contest/")
        .exits(0)
        .says("final/b.zip")
        .says("Double");
    desk.judge("run contest -- true")
        .exits(1)
        .says("judge run contest/final/b.zip --case sample/1");
    desk.judge("compare contest a.c a.c")
        .exits(2)
        .says("holds several problems");

    desk.write(
        "whole.zip",
        bytes_of(zip_of(&desk, "contest/a", "round/a/")),
    );
    desk.judge("run whole.zip -- true")
        .exits(1)
        .says("judge run whole.zip/a --case sample/1");
    desk.json("run whole.zip/a").exits(0);
    desk.write("nested.zip", bytes_of(zip_of(&desk, "contest", "")));
    desk.judge("check nested.zip")
        .exits(2)
        .says("nested.zip/b.zip: judge does not support an archive within an archive");

    desk.write("contest/c.zip", "half a download");
    desk.write("contest/a/problem.yaml", "type: submit-answer");
    desk.judge("check contest")
        .exits(2)
        .says("2 problems of contest cannot be loaded")
        .says("c.zip")
        .says("submit-answer");
}

#[test]
fn a_workspace_may_hold_packages_but_an_archive_no_workspace_problem() {
    let desk = package();
    desk.write("judge.toml", "problems = \".\"\n");
    assert_eq!(
        column(&desk.json("check").exits(0).results(), "problem"),
        ["p"]
    );
    desk.write("own/problem.toml", "reference = { cargo = \"anything\" }\n");
    desk.write("own.zip", bytes_of(zip_of(&desk, "own", "")));
    desk.judge("run own.zip")
        .exits(2)
        .says("does not support problem.toml in an archive");
}
