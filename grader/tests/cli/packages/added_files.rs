//! The files that a package adds to every solution, at the stage that its format names.

use super::polygon::{PLAIN, Xml};
use super::*;

const READS_FACTOR: &str = r#"int n, factor; fscanf(fopen("factor.txt", "r"), "%d", &factor); scanf("%d", &n); printf("%d", n * factor);"#;

fn resource(path: &str, types: &str, stage: &str) -> String {
    format!(
        r#"<resources><file path="files/{path}" for-types="{types}"><stages><stage name="{stage}"/></stages>
        <assets><asset name="solution"/></assets></file></resources>"#
    )
}

#[test]
fn kattis_puts_included_and_submitted_files_in_the_working_folder() {
    let desk = kattis(NEW, "secret/1 secret/2");
    desk.c("p/submissions/accepted/own/a.c", READS_FACTOR);
    desk.write("p/submissions/accepted/own/factor.txt", "2");
    desk.json("check p -t 5s").exits(0);
    desk.write("p/include/c/factor.txt", "2");
    desk.c("a.c", READS_FACTOR);
    desk.c("silent.c", "");
    desk.json("run p a.c silent.c -t 5s")
        .gets("AC WA")
        .never_says("it wrote to");
}

#[test]
fn polygon_adds_a_resource_at_its_stage_for_each_type_in_the_list() {
    let files =
        resource("factor.txt", "c.*", "run") + &resource("grader.c", "cpp.*:c.*", "compile");
    let desk = Xml {
        files: &files,
        ..PLAIN
    }
    .package();
    desk.write("p/files/factor.txt", "2");
    desk.c_with("p/files/grader.c", "void solve(void);", "solve();");
    desk.write(
        "p/solutions/a.c",
        format!("#include <stdio.h>\nvoid solve(void) {{ {READS_FACTOR} }}"),
    );
    desk.json("check p -t 5s").exits(0);
}

#[test]
#[ignore = "needs Python 3"]
fn a_python_grader_runs_in_place_of_the_solution() {
    let files = resource("driver.py", "python.*", "compile");
    let desk = Xml {
        files: &files,
        solutions: "main=a.py accepted=driver.py",
        ..PLAIN
    }
    .package();
    desk.write(
        "p/files/driver.py",
        "from solution import double\nprint(double(int(input())))",
    );
    for name in ["a.py", "driver.py"] {
        desk.write(
            &format!("p/solutions/{name}"),
            "def double(n): return 2 * n",
        );
    }
    desk.json("check p -t 20s -m 256M").exits(0).gets("AC AC");
}
