//! Communication tasks. The manager gives the input to the first process, and each one's reply to the
//! next. Every process must add 1.

use crate::support::Desk;

/// `MORE` runs after each reply, with `x` the reply and `i` the process.
const MANAGER: &str = r#"
    int n = (argc - 1) / 2; long start, x, again;
    FILE *from[9], *to[9];
    if (scanf("%ld", &start) != 1 || fscanf(fopen("input.txt", "r"), "%ld", &again) != 1 || again != start) return 1;
    for (int i = 0; i < n; i++) { to[i] = fopen(argv[2 * i + 2], "w"); from[i] = fopen(argv[2 * i + 1], "r"); }
    x = start;
    for (int i = 0; i < n; i++) {
        fprintf(to[i], "%ld\n", x); fflush(to[i]);
        if (fscanf(from[i], "%ld", &x) != 1) abort();
        MORE
    }
    printf("%d\n", x == start + n); fprintf(stderr, "the result is %ld\n", x);"#;
const READ: &str = r#"long x; scanf("%ld", &x);"#;
const REPLY: &str = r#"printf("%ld\n", x + 1); fflush(stdout);"#;

pub fn desk(settings: &str, more: &str) -> Desk {
    let desk = Desk::new();
    desk.write("chain/1.in", "5\n");
    let keys = "kind = \"communication\"\nmanager = \"manager.c\"\nlimits.time = \"300ms\"";
    desk.write("chain/problem.toml", format!("{keys}\n{settings}\n"));
    desk.c("chain/manager.c", &MANAGER.replace("MORE", more));
    desk.c("right.c", &format!("{READ} {REPLY}"));
    desk
}

#[test]
fn the_blame_falls_on_the_side_that_failed_first() {
    let desk = desk(
        "processes = 2",
        r#"if (x < 0) { puts("0"); return 0; } if (x == 99) abort();"#,
    );
    let second = r#"if (argv[1][0] == '1')"#;
    for (name, body) in [
        ("wrong", format!("{READ} x++; {REPLY}")),
        ("crash", format!("{READ} {second} abort(); {REPLY}")),
        ("early", "abort();".into()),
        ("late", format!("{READ} {REPLY} {second} abort();")),
        ("rejected", format!("{READ} x = -5; {REPLY} abort();")),
        (
            "spin",
            format!("{READ} for (volatile long i = 0; i < 1L << 40; i++);"),
        ),
        (
            "stuck",
            format!(
                r#"{READ} printf("%ld\n", x + 1); {READ2}"#,
                READ2 = r#"scanf("%ld", &x);"#
            ),
        ),
        ("breaks", format!("{READ} x = 98; {REPLY}")),
    ] {
        desk.c(&format!("{name}.c"), &body);
    }
    let run = desk.json("run chain right.c wrong.c crash.c early.c late.c spin.c stuck.c breaks.c");
    let run = run.gets("AC WA RE RE RE TLE TLE JE");
    run.says("the result is 9")
        .says("process 1: killed by SIGABRT")
        .says("flush the output")
        .says("the manager failed");
    // Both copies of `rejected.c` would crash, but only after the manager has heard a wrong reply.
    desk.json("run chain rejected.c").gets("WA");
}

#[test]
fn a_manager_that_hangs_is_a_judge_error() {
    let desk = desk("", "sleep(100);");
    desk.c("waits.c", &format!("{READ} {REPLY} getchar();"));
    let run = desk.json("run chain right.c waits.c").gets("JE JE");
    run.says("the manager hung");
}

#[test]
fn the_copies_share_the_time_limit_and_nothing_else() {
    let desk = desk("processes = 3", "");
    desk.c_with(
        "slow.c",
        "#include <time.h>",
        &format!("{READ} while (clock() < CLOCKS_PER_SEC / 7); {REPLY}"),
    );
    let plant = r#"if (fopen("note", "r") || fopen("/tmp/note", "r") || fopen("input.txt", "r")) x++;
        fopen("note", "w"); if (getenv("TMPDIR")) { chdir(getenv("TMPDIR")); if (fopen("note", "r")) x++; fopen("note", "w"); }"#;
    desk.c("alone.c", &format!("{READ} {plant} {REPLY}"));
    desk.json("run chain slow.c alone.c")
        .gets("TLE AC")
        .says("for all 3 processes together");
}

#[test]
fn named_pipes_work_either_way_round_and_need_not_be_opened() {
    let open = |read: u32, write: u32| {
        format!(
            r#"freopen(argv[{read}], "r", stdin); freopen(argv[{write}], "w", stdout); {READ} {REPLY}"#
        )
    };
    let desk = desk("io = \"file\"\nprocesses = 2", "");
    desk.c(
        "pipes.c",
        &format!("if (argc != 4) abort(); {}", open(1, 2)),
    );
    desk.c("crash.c", "abort();");
    desk.json("run chain pipes.c crash.c").gets("AC RE");

    let turned = MANAGER
        .replace("2 * i + 2], \"w", "2 * i + 1], \"w")
        .replace("2 * i + 1], \"r", "2 * i + 2], \"r");
    let lenient = r#"{ puts("0"); return 0; }"#;
    desk.c(
        "chain/manager.c",
        &turned.replace("MORE", "").replace("abort();", lenient),
    );
    desk.c("turned.c", &open(2, 1));
    desk.c("silent.c", "");
    desk.json("run chain turned.c silent.c").gets("AC WA");
}

#[test]
fn a_checker_reads_the_managers_output_and_stress_finds_a_fault() {
    let desk = desk("checker = \"check\"", "");
    desk.script("chain/check", "[ $(cat $3) = 1 ] && echo 0.5 || echo 0");
    desk.json("run chain right.c").gets("PC");

    let desk = self::desk("", "");
    desk.c("small.c", &format!("{READ} if (x > 6) x = 0; {REPLY}"));
    desk.c("gen.c", r#"printf("%ld\n", atol(argv[1]) % 100);"#);
    desk.judge("stress chain small.c --reference right.c --generator gen.c")
        .exits(1)
        .says("the result is 1");
    desk.write("class/ann/chain.c", desk.read("right.c"));
    desk.json("grade class chain").gets("AC");
}

#[test]
fn keys_that_contradict_the_kind_are_refused() {
    let desk = desk("", "");
    for (keys, message) in [
        ("kind = \"communication\"", "needs a manager"),
        (
            "kind = \"communication\"\nmanager = \"manager.c\"\nprotocol = \"kattis\"",
            "follows the CMS protocol",
        ),
        (
            "kind = \"communication\"\nmanager = \"manager.c\"\nprocesses = 17",
            "from 1 to 16",
        ),
        (
            "interactor = \"manager.c\"\nprocesses = 2",
            "only a manager",
        ),
        (
            "kind = \"output-only\"\ninteractor = \"manager.c\"",
            "has no interactor",
        ),
    ] {
        desk.write("chain/problem.toml", keys);
        desk.judge("run chain right.c").exits(2).says(message);
    }
}
