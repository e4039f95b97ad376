//! Work that fails although its output has the answer.

use super::statuses;
use crate::support::{Desk, repository};

#[test]
fn the_teacher_and_the_author_learn_what_was_nearly_right() {
    let desk = Desk::new();
    desk.case("sum/1", "1 2\n", "Sum: 3\n");
    desk.c("class/asks/sum.c", r#"puts("Enter 2 numbers: Sum: 3");"#);
    desk.c("class/lower/sum.c", r#"puts("sum:3");"#);
    desk.c("class/wrong/sum.c", r#"puts("Sum: 31");"#);
    desk.c("class/crash/sum.c", r#"puts("Sum: 4"); return 1;"#);
    desk.write(
        "class/void/sum.c",
        "#include <stdio.h>\n#include <stdlib.h>\nvoid main() { puts(\"Sum: 3\"); exit(7); }",
    );
    let graded = desk.json("grade class sum --feedback pages").exits(0);
    assert_eq!(
        statuses(&graded),
        ["asks WA", "crash RE", "lower WA", "void RE", "wrong WA"]
    );
    graded
        .says("or spacing: asks/sum.c and lower/sum.c\n")
        .says("void/sum.c: exited with code 7; the output was right, but the program ended badly: `void main`")
        .never_says("bad ending: crash")
        .says("the feedback shows no test of sum");
    let speaks_of_indexes = |name| desk.read(name).contains("index past the end");
    assert!(speaks_of_indexes("pages/crash.html") && !speaks_of_indexes("pages/void.html"));
    assert!(desk.read("pages/void.html").contains("not void main"));
}

#[test]
#[ignore = "needs python3"]
fn the_guides_checker_forgives_prompts_and_no_wrong_number() {
    let desk = Desk::new();
    let guide = std::fs::read_to_string(repository().join("docs/grading.md")).unwrap();
    let (_, rest) = guide.split_once(" file=lenient.py\n").unwrap();
    desk.write("lenient.py", rest.split("```").next().unwrap());
    desk.case("mean/1", "60\n", "Average: 60.00\n");
    for (person, code) in [
        ("asks", "print('average:' + input('Mark 1? ') + '.00')"),
        (
            "waits",
            "print('Average:', input() + '.00')\ninput('Press Enter')",
        ),
        ("wrong", "print('Average: 160.00')"),
    ] {
        desk.write(&format!("class/{person}/mean.py"), code);
    }
    let graded = desk.json("grade class mean --checker lenient.py").exits(0);
    assert_eq!(statuses(&graded), ["asks AC", "waits RE", "wrong WA"]);
    graded
        .says("ended badly: it asked for more input after the last line")
        .never_says("in doubt");
}
