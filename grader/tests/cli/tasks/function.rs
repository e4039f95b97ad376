//! Function tasks, whose solutions are built with a grader.

use crate::support::Desk;

pub const RIGHT: &str = "#include \"add.h\"\nlong add(long a, long b) { return a + b; }\n";

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.case("add/1", "1 2\n", "3\n");
    desk.write("add/problem.toml", "grader = \"graders\"\n");
    desk.write("add/graders/add.h", "long add(long, long);\n");
    desk.c_with(
        "add/graders/grader.c",
        "#include \"add.h\"",
        r#"long a, b; scanf("%ld %ld", &a, &b); printf("%ld\n", add(a, b));"#,
    );
    desk.write("right.c", RIGHT);
    desk
}

#[test]
fn a_solution_is_linked_with_the_grader_of_its_language_and_cannot_replace_it() {
    let desk = desk();
    desk.write("wrong.c", RIGHT.replace('+', "-"));
    desk.write("grader.c", RIGHT);
    desk.write("own/add.c", RIGHT.replace('+', "-"));
    desk.write(
        "own/grader.c",
        "#include <stdio.h>\nint main() { puts(\"3\"); }\n",
    );
    desk.write("broken.c", "long add( {\n");
    desk.write("other.rs", "fn main() { println!(\"3\"); }\n");
    desk.script("script", "echo 3");
    let run = desk
        .json("run add right.c wrong.c grader.c broken.c other.rs script")
        .gets("AC WA AC CE CE CE");
    run.says("broken.c:1")
        .says("the problem has a grader only for c, not rust")
        .says("must be a source");
    assert_ne!(desk.json("run add own").results()[0]["verdict"], "AC");

    desk.write("add/problem.toml", "grader = \"graders/grader.c\"\n");
    desk.json("run add right.c").gets("AC");
    desk.write("add/problem.toml", "grader = \"nothing\"\n");
    desk.judge("run add right.c")
        .exits(2)
        .says("problem.toml:1")
        .says("there is no nothing");
}

#[test]
fn a_function_task_is_graded_and_stressed() {
    let desk = desk();
    desk.write("class/ann/add.c", RIGHT);
    desk.write("class/bob/add.c", RIGHT.replace("a + b", "3"));
    desk.json("grade class add").gets("AC AC");
    desk.c("gen.c", r#"printf("%ld 2\n", atol(argv[1]) % 100);"#);
    desk.judge("stress add class/bob/add.c --reference right.c --generator gen.c")
        .exits(1)
        .says("WA");
}

#[test]
#[ignore = "needs python3, javac, fpc and rustc"]
fn a_grader_imports_the_solution_by_the_name_of_the_problem_or_as_solution() {
    let desk = desk();
    let files = [
        (
            "grader.py",
            "from add import add\nprint(add(*map(int, input().split())))\n",
            "a.py",
            "add = lambda a, b: a + b\n",
        ),
        (
            "grader.rs",
            "mod solution;\nfn main() { println!(\"{}\", solution::add(1, 2)); }\n",
            "b.rs",
            "pub fn add(a: i32, b: i32) -> i32 { a + b }\n",
        ),
        (
            "grader.java",
            "public class grader { public static void main(String[] a) { System.out.println(add.add(1, 2)); } }\n",
            "c.java",
            "public class add { static int add(int a, int b) { return a + b; } }\n",
        ),
        (
            "grader.pas",
            "program grader; uses add; begin writeln(plus(1, 2)); end.\n",
            "d.pas",
            "unit add; interface function plus(a, b: longint): longint;\n\
                implementation function plus(a, b: longint): longint; begin plus := a + b; end; end.\n",
        ),
    ];
    for (grader, grader_code, solution, code) in files {
        desk.write(&format!("add/graders/{grader}"), grader_code);
        desk.write(solution, code);
    }
    desk.json("run add a.py b.rs c.java d.pas")
        .gets("AC AC AC AC");
}
