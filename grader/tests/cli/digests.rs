//! The hashes that users have stored. If one changes, every kept submission becomes stale, or shards stop merging.
//! The values here were written by an earlier release, so never update them.

use crate::support::Desk;

const SOLUTION: &str =
    "#include <stdio.h>\n#include \"two.h\"\nint main(void) { printf(\"%d\\n\", TWO); }\n";

const POLYGON: &str = r#"<problem><judging><testset name="tests"><time-limit>1000</time-limit>
<memory-limit>268435456</memory-limit><test-count>1</test-count><input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern><tests><test method="manual" points="10"/></tests></testset>
</judging><assets><checker><source path="check.c" type="c.gcc"/></checker></assets></problem>"#;

/// A workspace with one problem in each format, and the solution `a.c`.
fn workspace() -> Desk {
    let desk = Desk::new();
    let groups = "checker = 'check.c'\n[[group]]\nname = 'small'\npoints = 30\nscoring = 'min'\n";
    for (name, text) in [
        ("judge.toml", "tolerance = 1e-6\n"),
        ("a.c", SOLUTION),
        ("two.h", "#define TWO 2\n"),
        ("problems/native/problem.toml", groups),
        ("problems/native/check.c", "int main(void) { return 0; }\n"),
        (
            "kattis/problem.yaml",
            "validation: custom\nlimits:\n  time_limit: 1\n",
        ),
        (
            "kattis/output_validators/check.c",
            "int main(void) { return 42; }\n",
        ),
        ("kattis/include/default/one.h", "#define ONE 1\n"),
        ("kattis/data/secret/1.in", "1 1\n"),
        ("kattis/data/secret/1.ans", "2\n"),
        ("polygon/problem.xml", POLYGON),
        ("polygon/check.c", "int main(void) { return 0; }\n"),
        ("polygon/tests/01", "1 1\n"),
        ("polygon/tests/01.a", "2\n"),
        ("hydro/config.yaml", "time: 1s\n"),
    ] {
        desk.write(name, text);
    }
    for case in ["testdata/plain/1", "testdata/native/small/1", "hydro/1"] {
        desk.case(case, "1 1\n", "2\n");
    }
    desk
}

#[test]
fn kept_submissions_have_the_digests_of_earlier_releases() {
    let desk = workspace();
    for problem in ["plain", "native", "kattis", "polygon", "hydro"] {
        desk.judge(&format!("submit {problem} a.c")).exits(0);
    }
    let database = rusqlite::Connection::open(desk.path(".judge/submissions.db")).unwrap();
    let query = "SELECT problem || ' ' || source_digest || ' ' || tests_digest FROM submissions ORDER BY id";
    let mut rows = database.prepare(query).unwrap();
    let digests: Vec<String> = rows
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        digests,
        [
            "plain 96098f26f50d03a4811e5193f9b33e9e f5923f3a3b8767109456a0f06cd91627",
            "native 96098f26f50d03a4811e5193f9b33e9e df82b7e995421b2f30b5668316e67346",
            "./kattis 96098f26f50d03a4811e5193f9b33e9e 2ca1cd1e9c9d75eda91f57a2a2fd6063",
            "./polygon 96098f26f50d03a4811e5193f9b33e9e 32f4989a0ec29ddba899ad0add8c84bc",
            "./hydro 96098f26f50d03a4811e5193f9b33e9e b32810329224725b474306047e2e359f"
        ]
    );
}

#[test]
fn shards_have_the_digests_of_earlier_releases() {
    let desk = workspace();
    let digests = ["plain", "native", "kattis", "polygon", "hydro"].map(|problem| {
        let shard = desk
            .json(&format!("run {problem} a.c --shard 1/1"))
            .exits(0)
            .report()["shard"]
            .clone();
        format!(
            "{} {}",
            shard["content"].as_str().unwrap(),
            shard["rules"].as_str().unwrap()
        )
    });
    assert_eq!(
        digests[..],
        [
            "618b46915d2102fa44fa04f7b0406493 19f8f51b2c600b1164369380cab6953f",
            "aafa69e4d176ade6b153d69925f54173 388fcc65f549df3232a58a57472e5a15",
            "411885572dde0a528a87e86c220912de c10c8f4fba0f0f8fdc80f207ff8a4c48",
            "aafa69e4d176ade6b153d69925f54173 7d61f1b525d5a281823b22258e2a4874",
            "618b46915d2102fa44fa04f7b0406493 989b921d3bda16cc3f395fce77055869"
        ]
    );
}
