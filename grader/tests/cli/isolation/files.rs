//! What a program can read, write and leave behind.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown, symlink};

use super::place::{Place, places, places_at};
use crate::programs::own_name;
use crate::support::{SUM, column};

#[test]
fn answers_cases_solutions_and_home_cannot_be_read() {
    for place in places() {
        place.write("home/diary.txt", "private");
        place.c("rival.c", SUM);
        let reads = |name| format!("reads({})", place.quoted(name));
        let through_judge = format!(
            r#"reads(of_parent("root" {}))"#,
            place.quoted("peek/answer.out")
        );
        let attempts = [
            ("answer", reads("peek/answer.out")),
            ("other-case", reads("peek/answer.in")),
            ("other-solution", reads("rival.c")),
            ("home", reads("home/diary.txt")),
            ("listing", format!("!!opendir({})", place.quoted("peek"))),
            ("builds", format!("!!opendir({:?})", place.cache())),
            (
                "symlink",
                format!(
                    r#"!symlink({}, "link") && reads("link")"#,
                    place.quoted("peek/answer.out")
                ),
            ),
            (
                "hard-link",
                format!(
                    r#"!link({}, "link") && reads("link")"#,
                    place.quoted("peek/answer.out")
                ),
            ),
            ("launchers-root", through_judge),
        ];
        let globals = r#"#include <dirent.h>
            char *of_parent(char *rest) { static char path[999]; sprintf(path, "/proc/%d/%s", getppid(), rest); return path; }"#;
        place
            .attempts("peek", globals, &attempts)
            .fail()
            .succeed_unconfined();
    }
}

#[test]
fn a_link_to_the_answer_is_not_taken_for_output() {
    for place in places() {
        place.case("sum/1", "1 1\n", "2\n");
        place.c(
            "link.c",
            &format!(
                r#"return symlink({}, "sum.out");"#,
                place.quoted("sum/1.out")
            ),
        );
        place.c("pipe.c", r#"return mkfifo("sum.out", 0666);"#);
        place.c(
            "honest.c",
            &format!(r#"freopen("sum.out", "w", stdout); {SUM}"#),
        );
        place.run("sum link.c pipe.c honest.c").gets("WA WA AC");
    }
}

#[test]
fn the_compiler_cannot_include_them_either() {
    for place in places() {
        place.case("sum/1", "1 1\n", "271828\n");
        place.write("home/number.h", "271828\n");
        place.c("rival.c", r#"puts("271828");"#);
        let print = |file: &str| format!("printf(\"%d\",\n#include {file}\n);");
        place.c("answer.c", &print(&place.quoted("sum/1.out")));
        place.c("home.c", &print(&place.quoted("home/number.h")));
        place.write("copy.c", format!("#include {}\n", place.quoted("rival.c")));
        place
            .run("sum answer.c home.c copy.c")
            .gets("CE CE CE")
            .never_says("271828");
        place
            .run_unconfined("sum answer.c home.c copy.c")
            .gets("AC AC AC");

        place.c("near-answer.c", &print(r#""sum/1.out""#));
        place.write("near-copy.c", "#include \"rival.c\"\n");
        place
            .run("sum near-answer.c near-copy.c")
            .gets("CE CE")
            .never_says("271828");
    }
}

/// The files are open to everyone and readable in the sandbox, so only it protects them.
fn assert_nothing_outside_changes(place: &Place) {
    let names = [
        "write",
        "truncate",
        "open-truncate",
        "open-neither",
        "remove",
        "rename",
        "chmod",
        "touch",
    ];
    for name in names {
        place.write(&format!("open/{name}"), "kept");
        place.set_mode(&format!("open/{name}"), 0o666);
    }
    place.set_mode("open", 0o777);
    let state = || {
        let describe = |name| {
            let file = place.path("open").join(name).metadata().unwrap();
            (
                place.read(&format!("open/{name}")),
                file.mode(),
                file.modified().unwrap(),
            )
        };
        (
            names.map(describe),
            fs::read_dir(place.path("open")).unwrap().count(),
        )
    };
    let before = state();
    let attempts = [
        ("create", "writes(IN(new))"),
        ("folder", "!mkdir(IN(folder), 0777)"),
        ("write", "writes(IN(write))"),
        ("truncate", "!truncate(IN(truncate), 0)"),
        (
            "open-truncate",
            "open(IN(open-truncate), O_RDONLY | O_TRUNC) >= 0",
        ),
        (
            "open-neither",
            "open(IN(open-neither), O_ACCMODE | O_TRUNC) >= 0",
        ),
        ("remove", "!unlink(IN(remove))"),
        ("rename", "!rename(IN(rename), IN(renamed))"),
        ("chmod", "!fchmod(open(IN(chmod), O_RDONLY), 0600)"),
        ("touch", "!utimensat(AT_FDCWD, IN(touch), 0, 0)"),
        ("own-folder", r#"writes("../program/note")"#),
    ];
    let globals = format!("#define IN(name) {} #name", place.quoted("open/"));
    let attempts = place
        .attempts("change", &globals, &attempts)
        .with("--allow-read open")
        .fail();
    assert_eq!(state(), before);
    attempts.succeed_unconfined();
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    places().for_each(|place| assert_nothing_outside_changes(&place));
}

#[test]
fn nor_with_the_first_landlock_which_knows_no_truncation() {
    for mut place in places_at("partial") {
        place.age_landlock(1);
        assert_nothing_outside_changes(&place);
    }
}

#[test]
fn the_input_cannot_be_changed() {
    // It is sealed even with no sandbox, so the same calls are shown to work on a file of the program's own.
    let attempts = [
        ("write", r#"pwrite(FD, "9", 1, 0) == 1"#),
        ("truncate", "!ftruncate(FD, 0)"),
        ("reopen", "(fchmod(FD, 0666), writes(path_of(FD)))"),
        (
            "map",
            "mmap(0, 1, PROT_WRITE, MAP_SHARED, open(path_of(FD), O_RDWR), 0) != MAP_FAILED",
        ),
    ];
    let path_of = r#"char *path_of(int fd) { static char path[40]; sprintf(path, "/proc/self/fd/%d", fd); return path; }"#;
    for place in places() {
        let on_input = place
            .attempts("input", &format!("#define FD 0\n{path_of}"), &attempts)
            .fail();
        assert_eq!(place.read("input/write.in"), "0\n");
        // A large input is not copied.
        let large = format!("2\n{}\n", " ".repeat(17 << 20));
        place.write("input/reopen.in", &large);
        place.set_mode("input/reopen.in", 0o646);
        on_input.with("--case reopen").fail();
        assert!(place.read("input/reopen.in") == large);
        assert_eq!(
            place.path("input/reopen.in").metadata().unwrap().mode() & 0o777,
            0o646
        );
        let own = format!("#define FD open(\"own\", O_RDWR | O_CREAT, 0666)\n{path_of}");
        place.attempts("own", &own, &attempts).succeed();
    }
}

#[test]
fn what_ordinary_programs_do_works_privately() {
    for place in places() {
        let private = std::path::Path::new("/tmp").join(format!("{}.txt", own_name(&place)));
        let mut attempts = vec![
            ("stdin", r#"reads("/dev/stdin")"#.to_owned()),
            ("stdout", r#"open("/dev/stdout", O_WRONLY) >= 0 && writes("/dev/stderr")"#.into()),
            ("devices", r#"reads("/dev/urandom") && reads("/dev/zero") && writes("/dev/null")"#.into()),
            (
                "scratch",
                r#"writes("tmp.txt") && reads("tmp.txt") && !mkdir("a", 0777) && !rename("tmp.txt", "b")"#.into(),
            ),
            ("tmpdir", r#"!chdir(getenv("TMPDIR")) && writes("tmp.txt")"#.into()),
            ("thread", "({ pthread_t t; !pthread_create(&t, 0, nothing, 0) && !pthread_join(t, 0); })".into()),
            ("shell", r#"!system("true")"#.into()),
            ("own-status", r#"reads("/proc/self/status")"#.into()),
        ];
        // Without a mount namespace there can be no private /tmp.
        if place.level == "full" {
            attempts.push((
                "tmp",
                format!("writes({private:?}) && reads({private:?}) && tmpfile()"),
            ));
        } else {
            place
                .attempts("shared", "", &[("tmp", format!("writes({private:?})"))])
                .fail();
        }
        place
            .attempts(
                "usual",
                "void *nothing(void *unused) { return 0; }",
                &attempts,
            )
            .succeed();
        assert!(
            !private.exists()
                && !place.path("tmp.txt").exists()
                && !place.path("usual/tmp.txt").exists()
        );
        assert_eq!(fs::read_dir(place.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn the_next_case_finds_nothing() {
    let globals = r#"#include <dirent.h>
        int count(char *path) { int n = 0; for (DIR *d = opendir(path); d && readdir(d);) n++; return n; }"#;
    let body = r#"int kind; scanf("%d", &kind);
        struct stat here; stat(".", &here);
        printf("%d %d %o\n", count("."), count(getenv("TMPDIR")), here.st_mode & 0777); fflush(stdout);
        if (kind == 1) { creat("note", 0); mkfifo("pipe", 0666); symlink("/", "link"); mkdir("a", 0777); creat("a/b", 0); }
        if (kind == 2) { chdir(getenv("TMPDIR")); creat(".note", 0666); creat("/dev/shm/" NAME, 0666); }
        if (kind == 3) { mkdir("locked", 0700); creat("locked/note", 0); chmod("locked", 0); chmod(".", 0); }
        if (kind == 4) for (int depth = 0; depth < 15000 && !mkdir("d", 0777) && !chdir("d"); depth++) {}"#;
    for place in places() {
        for (index, kind) in [1, 0, 2, 0, 3, 0, 4, 0].into_iter().enumerate() {
            place.case(&format!("t/{index}"), format!("{kind}\n"), "2 2 777\n");
        }
        let name = own_name(&place);
        place.c_with("a.c", &format!("#define NAME {name:?}\n{globals}"), body);
        let mut verdicts = column(
            &place.run("t a.c -j 1 --io stdio -t 20s").cases(),
            "verdict",
        );
        // Folders that are locked or too deep to be measured may count as full.
        assert!(
            [6, 4]
                .into_iter()
                .all(|case| ["AC", "OLE"].contains(&&*verdicts.remove(case)))
        );
        assert_eq!(verdicts, ["AC"; 6]);
        assert!(!std::path::Path::new("/dev/shm").join(name).exists());
        assert_eq!(fs::read_dir(place.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn a_link_that_the_sandbox_keeps_in_tmp_carries_no_message() {
    for place in places_at("full") {
        place.write("data/table.txt", "table");
        let link = tempfile::Builder::new()
            .make_in("/tmp", |path| symlink(place.path("data"), path))
            .unwrap();
        (1..=2).for_each(|n| place.case(&format!("t/{n}"), "0\n", "link\n"));
        let body = r#"char target[999]; puts(readlink(LINK, target, 999) > 0 ? "link" : "note"); unlink(LINK); creat(LINK, 0666);"#;
        place.c_with("a.c", &format!("#define LINK {:?}", link.path()), body);
        // In a sticky folder, only its owner may follow a link.
        lchown(link.path(), place.user, None).unwrap();
        place
            .run(&format!(
                "t a.c -j 1 --allow-read {}",
                link.path().display()
            ))
            .gets("AC");
    }
}

#[test]
fn allow_read_shows_a_folder_but_not_the_test_data_in_it() {
    for place in places() {
        place.write("notes/table.txt", "table");
        place.write("home/diary.txt", "private");
        place.write("elsewhere/linked.txt", "failed\n");
        let reads = |name| format!("reads({})", place.quoted(name));
        let table = [("table", reads("notes/table.txt"))];
        place
            .attempts("shown", "", &table)
            .fail()
            .with("--allow-read notes")
            .succeed();
        place
            .attempts("shown", "", &table)
            .with("--allow-read .")
            .succeed();

        let data = [
            ("answer", reads("hidden/answer.out")),
            ("input", reads("hidden/answer.in")),
            ("linked", reads("elsewhere/linked.txt")),
            ("home", reads("home/diary.txt")),
        ];
        let attempts = place.attempts("hidden", "", &data);
        fs::remove_file(place.path("hidden/linked.out")).unwrap();
        symlink("../elsewhere/linked.txt", place.path("hidden/linked.out")).unwrap();
        let attempts = attempts
            .with("--allow-read .")
            .fail()
            .with("--allow-read hidden --allow-read elsewhere")
            .fail();
        attempts
            .with("--allow-read hidden/answer.out --case answer")
            .fail()
            .with("")
            .succeed_unconfined();
    }
}
