//! The scoreboard of a class, in each format.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use super::statuses;
use crate::shipping::wrong_on;
use crate::support::{Desk, SUM, column};

fn sheet(desk: &Desk, name: &str) -> Vec<String> {
    let text = desk.read(name);
    let text = text.strip_prefix('\u{feff}').expect("a byte-order mark");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes());
    reader
        .records()
        .map(|record| Vec::from_iter(&record.unwrap()).join("|"))
        .collect()
}

#[test]
fn a_class_is_ranked_alike_in_every_report() {
    let desk = Desk::with_sums(4);
    desk.case("Twice/1", "4 4\n", "8\n");
    desk.c("class/ann/sum.c", &wrong_on(2));
    desk.c("class/bob/SUM/Sum.c", SUM);
    desk.c("class/bob/twice.c", SUM);
    desk.c("class/cy/sum/sum.c", &wrong_on(2));
    desk.write("class/cy/twice.c", "int main() { oops }");
    for litter in [
        "__MACOSX/ann/._sum.c",
        ".DS_Store",
        "ann/._sum.c",
        "ann/sum.c~",
        "bob/__MACOSX/sum.c",
    ] {
        desk.write(&format!("class/{litter}"), "\0\u{5}litter");
    }
    let graded = desk
        .judge("grade class sum Twice --json all.json --csv all.csv --html all.html")
        .exits(0);
    let graded = graded.never_says("warning").says("missing: ann/Twice");
    let lines: Vec<String> = graded
        .stdout
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
        .collect();
    assert_eq!(
        lines[2..5],
        [
            "1 bob 200 100 AC 100 AC",
            "2 ann 75 75 WA 0 missing",
            "2 cy 75 75 WA 0 CE"
        ]
    );
    assert_eq!(
        sheet(&desk, "all.csv"),
        [
            "person|sum|Twice|total|rank|sum verdict|Twice verdict",
            "bob|100|100|200|1|AC|AC",
            "ann|75|0|75|2|WA|missing",
            "cy|75|0|75|2|WA|CE"
        ]
    );
    let page = desk.read("all.html");
    let people: Vec<&str> = page.split(r#"<section class="person""#).skip(1).collect();
    assert_eq!(people.len(), 3);
    assert!(
        people[1].contains("ann/sum.c") && people[1].contains("Diff") && people[2].contains("oops")
    );
    for link in page
        .split(r##"href="#"##)
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap())
    {
        assert!(
            link.is_empty() || page.contains(&format!(r#"id="{link}""#)),
            "{link}"
        );
    }
    let again = desk
        .judge("report all.json --csv again.csv --html again.html")
        .exits(0);
    assert_eq!(again.stdout, graded.stdout);
    assert_eq!(
        (desk.read("again.csv"), desk.read("again.html")),
        (desk.read("all.csv"), page)
    );

    desk.judge("run sum class/ann/sum.c --csv run.csv").exits(1);
    assert_eq!(
        sheet(&desk, "run.csv"),
        [
            "solution|sum|total|rank|sum verdict",
            "class/ann/sum.c|75|75|1|WA"
        ]
    );
}

#[test]
fn a_judge_error_is_never_a_zero_and_stops_nobody_else() {
    let desk = Desk::with_sums(2);
    desk.write(
        "judge.toml",
        "[languages.odd]\nextensions = [\"odd\"]\nrun = \"no-such-tool {main}\"\n",
    );
    // It fails on the output 0, and rejects 1.
    desk.c(
        "check.c",
        r#"int n; fscanf(fopen(argv[2], "r"), "%d", &n); return n == 0 ? 3 : n == 1;"#,
    );
    desk.c("class/ann/sum.c", SUM);
    desk.write("class/bob/sum.odd", "code");
    desk.c(
        "class/cy/sum.c",
        r#"int a; scanf("%d", &a); printf("%d\n", a == 1);"#,
    );
    desk.write("class/di/sum.c", "x");
    fs::File::options()
        .write(true)
        .open(desk.path("class/di/sum.c"))
        .unwrap()
        .set_len(33 << 20)
        .unwrap();
    let graded = desk
        .json("grade class sum --checker check.c --csv all.csv --html all.html --feedback pages")
        .exits(3);
    assert_eq!(statuses(&graded), ["ann AC", "bob JE", "cy WA", "di JE"]);
    // The others could still tie with ann, so no format gives her a rank.
    let mut rows = graded.stderr.lines().map(str::split_whitespace);
    assert!(rows.any(|row| row.eq(["?", "ann", "100", "100", "AC"])));
    assert!(
        desk.read("all.html")
            .contains(r##"<td class="n dim">?</td><th scope="row"><a href="#u1""##)
    );
    graded
        .says("judge error: bob/sum.odd")
        .says("no-such-tool")
        .says("judge error: cy/sum.c")
        .says("no total for 3");
    assert_eq!(
        sheet(&desk, "all.csv")[1..],
        [
            "ann|100|100||AC",
            "bob|JE|JE||JE",
            "cy|JE|JE||JE",
            "di|JE|JE||JE"
        ]
    );
    for page in ["all.html", "pages/bob.html", "pages/cy.html"].map(|page| desk.read(page)) {
        assert!(
            page.contains("Judge error") && !page.contains(" 0/100") && !page.contains(">0/100"),
            "{page}"
        );
    }
}

#[test]
fn names_stay_text_in_every_output() {
    let desk = Desk::with_sums(1);
    let names = [
        "007",
        "1e5",
        "1234567890123456",
        "<b>x",
        "=1+1",
        "a,\"b\";=2",
        "e\u{1b}[2J",
        "ليلى",
        "张三",
    ];
    names
        .iter()
        .for_each(|name| desk.c(&format!("class/{name}/sum.c"), SUM));
    // Two names from a GBK archive, which differ only in bytes that are not UTF-8.
    for name in [b"\xd5\xc5", b"\xc0\xee"] {
        fs::create_dir(desk.path("class").join(std::ffi::OsStr::from_bytes(name))).unwrap();
    }
    let graded = desk
        .json("grade class sum --csv all.csv --html all.html --junit all.xml --feedback pages")
        .exits(0);
    let people = column(&graded.results(), "person");
    assert!(
        names
            .iter()
            .chain(&[r"\xd5\xc5", r"\xc0\xee"])
            .all(|name| people.iter().any(|person| person == name))
    );
    assert!(
        ["<b>x", "=1+1", "ليلى", "张三", r"e\x1b[2J"]
            .iter()
            .all(|name| graded.stderr.contains(name))
    );
    graded.never_says("\u{1b}");
    let rows = sheet(&desk, "all.csv");
    for cell in [
        "'007",
        "'1e5",
        "'1234567890123456",
        "<b>x",
        "'=1+1",
        "a,\"b\";=2",
        r"e\x1b[2J",
        "ليلى",
        "张三",
    ] {
        assert!(
            rows.contains(&format!("{cell}|100|100|1|AC")),
            "no {cell} in {rows:?}"
        );
    }
    for file in ["all.html", "all.xml", "pages/<b>x.html"] {
        let text = desk.read(file);
        assert!(
            text.contains("&#60;b&#62;x") && !text.contains("<b>x") && !text.contains('\u{1b}'),
            "{file}"
        );
    }
    for name in ["=1+1", "ليلى", "张三"] {
        let files = ["all.html", "all.xml", &format!("pages/{name}.html")];
        assert!(
            files.iter().all(|file| desk.read(file).contains(name)),
            "{name}"
        );
    }
    assert_eq!(
        fs::read_dir(desk.path("pages")).unwrap().count(),
        people.len()
    );
}
