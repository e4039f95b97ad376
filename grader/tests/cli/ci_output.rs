//! JUnit, and what GitHub Actions gets.

use crate::shipping::wrong_on;
use crate::support::{Desk, Outcome, SUM};
use judge_base::os::Canonical;

#[test]
fn junit_fails_exactly_what_fails_the_gate() {
    let desk = Desk::workspace(3);
    desk.ship("accepted/a.c", &wrong_on(2));
    desk.ship("wrong_answer/b.c", &wrong_on(1));
    desk.ship("wrong_answer/c.c", SUM);
    let xml = desk
        .judge("check --junit - --json old.json")
        .exits(1)
        .stdout;
    assert!(
        xml.contains(r#"<testsuites name="judge" tests="5" failures="2" errors="0">"#),
        "{xml}"
    );
    let failing = xml.lines().filter(|line| line.contains("<failure"));
    let names: Vec<Vec<&str>> = failing
        .map(|line| line.split('"').skip(1).step_by(2).take(2).collect())
        .collect();
    assert_eq!(
        names,
        [
            ["sum: accepted/a.c", "2"],
            ["sum: wrong_answer/c.c", "is WA"]
        ]
    );

    let xml = desk
        .judge("check --junit - --baseline old.json")
        .exits(0)
        .stdout;
    assert_eq!(
        (
            xml.matches("<failure").count(),
            xml.matches("<skipped").count()
        ),
        (0, 2)
    );
    desk.c("checker.c", "abort();");
    desk.judge("check --junit - --checker checker.c")
        .exits(3)
        .says(r#"failures="0" errors="5""#);
}

#[test]
fn junit_holds_any_name_and_output_as_text() {
    let desk = Desk::new();
    desk.case("sum/<a>&\"\x01", "1 1\n", "2\n");
    desk.c(
        "a.c",
        r#"puts("]]></failure>\x01\xff"); fputs("\x1b[31m<x>\xef\xbf\xbe", stderr);"#,
    );
    let xml = desk.judge("run sum a.c --junit -").exits(1).stdout;
    assert_eq!(xml.matches("</failure>").count(), 1);
    assert!(
        !xml.contains("<a>") && !xml.contains("<x>") && !xml.contains("]]>"),
        "{xml}"
    );
    assert!(
        !xml.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{fffe}'),
        "{xml}"
    );
}

#[test]
fn github_gets_annotations_and_a_summary_that_output_cannot_forge() {
    let desk = Desk::workspace(1);
    desk.ship(
        "accepted/a,b|c.c",
        r#"puts("100%"); fputs("::error::forged\n", stderr);"#,
    );
    desk.ship("wrong_answer/b.c", &wrong_on(1));
    desk.write("summary.md", "earlier step\n");
    desk.judge("check").exits(1).never_says("::stop-commands");

    let mut command = desk.command("check");
    command
        .current_dir(desk.path("problems"))
        .env("GITHUB_ACTIONS", "true");
    command.env("GITHUB_STEP_SUMMARY", desk.path("summary.md"));
    let screen = Outcome::of(command.env("GITHUB_WORKSPACE", desk.path("").canonical().unwrap()))
        .exits(1)
        .stdout;
    let token = screen
        .lines()
        .next()
        .unwrap()
        .strip_prefix("::stop-commands::")
        .unwrap();
    let (ignored, obeyed) = screen.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(ignored.contains("::error::forged"));
    let errors: Vec<&str> = obeyed
        .lines()
        .filter(|line| line.starts_with("::error"))
        .collect();
    let start =
        "::error file=problems/sum/solutions/accepted/a%2Cb|c.c,title=sum%3A accepted/a%2Cb|c.c::";
    assert!(
        errors.len() == 1 && errors[0].starts_with(start) && errors[0].contains("100%25"),
        "{obeyed}"
    );

    let summary = desk.read("summary.md");
    assert!(
        summary.starts_with("earlier step\n### judge: failed"),
        "{summary}"
    );
    let rows = summary.lines().filter(|line| line.starts_with('|'));
    assert_eq!(
        rows.map(|row| row.matches('|').count()).collect::<Vec<_>>(),
        [7; 4]
    );
}

#[test]
fn no_command_prints_users_text_as_a_line_that_the_runner_obeys() {
    let desk = Desk::workspace(1);
    let name = "x\n::error::forged ##[error]forged";
    desk.write(name, "");
    desk.case("odd/::error::forged ##[error]forged", "1 1\n", "2\n");
    desk.write("odd/##[error]forged.out", "");
    desk.c(
        "a.c",
        &format!(
            "/*\n::error::forged\n*/ fputs(\"::error::forged ##[error]forged\", stderr); {}",
            wrong_on(1)
        ),
    );
    desk.write(
        "broken.c",
        "#line 1 \"::error::forged\"\n#error ##[error]forged\n",
    );
    desk.judge("submit sum a.c").exits(1);
    let on_github = |line: &str| {
        let outcome = Outcome::of(desk.command(line).env("GITHUB_ACTIONS", "true")).says("forged");
        for printed in outcome.stdout.lines().chain(outcome.stderr.lines()) {
            let is_obeyed =
                printed.trim_start().starts_with("::error::") || printed.contains("##[");
            assert!(!is_obeyed, "{line}: {printed}");
        }
        outcome
    };
    on_github(&format!("run sum '{name}'"))
        .exits(2)
        .says(r"x\n::error");
    on_github(&format!("run sum a.c --jobs '{name}'")).exits(2);
    on_github("stress sum a.c --reference broken.c --case 1").exits(3);
    on_github("list odd").exits(0);
    on_github("board sum --show a").exits(0);
    on_github("run odd a.c --junit - --html /dev/stderr").exits(1);
    assert_eq!(
        on_github("run odd a.c --json -").cases()[0]["name"],
        "::error::forged ##[error]forged"
    );
}
