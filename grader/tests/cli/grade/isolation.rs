//! The work of a class is kept apart, and from the teacher's files.

use std::fs;
use std::os::unix::fs::symlink;

use super::statuses;
use crate::isolation::place::{places, places_at};
use crate::support::SUM;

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
