//! Groups, their points and their dependencies.

use crate::support::{Desk, Outcome, column};

const GROUPS: &str = "
[[group]]\nname = 'small'\npoints = 20\nscoring = 'all-or-nothing'
[[group]]\nname = 'medium'\npoints = 30
[[group]]\nname = 'large'\npoints = 50\nneeds = ['small']";

/// Three groups of two cases. The solution is wrong on those in `failing`, and slowly, so that later cases overtake.
fn judge(groups: &str, failing: &[&str], flags: &str) -> Outcome {
    let desk = Desk::new();
    for name in [
        "small/1", "small/2", "medium/1", "medium/2", "large/1", "large/2",
    ] {
        desk.case(
            &format!("p/{name}"),
            if failing.contains(&name) {
                "bad\n"
            } else {
                "ok\n"
            },
            "ok\n",
        );
    }
    desk.write("p/problem.toml", groups);
    desk.c(
        "echoes.c",
        r#"char word[9]; scanf("%8s", word); if (strcmp(word, "ok")) usleep(100000); puts(word);"#,
    );
    desk.json(&format!("run p echoes.c {flags}"))
}

fn outline(run: &Outcome) -> (String, f64) {
    (
        column(&run.cases(), "verdict").join(" "),
        run.results()[0]["score"].as_f64().unwrap(),
    )
}

#[test]
fn scores_follow_the_groups_whatever_the_jobs() {
    for (failing, flags, verdicts, score) in [
        (&[][..], "", "AC AC AC AC AC AC", 100.0),
        (&["medium/1"], "", "AC AC WA AC AC AC", 85.0),
        (&["large/2"], "", "AC AC AC AC AC WA", 75.0),
        (&["small/2"], "", "AC WA AC AC SKIP SKIP", 30.0),
        (
            &["medium/1", "large/1"],
            "--fail-fast",
            "AC AC WA SKIP SKIP SKIP",
            20.0,
        ),
    ] {
        for jobs in [1, 6] {
            let run = judge(GROUPS, failing, &format!("{flags} -j {jobs}"))
                .exits((!failing.is_empty()).into());
            assert_eq!(
                outline(&run),
                (verdicts.into(), score),
                "{failing:?} with {jobs} jobs"
            );
        }
    }
}

#[test]
fn the_screen_gives_each_groups_points_and_why_one_was_skipped() {
    let run =
        judge(GROUPS, &["small/1"], "").says("small WA 0/20 · medium AC 30/30 · large SKIP 0/50");
    run.says("the group small did not pass");
}

#[test]
fn needs_carry_through_a_skipped_group() {
    let chain = GROUPS
        .replace("['small']", "['medium']")
        .replace("points = 30", "points = 30\nneeds = ['small']");
    assert_eq!(
        outline(&judge(&chain, &["small/1"], "-j 6")),
        ("WA AC SKIP SKIP SKIP SKIP".into(), 0.0)
    );
}

#[test]
fn without_groups_cases_share_a_hundred_points() {
    assert_eq!(
        outline(&judge("", &["large/1", "large/2", "small/1"], "")),
        ("WA WA AC AC WA AC".into(), 50.0)
    );
}

#[test]
fn a_chosen_group_runs_without_those_that_it_needs() {
    assert_eq!(
        outline(&judge(GROUPS, &["small/1"], "--case large")),
        ("AC AC".into(), 50.0)
    );
}
