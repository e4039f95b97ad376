//! Kattis packages: validators, and what a package adds to a submission.

use super::*;

/// Accepts the answer plus its first flag.
const VALIDATOR: &str = r#"int got = 0, wanted; scanf("%d", &got); fscanf(fopen(argv[2], "r"), "%d", &wanted);
    char name[99]; sprintf(name, "%sjudgemessage.txt", argv[3]);
    FILE *message = fopen(name, "w");
    fprintf(message, "%0500d\nit printed %d", 0, got);
    return got == wanted + (argc > 4 ? atoi(argv[4]) : 0) ? 42 : 43;"#;

#[test]
fn a_validator_is_found_under_either_name_and_gets_its_flags() {
    let desk = kattis("validator_flags: case_sensitive\n", "secret/1");
    desk.c("p/output_validators/v/v.c", VALIDATOR);
    desk.json("run p -- echo 3").gets("WA").says("is not used");
    desk.write("p/problem.yaml", "validation: custom\nvalidator_flags: 1\n");
    desk.json("run p -- echo 3").gets("AC");

    let desk = kattis(
        &format!("{NEW}constants:\n  more: 5\n"),
        "secret/1 secret/2",
    );
    desk.c("p/output_validator/v.c", VALIDATOR);
    desk.write(
        "p/data/secret/test_group.yaml",
        "output_validator_args: ['{{more}}']\n",
    );
    desk.write("p/data/secret/2.yaml", "output_validator_args: [3]\n");
    desk.json("run p -- echo 7").gets("AC");

    actor(&desk, "p/submissions/wrong_answer/a.c", "WW");
    for (message, code) in [("printed -1", 0), ("printed 5", 1)] {
        desk.write(
            "p/submissions/submissions.yaml",
            format!("wrong_answer/a.c:\n  message: {message}\n"),
        );
        desk.judge("check p").exits(code);
    }
}

#[test]
fn a_validator_may_have_build_and_run_scripts() {
    let desk = kattis("validation: custom\n", "secret/1");
    desk.c("p/output_validators/v/source.txt", VALIDATOR);
    desk.write(
        "p/output_validators/v/build",
        "gcc -x c -o run source.txt\r\n",
    );
    desk.json("run p -- echo 2").gets("AC");
    desk.write(
        "p/output_validators/v/build",
        "#!/bin/sh\ngcc -x c -o inner source.txt\n",
    );
    desk.json("run p -- echo 2")
        .exits(3)
        .says("build made no `run`");
    desk.write(
        "p/output_validators/v/run",
        "#!/bin/sh\nexec \"$(dirname \"$0\")/inner\" \"$@\" 1\n",
    );
    desk.json("run p -- echo 3").gets("AC");

    let own_file = desk.path("p/data/secret/1.ans");
    desk.write(
        "p/output_validators/v/build",
        format!("cat {0} || touch {0}.made || exit 1\n", own_file.display()),
    );
    desk.json("run p -- echo 2")
        .exits(3)
        .says("the checker does not compile");
}

#[test]
fn a_validator_keeps_to_the_limits_of_its_package() {
    let desk = kattis(
        "validation: custom\nlimits:\n  validation_time: 0.1\n",
        "secret/1",
    );
    desk.c(
        "p/output_validators/v.c",
        "while (clock() < CLOCKS_PER_SEC) {} return 42;",
    );
    desk.json("run p -- echo 2")
        .exits(3)
        .gets("JE")
        .says("the limit is 100 ms");
    desk.write("p/problem.yaml", "limits:\n  compilation_memory: 1\n");
    actor(&desk, "a.c", "A");
    desk.json("run p a.c").gets("CE").says("the limit is 1 MiB");
}

#[test]
fn only_a_contest_may_share_a_header_with_its_validators() {
    let desk = kattis("validation: custom\n", "secret/1");
    desk.write("common/codes.h", "#define RIGHT 42\n");
    desk.c_with(
        "p/output_validators/v/v.c",
        "#include \"codes.h\"",
        "return RIGHT;",
    );
    link(
        &desk,
        "p/output_validators/v/codes.h",
        "../../../common/codes.h",
    );
    desk.judge("run p -- true")
        .exits(2)
        .says("codes.h leads out of the package");
    desk.write("contest.yaml", "");
    desk.json("run p -- true").gets("AC");

    desk.c_with(
        "p/submissions/accepted/a.c",
        "#include \"../../../common/codes.h\"",
        "",
    );
    desk.json("check p").gets("CE");
    link(
        &desk,
        "p/output_validators/v/notes",
        "../../../contest.yaml",
    );
    desk.judge("run p -- true")
        .exits(2)
        .says("notes leads out of the package");
}

#[test]
fn an_interactive_problem_needs_no_answers() {
    let desk = kattis(&format!("{NEW}type: interactive\n"), "secret/1 secret/2");
    desk.remove("p/data/secret/1.ans");
    let talk = r#"int n, got = 0; fscanf(fopen(argv[1], "r"), "%d", &n);
        printf("%d\n", n); fflush(stdout); scanf("%d", &got); return got == 2 * n ? 42 : 43;"#;
    desk.c("p/output_validator/talk/v.c", talk);
    actor(&desk, "p/submissions/accepted/a.c", "AA");
    actor(&desk, "p/submissions/wrong_answer/w.c", "AW");
    desk.json("check p").exits(0).gets("AC WA");
}

/// Feeds each right output back as the next input, up to 8, and counts the passes in its feedback folder.
const PASSES: &str = r#"int n, got = 0; fscanf(fopen(argv[1], "r"), "%d", &n); chdir(argv[3]);
    printf("%d\n", n); fflush(stdout); scanf("%d", &got);
    FILE *count = fopen("count", "a"); fputc('.', count);
    if (got != 2 * n) return 43;
    if (got < 8) fprintf(fopen("nextpass.in", "w"), "%d\n", got);
    return got < 8 || ftell(count) == 3 ? 42 : 1;"#;

#[test]
fn passes_share_only_the_feedback_folder() {
    for kind in ["multi-pass", "[interactive, multi-pass]"] {
        let manifest =
            |passes: u32| format!("{NEW}type: {kind}\nlimits:\n  validation_passes: {passes}\n");
        let desk = kattis(&manifest(3), "secret/1");
        desk.c("p/output_validator/v.c", PASSES);
        desk.c(
            "forgetful.c",
            r#"int n; scanf("%d", &n); printf("%d\n", mkdir("seen", 0700) ? 0 : 2 * n);"#,
        );
        actor(&desk, "late.c", "AAAW");
        actor(&desk, "crash.c", "AR");
        desk.json("run p forgetful.c late.c crash.c")
            .gets("AC WA RE")
            .says("pass 3: ")
            .says("pass 2: ");
        desk.write("p/problem.yaml", manifest(2));
        desk.json("run p forgetful.c")
            .exits(3)
            .says("more than the 2 passes");
    }
}

#[test]
fn includes_and_constants_reach_every_solution() {
    let manifest = format!("{NEW}constants:\n  factor: {{value: 2, text: 1.50}}\n  big: 1e9\n");
    let desk = kattis(&manifest, "secret/1 secret/2");
    let main = r#"int n; scanf("%d", &n); printf("%d\n", strcmp(SEEN, "1.50 1e9 {" "{other}}") ? 0 : solve(n));"#;
    desk.c_with("p/include/c/driver.c", "#include \"task.h\"", main);
    desk.write(
        "p/include/c/task.h",
        "#define SEEN \"{{factor.text}} {{big}} {{other}}\"\nint solve(int);\n",
    );
    desk.write("p/include/default/task.h", "#error not for C\n");
    desk.write("task.h", "#error the package's wins\n");
    for name in ["mine.c", "p/submissions/accepted/a.c"] {
        desk.write(
            name,
            "#include \"task.h\"\nint solve(int n) { return n * {{factor}}; }\n",
        );
    }
    desk.json("run p mine.c reference").exits(0).gets("AC AC");
    std::fs::remove_dir_all(desk.path("p/include/c")).unwrap();
    desk.json("run p mine.c").gets("CE").says("not for C");
}

#[test]
fn a_package_may_limit_languages_and_the_size_of_code() {
    let desk = kattis(&format!("{NEW}languages: [python3, java]\n"), "secret/1");
    actor(&desk, "a.c", "A");
    desk.json("run p a.c")
        .gets("CE")
        .says("allows only python and java, not c");
    desk.write(
        "p/problem.yaml",
        format!("{NEW}languages: all\nlimits:\n  code: 0.25\n"),
    );
    desk.json("run p a.c")
        .gets("CE")
        .says("the problem's limit is 256 B");
}

#[test]
fn a_case_brings_its_arguments_and_files() {
    let desk = kattis(NEW, "secret/1 secret/2");
    desk.write("p/data/secret/test_group.yaml", "args: [deep/answer]\n");
    desk.write("p/data/secret/1.files/deep/answer", "2\n");
    desk.write("p/data/secret/2.yaml", "args: [other.in]\n");
    desk.write("p/data/secret/2.files/other.in", "4\n");
    desk.c(
        "p/submissions/accepted/cat.txt",
        r#"int n; fscanf(fopen(argv[1], "r"), "%d", &n); printf("%d\n", n);"#,
    );
    std::fs::rename(
        desk.path("p/submissions/accepted/cat.txt"),
        desk.path("p/submissions/accepted/cat.odd"),
    )
    .unwrap();
    desk.write(
        "p/submissions/submissions.yaml",
        "accepted/cat.odd:\n  language: c\n",
    );
    desk.write(
        "judge.toml",
        "[languages.c]\ncompile = \"gcc -x c -o {exe} {sources}\"\n",
    );
    assert_eq!(
        of_cases(&desk.json("check p").exits(0), "name"),
        "secret/1 secret/2"
    );
    desk.write("p/data/secret/2.files/other.in", "5\n");
    assert_eq!(of_cases(&desk.json("check p").exits(1), "verdict"), "AC WA");
}

#[test]
#[ignore = "needs python3 and pypy3"]
fn python_runs_under_pypy_from_its_entry_point() {
    let desk = kattis(NEW, "secret/1");
    desk.write("p/submissions/accepted/a/main.py", "print(0)\n");
    desk.write(
        "p/submissions/accepted/a/start.py",
        "import __pypy__, os\nprint(open(os.path.dirname(__file__) + '/two').read())\n",
    );
    desk.write("p/submissions/accepted/a/two", "2");
    desk.write(
        "p/submissions/submissions.yaml",
        "accepted/a:\n  entrypoint: start.py\n",
    );
    desk.json("check p -t 5s").exits(0).gets("AC");
}
