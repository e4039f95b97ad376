//! Binaries and examples of the workspace's Cargo project as solutions.

use crate::support::{Desk, Outcome};

const MAIN: &str = "fn main() { println!(\"{}\", kit::two()) }";

/// A workspace whose Cargo project has a library, the reference `model`, the binary `alt` and the example `demo`.
fn project() -> Desk {
    let desk = Desk::workspace(1);
    desk.write(
        "problems/sum/problem.toml",
        "reference = { cargo = 'model' }",
    );
    desk.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['kit']\nresolver = '2'",
    );
    desk.write(
        "kit/Cargo.toml",
        "[package]\nname = 'kit'\nversion = '0.1.0'\nedition = '2021'",
    );
    desk.write("kit/src/lib.rs", "pub fn two() -> u8 { 2 }");
    for name in ["src/bin/model.rs", "src/bin/alt.rs", "examples/demo.rs"] {
        desk.write(&format!("kit/{name}"), MAIN);
    }
    desk
}

fn judge(desk: &Desk, line: &str) -> Outcome {
    Outcome::of(desk.command(line).env_remove("CARGO_TARGET_DIR"))
}

#[test]
fn a_target_is_a_solution_by_path_or_by_name() {
    let desk = project();
    judge(
        &desk,
        "run sum kit/src/bin/alt.rs alt demo kit/examples/demo.rs --json -",
    )
    .gets("AC AC AC AC");
    judge(&desk, "compare sum alt --for 1ms --json -")
        .exits(0)
        .gets("AC AC");
    desk.write("kit/src/bin/alt.rs", MAIN.replace("two()", "two() + 1"));
    judge(&desk, "stress sum alt --case 1 --json -")
        .exits(1)
        .gets("WA");
    judge(&desk, "run sum demi")
        .exits(2)
        .says("did you mean `demo`");
    desk.write("kit/examples/alt.rs", MAIN);
    judge(&desk, "run sum alt")
        .exits(2)
        .says("kit/src/bin/alt.rs")
        .says("kit/examples/alt.rs");
}

#[test]
fn a_kept_target_stays_the_program_that_was_submitted() {
    let desk = project();
    judge(&desk, "submit sum kit/src/bin/alt.rs")
        .exits(0)
        .says("kept as alt, rank");
    desk.write("kit/src/bin/alt.rs", "fn main() { nope }");
    judge(&desk, "submit sum alt")
        .exits(1)
        .says("cannot find value `nope`")
        .says("kept as alt-2");
    judge(&desk, "run sum alt")
        .exits(0)
        .says("`alt` is the kept submission");

    desk.write("kit/src/lib.rs", "pub fn two() -> u8 { 3 }");
    desk.remove("kit/src/bin/alt.rs");
    std::fs::remove_dir_all(desk.cache()).unwrap();
    let board = judge(&desk, "board sum --rejudge --json -")
        .exits(0)
        .gets("AC WA CE")
        .results();
    assert_eq!(
        crate::support::column(&board, "solution"),
        ["alt", "reference", "alt-2"]
    );
    judge(&desk, "board sum --show alt")
        .says(MAIN)
        .says("pub fn two() -> u8 { 2 }")
        .never_says("ELF");
}

#[test]
fn cargo_never_builds_a_class_or_another_project() {
    let desk = project();
    let trap = format!(
        "fn main() {{ std::fs::write({:?}, \"\").unwrap() }}",
        desk.path("escaped")
    );
    desk.write("kit/build.rs", &trap);
    desk.write(
        "class/ann/Cargo.toml",
        "[package]\nname = 'ann'\nedition = '2021'\n[[bin]]\nname = 'sum'\npath = 'sum.rs'\n[workspace]",
    );
    desk.write("class/ann/build.rs", trap);
    desk.write("class/ann/sum.rs", "fn main() { println!(\"2\") }");
    desk.write("kit/src/bin/sum.rs", MAIN);
    judge(&desk, "grade class sum --json -").gets("AC");
    judge(&desk, "run sum class/ann/sum.rs --json -").gets("AC");
    judge(&desk, "grade kit/src sum --json -").gets("CE");
    assert!(!desk.path("escaped").exists());
}

#[test]
fn a_source_that_is_replaced_by_an_older_file_is_compiled_again() {
    let desk = project();
    let replace_with_older = |name: &str, text: &str| {
        desk.write(name, text);
        let file = std::fs::File::open(desk.path(name)).unwrap();
        let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
        file.set_modified(long_ago).unwrap();
    };
    judge(&desk, "run sum alt --json -").gets("AC");
    replace_with_older("kit/src/bin/alt.rs", &MAIN.replace("two()", "two() + 1"));
    judge(&desk, "run sum alt --json -").gets("WA");

    // The library was last compiled for another target, and its old form lacks the function.
    replace_with_older("kit/src/lib.rs", "pub fn pair() -> u8 { 2 }");
    desk.write("kit/examples/demo.rs", MAIN.replace("two", "pair"));
    judge(&desk, "run sum demo --json -").gets("AC");
}

#[test]
fn an_ordinary_edit_of_a_target_does_not_compile_its_library_again() {
    let desk = project();
    let library_time = || {
        let files = std::fs::read_dir(desk.path("target/release/deps")).unwrap();
        let mut paths = files.map(|file| file.unwrap().path());
        let library = paths.find(|path| path.extension().is_some_and(|end| end == "rlib"));
        library.unwrap().metadata().unwrap().modified().unwrap()
    };
    judge(&desk, "run sum alt --json -").gets("AC");
    let before = library_time();
    desk.write("kit/src/bin/alt.rs", MAIN.replace("two()", "two() + 1"));
    judge(&desk, "run sum alt demo --json -").gets("WA AC");
    assert_eq!(library_time(), before);
}

#[test]
fn a_language_for_a_target_or_a_command_gets_a_warning() {
    let desk = project();
    judge(&desk, "run sum alt --lang c99 -- echo 2")
        .exits(0)
        .says("warning: --lang c99 does not apply to `alt`, because Cargo builds it")
        .says("warning: --lang c99 does not apply to `echo 2`, because a command");
    judge(&desk, "run sum --lang c99")
        .exits(0)
        .says("does not apply to `reference`");
    judge(&desk, "run sum alt -- echo 2")
        .exits(0)
        .never_says("--lang");
    desk.c("a.c", "puts(\"2\");");
    judge(&desk, "run sum a.c --lang c99")
        .exits(0)
        .never_says("does not apply");
}

#[test]
fn an_old_target_is_built_with_the_library_of_then() {
    let desk = project();
    crate::revisions::commit(&desk);
    desk.write("kit/src/lib.rs", "pub fn two() -> u8 { 3 }");
    judge(
        &desk,
        "run sum reference@main alt@main kit/src/bin/alt.rs@main alt --json -",
    )
    .gets("AC AC AC WA");
}

#[test]
fn the_project_in_which_the_user_works_needs_no_workspace() {
    let desk = Desk::new();
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    desk.write("kit/Cargo.toml", package("kit"));
    desk.write("kit/src/lib.rs", "pub fn two() -> u8 { 2 }");
    desk.write(
        "round/Cargo.toml",
        package("round") + "[dependencies]\nkit.path = '../kit'",
    );
    desk.write("round/src/bin/b.rs", MAIN);
    desk.case("round/b/1", "", "2\n");
    let mut inside = desk.command("run src/bin/b.rs");
    Outcome::of(
        inside
            .current_dir(desk.path("round"))
            .env_remove("CARGO_TARGET_DIR"),
    )
    .exits(0);
    judge(&desk, "run round/b round/src/bin/b.rs")
        .exits(1)
        .says("run judge inside that project");
}
