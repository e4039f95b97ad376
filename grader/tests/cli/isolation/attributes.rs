//! A program may change the mode, owner, times and length of its own files, and of no others.

use std::os::unix::fs::MetadataExt;

use super::place::places;

const GLOBALS: &str = r#"#include <sys/syscall.h>
    #include <sys/time.h>
    #include <utime.h>
    char *made(char *name) { close(creat(name, 0600)); return name; }
    struct stat of(char *name) { struct stat file = {0}; stat(name, &file); return file; }
    int has_mode(char *name, int mode) { return (of(name).st_mode & 0777) == mode; }"#;

#[test]
fn the_attributes_of_scratch_files_can_be_changed() {
    let attempts = [
        ("chmod", r#"!chmod(made("a"), 0751) && has_mode("a", 0751)"#),
        (
            "fchmod",
            r#"!fchmod(creat("a", 0600), 0715) && has_mode("a", 0715)"#,
        ),
        (
            "at",
            r#"!mkdir("d", 0700) && !fchmodat(open("d", O_RDONLY), made("d/a") + 2, 0755, 0) && has_mode("d/a", 0755)"#,
        ),
        (
            "temporary",
            r#"!chdir(getenv("TMPDIR")) && !chmod(realpath(made("a"), 0), 0700) && has_mode("a", 0700)"#,
        ),
        ("missing", r#"chmod("none", 0700) && errno == ENOENT"#),
        ("owner", r#"!chown(made("a"), getuid(), getgid())"#),
        (
            "times",
            r#"!utime(made("a"), &(struct utimbuf){5, 7}) && of("a").st_mtime == 7"#,
        ),
        (
            "length",
            r#"!truncate(made("a"), 9) && of("a").st_size == 9"#,
        ),
        (
            "tools",
            r#"!system("echo true > a && chmod +x a && touch a && cp -p a b && install b c && ./c")"#,
        ),
    ];
    places().for_each(|place| place.attempts("own", GLOBALS, &attempts).succeed());
}

#[test]
fn no_path_leads_from_the_scratch_folder_to_another_files_attributes() {
    let attempts = [
        ("name", "!chmod(OTHER, 0777)"),
        ("symlink", r#"!symlink(OTHER, "a") && !chmod("a", 0777)"#),
        ("hard-link", r#"!link(OTHER, "a") && !chmod("a", 0777)"#),
        (
            "proc",
            r#"dup2(open(OTHER, O_RDONLY), 9) == 9 && !chmod("/proc/self/fd/9", 0777)"#,
        ),
        ("parent", r#"!chmod("..", 0777)"#),
        ("program", r#"!chmod("../program", 0777)"#),
        ("times", "!futimens(open(OTHER, O_RDONLY), 0)"),
        ("length", r#"!symlink(OTHER, "a") && !truncate("a", 0)"#),
    ];
    for place in places() {
        place.write("open/other", "kept");
        place.set_mode("open/other", 0o666);
        let state = || {
            place
                .path("open/other")
                .metadata()
                .map(|file| (file.mode(), file.len(), file.mtime_nsec()))
        };
        let before = state().unwrap();
        let globals = format!("#define OTHER {}", place.quoted("open/other"));
        let attempts = place
            .attempts("other", &globals, &attempts)
            .with("--allow-read open")
            .fail();
        assert_eq!(state().unwrap(), before);
        attempts.succeed_unconfined();
    }
}
