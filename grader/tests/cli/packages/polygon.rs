//! Polygon packages.

use super::*;

/// The parts of a problem.xml that tests vary.
#[derive(Clone, Copy)]
pub struct Xml<'a> {
    pub judging: &'a str,
    pub tests: &'a str,
    pub groups: &'a str,
    pub files: &'a str,
    pub assets: &'a str,
    /// Each is `tag=file`.
    pub solutions: &'a str,
}

pub const PLAIN: Xml<'_> = Xml {
    judging: r#"input-file="" output-file="""#,
    tests: r#"<test method="manual" sample="true"/><test method="generated" cmd="gone 1"/><test method="manual"/>"#,
    groups: "",
    files: "",
    assets: r#"<checker name="std::ncmp.cpp" type="testlib"><source path="files/check.cpp"/></checker>"#,
    solutions: "main=a.c",
};
const CHECKER: &str =
    r#"<checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>"#;

impl Xml<'_> {
    fn write(self, desk: &Desk) {
        let Self {
            judging,
            tests,
            groups,
            files,
            assets,
            solutions,
        } = self;
        let solution = |(tag, file)| {
            format!(r#"<solution tag="{tag}"><source path="solutions/{file}"/></solution>"#)
        };
        let solutions: String = solutions
            .split_whitespace()
            .filter_map(|pair| pair.split_once('='))
            .map(solution)
            .collect();
        let count = tests.matches("<test").count();
        let xml = format!(
            r#"<?xml version="1.0" encoding="utf-8"?>
            <problem short-name="double"><names><name language="english" value="Double"/></names>
            <judging {judging}><testset name="tests">
            <time-limit>100</time-limit><memory-limit>16777216</memory-limit><test-count>{count}</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>{tests}</tests><groups>{groups}</groups></testset></judging>
            <files>{files}</files><assets>{assets}<solutions>{solutions}</solutions></assets></problem>"#
        );
        desk.write(
            "p/problem.xml",
            format!("\u{feff}{}", xml.replace('\n', "\r\n")),
        );
    }

    /// The package `p`, with all its tests and the right solution a.c.
    pub fn package(self) -> Desk {
        let desk = Desk::new();
        self.write(&desk);
        for n in 1..=self.tests.matches("<test").count() {
            desk.write(&format!("p/tests/{n:02}"), format!("{n}\r\n"));
            desk.write(&format!("p/tests/{n:02}.a"), format!("{}\r\n", 2 * n));
        }
        actor(&desk, "p/solutions/a.c", "");
        desk
    }
}

#[test]
fn a_tag_names_the_only_failure_that_may_occur() {
    let solutions = "accepted=a.c main=m.c wrong-answer=w.c wrong-answer=wr.c rejected=r.c memory-limit-exceeded=big.c \
        time-limit-exceeded=t.c time-limit-exceeded=fast.c time-limit-exceeded-or-accepted=either.c do-not-run=no.c odd=no.c";
    let desk = Xml { solutions, ..PLAIN }.package();
    for (name, acts) in [
        ("m", ""),
        ("w", "AW"),
        ("wr", "WR"),
        ("r", "RW"),
        ("big", "M"),
        ("t", "T"),
        ("fast", ""),
        ("either", ""),
    ] {
        actor(&desk, &format!("p/solutions/{name}.c"), acts);
    }
    let before = snapshot(&desk.path("p"));
    let outcome = desk
        .json("check p")
        .exits(1)
        .gets("AC AC WA WA RE MLE TLE AC AC");
    assert_eq!(unexpected(&outcome), "wr.c fast.c");
    assert_eq!(of_cases(&outcome, "name"), "01 02 03");
    let case = &outcome.cases()[0];
    assert_eq!(
        (&case["time_limit_ms"], &case["sample"]),
        (&100.0.into(), &true.into())
    );
    outcome.says("unknown tag `odd`");
    assert_eq!(snapshot(&desk.path("p")), before);
    desk.write("double$linux.zip", bytes_of(zip_of(&desk, "p", "")));
    assert_eq!(
        of_cases(&desk.json("run double$linux.zip -- echo 02"), "verdict"),
        "WA WA WA"
    );
    desk.json("run p --case 01 --tolerance 0.1 -- echo 2.0")
        .gets("AC");
}

#[test]
fn solutions_use_the_named_files_and_get_the_graders() {
    let grader = r#"<resources><file path="files/grader.c" for-types="c.*"><assets><asset name="solution"/></assets></file>
        <file path="files/no.h" for-types="cpp.*"><assets><asset name="solution"/></assets></file></resources>"#;
    let desk = Xml {
        judging: r#"input-file="in.txt" output-file="stdout""#,
        files: grader,
        ..PLAIN
    }
    .package();
    desk.c_with(
        "p/files/grader.c",
        "int solve(int);",
        r#"int n; fscanf(fopen("in.txt", "r"), "%d", &n); printf("%d", solve(n));"#,
    );
    desk.write("p/files/no.h", "");
    desk.write(
        "mine.c",
        "#if __has_include(\"no.h\")\n#error\n#endif\nint solve(int n) { return 2 * n; }\n",
    );
    desk.json("run p mine.c").gets("AC");
    Xml {
        judging: r#"input-file="" output-file="out.txt""#,
        ..PLAIN
    }
    .write(&desk);
    desk.json("run p").gets("WA").says("out.txt");
}

#[test]
fn groups_score_by_their_policy_after_those_that_they_need() {
    let tests = r#"<test group="last" points="25"/><test group="each" points="10"/><test group="each" points="20"/>
        <test group="whole"/><test group="whole"/>"#;
    let groups = r#"<group name="last" points-policy="each-test"><dependencies><dependency group="whole"/></dependencies></group>
        <group name="whole" points="45" points-policy="complete-group"/>"#;
    let desk = Xml {
        tests,
        groups,
        ..PLAIN
    }
    .package();
    actor(&desk, "each.c", "AW");
    actor(&desk, "whole.c", "AAAAW");
    let outcome = desk.json("run p whole.c each.c reference");
    assert_eq!(scores(&outcome), [30.0, 90.0, 100.0]);
    assert_eq!(
        (of_cases(&outcome, "name"), of_cases(&outcome, "verdict")),
        ("02 03 04 05 01".into(), "AC AC AC WA SKIP".into())
    );
}

#[test]
fn a_checker_is_built_among_the_resources_and_gives_points() {
    let files =
        r#"<resources><file path="lib/verdicts.h"/><file path="files/olymp.sty"/></resources>"#;
    let xml = Xml {
        tests: r#"<test points="8"/>"#,
        files,
        assets: CHECKER,
        ..PLAIN
    };
    let desk = xml.package();
    desk.write("p/lib/verdicts.h", "#define POINTS 7\n");
    let points = r#"int n; fscanf(fopen(argv[2], "r"), "%d", &n); fprintf(stderr, "points %d", n); return POINTS;"#;
    desk.c_with("p/files/check.c", "#include \"verdicts.h\"", points);
    assert_eq!(scores(&desk.json("run p -- echo 1").gets("PC")), [1.0]);
    assert_eq!(scores(&desk.json("run p -- echo 8").gets("AC")), [8.0]);
    Xml {
        judging: r#"treat-points-from-checker-as-percent="true""#,
        ..xml
    }
    .write(&desk);
    assert_eq!(scores(&desk.json("run p -- echo 50").gets("PC")), [4.0]);
}

#[test]
fn the_checker_reads_what_the_interactor_wrote_and_so_are_answers_made() {
    let assets = format!(
        r#"{}<interactor><source path="files/talk.c"/></interactor>"#,
        PLAIN.assets
    );
    let desk = Xml {
        assets: &assets,
        ..PLAIN
    }
    .package();
    let talk = r#"int n; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n); fflush(stdout);
        if (scanf("%d", &n) != 1) return 1; fprintf(fopen(argv[2], "w"), "%d", n);"#;
    desk.c("p/files/talk.c", talk);
    actor(&desk, "wrong.c", "AW");
    desk.json("run p reference wrong.c").gets("AC WA");
    desk.remove("p/tests/02.a");
    desk.json("run p reference wrong.c")
        .gets("AC WA")
        .says("expected `4`, got `-1`");
}

fn standard() -> Desk {
    let tests = r#"<test method="manual" cmd="stale"/><test method="generated" cmd="gen 2" group="g"/>
        <test method="generated" cmd="gen 3 4" from-file="3"/><test method="generated" cmd="gen 3 4" from-file="4"/>"#;
    let files =
        r#"<executables><executable><source path="files/gen.c"/></executable></executables>"#;
    let assets = format!(
        r#"{}<validators><validator><source path="files/val.c"/></validator></validators>"#,
        PLAIN.assets
    );
    let desk = Xml {
        tests,
        files,
        assets: &assets,
        ..PLAIN
    }
    .package();
    ["01.a", "02", "02.a", "03", "03.a", "04", "04.a"]
        .iter()
        .for_each(|name| desk.remove(&format!("p/tests/{name}")));
    desk.c(
        "p/files/gen.c",
        r#"puts(argv[1]); if (argc > 2) fputs("3", fopen("3", "w")), fputs("4", fopen("04", "w"));"#,
    );
    let strict =
        r#"int n = getchar(); return getchar() == '\n' && argc == (n == '2' ? 5 : 3) ? 0 : 3;"#;
    desk.c("p/files/val.c", strict);
    desk
}

#[test]
fn a_standard_package_is_generated_into_the_cache_once() {
    let desk = standard();
    let before = snapshot(&desk.path("p"));
    let made = || {
        BTreeMap::from_iter(
            snapshot(&desk.cache())
                .into_iter()
                .filter(|(path, _)| path.extension() == Some("ans".as_ref())),
        )
    };
    desk.judge("list p").exits(0);
    assert!(!desk.cache().exists() || made().is_empty());
    desk.json("check p").exits(0);
    let first = made();
    assert_eq!(
        first
            .values()
            .map(|(_, bytes)| &bytes[..])
            .collect::<Vec<_>>(),
        [b"2\n", b"4\n", b"6\n", b"8\n"]
    );

    desk.c(
        "peek.c",
        &format!(
            "return !fopen(\"{}\", \"r\");",
            first.keys().next().unwrap().display()
        ),
    );
    desk.json(&format!(
        "run p peek.c --allow-read {}",
        desk.cache().display()
    ))
    .gets("RE");
    assert_eq!((made(), snapshot(&desk.path("p"))), (first, before));
    actor(&desk, "p/solutions/a.c", "W");
    desk.json("run p --case 01 -- echo -1").gets("AC");
}

#[test]
fn a_failure_in_generating_names_the_test() {
    let desk = standard();
    actor(&desk, "p/solutions/a.c", "AAR");
    desk.judge("check p")
        .exits(3)
        .says("p: test 03: the reference failed");
    desk.write("p/tests/01", "11\n");
    desk.judge("check p")
        .exits(2)
        .says("p: test 01: the validator refuses it");
    desk.c("p/files/gen.c", "");
    desk.judge("check p")
        .exits(3)
        .says("test 03: the generator wrote no file `3`");
}

#[test]
fn what_is_unsupported_or_wrong_is_refused_by_name() {
    let circle = r#"<group name="a"><dependencies><dependency group="a"/></dependencies></group>"#;
    let talk = r#"<interactor><source path="solutions/a.c"/></interactor>"#;
    let deep = format!("{}{}", "<a>".repeat(100_000), "</a>".repeat(99_999));
    for (xml, message) in [
        (
            Xml {
                judging: r#"run-count="2""#,
                ..PLAIN
            },
            "does not support solutions that run more than once",
        ),
        (
            Xml {
                assets: "<scorer/>",
                ..PLAIN
            },
            "does not support scorers",
        ),
        (
            Xml {
                groups: r#"<group name="a" points-policy="best"/>"#,
                ..PLAIN
            },
            "does not support the points policy `best`",
        ),
        (
            Xml {
                judging: r#"input-file="in""#,
                assets: talk,
                ..PLAIN
            },
            "does not support an interactive problem with named",
        ),
        (
            Xml {
                judging: r#"input-file="../in""#,
                ..PLAIN
            },
            "problem.xml:3: `../in` is not a plain file name",
        ),
        (
            Xml {
                groups: circle,
                ..PLAIN
            },
            "in a circle",
        ),
        (
            Xml {
                assets: CHECKER,
                ..PLAIN
            },
            "there is no file p/files/check.c",
        ),
        (
            Xml {
                solutions: "main=../../outside.c",
                ..PLAIN
            },
            "leads out of the package",
        ),
        (
            Xml {
                tests: r#"<test points="many"/>"#,
                ..PLAIN
            },
            "not `many`",
        ),
        (
            Xml {
                files: &deep,
                ..PLAIN
            },
            "problem.xml: ",
        ),
    ] {
        let desk = xml.package();
        desk.write("outside.c", "");
        desk.judge("list p").exits(2).says(message);
    }
    let desk = Xml {
        assets: "<novelty/>",
        solutions: "",
        ..PLAIN
    }
    .package();
    desk.judge("list p")
        .exits(0)
        .says("problem.xml:7: unknown element <novelty>")
        .says("Double");
    desk.remove("p/tests/01.a");
    desk.judge("list p")
        .exits(2)
        .says("no solution is tagged `main`");
    desk.remove("p/tests/02");
    desk.judge("list p")
        .exits(2)
        .says("there is no generator `gone`");
}

#[test]
fn tests_without_points_are_worth_what_the_checker_gives_their_answers() {
    for tests in [
        r#"<test points="0.0"/><test points="0.0"/>"#,
        "<test/><test/>",
    ] {
        let desk = Xml {
            tests,
            assets: CHECKER,
            ..PLAIN
        }
        .package();
        let points = r#"int n; fscanf(fopen(argv[2], "r"), "%d", &n); fprintf(stderr, "points %d", 100 * n); return 7;"#;
        desk.c("p/files/check.c", points);
        desk.judge("check p").exits(0);
        desk.judge("run p reference").exits(0).says("score 600/600");
        let outcome = desk.json("run p -- echo 3");
        assert_eq!(
            (of_cases(&outcome, "verdict"), scores(&outcome)),
            ("AC PC".into(), vec![600.0])
        );
        desk.c(
            "p/files/check.c",
            r#"fputs("ok the points are in order", stderr);"#,
        );
        desk.judge("run p reference").exits(0).says("score 100/100");
    }
}

#[test]
fn partial_points_count_although_the_checker_says_ok_to_the_answers() {
    let desk = Xml {
        tests: "<test/><test/>",
        assets: CHECKER,
        ..PLAIN
    }
    .package();
    let checker = |gives_points: &str, points: &str| {
        let body = format!(
            r#"int got, best; fscanf(fopen(argv[2], "r"), "%d", &got); fscanf(fopen(argv[3], "r"), "%d", &best);
            if (got == best) {{ fputs("ok", stderr); return 0; }}
            if (!({gives_points})) return 1;
            fprintf(stderr, "points %f", {points}); return 7;"#
        );
        desk.c("p/files/check.c", &body);
    };
    for (points, score, full) in [
        ("50.0 * got / best", 37.5, "score 100/100"),
        ("1.0 * got / best", 37.5, "score 100/100"),
        ("100.0 * got / best", 75.0, "score 200/200"),
    ] {
        checker("got < best", points);
        desk.judge("run p reference").exits(0).says(full);
        let outcome = desk.json("run p -- echo 1").gets("PC");
        assert_eq!(scores(&outcome), [score]);
        outcome.says("each test is taken to be worth");
    }
    checker("got == 77", "25.0");
    desk.judge("run p -- echo 77")
        .exits(1)
        .says("to count partial points");
}

#[test]
fn a_test_beyond_the_count_is_named() {
    let desk = PLAIN.package();
    desk.write("p/tests/04", "4\n");
    desk.judge("list p")
        .exits(0)
        .says("p/tests/04 and any later tests are left out");
}
