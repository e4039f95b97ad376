//! Solutions that read and write named files, and what is said when they use the wrong ones.

use crate::support::{Desk, SUM};

fn through(input: &str, output: &str) -> String {
    format!(r#"freopen("{input}", "r", stdin); freopen("{output}", "w", stdout); {SUM}"#)
}

#[test]
fn named_files_work_unchanged_and_in_parallel() {
    let desk = Desk::with_sums(40);
    desk.c("files.c", &through("sum.in", "sum.out"));
    desk.c("streams.c", SUM);
    desk.json("run sum files.c streams.c -j 4").exits(0);
    assert_eq!(std::fs::read_dir(desk.path("sum")).unwrap().count(), 80);
    assert!(!desk.path("sum.out").exists());

    let files_only = desk
        .json("run sum files.c streams.c --io file")
        .gets("AC RE");
    files_only.says("the input is in sum.in only");
    let streams_only = desk
        .json("run sum files.c streams.c --io stdio")
        .gets("RE AC");
    streams_only
        .says("it seems to read sum.in, but the input is on standard input only")
        .says("it wrote to sum.out");
}

#[test]
fn a_wrong_name_is_told_with_the_flag_that_mends_it() {
    let desk = Desk::with_sums(1);
    desk.c("literal.c", &through("bit.in", "bit.out"));
    desk.c(
        "pasted.c",
        &format!(
            "#define TASK \"bit\"\n{}",
            through("\" TASK \".in", "\" TASK \".out")
        ),
    );
    for file in ["literal.c", "pasted.c"] {
        desk.judge(&format!("run sum {file}"))
            .exits(1)
            .says("it wrote to bit.out")
            .says("give --io-name bit");
        desk.judge(&format!("run sum {file} --io-name bit"))
            .exits(0);
    }
}

#[test]
fn an_empty_output_file_beside_a_printed_answer_is_explained() {
    let desk = Desk::with_sums(1);
    desk.c("a.c", &format!(r#"fopen("sum.out", "w"); {SUM}"#));
    desk.json("run sum a.c")
        .gets("WA")
        .says("it wrote to standard output, but the output is read from sum.out");
}

#[test]
fn a_file_that_is_only_for_local_runs_draws_no_hint() {
    let desk = Desk::with_sums(1);
    let open =
        r#"FILE *in = fopen(argc > 1 ? "input.txt" : "/dev/stdin", "r"); fgetc(in); puts("5");"#;
    desk.c("reopens.c", open);
    desk.c("guarded.c", "#ifndef ONLINE_JUDGE\nfreopen(\"input.txt\", \"r\", stdin);\n#endif\ngetchar(); puts(\"5\");");
    desk.json("run sum reopens.c guarded.c")
        .gets("WA WA")
        .never_says("--io");
}

#[test]
fn a_large_input_is_there_by_name_too() {
    let desk = Desk::new();
    desk.case("big/1", "123456789\n".repeat(2_000_000), "20000000\n");
    desk.c(
        "a.c",
        r#"FILE *in = fopen("big.in", "r"); fseek(in, 0, SEEK_END); printf("%ld", ftell(in));"#,
    );
    desk.judge("run big a.c").exits(0);
}

#[test]
#[ignore = "needs Free Pascal"]
fn pascal_assigns_its_files() {
    let desk = Desk::with_sums(10);
    let source =
        "var a, b: longint; begin assign(input, 'sum.in'); reset(input); assign(output, 'sum.out');
        rewrite(output); read(a, b); writeln(a + b); close(output) end.";
    desk.write("a.pas", source);
    desk.judge("run sum a.pas -j 4").exits(0);
    desk.judge("run sum a.pas --io-name other")
        .exits(1)
        .says("file not found")
        .says("give --io-name sum");
}
