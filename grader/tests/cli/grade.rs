//! `judge grade`: finding submissions, the reports, feedback, isolation and resuming.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use crate::isolation::place::{places, places_at};
use crate::programs::{Background, cc, eventually, like};
use crate::shipping::wrong_on;
use crate::support::{Desk, JUDGE, Outcome, SUM, column};

/// Each result as `person status`.
fn statuses(outcome: &Outcome) -> Vec<String> {
    let status = |result: &Value| {
        let word = result.get("submission").unwrap_or(&result["verdict"]);
        format!(
            "{} {}",
            result["person"].as_str().unwrap(),
            word.as_str().unwrap()
        )
    };
    outcome.results().iter().map(status).collect()
}

/// The cases that were run rather than taken from the cache, as `person case`.
fn fresh(outcome: &Outcome) -> Vec<String> {
    let mut fresh = Vec::new();
    for result in outcome.results() {
        let cases = result["cases"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|case| case["cached"] == false);
        fresh.extend(
            cases.map(|case| format!("{} {}", result["person"], case["name"]).replace('"', "")),
        );
    }
    fresh
}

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
fn what_cannot_be_judged_is_named_for_what_it_is() {
    let desk = Desk::with_sums(1);
    let misnamed = [
        "a/sum.c.txt",
        "b/sum (1).c",
        "c/smu.c",
        "d/sum/main.c",
        "e/e/sum/sum.c",
        "f/main.c",
    ];
    let others = [
        "i/sum.c",
        "i/sum/sum.c",
        "j/sum.c",
        "j/Sum/sum.c",
        "m/other.c",
        "n/sum.c",
        "n/sum (1).c",
    ];
    misnamed
        .iter()
        .chain(&others)
        .for_each(|file| desk.c(&format!("class/{file}"), SUM));
    desk.c("class/i/sum.c", &wrong_on(2));
    desk.write("class/k/sum.c", "");
    desk.write("class/l/sum.c", "\u{feff} \r\n\t\r\n");
    desk.write("class/m/sum.in", "1 1\n");
    desk.write("class/loose.c", "");
    ["g", "h", "o", "p"]
        .iter()
        .for_each(|person| fs::create_dir(desk.path("class").join(person)).unwrap());
    cc(&desk, "-o class/g/sum class/n/sum.c");
    fs::copy(desk.path("class/g/sum"), desk.path("class/h/sum.c")).unwrap();
    Outcome::of(Command::new("mkfifo").arg(desk.path("class/p/sum.c"))).exits(0);

    let graded = desk.json("grade class sum").exits(0);
    let expected = "a misnamed,b misnamed,c misnamed,d misnamed,e misnamed,f misnamed,g misnamed,h misnamed,\
        i duplicate,j AC,k empty,l empty,m missing,n AC,o missing,p misnamed";
    assert_eq!(statuses(&graded).join(","), expected);
    let results = graded.results();
    for result in results
        .iter()
        .filter(|result| result.get("submission").is_some())
    {
        assert!(
            result["verdict"] == "SKIP" && result["score"] == 0.0 && result["max_score"] == 100.0,
            "{result}"
        );
    }
    let files = [
        "g/sum (an executable)",
        "h/sum.c (an executable)",
        "i/sum.c and i/sum/sum.c",
        "",
        "k/sum.c",
        "l/sum.c",
    ];
    for (message, file) in column(&results, "message")
        .iter()
        .zip(misnamed.iter().chain(&files).chain(&["m/other.c"]))
    {
        assert!(message.contains(file), "no {file} in {message}");
    }
    let graded = graded
        .says("warning: duplicate: j/sum.c and j/Sum/sum.c")
        .says("not n/sum (1).c");
    graded.says("not graded: class/loose.c");
}

#[test]
fn bad_usage_judges_nothing() {
    let desk = Desk::with_sums(1);
    desk.case("other/SUM/1", "", "");
    desk.c("class/ann/sum.c", SUM);
    desk.judge("grade nowhere sum")
        .exits(2)
        .says("no folder nowhere");
    desk.judge("grade class/ann sum")
        .exits(2)
        .says("no person's folder");
    desk.judge("grade class sum other/SUM")
        .exits(2)
        .says("two problems are named `sum`");
    desk.judge("grade class sum --feedback class/pages")
        .exits(2)
        .says("outside class");
    desk.judge("grade class sum --feedback sum/1.in").exits(2);
    assert!(!desk.cache().exists() && !desk.path("class/pages").exists());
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
    graded
        .says("judge error: bob/sum.odd")
        .says("no-such-tool")
        .says("judge error: cy/sum.c")
        .says("no total for 3");
    assert_eq!(
        sheet(&desk, "all.csv")[1..],
        [
            "ann|100|100|1|AC",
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
fn what_cannot_be_read_is_a_judge_error() {
    for place in places().filter(|place| !place.is_root()).take(1) {
        place.case("sum/1", "1 1\n", "2\n");
        ["ann/sum.c", "bob/sum.c", "cy/sum.c", "di/sum/sum.c"]
            .iter()
            .for_each(|file| place.c(&format!("class/{file}"), SUM));
        let closed = ["class/bob/sum.c", "class/cy", "class/di/sum"];
        let mut command = place.command("grade class sum --json -");
        closed.iter().for_each(|name| place.set_mode(name, 0));
        let graded = Outcome::of(&mut command);
        closed.iter().for_each(|name| place.set_mode(name, 0o700));
        assert_eq!(
            statuses(&graded.exits(3).says("Permission denied")),
            ["ann AC", "bob JE", "cy JE", "di JE"]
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

#[test]
fn feedback_shows_samples_in_full_and_nothing_of_secret_cases() {
    let desk = Desk::new();
    let long = |word: &str| {
        (1..=300)
            .map(|n| format!("{word}-{n}\n"))
            .collect::<String>()
            + &word.repeat(100)
            + "\n"
    };
    desk.case(
        "echo/sample/1",
        format!("0 open\n{}", long("given")),
        long("wanted"),
    );
    desk.case("echo/sample/2", "1 plain\n", "plain\n");
    let write_secrets = |word: &str, code: u8| {
        desk.case(
            "echo/large/counter-example",
            format!("{code} {word}\n"),
            format!("{word}-answer\n"),
        );
        desk.case(
            "echo/secret/sample-like",
            format!("1 {word}\n"),
            format!("{word}-answer\n"),
        );
        desk.case(
            "echo/secret/tricky",
            format!("1 {word}\n"),
            format!("{word}\n"),
        );
    };
    write_secrets("swordfish", 173);
    let echo = r#"int code; char word[99]; scanf("%d %s", &code, word); puts(word); fprintf(stderr, "saw %s\n", word);
        for (int n = 1; !code && n <= 300; n++) printf("<i>printed-%d\n", n), fprintf(stderr, "logged-%d\n", n);
        if (code > 1) { memset(malloc(code << 16), 1, code << 16); return code; }"#;
    desk.c("class/ann/echo.c", echo);
    desk.write(
        "class/bob/echo.c",
        "#include \"../../echo/secret/tricky.in\"\nint main() { oops }",
    );
    let graded = desk.json("grade class echo --feedback pages").exits(0);
    graded.says("saw swordfish").says("code 173");

    let page = desk.read("pages/ann.html");
    let shown = [
        &long("given"),
        &long("wanted"),
        "printed-300\n",
        "logged-300\n",
        "saw open",
        "sample/2",
        "1 plain",
    ];
    shown
        .iter()
        .for_each(|text| assert!(page.contains(text), "no {text}"));
    assert!(
        ["1 × run-time error", "20/40", "40/100"]
            .iter()
            .all(|text| page.contains(text)),
        "{page}"
    );
    assert!(!page.contains("<i>printed") && !page.contains("bob"));
    assert!(
        desk.read("pages/bob.html")
            .contains("What the compiler said")
    );
    for page in ["pages/ann.html", "pages/bob.html"].map(|page| desk.read(page)) {
        let body = page.split("<body>").nth(1).unwrap();
        ["swordfish", "counter-example", "sample-like"]
            .iter()
            .for_each(|text| assert!(!body.contains(text), "{text}"));
    }
    // The samples now come from the cache, so any difference would be a secret case's data, exit code or usage.
    write_secrets("marlin", 94);
    desk.json("grade class echo --feedback pages")
        .exits(0)
        .says("saw marlin");
    assert_eq!(desk.read("pages/ann.html"), page);

    // A case that becomes a sample shows its output, although its files are the same.
    for end in ["in", "out"] {
        let [from, to] =
            ["secret/sample-like", "sample/3"].map(|name| desk.path(&format!("echo/{name}.{end}")));
        fs::rename(from, to).unwrap();
    }
    desk.judge("grade class echo --feedback pages").exits(0);
    assert!(desk.read("pages/ann.html").contains("saw marlin"));
}

#[test]
fn no_submission_reads_or_disturbs_another() {
    for place in places() {
        place.case("sum/1", "1 1\n", "2\n");
        place.write("class/ann/sum.h", "#define ANSWER 2\n");
        place.c_with(
            "class/ann/sum/sum.c",
            "#include \"../sum.h\"",
            r#"printf("%d\n", ANSWER);"#,
        );
        let header = place.quoted("class/ann/sum.h");
        let thieves = [
            ("full", &*header),
            ("linked", "\"mine.h\""),
            ("relative", "\"../ann/sum.h\""),
        ];
        for (person, name) in thieves {
            place.c_with(
                &format!("class/{person}/sum.c"),
                &format!("#include {name}"),
                r#"printf("%d\n", ANSWER);"#,
            );
        }
        symlink("../ann/sum.h", place.path("class/linked/mine.h")).unwrap();
        place.c(
            "class/reader/sum.c",
            &format!(r#"puts(fopen({header}, "r") ? "2" : "no");"#),
        );
        place.c(
            "class/writer/sum.c",
            &format!(r#"puts(fopen({header}, "a") ? "2" : "no");"#),
        );
        fs::create_dir(place.path("class/same")).unwrap();
        symlink("../ann/sum/sum.c", place.path("class/same/sum.c")).unwrap();

        // Even where the folder around the class is readable.
        let graded = place
            .judge("grade class sum --json - --allow-read .")
            .exits(0)
            .says("a link out of");
        assert_eq!(graded.report()["sandbox"], place.level);
        assert_eq!(
            statuses(&graded).join(","),
            "ann AC,full CE,linked CE,reader WA,relative CE,same misnamed,writer WA"
        );
        if place.user.is_none() && place.refusal.is_none() {
            let trusted = place
                .judge("grade class sum --json - --sandbox none")
                .exits(0);
            let expected = "ann AC,full AC,linked CE,reader AC,relative CE,same misnamed,writer AC";
            assert_eq!(statuses(&trusted).join(","), expected);
        }
    }
}

#[test]
fn with_no_sandbox_it_runs_nothing_unless_told_to() {
    for mut place in places_at("partial").take(1) {
        place.refusal = Some("everything");
        place.case("sum/1", "1 1\n", "2\n");
        place.c(
            "class/ann/sum.c",
            &format!(r#"fopen({}, "w"); {SUM}"#, place.quoted("ran")),
        );
        place
            .judge("grade class sum")
            .exits(3)
            .says("--sandbox none");
        let sample = serde_json::json!({"task_id": "sum", "language": "c", "solution": place.read("class/ann/sum.c")});
        place.write("samples.json", sample.to_string());
        place
            .judge("eval sum samples.json")
            .exits(3)
            .says("--sandbox none");
        place
            .judge("serve --listen 127.0.0.1:0")
            .exits(3)
            .says("--sandbox none");
        assert!(!place.path("ran").exists());
        place
            .judge("grade class sum --sandbox none")
            .exits(0)
            .says("sandbox: none");
        assert!(place.path("ran").exists());

        place.write("package/problem.yaml", "name: Sum");
        place.write("package/data/secret/1.in", "1 1\n");
        place.write("package/data/secret/1.ans", "2\n");
        place.c(
            "package/submissions/accepted/a.c",
            &format!(r#"fopen({}, "w"); {SUM}"#, place.quoted("timed")),
        );
        place
            .judge("grade class package")
            .exits(3)
            .says("--sandbox none");
        assert!(!place.path("timed").exists());
        place.judge("grade class package --sandbox none").exits(0);
        assert!(place.path("timed").exists());
    }
}

#[test]
fn only_what_changed_is_judged_again() {
    let desk = Desk::with_sums(2);
    desk.c("class/ann/sum.c", SUM);
    desk.c("class/bob/sum.c", &wrong_on(2));
    let grade = |flags: &str| desk.json(&format!("grade class sum {flags}")).exits(0);
    assert_eq!(fresh(&grade("")).len(), 4);
    assert_eq!(fresh(&grade("").gets("AC WA")), [""; 0]);
    desk.c("class/bob/sum.c", &format!("/* mended */ {SUM}"));
    assert_eq!(fresh(&grade("").gets("AC AC")), ["bob 1", "bob 2"]);
    desk.write("sum/2.out", "5\n");
    assert_eq!(fresh(&grade("").gets("WA WA")), ["ann 2", "bob 2"]);
    assert_eq!(fresh(&grade("--no-cache")).len(), 4);
}

/// Two people whose programs note each of their runs in the file `runs`, for which they need `--sandbox none`.
fn class_that_notes_its_runs(cases: u32, then: &str) -> Desk {
    let desk = Desk::with_sums(cases);
    for person in ["ann", "bob"] {
        let runs = desk.path("runs");
        let note = format!(
            r#"dprintf(open({runs:?}, O_WRONLY | O_APPEND | O_CREAT, 0644), "{person} %d\n", a);"#
        );
        let then = if person == "bob" {
            then.replace("GO", &format!("{:?}", desk.path("go")))
        } else {
            String::new()
        };
        desk.c(
            &format!("class/{person}/sum.c"),
            &format!(r#"int a; scanf("%d", &a); {note} {then} printf("%d", 2 * a);"#),
        );
    }
    desk
}

const NOTED: &str = "grade class sum --sandbox none -j 1 -t 60s";

#[test]
fn after_sigkill_only_the_case_in_flight_runs_again() {
    let desk = class_that_notes_its_runs(3, "if (a == 2 && access(GO, F_OK)) sleep(60);");
    let judge = Background::start(desk.command(NOTED));
    eventually("it is stuck", || {
        fs::read_to_string(desk.path("runs")).is_ok_and(|runs| runs.contains("bob 2"))
    });
    drop(judge);
    desk.write("go", "");
    assert_eq!(
        fresh(&desk.json(NOTED).exits(0).gets("AC AC")),
        ["bob 2", "bob 3"]
    );
    assert_eq!(
        desk.read("runs"),
        "ann 1\nann 2\nann 3\nbob 1\nbob 2\nbob 2\nbob 3\n"
    );
}

#[test]
fn after_a_full_disk_only_the_case_that_was_not_saved_runs_again() {
    // judge raises its soft limits as it starts. So the programs lower one afterwards, if `go` holds its process id.
    let lower = r#"int judge; long limit[2]; FILE *go = fopen(GO, "r"); int prlimit(int, int, long *, long *);
        if (go && fscanf(go, "%d", &judge) == 1 && !prlimit(judge, 1 /* RLIMIT_FSIZE */, NULL, limit)) {
            limit[0] = 32 << 10; prlimit(judge, 1, limit, NULL);
        }"#;
    let desk = class_that_notes_its_runs(200, lower);
    desk.write(
        "class/ann/sum.c",
        desk.read("class/bob/sum.c").replace("\"bob %d", "\"ann %d"),
    );
    desk.judge(&format!("{NOTED} --case 1 --csv marks.csv"))
        .exits(0);
    let marks = desk.read("marks.csv");
    // No file may grow past 32 KiB, which a program does not and the results of 200 cases do.
    let model = desk.command(&format!("{NOTED} --csv marks.csv"));
    let mut limited = Command::new("sh");
    like(&model, &mut limited).args(["-c", r#"echo $$ > go; exec "$@""#, "sh", JUDGE]);
    Outcome::of(limited.args(model.get_args()))
        .exits(3)
        .says("finished work is kept");
    desk.write("go", "");
    assert_eq!(desk.read("marks.csv"), marks);
    let before: Vec<String> = desk.read("runs").lines().map(str::to_owned).collect();
    assert!((5..200).contains(&before.len()), "{before:?}");

    let fresh = fresh(&desk.json(NOTED).exits(0).gets("AC AC"));
    assert_eq!(
        Vec::from_iter(fresh.iter().filter(|run| before.contains(run))),
        [before.last().unwrap()]
    );
    assert_eq!(desk.read("runs").lines().count(), 2 * 200 + 1);
}

#[test]
fn a_full_temporary_folder_costs_nobody_a_mark() {
    for place in places_at("full").take(1) {
        place.case("sum/1", "1 1\n", "2\n");
        place.c(
            "class/ann/sum.c",
            r#"freopen("sum.out", "w", stdout); printf("%400000d\n", 2);"#,
        );
        // In a mount namespace of its own. The first size is too small for the compiler, the second for the output.
        for size in ["12k", "256k"] {
            let model = place.command("grade class sum --sandbox none --json -");
            let script =
                format!(r#"mount -t tmpfs -o size={size} tmpfs tmp && TMPDIR=$PWD/tmp exec "$@""#);
            let mut cramped = Command::new("unshare");
            like(&model, &mut cramped)
                .args(["-rm", "sh", "-c", &script, "sh"])
                .arg(model.get_program());
            Outcome::of(cramped.args(model.get_args()))
                .exits(3)
                .gets("JE")
                .says("temporary folder is full");
        }
        place
            .judge("grade class sum --sandbox none --json -")
            .exits(0)
            .gets("AC");
    }
}

#[test]
fn a_new_case_is_the_only_one_judged_and_the_points_are_shared_anew() {
    let desk = Desk::with_sums(3);
    desk.c("class/ann/sum.c", SUM);
    desk.judge("grade class sum").exits(0);
    desk.case("sum/4", "1 1\n", "3\n");
    let outcome = desk.json("grade class sum").exits(0);
    assert_eq!(
        outcome
            .cases()
            .iter()
            .map(|case| case["cached"] == true)
            .collect::<Vec<_>>(),
        [true, true, true, false]
    );
    assert_eq!(outcome.results()[0]["score"], 75.0);
}
